//! What differs between operating systems. Each offers the same names.

mod cancellation;
pub use cancellation::{Uncancellable, sleep};
pub mod stack;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

/// A loaded program or library.
pub struct Module {
    /// An address that no other module has.
    pub id: usize,
    pub path: std::path::PathBuf,
}

/// The module that this library's code is in.
pub fn own_module() -> usize {
    code_module(own_module as *const () as usize).map_or(0, |module| module.id)
}

/// Where a process comes from. All zeros on Windows.
#[derive(Default)]
pub struct Family {
    pub parent: u32,
    pub session: u32,
    /// Whether the parent looks like one that takes in orphans.
    pub is_adopted: bool,
}
