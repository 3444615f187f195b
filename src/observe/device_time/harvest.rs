//! Collects the times of commands that have ended, and never waits for one that has not.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::Handle;
use clshim_format::recording::Command;

use super::queues;
use crate::abi::{Calls, Queries};
use crate::api::{Function, address_mut, cl, id};
use crate::driver::Route;
use crate::host::{Lock, fork_count, say};
use crate::observe::{store_command, thread_and_time};

/// How many running commands one harvest of an out-of-order queue looks past. It bounds the cost.
const PATIENCE: u32 = 64;

/// A command, with a reference to its event.
pub struct Pending {
    pub event: usize,
    pub route: Route,
    pub fork_count: u32,
    pub thread: u32,
    pub function: Function,
    pub label: u32,
    /// When the call that enqueued it began, and when it returned.
    pub began: u64,
    pub returned: u64,
}

/// The commands of one queue, oldest first.
pub struct Batch {
    pub queue: usize,
    pub name: Option<Handle>,
    pub context: usize,
    pub device: usize,
    pub is_in_order: bool,
    pub pending: VecDeque<Pending>,
}

/// Harvests one queue or all, and whatever released queues have left.
pub fn run(queue: Option<usize>) {
    for mut batch in queues::take(queue) {
        let mut patience = if batch.is_in_order { 1 } else { PATIENCE };
        for _ in 0..batch.pending.len() {
            let Some(pending) = batch.pending.pop_front() else {
                break;
            };
            match pending.collect(batch.name, batch.device) {
                Ok(()) => continue,
                Err(running) if batch.is_in_order => batch.pending.push_front(running),
                Err(running) => batch.pending.push_back(running),
            }
            patience -= 1;
            if patience == 0 {
                break;
            }
        }
        // These would keep alive a context that the program has released. A callback can't take
        // them over: NVIDIA's driver crashes when one releases the last of a context.
        for running in queues::put_back(batch)
            .into_iter()
            .flat_map(|it| it.pending)
        {
            running.discard();
        }
    }
}

impl Pending {
    pub fn discard(self) {
        if self.fork_count == fork_count() {
            // SAFETY: we hold this reference.
            unsafe { self.route.clReleaseEvent(self.event) };
        }
    }

    /// 0 if the driver has none.
    fn time(&self, name: u32) -> u64 {
        let mut time = 0_u64;
        let place = address_mut(&mut time);
        // SAFETY: we hold the event, and the answer fits.
        let outcome = unsafe {
            self.route
                .clGetEventProfilingInfo(self.event, name, size_of::<u64>(), place, 0)
        };
        if outcome.is_ok() { time } else { 0 }
    }

    /// Records the command if it has ended, and else gives it back.
    fn collect(self, queue: Option<Handle>, device: usize) -> Result<(), Pending> {
        // A forked child leaves its parent's commands alone.
        if self.fork_count != fork_count() {
            return Ok(());
        }
        let (mut status, mut ended) = (0, self.time(cl::CL_PROFILING_COMMAND_END));
        if ended == 0 {
            let (event, name) = ([self.event], cl::CL_EVENT_COMMAND_EXECUTION_STATUS);
            let answer = self.route.ask(id::clGetEventInfo, &event, name).value();
            match answer.unwrap_or(cl::CL_INVALID_EVENT) {
                1.. => return Err(self),
                0 => ended = self.time(cl::CL_PROFILING_COMMAND_END),
                error => status = error,
            }
        }
        let times = match (status, ended) {
            (0, 0) => no_times(),
            (0, _) => Some(self.host_times(device, ended)),
            _ => Some([self.began; 4]),
        };
        if let (Some(queue), Some([queued, submitted, started, ended])) = (queue, times) {
            store_command(&Command {
                thread: self.thread,
                call_start: self.began,
                function: self.function.number(),
                queue,
                label: self.label,
                status,
                queued,
                submitted,
                started,
                ended,
            });
        }
        self.discard();
        Ok(())
    }

    /// A device's clock has an unknown origin, and drifts. But a command is queued during its call
    /// and has ended by now, which bounds the offset; the last one is moved as little as fits.
    fn host_times(&self, device: usize, ended: u64) -> [u64; 4] {
        static OFFSETS: Lock<Vec<(usize, i64)>> = Lock::new(Vec::new());

        let mut times = [
            self.time(cl::CL_PROFILING_COMMAND_QUEUED),
            self.time(cl::CL_PROFILING_COMMAND_SUBMIT),
            self.time(cl::CL_PROFILING_COMMAND_START),
            ended,
        ];
        // Some drivers leave an early time out, or give it late.
        for index in (0..3).rev() {
            if !(1..=times[index + 1]).contains(&times[index]) {
                times[index] = times[index + 1];
            }
        }
        let offset_at = |host: u64, device: u64| host.wrapping_sub(device) as i64;
        let least = offset_at(self.began, times[0]);
        let most = offset_at(self.returned, times[0]).min(offset_at(thread_and_time().1, ended));
        let mut offsets = OFFSETS.lock();
        let known = offsets.iter().position(|(known, _)| *known == device);
        let last = known.map_or(least, |index| offsets.swap_remove(index).1);
        let offset = last.min(most).max(least);
        offsets.push((device, offset));
        times.map(|time| time.wrapping_add_signed(offset))
    }
}

#[cold]
fn no_times() -> Option<[u64; 4]> {
    static IS_SAID: AtomicBool = AtomicBool::new(false);
    if !IS_SAID.swap(true, Relaxed) {
        say!(
            "CLSHIM_DEVICE_TIME: the driver gave no times for a command; such commands are left out"
        );
    }
    None
}
