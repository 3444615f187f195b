//! Creating kernels: a name that the program lacks, and a program that is not built.

use clshim_settings::ranked;

use super::failure::Failure;
use super::text::Pieces;
use crate::api::cl;

pub fn diagnose(failure: &Failure) {
    let program = match failure.object("program") {
        0 => failure.number(failure.object("kernel"), cl::CL_KERNEL_PROGRAM),
        program => program,
    };
    match failure.status {
        cl::CL_INVALID_PROGRAM_EXECUTABLE | cl::CL_INVALID_PROGRAM => check_built(failure, program),
        cl::CL_INVALID_KERNEL_NAME => {
            check_built(failure, program);
            if !failure.has_cause.get() {
                suggest_names(failure, program);
            }
        }
        cl::CL_INVALID_VALUE if failure.get("kernels") != 0 => {
            let count = failure.number(program, cl::CL_PROGRAM_NUM_KERNELS);
            if count > failure.get("num_kernels") {
                failure.cause(
                    "{program} has {} kernels, but num_kernels is {num_kernels}",
                    &[count],
                );
            }
        }
        _ => {}
    }
}

/// Why the program has no executable for the device. Empty if it has one, or nothing is known.
fn lack(failure: &Failure, program: u64, device: u64) -> &'static str {
    let status = failure.try_number(program, device, cl::CL_PROGRAM_BUILD_STATUS);
    let binary = failure.try_number(program, device, cl::CL_PROGRAM_BINARY_TYPE);
    match (
        status.map(|status| status as i32),
        binary.unwrap_or(0) as u32,
    ) {
        (Some(cl::CL_BUILD_NONE), _) => {
            "{:object} has not been built for {:device}\ntry: clBuildProgram first, which a binary needs too"
        }
        (Some(cl::CL_BUILD_ERROR), _) => "the last build of {:object} for {:device} failed",
        (Some(cl::CL_BUILD_IN_PROGRESS), _) => {
            "{:object} is still being built\ntry: waiting for the build's callback"
        }
        (_, cl::CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT | cl::CL_PROGRAM_BINARY_TYPE_LIBRARY) => {
            "{:object} is compiled, but not linked into an executable\ntry: clLinkProgram, and the program that it returns"
        }
        _ => "",
    }
}

/// One device with an executable is enough, unless the call is for a queue.
#[inline(never)]
fn check_built(failure: &Failure, program: u64) {
    if failure.has("options") {
        return;
    }
    let mut found = ("", 0);
    for &device in failure.devices() {
        match lack(failure, program, device) {
            "" => return,
            // A failed build says more than another device that was never built for.
            problem if found.0.is_empty() || problem.ends_with("failed") => {
                found = (problem, device)
            }
            _ => {}
        }
    }
    if !found.0.is_empty() {
        failure.cause(found.0, &[program, found.1]);
    }
}

fn suggest_names(failure: &Failure, program: u64) {
    const SUGGESTED: usize = 3;
    let wanted = failure.string("kernel_name");
    let Some(count) = failure.try_number(program, 0, cl::CL_PROGRAM_NUM_KERNELS) else {
        return;
    };
    if count == 0 {
        return failure.state("{program} has no kernels\ntry: the kernel qualifier on the function, and the -D options that it depends on");
    }
    let names = Pieces(failure.text(program, 0, cl::CL_PROGRAM_KERNEL_NAMES), b';');
    let mut names = names.filter_map(|name| str::from_utf8(name).ok());
    let nearest = ranked(&String::from_utf8_lossy(wanted), &mut names, SUGGESTED);
    if nearest.is_empty() || nearest.iter().any(|name| name.as_bytes() == wanted) {
        return;
    }
    failure.with(wanted).cause(
        "{program} has no kernel \"{:text}\"\nnearest of its {}:",
        &[count],
    );
    for (index, name) in nearest.iter().enumerate() {
        failure.with(name.as_bytes()).append(
            if index == 0 {
                " \"{:text}\""
            } else {
                ", \"{:text}\""
            },
            &[],
        );
    }
}
