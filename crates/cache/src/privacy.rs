//! Whether anyone but this user, or an administrator, can change a file or folder.

use std::fs::Metadata;
use std::io;
use std::path::Path;

#[cfg(unix)]
pub fn check(_: &Path, metadata: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: it can't fail.
    if ![0, unsafe { libc::geteuid() }].contains(&metadata.uid()) {
        Err(io::Error::other("it belongs to another user"))
    } else if metadata.mode() & 0o022 != 0 {
        Err(io::Error::other("other users can write to it"))
    } else {
        Ok(())
    }
}

#[cfg(windows)]
pub fn check(path: &Path, _: &Metadata) -> io::Result<()> {
    match windows::is_private(path)? {
        true => Ok(()),
        false => Err(io::Error::other("other users can write to it")),
    }
}

#[cfg(windows)]
mod windows {
    use std::os::windows::ffi::OsStrExt;
    use std::path::Path;
    use std::{io, ptr};

    use windows_sys::Win32::Foundation::{GENERIC_ALL, GENERIC_WRITE, HANDLE, LocalFree};
    use windows_sys::Win32::Security::Authorization::{GetNamedSecurityInfoW, SE_FILE_OBJECT};
    use windows_sys::Win32::Security::{
        ACCESS_ALLOWED_ACE, ACL, DACL_SECURITY_INFORMATION, EqualSid, GetAce, GetTokenInformation,
        INHERIT_ONLY_ACE, IsWellKnownSid, OWNER_SECURITY_INFORMATION, PSID, TOKEN_USER, TokenUser,
        WinBuiltinAdministratorsSid, WinCreatorOwnerRightsSid, WinLocalSystemSid,
    };
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_APPEND_DATA, FILE_WRITE_DATA, WRITE_DAC, WRITE_OWNER,
    };

    /// What `GetCurrentProcessToken`, an inline function of the SDK, gives.
    const OWN_TOKEN: HANDLE = -4_isize as HANDLE;
    const ACCESS_ALLOWED_ACE_TYPE: u8 = 0;
    const WRITING: u32 =
        FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;

    pub fn is_private(path: &Path) -> io::Result<bool> {
        let name: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
        // Room for a `TOKEN_USER` and the longest identifier.
        let mut token = [0_u64; 16];
        let (mut owner, mut list, mut descriptor) =
            (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
        // SAFETY: each output has room. `owner` and `list` point into `descriptor`, which is freed last.
        unsafe {
            let (buffer, size) = (token.as_mut_ptr().cast(), size_of_val(&token) as u32);
            if GetTokenInformation(OWN_TOKEN, TokenUser, buffer, size, &mut 0) == 0 {
                return Err(io::Error::last_os_error());
            }
            let user = (*buffer.cast::<TOKEN_USER>()).User.Sid;
            let error = GetNamedSecurityInfoW(
                name.as_ptr(),
                SE_FILE_OBJECT,
                OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                &mut owner,
                ptr::null_mut(),
                &mut list,
                ptr::null_mut(),
                &mut descriptor,
            );
            if error != 0 {
                return Err(io::Error::from_raw_os_error(error.cast_signed()));
            }
            // With no list, as on FAT, everyone may do anything.
            let is_private = !owner.is_null()
                && !list.is_null()
                && is_trusted(owner, user)
                && only_trusted_may_write(list, user);
            LocalFree(descriptor);
            Ok(is_private)
        }
    }

    /// # Safety
    /// Both are identifiers.
    unsafe fn is_trusted(who: PSID, user: PSID) -> bool {
        let kinds = [
            WinLocalSystemSid,
            WinBuiltinAdministratorsSid,
            WinCreatorOwnerRightsSid,
        ];
        // SAFETY: by this function's contract.
        unsafe { EqualSid(who, user) != 0 || kinds.iter().any(|it| IsWellKnownSid(who, *it) != 0) }
    }

    /// # Safety
    /// `list` is an access list, and `user` an identifier.
    unsafe fn only_trusted_may_write(list: *const ACL, user: PSID) -> bool {
        // SAFETY: by this function's contract. An item is read as a grant only if its type says so.
        unsafe {
            (0..(*list).AceCount).all(|index| {
                let mut item = ptr::null_mut();
                let grant = (GetAce(list, index.into(), &mut item) != 0)
                    .then(|| item.cast::<ACCESS_ALLOWED_ACE>());
                grant.is_some_and(|grant| {
                    (*grant).Header.AceType != ACCESS_ALLOWED_ACE_TYPE
                        || u32::from((*grant).Header.AceFlags) & INHERIT_ONLY_ACE != 0
                        || (*grant).Mask & WRITING == 0
                        || is_trusted((&raw mut (*grant).SidStart).cast(), user)
                })
            })
        }
    }
}
