//! Where Android keeps drivers. The rules themselves are in the crate `clshim-android`.

use std::path::{Path, PathBuf};

use clshim_android::Device;
use clshim_android::diagnosis::{Seeker, diagnose};
use log::info;

use super::list_files::{entries, has_extension, library_in};
use super::search::Fate;
use super::{Listing, vendors};
use crate::host::android::process;
use crate::host::environment::variable;
use crate::host::say;
use crate::os::android;

pub const SORTS_PLATFORMS: bool = false;

/// Where a vendor's build of the Khronos loader looks.
const VENDORS: &str = "/system/vendor/Khronos/OpenCL/vendors";

/// One of the folders of Termux's loader.
fn termux_folder(name: &str) -> Option<String> {
    let prefix = variable("PREFIX")?.into_string().ok()?;
    (prefix.starts_with('/') && !process().is_app).then(|| format!("{prefix}/etc/OpenCL/{name}"))
}

pub fn listing() -> Listing {
    let mut listing = Listing::from_filenames();
    let termux = termux_folder("vendors");
    if !listing.add_chosen_vendors(termux.as_deref().unwrap_or(VENDORS))
        && let Some(folder) = termux
    {
        listing.add_folder(folder.as_ref());
    }
    listing
}

/// The vendor's ICDs come last: its `libOpenCL.so` leads to them, and may have functions of its own.
pub fn probes() -> Vec<PathBuf> {
    let mut probes = Device::THIS.probes();
    for file in entries(VENDORS.as_ref()) {
        let library = library_in(&file).ok().filter(|it| !probes.contains(it));
        probes.extend(library.filter(|_| has_extension(&file, "icd")));
    }
    probes
}

/// The vendor's own layers are left to its loader.
pub fn layers() -> Vec<PathBuf> {
    vendors::layers(&termux_folder("layers").unwrap_or_default())
}

/// A second way to a library that the linker refused. A program has no manifest to ask with.
pub fn open_for_program(path: &Path) -> Option<libloading::Library> {
    (!process().is_app).then(|| android::open_in_vendor_namespace(path))?
}

/// An app's developer sees nothing but logcat, so an app says this unasked.
pub fn tell_why_no_driver(fates: &[Fate]) {
    let refusals: Vec<_> = fates
        .iter()
        .filter_map(|fate| Some((&*fate.candidate.library, &**fate.verdict.as_ref().err()?)))
        .collect();
    if process().is_app {
        let level = android::level_in_force();
        let cause = diagnose(Device::THIS, Seeker::App { level }, &refusals);
        say!("no OpenCL driver, so clGetPlatformIDs gives -1001: {cause}");
    } else {
        info!("{}", diagnose(Device::THIS, Seeker::Program, &refusals));
    }
}
