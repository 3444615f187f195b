//! What PoCL's binaries need before they can be shared.

use clshim_cache::Digest;

use crate::os;

/// Where a binary's header has the name of the folder that PoCL unpacks it into.
const FOLDER_NAME: std::ops::Range<usize> = 36..52;

/// With its own cache off, PoCL removes that folder when a program is released, under any other
/// program from the same binary, which then aborts. So each load gets a folder of its own, as each
/// build from source does.
pub fn give_own_folder(binary: &mut [u8], program: usize) {
    if binary.starts_with(b"poclbin\0")
        && let Some(name) = binary.get_mut(FOLDER_NAME)
        && name.starts_with(b"_U")
    {
        let (process, now) = (std::process::id(), os::monotonic_nanoseconds());
        let unique = Digest::of(bytemuck::bytes_of(&[process.into(), program as u64, now]));
        name.copy_from_slice(format!("_U{unique:.14}").as_bytes());
    }
}
