//! When the binary is fetched after a miss, and whether it is worth using.

use clshim_testkit::{C, Run};

use crate::{BUILD, SOURCE, answer, cached, expect};

/// Runs `then` with a built program and its kernel, and is killed.
fn after_build(then: &str) -> Run {
    let client = format!(
        r#"{BUILD}
        cl_kernel kernel = CREATE(clCreateKernel, program, "answer");
        size_t size = 1;
        cl_event event;
        cl_int value;
        (void)size, (void)event, (void)value, (void)kernel;
        #define LAUNCH(event) CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &size, NULL, 0, NULL, event))
        #define READ(blocks) CHECK(clEnqueueReadBuffer(s.queue, NULL, blocks, 0, 4, &value, 0, NULL, NULL))
        {then}
        _Exit(0);"#
    );
    cached(C::main(&client)).args([SOURCE, ""])
}

#[test]
fn the_fetch_comes_once_after_a_launch_has_completed() {
    for then in [
        "LAUNCH(NULL); CHECK(clFinish(s.queue)); LAUNCH(NULL); CHECK(clFinish(s.queue));",
        "CHECK(clFinish(s.queue)); LAUNCH(NULL); READ(CL_TRUE);",
        "LAUNCH(&event); CHECK(clWaitForEvents(1, &event));
         CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, 4, &value, NULL)); REQUIRE(value == 1);",
        "CHECK(clReleaseProgram(program)); LAUNCH(NULL); CHECK(clReleaseKernel(kernel)); READ(CL_TRUE);",
    ] {
        let run = after_build(then);
        let outcome = expect(&run, "miss save");
        assert_eq!(outcome.stderr, "mock: compile\nmock: fetch after a launch\n");
        assert_eq!(expect(&run, "hit").stderr, "mock: load\n");
    }
}

#[test]
fn there_is_no_fetch_while_a_launch_may_yet_come_or_end() {
    for then in [
        "CHECK(clFinish(s.queue)); CHECK(clReleaseProgram(program));",
        "s.queue = CREATE(clCreateCommandQueue, s.context, s.device, 1 << 30 /* recordable */);
         LAUNCH(NULL); CHECK(clFinish(s.queue));",
        "LAUNCH(NULL); READ(CL_FALSE); CHECK(clReleaseProgram(program)); CHECK(clReleaseKernel(kernel));",
    ] {
        assert_eq!(expect(&after_build(then), "miss").stderr, "mock: compile\n");
    }
}

#[test]
fn a_program_that_is_never_launched_is_fetched_at_release_or_once_the_application_has_settled() {
    for then in [
        "CHECK(clReleaseKernel(kernel)); CHECK(clReleaseProgram(program));",
        "for (int i = 0; i < 1000; i++) CHECK(clFinish(s.queue));",
    ] {
        let outcome = expect(&after_build(then), "miss save");
        assert_eq!(
            outcome.stderr,
            "mock: compile\nmock: fetch with no launch\n"
        );
    }
}

#[test]
fn launches_and_waits_are_idle_once_nothing_waits_to_be_saved() {
    let run =
        after_build("for (int i = 0; i < 3; i++) { LAUNCH(NULL); CHECK(clFinish(s.queue)); }");
    let run = run.env("MOCK_QUIRKS", "tells_path ");
    let idle = "mock: launch idle\nmock: finish idle\n";
    let cold = expect(&run, "miss save");
    assert!(cold.stderr.contains("mock: launch watched"), "{cold}");
    assert!(cold.stderr.ends_with(idle), "{cold}");
    // A function's first call always takes the long way.
    assert!(expect(&run, "hit").stderr.ends_with(&idle.repeat(2)));
}

#[test]
fn waiting_for_a_launch_does_not_put_off_a_release_callback() {
    let run = after_build(
        "void CL_CALLBACK leave(cl_program program, void *data) { _Exit(0); }
        CHECK(clSetProgramReleaseCallback(program, leave, NULL));
        LAUNCH(NULL); CHECK(clReleaseProgram(program)); CHECK(clReleaseKernel(kernel)); abort();",
    );
    assert_eq!(expect(&run, "miss skip").stderr, "mock: compile\n");
}

#[test]
fn a_driver_without_binaries_gets_no_entry() {
    let run = answer(SOURCE, "").env("MOCK_QUIRKS", "no_binary ");
    assert!(expect(&run, "miss skip").trace.contains("no binary"));
}

#[test]
fn a_driver_whose_own_cache_beats_its_binaries_is_left_to_it() {
    let run = answer(SOURCE, "");
    let first = run.clone().env("MOCK_QUIRKS", "slow_load slow_compile ");
    expect(&first, "miss save");
    let later = run.env("MOCK_QUIRKS", "slow_load ");
    expect(&later, "hit note");
    expect(&later, "hit note");
    expect(&later, "miss note");
    assert_eq!(expect(&later, "bypass").stderr, "mock: compile\n");
    // Its cache stops working.
    expect(&first, "bypass save");
    expect(&first.unset("MOCK_QUIRKS"), "hit");
}

#[test]
fn one_slow_load_is_put_down_to_a_busy_machine() {
    let run = answer(SOURCE, "");
    expect(&run, "miss save");
    expect(&run.clone().env("MOCK_QUIRKS", "slow_load "), "hit note");
    expect(&run, "hit note");
    expect(&run, "hit");
}

#[test]
fn a_slow_binary_is_kept_if_the_source_is_slower() {
    let run = answer(SOURCE, "").env("MOCK_QUIRKS", "slow_load slow_compile ");
    for events in ["miss save", "hit note", "hit note", "miss note", "hit"] {
        expect(&run, events);
    }
}
