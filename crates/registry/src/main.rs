//! The program behind `scripts/check-manifest`.
#![forbid(unsafe_code)]

mod compare;
mod registry;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use clshim_generator::{Manifest, Result};

use registry::Registry;

fn main() -> ExitCode {
    check().unwrap_or_else(|error| {
        eprintln!("check-manifest: {error}");
        ExitCode::from(2)
    })
}

fn check() -> Result<ExitCode> {
    let paths: Vec<_> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [manifest, registry] = &paths[..] else {
        return Err("it takes two paths: the manifest and cl.xml".into());
    };
    let manifest = read(manifest, Manifest::parse)?;
    let registry = read(registry, Registry::parse)?;

    let differences = compare::differences(&manifest, &registry);
    for line in &differences {
        println!("{line}");
    }
    let mut unchecked = BTreeMap::new();
    for (name, function) in &manifest.functions {
        if !registry.commands.contains_key(name) {
            *unchecked
                .entry(function.extension.as_ref().unwrap_or(name))
                .or_insert(0) += 1;
        }
    }
    for (home, count) in unchecked {
        println!("not in the registry, so not checked: {home} ({count})");
    }
    println!(
        "functions: {}, constants: {}, differences: {}",
        registry.commands.len(),
        registry.constants.len(),
        differences.len()
    );
    Ok(ExitCode::from(u8::from(!differences.is_empty())))
}

fn read<T>(path: &Path, parse: fn(&str) -> Result<T>) -> Result<T> {
    let text = fs::read_to_string(path).map_err(Into::into);
    let parsed = text.and_then(|text| parse(&text));
    Ok(parsed.map_err(|error| format!("{}: {error}", path.display()))?)
}
