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
    let scratch = bench.kit.scratch()?;
    let mut command = contender.command("valgrind", bench.kit.path(driver), scratch.path())?;
    if driver == kit::FULL {
        command.env("CLSHIM_DRIVER", bench.kit.path(driver));
    }
    command.args([
        "-q",
        "--tool=callgrind",
        "--combine-dumps=yes",
        "--callgrind-out-file=counts",
    ]);
    output(command.arg(bench.kit.path("instructions")).args(functions))?;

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

/// The functions that add more than their limit. One that has no limit can't.
fn over<'a>(
    added: &Counts,
    functions: &[&'a str],
    limit: impl Fn(&str) -> Option<i64>,
) -> Vec<&'a str> {
    functions
        .iter()
        .copied()
        .filter(|name| limit(name).is_some_and(|limit| added[*name] > limit))
        .collect()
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
    let stock_on_icd_1 = added(&bench.stock, kit::ICD_1)?;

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
        let (reference, reference_name) = match theirs.iter().position(|counts| !counts.is_empty())
        {
            Some(first) => (&theirs[first], loaders[first].name.as_str()),
            None => (&stock_on_icd_1, "ocl-icd on ICD 1.0"),
        };
        let mut row = |name: &str, functions: &[&str], fixed_limit: Option<i64>| {
            let missed = over(&shim, functions, |name| {
                fixed_limit.or(reference.get(name).copied())
            });
            let limit = fixed_limit.map_or(reference_name.into(), |limit| limit.to_string());
            let mut target = verdict(missed.is_empty(), format!("no more than {limit}"));
            if functions.len() > 1 && !missed.is_empty() {
                target += &format!(
                    " ({} over: {})",
                    missed.len(),
                    missed[..missed.len().min(3)].join(", ")
                );
            }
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
    Ok(())
}
