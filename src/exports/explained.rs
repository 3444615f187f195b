//! The short way for a call that only `CLSHIM_ERRORS` watches. That has little to do unless the
//! call fails, so the pipeline is set up only then.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::gates::{self, SETTLED};
use super::pipeline;
use super::stages::{NEEDING_EVENT, STAGES};
use crate::abi::{Outcome, Source, invoke};
use crate::api::{Arguments, Function, cl};
use crate::call::{Call, Frame};
use crate::driver::{self, Route};
use crate::explain;

/// Explaining is the first stage.
const ONLY_EXPLAINED: u32 = SETTLED | 1;

#[inline(always)]
pub fn may_suit(function: Function) -> bool {
    gates::state(function) & !NEEDING_EVENT == ONLY_EXPLAINED
}

/// # Safety
/// As for [`pipeline::enter`].
#[inline(never)]
pub unsafe fn enter(route: u8, args: Arguments, caller: usize) -> u64 {
    let function = args.function();
    let needs_no_other_stage = match function.enqueue() {
        Some(enqueue) => enqueue.event_of(args) == 0,
        None => gates::state(function) == ONLY_EXPLAINED,
    };
    let suits = Route::numbered(route) == Route::Program
        && needs_no_other_stage
        && explain::is_simple(function);
    // SAFETY: the target is that function, and these are the program's arguments.
    unsafe {
        let Some(target) = suits.then(|| driver::shortcut(args)).flatten() else {
            return pipeline::run_stages(route, args, caller);
        };
        let awaited = explain::before(args);
        let status = invoke(target, args).status();
        match status {
            cl::CL_SUCCESS => explain::was_accepted(args, awaited),
            _ => report(args, caller, status),
        }
        status as u64
    }
}

#[cold]
unsafe fn report(args: Arguments, caller: usize, status: i32) {
    let (frame, outcome) = (
        Frame::new(Route::Program, caller, STAGES),
        Outcome::new(status, Source::Driver),
    );
    frame.reached.set(Some(outcome));
    // SAFETY: these are the program's arguments.
    unsafe {
        let examine = || explain::examine(&Call::new(args, &frame, 0), outcome, false);
        if catch_unwind(AssertUnwindSafe(examine)).is_err() {
            pipeline::recover(args, &frame);
        }
    }
    frame.restore_error_number();
}
