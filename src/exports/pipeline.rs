//! Runs a call that is not on the idle path. No panic gets past this file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::explained;
use super::gates::{self, SETTLED};
use super::stages::{self, STAGES};
use crate::abi::{Outcome, Source};
use crate::api::{Arguments, Function, cl};
use crate::call::{Call, Frame};
use crate::driver::{self, Route};
use crate::host::say;

/// # Safety
/// `words` are the arguments with which the program called `function`.
#[inline(never)]
pub unsafe fn enter(route: u8, function: Function, words: &[u64], caller: usize) -> u64 {
    let args = Arguments::new(function, words);
    // SAFETY: by this function's contract.
    unsafe {
        match explained::may_suit(function) {
            true => explained::enter(route, args, caller),
            false => run_stages(route, args, caller),
        }
    }
}

/// # Safety
/// As for [`enter`].
#[inline(never)]
pub unsafe fn run_stages(route: u8, args: Arguments, caller: usize) -> u64 {
    let (route, function) = (Route::numbered(route), args.function());
    let frame = Frame::new(route, caller, STAGES);
    // SAFETY: by this function's contract.
    unsafe {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut state = gates::state(function);
            if state & SETTLED == 0 || route == Route::Drivers {
                state = prepare(route, function, caller);
            }
            if let Some(enqueue) = function.enqueue()
                && enqueue.event_of(args) == 0
            {
                state &= !stages::NEEDING_EVENT;
            }
            Call::new(args, &frame, state & !SETTLED).proceed_as_first()
        }));
        let returned = outcome
            .unwrap_or_else(|_| recover(args, &frame))
            .deliver(args);
        frame.restore_error_number();
        returned
    }
}

/// Gives the stages that the call must pass.
#[inline(never)]
fn prepare(route: Route, function: Function, caller: usize) -> u32 {
    stages::start();
    match route {
        // The stages saw it above the layers.
        Route::Drivers => return 0,
        Route::Program if !driver::start(caller) => return 0,
        Route::Program => gates::settle(function),
        Route::Pointer | Route::Host | Route::Table(_) => {}
    }
    gates::state(function)
}

/// Turns every feature off, and sees to it that the driver is called once.
#[cold]
pub unsafe fn recover(args: Arguments, frame: &Frame) -> Outcome {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        Function::all().for_each(|function| gates::watch(function, !SETTLED, false));
        say!(
            "internal error in {}; all features are now off",
            args.function().name()
        );
        // SAFETY: these are the program's arguments.
        frame
            .reached
            .get()
            .unwrap_or_else(|| unsafe { Call::new(args, frame, 0) }.proceed())
    }));
    outcome.unwrap_or(Outcome::new(cl::CL_OUT_OF_HOST_MEMORY, Source::Shim))
}
