//! The cache's folder. Processes share it without locks: each file appears whole, under the name of
//! its key, and its modification time is its last use.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::atomic::UNFINISHED;
use crate::{Damage, Digest, Entry, privacy, write_atomically};

const EXTENSION: &str = ".clshim";
/// A larger file is neither written nor read.
const LARGEST_ENTRY: u64 = 1 << 30;
/// An unfinished file that is older than this has lost its writer.
const ABANDONED_SECONDS: u64 = 3600;

/// A folder that only this user can write to. Its entries are code that programs will run.
pub struct Folder<'a>(&'a Path);

/// A file that the cache made.
pub struct OwnFile {
    pub path: PathBuf,
    /// `None` for one that is still being written, or whose writer was killed.
    pub key: Option<Digest>,
    pub size: u64,
    /// In microseconds since 1970.
    pub last_use: u64,
}

fn microseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_micros() as u64)
}

impl<'a> Folder<'a> {
    pub fn open(path: &'a Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_dir() {
            return Err(ErrorKind::NotADirectory.into());
        }
        privacy::check(path, &metadata).map(|()| Folder(path))
    }

    fn path_of(&self, key: &Digest) -> PathBuf {
        self.0.join(format!("{key}{EXTENSION}"))
    }

    /// `None` if there is no such entry.
    pub fn read(&self, key: &Digest) -> Option<Result<Entry, Damage>> {
        let path = self.path_of(key);
        // Opening a pipe would block.
        if !fs::symlink_metadata(&path).ok()?.is_file() {
            return Some(Err(Damage::NotAnEntry));
        }
        let mut bytes = Vec::new();
        let read = File::open(&path).and_then(|mut file| {
            // The open file is checked too, since another user may be able to swap a folder above.
            let metadata = file.metadata()?;
            let is_private = privacy::check(&path, &metadata).is_ok();
            if is_private && metadata.len() <= LARGEST_ENTRY {
                file.read_to_end(&mut bytes)?;
            }
            Ok(is_private)
        });
        match read {
            Ok(true) => Some(Entry::decode(&bytes, key)),
            Ok(false) => Some(Err(Damage::NotPrivate)),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(_) => Some(Err(Damage::Unreadable)),
        }
    }

    /// Notes that the entry was used now. A read-only folder goes without.
    pub fn touch(&self, key: &Digest) {
        let file = File::options().write(true).open(self.path_of(key));
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub fn remove(&self, key: &Digest) {
        let _ = fs::remove_file(self.path_of(key));
    }

    /// Stores an encoded entry, and then keeps the folder within `limit` bytes. False if the entry
    /// alone is too large.
    pub fn store(&self, key: &Digest, bytes: &[u8], limit: u64) -> io::Result<bool> {
        let fits = bytes.len() as u64 <= limit.min(LARGEST_ENTRY);
        if fits {
            write_atomically(&self.path_of(key), bytes)?;
            // The kernel stamps a write with a coarser clock, which could put it before an earlier use.
            self.touch(key);
        }
        self.evict(limit).map(|()| fits)
    }

    fn evict(&self, limit: u64) -> io::Result<()> {
        let abandoned =
            microseconds(SystemTime::now()).saturating_sub(ABANDONED_SECONDS * 1_000_000);
        let mut files = self.files()?;
        let mut total: u64 = files.iter().map(|file| file.size).sum();
        loop {
            let is_due =
                |file: &OwnFile| total > limit || file.key.is_none() && file.last_use < abandoned;
            let due = (0..files.len()).filter(|index| is_due(&files[*index]));
            let Some(oldest) = due.min_by_key(|index| files[*index].last_use) else {
                return Ok(());
            };
            let file = files.swap_remove(oldest);
            total -= file.size;
            // Another process may have been quicker.
            let _ = fs::remove_file(file.path);
        }
    }

    /// The plain files whose names only the cache would choose, in no order.
    pub fn files(&self) -> io::Result<Vec<OwnFile>> {
        let mut files = Vec::new();
        for item in fs::read_dir(self.0)? {
            let item = item?;
            if let Some(key) = key_in(item.file_name().as_encoded_bytes())
                && let Ok(metadata) = item.metadata()
                && metadata.is_file()
            {
                files.push(OwnFile {
                    path: item.path(),
                    key,
                    size: metadata.len(),
                    last_use: metadata.modified().map_or(0, microseconds),
                });
            }
        }
        Ok(files)
    }
}

/// `None` for the name of somebody else's file, and `Some(None)` for that of an unfinished one.
fn key_in(name: &[u8]) -> Option<Option<Digest>> {
    let (digits, rest) = name.split_first_chunk::<64>()?;
    let mut key = Digest([0; 32]);
    for (index, digit) in digits.iter().enumerate() {
        let value = b"0123456789abcdef"
            .iter()
            .position(|known| known == digit)?;
        key.0[index / 2] = key.0[index / 2] << 4 | value as u8;
    }
    match rest.strip_prefix(EXTENSION.as_bytes())? {
        [] => Some(Some(key)),
        rest => rest.ends_with(UNFINISHED.as_bytes()).then_some(None),
    }
}
