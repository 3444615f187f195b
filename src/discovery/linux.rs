//! Where Linux keeps drivers.

use std::path::{Path, PathBuf};

use super::list_files::{entries, has_extension};
use super::{Listing, vendors};
use crate::host::environment::variable;
use crate::os;

pub const SORTS_PLATFORMS: bool = true;

const VENDORS: &str = "/etc/OpenCL/vendors";

const FULL_LIBRARIES: [&str; 6] = [
    "libOpenCL.so.1",
    "libOpenCL.so",
    "libOpenCL-pixel.so",
    "libOpenCL-car.so",
    "libGLES_mali.so",
    "libmali.so",
];

/// ICDs that often come without an `.icd` file, as NVIDIA's does in containers.
const UNLISTED_ICDS: [&str; 5] = [
    "libnvidia-opencl.so.1",
    "libamdocl64.so",
    "libigdrcl.so",
    "libMaliOpenCL.so",
    "libOpenCL_adreno.so.1",
];

/// Searched after the folders that the dynamic linker searches.
const VENDOR_FOLDERS: [&str; 7] = [
    "/usr/local/lib",
    "/usr/local/nvidia/lib64",
    "/usr/local/cuda/lib64",
    "/opt/cuda/lib64",
    "/opt/rocm/lib",
    "/opt/intel/opencl/lib64",
    "/usr/lib/x86_64-linux-gnu/intel-opencl",
];

pub fn listing() -> Listing {
    let mut listing = Listing::from_filenames();
    if listing.add_chosen_vendors(VENDORS) {
        return listing;
    }
    match own_vendors_folder() {
        // conda links the system's folder into its own, and its loader follows that link.
        Some(folder) => {
            listing.add_folder(&folder);
            entries(&folder)
                .iter()
                .for_each(|inner| listing.add_folder(inner));
        }
        None if Path::new(VENDORS).is_dir() => listing.add_folder(VENDORS.as_ref()),
        // openSUSE and Clear Linux.
        None => listing.add_folder("/usr/share/OpenCL/vendors".as_ref()),
    }
    add_pyopencl_drivers(&mut listing);
    listing
}

/// The folder of the loader that the program would have used, if it has one under its own prefix.
fn own_vendors_folder() -> Option<PathBuf> {
    let beside_program = std::env::current_exe()
        .ok()
        .and_then(|program| Some(program.parent()?.parent()?.join("lib")));
    let mut folders = os::library_folders().into_iter().chain(beside_program);
    folders.find_map(|folder| {
        let is_system = folder.starts_with("/lib") || folder.starts_with("/usr/lib");
        let vendors = folder.join("../etc/OpenCL/vendors");
        let is_trusted = folder.is_absolute() && !os::is_privileged();
        (!is_system && is_trusted && vendors.is_dir() && folder.join(FULL_LIBRARIES[0]).exists())
            .then_some(vendors)
    })
}

/// The loader in pyopencl's wheels also takes drivers that pip put beside it.
fn add_pyopencl_drivers(listing: &mut Listing) {
    let Some(folder) = variable("PYOPENCL_HOME").map(|home| Path::new(&home).join(".libs")) else {
        return;
    };
    for file in entries(&folder)
        .into_iter()
        .filter(|file| has_extension(file, "icd"))
    {
        listing.add_file(file);
        if let Some((candidate, None)) = listing.candidates.last_mut() {
            candidate.library = folder.join(&candidate.library);
        }
    }
}

pub fn probes() -> Vec<PathBuf> {
    let searched = os::library_folders();
    // A bare name also reaches the dynamic linker's cache, but must never reach the working directory.
    let may_use_bare_names = searched.iter().all(|folder| folder.is_absolute());
    let folders = searched
        .iter()
        .map(PathBuf::as_path)
        .chain(VENDOR_FOLDERS.map(Path::new));
    let folders = folders.filter(|folder| folder.is_absolute());
    let (mut probes, mut targets) = (Vec::new(), Vec::new());
    for name in FULL_LIBRARIES.into_iter().chain(UNLISTED_ICDS) {
        let mut is_on_disk = false;
        for path in folders.clone().map(|folder| folder.join(name)) {
            let Ok(target) = path.canonicalize() else {
                continue;
            };
            is_on_disk = true;
            if !targets.contains(&target) {
                targets.push(target);
                probes.push(path);
            }
        }
        if may_use_bare_names && !is_on_disk && !name.starts_with("libOpenCL.") {
            probes.push(name.into());
        }
    }
    probes
}

pub fn layers() -> Vec<PathBuf> {
    vendors::layers("/etc/OpenCL/layers")
}
