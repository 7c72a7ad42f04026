//! What a new user does first. Unlike the other tests, this needs cargo and the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A crate whose only dependency is typecl, which it calls `alias`.
fn new_crate(name: &str, alias: &str, main: &str) -> TempDir {
    typecl_tests::device();
    let folder = tempfile::tempdir().unwrap();
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n\n\
         [dependencies]\n{alias} = {{ package = \"typecl\", path = {:?} }}\n",
        checkout().join("runtime")
    );
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    fs::create_dir(folder.path().join("src")).unwrap();
    fs::write(folder.path().join("src/main.rs"), main).unwrap();
    // The lock file holds cargo to the versions that it has already fetched.
    fs::copy(
        checkout().join("Cargo.lock"),
        folder.path().join("Cargo.lock"),
    )
    .unwrap();
    folder
}

/// What it prints.
fn run(folder: &TempDir) -> String {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", "--target-dir"])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("new_crate"))
        .current_dir(folder.path())
        .output()
        .unwrap();
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{stderr}");
    assert!(
        !stderr.contains("src/main.rs"),
        "the macros cause warnings:\n{stderr}"
    );
    stdout.into_owned()
}

#[test]
fn the_first_page_runs_in_a_crate_whose_only_dependency_is_typecl() {
    let main = fs::read_to_string(checkout().join("examples/first_page.rs")).unwrap();
    for alias in ["typecl", "gpu"] {
        let main = main.replace("typecl::", &format!("{alias}::"));
        let stdout = run(&new_crate("first-page", alias, &main));
        assert!(stdout.contains("kernel void saxpy"), "{stdout}");
    }
}

#[test]
fn a_change_to_a_header_of_opencl_c_rebuilds_the_crate() {
    let main = r#"
        use typecl::prelude::*;

        #[extern_kernel(file = "answer.cl")]
        fn answer(id: Id<1>, out: &mut [i32]);

        fn main() -> typecl::Result<()> {
            let device = Device::best()?;
            let mut out = device.zeros(1)?;
            unsafe { answer::launch(&device, 1, &mut out)? };
            Ok(print!("{:?}", out.to_vec()?))
        }"#;
    let folder = new_crate("header", "typecl", main);
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    write(
        "answer.cl",
        "#include \"a b.h\"\nkernel void answer(global int *out) { *out = N; }",
    );
    write("a b.h", "#define N 1");
    assert_eq!(run(&folder), "[1]");
    write("a b.h", "#define N 2");
    assert_eq!(run(&folder), "[2]");
}
