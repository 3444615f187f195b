//! Objects that don't belong together.

use super::failure::{Failure, held};
use crate::api::{Kind, cl, kind};

pub fn diagnose(failure: &Failure) {
    match failure.status {
        cl::CL_INVALID_CONTEXT | cl::CL_INVALID_EVENT_WAIT_LIST => compare_contexts(failure),
        cl::CL_INVALID_DEVICE => check_devices(failure),
        _ => {}
    }
}

fn compare_contexts(failure: &Failure) {
    let mut first = None;
    for index in failure.function().handle_inputs() {
        let (parameter, handles) = failure.handles(index);
        for &handle in handles {
            let context = failure.context_of(handle, Kind::of(parameter));
            match first {
                _ if context == 0 => {}
                None => first = Some((handle, context)),
                Some((_, own)) if own == context => {}
                Some((other, own)) => return differ(failure, [handle, context, other, own]),
            }
        }
    }
}

/// Two objects, each with its context.
pub fn differ(failure: &Failure, objects: [u64; 4]) {
    let template = match objects[2] == objects[3] {
        true => "{:object} belongs to {:object}, not to {:object}",
        false => "{:object} belongs to {:object}, but {:object} belongs to {:object}",
    };
    failure.cause(template, &objects);
}

fn check_devices(failure: &Failure) {
    let context = failure.context();
    let own = failure.list(context, 0, cl::CL_CONTEXT_DEVICES);
    let mut first = 0;
    for index in failure.function().handle_inputs() {
        let (parameter, handles) = failure.handles(index);
        for &handle in handles
            .iter()
            .filter(|_| Kind::of(parameter) == kind::DEVICE)
        {
            let device = held(handle, kind::DEVICE);
            let platform = failure.number(device, cl::CL_DEVICE_PLATFORM);
            if platform == 0 {
                continue;
            }
            if !own.is_empty() && !own.contains(&device) {
                failure.cause(
                    "{:object} is not one of the devices of {:object}",
                    &[device, context],
                );
            }
            if first == 0 {
                first = device;
            } else if failure.number(first, cl::CL_DEVICE_PLATFORM) != platform {
                failure.cause(
                    "{:device} and {:device} are of different platforms",
                    &[first, device],
                );
            }
        }
    }
}
