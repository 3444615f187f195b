//! Shows and stores calls: the live trace.

pub mod capture;
mod trace;

use std::cell::RefCell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::Outcome;
use crate::api::{Arguments, address_mut};
use crate::call::{Call, Stage, Watch};
use crate::host::clock::Clock;
use crate::host::{PerThread, thread_number};
use crate::{objects, os};

pub const STAGE: Stage = Stage::new(start, run);

/// The monotonic clock at the first call, from which times are shown.
static EPOCH: AtomicU64 = AtomicU64::new(0);

struct Thread {
    number: u32,
    clock: Clock,
    /// Never borrowed across the driver's call, which may call back. A signal handler's call may
    /// find it borrowed, and then goes unseen.
    tracer: RefCell<trace::Tracer>,
}

impl Default for Thread {
    fn default() -> Self {
        Thread {
            number: thread_number(),
            clock: Clock::default(),
            tracer: RefCell::default(),
        }
    }
}

static THREADS: PerThread<Thread> = PerThread::new();

fn start(watch: Watch) {
    if trace::start(watch) {
        EPOCH.store(os::monotonic_nanoseconds(), Relaxed);
        objects::require();
    }
}

fn run(call: &Call) -> Outcome {
    THREADS.with(|thread| {
        let began = thread.clock.now();
        let traced = trace::is_wanted(call.args.function)
            .then(|| thread.tracer.try_borrow_mut().ok())
            .flatten();
        let traced = traced.map(|mut tracer| tracer.begin(call.args));
        proceed_counting(call, |args, outcome| {
            let ended = thread.clock.now();
            let driver_status = call.frame.driver_status.get().unwrap_or(outcome.status);
            if let Some(inputs) = traced {
                thread.tracer.borrow_mut().end(
                    inputs,
                    args,
                    outcome,
                    driver_status,
                    thread.number,
                    began..ended,
                );
            }
        })
    })
}

/// Proceeds, asking the driver how much it wrote even if the program didn't.
#[inline(always)]
pub fn proceed_counting(call: &Call, then: impl FnOnce(Arguments, Outcome)) -> Outcome {
    let (mut count, mut words) = (usize::MAX, None);
    let (args, outcome) = match capture::unwanted_count(call.args) {
        None => (call.args, call.proceed()),
        Some(index) => {
            let change = [(index, address_mut(&mut count) as u64)];
            let words = words.insert(call.args.changed(&change));
            let args = Arguments::new(call.args.function, &words[..call.args.words().len()]);
            // SAFETY: a count is written whether or not it is asked for, and fits in a `usize`.
            (args, unsafe { call.proceed_with(&change) })
        }
    };
    then(args, outcome);
    outcome
}
