//! The state of the process and its threads.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use windows_sys::Win32::Foundation::{FILETIME, GetLastError, HANDLE, SetLastError};
use windows_sys::Win32::Security::{
    GetSidSubAuthority, GetTokenInformation, TOKEN_MANDATORY_LABEL, TokenIntegrityLevel,
};
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEMORY_BASIC_INFORMATION, PAGE_EXECUTE, PAGE_GUARD, PAGE_NOACCESS, VirtualQuery,
};
use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
use windows_sys::Win32::System::Threading::{
    FLS_OUT_OF_INDEXES, FlsAlloc, FlsGetValue, FlsSetValue, GetCurrentProcess, GetProcessTimes,
};

use super::system_function;

/// Whether the process is elevated, so that whoever set its variables may have fewer rights.
pub fn is_privileged() -> bool {
    const MEDIUM_INTEGRITY: u32 = 0x2000;
    // SAFETY: the function is never called.
    let is_wine = || unsafe { system_function::<fn()>("ntdll.dll", c"wine_get_version") }.is_some();
    // Wine reports high integrity for every process, though all run as the same user.
    integrity_level().is_none_or(|level| level > MEDIUM_INTEGRITY) && !is_wine()
}

fn integrity_level() -> Option<u32> {
    /// What the SDK's inline `GetCurrentProcessToken` gives.
    const PROCESS_TOKEN: HANDLE = -4_isize as HANDLE;
    let mut buffer = [0_usize; 24];
    let (label, room) = (buffer.as_mut_ptr().cast(), size_of_val(&buffer) as u32);
    // SAFETY: the buffer has that much room. It receives a label whose SID has one subauthority.
    unsafe {
        (GetTokenInformation(PROCESS_TOKEN, TokenIntegrityLevel, label, room, &mut 0) != 0)
            .then(|| *GetSidSubAuthority((*label.cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid, 0))
    }
}

/// Whether the process is exiting. The system has then killed all other threads, wherever they were.
pub fn is_last_thread() -> bool {
    #[link(name = "ntdll", kind = "raw-dylib")]
    #[cfg(not(target_arch = "x86"))]
    unsafe extern "system" {
        safe fn RtlDllShutdownInProgress() -> u8;
    }
    #[link(name = "ntdll", kind = "raw-dylib", import_name_type = "undecorated")]
    #[cfg(target_arch = "x86")]
    unsafe extern "system" {
        safe fn RtlDllShutdownInProgress() -> u8;
    }
    RtlDllShutdownInProgress() != 0
}

/// The calling thread's last-error code.
#[derive(Clone, Copy)]
pub struct ErrorState;

impl ErrorState {
    #[inline(always)]
    pub fn of_this_thread() -> Self {
        ErrorState
    }

    #[inline(always)]
    pub fn get(self) -> i32 {
        // SAFETY: it can't fail.
        unsafe { GetLastError() as i32 }
    }

    #[inline(always)]
    pub fn set(self, value: i32) {
        // SAFETY: it can't fail.
        unsafe { SetLastError(value as u32) }
    }
}

/// The committed pages that start with the one at `address`.
pub(super) fn region_of(address: usize) -> Option<MEMORY_BASIC_INFORMATION> {
    let mut region = MEMORY_BASIC_INFORMATION::default();
    let room = size_of_val(&region);
    // SAFETY: the kernel checks `address`, and `region` has that much room.
    unsafe { VirtualQuery(address as *const _, &mut region, room) };
    (region.State == MEM_COMMIT).then_some(region)
}

/// Asks the kernel whether reading at `address` would fault. A guard page stays as it is.
pub fn can_read(address: usize) -> bool {
    const UNREADABLE: u32 = PAGE_NOACCESS | PAGE_EXECUTE | PAGE_GUARD;
    region_of(address).is_some_and(|region| region.Protect != 0 && region.Protect & UNREADABLE == 0)
}

pub fn monotonic_nanoseconds() -> u64 {
    let (mut ticks, mut rate) = (0, 1);
    // SAFETY: both are writable.
    unsafe {
        QueryPerformanceCounter(&mut ticks);
        QueryPerformanceFrequency(&mut rate);
    }
    let (ticks, rate) = (ticks as u64, rate as u64);
    ticks / rate * 1_000_000_000 + ticks % rate * 1_000_000_000 / rate
}

/// When this process had surely started, in nanoseconds since 1970.
pub fn start_time() -> u64 {
    // In units of 100 ns, since 1601.
    const UNIX_EPOCH: u64 = 116_444_736_000_000_000;
    const CLOCK_TICK: u64 = 156_250;
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the outputs are writable.
    unsafe {
        GetProcessTimes(
            GetCurrentProcess(),
            &mut start,
            &mut end,
            &mut kernel,
            &mut user,
        )
    };
    let start = u64::from(start.dwHighDateTime) << 32 | u64::from(start.dwLowDateTime);
    (start + CLOCK_TICK).saturating_sub(UNIX_EPOCH) * 100
}

/// Windows has no fork.
pub fn on_fork(_before: extern "C" fn(), _in_parent: extern "C" fn(), _in_child: extern "C" fn()) {}

/// A pointer for each thread, or fiber, with a destructor that needs no `DllMain`.
#[derive(Clone, Copy)]
pub struct ThreadKey {
    index: u32,
    destructor: unsafe extern "C" fn(*mut c_void),
}

/// What a key holds. On x86 the system can't call the destructor itself, which is not stdcall.
struct Held {
    value: Cell<*mut c_void>,
    destructor: unsafe extern "C" fn(*mut c_void),
}

impl ThreadKey {
    pub fn new(destructor: unsafe extern "C" fn(*mut c_void)) -> Option<Self> {
        unsafe extern "system" fn destroy(held: *const c_void) {
            let held = held.cast::<Held>().cast_mut();
            // SAFETY: only `set` stores under the key, and the system clears it after this call.
            unsafe {
                if let Some(Held { value, destructor }) = held.as_ref() {
                    destructor(value.replace(ptr::null_mut()));
                    drop(Box::from_raw(held));
                }
            }
        }
        // SAFETY: the library is pinned, so the callback stays valid.
        let index = unsafe { FlsAlloc(Some(destroy)) };
        (index != FLS_OUT_OF_INDEXES).then_some(ThreadKey { index, destructor })
    }

    #[inline(always)]
    pub fn get(self) -> *mut c_void {
        // SAFETY: the key is never freed, and only `set` stores under it.
        let held = unsafe { FlsGetValue(self.index).cast::<Held>().as_ref() };
        held.map_or(ptr::null_mut(), |held| held.value.get())
    }

    /// # Safety
    /// The key's destructor must accept `value`.
    pub unsafe fn set(self, value: *mut c_void) {
        let held = Box::new(Held {
            value: Cell::new(value),
            destructor: self.destructor,
        });
        // SAFETY: the key is never freed.
        unsafe { FlsSetValue(self.index, Box::into_raw(held).cast()) };
    }
}

pub fn family() -> crate::os::Family {
    crate::os::Family::default()
}
