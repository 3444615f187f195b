//! Decides whether a doubtful handle is misused, and says so.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::text::Text;
use crate::abi::{Outcome, Source};
use crate::api::{Function, Kind, SCHEMA, status_name};
use crate::call::Call;
use crate::discovery::{self, dispatch_table};
use crate::host::{Lock, caller, say};
use crate::objects::{self, Object, Standing};
use crate::os;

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
        let object = objects::search(self.handle)?;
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
        let object = self.misused()?;
        let caller = caller::address(call.frame.caller);
        let made_at = object.history().made_at.load(Relaxed);
        if is_first((call.args.function(), caller, made_at)) {
            say!("{}", self.report(call.args.function(), object, caller).0);
        }
        Some(Outcome::new(self.status, Source::Checked))
    }

    fn report(&self, function: Function, object: &Object, caller: usize) -> Text {
        let (history, mut text) = (object.history(), Text::default());
        text.add(function.name())
            .add(" refused with ")
            .add(&status_name(self.status));
        text.add(": ").add(self.name);
        if let Some(item) = self.item {
            text.add("[").number(item as u64).add("]");
        }
        text.add(" is ").object(object).add(", which is ");
        if object.kind() != self.kind {
            let wanted = SCHEMA.name(SCHEMA.family(self.kind.0.into()).name);
            text.add("of the wrong type: ").add(wanted).add(" expected");
        } else {
            text.add("already released (").add(match self.is_release {
                true => "double release)",
                false => "use after release)",
            });
        }
        text.add("\n  called").from(caller);
        if object.is_counted() {
            text.add("\n  created by ").add(object.made_by().name());
            text.from(history.made_at.load(Relaxed));
            if !object.is_held() {
                text.add("\n  released")
                    .from(history.released_at.load(Relaxed));
            }
        }
        text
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
