//! Where macOS keeps drivers.

use std::path::PathBuf;

use super::{Listing, vendors};

pub const SORTS_PLATFORMS: bool = false;

pub fn listing() -> Listing {
    let mut listing = Listing::from_filenames();
    listing.add_chosen_vendors("/etc/OpenCL/vendors");
    listing
}

pub fn probes() -> Vec<PathBuf> {
    vec!["/System/Library/Frameworks/OpenCL.framework/OpenCL".into()]
}

pub fn layers() -> Vec<PathBuf> {
    vendors::layers("/etc/OpenCL/layers")
}
