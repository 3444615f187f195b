//! Runs one probe, and gathers what it said before it ended, crashed or hung.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use clshim_settings::internal::{REPORT_MARK, REPORT_SEPARATOR, event};

use super::findings::{Candidate, Failure, FailureKind, Fate, Platform};
use super::probe::Message;

/// How often to look whether the probe has ended. Its pipe can't tell: a driver's helper may hold that open.
const TICK: Duration = Duration::from_millis(10);
/// How long to wait for more of the output of a probe that has ended.
const LAST_WORDS: Duration = Duration::from_millis(500);
const KEPT_LINES: usize = 10;

/// When to stop watching.
#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    Answered,
    /// Drivers also fail while a program exits.
    Exited,
}

#[derive(Default)]
pub struct Transcript {
    pub candidates: Vec<Candidate>,
    /// The library whose code ran last, while the search or the layers were starting.
    pub entered: Option<String>,
    pub platform: Option<Platform>,
    pub answered: bool,
    pub failure: Option<Failure>,
    /// The handles of the platforms that a program sees.
    shown: Vec<usize>,
    /// The library behind each handle. 0 stands for any.
    owners: HashMap<usize, String>,
    function: Option<String>,
    output: VecDeque<String>,
}

/// `patience` is for each step, not for the whole.
pub fn watch(mut probe: Command, patience: Duration, until: Until) -> io::Result<Transcript> {
    let (reader, writer) = io::pipe()?;
    probe
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let mut child = probe.spawn()?;
    drop(probe);
    let lines = read_in_background(reader);

    let mut transcript = Transcript::default();
    let mut last_step = Instant::now();
    while !(transcript.answered && until == Until::Answered) {
        match lines.recv_timeout(TICK) {
            Ok(line) if transcript.take(&line) => last_step = Instant::now(),
            Err(RecvTimeoutError::Disconnected) => thread::sleep(TICK),
            _ => {}
        }
        if let Some(status) = child.try_wait()? {
            let ended = Instant::now();
            while let Some(left) = LAST_WORDS.checked_sub(ended.elapsed())
                && let Ok(line) = lines.recv_timeout(left)
            {
                transcript.take(&line);
            }
            if !transcript.answered || (until == Until::Exited && !status.success()) {
                transcript.stopped(FailureKind::Crashed, &ending(status));
            }
            return Ok(transcript);
        }
        if last_step.elapsed() > patience {
            let how = format!("no answer for {} s", patience.as_secs());
            transcript.stopped(FailureKind::Hung, &how);
            break;
        }
    }
    // Not waited for: a process that is stuck in a kernel driver never ends.
    child.kill()?;
    Ok(transcript)
}

fn read_in_background(pipe: io::PipeReader) -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(1024);
    thread::spawn(move || {
        let mut lines = BufReader::new(pipe).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| {
            sender.send(String::from_utf8_lossy(&line).trim_ascii_end().into())
        })
    });
    receiver
}

fn ending(status: ExitStatus) -> String {
    format!("the process ended with {status}")
}

impl Transcript {
    /// The library behind each platform that a program sees.
    pub fn platform_libraries(&self) -> Vec<String> {
        let owner = |handle| self.owners.get(handle).or(self.owners.get(&0)).cloned();
        self.shown
            .iter()
            .map(|it| owner(it).unwrap_or_default())
            .collect()
    }

    /// Whether the line shows progress, which a driver's own output does not.
    fn take(&mut self, line: &str) -> bool {
        if let Some((_, report)) = line.split_once(REPORT_MARK) {
            self.take_report(report);
        } else if let Some(message) = Message::parse(line) {
            match message {
                Message::Calling(function) => self.function = Some(function),
                Message::Platforms(handles) => self.shown = handles,
                Message::Platform(platform) => self.platform = Some(*platform),
                Message::Done(failure) => (self.answered, self.failure) = (true, failure),
            }
        } else {
            if self.output.len() == KEPT_LINES {
                self.output.pop_front();
            }
            self.output.push_back(line.into());
            return false;
        }
        true
    }

    fn take_report(&mut self, report: &str) {
        let mut fields = report.split(REPORT_SEPARATOR);
        let [event, library, source, reason] = [(); 4].map(|()| fields.next().unwrap_or_default());
        let candidate = |fate| Candidate {
            library: library.into(),
            source: source.into(),
            fate,
            reason: reason.into(),
            output: Vec::new(),
        };
        match event {
            event::ENTERING => {
                self.entered = Some(library.into());
                self.output.clear();
            }
            event::TAKEN => self.candidates.push(Candidate {
                reason: format!("it is {reason}"),
                ..candidate(Fate::Taken)
            }),
            event::REFUSED => self.candidates.push(candidate(Fate::Refused)),
            event::PLATFORM => {
                self.entered = None;
                self.owners
                    .insert(source.parse().unwrap_or_default(), library.into());
            }
            _ => {}
        }
    }

    fn stopped(&mut self, kind: FailureKind, how: &str) {
        let reason = match &self.function {
            _ if self.answered => format!("{how}, at exit"),
            Some(function) => format!("{how}, in {function}"),
            None => how.into(),
        };
        let output = self.output.drain(..).collect();
        self.failure = Some(Failure {
            kind,
            reason,
            output,
        });
    }
}
