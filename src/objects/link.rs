//! A reference that threads may change, to something that is never freed.

use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};

#[derive(Default)]
pub struct Link<T>(AtomicPtr<T>);

impl<T: Default + Sync> Link<T> {
    pub const fn new() -> Self {
        Link(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: it is null, a static reference or a leaked box.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    #[inline(always)]
    pub fn set(&self, target: Option<&'static T>) {
        let pointer = target.map_or(ptr::null(), ptr::from_ref);
        self.0.store(pointer.cast_mut(), Release);
    }

    #[inline(always)]
    pub fn get_or_make(&self) -> &'static T {
        match self.get() {
            Some(target) => target,
            None => self.make(),
        }
    }

    /// A thread that loses the race leaks its own.
    #[cold]
    fn make(&self) -> &'static T {
        let own: &'static T = Box::leak(Box::default());
        let pointer = ptr::from_ref(own).cast_mut();
        let _ = self
            .0
            .compare_exchange(ptr::null_mut(), pointer, AcqRel, Acquire);
        self.get().unwrap_or(own)
    }
}
