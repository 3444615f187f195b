//! State for each thread of the program.

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::Once;
use crate::os::ThreadKey;

/// Threads are numbered from 1, in the order of their first observed calls.
pub fn thread_number() -> u32 {
    static LAST: AtomicU32 = AtomicU32::new(0);
    thread_local!(static NUMBER: Cell<u32> = const { Cell::new(0) });
    if NUMBER.get() == 0 {
        NUMBER.set(LAST.fetch_add(1, Relaxed).wrapping_add(1));
    }
    NUMBER.get()
}

/// A `T` for each thread that asks, dropped when the thread ends. It lives on the heap, since
/// thread-local storage would come out of every thread's stack.
pub struct PerThread<T> {
    key: Once<Option<ThreadKey>>,
    value: PhantomData<fn() -> T>,
}

impl<T: Default> PerThread<T> {
    pub const fn new() -> Self {
        PerThread {
            key: Once::new(),
            value: PhantomData,
        }
    }

    #[inline(always)]
    pub fn with<R>(&self, then: impl FnOnce(&T) -> R) -> R {
        let mut value = match self.key.get() {
            Some(Some(key)) => key.get().cast::<T>(),
            _ => std::ptr::null_mut(),
        };
        if value.is_null() {
            value = self.make();
        }
        // SAFETY: it is this thread's box, which is freed only when the thread ends.
        then(unsafe { &*value })
    }

    #[cold]
    fn make(&self) -> *mut T {
        unsafe extern "C" fn free<T>(value: *mut c_void) {
            // SAFETY: only boxes of `T` are stored under the key.
            let value = unsafe { Box::from_raw(value.cast::<T>()) };
            let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(value)));
        }
        let key = self.key.get_or_make(|| ThreadKey::new(free::<T>));
        let key = key
            .and_then(|key| *key)
            .expect("the process has no thread-local keys left");
        let value = Box::into_raw(Box::<T>::default());
        // SAFETY: `free` accepts a box of `T`.
        unsafe { key.set(value.cast()) };
        value
    }
}
