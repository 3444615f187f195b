//! The program from stored binaries that does the work of an application's program after a hit.

use clshim_cache::Entry;

use super::{Build, describe, pocl};
use crate::abi::Calls;
use crate::api::{address, cl, id};
use crate::programs::program::Driver;

pub struct StandIn {
    /// Released before the application's program, which `build` holds.
    pub binary: Binary,
    pub build: Build,
    pub entry: Entry,
}

/// The shim's reference to the program that it made from binaries.
pub struct Binary {
    driver: Driver,
    pub handle: usize,
    /// Whether the driver counts it among the references to the context.
    pub holds_context: bool,
}

impl Drop for Binary {
    fn drop(&mut self) {
        // SAFETY: `load` made it.
        unsafe { self.driver.clReleaseProgram(self.handle) };
    }
}

pub enum Refusal {
    /// With the driver's status.
    Rejected(i32),
    Unfaithful,
}

/// The start and the length of each target's binary. The specification lists one for each of the
/// program's devices; PoCL lists only those that were built for.
pub fn binaries_of_targets(build: &Build, entry: &Entry) -> Option<(Vec<usize>, Vec<usize>)> {
    let mut lists = [&build.devices, &build.targets].into_iter();
    let owners = lists.find(|list| list.len() == entry.binaries.len())?;
    let (mut starts, mut lengths) = (Vec::new(), Vec::new());
    for (device, binary) in owners.iter().zip(&entry.binaries) {
        if build.targets.contains(device) {
            starts.push((!binary.is_empty()).then(|| address(&**binary))?);
            lengths.push(binary.len());
        }
    }
    Some((starts, lengths))
}

/// Builds the entry's binaries, and checks that they give the kernels that the source gave.
pub fn load(build: &Build, entry: &mut Entry) -> Result<Binary, Refusal> {
    let (driver, context) = (build.program.driver, build.program.context);
    for binary in &mut entry.binaries {
        pocl::give_own_folder(binary, build.program.handle);
    }
    let (starts, lengths) =
        binaries_of_targets(build, entry).ok_or(Refusal::Rejected(cl::CL_INVALID_BINARY))?;
    let references = || {
        let (subject, name) = ([context], cl::CL_CONTEXT_REFERENCE_COUNT);
        driver.number::<u32>(id::clGetContextInfo, &subject, name)
    };
    let (count, devices) = (build.targets.len() as u32, address(&*build.targets));
    let (starts, lengths, before) = (address(&*starts), address(&*lengths), references());
    // SAFETY: the devices are the context's, and each list has an item for each of them.
    let made =
        unsafe { driver.clCreateProgramWithBinary(context, count, devices, lengths, starts, 0) };
    if made.value == 0 {
        return Err(Refusal::Rejected(made.status()));
    }
    let binary = Binary {
        driver,
        handle: made.value,
        holds_context: references() > before,
    };
    // SAFETY: the program was just made, and the options are null or text.
    let built =
        unsafe { driver.clBuildProgram(binary.handle, 0, 0, build.options_address(), 0, 0) };
    if !built.is_ok() {
        return Err(Refusal::Rejected(built.status()));
    }
    let kernels = describe::kernels(build, binary.handle, false)
        .ok_or(Refusal::Rejected(cl::CL_INVALID_PROGRAM_EXECUTABLE))?;
    let is_as_before = |kernel: &clshim_cache::Kernel| {
        let mut stored = entry.kernels.iter();
        stored.any(|it| it.name == kernel.name && it.answers.starts_with(&kernel.answers))
    };
    match kernels.len() == entry.kernels.len() && kernels.iter().all(is_as_before) {
        true => Ok(binary),
        false => Err(Refusal::Unfaithful),
    }
}

impl StandIn {
    /// Does the build that the hit left out, so that the driver can judge the next one as it would
    /// after a miss. With `has_kernels`, gives a kernel of the program for the caller to release.
    pub fn build_source(&self, has_kernels: bool) -> usize {
        let (build, program) = (&self.build, &self.build.program);
        let (driver, handle) = (program.driver, program.handle);
        let (count, devices) = (build.targets.len() as u32, address(&*build.targets));
        // SAFETY: these were the application's arguments, and a stored name ends at a zero.
        unsafe {
            driver.clBuildProgram(handle, count, devices, build.options_address(), 0, 0);
            let kernel = self.entry.kernels.first().filter(|_| has_kernels);
            let name = kernel
                .map(|it| &*it.name)
                .filter(|name| name.ends_with(&[0]));
            name.map_or(0, |name| driver.clCreateKernel(handle, address(name)).value)
        }
    }

    /// The kernel's place in the source's order.
    pub fn place_of(&self, kernel: usize) -> Option<usize> {
        let name = describe::kernel_name(self.build.program.driver, kernel);
        self.entry.kernels.iter().position(|it| it.name == name)
    }

    /// The stored answer to `clGetProgramBuildInfo`.
    pub fn build_info(&self, device: usize, name: u32) -> Option<Result<&[u8], i32>> {
        if !describe::BUILD_FACTS.contains(&name) {
            return None;
        }
        let (devices, driver) = (&self.build.devices, self.build.program.driver);
        let (subject, status) = ([self.binary.handle, device], cl::CL_PROGRAM_BUILD_STATUS);
        // Some drivers take a sub-device for its parent.
        let status = || driver.number::<i32>(id::clGetProgramBuildInfo, &subject, status);
        let is_alias = || devices.len() == 1 && status().is_some();
        let index = devices.iter().position(|it| *it == device);
        let index = index.or_else(|| is_alias().then_some(0))?;
        self.entry.answers.find(name, index as u32)
    }
}
