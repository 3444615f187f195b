//! `clshim show`: the lines of a live trace, from recordings merged in time order.

mod filter;
mod json;

use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};
use std::io::Write;

use anyhow::Result;
use clshim_format::recording::{Command, Event};

use crate::sources::{Source, Sources};
use crate::units;
pub use filter::Filter;
use filter::Sieve;

#[derive(Default)]
pub struct Options {
    pub filter: Filter,
    pub json: bool,
    /// Also a line for each command's run on the device.
    pub commands: bool,
    /// Only this many lines from the end.
    pub last: Option<usize>,
}

pub(crate) fn command_line(source: &Source, command: &Command) -> String {
    let mut line = units::moment(command.started);
    if source.has_company {
        line += &format!(" p{}", source.process().id);
    }
    let name = units::printable(&source.command_name(command.function, command.label));
    let outcome = match command.status {
        0 => source.text(|text| text.duration(command.ended - command.started)),
        status => source.status_name(status, true),
    };
    format!(
        "{line} {} {} {name}, enqueued at {} t{}  {outcome}",
        source.text(|text| text.handle(command.queue)),
        if command.status == 0 { "ran" } else { "failed" },
        units::moment(command.call_start),
        command.thread
    )
}

/// Leaves `line` empty if the event is not wanted.
fn render(
    line: &mut Vec<u8>,
    event: Event,
    source: &Source,
    sieve: &Sieve,
    options: &Options,
) -> Result<()> {
    match event {
        Event::Call(call) => match source.placed(call) {
            call if !sieve.passes_call(&call) => {}
            call if options.json => json::call(line, source, &call)?,
            call => source.render(line, |text| text.line(&call)),
        },
        Event::Command(command) => match source.placed_command(command) {
            command if !options.commands || !sieve.passes_command(&command) => {}
            command if options.json => json::command(line, source, &command)?,
            command => line.extend(command_line(source, &command).bytes()),
        },
    }
    if line.last().is_some_and(|last| *last != b'\n') {
        line.push(b'\n');
    }
    Ok(())
}

/// Gives whether anything passed the filter.
pub fn write(sources: &Sources, options: &Options, out: &mut dyn Write) -> Result<bool> {
    options.filter.check(sources)?;
    let (mut readers, mut waiting) = (Vec::new(), BinaryHeap::new());
    for (index, source) in sources.iter().enumerate() {
        let mut events = source.recording.events();
        waiting.extend(
            events
                .next_time()
                .map(|it| Reverse((it + source.offset, index))),
        );
        readers.push((source, Sieve::new(&options.filter, source), events));
    }
    let (mut line, mut tail, mut any_passed) = (Vec::new(), VecDeque::new(), false);
    while let Some(mut earliest) = waiting.peek_mut() {
        let (source, sieve, events) = &mut readers[earliest.0.1];
        line.clear();
        if let Some(event) = events.read() {
            render(&mut line, event, source, sieve, options)?;
        }
        any_passed |= !line.is_empty();
        match options.last {
            _ if line.is_empty() => {}
            None => out.write_all(&line)?,
            Some(most) => {
                tail.push_back(std::mem::take(&mut line));
                if tail.len() > most {
                    line = tail.pop_front().unwrap_or_default();
                }
            }
        }
        match events.next_time() {
            Some(time) => earliest.0.0 = time + source.offset,
            None => _ = PeekMut::pop(earliest),
        }
    }
    tail.iter().try_for_each(|line| out.write_all(line))?;
    Ok(any_passed)
}
