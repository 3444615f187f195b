//! Follows one process's programs from their source to their kernels.

use std::hash::BuildHasher;

use clshim_format::{CallLine, Exit, Handle, Value};
use rustc_hash::FxBuildHasher;

use super::model::{Build, Report};
use super::rows::{Recent, add};
use crate::meaning::{Input, Inputs, as_handle};
use crate::sources::Source;

const KERNELS_NAMED: usize = 4;

#[derive(Clone, Default)]
struct Program {
    /// The hash and size of its source.
    source: Option<(u64, u64)>,
    description: String,
    devices: u64,
    row: Option<usize>,
}

#[derive(Default)]
pub struct Builds {
    /// Each context's devices.
    contexts: Recent<u64, u64>,
    programs: Recent<u64, Program>,
    /// Each source, with options and devices, that has been built.
    built: Recent<u64, ()>,
}

/// A number that is the same for the same devices.
fn listed_devices(inputs: &Inputs) -> Option<u64> {
    let devices = inputs.items(Input::Devices).filter_map(|it| as_handle(&it));
    devices
        .map(|it| FxBuildHasher.hash_one(it.number))
        .reduce(u64::wrapping_add)
}

impl Builds {
    pub fn context_created(&mut self, context: Handle, call: &CallLine, inputs: &Inputs) {
        let devices = listed_devices(inputs).unwrap_or(FxBuildHasher.hash_one(call.inputs));
        self.contexts.insert(context.number, devices);
    }

    pub fn program_created(&mut self, program: Handle, function: &str, inputs: &Inputs) {
        let (source, description) = match inputs.items(Input::Source).next() {
            Some(Value::Source { hash, bytes, total }) => {
                (Some((hash, total)), String::from_utf8_lossy(bytes).into())
            }
            _ => (None, function.into()),
        };
        let context = inputs.handle(Input::Context).map_or(0, |it| it.number);
        let described = Program {
            source,
            description,
            devices: self.contexts.get(&context).map_or(context, |it| *it),
            row: None,
        };
        self.programs.insert(program.number, described);
    }

    pub fn kernel_created(&mut self, report: &mut Report, name: String, inputs: &Inputs) {
        let program = inputs.handle(Input::Subject);
        let Some(row) = program.and_then(|it| self.programs.get(&it.number)?.row) else {
            return;
        };
        let kernels = &mut report.builds[row].kernels;
        if kernels.len() < KERNELS_NAMED && !kernels.contains(&name) {
            kernels.push(name);
        }
    }

    pub fn built(
        &mut self,
        report: &mut Report,
        source: &Source,
        call: &CallLine,
        inputs: &Inputs,
        exit: &Exit,
    ) {
        let function = source.function_name(call.function);
        let linked = exit.result.as_ref().and_then(as_handle);
        let number = inputs
            .handle(Input::Subject)
            .or(linked)
            .map_or(0, |it| it.number);
        let program = self.programs.entry(number, || Program {
            description: linked.map_or("(not recorded)", |_| function).into(),
            ..Program::default()
        });
        let (options, are_whole) = match inputs.get(Input::Options) {
            Some(Value::Text { bytes, total }) => (*bytes, *total == bytes.len() as u64),
            _ => (&[][..], true),
        };
        let options = String::from_utf8_lossy(options).trim().to_owned();
        let identity = FxBuildHasher.hash_one((program.source, &program.description));
        let key = (identity, function.to_owned(), options.clone());
        let place = report.builds.place(key, || Build {
            function: function.into(),
            source: program.description.clone(),
            source_bytes: program.source.map(|(_, bytes)| bytes),
            options: options.clone(),
            ..Build::default()
        });
        program.row = Some(place);
        let row = &mut report.builds[place];
        row.count += 1;
        row.failed += u64::from(exit.status != 0);
        add(&mut row.total_ns, call.duration);

        // Options that were cut short may differ, and so may the headers of clCompileProgram.
        let is_comparable = program.source.is_some() && are_whole && function == "clBuildProgram";
        if is_comparable && exit.status == 0 {
            let devices = listed_devices(inputs).unwrap_or(program.devices);
            let build = FxBuildHasher.hash_one((identity, options, devices));
            if self.built.get(&build).is_some() {
                row.repeats += 1;
                add(&mut row.repeats_ns, call.duration);
            }
            self.built.insert(build, ());
        }
    }
}
