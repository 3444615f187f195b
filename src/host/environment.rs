//! The settings, and the variables of other loaders.

use std::ffi::OsString;

use clshim_settings::{PREFIX, Settings};

use super::Once;
use crate::os;

/// A variable that is set and not empty. A privileged process has none.
pub fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty() && !os::is_privileged())
}

struct Environment {
    settings: Settings,
    complaints: Vec<String>,
}

fn read() -> Environment {
    let mut environment = Environment {
        settings: Settings::default(),
        complaints: Vec::new(),
    };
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
