//! The real drivers that `scripts/test` installs, as an `.icd` file would name them.

use std::fs;
use std::path::PathBuf;

fn registered(name: &str) -> PathBuf {
    let file = format!("/etc/OpenCL/vendors/{name}.icd");
    let library = fs::read_to_string(&file);
    library
        .unwrap_or_else(|error| panic!("{file}: {error}; scripts/test installs the drivers"))
        .trim()
        .into()
}

/// PoCL.
pub fn pocl() -> PathBuf {
    registered("pocl")
}

/// Mesa's rusticl. It has a device only with `RUSTICL_ENABLE=llvmpipe`.
pub fn rusticl() -> PathBuf {
    registered("rusticl")
}

/// Oclgrind's ICD.
pub fn oclgrind() -> PathBuf {
    let library = PathBuf::from("/usr/lib/oclgrind/liboclgrind-rt-icd.so");
    assert!(
        library.exists(),
        "{} is missing; scripts/test installs the drivers",
        library.display()
    );
    library
}
