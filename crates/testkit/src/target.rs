//! The machine that C code is compiled for and run on.

use std::path::PathBuf;

use crate::paths;

/// The default is the host. Set the fields for a cross compiler with qemu or Wine.
#[derive(Clone, Debug)]
pub struct Target {
    /// The C compiler, with any flags that it always needs.
    pub compiler: Vec<String>,
    /// What goes before a program's path to run it, such as `qemu-aarch64 -L ROOT`.
    pub runner: Vec<String>,
    /// The shim as built for this target, which its clients link to. `None` is the host's build.
    pub library: Option<PathBuf>,
    /// Programs are `.exe` files, and libraries are DLLs that are found beside them.
    pub windows: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            compiler: vec!["cc".into()],
            runner: Vec::new(),
            library: None,
            windows: false,
        }
    }
}

impl Target {
    /// The shim for this target.
    pub fn library(&self) -> PathBuf {
        self.library.clone().unwrap_or_else(paths::library)
    }
}
