//! What the library costs a process that hardly uses it: time to start, and size.

use std::time::Instant;

use crate::table::{Table, verdict};
use crate::{Bench, Result, kit};

const MOST_START_RATIO: f64 = 1.05;
const MOST_KILOBYTES: u64 = 600;

pub fn measure(bench: &Bench) -> Result<()> {
    let contenders: Vec<_> = [&bench.shim, &bench.stock, &bench.direct]
        .into_iter()
        .chain(&bench.peers)
        .collect();
    let scratch = bench.kit.scratch()?;
    let mut starts = Vec::new();
    for contender in &contenders {
        starts.push((
            contender.command(
                bench.kit.path("start"),
                bench.kit.path(kit::ICD_1),
                scratch.path(),
            )?,
            Vec::new(),
        ));
    }
    for _ in 0..bench.effort(1500, 3) {
        for (command, times) in &mut starts {
            let start = Instant::now();
            let status = command.status()?;
            times.push(start.elapsed());
            if !status.success() {
                return Err(format!("{command:?}: {status}").into());
            }
        }
    }
    let median = |(_, mut times): (_, Vec<std::time::Duration>)| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e6
    };
    let medians: Vec<_> = starts.into_iter().map(median).collect();
    let ratios: Vec<_> = medians.iter().map(|median| median / medians[1]).collect();
    let sizes = contenders
        .iter()
        .map(|contender| Ok(contender.library.metadata()?.len().div_ceil(1000)));
    let sizes: Vec<_> = sizes.collect::<Result<_>>()?;

    let mut table = Table::new(
        "Start and size",
        contenders.iter().map(|contender| &contender.name),
    );
    table.row(
        "process with one clGetPlatformIDs, median us",
        medians.iter().map(|us| format!("{us:.0}")),
        "",
    );
    let target = verdict(
        ratios[0] <= MOST_START_RATIO,
        format!("at most {MOST_START_RATIO}"),
    );
    table.row(
        "  against ocl-icd",
        ratios.iter().map(|ratio| format!("{ratio:.3}")),
        &target,
    );
    let target = verdict(
        sizes[0] <= MOST_KILOBYTES,
        format!("at most {MOST_KILOBYTES}"),
    );
    table.row(
        "stripped library, kB",
        sizes.iter().map(u64::to_string),
        &target,
    );
    table.print();
    Ok(())
}
