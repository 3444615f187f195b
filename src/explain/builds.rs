//! Builds, compiles and links, their options, and binaries that are refused.

use super::failure::{Failure, held};
use super::text::{Pieces, after, has_part, is_in, trim, version};
use super::{build_logs, callbacks};
use crate::api::{cl, id, kind};
use crate::host::peek;

pub fn diagnose(failure: &Failure) {
    let is_build = callbacks::is_build(failure.function());
    match failure.status {
        cl::CL_INVALID_BINARY | cl::CL_INVALID_VALUE if failure.has("binaries") => {
            check_binaries(failure)
        }
        cl::CL_INVALID_OPERATION if failure.function() == id::clLinkProgram => {
            check_inputs(failure)
        }
        cl::CL_COMPILER_NOT_AVAILABLE
            if failure.device_limit(cl::CL_DEVICE_COMPILER_AVAILABLE) == Some(0) =>
        {
            failure.cause("{:device} has no compiler", &[failure.device()]);
        }
        cl::CL_BUILD_PROGRAM_FAILURE
        | cl::CL_COMPILE_PROGRAM_FAILURE
        | cl::CL_LINK_PROGRAM_FAILURE
        | cl::CL_INVALID_BINARY
            if is_build =>
        {
            show_log(failure)
        }
        _ if is_build && are_options_refused(failure) => show_log(failure),
        _ => {}
    }
}

fn are_options_refused(failure: &Failure) -> bool {
    matches!(
        failure.status,
        cl::CL_INVALID_BUILD_OPTIONS
            | cl::CL_INVALID_COMPILER_OPTIONS
            | cl::CL_INVALID_LINKER_OPTIONS
    )
}

#[inline(never)]
fn show_log(failure: &Failure) {
    let (program, options) = (
        failure.object("program") | failure.returned,
        failure.string("options"),
    );
    if failure.status == cl::CL_INVALID_BINARY {
        let device = failure.device();
        failure.with(failure.text(device, 0, cl::CL_DRIVER_VERSION));
        failure.cause("the binary of {program} was refused by driver {:text} of {:device}\ntry: building from source", &[device]);
    }
    if !failure.from_callback.is_empty() {
        failure.write(failure.from_callback);
    } else if program == 0 && failure.function() == id::clLinkProgram {
        failure.write(failure.keep(callbacks::link_again(failure)));
    } else {
        build_logs::describe(failure, program, options);
    }
    if failure.findings.borrow().is_empty() {
        check_options(failure, failure.device(), options);
        failure.with(options).note("options: \"{:text}\"", &[]);
    }
    // Some drivers fail the build for an unknown option, with a log that points at no line.
    let has_place =
        Pieces(&failure.findings.borrow(), b'\n').any(|line| build_logs::place(line).is_some());
    if are_options_refused(failure) || !has_place {
        list_unusual_options(failure, options);
    }
}

/// From `-cl-std=CL2.0`, 20. 0 if there is no such option.
#[inline(never)]
pub fn language_version(options: &[u8]) -> u64 {
    let value = after(options, b"-cl-std=CL").unwrap_or_default();
    version(&value[..value.len().min(3)])
}

/// A driver may compile a version that it doesn't list, so these are facts and not causes.
#[inline(never)]
pub fn check_options(failure: &Failure, device: u64, options: &[u8]) {
    const NAME_VERSION_SIZE: usize = 68;
    let wanted = language_version(options);
    let mut newest = version(failure.text(device, 0, cl::CL_DEVICE_OPENCL_C_VERSION));
    let mut is_listed = wanted <= newest;
    for entry in failure
        .answer(device, 0, cl::CL_DEVICE_OPENCL_C_ALL_VERSIONS)
        .as_chunks::<NAME_VERSION_SIZE>()
        .0
    {
        let number = u64::from(bytemuck::pod_read_unaligned::<u32>(&entry[..4]));
        let listed = (number >> 22) * 10 + (number >> 12 & 0x3ff);
        (is_listed, newest) = (is_listed || listed == wanted, newest.max(listed));
    }
    if !is_listed && newest != 0 {
        failure.note(
            "note: -cl-std asks for OpenCL C {:version}, which {:device} doesn't list; its newest is {:version}",
            &[wanted, device, newest],
        );
    }
    let abilities = failure.try_number(device, 0, cl::CL_DEVICE_SINGLE_FP_CONFIG);
    if has_part(options, "-cl-fp32-correctly-rounded-divide-sqrt")
        && abilities.is_some_and(|flags| flags & cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT == 0)
    {
        failure.note(
            "note: an option asks for correctly rounded division, which {:device} lacks",
            &[device],
        );
    }
}

/// What follows `-cl-` in the options that OpenCL defines.
const STANDARD_OPTIONS: &str = "single-precision-constant denorms-are-zero \
    fp32-correctly-rounded-divide-sqrt opt-disable strict-aliasing uniform-work-group-size \
    no-subgroup-ifp mad-enable no-signed-zeros unsafe-math-optimizations finite-math-only \
    fast-relaxed-math kernel-arg-info";

fn list_unusual_options(failure: &Failure, options: &[u8]) {
    // Quotes may hide a blank.
    if has_part(options, "\"") || has_part(options, "'") {
        return;
    }
    for option in Pieces(options, b' ').map(trim) {
        let is_standard = match option {
            [b'-', b'c', b'l', b'-', name @ ..] => {
                name.starts_with(b"std=") || is_in(STANDARD_OPTIONS, name)
            }
            [b'-', b'D' | b'I', ..] => true,
            [b'-', name @ ..] => is_in("w g Werror create-library enable-link-options", name),
            _ => true,
        };
        if !is_standard {
            failure
                .with(option)
                .note("note: OpenCL doesn't define the option {:text}", &[]);
        }
    }
}

fn check_inputs(failure: &Failure) {
    let inputs = failure.array(
        failure.get("input_programs"),
        failure.get("num_input_programs"),
    );
    let &[device] = failure.devices() else {
        return;
    };
    for &input in inputs {
        let binary = failure.try_number(
            held(input, kind::PROGRAM),
            device,
            cl::CL_PROGRAM_BINARY_TYPE,
        );
        match binary.map(|binary| binary as u32) {
            Some(cl::CL_PROGRAM_BINARY_TYPE_NONE) => failure.cause("{:object} has not been compiled\ntry: clCompileProgram first", &[input]),
            Some(cl::CL_PROGRAM_BINARY_TYPE_EXECUTABLE) => failure.cause("{:object} is an executable, which can't be linked\ntry: clCompileProgram in place of clBuildProgram", &[input]),
            _ => {}
        }
    }
}

fn check_binaries(failure: &Failure) {
    let count = failure.get("num_devices");
    let column = |name| failure.array(failure.get(name), count);
    let (devices, lengths, binaries) =
        (column("device_list"), column("lengths"), column("binaries"));
    for (index, &device) in devices.iter().enumerate() {
        let (Some(&length), Some(&binary)) = (lengths.get(index), binaries.get(index)) else {
            return;
        };
        if length == 0 || binary == 0 {
            return failure.cause("binary {} is empty", &[index as u64]);
        }
        let own_status = (failure.get("binary_status") as usize).wrapping_add(4 * index);
        if failure.status != cl::CL_INVALID_BINARY
            || count > 1 && peek::read(own_status) != Some(cl::CL_INVALID_BINARY)
        {
            continue;
        }
        let start = peek::bytes(binary as usize, length.min(256) as usize).unwrap_or_default();
        let advice: &[u8] = match start {
            [3, 2, 0x23, 7, ..] => b"clCreateProgramWithIL, since it is SPIR-V",
            _ if has_part(start, "kernel void") => b"clCreateProgramWithSource, since it is source text",
            _ => b"building from source; a binary suits only the device and driver version that made it",
        };
        let device = held(device, kind::DEVICE);
        failure.with(failure.text(device, 0, cl::CL_DRIVER_VERSION));
        failure.with(&start[..start.len().min(8)]).with(advice).cause(
            "driver {:text} of {:device} refused binary {}, of {} bytes, which starts \"{:text}\"\ntry: {:text}",
            &[device, index as u64, length],
        );
    }
}
