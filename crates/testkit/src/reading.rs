//! Records a program, and reads the recording with the command.

use std::path::PathBuf;

use crate::{C, Mock, Outcome, Recorded, Run, drivers};

/// A program that has run with `CLSHIM_RECORD`.
pub struct Take {
    /// The program, whose folder holds the recording.
    pub run: Run,
    /// What the program did, with its live trace.
    pub outcome: Outcome,
    /// The recording.
    pub file: PathBuf,
}

impl Take {
    /// Runs the program to its end, whatever that is.
    pub fn of(run: Run) -> Self {
        let file = run.path("run.clrec");
        let outcome = run.clone().traced().env("CLSHIM_RECORD", &file).run();
        assert!(file.exists(), "{outcome}");
        Self { run, outcome, file }
    }

    /// One of `tests/c/clients/workloads.c`, on PoCL with device times.
    pub fn on_pocl(workload: &str) -> Self {
        let run = workloads().arg(workload).drivers([drivers::pocl()]);
        let take = Self::of(run.env("CLSHIM_DEVICE_TIME", "1"));
        assert!(take.outcome.status.success(), "{}", take.outcome);
        take
    }

    /// The statements of `main` on a mock driver, with a session `s`.
    pub fn on_mock(driver: Mock, body: &str) -> Self {
        let client = C::main(&format!("session s = open_platform(0);\n{body}"));
        Self::of(Run::new(client.program()).drivers([driver.build()]))
    }

    /// `clshim COMMAND FILE`, to which arguments can be added.
    pub fn clshim(&self, command: &str) -> Run {
        Run::clshim().arg(command).arg(&self.file)
    }

    /// The recording, as the format's own reader has it.
    pub fn recorded(&self) -> Recorded {
        Recorded::open(&self.file)
    }
}

/// `tests/c/clients/workloads.c`, without an argument or a driver.
pub fn workloads() -> Run {
    Run::new(C::client("workloads").flag("-pthread").program())
}
