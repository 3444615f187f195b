//! `clshim export`: recordings as a trace in Perfetto's own format. Perfetto sorts, so nothing is merged here.

mod lanes;
mod proto;
mod sequence;

use std::hash::BuildHasher;
use std::io::{self, Write};

use clshim_format::recording::layout::Process;
use clshim_format::recording::{Command, Event};
use clshim_format::schema::Class;
use clshim_format::{CallLine, Decoder, Exit, Fields, Schema, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::analysis::rows::Recent;
use crate::meaning::{Meaning, Role};
use crate::objects::Objects;
use crate::sources::{Progress, Source, Sources, exit_of};
use lanes::Lanes;
use proto::Message;
use proto::field::{annotation, event, interned};
use sequence::{Sequence, Trace, Type};

const WRITTEN_AT_ONCE: usize = 1 << 18;

/// The kinds of key of an event's name.
const FUNCTION: u64 = 0;
const LABEL: u64 = 1 << 32;
const STATUS: u64 = 2 << 32;
const DEVICE_STATUS: u64 = 3 << 32;

pub fn write(sources: &Sources, out: &mut dyn Write, progress: Progress) -> io::Result<()> {
    let (mut trace, mut pids) = (Trace::default(), FxHashSet::default());
    for source in sources.iter() {
        // Processes of different machines may share an id, and Perfetto would make them one.
        let wanted = source.process().id & i32::MAX as u32;
        let pid = [wanted]
            .into_iter()
            .chain(5_000_000..)
            .find(|pid| pids.insert(*pid));
        let schema = source.recording.schema();
        let mut exporter = Exporter {
            source,
            schema: &schema,
            meanings: Meaning::of_all(&schema),
            sequence: Sequence::new(&mut trace, pid.unwrap_or(wanted), &source.program_name()),
            details: Message::default(),
            objects: Objects::default(),
            threads: Recent::default(),
            queues: Recent::default(),
            memory_track: None,
            error_track: None,
        };
        source.read(progress, |event| {
            match event {
                Event::Call(call) => exporter.call(&call),
                Event::Command(command) => exporter.command(command),
            }
            let buffer = &mut exporter.sequence.trace.out.0;
            if buffer.len() >= WRITTEN_AT_ONCE {
                out.write_all(buffer)?;
                buffer.clear();
            }
            io::Result::Ok(())
        })?;
    }
    out.write_all(&trace.out.0)
}

struct Exporter<'a> {
    source: &'a Source,
    schema: &'a Schema<'a>,
    meanings: Vec<Meaning>,
    sequence: Sequence<'a>,
    /// The fields of the event in the making, which its names have to precede.
    details: Message,
    objects: Objects,
    threads: Recent<u32, u64>,
    /// Each queue's lanes, and their tracks.
    queues: Recent<u64, (Lanes, Vec<u64>)>,
    memory_track: Option<u64>,
    error_track: Option<u64>,
}

impl Exporter<'_> {
    fn flow(&self, thread: u32, call_start: u64) -> u64 {
        FxBuildHasher.hash_one((
            self.source.process().id,
            self.source.offset,
            thread,
            call_start,
        ))
    }

    #[inline]
    fn name(&mut self, function: u16, label: u32) {
        let key = match label {
            0 => FUNCTION | u64::from(function),
            _ => LABEL | u64::from(label),
        };
        let text = || self.source.command_name(function, label);
        let id = self.sequence.intern(interned::EVENT_NAME, key, text);
        self.details.number(event::NAME_ID, id);
    }

    #[inline]
    fn value(source: &Source, out: &mut Message, value: &Value) {
        match *value {
            Value::Number(ty, number) if ty.class == Class::UNSIGNED => {
                out.number(annotation::UNSIGNED, number)
            }
            Value::Number(ty, number) if ty.class == Class::SIGNED => {
                out.number(annotation::SIGNED, number)
            }
            _ => out.nested(annotation::STRING, |out| {
                source.render(&mut out.0, |text| text.value(value))
            }),
        }
    }

    /// Those that a trace line would show.
    #[inline]
    fn arguments(&mut self, fields: Fields, with_lengths: bool) {
        for (parameter, value) in fields {
            if value.is_noise(parameter, with_lengths) {
                continue;
            }
            let value = value.plain(parameter);
            let text = || self.schema.name(parameter.name).into();
            let name =
                self.sequence
                    .intern(interned::ANNOTATION_NAME, parameter.name.0.into(), text);
            self.details.nested(event::ANNOTATION, |out| {
                out.number(annotation::NAME_ID, name);
                Self::value(self.source, out, &value);
            });
        }
    }

    fn annotate(&mut self, name: &str, write: impl FnOnce(&mut Message)) {
        self.details.nested(event::ANNOTATION, |out| {
            out.text(annotation::NAME, name);
            write(out);
        });
    }

    /// Marks the event in the making, and adds an instant that is easy to find.
    #[cold]
    fn error(&mut self, time: u64, function: u16, status: i32, on_device: bool) {
        let text = self.source.status_name(status, on_device);
        self.annotate("error", |out| out.text(annotation::STRING, &text));
        self.details.text(event::CATEGORY, "error");
        let name = self.sequence.intern(
            interned::EVENT_NAME,
            [STATUS, DEVICE_STATUS][usize::from(on_device)] | u64::from(status as u32),
            || text,
        );
        let track = *self
            .error_track
            .get_or_insert_with(|| self.sequence.track("errors", false));
        self.sequence.event(time, Type::Instant, track, |out| {
            out.number(event::NAME_ID, name);
            out.nested(event::ANNOTATION, |out| {
                out.text(annotation::NAME, "function");
                out.text(annotation::STRING, self.source.function_name(function));
            });
        });
    }

    #[inline]
    fn emit(&mut self, time: u64, kind: Type, track: u64) {
        self.sequence
            .event(time, kind, track, |out| out.0.append(&mut self.details.0));
    }

    fn call(&mut self, call: &CallLine) {
        let track = *self
            .threads
            .entry(call.thread, || self.sequence.thread_track(call.thread));
        let exit = exit_of(self.schema, call);
        let succeeded = exit.as_ref().is_some_and(|exit| exit.status == 0);
        self.name(call.function, 0);
        self.arguments(
            Decoder::new(self.schema, call.inputs).inputs(call.function),
            !succeeded,
        );
        let Some(exit) = exit else {
            // Perfetto shows a slice without an end as unfinished.
            return self.emit(call.start, Type::Begin, track);
        };
        self.count_memory(call, &exit);
        if let Some(result) = &exit.result {
            let source = self.source;
            self.annotate("result", |out| Self::value(source, out, result));
        }
        self.arguments(exit.outputs, false);
        let has_command = self.meanings[usize::from(call.function)].enqueues
            && self.source.process().has(Process::DEVICE_TIME);
        if !succeeded {
            self.error(call.start, call.function, exit.status, false);
        } else if has_command {
            self.details
                .fixed(event::FLOW, self.flow(call.thread, call.start));
        }
        self.emit(call.start, Type::Begin, track);
        self.sequence
            .event(call.start + call.duration, Type::End, track, |_| {});
    }

    #[inline]
    fn count_memory(&mut self, call: &CallLine, exit: &Exit) {
        let meaning = &self.meanings[usize::from(call.function)];
        use Role::{AllocatePointer, Create, FreePointers, Release, Retain};
        if !matches!(
            meaning.role,
            Create | Retain | Release | AllocatePointer | FreePointers
        ) {
            return;
        }
        let (before, inputs) = (self.objects.bytes(), meaning.inputs(self.schema, call));
        self.objects
            .follow(self.schema, meaning, call, &inputs, exit);
        let bytes = self.objects.bytes();
        if bytes != before {
            let track = *self
                .memory_track
                .get_or_insert_with(|| self.sequence.track("OpenCL memory", true));
            let value = |out: &mut Message| out.number(event::COUNTER_VALUE, bytes);
            self.sequence.event(call.start, Type::Counter, track, value);
        }
    }

    fn command(&mut self, command: &Command) {
        let (lanes, tracks) = self.queues.entry(command.queue.number, Default::default);
        let lane = lanes.take(command.started, command.ended);
        if lane == Some(tracks.len()) {
            let name = self.source.text(|text| text.handle(command.queue));
            tracks.push(self.sequence.track(&name, false));
        }
        let track = tracks[lane.unwrap_or(0)];
        self.name(command.function, command.label);
        self.details.fixed(
            event::TERMINATING_FLOW,
            self.flow(command.thread, command.call_start),
        );
        if command.status != 0 {
            self.error(command.started, command.function, command.status, true);
        }
        let times = [
            ("queued_ns", command.queued),
            ("submitted_ns", command.submitted),
        ];
        for (name, time) in times {
            self.annotate(name, |out| out.number(annotation::UNSIGNED, time));
        }
        if lane.is_none() {
            let duration = command.ended - command.started;
            self.annotate("duration_ns", |out| {
                out.number(annotation::UNSIGNED, duration)
            });
            return self.emit(command.started, Type::Instant, track);
        }
        self.emit(command.started, Type::Begin, track);
        self.sequence.event(command.ended, Type::End, track, |_| {});
    }
}
