//! The time from the first build to the last result, with and without the program cache.

use std::ffi::OsString;
use std::path::Path;

use crate::contender::{Minima, output};
use crate::launches::DRIVERS;
use crate::table::{Table, verdict};
use crate::{Bench, Result};

const COLUMNS: [&str; 2] = ["cold ms", "warm ms"];
const PYTHON: &str = "/usr/bin/python3";

/// A program with its arguments, on one driver.
struct Work<'a> {
    bench: &'a Bench,
    driver: &'a str,
    command: Vec<OsString>,
    has_driver_cache: bool,
}

impl Work<'_> {
    /// Every cache lives in `home`, so that a new folder gives a cold start.
    fn run(&self, home: &Path, has_cache: bool, argument: Option<&str>) -> Result<String> {
        let shim = &self.bench.shim;
        let mut command = shim.command(&self.command[0], self.driver, home)?;
        command.args(&self.command[1..]).args(argument);
        for name in ["XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"] {
            command.env(name, home.join(name));
        }
        // A program that misses the shim must find no driver.
        command
            .env("OCL_ICD_VENDORS", home)
            .env("CLSHIM_DRIVER", self.driver);
        let digit = |is_on| if is_on { "1" } else { "0" };
        output(command.envs([
            ("CLSHIM_CACHE", digit(has_cache)),
            ("POCL_KERNEL_CACHE", digit(self.has_driver_cache)),
            ("CUDA_CACHE_DISABLE", digit(!self.has_driver_cache)),
            ("OPENCV_OPENCL_CACHE_ENABLE", "0"),
            ("OPENCV_OPENCL_DEVICE", ":CPU|GPU:"),
            ("PRINT_TIME", "1"),
        ]))
    }

    /// A first start, and the quickest of the later ones. `arguments` are for those two kinds.
    fn time(&self, has_cache: bool, arguments: [Option<&str>; 2]) -> Result<[f64; 2]> {
        let (home, mut times) = (
            self.bench.kit.scratch()?,
            [(); 2].map(|()| Minima::default()),
        );
        times[0].add_lines(&self.run(home.path(), has_cache, arguments[0])?);
        // With no cache of any kind, a later start is like the first.
        if !has_cache && !self.has_driver_cache && arguments[1].is_none() {
            return Ok([times[0].get("milliseconds"); 2]);
        }
        for _ in 0..self.bench.effort(7, 1) {
            times[1].add_lines(&self.run(home.path(), has_cache, arguments[1])?);
        }
        Ok(times.map(|it| it.get("milliseconds")))
    }
}

fn cells(times: [f64; 2]) -> [String; 2] {
    times.map(|time| format!("{time:.1}"))
}

fn small_programs(work: &Work, table: &mut Table) -> Result<()> {
    let mut best = [[f64::INFINITY; 2]; 3];
    for _ in 0..work.bench.effort(3, 1) {
        let round = [
            work.time(false, [None; 2])?,
            work.time(false, [Some("save"), Some("load")])?,
            work.time(true, [None; 2])?,
        ];
        for (least, time) in best.as_flattened_mut().iter_mut().zip(round.as_flattened()) {
            *least = least.min(*time);
        }
    }
    let [source, own, cached] = best;
    let at_most = |what: &str, ratio: f64, most: f64| {
        verdict(ratio <= most, format!("{what} at most {most} ({ratio:.2})"))
    };
    let gain = source[1] / cached[1];
    let targets = match (work.driver == DRIVERS[0], work.has_driver_cache) {
        (true, true) => vec![
            at_most("cold / source", cached[0] / source[0], 1.05),
            at_most("warm / source", cached[1] / source[1], 1.05),
        ],
        (false, false) => vec![
            verdict(
                gain >= 50.0,
                format!("source / warm at least 50 ({gain:.0})"),
            ),
            at_most("warm / own", cached[1] / own[1], 1.2),
            at_most("cold / own", cached[0] / own[0], 1.05),
        ],
        _ => Vec::new(),
    };
    table.row("from source", cells(source), "");
    table.row("own binaries", cells(own), "");
    table.row("CLSHIM_CACHE", cells(cached), &targets.join("; "));
    Ok(())
}

pub fn measure(bench: &Bench, named_driver: Option<&str>) -> Result<()> {
    let file = |name| bench.kit.path(name).into_os_string();
    let work = |driver, command, has_driver_cache| Work {
        bench,
        driver,
        command,
        has_driver_cache,
    };
    let try_driver = |driver| -> Result<_> {
        let no_builds = work(driver, vec![file("builds"), "0".into()], false);
        Ok((
            driver,
            no_builds.run(bench.kit.scratch()?.path(), false, None)?,
        ))
    };
    let (driver, first) = match named_driver {
        Some(driver) => try_driver(driver)?,
        None => try_driver(DRIVERS[0]).or_else(|_| try_driver(DRIVERS[1]))?,
    };
    let mut lines = first.lines();
    let device = lines.find_map(|line| line.strip_prefix("device "));
    let device = device.unwrap_or(driver);

    let states = [(false, "driver's cache off"), (true, "driver's cache on")];
    let states = &states[..bench.effort(2, 1)];
    for &(has_driver_cache, state) in states {
        let mut table = Table::new(&format!("Small programs on {device}, {state}"), COLUMNS);
        let small = vec![file("builds"), bench.effort("8", "1").into()];
        small_programs(&work(driver, small, has_driver_cache), &mut table)?;

        table.print();
    }

    // Last, since a machine that the kit was copied to may lack these libraries.
    let mut blas = vec![file("blas")];
    blas.extend(bench.effort(None, Some("axpy".into())));
    let opencv = vec![PYTHON.into(), file("opencv_filters.py")];
    for (name, command) in [("OpenCV", opencv), ("CLBlast", blas)] {
        let mut table = Table::new(&format!("{name} on {device}"), COLUMNS);
        for (has_driver_cache, state) in states {
            let work = work(driver, command.clone(), *has_driver_cache);
            for (way, has_cache) in [("from source", false), ("CLSHIM_CACHE", true)] {
                let times = work.time(has_cache, [None; 2])?;
                table.row(&format!("{state}, {way}"), cells(times), "");
            }
        }
        table.print();
    }
    Ok(())
}
