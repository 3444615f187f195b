//! A flag for each declared setting.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{self, Path};
use std::process;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use clshim_settings::{DECLARATIONS, Declaration, PathTemplate, Place, Settings, switch};

const PROFILE: &str = "profile";
const SHORT_OUTPUT: char = 'o';

/// The variables to hand to the program.
pub struct SettingFlags(Vec<(String, OsString)>);

impl SettingFlags {
    pub fn apply(&self, command: &mut process::Command) {
        command.envs(self.0.iter().map(|(variable, value)| (variable, value)));
    }
}

/// Whether `clshim run` has a flag of this name.
pub fn is_flag(name: &str) -> bool {
    name == PROFILE || DECLARATIONS.iter().any(|it| it.flag() == name)
}

/// The name in `--name` or `--name=value`.
fn long_name(word: &str) -> Option<&str> {
    word.split('=').next()?.strip_prefix("--")
}

/// Whether `--` shows where the program starts. If not, the word after `--record` must be the program: taken for
/// a value, it would be overwritten. The `--` of `clshim run --trace cargo run -- x` is the program's own.
fn program_is_marked() -> bool {
    let mut may_be_value = false;
    for word in env::args_os().skip(2) {
        let word = word.to_string_lossy();
        if word == "--" {
            return true;
        }
        let short = word
            .strip_prefix('-')
            .and_then(|it| it.strip_prefix(SHORT_OUTPUT));
        may_be_value = match long_name(&word).filter(|name| is_flag(name)) {
            Some(name) => name != PROFILE && !word.contains('='),
            None if may_be_value => false,
            None if short.is_some() => short == Some(""),
            None => return false,
        };
    }
    false
}

/// The flag just before the program's first word, if that word may have been meant as its value.
pub fn switch_before_program(program_words: usize) -> Option<String> {
    let word = env::args_os().nth_back(program_words)?.into_string().ok()?;
    let mut switches = DECLARATIONS.iter().filter(|it| it.can_be_switched_on);
    switches
        .any(|it| word.strip_prefix("--") == Some(&it.flag()))
        .then_some(word)
}

fn flag(setting: &'static Declaration) -> Arg {
    let parser = OsStringValueParser::new().try_map(|value| checked(setting, &value));
    let flag = Arg::new(setting.name)
        .long(setting.flag())
        .short((setting.name == "output").then_some(SHORT_OUTPUT))
        .action(ArgAction::Append)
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
    match folder.or(record).or(parsed.replace) {
        Some(PathTemplate(path)) if path.is_file() => {
            Err("it takes a folder, and that is a file".into())
        }
        Some(PathTemplate(folder)) => Ok(folder.into()),
        None => Ok(value.into()),
    }
}

/// The values of a repeated flag. Lists add up; of other values, and of `on` and `off`, the last wins.
fn joined<'a>(
    setting: &Declaration,
    values: impl Iterator<Item = &'a OsString>,
) -> Option<OsString> {
    // In a list of devices, 0 and 1 are indices.
    let has_keywords = !matches!(setting.name, "platform" | "device");
    let is_keyword = |value: &OsStr| has_keywords && switch(value).is_some();
    let is_item = |value: &OsStr| !value.is_empty() && !is_keyword(value);
    values
        .cloned()
        .reduce(|before, value| match setting.joiner {
            Some(joiner) if is_item(&before) && is_item(&value) => {
                [before, value].join(joiner.as_ref())
            }
            _ => value,
        })
}

/// Values may start with dashes, so clap hands a flag that lacks one the next word, whatever that is.
fn is_next_flag(value: &OsStr) -> bool {
    let name = value.to_str().and_then(long_name);
    name.is_some_and(|name| name.is_empty() || is_flag(name))
}

fn named(place: Place) -> Option<PathTemplate> {
    match place {
        Place::Path(path) => Some(path),
        Place::Default => None,
    }
}

/// A bare name is left for the dynamic linker to look up.
fn library(name: &Path) -> Result<OsString, String> {
    if name.extension().is_some_and(|it| it == "icd")
        || name.is_dir() && name.components().count() > 1
    {
        return Err(
            "it takes libraries; name an .icd file or a folder of them in OCL_ICD_VENDORS".into(),
        );
    }
    if name.parent() == Some(Path::new("")) {
        return Ok(name.into());
    }
    let found = name.metadata().and_then(|_| path::absolute(name));
    found
        .map(OsString::from)
        .map_err(|error| format!("{}: {error}", name.display()))
}

fn file_to_write(PathTemplate(file): PathTemplate) -> Result<OsString, String> {
    let is_meant_as_folder = file.as_os_str().as_encoded_bytes().ends_with(b"/");
    match file
        .parent()
        .filter(|_| !is_meant_as_folder)
        .or(Some(&file))
    {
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
            let given = matches.get_many(setting.name).unwrap_or_default();
            let value = joined(setting, given).or_else(inherited)?;
            Some((setting.variable(), value))
        };
        Ok(Self(DECLARATIONS.iter().filter_map(variable).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
