//! What only Android has: apps, properties, logcat and the vendor's linker namespace.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clshim_android::{Process, logcat};
use libloading::os::unix::Library;

#[link(name = "log")]
unsafe extern "C" {
    fn __android_log_write(priority: c_int, tag: *const c_char, text: *const c_char) -> c_int;
}

#[link(name = "dl")]
unsafe extern "C" {
    safe fn android_get_application_target_sdk_version() -> c_int;
}

static IS_RELEASE_APP: AtomicBool = AtomicBool::new(false);

/// The AAR's start-up code calls this. Without it, a release app that is profileable looks debuggable.
#[unsafe(no_mangle)]
extern "C" fn Java_clshim_android_LoadEarly_markNotDebuggable(_env: usize, _class: usize) {
    IS_RELEASE_APP.store(true, Relaxed);
}

pub fn describe_process() -> Process {
    // The linker tells a debuggable app in the same way.
    // SAFETY: both only read the state of the process.
    let (id, dumpable) = unsafe {
        (
            libc::getuid(),
            libc::prctl(libc::PR_GET_DUMPABLE, 0, 0, 0, 0),
        )
    };
    Process::new(
        &std::env::current_exe().unwrap_or_default(),
        &std::fs::read("/proc/self/cmdline").unwrap_or_default(),
        id,
        dumpable == 1 && !IS_RELEASE_APP.load(Relaxed),
    )
}

/// Empty if it is not set.
pub fn property(name: &str) -> String {
    let name = CString::new(name).unwrap_or_default();
    let mut value = [0_u8; libc::PROP_VALUE_MAX as usize];
    // SAFETY: the name is text, and no value is longer than the buffer.
    unsafe { libc::__system_property_get(name.as_ptr(), value.as_mut_ptr().cast()) };
    let value = CStr::from_bytes_until_nul(&value).unwrap_or_default();
    value.to_string_lossy().into_owned()
}

/// The API level whose rules bind the app: the lower of its target and the device's.
pub fn level_in_force() -> u32 {
    let device = property("ro.build.version.sdk").parse().unwrap_or(u32::MAX);
    device.min(android_get_application_target_sdk_version().cast_unsigned())
}

pub fn write_to_logcat(bytes: &[u8]) {
    logcat::for_each_entry(bytes, &mut |priority, entry| {
        // SAFETY: both are text.
        unsafe { __android_log_write(priority as c_int, logcat::TAG.as_ptr(), entry.as_ptr()) };
    });
}

/// Loads a library in the vendor's linker namespace, through a system library that apps may not use.
pub fn open_in_vendor_namespace(path: &Path) -> Option<libloading::Library> {
    type Load = unsafe extern "C" fn(name: *const c_char, flags: c_int) -> *mut c_void;
    let path = CString::new(path.as_os_str().as_bytes()).ok()?;
    // SAFETY: the library is the system's, this is its function's signature, and the result is a handle or null.
    unsafe {
        let support = std::mem::ManuallyDrop::new(Library::new("libvndksupport.so").ok()?);
        let load = support.get::<Load>("android_load_sphal_library").ok()?;
        let handle = load(path.as_ptr(), libc::RTLD_NOW);
        (!handle.is_null()).then(|| Library::from_raw(handle).into())
    }
}
