//! The file that `CLSHIM_RECORD` writes. docs/recording-format.md defines it.

mod events;
pub mod layout;
mod read;
mod write;

pub use events::{Event, Events};
pub use read::{Damage, OpenError, Recording};
pub use write::{BlockWriter, preamble};

use crate::Handle;

/// When a command ran on the device. Times are nanoseconds since the first call, on the host's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    /// With `call_start`, this identifies the call that enqueued it.
    pub thread: u32,
    pub call_start: u64,
    pub function: u16,
    pub queue: Handle,
    /// Its kernel's name or operator's kind, as in [`Handle::label`].
    pub label: u32,
    /// 0, or the error with which it ended. Its four times are then all `call_start`.
    pub status: i32,
    pub queued: u64,
    pub submitted: u64,
    pub started: u64,
    pub ended: u64,
}
