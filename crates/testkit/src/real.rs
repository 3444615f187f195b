//! Third-party programs on PoCL, compared with what they do on the stock loader.
//!
//! A feature proves that it changes no program's results with one line:
//!
//! ```no_run
//! let outcomes = clshim_testkit::real::assert_all_unchanged(&[("CLSHIM_SYNC", "finish")]);
//! ```

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use crate::{Outcome, Run, Way, drivers, paths};

/// Debian's own, which sees Debian's Python packages.
const PYTHON: &str = "/usr/bin/python3";
const RUSTICL_DEVICE: &[(&str, &str)] = &[("RUSTICL_ENABLE", "llvmpipe")];

/// A third-party program with a fixed piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// `clinfo --raw`.
    Clinfo,
    /// Each of piglit's `cl-api-*` and `cl-custom-*` tests. Some fail on PoCL, and have to fail in the same way.
    Piglit,
    /// A blur filter.
    Ffmpeg,
    /// Array arithmetic, a reduction and a scan.
    Pyopencl,
    /// `UMat` filters. It opens `libOpenCL.so` itself, so preloading alone misses it.
    OpenCv,
}

impl Program {
    /// Every program.
    pub const ALL: [Self; 5] = [
        Self::Clinfo,
        Self::Piglit,
        Self::Ffmpeg,
        Self::Pyopencl,
        Self::OpenCv,
    ];

    /// Its processes, with no driver chosen.
    pub fn runs(self) -> Vec<Run> {
        let script = |name| Run::new(PYTHON).arg(paths::root().join("tests/python").join(name));
        match self {
            // Without a limit, PoCL's sizes follow the machine's free memory.
            Self::Clinfo => vec![
                Run::new("clinfo")
                    .arg("--raw")
                    .env("POCL_MEMORY_LIMIT", "1"),
            ],
            Self::Piglit => piglit_tests(),
            Self::Ffmpeg => {
                let args = "-v error -init_hw_device opencl=cl -filter_hw_device cl -f lavfi \
                    -i testsrc=size=128x96:rate=5:duration=1 \
                    -vf format=yuv420p,hwupload,avgblur_opencl=3,hwdownload,format=yuv420p -f md5 -";
                vec![Run::new("ffmpeg").args(args.split_whitespace())]
            }
            Self::Pyopencl => vec![script("pyopencl_arrays.py").env("PYOPENCL_NO_CACHE", "1")],
            Self::OpenCv => vec![script("opencv_filters.py").envs(&[
                ("OPENCV_OPENCL_DEVICE", ":CPU:"),
                ("OPENCV_OPENCL_CACHE_ENABLE", "0"),
            ])],
        }
    }

    /// The part of an outcome that is the same on every run and every loader.
    fn result(self, outcome: &Outcome) -> Vec<String> {
        let counts = |line: &&str| match self {
            Self::Clinfo => !line.contains("CL_ICDL_") && !line.contains("CLOCK_FREQUENCY"),
            Self::Piglit => line.starts_with("PIGLIT:"),
            _ => true,
        };
        let lines = outcome.stdout.lines().filter(counts).map(String::from);
        // This one exits while its kernel runs, which now and then crashes rusticl on any loader.
        let is_steady = !outcome.stdout.contains("create-program-with-binary.c");
        lines
            .chain(is_steady.then(|| outcome.status.to_string()))
            .collect()
    }

    fn on_stock_loader(self, driver: &Path) -> &'static [Outcome] {
        type Outcomes = &'static OnceLock<Vec<Outcome>>;
        static KNOWN: Mutex<BTreeMap<(usize, PathBuf), Outcomes>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().unwrap();
        let outcomes = known.entry((self as usize, driver.into()));
        let outcomes = *outcomes.or_insert_with(|| Box::leak(Box::default()));
        drop(known);
        let may_fail = self == Self::Piglit || driver != drivers::pocl();
        let finish = |run: Run| {
            let run = run.way(Way::Stock).drivers([driver]).envs(RUSTICL_DEVICE);
            if may_fail { run.run() } else { run.succeed() }
        };
        outcomes.get_or_init(|| self.runs().into_iter().map(finish).collect())
    }

    /// Runs it on the shim with these settings, and checks that its results are those on the stock loader.
    ///
    /// Only `CLSHIM_DRIVER` leads to PoCL here, so a program that misses the shim finds no driver and fails.
    /// Each outcome's `trace` has all of the shim's text.
    pub fn assert_unchanged(self, way: Way, settings: &[(&str, &str)]) -> Vec<Outcome> {
        self.assert_unchanged_on(&drivers::pocl(), way, settings)
    }

    /// The same on another ICD, where a program may fail as long as it does so on both.
    pub fn assert_unchanged_on(
        self,
        driver: &Path,
        way: Way,
        settings: &[(&str, &str)],
    ) -> Vec<Outcome> {
        let compare = |(run, stock): (Run, &Outcome)| {
            let outcome = run
                .way(way)
                .named_drivers([driver])
                .envs(RUSTICL_DEVICE)
                .capture_output()
                .envs(settings)
                .run();
            assert_eq!(
                self.result(&outcome),
                self.result(stock),
                "on the shim: {outcome}\non the stock loader: {stock}"
            );
            outcome
        };
        self.runs()
            .into_iter()
            .zip(self.on_stock_loader(driver))
            .map(compare)
            .collect()
    }
}

/// [`Program::assert_unchanged`] for every program, by library path.
pub fn assert_all_unchanged(settings: &[(&str, &str)]) -> Vec<(Program, Outcome)> {
    let outcomes = |program: Program| {
        program
            .assert_unchanged(Way::LibraryPath, settings)
            .into_iter()
            .map(move |outcome| (program, outcome))
    };
    Program::ALL.into_iter().flat_map(outcomes).collect()
}

fn piglit_tests() -> Vec<Run> {
    let folder = format!("/usr/lib/{}-linux-gnu/piglit/bin", std::env::consts::ARCH);
    let entries = fs::read_dir(&folder)
        .unwrap_or_else(|error| panic!("{folder}: {error}; scripts/test installs piglit"));
    let is_test = |name: &String| name.starts_with("cl-api-") || name.starts_with("cl-custom-");
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(is_test)
        .collect();
    assert!(!names.is_empty(), "{folder} has no OpenCL tests");
    names.sort();
    names
        .iter()
        .map(|name| Run::new(format!("{folder}/{name}")))
        .collect()
}
