//! The report. Its fields are those of `clshim report --json`, which docs/recording.md describes.

use clshim_format::recording::layout::Progress;
use serde::{Serialize, Serializer};

use super::distribution::Distribution;
use super::rows::{Row, Rows};
use crate::meaning::Direction;

/// Rises when a field changes its meaning or goes.
pub const VERSION: u32 = 1;

#[derive(Default, Serialize)]
pub struct Report {
    pub version: u32,
    pub warnings: Vec<String>,
    pub calls: u64,
    pub lost_calls: u64,
    pub duration_ns: u64,
    /// Of all threads. A call from a callback inside another call is not counted again.
    pub host_ns: u64,
    pub blocked_ns: u64,
    pub build_ns: u64,
    /// The largest of any process.
    pub peak_memory_bytes: u64,
    pub processes: Vec<Process>,
    pub kernels: Rows<String, Kernel>,
    pub transfers: Rows<Direction, Transfer>,
    pub devices: Vec<Device>,
    pub builds: Rows<(u64, String, String), Build>,
    pub functions: Rows<String, Function>,
    pub errors: Rows<(String, i32, bool), Error>,
    pub alive: Rows<(String, String, String), Alive>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub habits: Habits,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Exited,
    /// It crashed, was killed, called `_exit` or `exec`, or is still running.
    Abrupt,
    RecordingStopped,
}

impl Ending {
    pub fn of(state: u32) -> Ending {
        match state {
            Progress::EXITED => Ending::Exited,
            Progress::STOPPED => Ending::RecordingStopped,
            _ => Ending::Abrupt,
        }
    }
}

#[derive(Default, Serialize)]
pub struct Process {
    pub file: String,
    pub program: String,
    pub id: u32,
    pub ending: Ending,
    pub is_damaged: bool,
    pub has_device_times: bool,
    pub calls: u64,
    pub lost_calls: u64,
    pub threads: u64,
    pub start_ns: u64,
    pub duration_ns: u64,
    pub host_ns: u64,
    pub peak_memory_bytes: u64,
    pub peak_memory_at_ns: u64,
    /// As trace lines.
    pub unfinished_calls: Vec<String>,
    pub last_calls: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Kernel {
    pub name: String,
    pub count: u64,
    /// Of all kernels' device time or, where there is none, of their host time.
    pub share: f64,
    pub device: Distribution,
    pub host: Distribution,
    /// The commonest first.
    pub work_sizes: Vec<WorkSize>,
    /// Launches with sizes other than those.
    pub other_work_sizes: u64,
    /// Large launches whose work-groups have one item.
    #[serde(skip)]
    pub ungrouped: u64,
}

#[derive(Serialize)]
pub struct WorkSize {
    #[serde(serialize_with = "dimensions")]
    pub global: [u64; 3],
    #[serde(serialize_with = "dimensions")]
    pub local: [u64; 3],
    pub count: u64,
}

pub fn used(sizes: &[u64; 3]) -> &[u64] {
    &sizes[..sizes
        .iter()
        .rposition(|size| *size != 0)
        .map_or(0, |last| last + 1)]
}

fn dimensions<S: Serializer>(sizes: &[u64; 3], out: S) -> Result<S::Ok, S::Error> {
    Some(used(sizes)).filter(|it| !it.is_empty()).serialize(out)
}

#[derive(Default, Serialize)]
pub struct Transfer {
    pub direction: Option<Direction>,
    pub count: u64,
    pub bytes: u64,
    /// Transfers whose size is not known.
    pub of_unknown_size: u64,
    /// On the device, or else in the calls that waited for their transfer.
    pub time_ns: u64,
    pub is_device_time: bool,
    pub bytes_per_second: Option<u64>,
    #[serde(skip)]
    pub on_device: Timed,
    #[serde(skip)]
    pub on_host: Timed,
}

#[derive(Clone, Copy, Default)]
pub struct Timed {
    pub time: u64,
    /// The bytes and time of those whose size is known.
    pub bytes: u64,
    pub sized_time: u64,
}

#[derive(Serialize)]
pub struct Device {
    pub process: u32,
    /// Such as `device#1`; a queue, if its creation was not recorded.
    pub device: String,
    /// Known if the program asked for it.
    pub name: Option<String>,
    pub commands: u64,
    pub busy_ns: u64,
    /// Between its first command and its last.
    pub idle_ns: u64,
    pub longest_idle_ns: u64,
    pub longest_idle_at_ns: u64,
}

#[derive(Default, Serialize)]
pub struct Build {
    pub function: String,
    /// The start of the source, or the function that made a program without one.
    pub source: String,
    pub source_bytes: Option<u64>,
    pub options: String,
    /// The first few that were created from it.
    pub kernels: Vec<String>,
    pub count: u64,
    pub failed: u64,
    pub total_ns: u64,
    /// Builds of what the process had already built for the same devices.
    pub repeats: u64,
    pub repeats_ns: u64,
}

#[derive(Default, Serialize)]
pub struct Function {
    pub name: String,
    pub count: u64,
    pub failed: u64,
    pub share: f64,
    pub blocked_ns: u64,
    pub host: Distribution,
}

#[derive(Default, Serialize)]
pub struct Error {
    pub function: String,
    pub status: i32,
    pub status_name: String,
    /// The call succeeded, and its command failed later.
    pub on_device: bool,
    pub count: u64,
    pub first: String,
}

#[derive(Default, Serialize)]
pub struct Alive {
    pub kind: String,
    pub name: String,
    pub created_by: String,
    pub count: u64,
    pub bytes: u64,
    pub oldest: Option<String>,
    /// Those of processes that exited, and whose recordings are sound.
    #[serde(skip)]
    pub leaked: u64,
}

#[derive(Serialize)]
pub struct Finding {
    pub id: &'static str,
    pub title: String,
    pub advice: String,
    /// The time that it concerns, which is not all to be gained.
    pub time_ns: Option<u64>,
}

/// A number of calls, and the time in them.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    pub time: u64,
}

/// What only the findings need.
#[derive(Default)]
pub struct Habits {
    /// Waits that came directly after a launch, the only one since the last wait.
    pub finishes_after_launch: Tally,
    pub event_waits_after_launch: Tally,
    pub small_transfers: Tally,
    pub churn: Vec<Churn>,
}

/// One kind of object in one process.
pub struct Churn {
    pub kind: String,
    pub created: u64,
    pub most_alive: u64,
    pub time: u64,
}

macro_rules! rows_named_by {
    ($($row:ident.$name:ident),*) => {$(
        impl Row for $row {
            fn others() -> Self {
                $row { $name: "(others)".into(), ..Default::default() }
            }
        }
    )*};
}

rows_named_by!(
    Kernel.name,
    Build.source,
    Function.name,
    Error.function,
    Alive.kind
);

impl Row for Transfer {
    fn others() -> Self {
        Transfer::default()
    }
}
