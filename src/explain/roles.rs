//! Runs each call, and hands what it did to `history`, or its failure to `report`.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use super::history::{self, Queue};
use super::{callbacks, report};
use crate::abi::{Outcome, Queries};
use crate::api::{Arguments, FUNCTION_COUNT, Function, Kind, cl, id, kind};
use crate::call::Call;
use crate::host::peek;
use crate::objects;
use crate::policy::tracking::kind_returned;

/// What each function means for the history.
static ROLES: [AtomicU8; FUNCTION_COUNT] = [const { AtomicU8::new(PLAIN) }; _];
const PLAIN: u8 = 0;
const SETS_ARGUMENT: u8 = 1;
const ENQUEUES: u8 = 2;
/// Its queue and what it runs are its first two arguments.
const LAUNCHES: u8 = 3;
/// If it blocks, it waits for the earlier commands of an in-order queue. A write need not.
const READS: u8 = 4;
const FINISHES: u8 = 5;
const UNUSUAL: u8 = 6;

fn role_of(function: Function) -> u8 {
    let is_enqueue = function.enqueue().is_some();
    let second = function
        .parameter(1)
        .filter(|_| function.facts().handles & 2 != 0);
    let runs = matches!(
        second.map(Kind::of),
        Some(kind::KERNEL | kind::OP | kind::RECORDING)
    );
    match function {
        _ if function.name().starts_with("clSetKernelArg") => SETS_ARGUMENT,
        id::clEnqueueReadBuffer
        | id::clEnqueueReadBufferRect
        | id::clEnqueueReadImage
        | id::clEnqueueMapBuffer
        | id::clEnqueueMapImage
        | id::clEnqueueSVMMap => READS,
        _ if is_enqueue && runs => LAUNCHES,
        _ if is_enqueue => ENQUEUES,
        id::clFinish => FINISHES,
        id::clWaitForEvents => UNUSUAL,
        _ if !function.facts().returns_status || callbacks::is_build(function) => UNUSUAL,
        _ => PLAIN,
    }
}

pub fn start() {
    for function in Function::all() {
        ROLES[function.index()].store(role_of(function), Relaxed);
    }
}

#[inline(always)]
fn role(function: Function) -> u8 {
    ROLES[function.index()].load(Relaxed)
}

/// Whether [`before`] and then [`was_accepted`] or `examine` are all of the stage's work, given
/// that the call asks for no event.
#[inline(always)]
pub fn is_simple(function: Function) -> bool {
    role(function) != UNUSUAL && function.facts().returns_status
}

/// The queue that a call waits for, and the last epoch that it covers.
pub type Awaited = Option<(&'static Queue, u64)>;

/// The epoch ends before the call: what other threads enqueue meanwhile may not be waited for.
#[inline(always)]
pub fn before(args: Arguments) -> Awaited {
    let queue = match role(args.function()) {
        READS if args.is_blocking() => {
            history::queue(args.raw(0)).filter(|queue| queue.is_in_order())
        }
        FINISHES => history::queue(args.raw(0)),
        _ => None,
    };
    queue.map(|queue| (queue, queue.end_epoch()))
}

/// Notes a call that the driver accepted. It can't panic, and leaves `errno` alone.
#[inline(never)]
pub fn was_accepted(args: Arguments, awaited: Awaited) {
    match (role(args.function()), args.words(), awaited) {
        (SETS_ARGUMENT, &[kernel, index, ..], _) => history::argument_was_set(kernel, index as u32),
        (LAUNCHES, &[queue, kernel, ..], _) => history::was_launched(queue, kernel),
        (.., Some((queue, epoch))) => queue.was_sound_through(epoch),
        _ => {}
    }
}

pub fn run(call: &Call) -> Outcome {
    let (args, role) = (call.args, role(call.args.function()));
    let awaited = before(args);
    let outcome = call.proceed();
    let is_accepted = call.driver_status(outcome) == cl::CL_SUCCESS
        && (outcome.value != 0 || args.function() != id::clSVMAlloc);
    if !is_accepted || role == UNUSUAL && callbacks::is_build(args.function()) {
        report::examine(call, outcome, is_accepted);
        return outcome;
    }
    was_accepted(args, awaited);
    match role {
        ENQUEUES..=READS => was_enqueued(call),
        UNUSUAL => note_unusual(call, outcome.value as u64),
        _ => {}
    }
    outcome
}

fn was_enqueued(call: &Call) {
    let (args, queue) = (call.args, call.args.raw(0));
    let event = args
        .function()
        .enqueue()
        .map_or(0, |enqueue| enqueue.event_of(args));
    if event != 0 {
        history::event_was_made(queue, event);
    }
    // `CLSHIM_SYNC=finish` has waited for the command.
    match call.frame.finish_status.get() {
        None => {}
        Some(cl::CL_SUCCESS) => _ = history::queue(queue).map(Queue::was_finished),
        Some(status) => report::failed_finish(call, status),
    }
}

#[inline(never)]
fn note_unusual(call: &Call, made: u64) {
    let args = call.args;
    match args.function() {
        id::clWaitForEvents => {
            for event in peek::items::<usize>(args.raw(1) as usize, args.raw(0) as u32 as usize) {
                match history::origin(event as u64) {
                    Some((queue, epoch)) if queue.is_in_order() => queue.was_sound_through(epoch),
                    _ => {}
                }
            }
        }
        id::clCloneKernel => history::set_note(made, history::note_of(args.raw(0))),
        id::clCreateContextFromType => adopt_devices(call, made as usize),
        function if kind_returned(function) == Some(kind::QUEUE) => {
            history::queue_was_created(args, made)
        }
        _ => {}
    }
}

/// The program may never list these devices, and only known handles are asked about.
fn adopt_devices(call: &Call, context: usize) {
    let (subject, route) = ([context], call.frame.route);
    let devices = route.ask(id::clGetContextInfo, &subject, cl::CL_CONTEXT_DEVICES);
    for device in devices.list::<usize>().unwrap_or_default() {
        objects::adopt(device, kind::DEVICE, 0);
    }
}
