//! The machine that C code is compiled for and run on.

use std::path::PathBuf;

use crate::{paths, sdk};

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
    /// One of the targets of `scripts/cross`, with the shim from its [SDK](sdk::made_for).
    pub fn cross(triple: &str) -> Self {
        let runner = paths::tool_output(paths::script("cross").args([triple, "runner"]));
        Self {
            runner: runner.lines().map(String::from).collect(),
            ..Self::cross_without_runner(triple)
        }
    }

    /// The same, for a target whose programs can't run here.
    pub fn cross_without_runner(triple: &str) -> Self {
        let windows = triple.contains("-windows-");
        let file = match triple {
            _ if windows => "bin/OpenCL.dll",
            _ if triple.ends_with("-darwin") => "lib/libOpenCL.dylib",
            _ => "lib/libOpenCL.so",
        };
        let script = paths::root().join("scripts/cross").display().to_string();
        Self {
            compiler: vec![script, triple.into(), "cc".into()],
            runner: Vec::new(),
            library: Some(sdk::made_for(triple).join(file)),
            windows,
        }
    }

    /// The shim for this target.
    pub fn library(&self) -> PathBuf {
        self.library.clone().unwrap_or_else(paths::library)
    }
}
