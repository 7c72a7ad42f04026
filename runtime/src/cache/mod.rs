//! What outlives a process: drivers' binaries and the tuner's results.
//!
//! The cache only saves time. Whatever goes wrong with a file is a miss, and never an error.

mod entry;
mod folder;

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use self::folder::Folder;
use crate::sys::{Kernel, Queue};
use crate::{Error, Result};

const DEFAULT_MIB: u64 = 256;

pub(crate) struct Cache(Option<Folder>);

impl Cache {
    /// As the environment sets it up.
    pub fn get() -> Result<&'static Self> {
        static CACHE: LazyLock<Result<Cache>> = LazyLock::new(Cache::from_environment);
        CACHE.as_ref().map_err(Error::clone)
    }

    fn from_environment() -> Result<Self> {
        let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
        let refuse = |name, value: &std::ffi::OsStr, expected| Error::Setting {
            name,
            value: value.to_string_lossy().into(),
            expected,
        };
        let path = match setting("TYPECL_CACHE").map(PathBuf::from) {
            None => dirs::cache_dir().map(|it| it.join("typecl")),
            Some(path) if path.as_os_str().eq_ignore_ascii_case("off") => None,
            Some(path) if path.is_absolute() => Some(path),
            // `0` or `false` must not become a folder.
            Some(path) => {
                return Err(refuse(
                    "TYPECL_CACHE",
                    path.as_os_str(),
                    "`off` or the absolute path of a folder",
                ));
            }
        };
        let mib = match setting("TYPECL_CACHE_MIB") {
            None => DEFAULT_MIB,
            Some(value) => (value.to_str().and_then(|it| it.trim().parse().ok()))
                .ok_or_else(|| refuse("TYPECL_CACHE_MIB", &value, "a whole number"))?,
        };
        Ok(Self(path.map(|path| {
            Folder::new(path, mib.saturating_mul(1 << 20))
        })))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// What was stored for the same `parts`, device, driver and version of typecl.
    pub fn load(&self, queue: &Queue, parts: &[&str]) -> Option<Vec<u8>> {
        let (folder, key) = (self.0.as_ref()?, key(queue, parts)?);
        entry::decode(&key, folder.read(entry::hash(&key)).ok()?)
    }

    pub fn store(&self, queue: &Queue, parts: &[&str], value: &[u8]) {
        if let Some(folder) = &self.0
            && let Some(key) = key(queue, parts)
        {
            let _ = folder.write(entry::hash(&key), &entry::encode(&key, value));
        }
    }

    /// As [`Queue::build`], from a saved binary if the driver takes one.
    pub fn build(
        &self,
        queue: &Queue,
        source: &str,
        options: &str,
        name: &str,
    ) -> Result<Result<Kernel, String>> {
        let parts = ["binary", source, options];
        if let Some(binary) = self.load(queue, &parts)
            && let Ok(Ok(kernel)) = queue.load(&binary, options, name)
        {
            return Ok(Ok(kernel));
        }
        let built = queue.build(source, options, name)?;
        if self.is_on()
            && let Ok(kernel) = &built
            && let Ok(binary) = queue.binary(kernel)
        {
            self.store(queue, &parts, &binary);
        }
        Ok(built)
    }
}

fn key(queue: &Queue, parts: &[&str]) -> Option<Vec<u8>> {
    let driver = queue.describe_driver().ok()?;
    let all = [env!("CARGO_PKG_VERSION")].into_iter();
    let all = all
        .chain(driver.iter().map(String::as_str))
        .chain(parts.iter().copied());
    Some(String::from_iter(all.map(|part| format!("{}:{part}\n", part.len()))).into_bytes())
}
