//! The complete rules for picking a call's driver. The idle path and `shortcuts` are the common
//! cases of these.

use std::cell::Cell;

use clshim_format::schema::{Access, Parameter};

use super::{equivalents, routed};
use crate::abi::{Calls, Outcome, Source, invoke};
use crate::api::{Arguments, Function, Kind, args, cl, id, kind};
use crate::discovery::{self, Driver, Found, REPLACES_NULL_PLATFORM, dispatch_table, slot_of};
use crate::host::peek;
use crate::objects;

/// # Safety
/// The arguments are fit to be passed to the function.
pub unsafe fn call(args: Arguments) -> Outcome {
    // SAFETY: by this function's contract.
    unsafe {
        match discovery::found() {
            None => call_starting_driver(args),
            Some(found) => match found.full_library() {
                Some(library) => equivalents::call(&|function| library.function(function), args),
                None => call_icd(found, args),
            },
        }
    }
}

/// The handle that picks the driver, or 0.
#[inline]
pub fn handle_of(args: Arguments) -> usize {
    let index = args.function().facts().dispatch.into();
    match args.function().parameter(index) {
        Some(list) if list.access == Access::ARRAY => {
            peek::items(args.raw(index) as usize, args.length_of(list) as usize)
                .next()
                .unwrap_or(0)
        }
        _ => args.raw(index) as usize,
    }
}

/// The value of `CL_CONTEXT_PLATFORM`.
pub fn platform_property(properties: usize) -> Option<usize> {
    let mut properties = peek::properties::<usize>(properties);
    properties
        .find(|(key, _)| *key == cl::CL_CONTEXT_PLATFORM as usize)
        .map(|(_, platform)| platform)
}

/// What the specification gives when there is no handle to dispatch on.
fn invalid_handle_code(args: Arguments) -> i32 {
    let facts = args.function().facts();
    match args.function().parameter(facts.dispatch.into()) {
        Some(list)
            if list.access == Access::ARRAY
                && (args.length_of(list) == 0 || args.raw(facts.dispatch.into()) == 0) =>
        {
            cl::CL_INVALID_VALUE
        }
        Some(parameter) => Kind::of(parameter).invalid_code(),
        None if facts.dispatches_on_properties => cl::CL_INVALID_PLATFORM,
        None => cl::CL_INVALID_OPERATION,
    }
}

unsafe fn without_driver(args: Arguments) -> Outcome {
    if args.function() != id::clGetPlatformIDs {
        return Outcome::new(invalid_handle_code(args), Source::NoDriver);
    }
    let call = args::clGetPlatformIDs::of(args);
    // SAFETY: these are the program's own outputs.
    let status = unsafe {
        super::loader::clGetPlatformIDs(call.num_entries, call.platforms, call.num_platforms)
    };
    Outcome::new(status, Source::NoDriver)
}

/// A starting driver that calls an OpenCL function by name means its own, but got the shim's.
unsafe fn call_starting_driver(args: Arguments) -> Outcome {
    thread_local!(static SERVING: Cell<Option<Function>> = const { Cell::new(None) });
    thread_local!(static DEPTH: Cell<u8> = const { Cell::new(0) });
    let exported = || discovery::library_being_started()?.symbol(args.function().name());
    let target = exported().or_else(|| slot_of(dispatch_table(handle_of(args))?, args.function()));
    let is_loop = SERVING.get() == Some(args.function()) || DEPTH.get() > 8;
    // SAFETY: the target is that function, and the caller vouches for the arguments.
    unsafe {
        let Some(target) = target.filter(|_| !is_loop) else {
            return without_driver(args);
        };
        let outer = (
            SERVING.replace(Some(args.function())),
            DEPTH.replace(DEPTH.get() + 1),
        );
        let outcome = invoke(target, args);
        SERVING.set(outer.0);
        DEPTH.set(outer.1);
        outcome
    }
}

impl Found {
    pub fn driver_of_platform(&self, platform: usize) -> Option<&Driver> {
        self.drivers
            .iter()
            .find(|driver| driver.icd().is_some_and(|icd| icd.0 == platform))
    }

    /// The platforms of one library may share a table, so the side table is asked first.
    pub fn driver_of(&self, handle: usize) -> Option<&Driver> {
        let platform = objects::find(handle).map_or(handle, |object| object.platform());
        let table = dispatch_table(handle);
        let has_table = |driver: &&Driver| driver.icd().map(|icd| icd.1) == table;
        let by_table = || self.drivers.iter().find(has_table);
        self.driver_of_platform(platform)
            .filter(has_table)
            .or_else(by_table)
            .or(self.driver_of_platform(platform))
    }
}

unsafe fn call_icd(found: &Found, args: Arguments) -> Outcome {
    let (function, facts) = (args.function(), args.function().facts());
    let picking = function.parameter(facts.dispatch.into());
    let handle = match facts
        .dispatches_on_properties
        .then(|| platform_property(args.raw(0) as usize))
    {
        Some(Some(named)) if found.driver_of_platform(named).is_some() => named,
        Some(Some(_)) => return Outcome::new(cl::CL_INVALID_PLATFORM, Source::Shim),
        Some(None) if picking.is_none() && !REPLACES_NULL_PLATFORM && args.raw(0) != 0 => 0,
        Some(None) if picking.is_none() => found.default_platform,
        _ => handle_of(args),
    };
    let has_no_handle = facts.dispatch == Parameter::NONE && !facts.dispatches_on_properties;
    // SAFETY: by `call`'s contract. Each target is that function, of the driver that owns the handle.
    unsafe {
        if found.drivers.is_empty() {
            return without_driver(args);
        }
        if has_no_handle && !routed::address(function).is_null() {
            return invoke(routed::address(function) as usize, args);
        }
        if handle == 0 && !has_no_handle {
            if picking.is_some_and(|first| Kind::of(first) == kind::PLATFORM)
                && found.default_platform != 0
                && REPLACES_NULL_PLATFORM
            {
                return args.with(&[(0, found.default_platform as u64)], |args| {
                    call_icd(found, args)
                });
            }
            return Outcome::new(invalid_handle_code(args), Source::Shim);
        }
        match (found.driver_of(handle), dispatch_table(handle)) {
            (Some(driver), _) => equivalents::call(&|function| driver.function(function), args),
            // The objects of extensions need not start with a table.
            _ if !function.has_slot() => {
                let mut outcomes = found.drivers.iter().map(|driver| driver.call(args));
                outcomes
                    .find(|outcome| outcome.source() != Source::Missing)
                    .unwrap_or(Outcome::MISSING)
            }
            (None, Some(table)) => equivalents::call(&|function| slot_of(table, function), args),
            (None, None) => Outcome::new(invalid_handle_code(args), Source::Shim),
        }
    }
}
