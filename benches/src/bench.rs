//! The benchmark behind `scripts/bench`. It runs the C programs in `benches/c` and sets their figures beside the targets.

mod builds;
mod calls;
mod contender;
mod exports;
mod footprint;
mod instructions;
mod kit;
mod launches;
mod objects;
mod reading;
mod recorder;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::contender::{Contender, Mode};
use crate::kit::Kit;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures clshim beside ocl-icd and a direct call, and prints each figure with its target.
#[derive(Parser)]
struct Options {
    /// What to measure [default: all]
    parts: Vec<Part>,
    /// Time only this mode of benches/modes.toml (repeatable)
    #[arg(long = "mode", value_name = "NAME")]
    modes: Vec<String>,
    /// Also measure the libOpenCL.so.1 in this folder, which takes its own settings from the environment (repeatable)
    #[arg(long = "peer", value_name = "FOLDER")]
    peers: Vec<PathBuf>,
    /// The ICD for the launch loop and the builds [default: NVIDIA's if it has a device, else PoCL]
    #[arg(long, value_name = "LIBRARY")]
    driver: Option<String>,
    /// Only check that every measurement runs; the times mean nothing
    #[arg(long)]
    smoke: bool,
    /// Build everything that a measurement needs into this folder, and stop
    #[arg(long, value_name = "FOLDER")]
    prepare: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Instructions added to each export
    Instructions,
    /// Time per call, with 1 and 2 threads
    Calls,
    /// Time per call of every export in every mode
    Exports,
    /// The recorder beside its floor, and its bytes per call
    Recorder,
    /// Time to look objects up, with 2 threads and with a million of them
    Objects,
    /// Process start and library size
    Footprint,
    /// A launch loop on a real driver
    Launches,
    /// Cold and warm starts with the program cache
    Builds,
    /// The command's speed and memory on recordings; needs 3 GB of disk
    Reading,
}

/// What every part works with.
struct Bench {
    kit: Kit,
    direct: Contender,
    stock: Contender,
    shim: Contender,
    peers: Vec<Contender>,
    modes: Vec<Mode>,
    smoke: bool,
}

impl Bench {
    /// How much work a measurement does: `full`, or `token` in a smoke run.
    fn effort<T>(&self, full: T, token: T) -> T {
        if self.smoke { token } else { full }
    }
}

fn run(options: Options) -> Result<()> {
    if let Some(folder) = options.prepare {
        return Kit::prepare(&folder);
    }
    let kit = Kit::beside_this_program()?;
    let bench = Bench {
        direct: Contender::new("direct", kit.path("direct"))?,
        stock: Contender::new("ocl-icd", kit.path("ocl-icd"))?,
        shim: Contender::new("clshim", kit.path("clshim"))?,
        peers: options
            .peers
            .into_iter()
            .map(Contender::peer)
            .collect::<Result<_>>()?,
        modes: Mode::load(&kit.path("modes.toml"), &options.modes)?,
        smoke: options.smoke,
        kit,
    };
    let wanted = |part: &&Part| options.parts.is_empty() || options.parts.contains(part);
    for part in Part::value_variants().iter().filter(wanted) {
        match part {
            Part::Instructions => instructions::measure(&bench)?,
            Part::Calls => calls::measure(&bench)?,
            Part::Exports => exports::measure(&bench)?,
            Part::Recorder => recorder::measure(&bench)?,
            Part::Objects => objects::measure(&bench)?,
            Part::Reading => reading::measure(&bench)?,
            Part::Footprint => footprint::measure(&bench)?,
            Part::Launches => launches::measure(&bench, options.driver.as_deref())?,
            Part::Builds => builds::measure(&bench, options.driver.as_deref())?,
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    let failure = run(Options::parse())
        .inspect_err(|error| eprintln!("bench: {error}"))
        .is_err();
    ExitCode::from(u8::from(failure))
}
