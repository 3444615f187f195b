//! Shows and stores calls: the live trace, the recording and its device times.

pub mod capture;
pub mod device_time;
mod lanes;
pub mod record;
mod text;
mod trace;

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::CallLine;
use clshim_format::recording::Command;

use crate::abi::Outcome;
use crate::api::{Arguments, address_mut};
use crate::call::{Call, Stage, Watch};
use crate::host::clock::Clock;
use crate::host::{PerThread, fork_count, thread_number};
use crate::{objects, os};
use lanes::Lane;
pub use text::{call_text, text_of};
pub use trace::matching;

pub const STAGE: Stage = Stage::new(start, run);

/// The monotonic clock at the first call, from which times count.
static EPOCH: AtomicU64 = AtomicU64::new(0);

struct Thread {
    number: u32,
    clock: Clock,
    /// Away during a call, so that a callback's calls take another.
    lane: Cell<Option<&'static mut Lane>>,
    line: Cell<Vec<u8>>,
}

impl Default for Thread {
    fn default() -> Self {
        Thread {
            number: thread_number(),
            clock: Clock::since(EPOCH.load(Relaxed)),
            lane: Cell::new(None),
            line: Cell::default(),
        }
    }
}

impl Thread {
    #[inline(always)]
    fn now(&self) -> u64 {
        self.clock.now()
    }

    #[inline(always)]
    fn take_lane(&self) -> &'static mut Lane {
        match self.lane.take() {
            Some(lane) if lane.is_ready() => lane,
            stale => lanes::renew(stale, self.number),
        }
    }

    #[inline(always)]
    fn keep(&self, lane: &'static mut Lane) {
        let spare = match lane.may_be_kept {
            true => self.lane.replace(Some(lane)),
            false => Some(lane),
        };
        lanes::give_back(spare);
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        lanes::give_back(self.lane.take());
    }
}

static THREADS: PerThread<Thread> = PerThread::new();

fn start(watch: Watch) {
    if trace::start(watch) | record::start(watch) {
        EPOCH.store(os::monotonic_nanoseconds(), Relaxed);
        objects::require();
        capture::prepare();
    }
}

fn run(call: &Call) -> Outcome {
    THREADS.with(|thread| {
        let function = call.args.function();
        let lane = thread.take_lane();
        let (start, inputs) = lane.writer.entry(thread.now(), function.number(), |out| {
            out.locally(|out| capture::inputs(out, call.args))
        });
        call.frame.began.set(start);
        proceed_counting(call, |args, outcome| {
            let duration = thread.now().saturating_sub(start);
            // The child of a fork during the call must leave its parent's file alone.
            if lane.fork_count != fork_count() {
                return;
            }
            let driver_status = call.driver_status(outcome);
            let exit = lane.writer.exit(duration, |out| {
                capture::exit(out, args, outcome, driver_status)
            });
            record::store_new_names();
            if trace::is_wanted(function) {
                let line = CallLine {
                    process: None,
                    thread: thread.number,
                    function: function.number(),
                    start,
                    duration,
                    inputs: &lane.writer.bytes()[inputs],
                    exit: Some(&lane.writer.bytes()[exit]),
                };
                trace::print(line, &thread.line);
            }
            thread.keep(lane);
        })
    })
}

/// This thread's number, and the time since the first call.
#[inline(never)]
fn thread_and_time() -> (u32, u64) {
    THREADS.with(|thread| (thread.number, thread.now()))
}

fn store_command(command: &Command) {
    THREADS.with(|thread| {
        let lane = thread.take_lane();
        lane.writer.command(thread.now(), command);
        thread.keep(lane);
    });
}

/// Proceeds, asking the driver how much it wrote even if the program didn't.
#[inline(always)]
pub fn proceed_counting(call: &Call, then: impl FnOnce(Arguments, Outcome)) -> Outcome {
    let (mut count, words, counting);
    let call = match capture::unwanted_count(call.args) {
        None => call,
        Some(index) => {
            count = usize::MAX;
            words = (call.args).changed(&[(index, address_mut(&mut count) as u64)]);
            // SAFETY: a count is written whether or not it is asked for, and fits in a `usize`.
            counting = unsafe { call.with_words(&words) };
            &counting
        }
    };
    let outcome = call.proceed_as_last();
    then(call.args, outcome);
    outcome
}
