//! Writes a file so that a reader sees all of it or none, whatever happens to the writer.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::UNIX_EPOCH;

/// What the name of a file ends in while it is being written.
pub(crate) const UNFINISHED: &str = ".unfinished";

/// Makes the folder and those above it, for this user alone. One that exists is left as it is.
pub fn make_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Makes or replaces a file that only this user can read.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    static WRITES: AtomicU32 = AtomicU32::new(0);
    // Processes in different containers can have the same id.
    let instant = UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
    let (process, count) = (std::process::id(), WRITES.fetch_add(1, Relaxed));
    let mut unfinished = path.as_os_str().to_owned();
    unfinished.push(format!(".{process}-{count}-{instant}{UNFINISHED}"));
    let unfinished = Path::new(&unfinished);

    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written = options
        .write(true)
        .create_new(true)
        .open(unfinished)?
        .write_all(bytes);
    written
        .and_then(|()| fs::rename(unfinished, path))
        .inspect_err(|_| _ = fs::remove_file(unfinished))
}
