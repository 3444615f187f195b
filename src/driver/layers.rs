//! Loads the user's OpenCL layers, and remembers the loader to which this library is one.

use log::info;

use crate::abi::{Calls, Queries};
use crate::api::{Function, SLOT_COUNT, address, address_mut, cl, id};
use crate::discovery::{self, Found, Library};
use crate::exports::entry;
use crate::host::{Once, at_exit, command, peek};

type Table = &'static [usize];

/// From the drivers up. A layer may keep the table below it, so none is freed.
static STACK: Once<Vec<(&'static Library, Table)>> = Once::new();
static HOST: Once<Vec<usize>> = Once::new();

fn target_in(table: &[usize], function: Function) -> Option<usize> {
    table
        .get(function.index())
        .copied()
        .filter(|target| *target != 0)
}

/// The function in the layer nearest to the program.
#[inline]
pub fn top_target(function: Function) -> Option<usize> {
    target_in(STACK.get()?.last()?.1, function)
}

pub fn host_target(function: Function) -> Option<usize> {
    target_in(HOST.get()?, function)
}

/// Takes the table below this library. False if it is another loader's layer already.
pub fn set_host(table: &[usize]) -> bool {
    HOST.get_or_make(|| table.to_vec())
        .is_some_and(|host| host == table)
}

/// False for a call that a layer makes while it starts.
pub fn start(found: &'static Found) -> bool {
    STACK.get_or_make(|| load(found)).is_some()
}

fn load(found: &Found) -> Vec<(&'static Library, Table)> {
    let mut stack: Vec<(&Library, Table)> = Vec::new();
    let paths = discovery::layers();
    // A full library that is a loader has loaded them itself.
    let is_loader = || {
        found
            .full_library()
            .is_some_and(|full| full.function(id::clGetICDLoaderInfoOCLICD).is_some())
    };
    if paths.is_empty() || found.drivers.is_empty() || is_loader() {
        return stack;
    }
    let entries = Function::all().take(SLOT_COUNT).map(entry::to_drivers);
    let drivers: Table = entries.collect::<Vec<_>>().leak();
    for path in paths {
        let opened = Library::open(&path);
        // `clshim run` names the shim here, for programs that have another loader.
        if opened.as_ref().is_ok_and(|it| it.refuse_shim().is_err()) {
            continue;
        }
        let loaded = opened.and_then(|library| {
            if stack.iter().any(|(loaded, _)| loaded.is_same_as(library)) {
                return Err("it is a duplicate".into());
            }
            Ok((
                library,
                initialise(library, stack.last().map_or(drivers, |top| top.1))?,
            ))
        });
        match &loaded {
            Ok(_) => info!("layer {path:?}: taken"),
            Err(reason) => info!("layer {path:?}: refused: {reason}"),
        }
        command::tell_fate(&path, &"a layer", loaded.as_ref().map(|_| "a layer"));
        stack.extend(loaded);
    }
    at_exit(deinitialise);
    stack
}

/// Those that `clInitLayer` started look after their own end.
fn deinitialise() {
    for (layer, _) in STACK.get().into_iter().flatten().rev() {
        if layer.symbol(id::clInitLayer.name()).is_none() {
            // SAFETY: it takes no arguments.
            unsafe { layer.clDeinitLayer() };
        }
    }
}

fn initialise(layer: &Library, below: Table) -> Result<Table, &'static str> {
    let version = layer
        .ask(id::clGetLayerInfo, &[], cl::CL_LAYER_API_VERSION)
        .value::<u32>();
    if version != Some(cl::CL_LAYER_API_VERSION_100 as u32) {
        return Err("its clGetLayerInfo is missing, or reports an unknown layer API");
    }
    let (mut count, mut table) = (0_u32, 0_usize);
    let (length, count_out, table_out) = (
        below.len() as u32,
        address_mut(&mut count),
        address_mut(&mut table),
    );
    // SAFETY: `below` is never freed, and the outputs are writable.
    let outcome = unsafe {
        // The older way suits a loader that is never unloaded.
        let newer =
            || layer.clInitLayerWithProperties(length, address(below), count_out, table_out, 0);
        layer
            .clInitLayer(length, address(below), count_out, table_out)
            .if_missing(newer)
    };
    if !outcome.is_ok() || table == 0 {
        return Err("its clInitLayer is missing, or failed");
    }
    let mut merged = below.to_vec();
    for (slot, own) in merged
        .iter_mut()
        .zip(peek::items::<usize>(table, count as usize))
    {
        if own != 0 {
            *slot = own;
        }
    }
    Ok(merged.leak())
}
