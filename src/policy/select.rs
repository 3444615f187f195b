//! `CLSHIM_PLATFORM` and `CLSHIM_DEVICE`: shows the program only what matches.
#![allow(non_upper_case_globals)]

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::schema::Class;
use clshim_settings::Terms;

use crate::abi::{Calls, Outcome, Queries, Source};
use crate::api::cl::*;
use crate::api::{Function, Kind, address, args, id, kind};
use crate::call::{Call, Stage, Watch};
use crate::driver::{Route, loader, platform_property};
use crate::host::{say, settings};

pub const STAGE: Stage = Stage::new(start, run);

const DEVICE_TYPES: [(&str, u64); 4] = [
    ("gpu", CL_DEVICE_TYPE_GPU),
    ("cpu", CL_DEVICE_TYPE_CPU),
    ("accelerator", CL_DEVICE_TYPE_ACCELERATOR),
    ("custom", CL_DEVICE_TYPE_CUSTOM),
];

fn takes_platform(function: Function) -> bool {
    function
        .parameter(0)
        .is_some_and(|first| first.ty.class == Class::HANDLE && Kind::of(first) == kind::PLATFORM)
}

fn start(watch: Watch) {
    if settings().platform.is_some() {
        watch.add(&[id::clGetPlatformIDs, id::clCreateContextFromType]);
        watch.add_where(&|function| takes_platform(function) && function.extension().is_none());
    }
    if settings().device.is_some() {
        watch.add(&[id::clGetDeviceIDs, id::clCreateContextFromType]);
    }
}

/// A platform or device, as terms see it.
struct Choice {
    handle: usize,
    name: String,
    vendor: String,
}

struct Filter {
    setting: &'static str,
    query: Function,
    name_and_vendor: [u32; 2],
    has_type: fn(Route, usize, u64) -> bool,
}

const PLATFORMS: Filter = Filter {
    setting: "CLSHIM_PLATFORM",
    query: id::clGetPlatformInfo,
    name_and_vendor: [CL_PLATFORM_NAME, CL_PLATFORM_VENDOR],
    has_type: |route, platform, wanted| {
        route
            .devices(platform, wanted)
            .is_ok_and(|devices| !devices.is_empty())
    },
};

const DEVICES: Filter = Filter {
    setting: "CLSHIM_DEVICE",
    query: id::clGetDeviceInfo,
    name_and_vendor: [CL_DEVICE_NAME, CL_DEVICE_VENDOR],
    has_type: |route, device, wanted| {
        route
            .ask(id::clGetDeviceInfo, &[device], CL_DEVICE_TYPE)
            .value::<u64>()
            .unwrap_or(0)
            & wanted
            != 0
    },
};

impl Filter {
    /// The handles that match a term, or all if there are only exclusions, less the excluded.
    fn apply(&self, route: Route, terms: &Option<Terms>, handles: &[usize]) -> Vec<usize> {
        let Some(Terms(terms)) = terms else {
            return handles.to_vec();
        };
        let mut shown = Vec::new();
        for (index, &handle) in handles.iter().enumerate() {
            let choice = self.describe(route, handle);
            let (mut is_included, mut is_excluded) =
                (terms.iter().all(|term| term.starts_with('-')), false);
            for term in terms {
                let excluded = term.strip_prefix('-');
                let term = excluded.unwrap_or(term).trim_ascii().to_ascii_lowercase();
                let verdict = if excluded.is_some() {
                    &mut is_excluded
                } else {
                    &mut is_included
                };
                *verdict |= self.matches(route, &term, index, &choice);
            }
            shown.extend((is_included && !is_excluded).then_some(handle));
        }
        shown
    }

    fn describe(&self, route: Route, handle: usize) -> Choice {
        let [name, vendor] = self.name_and_vendor.map(|name| {
            route
                .ask(self.query, &[handle], name)
                .text()
                .unwrap_or_default()
        });
        Choice {
            handle,
            name,
            vendor,
        }
    }

    fn matches(&self, route: Route, term: &str, index: usize, choice: &Choice) -> bool {
        let device_type = DEVICE_TYPES.iter().find(|(name, _)| *name == term);
        match (term.parse::<usize>(), device_type) {
            // A larger number is a model, such as 740 or 4090.
            (Ok(wanted @ ..100), _) => wanted == index,
            (_, Some((_, wanted))) => (self.has_type)(route, choice.handle, *wanted),
            _ => [&choice.name, &choice.vendor]
                .iter()
                .any(|text| text.to_ascii_lowercase().contains(term)),
        }
    }

    fn say_nothing_matches(&self, route: Route, handles: &[usize]) {
        static WAS_SAID: AtomicBool = AtomicBool::new(false);
        if !handles.is_empty() && !WAS_SAID.swap(true, Relaxed) {
            let names: Vec<_> = handles
                .iter()
                .map(|handle| self.describe(route, *handle).name)
                .collect();
            say!("{} matches none of {names:?}", self.setting);
        }
    }
}

fn shown_platforms(route: Route) -> Vec<usize> {
    let all = route.platforms().unwrap_or_default();
    let shown = PLATFORMS.apply(route, &settings().platform, &all);
    if shown.is_empty() {
        PLATFORMS.say_nothing_matches(route, &all);
    }
    shown
}

/// Indices count all of a platform's devices, whatever type the program asks for.
fn shown_devices(route: Route, platform: usize, device_type: u64) -> Result<Vec<usize>, Outcome> {
    let mut typed = route.devices(platform, device_type)?;
    let mut all = route
        .devices(platform, CL_DEVICE_TYPE_ALL)
        .unwrap_or_default();
    all.extend(
        typed
            .iter()
            .filter(|device| !all.contains(device))
            .collect::<Vec<_>>(),
    );
    let shown = DEVICES.apply(route, &settings().device, &all);
    if shown.is_empty() {
        warn_if_no_device_matches(route);
    }
    typed.retain(|device| shown.contains(device));
    if typed.is_empty() && device_type == CL_DEVICE_TYPE_DEFAULT {
        typed.extend(shown.first());
    }
    Ok(typed)
}

fn warn_if_no_device_matches(route: Route) {
    let mut seen = Vec::new();
    for platform in shown_platforms(route) {
        let devices = route
            .devices(platform, CL_DEVICE_TYPE_ALL)
            .unwrap_or_default();
        if !DEVICES
            .apply(route, &settings().device, &devices)
            .is_empty()
        {
            return;
        }
        seen.extend(devices);
    }
    DEVICES.say_nothing_matches(route, &seen);
}

fn run(call: &Call) -> Outcome {
    let route = call.frame.route;
    if call.args.function() == id::clGetPlatformIDs {
        let asked = args::clGetPlatformIDs::of(call.args);
        let shown = shown_platforms(route).into_iter();
        // SAFETY: these are the program's outputs.
        let status = unsafe {
            loader::list_handles(
                shown,
                asked.num_entries,
                asked.platforms,
                asked.num_platforms,
                CL_PLATFORM_NOT_FOUND_KHR,
            )
        };
        return Outcome::new(status, Source::Shim);
    }
    let named = match call.args.function() {
        id::clCreateContextFromType => platform_property(call.args.raw(0) as usize),
        _ => Some(call.args.raw(0) as usize).filter(|platform| *platform != 0),
    };
    let default = || {
        if settings().platform.is_some() {
            shown_platforms(route).first().copied()
        } else {
            Some(0)
        }
    };
    let Some(platform) = named.or_else(default) else {
        return Outcome::new(CL_INVALID_PLATFORM, Source::Shim);
    };
    match call.args.function() {
        id::clCreateContextFromType if named.is_some() && settings().device.is_none() => {
            call.proceed()
        }
        id::clCreateContextFromType => create_context(call, platform, named.is_some()),
        id::clGetDeviceIDs if settings().device.is_some() => list_devices(call, platform),
        // SAFETY: the platform is the program's own, or one that the driver listed.
        _ => unsafe { call.proceed_with(&[(0, platform as u64)]) },
    }
}

fn list_devices(call: &Call, platform: usize) -> Outcome {
    let asked = args::clGetDeviceIDs::of(call.args);
    let shown = match shown_devices(call.frame.route, platform, asked.device_type) {
        Ok(shown) => shown,
        Err(outcome) if outcome.status() == CL_DEVICE_NOT_FOUND => Vec::new(),
        Err(outcome) => return outcome,
    };
    // SAFETY: these are the program's outputs.
    let status = unsafe {
        loader::list_handles(
            shown.into_iter(),
            asked.num_entries,
            asked.devices,
            asked.num_devices,
            CL_DEVICE_NOT_FOUND,
        )
    };
    Outcome::new(status, Source::Shim)
}

fn create_context(call: &Call, platform: usize, is_named: bool) -> Outcome {
    let (route, asked) = (
        call.frame.route,
        args::clCreateContextFromType::of(call.args),
    );
    if is_named && !route.platforms().unwrap_or_default().contains(&platform) {
        return call.proceed();
    }
    match shown_devices(route, platform, asked.device_type) {
        Err(outcome) => outcome,
        Ok(devices) if devices.is_empty() => Outcome::new(CL_DEVICE_NOT_FOUND, Source::Shim),
        // SAFETY: the devices are the driver's, and the rest is the program's.
        Ok(devices) => unsafe {
            route.clCreateContext(
                asked.properties,
                devices.len() as u32,
                address(&*devices),
                asked.pfn_notify,
                asked.user_data,
            )
        },
    }
}
