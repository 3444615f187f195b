//! `OpenCL.dll` and `clshim.exe`, for x64 and x86, under Wine.
//!
//! Wine has an `opencl.dll` of its own. It knows no `CLSHIM_` setting and reads no registry key, so finding a mock
//! driver, or a line in the trace, shows that ours was called.

mod command;
mod discovery;
mod features;
mod library;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clshim_testkit::{C, Mock, Run, Target};

#[derive(Clone)]
struct Windows {
    /// As Microsoft names it.
    arch: &'static str,
    target: Target,
}

fn both() -> &'static [Windows; 2] {
    static BOTH: LazyLock<[Windows; 2]> = LazyLock::new(|| {
        [("x64", "x86_64"), ("x86", "i686")].map(|(arch, cpu)| Windows {
            arch,
            target: Target::cross(&format!("{cpu}-pc-windows-gnu")),
        })
    });
    &BOTH
}

/// x64, with Wine's `opencl.dll` as the system's loader. It leads to the host's drivers.
fn with_wines_loader() -> Windows {
    let mut windows = both()[0].clone();
    let mut words = windows.target.runner.iter_mut();
    *words.find(|word| word.ends_with("opencl=n")).unwrap() += ",b";
    windows
}

impl Windows {
    /// The program, with `OpenCL.dll` beside it.
    fn run(&self, source: C) -> Run {
        let program = source.target(&self.target).program();
        // Wine takes the encoding of file names and variables from the locale.
        Run::new(program)
            .target(&self.target)
            .env("LC_ALL", "C.UTF-8")
    }

    fn run_on(&self, source: C, mock: Mock) -> Run {
        self.run(source)
            .named_drivers([dos_path(self.driver(mock))])
    }

    fn driver(&self, mock: Mock) -> PathBuf {
        mock.target(&self.target).build()
    }
}

fn on_made_up_machine(program: C) -> C {
    let program = program.header("machine.h", include_str!("../c/windows/machine.h").into());
    program.flag("-includemachine.h").flag("-ldxguid")
}

/// Wine's drive Z is the root folder.
fn dos_path(path: impl AsRef<Path>) -> String {
    format!("Z:{}", path.as_ref().display()).replace('/', "\\")
}
