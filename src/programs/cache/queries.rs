//! Answers questions about a program that has a stand-in, and its kernels, as the driver did on the miss.

use super::StandIn;
use crate::abi::{Outcome, Source};
use crate::api::{args, cl, id};
use crate::call::Call;
use crate::driver::loader;
use crate::host::peek;
use crate::programs::table;

/// Ends any `clGet*Info` call with these bytes, or this error.
fn reply(call: &Call, answer: Result<&[u8], i32>) -> Outcome {
    let status = match (answer, call.args.words()) {
        // SAFETY: these are the program's outputs.
        (Ok(bytes), &[.., capacity, value, size]) => unsafe {
            loader::answer(bytes, capacity as usize, value as usize, size as usize)
        },
        _ => answer.err().unwrap_or(cl::CL_INVALID_VALUE),
    };
    Outcome::new(status, Source::Driver)
}

fn reply_or_forward(call: &Call, answer: Option<Result<&[u8], i32>>, to: &StandIn) -> Outcome {
    match answer {
        Some(answer) => reply(call, answer),
        // SAFETY: the first parameter is a program, and the stand-in is alive.
        None => unsafe { call.proceed_with(&[(0, to.binary.handle as u64)]) },
    }
}

/// Whether it is true of the program before any build, so that no stand-in is asked.
pub fn needs_no_build(name: u32) -> bool {
    matches!(
        name,
        cl::CL_PROGRAM_REFERENCE_COUNT..=cl::CL_PROGRAM_SOURCE | cl::CL_PROGRAM_IL
    )
}

pub fn program_info(call: &Call, stand_in: &StandIn) -> Outcome {
    let (asked, entry) = (args::clGetProgramInfo::of(call.args), &stand_in.entry);
    let sizes: Vec<usize> = entry.binaries.iter().map(Vec::len).collect();
    let answer = match asked.param_name {
        cl::CL_PROGRAM_BINARY_SIZES => Some(Ok(bytemuck::cast_slice(&sizes))),
        cl::CL_PROGRAM_BINARIES => return copy_binaries(asked, &entry.binaries),
        name @ (cl::CL_PROGRAM_NUM_KERNELS | cl::CL_PROGRAM_KERNEL_NAMES) => {
            entry.answers.find(name, 0)
        }
        _ => None,
    };
    reply_or_forward(call, answer, stand_in)
}

fn copy_binaries(asked: args::clGetProgramInfo, binaries: &[Vec<u8>]) -> Outcome {
    let size = binaries.len() * size_of::<usize>();
    if asked.param_value != 0 && asked.param_value_size < size {
        return Outcome::new(cl::CL_INVALID_VALUE, Source::Driver);
    }
    // SAFETY: these are the program's outputs: a buffer for each binary that it wants, or else null.
    unsafe {
        for (buffer, binary) in peek::items(asked.param_value, binaries.len()).zip(binaries) {
            loader::answer(binary, usize::MAX, buffer, 0);
        }
        peek::write(asked.param_value_size_ret, size);
    }
    Outcome::new(cl::CL_SUCCESS, Source::Driver)
}

pub fn build_info(call: &Call, stand_in: &StandIn) -> Outcome {
    let asked = args::clGetProgramBuildInfo::of(call.args);
    let answer = stand_in.build_info(asked.device, asked.param_name);
    reply_or_forward(call, answer, stand_in)
}

/// `clGetKernelInfo` and `clGetKernelArgInfo`.
pub fn kernel_info(call: &Call) -> Outcome {
    let (kernel, second) = (call.args.raw(0) as usize, call.args.raw(1) as u32);
    let (name, index) = match (call.args.function(), second, call.args.raw(2) as u32) {
        (id::clGetKernelInfo, cl::CL_KERNEL_PROGRAM | cl::CL_KERNEL_ATTRIBUTES, _) => (second, 0),
        (
            id::clGetKernelArgInfo,
            index,
            name @ cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER..=cl::CL_KERNEL_ARG_NAME,
        ) => (name, index),
        _ => return call.proceed(),
    };
    match stored(kernel, index as usize, name) {
        Some(answer) => reply(call, answer.as_deref().map_err(|status| *status)),
        None => call.proceed(),
    }
}

/// The answer about a program or kernel, where a hit has left the driver with another. `about` is
/// the device or the argument's index, for the queries that take one.
pub fn stored(subject: usize, about: usize, name: u32) -> Option<Result<Vec<u8>, i32>> {
    let owner = table::find_kernel(subject).map(|kernel| kernel.program);
    if name == cl::CL_KERNEL_PROGRAM {
        return Some(Ok(owner?.to_ne_bytes().to_vec()));
    }
    let stand_in = table::stand_in(owner.unwrap_or(subject))?;
    let answer = match (owner, name) {
        (Some(_), cl::CL_KERNEL_ATTRIBUTES..=cl::CL_KERNEL_ARG_NAME) => {
            let kernel = stand_in.entry.kernels.get(stand_in.place_of(subject)?)?;
            kernel.answers.find(name, about as u32)
        }
        (None, cl::CL_PROGRAM_NUM_KERNELS | cl::CL_PROGRAM_KERNEL_NAMES) => {
            stand_in.entry.answers.find(name, 0)
        }
        (None, _) => stand_in.build_info(about, name),
        (Some(_), _) => None,
    };
    Some(answer?.map(<[u8]>::to_vec))
}

/// Leaves the stand-ins out of a context's reference count.
pub fn context_info(call: &Call) -> Outcome {
    let (asked, outcome) = (args::clGetContextInfo::of(call.args), call.proceed());
    if asked.param_name != cl::CL_CONTEXT_REFERENCE_COUNT {
        return outcome;
    }
    let without_own = |count: u32| count.saturating_sub(table::stand_ins_holding(asked.context));
    // SAFETY: this query's answer is a count.
    unsafe { outcome.amend(asked.param_value, without_own) }
}
