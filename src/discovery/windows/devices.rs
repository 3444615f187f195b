//! The drivers that the keys of display devices, and of their software components, name.

use std::{iter, ptr};

use windows_sys::Win32::Devices::DeviceAndDriverInstallation::{
    CM_DRP_CLASSGUID, CM_GETIDLIST_FILTER_CLASS, CM_GETIDLIST_FILTER_PRESENT, CM_Get_Child,
    CM_Get_DevNode_Registry_PropertyW, CM_Get_DevNode_Status, CM_Get_Device_ID_List_SizeW,
    CM_Get_Device_ID_ListW, CM_Get_Sibling, CM_Locate_DevNodeW, CM_Open_DevNode_Key,
    CM_PROB_NEED_RESTART, CM_REGISTRY_SOFTWARE, CR_BUFFER_SMALL, CR_SUCCESS, DN_HAS_PROBLEM,
    DN_NEED_RESTART, RegDisposition_OpenExisting,
};
use windows_sys::Win32::System::Registry::KEY_QUERY_VALUE;

use super::Registration;
use super::registry::Key;
use crate::os::{from_wide, wide};

const DISPLAY_CLASS: &str = "{4d36e968-e325-11ce-bfc1-08002be10318}";
const SOFTWARE_COMPONENT_CLASS: &str = "{5c4c3332-344d-483c-8739-259e934c9cc8}";

pub fn drivers(value: &str) -> Vec<Registration> {
    let ids = display_ids();
    let ids = ids.split_inclusive(|unit| *unit == 0);
    let ids = ids.take_while(|id| id.len() > 1 && id.ends_with(&[0]));
    ids.filter_map(|id| driver_of(id, value)).collect()
}

/// The instance ids of the display devices that are present. Each ends at a zero.
fn display_ids() -> Vec<u16> {
    const FLAGS: u32 = CM_GETIDLIST_FILTER_CLASS | CM_GETIDLIST_FILTER_PRESENT;
    let (class, mut length) = (wide(DISPLAY_CLASS), 0);
    // SAFETY: the class ends at a zero, and the list has room for `length` units.
    unsafe {
        while CM_Get_Device_ID_List_SizeW(&mut length, class.as_ptr(), FLAGS) == CR_SUCCESS {
            let mut ids = vec![0; length as usize];
            match CM_Get_Device_ID_ListW(class.as_ptr(), ids.as_mut_ptr(), length, FLAGS) {
                CR_SUCCESS => return ids,
                // A device arrived between the calls.
                CR_BUFFER_SMALL => continue,
                _ => break,
            }
        }
    }
    Vec::new()
}

fn driver_of(id: &[u16], value: &str) -> Option<Registration> {
    // SAFETY: the id ends at a zero, and the output is writable.
    let display = Device::from(|found| unsafe { CM_Locate_DevNodeW(found, id.as_ptr(), 0) })?;
    let is_display_ready = display.is_ready()?;
    let components = display.children().filter(Device::is_software_component);
    let mut first_waiting = None;
    for device in iter::once(display).chain(components) {
        let (Some(is_ready), Some(library)) = (device.is_ready(), device.text(value)) else {
            continue;
        };
        let place = format!("device {}", from_wide(id).display());
        let mut entry = Registration::new(library.into(), place);
        if is_display_ready && is_ready {
            return Some(entry);
        }
        entry.problem = Some("its device is waiting for Windows to restart");
        first_waiting.get_or_insert(entry);
    }
    first_waiting
}

#[derive(Clone, Copy)]
struct Device(u32);

impl Device {
    fn from(find: impl FnOnce(&mut u32) -> u32) -> Option<Device> {
        let mut found = 0;
        (find(&mut found) == CR_SUCCESS).then_some(Device(found))
    }

    fn children(self) -> impl Iterator<Item = Device> {
        // SAFETY: the output is writable.
        let first = Device::from(|found| unsafe { CM_Get_Child(found, self.0, 0) });
        iter::successors(first, |child| {
            // SAFETY: as above.
            Device::from(|found| unsafe { CM_Get_Sibling(found, child.0, 0) })
        })
    }

    /// False after an update, while the new DLL would talk to the old kernel driver.
    fn is_ready(self) -> Option<bool> {
        let (mut status, mut problem) = (0, 0);
        // SAFETY: the outputs are writable.
        let result = unsafe { CM_Get_DevNode_Status(&mut status, &mut problem, self.0, 0) };
        let is_stopped = status & DN_HAS_PROBLEM != 0 && problem == CM_PROB_NEED_RESTART;
        (result == CR_SUCCESS).then_some(!is_stopped && status & DN_NEED_RESTART == 0)
    }

    fn is_software_component(&self) -> bool {
        let mut class = [0_u16; SOFTWARE_COMPONENT_CLASS.len() + 1];
        let (mut size, data) = (size_of_val(&class) as u32, class.as_mut_ptr().cast());
        // SAFETY: `data` has room for `size` bytes.
        unsafe {
            CM_Get_DevNode_Registry_PropertyW(
                self.0,
                CM_DRP_CLASSGUID,
                ptr::null_mut(),
                data,
                &mut size,
                0,
            )
        };
        from_wide(&class).eq_ignore_ascii_case(SOFTWARE_COMPONENT_CLASS)
    }

    fn text(self, value: &str) -> Option<std::ffi::OsString> {
        let (mut key, existing) = (ptr::null_mut(), RegDisposition_OpenExisting);
        // SAFETY: `key` is writable.
        let result = unsafe {
            CM_Open_DevNode_Key(
                self.0,
                KEY_QUERY_VALUE,
                0,
                existing,
                &mut key,
                CM_REGISTRY_SOFTWARE,
            )
        };
        (result == CR_SUCCESS).then(|| Key(key))?.text(value)
    }
}
