//! A call that features watch. Each feature is a [`Stage`], which does its work around
//! [`Call::proceed`]; the last `proceed` reaches the driver.

use std::cell::Cell;

use crate::abi::{Calls, Outcome};
use crate::api::{Arguments, Function};
use crate::driver::Route;
use crate::os::ErrorState;

pub struct Stage {
    /// Runs once, at the first OpenCL call and before any driver is loaded, so it must not call one.
    /// It reads the feature's settings, and says which functions it needs to see.
    pub start: fn(Watch),
    pub run: fn(&Call) -> Outcome,
    /// Whether it starts last, because what it must see follows from the other stages.
    pub serves_others: bool,
    /// Whether an enqueue that asks for no event goes past it.
    pub needs_event: bool,
}

impl Stage {
    pub const fn new(start: fn(Watch), run: fn(&Call) -> Outcome) -> Stage {
        Stage {
            start,
            run,
            serves_others: false,
            needs_event: false,
        }
    }
}

/// A stage's choice of functions, which it may change at any time. A function that no stage
/// watches is on the idle path.
#[derive(Clone, Copy)]
pub struct Watch {
    pub bit: u32,
    pub apply: fn(Function, bit: u32, is_watched: bool),
    /// Whether any stage watches a function.
    pub is_watched: fn(Function) -> bool,
}

impl Watch {
    pub fn set(self, function: Function, is_watched: bool) {
        (self.apply)(function, self.bit, is_watched);
    }

    pub fn add(self, functions: &[Function]) {
        functions
            .iter()
            .for_each(|function| self.set(*function, true));
    }

    pub fn add_where(self, is_wanted: &dyn Fn(Function) -> bool) {
        Function::all()
            .filter(|function| is_wanted(*function))
            .for_each(|function| self.set(function, true));
    }
}

/// What the stages of one call share.
pub struct Frame {
    /// The way to this call's driver, which stages use for calls of their own too.
    pub route: Route,
    /// The program's return address, or 0 on targets where it takes unwinding to know.
    pub caller: usize,
    /// The driver's status, if a stage has given the program another.
    pub driver_status: Cell<Option<i32>>,
    /// What `clFinish` gave after this enqueue, under `CLSHIM_SYNC=finish`.
    pub finish_status: Cell<Option<i32>>,
    /// When the call began, as its recording says.
    pub began: Cell<u64>,
    /// Set once the driver has been called, so that a panic can't lead to a second call.
    pub reached: Cell<Option<Outcome>>,
    stages: &'static [Stage],
    error_state: ErrorState,
    /// The thread's `errno` as the program or, later, the driver left it.
    error_number: Cell<i32>,
}

impl Frame {
    #[inline(always)]
    pub fn new(route: Route, caller: usize, stages: &'static [Stage]) -> Frame {
        let error_state = ErrorState::of_this_thread();
        Frame {
            route,
            caller,
            driver_status: Cell::new(None),
            finish_status: Cell::new(None),
            began: Cell::new(0),
            reached: Cell::new(None),
            stages,
            error_state,
            error_number: Cell::new(error_state.get()),
        }
    }

    /// Undoes whatever the shim's own work did to `errno`.
    #[inline(always)]
    pub fn restore_error_number(&self) {
        self.error_state.set(self.error_number.get());
    }
}

pub struct Call<'a> {
    pub args: Arguments<'a>,
    pub frame: &'a Frame,
    /// A bit for each stage still to run.
    pending: u32,
}

impl<'a> Call<'a> {
    /// # Safety
    /// The arguments are those of the program's call.
    #[inline(always)]
    pub unsafe fn new(args: Arguments<'a>, frame: &'a Frame, stages: u32) -> Self {
        Call {
            args,
            frame,
            pending: stages,
        }
    }

    /// The status of `outcome` before any stage gave the program another.
    #[inline(always)]
    pub fn driver_status(&self, outcome: Outcome) -> i32 {
        self.frame.driver_status.get().unwrap_or(outcome.status())
    }

    /// Runs the remaining stages and the driver.
    #[inline(never)]
    pub fn proceed(&self) -> Outcome {
        self.next_stage().unwrap_or_else(|| self.reach_driver())
    }

    /// [`proceed`](Self::proceed), quicker where a stage usually follows.
    #[inline(always)]
    pub fn proceed_as_first(&self) -> Outcome {
        self.next_stage().unwrap_or_else(|| self.proceed())
    }

    /// [`proceed`](Self::proceed), quicker where the driver usually follows.
    #[inline(always)]
    pub fn proceed_as_last(&self) -> Outcome {
        match self.pending {
            0 => self.reach_driver(),
            _ => self.proceed(),
        }
    }

    #[inline(always)]
    fn next_stage(&self) -> Option<Outcome> {
        let stage = (self.frame.stages).get(self.pending.trailing_zeros() as usize)?;
        Some((stage.run)(&Call {
            pending: self.pending & (self.pending - 1),
            ..*self
        }))
    }

    #[inline(always)]
    fn reach_driver(&self) -> Outcome {
        let frame = self.frame;
        frame.restore_error_number();
        // SAFETY: the program passed these arguments, or a stage vouched for its changes.
        let outcome = unsafe { frame.route.call(self.args) };
        frame.error_number.set(frame.error_state.get());
        frame.reached.set(Some(outcome));
        outcome
    }

    /// Proceeds with each `(index, value)` changed, as in `(args::clFinish::COMMAND_QUEUE, queue)`.
    ///
    /// # Safety
    /// The new arguments are fit to be passed to the function.
    pub unsafe fn proceed_with(&self, changes: &[(usize, u64)]) -> Outcome {
        let words = self.args.changed(changes);
        // SAFETY: by this function's contract.
        unsafe { self.with_words(&words) }.proceed()
    }

    /// The same call with the arguments that [`Arguments::changed`] gave.
    ///
    /// # Safety
    /// The new arguments are fit to be passed to the function.
    #[inline(always)]
    pub unsafe fn with_words(&self, words: &'a [u64]) -> Call<'a> {
        let args = Arguments::new(self.args.function(), words);
        Call { args, ..*self }
    }
}
