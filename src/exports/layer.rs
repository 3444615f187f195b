//! This library as a layer of another loader, for programs that open that loader by its path.

use std::panic::catch_unwind;

use super::{entry, gates, stages};
use crate::api::{Function, SLOT_COUNT, address, cl};
use crate::discovery::{self, Library};
use crate::driver::{Route, layers, loader};
use crate::host::{Once, peek};
use crate::os::ErrorState;

pub unsafe extern "system" fn clGetLayerInfo(
    name: u32,
    capacity: usize,
    value: usize,
    size: usize,
) -> i32 {
    let answer = match name {
        cl::CL_LAYER_API_VERSION => &(cl::CL_LAYER_API_VERSION_100 as u32).to_ne_bytes()[..],
        cl::CL_LAYER_NAME => &[Library::SHIM_NAME.as_bytes(), b"\0"].concat(),
        _ => return cl::CL_INVALID_VALUE,
    };
    // SAFETY: these are the loader's outputs.
    unsafe { loader::answer(answer, capacity, value, size) }
}

pub unsafe extern "system" fn clInitLayer(
    count: u32,
    target: usize,
    count_out: usize,
    table_out: usize,
) -> i32 {
    if target == 0 || count_out == 0 || table_out == 0 {
        return cl::CL_INVALID_VALUE;
    }
    let errors = ErrorState::of_this_thread();
    let error_number = errors.get();
    let own =
        catch_unwind(|| own_table(peek::items(target, SLOT_COUNT.min(count as usize)).collect()));
    errors.set(error_number);
    // Handing the loader its own table takes this layer out of the path.
    let (count, table) = own
        .ok()
        .flatten()
        .map_or((count, target), |own| (own.len() as u32, address(own)));
    // SAFETY: these are the loader's outputs.
    unsafe {
        peek::write(count_out, count);
        peek::write(table_out, table);
    }
    cl::CL_SUCCESS
}

pub unsafe extern "system" fn clInitLayerWithProperties(
    count: u32,
    target: usize,
    count_out: usize,
    table_out: usize,
    properties: usize,
) -> i32 {
    if peek::properties::<u64>(properties).next().is_some() {
        return cl::CL_INVALID_PROPERTY;
    }
    // SAFETY: the contract is the same.
    unsafe { clInitLayer(count, target, count_out, table_out) }
}

/// The library is never unloaded, and calls made during exit must still work.
pub extern "system" fn clDeinitLayer() -> i32 {
    cl::CL_SUCCESS
}

fn own_table(below: Vec<usize>) -> Option<&'static [usize]> {
    static TABLE: Once<Vec<usize>> = Once::new();
    stages::start();
    // A loader that the shim is starting as its driver gets calls that were seen already.
    if discovery::is_searching_here()
        || !Function::all().any(gates::is_watched)
        || !layers::set_host(&below)
    {
        return None;
    }
    let own = |(function, below): (Function, &usize)| {
        if *below == 0 {
            0
        } else {
            entry::address(Route::Host, function) as usize
        }
    };
    Some(TABLE.get_or_make(|| Function::all().zip(&below).map(own).collect())?)
}
