//! Who called the shim.

use clshim_format::write_escaped;

use crate::os::{self, stack};

/// The program's return address, given a frame's `caller`. 0 if unwinding can't find it.
#[inline(always)]
pub fn address(caller: usize) -> usize {
    if cfg!(passes_words) || caller != 0 {
        return caller;
    }
    let own = os::own_module();
    let is_outside = |address| os::code_module(address).is_some_and(|module| module.id != own);
    stack::find_return_address(&is_outside).unwrap_or(0)
}

/// A return address as `run_filter (libfilter.so+0x1a2c)`, or without the function if its module
/// doesn't name it. The offset is inside the call instruction, so `addr2line` gives the call's line.
#[inline(never)]
pub fn describe(address: usize) -> String {
    let Some(place) = address.checked_sub(1).and_then(stack::place_of) else {
        return match address {
            0 => "an unknown place".into(),
            _ => format!("{address:#x}"),
        };
    };
    let escaped = |bytes: &[u8]| {
        let mut text = Vec::new();
        write_escaped(&mut text, bytes);
        String::from_utf8_lossy(&text).into_owned()
    };
    let module = place.module.file_name().unwrap_or_default();
    let (module, offset) = (escaped(module.as_encoded_bytes()), place.offset);
    match place.function.is_empty() {
        true => format!("{module}+{offset:#x}"),
        false => format!("{} ({module}+{offset:#x})", escaped(&place.function)),
    }
}
