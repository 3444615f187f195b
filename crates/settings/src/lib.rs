//! Every setting, declared once. The library's parser, the command's flags and help, and the
//! reference page all come from the list at the end of this file.
#![forbid(unsafe_code)]

pub mod internal;
mod nearest;
mod values;

use std::ffi::OsStr;

pub use nearest::{nearest, ranked};
pub use values::*;

/// What every setting's variable starts with.
pub const PREFIX: &str = "CLSHIM_";

/// Variables by which the command talks to the library. They are not settings.
pub const INTERNAL_PREFIX: &str = "CLSHIM_INTERNAL_";

/// One setting, for flags, help and documentation.
pub struct Declaration {
    /// In lower case, without the prefix: `record_limit`.
    pub name: &'static str,
    pub help: &'static str,
    pub syntax: &'static str,
    /// Whether `on` is a value, so that a flag needs none.
    pub can_be_switched_on: bool,
    /// Whether it names code or files, which an elevated process must not take from its caller.
    pub names_files: bool,
    /// What joins the values of a repeated flag. `None` if the last one wins.
    pub joiner: Option<&'static str>,
}

impl Declaration {
    pub fn variable(&self) -> String {
        variable(self.name)
    }

    /// Its flag in `clshim run`, without the dashes in front.
    pub fn flag(&self) -> String {
        self.name.replace('_', "-")
    }
}

/// The environment variable of the setting `name`.
pub fn variable(name: &str) -> String {
    [PREFIX, &name.to_ascii_uppercase()].concat()
}

macro_rules! settings {
    ($(#[doc = $help:literal] $name:ident: $kind:ty,)*) => {
        /// The settings in force. `None` is unset.
        #[derive(Default)]
        pub struct Settings {
            $(#[doc = $help] pub $name: Option<$kind>,)*
        }

        /// Apart from `DECLARATIONS`, so that the library carries no help text.
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];

        pub const DECLARATIONS: &[Declaration] = &[$(Declaration {
            name: stringify!($name),
            help: $help.trim_ascii(),
            syntax: <$kind>::SYNTAX,
            can_be_switched_on: <$kind>::CAN_BE_SWITCHED_ON,
            names_files: <$kind>::NAMES_FILES,
            joiner: <$kind>::JOINER,
        }),*];

        /// `Declaration::names_files` of the setting `name`, for the library.
        pub fn names_files(name: &str) -> bool {
            $(name == stringify!($name) && <$kind>::NAMES_FILES)||*
        }

        impl Settings {
            /// Takes a trimmed value that is not empty. `None` if there is no setting of this name.
            pub fn parse_into(&mut self, name: &str, value: &OsStr) -> Option<Result<(), String>> {
                match name {
                    $(stringify!($name) => Some(<$kind>::parse(value).map(|value| self.$name = value)),)*
                    _ => None,
                }
            }
        }
    };
}

/// Without blanks around it, nor the quotes that cmd.exe keeps from `set NAME="a b"`.
fn trimmed(value: &str) -> &str {
    let value = value.trim_ascii();
    let inner = value.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let inner = inner.filter(|inner| cfg!(windows) && !inner.contains('"'));
    inner.unwrap_or(value)
}

impl Settings {
    /// Takes one environment variable, ignoring those of other programs. The error is a whole
    /// sentence for the user, and leaves the setting as it was.
    pub fn set(&mut self, variable_name: &str, value: &OsStr) -> Result<(), String> {
        let value = value.to_str().map_or(value, |text| trimmed(text).as_ref());
        let Some(name) = variable_name.strip_prefix(PREFIX) else {
            return Ok(());
        };
        if value.is_empty() || variable_name.starts_with(INTERNAL_PREFIX) {
            return Ok(());
        }
        match self.parse_into(&name.to_ascii_lowercase(), value) {
            Some(parsed) => {
                parsed.map_err(|problem| format!("{variable_name}={value:?} is ignored: {problem}"))
            }
            None if name == "PROFILE" => {
                Err("CLSHIM_PROFILE is not a setting; use `clshim run --profile`".into())
            }
            None => Err(format!(
                "{} is not a setting; did you mean {}?",
                variable_name.escape_debug(),
                variable(nearest(name, &mut NAMES.iter().copied()))
            )),
        }
    }
}

settings! {
    /// Libraries to use instead of the installed drivers. Each may be an ICD, a full library or a Pixel-style one.
    driver: Libraries,
    /// Shows only matching platforms: part of a name, an index or a device type. A leading `-` excludes.
    platform: Terms,
    /// Shows only matching devices: part of a name, an index or a device type. A leading `-` excludes.
    device: Terms,
    /// The shim's own diagnostics, as an env_logger filter. `info` (or `on`) tells of each driver tried and each cached build.
    log: LogFilter,
    /// The file that all text is appended to. Default: stderr, or logcat on Android.
    output: PathTemplate,
    /// Prints one line per call. A list of globs, such as `clEnqueue*,-clEnqueueMarker`, picks functions.
    trace: Globs,
    /// `explain` (or `on`) reports each failed call with its cause. `abort` then stops there.
    errors: Errors,
    /// Rewrites returned codes: `standard`, or rules such as `-9999=CL_OUT_OF_RESOURCES`.
    error_map: Rules,
    /// Tracks objects, stops use after release and lists leaks at exit.
    check: On,
    /// Injects failures: `clCreateBuffer@3=CL_OUT_OF_RESOURCES` fails the third call.
    fail: Rules,
    /// Calls `clFinish` after each enqueue, or `clFlush` after every N.
    sync: Synchronise,
    /// Records every call in a binary file, for `clshim show`, `report` and `export`.
    record: Place,
    /// The recording's greatest size. Past it the oldest calls give way. Default: 1 GiB.
    record_limit: Size,
    /// Adds to a recording when each command ran on the device.
    device_time: On,
    /// Caches built programs, in the user's cache folder or the one named.
    cache: Place,
    /// The cache's greatest size. Past it the least recently used programs give way. Default: 512 MiB.
    cache_limit: Size,
    /// Appended to the options of each build.
    build_options: Text,
    /// The folder to save each program's source, options and build log to.
    dump: Place,
    /// The folder to take edited sources from.
    replace: PathTemplate,
    /// The performance hint of new Adreno contexts.
    qcom_perf_hint: Level,
    /// The priority of new Adreno contexts.
    qcom_priority: Level,
    /// Presents this as the driver's newest CLML version.
    clml_version: Version,
}
