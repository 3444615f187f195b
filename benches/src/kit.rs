//! The kit: one folder with every binary that a measurement needs, so that it runs on a machine with no tools.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use clshim_testkit::{C, Mock, paths};

use crate::{Result, exports};

pub const LIBRARY: &str = "libOpenCL.so.1";
pub const ICD_1: &str = "icd1.so";
pub const ICD_2: &str = "icd2.so";
pub const FULL: &str = "full.so";
pub const ADRENO_ICD: &str = "adreno-icd.so";
pub const ADRENO_FULL: &str = "adreno-full.so";
/// A driver with real objects and device times.
pub const TIMED: &str = "timed.so";
pub const COMMAND: &str = "clshim-command";

pub struct Kit(PathBuf);

impl Kit {
    pub fn beside_this_program() -> Result<Self> {
        Ok(Self(env::current_exe()?.with_file_name("")))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// An empty folder on the kit's file system: the system's temporary folder may be in memory.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::tempdir_in(&self.0)?)
    }

    pub fn prepare(folder: &Path) -> Result<()> {
        let place = |name: &str| -> Result<PathBuf> {
            let file = folder.join(name);
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
            Ok(file)
        };
        let add = |name: &str, binary: &Path| -> Result<()> {
            paths::tool_output(
                Command::new("strip")
                    .arg(binary)
                    .arg("-o")
                    .arg(place(name)?),
            );
            Ok(())
        };

        let direct = Mock::full("Bare")
            .bare()
            .flag(format!("-Wl,-soname,{LIBRARY}"))
            .build();
        add(&format!("direct/{LIBRARY}"), &direct)?;
        add(&format!("ocl-icd/{LIBRARY}"), &paths::stock_loader())?;
        add(&format!("clshim/{LIBRARY}"), &paths::library())?;
        // The name by which OpenCV opens it.
        add("clshim/libOpenCL.so", &paths::library())?;
        add(ICD_1, &Mock::icd("Bare").bare().build())?;
        add(ICD_2, &Mock::icd2("Bare").bare().build())?;
        add(FULL, &Mock::full("Bare").bare().build())?;
        add(ADRENO_ICD, &Mock::icd("Bare").adreno().bare().build())?;
        add(ADRENO_FULL, &Mock::full("Bare").adreno().bare().build())?;
        for name in [
            "builds",
            "calls",
            "clml",
            "exports",
            "floor",
            "instructions",
            "launches",
            "start",
            "workload",
        ] {
            // Linked to the driver itself, a program asks for no symbol versions, and runs on any peer.
            let source = C::file(format!("benches/c/{name}.c"))
                .unlinked()
                .flag("-O2")
                .flag(direct.to_string_lossy());
            add(name, &source.program())?;
        }
        let manifest = clshim_testkit::arguments::manifest();
        fs::write(place(exports::LIST)?, exports::list(&manifest))?;
        let blas = C::file("benches/c/blas.c").flag("-lclblast");
        add("blas", &blas.program())?;
        let opencv = paths::root().join("tests/python/opencv_filters.py");
        fs::copy(opencv, place("opencv_filters.py")?)?;
        add(TIMED, &Mock::icd("Timed").adreno().build())?;
        add(COMMAND, &paths::command())?;
        add("clshim-bench", &env::current_exe()?)?;
        fs::copy(
            paths::root().join("benches/modes.toml"),
            place("modes.toml")?,
        )?;
        let names: Vec<_> = clshim_testkit::versioned_exports()
            .map(|(name, _)| name)
            .collect();
        Ok(fs::write(place("functions.txt")?, names.join("\n"))?)
    }
}
