//! Stands in for the program's callbacks. `CLSHIM_CHECK` must know that the object which a callback
//! gets is alive while it runs, and `CLSHIM_SYNC=finish` must not block in one.
#![allow(non_upper_case_globals)]

use std::cell::Cell;

use clshim_settings::Synchronise;

use crate::abi::Outcome;
use crate::api::{Function, Kind, args, id, kind};
use crate::call::{Call, Stage, Watch};
use crate::host::settings;
use crate::objects::{self, Standing};

pub const STAGE: Stage = Stage::new(start, run);

/// Each with the index of its callback, which `user_data` follows. Destructor callbacks are not
/// here: their object is no longer valid.
const FUNCTIONS: [(Function, usize); 6] = [
    (id::clSetEventCallback, args::clSetEventCallback::PFN_NOTIFY),
    (id::clBuildProgram, args::clBuildProgram::PFN_NOTIFY),
    (id::clCompileProgram, args::clCompileProgram::PFN_NOTIFY),
    (id::clLinkProgram, args::clLinkProgram::PFN_NOTIFY),
    (id::clEnqueueSVMFree, args::clEnqueueSVMFree::PFN_FREE_FUNC),
    (
        id::clEnqueueSVMFreeARM,
        args::clEnqueueSVMFreeARM::PFN_FREE_FUNC,
    ),
];

type OnEvent = unsafe extern "system" fn(usize, i32, usize);
type OnBuild = unsafe extern "system" fn(usize, usize);
type OnFree = unsafe extern "system" fn(usize, u32, usize, usize);

/// The program's function, and its `user_data`.
type Callback = [usize; 2];

thread_local!(static IS_RUNNING: Cell<bool> = const { Cell::new(false) });

/// Whether this thread is in one of the program's callbacks.
pub fn is_running() -> bool {
    IS_RUNNING.get()
}

fn start(watch: Watch) {
    if settings().check.is_some() || settings().sync == Some(Synchronise::Finish) {
        for (function, _) in &FUNCTIONS {
            watch.set(*function, true);
        }
    }
}

fn run(call: &Call) -> Outcome {
    let function = call.args.function();
    let found = FUNCTIONS.iter().find(|(other, _)| *other == function);
    let Some(&(_, index)) = found.filter(|(_, index)| call.args.raw(*index) != 0) else {
        return call.proceed();
    };
    let callback: Callback = [index, index + 1].map(|index| call.args.raw(index) as usize);
    let callback = Box::into_raw(Box::new(callback));
    let (stand_in, is_called_once) = match function {
        id::clSetEventCallback => (on_event as OnEvent as usize, true),
        id::clEnqueueSVMFree | id::clEnqueueSVMFreeARM => (on_free as OnFree as usize, true),
        // Drivers differ in whether a failed build calls back, so its box is never freed.
        _ => (on_build as OnBuild as usize, false),
    };
    let changes = [(index, stand_in as u64), (index + 1, callback as u64)];
    // SAFETY: the stand-in has the callback's signature. After a failure the driver won't call it.
    unsafe {
        let outcome = call.proceed_with(&changes);
        if is_called_once && !outcome.is_ok() {
            drop(Box::from_raw(callback));
        }
        // The callback may have released the new program before it could be counted.
        if function == id::clLinkProgram {
            objects::search(outcome.value).inspect(|program| program.doubt());
        }
        outcome
    }
}

/// A link may call back before it has returned its program, so the handle can be new.
#[inline(never)]
fn around(handle: usize, kind: Kind, callback: &dyn Fn()) {
    let hold = || {
        let object = (handle != 0).then(|| objects::meet(handle, kind, 0, Standing::UNKNOWN));
        object.inspect(|object| {
            object.hold();
            if kind == kind::PROGRAM && !object.is_held() {
                object.doubt();
            } else if !object.is_valid() {
                object.lend();
            }
        })
    };
    let held = std::panic::catch_unwind(hold);
    let was_running = IS_RUNNING.replace(true);
    callback();
    IS_RUNNING.set(was_running);
    if let Ok(Some(object)) = held {
        object.let_go();
    }
}

unsafe extern "system" fn on_event(event: usize, status: i32, callback: usize) {
    // SAFETY: `run` boxed a callback of this type, and the driver calls it once.
    unsafe {
        let [function, data] = *Box::from_raw(callback as *mut Callback);
        let function = std::mem::transmute::<usize, OnEvent>(function);
        around(event, kind::EVENT, &|| function(event, status, data));
    }
}

unsafe extern "system" fn on_free(queue: usize, count: u32, pointers: usize, callback: usize) {
    // SAFETY: `run` boxed a callback of this type, and the driver calls it once.
    unsafe {
        let [function, data] = *Box::from_raw(callback as *mut Callback);
        let function = std::mem::transmute::<usize, OnFree>(function);
        around(queue, kind::QUEUE, &|| {
            function(queue, count, pointers, data)
        });
    }
}

unsafe extern "system" fn on_build(program: usize, callback: usize) {
    // SAFETY: `run` leaked a callback of this type.
    unsafe {
        let [function, data] = *(callback as *const Callback);
        let function = std::mem::transmute::<usize, OnBuild>(function);
        around(program, kind::PROGRAM, &|| function(program, data));
    }
}
