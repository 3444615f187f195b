//! `clshim run`: starts a program behind the shim, and ends as it does.

mod first_call;
mod flags;
mod profile;
mod supervise;
pub mod tips;
mod ways_in;

use std::ffi::OsString;
use std::io;
use std::process::{Command, ExitCode};
use std::time::UNIX_EPOCH;

use anyhow::Result;
use clshim_settings::internal::RUN_START;

use crate::{library, say};
use first_call::FirstCall;
use flags::SettingFlags;
use profile::Profile;

/// As `env` and the shells have them.
const OWN_FAILURE: u8 = 125;
const CANNOT_RUN: u8 = 126;
const NOT_FOUND: u8 = 127;

#[derive(clap::Args)]
#[command(
    override_usage = "clshim run [FLAGS] -- PROGRAM [ARGUMENTS]...",
    after_help = "Each setting is also a variable: --record-limit is CLSHIM_RECORD_LIMIT. A flag wins over its variable."
)]
pub struct Args {
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    words: Vec<OsString>,

    /// Records the program with device times, and then prints the report
    #[arg(long)]
    profile: bool,

    #[command(flatten)]
    settings: SettingFlags,
}

pub fn main(args: Args) -> Result<ExitCode> {
    Ok(run(args).unwrap_or_else(|error| {
        say(format_args!("{error:#}"));
        OWN_FAILURE.into()
    }))
}

fn run(args: Args) -> Result<ExitCode> {
    let program = &args.words[0];
    let mut command = Command::new(program);
    command.args(&args.words[1..]);
    args.settings.apply(&mut command);
    command.env(RUN_START, UNIX_EPOCH.elapsed()?.as_nanos().to_string());
    let profile = args.profile.then(|| Profile::prepare(&mut command));
    let profile = profile.transpose()?;
    ways_in::catch_all(&library::find()?, &mut command)?;
    let first_call = FirstCall::listen(&mut command)?;

    let status = match supervise::run(command) {
        Ok(status) => status,
        Err(error) => return Ok(not_started(&args.words, &error)),
    };

    if !first_call.happened() {
        say(format_args!(
            "{} never called the shim: it made no OpenCL call, or it cleared its environment, is set-uid or \
             loaded a driver by itself",
            program.display()
        ));
    }
    // The program's status is worth more than the report's.
    if let Some(Err(error)) = profile.map(Profile::report) {
        say(format_args!("no report: {error:#}"));
    }
    Ok(supervise::end_like(status))
}

fn not_started(words: &[OsString], error: &io::Error) -> ExitCode {
    say(format_args!("can't run {}: {error}", words[0].display()));
    let is_missing = error.kind() == io::ErrorKind::NotFound;
    if let Some(tip) = tips::for_program(words, is_missing) {
        say(tip);
    }
    if is_missing { NOT_FOUND } else { CANNOT_RUN }.into()
}
