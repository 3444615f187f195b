//! Follows the references to programs and kernels.

use super::{dump, table};
use crate::abi::Outcome;
use crate::api::{address_mut, args, cl, id};
use crate::call::Call;
use crate::host::peek;

pub fn retain(call: &Call) -> Outcome {
    let outcome = call.proceed();
    if outcome.is_ok() {
        table::retain(call.args.raw(0) as usize);
    }
    outcome
}

pub fn release(call: &Call) -> Outcome {
    let handle = call.args.raw(0) as usize;
    dump::write_log(handle);
    // Before the call: once a kernel is freed, another thread may get the same address.
    let _unreachable = table::release(handle);
    call.proceed()
}

pub fn create_kernels(call: &Call) -> Outcome {
    use args::clCreateKernelsInProgram as all;
    let program = call.args.raw(0) as usize;
    dump::write_log(program);
    if call.args.function == id::clCreateKernel {
        let outcome = call.proceed();
        if outcome.value != 0 {
            table::add_kernel(outcome.value, program);
        }
        return outcome;
    }
    let (asked, mut own_count) = (all::of(call.args), 0_u32);
    let count = match asked.num_kernels_ret {
        0 => address_mut(&mut own_count),
        theirs => theirs,
    };
    // SAFETY: the count is the program's own, or outlives the call.
    let outcome = unsafe { call.proceed_with(&[(all::NUM_KERNELS_RET, count as u64)]) };
    if outcome.is_ok() {
        let count = peek::read(count).unwrap_or(0).min(asked.num_kernels);
        for kernel in peek::items(asked.kernels, count as usize) {
            table::add_kernel(kernel, program);
        }
    }
    outcome
}

pub fn clone_kernel(call: &Call) -> Outcome {
    let outcome = call.proceed();
    if let Some(original) = table::find_kernel(call.args.raw(0) as usize)
        && outcome.value != 0
    {
        table::add_kernel(outcome.value, original.program);
    }
    outcome
}

/// Leaves the shim's own reference out of the count.
pub fn program_info(call: &Call) -> Outcome {
    let (asked, outcome) = (args::clGetProgramInfo::of(call.args), call.proceed());
    if asked.param_name == cl::CL_PROGRAM_REFERENCE_COUNT
        && outcome.is_ok()
        && table::find(asked.program).is_some()
        && let Some(count) = peek::read::<u32>(asked.param_value)
    {
        // SAFETY: the driver has just written a count there.
        unsafe { peek::write(asked.param_value, count.saturating_sub(1)) };
    }
    outcome
}
