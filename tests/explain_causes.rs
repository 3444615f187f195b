//! `CLSHIM_ERRORS` finds the right cause: on PoCL, and on PoCL made to fail as a GPU does.

use clshim_testkit::{C, Mock, Outcome, Run, drivers};

fn on_pocl(program: C) -> Run {
    Run::new(program.program())
        .named_drivers([drivers::pocl()])
        .env("CLSHIM_ERRORS", "explain")
}

fn mistakes() -> Run {
    on_pocl(C::file("tests/c/mistakes/mistakes.c"))
}

fn lines_with<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    let lines = text.lines();
    lines.filter_map(|line| line.strip_prefix(prefix)).collect()
}

#[test]
fn each_mistake_gets_its_cause_and_the_program_its_own_code() {
    let run = mistakes().arg("wrong");
    let outcome = run.succeed();
    let sections: Vec<_> = outcome.stderr.split("== ").skip(1).collect();
    assert!(sections.len() >= 80, "{outcome}");
    for section in sections {
        let lines = section.lines().filter(|line| !line.starts_with("want "));
        let report = lines.collect::<Vec<_>>().join("\n");
        let wanted = lines_with(section, "want ");
        assert!(!wanted.is_empty(), "{section}");
        for text in wanted {
            assert!(report.contains(&text.replace("\\n", "\n")), "{section}");
        }
        assert!(report.contains("\n  called from "), "{section}");
        assert!(!report.contains("possible causes"), "{section}");
        assert_ne!(lines_with(section, "status "), ["0"], "{section}");
    }
    assert_eq!(
        lines_with(&outcome.stderr, "status "),
        lines_with(&run.unset("CLSHIM_ERRORS").succeed().stderr, "status ")
    );
}

#[test]
fn each_correct_twin_gets_silence() {
    let run = mistakes().arg("right").env("CLSHIM_ERRORS", "abort");
    let outcome = run.capture_output().succeed();
    let statuses = lines_with(&outcome.stderr, "status ");
    assert!(statuses.len() >= 80, "{outcome}");
    assert!(statuses.iter().all(|status| *status == "0"), "{outcome}");
    assert_eq!(outcome.trace, "");
}

fn client(body: &str) -> Run {
    let header = include_str!("c/mistakes/on_gpu.h");
    on_pocl(C::text(format!(
        "{header}\nint main(void) {{ start(); {body} }}"
    )))
    .capture_output()
}

fn on_gpu(body: &str) -> Run {
    client(body)
        .env("OPENCL_LAYERS", C::file("tests/c/mistakes/gpu.c").library())
        .env("FAULT_CODE", "-9999")
}

#[track_caller]
fn assert_says(outcome: &Outcome, said: &[&str], unsaid: &[&str]) {
    for text in said {
        assert!(outcome.trace.contains(text), "no {text:?} in {outcome}");
    }
    for text in unsaid {
        assert!(!outcome.trace.contains(text), "{text:?} in {outcome}");
    }
}

const SUSPECTS: &str = "kernels enqueued since the last good synchronisation: ";

#[test]
fn a_late_failure_names_the_kernels_since_the_last_good_wait() {
    let waits = [
        "clFinish(s.queue)",
        "read_back(s.queue, CL_TRUE)",
        "clWaitForEvents(1, &event)",
    ];
    for (wait, code) in waits.into_iter().zip(["-36", "-5", "-9999"]) {
        let run = on_gpu(&format!(
            r#"cl_event event;
            CHECK(launch(s.queue, "first", &event)); CHECK({wait});
            CHECK(launch(s.queue, "second", NULL)); CHECK(read_back(s.queue, CL_FALSE));
            CHECK(launch(s.queue, "stray", NULL)); CHECK(launch(s.queue, "second", &event));
            EXPECT({code}, {wait});"#
        ));
        let said = [
            &format!("{SUSPECTS}\"second\", \"stray\"\n"),
            "try: CLSHIM_SYNC=finish",
            "the driver said: illegal address on the device\n",
            "possible causes, not checked: ",
        ];
        assert_says(
            &run.env("FAULT_CODE", code).succeed(),
            &said,
            &["first", "has released"],
        );
    }
}

#[test]
fn a_wait_clears_only_the_kernels_that_it_waited_for() {
    let run = on_gpu(
        r#"cl_event event;
        cl_command_queue unordered = CREATE(clCreateCommandQueue, s.context, s.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        CHECK(launch(s.queue, "first", &event)); CHECK(launch(s.queue, "second", NULL));
        CHECK(clWaitForEvents(1, &event));
        CHECK(launch(unordered, "third", NULL)); CHECK(read_back(unordered, CL_TRUE));
        CHECK(launch(unordered, "stray", NULL)); CHECK(clReleaseCommandQueue(unordered));
        EXPECT(-9999, clFinish(s.queue));"#,
    );
    let said = format!("{SUSPECTS}\"second\", \"third\", \"stray\"\n");
    assert_says(&run.succeed(), &[&said, "NVIDIA's code"], &[]);
}

#[test]
fn kernels_of_another_context_are_not_suspected() {
    let run = on_gpu(
        r#"CHECK(launch(s.queue, "first", NULL));
        start();
        CHECK(launch(s.queue, "stray", NULL)); EXPECT(-9999, clFinish(s.queue));
        EXPECT(-5, launch(s.queue, "second", NULL));"#,
    );
    let outcome = run.succeed();
    assert_eq!(
        lines_with(&outcome.trace, &format!("  {SUSPECTS}")),
        ["\"stray\""; 2]
    );
}

#[test]
fn many_kernels_and_queues_are_no_trouble() {
    let body = r#"session s = open_platform(0);
        cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &(const char *){""}, NULL);
        for (int i = 0; i < 5100; i++) {
            char name[16];
            sprintf(name, i < 5000 ? "old%d" : "new%d", i);
            cl_command_queue queue = i < 5000 ? CREATE(clCreateCommandQueue, s.context, s.device, 0) : s.queue;
            CHECK(clEnqueueTask(queue, CREATE(clCreateKernel, program, name), 0, NULL, NULL));
            if (queue != s.queue) { CHECK(clFinish(queue)); CHECK(clReleaseCommandQueue(queue)); }
        }
        cl_command_queue last = CREATE(clCreateCommandQueue, s.context, s.device, 0);
        CHECK(clEnqueueTask(last, CREATE(clCreateKernel, program, "last"), 0, NULL, NULL));
        EXPECT(-5, clFlush(last));"#;
    let outcome = on_pocl(C::main(body))
        .named_drivers([Mock::icd("Alpha").fault("clFlush", -5).build()])
        .capture_output()
        .succeed();
    assert_says(
        &outcome,
        &["\"new5000\"", "\"last\" and others\n"],
        &["old"],
    );
    assert_eq!(outcome.trace.matches("new").count(), 64);
}

#[test]
fn other_drivers_codes_lead_to_the_same_causes() {
    let body = r#"session s = open_platform(0);
        cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &(const char *){"kernel void run() {}"}, NULL);
        REQUIRE(!clCreateKernel(program, "run", NULL));
        REQUIRE(clBuildProgram(program, 0, NULL, "-cl-fast-math", NULL, NULL));
        program = CREATE(clCreateProgramWithSource, s.context, 1, &(const char *){"\n kernel nonsense;"}, NULL);
        REQUIRE(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));"#;
    for driver in [drivers::oclgrind(), drivers::rusticl()] {
        let run = on_pocl(C::main(body))
            .named_drivers([driver])
            .capture_output();
        let outcome = run.env("RUSTICL_ENABLE", "llvmpipe").succeed();
        let said = [
            "program#1 has not been built",
            "doesn't define the option -cl-fast-math",
        ];
        assert_says(&outcome, &said, &[]);
        // Once for each message, although Oclgrind's log quotes the line itself.
        let count = |text| outcome.trace.matches(text).count();
        assert_eq!(
            count(" kernel nonsense;"),
            count("input.cl:2:").max(1),
            "{outcome}"
        );
    }
}

#[test]
fn finishing_after_each_command_pins_the_kernel_down() {
    let run = on_gpu(
        r#"CHECK(launch(s.queue, "first", NULL)); launch(s.queue, "stray", NULL);
        launch(s.queue, "second", NULL); clFinish(s.queue);"#,
    );
    let outcome = run.env("CLSHIM_SYNC", "finish").succeed();
    assert_says(
        &outcome,
        &["kernel \"stray\" failed on the device"],
        &["first", "try:"],
    );
    assert_eq!(outcome.trace.matches("failed on the device").count(), 1);
}

#[test]
fn the_programs_own_callback_gets_the_drivers_messages_and_no_others() {
    let run = on_gpu(
        r#"CREATE(clCreateContext, NULL, 1, &s.device, print_message, "mine: ");
        EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel("packed"), 0, 17, data));
        CHECK(launch(s.queue, "stray", NULL)); EXPECT(-9999, clFinish(s.queue));"#,
    );
    let outcome = run.env("CLSHIM_TRACE", "clCreateContext").succeed();
    assert_eq!(outcome.stdout, "mine: illegal address on the device\n");
    assert!(
        !outcome.calls("clCreateContext")[0].contains("notify"),
        "{outcome}"
    );
    // The message was for another context than the queue's.
    assert_says(&outcome, &["clFinish failed"], &["the driver said"]);
}

#[test]
fn limits_that_pocl_does_not_enforce() {
    let run = on_gpu(
        r#"EXPECT(-54, launch_sized(kernel("heavy"), 256, 128));
        CHECK(launch_sized(kernel("heavy"), 256, 64));
        EXPECT(-54, launch_sized(kernel("first"), 200, 128));
        EXPECT(-63, launch_sized(kernel("second"), 0, 1));
        cl_kernel shared = kernel("shared");
        CHECK(clSetKernelArg(shared, 0, 1 << 30, NULL)); EXPECT(-5, launch_sized(shared, 1, 1));
        cl_int status;
        cl_queue_properties flags = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        clCreateCommandQueueWithProperties(s.context, s.device, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, flags, 0}, &status);"#,
    );
    let said = [
        "kernel \"heavy\": a work-group of 128 work-items is over this kernel's limit of 64",
        "kernel \"first\": global size 200 is not a multiple of local size 128",
        "kernel \"second\": global size is 0 in dimension 0",
        "kernel \"shared\" needs 1073741824 bytes of local memory, over the device's",
        "has no queues on the device",
    ];
    assert_says(
        &run.succeed(),
        &said,
        &["\"first\": a work-group", SUSPECTS],
    );
}

#[test]
fn arguments_are_described_without_the_drivers_help_only_where_that_is_sure() {
    let run = on_gpu(
        r#"EXPECT(-51, clSetKernelArg(kernel("packed"), 0, 17, data));
        EXPECT(-51, clSetKernelArg(kernel("either"), 0, 2, data));
        EXPECT(-38, clSetKernelArg(kernel("outside"), 0, sizeof(void *), &(void *){data}));
        EXPECT(-38, clSetKernelArg(kernel("outside"), 0, sizeof s.queue, &s.queue));
        CHECK(clReleaseMemObject(buffer));
        EXPECT(-38, clSetKernelArg(kernel("outside"), 0, sizeof buffer, &buffer));"#,
    );
    let said = [
        "argument 0 (record entry) takes 24 bytes, but arg_size is 17",
        "kernel \"either\": argument 0\n  meaning: the size doesn't suit this argument's type\n  possible causes",
        "is not one that the shim saw created",
        "(global int *to) is queue#1, which is the wrong kind of object",
        "(global int *to) is mem#1, which the program has released",
    ];
    assert_says(&run.succeed(), &said, &["the driver said"]);
}

#[test]
fn an_asynchronous_build_is_reported_once_and_only_if_it_fails() {
    let run = on_gpu(
        r#"build_in_background("kernel void fine(void) {}");
        build_in_background("kernel void broken(void) {\n  int x = missing;\n}");"#,
    );
    let outcome = run.succeed();
    let said = [
        "clBuildProgram failed: CL_BUILD_PROGRAM_FAILURE (-11)",
        "failed asynchronously",
        "options: \"-DLATER\"",
        "2 |   int x = missing;\n        |           ^\n",
        "call: clBuildProgram(program#3",
        "client+0x",
    ];
    assert_says(&outcome, &said, &[]);
    assert_eq!(outcome.trace.matches("clshim: ").count(), 1, "{outcome}");
}

#[test]
fn only_lines_of_the_programs_own_source_are_quoted() {
    let run = client(
        r##"const char *sources[] = {
            "#include \"part.cl\"\nconstant int innocent = 1;\n",
            "#line 2\nint broken = missing;\n",
            "#error \x1b[2J {program}\n",
        };
        for (int i = 0; i < 3; i++)
            EXPECT(-11, clBuildProgram(CREATE(clCreateProgramWithSource, s.context, 1, &sources[i], NULL), 0, NULL, "-I.", 0, 0));"##,
    );
    run.write("part.cl", "\nnonsense here;\n");
    let said = ["part.cl:2:1", "'missing'", "1 | #error \\x1b[2J {program}"];
    assert_says(&run.succeed(), &said, &["innocent", "2 |", "\x1b"]);
}

#[test]
fn a_structures_size_is_found_after_a_cache_hit_too() {
    let run = on_gpu(
        r#"cl_kernel packed = kernel("packed");
        EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(packed, 0, 17, data));
        CHECK(clReleaseKernel(packed));
        CHECK(clReleaseProgram(library));"#,
    );
    let run = run.env("CLSHIM_CACHE", "cache").env("CLSHIM_LOG", "info");
    for event in ["cache save", "cache hit"] {
        assert_says(&run.succeed(), &[event, "takes 24 bytes"], &[]);
    }
}

#[test]
fn device_times_do_not_hide_that_a_queue_has_no_profiling() {
    let run = client(
        "cl_event gate = CREATE(clCreateUserEvent, s.context), event;
        CHECK(clEnqueueMarkerWithWaitList(s.queue, 1, &gate, &event));
        EXPECT(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, data, NULL));",
    );
    let run = run.envs(&[("CLSHIM_RECORD", "timed"), ("CLSHIM_DEVICE_TIME", "1")]);
    let cause = "queue#1 was created without CL_QUEUE_PROFILING_ENABLE";
    assert_says(&run.succeed(), &[cause], &["has not completed"]);
}

#[test]
fn memory_stays_flat_over_many_contexts() {
    let client = C::text(
        r#"#include "client.h"
        #include <sys/resource.h>
        int main(void) {
            session s = open_platform(0);
            struct rusage early, late;
            for (int i = 0; i < 600000; i++) {
                if (i == 100000) getrusage(RUSAGE_SELF, &early);
                CHECK(clReleaseContext(CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL)));
            }
            getrusage(RUSAGE_SELF, &late);
            printf("%ld", late.ru_maxrss - early.ru_maxrss);
        }"#,
    );
    let grown_kb: u64 = on_pocl(client).succeed().stdout.parse().unwrap();
    assert!(grown_kb < 2048, "{grown_kb} kB");
}
