//! Finds an object by its handle without a lock. Only an address never seen before takes one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::Object;
use crate::host::{Arena, Lock};

/// Enough for a million objects. Only the pages that are used take memory.
static BUCKETS: [AtomicU32; 1 << 20] = [const { AtomicU32::new(0) }; _];
/// Entry 0 stands for none.
static ENTRIES: Arena<Object> = Arena::new();
/// Counts the entries that moved to another bucket, which can lead a reader astray.
static MOVES: AtomicU32 = AtomicU32::new(0);

/// Released objects are remembered until the table has this many entries.
const KEPT_ENTRIES: u32 = 1 << 16;

struct Allocator {
    last: u32,
    /// Where the search for an entry to recycle goes on.
    hand: u32,
}

static ALLOCATOR: Lock<Allocator> = Lock::new(Allocator { last: 0, hand: 0 });

/// Neighbours in the driver's heap are neighbours here, so few pages are touched.
#[inline(always)]
fn bucket(handle: usize) -> &'static AtomicU32 {
    let spread = ((handle >> 24) ^ (handle % 16)).wrapping_mul(40_503);
    &BUCKETS[(handle >> 4).wrapping_add(spread) % BUCKETS.len()]
}

#[inline(always)]
fn follow(link: &AtomicU32) -> Option<&'static Object> {
    match link.load(Acquire) {
        0 => None,
        index => ENTRIES.get(index),
    }
}

/// The entry of a live object, or of the last one that had this handle.
#[inline(always)]
pub fn find(handle: usize) -> Option<&'static Object> {
    match follow(bucket(handle)) {
        Some(object) if object.handle.load(Acquire) != handle => search(handle),
        first => first,
    }
}

#[inline(never)]
fn search(handle: usize) -> Option<&'static Object> {
    loop {
        let moves = MOVES.load(Acquire);
        let mut chain =
            std::iter::successors(follow(bucket(handle)), |object| follow(&object.next));
        let found = chain.find(|object| object.handle.load(Acquire) == handle);
        if found.is_some() || MOVES.load(Acquire) == moves {
            return found;
        }
    }
}

/// Adds a reference to the handle's entry. Says whether that is a new one, set up by `fill`.
pub fn retain_or_insert(handle: usize, fill: &dyn Fn(&Object)) -> (&'static Object, bool) {
    let retained = || {
        let object = find(handle).filter(|object| object.retain())?;
        let was_recycled = object.handle.load(Acquire) != handle;
        if was_recycled {
            object.release();
        }
        (!was_recycled).then_some((object, false))
    };
    retained().unwrap_or_else(|| {
        let mut allocator = ALLOCATOR.lock();
        retained().unwrap_or_else(|| (allocator.insert(handle, fill), true))
    })
}

impl Allocator {
    fn insert(&mut self, handle: usize, fill: &dyn Fn(&Object)) -> &'static Object {
        let index = self.recycle().unwrap_or_else(|| {
            self.last += 1;
            self.last
        });
        let object = ENTRIES.get_or_grow(index);
        fill(object);
        object.handle.store(handle, Release);
        object.next.store(bucket(handle).load(Relaxed), Release);
        object.references.store(1, Release);
        bucket(handle).store(index, Release);
        object
    }

    /// Looks at only a few entries, so that many live objects don't slow it.
    fn recycle(&mut self) -> Option<u32> {
        for _ in 0..if self.last < KEPT_ENTRIES { 0 } else { 4 } {
            self.hand = self.hand % self.last + 1;
            let object = ENTRIES.get(self.hand)?;
            if object
                .references
                .compare_exchange(0, -1, AcqRel, Relaxed)
                .is_err()
            {
                continue;
            }
            let mut link = bucket(object.handle.load(Relaxed));
            while link.load(Relaxed) != self.hand {
                link = &follow(link)?.next;
            }
            link.store(object.next.load(Relaxed), Release);
            MOVES.fetch_add(1, AcqRel);
            return Some(self.hand);
        }
        None
    }
}
