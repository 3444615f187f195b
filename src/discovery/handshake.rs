//! The three ways to start a driver: as an ICD, as a full library, and by Pixel's protocol.

use std::ffi::CString;

use super::driver::{ICD2_TAG, PixelLoader, Protocol};
use super::library::is_own_code;
use super::{Driver, Library};
use crate::abi::{Calls, Outcome, Queries, Source, invoke};
use crate::api::{Arguments, Function, SLOT_COUNT, address, cl, id, status_name};
use crate::exports::entry;
use crate::host::peek;

/// Calls the functions by which an ICD talks to its loader.
struct IcdEntry(&'static Library);

impl IcdEntry {
    fn function(&self, function: Function) -> Option<usize> {
        let name = CString::new(function.name()).ok()?;
        // SAFETY: the name is text.
        let found = unsafe { self.0.clGetExtensionFunctionAddress(address(&*name)).value };
        match found {
            0 => self.0.symbol(function.name()),
            // Some answer with their `clGetPlatformIDs`, which the dynamic linker bound to ours.
            _ if is_own_code(found) => [function, id::clGetPlatformIDs]
                .iter()
                .find_map(|f| self.0.symbol(f.name())),
            _ => Some(found),
        }
    }
}

impl Calls for IcdEntry {
    unsafe fn call(&self, args: Arguments) -> Outcome {
        let function = if args.function() == id::clGetPlatformIDs {
            id::clIcdGetPlatformIDsKHR
        } else {
            args.function()
        };
        // SAFETY: both list platforms in the same way; the caller vouches for the arguments.
        self.function(function)
            .map_or(Outcome::MISSING, |target| unsafe { invoke(target, args) })
    }
}

/// Why a library was not started.
pub enum Refusal {
    /// It doesn't speak this protocol.
    OtherKind,
    Failed(String),
}

impl Refusal {
    /// Tries another protocol, unless the library spoke this one.
    pub fn or<T>(self, other: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
        match self {
            Refusal::OtherKind => other(),
            failed => Err(failed),
        }
    }
}

fn platforms_of(driver: &impl Queries) -> Result<Vec<usize>, Refusal> {
    let status = match driver.platforms() {
        Ok(platforms) if !platforms.is_empty() => return Ok(platforms),
        Ok(_) => cl::CL_PLATFORM_NOT_FOUND_KHR,
        Err(outcome) if outcome.source() == Source::Missing => return Err(Refusal::OtherKind),
        Err(outcome) => outcome.status(),
    };
    let hint = match status {
        cl::CL_INVALID_VALUE | cl::CL_OUT_OF_HOST_MEMORY => {
            "; a library behind it may have failed to load"
        }
        _ => "",
    };
    Err(Refusal::Failed(format!(
        "it has no platform: {} ({status}){hint}",
        status_name(status)
    )))
}

/// As in the Khronos loader, a bad platform hides none of the library's others.
pub fn as_icd(library: &'static Library) -> Result<Vec<Driver>, Refusal> {
    let entry = IcdEntry(library);
    let (mut drivers, mut problem) = (Vec::new(), "");
    for platform in platforms_of(&entry)? {
        match icd_platform(&entry, platform) {
            Ok(driver) => drivers.push(driver),
            Err(reason) => problem = reason,
        }
    }
    match drivers.is_empty() {
        true => Err(Refusal::Failed(problem.into())),
        false => Ok(drivers),
    }
}

fn icd_platform(icd: &IcdEntry, platform: usize) -> Result<Driver, &'static str> {
    let table =
        peek::read::<usize>(platform).and_then(|table| Some((table, peek::read::<u32>(table)?)));
    let protocol = match table.ok_or("its platform has no dispatch table")? {
        (table, ICD2_TAG) if has_second_tag(table) => install_table(icd, platform)?,
        (_, ICD2_TAG) => return Err("its table has only one of cl_khr_icd 2.0's two tags"),
        (table, _) => Protocol::Icd {
            platform,
            table,
            is_version_2: false,
        },
    };
    let driver = Driver::new(icd.0, protocol);
    driver
        .function(id::clGetPlatformInfo)
        .ok_or("its dispatch table has no clGetPlatformInfo of its own")?;
    Ok(driver)
}

fn has_second_tag(table: usize) -> bool {
    peek::read(table + id::clUnloadCompiler.index() * size_of::<usize>()) == Some(ICD2_TAG)
}

/// In cl_khr_icd 2.0 the loader builds the table, and each object points at it.
fn install_table(icd: &IcdEntry, platform: usize) -> Result<Protocol, &'static str> {
    const LACKING: &str = "it claims cl_khr_icd 2.0, but lacks that version's functions";
    let get = icd
        .function(id::clIcdGetFunctionAddressForPlatformKHR)
        .ok_or(LACKING)?;
    icd.function(id::clIcdSetPlatformDispatchDataKHR)
        .ok_or(LACKING)?;
    let slot = |function: Function| {
        let name = CString::new(function.name()).unwrap_or_default();
        let words = [platform as u64, address(&*name) as u64];
        // SAFETY: the platform is the driver's, and the name is text.
        match unsafe {
            invoke(
                get,
                Arguments::new(id::clIcdGetFunctionAddressForPlatformKHR, &words),
            )
            .value
        } {
            // Another loader in the process may call through this table too, so it has no gaps.
            0 => entry::to_drivers(function),
            found => found,
        }
    };
    let table = address(
        Function::all()
            .take(SLOT_COUNT)
            .map(slot)
            .collect::<Vec<_>>()
            .leak(),
    );
    // SAFETY: the table is complete, and never freed.
    match unsafe { icd.clIcdSetPlatformDispatchDataKHR(platform, table) }.is_ok() {
        true => Ok(Protocol::Icd {
            platform,
            table,
            is_version_2: true,
        }),
        false => Err("it refused its cl_khr_icd 2.0 dispatch table"),
    }
}

pub fn as_full_library(library: &'static Library) -> Result<Vec<Driver>, Refusal> {
    let protocol = match (
        library.symbol("enableOpenCL"),
        library.symbol("loadOpenCLPointer"),
    ) {
        // SAFETY: these are the protocol's signatures.
        (Some(enable), Some(load)) => unsafe {
            std::mem::transmute::<usize, unsafe extern "C" fn()>(enable)();
            Protocol::Pixel(std::mem::transmute::<usize, PixelLoader>(load))
        },
        (None, None) => Protocol::Full,
        _ if library.symbol(id::clGetPlatformIDs.name()).is_some() => Protocol::Full,
        _ => {
            return Err(Refusal::Failed(
                "it has only one of enableOpenCL and loadOpenCLPointer".into(),
            ));
        }
    };
    let driver = Driver::new(library, protocol);
    // ICDs often export clGetPlatformIDs, but little else.
    driver
        .function(id::clGetDeviceIDs)
        .ok_or(Refusal::OtherKind)?;
    platforms_of(&driver)?;
    Ok(vec![driver])
}
