//! Time per call of every export in every mode, to find the calls that nobody tuned.

use clshim_generator::Manifest;
use clshim_generator::manifest::{Function, Parameter, Server};

use crate::contender::{Contender, Minima, output};
use crate::table::Table;
use crate::{Bench, Result, kit};

pub const LIST: &str = "exports.txt";
const SLOWEST_SHOWN: usize = 4;

/// The queries that the driver answers only for a real name.
const NAMES: [(&str, u32); 4] = [
    ("clGetPlatformInfo", 0x902),
    ("clGetDeviceInfo", 0x102b),
    ("clGetContextInfo", 0x1081),
    ("clGetKernelInfo", 0x1190),
];

fn argument(manifest: &Manifest, name: &str, function: &Function, parameter: &Parameter) -> String {
    let kind = |c_type: &str| manifest.handles.get(c_type).map(|handle| &handle.name);
    let is_length = |other: &Parameter| other.word("len") == Some(&parameter.name);
    let query = NAMES.iter().find(|(query, _)| *query == name);
    match (parameter.pointee().map(kind), kind(&parameter.c_type)) {
        (Some(Some(kind)), _) if parameter.c_type.starts_with("const ") => format!("&{kind}"),
        (Some(Some(_)), _) => "output".into(),
        _ if parameter.is_errcode() || parameter.name.ends_with("_ret") => "output".into(),
        (Some(None), _) => "memory".into(),
        (None, Some(kind)) => kind.clone(),
        _ if parameter.name == "param_name" => query.map_or(0, |query| query.1).to_string(),
        _ if parameter.name.ends_with("size") => "64".into(),
        _ if function.params.iter().any(is_length) || parameter.name == "device_type" => "1".into(),
        _ => "0".into(),
    }
}

/// A line for each export, as `benches/c/exports.c` reads it.
pub fn list(manifest: &Manifest) -> String {
    let line = |(name, function): (&String, &Function)| {
        let arguments = function.params.iter();
        let arguments = arguments.map(|parameter| argument(manifest, name, function, parameter));
        format!("{name} {}\n", arguments.collect::<Vec<_>>().join(" "))
    };
    let functions = manifest.functions.iter();
    let exports = functions
        .filter(|(_, it)| it.export.is_some() && !matches!(it.served_by, Some(Server::Layer)));
    exports.map(line).collect()
}

fn time(bench: &Bench, contender: &Contender) -> Result<Minima> {
    let (scratch, mut times) = (bench.kit.scratch()?, Minima::default());
    let (program, driver) = (bench.kit.path("exports"), bench.kit.path(kit::ICD_1));
    let mut command = contender.command(program, driver, scratch.path())?;
    command.arg(bench.kit.path(LIST));
    times.add_lines(&output(command.arg(bench.effort("20", "1")))?);
    Ok(times)
}

pub fn measure(bench: &Bench) -> Result<()> {
    let idle = time(bench, &bench.shim)?;
    let title = format!("Nanoseconds per call of {} exports", idle.0.len());
    let mut table = Table::new(&title, ["median", "90%"]);
    let mut row = |name: &str, mut times: Vec<(String, f64)>| {
        times.sort_by(|a, b| b.1.total_cmp(&a.1));
        let cells = [2, 10].map(|part| format!("{:.0}", times[times.len() / part].1));
        let slowest = times.iter().take(SLOWEST_SHOWN);
        let slowest: Vec<_> = slowest
            .map(|(name, ns)| format!("{name} {ns:.0}"))
            .collect();
        table.row(name, cells, &slowest.join(", "));
    };
    row("idle", idle.0);
    for mode in &bench.modes {
        row(&mode.name, time(bench, &bench.shim.in_mode(mode))?.0);
    }
    table.print();
    Ok(())
}
