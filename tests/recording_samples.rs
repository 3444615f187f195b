//! A recording of each released format still reads, whole. Each `.txt` is the live trace of the same run, and then any
//! call that never returned.

use std::fs;

use clshim_testkit::{Recorded, paths};

fn read(name: &str) -> Recorded {
    let sample = paths::root().join("tests/data/recordings").join(name);
    let recorded = Recorded::open(sample.with_extension("clrec"));
    let trace = fs::read_to_string(sample.with_extension("txt")).unwrap();
    assert_eq!(recorded.lines, trace.lines().collect::<Vec<_>>());
    recorded
}

#[test]
fn version_1_with_device_times() {
    let commands = ["clEnqueueNDRangeKernel mark", "clEnqueueReadBuffer"];
    assert_eq!(read("v1-x86_64").command_names(), commands);
}

#[test]
fn version_1_from_a_32_bit_program_that_crashed() {
    assert_eq!(read("v1-i686-crashed").lines.len(), 18);
}
