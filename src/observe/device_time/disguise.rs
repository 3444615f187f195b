//! Turns profiling on in each queue, and answers the program as if it were still off.

use std::collections::VecDeque;

use bytemuck::cast_slice;

use super::harvest::Batch;
use super::queues::{self, Asked};
use crate::abi::{Calls, Outcome, Queries, Source};
use crate::api::{Function, address, address_mut, args, cl, id};
use crate::call::Call;
use crate::driver::loader::answer;
use crate::host::peek;

pub const QUEUE_SETUP: &[Function] = &[
    id::clCreateCommandQueue,
    id::clCreateCommandQueueWithProperties,
    id::clCreateCommandQueueWithPropertiesKHR,
    id::clSetCommandQueueProperty,
];

const PROFILING: u64 = cl::CL_QUEUE_PROFILING_ENABLE;
/// The commands of such queues don't run when the host enqueues them.
const UNTIMED: u64 = cl::CL_QUEUE_ON_DEVICE | cl::CL_QUEUE_RECORDABLE_QCOM;
const FLAGS_KEY: u64 = cl::CL_QUEUE_PROPERTIES as u64;
/// All three ways to create a queue have these in the same place.
const DEVICE: usize = args::clCreateCommandQueue::DEVICE;
const PROPERTIES: usize = args::clCreateCommandQueue::PROPERTIES;

fn flags_in(list: &mut [u64]) -> Option<&mut u64> {
    let pair = list.chunks_exact_mut(2).find(|pair| pair[0] == FLAGS_KEY)?;
    Some(&mut pair[1])
}

pub fn set_up_queue(call: &Call) -> Outcome {
    if call.args.function() == id::clSetCommandQueueProperty {
        return set_property(call);
    }
    let given = call.args.raw(PROPERTIES);
    let mut list = Vec::new();
    let (flags, asked, with_profiling) = if call.args.function() == id::clCreateCommandQueue {
        (given, Asked::Flags, given | PROFILING)
    } else {
        for (key, value) in peek::properties::<u64>(given as usize) {
            list.extend_from_slice(&[key, value]);
        }
        let asked = Asked::List([&list, &[0][..usize::from(given != 0)]].concat());
        if flags_in(&mut list).is_none() {
            list.extend_from_slice(&[FLAGS_KEY, 0]);
        }
        let flags = flags_in(&mut list).map(|flags| std::mem::replace(flags, *flags | PROFILING));
        list.push(0);
        (flags.unwrap_or(0), asked, address(&*list) as u64)
    };
    // SAFETY: these are the program's properties and one flag more, in the same form.
    let profiled = (flags & (PROFILING | UNTIMED) == 0)
        .then(|| unsafe { call.proceed_with(&[(PROPERTIES, with_profiling)]) })
        .filter(|outcome| outcome.is_ok());
    let outcome = profiled.unwrap_or_else(|| call.proceed());
    if outcome.value != 0 {
        queues::forget(outcome.value);
        if profiled.is_some() || flags & (PROFILING | UNTIMED) == PROFILING {
            let batch = Batch {
                queue: outcome.value,
                name: None,
                context: call.args.raw(0) as usize,
                device: call.args.raw(DEVICE) as usize,
                is_in_order: flags & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
                pending: VecDeque::new(),
            };
            queues::insert(batch, profiled.and(Some(asked)));
            call.frame.route.expect(&[
                id::clRetainEvent,
                id::clGetEventProfilingInfo,
                id::clReleaseEvent,
            ]);
        }
    }
    outcome
}

fn set_property(call: &Call) -> Outcome {
    let change = args::clSetCommandQueueProperty::of(call.args);
    let outcome = call.proceed();
    if queues::asked(change.command_queue).is_none() {
        return outcome;
    }
    if outcome.is_ok() && change.properties & PROFILING != 0 {
        queues::hand_over(change.command_queue);
    }
    // SAFETY: it is this call's output for the flags.
    unsafe { outcome.amend(change.old_properties, |old: u64| old & !PROFILING) }
}

pub fn profiling_info(call: &Call) -> Outcome {
    let (event, mut queue) = (call.args.raw(0) as usize, 0_usize);
    let (name, place) = (cl::CL_EVENT_COMMAND_QUEUE, address_mut(&mut queue));
    // SAFETY: the driver checks the handle here as it would in the program's own query.
    unsafe { (call.frame.route).clGetEventInfo(event, name, size_of::<usize>(), place, 0) };
    match queues::asked(queue) {
        Some(_) => Outcome::new(cl::CL_PROFILING_INFO_NOT_AVAILABLE, Source::Shim),
        None => call.proceed(),
    }
}

/// A `clGet*Info` call about `subject`.
pub fn query(call: &Call, subject: usize, name: u32) -> Outcome {
    let place = call.args.raw(args::clGetEventInfo::PARAM_VALUE) as usize;
    match (call.args.function(), name) {
        (id::clGetEventInfo, cl::CL_EVENT_REFERENCE_COUNT) if queues::holds(subject) => {
            // SAFETY: this query's answer is a count.
            unsafe {
                call.proceed()
                    .amend(place, |count: u32| count.saturating_sub(1))
            }
        }
        (id::clGetCommandQueueInfo, cl::CL_QUEUE_PROPERTIES)
            if queues::asked(subject).is_some() =>
        {
            // SAFETY: this query's answer is the flags.
            unsafe { call.proceed().amend(place, |flags: u64| flags & !PROFILING) }
        }
        (id::clGetCommandQueueInfo, cl::CL_QUEUE_PROPERTIES_ARRAY) => {
            property_list(call, subject).unwrap_or_else(|| call.proceed())
        }
        _ => call.proceed(),
    }
}

/// `None` if the driver's own answer, or its refusal, is right.
fn property_list(call: &Call, queue: usize) -> Option<Outcome> {
    let (asked, query) = (
        queues::asked(queue)?,
        args::clGetCommandQueueInfo::of(call.args),
    );
    let (route, subject) = (call.frame.route, [queue]);
    let mut list = route
        .ask(id::clGetCommandQueueInfo, &subject, query.param_name)
        .list::<u64>()?;
    match asked {
        Asked::List(original) => list = original,
        Asked::Flags => *flags_in(&mut list)? &= !PROFILING,
    }
    let (capacity, size) = (query.param_value_size, query.param_value_size_ret);
    // SAFETY: these are the outputs of the program's query.
    let status = unsafe { answer(cast_slice(&list), capacity, query.param_value, size) };
    Some(Outcome::new(status, Source::Shim))
}
