//! What is not there: a driver, a function or an optional feature.

use super::failure::{Failure, find};
use super::history;
use super::text::version;
use crate::abi::Source;
use crate::api::cl;
use crate::discovery;
use crate::driver::{clml, handle_of};
use crate::host::settings;

pub fn diagnose_absence(failure: &Failure) {
    match failure.source {
        Source::Missing | Source::NoEquivalent => missing_function(failure),
        Source::NoDriver => no_driver(failure),
        _ if failure.status == cl::CL_PLATFORM_NOT_FOUND_KHR => no_driver(failure),
        _ => {}
    }
}

#[inline(never)]
fn no_driver(failure: &Failure) {
    let Some(found) = discovery::found() else {
        return;
    };
    if !found.drivers.is_empty() {
        if failure.source == Source::Shim
            && (settings().platform.is_some() || settings().device.is_some())
        {
            failure.state("CLSHIM_PLATFORM or CLSHIM_DEVICE hides every platform");
        }
        return;
    }
    failure.state(match found.fates.is_empty() {
        true => "no driver is registered, and there was no library to try",
        false => "no driver was found among these candidates:",
    });
    for fate in &found.fates {
        failure
            .with(format!("{fate}").as_bytes())
            .note("  {:text}", &[]);
    }
    failure.note(
        "try: `clshim doctor`, or CLSHIM_DRIVER with the path of a driver",
        &[],
    );
}

fn missing_function(failure: &Failure) {
    let function = failure.function();
    if let Some(absence) = clml::absence(failure.route, function) {
        return missing_operator(failure, absence);
    }
    failure
        .with(function.name().as_bytes())
        .state("the driver doesn't have {:text}");
    match (function.extension(), function.facts().since) {
        (Some(extension), _) => failure
            .with(extension.as_bytes())
            .append(", which belongs to {:text}", &[]),
        (None, since) => failure.append(", which came with OpenCL {:version}", &[since.into()]),
    }
    let known = find(handle_of(failure.args) as u64).map_or(0, |object| object.platform() as u64);
    let platform = if known == 0 {
        failure.number(failure.device(), cl::CL_DEVICE_PLATFORM)
    } else {
        known
    };
    if platform != 0 {
        failure.with(failure.text(platform, 0, cl::CL_PLATFORM_NAME));
        failure.with(failure.text(platform, 0, cl::CL_PLATFORM_VERSION));
        failure.note("platform \"{:text}\" is {:text}", &[]);
    }
    if failure.source == Source::NoEquivalent {
        failure.note(
            "the function that stands in for it can't take these arguments",
            &[],
        );
    }
}

fn missing_operator(failure: &Failure, absence: clml::Absence) {
    failure.cause(
        "the call goes to the driver's CLML {:version}, and this function came with {:version}",
        &[absence.in_use, absence.first_with_it],
    );
    let is_limited = |newest: clshim_settings::Version| {
        u64::from(newest.major) * 10 + u64::from(newest.minor) < absence.first_with_it
    };
    match absence.on_offer {
        Some(newest) => failure.note(
            "try: ask for CLML {:version}, which the driver has",
            &[newest],
        ),
        None if settings().clml_version.is_some_and(is_limited) => {
            failure.note("CLSHIM_CLML_VERSION is set below that", &[]);
        }
        None => {}
    }
}

/// A part of functions' names, and the query whose answer is 0 or empty if the device lacks them.
const FEATURES: [(&str, u32); 7] = [
    ("SVM", cl::CL_DEVICE_SVM_CAPABILITIES),
    ("Pipe", cl::CL_DEVICE_PIPE_SUPPORT),
    ("Image", cl::CL_DEVICE_IMAGE_SUPPORT),
    ("Sampler", cl::CL_DEVICE_IMAGE_SUPPORT),
    ("WithIL", cl::CL_DEVICE_IL_VERSION),
    ("Specialization", cl::CL_DEVICE_IL_VERSION),
    ("DefaultDevice", cl::CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES),
];

pub fn diagnose_features(failure: &Failure) {
    match failure.status {
        cl::CL_INVALID_QUEUE_PROPERTIES | cl::CL_INVALID_VALUE
            if failure.is_any("CreateCommandQueue") =>
        {
            check_queue(failure)
        }
        cl::CL_INVALID_OPERATION | cl::CL_SUCCESS if failure.function().has_slot() => {
            check_function(failure)
        }
        _ => {}
    }
}

fn check_function(failure: &Failure) {
    let (devices, since) = (failure.devices(), failure.function().facts().since.into());
    let is_zero = |device: &u64, query| {
        let answer = failure.answer(*device, 0, query);
        !answer.is_empty() && answer.iter().all(|byte| *byte == 0)
    };
    let Some(&first) = devices.first() else {
        return;
    };
    for (part, query) in FEATURES {
        if failure.is_any(part) && devices.iter().all(|device| is_zero(device, query)) {
            failure.cause(
                "{:device} lacks this optional feature ({:enum})",
                &[first, query.into()],
            );
        }
    }
    let version_of = |device: &u64| version(failure.text(*device, 0, cl::CL_DEVICE_VERSION));
    if devices
        .iter()
        .all(|device| (10..since).contains(&version_of(device)))
    {
        failure.cause(
            "{:device} is OpenCL {:version}, and this function came with {:version}",
            &[first, version_of(&first), since],
        );
    }
}

fn check_queue(failure: &Failure) {
    let (flags, device) = (history::queue_flags(failure.args), failure.object("device"));
    let (asked, query) = match flags & cl::CL_QUEUE_ON_DEVICE {
        0 => (flags, cl::CL_DEVICE_QUEUE_ON_HOST_PROPERTIES),
        _ => (
            cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
            cl::CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,
        ),
    };
    match failure
        .try_number(device, 0, query)
        .map_or(0, |supported| asked & !supported)
    {
        0 => {}
        _ if asked != flags => failure.cause("{:device} has no queues on the device", &[device]),
        lacking => failure.cause(
            "{:device} lacks the queue properties {:queue}",
            &[device, lacking],
        ),
    }
}
