//! The drivers' own pointers, for which the program was given the shim's.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use clshim_format::schema::Parameter;

use super::{Route, dispatch};
use crate::api::{Arguments, FUNCTION_COUNT, Function};
use crate::exports::entry;
use crate::host::{Lock, Once};
use crate::{discovery, objects};

struct Provider {
    /// 0 if the program named none.
    platform: usize,
    target: AtomicUsize,
    next: Once<Provider>,
}

static PROVIDERS: [Once<Provider>; FUNCTION_COUNT] = [const { Once::new() }; _];

fn providers(function: Function) -> impl Iterator<Item = &'static Provider> {
    let first = PROVIDERS[function.index()].get();
    std::iter::successors(first, |provider| provider.next.get())
}

/// Gives the pointer to hand out for `target`: the shim's, which lets features see the calls.
pub fn stand_in(function: Function, platform: usize, target: usize) -> usize {
    static ADDING: Lock<()> = Lock::new(());
    let _adding = ADDING.lock();
    let facts = function.facts();
    let is_rival =
        |other: &Provider| other.platform != platform && other.target.load(Acquire) != target;
    // Without a handle, nothing in a call would say which platform it is for.
    if facts.dispatch == Parameter::NONE && providers(function).any(is_rival) {
        return target;
    }
    match providers(function).find(|provider| provider.platform == platform) {
        Some(known) => known.target.store(target, Release),
        None => {
            let end = providers(function)
                .last()
                .map_or(&PROVIDERS[function.index()], |last| &last.next);
            end.get_or_make(|| Provider {
                platform,
                target: target.into(),
                next: Once::new(),
            });
        }
    }
    entry::address(Route::Pointer, function) as usize
}

/// The pointer of the platform that owns the call's handle, or else the one looked up last.
pub fn target(args: Arguments) -> Option<usize> {
    let mut provider = providers(args.function()).next()?;
    if provider.next.get().is_some() {
        let handle = dispatch::handle_of(args);
        let tracked = objects::find(handle)
            .map(|object| object.platform())
            .filter(|platform| *platform != 0);
        let platform = tracked.or_else(|| {
            let found = discovery::found().filter(|found| found.full_library().is_none())?;
            Some(found.driver_of(handle)?.icd()?.0)
        });
        let of =
            |platform| providers(args.function()).find(|provider| provider.platform == platform);
        provider = platform
            .and_then(of)
            .or_else(|| of(0))
            .or_else(|| providers(args.function()).last())?;
    }
    Some(provider.target.load(Acquire))
}
