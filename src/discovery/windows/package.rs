//! OpenCLOn12, which Microsoft ships as an app package.

use std::path::Path;
use std::ptr;

use windows_sys::Win32::Foundation::ERROR_SUCCESS;

use super::Registration;
use crate::os::{from_wide, system_function, wide};

const FAMILY: &str = "Microsoft.D3DMappingLayers_8wekyb3d8bbwe";
const LIBRARY: &str = if cfg!(target_arch = "x86_64") {
    r"x64\OpenCLOn12.dll"
} else if cfg!(target_arch = "x86") {
    r"x86\OpenCLOn12.dll"
} else {
    r"arm64\OpenCLOn12.dll"
};

type ListPackages =
    unsafe extern "system" fn(*const u16, &mut u32, *mut *const u16, &mut u32, *mut u16) -> u32;
type PathOfPackage = unsafe extern "system" fn(*const u16, &mut u32, *mut u16) -> u32;

pub fn driver() -> Option<Registration> {
    let (family, mut count, mut length) = (wide(FAMILY), 0, 0);
    // SAFETY: these are the functions' types. Each is first asked how much room it needs.
    unsafe {
        let list: ListPackages = system_function("kernel32.dll", c"GetPackagesByPackageFamily")?;
        let path_of: PathOfPackage = system_function("kernel32.dll", c"GetPackagePathByFullName")?;
        list(
            family.as_ptr(),
            &mut count,
            ptr::null_mut(),
            &mut length,
            ptr::null_mut(),
        );
        let (mut names, mut text) = (vec![ptr::null(); count as usize], vec![0; length as usize]);
        if count == 0
            || list(
                family.as_ptr(),
                &mut count,
                names.as_mut_ptr(),
                &mut length,
                text.as_mut_ptr(),
            ) != ERROR_SUCCESS
        {
            return None;
        }
        let (name, mut length) = (names.into_iter().find(|name| !name.is_null())?, 0);
        path_of(name, &mut length, ptr::null_mut());
        let mut folder = vec![0; length as usize];
        (path_of(name, &mut length, folder.as_mut_ptr()) == ERROR_SUCCESS).then(|| {
            let library = Path::new(&from_wide(&folder)).join(LIBRARY);
            Registration::new(library, format!("package {FAMILY}"))
        })
    }
}
