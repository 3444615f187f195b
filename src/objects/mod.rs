//! What the shim knows about the driver's objects. Handles are never wrapped, so it is all in a
//! side table, which is kept only while some feature needs it.

pub mod history;
pub mod labels;
mod life;
mod link;
mod table;

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicUsize};

use clshim_format::Handle;
use clshim_format::schema::Family;

use crate::api::{Function, Kind, kind};
use crate::host::Lock;
use history::History;
pub use life::Standing;
use link::Link;
pub use table::{all, find, glance, search};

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
#[repr(align(64))] // So that threads with objects of their own share no cache line.
pub struct Object {
    handle: AtomicUsize,
    /// The next entry of the same bucket.
    next: Link<Object>,
    /// See `life`.
    counts: AtomicU64,
    history: Link<History>,
    label: AtomicU32,
    /// 0 until it has one.
    number: AtomicU64,
    kind: AtomicU8,
    standing: AtomicU8,
    made_by: AtomicU16,
    platform: AtomicUsize,
    /// What `explain` remembers about the object, or `sync` about a user event. 0 for a new one.
    pub note: AtomicU64,
}

/// The kind of an entry that describes nothing yet.
const NO_KIND: u8 = Family::ERRORS as u8 - 1;

const _: () = assert!(size_of::<Object>() == 64);

impl Object {
    #[inline(always)]
    pub fn kind(&self) -> Kind {
        Kind(self.kind.load(Acquire))
    }

    /// The object as traces show it.
    #[inline(always)]
    pub fn name(&self) -> Handle {
        Handle {
            kind: self.kind().0,
            number: match self.number.load(Relaxed) {
                0 => self.take_number(self.kind()),
                number => number,
            },
            label: self.label.load(Relaxed),
        }
    }

    #[inline(never)]
    fn take_number(&self, kind: Kind) -> u64 {
        static LAST_NUMBERS: [AtomicU64; Family::ERRORS as usize] =
            [const { AtomicU64::new(0) }; _];
        let number = LAST_NUMBERS[usize::from(kind.0)].fetch_add(1, Relaxed) + 1;
        let taken = self.number.compare_exchange(0, number, Relaxed, Relaxed);
        taken.err().unwrap_or(number)
    }

    #[inline(always)]
    pub fn label(&self) -> u32 {
        self.label.load(Relaxed)
    }

    /// `label` comes from [`labels::intern`].
    pub fn set_label(&self, label: u32) {
        self.label.store(label, Relaxed);
    }

    /// Its platform's handle, or 0 if that is not known.
    #[inline(always)]
    pub fn platform(&self) -> usize {
        self.platform.load(Relaxed)
    }

    /// The function that created it, if the shim saw that.
    pub fn made_by(&self) -> Function {
        Function::numbered(self.made_by.load(Relaxed))
    }

    /// Makes the entry describe a new object.
    #[inline(always)]
    fn renew(&self, kind: Kind, platform: usize, standing: Standing, made_by: Function) {
        self.number.store(0, Relaxed);
        self.label.store(0, Relaxed);
        self.note.store(0, Relaxed);
        self.made_by.store(made_by.number(), Relaxed);
        self.platform.store(platform, Relaxed);
        self.set_standing(standing);
        // An event is numbered when it is first shown, or threads that enqueue would share a counter.
        if kind != kind::EVENT {
            self.take_number(kind);
        }
        self.kind.store(kind.0, Release);
    }
}

/// Notes that the driver made an object, of which the program holds one reference. It keeps
/// `parent` alive.
pub fn create(
    handle: usize,
    kind: Kind,
    platform: usize,
    made_by: Function,
    parent: Option<&'static Object>,
) -> &'static Object {
    let (mut object, mut before) = table::claim(handle);
    // The driver has freed an object whose children live on. They must not hold the new one.
    if before != 0 && life::references(before) == 0 && object.is_counted() {
        table::retire(object);
        (object, before) = table::claim(handle);
    }
    let standing = match life::references(before) {
        0 => Standing::COUNTED,
        // Creating a device's default queue again retains the first.
        _ if kind == kind::QUEUE && object.kind() == kind => return object,
        // The shim missed a release, or the driver has one handle for several objects.
        _ => Standing::UNKNOWN,
    };
    object.renew(kind, platform, standing, made_by);
    object.set_parent(parent, before);
    object
}

/// The entry of a handle that the driver gave the program without creating it, and so is alive.
/// Unless it is known as that kind of object, it takes `standing` and is not counted.
pub fn meet(handle: usize, kind: Kind, platform: usize, standing: Standing) -> &'static Object {
    if let Some(known) = search(handle).filter(|object| object.kind() == kind) {
        if platform != 0 && known.platform() == 0 {
            known.platform.store(platform, Relaxed);
        }
        return known;
    }
    static MEETING: Lock<()> = Lock::new(());
    let _meeting = MEETING.lock();
    let (object, before) = table::claim(handle);
    // Another thread may have met it meanwhile.
    if object.kind() != kind {
        let is_free = life::references(before) == 0;
        let standing = if is_free { standing } else { Standing::UNKNOWN };
        object.renew(kind, platform, standing, Function::numbered(0));
        object.set_parent(None, before);
    } else if before == 0 {
        object.parent().inspect(|parent| parent.hold());
    }
    object.release();
    object
}

/// Notes a platform or root device, which the program finds and does not create.
pub fn adopt(handle: usize, kind: Kind, platform: usize) -> &'static Object {
    meet(handle, kind, platform, Standing::PERMANENT)
}
