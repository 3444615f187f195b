//! `CLSHIM_TRACE`: one line of text for each call.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::{CallLine, Encoder, RECORD_CAPACITY, Renderer};
use clshim_settings::nearest;
use wildmatch::WildMatch;

use super::{EPOCH, capture};
use crate::abi::Outcome;
use crate::api::{Arguments, FUNCTION_COUNT, Function, SCHEMA};
use crate::call::Watch;
use crate::host::{fork_count, output, say, settings};
use crate::objects::labels;

static IS_TRACED: [AtomicBool; FUNCTION_COUNT] = [const { AtomicBool::new(false) }; _];

/// The functions that a glob picks, whatever its letter case. If none, it says so for `setting`.
pub fn matching(setting: &str, glob: &str) -> Vec<Function> {
    let pattern = WildMatch::new(&glob.to_ascii_lowercase());
    let matches: Vec<_> = Function::all()
        .filter(|function| pattern.matches(&function.name().to_ascii_lowercase()))
        .collect();
    if matches.is_empty() {
        let mut names = Function::all().map(Function::name).chain(["on", "off"]);
        say!(
            "{setting}: {glob:?} matches no function; did you mean {}?",
            nearest(glob, &mut names)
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

/// One thread's buffers.
#[derive(Default)]
pub struct Tracer {
    scratch: Option<Box<[u8; RECORD_CAPACITY]>>,
    /// The inputs of the calls in progress, which a call may overwrite.
    inputs: Vec<u8>,
    line: Vec<u8>,
}

impl Tracer {
    /// Gives what `end` needs to find the inputs again.
    #[inline(never)]
    pub fn begin(&mut self, args: Arguments) -> usize {
        let mut out = Encoder::new(self.scratch.get_or_insert_with(|| Box::new([0; _])));
        capture::inputs(&mut out, args);
        let start = self.inputs.len();
        self.inputs.extend_from_slice(out.finish());
        start
    }

    #[inline(never)]
    pub fn end(
        &mut self,
        inputs: usize,
        args: Arguments,
        outcome: Outcome,
        driver_status: i32,
        thread: u32,
        time: Range<u64>,
    ) {
        let Some(scratch) = &mut self.scratch else {
            return;
        };
        let mut exit = Encoder::new(scratch);
        capture::exit(&mut exit, args, outcome, driver_status);
        self.line.clear();
        Renderer {
            schema: &SCHEMA,
            labels: &labels::Live,
            out: &mut self.line,
        }
        .line(&CallLine {
            process: (fork_count() != 0).then(std::process::id),
            thread,
            function: args.function.0,
            start: time.start.saturating_sub(EPOCH.load(Relaxed)),
            duration: time.end - time.start,
            inputs: &self.inputs[inputs..],
            exit: Some(exit.finish()),
        });
        self.inputs.truncate(inputs);
        output::write(&self.line, time.end);
    }
}
