//! The state of the process and its threads.

use std::ffi::c_void;

use crate::os::Family;

/// Whether the caller has fewer rights than the process, so that its variables can't be trusted.
pub fn is_privileged() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: it only reads the process's own start-up data.
    return unsafe { libc::getauxval(libc::AT_SECURE) != 0 };
    // Every Android app has AT_SECURE.
    #[cfg(not(target_os = "linux"))]
    // SAFETY: these can't fail.
    return unsafe { libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid() };
}

pub fn family() -> Family {
    // SAFETY: these only read facts about processes.
    unsafe {
        let (parent, session) = (libc::getppid(), libc::getsid(0));
        Family {
            parent: parent as u32,
            session: session as u32,
            is_adopted: parent == 1 || libc::getsid(parent) != session,
        }
    }
}

/// The calling thread's `errno`.
#[derive(Clone, Copy)]
pub struct ErrorState(*mut i32);

impl ErrorState {
    #[inline(always)]
    pub fn of_this_thread() -> Self {
        #[cfg(target_os = "android")]
        use libc::__errno as location;
        #[cfg(target_os = "linux")]
        use libc::__errno_location as location;
        #[cfg(target_os = "macos")]
        use libc::__error as location;
        // SAFETY: it can't fail.
        ErrorState(unsafe { location() })
    }

    #[inline(always)]
    pub fn get(self) -> i32 {
        // SAFETY: the pointer is this thread's, and the type can't be sent to another.
        unsafe { *self.0 }
    }

    #[inline(always)]
    pub fn set(self, value: i32) {
        // SAFETY: as in `get`.
        unsafe { *self.0 = value }
    }
}

/// Asks the kernel whether reading at `address` would fault.
#[cfg(not(target_os = "macos"))]
pub fn can_read(address: usize) -> bool {
    // A requeue of no waiters does nothing but compare one word. Every sandbox allows futexes.
    static NOBODY: u32 = 0;
    let operation = libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG;
    let errno = ErrorState::of_this_thread();
    let before = errno.get();
    // SAFETY: the kernel checks both addresses, and writes to neither.
    let result = unsafe {
        libc::syscall(
            libc::SYS_futex,
            address & !3,
            operation,
            0_usize,
            0_usize,
            &raw const NOBODY,
            0_usize,
        )
    };
    let is_readable = result >= 0 || errno.get() != libc::EFAULT;
    // On the way to the driver, a change would pass for the driver's own.
    errno.set(before);
    is_readable
}

#[cfg(target_os = "macos")]
pub fn can_read(address: usize) -> bool {
    unsafe extern "C" {
        static mach_task_self_: u32;
        fn mach_vm_read_overwrite(task: u32, from: u64, size: u64, to: u64, read: &mut u64) -> i32;
    }
    let mut byte = 0_u8;
    // SAFETY: the kernel checks `address`, and writes one byte to `byte`.
    unsafe {
        mach_vm_read_overwrite(
            mach_task_self_,
            address as u64,
            1,
            &raw mut byte as u64,
            &mut 0,
        ) == 0
    }
}

pub fn monotonic_nanoseconds() -> u64 {
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `now` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

pub fn on_fork(before: extern "C" fn(), in_parent: extern "C" fn(), in_child: extern "C" fn()) {
    // SAFETY: the library is never unloaded, so the handlers stay valid.
    unsafe {
        // Added first, so that it runs after `before`: a thread may search with a lock held.
        #[cfg(target_os = "linux")]
        {
            use super::modules::turn::{end, take};
            libc::pthread_atfork(Some(take), Some(end), Some(end));
        }
        libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child));
    }
}

/// A pointer for each thread. Unlike Rust's thread-locals with destructors, it takes no loader
/// lock on first use, and still works while a thread or the process is ending.
#[derive(Clone, Copy)]
pub struct ThreadKey(libc::pthread_key_t);

impl ThreadKey {
    pub fn new(destructor: unsafe extern "C" fn(*mut c_void)) -> Option<Self> {
        let mut key = 0;
        // SAFETY: `key` is writable, and the library is never unloaded.
        let result = unsafe { libc::pthread_key_create(&mut key, Some(destructor)) };
        (result == 0).then_some(ThreadKey(key))
    }

    #[inline(always)]
    pub fn get(self) -> *mut c_void {
        // SAFETY: the key is never deleted.
        unsafe { libc::pthread_getspecific(self.0) }
    }

    /// # Safety
    /// The key's destructor must accept `value`.
    pub unsafe fn set(self, value: *mut c_void) {
        // SAFETY: the key is never deleted.
        unsafe { libc::pthread_setspecific(self.0, value) };
    }
}
