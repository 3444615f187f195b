//! Works out, once for each function, the quickest sound way to its driver.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::schema::Parameter;

use super::{Route, clml, layers, routed};
use crate::api::{Arguments, FUNCTION_COUNT, Function};
use crate::discovery::{self, Driver, Found};

/// How an export may reach the driver while no feature watches it.
pub enum IdlePath {
    /// Through the table that the first argument starts with.
    OwnTable,
    Jump(usize),
    /// Only by the complete rules.
    LongWay,
}

/// For calls that features watch: 0, `BY_TABLE` or an address.
static TARGETS: [AtomicUsize; FUNCTION_COUNT] = [const { AtomicUsize::new(0) }; _];
const BY_TABLE: usize = 1;

#[inline(always)]
pub fn target(args: Arguments) -> Option<usize> {
    let first = args.raw(0) as usize;
    match TARGETS[args.function().index()].load(Relaxed) {
        0 => None,
        _ if first == 0 => None,
        // SAFETY: every driver has this slot, and a bad handle is as fatal as in any loader.
        BY_TABLE => Some(unsafe { routed::slot(first, args.function()) }),
        address => Some(address),
    }
}

/// Call it once the drivers have started.
pub fn idle_path(function: Function) -> IdlePath {
    if clml::serves(Route::Program, function) {
        return clml::idle_path(function);
    }
    let (path, target) =
        discovery::found().map_or((IdlePath::LongWay, 0), |found| plan(found, function));
    TARGETS[function.index()].store(target, Relaxed);
    path
}

fn plan(found: &Found, function: Function) -> (IdlePath, usize) {
    let facts = function.facts();
    let routed = routed::address(function) as usize;
    let has_no_handle = facts.dispatch == Parameter::NONE && !facts.dispatches_on_properties;
    let all = |test: &dyn Fn(&Driver) -> bool| found.drivers.iter().all(test);
    let fixed = match (layers::top_target(function), &found.drivers[..]) {
        (Some(layer), _) => Some(layer),
        (None, []) => None,
        (None, [only]) if only.icd().is_none() => only.function(function),
        _ if routed != 0 && has_no_handle => Some(routed),
        (None, [only]) if !function.has_slot() && (facts.dispatch == 0 || has_no_handle) => {
            only.function(function)
        }
        _ if routed != 0 && all(&|driver| driver.has_sound_slot(function)) => {
            return match facts.dispatch {
                0 if all(&|driver| !driver.is_icd_2()) => (IdlePath::OwnTable, BY_TABLE),
                0 => (IdlePath::Jump(routed), BY_TABLE),
                _ => (IdlePath::Jump(routed), 0),
            };
        }
        _ => None,
    };
    fixed.map_or((IdlePath::LongWay, 0), |target| {
        (IdlePath::Jump(target), target)
    })
}
