//! Keeps the table of objects up to date.
#![allow(non_upper_case_globals)]

use std::sync::atomic::Ordering::Relaxed;

use clshim_format::schema::{Class, Parameter};

use crate::abi::{Outcome, Queries};
use crate::api::{Arguments, Function, Kind, SCHEMA, args, bits, cl, id, kind, types};
use crate::call::{Call, Stage, Watch};
use crate::driver::{handle_of, platform_property};
use crate::host::{caller, peek, settings};
use crate::objects::{self, Object, labels};
use crate::observe::{capture, proceed_counting};

pub const STAGE: Stage = Stage {
    serves_others: true,
    needs_event: true,
    ..Stage::new(start, run)
};

/// The kind of object that the function returns.
pub fn kind_returned(function: Function) -> Option<Kind> {
    let result = function.result();
    (result.class == Class::HANDLE).then_some(Kind(result.family as u8))
}

fn start(watch: Watch) {
    if objects::is_required() {
        watch.add_where(&|function| {
            function.facts().tracked != 0 || kind_returned(function).is_some()
        });
    }
}

/// Only `CLSHIM_CHECK` needs objects' parents and histories.
#[inline(always)]
fn is_checking() -> bool {
    settings().check.is_some()
}

fn run(call: &Call) -> Outcome {
    match call.args.function().enqueue() {
        Some(enqueue) if enqueue.queue != Parameter::NONE => track_event(
            call,
            enqueue.queue_of(call.args),
            enqueue.event_of(call.args),
        ),
        _ => track(call),
    }
}

#[inline(never)]
fn track_event(call: &Call, queue: usize, output: usize) -> Outcome {
    let outcome = call.proceed();
    if let (true, Some(event @ 1..)) = (outcome.is_ok(), peek::read::<usize>(output)) {
        let queue = objects::find(queue);
        let platform = queue.map_or(0, Object::platform);
        create(call, event, kind::EVENT, platform, queue);
    }
    outcome
}

#[inline(never)]
fn track(call: &Call) -> Outcome {
    let first = call
        .args
        .function()
        .parameter(0)
        .copied()
        .unwrap_or_default();
    if !first.has(Parameter::RELEASED | Parameter::RETAINED) {
        return with_counts(call, &|args, outcome| note_new_objects(call, args, outcome));
    }
    let Some(object) = objects::find(call.args.raw(0) as usize) else {
        return call.proceed();
    };
    // Before the call: once it is freed, another thread may get the same address.
    if first.has(Parameter::RELEASED) && is_checking() {
        let released_at = caller::address(call.frame.caller);
        object.history().released_at.store(released_at, Relaxed);
    }
    let was_released = first.has(Parameter::RELEASED) && object.release();
    let outcome = call.proceed();
    let is_retained = match outcome.is_ok() {
        true => first.has(Parameter::RETAINED),
        false => was_released,
    };
    if is_retained {
        object.retain();
    }
    outcome
}

/// One copy of [`proceed_counting`], for calls whose speed matters less.
#[inline(never)]
pub fn with_counts(call: &Call, then: &dyn Fn(Arguments, Outcome)) -> Outcome {
    proceed_counting(call, then)
}

#[inline(never)]
fn create(
    call: &Call,
    handle: usize,
    kind: Kind,
    platform: usize,
    parent: Option<&'static Object>,
) -> &'static Object {
    let is_checking = is_checking();
    let parent = parent.filter(|_| is_checking);
    let object = objects::create(handle, kind, platform, call.args.function(), parent);
    if is_checking {
        object.history().begin(caller::address(call.frame.caller));
    }
    object
}

/// The buffer or image that a new image is made from.
pub fn image_source(args: Arguments) -> Option<usize> {
    let index = match args.function() {
        id::clCreateImage => args::clCreateImage::IMAGE_DESC,
        id::clCreateImageWithProperties => args::clCreateImageWithProperties::IMAGE_DESC,
        _ => return None,
    };
    // The last field, whose `length` is its offset.
    let offset = SCHEMA.fields_of(types::cl_image_desc).last()?.length;
    let source = peek::word((args.raw(index) as usize).wrapping_add(offset.into()), 0)?;
    (source != 0).then_some(source)
}

/// The object that the call's new objects keep alive.
fn parent_of(args: Arguments, owner: Option<&'static Object>) -> Option<&'static Object> {
    match (args.function(), image_source(args)) {
        (id::clCloneKernel, _) => owner?.parent(),
        (_, Some(source)) => objects::search(source).or(owner),
        _ => owner,
    }
}

#[inline(never)]
fn note_new_objects(call: &Call, args: Arguments, outcome: Outcome) {
    let (facts, owner) = (args.function().facts(), objects::search(handle_of(args)));
    let named = facts
        .dispatches_on_properties
        .then(|| platform_property(args.raw(0) as usize));
    let platform = named.flatten().or(owner.map(Object::platform)).unwrap_or(0);
    let parent = parent_of(args, owner);
    let create = |handle, kind| {
        let object = create(call, handle, kind, platform, parent);
        if kind == kind::KERNEL {
            object.set_label(kernel_label(call, handle));
        }
    };
    if let Some(kind) = kind_returned(args.function()).filter(|_| outcome.value != 0) {
        create(outcome.value, kind);
    }
    for index in bits(facts.tracked).filter(|_| outcome.is_ok()) {
        let Some(parameter) = args.function().parameter(index) else {
            continue;
        };
        let (kind, count) = (
            Kind::of(parameter),
            capture::written(args, index, parameter),
        );
        for handle in
            peek::words(args.raw(index) as usize, count as usize).filter(|handle| *handle != 0)
        {
            match kind {
                _ if parameter.has(Parameter::CREATED) => create(handle, kind),
                kind::PLATFORM => _ = objects::adopt(handle, kind, handle),
                kind::DEVICE => _ = objects::adopt(handle, kind, platform),
                // Owned by another object, such as a command of a command buffer: a name, but no count.
                _ => {
                    let object = objects::create(handle, kind, platform, args.function(), None);
                    object.release();
                    object.lend();
                }
            }
        }
    }
}

fn kernel_label(call: &Call, kernel: usize) -> u32 {
    let label = match call.args.function() {
        id::clCreateKernel => peek::text(
            args::clCreateKernel::of(call.args).kernel_name,
            labels::LONGEST,
        )
        .map(labels::intern),
        id::clCloneKernel => {
            objects::search(call.args.raw(0) as usize).map(|source| source.name().label)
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
