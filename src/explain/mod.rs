//! `CLSHIM_ERRORS`: reports each failed call with its cause. docs/errors.md lists the diagnoses.
//!
//! A diagnosis is a function in [`DIAGNOSES`]. It states a cause only if it has checked the fact,
//! and the driver's code is one that this fact leads to.
#![allow(non_upper_case_globals)] // Functions are matched by their `id`.

// What diagnoses are made of.
mod ask;
mod failure;
mod meanings;
mod repeats;
mod report;
mod templates;
mod text;

// What is remembered while calls succeed.
mod callbacks;
mod history;
mod roles;

// The subjects.
mod arguments;
mod buffers;
mod build_logs;
mod builds;
mod contexts;
mod faults;
mod handles;
mod images;
mod kernels;
mod launches;
mod queries;
mod regions;
mod signatures;
mod support;

use clshim_settings::Errors;

use crate::api::{Function, id};
use crate::call::{Stage, Watch};
use crate::host::settings;
use crate::objects;
use failure::Failure;

pub const STAGE: Stage = Stage::new(start, roles::run);
pub use callbacks::STAGE as CALLBACKS_STAGE;
pub use report::examine;
pub use roles::{before, is_simple, was_accepted};

/// They run in turn, until one finds the cause.
const DIAGNOSES: &[fn(&Failure)] = &[
    support::diagnose_absence,
    handles::diagnose,
    contexts::diagnose,
    queries::diagnose,
    arguments::diagnose,
    launches::diagnose,
    kernels::diagnose,
    builds::diagnose,
    buffers::diagnose,
    images::diagnose,
    regions::diagnose,
    support::diagnose_features,
    faults::diagnose,
];

fn start(watch: Watch) {
    if settings().errors.is_some() {
        objects::require();
        roles::start();
        watch.add_where(&can_fail);
    }
}

fn can_fail(function: Function) -> bool {
    let facts = function.facts();
    facts.returns_status
        || function.parameter(facts.errcode.into()).is_some()
        || function == id::clSVMAlloc
}

fn aborts() -> bool {
    settings().errors == Some(Errors::Abort)
}
