//! Queries: a buffer that is too small, and the probing that programs do routinely.

use clshim_format::schema::Access;

use super::failure::{Failure, held};
use crate::abi::{Calls, Source};
use crate::api::{Kind, address_mut, cl};

pub fn diagnose(failure: &Failure) {
    match failure.status {
        cl::CL_DEVICE_NOT_FOUND | cl::CL_KERNEL_ARG_INFO_NOT_AVAILABLE => {
            failure.is_probe.set(true)
        }
        // How OpenCL 3.0 answers a question about a feature that the device lacks.
        cl::CL_INVALID_OPERATION if failure.has("param_value_size_ret") => {
            failure.is_probe.set(true)
        }
        // The specified answer for a queue on the host.
        cl::CL_INVALID_COMMAND_QUEUE if failure.get("param_name") == cl::CL_QUEUE_SIZE.into() => {
            failure.is_probe.set(true)
        }
        cl::CL_INVALID_VALUE => check_capacity(failure),
        cl::CL_PROFILING_INFO_NOT_AVAILABLE => check_profiling(failure),
        _ => {}
    }
}

/// Asks the same question again, for the size alone.
fn check_capacity(failure: &Failure) {
    let (args, function) = (failure.args, failure.function());
    let mut parameters = function.parameters().enumerate();
    let Some((value, answer)) = parameters.find(|(_, found)| found.access == Access::ANSWER) else {
        return;
    };
    let is_safe = |index: usize| {
        let handle = args.get(index);
        let kind = function.parameter(index).map(Kind::of);
        kind.is_some_and(|kind| held(handle, kind) == handle)
    };
    failure.is_probe.set(true);
    if args.raw(value) == 0 || !function.handle_inputs().all(is_safe) {
        return;
    }
    let mut needed = 0_usize;
    let changes = [
        (answer.length.into(), 0),
        (value, 0),
        (value + 1, address_mut(&mut needed) as u64),
    ];
    // SAFETY: these are the program's arguments, but for the outputs, and its objects are alive.
    let outcome = args.with(&changes, |args| unsafe { failure.call(args) });
    failure.is_probe.set(!outcome.is_ok());
    if outcome.is_ok() && needed as u64 > args.length_of(answer) {
        failure.cause(
            "{param_name} needs {} bytes, but the buffer has {param_value_size}\n\
             try: a first call with a null buffer, which gives the size",
            &[needed as u64],
        );
    }
}

fn check_profiling(failure: &Failure) {
    let event = failure.object("event");
    let queue = failure.number(event, cl::CL_EVENT_COMMAND_QUEUE);
    let properties = failure.try_number(queue, 0, cl::CL_QUEUE_PROPERTIES);
    // The shim answers for a queue in which only `CLSHIM_DEVICE_TIME` has turned profiling on.
    let properties = properties.map(|flags| {
        if failure.source == Source::Shim {
            0
        } else {
            flags
        }
    });
    let state = failure.number(event, cl::CL_EVENT_COMMAND_EXECUTION_STATUS) as i32;
    if failure.number(event, cl::CL_EVENT_COMMAND_TYPE) == cl::CL_COMMAND_USER.into() {
        failure.state("{event} is a user event, which has no times");
    } else if properties.is_some_and(|flags| flags & cl::CL_QUEUE_PROFILING_ENABLE == 0) {
        failure.cause(
            "{:object} was created without CL_QUEUE_PROFILING_ENABLE",
            &[queue],
        );
    } else if state > cl::CL_COMPLETE {
        failure.state("{event} has not completed\ntry: clWaitForEvents first");
    }
}
