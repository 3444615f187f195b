//! What the settings do to program builds: the cache, extra options, dump and replace. See docs/programs.md.
#![allow(non_upper_case_globals)]

mod build;
mod cache;
mod dump;
mod files;
mod lifetime;
mod program;
mod source;
mod table;

use crate::abi::Outcome;
use crate::api::{Function, id};
use crate::call::{Call, Stage, Watch};
use crate::host::{Once, settings};
use crate::os::Uncancellable;
use crate::policy::lookup;
pub use cache::queries::stored as stored_answer;
use cache::{queries, saving};

pub const STAGE: Stage = Stage::new(start, run);

static WATCH: Once<Watch> = Once::new();

const BUILDS: &[Function] = &[id::clBuildProgram, id::clCompileProgram];

/// What it takes to know each program's source for as long as the program lives.
const LIFETIMES: &[Function] = &[
    id::clCreateProgramWithSource,
    id::clCreateProgramWithIL,
    id::clRetainProgram,
    id::clReleaseProgram,
    id::clGetProgramInfo,
    id::clGetProgramBuildInfo,
    id::clCreateKernel,
    id::clCreateKernelsInProgram,
    id::clCloneKernel,
    id::clRetainKernel,
    id::clReleaseKernel,
    id::clGetExtensionFunctionAddress,
    id::clGetExtensionFunctionAddressForPlatform,
];

const FOR_THE_CACHE: &[Function] = &[
    id::clSetProgramSpecializationConstant,
    id::clLinkProgram,
    id::clGetKernelInfo,
    id::clGetKernelArgInfo,
    id::clSetContextDestructorCallback,
    id::clSetProgramReleaseCallback,
];

fn start(watch: Watch) {
    let settings = settings();
    let has_cache = cache::start();
    if has_cache {
        watch.add(FOR_THE_CACHE);
    }
    if has_cache || settings.dump.is_some() || settings.replace.is_some() {
        WATCH.get_or_make(|| watch);
        watch.add(LIFETIMES);
        watch.add(BUILDS);
        dump::start();
    } else if settings.build_options.is_some() {
        watch.add(BUILDS);
    }
}

fn watch(function: Function, is_watched: bool) {
    if let Some(watch) = WATCH.get() {
        watch.set(function, is_watched);
    }
}

fn run(call: &Call) -> Outcome {
    let _uncancellable = Uncancellable::begin();
    match call.args.function() {
        id::clCreateProgramWithSource
        | id::clCreateProgramWithIL
        | id::clCreateProgramWithILKHR => source::create_program(call),
        id::clBuildProgram | id::clCompileProgram => build::run(call),
        id::clRetainProgram | id::clRetainKernel => lifetime::retain(call),
        id::clReleaseProgram | id::clReleaseKernel => lifetime::release(call),
        id::clCreateKernel | id::clCreateKernelsInProgram => lifetime::create_kernels(call),
        id::clCloneKernel => lifetime::clone_kernel(call),
        id::clGetProgramInfo => lifetime::program_info(call),
        id::clGetProgramBuildInfo => lifetime::build_info(call),
        id::clSetProgramSpecializationConstant => build::set_constant(call),
        id::clLinkProgram => build::link(call),
        id::clGetKernelInfo | id::clGetKernelArgInfo => queries::kernel_info(call),
        id::clGetContextInfo => queries::context_info(call),
        id::clGetExtensionFunctionAddress | id::clGetExtensionFunctionAddressForPlatform => {
            lookup::intercept(call, watch_once_looked_up)
        }
        id::clEnqueueNDRangeKernel | id::clEnqueueTask => saving::launch(call),
        id::clSetEventCallback => saving::set_event_callback(call),
        id::clSetContextDestructorCallback | id::clSetProgramReleaseCallback => {
            saving::set_destructor(call)
        }
        _ => saving::wait(call),
    }
}

/// Watching an extension's function from the start would have every object tracked, and so take
/// launches off the idle path.
fn watch_once_looked_up(function: Function) -> bool {
    let is_wanted = function == id::clCreateProgramWithILKHR;
    if is_wanted {
        watch(function, true);
    }
    is_wanted
}
