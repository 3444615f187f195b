//! `CLSHIM_TRACE`: one line of text for each call.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::{CallLine, Renderer};
use clshim_settings::nearest;
use wildmatch::WildMatch;

use super::EPOCH;
use crate::api::{FUNCTION_COUNT, Function, SCHEMA};
use crate::call::Watch;
use crate::host::{fork_count, output, say, settings};
use crate::objects::labels;

static IS_TRACED: [AtomicBool; FUNCTION_COUNT] = [const { AtomicBool::new(false) }; _];

#[inline(never)]
fn matches_of(glob: &str) -> Vec<Function> {
    let pattern = WildMatch::new(&glob.to_ascii_lowercase());
    Function::all()
        .filter(|function| pattern.matches(&function.name().to_ascii_lowercase()))
        .collect()
}

/// The functions that a glob picks, whatever its letter case. If none, it says so for `setting`.
pub fn matching(setting: &str, glob: &str) -> Vec<Function> {
    let matches = matches_of(glob);
    if matches.is_empty() {
        let wider = ["*", glob, "*"].concat();
        let mut names = Function::all().map(Function::name).chain(["on", "off"]);
        say!(
            "{setting}: {glob:?} matches no function; did you mean {}?",
            match matches_of(&wider).len() {
                0 | 1 => nearest(glob, &mut names),
                _ => &wider,
            }
        );
    }
    matches
}

/// False if nothing is traced.
pub fn start(watch: Watch) -> bool {
    let Some(globs) = &settings().trace else {
        return false;
    };
    let set = |function: Function, is_traced| IS_TRACED[function.index()].store(is_traced, Relaxed);
    let included = globs.0.iter().filter(|glob| !glob.starts_with('-'));
    if included.clone().next().is_none() {
        Function::all().for_each(|function| set(function, true));
    }
    for glob in included.chain(globs.0.iter().filter(|glob| glob.starts_with('-'))) {
        let excluded = glob.strip_prefix('-');
        for function in matching("CLSHIM_TRACE", excluded.unwrap_or(glob).trim_ascii()) {
            set(function, excluded.is_none());
        }
    }
    watch.add_where(&is_wanted);
    Function::all().any(is_wanted)
}

#[inline(always)]
pub fn is_wanted(function: Function) -> bool {
    IS_TRACED[function.index()].load(Relaxed) && output::is_working()
}

#[inline(never)]
pub fn print(call: CallLine, buffer: &Cell<Vec<u8>>) {
    let mut line = buffer.take();
    line.clear();
    Renderer {
        schema: &SCHEMA,
        labels: &labels::Live,
        out: &mut line,
    }
    .line(&CallLine {
        process: (fork_count() != 0).then(std::process::id),
        ..call
    });
    output::write(&line, EPOCH.load(Relaxed) + call.start + call.duration);
    buffer.set(line);
}
