//! The app or program that the library is in.

use std::io;
use std::path::{Path, PathBuf};

use clshim_android::{Process, RealFiles, properties};
use clshim_settings::Settings;

use super::Once;
use super::environment::variable;
use crate::os::{self, android};

pub fn process() -> &'static Process {
    static PROCESS: Once<Process> = Once::new();
    PROCESS
        .get_or_make(android::describe_process)
        .expect("describing the process does not need it")
}

pub fn app_cache() -> Option<PathBuf> {
    process().app_cache(&RealFiles, variable("TMPDIR").as_deref().map(Path::new))
}

/// Gives what was wrong with them.
pub fn take_properties(settings: &mut Settings) -> Vec<String> {
    if os::is_privileged() {
        return Vec::new();
    }
    properties::apply(
        settings,
        process(),
        app_cache().as_deref(),
        &android::property,
    )
}

/// Writes to logcat, and for a program in adb shell or Termux to stderr too.
pub fn write_default_output(bytes: &[u8]) -> io::Result<()> {
    android::write_to_logcat(bytes);
    match process().is_app {
        true => Ok(()),
        false => os::write_default_output(bytes),
    }
}
