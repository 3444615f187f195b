//! What a later diagnosis needs from calls that succeed: which of a kernel's arguments are set, and
//! which kernels a queue was given since it was last seen to be sound.
//!
//! An object's note holds: for a kernel, a bit for each argument that is set; for a queue, the index
//! of its [`Queue`]; for an event, that index above the epoch of its command; for a context, its
//! listener in `callbacks`. A loop that repeats the same calls only reads them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use super::failure::{find, held};
use crate::api::{Arguments, cl, id, kind};
use crate::host::{Lock, peek};
use crate::objects::{self, Object};

/// Arguments from this index on are not followed.
pub const FOLLOWED_ARGUMENTS: u64 = 64;

#[inline(always)]
pub fn argument_was_set(kernel: u64, index: u32) {
    if let Some(kernel) = objects::find(kernel as usize) {
        let bit = 1_u64.checked_shl(index).unwrap_or(0);
        if kernel.note.load(Relaxed) & bit != bit {
            kernel.note.fetch_or(bit, Relaxed);
        }
    }
}

#[inline(never)]
pub fn note_of(handle: u64) -> u64 {
    find(handle).map_or(0, |object| object.note.load(Relaxed))
}

#[inline(never)]
pub fn set_note(handle: u64, note: u64) {
    if let Some(object) = find(handle) {
        object.note.store(note, Relaxed);
    }
}

/// Commands are grouped in epochs, which end where something waits or may wait. An event's note has
/// room for this many bits of one, which no process will use up.
const EPOCH_BITS: u32 = 44;
const EPOCH_MASK: u64 = (1 << EPOCH_BITS) - 1;

#[repr(align(128))]
pub struct Queue {
    handle: AtomicU64,
    /// Its context's note, which is never used again, as an address is.
    context: AtomicU64,
    is_in_order: AtomicBool,
    epoch: AtomicU64,
    /// The commands of earlier epochs are known to have completed well.
    sound_before: AtomicU64,
    /// The last epoch with a kernel for which `launches` had no room.
    overflow: AtomicU64,
    /// Each is a kernel's label above the epoch of its last launch.
    launches: [AtomicU64; 64],
}

/// Entry 0 stands for none. Only the pages that are used take memory.
// SAFETY: atomics may be all zeros.
static QUEUES: [Queue; 4096] = unsafe { std::mem::zeroed() };
static LAST_QUEUE: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
fn queue_at(index: u64) -> Option<&'static Queue> {
    QUEUES.get(index as usize).filter(|_| index != 0)
}

#[inline(always)]
fn queue_of(object: Option<&Object>) -> Option<&'static Queue> {
    queue_at(
        object
            .filter(|object| object.kind() == kind::QUEUE)?
            .note
            .load(Relaxed),
    )
}

#[inline(never)]
pub fn queue(handle: u64) -> Option<&'static Queue> {
    queue_of(objects::find(handle as usize))
}

#[inline(always)]
pub fn was_launched(queue: u64, kernel: u64) {
    if let Some(queue) = queue_of(objects::find(queue as usize)) {
        queue.was_given(objects::find(kernel as usize).map_or(0, Object::label));
    }
}

/// The queue of an event's command, and the command's epoch.
#[inline(never)]
pub fn origin(event: u64) -> Option<(&'static Queue, u64)> {
    let note = find(event)
        .filter(|object| object.kind() == kind::EVENT)?
        .note
        .load(Relaxed);
    Some((queue_at(note >> EPOCH_BITS)?, note & EPOCH_MASK))
}

/// Gives a new queue an entry, unless all are in use. A few released queues are remembered, since
/// their kernels may still run.
fn claim(handle: u64) -> Option<&'static Queue> {
    const KEPT: usize = 32;
    static HAND: Lock<usize> = Lock::new(0);
    let (mut hand, last) = (HAND.lock(), LAST_QUEUE.load(Relaxed));
    let mut index = last + 1;
    for _ in 0..if last < KEPT { 0 } else { last } {
        *hand = *hand % last + 1;
        let owner = QUEUES.get(*hand)?.handle.load(Relaxed);
        if held(owner, kind::QUEUE) == 0 || note_of(owner) != *hand as u64 {
            index = *hand;
            break;
        }
    }
    let queue = QUEUES.get(index)?;
    queue.handle.store(handle, Relaxed);
    set_note(handle, index as u64);
    LAST_QUEUE.store(last.max(index), Relaxed);
    Some(queue)
}

/// The flags of a call that creates a queue.
#[inline(never)]
pub fn queue_flags(args: Arguments) -> u64 {
    if args.function() == id::clCreateCommandQueue {
        return args.raw(2);
    }
    let mut properties = peek::properties::<u64>(args.raw(2) as usize);
    let flags = properties.find(|(key, _)| *key == cl::CL_QUEUE_PROPERTIES.into());
    flags.map_or(0, |(_, flags)| flags)
}

pub fn queue_was_created(args: Arguments, handle: u64) {
    let Some(queue) = claim(handle) else {
        return;
    };
    let is_in_order = queue_flags(args) & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
    queue.is_in_order.store(is_in_order, Relaxed);
    queue.context.store(note_of(args.raw(0)), Relaxed);
    // The epochs go on, so that the last owner's events and launches count for nothing.
    queue.was_finished();
}

/// Notes the command of an event that the program was given.
#[inline(never)]
pub fn event_was_made(queue_handle: u64, event_pointer: usize) {
    if let (Some(queue), Some(event)) = (queue(queue_handle), peek::read::<usize>(event_pointer)) {
        set_note(
            event as u64,
            note_of(queue_handle) << EPOCH_BITS | queue.end_epoch(),
        );
    }
}

impl Queue {
    pub fn is_in_order(&self) -> bool {
        self.is_in_order.load(Relaxed)
    }

    /// Gives the epoch that ended.
    pub fn end_epoch(&self) -> u64 {
        self.epoch.fetch_add(1, Relaxed)
    }

    pub fn was_sound_through(&self, epoch: u64) {
        self.sound_before.fetch_max(epoch + 1, Relaxed);
    }

    pub fn was_finished(&self) {
        self.was_sound_through(self.end_epoch());
    }

    pub fn context(&self) -> u64 {
        self.context.load(Relaxed)
    }

    #[inline(always)]
    fn was_given(&self, label: u32) {
        let launch = u64::from(label) << EPOCH_BITS | self.epoch.load(Relaxed);
        let slots = &self.launches;
        if slots[label as usize % slots.len()].load(Relaxed) != launch {
            self.add(launch);
        }
    }

    #[inline(never)]
    fn add(&self, launch: u64) {
        let (slots, label) = (&self.launches, launch >> EPOCH_BITS);
        let sound_before = self.sound_before.load(Relaxed);
        // A short search keeps the cost even, however many kernels there are.
        for step in 0..8 {
            let slot = &slots[(label as usize + step) % slots.len()];
            let old = slot.load(Relaxed);
            let is_same = old >> EPOCH_BITS == label;
            if (is_same && old >= launch)
                || ((is_same || old & EPOCH_MASK < sound_before)
                    && slot.compare_exchange(old, launch, Relaxed, Relaxed).is_ok())
            {
                return;
            }
        }
        self.overflow.store(launch & EPOCH_MASK, Relaxed);
    }

    /// Adds the labels of the kernels that are not known to have completed well.
    fn add_unconfirmed(&self, suspects: &mut Suspects) {
        let sound_before = self.sound_before.load(Relaxed);
        suspects.has_more |= self.overflow.load(Relaxed) >= sound_before;
        for slot in &self.launches {
            let launch = slot.load(Relaxed);
            let label = launch >> EPOCH_BITS;
            if launch & EPOCH_MASK >= sound_before && !suspects.labels.contains(&label) {
                suspects.labels.push(label);
            }
        }
    }
}

#[derive(Default)]
pub struct Suspects {
    pub labels: Vec<u64>,
    /// Whether there were more kernels than are remembered.
    pub has_more: bool,
}

/// A fault may fail every queue of its context, so all of them count. `context` is its note.
#[inline(never)]
pub fn suspects(context: u64) -> Suspects {
    let mut suspects = Suspects::default();
    for queue in QUEUES.iter().take(LAST_QUEUE.load(Relaxed) + 1) {
        if queue.context() == context && context != 0 {
            queue.add_unconfirmed(&mut suspects);
        }
    }
    suspects
}
