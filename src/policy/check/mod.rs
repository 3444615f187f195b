//! `CLSHIM_CHECK`: refuses calls with handles that are released or of the wrong kind, and lists
//! leaks at exit. `tracking` counts the references; docs/checks.md has the rules.
#![allow(non_upper_case_globals)]

mod glance;
mod kernels;
mod leaks;
mod misuse;
mod results;
mod text;

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::schema::{Access, Parameter};

use super::tracking;
use crate::abi::Outcome;
use crate::api::{FUNCTION_COUNT, Function, Kind, SCHEMA, cl, id, kind};
use crate::call::{Call, Stage, Watch};
use crate::host::{self, peek, settings};
use crate::objects::{self, Object};
use misuse::Use;

pub const STAGE: Stage = Stage::new(start, run);

/// What else there is to do about a function, once its handles have passed.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    None,
    SetArgument,
    SetPointer,
    Launch,
    ReleaseArgument,
    LookUp,
    Query,
    Create,
}

/// In the order of `Role`. The object is the call's kernel, if it has one.
static SEQUELS: [fn(&Call, Option<&Object>) -> Outcome; 8] = [
    |call, _| call.proceed(),
    kernels::set_argument,
    kernels::set_pointer,
    kernels::launch,
    kernels::release_argument,
    results::look_up,
    results::query,
    create,
];

static ROLES: [AtomicU8; FUNCTION_COUNT] = [const { AtomicU8::new(0) }; _];

fn start(watch: Watch) {
    if settings().check.is_none() {
        return;
    }
    objects::require();
    host::at_exit(leaks::report);
    host::at_exit(misuse::report_repeats);
    for function in Function::all() {
        let role = role(function);
        ROLES[function.index()].store(role as u8, Relaxed);
        glance::prepare(function);
        watch.set(
            function,
            function.facts().handles != 0 || role != Role::None,
        );
    }
}

fn role(function: Function) -> Role {
    let is_query = |parameter: &Parameter| parameter.access == Access::ANSWER;
    match function {
        id::clSetKernelArg => Role::SetArgument,
        _ if function.name().starts_with("clSetKernelArg") => Role::SetPointer,
        id::clEnqueueNDRangeKernel | id::clEnqueueTask => Role::Launch,
        id::clReleaseMemObject | id::clReleaseSampler => Role::ReleaseArgument,
        id::clGetExtensionFunctionAddress | id::clGetExtensionFunctionAddressForPlatform => {
            Role::LookUp
        }
        _ if function.parameters().any(is_query) => Role::Query,
        _ if tracking::kind_returned(function).is_some() => Role::Create,
        _ => Role::None,
    }
}

fn run(call: &Call) -> Outcome {
    match glance::at(call.args) {
        Some(last) => go_on(call, Some(last)),
        None => examine(call),
    }
}

#[inline(always)]
fn go_on(call: &Call, kernel: Option<&Object>) -> Outcome {
    let role = ROLES[call.args.function().index()].load(Relaxed);
    SEQUELS[usize::from(role) % SEQUELS.len()](call, kernel)
}

#[inline(never)]
fn examine(call: &Call) -> Outcome {
    let (args, mut kernel) = (call.args, None);
    for index in args.function().handle_inputs() {
        let parameter = args
            .function()
            .parameter(index)
            .copied()
            .unwrap_or_default();
        let (name, kind) = (SCHEMA.name(parameter.name), Kind::of(&parameter));
        let mut input = Use {
            name,
            item: None,
            handle: args.raw(index) as usize,
            kind,
            is_release: parameter.has(Parameter::RELEASED),
            status: match name {
                "event_wait_list" => cl::CL_INVALID_EVENT_WAIT_LIST,
                _ => kind.invalid_code(),
            },
        };
        if kind == kind::KERNEL {
            kernel = objects::search(input.handle);
        }
        let refusal = match parameter.access {
            Access::VALUE => input.refusal(call),
            _ => peek::words(input.handle, args.length_of(&parameter) as usize)
                .enumerate()
                .find_map(|(item, handle)| {
                    (input.item, input.handle) = (Some(item), handle);
                    input.refusal(call)
                }),
        };
        if let Some(refusal) = refusal {
            return refusal;
        }
    }
    go_on(call, kernel)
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
