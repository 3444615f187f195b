//! Reads the registry. A 32-bit program is shown its own view of it.

use std::ffi::OsString;
use std::ptr;

use windows_sys::Win32::Foundation::{ERROR_MORE_DATA, ERROR_SUCCESS};
use windows_sys::Win32::System::Registry::{
    HKEY, HKEY_LOCAL_MACHINE, KEY_QUERY_VALUE, REG_DWORD, RRF_NOEXPAND, RRF_RT_REG_MULTI_SZ,
    RRF_RT_REG_SZ, RegCloseKey, RegEnumValueW, RegGetValueW, RegOpenKeyExW,
};

use crate::os::{from_wide, wide};

/// The registry allows no longer name, and its zero.
const LONGEST_NAME: usize = 16_384;

/// A key that is open.
pub struct Key(pub HKEY);

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: the key is open, and is not used again.
        unsafe { RegCloseKey(self.0) };
    }
}

impl Key {
    /// A string, or the first of a list of strings.
    pub fn text(&self, name: &str) -> Option<OsString> {
        let (name, mut text) = (wide(name), vec![0_u16; 260]);
        let flags = RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ | RRF_NOEXPAND;
        loop {
            let (data, mut size) = (text.as_mut_ptr().cast(), size_of_val(&*text) as u32);
            let (here, no_type) = (ptr::null(), ptr::null_mut());
            // SAFETY: the name ends at a zero, and `data` has room for `size` bytes.
            match unsafe {
                RegGetValueW(self.0, here, name.as_ptr(), flags, no_type, data, &mut size)
            } {
                ERROR_SUCCESS => return Some(from_wide(&text)).filter(|text| !text.is_empty()),
                ERROR_MORE_DATA => text.resize(text.len() + size as usize, 0),
                _ => return None,
            }
        }
    }
}

/// The named values of a key under `HKEY_LOCAL_MACHINE`, each with its number if it is a DWORD.
pub fn numbers(path: &str) -> Vec<(OsString, Option<u32>)> {
    let (path, mut key) = (wide(path), ptr::null_mut());
    // SAFETY: the path ends at a zero, and `key` is writable.
    if unsafe {
        RegOpenKeyExW(
            HKEY_LOCAL_MACHINE,
            path.as_ptr(),
            0,
            KEY_QUERY_VALUE,
            &mut key,
        )
    } != ERROR_SUCCESS
    {
        return Vec::new();
    }
    let (key, mut name) = (Key(key), vec![0; LONGEST_NAME]);
    let value = |index| {
        let (mut kind, mut number) = (0, 0_u32);
        // SAFETY: each output has the room that is stated for it.
        let mut read = |data: *mut u8, size: *mut u32| unsafe {
            let (name, mut room) = (name.as_mut_ptr(), LONGEST_NAME as u32);
            RegEnumValueW(
                key.0,
                index,
                name,
                &mut room,
                ptr::null(),
                &mut kind,
                data,
                size,
            )
        };
        let status = match read((&raw mut number).cast(), &mut 4) {
            // A longer value is no number, but its name is worth a message.
            ERROR_MORE_DATA => read(ptr::null_mut(), ptr::null_mut()),
            status => status,
        };
        (status == ERROR_SUCCESS).then(|| (from_wide(&name), (kind == REG_DWORD).then_some(number)))
    };
    let values = (0..).map_while(value);
    values.filter(|(name, _)| !name.is_empty()).collect()
}
