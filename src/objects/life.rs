//! Counts references as the specification does.
//!
//! An object is alive while the program holds a reference, or while something else holds it: a
//! live object made from it, or a callback that was given it. Both counts share one word, so that
//! exactly one thread sees the object die and lets go of its parent.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::Object;
use crate::api::kind;

pub(super) const REFERENCE: u64 = 1;
const HOLD: u64 = 1 << 32;

#[inline(always)]
pub(super) fn references(counts: u64) -> u32 {
    counts as u32
}

/// How far the counts can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Standing(u8);

impl Standing {
    /// The shim has seen every reference.
    pub const COUNTED: Standing = Standing(0);
    /// It has seen the program's references, but the driver has others of unknown duration.
    pub const LENT: Standing = Standing(1);
    /// A platform or root device, which has no count and lasts for ever.
    pub const PERMANENT: Standing = Standing(2);
    /// The entry only gives the object a name.
    pub const UNKNOWN: Standing = Standing(3);
}

impl Object {
    #[inline(always)]
    pub fn standing(&self) -> Standing {
        Standing(self.standing.load(Relaxed))
    }

    #[inline(always)]
    pub(super) fn set_standing(&self, standing: Standing) {
        self.standing.store(standing.0, Relaxed);
    }

    /// Notes that the driver keeps it alive in a way that the shim can't follow.
    pub fn lend(&self) {
        if self.standing() == Standing::COUNTED {
            self.set_standing(Standing::LENT);
        }
    }

    /// Notes that the shim may have missed some of the program's references.
    pub fn doubt(&self) {
        self.set_standing(Standing::UNKNOWN);
    }

    /// Whether the shim has seen each of the program's references.
    pub fn is_counted(&self) -> bool {
        matches!(self.standing(), Standing::COUNTED | Standing::LENT)
    }

    /// Whether the program holds a reference, so that the object is sure to be alive.
    #[inline(always)]
    pub fn is_held(&self) -> bool {
        references(self.counts.load(Relaxed)) != 0
    }

    /// Whether anything is known to hold it.
    #[inline(always)]
    pub fn is_alive(&self) -> bool {
        self.counts.load(Relaxed) != 0
    }

    /// Whether the specification keeps it valid. A queue goes once its commands are done: its
    /// events hold only the entry, as the way to their context.
    pub fn is_valid(&self) -> bool {
        self.is_held() || self.is_alive() && self.kind() != kind::QUEUE
    }

    #[inline(always)]
    pub fn parent(&self) -> Option<&'static Object> {
        self.history.get()?.parent.get()
    }

    pub fn retain(&self) {
        if self.standing() != Standing::PERMANENT {
            self.add(REFERENCE);
        }
    }

    /// False if the program held no reference.
    pub fn release(&self) -> bool {
        if self.standing() == Standing::PERMANENT {
            return true;
        }
        let parent = self.parent();
        let one_less = |counts| (references(counts) != 0).then(|| counts - REFERENCE);
        let before = self.counts.fetch_update(AcqRel, Acquire, one_less);
        if let (Ok(REFERENCE), Some(parent)) = (before, parent) {
            parent.let_go();
        }
        before.is_ok()
    }

    /// Keeps it alive until [`let_go`](Self::let_go).
    #[inline(always)]
    pub fn hold(&self) {
        self.add(HOLD);
    }

    #[inline(never)]
    fn add(&self, mut amount: u64) {
        let mut next = Some(self);
        while let Some(object) = next {
            let was_dead = object.counts.fetch_add(amount, AcqRel) == 0;
            (next, amount) = (was_dead.then(|| object.parent()).flatten(), HOLD);
        }
    }

    #[inline(never)]
    pub fn let_go(&self) {
        let mut next = Some(self);
        while let Some(object) = next {
            // Read first: once the object is dead, its entry may be taken.
            let parent = object.parent();
            let has_died = object.counts.fetch_sub(HOLD, AcqRel) == HOLD;
            next = parent.filter(|_| has_died);
        }
    }

    /// For an entry that was just claimed, and had these counts before. If it was alive, it still
    /// holds its former parent.
    #[inline(always)]
    pub(super) fn set_parent(&self, parent: Option<&'static Object>, before: u64) {
        let former = (before != 0).then(|| self.parent()).flatten();
        let parent = parent.filter(|parent| !std::ptr::eq(*parent, self));
        if parent.is_some() || self.history.get().is_some() {
            self.history().parent.set(parent);
        }
        parent.inspect(|parent| parent.hold());
        former.inspect(|former| former.let_go());
    }
}
