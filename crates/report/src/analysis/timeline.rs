//! The HTML report's timeline. A long recording's short slices are merged, so the page stays small.

use clshim_format::CallLine;
use clshim_format::recording::Command;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::rows::{Recent, add};
use crate::sources::Source;
use crate::units::{printable, shortened};

const MOST_SLICES: usize = 120_000;
/// Later threads and queues share two tracks.
const MOST_TRACKS: usize = 200;
/// This many failures stay in sight, each with its arguments.
const MOST_PINNED: usize = 1000;
const TEXT_BYTES: usize = 4 << 20;
const LONGEST_TEXT: usize = 400;

#[derive(Clone, Copy)]
struct Slice {
    start: u64,
    end: u64,
    /// The time in it, or on a memory track the most bytes.
    weight: u64,
    /// Of the longest that it stands for.
    name: u32,
    longest: u64,
    count: u64,
    failed: bool,
    /// It is never merged.
    is_pinned: bool,
    /// The call's arguments and result, or 0.
    detail: u32,
    /// The track and start of a command's call. On a memory track, the bytes at the end.
    origin: (u32, u64),
}

/// As an array, which timeline.js takes apart.
impl Serialize for Slice {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (length, failed) = (self.end - self.start, u8::from(self.failed));
        let (track, time) = self.origin;
        (
            self.start,
            length,
            self.weight,
            self.name,
            self.count,
            failed,
            self.detail,
            track,
            time,
        )
            .serialize(out)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Thread,
    Queue,
    Memory,
}

#[derive(Serialize)]
struct Track {
    kind: Kind,
    name: String,
    process: String,
    /// Where it goes on the page.
    order: (usize, Kind, u64),
    slices: Vec<Slice>,
}

#[derive(Default, Serialize)]
pub struct Timeline {
    tracks: Vec<Track>,
    texts: Vec<String>,
    /// Slices shorter than this are merged with their neighbours.
    grain_ns: u64,
    #[serde(skip)]
    text_places: FxHashMap<String, u32>,
    #[serde(skip)]
    text_bytes: usize,
    #[serde(skip)]
    slices: usize,
    #[serde(skip)]
    processes: usize,
    #[serde(skip)]
    failures: usize,
    #[serde(skip)]
    shared_tracks: FxHashMap<Kind, usize>,
}

impl Slice {
    fn new(start: u64, length: u64, name: u32, failed: bool) -> Slice {
        Slice {
            start,
            end: start + length,
            weight: length,
            name,
            longest: length,
            count: 1,
            failed,
            is_pinned: false,
            detail: 0,
            origin: (0, 0),
        }
    }

    /// False if they have to stay apart. `grain` is a power of two, or 0.
    #[inline]
    fn absorb(&mut self, next: &Slice, kind: Kind, grain: u64) -> bool {
        let extent = (self.start ^ next.start)
            .max(self.longest)
            .max(next.longest);
        if extent >= grain || self.is_pinned || next.is_pinned {
            return false;
        }
        if next.longest > self.longest {
            (self.name, self.longest) = (next.name, next.longest);
        }
        match kind {
            Kind::Memory => {
                (self.weight, self.origin) = (self.weight.max(next.weight), next.origin)
            }
            _ => add(&mut self.weight, next.weight),
        }
        (self.start, self.end) = (self.start.min(next.start), self.end.max(next.end));
        (self.count, self.failed) = (self.count + next.count, self.failed || next.failed);
        true
    }
}

impl Timeline {
    pub(super) fn painter<'a>(&'a mut self, source: &'a Source) -> Painter<'a> {
        self.text(String::new(), 0);
        self.processes += 1;
        Painter {
            timeline: self,
            source,
            tracks: Recent::default(),
            names: Recent::default(),
            bytes: 0,
        }
    }

    /// 0, the empty text, once `budget` is spent.
    fn text(&mut self, text: String, budget: usize) -> u32 {
        if let Some(place) = self.text_places.get(&text) {
            return *place;
        }
        if self.text_bytes > budget {
            return 0;
        }
        let place = self.texts.len() as u32;
        self.text_bytes += text.len() + 8;
        self.texts.push(text.clone());
        self.text_places.insert(text, place);
        place
    }

    #[inline]
    fn push(&mut self, track: usize, slice: Slice) {
        let Track { slices, kind, .. } = &mut self.tracks[track];
        if slices
            .last_mut()
            .is_some_and(|last| last.absorb(&slice, *kind, self.grain_ns))
        {
            return;
        }
        slices.push(slice);
        self.slices += 1;
        if self.slices > MOST_SLICES {
            while self.slices > MOST_SLICES * 2 / 3 {
                self.grain_ns = (self.grain_ns * 2).max(1024);
                self.merge();
            }
        }
    }

    fn merge(&mut self) {
        for Track { slices, kind, .. } in &mut self.tracks {
            slices.sort_by_key(|slice| slice.start);
            slices.dedup_by(|next, last| last.absorb(next, *kind, self.grain_ns));
            slices.shrink_to_fit();
        }
        self.slices = self.tracks.iter().map(|track| track.slices.len()).sum();
    }

    pub(super) fn finish(&mut self) {
        self.merge();
    }
}

/// Adds one recording to the timeline.
pub(super) struct Painter<'a> {
    timeline: &'a mut Timeline,
    source: &'a Source,
    tracks: Recent<(Kind, u64), usize>,
    names: Recent<(u16, u32), u32>,
    bytes: u64,
}

impl Painter<'_> {
    #[inline]
    fn track(&mut self, kind: Kind, number: u64) -> usize {
        *self.tracks.entry((kind, number), || {
            let Timeline {
                tracks,
                shared_tracks,
                processes,
                ..
            } = &mut *self.timeline;
            let (name, shared_name) = match kind {
                Kind::Thread => (format!("thread t{number}"), "other threads"),
                Kind::Queue => (format!("queue#{number}"), "other queues"),
                Kind::Memory => ("memory".into(), "other memory"),
            };
            let (program, id) = (
                printable(&self.source.program_name()),
                self.source.process().id,
            );
            let mut track = Track {
                kind,
                name,
                process: format!("{program} (process {id})"),
                order: (*processes, kind, number),
                slices: Vec::new(),
            };
            if tracks.len() >= MOST_TRACKS {
                if let Some(shared) = shared_tracks.get(&kind) {
                    return *shared;
                }
                shared_tracks.insert(kind, tracks.len());
                (track.name, track.process) = (shared_name.into(), "The rest".into());
                track.order.0 = u32::MAX as usize;
            }
            tracks.push(track);
            tracks.len() - 1
        })
    }

    #[inline]
    fn name(&mut self, function: u16, label: u32) -> u32 {
        *self.names.entry((function, label), || {
            let name = printable(&self.source.command_name(function, label));
            self.timeline
                .text(shortened(&name, LONGEST_TEXT), 2 * TEXT_BYTES)
        })
    }

    pub fn call(&mut self, call: &CallLine, succeeded: bool, bytes: u64) {
        let mut slice = Slice::new(
            call.start,
            call.duration,
            self.name(call.function, 0),
            !succeeded,
        );
        self.timeline.failures += usize::from(!succeeded);
        slice.is_pinned = !succeeded && self.timeline.failures <= MOST_PINNED;
        let stands_alone = call.duration >= self.timeline.grain_ns;
        if (stands_alone && self.timeline.text_bytes <= TEXT_BYTES) || slice.is_pinned {
            let line = self.source.text(|text| text.line(call));
            // Without its times, a loop's line is stored once.
            let line = line.find(" cl").map_or(&*line, |start| &line[start + 1..]);
            let line = call
                .exit
                .and(line.rsplit_once("  "))
                .map_or(line, |(call, _)| call);
            slice.detail = self
                .timeline
                .text(shortened(line, LONGEST_TEXT), 2 * TEXT_BYTES);
        }
        let track = self.track(Kind::Thread, call.thread.into());
        self.timeline.push(track, slice);
        if std::mem::replace(&mut self.bytes, bytes) != bytes {
            let mut point = Slice::new(call.start, 0, 0, false);
            (point.weight, point.origin) = (bytes, (0, bytes));
            let track = self.track(Kind::Memory, 0);
            self.timeline.push(track, point);
        }
    }

    pub fn command(&mut self, command: &Command) {
        let (name, length) = (
            self.name(command.function, command.label),
            command.ended - command.started,
        );
        let mut slice = Slice::new(command.started, length, name, command.status != 0);
        slice.origin = (
            self.track(Kind::Thread, command.thread.into()) as u32,
            command.call_start,
        );
        if slice.failed {
            let status = self.source.status_name(command.status, true);
            slice.detail = self.timeline.text(status, TEXT_BYTES);
        }
        let track = self.track(Kind::Queue, command.queue.number);
        self.timeline.push(track, slice);
    }
}
