//! `CLSHIM_CHECK`: refuses calls with handles that are released or of the wrong kind, and lists
//! leaks at exit. `tracking` counts the references; docs/checks.md has the rules.
#![allow(non_upper_case_globals)]

mod kernels;
mod leaks;
mod misuse;
mod results;

use clshim_format::schema::{Access, Parameter};

use super::tracking;
use crate::abi::Outcome;
use crate::api::{Function, Kind, SCHEMA, cl, id, kind};
use crate::call::{Call, Stage, Watch};
use crate::host::{self, Once, peek, settings};
use crate::objects::{self, Object};
use misuse::Use;

pub const STAGE: Stage = Stage::new(start, run);

/// A parameter that takes a handle, or a list of them.
#[derive(Clone, Copy)]
struct Input {
    index: u8,
    kind: Kind,
    /// The index of a list's length, or `Parameter::NONE`.
    length: u8,
    is_released: bool,
}

/// What to do for one function, worked out once.
struct Plan {
    inputs: Vec<Input>,
    /// Takes the call on once its inputs have passed. It gets the last kernel among them.
    then: Option<fn(&Call, Option<&Object>) -> Outcome>,
}

static PLANS: Once<Vec<Plan>> = Once::new();

fn start(watch: Watch) {
    if settings().check.is_none() {
        return;
    }
    objects::require();
    host::at_exit(leaks::report);
    host::at_exit(misuse::report_repeats);
    PLANS.get_or_make(|| {
        let mut plans = Vec::new();
        for function in Function::all() {
            let plan = plan(function);
            watch.set(function, !plan.inputs.is_empty() || plan.then.is_some());
            plans.push(plan);
        }
        plans
    });
}

fn plan(function: Function) -> Plan {
    let mut inputs = Vec::new();
    for index in function.handle_inputs() {
        let parameter = function.parameter(index).copied().unwrap_or_default();
        inputs.push(Input {
            index: index as u8,
            kind: Kind::of(&parameter),
            length: match parameter.access {
                Access::VALUE => Parameter::NONE,
                _ => parameter.length,
            },
            is_released: parameter.has(Parameter::RELEASED),
        });
    }
    let is_query = |parameter: &Parameter| parameter.access == Access::ANSWER;
    Plan {
        inputs,
        then: match function {
            id::clSetKernelArg => Some(kernels::set_argument),
            _ if function.name().starts_with("clSetKernelArg") => Some(kernels::set_pointer),
            id::clEnqueueNDRangeKernel | id::clEnqueueTask => Some(kernels::launch),
            id::clReleaseMemObject | id::clReleaseSampler => Some(kernels::release_argument),
            id::clGetExtensionFunctionAddress | id::clGetExtensionFunctionAddressForPlatform => {
                Some(results::look_up)
            }
            _ if function.parameters().any(is_query) => Some(results::query),
            _ if tracking::kind_returned(function).is_some() => Some(create),
            _ => None,
        },
    }
}

fn run(call: &Call) -> Outcome {
    let plan = PLANS
        .get()
        .and_then(|plans| plans.get(call.args.function.index()));
    let Some(plan) = plan else {
        return call.proceed();
    };
    let mut kernel = None;
    for input in &plan.inputs {
        let word = call.args.raw(input.index.into()) as usize;
        if word == 0 {
            continue;
        }
        let refusal = if input.length != Parameter::NONE {
            check_list(call, input, word)
        } else {
            let Some(object) = objects::find(word) else {
                continue;
            };
            if input.kind == kind::KERNEL {
                kernel = Some(object);
            }
            if object.kind() == input.kind && object.is_held() {
                continue;
            }
            doubt(call, input, None, word)
        };
        if let Some(refusal) = refusal {
            return refusal;
        }
    }
    match plan.then {
        Some(then) => then(call, kernel),
        None => call.proceed(),
    }
}

#[inline(never)]
fn check_list(call: &Call, input: &Input, list: usize) -> Option<Outcome> {
    let length = match input.length.checked_sub(Parameter::FIXED) {
        Some(fixed) => fixed.into(),
        None => call.args.get(input.length.into()) as usize,
    };
    for item in 0..length {
        let handle = peek::read(list.wrapping_add(item * size_of::<usize>()))?;
        let is_odd = |object: &Object| object.kind() != input.kind || !object.is_held();
        if objects::find(handle).is_some_and(is_odd)
            && let Some(refusal) = doubt(call, input, Some(item), handle)
        {
            return Some(refusal);
        }
    }
    None
}

#[cold]
fn doubt(call: &Call, input: &Input, item: Option<usize>, handle: usize) -> Option<Outcome> {
    let name = SCHEMA.name(call.args.function.parameter(input.index.into())?.name);
    Use {
        name,
        item,
        handle,
        kind: input.kind,
        is_release: input.is_released,
        status: match name {
            "event_wait_list" => cl::CL_INVALID_EVENT_WAIT_LIST,
            _ => input.kind.invalid_code(),
        },
    }
    .refusal(call)
}

fn create(call: &Call, _: Option<&Object>) -> Outcome {
    let source = tracking::image_source(call.args).map(|source| Use {
        name: "image_desc->mem_object",
        item: None,
        handle: source,
        kind: kind::MEM,
        is_release: false,
        status: cl::CL_INVALID_IMAGE_DESCRIPTOR,
    });
    source
        .and_then(|source| source.refusal(call))
        .unwrap_or_else(|| results::create(call))
}
