//! Runs the diagnoses, and prints what they find.

use clshim_format::schema::Family;

use super::failure::Failure;
use super::repeats::{self, Site};
use super::text::trim;
use super::{DIAGNOSES, callbacks, faults, meanings};
use crate::abi::{Outcome, Source};
use crate::api::{SCHEMA, address, cl};
use crate::call::Call;
use crate::host::{caller, output};
use crate::observe::call_text;
use crate::os;

/// Reports a call that failed, or a build whose callback has already told of a failure.
#[cold]
pub fn examine(call: &Call, outcome: Outcome, is_accepted: bool) {
    let from_callback = callbacks::build_returned(address(call.frame), is_accepted);
    if is_accepted {
        return;
    }
    let status = call.driver_status(outcome);
    let mut failure = Failure::new(call.args, call.frame.route, outcome.with_status(status));
    failure.from_callback = &from_callback;
    match outcome.source() {
        Source::Injected => failure.state("CLSHIM_FAIL injected this failure"),
        Source::Checked => failure.state("CLSHIM_CHECK refused this call"),
        _ => {
            for diagnosis in DIAGNOSES {
                if !failure.has_cause.get() && !failure.is_probe.get() {
                    diagnosis(&failure);
                }
            }
        }
    }
    if status != outcome.status() {
        failure.note(
            "CLSHIM_ERROR_MAP gave the program {:status}",
            &[outcome.status() as u64],
        );
    }
    print_call(call, &failure);
}

/// The command was accepted, and `CLSHIM_SYNC`'s `clFinish` after it failed.
#[cold]
pub fn failed_finish(call: &Call, status: i32) {
    let failure = Failure::new(
        call.args,
        call.frame.route,
        Outcome::new(status, Source::Driver),
    );
    faults::diagnose_finish(&failure);
    print_call(call, &failure);
}

#[inline(never)]
fn print_call(call: &Call, failure: &Failure) {
    if is_from_driver(failure) {
        let listener = faults::context_key(failure);
        while let Some(message) = callbacks::take_message(listener) {
            failure
                .with(trim(&message))
                .note("the driver said: {:text}", &[]);
        }
    }
    print(
        failure,
        &call_text(call.args),
        caller::address(call.frame.caller),
    );
}

fn is_from_driver(failure: &Failure) -> bool {
    !matches!(failure.source, Source::Injected | Source::Checked)
}

/// Prints the report unless it is a repeat, and then aborts if that was asked for.
pub fn print(failure: &Failure, call: &str, caller: usize) {
    let site = Site {
        function: failure.function(),
        status: failure.status,
        caller,
    };
    let (findings, is_probe) = (failure.findings.take(), failure.is_probe.get());
    if is_probe {
        failure
            .with(call.as_bytes())
            .append("clshim: probe: {:text} = ", &[]);
        append_code(failure);
    } else {
        failure
            .with(site.function.name().as_bytes())
            .append("clshim: {:text} failed: ", &[]);
        append_code(failure);
        failure.write(&findings);
    }
    let report = [&failure.findings.borrow(), &b" "[..], call.as_bytes()].concat();
    if !repeats::is_new(site, &report, is_probe) {
        return;
    }
    if !is_probe {
        // Of a failure that never happened, even the meaning would mislead.
        if is_from_driver(failure) {
            let (meaning, possible) = meanings::of(failure);
            failure.with(meaning).note("meaning: {:text}", &[]);
            if !failure.has_cause.get() && !possible.is_empty() {
                failure
                    .with(possible)
                    .note("possible causes, not checked: {:text}", &[]);
            }
        }
        failure.with(call.as_bytes()).note("call: {:text}", &[]);
        failure
            .with(caller::describe(caller).as_bytes())
            .note("called from {:text}", &[]);
    }
    let aborts = super::aborts() && !is_probe && failure.source != Source::Injected;
    if aborts {
        failure.note("aborting, because CLSHIM_ERRORS=abort", &[]);
    }
    failure.write(b"\n");
    output::write(&failure.findings.borrow(), os::monotonic_nanoseconds());
    if aborts {
        std::process::abort();
    }
}

/// `CL_INVALID_VALUE (-30)`.
#[inline(never)]
fn append_code(failure: &Failure) {
    let template = match SCHEMA.constant(Family::ERRORS, failure.status as u32) {
        _ if failure.status == cl::CL_SUCCESS => "it returned NULL",
        Some(_) if failure.status < 0 => "{:status} (-{})",
        _ => "{:status}",
    };
    failure.append(
        template,
        &[failure.status as u64, failure.status.unsigned_abs().into()],
    );
}
