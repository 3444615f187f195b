//! The queues that are timed, and their commands whose times are still to come.

use std::collections::VecDeque;

use clshim_format::Handle;

use super::harvest::{Batch, Pending};
use crate::host::Lock;
use crate::objects;

/// A program that never waits has its commands collected after every so many.
const HARVEST_EVERY: u32 = 256;
/// The events of a released queue can still be asked for times. So many such queues are remembered.
const RETIRED_KEPT: usize = 1024;

/// What the program asked for, where the shim added profiling.
#[derive(Clone)]
pub enum Asked {
    Flags,
    /// With its final zero. Empty for a null list.
    List(Vec<u64>),
}

struct Queue {
    handle: usize,
    asked: Option<Asked>,
    added: u32,
    batch: Batch,
}

struct Queues {
    live: Vec<Queue>,
    /// Released queues to which the shim added profiling, oldest first.
    retired: VecDeque<usize>,
    /// Our events that wait for a callback.
    awaited: VecDeque<usize>,
}

static QUEUES: Lock<Queues> = Lock::new(Queues {
    live: Vec::new(),
    retired: VecDeque::new(),
    awaited: VecDeque::new(),
});

impl Queues {
    fn find(&mut self, handle: usize) -> Option<&mut Queue> {
        self.live.iter_mut().find(|queue| queue.handle == handle)
    }
}

/// Forgets any queue that had this address.
pub fn forget(handle: usize) {
    let mut queues = QUEUES.lock();
    queues.retired.retain(|retired| *retired != handle);
    queues.live.retain(|queue| queue.handle != handle);
}

pub fn insert(handle: usize, device: usize, is_in_order: bool, asked: Option<Asked>) {
    let batch = Batch {
        queue: handle,
        name: None,
        device,
        is_in_order,
        pending: VecDeque::new(),
    };
    QUEUES.lock().live.push(Queue {
        handle,
        asked,
        added: 0,
        batch,
    });
}

/// Gives the commands that have not ended.
pub fn retire(handle: usize) -> Option<Batch> {
    let mut queues = QUEUES.lock();
    let index = queues.live.iter().position(|queue| queue.handle == handle);
    let queue = queues.live.swap_remove(index?);
    if queue.asked.is_some() {
        if queues.retired.len() == RETIRED_KEPT {
            queues.retired.pop_front();
        }
        queues.retired.push_back(handle);
    }
    Some(queue.batch)
}

pub fn is_timed(handle: usize) -> bool {
    QUEUES.lock().find(handle).is_some()
}

/// `None` unless the shim added profiling.
pub fn asked(handle: usize) -> Option<Asked> {
    let mut queues = QUEUES.lock();
    match queues.find(handle) {
        Some(queue) => queue.asked.clone(),
        None => queues.retired.contains(&handle).then_some(Asked::Flags),
    }
}

/// The program has switched profiling on or off itself.
pub fn hand_over(handle: usize) {
    if let Some(queue) = QUEUES.lock().find(handle) {
        queue.asked = None;
    }
}

fn name_of(queue: usize) -> Option<Handle> {
    objects::find(queue).map(objects::Object::name)
}

/// Says whether a harvest is due, or gives the command back if its queue is not timed.
pub fn add(handle: usize, pending: Pending) -> Result<bool, Pending> {
    let mut queues = QUEUES.lock();
    let Some(queue) = queues.find(handle) else {
        return Err(pending);
    };
    queue.batch.name = queue.batch.name.or_else(|| name_of(handle));
    queue.batch.pending.push_back(pending);
    queue.added = (queue.added + 1) % HARVEST_EVERY;
    Ok(queue.added == 0)
}

/// Takes the commands of one queue or of all, so that the driver can be asked without the lock.
pub fn take(handle: Option<usize>) -> Vec<Batch> {
    let mut queues = QUEUES.lock();
    let is_wanted = |queue: &&mut Queue| {
        handle.is_none_or(|handle| handle == queue.handle) && !queue.batch.pending.is_empty()
    };
    let take = |queue: &mut Queue| Batch {
        pending: std::mem::take(&mut queue.batch.pending),
        ..queue.batch
    };
    queues.live.iter_mut().filter(is_wanted).map(take).collect()
}

/// Gives the batch back if its queue was released meanwhile.
pub fn put_back(mut batch: Batch) -> Option<Batch> {
    let mut queues = QUEUES.lock();
    match queues.find(batch.queue) {
        Some(queue) if queue.batch.name == batch.name => {
            batch.pending.append(&mut queue.batch.pending);
            queue.batch = batch;
            None
        }
        _ => Some(batch),
    }
}

pub fn set_awaited(event: usize, is_awaited: bool) {
    let awaited = &mut QUEUES.lock().awaited;
    if is_awaited {
        awaited.push_back(event);
    } else if let Some(index) = awaited.iter().position(|awaited| *awaited == event) {
        awaited.remove(index);
    }
}

/// Whether the shim has a reference to this event.
pub fn holds(event: usize) -> bool {
    let queues = QUEUES.lock();
    let has_it = |queue: &Queue| {
        let mut newest_first = queue.batch.pending.iter().rev();
        newest_first.any(|pending| pending.event == event)
    };
    queues.live.iter().any(has_it) || queues.awaited.contains(&event)
}
