//! Picks the calls and commands that `clshim show` prints.

use anyhow::{Result, bail};
use clshim_format::recording::Command;
use clshim_format::{CallLine, Decoder, Handle, Labels, Schema, Value};
use clshim_settings::nearest;
use wildmatch::{WildMatch, WildMatchPattern};

use crate::sources::{Source, Sources, exit_of};

/// An event has to pass every part that is set, by matching any of its terms.
#[derive(Default)]
pub struct Filter {
    /// Globs, as `CLSHIM_TRACE` takes them.
    pub functions: Vec<String>,
    /// Globs of kernels' names.
    pub kernels: Vec<String>,
    /// A kind and a number.
    pub objects: Vec<(String, u64)>,
    pub threads: Vec<u32>,
    pub processes: Vec<u32>,
    pub only_errors: bool,
    pub from: Option<u64>,
    pub to: Option<u64>,
    pub slower_than: Option<u64>,
}

fn glob(text: &str) -> WildMatch {
    WildMatchPattern::new_case_insensitive(text.trim_start_matches('-').trim())
}

/// A list of globs. With only exclusions, it picks all else.
struct Choice {
    included: Vec<WildMatch>,
    excluded: Vec<WildMatch>,
}

impl Choice {
    fn new(terms: &[String]) -> Self {
        let globs = |excludes: bool| {
            let terms = terms.iter().filter(|it| it.starts_with('-') == excludes);
            terms.map(|it| glob(it)).collect()
        };
        Choice {
            included: globs(false),
            excluded: globs(true),
        }
    }

    fn picks(&self, name: &str) -> bool {
        let matches = |glob: &WildMatch| glob.matches(name);
        (self.included.is_empty() || self.included.iter().any(matches))
            && !self.excluded.iter().any(matches)
    }
}

impl Filter {
    /// A misspelt name would print nothing, and look like an answer.
    pub(super) fn check(&self, sources: &Sources) -> Result<()> {
        let schemas = || sources.iter().map(|source| source.recording.schema());
        let functions = || {
            schemas().flat_map(|schema| schema.functions.iter().map(move |it| schema.name(it.name)))
        };
        for text in &self.functions {
            let pattern = glob(text);
            if !functions().any(|name| pattern.matches(name)) {
                let nearest = nearest(text, &mut functions());
                bail!("{text:?} matches no function; did you mean {nearest}?");
            }
        }
        let kinds = || {
            schemas().flat_map(|schema| schema.families.iter().map(move |it| schema.name(it.name)))
        };
        for (kind, _) in &self.objects {
            if !kinds().any(|name| name == kind) {
                let nearest = nearest(kind, &mut kinds().filter(|name| !name.is_empty()));
                bail!("{kind:?} is no kind of object; did you mean {nearest}?");
            }
        }
        Ok(())
    }
}

/// A filter, prepared for one recording.
pub(super) struct Sieve<'a> {
    filter: &'a Filter,
    source: &'a Source,
    schema: Schema<'a>,
    wanted_functions: Vec<bool>,
    kernels: Choice,
}

fn mentions(value: &Value, test: &dyn Fn(Handle) -> bool) -> bool {
    match value {
        Value::Handle(handle) => test(*handle),
        Value::List(list) | Value::Property { values: list, .. } => {
            list.clone().any(|item| mentions(&item, test))
        }
        Value::Struct(fields) => fields.clone().any(|(_, field)| mentions(&field, test)),
        _ => false,
    }
}

impl<'a> Sieve<'a> {
    pub fn new(filter: &'a Filter, source: &'a Source) -> Self {
        let schema = source.recording.schema();
        let functions = Choice::new(&filter.functions);
        let wanted_functions = schema
            .functions
            .iter()
            .map(|it| functions.picks(schema.name(it.name)));
        Sieve {
            filter,
            source,
            schema,
            wanted_functions: wanted_functions.collect(),
            kernels: Choice::new(&filter.kernels),
        }
    }

    fn passes(&self, function: u16, thread: u32, start: u64, duration: u64) -> bool {
        let filter = self.filter;
        let is_among = |list: &[u32], number| list.is_empty() || list.contains(&number);
        self.wanted_functions.get(usize::from(function)) == Some(&true)
            && is_among(&filter.threads, thread)
            && is_among(&filter.processes, self.source.process().id)
            && filter.from.is_none_or(|from| start >= from)
            // Lines show whole microseconds, so a time copied from one takes in that line.
            && filter.to.is_none_or(|to| start - start % 1000 <= to)
            && filter.slower_than.is_none_or(|least| duration > least)
    }

    fn is_wanted_kernel(&self, label: u32) -> bool {
        let name = || String::from_utf8_lossy(self.source.recording.label(label));
        label != 0 && self.kernels.picks(&name())
    }

    fn is_wanted_object(&self, handle: Handle) -> bool {
        let kind = self
            .schema
            .name(self.schema.family(handle.kind.into()).name);
        let mut wanted = self.filter.objects.iter();
        wanted.any(|(name, number)| *number == handle.number && name == kind)
    }

    pub fn passes_call(&self, call: &CallLine) -> bool {
        let exit = || exit_of(&self.schema, call);
        let uses = |test: &dyn Fn(Handle) -> bool| {
            let inputs = Decoder::new(&self.schema, call.inputs).inputs(call.function);
            let fields = inputs.chain(exit().into_iter().flat_map(|exit| exit.outputs));
            let result = exit().and_then(|exit| exit.result);
            let mut values = fields.map(|(_, value)| value).chain(result);
            values.any(|value| mentions(&value, test))
        };
        let duration = call.exit.map_or(u64::MAX, |_| call.duration);
        self.passes(call.function, call.thread, call.start, duration)
            && (!self.filter.only_errors
                || exit().is_none_or(|exit| exit.status != 0 || exit.driver_status != 0))
            && (self.filter.kernels.is_empty() || uses(&|it| self.is_wanted_kernel(it.label)))
            && (self.filter.objects.is_empty() || uses(&|it| self.is_wanted_object(it)))
    }

    pub fn passes_command(&self, command: &Command) -> bool {
        let duration = command.ended - command.started;
        self.passes(command.function, command.thread, command.started, duration)
            && (!self.filter.only_errors || command.status != 0)
            && (self.filter.kernels.is_empty() || self.is_wanted_kernel(command.label))
            && (self.filter.objects.is_empty() || self.is_wanted_object(command.queue))
    }
}
