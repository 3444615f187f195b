//! `CLSHIM_SYNC`: finishes the queue after each enqueue, or flushes it after every N.
#![allow(non_upper_case_globals)]

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use clshim_format::schema::Parameter;
use clshim_settings::Synchronise;

use super::callbacks;
use crate::abi::{Calls, Outcome, Queries};
use crate::api::{Enqueue, args, cl, id, status_name};
use crate::call::{Call, Stage, Watch};
use crate::host::{Lock, caller, peek, say, settings};
use crate::{objects, observe};

pub const STAGE: Stage = Stage::new(start, run);

/// A short list of handles, each with a count.
type Counts = Lock<Vec<(usize, u32)>>;

/// Each queue's enqueues since it was last flushed.
static UNFLUSHED: Counts = Lock::new(Vec::new());
/// What only the program can end, so that `clFinish` might never return: open recordings.
static GATES: Counts = Lock::new(Vec::new());
/// Stands for all semaphores in `GATES`. Another API may signal one, so this gate never opens.
const SEMAPHORES: usize = 0;
/// The same goes for user events that are `AWAITED`. A program may have any number of them.
static AWAITED_EVENTS: AtomicUsize = AtomicUsize::new(0);
/// A user event's note, once a command waits for it and once its status is set.
const AWAITED: u64 = 1;
const SET: u64 = 2;

fn start(watch: Watch) {
    match settings().sync {
        None => return,
        Some(Synchronise::FlushEvery(_)) => watch.add(&[id::clReleaseCommandQueue]),
        Some(Synchronise::Finish) => {
            objects::require();
            watch.add(&[
                id::clSetUserEventStatus,
                id::clNewRecordingQCOM,
                id::clEndRecordingQCOM,
                id::clReleaseRecordingQCOM,
            ]);
        }
    }
    watch.add_where(&|function| function.enqueue().is_some());
}

/// Replaces the handle's count. `None` is no entry.
#[inline(never)]
fn update(
    counts: &'static Counts,
    handle: usize,
    change: &dyn Fn(Option<u32>) -> Option<u32>,
) -> Option<u32> {
    let mut counts = counts.lock();
    let place = counts.iter().rposition(|(known, _)| *known == handle);
    let count = change(place.map(|place| counts.swap_remove(place).1));
    count.inspect(|count| counts.push((handle, *count)))
}

fn run(call: &Call) -> Outcome {
    if let Some(enqueue) = call.args.function().enqueue() {
        return enqueue_and_synchronise(call, enqueue);
    }
    let first = call.args.raw(0) as usize;
    // Before the call, in which a callback may release the event.
    if call.args.function() == id::clSetUserEventStatus {
        let ends_it = args::clSetUserEventStatus::of(call.args).execution_status <= cl::CL_COMPLETE;
        if ends_it && user_event(first).is_some_and(|note| note.swap(SET, SeqCst) == AWAITED) {
            AWAITED_EVENTS.fetch_sub(1, SeqCst);
        }
        return call.proceed();
    }
    let outcome = call.proceed();
    match call.args.function() {
        _ if !outcome.is_ok() => None,
        id::clNewRecordingQCOM => update(&GATES, outcome.value, &|_| Some(1)),
        // A release flushes the queue.
        id::clReleaseCommandQueue => update(&UNFLUSHED, first, &|_| None),
        _ => update(&GATES, first, &|_| None),
    };
    outcome
}

fn enqueue_and_synchronise(call: &Call, enqueue: Enqueue) -> Outcome {
    // Before the command is queued, since another thread may be about to finish that queue.
    if settings().sync == Some(Synchronise::Finish) {
        note_gates(call, enqueue);
    }
    let outcome = call.proceed();
    if !outcome.is_ok() {
        return outcome;
    }
    if enqueue.queue != Parameter::NONE {
        synchronise(call, enqueue.queue_of(call.args));
    } else {
        for queue in queues_of_command_buffer(call).unwrap_or_default() {
            synchronise(call, queue);
        }
    }
    outcome
}

fn queues_of_command_buffer(call: &Call) -> Option<Vec<usize>> {
    let args = args::clEnqueueCommandBufferKHR::of(call.args);
    if args.queues != 0 {
        return Some(peek::words(args.queues, args.num_queues as usize).collect());
    }
    let (function, name) = (
        id::clGetCommandBufferInfoKHR,
        cl::CL_COMMAND_BUFFER_QUEUES_KHR,
    );
    let route = call.frame.route;
    route.ask(function, &[args.command_buffer], name).list()
}

fn note_gates(call: &Call, enqueue: Enqueue) {
    if call.args.function() == id::clEnqueueWaitSemaphoresKHR {
        update(&GATES, SEMAPHORES, &|_| Some(1));
    }
    let (waits, count) = enqueue.waits_of(call.args);
    for event in peek::words(waits, count) {
        if let Some(note) = user_event(event).filter(|note| note.load(SeqCst) == 0) {
            // Counted first, so that no thread finds it awaited while the count is 0.
            AWAITED_EVENTS.fetch_add(1, SeqCst);
            if note.compare_exchange(0, AWAITED, SeqCst, SeqCst).is_err() {
                AWAITED_EVENTS.fetch_sub(1, SeqCst);
            }
        }
    }
}

/// The note of a user event.
fn user_event(handle: usize) -> Option<&'static AtomicU64> {
    let event = objects::search(handle)?;
    (event.made_by() == id::clCreateUserEvent).then_some(&event.note)
}

#[inline(never)]
fn synchronise(call: &Call, queue: usize) {
    static WAS_FLUSH_SAID: AtomicBool = AtomicBool::new(false);
    static WAS_FAILURE_SAID: AtomicBool = AtomicBool::new(false);
    let (route, name) = (call.frame.route, call.args.function().name());
    if let Some(Synchronise::FlushEvery(every)) = settings().sync {
        let count =
            |count: Option<u32>| Some(count.unwrap_or(0) + 1).filter(|count| *count < every);
        if update(&UNFLUSHED, queue, &count).is_some() {
            return;
        }
    } else if !callbacks::is_running()
        && AWAITED_EVENTS.load(SeqCst) == 0
        && GATES.lock().is_empty()
    {
        // SAFETY: the driver has just accepted this queue.
        let status = unsafe { route.clFinish(queue) }.status();
        call.frame.finish_status.set(Some(status));
        // `CLSHIM_ERRORS` has more to say about it.
        let is_ours_to_say = status != cl::CL_SUCCESS && settings().errors.is_none();
        if is_ours_to_say && !WAS_FAILURE_SAID.swap(true, Relaxed) {
            let (status, call_text) = (status_name(status), observe::call_text(call.args));
            let place = caller::describe(caller::address(call.frame.caller));
            say!("CLSHIM_SYNC: clFinish gave {status} after {call_text}\n  called from {place}");
        }
        return;
    } else if !WAS_FLUSH_SAID.swap(true, Relaxed) {
        say!(
            "CLSHIM_SYNC: {name} is only flushed: clFinish could hang in a callback, or while \
            a user event, semaphore or recording is pending"
        );
    }
    // SAFETY: the driver has just accepted this queue.
    unsafe { route.clFlush(queue) };
}
