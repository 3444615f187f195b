//! Takes a call to the driver that owns it, as a loader does, and answers when none can.

mod dispatch;
mod equivalents;
pub mod layers;
pub mod loader;
pub mod providers;
mod routed;
mod shortcuts;

pub use dispatch::{handle_of, platform_property};
pub use shortcuts::{IdlePath, idle_path};

use crate::abi::{Calls, Outcome, invoke};
use crate::api::Arguments;
use crate::discovery;

/// How a call came in, which decides where it goes.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Route {
    /// By an export. It passes the user's layers on its way to a driver.
    Program,
    /// By a pointer that stands in for one of a driver's own.
    Pointer,
    /// From another loader, to which this library is a layer. It goes back to that loader.
    Host,
    /// From the last of the user's layers, straight to a driver.
    Drivers,
}

impl Route {
    pub const ALL: [Route; 4] = [Route::Program, Route::Pointer, Route::Host, Route::Drivers];
}

/// No feature sees these calls.
impl Calls for Route {
    #[inline(always)]
    unsafe fn call(&self, args: Arguments) -> Outcome {
        // SAFETY: the caller vouches for the arguments, and each target is that function.
        unsafe {
            match if *self == Route::Program {
                shortcuts::target(args)
            } else {
                None
            } {
                Some(target) => invoke(target, args),
                None => self.call_the_long_way(args),
            }
        }
    }
}

impl Route {
    #[inline(never)]
    unsafe fn call_the_long_way(self, args: Arguments) -> Outcome {
        let provided = if self == Route::Pointer {
            providers::target(args)
        } else {
            None
        };
        let target = provided.or_else(|| match self {
            Route::Drivers => None,
            Route::Host => layers::host_target(args.function),
            Route::Pointer if discovery::found().is_none() => layers::host_target(args.function),
            Route::Program | Route::Pointer => layers::top_target(args.function),
        });
        // SAFETY: the caller vouches for the arguments, and each target is that function.
        unsafe {
            match target {
                Some(target) => invoke(target, args),
                None if self == Route::Host => Outcome::MISSING,
                None => dispatch::call(args),
            }
        }
    }
}

/// Finds the drivers and loads the layers. False for a call that one of them makes while it starts.
pub fn start(caller: usize) -> bool {
    discovery::find(caller).is_some_and(layers::start)
}
