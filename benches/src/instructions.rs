//! Instructions that an idle library adds to each of the standard exports, counted by callgrind.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use crate::contender::{Contender, output};
use crate::table::{Table, verdict};
use crate::{Bench, Result, kit};

const MOST_ADDED: i64 = 4;

/// The functions whose first argument is not the object that chooses the driver.
const INDIRECT: [&str; 7] = [
    "clCreateContext",
    "clCreateContextFromType",
    "clGetExtensionFunctionAddress",
    "clGetGLContextInfoKHR",
    "clGetPlatformIDs",
    "clUnloadCompiler",
    "clWaitForEvents",
];
/// It has to look at the name, to hand out functions that can be observed.
const LOOK_UP: &str = "clGetExtensionFunctionAddressForPlatform";

type Counts = BTreeMap<String, i64>;

fn count(bench: &Bench, contender: &Contender, driver: &str, functions: &[&str]) -> Result<Counts> {
    count_in("instructions", bench, contender, driver, functions)
}

fn count_in(
    program: &str,
    bench: &Bench,
    contender: &Contender,
    driver: &str,
    arguments: &[&str],
) -> Result<Counts> {
    let scratch = bench.kit.scratch()?;
    let mut command = contender.command("valgrind", bench.kit.path(driver), scratch.path())?;
    if [kit::FULL, kit::ADRENO_FULL].contains(&driver) {
        command.env("CLSHIM_DRIVER", bench.kit.path(driver));
    }
    command.args([
        "-q",
        "--tool=callgrind",
        "--combine-dumps=yes",
        "--callgrind-out-file=counts",
    ]);
    output(command.arg(bench.kit.path(program)).args(arguments))?;

    let mut counts = Counts::new();
    for dump in fs::read_to_string(scratch.path().join("counts"))?
        .split("Trigger: Client Request: ")
        .skip(1)
    {
        let name = dump.lines().next().unwrap_or_default();
        let total = dump
            .lines()
            .find_map(|line| line.strip_prefix("totals: "))
            .ok_or("callgrind gave no total")?;
        counts.insert(name.into(), total.parse()?);
    }
    Ok(counts)
}

fn range(counts: &Counts, functions: &[&str]) -> String {
    let values = functions.iter().filter_map(|name| counts.get(*name));
    match (values.clone().min(), values.max()) {
        (Some(least), Some(most)) if least != most => format!("{least} to {most}"),
        (Some(only), _) => only.to_string(),
        _ => "-".into(),
    }
}

/// Holds each function to a fixed limit, or else to the least that another library adds.
fn target(shim: &Counts, others: &[Counts], functions: &[&str], fixed: Option<i64>) -> String {
    let best_other = |name: &str| {
        others
            .iter()
            .filter_map(|other| other.get(name).copied())
            .min()
    };
    let limits = functions
        .iter()
        .filter_map(|name| Some((*name, fixed.or(best_other(name))?)));
    if limits.clone().next().is_none() {
        return "no other library to compare with".into();
    }
    let is_over = |(name, limit): &(&str, i64)| shim.get(*name).is_none_or(|added| added > limit);
    let over: Vec<_> = limits.filter(is_over).map(|(name, _)| name).collect();
    let mut text = format!(
        "no more than {}",
        fixed.map_or("any other".into(), |limit| limit.to_string())
    );
    if let (Some(first), true) = (over.first(), functions.len() > 1) {
        text += &format!(" ({} over, such as {first})", over.len());
    }
    verdict(over.is_empty(), text)
}

pub fn measure(bench: &Bench) -> Result<()> {
    if output(Command::new("valgrind").arg("--version")).is_err() {
        println!("\nInstructions: not measured, since valgrind is not installed.");
        return Ok(());
    }
    let list = fs::read_to_string(bench.kit.path("functions.txt"))?;
    let functions: Vec<_> = list.lines().collect();
    let direct = count(bench, &bench.direct, kit::ICD_1, &functions)?;
    let added = |contender: &Contender, driver: &str| -> Result<Counts> {
        let counts = count(bench, contender, driver, &functions)?;
        Ok(counts
            .into_iter()
            .map(|(name, count)| (name.clone(), count - direct[&name]))
            .collect())
    };

    let others: Vec<_> = INDIRECT.into_iter().chain([LOOK_UP]).collect();
    let dispatching: Vec<_> = functions
        .iter()
        .copied()
        .filter(|name| !others.contains(name))
        .collect();
    let loaders: Vec<_> = [&bench.stock].into_iter().chain(&bench.peers).collect();
    let names = [&bench.shim]
        .into_iter()
        .chain(loaders.iter().copied())
        .map(|contender| &contender.name);
    let mut table = Table::new(
        "Instructions added to a direct call, idle (-: can't load such a driver)",
        names,
    );

    for (kind, driver) in [
        ("ICD 1.0", kit::ICD_1),
        ("ICD 2.0", kit::ICD_2),
        ("full library", kit::FULL),
    ] {
        let shim = added(&bench.shim, driver)?;
        let theirs: Vec<_> = loaders
            .iter()
            .map(|loader| added(loader, driver).unwrap_or_default())
            .collect();
        let mut row = |name: &str, functions: &[&str], fixed_limit: Option<i64>| {
            let target = target(&shim, &theirs, functions, fixed_limit);
            let cells = [&shim]
                .into_iter()
                .chain(&theirs)
                .map(|counts| range(counts, functions));
            table.row(&format!("{kind}: {name}"), cells, &target);
        };
        let name = format!("{} that dispatch on the first argument", dispatching.len());
        row(
            &name,
            &dispatching,
            (driver != kit::ICD_2).then_some(MOST_ADDED),
        );
        for name in &others {
            row(name, &[name], None);
        }
    }
    table.print();
    measure_clml(bench)
}

fn measure_clml(bench: &Bench) -> Result<()> {
    let mut table = Table::new(
        "Instructions added to a call through the driver's CLML 4.0 table, idle",
        [&bench.shim.name],
    );
    for (kind, driver) in [("ICD", kit::ADRENO_ICD), ("full library", kit::ADRENO_FULL)] {
        let count = |way| count_in("clml", bench, &bench.shim, driver, &[way]);
        let direct = count("driver")?;
        let functions: Vec<_> = direct.keys().map(String::as_str).collect();
        for (way, limit) in [("table", 0), ("symbol", MOST_ADDED)] {
            let mut added = count(way)?;
            added
                .iter_mut()
                .for_each(|(name, count)| *count -= direct[name]);
            table.row(
                &format!("{kind}: {} functions by {way}", functions.len()),
                [range(&added, &functions)],
                &target(&added, &[], &functions, Some(limit)),
            );
        }
    }
    table.print();
    Ok(())
}
