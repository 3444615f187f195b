//! `clBuildProgram` and `clCompileProgram`, whose first four parameters are the same.

use super::{dump, table};
use crate::abi::Outcome;
use crate::api::{address, args};
use crate::call::Call;
use crate::host::{peek, settings};

pub fn run(call: &Call) -> Outcome {
    let asked = args::clBuildProgram::of(call.args);
    let mut options = match peek::text(asked.options, usize::MAX) {
        Some(text) => text.to_vec(),
        None if asked.options == 0 => Vec::new(),
        None => return call.proceed(),
    };
    let extra = &settings().build_options;
    if let Some(extra) = extra {
        options.extend((!options.is_empty()).then_some(b' '));
        options.extend_from_slice(extra.0.as_bytes());
    }
    let log = table::find(asked.program).and_then(|it| dump::write_options(&it.program, &options));
    let owe_log = || table::change(asked.program, &mut |it| it.owed_log.clone_from(&log));
    owe_log();
    options.push(0);
    let text = extra.as_ref().map_or(asked.options, |_| address(&*options));
    // SAFETY: the options end at a zero, and outlive the call.
    let outcome = unsafe { call.proceed_with(&[(args::clBuildProgram::OPTIONS, text as u64)]) };
    owe_log();
    dump::write_log(asked.program);
    outcome
}
