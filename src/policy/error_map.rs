//! `CLSHIM_ERROR_MAP`: rewrites the codes that the program gets.

use std::sync::OnceLock;

use clshim_format::schema::Family;

use super::rules::{self, Functions, Term, split};
use crate::abi::Outcome;
use crate::api::cl::*;
use crate::api::{Function, SCHEMA};
use crate::call::{Call, Stage, Watch};
use crate::host::settings;

pub const STAGE: Stage = Stage::new(start, run);

struct Rule {
    functions: Functions,
    /// `None` is any error.
    from: Option<i32>,
    /// `None` is the nearest core code.
    to: Option<i32>,
    /// Of the rules that match, the first of the highest rank applies.
    rank: u8,
}

static RULES: OnceLock<Vec<Rule>> = OnceLock::new();

fn start(watch: Watch) {
    if let Some(rules) = &settings().error_map {
        let _ = RULES.set(rules::parse_all("CLSHIM_ERROR_MAP", rules, watch, parse));
    }
}

/// `[FUNCTIONS:]standard` or `[FUNCTIONS:]CODE=CODE`.
fn parse(term: &Term) -> Option<Rule> {
    let (glob, change) = match split(term.text, b':') {
        (glob, Some(change)) => (glob, change),
        (change, None) => ("*", change),
    };
    let (from, to) = match split(change, b'=') {
        ("*", Some(to)) => (None, Some(term.code(to)?)),
        (from, Some(to)) => (Some(term.error(from)?), Some(term.code(to)?)),
        _ if change.eq_ignore_ascii_case("standard") => (None, None),
        _ => {
            term.refuse(&["a rule is standard, CODE=CODE or FUNCTION:CODE=CODE"]);
            return None;
        }
    };
    Some(Rule {
        functions: term.functions(glob, Function::has_status)?,
        from,
        to,
        rank: 4 * u8::from(to.is_some()) + 2 * u8::from(glob != "*") + u8::from(from.is_some()),
    })
}

fn run(call: &Call) -> Outcome {
    let mut outcome = call.proceed();
    if !outcome.is_ok() {
        let status = mapped(call.args.function(), outcome.status());
        if status != outcome.status() {
            call.frame.driver_status.set(Some(outcome.status()));
            outcome = outcome.with_status(status);
        }
    }
    outcome
}

#[cold]
fn mapped(function: Function, status: i32) -> i32 {
    let mut best: Option<&Rule> = None;
    for rule in RULES.get().map_or(&[][..], |rules| rules) {
        let applies = rule.functions.has(function) && rule.from.is_none_or(|from| from == status);
        if applies && best.is_none_or(|best| rule.rank > best.rank) {
            best = Some(rule);
        }
    }
    best.map_or(status, |rule| rule.to.unwrap_or(nearest_core(status)))
}

/// Khronos' own extension codes stay: programs test for them, as for `CL_PLATFORM_NOT_FOUND_KHR`.
fn nearest_core(status: i32) -> i32 {
    let name = SCHEMA
        .constant(Family::ERRORS, status as u32)
        .map(|code| SCHEMA.name(code.name));
    match status {
        CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR..0 if name.is_some() => status,
        _ if name.is_some_and(|name| name.ends_with("_KHR")) => status,
        CL_DEVICE_PARTITION_FAILED_EXT => CL_DEVICE_PARTITION_FAILED,
        CL_INVALID_PARTITION_COUNT_EXT => CL_INVALID_DEVICE_PARTITION_COUNT,
        CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL
        | CL_ML_OP_NOT_ACCELERATED_QCOM..=CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL => {
            CL_INVALID_OPERATION
        }
        CL_INVALID_PARTITION_NAME_EXT
        | CL_ML_INVALID_TENSOR_LAYOUT_QCOM..=CL_INVALID_ACCELERATOR_INTEL => CL_INVALID_VALUE,
        // Faults on the device, such as NVIDIA's -9999, and codes of unknown meaning.
        _ => CL_OUT_OF_RESOURCES,
    }
}
