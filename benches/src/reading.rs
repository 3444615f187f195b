//! How fast the command reads a small and a large recording, and in how much memory.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::contender::output;
use crate::table::{Table, verdict};
use crate::{Bench, Result, kit};

/// The arguments, the least millions of calls a second and the most megabytes.
const READERS: [(&str, Option<f64>, Option<u64>); 4] = [
    ("report", Some(5.0), Some(200)),
    ("report --html -", Some(5.0), Some(200)),
    ("export -o -", Some(2.0), None),
    ("show", None, None),
];

fn clshim(bench: &Bench, words: &str, file: &Path) -> Command {
    let mut command = Command::new(bench.kit.path(kit::COMMAND));
    command.args(words.split(' ')).arg(file);
    command
}

/// Gives the number of calls in the file, all of which were kept.
fn record(bench: &Bench, calls: u64, file: &Path) -> Result<f64> {
    let (program, driver) = (bench.kit.path("workload"), bench.kit.path(kit::TIMED));
    let scratch = bench.kit.scratch()?;
    let mut workload = bench.shim.command(program, driver, scratch.path())?;
    workload.arg(calls.to_string()).env("CLSHIM_RECORD", file);
    output(workload.envs([("CLSHIM_DEVICE_TIME", "1"), ("CLSHIM_RECORD_LIMIT", "8G")]))?;
    let report: serde_json::Value =
        serde_json::from_str(&output(&mut clshim(bench, "report --json", file))?)?;
    let is_whole = report["lost_calls"] == 0 && report["kernels"][0]["device"].is_object();
    let calls = report["calls"].as_f64().filter(|_| is_whole);
    Ok(calls.ok_or("the recording lacks calls or device times")?)
}

/// Seconds and megabytes.
fn time(command: &mut Command) -> Result<(f64, u64)> {
    let start = Instant::now();
    let used = command.stdout(Stdio::null()).spawn()?.wait4()?;
    if !used.status.success() {
        return Err(format!("{command:?}: {}", used.status).into());
    }
    Ok((
        start.elapsed().as_secs_f64(),
        used.rusage.maxrss.div_ceil(1_000_000),
    ))
}

pub fn measure(bench: &Bench) -> Result<()> {
    let sizes = [(1_000_000, 5), (100_000_000, 1)];
    for (calls, rounds) in bench.effort(&sizes[..], &[(10_000, 1)]) {
        let scratch = bench.kit.scratch()?;
        let file = scratch.path().join("workload.clrec");
        let calls = record(bench, *calls, &file)?;
        let megabytes = file.metadata()?.len() / 1_000_000;
        let title = format!(
            "Reading {:.2} million calls with device times, {megabytes} MB",
            calls / 1e6
        );
        let mut table = Table::new(&title, ["million calls a second", "peak MB"]);
        for (words, least_speed, most_memory) in READERS {
            let (mut speed, mut memory) = (0.0_f64, 0);
            for _ in 0..*rounds {
                let (seconds, megabytes) = time(&mut clshim(bench, words, &file))?;
                (speed, memory) = (speed.max(calls / seconds / 1e6), memory.max(megabytes));
            }
            let targets = [
                least_speed.map(|least| verdict(speed >= least, format!("at least {least}"))),
                most_memory.map(|most| verdict(memory <= most, format!("at most {most} MB"))),
            ];
            let targets = Vec::from_iter(targets.into_iter().flatten()).join("; ");
            table.row(words, [format!("{speed:.1}"), memory.to_string()], &targets);
        }
        table.print();
    }
    Ok(())
}
