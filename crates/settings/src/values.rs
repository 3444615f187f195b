//! The kinds of value that settings take.

use std::ffi::OsStr;
use std::path::PathBuf;

use crate::nearest;

/// `Ok(None)` is a value that switches the setting off. The error says what was expected.
pub type Parsed<T> = Result<Option<T>, String>;

pub trait Value: Sized {
    const SYNTAX: &str;
    const CAN_BE_SWITCHED_ON: bool = false;
    const NAMES_FILES: bool = false;
    const JOINER: Option<&str> = None;

    /// `value` is trimmed and not empty.
    fn parse(value: &OsStr) -> Parsed<Self>;
}

const ON: [&str; 4] = ["on", "1", "true", "yes"];
const OFF: [&str; 4] = ["off", "0", "false", "no"];

fn position(value: &OsStr, words: &[&str]) -> Option<usize> {
    words
        .iter()
        .position(|word| value.eq_ignore_ascii_case(word))
}

/// Whether `value` is a word for on, for off, or neither.
pub fn switch(value: &OsStr) -> Option<bool> {
    let on = position(value, &ON).map(|_| true);
    on.or(position(value, &OFF).map(|_| false))
}

fn suggest(value: &OsStr, words: &[&str], syntax: &str) -> String {
    let nearest = nearest(&value.to_string_lossy(), &mut words.iter().copied());
    format!("did you mean {nearest}? It takes {syntax}")
}

/// The index of `value` among `words`, or `None` for "off".
fn choose(value: &OsStr, words: &[&str], syntax: &str) -> Parsed<usize> {
    match position(value, words) {
        None if switch(value) != Some(false) => {
            Err(suggest(value, &[words, &["off"]].concat(), syntax))
        }
        chosen => Ok(chosen),
    }
}

/// A switch that is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct On;

impl Value for On {
    const SYNTAX: &str = "on|off";
    const CAN_BE_SWITCHED_ON: bool = true;

    fn parse(value: &OsStr) -> Parsed<Self> {
        let on = switch(value).ok_or_else(|| suggest(value, &[ON, OFF].concat(), Self::SYNTAX))?;
        Ok(on.then_some(On))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Text(pub String);

impl Value for Text {
    const SYNTAX: &str = "TEXT";
    const JOINER: Option<&str> = Some(" ");
    // Build options can name headers and output files.
    const NAMES_FILES: bool = true;

    fn parse(value: &OsStr) -> Parsed<Self> {
        Ok(Some(Text(value.to_string_lossy().into_owned())))
    }
}

/// A comma-separated list, whose terms the feature reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms(pub Vec<String>);

impl Value for Terms {
    const SYNTAX: &str = "LIST";
    const JOINER: Option<&str> = Some(",");

    fn parse(value: &OsStr) -> Parsed<Self> {
        let text = value.to_string_lossy();
        let mut terms = Vec::new();
        for term in text.split([',', ';']).map(str::trim_ascii) {
            if !term.is_empty() {
                terms.push(term.to_owned());
            }
        }
        Ok((!terms.is_empty()).then_some(Terms(terms)))
    }
}

/// [`Terms`] that can be switched off.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules(pub Vec<String>);

impl Value for Rules {
    const SYNTAX: &str = Terms::SYNTAX;
    const JOINER: Option<&str> = Terms::JOINER;

    fn parse(value: &OsStr) -> Parsed<Self> {
        let terms = Terms::parse(value)?.filter(|_| switch(value) != Some(false));
        Ok(terms.map(|terms| Rules(terms.0)))
    }
}

/// Patterns of function names. "On" is `*`.
#[derive(Clone, Debug, PartialEq)]
pub struct Globs(pub Vec<String>);

impl Value for Globs {
    const SYNTAX: &str = "on|GLOBS";
    const JOINER: Option<&str> = Terms::JOINER;
    const CAN_BE_SWITCHED_ON: bool = true;

    fn parse(value: &OsStr) -> Parsed<Self> {
        Ok(match switch(value) {
            Some(on) => on.then(|| Globs(vec!["*".into()])),
            None => Terms::parse(value)?.map(|terms| Globs(terms.0)),
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogFilter(pub String);

impl Value for LogFilter {
    const SYNTAX: &str = "on|FILTER";
    const CAN_BE_SWITCHED_ON: bool = true;

    fn parse(value: &OsStr) -> Parsed<Self> {
        const LEVELS: [&str; 6] = ["off", "error", "warn", "info", "debug", "trace"];
        if let Some(on) = switch(value) {
            return Ok(on.then(|| LogFilter("info".into())));
        }
        // env_logger would read a misspelt level as a module's name, and print nothing.
        let filter = value.to_string_lossy().to_ascii_lowercase();
        for directive in filter.split(',').map(str::trim_ascii) {
            let level = directive
                .split_once('=')
                .map_or(directive, |(_, level)| level);
            let is_module = level == directive && directive.starts_with("clshim");
            if !is_module && !directive.is_empty() {
                choose(
                    level.trim_ascii().as_ref(),
                    &LEVELS,
                    "a level, or MODULE=LEVEL pairs",
                )?;
            }
        }
        Ok(Some(LogFilter(filter)))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Libraries(pub Vec<PathBuf>);

impl Value for Libraries {
    const SYNTAX: &str = "LIBRARIES";
    const JOINER: Option<&str> = Some(if cfg!(windows) { ";" } else { ":" });
    const NAMES_FILES: bool = true;

    fn parse(value: &OsStr) -> Parsed<Self> {
        let mut libraries = Vec::new();
        for path in std::env::split_paths(value) {
            let path = path
                .to_str()
                .map_or(path.clone(), |text| text.trim_ascii().into());
            if !path.as_os_str().is_empty() {
                libraries.push(path);
            }
        }
        Ok((!libraries.is_empty()).then_some(Libraries(libraries)))
    }
}

/// A path in which `%p` stands for the process id, and a leading `~/` for the home folder.
#[derive(Clone, Debug, PartialEq)]
pub struct PathTemplate(pub PathBuf);

impl PathTemplate {
    pub fn for_process(&self, id: u32) -> PathBuf {
        let text = self.0.to_str();
        text.map_or(self.0.clone(), |text| {
            text.replace("%p", &id.to_string()).into()
        })
    }
}

impl Value for PathTemplate {
    const SYNTAX: &str = "PATH";
    const NAMES_FILES: bool = true;

    fn parse(value: &OsStr) -> Parsed<Self> {
        const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        if position(value, &["-", "stdout", "stderr"]).is_some() {
            return Err(
                "it takes a path, not a stream; for a file of that name, put ./ first".into(),
            );
        }
        let mut path = PathBuf::from(value);
        if let (Ok(rest), Some(home)) = (path.strip_prefix("~"), std::env::var_os(HOME)) {
            path = PathBuf::from(home).join(rest);
        }
        // The program may change its working directory later.
        let path = std::path::absolute(path).map_err(|error| error.to_string())?;
        Ok(Some(PathTemplate(path)))
    }
}

/// Where a feature keeps its files.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    Default,
    Path(PathTemplate),
}

impl Value for Place {
    const SYNTAX: &str = "on|PATH";
    const CAN_BE_SWITCHED_ON: bool = true;
    const NAMES_FILES: bool = true;

    fn parse(value: &OsStr) -> Parsed<Self> {
        Ok(match switch(value) {
            Some(on) => on.then_some(Place::Default),
            None => PathTemplate::parse(value)?.map(Place::Path),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Errors {
    Explain,
    Abort,
}

impl Value for Errors {
    const SYNTAX: &str = "explain|abort";
    const CAN_BE_SWITCHED_ON: bool = true;

    fn parse(value: &OsStr) -> Parsed<Self> {
        if switch(value) == Some(true) {
            return Ok(Some(Errors::Explain));
        }
        let chosen = choose(value, &["explain", "abort"], Self::SYNTAX)?;
        Ok(chosen.map(|index| [Errors::Explain, Errors::Abort][index]))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Synchronise {
    Finish,
    FlushEvery(u32),
}

impl Value for Synchronise {
    const SYNTAX: &str = "finish|flush:N";

    fn parse(value: &OsStr) -> Parsed<Self> {
        let text = value.to_string_lossy();
        let (word, every) = text.split_once(':').unwrap_or((&text, "1"));
        let chosen = choose(
            word.trim_ascii().as_ref(),
            &["finish", "flush"],
            Self::SYNTAX,
        )?;
        match (chosen, every.trim_ascii().parse()) {
            (None, _) => Ok(None),
            (Some(0), Ok(1)) => Ok(Some(Synchronise::Finish)),
            (Some(1), Ok(every @ 1..)) => Ok(Some(Synchronise::FlushEvery(every))),
            _ => Err("it takes finish, or flush:N with a count from 1, such as flush:8".into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    High,
    Normal,
    Low,
}

impl Value for Level {
    const SYNTAX: &str = "high|normal|low";

    fn parse(value: &OsStr) -> Parsed<Self> {
        let chosen = choose(value, &["high", "normal", "low"], Self::SYNTAX)?;
        Ok(chosen.map(|index| [Level::High, Level::Normal, Level::Low][index]))
    }
}

/// A number of bytes. `K`, `M`, `G` and `KiB` count in 1024s; `kB`, `MB` and `GB` in 1000s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size(pub u64);

impl Size {
    fn from_text(text: &str) -> Option<u64> {
        let number = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let unit: u64 = match &text.as_bytes()[number.len()..] {
            b"" | b"b" => 1,
            [prefix, rest @ ..] => {
                let power = b"kmgt".iter().position(|known| known == prefix)? as u32 + 1;
                match rest {
                    b"" | b"i" | b"ib" => 1024_u64.pow(power),
                    b"b" => 1000_u64.pow(power),
                    _ => return None,
                }
            }
        };
        let number = number.trim_ascii();
        let (whole, fraction) = number.split_once('.').unwrap_or((number, "0"));
        let scale = 10_u64.checked_pow(fraction.len() as u32)?;
        let part = fraction.parse::<u64>().ok()?.checked_mul(unit)? / scale;
        whole
            .parse::<u64>()
            .ok()?
            .checked_mul(unit)?
            .checked_add(part)
    }
}

impl Value for Size {
    const SYNTAX: &str = "SIZE";

    fn parse(value: &OsStr) -> Parsed<Self> {
        match Size::from_text(&value.to_string_lossy().to_ascii_lowercase()) {
            Some(bytes @ 1..) => Ok(Some(Size(bytes))),
            _ => Err("it takes a size above 0, such as 512M or 1.5GiB".into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Value for Version {
    const SYNTAX: &str = "MAJOR[.MINOR]";

    fn parse(value: &OsStr) -> Parsed<Self> {
        let text = value.to_string_lossy();
        let text = text.trim_start_matches(['v', 'V']);
        let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
        match (major.parse(), minor.parse()) {
            (Ok(major @ 1..), Ok(minor)) => Ok(Some(Version { major, minor })),
            _ if switch(value) == Some(false) => Ok(None),
            _ => Err("it takes a version, such as 3.0".into()),
        }
    }
}
