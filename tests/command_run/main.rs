//! `clshim run`.

mod flags;
mod process;
mod ways_in;

use std::path::PathBuf;

use clshim_testkit::{C, Mock, Run};

const NEVER_CALLED: &str = "never called the shim";

fn clshim_run(flags: &[&str]) -> Run {
    let run = Run::clshim().drivers([Mock::icd("Alpha").build()]);
    run.log_mocks().arg("run").args(flags).arg("--")
}

fn traced() -> Run {
    clshim_run(&["--trace"]).capture_output()
}

fn shell(run: Run, script: &str) -> Run {
    run.args(["sh", "-c", script, "sh"])
}

fn linked() -> C {
    C::main("CHECK(clFinish(open_platform(0).queue));")
}

/// Opens the library that its argument names, and makes the same calls as `linked`.
fn opening() -> PathBuf {
    C::client("opens_library").unlinked().program()
}
