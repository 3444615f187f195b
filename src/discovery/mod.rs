//! Finds the drivers. docs/discovery.md gives the rules.

mod driver;
mod handshake;
mod library;
#[cfg_attr(windows, allow(dead_code))] // Windows has no vendors or layers folders.
pub mod list_files;
mod search;
#[cfg_attr(windows, allow(dead_code))]
mod vendors;

#[cfg(target_os = "android")]
#[path = "android.rs"]
mod system;
#[cfg(target_os = "linux")]
#[path = "linux.rs"]
mod system;
#[cfg(target_os = "macos")]
#[path = "macos.rs"]
mod system;
#[cfg(windows)]
#[path = "windows/mod.rs"]
mod system;

use std::path::PathBuf;

pub use driver::{Driver, ICD2_TAG, dispatch_table, slot_of};
pub use library::Library;
pub use search::{Found, library_being_started};
pub use system::layers;

use crate::host::Once;

/// Whether the default platform stands in for a null one, and for one that a context's properties
/// leave out. ocl-icd does that. Windows' loader does it only when there are no properties at all.
pub const REPLACES_NULL_PLATFORM: bool = !cfg!(windows);

/// A library that may be a driver.
pub struct Candidate {
    pub library: PathBuf,
    pub origin: Origin,
}

/// Why a library is tried.
#[derive(Clone)]
pub enum Origin {
    /// This variable names it. It may be any kind of driver.
    Variable(&'static str),
    /// This file or registry key lists it as an ICD.
    Registered(PathBuf),
    /// Drivers are often found there.
    Probe,
}

/// The drivers that the system and the loaders' variables list.
#[derive(Default)]
pub struct Listing {
    /// With, for a list that can't be read, the reason.
    pub candidates: Vec<(Candidate, Option<String>)>,
    /// Whether the user chose them, so that nothing else may be tried.
    pub is_exclusive: bool,
    /// Libraries whose registration is switched off.
    pub switched_off: Vec<PathBuf>,
}

static FOUND: Once<Found> = Once::new();

/// `None` until the search is over.
#[inline(always)]
pub fn found() -> Option<&'static Found> {
    FOUND.get()
}

/// Searches, or waits for the thread that does. `None` for a call that a starting driver makes,
/// which can't wait for its own start.
pub fn find(caller: usize) -> Option<&'static Found> {
    FOUND
        .get()
        .or_else(|| FOUND.make_or_wait(search::run, &search::patience(caller)))
}

/// Whether this thread is in the middle of the search.
pub fn is_searching_here() -> bool {
    FOUND.is_being_made_here()
}
