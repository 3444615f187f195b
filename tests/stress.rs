//! Every mode, in programs that do odd things, run long or pass huge arguments.

use std::time::Duration;

use clshim_testkit::{C, Mock, Run, drivers, modes};

/// Only the shim reads the variable that names this driver.
fn on_mock(run: Run) -> Run {
    run.named_drivers([Mock::icd("Alpha").build()])
}

fn scene(name: &str) -> Run {
    on_mock(Run::new(C::client("odd_hosts").program()).arg(name))
}

fn survives_each_mode(run: &Run) {
    for run in modes::each(run) {
        let outcome = run.succeed();
        let text = outcome.stderr.clone() + &outcome.trace;
        assert!(!text.contains("internal error"), "{outcome}");
    }
}

#[test]
fn first_calls_come_from_anywhere() {
    for name in ["race", "small_stack", "at_exit", "constructor"] {
        survives_each_mode(&scene(name));
        let outcome = scene(name).envs(modes::ALL).capture_output().succeed();
        let count = if name == "race" { 64 } else { 1 };
        assert_eq!(outcome.calls("clReleaseContext").len(), count, "{name}");
    }
}

#[test]
fn calls_come_from_callbacks() {
    survives_each_mode(&scene("callbacks").named_drivers([drivers::pocl()]));
}

#[test]
fn calls_come_from_destructors() {
    let plugin = C::file("tests/c/late_plugin.c").library();
    let client = C::client("late_release").flag(plugin.to_str().unwrap());
    survives_each_mode(&on_mock(Run::new(client.program())));
}

#[test]
fn a_program_forks_while_its_threads_make_calls() {
    let run = on_mock(Run::new(C::client("fork_under_load").program()));
    survives_each_mode(&run.env("CLSHIM_OUTPUT", "/dev/null"));
}

#[test]
fn the_library_is_opened_and_closed_a_thousand_times() {
    let client = C::client("reload").unlinked().program();
    survives_each_mode(&on_mock(Run::new(client).arg("1000")));
}

#[test]
fn nothing_lands_in_a_programs_own_files() {
    for name in ["own_descriptors", "closed_stderr", "broken_pipe"] {
        survives_each_mode(&scene(name));
        survives_each_mode(&scene(name).capture_output());
    }
}

#[test]
fn the_disk_is_full() {
    let disk = C::file("tests/c/full_disk.c").define("DISK_BYTES", 0);
    let run = scene("plain").env("LD_PRELOAD", disk.unlinked().library());
    survives_each_mode(&run.env("CLSHIM_OUTPUT", "/dev/full"));
}

#[test]
fn a_program_forks_during_another_threads_first_call_of_a_function() {
    let client = C::client("fork_in_search").flag("-rdynamic");
    on_mock(Run::new(client.program())).succeed();
}

#[test]
fn a_cancelled_thread_finishes_its_calls() {
    let run = scene("cancelled").named_drivers([Mock::icd("Alpha").with_compiler().build()]);
    survives_each_mode(&run);
    assert_eq!(run.path("cache").read_dir().unwrap().count(), 1);
    run.env("CLSHIM_DUMP", "dump").succeed();
}

#[test]
fn valgrind_finds_no_error() {
    let program = C::client("odd_hosts").program();
    let run = Run::new("valgrind").args(["--error-exitcode=1", "--leak-check=full"]);
    let run = run.arg("--errors-for-leak-kinds=definite,indirect");
    let run = on_mock(run.arg(program).arg("plain")).envs(modes::ALL);
    let outcome = run.capture_output().succeed();
    assert_eq!(outcome.calls("clReleaseContext").len(), 1);
}

fn assert_flat_memory(rounds: u64) {
    let run = on_mock(Run::new(C::client("long_run").program()))
        .arg(rounds.to_string())
        .env("CLSHIM_OUTPUT", "/dev/null")
        .env("CLSHIM_RECORD_LIMIT", "16M")
        .timeout(Duration::from_secs(1800));
    for (settings, run) in modes::EACH.iter().zip(modes::each(&run)) {
        let stdout = run.succeed().stdout;
        let kilobytes: Vec<u64> = stdout.lines().map(|line| line.parse().unwrap()).collect();
        println!("{kilobytes:?} kB with {settings:?}");
        assert!(kilobytes[1] <= kilobytes[0] + 256, "{settings:?}");
    }
}

#[test]
fn memory_stays_flat() {
    assert_flat_memory(100_000);
}

#[test]
#[ignore = "takes minutes"]
fn memory_stays_flat_over_a_hundred_million_calls() {
    assert_flat_memory(10_000_000);
}

/// Work that grew with the square of these sizes would pass the time limit.
#[test]
fn huge_arguments_give_short_lines() {
    let client = C::main(
        r#"session s = open_platform(0);
        enum { SOURCE = 100 << 20, EVENTS = 100000 };
        char *source = memset(calloc(SOURCE + 1, 1), 'x', SOURCE);
        CHECK(clReleaseKernel(build_kernel(s, source, "huge")));
        static cl_event events[EVENTS];
        for (int i = 0; i < EVENTS; i++) events[i] = CREATE(clCreateUserEvent, s.context);
        CHECK(clEnqueueBarrierWithWaitList(s.queue, EVENTS, events, NULL));
        EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(s.queue, EVENTS, events, NULL));
        CHECK(clWaitForEvents(EVENTS, events));"#,
    );
    let driver = Mock::icd("Alpha").fault("clEnqueueMarkerWithWaitList", -57);
    let run = Run::new(client.program()).named_drivers([driver.build()]);
    let outcome = run.envs(modes::ALL).capture_output().succeed();
    assert!(outcome.calls("clWaitForEvents")[0].contains("99984 more"));
    assert!(outcome.calls("clCreateProgramWithSource")[0].contains("104857600"));
    assert!(outcome.trace.lines().all(|line| line.len() < 1000));
}

/// Using up the thread-local keys is the one way to make the shim panic from outside.
#[test]
fn a_panic_turns_the_features_off_and_the_program_goes_on() {
    let client = C::main(
        r#"pthread_key_t key;
        while (pthread_key_create(&key, NULL) == 0) {}
        CHECK(clFinish(open_platform(0).queue));"#,
    );
    let run = on_mock(Run::new(client.flag("-includepthread.h").program()));
    let outcome = run.traced().log_mocks().succeed();
    assert!(outcome.trace.contains("no thread-local keys"), "{outcome}");
    assert!(outcome.trace.contains("all features are now off"));
    assert_eq!(outcome.stdout.matches("clFinish").count(), 1);
    assert_eq!(outcome.stderr, "");
}
