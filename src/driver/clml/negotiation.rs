//! The list of versions and the getters, as `CLSHIM_CLML_VERSION` presents them.
//!
//! A driver may report success and write nothing, so every output is cleared first.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::interface::{Interface, Version};
use super::{major_asked_by, note_negotiated};
use crate::abi::{Outcome, Source};
use crate::api::{Arguments, address_mut, args, cl, id};
use crate::driver::Route;
use crate::host::{peek, say, settings};

const ANSWERED: Outcome = Outcome::new(cl::CL_SUCCESS, Source::Shim);
const REFUSED: Outcome = Outcome::new(cl::CL_INVALID_VALUE, Source::Shim);

/// Drivers list five.
const MOST_VERSIONS: usize = 64;

thread_local!(static IS_ASKING: Cell<bool> = const { Cell::new(false) });

/// Whether this thread is inside the driver's getter or list. Newer drivers implement those by
/// looking them up, and the look-up may bind to the shim's.
pub fn is_asking_driver() -> bool {
    IS_ASKING.get()
}

#[inline(never)]
unsafe fn ask_driver(route: Route, args: Arguments) -> Outcome {
    let was_asking = IS_ASKING.replace(true);
    // SAFETY: the caller vouches for the arguments.
    let outcome = unsafe { route.reach(args) };
    IS_ASKING.set(was_asking);
    outcome
}

/// # Safety
/// The arguments are those of the program's call.
pub unsafe fn call(route: Route, args: Arguments) -> Outcome {
    if let Some(major) = major_asked_by(args.function()) {
        let (_, value) = negotiate(route, [major, args.raw(0) as u32]);
        return ANSWERED.with_value(value);
    }
    // SAFETY: by this function's contract.
    unsafe {
        if is_asking_driver() {
            return ask_driver(route, args);
        }
        if args.function() == id::clQueryMLInterfaceVersionsQCOM {
            return list_versions(route, args);
        }
        let call = args::clGetMLInterfaceQCOM::of(args);
        if peek::read::<usize>(call.table).is_none() {
            return ask_driver(route, args);
        }
        let (outcome, table) = negotiate(route, [call.major as u32, call.minor as u32]);
        // Programs such as TVM check only the pointer.
        if outcome.is_ok() || has_no_clml(outcome) {
            peek::write(call.table, table);
        }
        outcome
    }
}

fn has_no_clml(outcome: Outcome) -> bool {
    matches!(outcome.source(), Source::Missing | Source::NoDriver)
}

fn presented() -> Option<[u32; 2]> {
    let version = settings().clml_version?;
    Some([version.major, version.minor])
}

#[inline(never)]
fn is_hidden(number: [u32; 2]) -> bool {
    presented().is_some_and(|newest| number > newest)
}

#[inline(never)]
fn ask_for_table(route: Route, [major, minor]: [u32; 2]) -> (Outcome, usize) {
    let mut table = 0_usize;
    let words = [address_mut(&mut table) as u64, major.into(), minor.into()];
    // SAFETY: the getter takes any numbers, and writes one pointer.
    let outcome = unsafe { ask_driver(route, Arguments::new(id::clGetMLInterfaceQCOM, &words)) };
    (outcome, if outcome.is_ok() { table } else { 0 })
}

/// The driver's newest table that is known and not hidden.
#[inline(never)]
pub fn newest(route: Route) -> Option<Interface> {
    let mut shown = Version::all().filter(|version| !is_hidden(version.number()));
    std::iter::from_fn(|| shown.next_back())
        .find_map(|version| Interface::adopt(version, ask_for_table(route, version.number()).1))
}

/// The table that a version which the driver lacks is built over.
#[inline(never)]
fn base_of(route: Route, version: Version) -> Option<Interface> {
    presented().filter(|_| !is_hidden(version.number()))?;
    newest(route).filter(|base| base.version.0 < version.0)
}

/// The getter's outcome, and the table for the program or 0.
#[inline(never)]
fn negotiate(route: Route, number: [u32; 2]) -> (Outcome, usize) {
    if is_hidden(number) {
        return (REFUSED, 0);
    }
    let (outcome, table) = ask_for_table(route, number);
    let served = Version::numbered(number).and_then(|version| match table {
        0 => Some((ANSWERED, base_of(route, version)?, version)),
        _ => Some((outcome, Interface::adopt(version, table)?, version)),
    });
    if served.is_some() || table != 0 {
        note_negotiated(served.map(|(.., version)| version));
    }
    served.map_or((outcome, table), |(outcome, interface, version)| {
        (outcome, interface.present_as(version))
    })
}

unsafe fn list_versions(route: Route, args: Arguments) -> Outcome {
    let call = args::clQueryMLInterfaceVersionsQCOM::of(args);
    // SAFETY: these are the program's arguments.
    let presented = unsafe {
        peek::write(call.count_ret, 0_u32);
        match presented() {
            Some(presented) => presented,
            None => return ask_driver(route, args),
        }
    };
    let mut list = [[0_u32; MOST_VERSIONS]; 2];
    let (outcome, count) = presented_versions(route, presented, &mut list);
    if !outcome.is_ok() {
        return outcome;
    }
    // SAFETY: these are the program's outputs, and the arrays have room for `capacity` items.
    unsafe {
        if call.majors != 0 && call.minors != 0 {
            if (call.capacity as usize) < count {
                // What drivers return.
                return Outcome::new(cl::CL_OUT_OF_HOST_MEMORY, Source::Shim);
            }
            for (array, parts) in [call.majors, call.minors].into_iter().zip(&list) {
                for (index, part) in parts.iter().take(count).enumerate() {
                    peek::write(array.wrapping_add(index * size_of::<u32>()), *part);
                }
            }
        }
        peek::write(call.count_ret, count as u32);
    }
    outcome
}

/// Fills in the driver's versions that are not hidden, then those built over its newest.
fn presented_versions(
    route: Route,
    presented: [u32; 2],
    [majors, minors]: &mut [[u32; MOST_VERSIONS]; 2],
) -> (Outcome, usize) {
    let mut listed = 0_u32;
    let mut words = [0, 0, 0, address_mut(&mut listed) as u64];
    // SAFETY: the arrays are null, or have room for the capacity.
    let ask = |words: &[u64]| unsafe {
        ask_driver(
            route,
            Arguments::new(id::clQueryMLInterfaceVersionsQCOM, words),
        )
    };
    let mut outcome = ask(&words);
    if outcome.is_ok() && listed != 0 {
        (words[0], words[1], words[2]) = (
            address_mut(majors) as u64,
            address_mut(minors) as u64,
            MOST_VERSIONS as u64,
        );
        outcome = ask(&words);
    }
    let is_shown = |(major, minor): &(&u32, &u32)| **major != 0 && !is_hidden([**major, **minor]);
    let mut count = majors.iter().zip(&*minors).take_while(is_shown).count();
    if !outcome.is_ok() || count == 0 {
        return (outcome, 0);
    }
    let mut last = [majors[count - 1], minors[count - 1]];
    for version in Version::all() {
        if version.number() > last && count < MOST_VERSIONS && base_of(route, version).is_some() {
            last = version.number();
            [majors[count], minors[count]] = last;
            count += 1;
        }
    }
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    if last != presented && !HAS_WARNED.swap(true, Relaxed) {
        let [major, minor] = last;
        say!(
            "CLSHIM_CLML_VERSION: that takes a table whose layout is not known, so the newest version is {major}.{minor}"
        );
    }
    (outcome, count)
}
