//! An array that grows without moving, so that readers need no lock.

use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

const FIRST_SEGMENT_BITS: u32 = 6;

/// Each segment is twice as long as the one before. None is ever freed.
pub struct Arena<T> {
    segments: [AtomicPtr<T>; 32],
}

impl<T: Default + Sync> Arena<T> {
    pub const fn new() -> Self {
        Arena {
            segments: [const { AtomicPtr::new(ptr::null_mut()) }; 32],
        }
    }

    #[inline(always)]
    fn locate(&self, index: u32) -> (&AtomicPtr<T>, usize, usize) {
        let position = u64::from(index) + (1 << FIRST_SEGMENT_BITS);
        let bits = position.ilog2();
        let segment = &self.segments[(bits - FIRST_SEGMENT_BITS) as usize % 32];
        (segment, (position ^ 1 << bits) as usize, 1 << bits)
    }

    /// `None` if the arena has not grown that far.
    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&'static T> {
        let (segment, offset, _) = self.locate(index);
        let first = segment.load(Acquire);
        // SAFETY: a segment is a leaked slice, and `offset` is below its length.
        (!first.is_null()).then(|| unsafe { &*first.add(offset) })
    }

    pub fn get_or_grow(&self, index: u32) -> &'static T {
        loop {
            if let Some(item) = self.get(index) {
                return item;
            }
            let (segment, _, length) = self.locate(index);
            let mut items: Vec<T> = std::iter::repeat_with(T::default).take(length).collect();
            if segment
                .compare_exchange(ptr::null_mut(), items.as_mut_ptr(), AcqRel, Acquire)
                .is_ok()
            {
                std::mem::forget(items);
            }
        }
    }
}
