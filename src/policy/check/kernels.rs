//! Objects as kernel arguments. A kernel does not hold them, so they can die before its launch.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::misuse::Use;
use crate::abi::{Outcome, Queries};
use crate::api::{Kind, args, cl, id, kind};
use crate::call::Call;
use crate::host::peek;
use crate::objects::history::History;
use crate::objects::{self, Object};

/// Counts the releases of memory objects and samplers. While it stands still, no argument dies.
static RELEASES: AtomicU32 = AtomicU32::new(0);

pub fn release_argument(call: &Call, _: Option<&Object>) -> Outcome {
    let outcome = call.proceed();
    RELEASES.fetch_add(1, Release);
    outcome
}

#[inline(always)]
fn can_be_argument(kind: Kind) -> bool {
    kind == kind::MEM || kind == kind::SAMPLER
}

pub fn set_argument(call: &Call, kernel: Option<&Object>) -> Outcome {
    let args = args::clSetKernelArg::of(call.args);
    match args.arg_size == size_of::<usize>() {
        true => set_word(call, kernel, args.arg_value),
        false => call.proceed(),
    }
}

#[inline(never)]
fn set_word(call: &Call, kernel: Option<&Object>, address: usize) -> Outcome {
    let value = peek::read(address).unwrap_or(0);
    match objects::find(value) {
        Some(object) if !can_be_argument(object.kind()) || !object.is_held() => {
            set_doubtful(call, kernel, object, value)
        }
        found => remember(call, kernel, found.map_or(0, |_| value)),
    }
}

/// Sets an argument to a pointer, in place of any object.
pub fn set_pointer(call: &Call, kernel: Option<&Object>) -> Outcome {
    set_word(call, kernel, 0)
}

#[inline(always)]
fn remember(call: &Call, kernel: Option<&Object>, handle: usize) -> Outcome {
    /// No device takes as many, so a driver that accepts any index can't make the list grow.
    const MOST_ARGUMENTS: u32 = 1 << 12;
    let outcome = call.proceed();
    let index = args::clSetKernelArg::of(call.args).arg_index;
    if let Some(kernel) = kernel.filter(|_| outcome.is_ok() && index < MOST_ARGUMENTS) {
        kernel.history().set_argument(index as usize, handle);
    }
    outcome
}

#[cold]
fn set_doubtful(call: &Call, kernel: Option<&Object>, object: &Object, value: usize) -> Outcome {
    let is_argument = can_be_argument(object.kind()) && object.is_alive();
    doubt_argument(call, object, value)
        .unwrap_or_else(|| remember(call, kernel, if is_argument { value } else { 0 }))
}

fn doubt_argument(call: &Call, object: &Object, handle: usize) -> Option<Outcome> {
    let args = args::clSetKernelArg::of(call.args);
    let (kind, status) = match object.kind() {
        kind::SAMPLER => (kind::SAMPLER, cl::CL_INVALID_SAMPLER),
        kind::MEM => (kind::MEM, cl::CL_INVALID_MEM_OBJECT),
        kind::CONTEXT | kind::PROGRAM | kind::KERNEL | kind::EVENT if object.is_held() => {
            (kind::MEM, cl::CL_INVALID_MEM_OBJECT)
        }
        _ => return None,
    };
    let argument = Use {
        name: "argument",
        item: Some(args.arg_index as usize),
        handle,
        kind,
        is_release: false,
        status,
    };
    refusal(call, args.kernel, argument)
}

/// A number can equal a handle, such as an address that the heap has used again.
#[inline(never)]
fn refusal(call: &Call, kernel: usize, argument: Use) -> Option<Outcome> {
    argument.misused()?;
    let (route, subject) = (call.frame.route, [kernel, argument.item?]);
    let ask = |name| route.ask(id::clGetKernelArgInfo, &subject, name);
    let space = ask(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER).value::<u32>();
    let is_number = space == Some(cl::CL_KERNEL_ARG_ADDRESS_PRIVATE)
        && ask(cl::CL_KERNEL_ARG_TYPE_NAME)
            .text()
            .is_none_or(|name| name != "sampler_t");
    (!is_number).then(|| argument.refusal(call))?
}

pub fn launch(call: &Call, kernel: Option<&Object>) -> Outcome {
    let releases = RELEASES.load(Acquire);
    match kernel.map(Object::history) {
        Some(history) if history.verified_at.load(Relaxed) != releases => {
            verify_and_launch(call, history, releases)
        }
        _ => call.proceed(),
    }
}

#[inline(never)]
fn verify_and_launch(call: &Call, history: &History, releases: u32) -> Outcome {
    let mut refused = None;
    history.visit_arguments(&mut |index, handle| {
        let handle = handle.load(Relaxed);
        let object = (handle != 0).then(|| objects::search(handle)).flatten();
        if let Some(object) = object.filter(|_| refused.is_none()) {
            let argument = Use {
                name: "argument",
                item: Some(index),
                handle,
                // Another kind of object may have its address by now.
                kind: Some(object.kind())
                    .filter(|kind| can_be_argument(*kind))
                    .unwrap_or(kind::MEM),
                is_release: false,
                status: cl::CL_INVALID_KERNEL_ARGS,
            };
            refused = refusal(call, args::clEnqueueTask::of(call.args).kernel, argument);
        }
    });
    refused.unwrap_or_else(|| {
        history.verified_at.store(releases, Relaxed);
        call.proceed()
    })
}
