//! Takes a call to the driver that owns it, as a loader does, and answers when none can.

pub mod clml;
mod dispatch;
mod equivalents;
pub mod layers;
pub mod loader;
pub mod providers;
mod routed;
mod shortcuts;

pub use dispatch::{handle_of, platform_property};
pub use shortcuts::{IdlePath, idle_path, target as shortcut};

use crate::abi::{Calls, Outcome, invoke};
use crate::api::{Arguments, Function};
use crate::discovery;

/// How a call came in, which decides where it goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// By an export. It passes the user's layers on its way to a driver.
    Program,
    /// By a pointer that stands in for one of a driver's own.
    Pointer,
    /// From another loader, to which this library is a layer. It goes back to that loader.
    Host,
    /// From the last of the user's layers, straight to a driver.
    Drivers,
    /// By the shim's CLML table for this one of the manifest's versions.
    Table(u8),
}

impl Route {
    /// The form in which entries carry it.
    #[cfg(not(passes_words))]
    pub const fn number(self) -> u8 {
        match self {
            Route::Program => 0,
            Route::Pointer => 1,
            Route::Host => 2,
            Route::Drivers => 3,
            Route::Table(version) => 4 + version,
        }
    }

    #[inline(always)]
    pub const fn numbered(number: u8) -> Route {
        match number {
            0 => Route::Program,
            1 => Route::Pointer,
            2 => Route::Host,
            3 => Route::Drivers,
            _ => Route::Table(number - 4),
        }
    }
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
    /// Finds the short way for functions that a stage will call often, and the program may never.
    pub fn expect(self, functions: &[Function]) {
        if self == Route::Program {
            functions
                .iter()
                .for_each(|function| _ = idle_path(*function));
        }
    }

    #[inline(never)]
    unsafe fn call_the_long_way(self, args: Arguments) -> Outcome {
        // SAFETY: the caller vouches for the arguments.
        unsafe {
            match clml::serves(self, args.function()) {
                true => clml::call(self, args),
                false => self.reach(args),
            }
        }
    }

    /// Calls what the driver, or the layer above it, has under the function's name.
    #[inline(never)]
    unsafe fn reach(self, args: Arguments) -> Outcome {
        let is_pointer = matches!(self, Route::Pointer | Route::Table(_));
        let provided = if is_pointer {
            providers::target(args)
        } else {
            None
        };
        let target = provided.or_else(|| match self {
            Route::Drivers => None,
            Route::Host => layers::host_target(args.function()),
            _ if is_pointer && discovery::found().is_none() => layers::host_target(args.function()),
            _ => layers::top_target(args.function()),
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
