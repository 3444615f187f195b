//! Handles that are null, released or of the wrong kind, and lists that disagree with their counts.

use clshim_format::schema::{Access, Parameter};

use super::failure::{Failure, find, held};
use super::text::is_in;
use crate::api::{Kind, SCHEMA, cl, id, kind};
use crate::objects::Standing;

pub fn diagnose(failure: &Failure) {
    for index in failure.function().handle_inputs() {
        let (parameter, handles) = failure.handles(index);
        let kind = Kind::of(parameter);
        let is_about_it = failure.status == kind.invalid_code()
            || (kind == kind::EVENT && failure.status == cl::CL_INVALID_EVENT_WAIT_LIST);
        if parameter.access != Access::VALUE
            && (is_about_it || failure.status == cl::CL_INVALID_VALUE)
        {
            check_count(failure, index, parameter);
        }
        if failure.has_cause.get() {
            return;
        }
        for (place, handle) in handles.iter().enumerate() {
            let problem = match failure.status {
                cl::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => {
                    failed_user_event(failure, *handle)
                }
                // Where a vague code stands for a bad handle, null may be allowed.
                cl::CL_INVALID_VALUE if *handle == 0 => "",
                // A command buffer stands in for the queue.
                _ if *handle == 0 && failure.has("command_buffer") && kind == kind::QUEUE => "",
                _ if is_about_it => problem(*handle, kind),
                _ => "",
            };
            if !problem.is_empty() {
                failure.with(SCHEMA.name(parameter.name).as_bytes());
                let is_list = parameter.access != Access::VALUE;
                failure.cause(
                    if is_list { "{:text}[{}]" } else { "{:text}" },
                    &[place as u64],
                );
                return failure.append(problem, &[*handle]);
            }
        }
    }
    if failure.status == cl::CL_INVALID_VALUE {
        check_pointers(failure);
    }
}

/// What is wrong with a handle, as a template that takes it. Empty if nothing is known to be.
pub fn problem(handle: u64, kind: Kind) -> &'static str {
    match find(handle) {
        _ if handle == 0 => " is NULL",
        Some(object) if object.kind() != kind => " is {:object}, which is the wrong kind of object",
        Some(object) if object.standing() == Standing::COUNTED && !object.is_alive() => {
            " is {:object}, which the program has released"
        }
        _ => "",
    }
}

/// A command that failed on the device is for `faults`.
fn failed_user_event(failure: &Failure, handle: u64) -> &'static str {
    let event = held(handle, kind::EVENT);
    let status = failure.number(event, cl::CL_EVENT_COMMAND_EXECUTION_STATUS) as i32;
    if status >= 0 {
        return "";
    }
    let command = failure.number(event, cl::CL_EVENT_COMMAND_TYPE);
    if command == cl::CL_COMMAND_USER.into() {
        return " is {:object}, a user event that was given a negative status";
    }
    failure.note(
        "{:object}, of {:enum}, ended with {:status}",
        &[event, command, status as u64],
    );
    ""
}

#[inline(never)]
fn check_count(failure: &Failure, index: usize, list: &Parameter) {
    let Some(counter) = failure.function().parameter(list.length.into()) else {
        return;
    };
    let (count, is_null) = (failure.args.length_of(list), failure.args.get(index) == 0);
    let is_required = matches!(
        failure.function(),
        id::clWaitForEvents | id::clCreateContext
    );
    let template = match (count, is_null) {
        (0, false) => "{:text} is 0, but {:text} is not NULL",
        (0, true) if is_required => "{:text} is 0, and {:text} must not be empty",
        (1.., true) if list.access.is_input() => "{:text} is {}, but {:text} is NULL",
        _ => return,
    };
    failure.with(SCHEMA.name(counter.name).as_bytes());
    failure.with(SCHEMA.name(list.name).as_bytes());
    failure.cause(template, &[count]);
}

/// Parameters that core OpenCL never lets be null.
const REQUIRED: &str = "ptr pattern fill_color strings kernel_name binaries il region origin \
    src_origin dst_origin buffer_origin host_origin buffer_create_info";

fn check_pointers(failure: &Failure) {
    if !failure.function().has_slot() {
        return;
    }
    for (index, parameter) in failure.function().parameters().enumerate() {
        let name = SCHEMA.name(parameter.name).as_bytes();
        if failure.args.get(index) == 0 && is_in(REQUIRED, name) {
            failure.with(name).state("{:text} is NULL");
        }
        if parameter.has(Parameter::FOUND) {
            check_count(failure, index, parameter);
        }
    }
    if failure.has("pfn_notify") && failure.get("pfn_notify") == 0 && failure.get("user_data") != 0
    {
        failure.state("user_data is given, but pfn_notify is NULL");
    }
    if failure.has("strings") && failure.get("count") == 0 {
        failure.state("count is 0");
    }
}
