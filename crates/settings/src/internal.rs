//! How the command talks to the library. Each variable starts with [`INTERNAL_PREFIX`](crate::INTERNAL_PREFIX).

/// Abstract sockets, separated by `:`, on which each enclosing `clshim run` waits to hear of a first call.
pub const LISTENERS: &str = "CLSHIM_INTERNAL_LISTENERS";

/// When `clshim run` started, in nanoseconds since 1970. No recording written since then is replaced.
pub const RUN_START: &str = "CLSHIM_INTERNAL_RUN_START";

/// Set by `clshim doctor`: the library then reports its search for drivers on stderr, and leaves out the
/// candidates that this lists, one on each line.
pub const DOCTOR: &str = "CLSHIM_INTERNAL_DOCTOR";

/// Starts a line of that report. Four fields follow: an event, a library, what named it, and a reason.
pub const REPORT_MARK: &str = "\x1eclshim ";
pub const REPORT_SEPARATOR: &str = "\x1f";

/// The events of that report.
pub mod event {
    /// The candidate's own code is about to run.
    pub const ENTERING: &str = "entering";
    pub const TAKEN: &str = "taken";
    pub const REFUSED: &str = "refused";
    /// The search is over. The third field is one of the library's platforms, or 0 for all of a full library's.
    pub const PLATFORM: &str = "platform";
}
