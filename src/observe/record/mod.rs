//! `CLSHIM_RECORD`: every call in a file that outlives a crash.

mod claim;
mod store;

use std::io;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use clshim_format::recording::BlockWriter;
use clshim_format::recording::layout::Progress;

use super::{THREADS, lanes};
use crate::call::Watch;
use crate::host::{Lock, at_exit, fork_count, say, settings};
use crate::objects::labels;
use crate::os::Uncancellable;
pub use claim::note_load_time;
use store::Store;

static IS_ON: AtomicBool = AtomicBool::new(false);
/// The file, with the fork count of the process that it belongs to.
static STORE: Lock<Option<(u32, Store)>> = Lock::new(None);
/// The last label that the file has.
static STORED_NAMES: AtomicU32 = AtomicU32::new(0);

pub fn start(watch: Watch) -> bool {
    IS_ON.store(settings().record.is_some(), Relaxed);
    watch.add_where(&|_| is_on());
    is_on()
}

#[inline(always)]
pub fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// Works on this process's file, which is made when first needed. An error ends the recording.
#[inline(never)]
fn with_store(work: &mut dyn FnMut(&mut Store) -> io::Result<()>) -> bool {
    let _uncancellable = Uncancellable::begin();
    let mut guard = STORE.lock();
    if !is_on() {
        return false;
    }
    let store = match &mut *guard {
        Some((owner, store)) if *owner == fork_count() => Ok(store),
        place => Store::create().map(|store| {
            at_exit(finish);
            &mut place.insert((fork_count(), store)).1
        }),
    };
    let result = store.and_then(|store| {
        let result = store.add_names().and_then(|()| work(store));
        STORED_NAMES.store(store.last_name(), Release);
        result.map_err(|error| store.stop(&error))
    });
    IS_ON.store(result.is_ok(), Relaxed);
    drop(guard);
    result
        .map_err(|problem| say!("CLSHIM_RECORD: {problem}; recording is off"))
        .is_ok()
}

/// A new lane, and whether many more can follow. If there is none, the call is counted as lost.
pub fn new_lane() -> Option<(BlockWriter<'static>, bool)> {
    let mut lane = None;
    with_store(&mut |store| store.new_lane().map(|new| lane = new));
    lane
}

/// Copies a full lane. False if the recording has ended.
pub fn store_calls(lane: &mut BlockWriter) -> bool {
    lane.seal();
    with_store(&mut |store| store.add_calls(lane.bytes()))
}

/// Runs after each call, before the program can use an object that it named.
#[inline(always)]
pub fn store_new_names() {
    if labels::last() != STORED_NAMES.load(Acquire) && is_on() {
        with_store(&mut |_| Ok(()));
    }
}

/// Calls that come later still are recorded too.
fn finish() {
    THREADS.with(|thread| lanes::give_back(thread.lane.take()));
    lanes::seal_free();
    with_store(&mut |store| store.mark(Progress::EXITED));
}
