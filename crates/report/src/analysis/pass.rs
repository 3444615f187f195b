//! One pass over one process's recording, which adds it to the report.

use std::collections::VecDeque;

use clshim_format::recording::{Command, layout};
use clshim_format::{CallLine, Exit, Handle, Schema, Value};

use super::alive;
use super::builds::Builds;
use super::model::{Ending, Error, Function, Process, Report};
use super::queues::Queues;
use super::rows::{Recent, add};
use crate::meaning::{Direction, Input, Inputs, Meaning, Role, volume};
use crate::objects::{Objects, created, kind_name};
use crate::sources::{Source, exit_of};
use crate::units;

const LAST_CALLS: usize = 12;
const MOST_UNFINISHED: usize = 64;
const CL_DEVICE_NAME: u64 = 0x102b;
const CL_MEM_COPY_HOST_PTR: u64 = 1 << 5;

/// A call that outlives its block.
struct KeptCall {
    call: CallLine<'static>,
    /// The inputs, then the exit.
    bytes: Vec<u8>,
    exit_start: usize,
}

pub struct Pass<'a> {
    source: &'a Source,
    schema: &'a Schema<'a>,
    meanings: &'a [Meaning],
    report: &'a mut Report,
    process: Process,
    /// Each function's row, once it has one.
    functions: Vec<Option<usize>>,
    errors: Recent<(u16, i32, bool), usize>,
    /// When each thread's outermost call ends.
    threads: Recent<u32, u64>,
    last_calls: VecDeque<KeptCall>,
    end: u64,
    pub objects: Objects,
    queues: Queues<'a>,
    builds: Builds,
}

impl<'a> Pass<'a> {
    pub fn new(
        source: &'a Source,
        schema: &'a Schema<'a>,
        meanings: &'a [Meaning],
        report: &'a mut Report,
    ) -> Self {
        let process = Process {
            file: source.path.to_string_lossy().into(),
            program: source.program_name(),
            id: source.process().id,
            ending: Ending::of(source.recording.state()),
            has_device_times: source.process().has(layout::Process::DEVICE_TIME),
            lost_calls: source.recording.lost_calls(),
            start_ns: u64::MAX,
            ..Process::default()
        };
        Pass {
            source,
            schema,
            meanings,
            report,
            process,
            functions: vec![None; meanings.len()],
            errors: Recent::default(),
            threads: Recent::default(),
            last_calls: VecDeque::new(),
            end: 0,
            objects: Objects::default(),
            queues: Queues::new(source),
            builds: Builds::default(),
        }
    }

    /// Gives whether the call succeeded.
    #[inline]
    pub fn call(&mut self, call: &CallLine) -> bool {
        let index = usize::from(call.function);
        let row = *self.functions[index].get_or_insert_with(|| {
            let name = self.source.function_name(call.function);
            self.report.functions.place(name.into(), || Function {
                name: name.into(),
                ..Function::default()
            })
        });
        self.report.functions[row].count += 1;
        self.count_time(call);
        if self.process.ending == Ending::Abrupt {
            self.keep(call);
        }
        let Some(exit) = exit_of(self.schema, call) else {
            if call.exit.is_none() && self.process.unfinished_calls.len() < MOST_UNFINISHED {
                let line = self.source.text(|text| text.line(call));
                self.process.unfinished_calls.push(line);
            }
            return false;
        };
        self.report.functions[row].host.add(call.duration);
        if exit.status != 0 {
            self.report.functions[row].failed += 1;
            let source = self.source;
            self.count_error(call.function, exit.status, false, &|| {
                source.text(|it| it.line(call))
            });
        }
        if self.meanings[index].role != Role::Other && self.follow(call, &exit) {
            add(&mut self.report.functions[row].blocked_ns, call.duration);
        }
        exit.status == 0
    }

    #[inline]
    fn count_time(&mut self, call: &CallLine) {
        let (process, end) = (&mut self.process, call.start + call.duration);
        process.calls += 1;
        process.start_ns = process.start_ns.min(call.start);
        self.end = self.end.max(end);
        let busy_until = self.threads.entry(call.thread, || {
            process.threads += 1;
            0
        });
        add(
            &mut process.host_ns,
            end.saturating_sub(call.start.max(*busy_until)),
        );
        *busy_until = end.max(*busy_until);
    }

    fn keep(&mut self, call: &CallLine) {
        let oldest = (self.last_calls.len() == LAST_CALLS).then(|| self.last_calls.pop_front());
        let mut bytes = oldest.flatten().map_or(Vec::new(), |oldest| oldest.bytes);
        bytes.clear();
        bytes.extend_from_slice(call.inputs);
        bytes.extend_from_slice(call.exit.unwrap_or_default());
        self.last_calls.push_back(KeptCall {
            call: CallLine {
                inputs: &[],
                exit: call.exit.map(|_| &[][..]),
                ..*call
            },
            bytes,
            exit_start: call.inputs.len(),
        });
    }

    fn count_error(
        &mut self,
        function: u16,
        status: i32,
        on_device: bool,
        first: &dyn Fn() -> String,
    ) {
        let row = *self.errors.entry((function, status, on_device), || {
            let name = self.source.function_name(function);
            self.report
                .errors
                .place((name.into(), status, on_device), || Error {
                    function: name.into(),
                    status,
                    status_name: self.source.status_name(status, on_device),
                    on_device,
                    count: 0,
                    first: first(),
                })
        });
        self.report.errors[row].count += 1;
    }

    /// Gives whether the call waited for the device.
    #[inline(never)]
    fn follow(&mut self, call: &CallLine, exit: &Exit) -> bool {
        let meaning = &self.meanings[usize::from(call.function)];
        let inputs = &meaning.inputs(self.schema, call);
        let is_blocking = inputs.number(Input::Blocking).is_some_and(|it| it != 0);
        let made = self
            .objects
            .follow(self.schema, meaning, call, inputs, exit);
        if self.objects.bytes() > self.process.peak_memory_bytes {
            self.process.peak_memory_bytes = self.objects.bytes();
            self.process.peak_memory_at_ns = call.start;
        }
        match meaning.role {
            Role::Build => self
                .builds
                .built(self.report, self.source, call, inputs, exit),
            _ if exit.status != 0 => {}
            Role::Launch => self.queues.launched(self.report, call, inputs, made),
            Role::Transfer(direction) => {
                let bytes = self.bytes_moved(inputs);
                self.queues
                    .transferred(self.report, call, direction, bytes, is_blocking);
            }
            Role::Finish => self.queues.finished(self.report, call, inputs),
            Role::WaitForEvents => self.queues.awaited_events(self.report, call, inputs),
            Role::Create => created(exit, |handle| self.created(handle, call, inputs)),
            Role::DeviceQuery => self.note_device_name(inputs, exit),
            _ => {}
        }
        if meaning.enqueues && exit.status == 0 {
            self.queues.enqueued(meaning.role, inputs, is_blocking);
        }
        is_blocking || matches!(meaning.role, Role::Finish | Role::WaitForEvents)
    }

    fn bytes_moved(&self, inputs: &Inputs) -> Option<u64> {
        if inputs.get(Input::Region).is_none() {
            return inputs.number(Input::Size);
        }
        let unit = match inputs.get(Input::Image) {
            Some(_) => {
                self.objects
                    .find(inputs.handle(Input::Image)?)?
                    .size
                    .pixel_bytes
            }
            None => 1,
        };
        (unit != 0).then(|| volume(&inputs.sizes(Input::Region)).saturating_mul(unit.into()))
    }

    fn created(&mut self, handle: Handle, call: &CallLine, inputs: &Inputs) {
        let function = self.source.function_name(call.function);
        match kind_name(self.schema, handle.kind.into()) {
            "context" => self.builds.context_created(handle, call, inputs),
            "queue" => self.queues.created(handle, inputs),
            "program" => self.builds.program_created(handle, function, inputs),
            "kernel" => {
                let name = self.source.command_name(call.function, handle.label);
                self.builds.kernel_created(self.report, name, inputs);
            }
            "mem" if inputs.number(Input::Flags).unwrap_or(0) & CL_MEM_COPY_HOST_PTR != 0 => {
                let bytes = self.objects.find(handle).map(|object| object.size.bytes);
                let bytes = bytes.filter(|bytes| *bytes != 0);
                self.queues
                    .transferred(self.report, call, Direction::AtCreation, bytes, true);
            }
            _ => {}
        }
    }

    fn note_device_name(&mut self, inputs: &Inputs, exit: &Exit) {
        if inputs.number(Input::Query) == Some(CL_DEVICE_NAME)
            && let Some(device) = inputs.handle(Input::Devices)
            && let Some((_, Value::Text { bytes, .. })) = exit.outputs.clone().next()
        {
            let name = units::shortened(String::from_utf8_lossy(bytes).trim(), 100);
            self.queues.device_names.insert(device.number, name);
        }
    }

    pub fn command(&mut self, command: &Command) {
        self.end = self.end.max(command.ended);
        if command.status == 0 {
            let meaning = self.meanings.get(usize::from(command.function));
            let role = meaning.map_or(Role::OtherCommand, |it| it.role);
            return self.queues.ran(self.report, role, command);
        }
        let source = self.source;
        self.count_error(command.function, command.status, true, &|| {
            crate::show::command_line(source, command)
        });
    }

    pub fn finish(self, complete_from: u64) {
        alive::list(self.report, self.source, &self.objects, complete_from);
        self.queues.finish(self.report);
        let lines = self.last_calls.iter().map(|kept| {
            let (inputs, exit) = kept.bytes.split_at(kept.exit_start);
            let exit = kept.call.exit.map(|_| exit);
            self.source.text(|text| {
                text.line(&CallLine {
                    inputs,
                    exit,
                    ..kept.call
                })
            })
        });
        let start_ns = self.process.start_ns.min(self.end.max(self.source.offset));
        self.report.processes.push(Process {
            is_damaged: self.source.is_damaged(),
            last_calls: lines.collect(),
            start_ns,
            duration_ns: self.end.saturating_sub(start_ns),
            ..self.process
        });
    }
}
