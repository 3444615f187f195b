//! Compares the manifest with the Khronos registry.
#![forbid(unsafe_code)]

mod compare;
mod registry;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use clshim_generator::{Manifest, Result};

use registry::Registry;

pub struct Report {
    pub differences: usize,
    /// A line for each, then what could not be checked, then the totals.
    pub text: String,
}

pub fn check(manifest: &Path, registry: &Path) -> Result<Report> {
    let manifest = read(manifest, Manifest::parse)?;
    let registry = read(registry, Registry::parse)?;
    let mut lines = compare::differences(&manifest, &registry);
    let differences = lines.len();

    let mut unchecked = BTreeMap::new();
    for (name, function) in &manifest.functions {
        if !registry.commands.contains_key(name) {
            let home = function.extension.as_ref().unwrap_or(name);
            *unchecked.entry(home).or_insert(0) += 1;
        }
    }
    for (home, count) in unchecked {
        lines.push(format!(
            "not in the registry, so not checked: {home} ({count})"
        ));
    }
    let (functions, constants) = (registry.commands.len(), registry.constants.len());
    lines.push(format!(
        "functions: {functions}, constants: {constants}, differences: {differences}\n"
    ));
    let text = lines.join("\n");
    Ok(Report { differences, text })
}

fn read<T>(path: &Path, parse: fn(&str) -> Result<T>) -> Result<T> {
    let text = fs::read_to_string(path).map_err(Into::into);
    let parsed = text.and_then(|text| parse(&text));
    Ok(parsed.map_err(|error| format!("{}: {error}", path.display()))?)
}
