//! The system's monotonic clock, read at the price of the processor's cycle counter.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Lock;
use crate::os;

/// How long the counter is trusted before the system's clock is read again. This bounds the error
/// where the counter drifts, stops or differs between cores.
const TRUSTED_NANOSECONDS: u64 = 1_000_000;

/// Nanoseconds per tick, times 2^32. 0 until it is measured.
static RATE: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, Default)]
struct Reading {
    ticks: u64,
    nanoseconds: u64,
}

/// One thread's clock. It never runs backwards.
#[derive(Default)]
pub struct Clock {
    epoch: u64,
    anchor: Cell<Reading>,
    rate: Cell<u64>,
    trusted_ticks: Cell<u64>,
    latest: Cell<u64>,
}

impl Clock {
    /// It counts from `epoch` on the system's clock.
    pub fn since(epoch: u64) -> Clock {
        Clock {
            epoch,
            ..Clock::default()
        }
    }

    #[inline(always)]
    pub fn now(&self) -> u64 {
        let anchor = self.anchor.get();
        let elapsed = ticks().wrapping_sub(anchor.ticks);
        let now = match elapsed < self.trusted_ticks.get() {
            true => anchor.nanoseconds + ((elapsed * self.rate.get()) >> 32),
            false => self.drop_anchor(),
        };
        self.latest.set(now.max(self.latest.get()));
        self.latest.get()
    }

    #[cold]
    #[inline(never)]
    fn drop_anchor(&self) -> u64 {
        static FIRST: Lock<Option<Reading>> = Lock::new(None);
        let before = ticks();
        let nanoseconds = os::monotonic_nanoseconds().saturating_sub(self.epoch);
        let taken = ticks().wrapping_sub(before);
        // No counter, or the thread was interrupted between the readings.
        if before == 0 || taken > 2000 {
            return nanoseconds;
        }
        let now = Reading {
            ticks: before + taken / 2,
            nanoseconds,
        };
        let since = match self.anchor.replace(now) {
            anchor if self.rate.get() != 0 => anchor,
            _ => *FIRST.lock().get_or_insert(now),
        };
        let span = nanoseconds.saturating_sub(since.nanoseconds);
        let counted = now.ticks.wrapping_sub(since.ticks);
        let rate = match span {
            500_000..4_000_000_000 => (span << 32).checked_div(counted).unwrap_or(0),
            4_000_000_000.. if RATE.load(Relaxed) == 0 => {
                ((span >> 20) << 32).checked_div(counted >> 20).unwrap_or(0)
            }
            _ => RATE.load(Relaxed),
        };
        RATE.store(rate, Relaxed);
        self.rate.set(rate);
        self.trusted_ticks
            .set((TRUSTED_NANOSECONDS << 32).checked_div(rate).unwrap_or(0));
        nanoseconds
    }
}

/// 0 where there is no counter to read.
#[inline(always)]
fn ticks() -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it only reads the counter.
    return unsafe { std::arch::x86_64::_rdtsc() };
    #[cfg(target_arch = "aarch64")]
    // SAFETY: it only reads the counter, which every system lets programs do.
    return unsafe {
        let ticks: u64;
        std::arch::asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack));
        ticks
    };
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return 0;
}
