//! Kernel arguments: a wrong index, size or value, and those that are not set.

use super::failure::{Failure, find, held};
use super::history::{self, FOLLOWED_ARGUMENTS};
use super::signatures::{self, Takes};
use super::{contexts, handles};
use crate::abi::{Calls, Queries};
use crate::api::{address, cl, id, kind};

const HANDLE_SIZE: u64 = size_of::<usize>() as u64;

pub fn diagnose(failure: &Failure) {
    let kernel = failure.object("kernel");
    let Some(count) = failure.try_number(kernel, 0, cl::CL_KERNEL_NUM_ARGS) else {
        return;
    };
    let index = failure.get("arg_index");
    match failure.status {
        cl::CL_INVALID_KERNEL_ARGS => list_unset(failure, kernel, count),
        cl::CL_INVALID_ARG_INDEX if failure.has("arg_index") && index >= count => failure.cause(
            "{kernel} has no argument {arg_index}: it takes {}, counted from 0",
            &[count],
        ),
        _ if failure.function() == id::clSetKernelArg && index < count => {
            check(failure, kernel, index)
        }
        _ => {}
    }
}

/// Starts a line with `kernel "scale": argument 1 (float factor)`.
#[inline(never)]
fn name_argument(failure: &Failure, index: u64, declaration: &[u8]) {
    failure.note("{kernel}: argument {}", &[index]);
    if !declaration.is_empty() {
        failure.with(declaration).append(" ({:text})", &[]);
    }
}

fn list_unset(failure: &Failure, kernel: u64, count: u64) {
    let set = history::note_of(kernel);
    for index in (0..count.min(FOLLOWED_ARGUMENTS)).filter(|index| set >> index & 1 == 0) {
        name_argument(
            failure,
            index,
            signatures::declaration(failure, kernel, index),
        );
        failure.write(b" is not set");
        failure.has_cause.set(true);
    }
}

fn check(failure: &Failure, kernel: u64, index: u64) {
    let declaration = signatures::declaration(failure, kernel, index);
    let takes = signatures::takes(declaration);
    let (size, value) = (failure.get("arg_size"), failure.get("arg_value"));
    name_argument(failure, index, declaration);
    let (problem, number) = match (failure.status, takes) {
        (cl::CL_INVALID_ARG_SIZE, _) => wrong_size(failure, takes, size),
        (cl::CL_INVALID_ARG_VALUE, Takes::Local) if value != 0 => (
            " is local memory, so its value must be NULL and only its size is given",
            0,
        ),
        (
            cl::CL_INVALID_ARG_VALUE | cl::CL_INVALID_SAMPLER,
            Takes::Value(_) | Takes::Sampler | Takes::Image,
        ) if value == 0 => (" needs a value, but arg_value is NULL", 0),
        (
            cl::CL_INVALID_ARG_VALUE
            | cl::CL_INVALID_MEM_OBJECT
            | cl::CL_INVALID_SAMPLER
            | cl::CL_INVALID_CONTEXT,
            Takes::Buffer | Takes::Image | Takes::Sampler,
        ) => match failure.array(value, (size == HANDLE_SIZE).into()) {
            [handle] => (wrong_object(failure, takes, *handle), *handle),
            _ => ("", 0),
        },
        _ => ("", 0),
    };
    failure.append(problem, &[number]);
    if !problem.is_empty() {
        failure.has_cause.set(true);
    }
}

fn wrong_size(failure: &Failure, takes: Takes, size: u64) -> (&'static str, u64) {
    let wanted = match takes {
        Takes::Local if size == 0 => return (" is local memory, whose size must not be 0", 0),
        Takes::Buffer | Takes::Image | Takes::Sampler if size != HANDLE_SIZE => {
            return (
                " takes a handle of {} bytes, but arg_size is {arg_size}\n\
                 try: the size and address of the handle itself",
                HANDLE_SIZE,
            );
        }
        Takes::Value(0) => accepted_size(failure),
        Takes::Value(wanted) => wanted,
        _ => 0,
    };
    match wanted == 0 || wanted == size {
        true => ("", 0),
        false => (" takes {} bytes, but arg_size is {arg_size}", wanted),
    }
}

/// No query gives the size of a structure or a typedef, so this tries each size on a kernel of the
/// shim's own. 0 if the answer is not clear.
fn accepted_size(failure: &Failure) -> u64 {
    const LARGEST: usize = 1024;
    let kernel = failure.object("kernel");
    // The driver's own answer: after a cache hit, the program's own is not built.
    let subject = [kernel as usize];
    let program = failure.ask(id::clGetKernelInfo, &subject, cl::CL_KERNEL_PROGRAM);
    let program = program.value().unwrap_or(0);
    let name = failure.answer(kernel, 0, cl::CL_KERNEL_FUNCTION_NAME);
    if program == 0 || name.last() != Some(&0) {
        return 0;
    }
    let (zeros, index) = ([0_u64; LARGEST / 8], failure.get("arg_index") as u32);
    let (mut accepted, mut count) = (0, 0);
    // SAFETY: the program is alive, the name ends in a zero, and the value has room for each size.
    unsafe {
        let own = failure.clCreateKernel(program, address(name)).value;
        if own == 0 {
            return 0;
        }
        for size in 1..=LARGEST {
            if failure
                .clSetKernelArg(own, index, size, address(&zeros))
                .is_ok()
            {
                (accepted, count) = (size as u64, count + 1);
            }
        }
        failure.clReleaseKernel(own);
    }
    // Some drivers also take three quarters of any size, as if it were a vector of three.
    if count <= 2 { accepted } else { 0 }
}

fn wrong_object(failure: &Failure, takes: Takes, handle: u64) -> &'static str {
    let kind = if takes == Takes::Sampler {
        kind::SAMPLER
    } else {
        kind::MEM
    };
    let memory_type = failure.number(held(handle, kind::MEM), cl::CL_MEM_TYPE) as u32;
    let (context, own) = (failure.context_of(handle, kind), failure.context());
    match (takes, memory_type) {
        (Takes::Buffer, _) if handle == 0 => "",
        _ if handle != 0 && find(handle).is_none() => {
            " takes a handle, and {:object} is not one that the shim saw created"
        }
        _ if held(handle, kind) == 0 => handles::problem(handle, kind),
        (Takes::Image, cl::CL_MEM_OBJECT_BUFFER) => " takes an image, but {:object} is a buffer",
        (Takes::Buffer, cl::CL_MEM_OBJECT_IMAGE2D..) => " takes a buffer, but {:object} is not one",
        _ => {
            if context != 0 && own != 0 && context != own {
                contexts::differ(failure, [handle, context, failure.get("kernel"), own]);
            }
            ""
        }
    }
}
