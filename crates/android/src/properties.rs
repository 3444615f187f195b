//! Settings from `debug.clshim.*` system properties, which `adb shell setprop` sets.

use std::path::Path;

use clshim_settings::{DECLARATIONS, Declaration, Errors, On, Settings, Value};

use crate::Process;

pub const PREFIX: &str = "debug.clshim.";

/// Takes `PREFIX` + setting, and over that `PREFIX` + setting + `.` + the process's name.
/// `read` gives an empty text for a property that is not set. Returns a sentence for each that is ignored.
pub fn apply(
    settings: &mut Settings,
    process: &Process,
    app_cache: Option<&Path>,
    read: &dyn Fn(&str) -> String,
) -> Vec<String> {
    let mut complaints = Vec::new();
    for setting in DECLARATIONS {
        let for_all = [PREFIX, setting.name].concat();
        let for_this = format!("{for_all}.{}", process.name);
        for property in [for_all, for_this] {
            let value = read(&property);
            if let Err(problem) = take(settings, setting, value.trim_ascii(), process, app_cache) {
                let property = property.escape_debug();
                complaints.push(format!("{property}={value:?} is ignored: {problem}"));
            }
        }
    }
    complaints
}

fn take(
    settings: &mut Settings,
    setting: &Declaration,
    value: &str,
    process: &Process,
    app_cache: Option<&Path>,
) -> Result<(), String> {
    if value.is_empty() {
        return Ok(());
    }
    if !process.is_debuggable && !only_tells(setting, value) {
        return Err("an app that is not debuggable takes only log and errors=explain".into());
    }
    // An app's working folder is /, and a property is too short for many a full path.
    let base = app_cache.filter(|_| names_own_file(setting, value));
    let value = base.map_or(value.into(), |folder| folder.join(value));
    let parsed = settings.parse_into(setting.name, value.as_os_str());
    parsed.unwrap_or(Ok(()))
}

/// Whether it neither changes what the app does nor writes a file.
fn only_tells(setting: &Declaration, value: &str) -> bool {
    match setting.name {
        "log" => true,
        "errors" => Errors::parse(value.as_ref()) != Ok(Some(Errors::Abort)),
        _ => false,
    }
}

/// A driver's bare name is for the linker to find.
fn names_own_file(setting: &Declaration, value: &str) -> bool {
    let is_switch = setting.can_be_switched_on && On::parse(value.as_ref()).is_ok();
    setting.names_files && setting.name != "driver" && !is_switch
}
