//! Listens in on the callbacks of contexts and builds, which is the only way to get a driver's own
//! messages and the end of an asynchronous build. The program's callback still gets every call.
//!
//! This stage comes after the observers, so that they show the program's own arguments.

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicUsize};

use super::failure::{Failure, held};
use super::{build_logs, history, report};
use crate::abi::{Calls, Outcome, Source};
use crate::api::{Arguments, Function, MOST_PARAMETERS, address, args, cl, id, kind};
use crate::call::{Call, Stage, Watch};
use crate::driver::Route;
use crate::host::{Arena, Lock, caller, peek, settings};
use crate::observe;
use crate::os::ErrorState;

pub const STAGE: Stage = Stage::new(start, run);

/// The program's callbacks and their data. A driver may call back at any time, so they stay. The
/// driver's data is an index here, and a context's note is that index too.
static LISTENERS: Arena<[AtomicUsize; 2]> = Arena::new();

/// The newest messages that no report has shown, each with its listener.
static MESSAGES: Lock<Vec<(usize, Vec<u8>)>> = Lock::new(Vec::new());
const MOST_MESSAGES: usize = 8;
const LONGEST_MESSAGE: usize = 1000;

/// A build that waits for its call to return, for its callback, or for both.
struct Build {
    listener: usize,
    function: Function,
    route: Route,
    /// The address of its call's frame, or 0 once that has returned.
    frame: usize,
    /// The diagnosis made in the callback, which is empty if the build succeeded.
    findings: Option<Vec<u8>>,
    options: Vec<u8>,
    call: String,
    caller: usize,
}

static BUILDS: Lock<Vec<Build>> = Lock::new(Vec::new());

thread_local!(static IS_MUTED: Cell<bool> = const { Cell::new(false) });

/// Makes a call of the shim's own. What the driver has to say about it is not for the program.
pub fn muted(call: &dyn Fn() -> Outcome) -> Outcome {
    let outer = IS_MUTED.replace(true);
    let outcome = call();
    IS_MUTED.set(outer);
    outcome
}

pub fn is_build(function: Function) -> bool {
    [id::clBuildProgram, id::clCompileProgram, id::clLinkProgram].contains(&function)
}

fn start(watch: Watch) {
    if settings().errors.is_some() {
        watch.add_where(&is_build);
        watch.add(&[id::clCreateContext, id::clCreateContextFromType]);
    }
}

fn add_listener(callback: u64, data: u64) -> usize {
    static LAST: AtomicU32 = AtomicU32::new(0);
    let index = LAST.fetch_add(1, Relaxed) + 1;
    if callback != 0 {
        let listener = LISTENERS.get_or_grow(index);
        listener[1].store(data as usize, Relaxed);
        listener[0].store(callback as usize, Release);
    }
    index as usize
}

/// The program's callback, which may be 0, and its data.
fn listener_at(index: usize) -> (usize, usize) {
    let load = |[callback, data]: &[AtomicUsize; 2]| (callback.load(Acquire), data.load(Relaxed));
    LISTENERS.get(index as u32).map_or((0, 0), load)
}

fn run(call: &Call) -> Outcome {
    let (args, facts) = (call.args, call.args.function().facts());
    // The callback and its data come last, but for `errcode_ret`.
    let index = args.words().len() - if facts.returns_status { 2 } else { 3 };
    let (callback, data) = (args.raw(index), args.raw(index + 1));
    let is_build = is_build(args.function());
    // A callback would make a build asynchronous. Data without one is the program's mistake.
    if callback == 0 && (is_build || data != 0) {
        return call.proceed();
    }
    let listener = add_listener(callback, data);
    let own = if is_build {
        let (frame, caller) = (address(call.frame), caller::address(call.frame.caller));
        add_build(args, call.frame.route, listener, frame, caller);
        on_build as *const ()
    } else {
        on_message as *const ()
    };
    // SAFETY: each of the two has the type of its function's callback, and takes a listener.
    let outcome =
        unsafe { call.proceed_with(&[(index, own as u64), (index + 1, listener as u64)]) };
    if !is_build {
        history::set_note(outcome.value as u64, listener as u64);
    }
    outcome
}

/// Does the shim's part of a callback, which leaves no trace on the driver's thread.
fn unnoticed(work: &dyn Fn()) {
    let errors = ErrorState::of_this_thread();
    let error_number = errors.get();
    let _ = catch_unwind(AssertUnwindSafe(work));
    errors.set(error_number);
}

unsafe extern "system" fn on_message(
    text: usize,
    detail: *const c_void,
    size: usize,
    listener: usize,
) {
    if IS_MUTED.get() {
        return;
    }
    unnoticed(&|| {
        let text = peek::text(text, LONGEST_MESSAGE).unwrap_or_default();
        let mut messages = MESSAGES.lock();
        if messages.len() == MOST_MESSAGES {
            messages.remove(0);
        }
        messages.push((listener, text.into()));
    });
    let (callback, data) = listener_at(listener);
    type Notify = Option<unsafe extern "system" fn(usize, *const c_void, usize, usize)>;
    // SAFETY: the program gave it as this context's callback, or gave null.
    unsafe {
        if let Some(callback) = std::mem::transmute::<usize, Notify>(callback) {
            callback(text, detail, size, data);
        }
    }
}

/// Takes the oldest message of the context that has not been shown.
pub fn take_message(listener: u64) -> Option<Vec<u8>> {
    let mut messages = MESSAGES.lock();
    let place = messages
        .iter()
        .position(|(owner, _)| *owner as u64 == listener)?;
    Some(messages.remove(place).1)
}

#[inline(never)]
fn add_build(args: Arguments, route: Route, listener: usize, frame: usize, caller: usize) {
    let failure = Failure::new(args, route, Outcome::MISSING);
    let build = Build {
        listener,
        function: args.function(),
        route,
        frame,
        findings: None,
        options: failure.string("options").into(),
        call: observe::call_text(args),
        caller,
    };
    BUILDS.lock().push(build);
}

unsafe extern "system" fn on_build(program: usize, listener: usize) {
    // First, since the program's callback may release the program.
    unnoticed(&|| examine_ended_build(program as u64, listener));
    let (callback, data) = listener_at(listener);
    type Notify = Option<unsafe extern "system" fn(usize, usize)>;
    // SAFETY: the program gave it as this build's callback, or it is null.
    unsafe {
        if let Some(callback) = std::mem::transmute::<usize, Notify>(callback) {
            callback(program, data);
        }
    }
}

/// Changes a build, and takes it from the list if `change` says so.
#[inline(never)]
fn with_build(
    is_wanted: &dyn Fn(&Build) -> bool,
    change: &mut dyn FnMut(&mut Build) -> bool,
) -> Option<Build> {
    let mut builds = BUILDS.lock();
    let place = builds.iter().position(is_wanted)?;
    change(&mut builds[place]).then(|| builds.swap_remove(place))
}

fn examine_ended_build(program: u64, listener: usize) {
    let is_own = |build: &Build| build.listener == listener;
    let mut facts = None;
    with_build(&is_own, &mut |build| {
        facts = Some((
            build.function,
            build.route,
            build.options.clone(),
            build.frame,
        ));
        false
    });
    let Some((function, route, options, frame)) = facts else {
        return;
    };
    // A driver also calls back about a call that it refuses, with the handle that it was given.
    let is_alive = frame == 0 || function == id::clLinkProgram || held(program, kind::PROGRAM) != 0;
    let failure = ended(function, route);
    build_logs::describe(&failure, if is_alive { program } else { 0 }, &options);
    let mut findings = Some(failure.findings.take());
    let returned = with_build(&is_own, &mut |build| {
        build.findings = findings.take();
        build.frame == 0
    });
    if let Some(build) = returned {
        report_asynchronous(build);
    }
}

/// A build that failed after its call had succeeded.
fn ended(function: Function, route: Route) -> Failure<'static> {
    let status = match function {
        id::clBuildProgram => cl::CL_BUILD_PROGRAM_FAILURE,
        id::clCompileProgram => cl::CL_COMPILE_PROGRAM_FAILURE,
        _ => cl::CL_LINK_PROGRAM_FAILURE,
    };
    Failure::new(
        Arguments::new(function, &[0; MOST_PARAMETERS]),
        route,
        Outcome::new(status, Source::Driver),
    )
}

fn report_asynchronous(build: Build) {
    if let Some(findings) = build.findings.filter(|findings| !findings.is_empty()) {
        let failure = ended(build.function, build.route);
        failure.state("the call succeeded, and the build then failed asynchronously");
        failure.write(&findings);
        report::print(&failure, &build.call, build.caller);
    }
}

/// A build's call has returned. If it failed, gives what was found in its callback.
#[inline(never)]
pub fn build_returned(frame: usize, is_accepted: bool) -> Vec<u8> {
    let over = with_build(&|build| build.frame == frame, &mut |build| {
        build.frame = 0;
        build.findings.is_some() || !is_accepted
    });
    match over {
        Some(build) if is_accepted => report_asynchronous(build),
        Some(build) => return build.findings.unwrap_or_default(),
        None => {}
    }
    Vec::new()
}

/// Some drivers return no program from a link that fails, and only a callback gets to see the log.
/// So this links again with one.
pub fn link_again(failure: &Failure) -> Vec<u8> {
    let (listener, frame) = (add_listener(0, 0), address(failure));
    add_build(failure.args, failure.route, listener, frame, 0);
    let changes = [
        (
            args::clLinkProgram::PFN_NOTIFY,
            on_build as *const () as u64,
        ),
        (args::clLinkProgram::USER_DATA, listener as u64),
        (args::clLinkProgram::ERRCODE_RET, 0),
    ];
    // SAFETY: the driver has just taken these arguments, and the new program is the shim's own.
    unsafe {
        let program = failure.args.with(&changes, |args| failure.call(args)).value;
        if program != 0 {
            failure.clReleaseProgram(program);
        }
    }
    build_returned(frame, false)
}
