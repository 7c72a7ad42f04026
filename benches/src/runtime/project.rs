//! Crates as a user has them, and the CPU time of commands in them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::Result;

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// A program outside the workspace, with a build directory of its own.
pub struct Project {
    pub folder: PathBuf,
}

impl Project {
    /// `dependency` is a line of its manifest.
    pub fn new(name: &str, dependency: &str) -> Result<Self> {
        let folder = Path::new(WORKSPACE).join("target/bench").join(name);
        fs::create_dir_all(folder.join("src"))?;
        let package = "[package]\nname = \"sample\"\nedition = \"2024\"\n\n[workspace]\n";
        let manifest = format!("{package}\n[dependencies]\n{dependency}\n");
        fs::write(folder.join("Cargo.toml"), manifest)?;
        Ok(Self { folder })
    }

    pub fn with_typecl(name: &str) -> Result<Self> {
        let project = Self::new(name, r#"typecl = { path = "../../../runtime" }"#)?;
        let lock = Path::new(WORKSPACE).join("Cargo.lock");
        fs::copy(lock, project.folder.join("Cargo.lock"))?;
        Ok(project)
    }

    pub fn write_main(&self, source: &str) -> Result {
        Ok(fs::write(self.folder.join("src/main.rs"), source)?)
    }

    /// The user and system time of a shell command and all that it starts. Unlike wall time, that
    /// depends little on the number of cores and on their other work.
    pub fn cpu_time(&self, command: &str) -> Result<Duration> {
        let output = Command::new("sh")
            .args(["-c", &format!("{command} >&2 && times")])
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", "target")
            .env("CARGO_INCREMENTAL", "0")
            .env("RUSTC_WRAPPER", "")
            .env("LC_ALL", "C")
            .output()?;
        if !output.status.success() {
            let log = String::from_utf8_lossy(&output.stderr);
            return Err(format!("`{command}` failed in {}:\n{log}", self.folder.display()).into());
        }
        // `times` prints the shell's two times and then its children's, each like `1m2.5s`.
        let mut seconds = 0.0;
        for time in String::from_utf8(output.stdout)?.split_whitespace().skip(2) {
            let (minutes, rest) = time.split_once('m').ok_or("`times` printed no time")?;
            seconds +=
                60.0 * minutes.parse::<f64>()? + rest.trim_end_matches('s').parse::<f64>()?;
        }
        Ok(Duration::from_secs_f64(seconds))
    }
}
