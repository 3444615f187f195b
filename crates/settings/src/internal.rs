//! How the command talks to the library. Each variable starts with [`INTERNAL_PREFIX`](crate::INTERNAL_PREFIX).

/// Abstract sockets, separated by `:`, on which each enclosing `clshim run` waits to hear of a first call.
pub const LISTENERS: &str = "CLSHIM_INTERNAL_LISTENERS";
