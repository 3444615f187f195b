//! Runs each call, and hands what it did to `history`, or its failure to `report`.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use super::{callbacks, history, report};
use crate::abi::{Outcome, Queries};
use crate::api::{FUNCTION_COUNT, Function, Kind, cl, id, kind};
use crate::call::Call;
use crate::host::peek;
use crate::objects;
use crate::policy::tracking::kind_returned;

/// What each function means for the history: an index of `RUNNERS`.
static ROLES: [AtomicU8; FUNCTION_COUNT] = [const { AtomicU8::new(0) }; _];

enum Role {
    Plain,
    SetArgument,
    Launch,
    Enqueue,
    Read,
    Finish,
    Wait,
    Rare,
}
const RUNNERS: [fn(&Call) -> Outcome; 8] = [
    plain,
    set_argument,
    launch,
    enqueue,
    read,
    finish,
    wait,
    rare,
];

fn role_of(function: Function) -> Role {
    let is_enqueue = function.enqueue().is_some_and(|enqueue| enqueue.queue == 0);
    let runs = |kind| [kind::KERNEL, kind::OP, kind::RECORDING].contains(&kind);
    let second = function
        .parameter(1)
        .filter(|_| function.facts().handles & 2 != 0);
    match function {
        _ if function.name().starts_with("clSetKernelArg") => Role::SetArgument,
        _ if is_enqueue && second.is_some_and(|second| runs(Kind::of(second))) => Role::Launch,
        // A write that blocks need not wait for earlier commands.
        id::clEnqueueReadBuffer
        | id::clEnqueueReadBufferRect
        | id::clEnqueueReadImage
        | id::clEnqueueMapBuffer
        | id::clEnqueueMapImage
        | id::clEnqueueSVMMap => Role::Read,
        _ if is_enqueue => Role::Enqueue,
        id::clFinish => Role::Finish,
        id::clWaitForEvents => Role::Wait,
        id::clCloneKernel | id::clSVMAlloc | id::clCreateContextFromType => Role::Rare,
        _ if callbacks::is_build(function) || kind_returned(function) == Some(kind::QUEUE) => {
            Role::Rare
        }
        _ => Role::Plain,
    }
}

pub fn start() {
    for function in Function::all() {
        ROLES[function.index()].store(role_of(function) as u8, Relaxed);
    }
}

pub fn run(call: &Call) -> Outcome {
    let role = ROLES[call.args.function.index()].load(Relaxed);
    RUNNERS[usize::from(role) % RUNNERS.len()](call)
}

/// Runs the call, and reports it if it fails. Says whether the driver accepted it.
#[inline(always)]
fn proceed(call: &Call) -> (Outcome, bool) {
    let outcome = call.proceed();
    let is_plain = outcome.is_ok() && call.frame.driver_status.get().is_none();
    (outcome, is_plain || report::examine(call, outcome))
}

fn plain(call: &Call) -> Outcome {
    proceed(call).0
}

fn set_argument(call: &Call) -> Outcome {
    let (outcome, is_accepted) = proceed(call);
    if is_accepted {
        history::argument_was_set(call.args.raw(0), call.args.raw(1) as u32);
    }
    outcome
}

fn launch(call: &Call) -> Outcome {
    let (outcome, is_accepted) = proceed(call);
    if is_accepted {
        if let Some(queue) = history::queue(call.args.raw(0)) {
            queue.was_given(call.args.raw(1));
        }
        was_enqueued(call);
    }
    outcome
}

fn enqueue(call: &Call) -> Outcome {
    let (outcome, is_accepted) = proceed(call);
    if is_accepted {
        was_enqueued(call);
    }
    outcome
}

#[inline(always)]
fn was_enqueued(call: &Call) {
    let event = call
        .args
        .function
        .enqueue()
        .map_or(0, |enqueue| enqueue.event_of(call.args));
    if event != 0 {
        history::event_was_made(call.args.raw(0), event);
    }
    if call.frame.finish_status.get().is_some() {
        was_finished(call);
    }
}

/// `CLSHIM_SYNC=finish` has waited for the command.
#[cold]
fn was_finished(call: &Call) {
    match (
        call.frame.finish_status.get(),
        history::queue(call.args.raw(0)),
    ) {
        (Some(cl::CL_SUCCESS), Some(queue)) => queue.was_sound_through(queue.end_epoch()),
        (Some(status @ ..0), _) => report::failed_finish(call, status),
        _ => {}
    }
}

fn read(call: &Call) -> Outcome {
    let blocking = if call.args.function == id::clEnqueueSVMMap {
        1
    } else {
        2
    };
    let is_blocking = call.args.raw(blocking) as u32 != 0;
    let queue = is_blocking
        .then(|| history::queue(call.args.raw(0)))
        .flatten();
    synchronise(call, queue.filter(|queue| queue.is_in_order()), enqueue)
}

fn finish(call: &Call) -> Outcome {
    synchronise(call, history::queue(call.args.raw(0)), plain)
}

/// The epoch ends first: what other threads enqueue meanwhile may not be waited for.
#[inline(always)]
fn synchronise(call: &Call, queue: Option<&history::Queue>, run: fn(&Call) -> Outcome) -> Outcome {
    let epoch = queue.map_or(0, history::Queue::end_epoch);
    let outcome = run(call);
    if let Some(queue) = queue.filter(|_| report::driver_status(call, outcome) == cl::CL_SUCCESS) {
        queue.was_sound_through(epoch);
    }
    outcome
}

fn wait(call: &Call) -> Outcome {
    let (outcome, is_accepted) = proceed(call);
    let count = if is_accepted { call.args.get(0) } else { 0 };
    for event in peek::items::<usize>(call.args.raw(1) as usize, count as usize) {
        if let Some((queue, epoch)) =
            history::origin(event as u64).filter(|(queue, _)| queue.is_in_order())
        {
            queue.was_sound_through(epoch);
        }
    }
    outcome
}

fn rare(call: &Call) -> Outcome {
    let (args, function) = (call.args, call.args.function);
    let outcome = call.proceed();
    let made = outcome.value as u64;
    if callbacks::is_build(function) {
        report::examine_build(call, outcome);
    } else if made == 0 && function == id::clSVMAlloc {
        report::failed_call(call, outcome, &[]);
    } else if report::examine(call, outcome) {
        match function {
            id::clSVMAlloc => {}
            id::clCloneKernel => history::set_note(made, history::note_of(args.raw(0))),
            id::clCreateContextFromType => adopt_devices(call, outcome.value),
            _ => history::queue_was_created(args, made),
        }
    }
    outcome
}

/// The program may never list these devices, and only known handles are asked about.
fn adopt_devices(call: &Call, context: usize) {
    let (subject, route) = ([context], call.frame.route);
    let devices = route.ask(id::clGetContextInfo, &subject, cl::CL_CONTEXT_DEVICES);
    for device in devices.list::<usize>().unwrap_or_default() {
        objects::adopt(device, kind::DEVICE, 0);
    }
}
