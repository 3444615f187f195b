//! The shim's own reference to an application's program. While it lasts, the handle can't come to
//! mean another.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use bytemuck::Pod;

use super::source::Source;
use crate::abi::{Calls, Outcome, Queries};
use crate::api::{Arguments, Function, cl, id};
use crate::driver::Route;
use crate::os;

/// The way to a program's driver. Unlike a `Route`, whose calls are inlined for speed, it is small.
#[derive(Clone, Copy)]
pub struct Driver(pub Route);

impl Calls for Driver {
    #[inline(never)]
    unsafe fn call(&self, args: Arguments) -> Outcome {
        // SAFETY: the caller vouches for the arguments.
        unsafe { self.0.call(args) }
    }
}

impl Driver {
    /// An answer that is one number or handle, or `None` if the driver refuses.
    #[inline(never)]
    pub fn number<T: Pod>(self, function: Function, subject: &[usize], name: u32) -> Option<T> {
        self.ask(function, subject, name).value()
    }

    /// Any answer, or nothing if the driver refuses.
    #[inline(never)]
    pub fn list<T: Pod>(self, function: Function, subject: usize, name: u32) -> Vec<T> {
        let answer = self.ask(function, &[subject], name).list();
        answer.unwrap_or_default()
    }
}

pub struct Program {
    pub driver: Driver,
    pub context: usize,
    pub handle: usize,
    pub source: Source,
    builds: AtomicU32,
    is_claimed: AtomicBool,
}

/// Keeps another build of one program from starting, while the cache loads or fetches its binaries.
/// No code of the application runs meanwhile.
pub struct Claim<'a>(&'a Program);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.is_claimed.store(false, Release);
    }
}

impl Program {
    /// `handle` is a program that the driver has just made.
    pub fn retain(route: Route, context: usize, handle: usize, source: Source) -> Option<Program> {
        let driver = Driver(route);
        // SAFETY: the application has not seen it yet, so it is alive.
        let is_retained = unsafe { driver.clRetainProgram(handle) }.is_ok();
        is_retained.then(|| Program {
            driver,
            context,
            handle,
            source,
            builds: AtomicU32::new(0),
            is_claimed: AtomicBool::new(false),
        })
    }

    pub fn try_claim(&self) -> Option<Claim<'_>> {
        (!self.is_claimed.swap(true, Acquire)).then(|| Claim(self))
    }

    pub fn claim(&self) -> Claim<'_> {
        loop {
            match self.try_claim() {
                Some(claim) => return claim,
                None => os::sleep(200),
            }
        }
    }

    /// Counts a build that starts, under a claim, and gives its number.
    pub fn count_build(&self) -> u32 {
        self.builds.fetch_add(1, Relaxed).wrapping_add(1)
    }

    pub fn build_count(&self) -> u32 {
        self.builds.load(Relaxed)
    }

    pub fn devices(&self) -> Vec<usize> {
        (self.driver).list(id::clGetProgramInfo, self.handle, cl::CL_PROGRAM_DEVICES)
    }

    pub fn device_name(&self, device: usize) -> String {
        let (subject, name) = ([device], cl::CL_DEVICE_NAME);
        (self.driver.ask(id::clGetDeviceInfo, &subject, name).text()).unwrap_or_default()
    }

    pub fn build_status(&self, device: usize) -> Option<i32> {
        let (subject, name) = ([self.handle, device], cl::CL_PROGRAM_BUILD_STATUS);
        self.driver
            .number(id::clGetProgramBuildInfo, &subject, name)
    }

    pub fn is_building(&self, devices: &[usize]) -> bool {
        let mut statuses = devices.iter().map(|device| self.build_status(*device));
        statuses.any(|status| status == Some(cl::CL_BUILD_IN_PROGRESS))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: this is the reference that `retain` took.
        unsafe { self.driver.clReleaseProgram(self.handle) };
    }
}
