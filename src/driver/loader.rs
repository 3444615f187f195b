//! The functions that a loader answers itself when its drivers are ICDs.

use super::Route;
use crate::api::{Function, cl, id};
use crate::discovery::{self, Driver};
use crate::exports::entry;
use crate::host::peek;

/// No function's name is longer.
pub const LONGEST_NAME: usize = 255;

fn drivers() -> &'static [Driver] {
    discovery::found().map_or(&[], |found| &found.drivers)
}

/// Answers a call that lists platforms or devices.
///
/// # Safety
/// The outputs are null or writable, `list` for `capacity` handles.
#[inline(always)]
pub unsafe fn list_handles(
    handles: impl Iterator<Item = usize>,
    capacity: u32,
    list: usize,
    count: usize,
    if_none: i32,
) -> i32 {
    if (list == 0 && count == 0) || (list != 0 && capacity == 0) {
        return cl::CL_INVALID_VALUE;
    }
    let mut total = 0;
    // SAFETY: by this function's contract.
    unsafe {
        for handle in handles {
            if list != 0 && total < capacity {
                (list as *mut usize)
                    .add(total as usize)
                    .write_unaligned(handle);
            }
            total += 1;
        }
        if count != 0 {
            (count as *mut u32).write_unaligned(total);
        }
    }
    if total == 0 { if_none } else { cl::CL_SUCCESS }
}

/// Answers a `clGet*Info` call.
///
/// # Safety
/// The outputs are null or writable, `value` for `capacity` bytes.
pub unsafe fn answer(bytes: &[u8], capacity: usize, value: usize, size: usize) -> i32 {
    if value != 0 && capacity < bytes.len() {
        return cl::CL_INVALID_VALUE;
    }
    // SAFETY: by this function's contract.
    unsafe {
        if value != 0 {
            (value as *mut u8).copy_from(bytes.as_ptr(), bytes.len());
        }
        peek::write(size, bytes.len());
    }
    cl::CL_SUCCESS
}

pub unsafe extern "system" fn clGetPlatformIDs(
    capacity: u32,
    platforms: usize,
    count: usize,
) -> i32 {
    let handles = drivers()
        .iter()
        .filter_map(Driver::icd)
        .map(|(platform, _)| platform);
    // SAFETY: these are the program's outputs.
    unsafe {
        list_handles(
            handles,
            capacity,
            platforms,
            count,
            cl::CL_PLATFORM_NOT_FOUND_KHR,
        )
    }
}

pub extern "system" fn clUnloadCompiler() -> i32 {
    cl::CL_SUCCESS
}

pub unsafe extern "system" fn clGetICDLoaderInfoOCLICD(
    name: u32,
    capacity: usize,
    value: usize,
    size: usize,
) -> i32 {
    let text = match name {
        cl::CL_ICDL_OCL_VERSION => "OpenCL 3.1\0",
        cl::CL_ICDL_VERSION => concat!(env!("CARGO_PKG_VERSION"), "\0"),
        cl::CL_ICDL_NAME | cl::CL_ICDL_VENDOR => "clshim\0",
        _ => return cl::CL_INVALID_VALUE,
    };
    // SAFETY: these are the program's outputs.
    unsafe { answer(text.as_bytes(), capacity, value, size) }
}

/// The shim's own function of this name, where a stock loader would give its own too: these must
/// pass the layers, and work for every platform.
fn own_function(name: &[u8], drivers: &[Driver]) -> Option<usize> {
    let function = Function::named(name).filter(|function| function.extension().is_some())?;
    let is_offered = || {
        function.has_slot()
            && drivers
                .iter()
                .any(|driver| driver.function(function).is_some())
    };
    (function == id::clGetICDLoaderInfoOCLICD || is_offered())
        .then(|| entry::address(Route::Program, function) as usize)
}

pub extern "system" fn clGetExtensionFunctionAddress(name: usize) -> usize {
    let Some(text) = peek::text(name, LONGEST_NAME) else {
        return 0;
    };
    let vendor = || drivers().iter().find(|driver| driver.has_suffix_of(text));
    own_function(text, drivers())
        .or_else(|| Some(vendor()?.look_up(0, name)))
        .unwrap_or(0)
}

pub extern "system" fn clGetExtensionFunctionAddressForPlatform(
    platform: usize,
    name: usize,
) -> usize {
    let look_up = || {
        let (found, text) = (discovery::found()?, peek::text(name, LONGEST_NAME)?);
        let platform = if platform == 0 {
            found.default_platform
        } else {
            platform
        };
        let driver = found.driver_of_platform(platform)?;
        own_function(text, std::slice::from_ref(driver))
            .or_else(|| Some(driver.look_up(platform, name)))
    };
    look_up().unwrap_or(0)
}
