//! The `.icd` and `.lay` files, each of which names one library.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// No path is longer.
const LONGEST: u64 = 8192;

/// A folder's entries, in the order that the system gives them.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

/// The library on the file's first line that is neither blank nor a comment.
pub fn library_in(file: &Path) -> Result<PathBuf, String> {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for ever.
    let read = fs::metadata(file).and_then(|metadata| match metadata.is_file() {
        true => File::open(file)?.take(LONGEST).read_to_end(&mut bytes),
        false => Ok(0),
    });
    read.map_err(|error| format!("the file can't be read: {error}"))?;
    if bytes.contains(&0) {
        return Err("the file is not UTF-8 text".into());
    }
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let mut lines = text
        .split(|byte| matches!(byte, b'\n' | b'\r'))
        .map(<[u8]>::trim_ascii);
    let line = lines
        .find(|line| !line.is_empty() && !line.starts_with(b"#"))
        .ok_or("the file names no library")?;
    #[cfg(unix)]
    return Ok(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(line).into());
    #[cfg(not(unix))]
    return Ok(String::from_utf8_lossy(line).into_owned().into());
}
