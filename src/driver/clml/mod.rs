//! Routes the calls of cl_qcom_ml_ops, whose functions are in one table for each version.
//!
//! A plain symbol goes to the interface that the program negotiated last, or else to the newest.
#![allow(non_upper_case_globals)]

mod interface;
mod negotiation;

use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::{IdlePath, Route};
use crate::abi::{Outcome, Source};
use crate::api::{Arguments, Function, Kind, cl, clml, id, kind};
use crate::discovery;
pub use interface::TensorDescriptor;
use interface::{Interface, Version};
pub use negotiation::is_asking_driver;

/// What this module needs of the exports above it.
pub struct Gates {
    pub is_watched: fn(Function) -> bool,
    /// Has the function's next call ask for its [`idle_path`] again.
    pub unsettle: fn(Function),
}

pub static GATES: OnceLock<Gates> = OnceLock::new();

/// The version that plain symbols use, or `UNDECIDED`.
static IN_USE: AtomicU8 = AtomicU8::new(UNDECIDED);
const UNDECIDED: u8 = u8::MAX;

/// The functions that are in some version's table.
pub fn table_functions() -> impl Iterator<Item = Function> {
    (clml::FIRST as u16..(clml::FIRST + clml::COUNT) as u16).map(Function::numbered)
}

#[inline(always)]
fn is_in_tables(function: Function) -> bool {
    function.index().wrapping_sub(clml::FIRST) < clml::COUNT
}

/// Whether a program learns versions or gets tables through it.
#[inline(always)]
pub fn negotiates(function: Function) -> bool {
    function == id::clQueryMLInterfaceVersionsQCOM
        || function == id::clGetMLInterfaceQCOM
        || major_asked_by(function).is_some()
}

#[inline(always)]
fn major_asked_by(function: Function) -> Option<u32> {
    match function {
        id::clGetMLInterfaceV1QCOM => Some(1),
        id::clGetMLInterfaceV2QCOM => Some(2),
        id::clGetMLInterfaceV3QCOM => Some(3),
        id::clGetMLInterfaceV4QCOM => Some(4),
        _ => None,
    }
}

/// Whether the function's calls go to [`call`].
#[inline(always)]
pub fn serves(route: Route, function: Function) -> bool {
    // A pointer from a driver's look-up leads back to that driver.
    is_in_tables(function) && route != Route::Pointer || negotiates(function)
}

/// # Safety
/// The arguments are fit to be passed to the function.
#[inline(never)]
pub unsafe fn call(route: Route, args: Arguments) -> Outcome {
    // SAFETY: by this function's contract.
    unsafe {
        if !is_in_tables(args.function()) {
            return negotiation::call(route, args);
        }
        match interface_of(route) {
            Some(_) if route == Route::Program && is_for_another_driver(args) => Outcome::MISSING,
            Some(interface) => interface.call(args),
            None if discovery::found().is_some_and(|found| !found.drivers.is_empty()) => {
                Outcome::MISSING
            }
            None => Outcome::new(cl::CL_INVALID_OPERATION, Source::NoDriver),
        }
    }
}

pub fn idle_path(function: Function) -> IdlePath {
    let has_one_driver = discovery::found().is_some_and(|found| found.drivers.len() == 1);
    let may_jump = is_in_tables(function) && (has_one_driver || !takes_core_handle(function));
    let target = may_jump.then(|| interface_of(Route::Program)?.function(function));
    target.flatten().map_or(IdlePath::LongWay, IdlePath::Jump)
}

/// A function that the interface in use lacks. Versions are as `Facts::since` has them: 31 for 3.1.
pub struct Absence {
    pub in_use: u64,
    pub first_with_it: u64,
    /// The driver's newest that the program can ask for, if it has the function.
    pub on_offer: Option<u64>,
}

/// `None` unless that is why a call failed.
pub fn absence(route: Route, function: Function) -> Option<Absence> {
    let has_it = |version: &Version| version.slot(function).is_some();
    let short = |version: Version| u64::from(version.number()[0] * 10 + version.number()[1]);
    let interface = is_in_tables(function).then(|| interface_of(route))??;
    let newest = || negotiation::newest(route).map(|newest| newest.version);
    Some(Absence {
        in_use: short(Some(interface.version).filter(|version| !has_it(version))?),
        first_with_it: short(Version::all().find(has_it)?),
        on_offer: newest().filter(has_it).map(short),
    })
}

fn takes_core_handle(function: Function) -> bool {
    let first = function.parameter(function.facts().dispatch.into());
    first.is_some_and(|first| matches!(Kind::of(first), kind::CONTEXT | kind::QUEUE))
}

/// Adreno's functions must not get the context or queue of an ICD beside it.
fn is_for_another_driver(args: Arguments) -> bool {
    let several = discovery::found().filter(|found| found.drivers.len() > 1);
    let owner = || several?.driver_of(args.raw(0) as usize);
    takes_core_handle(args.function())
        && owner().is_some_and(|owner| owner.function(id::clGetMLInterfaceQCOM).is_none())
}

fn interface_of(route: Route) -> Option<Interface> {
    if let Route::Table(version) = route {
        return Interface::serving(Version(version));
    }
    let mut in_use = IN_USE.load(Acquire);
    if in_use == UNDECIDED {
        let newest = negotiation::newest(route)?.version.0;
        // Another thread's negotiation comes first.
        let exchanged = IN_USE.compare_exchange(UNDECIDED, newest, AcqRel, Acquire);
        in_use = exchanged.err().unwrap_or(newest);
    }
    Interface::serving(Version(in_use))
}

/// `None` is a table of unknown layout, which plain symbols can't use.
fn note_negotiated(version: Option<Version>) {
    let version = version.map_or(UNDECIDED, |version| version.0);
    if let (true, Some(gates)) = (IN_USE.swap(version, AcqRel) != version, GATES.get()) {
        table_functions().for_each(gates.unsettle);
    }
}
