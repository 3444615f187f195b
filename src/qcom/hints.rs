//! `CLSHIM_QCOM_PERF_HINT` and `CLSHIM_QCOM_PRIORITY`: properties added to new Adreno contexts.

use clshim_settings::Level;
use log::info;

use crate::abi::{Outcome, Queries};
use crate::api::{address, args, cl, id};
use crate::call::{Call, Stage, Watch};
use crate::driver::platform_property;
use crate::host::{peek, settings};

pub const STAGE: Stage = Stage::new(start, run);

fn start(watch: Watch) {
    if settings().qcom_perf_hint.is_some() || settings().qcom_priority.is_some() {
        watch.add(&[id::clCreateContext, id::clCreateContextFromType]);
    }
}

fn run(call: &Call) -> Outcome {
    let Some(properties) = hinted_properties(call) else {
        return call.proceed();
    };
    let change = (
        args::clCreateContext::PROPERTIES,
        address(&*properties) as u64,
    );
    // SAFETY: both functions take their properties there, and the list ends with a zero.
    let outcome = unsafe { call.proceed_with(&[change]) };
    if !matches!(
        outcome.status(),
        cl::CL_INVALID_PROPERTY | cl::CL_INVALID_VALUE
    ) {
        return outcome;
    }
    info!("the driver refused a context with Qualcomm's hints, so it is asked without them");
    call.proceed()
}

/// `None` if there is nothing to add.
fn hinted_properties(call: &Call) -> Option<Vec<usize>> {
    let theirs = call.args.raw(args::clCreateContext::PROPERTIES) as usize;
    let mut properties = Vec::new();
    for (key, value) in peek::properties::<usize>(theirs) {
        properties.extend_from_slice(&[key, value]);
    }
    let given = properties.len();
    // A list that can't be read to its end is the driver's to refuse.
    if theirs != 0 && peek::read::<usize>(theirs + given * size_of::<usize>())? != 0 {
        return None;
    }
    let devices = devices_of_context(call, platform_property(theirs))?;
    for (level, extension, key, [high, normal, low]) in [
        (
            settings().qcom_perf_hint,
            "cl_qcom_perf_hint",
            cl::CL_CONTEXT_PERF_HINT_QCOM,
            [
                cl::CL_PERF_HINT_HIGH_QCOM,
                cl::CL_PERF_HINT_NORMAL_QCOM,
                cl::CL_PERF_HINT_LOW_QCOM,
            ],
        ),
        (
            settings().qcom_priority,
            "cl_qcom_priority_hint",
            cl::CL_CONTEXT_PRIORITY_HINT_QCOM,
            [
                cl::CL_PRIORITY_HINT_HIGH_QCOM,
                cl::CL_PRIORITY_HINT_NORMAL_QCOM,
                cl::CL_PRIORITY_HINT_LOW_QCOM,
            ],
        ),
    ] {
        let value = match level {
            Some(Level::High) => high,
            Some(Level::Normal) => normal,
            Some(Level::Low) => low,
            None => continue,
        };
        let is_set = properties
            .iter()
            .step_by(2)
            .any(|given| *given == key as usize);
        if !is_set
            && devices
                .iter()
                .all(|device| advertises(call, *device, extension))
        {
            properties.extend_from_slice(&[key as usize, value as usize]);
        }
    }
    let has_hints = properties.len() > given;
    properties.push(0);
    has_hints.then_some(properties)
}

/// Only devices that their platform lists, since asking about any other handle could crash.
fn devices_of_context(call: &Call, named: Option<usize>) -> Option<Vec<usize>> {
    let route = call.frame.route;
    let platforms = route.platforms().ok()?;
    if call.args.function() == id::clCreateContextFromType {
        let platform = match (named, &platforms[..]) {
            (Some(named), _) => platforms.contains(&named).then_some(named)?,
            (None, [only]) => *only,
            // The driver or the loader picks one here as it does there.
            (None, _) => 0,
        };
        let device_type = args::clCreateContextFromType::of(call.args).device_type;
        return route
            .devices(platform, device_type)
            .ok()
            .filter(|devices| !devices.is_empty());
    }
    let context = args::clCreateContext::of(call.args);
    let wanted = peek::items::<usize>(context.devices, context.num_devices as usize);
    let first = wanted.clone().next()?;
    let mut devices = platforms.iter().find_map(|platform| {
        let devices = route.devices(*platform, cl::CL_DEVICE_TYPE_ALL).ok();
        devices.filter(|devices| devices.contains(&first))
    })?;
    devices.retain(|device| wanted.clone().any(|wanted| wanted == *device));
    wanted
        .clone()
        .all(|wanted| devices.contains(&wanted))
        .then_some(devices)
}

fn advertises(call: &Call, device: usize, extension: &str) -> bool {
    let route = call.frame.route;
    let extensions = route
        .ask(id::clGetDeviceInfo, &[device], cl::CL_DEVICE_EXTENSIONS)
        .text();
    extensions.is_some_and(|all| all.split_ascii_whitespace().any(|name| name == extension))
}
