//! Linux, Android and macOS.

#[cfg(target_os = "android")]
pub mod android;
mod files;
mod modules;
mod process;
#[cfg(own_unwinder)]
mod unwinder;

pub use files::{HeldFile, make_private, note_stderr, open_exclusively, write_default_output};
#[cfg(target_os = "linux")]
pub use modules::library_folders;
pub use modules::{code_module, open_library};
pub use process::{
    ErrorState, ThreadKey, can_read, family, is_privileged, monotonic_nanoseconds, on_fork,
};
