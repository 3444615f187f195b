//! Writing to files and to stderr.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::mem::ManuallyDrop;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::FromRawHandle;
use std::path::Path;
use std::ptr;
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::{ERROR_SHARING_VIOLATION, HANDLE};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_SHARE_READ, FILE_TYPE_DISK, FILE_TYPE_UNKNOWN,
    GetFileInformationByHandle, GetFileType,
};
use windows_sys::Win32::System::Console::{
    GetConsoleMode, GetStdHandle, STD_ERROR_HANDLE, WriteConsoleW,
};
use windows_sys::Win32::System::Diagnostics::Debug::OutputDebugStringW;

use super::wide;

/// A file that the shim keeps open. Children don't inherit it, and it has no descriptor that a
/// program could close or reuse.
pub struct HeldFile(File);

impl HeldFile {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(HeldFile(file))
    }

    /// Windows sets none.
    pub fn size_limit() -> Option<u64> {
        None
    }

    pub fn intact(&self) -> Option<&File> {
        Some(&self.0)
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.0).write_all(bytes)
    }

    pub fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        (&self.0).seek(SeekFrom::Start(offset))?;
        self.append(bytes)
    }
}

/// Opens or creates a file that others can only read. `None` if another process has done so.
pub fn open_exclusively(path: &Path) -> io::Result<Option<File>> {
    let mut options = File::options();
    let options = options.read(true).write(true).create(true).truncate(false);
    match options.share_mode(FILE_SHARE_READ).open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32) => Ok(None),
        result => result.map(Some),
    }
}

/// A file inherits its folder's rights, which in a user's own folders are private.
pub fn make_private(_: &File) -> io::Result<()> {
    Ok(())
}

type Identity = [u32; 3];

fn stderr() -> HANDLE {
    // SAFETY: it only reads the process's own data.
    unsafe { GetStdHandle(STD_ERROR_HANDLE) }
}

/// `None` for anything but a file on a disk.
fn disk_file(handle: HANDLE) -> Option<Identity> {
    let mut file = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: `file` is writable, and a closed handle only gives an error.
    let is_known = unsafe {
        GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &mut file) != 0
    };
    is_known.then_some([
        file.dwVolumeSerialNumber,
        file.nFileIndexHigh,
        file.nFileIndexLow,
    ])
}

/// Remembers which file, if any, stderr was at the first OpenCL call.
pub fn note_stderr() -> Option<Identity> {
    static FIRST: OnceLock<Option<Identity>> = OnceLock::new();
    *FIRST.get_or_init(|| disk_file(stderr()))
}

/// Writes to stderr. The debugger gets the text of a program that has none, as most with windows
/// don't, or that closed it and has opened a file of its own in its place.
///
/// Rust's own stderr has a lock, which a thread that is killed at exit would keep.
pub fn write_default_output(bytes: &[u8]) -> io::Result<()> {
    let handle = stderr();
    let text = || wide(&*String::from_utf8_lossy(bytes));
    // SAFETY: the text outlives each call, a closed handle only gives an error, and the file is
    // never dropped.
    unsafe {
        if GetFileType(handle) == FILE_TYPE_UNKNOWN
            || disk_file(handle).is_some_and(|file| Some(file) != note_stderr())
        {
            OutputDebugStringW(text().as_ptr());
        } else if GetConsoleMode(handle, &mut 0) != 0 {
            let text = text();
            let length = text.len() as u32 - 1;
            WriteConsoleW(handle, text.as_ptr(), length, &mut 0, ptr::null());
        } else {
            ManuallyDrop::new(File::from_raw_handle(handle)).write_all(bytes)?;
        }
    }
    Ok(())
}
