//! The settings, and the variables of other loaders.

use std::ffi::OsString;

use clshim_settings::{PREFIX, Settings};

use super::Once;
use crate::os;

/// A variable that is set and not empty, and that the process may trust.
pub fn variable(name: &str) -> Option<OsString> {
    let is_trusted = || !os::is_privileged() || cfg!(windows) && is_harmless(name);
    std::env::var_os(name).filter(|value| !value.is_empty() && is_trusted())
}

/// Whether it names neither code nor files. An elevated Windows process still honours those; any
/// other privileged process honours none.
fn is_harmless(variable: &str) -> bool {
    match variable.strip_prefix(PREFIX) {
        Some(name) => !clshim_settings::names_files(&name.to_ascii_lowercase()),
        None => variable == "OCL_ICD_DEFAULT_PLATFORM",
    }
}

struct Environment {
    settings: Settings,
    complaints: Vec<String>,
}

#[cfg(windows)]
fn read() -> Environment {
    let (mut settings, mut complaints) = (Settings::default(), Vec::new());
    for (name, value) in std::env::vars_os() {
        // Windows ignores the case of names.
        let name = name.to_string_lossy().to_ascii_uppercase();
        if is_harmless(&name) || name.starts_with(PREFIX) && !os::is_privileged() {
            complaints.extend(settings.set(&name, &value).err());
        } else if name.starts_with(PREFIX) && !value.is_empty() {
            complaints.push(format!(
                "{name} is ignored: it names code or files, and this process is elevated"
            ));
        }
    }
    Environment {
        settings,
        complaints,
    }
}

#[cfg(unix)]
fn read() -> Environment {
    let mut environment = Environment {
        settings: Settings::default(),
        complaints: Vec::new(),
    };
    // The variables come second, and so win.
    #[cfg(target_os = "android")]
    (environment.complaints).extend(super::android::take_properties(&mut environment.settings));
    let is_ours =
        |(name, _): &(OsString, _)| name.as_encoded_bytes().starts_with(PREFIX.as_bytes());
    for (name, value) in std::env::vars_os()
        .filter(is_ours)
        .filter(|_| !os::is_privileged())
    {
        let taken = environment.settings.set(&name.to_string_lossy(), &value);
        environment.complaints.extend(taken.err());
    }
    environment
}

#[inline]
fn environment() -> &'static Environment {
    static ENVIRONMENT: Once<Environment> = Once::new();
    ENVIRONMENT
        .get_or_make(read)
        .expect("reading the settings does not need them")
}

/// Read at the first OpenCL call, so that a program can set them itself.
#[inline]
pub fn settings() -> &'static Settings {
    &environment().settings
}

/// What was wrong with them.
pub fn complaints() -> &'static [String] {
    &environment().complaints
}
