//! Decides whether a doubtful handle is misused, and says so.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::{Outcome, Source};
use crate::api::{Function, Kind, SCHEMA, status_name};
use crate::call::Call;
use crate::discovery::{self, dispatch_table};
use crate::host::{Lock, caller, say};
use crate::objects::{self, Object, Standing};
use crate::{observe, os};

/// Whether the program has a way to make objects that the shim doesn't see.
pub static MAY_MISS_OBJECTS: AtomicBool = AtomicBool::new(false);

/// A handle that a call was given.
pub struct Use {
    /// The parameter, and the place in it if it is a list.
    pub name: &'static str,
    pub item: Option<usize>,
    pub handle: usize,
    /// What it should be.
    pub kind: Kind,
    pub is_release: bool,
    /// The specified error.
    pub status: i32,
}

/// Each misuse is printed once for each pair of places: that of the call, and the object's origin.
struct Printed {
    sites: Vec<(Function, usize, usize)>,
    repeats: u64,
}

static PRINTED: Lock<Printed> = Lock::new(Printed {
    sites: Vec::new(),
    repeats: 0,
});

impl Use {
    /// The handle's entry, if the call must not have it.
    #[inline(never)]
    pub fn misused(&self) -> Option<&'static Object> {
        let object = objects::find(self.handle)?;
        let is_usable = match object.standing() {
            Standing::UNKNOWN => return None,
            Standing::PERMANENT => true,
            _ if self.is_release => object.is_held(),
            standing => object.is_valid() || standing == Standing::LENT,
        };
        let is_right = is_usable && object.kind() == self.kind;
        let may_be_another = || !object.is_valid() && may_be_unseen_object(self.handle);
        (!is_right && !may_be_another()).then_some(object)
    }

    #[inline(never)]
    pub fn refusal(&self, call: &Call) -> Option<Outcome> {
        let (object, function) = (self.misused()?, call.args.function);
        let (caller, history) = (caller::address(call.frame.caller), object.history());
        let made_at = history.made_at.load(Relaxed);
        if is_first((function, caller, made_at)) {
            let mut text = [function.name(), " refused with ", &status_name(self.status)].concat();
            let mut add = |parts: &[&str]| parts.iter().for_each(|part| text.push_str(part));
            add(&[": ", self.name]);
            if let Some(item) = self.item {
                add(&["[", &format!("{item}"), "]"]);
            }
            add(&[" is ", &name_of(object)]);
            let is_released = object.is_counted() && !object.is_held();
            if object.kind() != self.kind {
                let wanted = SCHEMA.name(SCHEMA.family(self.kind.0.into()).name);
                add(&[", which is of the wrong type: ", wanted, " expected"]);
            } else if self.is_release {
                add(&[", which is already released (double release)"]);
            } else {
                add(&[", which is already released (use after release)"]);
            }
            add(&["\n  called from ", &caller::describe(caller)]);
            if object.is_counted() {
                let (by, at) = (object.made_by().name(), caller::describe(made_at));
                add(&["\n  created by ", by, " from ", &at]);
            }
            if is_released {
                let at = caller::describe(history.released_at.load(Relaxed));
                add(&["\n  released from ", &at]);
            }
            say!("{text}");
        }
        Some(Outcome::new(self.status, Source::Checked))
    }
}

/// Whether an object that was made behind the shim's back may now have a released one's address.
fn may_be_unseen_object(handle: usize) -> bool {
    let starts_with_table = |found: &discovery::Found| {
        // The page may have gone since it was last read.
        let table = os::can_read(handle)
            .then(|| dispatch_table(handle))
            .flatten();
        let mut drivers = found.drivers.iter();
        drivers.any(|driver| driver.icd().is_none_or(|icd| Some(icd.1) == table))
    };
    MAY_MISS_OBJECTS.load(Relaxed) && discovery::found().is_none_or(starts_with_table)
}

fn is_first(site: (Function, usize, usize)) -> bool {
    let mut printed = PRINTED.lock();
    let is_first = !printed.sites.contains(&site);
    if is_first {
        printed.sites.push(site);
    } else {
        printed.repeats += 1;
    }
    is_first
}

pub fn report_repeats() {
    let repeats = PRINTED.lock().repeats;
    if repeats != 0 {
        say!("CLSHIM_CHECK: repeated refusals that were not printed: {repeats}");
    }
}

/// `kernel#1 "scale"`
pub fn name_of(object: &Object) -> String {
    observe::text_of(&|renderer| renderer.handle(object.name()))
}
