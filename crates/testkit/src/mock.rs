//! Builds of the mock driver in `tests/c/mock`.

use std::fmt::Display;
use std::path::PathBuf;

use crate::{C, Target};

/// A mock driver. By default it is OpenCL 3.1, with one platform called `name` that has one GPU, `name-G0`.
///
/// It creates and counts objects, answers the basic platform, device, context and kernel queries, and accepts every
/// other call. Its extension functions are `clTerminateContextKHR` and `clPrivate<name>`, which returns the name.
/// Under [`Run::log_mocks`](crate::Run::log_mocks) it prints each call that reaches it.
#[derive(Clone, Debug)]
pub struct Mock {
    source: C,
    symbolic: bool,
    without: Vec<String>,
    faults: Vec<String>,
}

/// How a driver calls the process's OpenCL library while that is loading it.
#[derive(Clone, Copy, Debug)]
pub enum Reentry {
    /// `clGetPlatformIDs`, from its constructor.
    FromConstructor = 1,
    /// `clGetPlatformIDs`, while it lists its platforms.
    FromListing,
    /// The same, on another thread that it waits for.
    FromThread,
    /// `clGetDeviceIDs`, while it lists its platforms.
    ForDevices,
}

impl Mock {
    /// What the driver returns for a null handle. No loader gives this code.
    pub const NULL_HANDLE: i32 = -7001;

    fn new(kind: &str, name: &str) -> Self {
        let source = C::file("tests/c/mock/driver.c")
            .named(name)
            .flag("-fvisibility=hidden");
        let source = source
            .define("MOCK_KIND", kind)
            .define("MOCK_NAME", format!("{name:?}"));
        Self {
            source,
            symbolic: true,
            without: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// A cl_khr_icd 1.0 driver.
    pub fn icd(name: &str) -> Self {
        Self::new("ICD_1", name)
    }

    /// A cl_khr_icd 2.0 driver, whose own dispatch table holds nothing but the tags.
    pub fn icd2(name: &str) -> Self {
        Self::new("ICD_2", name)
    }

    /// A library that exports every function, and whose objects have no dispatch table.
    pub fn full(name: &str) -> Self {
        Self::new("FULL", name)
    }

    /// A library that exports only `enableOpenCL` and `loadOpenCLPointer`.
    pub fn pixel(name: &str) -> Self {
        Self::new("PIXEL", name)
    }

    /// Sets any macro of the driver's source.
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        self.source = self.source.define(name, value);
        self
    }

    /// Adds a compiler or linker flag.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.source = self.source.flag(flag);
        self
    }

    /// Adds CLML and Adreno's other extensions. `tests/c/mock/adreno.h` lists the variables that set them up.
    pub fn adreno(self) -> Self {
        self.define("MOCK_ADRENO", 1)
    }

    /// Reports this OpenCL version, and lacks all later functions.
    pub fn version(self, major: u32, minor: u32) -> Self {
        self.define("MOCK_VERSION", major * 10 + minor)
    }

    /// Lacks the deprecated functions.
    pub fn without_deprecated(self) -> Self {
        self.define("MOCK_NO_DEPRECATED", 1)
    }

    /// Gives null for this function, in its table and on a look-up. A full library still exports it.
    pub fn without(mut self, function: &str) -> Self {
        self.without.push(function.into());
        self
    }

    /// Its dispatch table ends, at an unreadable page, with the last function of its version.
    pub fn guarded_table(self) -> Self {
        self.define("MOCK_GUARDED_TABLE", 1)
    }

    /// Has this many platforms: `name`, `name2` and so on.
    pub fn platforms(self, count: u32) -> Self {
        self.define("MOCK_PLATFORMS", count)
    }

    /// Each platform's devices, a letter for each: `G` (GPU), `C` (CPU) or `A`. `"GC"` gives `name-G0` and `name-C1`.
    pub fn devices(self, types: &str) -> Self {
        self.define("MOCK_DEVICES", format!("{types:?}"))
    }

    /// Every call of this function returns an error code, or does `"crash"`, `"hang"` or `"slow"` (0.2 s).
    pub fn fault(mut self, function: &str, effect: impl Display) -> Self {
        self.faults.push(format!("{function}={effect}"));
        self
    }

    /// Calls back into the library that is loading it.
    pub fn reentrant(self, how: Reentry) -> Self {
        self.define("MOCK_REENTER", how as u32)
    }

    /// Exports every function without `-Bsymbolic`, so its table binds to the first library that has those names.
    pub fn interposable(mut self) -> Self {
        self.symbolic = false;
        self.define("MOCK_EXPORT_ALL", 1)
    }

    /// An ICD 1.0 that builds programs, lazily, and has binaries. `tests/c/mock/compiler.h` lists its quirks.
    pub fn with_compiler(self) -> Self {
        self.define("MOCK_COMPILER", 1)
    }

    /// Does as little as it can, for benchmarks: no log, no faults, no checks, and objects from fixed pools.
    pub fn bare(self) -> Self {
        self.define("MOCK_BARE", 1).flag("-O2")
    }

    /// Builds it for another machine.
    pub fn target(mut self, target: &Target) -> Self {
        self.symbolic &= !target.windows;
        self.source = self.source.target(target);
        self
    }

    /// The path of the library, `lib<name>.so`.
    pub fn build(&self) -> PathBuf {
        let mut source = self.source.clone();
        for (name, words) in [
            ("MOCK_WITHOUT", &self.without),
            ("MOCK_FAULTS", &self.faults),
        ] {
            source = source.define(name, format!("{:?}", words.join(" ")));
        }
        if self.symbolic {
            source = source.flag("-Wl,-Bsymbolic");
        }
        source.library()
    }

    /// The mock layer, which prints `[name] clFinish`. `tests/c/mock/layer.c` lists its other macros.
    pub fn layer(name: &str) -> C {
        C::file("tests/c/mock/layer.c")
            .named(name)
            .define("LAYER_NAME", format!("{name:?}"))
    }
}
