//! `CLSHIM_ERROR_MAP` and `CLSHIM_FAIL`.

use clshim_testkit::{C, Mock, Outcome, Run, Way, drivers};

/// Runs on a driver that only the shim finds.
fn on_mock(mock: Mock, body: &str) -> Run {
    let client = C::main(&format!("session s = open_platform(0);\n{body}"));
    Run::new(client.program()).named_drivers([mock.build()])
}

/// Prints the codes of `clFinish`, `clFlush` and `clCreateBuffer`.
fn failing() -> Run {
    let mock = Mock::icd("Alpha")
        .fault("clFinish", -9999)
        .fault("clFlush", -5)
        .fault("clCreateBuffer", -9999);
    let body = r#"cl_int status = UNWRITTEN;
        REQUIRE(!clCreateBuffer(s.context, 0, 64, NULL, &status) && !clCreateBuffer(s.context, 0, 64, NULL, NULL));
        printf("%d %d %d", clFinish(s.queue), clFlush(s.queue), status);"#;
    on_mock(mock, body)
}

fn complaint(outcome: &Outcome) -> &str {
    assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
    &outcome.stderr
}

#[test]
fn rules_rewrite_results_and_errcode_ret() {
    let run = failing();
    for (rules, codes) in [
        ("off", "-9999 -5 -9999"),
        ("standard", "-5 -5 -5"),
        (" Standard ;", "-5 -5 -5"),
        ("-9999=CL_OUT_OF_HOST_MEMORY", "-6 -5 -6"),
        ("out_of_resources = -30", "-9999 -30 -9999"),
        ("clFinish:-9999=-6", "-6 -5 -9999"),
        ("clcreate* : standard", "-9999 -5 -5"),
        ("clF*:*=CL_SUCCESS", "0 0 -9999"),
        // The more specific rule wins, and a result is not rewritten again.
        ("standard,-9999=-6,clFinish:-9999=-36", "-36 -5 -6"),
        ("*=-30,-5=-6,-5=-7", "-30 -6 -30"),
        ("-9999=-5,-5=-6", "-5 -6 -5"),
        ("standard,clFinish:-9999=-9999", "-9999 -5 -5"),
    ] {
        let outcome = run.clone().env("CLSHIM_ERROR_MAP", rules).succeed();
        assert_eq!((&*outcome.stdout, &*outcome.stderr), (codes, ""), "{rules}");
    }
}

#[test]
fn standard_gives_the_nearest_core_code_and_keeps_those_of_khronos() {
    let pairs = [
        (-9999, -5),
        (-1127, -5),
        (-1108, -5),
        (-25, -5),
        (-1102, -59),
        (-1100, -59),
        (-1097, -59),
        (-1103, -30),
        (-1094, -30),
        (-1057, -18),
        (-1058, -68),
        (-1, -1),
        (-72, -72),
        (-1001, -1001),
        (-1010, -1010),
        (-1093, -1093),
        (-1138, -1138),
    ];
    let rules = (1..).zip(pairs);
    let rules = rules.map(|(call, (from, _))| format!("clFinish@{call}={from},"));
    let body = pairs.map(|(_, to)| format!("EXPECT({to}, clFinish(s.queue));\n"));
    on_mock(Mock::icd("Alpha"), &body.concat())
        .env("CLSHIM_FAIL", rules.collect::<String>())
        .env("CLSHIM_ERROR_MAP", "standard")
        .succeed();
}

#[test]
fn a_trace_shows_both_codes() {
    let run = failing().env("CLSHIM_ERROR_MAP", "standard");
    let outcome = run.traced().succeed();
    let mapped = [outcome.calls("clFinish"), outcome.calls("clCreateBuffer")].concat();
    assert_eq!(mapped.len(), 3);
    for line in mapped {
        assert!(
            line.contains("= CL_OUT_OF_RESOURCES (driver: -9999)"),
            "{line}"
        );
    }
    assert!(!outcome.calls("clFlush")[0].contains("driver"));
}

#[test]
fn a_bad_mapping_is_named_and_the_others_apply() {
    let run = failing();
    for (rule, problem) in [
        ("standart", "a rule is standard, CODE=CODE"),
        ("-9999", "a rule is standard, CODE=CODE"),
        ("-9999=CL_OUT_OF_RESOURCE", "mean CL_OUT_OF_RESOURCES?"),
        ("9999=-5", "did you mean -9999?"),
        ("-9999=", "there is no such code"),
        ("-99999999999=-5", "there is no such code"),
        ("CL_SUCCESS=-5", "CL_SUCCESS is not an error"),
        ("clFinsh:-9999=-5", "did you mean clFinish?"),
        ("clSVMAlloc:standard", "has no error to return"),
    ] {
        let run = run.clone().env("CLSHIM_ERROR_MAP", format!("{rule},-5=-6"));
        let outcome = run.succeed();
        assert_eq!(outcome.stdout, "-9999 -6 -9999", "{rule}");
        assert!(complaint(&outcome).contains(problem), "{outcome}");
    }
}

/// Prints the codes of four `clCreateBuffer`, each followed by that of a `clFlush`.
fn creating() -> Run {
    let body = r#"for (int i = 0; i < 4; i++) {
            cl_int status = UNWRITTEN;
            cl_mem buffer = clCreateBuffer(s.context, 0, 64, NULL, &status);
            REQUIRE(!buffer == (status != CL_SUCCESS));
            printf("%d/%d ", status, clFlush(s.queue));
        }"#;
    on_mock(Mock::icd("Alpha"), body)
}

#[test]
fn the_chosen_calls_fail() {
    let run = creating();
    for (rules, codes) in [
        ("0", "0/0 0/0 0/0 0/0 "),
        ("clCreateBuffer@3=CL_OUT_OF_RESOURCES", "0/0 0/0 -5/0 0/0 "),
        ("clCreateBuffer=-4", "-4/0 -4/0 -4/0 -4/0 "),
        ("clCreateBuffer@*=-4", "-4/0 -4/0 -4/0 -4/0 "),
        ("clflush @ 3+ = invalid_value", "0/0 0/0 0/-30 0/-30 "),
        ("clFlush@2", "0/0 0/-5 0/0 0/0 "),
        ("clFlush@1=-6;clFlush@2+=-7", "0/-6 0/-7 0/-7 0/-7 "),
        ("clFlush@2=-6,clFlush=-7", "0/-7 0/-6 0/-7 0/-7 "),
        // The context and the queue are the first two.
        ("clCreate*@4", "0/0 -5/0 0/0 0/0 "),
    ] {
        let outcome = run.clone().env("CLSHIM_FAIL", rules).succeed();
        assert_eq!((&*outcome.stdout, &*outcome.stderr), (codes, ""), "{rules}");
    }
}

#[test]
fn the_trace_sees_an_injected_failure_and_the_driver_does_not() {
    let run = creating().env("CLSHIM_FAIL", "clCreateBuffer@2");
    let outcome = run.log_mocks().traced().succeed();
    assert_eq!(outcome.stdout.matches("clCreateBuffer").count(), 3);
    assert!(outcome.calls("clCreateBuffer")[1].contains("= CL_OUT_OF_RESOURCES"));
}

#[test]
fn a_bad_injection_is_named_and_the_others_apply() {
    let run = creating();
    for (rule, problem) in [
        ("clCreateBufer@1", "did you mean clCreateBuffer?"),
        ("clCreateBuffer@0", "calls count from 1"),
        ("clCreateBuffer@first", "calls count from 1"),
        ("clCreateBuffer@1+2", "calls count from 1"),
        ("clCreateBuffer=0", "CL_SUCCESS is not an error"),
        ("clCreateBuffer=CL_INVALID_VALEU", "mean CL_INVALID_VALUE?"),
        ("clSVMFree", "has no error to return"),
    ] {
        let run = run.clone().env("CLSHIM_FAIL", format!("{rule},clFlush@1"));
        let outcome = run.succeed();
        assert_eq!(outcome.stdout, "0/-5 0/0 0/0 0/0 ", "{rule}");
        assert!(complaint(&outcome).contains(problem), "{outcome}");
    }
}

#[test]
fn any_kind_of_function_can_fail() {
    let body = r#"cl_uint count;
        EXPECT(-5, clGetPlatformIDs(0, NULL, &count));
        REQUIRE(!clSVMAlloc(s.context, 0, 64, 0) && clSVMAlloc(s.context, 0, 64, 0));
        cl_int (*terminate)(cl_context) = clGetExtensionFunctionAddressForPlatform(s.platform, "clTerminateContextKHR");
        EXPECT(-5, terminate(s.context));
        CHECK(terminate(s.context));"#;
    let rules = "clGetPlatformIDs@2,clSVMAlloc@1,clTerminateContextKHR@1";
    for mock in [Mock::icd("Alpha"), Mock::full("Alpha")] {
        on_mock(mock, body).env("CLSHIM_FAIL", rules).succeed();
    }
}

#[test]
fn exactly_one_call_of_many_threads_fails() {
    let client = C::text(
        r#"#include "client.h"
        #include <pthread.h>
        static int failures;
        static void *flush(void *queue) {
            for (int i = 0; i < 20000; i++)
                if (clFlush(queue)) __atomic_add_fetch(&failures, 1, __ATOMIC_RELAXED);
            return NULL;
        }
        int main(void) {
            session s = open_platform(0);
            pthread_t threads[4];
            for (int t = 0; t < 4; t++) pthread_create(&threads[t], NULL, flush, s.queue);
            for (int t = 0; t < 4; t++) pthread_join(threads[t], NULL);
            EXPECT(1, failures);
        }"#,
    );
    Run::new(client.program())
        .named_drivers([Mock::icd("Alpha").build()])
        .env("CLSHIM_FAIL", "clFlush@80000")
        .succeed();
}

#[test]
fn both_work_on_pocl() {
    let client = C::main(
        "session s = open_platform(0);
        cl_int status;
        clCreateBuffer(s.context, 0, 0, NULL, &status);
        EXPECT(CL_INVALID_VALUE, status);
        clCreateBuffer(s.context, 0, 64, NULL, &status);
        EXPECT(CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
        CREATE(clCreateBuffer, s.context, 0, 64, NULL);",
    );
    Run::new(client.program())
        .named_drivers([drivers::pocl()])
        .way(Way::Preload)
        .env("CLSHIM_ERROR_MAP", "INVALID_BUFFER_SIZE=INVALID_VALUE")
        .env("CLSHIM_FAIL", "clCreateBuffer@2=-4")
        .succeed();
}
