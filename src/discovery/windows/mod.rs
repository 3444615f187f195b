//! Where Windows keeps drivers: the places that the Khronos loader reads, in its order.

mod adapters;
mod devices;
mod package;
mod registry;

use std::env;
use std::path::{Path, PathBuf};

use log::info;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, IsWow64Process};

use super::{Candidate, Listing, Origin, vendors};
use crate::os;

pub const SORTS_PLATFORMS: bool = false;

const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const LAYERS: &str = r"SOFTWARE\Khronos\OpenCL\Layers";
const NOT_FOUND: &str = "it was not found beside the program, in System32 or on PATH";

/// A driver that the system knows of.
struct Registration {
    library: PathBuf,
    /// The key, device or package that names it.
    place: String,
    /// Why it must not be loaded.
    problem: Option<&'static str>,
}

impl Registration {
    fn new(library: PathBuf, place: String) -> Self {
        let anchored = anchor(&library);
        Registration {
            problem: anchored.is_none().then_some(NOT_FOUND),
            library: anchored.unwrap_or(library),
            place,
        }
    }

    fn has_library_of(&self, other: &Registration) -> bool {
        let library = self.library.as_os_str();
        library.eq_ignore_ascii_case(&other.library)
    }
}

/// The full form of a registered path. Windows would also look in the working directory, where a
/// name left over from an old driver would match anyone's file.
fn anchor(library: &Path) -> Option<PathBuf> {
    if library.has_root() {
        return Some(library.into());
    }
    let mut name = library.to_path_buf();
    if name.extension().is_none() {
        name.set_extension("dll");
    }
    let program = env::current_exe().unwrap_or_default();
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = [program.with_file_name(""), os::system_folder()];
    let folders = folders.into_iter().chain(env::split_paths(&path));
    let mut places = folders.map(|folder| folder.join(&name));
    places.find(|place| place.is_absolute() && place.exists())
}

/// The value that names a device's driver for programs of this width.
fn driver_value() -> &'static str {
    let mut is_emulated = 0;
    // SAFETY: `is_emulated` is writable.
    unsafe { IsWow64Process(GetCurrentProcess(), &mut is_emulated) };
    match is_emulated {
        0 => "OpenCLDriverName",
        _ => "OpenCLDriverNameWow",
    }
}

fn vendors_key() -> impl Iterator<Item = Registration> {
    registry::numbers(VENDORS).into_iter().map(|(name, value)| {
        let mut entry = Registration::new(name.into(), format!(r"HKLM\{VENDORS}"));
        if value != Some(0) {
            entry.problem = Some("its value is not the DWORD 0, which switches it off");
        }
        entry
    })
}

pub fn listing() -> Listing {
    let mut listing = Listing::from_filenames();
    let mut others = devices::drivers(driver_value());
    others.extend(package::driver());
    others.extend(vendors_key());
    let entries = adapters::drivers_before(driver_value(), others);
    for (index, entry) in entries.iter().enumerate() {
        // A current driver is in two or three of the places.
        let is_tried =
            |other: &Registration| other.problem.is_none() && other.has_library_of(entry);
        if !entries[..index].iter().any(is_tried) {
            let candidate = Candidate {
                library: entry.library.clone(),
                origin: Origin::Registered(entry.place.clone().into()),
            };
            let problem = entry.problem.map(String::from);
            listing.candidates.push((candidate, problem));
        }
    }
    listing
}

/// By its full path: the bare name would give this library, which is loaded already.
pub fn probes() -> Vec<PathBuf> {
    vec![os::system_folder().join("OpenCL.dll")]
}

/// The registry's, lowest value first, and then those of the variable.
pub fn layers() -> Vec<PathBuf> {
    let (mut ranks, mut layers) = (Vec::new(), Vec::new());
    for (name, rank) in registry::numbers(LAYERS) {
        let layer = PathBuf::from(name);
        match (rank, anchor(&layer)) {
            (None, _) => info!("layer {layer:?}: refused: its value is not a DWORD"),
            (_, None) => info!("layer {layer:?}: refused: {NOT_FOUND}"),
            (Some(rank), Some(layer)) => {
                let place = ranks.partition_point(|other| *other <= rank);
                ranks.insert(place, rank);
                layers.insert(place, layer);
            }
        }
    }
    layers.append(&mut vendors::libraries_in("OPENCL_LAYERS"));
    layers
}
