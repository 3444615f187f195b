//! What the shim knows about the driver's objects. Handles are never wrapped, so it is all in a
//! side table, which is kept only while some feature needs it.

pub mod labels;
mod table;

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU8, AtomicU32, AtomicU64, AtomicUsize};

use clshim_format::Handle;
use clshim_format::schema::Family;

use crate::api::Kind;
pub use table::find;

static IS_REQUIRED: AtomicBool = AtomicBool::new(false);

/// Called by a feature as it starts, to have the table kept.
pub fn require() {
    IS_REQUIRED.store(true, Relaxed);
}

pub fn is_required() -> bool {
    IS_REQUIRED.load(Relaxed)
}

/// An entry outlives its object: it stays until the address or the entry is needed again. It is
/// never freed, so a program that races a release reads stale facts, not freed memory.
#[derive(Default)]
pub struct Object {
    handle: AtomicUsize,
    /// The next entry of the same bucket.
    next: AtomicU32,
    /// The references that the program holds. Negative while the entry is being recycled.
    references: AtomicI32,
    number: AtomicU64,
    label: AtomicU32,
    kind: AtomicU8,
    /// Platforms and root devices are not counted, and last for ever.
    is_permanent: AtomicBool,
    platform: AtomicUsize,
    /// What `explain` remembers about the object. It is 0 for a new one.
    pub note: AtomicU64,
}

impl Object {
    #[inline(always)]
    pub fn kind(&self) -> Kind {
        Kind(self.kind.load(Relaxed))
    }

    /// The object as traces show it.
    #[inline(always)]
    pub fn name(&self) -> Handle {
        Handle {
            kind: self.kind().0,
            number: self.number.load(Relaxed),
            label: self.label.load(Relaxed),
        }
    }

    /// `label` comes from [`labels::intern`].
    pub fn set_label(&self, label: u32) {
        self.label.store(label, Relaxed);
    }

    /// Its platform's handle, or 0 if that is not known.
    pub fn platform(&self) -> usize {
        self.platform.load(Relaxed)
    }

    /// Whether the program holds a reference, so that the object is sure to be alive.
    #[allow(dead_code)]
    pub fn is_held(&self) -> bool {
        self.references.load(Relaxed) > 0
    }

    /// False if the entry is being recycled.
    pub fn retain(&self) -> bool {
        self.count(|count| (count >= 0).then(|| count.saturating_add(1)))
    }

    /// False if the program held no reference.
    pub fn release(&self) -> bool {
        self.count(|count| (count > 0).then(|| count - 1))
    }

    #[inline(always)]
    fn count(&self, change: impl FnMut(i32) -> Option<i32>) -> bool {
        self.is_permanent.load(Relaxed)
            || self
                .references
                .fetch_update(AcqRel, Acquire, change)
                .is_ok()
    }

    /// Makes the entry describe a new object.
    fn renew(&self, kind: Kind, platform: usize, is_permanent: bool) {
        static LAST_NUMBERS: [AtomicU64; Family::ERRORS as usize] =
            [const { AtomicU64::new(0) }; _];
        self.number.store(
            LAST_NUMBERS[usize::from(kind.0)].fetch_add(1, Relaxed) + 1,
            Relaxed,
        );
        self.label.store(0, Relaxed);
        self.note.store(0, Relaxed);
        self.kind.store(kind.0, Relaxed);
        self.is_permanent.store(is_permanent, Relaxed);
        self.platform.store(platform, Relaxed);
    }
}

/// Notes that the driver made an object, of which the program holds one reference.
pub fn create(handle: usize, kind: Kind, platform: usize) -> &'static Object {
    let renew = |object: &Object| object.renew(kind, platform, false);
    let (object, is_new) = table::retain_or_insert(handle, &renew);
    if !is_new {
        renew(object);
    }
    object
}

/// Notes a platform or root device, which the program finds and does not create.
pub fn adopt(handle: usize, kind: Kind, platform: usize) -> &'static Object {
    let object = find(handle).unwrap_or_else(|| {
        table::retain_or_insert(handle, &|object| object.renew(kind, platform, true)).0
    });
    if platform != 0 && object.platform() == 0 {
        object.platform.store(platform, Relaxed);
    }
    object
}
