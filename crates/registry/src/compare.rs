//! Finds where the manifest lacks or contradicts something of the registry's.

use std::collections::BTreeMap;

use clshim_generator::manifest::{Function, Manifest, Parameter};

use crate::registry::{Command, Declaration, Registry};

/// A line for each.
pub fn differences(manifest: &Manifest, registry: &Registry) -> Vec<String> {
    let mut lines = Vec::new();
    let mut compare = |subject: &str, ours: Option<String>, theirs: String| match ours {
        Some(ours) if ours == theirs => {}
        Some(ours) => lines.push(format!(
            "{subject}: the manifest has {ours}, the registry {theirs}"
        )),
        None => lines.push(format!(
            "{subject}: not in the manifest; the registry has {theirs}"
        )),
    };

    for (name, command) in &registry.commands {
        let function = manifest.functions.get(name);
        let ours = function.map(|it| format!("{} {}", it.returns, our_list(&it.params)));
        compare(
            name,
            ours,
            format!("{} {}", command.returns, their_list(&command.parameters)),
        );
        if let Some(home) = function.and_then(|it| wrong_home(it, command)) {
            compare(
                name,
                Some(format!("it in {home}")),
                format!("in {}", command.homes.join(" and ")),
            );
        }
    }
    let constants: BTreeMap<_, _> = manifest.constants.values().flatten().collect();
    for (name, value) in &registry.constants {
        let ours = constants.get(name).map(|it| number(it.value()));
        compare(name, ours, number(*value));
    }
    for name in manifest.types.keys() {
        if let Some(theirs) = registry.passed_as(name) {
            compare(name, Some(manifest.passed_as(name).into()), theirs.into());
        }
    }
    // A field's name and type in the manifest only say how to show it.
    for (name, ours) in &manifest.structs {
        let layout = |types: &mut dyn Iterator<Item = &String>| {
            let carriers: Vec<_> = types.map(|it| manifest.passed_as(it)).collect();
            format!("{{{}}}", carriers.join(", "))
        };
        if let Some(theirs) = registry.structs.get(name) {
            let ours = layout(&mut ours.iter().map(|it| &it.c_type));
            compare(
                name,
                Some(ours),
                layout(&mut theirs.iter().map(|it| &it.c_type)),
            );
        }
    }
    lines
}

/// The manifest's version or extension for the function, if the registry has it only in others.
fn wrong_home<'a>(function: &'a Function, command: &Command) -> Option<&'a String> {
    let home = function.extension.as_ref().or(function.since.as_ref());
    home.filter(|home| !command.homes.is_empty() && !command.homes.contains(home))
}

fn our_list(parameters: &[Parameter]) -> String {
    list(parameters.iter().map(|it| (&it.c_type, &it.name)))
}

fn their_list(parameters: &[Declaration]) -> String {
    list(parameters.iter().map(|it| (&it.c_type, &it.name)))
}

fn list<'a>(parameters: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    let items = parameters.map(|(c_type, name)| format!("{c_type} {name}"));
    format!("({})", Vec::from_iter(items).join(", "))
}

fn number(value: i64) -> String {
    match value {
        ..0x100 => value.to_string(),
        _ => format!("{value:#X}"),
    }
}
