//! The generated argument test, whose C is in `tests/c/arguments`.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use clshim_generator::manifest::Parameter;
pub use clshim_generator::manifest::{Function, Manifest};

use crate::{C, Outcome, Run, Target, paths};

/// `cl_exports.toml`.
pub fn manifest() -> Manifest {
    Manifest::parse(&fs::read_to_string(paths::root().join("cl_exports.toml")).unwrap()).unwrap()
}

/// The functions that a driver answers. Qualcomm's have a test of their own.
pub fn forwarded(manifest: &Manifest) -> impl Iterator<Item = (&String, &Function)> {
    let own_test = |name: &str| name.ends_with("QCOM") || name.starts_with("clIcd");
    manifest
        .functions
        .iter()
        .filter(move |(name, function)| function.served_by.is_none() && !own_test(name))
}

/// The letter by which `spy.h` knows a parameter.
fn letter(manifest: &Manifest, function: &Function, parameter: &Parameter) -> char {
    let is_handle = |c_type: &str| manifest.handles.contains_key(c_type);
    let is_length = function
        .params
        .iter()
        .any(|other| other.word("len") == Some(&parameter.name));
    match parameter.pointee() {
        _ if parameter.is_errcode() => 'e',
        Some("cl_context_properties") => 'c',
        Some(item) if is_handle(item) && parameter.c_type.starts_with("const ") => 'l',
        Some(item) if is_handle(item) && !parameter.has("len") => 'o',
        Some(_) => 'p',
        None if is_handle(&parameter.c_type) => 'h',
        None if is_length => 'n',
        None => match manifest.passed_as(&parameter.c_type) {
            "u32" | "i32" => '4',
            "u64" => '8',
            _ => 'w',
        },
    }
}

/// A type that is passed like the manifest's, and that needs no header. A missing result is one that nobody reads.
fn plain_type(manifest: &Manifest, c_type: &str) -> &'static str {
    match manifest.passed_as(c_type) {
        "u32" | "i32" => "uint32_t",
        "u64" => "uint64_t",
        _ => "uintptr_t",
    }
}

fn list(function: &Function, item: impl Fn(usize, &Parameter) -> String) -> String {
    let items: Vec<_> = function
        .params
        .iter()
        .enumerate()
        .map(|(index, parameter)| item(index, parameter))
        .collect();
    items.join(", ")
}

fn functions_header(manifest: &Manifest) -> String {
    let mut text = String::new();
    for (id, (name, function)) in forwarded(manifest).enumerate() {
        let convention = if function.cdecl { "" } else { "CL_API_CALL" };
        let returns = plain_type(manifest, &function.returns);
        let parameters = list(function, |i, it| {
            format!("{} p{i}", plain_type(manifest, &it.c_type))
        });
        let bits = list(function, |i, _| format!("p{i}"));
        let arguments = list(function, |i, _| format!("v[{i}]"));
        let letters: String = function
            .params
            .iter()
            .map(|it| letter(manifest, function, it))
            .collect();
        let result = match &*function.returns {
            "cl_int" => "STATUS",
            "void" => "NOTHING",
            _ => "POINTER",
        };
        let slot = function
            .slot
            .map_or("NO_SLOT".into(), |slot| slot.to_string());
        let exported = u8::from(function.export.is_some());
        let is_extension = u8::from(function.extension.is_some());
        writeln!(
            text,
            "FUNCTION({id}, {name}, {convention}, {returns}, ({parameters}), ({bits}), ({arguments}), \
             \"{letters}\", {result}, {slot}, {exported}, {is_extension})"
        )
        .unwrap();
    }
    text
}

fn prototypes_header(manifest: &Manifest) -> String {
    let mut text = String::new();
    for (name, function) in &manifest.functions {
        if let Some(slot) = function.slot {
            let in_header = if function.since.as_deref() == Some("3.1") {
                "SLOT_OF_3_1".into()
            } else {
                format!("SLOT({name})")
            };
            writeln!(
                text,
                "_Static_assert({in_header} == {slot}, \"the slot of {name}\");"
            )
            .unwrap();
        }
        if function.symbol_version().is_none() {
            continue;
        }
        let parameters = list(function, |_, it| it.c_type.clone());
        writeln!(
            text,
            "{} CL_API_CALL {name}({parameters});",
            function.returns
        )
        .unwrap();
        for c_type in function.params.iter().map(|it| &it.c_type) {
            let plain = plain_type(manifest, c_type);
            writeln!(
                text,
                "_Static_assert(sizeof({c_type}) == sizeof({plain}), \"the size of {c_type}\");"
            )
            .unwrap();
        }
    }
    text
}

fn source(name: &str, target: &Target) -> C {
    let manifest = manifest();
    let source = C::file(format!("tests/c/arguments/{name}.c"))
        .flag("-std=gnu17")
        .target(target);
    source
        .header("functions.h", functions_header(&manifest))
        .header("prototypes.h", prototypes_header(&manifest))
}

/// The program that calls every function. `tests/c/arguments/caller.c` lists its modes.
pub fn caller(target: &Target, mode: &str) -> Run {
    Run::new(source("caller", target).program())
        .target(target)
        .arg(mode)
}

/// The drivers that record their arguments: an ICD 1.0, an ICD 2.0 and a full library.
pub fn spies(target: &Target) -> [PathBuf; 3] {
    [1, 2, 0].map(|icd| source("spy", target).define("SPY_ICD", icd).library())
}

/// Sends distinct values through every parameter of every export and extension pointer, on each kind of driver.
/// The arguments and results have to arrive unchanged, and the driver has to be called once.
pub fn assert_forwarded(target: &Target, settings: &[(&str, &str)]) -> [Outcome; 3] {
    let manifest = manifest();
    let caller = caller(target, "distinct").capture_output().envs(settings);
    spies(target).map(|spy| {
        let outcome = caller.clone().named_drivers([spy]).succeed();
        for (name, function) in forwarded(&manifest) {
            for (way, wanted) in [
                ("export", function.export.is_some()),
                ("pointer", function.extension.is_some()),
            ] {
                let done = outcome
                    .stdout
                    .lines()
                    .any(|line| line.split_once(' ') == Some((name, way)));
                assert!(done || !wanted, "{name} was not called by {way}: {outcome}");
            }
        }
        outcome
    })
}

/// [`assert_forwarded`] idle, and then traced, when each call has to have its line.
pub fn assert_forwarded_idle_and_traced(target: &Target) {
    assert_forwarded(target, &[]);
    for outcome in assert_forwarded(target, &[("CLSHIM_TRACE", "1")]) {
        for (name, _) in forwarded(&manifest()) {
            let ways = outcome
                .stdout
                .lines()
                .filter(|line| line.split(' ').next() == Some(name))
                .count();
            assert_eq!(outcome.calls(name).len(), 2 * ways, "{name}: {outcome}");
        }
    }
}
