//! A lock that is never left held, or half-way through an update, in a forked child.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use parking_lot::RawMutex;
use parking_lot::lock_api::RawMutex as _;

use crate::os;

/// For statics and short sections. Never hold one across a driver call or a callback.
pub struct Lock<T> {
    link: Link,
    value: UnsafeCell<T>,
}

// SAFETY: the value is only reached through a guard.
unsafe impl<T: Send> Sync for Lock<T> {}

struct Link {
    /// Only ever tried: parking would use a wait table, which can be stale after a fork.
    mutex: RawMutex,
    is_listed: AtomicBool,
    next: AtomicPtr<Link>,
}

/// The locks that were ever taken.
static LISTED: AtomicPtr<Link> = AtomicPtr::new(ptr::null_mut());
/// Keeps the list as it is during a fork.
static LISTING: RawMutex = RawMutex::INIT;
static FORKS: AtomicU32 = AtomicU32::new(0);

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        let link = Link {
            mutex: RawMutex::INIT,
            is_listed: AtomicBool::new(false),
            next: AtomicPtr::new(ptr::null_mut()),
        };
        Lock {
            link,
            value: UnsafeCell::new(value),
        }
    }

    #[inline]
    pub fn lock(&'static self) -> Guard<T> {
        self.link.acquire();
        Guard(self)
    }
}

fn retry_until(mut succeeds: impl FnMut() -> bool) {
    let mut attempts = 0_u32;
    while !succeeds() {
        attempts = attempts.saturating_add(1);
        match attempts {
            ..64 => std::hint::spin_loop(),
            64..128 => std::thread::yield_now(),
            _ => os::sleep(50),
        }
    }
}

#[inline(never)]
fn take(mutex: &RawMutex) {
    #[cfg(unix)]
    retry_until(|| mutex.try_lock());
    // A holder that was killed at exit will never let go.
    #[cfg(windows)]
    retry_until(|| mutex.try_lock() || os::is_last_thread());
}

impl Link {
    fn acquire(&'static self) {
        if !self.is_listed.load(Acquire) {
            take(&LISTING);
            if !self.is_listed.swap(true, AcqRel) {
                self.next
                    .store(LISTED.swap(ptr::from_ref(self).cast_mut(), AcqRel), Relaxed);
            }
            // SAFETY: it was taken above.
            unsafe { LISTING.unlock() };
        }
        take(&self.mutex);
    }
}

pub struct Guard<T: 'static>(&'static Lock<T>);

impl<T> Deref for Guard<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the guard holds the lock.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Guard<T> {
    fn drop(&mut self) {
        // SAFETY: the guard holds the lock.
        unsafe { self.0.link.mutex.unlock() };
    }
}

/// How many forks led to this process. State that must not be shared remembers its own count.
#[inline(always)]
pub fn fork_count() -> u32 {
    FORKS.load(Relaxed)
}

fn listed() -> impl Iterator<Item = &'static RawMutex> {
    // SAFETY: only static links are listed.
    let follow = |link: &AtomicPtr<Link>| unsafe { link.load(Acquire).as_ref() };
    std::iter::successors(follow(&LISTED), move |link| follow(&link.next)).map(|link| &link.mutex)
}

/// # Safety
/// The caller holds `LISTING` and the first `count` locks.
unsafe fn release(count: usize) {
    // SAFETY: by this function's contract.
    listed()
        .take(count)
        .chain([&LISTING])
        .for_each(|mutex| unsafe { mutex.unlock() });
}

pub fn prepare_for_forks() {
    /// All or none, so that the order in which other threads nest them doesn't matter.
    extern "C" fn take_all() {
        retry_until(|| {
            take(&LISTING);
            let busy = listed().position(|mutex| !mutex.try_lock());
            // SAFETY: those before the busy one were taken.
            busy.map(|taken| unsafe { release(taken) }).is_none()
        });
    }
    extern "C" fn release_all() {
        // SAFETY: `take_all` ran just before the fork.
        unsafe { release(usize::MAX) };
    }
    extern "C" fn start_child() {
        FORKS.fetch_add(1, Relaxed);
        release_all();
    }
    os::on_fork(take_all, release_all, start_child);
}
