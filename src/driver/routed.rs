//! The idle path for ICDs where the export's own jump can't serve: cl_khr_icd 2.0, and functions
//! whose handle is not their first argument. Anything unusual goes the long way.
#![allow(non_upper_case_globals)]

use super::loader;
use crate::api::{Function, cl, id};
use crate::discovery::{self, ICD2_TAG};
use crate::exports::entry;

/// # Safety
/// `handle` is an ICD's object, whose table has the function.
#[inline(always)]
pub unsafe fn slot(handle: usize, function: Function) -> usize {
    let object = handle as *const *const usize;
    // SAFETY: by this function's contract.
    unsafe {
        let is_version_2 = (*object).cast::<u32>().read() == ICD2_TAG;
        // Volatile, or it would be read ahead, and a version 1 object may end after one word.
        let table = if is_version_2 {
            object.add(1).read_volatile()
        } else {
            *object
        };
        *table.add(function.index())
    }
}

#[inline(always)]
unsafe fn first_of(list: usize, count: u32) -> usize {
    if list == 0 || count == 0 {
        0
    } else {
        // SAFETY: the program says that it has an item.
        unsafe { *(list as *const usize) }
    }
}

/// The platform in a context's properties. `Some(0)` if that is not one of ours.
#[inline(always)]
unsafe fn named_platform(properties: usize) -> Option<usize> {
    let mut property = properties as *const [usize; 2];
    // SAFETY: the program says that the list is null, or pairs that end at a zero key.
    unsafe {
        while *property.cast::<usize>().as_ref()? != 0 {
            if let [key, platform] = *property
                && key == cl::CL_CONTEXT_PLATFORM as usize
            {
                let is_ours = discovery::found()?.driver_of_platform(platform).is_some();
                return Some(if is_ours { platform } else { 0 });
            }
            property = property.add(1);
        }
    }
    (!discovery::REPLACES_NULL_PLATFORM).then_some(0)
}

#[inline(always)]
fn default_platform() -> usize {
    discovery::found().map_or(0, |found| found.default_platform)
}

macro_rules! routed {
    ($name:ident $abi:literal ($($argument:ident: $ty:ty),*) -> $returns:ty, $handle:expr) => {
        unsafe extern $abi fn $name($($argument: $ty),*) -> $returns {
            // SAFETY: this is reached only when every driver has the slot; both targets are this function.
            unsafe {
                let call = |target: usize| {
                    std::mem::transmute::<usize, unsafe extern $abi fn($($ty),*) -> $returns>(target)
                };
                let target = match $handle {
                    0 => entry::to_drivers(id::$name),
                    handle => slot(handle, id::$name),
                };
                call(target)($($argument),*)
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/routed.rs"));
