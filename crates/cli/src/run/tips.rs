//! What the user probably meant, when a command line starts no program.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue};

use super::flags;

/// For `clshim --trace PROGRAM`, `clshim trace PROGRAM` and `clshim ./program`, where `run` was left out.
pub fn with_missing_run(mut error: clap::Error) -> clap::Error {
    let first = env::args_os().nth(1).unwrap_or_default();
    let first = first.to_string_lossy();
    let word = first.split('=').next().unwrap_or_default();
    let is_refused = |kind| error.get(kind).is_some_and(|it| it.to_string() == word);
    if !is_refused(ContextKind::InvalidSubcommand) && !is_refused(ContextKind::InvalidArg) {
        return error;
    }
    let meant = match word.trim_start_matches('-') {
        name if flags::is_flag(name) => format!("--{} -- PROGRAM", first.trim_start_matches('-')),
        _ if word.contains('/') => format!("-- {first}"),
        _ => return error,
    };
    let tip = format!("to run a program, write `clshim run {meant}`");
    error.remove(ContextKind::SuggestedSubcommand);
    error.insert(
        ContextKind::Suggested,
        ContextValue::StyledStrs(vec![tip.into()]),
    );
    error
}

/// For a program that could not be started. `words` are its name and arguments.
pub fn for_program(words: &[OsString], is_missing: bool) -> Option<String> {
    let name = words[0].to_string_lossy();
    let has_arguments = words.len() > 1;
    if let Some(flag) = flags::switch_before_program(words.len()).filter(|_| has_arguments) {
        Some(format!(
            "if that was meant as the value of {flag}, put `--` before the program"
        ))
    } else if !is_missing {
        None
    } else if !name.contains('/') && Path::new(&words[0]).is_file() {
        Some(format!(
            "it is in this folder, which is not on PATH: write ./{name}"
        ))
    } else if has_arguments && name.contains('=') {
        Some(format!(
            "set a variable before the command: {name} clshim run ..."
        ))
    } else if !has_arguments && name.contains(' ') {
        Some("if that is a command line, leave out its quotes or give it to `sh -c`".into())
    } else {
        None
    }
}
