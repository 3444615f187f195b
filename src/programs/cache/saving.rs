//! Picks the moment to fetch the binaries after a miss.
//!
//! Some drivers compile a kernel at its first launch, and freeze the binary at the first fetch. So
//! launches and waits are watched until the launches so far have completed, or the program is
//! released. Nothing is left for the exit, which may never come or find the driver gone.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clshim_cache::Digest;

use super::{Build, describe, store, tell};
use crate::abi::{Calls, Outcome};
use crate::api::{Function, address_mut, args, cl, id};
use crate::call::Call;
use crate::host::{Lock, peek, thread_number};
use crate::programs::program::Driver;
use crate::programs::{table, watch};

const WATCHED: [Function; 15] = [
    id::clEnqueueNDRangeKernel,
    id::clEnqueueTask,
    id::clFinish,
    id::clWaitForEvents,
    id::clGetEventInfo,
    id::clSetEventCallback,
    id::clEnqueueReadBuffer,
    id::clEnqueueReadBufferRect,
    id::clEnqueueReadImage,
    id::clEnqueueMapBuffer,
    id::clEnqueueMapImage,
    id::clEnqueueSVMMap,
    id::clEnqueueSVMMemcpy,
    id::clReleaseCommandQueue,
    id::clReleaseContext,
];

/// After this many launches and waits with nothing new, the application has settled into its work,
/// and the programs that it has not launched are saved as they are.
const SETTLED_CALLS: u32 = 1000;
/// The most launches of one program that are followed.
const MOST_LAUNCHES: usize = 64;

struct Unsaved {
    build: Build,
    key: Digest,
    milliseconds: u32,
    launches: Vec<Launch>,
}

/// The first launch of a kernel in some shape, for which a driver may compile.
struct Launch {
    shape: usize,
    /// The shim holds a reference to it.
    event: usize,
    thread: u32,
    /// A driver may hold the event's lock while it calls back, and the callback may be waiting for
    /// the thread that asks. So such an event is never asked about.
    has_callback: bool,
}

/// Whether the application will notice if a program or context outlives its last reference.
static HAS_DESTRUCTOR: AtomicBool = AtomicBool::new(false);

impl Drop for Unsaved {
    fn drop(&mut self) {
        for launch in &self.launches {
            // SAFETY: the reference is the shim's.
            unsafe { self.build.program.driver.clReleaseEvent(launch.event) };
        }
        count(&mut WAITING.lock(), -1);
    }
}

struct Waiting {
    list: Vec<Unsaved>,
    /// Includes those that a thread has taken off the list to look at.
    count: isize,
    calls_without_news: u32,
}

static WAITING: Lock<Waiting> = Lock::new(Waiting {
    list: Vec::new(),
    count: 0,
    calls_without_news: 0,
});

fn count(waiting: &mut Waiting, change: isize) {
    waiting.count += change;
    for function in WATCHED {
        watch(function, waiting.count > 0);
    }
}

pub fn wait_for(build: Build, key: Digest, milliseconds: u32) {
    let program = build.program.handle;
    let mut waiting = WAITING.lock();
    waiting.list.push(Unsaved {
        build,
        key,
        milliseconds,
        launches: Vec::new(),
    });
    waiting.calls_without_news = 0;
    count(&mut waiting, 1);
    drop(waiting);
    // The build's callback may have released it.
    if table::find(program).is_none() {
        save_due(Moment::Release(program));
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    /// The application has waited for the device, so this is not in a callback.
    Wait,
    /// Launches may have completed.
    Glance,
    /// The application can no longer reach this program.
    Release(usize),
    /// This program is about to be built again.
    Rebuild(usize),
}

impl Unsaved {
    fn is_candidate(&self, moment: Moment, has_settled: bool) -> bool {
        match moment {
            Moment::Wait | Moment::Glance => has_settled || !self.launches.is_empty(),
            Moment::Release(program) | Moment::Rebuild(program) => {
                program == self.build.program.handle
            }
        }
    }

    fn have_launches_ended(&self, moment: Moment, has_settled: bool) -> bool {
        self.launches.iter().all(|launch| {
            let (event, name) = ([launch.event], cl::CL_EVENT_COMMAND_EXECUTION_STATUS);
            let status = || (self.build.program.driver).number(id::clGetEventInfo, &event, name);
            // Another thread may be the driver's, in a callback.
            (moment == Moment::Wait || launch.thread == thread_number())
                && match launch.has_callback {
                    true => has_settled || moment != Moment::Glance,
                    false => status().unwrap_or(0) <= cl::CL_COMPLETE,
                }
        })
    }

    fn save(&self) {
        let program = &*self.build.program;
        // After another build has begun, the binaries are no longer those of this key.
        if let Some(_claim) = program.try_claim()
            && program.build_count() == self.build.number
            && store::is_writable()
        {
            match describe::entry(&self.build, self.milliseconds) {
                Ok(entry) => store::save(program, &self.key, &entry),
                Err(reason) => tell("skip", program, reason),
            }
        }
    }
}

pub fn save_due(moment: Moment) {
    let (mut waiting, mut candidates) = (WAITING.lock(), Vec::new());
    let has_settled = waiting.calls_without_news >= SETTLED_CALLS;
    for index in (0..waiting.list.len()).rev() {
        if waiting.list[index].is_candidate(moment, has_settled) {
            candidates.push(waiting.list.remove(index));
        }
    }
    drop(waiting);
    while let Some(unsaved) = candidates.pop() {
        let program = &unsaved.build.program;
        // A build with a callback may still be going on.
        let is_building = || program.is_building(&unsaved.build.targets);
        if unsaved.have_launches_ended(moment, has_settled) && !is_building() {
            unsaved.save();
        } else if HAS_DESTRUCTOR.load(Relaxed) && table::find(program.handle).is_none() {
            tell(
                "skip",
                program,
                "waiting would put off a destructor callback",
            );
        } else if !matches!(moment, Moment::Rebuild(_)) {
            WAITING.lock().list.push(unsaved);
        }
    }
}

/// Counts a launch or wait that is nothing new. True now and then, once the application has settled.
fn count_call() -> bool {
    let calls = &mut WAITING.lock().calls_without_news;
    *calls = calls.wrapping_add(1);
    calls.is_multiple_of(SETTLED_CALLS)
}

fn shape_of(call: &Call) -> usize {
    let mut shape = call.args.raw(1) as usize;
    if call.args.function() == id::clEnqueueNDRangeKernel {
        let asked = args::clEnqueueNDRangeKernel::of(call.args);
        // Without a local size, the driver picks one to suit the global size.
        let sizes = match asked.local_work_size {
            0 => asked.global_work_size,
            local => local,
        };
        for size in peek::items::<usize>(sizes, asked.work_dim.min(3) as usize) {
            shape = shape.wrapping_mul(0x0100_0193) ^ size;
        }
    }
    shape
}

/// The launches of the program, if it waits to be saved and none of them has this shape.
fn lacking(waiting: &mut Waiting, program: usize, shape: usize) -> Option<&mut Vec<Launch>> {
    let mut list = waiting.list.iter_mut();
    let launches = &mut list.find(|it| it.build.program.handle == program)?.launches;
    let is_new = launches.len() < MOST_LAUNCHES && launches.iter().all(|it| it.shape != shape);
    is_new.then_some(launches)
}

/// Whether the launch goes to one of Adreno's queues that store commands, which give no events.
fn is_recording(call: &Call) -> bool {
    let (queue, name) = ([call.args.raw(0) as usize], cl::CL_QUEUE_PROPERTIES);
    let flags = Driver(call.frame.route).number(id::clGetCommandQueueInfo, &queue, name);
    flags.unwrap_or(0) & cl::CL_QUEUE_RECORDABLE_QCOM != 0
}

pub fn launch(call: &Call) -> Outcome {
    let program = table::find_kernel(call.args.raw(1) as usize).map_or(0, |it| it.program);
    let shape = shape_of(call);
    let is_new = lacking(&mut WAITING.lock(), program, shape).is_some();
    if !is_new || is_recording(call) {
        // For an application that waits in no way that is watched.
        if count_call() {
            save_due(Moment::Glance);
        }
        return call.proceed();
    }
    let index = call.args.words().len() - 1;
    let (theirs, mut own) = (call.args.raw(index) as usize, 0_usize);
    let place = if theirs == 0 {
        address_mut(&mut own)
    } else {
        theirs
    };
    let driver = Driver(call.frame.route);
    // SAFETY: the last parameter takes the event, which the driver gives if it takes the launch.
    unsafe {
        let outcome = call.proceed_with(&[(index, place as u64)]);
        let event = peek::read(place).unwrap_or(0);
        if !outcome.is_ok() || event == 0 || theirs != 0 && !driver.clRetainEvent(event).is_ok() {
            return outcome;
        }
        let (thread, mut waiting) = (thread_number(), WAITING.lock());
        waiting.calls_without_news = 0;
        match lacking(&mut waiting, program, shape) {
            Some(launches) => launches.push(Launch {
                shape,
                event,
                thread,
                has_callback: false,
            }),
            None => {
                drop(waiting);
                driver.clReleaseEvent(event);
            }
        }
        outcome
    }
}

pub fn set_event_callback(call: &Call) -> Outcome {
    for unsaved in &mut WAITING.lock().list {
        for launch in &mut unsaved.launches {
            launch.has_callback |= launch.event == call.args.raw(0) as usize;
        }
    }
    call.proceed()
}

pub fn set_destructor(call: &Call) -> Outcome {
    HAS_DESTRUCTOR.store(true, Relaxed);
    call.proceed()
}

/// A call after which launches may have completed.
pub fn wait(call: &Call) -> Outcome {
    let outcome = call.proceed();
    let moment = match call.args.function() {
        id::clFinish | id::clWaitForEvents => Some(Moment::Wait),
        id::clReleaseCommandQueue | id::clReleaseContext => Some(Moment::Glance),
        id::clGetEventInfo => {
            let asked = args::clGetEventInfo::of(call.args);
            let is_complete = asked.param_name == cl::CL_EVENT_COMMAND_EXECUTION_STATUS
                && peek::read(asked.param_value) == Some(cl::CL_COMPLETE);
            is_complete.then_some(Moment::Glance)
        }
        _ => call.args.is_blocking().then_some(Moment::Wait),
    };
    if let Some(moment) = moment.filter(|_| outcome.is_ok()) {
        count_call();
        save_due(moment);
    }
    outcome
}
