//! Time per call in the modes that track objects, as threads and objects are added.

use crate::contender::{Contender, Minima, output};
use crate::table::{Table, verdict};
use crate::{Bench, Result, kit};

/// A name, the threads and the further live objects.
const LOADS: [(&str, u32, u32); 3] = [
    ("1 thread", 1, 0),
    ("2 threads", 2, 0),
    ("a million live objects", 1, 1_000_000),
];

fn time(bench: &Bench, contender: &Contender, threads: u32, objects: u32) -> Result<String> {
    let scratch = bench.kit.scratch()?;
    let (program, driver) = (bench.kit.path("calls"), bench.kit.path(kit::ICD_1));
    output(
        contender
            .command(program, driver, scratch.path())?
            .arg(threads.to_string())
            .arg(bench.effort("10", "0.05"))
            .env("LIVE_OBJECTS", objects.to_string()),
    )
}

pub fn measure(bench: &Bench) -> Result<()> {
    for mode in bench.modes.iter().filter(|mode| mode.with_many_objects) {
        let mut times = LOADS.map(|_| (Minima::default(), Minima::default()));
        for _ in 0..bench.effort(5, 1) {
            for ((_, threads, objects), (idle, busy)) in LOADS.into_iter().zip(&mut times) {
                idle.add_lines(&time(bench, &bench.shim, threads, objects)?);
                busy.add_lines(&time(bench, &bench.shim.in_mode(mode), threads, objects)?);
            }
        }
        let calls: Vec<_> = times[0].0.0.iter().map(|(name, _)| name).collect();
        let title = format!("Nanoseconds that {} adds to the idle shim", mode.name);
        let mut table = Table::new(&title, calls.iter().copied());
        for ((name, ..), (idle, busy)) in LOADS.iter().zip(&times) {
            let added = |call: &str| busy.get(call) - idle.get(call);
            let limits = mode.added_ns.iter();
            let limits =
                limits.map(|(call, most)| verdict(added(call) <= *most, format!("{call} {most}")));
            let cells = calls.iter().map(|call| format!("{:.2}", added(call)));
            table.row(name, cells, &limits.collect::<Vec<_>>().join("; "));
        }
        table.print();
    }
    Ok(())
}
