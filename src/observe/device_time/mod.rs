//! `CLSHIM_DEVICE_TIME`: records when each command ran, from events that the program never sees.
#![allow(non_upper_case_globals)]

mod disguise;
mod harvest;
mod queues;

use super::record;
use crate::abi::{Calls, Outcome, Queries};
use crate::api::{Arguments, Enqueue, Function, address_mut, args, cl, id, kind};
use crate::call::{Call, Stage, Watch};
use crate::host::{fork_count, peek, say, settings};
use crate::objects;
use harvest::Pending;

pub const STAGE: Stage = Stage::new(start, run);

/// After these the program may know that commands have ended, and exit. Or it may see, by a count
/// or a destructor, that an object is still held by one of our events.
const HARVEST_POINTS: &[Function] = &[
    id::clFinish,
    id::clWaitForEvents,
    id::clGetEventInfo,
    id::clGetCommandQueueInfo,
    id::clGetContextInfo,
    id::clGetMemObjectInfo,
    id::clReleaseMemObject,
    id::clReleaseCommandQueue,
    id::clReleaseContext,
];

fn start(watch: Watch) {
    match (settings().device_time.is_some(), record::is_on()) {
        (false, _) => {}
        (true, false) => say!("CLSHIM_DEVICE_TIME does nothing without CLSHIM_RECORD"),
        (true, true) => {
            watch.add(HARVEST_POINTS);
            watch.add(disguise::QUEUE_SETUP);
            watch.set(id::clGetEventProfilingInfo, true);
            watch.add_where(&|function| function.enqueue().is_some());
        }
    }
}

fn run(call: &Call) -> Outcome {
    if let Some(enqueue) = call.args.function().enqueue() {
        return time(call, enqueue);
    }
    let (subject, name) = (call.args.raw(0) as usize, call.args.get(1) as u32);
    let counts_references = matches!(
        name,
        cl::CL_EVENT_REFERENCE_COUNT
            | cl::CL_QUEUE_REFERENCE_COUNT
            | cl::CL_CONTEXT_REFERENCE_COUNT
            | cl::CL_MEM_REFERENCE_COUNT
    );
    match call.args.function() {
        id::clFinish => then_harvest(call.proceed(), Some(subject)),
        id::clWaitForEvents => then_harvest(call.proceed(), None),
        id::clGetEventProfilingInfo => disguise::profiling_info(call),
        id::clGetEventInfo if name == cl::CL_EVENT_COMMAND_EXECUTION_STATUS => status_query(call),
        id::clReleaseCommandQueue => release_queue(call, subject),
        id::clReleaseMemObject | id::clReleaseContext => {
            harvest::run(None);
            call.proceed()
        }
        function if disguise::QUEUE_SETUP.contains(&function) => disguise::set_up_queue(call),
        _ => {
            if counts_references {
                harvest::run(None);
            }
            disguise::query(call, subject, name)
        }
    }
}

fn then_harvest(outcome: Outcome, queue: Option<usize>) -> Outcome {
    harvest::run(queue);
    outcome
}

fn status_query(call: &Call) -> Outcome {
    let outcome = call.proceed();
    let status = peek::read::<i32>(args::clGetEventInfo::of(call.args).param_value);
    if outcome.is_ok() && status.is_some_and(|status| status <= 0) {
        harvest::run(None);
    }
    outcome
}

fn release_queue(call: &Call, queue: usize) -> Outcome {
    if objects::find(queue).is_some_and(|queue| !queue.is_held()) {
        queues::retire(queue);
        harvest::run(Some(queue));
    }
    call.proceed()
}

/// The name of its kernel, or the kind of its operator.
fn label_of(args: Arguments) -> u32 {
    let runs = objects::find(args.raw(1) as usize);
    runs.filter(|object| [kind::KERNEL, kind::OP].contains(&object.kind()))
        .map_or(0, |object| object.name().label)
}

fn time(call: &Call, enqueue: Enqueue) -> Outcome {
    /// A call that succeeds with nothing to do may leave the event alone.
    const UNWRITTEN: usize = usize::MAX;

    let (args, route) = (call.args, call.frame.route);
    let (named_queue, theirs) = (enqueue.queue_of(args), enqueue.event_of(args));
    let takes_our_event = match theirs {
        // The old marker must go on failing without one.
        0 => {
            usize::from(enqueue.event) < args.words().len()
                && args.function() != id::clEnqueueMarker
        }
        _ => peek::read::<usize>(theirs).is_some(),
    };
    if !(takes_our_event && record::is_on() && (named_queue == 0 || queues::is_timed(named_queue)))
    {
        return call.proceed();
    }
    let mut event = UNWRITTEN;
    // SAFETY: the function writes one event there.
    let outcome =
        unsafe { call.proceed_with(&[(enqueue.event.into(), address_mut(&mut event) as u64)]) };
    if event == UNWRITTEN {
        return outcome;
    }
    // SAFETY: the program passed it for its event, or else it is null.
    unsafe { peek::write(theirs, event) };
    // SAFETY: the driver has just made the event.
    let is_ours = || theirs == 0 || unsafe { route.clRetainEvent(event) }.is_ok();
    if !(outcome.is_ok() && event != 0 && is_ours()) {
        return outcome;
    }
    let queue = match named_queue {
        0 => route
            .ask(id::clGetEventInfo, &[event], cl::CL_EVENT_COMMAND_QUEUE)
            .value(),
        named => Some(named),
    };
    let (thread, returned) = super::thread_and_time();
    let pending = Pending {
        event,
        route,
        fork_count: fork_count(),
        thread,
        function: args.function(),
        label: label_of(args),
        began: call.frame.began.get(),
        returned,
    };
    match queues::add(queue.unwrap_or(0), pending) {
        Ok(is_due) if is_due || args.is_blocking() => harvest::run(queue),
        Ok(_) => {}
        Err(pending) => pending.discard(),
    }
    outcome
}
