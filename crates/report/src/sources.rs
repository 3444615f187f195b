//! The recordings that a command was given, on one clock.

use std::path::{Path, PathBuf};
use std::{fs, io, slice};

use anyhow::{Context, Result, ensure};
use clshim_format::recording::layout::{self, Process};
use clshim_format::recording::{Command, Damage, Event, Recording};
use clshim_format::{CallLine, Decoder, Exit, Labels, Renderer};
use wildmatch::WildMatch;

use crate::units::{counted, printable};

/// Is told of each further number of bytes read, out of [`Sources::bytes_to_read`].
pub type Progress<'a> = &'a dyn Fn(u64);

/// As the reader bounds its own times, so that sums of a few can't overflow.
const LARGEST_OFFSET: u64 = 1 << 60;
/// How far apart two processes may place one moment, in nanoseconds.
const EPOCH_ERROR: u64 = 1_000_000;

pub(crate) struct Source {
    pub path: PathBuf,
    pub recording: Recording,
    /// How long after the earliest recording this one began.
    pub offset: u64,
    pub has_company: bool,
}

/// In the order in which they began.
pub struct Sources {
    list: Vec<Source>,
    remarks: Vec<String>,
}

/// The files in `folder` whose names match a glob.
pub fn recordings_in(folder: &Path, glob: &str) -> io::Result<Vec<PathBuf>> {
    let pattern = WildMatch::new(glob);
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if pattern.matches(&entry.file_name().to_string_lossy()) && entry.path().is_file() {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

impl Sources {
    /// A folder stands for the recordings in it.
    pub fn open(paths: &[PathBuf]) -> Result<Sources> {
        let (mut opened, mut remarks) = (Vec::new(), Vec::new());
        for path in paths {
            if !path.is_dir() {
                let recording = Recording::open(path).with_context(|| shown(path))?;
                opened.push((path.clone(), recording));
                continue;
            }
            let before = opened.len();
            for file in recordings_in(path, "*").with_context(|| shown(path))? {
                match Recording::open(&file) {
                    Ok(recording) => opened.push((file, recording)),
                    Err(error) if error.is_foreign() => {}
                    Err(error) => remarks.push(format!("{} is left out: {error}", shown(&file))),
                }
            }
            ensure!(
                opened.len() > before,
                "{}: this folder has no recording that can be read{}",
                shown(path),
                remarks
                    .iter()
                    .map(|it| format!("\n  {it}"))
                    .collect::<String>()
            );
        }
        let mut sources = Sources::new(opened);
        if let [Source { path, .. }] = &sources.list[..] {
            remarks.extend(sources.children_left_out(path));
        }
        sources.remarks.extend(remarks);
        Ok(sources)
    }

    pub fn new(mut opened: Vec<(PathBuf, Recording)>) -> Sources {
        let order = |process: Process| (process.wall_epoch, process.id);
        opened.sort_by_key(|(_, recording)| order(recording.process()));
        let mut remarks = Vec::new();
        opened.dedup_by(|(path, recording), (kept, other)| {
            let is_same = recording.process() == other.process();
            if is_same && path != kept {
                let (path, kept) = (shown(path), shown(kept));
                remarks.push(format!(
                    "{path} is left out: it is the same recording as {kept}"
                ));
            }
            is_same
        });
        // Only the wall clock means the same on several machines.
        let epoch = opened.first().map_or(0, |(_, it)| it.process().wall_epoch);
        let has_company = opened.len() > 1;
        let list = opened.into_iter().map(|(path, recording)| Source {
            offset: (recording.process().wall_epoch - epoch).min(LARGEST_OFFSET),
            path,
            recording,
            has_company,
        });
        Sources {
            list: list.collect(),
            remarks,
        }
    }

    /// A child records to `PATH.PID`, which is easy to overlook.
    fn children_left_out(&self, path: &Path) -> Option<String> {
        let glob = format!("{}.*", path.file_name()?.to_str()?);
        let beside = recordings_in(std::path::absolute(path).ok()?.parent()?, &glob).ok()?;
        let parent = self.list[0].recording.process();
        let is_child = |it: Process| {
            it != parent && it.wall_epoch >= parent.wall_epoch.saturating_sub(EPOCH_ERROR)
        };
        let children = beside.iter().filter_map(|file| Recording::open(file).ok());
        let count = children.filter(|it| is_child(it.process())).count() as u64;
        let (count, path) = (
            (count > 0).then(|| counted(count, "other process"))?,
            shown(path),
        );
        Some(format!(
            "{count} recorded beside {path}; to see all, name {path}*"
        ))
    }

    pub fn bytes_to_read(&self) -> u64 {
        self.iter().map(|it| it.recording.bytes_to_read()).sum()
    }

    pub fn have_device_times(&self) -> bool {
        self.iter().any(|it| it.process().has(Process::DEVICE_TIME))
    }

    /// What is missing or wrong, as far as the recordings have been read.
    pub fn warnings(&self) -> Vec<String> {
        let own = self.iter().flat_map(Source::warnings);
        self.remarks.iter().cloned().chain(own).collect()
    }

    pub(crate) fn iter(&self) -> slice::Iter<'_, Source> {
        self.list.iter()
    }
}

impl Source {
    pub fn process(&self) -> Process {
        self.recording.process()
    }

    pub fn program_name(&self) -> String {
        let path = String::from_utf8_lossy(self.recording.program());
        let name = path.rsplit(['/', '\\']).find(|name| !name.is_empty());
        name.unwrap_or("unknown program").into()
    }

    pub fn is_damaged(&self) -> bool {
        self.recording.damage() != Damage::default()
    }

    fn warnings(&self) -> Vec<String> {
        let (damage, mut problems) = (self.recording.damage(), Vec::new());
        if damage.is_truncated {
            problems.push("the file is truncated; only what is readable is shown".into());
        } else if damage.blocks > 0 {
            let state = match self.recording.state() {
                layout::Progress::RUNNING => "is damaged, or was still being written,",
                _ => "is damaged",
            };
            problems.push(format!(
                "the file {state} in {}; what is readable is shown, and may be wrong there",
                counted(damage.blocks, "place")
            ));
        }
        if damage.in_preamble {
            problems.push("the file's tables are damaged, so names may be wrong".into());
        }
        if let lost @ 1.. = self.recording.lost_calls() {
            problems.push(format!(
                "{} lost at the size limit, oldest first; a larger CLSHIM_RECORD_LIMIT keeps more",
                counted(lost, "call")
            ));
        }
        if self.recording.state() == layout::Progress::STOPPED {
            problems.push("recording stopped early, because the file could not be written".into());
        }
        let named = |problem: String| format!("{}: {problem}", shown(&self.path));
        problems.into_iter().map(named).collect()
    }

    /// The call on the common clock.
    #[inline]
    pub fn placed<'a>(&self, call: CallLine<'a>) -> CallLine<'a> {
        CallLine {
            start: call.start + self.offset,
            process: call.process.or(self.has_company.then(|| self.process().id)),
            ..call
        }
    }

    pub fn placed_command(&self, command: &Command) -> Command {
        Command {
            call_start: command.call_start + self.offset,
            queued: command.queued + self.offset,
            submitted: command.submitted + self.offset,
            started: command.started + self.offset,
            ended: command.ended + self.offset,
            ..*command
        }
    }

    /// Visits each event, on the common clock. Gives the time from which no call gave way.
    #[inline]
    pub fn read<E>(
        &self,
        progress: Progress,
        mut visit: impl FnMut(Event) -> Result<(), E>,
    ) -> Result<u64, E> {
        let (mut events, mut told) = (self.recording.events(), 0);
        while let Some(event) = events.read() {
            let command;
            visit(match event {
                Event::Call(call) => Event::Call(self.placed(call)),
                Event::Command(original) => {
                    command = self.placed_command(original);
                    Event::Command(&command)
                }
            })?;
            if events.bytes_read() != told {
                progress(events.bytes_read() - told);
                told = events.bytes_read();
            }
        }
        Ok(events.complete_from() + self.offset)
    }

    #[inline]
    pub fn render(&self, out: &mut Vec<u8>, write: impl FnOnce(&mut Renderer)) {
        write(&mut Renderer {
            schema: &self.recording.schema(),
            labels: &self.recording,
            out,
        });
    }

    pub fn text(&self, write: impl FnOnce(&mut Renderer)) -> String {
        let mut out = Vec::new();
        self.render(&mut out, write);
        String::from_utf8_lossy(out.trim_ascii_end()).into_owned()
    }

    /// PoCL ends any failed command with -1, which as a call's status means a missing device.
    pub fn status_name(&self, status: i32, on_device: bool) -> String {
        match status {
            -1 if on_device => "status -1".into(),
            _ => self.text(|text| text.status(status)),
        }
    }

    pub fn function_name(&self, function: u16) -> &str {
        let schema = self.recording.schema();
        schema.name(schema.function(function).name)
    }

    /// A launch goes by its kernel's name or operator's kind, and any other command by its function.
    pub fn command_name(&self, function: u16, label: u32) -> String {
        match label {
            0 => self.function_name(function).into(),
            _ => String::from_utf8_lossy(self.recording.label(label)).into_owned(),
        }
    }
}

/// `None` if the call never returned.
#[inline(always)]
pub(crate) fn exit_of<'a>(
    schema: &'a clshim_format::Schema<'a>,
    call: &CallLine<'a>,
) -> Option<Exit<'a>> {
    Decoder::new(schema, call.exit?).exit(call.function)
}
