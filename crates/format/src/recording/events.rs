//! Reads the records of all lanes as one sequence in time order, one block of each at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::Range;

use super::layout::{BlockHeader, Process, record};
use super::read::{Block, split_record};
use super::{Command, Recording};
use crate::{CallLine, Decoder, Schema, Value};

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// In the order of their starts.
    Call(CallLine<'a>),
    /// Where the shim learnt its times, which is after its call.
    Command(&'a Command),
}

enum Next {
    Call {
        function: u16,
        inputs: Range<usize>,
        duration: u64,
        exit: Option<Range<usize>>,
    },
    Command(Command),
}

struct Lane<'a> {
    blocks: std::slice::Iter<'a, Block>,
    bytes: Vec<u8>,
    position: usize,
    /// Whether this block's damage has been counted.
    is_suspect: bool,
    thread: u32,
    time: u64,
    next: Option<Next>,
}

pub struct Events<'a> {
    recording: &'a Recording,
    schema: Schema<'a>,
    lanes: Vec<Lane<'a>>,
    /// The time of each lane's next event.
    waiting: BinaryHeap<Reverse<(u64, usize)>>,
    /// Whether the earliest lane's event has been handed out.
    is_taken: bool,
    bytes_read: u64,
    complete_from: u64,
}

impl<'a> Events<'a> {
    pub(super) fn new(recording: &'a Recording) -> Self {
        let lanes = recording.lanes.iter().map(|blocks| Lane {
            blocks: blocks.iter(),
            bytes: Vec::new(),
            position: 0,
            is_suspect: false,
            thread: 0,
            time: 0,
            next: None,
        });
        let mut events = Events {
            recording,
            schema: recording.schema(),
            lanes: lanes.collect(),
            waiting: BinaryHeap::new(),
            is_taken: false,
            bytes_read: 0,
            complete_from: 0,
        };
        for (index, lane) in events.lanes.iter_mut().enumerate() {
            if lane.advance(recording, &events.schema, &mut events.bytes_read) {
                events.waiting.push(Reverse((lane.time, index)));
            }
            if recording.lanes[index][0].header.calls_before > 0 {
                events.complete_from = events.complete_from.max(lane.time);
            }
        }
        events
    }

    /// The place in time of the event that `read` gives next, for merging recordings.
    #[inline]
    pub fn next_time(&mut self) -> Option<u64> {
        if std::mem::take(&mut self.is_taken) {
            let mut earliest = self.waiting.peek_mut()?;
            let lane = &mut self.lanes[earliest.0.1];
            match lane.advance(self.recording, &self.schema, &mut self.bytes_read) {
                true => earliest.0.0 = lane.time,
                false => _ = PeekMut::pop(earliest),
            }
        }
        Some(self.waiting.peek()?.0.0)
    }

    #[inline]
    pub fn read(&mut self) -> Option<Event<'_>> {
        self.next_time()?;
        self.is_taken = true;
        let lane = &self.lanes[self.waiting.peek()?.0.1];
        let process = self.recording.process();
        Some(match lane.next.as_ref()? {
            Next::Command(command) => Event::Command(command),
            Next::Call {
                function,
                inputs,
                duration,
                exit,
            } => Event::Call(CallLine {
                process: process.has(Process::FORKED).then_some(process.id),
                thread: lane.thread,
                function: *function,
                start: lane.time,
                duration: *duration,
                inputs: &lane.bytes[inputs.clone()],
                exit: exit.clone().map(|exit| &lane.bytes[exit]),
            }),
        })
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// The time from which no call has given way at the size limit.
    pub fn complete_from(&self) -> u64 {
        self.complete_from
    }
}

/// No time is later, so that readers can add a few without overflow. It is 36 years.
const LATEST: u64 = 1 << 60;

fn later(time: u64, elapsed: u64) -> Option<u64> {
    time.checked_add(elapsed).filter(|time| *time < LATEST)
}

impl Lane<'_> {
    /// False at the lane's end.
    #[inline]
    fn advance(&mut self, recording: &Recording, schema: &Schema, bytes_read: &mut u64) -> bool {
        self.next = None;
        while self.next.is_none() {
            if self.position >= self.bytes.len() {
                let Some(block) = self.blocks.next() else {
                    self.bytes = Vec::new();
                    return false;
                };
                self.is_suspect = !recording.read_block(*block, &mut self.bytes);
                self.position = size_of::<BlockHeader>();
                *bytes_read += u64::from(block.header.used);
            } else if self.parse(schema).is_none() {
                self.position = usize::MAX;
                if !self.is_suspect {
                    recording.note_damaged_block();
                }
            }
        }
        true
    }

    /// Reads one record, and after an entry its exit. `None` if they make no sense.
    #[inline(always)]
    fn parse(&mut self, schema: &Schema) -> Option<()> {
        let mut rest = &self.bytes[self.position..];
        let (kind, body) = split_record(&mut rest)?;
        let mut body = Decoder::new(schema, body);
        let tail = |body: &Decoder, rest: &[u8]| {
            let end = self.bytes.len() - rest.len();
            end - body.rest().len()..end
        };
        match kind {
            record::ENTRY => {
                self.time = later(self.time, body.unsigned()?)?;
                let function = u16::try_from(body.unsigned()?).ok()?;
                schema.functions.get(usize::from(function))?;
                let inputs = tail(&body, rest);
                let (mut duration, mut exit) = (0, None);
                // Only a lane's last call can be unfinished.
                if !rest.is_empty() {
                    let (_, body) =
                        split_record(&mut rest).filter(|next| next.0 == record::EXIT)?;
                    let mut body = Decoder::new(schema, body);
                    duration = later(self.time, body.unsigned()?)? - self.time;
                    exit = Some(tail(&body, rest));
                }
                // An exit that was cut off or garbled must not pass for a call that never returned.
                if self.is_suspect {
                    Decoder::new(schema, &self.bytes[exit.clone()?]).exit(function)?;
                }
                self.next = Some(Next::Call {
                    function,
                    inputs,
                    duration,
                    exit,
                });
            }
            record::THREAD => {
                self.thread = u32::try_from(body.unsigned()?).ok()?;
                self.time = later(0, body.unsigned()?)?;
            }
            record::COMMAND => {
                self.time = later(self.time, body.unsigned()?)?;
                self.next = Some(Next::Command(command(body, self.time)?));
            }
            _ => return None,
        }
        self.position = self.bytes.len() - rest.len();
        Some(())
    }
}

fn command(mut body: Decoder, now: u64) -> Option<Command> {
    let call_start = now.checked_sub(body.unsigned()?)?;
    let queued = later(call_start, body.unsigned()?)?;
    let submitted = later(queued, body.unsigned()?)?;
    let started = later(submitted, body.unsigned()?)?;
    Some(Command {
        call_start,
        queued,
        submitted,
        started,
        ended: later(started, body.unsigned()?)?,
        thread: body.unsigned()?.try_into().ok()?,
        function: body.unsigned()?.try_into().ok()?,
        label: body.unsigned()?.try_into().ok()?,
        status: body.signed()?.try_into().ok()?,
        queue: match body.handle()? {
            Value::Handle(queue) => queue,
            _ => return None,
        },
    })
}
