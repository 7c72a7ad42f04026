//! Tests that need a process of their own.

use std::process::Command;

/// A part of the current test that runs in a process of its own.
pub struct Child(Command);

/// What a [`Child`] wrote.
pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

impl Child {
    const MARK: &str = "TYPECL_TEST_CHILD";
    /// Not 0, which the harness also gives when it finds no test to run.
    const PASSED: i32 = 42;

    /// The child runs the current test up to this call, then `body`, and exits.
    pub fn new(body: impl FnOnce()) -> Self {
        if std::env::var_os(Self::MARK).is_some() {
            body();
            std::process::exit(Self::PASSED);
        }
        let thread = std::thread::current();
        let test = thread
            .name()
            .expect("the harness names a thread after its test");
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args([test, "--exact", "--nocapture", "--quiet"])
            .env(Self::MARK, "1");
        Self(command)
    }

    /// Sets a variable in the child's environment.
    pub fn env(&mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> &mut Self {
        self.0.env(name, value);
        self
    }

    /// Takes a variable out of the child's environment.
    pub fn env_remove(&mut self, name: &str) -> &mut Self {
        self.0.env_remove(name);
        self
    }

    /// Runs the child, however it ends.
    pub fn status(&mut self) -> std::process::ExitStatus {
        self.0.output().unwrap().status
    }

    /// Runs the child, and fails unless it passes.
    #[track_caller]
    pub fn run(&mut self) -> Output {
        let output = self.0.output().unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(
            output.status.code(),
            Some(Self::PASSED),
            "{}\n{stdout}\n{stderr}",
            output.status
        );
        Output { stdout, stderr }
    }
}
