//! Loading DLLs, and what the system knows of those that are loaded.

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{
    ERROR_BAD_EXE_FORMAT, ERROR_INVALID_PARAMETER, ERROR_MOD_NOT_FOUND, HMODULE,
};
use windows_sys::Win32::System::Diagnostics::Debug::{SEM_FAILCRITICALERRORS, SetThreadErrorMode};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleFileNameW,
    GetModuleHandleExW, GetProcAddress, LOAD_LIBRARY_SEARCH_SYSTEM32,
    LOAD_WITH_ALTERED_SEARCH_PATH, LoadLibraryExW,
};
use windows_sys::Win32::System::Memory::{
    MEM_IMAGE, PAGE_EXECUTE, PAGE_EXECUTE_READ, PAGE_EXECUTE_READWRITE, PAGE_EXECUTE_WRITECOPY,
};
use windows_sys::Win32::System::SystemInformation::GetSystemDirectoryW;

use super::process::region_of;
use super::{from_wide, wide};
use crate::os::Module;

/// Asks with ever more room, until `fill` gives a length that fits.
fn path_from(fill: &dyn Fn(*mut u16, u32) -> u32) -> PathBuf {
    let mut buffer = vec![0; 260];
    while fill(buffer.as_mut_ptr(), buffer.len() as u32) as usize >= buffer.len() {
        buffer.resize(buffer.len() * 4, 0);
    }
    from_wide(&buffer).into()
}

/// The module whose machine code includes `address`.
pub fn code_module(address: usize) -> Option<Module> {
    const CODE: u32 =
        PAGE_EXECUTE | PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
    let region = region_of(address).filter(|it| it.Type == MEM_IMAGE && it.Protect & CODE != 0)?;
    let module = region.AllocationBase;
    Some(Module {
        id: module as usize,
        // SAFETY: the buffer has that much room.
        path: path_from(&|buffer, room| unsafe { GetModuleFileNameW(module, buffer, room) }),
    })
}

/// Makes `FreeLibrary` leave this library loaded, since drivers and threads keep its addresses.
pub fn pin_own_module() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    // SAFETY: with these flags the name is an address, which is not read.
    unsafe { GetModuleHandleExW(flags, pin_own_module as *const u16, &mut ptr::null_mut()) };
}

/// `System32`, which the system redirects to `SysWOW64` for 32-bit programs.
pub fn system_folder() -> PathBuf {
    // SAFETY: the buffer has that much room.
    path_from(&|buffer, room| unsafe { GetSystemDirectoryW(buffer, room) })
}

/// A function of one of the system's own DLLs, which is then never unloaded. For those that some
/// systems lack, and those whose DLL is too heavy to load into every program.
///
/// # Safety
/// `F` is the type of a pointer to that function.
pub unsafe fn system_function<F>(library: &str, name: &CStr) -> Option<F> {
    let library = load(&wide(library), LOAD_LIBRARY_SEARCH_SYSTEM32).ok()?;
    // SAFETY: the name ends at a zero, and the caller vouches for the type.
    unsafe {
        GetProcAddress(library, name.as_ptr().cast()).map(|found| std::mem::transmute_copy(&found))
    }
}

fn load(name: &[u16], flags: u32) -> io::Result<HMODULE> {
    let mut mode = 0;
    // SAFETY: the name ends at a zero. Running a driver's start-up code is what the program asked for.
    unsafe {
        // A damaged DLL would otherwise open a dialog, and wait for a click.
        SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mut mode);
        let module = LoadLibraryExW(name.as_ptr(), ptr::null_mut(), flags);
        let loaded = match module.is_null() {
            true => Err(io::Error::last_os_error()),
            false => Ok(module),
        };
        SetThreadErrorMode(mode, ptr::null_mut());
        loaded
    }
}

/// Loads a driver or layer with the Khronos loader's flags, so that it gets the same DLLs: those in
/// its own folder, and not those of the same names beside the program.
pub fn open_library(path: &Path) -> Result<libloading::Library, String> {
    let is_bare = path.file_name() == Some(path.as_os_str());
    let file = std::path::absolute(path).ok();
    let file = file.filter(|file| !is_bare && file.exists());
    let code = |error: &io::Error| error.raw_os_error().unwrap_or(0) as u32;
    let loaded = match &file {
        Some(file) => load(&wide(file), LOAD_WITH_ALTERED_SEARCH_PATH).or_else(|error| {
            // A program that has restricted its search path may not alter it.
            match code(&error) {
                ERROR_INVALID_PARAMETER => load(&wide(file), 0),
                _ => Err(error),
            }
        }),
        None => load(&wide(path), 0),
    };
    // The system's texts for these name neither the cause nor the file.
    let module = loaded.map_err(|error| match code(&error) {
        ERROR_MOD_NOT_FOUND if is_bare => "it, or a DLL that it needs, was not found".into(),
        ERROR_MOD_NOT_FOUND if file.is_some() => "a DLL that it needs was not found".into(),
        ERROR_MOD_NOT_FOUND => "the file was not found".into(),
        ERROR_BAD_EXE_FORMAT => format!(
            "it, or a DLL that it needs, is not a {}-bit DLL",
            usize::BITS
        ),
        _ => error.to_string(),
    })?;
    // SAFETY: the module was just loaded, and nothing else owns this reference to it.
    Ok(unsafe { libloading::os::windows::Library::from_raw(module as _) }.into())
}
