//! `CLSHIM_FAIL`: fails chosen calls, which the driver then never sees.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use clshim_format::schema::Class;

use super::rules::{self, Functions, Term, split};
use crate::abi::{Outcome, Source};
use crate::api::{Function, cl};
use crate::call::{Call, Stage, Watch};
use crate::host::settings;

pub const STAGE: Stage = Stage::new(start, run);

struct Rule {
    functions: Functions,
    /// The calls to fail, counted from 1 over all of `functions`.
    first: u64,
    last: u64,
    status: i32,
    calls: AtomicU64,
}

static RULES: OnceLock<Vec<Rule>> = OnceLock::new();

fn start(watch: Watch) {
    if let Some(rules) = &settings().fail {
        let _ = RULES.set(rules::parse_all("CLSHIM_FAIL", rules, watch, parse));
    }
}

/// `FUNCTIONS[@N[+]][=CODE]`.
fn parse(term: &Term) -> Option<Rule> {
    let (calls, code) = split(term.text, b'=');
    let (glob, when) = split(calls, b'@');
    let (first, onwards) = split(when.filter(|when| *when != "*").unwrap_or("1+"), b'+');
    let (Ok(first @ 1..), None | Some("")) = (first.parse(), onwards) else {
        term.refuse(&["calls count from 1: @3 is the third, and @3+ all from the third"]);
        return None;
    };
    let returns_something = |function: Function| function.result().class != Class::VOID;
    Some(Rule {
        first,
        last: onwards.map_or(first, |_| u64::MAX),
        status: code.map_or(Some(cl::CL_OUT_OF_RESOURCES), |code| term.error(code))?,
        functions: term.functions(glob, returns_something)?,
        calls: AtomicU64::new(0),
    })
}

fn run(call: &Call) -> Outcome {
    let mut injected = None;
    for rule in RULES.get().map_or(&[][..], |rules| rules) {
        if rule.functions.has(call.args.function()) {
            let number = rule.calls.fetch_add(1, Relaxed) + 1;
            let is_due = rule.first <= number && number <= rule.last;
            injected = injected.or(is_due.then_some(rule.status));
        }
    }
    match injected {
        Some(status) => Outcome::new(status, Source::Injected),
        None => call.proceed(),
    }
}
