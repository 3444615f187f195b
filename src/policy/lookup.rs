//! Lets features see calls through extension pointers, by handing out the shim's in their place.

use crate::abi::Outcome;
use crate::api::{Function, id};
use crate::call::{Call, Stage, Watch};
use crate::driver::{clml, loader, providers};
use crate::host::{peek, settings};
use crate::{discovery, objects, os};

pub const STAGE: Stage = Stage {
    serves_others: true,
    ..Stage::new(start, run)
};

fn start(watch: Watch) {
    let is_watched_extension =
        |function: Function| function.extension().is_some() && (watch.is_watched)(function);
    if objects::is_required() || Function::all().any(is_watched_extension) {
        // Only the side table can tell whose an extension's own objects are.
        objects::require();
    }
    if objects::is_required() || settings().clml_version.is_some() {
        watch.add(&[
            id::clGetExtensionFunctionAddress,
            id::clGetExtensionFunctionAddressForPlatform,
        ]);
    }
}

fn run(call: &Call) -> Outcome {
    intercept(call, |function| {
        objects::is_required() || clml::negotiates(function)
    })
}

/// Proceeds with a look-up, and gives the shim's pointer for a function that is wanted.
pub fn intercept(call: &Call, is_wanted: fn(Function) -> bool) -> Outcome {
    let mut outcome = call.proceed();
    let (platform, name) = match *call.args.words() {
        [platform, name] => (platform as usize, name as usize),
        _ => (0, call.args.raw(0) as usize),
    };
    let function = peek::text(name, loader::LONGEST_NAME)
        .and_then(Function::named)
        .filter(|function| is_wanted(*function));
    if let Some(function) = function
        .filter(|function| outcome.value != 0 && is_for_program(call, *function, outcome.value))
    {
        outcome.value = providers::stand_in(function, platform, outcome.value);
    }
    outcome
}

fn is_for_program(call: &Call, function: Function, target: usize) -> bool {
    let module = |address| os::code_module(address).map(|module| module.id);
    // A driver that looks up its own function must get its own, or its export would call itself.
    let is_driver_asking = || {
        let drivers = discovery::found().map_or(&[][..], |found| &found.drivers);
        let mut exports = drivers
            .iter()
            .filter_map(|driver| driver.library.symbol(function.name()));
        let caller = module(call.frame.caller);
        clml::is_asking_driver()
            || caller.is_some()
                && (caller == module(target) || exports.any(|export| module(export) == caller))
    };
    // These belong to the protocol between loaders, layers and drivers.
    let is_protocol = matches!(
        function.extension(),
        None | Some("cl_khr_icd" | "cl_loader_layers")
    );
    !is_protocol && module(target) != Some(os::own_module()) && !is_driver_asking()
}
