//! Makes a doctest of each block of Rust in the README and under `docs/`.
//!
//! A block with a `main` is a whole program. Any other runs with the prelude and a `device`, and
//! under `<!-- continued -->` after all that the page's previous block ran.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../../README.md");
    println!("cargo::rerun-if-changed=../../docs");
    let mut pages = vec![PathBuf::from("../../README.md")];
    for entry in fs::read_dir("../../docs")? {
        pages.push(entry?.path());
    }
    pages.retain(|path| path.extension().is_some_and(|it| it == "md"));
    pages.sort();

    let mut modules = String::new();
    for page in pages {
        let stem = page.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.to_lowercase().replace('-', "_");
        for (line, test) in doctests(&fs::read_to_string(&page)?) {
            writeln!(modules, "#[doc = {test:?}] mod {name}_line_{line} {{}}")?;
        }
    }
    Ok(fs::write(
        Path::new(&env::var("OUT_DIR")?).join("pages.rs"),
        modules,
    )?)
}

/// Each with the line of its fence.
fn doctests(page: &str) -> Vec<(usize, String)> {
    let (mut tests, mut so_far) = (Vec::new(), String::new());
    for (start, _) in page.match_indices("\n```rust") {
        let (before, rest) = (&page[..start], &page[start + 1..]);
        let line = before.matches('\n').count() + 2;
        let (block, _) = rest.split_once("\n```").expect("a block has an end");
        let (fence, code) = block.split_once('\n').expect("a block has code");
        assert!(!fence.contains("ignore"), "this is not compiled:\n{code}");

        if !before.ends_with("<!-- continued -->") {
            so_far.clear();
        }
        so_far += &format!("{code}\n");
        let program = match code.contains("fn main(") {
            true => so_far.clone(),
            false => with_main(&so_far),
        };
        tests.push((line, format!("{fence}\n{program}\n```")));
    }
    tests
}

fn with_main(statements: &str) -> String {
    format!(
        "use typecl::prelude::*;
        fn main() -> Result<(), Box<dyn std::error::Error>> {{
            let device = Device::best()?;
            {statements}
            Ok(())
        }}"
    )
}
