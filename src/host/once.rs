//! One-time set-up that survives being re-entered, and a fork in its middle.

use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};

use super::{fork_count, thread_number};
use crate::os;

pub struct Once<T> {
    value: AtomicPtr<T>,
    claim: Claim,
}

impl<T: Sync> Once<T> {
    pub const fn new() -> Self {
        Once {
            value: AtomicPtr::new(ptr::null_mut()),
            claim: Claim(AtomicU64::new(0)),
        }
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: the pointer is null or a leaked box.
        unsafe { self.value.load(Acquire).as_ref() }
    }

    /// `None` if `make` itself led here.
    #[inline(always)]
    pub fn get_or_make(&self, make: impl FnOnce() -> T) -> Option<&'static T> {
        self.get().or_else(|| self.make_or_wait(make, &|| true))
    }

    /// Waits for another thread that is making the value, as long as `may_wait` says so.
    #[cold]
    pub fn make_or_wait(
        &self,
        make: impl FnOnce() -> T,
        may_wait: &dyn Fn() -> bool,
    ) -> Option<&'static T> {
        if let Some(_claim) = self.claim.take(&|| self.get().is_none() && may_wait())
            && self.get().is_none()
        {
            self.value.store(Box::into_raw(Box::new(make())), Release);
        }
        self.get()
    }

    pub fn is_being_made_here(&self) -> bool {
        self.claim.0.load(Acquire) == Claim::token()
    }
}

/// The fork count and thread number of the thread that is making the value, or 0.
struct Claim(AtomicU64);

/// Lets go on a panic too, so that nobody waits for ever.
struct Claimed<'a>(&'a Claim);

impl Claim {
    fn token() -> u64 {
        u64::from(fork_count()) << 32 | u64::from(thread_number())
    }

    fn take(&self, may_wait: &dyn Fn() -> bool) -> Option<Claimed<'_>> {
        let mine = Claim::token();
        // A claim from before a fork belongs to a thread that this process doesn't have.
        let is_free = |holder: u64| holder == 0 || holder >> 32 != mine >> 32;
        loop {
            match self
                .0
                .fetch_update(AcqRel, Acquire, |holder| is_free(holder).then_some(mine))
            {
                Ok(_) => return Some(Claimed(self)),
                Err(holder) if holder == mine || !may_wait() => return None,
                Err(_) => os::sleep(200),
            }
        }
    }
}

impl Drop for Claimed<'_> {
    fn drop(&mut self) {
        self.0.0.store(0, Release);
    }
}
