//! Says why no driver could be loaded, and what to do about it.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::device::PUBLIC_LIST;
use crate::{Device, Entry};

/// From this API level, of both the app and the device, a vendor's library has to be declared.
const FIRST_LEVEL_WITH_DECLARATIONS: u32 = 31;

/// Who looked for a driver.
#[derive(Clone, Copy)]
pub enum Seeker {
    /// With the lower of its target API level and the device's.
    App {
        level: u32,
    },
    Program,
}

/// The most hopeful comes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    NotDeclared(PathBuf),
    /// The list of public libraries can't be read, so it is this or `NotPublic`.
    MaybeNotDeclared(PathBuf),
    /// With the reason.
    Failed(PathBuf, String),
    NotPublic(PathBuf),
    /// The device has it only for code of this many bits.
    OtherBits(PathBuf, u32),
    Absent,
}

/// `refusals` has each library that was tried, with the loader's error or the shim's own reason.
pub fn diagnose(device: Device, seeker: Seeker, refusals: &[(&Path, &str)]) -> Cause {
    let causes = refusals
        .iter()
        .filter_map(|(library, reason)| cause_of(device, seeker, library, reason));
    let declarable = declarable_elsewhere(device, seeker, refusals);
    causes.chain(declarable).min().unwrap_or_else(|| {
        let other = device.other_bits();
        let library = other.libraries().into_iter().next();
        library.map_or(Cause::Absent, |it| Cause::OtherBits(it, other.bits))
    })
}

fn must_declare(seeker: Seeker) -> bool {
    matches!(seeker, Seeker::App { level } if level >= FIRST_LEVEL_WITH_DECLARATIONS)
}

/// Whether the linker's error is about `library` itself, and not one that it needs.
fn linker_says(reason: &str, library: &Path, words: &str) -> bool {
    reason.contains(&format!("library \"{}\" ", library.display())) && reason.contains(words)
}

fn cause_of(device: Device, seeker: Seeker, library: &Path, reason: &str) -> Option<Cause> {
    let is_not_found = linker_says(reason, library, "not found");
    let is_hidden = library.is_absolute() && device.files.entry(library) == Entry::Hidden;
    if is_not_found && !is_hidden {
        return None;
    }
    let is_barred = linker_says(reason, library, "not accessible for the namespace");
    let is_app = matches!(seeker, Seeker::App { .. });
    let library = library.to_owned();
    Some(match device.is_public(&library) {
        _ if is_hidden && is_app => Cause::NotPublic(library),
        _ if is_hidden => Cause::Failed(library, "this program may not open it".into()),
        // The linker reports only its first try, in the app's own namespace, whatever the vendor's then met.
        Some(true) if is_barred && device.is_foreign(&library) => {
            Cause::Failed(library, format!("it is not a {}-bit library", device.bits))
        }
        Some(true) if is_barred && must_declare(seeker) => Cause::NotDeclared(library),
        None if is_barred && must_declare(seeker) => Cause::MaybeNotDeclared(library),
        Some(false) | None if is_barred && is_app => Cause::NotPublic(library),
        _ => Cause::Failed(library, reason.into()),
    })
}

/// A public library that only the linker can find is "not found" until it is declared.
fn declarable_elsewhere(
    device: Device,
    seeker: Seeker,
    refusals: &[(&Path, &str)],
) -> Option<Cause> {
    let (library, _) = refusals.iter().find(|(library, reason)| {
        library.is_relative()
            && linker_says(reason, library, "not found")
            && device.is_public(library) == Some(true)
    })?;
    // Vendors' lists often name files that they ship for the other kind of code alone.
    let others = device.other_bits().libraries();
    let is_for_others = others.iter().any(|other| other.ends_with(library));
    (must_declare(seeker) && !is_for_others).then(|| Cause::NotDeclared(library.into()))
}

/// The manifest's element for a library.
fn declaration(library: &Path) -> String {
    let name = library.file_name().unwrap_or_default().display();
    format!("<uses-native-library android:name=\"{name}\" android:required=\"false\" />")
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const ADD: &str = "add this inside <application> in AndroidManifest.xml:";
        // The linker gives the same error for a declared library that the vendor's namespace refuses too.
        const IF_THERE: &str = "if it is there already, `adb shell setprop debug.ld.all dlopen` shows the linker's steps";
        const USE_CPU: &str = "so fall back to the CPU";
        match self {
            Cause::NotDeclared(library) => write!(
                out,
                "{library:?} is public on this device, but not declared in the app's manifest\n  {ADD}\n  {}\n  {IF_THERE}",
                declaration(library)
            ),
            Cause::MaybeNotDeclared(library) => write!(
                out,
                "{library:?} is not declared in the app's manifest, or not public on this device \
                 ({PUBLIC_LIST} can't be read)\n  {ADD}\n  {}",
                declaration(library)
            ),
            Cause::Failed(library, reason) => write!(
                out,
                "{library:?} is there, but can't be used: {}\n  \
                 `adb shell setprop debug.clshim.log info` shows each library that is tried",
                reason.replace(char::is_control, " ")
            ),
            Cause::NotPublic(library) => write!(
                out,
                "{library:?} is not public on this device\n  \
                 only the device's maker can offer it to apps, in {PUBLIC_LIST}, {USE_CPU}"
            ),
            Cause::OtherBits(library, bits) => write!(
                out,
                "the driver is absent for this ABI: {library:?} is for {bits}-bit code\n  \
                 run as {bits}-bit code, or fall back to the CPU"
            ),
            Cause::Absent => write!(
                out,
                "the driver is absent: this device has no OpenCL library in /vendor, /odm or /system\n  \
                 nothing that an app can add changes that, {USE_CPU}"
            ),
        }
    }
}

/// What an app would meet on this device, for a program that is not bound by an app's rules.
pub fn outlook_for_apps(device: Device) -> Option<String> {
    let libraries = device.libraries();
    // With no library, or no list to read, there is nothing to say.
    device.is_public(libraries.first()?)?;
    let is_public = |library: &&PathBuf| device.is_public(library) == Some(true);
    Some(match libraries.iter().find(is_public) {
        Some(library) => format!(
            "Apps may load {}. clshim's AAR declares it; without that, a manifest needs {}",
            library.display(),
            declaration(library)
        ),
        None => format!("Apps can't use OpenCL here: {PUBLIC_LIST} names no OpenCL library."),
    })
}
