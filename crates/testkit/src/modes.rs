//! The features that users combine.

use crate::Run;

/// Variables and their values.
pub type Settings = &'static [(&'static str, &'static str)];

const TRACE: (&str, &str) = ("CLSHIM_TRACE", "1");
const EXPLAIN: (&str, &str) = ("CLSHIM_ERRORS", "explain");
const CHECK: (&str, &str) = ("CLSHIM_CHECK", "1");
const RECORD: (&str, &str) = ("CLSHIM_RECORD", "recording");
const DEVICE_TIME: (&str, &str) = ("CLSHIM_DEVICE_TIME", "1");
const CACHE: (&str, &str) = ("CLSHIM_CACHE", "cache");

/// Every feature at once. Its files land in the program's folder.
pub const ALL: Settings = &[TRACE, EXPLAIN, CHECK, RECORD, DEVICE_TIME, CACHE];

/// No feature, each by itself, and all.
pub const EACH: [Settings; 8] = [
    &[],
    &[TRACE],
    &[EXPLAIN],
    &[CHECK],
    &[RECORD],
    &[RECORD, DEVICE_TIME],
    &[CACHE],
    ALL,
];

/// The run in each mode.
pub fn each(run: &Run) -> impl Iterator<Item = Run> {
    EACH.into_iter().map(|settings| run.clone().envs(settings))
}
