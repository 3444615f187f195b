//! Linux, Android and macOS.

mod files;
mod modules;
mod process;
#[cfg(own_unwinder)]
mod unwinder;

pub use files::{HeldFile, make_private, note_stderr, open_exclusively, write_default_output};
pub use modules::{code_module, library_folders, open_library};
pub use process::{
    ErrorState, ThreadKey, can_read, family, is_privileged, monotonic_nanoseconds, on_fork,
};
