//! The recorder beside its floor, and the bytes that each call takes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use clshim_format::recording::{Event, Recording};

use crate::contender::{Minima, output};
use crate::table::{Table, verdict};
use crate::{Bench, Result, calls};

const FILE: &str = "calls.clrec";
/// For a function: the most floors that recording it may add, and the most bytes.
const TARGETS: [(&str, f64, f64); 2] = [
    ("clSetKernelArg", 1.25, 24.0),
    ("clEnqueueNDRangeKernel", 1.65, 48.0),
];

/// Each function's calls come in one long run, so a block counts for the call that opens it. The file's own overhead
/// is shared out.
fn bytes_per_call(file: &Path) -> Result<Minima> {
    let recording = Recording::open(file)?;
    let overhead = fs::metadata(file)?.len() as f64 / recording.bytes_to_read() as f64;
    let (mut events, mut read, mut totals) = (recording.events(), 0, BTreeMap::new());
    while let Some(Event::Call(call)) = events.read() {
        let (calls, bytes) = totals.entry(call.function).or_insert((0_u32, 0));
        *calls += 1;
        *bytes += events.bytes_read() - std::mem::replace(&mut read, events.bytes_read());
    }
    let (schema, mut sizes) = (recording.schema(), Minima::default());
    for (function, (calls, bytes)) in totals {
        let name = schema.name(schema.function(function).name);
        sizes.add(name, overhead * bytes as f64 / f64::from(calls));
    }
    Ok(sizes)
}

pub fn measure(bench: &Bench) -> Result<()> {
    let [mut floor, mut idle, mut recorded, mut bytes] = [(); 4].map(|()| Minima::default());
    let recorder = bench.shim.clone().with("CLSHIM_RECORD", FILE);
    for _ in 0..bench.effort(5, 1) {
        let scratch = bench.kit.scratch()?;
        let folder = scratch.path();
        let mut command = bench.direct.command(bench.kit.path("floor"), "", folder)?;
        floor.add_lines(&output(command.arg(bench.effort("8", "1")))?);
        idle.add_lines(&calls::time(bench, &bench.shim, 1, folder, None)?);
        recorded.add_lines(&calls::time(bench, &recorder, 1, folder, None)?);
        bytes = bytes_per_call(&folder.join(FILE))?;
    }
    let floor = floor.get("floor");
    let title = format!("Recording a call, beside a floor of {floor:.1} ns");
    let mut table = Table::new(&title, ["ns added", "in floors", "bytes"]);
    for (function, time) in &recorded.0 {
        let (added, bytes) = (time - idle.get(function), bytes.get(function));
        let target = TARGETS.iter().find(|target| target.0 == function);
        let target = target.map(|(_, most_floors, most_bytes)| {
            let floors = verdict(
                added / floor <= *most_floors,
                format!("{most_floors} floors"),
            );
            let bytes = verdict(bytes <= *most_bytes, format!("{most_bytes} bytes"));
            format!("{floors}; {bytes}")
        });
        let cells = [added, added / floor, bytes].map(|figure| format!("{figure:.2}"));
        table.row(function, cells, &target.unwrap_or_default());
    }
    table.print();
    Ok(())
}
