//! Learns from what the driver returns.

use std::sync::atomic::Ordering::Relaxed;

use clshim_format::schema::{Access, Class, Family};

use super::misuse;
use crate::abi::{Outcome, Queries};
use crate::api::{Function, Kind, SCHEMA, args, bits, cl, id, kind};
use crate::call::Call;
use crate::driver::loader;
use crate::host::peek;
use crate::objects::{self, Object, Standing};
use crate::observe::capture;
use crate::policy::tracking;

/// A handle in an answer is alive, even if the shim knows of nothing that holds it.
pub fn query(call: &Call, _: Option<&Object>) -> Outcome {
    let function = call.args.function();
    let answer = bits(function.facts().outputs).find_map(|index| {
        let parameter = function.parameter(index)?;
        let name = call.args.get(parameter.partner.into()) as u32;
        let constant = SCHEMA.constant(Family::ENUMS, name)?;
        let has_handles = parameter.access == Access::ANSWER && constant.ty.class == Class::HANDLE;
        has_handles.then_some((index, parameter, Kind(constant.ty.family as u8)))
    });
    let Some((index, parameter, kind)) = answer else {
        return call.proceed();
    };
    tracking::with_counts(call, &|args, outcome| {
        let count = capture::written(args, index, parameter) as usize / size_of::<usize>();
        let count = if outcome.is_ok() { count } else { 0 };
        for handle in peek::words(args.raw(index) as usize, count) {
            if objects::search(handle).is_some() {
                let object = objects::meet(handle, kind, 0, Standing::UNKNOWN);
                if !object.is_valid() {
                    object.lend();
                }
            }
        }
    })
}

pub fn create(call: &Call) -> Outcome {
    let outcome = call.proceed();
    let Some(object) = objects::search(outcome.value) else {
        return outcome;
    };
    let has_storage = |object: &Object| object.kind() == kind::MEM;
    if has_storage(object) && !object.parent().is_some_and(has_storage) {
        let bytes = size(call, outcome.value).unwrap_or(0);
        object.history().bytes.store(bytes as u64, Relaxed);
    }
    // An object has one parent, but a context holds all of its sub-devices, and a queue its own.
    if call.args.function() == id::clCreateContext {
        let args = args::clCreateContext::of(call.args);
        for device in peek::words(args.devices, args.num_devices as usize).skip(1) {
            lend(device, None);
        }
    } else if object.kind() == kind::QUEUE {
        let device = args::clCreateCommandQueue::of(call.args).device;
        lend(device, object.parent().and_then(Object::parent));
    }
    outcome
}

#[inline(never)]
fn lend(handle: usize, unless: Option<&Object>) {
    let is_other = |object: &&Object| !unless.is_some_and(|unless| std::ptr::eq(unless, *object));
    objects::search(handle)
        .filter(is_other)
        .inspect(|object| object.lend());
}

fn size(call: &Call, memory: usize) -> Option<usize> {
    match call.args.function() {
        id::clCreateBuffer => Some(args::clCreateBuffer::of(call.args).size),
        id::clCreateBufferWithProperties => {
            Some(args::clCreateBufferWithProperties::of(call.args).size)
        }
        _ => {
            let route = call.frame.route;
            route
                .ask(id::clGetMemObjectInfo, &[memory], cl::CL_MEM_SIZE)
                .value()
        }
    }
}

/// The program calls a function that the manifest lacks without passing the shim.
pub fn look_up(call: &Call, _: Option<&Object>) -> Outcome {
    let outcome = call.proceed();
    let name = call.args.words().last().copied().unwrap_or(0);
    if let Some(name) = peek::text(name as usize, loader::LONGEST_NAME)
        && outcome.value != 0
        && Function::named(name).is_none()
        && !name.starts_with(b"clGet")
        && !name.starts_with(b"clSet")
    {
        misuse::MAY_MISS_OBJECTS.store(true, Relaxed);
    }
    outcome
}
