//! `clshim show`.

use std::process::ExitCode;

use anyhow::Result;
use clshim_report::show::{self, Filter, Options};
use clshim_report::units::parse_time;
use clshim_settings::{Terms, Value};

use super::{Files, print, warn};
use crate::say;

#[derive(clap::Args)]
#[command(
    after_help = "A call is printed if it passes every filter. A TIME is in seconds, or has a unit: 0.25, 1.5ms, 20us."
)]
pub struct Args {
    #[command(flatten)]
    files: Files,

    /// Prints one JSON object for each call, each on its own line
    #[arg(long)]
    json: bool,

    /// Also prints when each command ran on the device
    #[arg(long)]
    commands: bool,

    /// Only these functions, as in `clEnqueue*,-clEnqueueMarker`
    #[arg(
        short,
        long,
        value_name = "GLOBS",
        value_parser = globs,
        allow_hyphen_values = true
    )]
    #[arg(help_heading = "Filters", aliases = ["filter", "trace"])]
    function: Vec<Terms>,

    /// Only calls that use a kernel or operator of these names. A leading `-` excludes
    #[arg(
        short,
        long,
        value_name = "GLOBS",
        value_parser = globs,
        allow_hyphen_values = true,
        help_heading = "Filters"
    )]
    kernel: Vec<Terms>,

    /// Only calls that make or use these objects, such as `mem#3`
    #[arg(long, value_name = "OBJECTS", value_delimiter = ',', value_parser = object)]
    #[arg(help_heading = "Filters")]
    object: Vec<(String, u64)>,

    /// Only these threads, such as `t2`
    #[arg(
        long,
        value_name = "THREADS",
        value_delimiter = ',',
        help_heading = "Filters"
    )]
    #[arg(value_parser = |text: &str| number_after('t', text))]
    thread: Vec<u32>,

    /// Only these processes
    #[arg(
        long,
        value_name = "IDS",
        value_delimiter = ',',
        help_heading = "Filters"
    )]
    #[arg(value_parser = |text: &str| number_after('p', text))]
    process: Vec<u32>,

    /// Only calls that failed or never returned
    #[arg(short, long, help_heading = "Filters")]
    errors: bool,

    /// Only calls that start at this time or later
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Filters")]
    from: Option<u64>,

    /// Only calls that start at this time or earlier
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Filters")]
    to: Option<u64>,

    /// Only calls that took longer
    #[arg(long, value_name = "TIME", value_parser = parse_time, help_heading = "Filters")]
    slower_than: Option<u64>,

    /// Only the last lines of those
    #[arg(long, value_name = "COUNT", help_heading = "Filters")]
    last: Option<usize>,
}

/// With or without the letter that a trace line puts first.
fn number_after(letter: char, text: &str) -> Result<u32, String> {
    let number = text
        .trim()
        .to_lowercase()
        .trim_start_matches(letter)
        .parse();
    number.map_err(|_| format!("it takes a number, such as 2 or {letter}2"))
}

fn object(text: &str) -> Result<(String, u64), &'static str> {
    let text = text.trim().to_lowercase();
    let kind = text.trim_end_matches(|it: char| it.is_ascii_digit());
    let number = text[kind.len()..].parse();
    let number = number.map_err(|_| "it takes a kind and a number, such as mem#3")?;
    let kind = match kind.trim_end_matches('#').trim_start_matches("cl_") {
        "buffer" | "image" => "mem",
        kind => kind,
    };
    Ok((kind.into(), number))
}

/// A list may start with a dash, so clap hands a flag that lacks one the next flag.
fn globs(text: &str) -> Result<Terms, String> {
    if text.starts_with("--") {
        return Err("it needs a value: names or globs".into());
    }
    Ok(Terms::parse(text.as_ref())?.unwrap_or(Terms(Vec::new())))
}

fn terms(lists: Vec<Terms>) -> Vec<String> {
    lists.into_iter().flat_map(|list| list.0).collect()
}

pub fn main(args: Args) -> Result<ExitCode> {
    let sources = args.files.open()?;
    let options = Options {
        filter: Filter {
            functions: terms(args.function),
            kernels: terms(args.kernel),
            objects: args.object,
            threads: args.thread,
            processes: args.process,
            only_errors: args.errors,
            from: args.from,
            to: args.to,
            slower_than: args.slower_than,
        },
        json: args.json,
        commands: args.commands,
        last: args.last,
    };
    let printed = print(|out| {
        if !show::write(&sources, &options, out)? {
            say("no call passes the filters");
        }
        Ok(())
    });
    warn(&sources.warnings());
    if options.commands && !sources.have_device_times() {
        say("--commands adds nothing: record with --device-time or CLSHIM_DEVICE_TIME=on");
    }
    printed.map(|()| ExitCode::SUCCESS)
}
