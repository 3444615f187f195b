//! What the dynamic linker sees of the library.

use std::collections::BTreeSet;
use std::process::Command;

use clshim_testkit::{C, Mock, Run, Way, arguments, paths, versioned_exports};

/// Defined dynamic symbols, as `name@@version` or `name`.
fn symbols(library: &std::path::Path) -> BTreeSet<String> {
    let list = paths::tool_output(
        Command::new("nm")
            .args(["-D", "--defined-only"])
            .arg(library),
    );
    let entries = list.lines().map(|line| line.split(' ').collect::<Vec<_>>());
    // Version nodes are listed as absolute symbols.
    entries
        .filter(|entry| entry[1] != "A")
        .map(|entry| entry[2].to_owned())
        .collect()
}

fn dynamic_section() -> String {
    paths::tool_output(Command::new("readelf").arg("-d").arg(paths::library()))
}

#[test]
fn the_exports_are_exactly_the_listed_ones() {
    let mut wanted: BTreeSet<_> = versioned_exports()
        .map(|(name, version)| format!("{name}@@{version}"))
        .collect();
    assert_eq!(wanted.len(), 134);
    let manifest = arguments::manifest();
    let unversioned = manifest
        .exports()
        .filter(|(_, function)| function.symbol_version().is_none());
    wanted.extend(unversioned.map(|(name, _)| name.clone()));

    let found = symbols(&paths::library());
    let (missing, surplus): (Vec<_>, Vec<_>) = (
        wanted.difference(&found).collect(),
        found.difference(&wanted).collect(),
    );
    assert!(
        missing.is_empty() && surplus.is_empty(),
        "missing: {missing:?}\nsurplus: {surplus:?}"
    );
}

#[test]
fn it_has_every_export_of_the_stock_loader() {
    let (stock, shim) = (symbols(&paths::stock_loader()), symbols(&paths::library()));
    assert!(stock.len() > 120);
    assert_eq!(
        stock.difference(&shim).collect::<Vec<_>>(),
        Vec::<&String>::new()
    );
}

#[test]
fn it_has_what_mobile_runtimes_look_up() {
    let exports = symbols(&paths::library());
    for name in [
        "clImportMemoryARM",
        "clCreateCommandBufferKHR",
        "clRetainCommandBufferKHR",
        "clReleaseCommandBufferKHR",
        "clFinalizeCommandBufferKHR",
        "clEnqueueCommandBufferKHR",
        "clCommandNDRangeKernelKHR",
        "clUpdateMutableCommandsKHR",
    ] {
        assert!(exports.contains(name), "{name}");
    }
}

#[test]
fn it_has_the_loaders_soname_and_needs_only_the_c_library() {
    let section = dynamic_section();
    let values = |tag: &str| -> Vec<_> {
        let lines = section.lines().filter(|line| line.contains(tag));
        lines
            .map(|line| line.rsplit_once('[').unwrap().1.trim_end_matches(']'))
            .collect()
    };
    assert_eq!(values("(SONAME)"), ["libOpenCL.so.1"]);
    for needed in values("(NEEDED)") {
        let c_library = ["libc.so", "ld-linux", "libdl.so", "libpthread.so"];
        assert!(
            c_library.iter().any(|name| needed.starts_with(name)),
            "{needed}"
        );
    }
}

#[test]
fn a_program_bound_to_all_of_the_stock_loader_starts_without_a_warning() {
    let stock = symbols(&paths::stock_loader());
    let names: Vec<_> = stock
        .iter()
        .map(|symbol| symbol.split('@').next().unwrap())
        .collect();
    let client = C::main(&format!(
        "void *volatile all[] = {{ {} }}; REQUIRE(all[0] != NULL); open_platform(0);",
        names.join(", ")
    ));
    let run = Run::new(client.flag("-Wl,-z,now").program())
        .named_drivers([Mock::full("Full").version(1, 2).build()]);
    for way in [Way::LibraryPath, Way::Preload] {
        assert_eq!(run.clone().way(way).succeed().stderr, "");
    }
}
