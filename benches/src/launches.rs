//! A loop of tiny kernel launches on a real driver.

use crate::contender::{Contender, Minima, output};
use crate::table::{Table, verdict};
use crate::{Bench, Result};

pub const DRIVERS: [&str; 2] = ["libnvidia-opencl.so.1", "libpocl.so.2"];

fn launch(bench: &Bench, contender: &Contender, driver: &str, profile: bool) -> Result<String> {
    let scratch = bench.kit.scratch()?;
    let mut command = contender.command(bench.kit.path("launches"), driver, scratch.path())?;
    // PoCL's device without threads gives steady times.
    command.env("POCL_DEVICES", "basic");
    output(
        command
            .arg(bench.effort("20000", "100"))
            .args(profile.then_some("profile")),
    )
}

pub fn measure(bench: &Bench, named_driver: Option<&str>) -> Result<()> {
    let try_driver =
        |driver| launch(bench, &bench.stock, driver, false).map(|output| (driver, output));
    let (driver, first) = match named_driver {
        Some(driver) => try_driver(driver)?,
        None => try_driver(DRIVERS[0]).or_else(|_| try_driver(DRIVERS[1]))?,
    };
    let device = first
        .lines()
        .find_map(|line| line.strip_prefix("device "))
        .unwrap_or(driver);

    const PROFILING: &str = "ocl-icd, program profiles every event";
    let plain = [&bench.stock, &bench.shim].into_iter().chain(&bench.peers);
    let mut rows: Vec<_> = plain.map(|contender| (contender.clone(), None)).collect();
    rows.extend(
        bench
            .modes
            .iter()
            .map(|mode| (bench.shim.in_mode(mode), Some(mode))),
    );
    if bench.modes.iter().any(|mode| mode.launch_beside_profiling) {
        let mut profiling = bench.stock.clone();
        profiling.name = PROFILING.into();
        rows.push((profiling, None));
    }

    let mut times = Minima::default();
    for _ in 0..bench.effort(5, 1) {
        for (contender, _) in &rows {
            let mut figures = Minima::default();
            figures.add_lines(&launch(
                bench,
                contender,
                driver,
                contender.name == PROFILING,
            )?);
            times.add(&contender.name, figures.get("launch"));
        }
    }

    let mut table = Table::new(
        &format!("Launch loop on {device}"),
        ["ns per launch", "against ocl-icd"],
    );
    for (contender, mode) in &rows {
        let time = times.get(&contender.name);
        // The targets are for a GPU, whose launches take several microseconds.
        let target = mode.filter(|_| driver == DRIVERS[0]).and_then(|mode| {
            let reference = if mode.launch_beside_profiling {
                PROFILING
            } else {
                &bench.stock.name
            };
            let (ratio, most) = (time / times.get(reference), mode.launch_ratio?);
            Some(verdict(
                ratio <= most,
                format!("at most {most} times {reference:?} ({ratio:.2})"),
            ))
        });
        let cells = [
            format!("{time:.0}"),
            format!("{:.2}", time / times.get(&bench.stock.name)),
        ];
        table.row(&contender.name, cells, &target.unwrap_or_default());
    }
    table.print();
    Ok(())
}
