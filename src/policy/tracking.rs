//! Keeps the table of objects up to date.

use clshim_format::schema::{Class, Parameter};

use crate::abi::{Outcome, Queries};
use crate::api::{Arguments, Function, Kind, SCHEMA, args, bits, cl, id, kind};
use crate::call::{Call, Stage, Watch};
use crate::driver::{handle_of, platform_property};
use crate::host::peek;
use crate::objects::{self, Object, labels};
use crate::observe::{capture, proceed_counting};

pub const STAGE: Stage = Stage {
    start,
    run,
    serves_others: true,
};

/// The kind of object that the function returns.
pub fn kind_returned(function: Function) -> Option<Kind> {
    let result = SCHEMA.function(function.0).result;
    (result.class == Class::HANDLE).then_some(Kind(result.family as u8))
}

fn start(watch: Watch) {
    if objects::is_required() {
        watch.add_where(&|function| {
            function.facts().tracked != 0 || kind_returned(function).is_some()
        });
    }
}

fn run(call: &Call) -> Outcome {
    let facts = call.args.function.facts();
    // An enqueue that asks for no event.
    if facts.returns_status && bits(facts.tracked).all(|index| call.args.raw(index) == 0) {
        return call.proceed();
    }
    track(call)
}

#[inline(never)]
fn track(call: &Call) -> Outcome {
    let first = call.args.function.parameter(0).copied().unwrap_or_default();
    if !first.has(Parameter::RELEASED | Parameter::RETAINED) {
        return proceed_counting(call, |args, outcome| note_new_objects(call, args, outcome));
    }
    let object = objects::find(call.args.raw(0) as usize);
    // Before the call: once it is freed, another thread may get the same address.
    let was_released = first.has(Parameter::RELEASED) && object.is_some_and(Object::release);
    let outcome = call.proceed();
    if if outcome.is_ok() {
        first.has(Parameter::RETAINED)
    } else {
        was_released
    } {
        object.map(Object::retain);
    }
    outcome
}

fn platform_of(args: Arguments) -> usize {
    let named = args
        .function
        .facts()
        .dispatches_on_properties
        .then(|| platform_property(args.raw(0) as usize));
    named
        .flatten()
        .or_else(|| Some(objects::find(handle_of(args))?.platform()))
        .unwrap_or(0)
}

fn note_new_objects(call: &Call, args: Arguments, outcome: Outcome) {
    let platform = platform_of(args);
    let create = |handle, kind| {
        let object = objects::create(handle, kind, platform);
        if kind == kind::KERNEL {
            object.set_label(kernel_label(call, handle));
        }
    };
    if let Some(kind) = kind_returned(args.function).filter(|_| outcome.value != 0) {
        create(outcome.value, kind);
    }
    for index in bits(args.function.facts().tracked).filter(|_| outcome.is_ok()) {
        let Some(parameter) = args.function.parameter(index) else {
            continue;
        };
        let (kind, count) = (
            Kind::of(parameter),
            capture::written(args, index, parameter),
        );
        for handle in peek::items::<usize>(args.raw(index) as usize, count as usize)
            .filter(|handle| *handle != 0)
        {
            match kind {
                _ if parameter.has(Parameter::CREATED) => create(handle, kind),
                kind::PLATFORM => _ = objects::adopt(handle, kind, handle),
                kind::DEVICE => _ = objects::adopt(handle, kind, platform),
                // Owned by another object, such as a command of a command buffer: a name, but no count.
                _ => _ = objects::create(handle, kind, platform).release(),
            }
        }
    }
}

#[allow(non_upper_case_globals)]
fn kernel_label(call: &Call, kernel: usize) -> u32 {
    let label = match call.args.function {
        id::clCreateKernel => peek::text(
            args::clCreateKernel::of(call.args).kernel_name,
            labels::LONGEST,
        )
        .map(labels::intern),
        id::clCloneKernel => {
            objects::find(call.args.raw(0) as usize).map(|source| source.name().label)
        }
        _ => {
            let name = call
                .frame
                .route
                .ask(id::clGetKernelInfo, &[kernel], cl::CL_KERNEL_FUNCTION_NAME)
                .text();
            name.map(|name| labels::intern(name.as_bytes()))
        }
    };
    label.unwrap_or(0)
}
