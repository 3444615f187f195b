//! The cache's folder, as this process finds it. Trouble there is told once, and fails no build.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clshim_cache::{Digest, Entry, Folder, Verdict};

use super::tell;
use crate::host::{Once, say, settings};
use crate::programs::files;
use crate::programs::program::Program;

const DEFAULT_LIMIT: u64 = 512 << 20;

static PATH: Once<PathBuf> = Once::new();
static IS_REFUSED: AtomicBool = AtomicBool::new(false);
static IS_UNWRITABLE: AtomicBool = AtomicBool::new(false);

pub fn start() -> bool {
    let path = files::folder_of("CLSHIM_CACHE", &settings().cache, clshim_cache::CACHE);
    path.map(|path| PATH.get_or_make(|| path)).is_some()
}

pub fn is_on() -> bool {
    PATH.get().is_some()
}

pub fn is_writable() -> bool {
    !IS_UNWRITABLE.load(Relaxed)
}

/// Checks the folder for each use, since it may be removed or opened to others at any time.
pub fn open() -> Option<Folder<'static>> {
    let path = PATH.get().filter(|_| !IS_REFUSED.load(Relaxed))?;
    let folder = Folder::open(path).or_else(|error| match error.kind() {
        ErrorKind::NotFound => clshim_cache::make_folder(path).and_then(|()| Folder::open(path)),
        _ => Err(error),
    });
    if let Err(error) = &folder
        && !IS_REFUSED.swap(true, Relaxed)
    {
        say!("CLSHIM_CACHE is off: can't use {}: {error}", path.display());
    }
    folder.ok()
}

pub fn save(program: &Program, key: &Digest, entry: &Entry) {
    let (Some(folder), Some(path), true) = (open(), PATH.get(), is_writable()) else {
        return;
    };
    let limit = settings().cache_limit.map_or(DEFAULT_LIMIT, |size| size.0);
    let bytes = entry.encode(key);
    match files::check_size(&bytes).and_then(|()| folder.store(key, &bytes, limit)) {
        Ok(true) => match entry.verdict {
            Verdict::Presumed => {
                let size = bytes.len();
                tell("save", program, &format!("entry {key:.16}, {size} bytes"));
            }
            Verdict::Suspected | Verdict::Doubted => tell("note", program, "it was slow to load"),
            Verdict::Confirmed => tell("note", program, "its binary stays in use"),
            Verdict::Slower | Verdict::Unfaithful => tell("note", program, "its binary is dropped"),
        },
        Ok(false) => tell("skip", program, "it is larger than CLSHIM_CACHE_LIMIT"),
        // Another process has cleared the folder, with the unfinished file.
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(_) if IS_UNWRITABLE.swap(true, Relaxed) => {}
        Err(error) => say!(
            "CLSHIM_CACHE: can't write to {}: {error}; no more programs are saved",
            path.display()
        ),
    }
}

/// Stores the entry again, with a new verdict.
pub fn judge(program: &Program, key: &Digest, entry: &mut Entry, verdict: Verdict) {
    entry.verdict = verdict;
    if matches!(verdict, Verdict::Slower | Verdict::Unfaithful) {
        entry.binaries.clear();
        entry.kernels.clear();
    }
    save(program, key, entry);
}
