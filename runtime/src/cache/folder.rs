//! Files that appear whole or not at all, belong to one user, and stay within a size.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::SystemTime;

/// No file without it is ever removed: the folder may hold other things.
const EXTENSION: &str = "typecl-cache";
/// Each write lists the folder, so the number of files is bounded too.
const MOST_FILES: usize = 4096;

pub struct Folder {
    path: PathBuf,
    limit: u64,
}

impl Folder {
    pub fn new(path: PathBuf, limit: u64) -> Self {
        Self { path, limit }
    }

    pub fn read(&self, name: u64) -> io::Result<Vec<u8>> {
        let path = self.file(name);
        // Opening a pipe would block.
        if !fs::symlink_metadata(&path)?.is_file() {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if !is_private(&metadata) || metadata.len() > self.limit {
            return Err(ErrorKind::InvalidData.into());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // What was used last is removed last. A read-only disk still serves.
        let _ = file.set_modified(SystemTime::now());
        Ok(bytes)
    }

    /// There is no `fsync`: what a power cut spoils fails its checksum.
    pub fn write(&self, name: u64, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() as u64 > self.limit {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let (mut folder, mut options) = (DirBuilder::new(), OpenOptions::new());
        #[cfg(unix)]
        let _ = (folder.mode(0o700), options.mode(0o600));
        folder.recursive(true).create(&self.path)?;

        // If the process dies, its draft is an entry that no key leads to, and ages out.
        let draft = self.file(RandomState::new().hash_one(name));
        let written = options
            .write(true)
            .create_new(true)
            .open(&draft)?
            .write_all(bytes);
        let placed = written.and_then(|()| fs::rename(&draft, self.file(name)));
        if placed.is_err() {
            let _ = fs::remove_file(draft);
        }
        placed.and(self.trim())
    }

    /// Removes the files that were used longest ago, until the rest fit.
    fn trim(&self) -> io::Result<()> {
        let ours = fs::read_dir(&self.path)?.flatten().filter_map(|entry| {
            let path =
                Some(entry.path()).filter(|it| it.extension() == Some(EXTENSION.as_ref()))?;
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        });
        let mut files = Vec::from_iter(ours);
        files.sort_unstable();
        let mut total = 0u64;
        for (count, (_, bytes, path)) in files.into_iter().rev().enumerate() {
            total = total.saturating_add(bytes);
            if total > self.limit || count >= MOST_FILES {
                // Another process may have been first.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn file(&self, name: u64) -> PathBuf {
        self.path.join(format!("{name:016x}.{EXTENSION}"))
    }
}

/// A CPU driver runs a binary in this process, so no other user may have had a hand in it.
#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    file.uid() == crate::sys::geteuid() && file.mode() & 0o022 == 0
}

/// The user's cache folder has an access list that keeps others out.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}
