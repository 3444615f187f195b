//! Third-party programs and real drivers.

use clshim_testkit::real::Program;
use clshim_testkit::{C, Run, Way, drivers};

/// Idle and traced, by each way. `call` has to show in the trace.
fn compare(program: Program, ways: &[Way], call: &str) {
    for &way in ways {
        for outcome in program.assert_unchanged(way, &[]) {
            assert_eq!(outcome.trace, "", "{outcome}");
        }
        let outcomes = program.assert_unchanged(way, &[("CLSHIM_TRACE", "1")]);
        assert!(
            outcomes
                .iter()
                .all(|outcome| !outcome.calls("clGetPlatformIDs").is_empty())
        );
        assert!(
            outcomes
                .iter()
                .any(|outcome| !outcome.calls(call).is_empty()),
            "{}",
            outcomes[0]
        );
    }
}

const BOTH_WAYS: &[Way] = &[Way::LibraryPath, Way::Preload];

#[test]
fn clinfo() {
    compare(Program::Clinfo, BOTH_WAYS, "clGetDeviceInfo");
}

#[test]
fn piglit() {
    compare(Program::Piglit, BOTH_WAYS, "clEnqueueNDRangeKernel");
}

#[test]
fn ffmpeg() {
    compare(Program::Ffmpeg, BOTH_WAYS, "clEnqueueNDRangeKernel");
}

#[test]
fn pyopencl() {
    compare(Program::Pyopencl, BOTH_WAYS, "clEnqueueNDRangeKernel");
}

#[test]
fn opencv() {
    compare(
        Program::OpenCv,
        &[Way::LibraryPath],
        "clEnqueueNDRangeKernel",
    );
}

#[test]
fn a_preloaded_shim_does_no_harm_to_a_program_that_opens_the_stock_loader() {
    let run = Program::OpenCv.runs().remove(0).drivers([drivers::pocl()]);
    assert_eq!(
        run.clone().way(Way::Preload).traced().succeed().stdout,
        run.way(Way::Stock).succeed().stdout
    );
}

fn compute_on(run: Run, platforms: &[&str]) {
    for run in [run.clone(), run.clone().way(Way::Preload)] {
        let outcome = run.succeed();
        let mut names = outcome.platforms();
        names.sort_unstable();
        assert_eq!(names, platforms, "{outcome}");
    }
    assert_eq!(
        run.traced().succeed().calls("clEnqueueNDRangeKernel").len(),
        platforms.len()
    );
}

fn computing() -> Run {
    Run::new(C::client("every_platform").program())
}

#[test]
fn pocl_and_rusticl_work_in_one_process() {
    let run = computing()
        .named_drivers([drivers::pocl(), drivers::rusticl()])
        .env("RUSTICL_ENABLE", "llvmpipe");
    compute_on(run, &["Portable Computing Language", "rusticl"]);
}

#[test]
fn oclgrind_computes() {
    compute_on(
        computing().named_drivers([drivers::oclgrind()]),
        &["Oclgrind"],
    );
}

#[test]
fn oclgrinds_slots_that_bind_to_the_loader_reach_its_own_code() {
    let client = C::main(
        "cl_ulong time; EXPECT(CL_INVALID_OPERATION, clGetHostTimer(open_platform(0).device, &time));",
    );
    let run = Run::new(client.program()).drivers([drivers::oclgrind()]);
    run.succeed();
    assert_eq!(run.traced().succeed().calls("clGetHostTimer").len(), 1);
}

#[test]
fn pocls_null_slot_gives_an_error() {
    let client = C::main(
        "cl_int status = clSetCommandQueueProperty(open_platform(0).queue, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, NULL);
        REQUIRE(status == CL_INVALID_OPERATION || status == CL_SUCCESS);",
    );
    Run::new(client.program())
        .named_drivers([drivers::pocl()])
        .succeed();
}

#[test]
fn the_machines_own_platforms_are_the_same_as_on_the_stock_loader() {
    let run = Run::new("clinfo")
        .arg("-l")
        .unset("OCL_ICD_VENDORS")
        .env("RUSTICL_ENABLE", "llvmpipe");
    let outcome = run.clone().traced().succeed();
    assert!(!outcome.calls("clGetDeviceIDs").is_empty(), "{outcome}");
    assert_eq!(outcome.stdout, run.way(Way::Stock).succeed().stdout);
}

#[test]
fn the_stock_loader_can_be_the_driver() {
    let stock = clshim_testkit::paths::stock_loader();
    compute_on(
        computing()
            .named_drivers([stock])
            .drivers([drivers::pocl()]),
        &["Portable Computing Language"],
    );
}
