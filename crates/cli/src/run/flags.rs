//! A flag for each declared setting.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path};
use std::process;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Arg, ArgMatches, Command};
use clshim_settings::{DECLARATIONS, Declaration, PathTemplate, Place, Settings};

/// The variables to hand to the program.
pub struct SettingFlags(Vec<(String, OsString)>);

impl SettingFlags {
    pub fn apply(&self, command: &mut process::Command) {
        command.envs(self.0.iter().map(|(variable, value)| (variable, value)));
    }
}

/// Whether `--` shows where the program starts. If not, the word after `--record` must be the program: taken for
/// a value, it would be overwritten.
pub fn program_is_marked() -> bool {
    env::args_os().any(|word| word == "--")
}

fn flag(setting: &'static Declaration) -> Arg {
    let parser = OsStringValueParser::new().try_map(|value| checked(setting, &value));
    let flag = Arg::new(setting.name)
        .long(setting.flag())
        .value_name(setting.syntax)
        .value_parser(parser)
        .help(setting.help)
        .help_heading("Settings");
    if setting.can_be_switched_on {
        flag.num_args(0..=1)
            .default_missing_value("on")
            .require_equals(!program_is_marked())
    } else {
        flag.allow_hyphen_values(true)
    }
}

/// The value to pass on, with its paths made absolute: the program may change directory before its first call.
fn checked(setting: &Declaration, value: &OsStr) -> Result<OsString, String> {
    let value = value
        .to_str()
        .map_or(value, |text| text.trim_ascii().as_ref());
    if value.is_empty() {
        return Ok(OsString::new());
    }
    if is_next_flag(value) {
        return Err(format!("it needs a value: {}", setting.syntax));
    }
    let mut parsed = Settings::default();
    parsed.parse_into(setting.name, value).transpose()?;

    if let Some(libraries) = parsed.driver {
        let libraries: Result<Vec<_>, _> = libraries.0.iter().map(|it| library(it)).collect();
        return env::join_paths(libraries?).map_err(|error| error.to_string());
    }
    let record = parsed.record.and_then(named);
    let recording = record.clone().filter(|path| !path.0.is_dir());
    if let Some(file) = parsed.output.or(recording) {
        return file_to_write(file);
    }
    let folder = parsed.cache.or(parsed.dump).and_then(named);
    Ok(folder
        .or(record)
        .or(parsed.replace)
        .map_or(value.into(), |folder| folder.0.into()))
}

/// Values may start with dashes, so clap hands a flag that lacks one the next word, whatever that is.
fn is_next_flag(value: &OsStr) -> bool {
    let name = value
        .to_str()
        .and_then(|word| word.split('=').next()?.strip_prefix("--"));
    name.is_some_and(|name| name.is_empty() || DECLARATIONS.iter().any(|it| it.flag() == name))
}

fn named(place: Place) -> Option<PathTemplate> {
    match place {
        Place::Path(path) => Some(path),
        Place::Default => None,
    }
}

/// A bare name is left for the dynamic linker to look up.
fn library(name: &Path) -> Result<OsString, String> {
    if name.parent() == Some(Path::new("")) {
        return Ok(name.into());
    }
    let found = name.metadata().and_then(|_| path::absolute(name));
    found
        .map(OsString::from)
        .map_err(|error| format!("{}: {error}", name.display()))
}

fn file_to_write(PathTemplate(file): PathTemplate) -> Result<OsString, String> {
    match file.parent() {
        Some(folder) if !folder.is_dir() => Err(format!("there is no folder {}", folder.display())),
        _ if file.is_dir() => Err("it takes a file, and that is a folder".into()),
        _ => Ok(file.into()),
    }
}

impl clap::Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        command.args(DECLARATIONS.iter().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let variable = |setting: &Declaration| {
            // A bad inherited value goes on as it is, for the library to report.
            let inherited = || checked(setting, &env::var_os(setting.variable())?).ok();
            let value = matches.get_one(setting.name).cloned().or_else(inherited)?;
            Some((setting.variable(), value))
        };
        Ok(Self(DECLARATIONS.iter().filter_map(variable).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
