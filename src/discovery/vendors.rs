//! Vendors and layers folders, and the variables by which both system loaders replace them.

use std::path::{Path, PathBuf};

use super::list_files::{entries, has_extension, library_in};
use super::{Candidate, Listing, Origin};
use crate::host::environment::variable;

/// The libraries in a variable such as `OCL_ICD_FILENAMES`.
pub fn libraries_in(name: &str) -> Vec<PathBuf> {
    let list = variable(name).unwrap_or_default();
    std::env::split_paths(&list)
        .filter(|path| !path.as_os_str().is_empty())
        .collect()
}

/// The layers of a folder, by name, and then those of `OPENCL_LAYERS`.
pub fn layers(default_folder: &str) -> Vec<PathBuf> {
    let folder = variable("OPENCL_LAYER_PATH").unwrap_or_else(|| default_folder.into());
    let mut files: Vec<PathBuf> = Vec::new();
    for file in entries(folder.as_ref())
        .into_iter()
        .filter(|file| has_extension(file, "lay"))
    {
        files.insert(
            files.partition_point(|other| other.as_os_str() < file.as_os_str()),
            file,
        );
    }
    let mut layers: Vec<_> = files
        .iter()
        .filter_map(|file| library_in(file).ok())
        .collect();
    layers.append(&mut libraries_in("OPENCL_LAYERS"));
    layers
}

impl Listing {
    /// Starts with Khronos' `OCL_ICD_FILENAMES`, which adds to the system's drivers.
    pub fn from_filenames() -> Listing {
        let mut listing = Listing::default();
        for library in libraries_in("OCL_ICD_FILENAMES") {
            listing.add_named(library, "OCL_ICD_FILENAMES");
        }
        listing
    }

    /// Adds what `OCL_ICD_VENDORS` or `OPENCL_VENDOR_PATH` names. False if neither is set.
    pub fn add_chosen_vendors(&mut self, default_folder: &str) -> bool {
        let folder = variable("OPENCL_VENDOR_PATH");
        let Some(chosen) = variable("OCL_ICD_VENDORS")
            .or(folder.clone())
            .map(PathBuf::from)
        else {
            return false;
        };
        self.is_exclusive = true;
        if chosen.is_dir() || folder.as_deref() == Some(chosen.as_os_str()) {
            self.add_folder(&chosen);
        } else if has_extension(&chosen, "icd") {
            let in_folder =
                PathBuf::from(folder.unwrap_or_else(|| default_folder.into())).join(&chosen);
            let is_bare = chosen.file_name() == Some(chosen.as_os_str());
            self.add_file(if is_bare && in_folder.exists() {
                in_folder
            } else {
                chosen
            });
        } else {
            self.add_named(chosen, "OCL_ICD_VENDORS");
        }
        true
    }

    fn add_named(&mut self, library: PathBuf, variable: &'static str) {
        self.is_exclusive = true;
        self.candidates.push((
            Candidate {
                library,
                origin: Origin::Variable(variable),
            },
            None,
        ));
    }

    pub fn add_folder(&mut self, folder: &Path) {
        for file in entries(folder) {
            match has_extension(&file, "icd") {
                true => self.add_file(file),
                false => self.switched_off.extend(library_in(&file)),
            }
        }
    }

    pub fn add_file(&mut self, file: PathBuf) {
        let (library, problem) = match library_in(&file) {
            Ok(library) => (library, None),
            Err(problem) => (PathBuf::new(), Some(problem)),
        };
        self.candidates.push((
            Candidate {
                library,
                origin: Origin::Registered(file),
            },
            problem,
        ));
    }
}
