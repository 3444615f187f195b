//! Time per call on the do-nothing driver.

use std::fs;
use std::path::Path;

use crate::contender::{Contender, Minima, Mode, output};
use crate::table::{Table, verdict};
use crate::{Bench, Result, kit};

const IDLE_MARGIN_NS: f64 = 0.5;

pub fn time(
    bench: &Bench,
    contender: &Contender,
    threads: u32,
    scratch: &Path,
    line: Option<&str>,
) -> Result<String> {
    let mut command =
        contender.command(bench.kit.path("calls"), bench.kit.path(kit::ICD_1), scratch)?;
    output(
        command
            .arg(threads.to_string())
            .arg(bench.effort("10", "0.05"))
            .args(line),
    )
}

/// Times a mode, and where it has a target in bare writes, a write of the last line that it gave for each function.
fn time_mode(
    bench: &Bench,
    mode: &Mode,
    threads: u32,
    (calls, writes): &mut (Minima, Minima),
) -> Result<()> {
    let scratch = bench.kit.scratch()?;
    calls.add_lines(&time(
        bench,
        &bench.shim.in_mode(mode),
        threads,
        scratch.path(),
        None,
    )?);
    let Some(file) = mode.write_ratio.and(mode.settings.get("CLSHIM_OUTPUT")) else {
        return Ok(());
    };
    let trace = fs::read_to_string(scratch.path().join(file))?;
    drop(scratch);
    for (function, _) in &calls.0 {
        let at = trace
            .rfind(&format!(" {function}("))
            .ok_or(format!("the trace has no {function}"))?;
        let start = trace[..at]
            .rfind('\n')
            .map_or(0, |end_of_previous| end_of_previous + 1);
        let line = trace[start..].split_inclusive('\n').next();
        let mut write = Minima::default();
        write.add_lines(&time(
            bench,
            &bench.direct,
            threads,
            bench.kit.scratch()?.path(),
            line,
        )?);
        writes.add(function, write.get("write"));
    }
    Ok(())
}

pub fn measure(bench: &Bench) -> Result<()> {
    for threads in [1, 2] {
        let plain: Vec<_> = [&bench.direct, &bench.stock, &bench.shim]
            .into_iter()
            .chain(&bench.peers)
            .collect();
        let mut plain_times = vec![Minima::default(); plain.len()];
        let mut mode_times = vec![Default::default(); bench.modes.len()];
        // Taking turns spreads the machine's drift over all of them.
        for _ in 0..bench.effort(5, 1) {
            for (contender, times) in plain.iter().zip(&mut plain_times) {
                times.add_lines(&time(
                    bench,
                    contender,
                    threads,
                    bench.kit.scratch()?.path(),
                    None,
                )?);
            }
            for (mode, times) in bench.modes.iter().zip(&mut mode_times) {
                time_mode(bench, mode, threads, times)?;
            }
        }

        let (stock, idle) = (&plain_times[1], &plain_times[2]);
        let functions: Vec<_> = idle.0.iter().map(|(name, _)| name.as_str()).collect();
        let title = format!("Nanoseconds per call on a do-nothing ICD, {threads} thread(s)");
        let mut table = Table::new(&title, functions.iter().copied());
        let mut row = |name: &str, value: &dyn Fn(&str) -> f64, target: String| {
            table.row(
                name,
                functions
                    .iter()
                    .map(|function| format!("{:.2}", value(function))),
                &target,
            );
        };
        for (contender, times) in plain.iter().zip(&plain_times) {
            row(
                &contender.name,
                &|function| times.get(function),
                String::new(),
            );
        }
        let beyond_stock = |function: &str| idle.get(function) - stock.get(function);
        let met = functions
            .iter()
            .all(|function| beyond_stock(function) <= IDLE_MARGIN_NS);
        row(
            "clshim, less ocl-icd",
            &beyond_stock,
            verdict(met, format!("at most {IDLE_MARGIN_NS}")),
        );

        for (mode, (times, writes)) in bench.modes.iter().zip(&mode_times) {
            let added = |function: &str| times.get(function) - idle.get(function);
            let limits = mode
                .added_ns
                .iter()
                .map(|(name, most)| verdict(added(name) <= *most, format!("{name} {most}")));
            row(
                &format!("{}, less idle", mode.name),
                &added,
                limits.collect::<Vec<_>>().join("; "),
            );
            if let Some(most) = mode.write_ratio {
                let ratio = |function: &str| times.get(function) / writes.get(function);
                let met = functions.iter().all(|function| ratio(function) <= most);
                row(
                    "  a bare write of the line",
                    &|function| writes.get(function),
                    String::new(),
                );
                row(
                    "  in bare writes",
                    &ratio,
                    verdict(met, format!("at most {most}")),
                );
            }
        }
        table.print();
    }
    Ok(())
}
