//! The `clshim` command. Each subcommand is a module with an `Args` and a `main`.

mod cache;
mod carried;
mod doctor;
mod library;
#[cfg(unix)]
mod private_folder;
mod read;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod run;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

/// Shows what a program does with OpenCL, and why a call fails.
#[derive(Parser)]
#[command(name = "clshim", version, max_term_width = 110)]
enum Command {
    /// Runs a program behind the shim, however it reaches OpenCL
    #[cfg(any(target_os = "linux", target_os = "android"))]
    Run(run::Args),
    /// Lists the drivers, platforms and devices, tests each device and says what to do next
    Doctor(doctor::Args),
    /// Prints recorded calls, as the lines of a trace
    Show(read::show::Args),
    /// Says where a recorded program's time and memory went, and what is worth changing
    Report(read::report::Args),
    /// Converts recordings to a Perfetto trace
    Export(read::export::Args),
    /// Lists or clears the program cache
    Cache(cache::Args),
    // Unlike any other name, since clap suggests hidden ones too.
    #[command(hide = true, name = "internal-probe")]
    DoctorProbe(doctor::probe::Args),
}

fn main() -> ExitCode {
    // Windows' shells leave wildcards to the program.
    let command = Command::try_parse_from(wild::args_os());
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let command = command.map_err(run::tips::with_missing_run);
    let result = match command.unwrap_or_else(|error| error.exit()) {
        #[cfg(any(target_os = "linux", target_os = "android"))]
        Command::Run(args) => run::main(args),
        Command::Doctor(args) => doctor::main(args),
        Command::Show(args) => read::show::main(args),
        Command::Report(args) => read::report::main(args),
        Command::Export(args) => read::export::main(args),
        Command::Cache(args) => cache::main(args),
        Command::DoctorProbe(args) => doctor::probe::main(args),
    };
    result.unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, is no failure.
        let cause = error.downcast_ref::<io::Error>().map(io::Error::kind);
        if cause == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        say(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

/// Tells the user something on stderr. Unlike `eprintln!`, it can't panic and so change the exit status. One write
/// keeps the line whole beside other processes' output.
fn say(message: impl Display) {
    let _ = io::stderr().write_all(format!("clshim: {message}\n").as_bytes());
}
