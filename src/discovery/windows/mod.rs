//! Where Windows keeps drivers: the places that the Khronos loader reads, in its order.

mod adapters;
mod devices;
mod package;
mod registry;

use std::path::{Path, PathBuf};

use log::info;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, IsWow64Process};

use super::{Candidate, Listing, Origin, vendors};
use crate::os;

pub const SORTS_PLATFORMS: bool = false;

const VENDORS: &str = r"SOFTWARE\Khronos\OpenCL\Vendors";
const LAYERS: &str = r"SOFTWARE\Khronos\OpenCL\Layers";
const DEPENDS_ON_WORKING_DIRECTORY: &str = "a registered path must not be relative";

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
        let problem = (!is_same_everywhere(&library)).then_some(DEPENDS_ON_WORKING_DIRECTORY);
        Registration {
            library,
            place,
            problem,
        }
    }

    fn has_library_of(&self, other: &Registration) -> bool {
        let library = self.library.as_os_str();
        library.eq_ignore_ascii_case(&other.library)
    }
}

/// Whether it is a full path or a bare name, which is searched for.
fn is_same_everywhere(library: &Path) -> bool {
    library.has_root() || library.file_name() == Some(library.as_os_str())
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
    // The Khronos loader ignores these variables here, so they must hide none of its drivers.
    listing.add_chosen_vendors("");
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

/// The registry's, lowest value first, and then those that variables name.
pub fn layers() -> Vec<PathBuf> {
    let (mut ranks, mut layers) = (Vec::new(), Vec::new());
    for (name, rank) in registry::numbers(LAYERS) {
        let layer = PathBuf::from(name);
        match rank {
            None => info!("layer {layer:?}: refused: its value is not a DWORD"),
            Some(_) if !is_same_everywhere(&layer) => {
                info!("layer {layer:?}: refused: {DEPENDS_ON_WORKING_DIRECTORY}")
            }
            Some(rank) => {
                let place = ranks.partition_point(|other| *other <= rank);
                ranks.insert(place, rank);
                layers.insert(place, layer);
            }
        }
    }
    layers.append(&mut vendors::layers(""));
    layers
}
