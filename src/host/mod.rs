//! How to be a guest in someone else's process: locks that survive a fork, reads that can't
//! fault, output that can't harm, and the environment.

#[cfg(target_os = "android")]
pub mod android;
mod arena;
pub mod caller;
pub mod clock;
pub mod command;
pub mod diagnostics;
pub mod environment;
mod exit;
pub mod folders;
mod lock;
mod once;
pub mod output;
pub mod peek;
mod threads;

pub use arena::Arena;
pub use environment::settings;
pub use exit::{at_exit, prepare_for_exit};
pub use lock::{Lock, fork_count, prepare_for_forks};
pub use once::Once;
pub(crate) use output::say;
pub use threads::{PerThread, thread_number};
