//! What only `CLSHIM_CHECK` needs to know about an object. Other features don't pay for its memory.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use super::Object;
use super::link::Link;

#[derive(Default)]
pub struct History {
    /// The object that this one keeps alive.
    pub(super) parent: Link<Object>,
    /// The return addresses of the call that made it, and of the latest that released it.
    pub made_at: AtomicUsize,
    pub released_at: AtomicUsize,
    /// The storage of its own that a memory object has.
    pub bytes: AtomicU64,
    /// Of a kernel: how many releases there had been when its arguments were last found alive.
    pub verified_at: AtomicU32,
    arguments: Link<Arguments>,
}

const ARGUMENTS_PER_BLOCK: usize = 15;

/// The objects that are a kernel's arguments. The blocks stay with the entry, for its next kernel.
#[derive(Default)]
struct Arguments {
    handles: [AtomicUsize; ARGUMENTS_PER_BLOCK],
    more: Link<Arguments>,
}

impl Object {
    #[inline(always)]
    pub fn history(&self) -> &'static History {
        self.history.get_or_make()
    }
}

impl History {
    #[inline(always)]
    pub fn begin(&self, made_at: usize) {
        self.made_at.store(made_at, Relaxed);
        self.bytes.store(0, Relaxed);
        if self.arguments.get().is_some() {
            self.visit_arguments(&mut |_, handle| handle.store(0, Relaxed));
        }
    }

    /// `handle` is 0 for an argument that is not an object.
    #[inline(always)]
    pub fn set_argument(&self, mut index: usize, handle: usize) {
        let mut link = &self.arguments;
        while handle != 0 || link.get().is_some() {
            let block = link.get_or_make();
            if let Some(slot) = block.handles.get(index) {
                // Only a change is written, since the line may be shared with another thread's kernel.
                if slot.load(Relaxed) != handle {
                    slot.store(handle, Relaxed);
                }
                return;
            }
            (link, index) = (&block.more, index - ARGUMENTS_PER_BLOCK);
        }
    }

    /// Gives `visit` each argument's index and handle.
    #[inline(never)]
    pub fn visit_arguments(&self, visit: &mut dyn FnMut(usize, &AtomicUsize)) {
        let (mut link, mut first) = (&self.arguments, 0);
        while let Some(block) = link.get() {
            for (index, handle) in block.handles.iter().enumerate() {
                visit(first + index, handle);
            }
            (link, first) = (&block.more, first + ARGUMENTS_PER_BLOCK);
        }
    }
}
