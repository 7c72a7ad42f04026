//! What a new user does first. Unlike the other tests, this needs cargo and the checkout.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn the_first_page_runs_in_a_crate_whose_only_dependency_is_typecl() {
    typecl_tests::device();
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let manifest = format!(
        "[package]\nname = \"first-page\"\nedition = \"2024\"\n\n\
         [dependencies]\ntypecl = {{ path = {:?} }}\n",
        checkout.join("runtime")
    );
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
    fs::create_dir(folder.path().join("src")).unwrap();
    // The lock file holds cargo to the versions that it has already fetched.
    for (from, to) in [
        ("examples/first_page.rs", "src/main.rs"),
        ("Cargo.lock", "Cargo.lock"),
    ] {
        fs::copy(checkout.join(from), folder.path().join(to)).unwrap();
    }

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
    assert!(stdout.contains("kernel void saxpy"), "{stdout}");
}
