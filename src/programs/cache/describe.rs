//! Asks the driver for all that an entry holds.

use clshim_cache::{Answers, Entry, Kernel};

use super::Build;
use crate::abi::{Calls, Queries};
use crate::api::{Function, address_mut, cl, id};
use crate::programs::program::Driver;

/// What a program from a binary may answer differently, for each device.
pub const BUILD_FACTS: [u32; 5] = [
    cl::CL_PROGRAM_BUILD_STATUS,
    cl::CL_PROGRAM_BUILD_OPTIONS,
    cl::CL_PROGRAM_BUILD_LOG,
    cl::CL_PROGRAM_BINARY_TYPE,
    cl::CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
];

/// What decides how a kernel may be launched. Repeating the source's answer would not make it true.
const LIMITS: [u32; 5] = [
    cl::CL_KERNEL_WORK_GROUP_SIZE,
    cl::CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
    cl::CL_KERNEL_LOCAL_MEM_SIZE,
    cl::CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
    cl::CL_KERNEL_PRIVATE_MEM_SIZE,
];

struct Questions {
    driver: Driver,
    answers: Answers,
}

impl Questions {
    #[inline(never)]
    fn ask(&mut self, function: Function, subject: &[usize], name: u32, index: usize) {
        let answer = self.driver.ask(function, subject, name).bytes();
        let answer = answer.as_deref().map_err(|status| *status);
        self.answers.push(name, index as u32, answer);
    }
}

pub fn kernel_name(driver: Driver, kernel: usize) -> Vec<u8> {
    driver.list(id::clGetKernelInfo, kernel, cl::CL_KERNEL_FUNCTION_NAME)
}

/// Its limits come first, so that a description without the rest is the start of a whole one.
fn kernel(build: &Build, kernel: usize, is_whole: bool) -> Kernel {
    let (driver, answers) = (build.program.driver, Answers::default());
    let mut questions = Questions { driver, answers };
    questions.ask(id::clGetKernelInfo, &[kernel], cl::CL_KERNEL_NUM_ARGS, 0);
    for (index, device) in build.targets.iter().enumerate() {
        for name in LIMITS {
            questions.ask(
                id::clGetKernelWorkGroupInfo,
                &[kernel, *device],
                name,
                index,
            );
        }
    }
    if is_whole {
        questions.ask(id::clGetKernelInfo, &[kernel], cl::CL_KERNEL_ATTRIBUTES, 0);
        let count = driver.number(id::clGetKernelInfo, &[kernel], cl::CL_KERNEL_NUM_ARGS);
        for index in 0..count.unwrap_or(0_u32) as usize {
            for name in cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER..=cl::CL_KERNEL_ARG_NAME {
                questions.ask(id::clGetKernelArgInfo, &[kernel, index], name, index);
            }
        }
    }
    Kernel {
        name: kernel_name(driver, kernel),
        answers: questions.answers,
    }
}

/// Makes each kernel of a built program for a moment. `None` if the driver refuses.
pub fn kernels(build: &Build, program: usize, is_whole: bool) -> Option<Vec<Kernel>> {
    let (driver, mut count, mut kernels) = (build.program.driver, 0_u32, Vec::new());
    // SAFETY: the program is alive, each output has room, and each kernel is released once.
    unsafe {
        let counted = driver.clCreateKernelsInProgram(program, 0, 0, address_mut(&mut count));
        let mut handles = vec![0_usize; count as usize];
        let list = address_mut(&mut *handles);
        if !counted.is_ok()
            || count != 0 && !(driver.clCreateKernelsInProgram(program, count, list, 0)).is_ok()
        {
            return None;
        }
        for handle in handles {
            kernels.push(kernel(build, handle, is_whole));
            driver.clReleaseKernel(handle);
        }
    }
    Some(kernels)
}

fn binaries(driver: Driver, program: usize) -> Option<Vec<Vec<u8>>> {
    let sizes: Vec<usize> = driver.list(id::clGetProgramInfo, program, cl::CL_PROGRAM_BINARY_SIZES);
    let (mut binaries, mut starts) = (Vec::new(), Vec::new());
    for size in sizes {
        let mut binary = Vec::new();
        binary.try_reserve_exact(size).ok()?;
        binary.resize(size, 0);
        starts.push(if size == 0 {
            0
        } else {
            address_mut(&mut *binary)
        });
        binaries.push(binary);
    }
    let (name, size) = (cl::CL_PROGRAM_BINARIES, size_of_val(&*starts));
    // SAFETY: each buffer has the size that the driver asked for.
    let outcome =
        unsafe { driver.clGetProgramInfo(program, name, size, address_mut(&mut *starts), 0) };
    outcome.is_ok().then_some(binaries)
}

/// The error says why there can be none.
pub fn entry(build: &Build, milliseconds: u32) -> Result<Entry, &'static str> {
    let (program, driver) = (&*build.program, build.program.driver);
    let is_built = |device: &usize| program.build_status(*device) == Some(cl::CL_BUILD_SUCCESS);
    if !build.targets.iter().all(is_built) {
        return Err("its build has not succeeded");
    }
    let (handle, answers) = (program.handle, Answers::default());
    let (mut questions, mut device_names) = (Questions { driver, answers }, String::new());
    for name in [cl::CL_PROGRAM_NUM_KERNELS, cl::CL_PROGRAM_KERNEL_NAMES] {
        questions.ask(id::clGetProgramInfo, &[handle], name, 0);
    }
    for (index, device) in build.devices.iter().enumerate() {
        for name in BUILD_FACTS {
            questions.ask(id::clGetProgramBuildInfo, &[handle, *device], name, index);
        }
        if build.targets.contains(device) {
            device_names += if device_names.is_empty() { "" } else { ", " };
            device_names += &program.device_name(*device);
        }
    }
    let labels = [
        program.source.name().into_bytes(),
        device_names.into_bytes(),
        build.option_text().to_vec(),
    ];
    let entry = Entry {
        milliseconds,
        labels,
        answers: questions.answers,
        // Before the binaries: some drivers compile a kernel only when it is made.
        kernels: kernels(build, handle, true).ok_or("the driver makes no kernels of it")?,
        binaries: binaries(driver, handle).unwrap_or_default(),
        ..Entry::default()
    };
    match super::stand_in::binaries_of_targets(build, &entry) {
        Some(_) => Ok(entry),
        None => Err("the driver gives no binary"),
    }
}
