//! The calling thread's stack, and the names of code addresses.

use std::ffi::c_void;
use std::path::PathBuf;

/// Where some machine code is.
pub struct Place {
    pub module: PathBuf,
    /// The address in the module's own terms, as `addr2line` takes it.
    pub offset: usize,
    /// Empty unless the module exports the function.
    pub function: Vec<u8>,
}

/// The innermost return address that `is_wanted`.
#[cfg(unix)]
pub fn find_return_address(is_wanted: &dyn Fn(usize) -> bool) -> Option<usize> {
    type Search<'a> = (&'a dyn Fn(usize) -> bool, Option<usize>);
    type Visit = unsafe extern "C" fn(*mut c_void, *mut c_void) -> i32;
    unsafe extern "C" {
        fn _Unwind_Backtrace(visit: Visit, search: *mut c_void) -> i32;
        #[cfg(not(target_arch = "arm"))]
        fn _Unwind_GetIP(frame: *mut c_void) -> usize;
        #[cfg(target_arch = "arm")]
        fn _Unwind_VRS_Get(frame: *mut c_void, class: i32, at: u32, form: i32, to: &mut u32)
        -> i32;
    }

    unsafe extern "C" fn visit(frame: *mut c_void, search: *mut c_void) -> i32 {
        const GO_ON: i32 = 0;
        const STOP: i32 = 9;
        // SAFETY: the unwinder describes a frame, and passes on the `Search` below.
        unsafe {
            #[cfg(not(target_arch = "arm"))]
            let address = _Unwind_GetIP(frame);
            // Register 15, without the bit that marks Thumb code.
            #[cfg(target_arch = "arm")]
            let address = {
                let mut register = 0;
                _Unwind_VRS_Get(frame, 0, 15, 0, &mut register);
                register as usize & !1
            };
            let (is_wanted, found) = &mut *search.cast::<Search>();
            *found = Some(address).filter(|address| is_wanted(*address));
            if found.is_some() { STOP } else { GO_ON }
        }
    }

    let mut search: Search = (is_wanted, None);
    // SAFETY: `visit` expects a `Search`.
    unsafe { _Unwind_Backtrace(visit, (&raw mut search).cast()) };
    search.1
}

#[cfg(windows)]
pub fn find_return_address(is_wanted: &dyn Fn(usize) -> bool) -> Option<usize> {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn RtlCaptureStackBackTrace(skip: u32, most: u32, to: *mut usize, hash: *mut c_void)
        -> u16;
    }
    let mut addresses = [0; 48];
    // SAFETY: there is room for that many addresses, and the hash is optional.
    let count =
        unsafe { RtlCaptureStackBackTrace(0, 48, addresses.as_mut_ptr(), std::ptr::null_mut()) };
    let mut addresses = addresses.into_iter().take(count.into());
    addresses.find(|address| is_wanted(*address))
}

#[cfg(unix)]
pub fn place_of(address: usize) -> Option<Place> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: all zeros is a valid `Dl_info`, the linker's names end at a zero, and a module
    // starts with its header.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address as *const _, &mut info) == 0 {
            return None;
        }
        let text = |name: *const libc::c_char| match name.is_null() {
            true => &[][..],
            false => CStr::from_ptr(name).to_bytes(),
        };
        // An ELF file of type ET_EXEC, whose own addresses are the final ones.
        let is_fixed = cfg!(target_os = "linux") && *info.dli_fbase.cast::<u16>().add(8) == 2;
        Some(Place {
            module: OsStr::from_bytes(text(info.dli_fname)).into(),
            offset: address - if is_fixed { 0 } else { info.dli_fbase as usize },
            function: text(info.dli_sname).into(),
        })
    }
}

#[cfg(windows)]
pub fn place_of(address: usize) -> Option<Place> {
    super::code_module(address).map(|module| Place {
        module: module.path,
        offset: address.wrapping_sub(module.id),
        function: Vec::new(),
    })
}
