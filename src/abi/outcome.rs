//! How a call ended.

use bytemuck::Pod;

use crate::api::{Arguments, cl};
use crate::host::peek;

/// Two words, so that it is passed in registers.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// The handle or pointer returned. 0 from a function that returns its status.
    pub value: usize,
    /// The source, above the status.
    verdict: u64,
}

/// Who decided the outcome.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Source {
    Driver,
    /// No driver was found, or it is still starting.
    NoDriver,
    /// The driver has neither the function nor an equivalent.
    Missing,
    /// The driver lacks the function, and its equivalent can't do what was asked.
    NoEquivalent,
    /// The shim answered, as a loader does or because a setting says so.
    Shim,
    /// `CLSHIM_FAIL` failed the call, and the driver never saw it.
    Injected,
    /// `CLSHIM_CHECK` refused the call and has said why. The driver never saw it.
    Checked,
}

impl Outcome {
    pub const MISSING: Outcome = Outcome::new(cl::CL_INVALID_OPERATION, Source::Missing);

    #[inline(always)]
    pub const fn new(status: i32, source: Source) -> Outcome {
        Outcome {
            value: 0,
            verdict: (source as u64) << 32 | status as u32 as u64,
        }
    }

    #[inline(always)]
    pub const fn with_value(self, value: usize) -> Outcome {
        Outcome { value, ..self }
    }

    #[inline(always)]
    pub fn with_status(self, status: i32) -> Outcome {
        Outcome::new(status, self.source()).with_value(self.value)
    }

    /// Returned, or stored in `errcode_ret`. 0 from a function that has neither.
    #[inline(always)]
    pub fn status(self) -> i32 {
        self.verdict as i32
    }

    #[inline(always)]
    pub fn source(self) -> Source {
        // SAFETY: `new` put a `Source` there.
        unsafe { std::mem::transmute((self.verdict >> 32) as u8) }
    }

    #[inline(always)]
    pub fn is_ok(self) -> bool {
        self.status() == cl::CL_SUCCESS
    }

    /// The next thing to try when a function is missing.
    pub fn if_missing(self, instead: impl FnOnce() -> Outcome) -> Outcome {
        if self.source() == Source::Missing {
            instead()
        } else {
            self
        }
    }

    /// Changes the answer of a query that succeeded, unless the program passed null for it.
    ///
    /// # Safety
    /// `place` is the program's output for a `T`, in the call that had this outcome.
    pub unsafe fn amend<T: Pod>(self, place: usize, change: impl FnOnce(T) -> T) -> Outcome {
        if self.is_ok()
            && let Some(answer) = peek::read(place)
        {
            // SAFETY: by this function's contract.
            unsafe { peek::write(place, change(answer)) };
        }
        self
    }

    /// Hands the outcome to the program: stores its `errcode_ret`, and gives the return value.
    ///
    /// # Safety
    /// `args` are those of the program's call.
    #[inline(always)]
    pub unsafe fn deliver(self, args: Arguments) -> u64 {
        let facts = args.function().facts();
        if facts.returns_status {
            return self.status() as u64;
        }
        // SAFETY: the program passed it for this, and an absent parameter reads as null.
        unsafe { peek::write(args.raw(facts.errcode.into()) as usize, self.status()) };
        self.value as u64
    }
}
