//! `CLSHIM_SYNC`.

use std::time::Duration;

use clshim_testkit::real::Program;
use clshim_testkit::{C, Mock, Outcome, Run, Way, drivers};

const PRELUDE: &str = r#"#include "client.h"
#include <unistd.h>
static session s;
static void mark(cl_command_queue queue) { CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL)); }
"#;

fn client(functions: &str, body: &str, sync: &str) -> Run {
    let source =
        format!("{PRELUDE}{functions}\nint main(void) {{ s = open_platform(0);\n{body}\n}}");
    Run::new(C::text(source).program())
        .env("CLSHIM_SYNC", sync)
        .timeout(Duration::from_secs(60))
}

fn on_mock(mock: Mock, body: &str, sync: &str) -> Outcome {
    let run = client("", body, sync).named_drivers([mock.build()]);
    run.log_mocks().succeed()
}

/// A letter for each `e`nqueue, `f`lush and `F`inish that reached the driver.
fn reached(outcome: &Outcome) -> String {
    let letter = |line: &str| match line.split(' ').nth(1)? {
        "clFlush" => Some('f'),
        "clFinish" => Some('F'),
        name => name.starts_with("clEnqueue").then_some('e'),
    };
    outcome.stdout.lines().filter_map(letter).collect()
}

#[test]
fn each_mode_follows_the_enqueues_that_succeed() {
    let body = "mark(s.queue);
        EXPECT(CL_INVALID_VALUE, clEnqueueMarker(s.queue, NULL));
        CREATE(clEnqueueMapBuffer, s.queue, CREATE(clCreateBuffer, s.context, 0, 8, NULL), 0, 0, 0, 8, 0, NULL, NULL);
        for (int i = 0; i < 5; i++) mark(s.queue);";
    for (sync, calls) in [
        ("off", "eeeeeeee"),
        ("finish", "eFeeFeFeFeFeFeF"),
        ("flush", "efeefefefefefef"),
        ("flush:3", "eeeefeeefe"),
    ] {
        let outcome = on_mock(Mock::icd("Alpha"), body, sync);
        assert_eq!((&*reached(&outcome), &*outcome.stderr), (calls, ""));
    }
}

#[test]
fn each_queue_has_its_own_count() {
    let body = "session t = open_platform(0);
        for (int i = 0; i < 2; i++) { mark(s.queue); mark(t.queue); }
        mark(t.queue);
        CHECK(clReleaseCommandQueue(t.queue));
        mark(CREATE(clCreateCommandQueue, t.context, t.device, 0));";
    let outcome = on_mock(Mock::full("Alpha"), body, "flush:2");
    assert_eq!(reached(&outcome), "eeefefee");
}

#[test]
fn a_failed_finish_names_the_command_and_changes_no_result() {
    let body = r#"cl_kernel kernel = build_kernel(s, "", "wild");
        for (int i = 0; i < 2; i++) CHECK(clEnqueueTask(s.queue, kernel, 0, NULL, NULL));"#;
    let outcome = on_mock(Mock::icd("Alpha").fault("clFinish", -5), body, "finish");
    let text = "clFinish gave CL_OUT_OF_RESOURCES after clEnqueueTask(queue#1, kernel#1 \"wild\"";
    assert_eq!(outcome.stderr.matches(text).count(), 1, "{outcome}");
}

#[test]
fn finish_pauses_only_while_a_command_waits_for_a_user_event() {
    let body = "cl_event gate = CREATE(clCreateUserEvent, s.context);
        mark(s.queue);
        CHECK(clEnqueueBarrierWithWaitList(s.queue, 1, &gate, NULL));
        mark(s.queue);
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK(clEnqueueBarrierWithWaitList(s.queue, 1, &gate, NULL));";
    let mocked = on_mock(Mock::icd("Alpha"), body, "finish");
    assert_eq!(reached(&mocked), "eFefefeF");
    let real = client("", body, "finish").named_drivers([drivers::pocl()]);
    assert_eq!(real.succeed().stderr.matches("only flushed").count(), 1);
}

#[test]
fn finish_resumes_after_the_last_of_many_user_events() {
    let body = "enum { COUNT = 1000 };
        cl_event gates[COUNT];
        for (int i = 0; i < COUNT; i++) gates[i] = CREATE(clCreateUserEvent, s.context);
        CHECK(clSetUserEventStatus(gates[0], CL_COMPLETE));
        for (int i = 0; i < 2; i++) CHECK(clEnqueueBarrierWithWaitList(s.queue, COUNT - 1, gates, NULL));
        for (int i = 1; i < COUNT - 2; i++) CHECK(clSetUserEventStatus(gates[i], CL_COMPLETE));
        mark(s.queue);
        CHECK(clSetUserEventStatus(gates[COUNT - 2], CL_COMPLETE));
        mark(s.queue);";
    let outcome = on_mock(Mock::icd("Alpha"), body, "finish");
    assert_eq!(reached(&outcome), "efefefeF");
}

#[test]
fn finish_does_not_block_in_a_callback() {
    let callback = "static volatile int has_run;
        static void CL_CALLBACK again(cl_event event, cl_int status, void *data) { mark(s.queue); has_run = 1; }";
    let body = "cl_event gate = CREATE(clCreateUserEvent, s.context);
        CHECK(clSetEventCallback(gate, CL_COMPLETE, again, NULL));
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        while (!has_run) usleep(1000);
        CHECK(clFinish(s.queue));";
    let run = client(callback, body, "finish").named_drivers([drivers::pocl()]);
    assert!(run.succeed().stderr.contains("only flushed"));
}

#[test]
fn under_finish_a_command_is_complete_when_its_call_returns() {
    let body = r#"cl_kernel kernel = build_kernel(s,
            "kernel void spin(volatile global int *n) { for (int i = 0; i < 10000000; i++) *n += i; }", "spin");
        cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, 4, NULL);
        cl_event event;
        cl_int status;
        CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        CHECK(clEnqueueTask(s.queue, kernel, 0, NULL, &event));
        CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
        EXPECT(CL_COMPLETE, status);"#;
    let run = client("", body, "finish");
    run.named_drivers([drivers::pocl()]).succeed();
}

#[test]
fn a_command_buffer_is_followed_on_its_own_queue() {
    let body = r#"void *(*create)(cl_uint, cl_command_queue *, void *, cl_int *) = FIND("clCreateCommandBufferKHR");
        cl_int (*finalize)(void *) = FIND("clFinalizeCommandBufferKHR");
        cl_int (*enqueue)(cl_uint, void *, void *, cl_uint, void *, cl_event *) = FIND("clEnqueueCommandBufferKHR");
        void *commands = CREATE(create, 1, &s.queue, NULL);
        cl_event gate = CREATE(clCreateUserEvent, s.context);
        CHECK(finalize(commands));
        CHECK(enqueue(0, NULL, commands, 1, &gate, NULL));
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK(clFinish(s.queue));"#;
    let find = "#define FIND(name) clGetExtensionFunctionAddressForPlatform(s.platform, name)";
    let run = client(find, body, "finish").named_drivers([drivers::pocl()]);
    let text = "clEnqueueCommandBufferKHR is only flushed";
    assert!(run.succeed().stderr.contains(text));
}

#[test]
fn real_programs_keep_their_results() {
    for sync in ["finish", "flush:2"] {
        Program::Ffmpeg.assert_unchanged(Way::LibraryPath, &[("CLSHIM_SYNC", sync)]);
    }
}
