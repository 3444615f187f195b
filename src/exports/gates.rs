//! Switches each function between the idle path and the pipeline.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::entry;
use super::forms::SLOTS;
use crate::api::{FUNCTION_COUNT, Function, SLOT_COUNT};
use crate::driver::{self, IdlePath, Route};
use crate::host::Lock;

/// An export jumps through the handle's own table if the handle is above its gate. So one branch
/// covers null handles, first use, gaps in a driver, observation and full libraries.
pub static GATES: [AtomicUsize; SLOT_COUNT] = [const { AtomicUsize::new(SHUT) }; _];
const SHUT: usize = usize::MAX;

/// A bit for each stage that watches the function, and `SETTLED`.
static STATES: [AtomicU32; FUNCTION_COUNT] = [const { AtomicU32::new(0) }; _];
/// The drivers have started, and the gate and slot are as they should be.
pub const SETTLED: u32 = 1 << 31;

static CHANGING: Lock<()> = Lock::new(());
/// Counts the calls of `unsettle`, so that a path worked out before one is not used after it.
static UNSETTLINGS: AtomicU32 = AtomicU32::new(0);

#[inline(always)]
pub fn state(function: Function) -> u32 {
    STATES[function.index()].load(Acquire)
}

pub fn is_watched(function: Function) -> bool {
    state(function) & !SETTLED != 0
}

fn point(function: Function, path: IdlePath) {
    let (gate, slot) = match path {
        IdlePath::OwnTable => (0, entry::address(Route::Program, function)),
        IdlePath::Jump(target) => (SHUT, target as *const ()),
        IdlePath::LongWay => (SHUT, entry::address(Route::Program, function)),
    };
    if let Some(own) = SLOTS.get(function.index()) {
        own.store(slot.cast_mut(), Release);
    }
    if let Some(own) = GATES.get(function.index()) {
        own.store(gate, Release);
    }
}

/// Adds or removes the stages in `bits`. The function's next call settles it again.
pub fn watch(function: Function, bits: u32, is_watched: bool) {
    let _changing = CHANGING.lock();
    let before = STATES[function.index()].load(Relaxed);
    let after = if is_watched {
        before | bits
    } else {
        before & !bits
    };
    if before & SETTLED != 0 && after != before {
        point(function, IdlePath::LongWay);
    }
    STATES[function.index()].store(
        if after == before {
            before
        } else {
            after & !SETTLED
        },
        Release,
    );
}

/// For a function whose idle path has changed. Its next call settles it again.
pub fn unsettle(function: Function) {
    let _changing = CHANGING.lock();
    UNSETTLINGS.fetch_add(1, Release);
    point(function, IdlePath::LongWay);
    STATES[function.index()].fetch_and(!SETTLED, Release);
}

/// Opens the idle path, unless a stage watches the function.
pub fn settle(function: Function) {
    let unsettlings = UNSETTLINGS.load(Acquire);
    // This may call the driver, so it comes before the lock.
    let path = driver::idle_path(function);
    let _changing = CHANGING.lock();
    if UNSETTLINGS.load(Relaxed) != unsettlings {
        return;
    }
    if !is_watched(function) {
        point(function, path);
    }
    STATES[function.index()].fetch_or(SETTLED, Release);
}
