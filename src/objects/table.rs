//! Finds an object by its handle without a lock. Only an address never seen before takes one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::life::REFERENCE;
use super::link::Link;
use super::{NO_KIND, Object, Standing};
use crate::host::{Arena, Lock};

/// Enough for a million objects. Only the pages that are used take memory.
static BUCKETS: [Link<Object>; 1 << 20] = [const { Link::new() }; _];
/// Counted from 1.
static ENTRIES: Arena<Object> = Arena::new();
/// Counts the entries that moved to another bucket, which can lead a reader astray.
static MOVES: AtomicU32 = AtomicU32::new(0);

/// Released objects are remembered until the table has this many entries.
const KEPT_ENTRIES: u32 = 65_000;
/// In the counts of an entry that is moving to another handle.
const MOVING: u64 = 1 << 63;

struct Allocator {
    last: u32,
    /// Entries are added up to this one, and then recycled.
    limit: u32,
    /// Where the search for an entry to recycle goes on.
    hand: u32,
    /// How many it has found since it was last at the start.
    found: u32,
}

static ALLOCATOR: Lock<Allocator> = Lock::new(Allocator {
    last: 0,
    limit: KEPT_ENTRIES,
    hand: 0,
    found: 0,
});

/// Neighbours in the driver's heap are neighbours here, so few pages are touched.
#[inline(always)]
fn bucket(handle: usize) -> &'static Link<Object> {
    let spread = ((handle >> 24) ^ (handle % 16)).wrapping_mul(40_503);
    &BUCKETS[(handle >> 4).wrapping_add(spread) % BUCKETS.len()]
}

/// The entry of a live object, or of the last one that had this handle.
#[inline(always)]
pub fn find(handle: usize) -> Option<&'static Object> {
    match bucket(handle).get() {
        Some(object) if object.handle.load(Acquire) != handle => search(handle),
        first => first,
    }
}

/// [`find`] without a call. It may miss the entry while another thread is recycling one.
#[inline(always)]
pub fn glance(handle: usize) -> Option<&'static Object> {
    let mut object = bucket(handle).get()?;
    while object.handle.load(Acquire) != handle {
        object = object.next.get()?;
    }
    Some(object)
}

/// [`find`] in less code.
#[inline(never)]
pub fn search(handle: usize) -> Option<&'static Object> {
    loop {
        let (moves, found) = (MOVES.load(Acquire), glance(handle));
        if found.is_some() || MOVES.load(Acquire) == moves {
            return found;
        }
    }
}

/// Every entry, of live objects and of released ones.
pub fn all() -> impl Iterator<Item = &'static Object> {
    let last = ALLOCATOR.lock().last;
    (1..last + 1).filter_map(|index| ENTRIES.get(index))
}

/// Adds a reference to the handle's entry, which is made if need be. Gives its counts before that.
#[inline(always)]
pub(super) fn claim(handle: usize) -> (&'static Object, u64) {
    claim_known(handle).unwrap_or_else(|| claim_new(handle))
}

#[inline(never)]
fn claim_known(handle: usize) -> Option<(&'static Object, u64)> {
    let object = find(handle)?;
    let before = object.counts.fetch_add(REFERENCE, AcqRel);
    if before & MOVING == 0 && object.handle.load(Acquire) == handle {
        return Some((object, before));
    }
    object.counts.fetch_sub(REFERENCE, AcqRel);
    None
}

#[inline(never)]
fn claim_new(handle: usize) -> (&'static Object, u64) {
    let mut allocator = ALLOCATOR.lock();
    claim_known(handle).unwrap_or_else(|| {
        let object = allocator.take();
        object.set_standing(Standing::UNKNOWN);
        object.kind.store(NO_KIND, Relaxed);
        object.set_parent(None, 0);
        object.handle.store(handle, Release);
        object.next.set(bucket(handle).get());
        object.counts.fetch_sub(MOVING - REFERENCE, AcqRel);
        bucket(handle).set(Some(object));
        (object, 0)
    })
}

/// Undoes a [`claim`], and parts the entry from its handle.
#[cold]
pub(super) fn retire(object: &Object) {
    let _allocator = ALLOCATOR.lock();
    unlink(object);
    object.handle.store(0, Release);
    object.release();
}

impl Allocator {
    /// An entry that is `MOVING`, and in no bucket. The table grows only after a round in which
    /// three quarters of it were alive, so its size follows the live objects, not all there were.
    fn take(&mut self) -> &'static Object {
        loop {
            let is_new = self.last < self.limit;
            if !is_new && self.hand == self.last {
                self.limit += if self.found < self.last / 4 {
                    self.last / 2
                } else {
                    0
                };
                (self.hand, self.found) = (0, 0);
                continue;
            }
            let cursor = if is_new {
                &mut self.last
            } else {
                &mut self.hand
            };
            *cursor += 1;
            let object = ENTRIES.get_or_grow(*cursor);
            let counts = &object.counts;
            if object.is_alive() || counts.compare_exchange(0, MOVING, AcqRel, Relaxed).is_err() {
                continue;
            }
            if !is_new {
                self.found += 1;
                unlink(object);
            }
            return object;
        }
    }
}

/// Takes the entry out of its bucket, if it is in one.
#[inline(never)]
fn unlink(object: &Object) {
    let mut link = bucket(object.handle.load(Relaxed));
    while let Some(linked) = link.get() {
        if std::ptr::eq(linked, object) {
            link.set(object.next.get());
            MOVES.fetch_add(1, AcqRel);
            return;
        }
        link = &linked.next;
    }
}
