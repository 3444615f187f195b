//! What the dynamic linker knows.

use std::error::Error;
use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::os::Module;

/// glibc leaves its list of modules locked in a child that is forked during a search. So a search
/// and a fork take turns. Elsewhere a search may wait for a constructor that calls the shim.
#[cfg(target_os = "linux")]
pub(super) mod turn {
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::{Acquire, Release};

    static IS_TAKEN: AtomicBool = AtomicBool::new(false);

    pub extern "C" fn take() {
        while IS_TAKEN.swap(true, Acquire) {
            crate::os::sleep(20);
        }
    }

    pub extern "C" fn end() {
        IS_TAKEN.store(false, Release);
    }
}

/// # Safety
/// `text` is null or ends at a zero.
unsafe fn path_at(text: *const c_char) -> PathBuf {
    let text = if text.is_null() {
        c""
    } else {
        // SAFETY: by this function's contract.
        unsafe { CStr::from_ptr(text) }
    };
    OsStr::from_bytes(text.to_bytes()).into()
}

/// Loads a driver or layer.
#[inline(always)]
pub fn open_library(path: &Path) -> Result<libloading::Library, String> {
    // SAFETY: running a driver's start-up code is what the program asked for.
    unsafe { libloading::Library::new(path) }
        .map_err(|error| error.source().unwrap_or(&error).to_string())
}

/// The module whose machine code includes `address`. Unlike `dladdr`, it searches no symbols, and
/// only on Android does it wait for another thread's running constructor.
#[cfg(not(target_os = "macos"))]
pub fn code_module(address: usize) -> Option<Module> {
    // The libc crate lacks it on Android.
    const PF_X: u32 = 1;
    type Search = (usize, Option<Module>);

    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        search: *mut libc::c_void,
    ) -> i32 {
        // SAFETY: the linker describes a loaded module, and passes on the `Search` below.
        let (info, (address, found)) = unsafe { (&*info, &mut *search.cast::<Search>()) };
        for index in 0..info.dlpi_phnum {
            // SAFETY: the module has that many headers.
            let segment = unsafe { &*info.dlpi_phdr.add(index.into()) };
            let start = (info.dlpi_addr as usize).wrapping_add(segment.p_vaddr as usize);
            let is_code = segment.p_type == libc::PT_LOAD && segment.p_flags & PF_X != 0;
            if is_code && address.wrapping_sub(start) < segment.p_memsz as usize {
                // SAFETY: the linker's names end at a zero.
                let path = unsafe { path_at(info.dlpi_name) };
                *found = Some(Module {
                    id: info.dlpi_phdr as usize,
                    path,
                });
            }
        }
        found.is_some().into()
    }

    let mut search: Search = (address, None);
    #[cfg(target_os = "linux")]
    turn::take();
    // SAFETY: `visit` expects a `Search`.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    #[cfg(target_os = "linux")]
    turn::end();
    search.1
}

#[cfg(target_os = "macos")]
pub fn code_module(address: usize) -> Option<Module> {
    // SAFETY: all zeros is a valid `Dl_info`, and the linker's names end at a zero.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(address as *const _, &mut info) != 0).then(|| Module {
            id: info.dli_fbase as usize,
            path: path_at(info.dli_fname),
        })
    }
}

/// Where the program's libraries are searched for: its run path, the library path, the defaults.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn library_folders() -> Vec<PathBuf> {
    #[repr(C)]
    struct Folder {
        name: *const c_char,
        flags: u32,
    }
    #[repr(C)]
    struct Folders {
        size: usize,
        count: u32,
        first: [Folder; 0],
    }

    let program = libloading::os::unix::Library::this().into_raw();
    let mut header = Folders {
        size: 0,
        count: 0,
        first: [],
    };
    // SAFETY: dlinfo(3)'s protocol: ask for the size, then have a buffer of that size, which
    // starts with the same header, filled with `count` folders and their names.
    unsafe {
        if libc::dlinfo(program, libc::RTLD_DI_SERINFOSIZE, (&raw mut header).cast()) != 0 {
            return Vec::new();
        }
        let mut buffer = vec![0_usize; header.size / size_of::<usize>() + size_of::<Folders>()];
        let (folders, count) = (buffer.as_mut_ptr().cast::<Folders>(), header.count as usize);
        folders.write(header);
        if libc::dlinfo(program, libc::RTLD_DI_SERINFO, folders.cast()) != 0 {
            return Vec::new();
        }
        let first = (&raw const (*folders).first).cast::<Folder>();
        (0..count)
            .map(|index| path_at((*first.add(index)).name))
            .collect()
    }
}

#[cfg(all(target_os = "linux", not(target_env = "gnu")))]
pub fn library_folders() -> Vec<PathBuf> {
    Vec::new()
}
