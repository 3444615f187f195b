//! The queues that are timed, and their commands whose times are still to come.

use std::collections::VecDeque;

use clshim_format::Handle;

use super::harvest::{Batch, Pending};
use crate::host::Lock;
use crate::objects::{self, Object};

/// A backlog is collected at each multiple of this. It is best left for a wait, since NVIDIA's driver
/// answers more slowly while commands run.
const BACKLOG: usize = 1024;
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
    asked: Option<Asked>,
    batch: Batch,
}

struct Queues {
    live: Vec<Queue>,
    /// Released queues to which the shim added profiling, oldest first.
    retired: VecDeque<usize>,
    /// What released queues have left running.
    orphans: Vec<Batch>,
}

static QUEUES: Lock<Queues> = Lock::new(Queues {
    live: Vec::new(),
    retired: VecDeque::new(),
    orphans: Vec::new(),
});

impl Queues {
    fn position(&self, handle: usize) -> Option<usize> {
        self.live.iter().position(|it| it.batch.queue == handle)
    }

    #[inline(never)]
    fn find(&mut self, handle: usize) -> Option<&mut Queue> {
        let index = self.position(handle)?;
        self.live.get_mut(index)
    }
}

/// Forgets any queue that had this address.
pub fn forget(handle: usize) {
    retire(handle);
    let retired = &mut QUEUES.lock().retired;
    if let Some(index) = retired.iter().position(|retired| *retired == handle) {
        retired.swap_remove_front(index);
    }
}

pub fn insert(batch: Batch, asked: Option<Asked>) {
    QUEUES.lock().live.push(Queue { asked, batch });
}

/// The program has released the queue.
pub fn retire(handle: usize) {
    let queues = &mut *QUEUES.lock();
    let Some(index) = queues.position(handle) else {
        return;
    };
    let queue = queues.live.swap_remove(index);
    queues.orphans.push(queue.batch);
    if queue.asked.is_some() {
        if queues.retired.len() == RETIRED_KEPT {
            queues.retired.pop_front();
        }
        queues.retired.push_back(handle);
    }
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
    objects::find(queue).map(Object::name)
}

/// Says whether a harvest is due, or gives the command back if its queue is not timed.
pub fn add(handle: usize, pending: Pending) -> Result<bool, Pending> {
    let mut queues = QUEUES.lock();
    let Some(queue) = queues.find(handle) else {
        return Err(pending);
    };
    queue.batch.name = queue.batch.name.or_else(|| name_of(handle));
    queue.batch.pending.push_back(pending);
    Ok(queue.batch.pending.len().is_multiple_of(BACKLOG))
}

/// Takes the commands of one queue or of all, so that the driver can be asked without the lock.
pub fn take(handle: Option<usize>) -> Vec<Batch> {
    let queues = &mut *QUEUES.lock();
    let mut batches = std::mem::take(&mut queues.orphans);
    for Queue { batch, .. } in &mut queues.live {
        if handle.is_none_or(|handle| handle == batch.queue) && !batch.pending.is_empty() {
            let pending = std::mem::take(&mut batch.pending);
            batches.push(Batch { pending, ..*batch });
        }
    }
    batches
}

/// Gives the batch back if nothing of the program's is left to keep its context alive.
pub fn put_back(mut batch: Batch) -> Option<Batch> {
    let mut queues = QUEUES.lock();
    match queues.find(batch.queue) {
        Some(queue) if queue.batch.name == batch.name => {
            while let Some(newer) = queue.batch.pending.pop_front() {
                batch.pending.push_back(newer);
            }
            queue.batch = batch;
        }
        _ if batch.pending.is_empty() => {}
        _ if objects::find(batch.context).is_some_and(Object::is_held) => {
            queues.orphans.push(batch)
        }
        _ => return Some(batch),
    }
    None
}

/// Whether the shim has a reference to this event.
pub fn holds(event: usize) -> bool {
    let queues = QUEUES.lock();
    let batches = queues.live.iter().map(|queue| &queue.batch);
    let mut pending = batches.chain(&queues.orphans).flat_map(|it| &it.pending);
    pending.any(|pending| pending.event == event)
}
