//! A recording, read whole.

use std::path::Path;

use clshim_format::recording::{Command, Event, Recording};
use clshim_format::{Labels, Renderer};

/// The calls and commands of an undamaged recording.
pub struct Recorded {
    /// The file's header and tables.
    pub recording: Recording,
    /// Each call as a line of the trace, without its newline.
    pub lines: Vec<String>,
    /// Each call's thread, start and end.
    pub spans: Vec<(u32, u64, u64)>,
    /// The commands, in the order of their calls.
    pub commands: Vec<Command>,
}

impl Recorded {
    /// Reads the file, which must be undamaged.
    #[track_caller]
    pub fn open(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let recording = Recording::open(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let (mut text, mut spans, mut commands) = (Vec::new(), Vec::new(), Vec::new());
        let mut events = recording.events();
        while let Some(event) = events.read() {
            match event {
                Event::Command(command) => commands.push(*command),
                Event::Call(call) => {
                    spans.push((call.thread, call.start, call.start + call.duration));
                    let mut renderer = Renderer {
                        schema: &recording.schema(),
                        labels: &recording,
                        out: &mut text,
                    };
                    renderer.line(&call);
                }
            }
        }
        assert_eq!(recording.damage(), Default::default(), "{path:?}");
        commands.sort_by_key(|command| command.call_start);
        let text = String::from_utf8(text).unwrap();
        Self {
            lines: text.lines().map(String::from).collect(),
            recording,
            spans,
            commands,
        }
    }

    /// The lines of one function.
    pub fn calls(&self, function: &str) -> Vec<&str> {
        let start = format!(" {function}(");
        let lines = self.lines.iter().map(String::as_str);
        lines.filter(|line| line.contains(&start)).collect()
    }

    /// Each command's function and, after a blank, its label if it has one.
    pub fn command_names(&self) -> Vec<String> {
        let schema = self.recording.schema();
        let name = |command: &Command| {
            let function = schema.name(schema.function(command.function).name);
            match command.label {
                0 => function.into(),
                label => format!("{function} {}", self.recording.label(label).escape_ascii()),
            }
        };
        self.commands.iter().map(name).collect()
    }
}
