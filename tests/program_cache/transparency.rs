//! The application can't tell a hit from a miss, nor either from no cache.

use std::fs;

use clshim_testkit::{C, Outcome, Run, drivers};

use crate::{BUILD, SOURCE, answer, cached, events, expect, files, mock};

#[track_caller]
fn assert_same_throughout(run: Run, hits: usize) {
    let plain = run.clone().unset("CLSHIM_CACHE").succeed();
    let (cold, warm) = (run.succeed(), run.succeed());
    let steady = |outcome: &Outcome| -> Vec<String> {
        let lines = outcome.stdout.lines().filter(|it| !it.starts_with('~'));
        lines.map(String::from).collect()
    };
    assert_eq!(steady(&cold), steady(&plain));
    assert_eq!(warm.stdout, cold.stdout);
    assert_eq!(events(&warm).matches("hit").count(), hits, "{warm}");
}

fn inspector() -> Run {
    cached(C::client("inspector"))
}

#[test]
fn on_a_driver_whose_binaries_forget_all_they_may() {
    for (devices, quirks, hits) in [("G", "", 10), ("GC", "", 9), ("G", "background ", 10)] {
        let run = inspector().named_drivers([mock().devices(devices).build()]);
        assert_same_throughout(run.env("MOCK_QUIRKS", quirks), hits);
    }
}

#[test]
fn on_pocl_with_two_devices() {
    let run = inspector().named_drivers([drivers::pocl()]);
    assert_same_throughout(run.env("POCL_DEVICES", "pthread basic"), 9);
}

/// Mesa 22 lists each kernel twice after a rebuild, which a rebuild after a hit does not repeat.
#[test]
fn on_rusticl() {
    let run = inspector().named_drivers([drivers::rusticl()]);
    let run = run.args(["queries", "binaries", "orphan", "callback"]);
    assert_same_throughout(run.env("RUSTICL_ENABLE", "llvmpipe"), 4);
}

#[test]
fn a_program_is_freed_with_its_last_kernel() {
    let client = format!(
        r#"{BUILD}
        void CL_CALLBACK on_release(cl_program released, void *data) {{ puts("freed"); }}
        CHECK(clSetProgramReleaseCallback(program, on_release, NULL));
        cl_kernel first = CREATE(clCreateKernel, program, "answer"), clone = CREATE(clCloneKernel, first);
        CHECK(clReleaseProgram(program));
        CHECK(clReleaseKernel(first));
        cl_program owner;
        CHECK(clGetKernelInfo(clone, CL_KERNEL_PROGRAM, sizeof owner, &owner, NULL));
        REQUIRE(owner == program);
        puts("last kernel");
        CHECK(clReleaseKernel(clone));
        cl_uint count;
        CHECK(clGetContextInfo(s.context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
        printf("context %u\n", count);"#
    );
    let run = cached(C::main(&client)).args([SOURCE, ""]);
    for events in ["miss save", "hit"] {
        let outcome = expect(&run, events);
        assert_eq!(outcome.stdout, "last kernel\nfreed\ncontext 1\n");
    }
}

#[test]
fn errors_are_explained_as_on_a_miss() {
    let client = format!(
        r#"{BUILD}
        clCreateKernel(program, "anwser", NULL);
        clSetKernelArg(CREATE(clCreateKernel, program, "answer"), 0, 1, "");
        run_for_int(s, CREATE(clCreateKernel, program, "answer"));"#
    );
    let run = cached(C::main(&client)).args([SOURCE, "-w"]);
    let run = run
        .named_drivers([drivers::pocl()])
        .env("CLSHIM_ERRORS", "explain");
    let [cold, warm] = ["miss save", "hit"].map(|events| {
        let trace = expect(&run, events).trace;
        let lines = trace.lines().filter(|line| !line.contains(": info: "));
        lines.collect::<Vec<_>>().join("\n")
    });
    assert!(cold.contains("answer") && cold.contains("out"), "{cold}");
    assert_eq!(warm, cold);
}

#[test]
fn a_failed_build_is_never_kept() {
    let run = answer("#error", "");
    for _ in 0..2 {
        let outcome = run.run();
        assert!(outcome.stderr.contains("gave -11"), "{outcome}");
        assert_eq!(events(&outcome), "miss");
    }
}

#[test]
fn a_binary_with_other_limits_is_never_used() {
    let run = answer(SOURCE, "").env("MOCK_QUIRKS", "unfaithful ");
    let result = expect(&run, "miss save").stdout;
    assert_eq!(expect(&run, "note bypass").stdout, result);
    assert_eq!(expect(&run, "bypass").stderr, "mock: compile\n");
}

#[test]
fn a_dump_has_the_log_after_a_hit_and_after_a_build_in_the_background() {
    let settings = [("CLSHIM_DUMP", "dump"), ("MOCK_QUIRKS", "background ")];
    let run = inspector().arg("callback").envs(&settings);
    for events in ["miss save", "hit"] {
        expect(&run, events);
        let mut dumped = files(&run.path("dump")).into_iter();
        let log = dumped.find(|it| it.extension().unwrap() == "log").unwrap();
        assert_eq!(fs::read_to_string(&log).unwrap(), "the mock's log\n");
        fs::remove_file(log).unwrap();
    }
}

/// With its own cache off, PoCL unpacks a binary into a folder that the binary names, and removes
/// that folder at any release.
#[test]
fn two_programs_from_one_entry_do_not_share_pocls_folder() {
    let client = format!(
        r#"session s = open_platform(0);
        cl_kernel first = build_kernel(s, "{SOURCE}", "answer");
        REQUIRE(run_for_int(s, first) == 1);
        cl_kernel second = build_kernel(s, "{SOURCE}", "answer");
        REQUIRE(run_for_int(s, second) == 1);"#
    );
    let run = cached(C::main(&client)).named_drivers([drivers::pocl()]);
    let run = run.envs(&[("POCL_KERNEL_CACHE", "0"), ("POCL_CACHE_DIR", "pocl")]);
    expect(&run, "miss save hit");
    let unpacked = files(&run.path("pocl"))
        .into_iter()
        .filter(|it| it.is_dir());
    assert_eq!(unpacked.count(), 2);
}

#[test]
fn threads_build_and_run_at_once() {
    let client = r#"
        #include "client.h"
        #include <pthread.h>
        static session s;
        static void *work(void *sum) {
            for (int round = 0; round < 200; round++) {
                char source[16];
                sprintf(source, "text %d", round % 20);
                cl_kernel kernel = build_kernel(s, source, "answer");
                *(unsigned *)sum += run_for_int(s, kernel);
                CHECK(clReleaseKernel(kernel));
            }
            return NULL;
        }
        int main(void) {
            pthread_t threads[6];
            unsigned sums[6] = {0};
            s = open_platform(0);
            for (int t = 0; t < 6; t++) pthread_create(&threads[t], NULL, work, &sums[t]);
            for (int t = 0; t < 6; t++) pthread_join(threads[t], NULL), printf("%u\n", sums[t]);
            cl_uint count;
            CHECK(clFinish(s.queue));
            CHECK(clGetContextInfo(s.context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
            printf("context %u\n", count);
        }"#;
    let run = cached(C::text(client));
    let (plain, cold) = (run.clone().unset("CLSHIM_CACHE").succeed(), run.succeed());
    assert_eq!(cold.stdout, plain.stdout);
    assert!(events(&cold).contains("hit"), "{cold}");
    assert_eq!(files(&run.path("cache")).len(), 20);
}
