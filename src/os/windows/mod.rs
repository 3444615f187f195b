//! Windows.

mod files;
mod modules;
mod process;

pub use files::{HeldFile, make_private, note_stderr, open_exclusively, write_default_output};
pub use modules::{code_module, open_library, pin_own_module, system_folder, system_function};
pub use process::{
    ErrorState, ThreadKey, can_read, family, is_last_thread, is_privileged, monotonic_nanoseconds,
    on_fork, start_time,
};

/// Text as the system takes it: UTF-16 that ends at a zero.
pub fn wide(text: impl AsRef<std::ffi::OsStr>) -> Vec<u16> {
    use std::os::windows::ffi::OsStrExt;
    text.as_ref().encode_wide().chain([0]).collect()
}

/// The text before the first zero.
pub fn from_wide(text: &[u16]) -> std::ffi::OsString {
    let text = text.split(|unit| *unit == 0).next().unwrap_or_default();
    std::os::windows::ffi::OsStringExt::from_wide(text)
}
