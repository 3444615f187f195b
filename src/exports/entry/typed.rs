//! Entries as ordinary functions, for any target.
#![allow(non_upper_case_globals, clippy::unnecessary_cast, clippy::unused_unit)]

use crate::api::{Function, id};
use crate::driver::Route;
use crate::exports::pipeline;

/// `Host` and `Drivers` have entries only for the functions with a slot, and `Table` for its own.
pub const fn address(route: Route, function: Function) -> *const () {
    match route {
        Route::Program => any_entry::<{ Route::Program.number() }>(function),
        Route::Pointer => any_entry::<{ Route::Pointer.number() }>(function),
        Route::Host => slot_entry::<{ Route::Host.number() }>(function),
        Route::Drivers => slot_entry::<{ Route::Drivers.number() }>(function),
        Route::Table(version) => table_entry(version, function),
    }
}

macro_rules! entry {
    ($name:ident $abi:literal ($($argument:ident: $ty:ty),*) -> $returns:tt) => {
        pub unsafe extern $abi fn $name<const ROUTE: u8>($($argument: $ty),*) -> $returns {
            // SAFETY: these are the program's arguments.
            let _returned = unsafe { pipeline::enter(ROUTE, id::$name, &[$($argument as u64),*], 0) };
            entry!(_returned as $returns)
        }
    };
    ($returned:ident as ()) => { () };
    ($returned:ident as $returns:tt) => { $returned as $returns };
}

include!(concat!(env!("OUT_DIR"), "/entries.rs"));
