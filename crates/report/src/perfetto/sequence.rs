//! One process's packets: its tracks, its interned names and its events.

use rustc_hash::FxHashMap;

use super::proto::Message;
use super::proto::field::{PACKET, event, interned, packet, track};

const STATE_CLEARED: u64 = 1;
const NEEDS_STATE: u64 = 2;
const UNIT_BYTES: u64 = 3;

#[derive(Clone, Copy)]
pub enum Type {
    Begin = 1,
    End = 2,
    Instant = 3,
    Counter = 4,
}

/// What is counted through the whole trace.
#[derive(Default)]
pub struct Trace {
    pub out: Message,
    sequences: u64,
    tracks: u64,
    threads: u64,
}

pub struct Sequence<'a> {
    pub trace: &'a mut Trace,
    pid: u32,
    process_track: u64,
    /// By the field of their table, and a key.
    names: FxHashMap<(u32, u64), u64>,
}

impl<'a> Sequence<'a> {
    pub fn new(trace: &'a mut Trace, pid: u32, program: &str) -> Self {
        trace.sequences += 1;
        let mut sequence = Sequence {
            trace,
            pid,
            process_track: 0,
            names: FxHashMap::default(),
        };
        sequence.packet(|out| out.number(packet::SEQUENCE_FLAGS, STATE_CLEARED));
        sequence.process_track = sequence.describe(|out| {
            out.nested(track::PROCESS, |out| {
                out.number(track::PID, pid.into());
                out.text(track::PROCESS_NAME, program);
            });
        });
        sequence
    }

    #[inline(always)]
    fn packet(&mut self, write: impl FnOnce(&mut Message)) {
        let sequence = self.trace.sequences;
        self.trace.out.nested(PACKET, |out| {
            // Perfetto's own service has sequence 1.
            out.number(packet::SEQUENCE, sequence + 1);
            write(out);
        });
    }

    fn describe(&mut self, write: impl FnOnce(&mut Message)) -> u64 {
        self.trace.tracks += 1;
        let id = self.trace.tracks;
        self.packet(|out| {
            out.nested(packet::TRACK, |out| {
                out.number(track::ID, id);
                write(out);
            });
        });
        id
    }

    /// A recording has no system thread ids. These are unique in the trace, and above Linux's process ids.
    pub fn thread_track(&mut self, number: u32) -> u64 {
        self.trace.threads += 1;
        let (pid, tid) = (self.pid, 10_000_000 + self.trace.threads);
        self.describe(|out| {
            out.nested(track::THREAD, |out| {
                out.number(track::PID, pid.into());
                out.number(track::TID, tid);
                out.text(track::THREAD_NAME, &format!("t{number}"));
            });
        })
    }

    pub fn track(&mut self, name: &str, counts_bytes: bool) -> u64 {
        let parent = self.process_track;
        self.describe(|out| {
            out.number(track::PARENT, parent);
            out.text(track::NAME, name);
            if counts_bytes {
                out.nested(track::COUNTER, |out| {
                    out.number(track::COUNTER_UNIT, UNIT_BYTES)
                });
            }
        })
    }

    /// The id of a name in one of the tables of [`interned`].
    #[inline]
    pub fn intern(&mut self, table: u32, key: u64, text: impl FnOnce() -> String) -> u64 {
        if let Some(id) = self.names.get(&(table, key)) {
            return *id;
        }
        let id = self.names.len() as u64 + 1;
        self.names.insert((table, key), id);
        self.packet(|out| {
            out.number(packet::SEQUENCE_FLAGS, NEEDS_STATE);
            out.nested(packet::INTERNED, |out| {
                out.nested(table, |out| {
                    out.number(interned::ID, id);
                    out.text(interned::TEXT, &text());
                });
            });
        });
        id
    }

    #[inline(always)]
    pub fn event(&mut self, time: u64, kind: Type, track: u64, write: impl FnOnce(&mut Message)) {
        self.packet(|out| {
            out.number(packet::TIMESTAMP, time);
            if matches!(kind, Type::Begin | Type::Instant) {
                out.number(packet::SEQUENCE_FLAGS, NEEDS_STATE);
            }
            out.nested(packet::EVENT, |out| {
                out.number(event::TYPE, kind as u64);
                out.number(event::TRACK, track);
                write(out);
            });
        });
    }
}
