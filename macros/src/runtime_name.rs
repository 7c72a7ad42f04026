//! The name that the crate being compiled has for typecl.
//!
//! A macro runs inside rustc, whose `--extern` options name each dependency. Reading the manifest
//! instead would add a TOML parser to every user's first build.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

const DEFAULT: &str = "typecl";

pub fn get() -> &'static str {
    static NAME: LazyLock<String> = LazyLock::new(|| {
        let mut arguments = Vec::new();
        for argument in env::args_os() {
            let argument = argument.to_string_lossy();
            match argument.strip_prefix('@').map(fs::read_to_string) {
                Some(Ok(file)) => arguments.extend(file.lines().map(String::from)),
                _ => arguments.push(argument.into()),
            }
        }
        among(&arguments).into()
    });
    &NAME
}

fn among(arguments: &[String]) -> &str {
    let apart = arguments.windows(2).filter(|pair| pair[0] == "--extern");
    let joined = arguments
        .iter()
        .filter_map(|it| it.strip_prefix("--extern="));
    // Each is `[options:]name[=path]`.
    let names = apart.map(|pair| &*pair[1]).chain(joined).filter_map(|it| {
        let (name, path) = it.split_once('=')?;
        let library = Path::new(path).file_stem()?.to_str()?.split('-').next()?;
        name.rsplit(':').next().filter(|_| library == "libtypecl")
    });
    names.min_by_key(|&it| it != DEFAULT).unwrap_or(DEFAULT)
}

#[test]
fn the_name_is_that_of_the_runtime_library() {
    for (line, name) in [
        ("rustc main.rs --extern proc_macro", "typecl"),
        ("--extern gpu=/a=b/libtypecl-1f.rmeta", "gpu"),
        ("--extern=priv:gpu=libtypecl.rlib", "gpu"),
        ("--extern a=libtypecl_tests-1.rlib -L b=libtypecl", "typecl"),
        (
            "--extern a=libtypecl-1 --extern typecl=libtypecl-2",
            "typecl",
        ),
    ] {
        let arguments = Vec::from_iter(line.split(' ').map(String::from));
        assert_eq!(among(&arguments), name, "{line}");
    }
}
