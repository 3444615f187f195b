//! Follows the references to programs and kernels, and takes calls to a program's stand-in.

use super::cache::saving::{self, Moment};
use super::cache::{StandIn, queries};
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
    let unreachable = table::release(handle);
    let outcome = call.proceed();
    if let Some(record) = unreachable {
        saving::save_due(Moment::Release(record.program.handle));
    }
    outcome
}

pub fn create_kernels(call: &Call) -> Outcome {
    use args::clCreateKernelsInProgram as all;
    let program = call.args.raw(0) as usize;
    dump::write_log(program);
    let stand_in = table::stand_in(program);
    let built = stand_in.as_ref().map_or(program, |it| it.binary.handle);
    let from_built = (all::PROGRAM, built as u64);
    if call.args.function() == id::clCreateKernel {
        // SAFETY: a stand-in is alive while it is held.
        let outcome = unsafe { call.proceed_with(&[from_built]) };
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
    // SAFETY: as above. The count is the program's own, or outlives the call.
    let outcome = unsafe { call.proceed_with(&[from_built, (all::NUM_KERNELS_RET, count as u64)]) };
    if outcome.is_ok() {
        let count = peek::read(count).unwrap_or(0).min(asked.num_kernels);
        let kernels: Vec<usize> = peek::items(asked.kernels, count as usize).collect();
        for kernel in &kernels {
            table::add_kernel(*kernel, program);
        }
        if let Some(ordered) = stand_in.and_then(|it| in_order_of_source(&it, &kernels)) {
            for (place, kernel) in ordered.into_iter().enumerate() {
                // SAFETY: the driver has just written as many kernels there.
                unsafe { peek::write(asked.kernels + place * size_of::<usize>(), kernel) };
            }
        }
    }
    outcome
}

fn in_order_of_source(stand_in: &StandIn, kernels: &[usize]) -> Option<Vec<usize>> {
    let mut ordered = vec![0; kernels.len()];
    for kernel in kernels {
        *ordered.get_mut(stand_in.place_of(*kernel)?)? = *kernel;
    }
    (!ordered.contains(&0)).then_some(ordered)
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

pub fn program_info(call: &Call) -> Outcome {
    let asked = args::clGetProgramInfo::of(call.args);
    let Some(record) = table::find(asked.program) else {
        return call.proceed();
    };
    let (name, stand_in) = (asked.param_name, record.stand_in.as_deref());
    if let Some(stand_in) = stand_in.filter(|_| !queries::needs_no_build(name)) {
        return queries::program_info(call, stand_in);
    }
    let outcome = call.proceed();
    if name != cl::CL_PROGRAM_REFERENCE_COUNT {
        return outcome;
    }
    let without_own = |count: u32| {
        // The shim holds one reference to each. A driver that counts kernels finds them on the stand-in.
        let of_stand_in = stand_in.and_then(|it| {
            (record.program.driver).number(id::clGetProgramInfo, &[it.binary.handle], name)
        });
        let count = count.saturating_add(of_stand_in.unwrap_or(1));
        count.saturating_sub(2)
    };
    // SAFETY: this query's answer is a count.
    unsafe { outcome.amend(asked.param_value, without_own) }
}

pub fn build_info(call: &Call) -> Outcome {
    let program = call.args.raw(0) as usize;
    dump::write_log(program);
    match table::stand_in(program) {
        Some(stand_in) => queries::build_info(call, &stand_in),
        None => call.proceed(),
    }
}
