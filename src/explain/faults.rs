//! Late failures: a kernel faults on the device, and some later call gets the error.

use clshim_settings::Synchronise;

use super::failure::{Failure, find};
use super::history::{self, Suspects};
use crate::api::{cl, id};
use crate::host::settings;
use crate::objects::labels;

/// The codes by which drivers tell of a fault. Vendors' own codes count, whatever they are.
fn may_be_fault(status: i32) -> bool {
    matches!(
        status,
        cl::CL_OUT_OF_RESOURCES
            | cl::CL_INVALID_COMMAND_QUEUE
            | cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
            | cl::CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM
            | cl::CL_ECC_UNRECOVERED_IMG..=cl::CL_CANCELLED_IMG | ..-2000
    )
}

pub fn diagnose(failure: &Failure) {
    let is_wait = matches!(failure.function(), id::clFinish | id::clWaitForEvents);
    // The codes above this one are for what goes wrong while commands run.
    let is_late = may_be_fault(failure.status) || is_wait && failure.status > cl::CL_INVALID_VALUE;
    if !is_late {
        return;
    }
    let suspects = history::suspects(context_key(failure));
    if suspects.labels.is_empty() {
        return;
    }
    list(failure, &suspects);
    if suspects.labels.len() > 1 && settings().sync != Some(Synchronise::Finish) {
        failure.note("try: CLSHIM_SYNC=finish, which pins down the one", &[]);
    }
}

/// Only a kernel that ran alone since a good synchronisation is pinned down.
pub fn diagnose_finish(failure: &Failure) {
    failure.note(
        "the command was accepted; the code is from CLSHIM_SYNC's clFinish after it",
        &[],
    );
    let suspects = history::suspects(context_key(failure));
    let is_launch = failure.has("kernel") || failure.has("op");
    let waits = failure.get("num_events_in_wait_list") != 0
        && failure.status == cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    let own = find(failure.args.raw(1)).map(|object| object.label().into());
    match suspects.labels[..] {
        [] => {}
        [only] if is_launch && !waits && own == Some(only) => failure.cause(
            "{:object} failed on the device: no other kernel has run since the last good synchronisation",
            &[failure.args.raw(1)],
        ),
        _ => list(failure, &suspects),
    }
}

/// The note of the call's context. The history is asked first: after a fault, a driver may no
/// longer answer.
#[inline(never)]
pub fn context_key(failure: &Failure) -> u64 {
    let of_event = match failure.array(failure.get("event_list"), failure.get("num_events").min(1))
    {
        [event] => history::origin(*event).map(|(queue, _)| queue),
        _ => None,
    };
    match history::queue(failure.get("command_queue")).or(of_event) {
        Some(queue) => queue.context(),
        None => history::note_of(failure.context()),
    }
}

fn list(failure: &Failure, suspects: &Suspects) {
    failure.note("kernels enqueued since the last good synchronisation:", &[]);
    for (index, label) in suspects.labels.iter().enumerate() {
        failure.write(if index == 0 { b"" } else { b"," });
        match labels::text(*label as u32) {
            [] => failure.write(b" one without a name"),
            name => failure.with(name).append(" \"{:text}\"", &[]),
        }
    }
    if suspects.has_more {
        failure.write(b" and others");
    }
}
