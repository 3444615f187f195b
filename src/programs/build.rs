//! `clBuildProgram` and `clCompileProgram`, whose first four parameters are the same, as are their
//! last two.

use std::sync::Arc;

use super::cache::saving::{self, Moment};
use super::cache::{self, Build, Plan, StandIn};
use super::program::Program;
use super::table::{self, Record};
use super::{dump, watch};
use crate::abi::{Calls, Outcome, Source};
use crate::api::{args, cl, id};
use crate::call::Call;
use crate::host::{peek, settings};

/// The final options, with their terminator. Empty for none, and `None` if they can't be read.
fn final_options(own: usize) -> Option<Vec<u8>> {
    let mut options = match (own, &settings().build_options) {
        (0, None) => return Some(Vec::new()),
        (0, _) => Vec::new(),
        _ => peek::text(own, usize::MAX)?.to_vec(),
    };
    if let Some(extra) = &settings().build_options {
        if !options.is_empty() {
            options.push(b' ');
        }
        options.extend_from_slice(extra.0.as_bytes());
    }
    options.push(0);
    Some(options)
}

fn proceed(call: &Call, options: &[u8]) -> Outcome {
    let options = cache::options_argument(options);
    // SAFETY: the options are null, or text that outlives the call.
    unsafe { call.proceed_with(&[(args::clBuildProgram::OPTIONS, options as u64)]) }
}

pub fn run(call: &Call) -> Outcome {
    let asked = args::clBuildProgram::of(call.args);
    let Some(options) = final_options(asked.options) else {
        return call.proceed();
    };
    let Some(Record { program, .. }) = table::find(asked.program) else {
        if cache::is_on() {
            log::info!("cache bypass for a program that is not from source or IL");
        }
        return proceed(call, &options);
    };
    let log = dump::write_options(&program, options.strip_suffix(&[0]).unwrap_or_default());
    let owe_log = || table::change(asked.program, &mut |it| it.owed_log.clone_from(&log));
    owe_log();
    let outcome = match cache::is_on() {
        true => run_with_cache(call, &program, &options),
        false => proceed(call, &options),
    };
    owe_log();
    dump::write_log(asked.program);
    outcome
}

/// The devices to build for. `None` unless the call is well formed, and lists them in the order of
/// `devices`: drivers differ on the order of the binaries otherwise.
fn targets(call: &Call, devices: &[usize]) -> Option<Vec<usize>> {
    let asked = args::clBuildProgram::of(call.args);
    let (count, mut targets) = (asked.num_devices as usize, Vec::new());
    let mut listed = peek::items::<usize>(asked.device_list, count).peekable();
    for device in devices {
        if asked.device_list == 0 || listed.next_if_eq(device).is_some() {
            targets.push(*device);
        }
    }
    let has_stray_data = matches!(*call.args.words(), [.., 0, data] if data != 0);
    let is_whole = match asked.device_list {
        0 => count == 0,
        _ => count == targets.len(),
    };
    (is_whole && !has_stray_data && !targets.is_empty()).then_some(targets)
}

fn run_with_cache(call: &Call, program: &Arc<Program>, options: &[u8]) -> Outcome {
    let handle = program.handle;
    saving::save_due(Moment::Rebuild(handle));
    let claim = program.claim();
    let Some(record) = table::find(handle) else {
        drop(claim);
        return proceed(call, options);
    };
    let (number, devices) = (program.count_build(), program.devices());
    let listed = targets(call, &devices);
    let targets = listed.clone().unwrap_or_else(|| devices.clone());
    let has_kernels = record.kernels != 0;
    // Whether this build leaves nothing of the earlier ones, for the driver or the cache to keep.
    let is_fresh =
        listed.is_some() && !has_kernels && record.built_for.iter().all(|it| targets.contains(it));
    table::change(handle, &mut |record| {
        record.built_for.retain(|it| !targets.contains(it));
        record.built_for.extend_from_slice(&targets);
    });

    let plan = if call.args.function() == id::clCompileProgram {
        cache::bypass(program, "it is compiled and linked in separate steps")
    } else if listed.is_none() {
        cache::bypass(
            program,
            "the arguments are invalid, or its devices out of order",
        )
    } else if !is_fresh || program.is_building(&record.built_for) {
        cache::bypass(program, "an earlier build is still in use")
    } else if program.source.is_il && targets.len() != devices.len() {
        // Its constants may have changed by the time that a later build needs this one done.
        cache::bypass(program, "it is IL, built for only some of its devices")
    } else {
        let build = Build {
            program: program.clone(),
            number,
            devices,
            targets,
            options: options.to_vec(),
        };
        cache::plan(build, &record.constants)
    };

    let earlier = record.stand_in;
    if let Plan::Hit(stand_in) = plan {
        if stand_in.binary.holds_context {
            watch(id::clGetContextInfo, true);
        }
        table::set_stand_in(handle, Some(stand_in));
        drop((claim, earlier));
        return notify(call);
    }
    let unfinished = earlier.as_ref().filter(|_| !is_fresh);
    let kernel = unfinished.map_or(0, |it| it.build_source(has_kernels));
    table::set_stand_in(handle, None);
    drop(claim);

    let outcome = proceed(call, options);
    if kernel != 0 {
        // SAFETY: it was made above, for the driver to find attached.
        unsafe { program.driver.clReleaseKernel(kernel) };
    }
    // A build that the driver refused to begin leaves the last one in force.
    let has_begun =
        |it: &StandIn| program.build_status(it.build.targets[0]) == Some(cl::CL_BUILD_ERROR);
    match (outcome.is_ok(), plan, earlier) {
        (true, Plan::Miss(miss), _) => cache::after_build(*miss),
        (false, _, Some(earlier)) if has_kernels || is_fresh && !has_begun(&earlier) => {
            table::set_stand_in(handle, Some(earlier));
        }
        _ => {}
    }
    outcome
}

/// Ends a build that the driver never saw.
fn notify(call: &Call) -> Outcome {
    let asked = args::clBuildProgram::of(call.args);
    // SAFETY: the application passed null, or a function of this type to be called with these.
    unsafe {
        let callback: Option<unsafe extern "system" fn(usize, usize)> =
            std::mem::transmute(asked.pfn_notify);
        if let Some(callback) = callback {
            callback(asked.program, asked.user_data);
        }
    }
    Outcome::new(cl::CL_SUCCESS, Source::Driver)
}

/// Notes a specialisation constant. They count for the key in the order in which they were set.
pub fn set_constant(call: &Call) -> Outcome {
    let (asked, outcome) = (
        args::clSetProgramSpecializationConstant::of(call.args),
        call.proceed(),
    );
    if outcome.is_ok() {
        let value = peek::bytes(asked.spec_value, asked.spec_size).unwrap_or_default();
        table::change(asked.program, &mut |record| {
            clshim_cache::push_field(&mut record.constants, &asked.spec_id.to_le_bytes());
            clshim_cache::push_field(&mut record.constants, value);
        });
    }
    outcome
}

/// Some drivers link programs that are already executable, so those must really be built.
pub fn link(call: &Call) -> Outcome {
    let asked = args::clLinkProgram::of(call.args);
    for input in peek::items(asked.input_programs, asked.num_input_programs as usize) {
        if let Some(stand_in) = table::stand_in(input) {
            stand_in.build_source(false);
        }
    }
    call.proceed()
}
