//! The call trace: its lines, and how they get to their file.

use std::os::unix::process::ExitStatusExt;

use clshim_testkit::{C, Mock, Outcome, Run};

fn on(driver: Mock, body: &str) -> Run {
    let client = C::main(&format!("session s = open_platform(0);\n{body}"));
    let client = ["signal.h", "unistd.h"]
        .into_iter()
        .fold(client, |client, header| {
            client.flag(format!("-include{header}"))
        });
    Run::new(client.define("_GNU_SOURCE", "").program())
        .named_drivers([driver.build()])
        .traced()
}

fn tracing(body: &str) -> Run {
    on(Mock::icd("Alpha"), body)
}

/// A line's thread, and its call with the result. The time before and the duration after have to be well formed.
#[track_caller]
fn parse(line: &str) -> (&str, &str) {
    let parts = || {
        let (time, rest) = line.trim_start().split_once(' ')?;
        let (thread, rest) = rest.split_once(' ')?;
        let (call, duration) = rest.rsplit_once("  ")?;
        time.parse::<f64>().ok()?;
        ["us", "ms", "s"]
            .iter()
            .find_map(|unit| duration.strip_suffix(unit))?
            .parse::<f64>()
            .ok()?;
        (thread.starts_with('t') && call.starts_with("cl")).then_some((thread, call))
    };
    parts().unwrap_or_else(|| panic!("not a trace line: {line:?}"))
}

fn calls(outcome: &Outcome) -> Vec<&str> {
    outcome.trace.lines().map(|line| parse(line).1).collect()
}

#[test]
fn arguments_and_results_are_decoded() {
    let body = r#"char text[64];
        size_t size, sizes[3], global[] = {100, 20}, local[] = {10, 2};
        cl_device_type type;
        cl_uint units, argument = 7;
        cl_event event;
        clGetDeviceInfo(s.device, CL_DEVICE_NAME, sizeof text, text, NULL);
        clGetDeviceInfo(s.device, CL_DEVICE_NAME, 0, NULL, &size);
        clGetDeviceInfo(s.device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
        clGetDeviceInfo(s.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
        clGetDeviceInfo(s.device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, &size);
        clGetDeviceInfo(s.device, CL_DEVICE_PLATFORM, sizeof s.platform, &s.platform, NULL);
        clGetDeviceInfo(s.device, 0x7777, sizeof text, text, NULL);
        cl_context_properties platform[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)s.platform, 0};
        clCreateContextFromType(platform, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
        clCreateContextFromType(platform, CL_DEVICE_TYPE_CPU, NULL, NULL, NULL);
        clCreateCommandQueueWithProperties(s.context, s.device, (cl_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, NULL);
        cl_mem buffer = clCreateBuffer(s.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, 4096, (void *)0x1000, NULL);
        clCreateImage(s.context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 640, 480}, NULL, NULL);
        cl_kernel kernel = build_kernel(s, "kernel void scale() {}", "scale");
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
        clSetKernelArg(kernel, 1, sizeof argument, &argument);
        clSetKernelArg(kernel, 2, 256, NULL);
        clEnqueueNDRangeKernel(s.queue, kernel, 2, NULL, global, local, 0, NULL, &event);
        clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 16, 32, (void *)0x2000, 1, &event, NULL);
        clWaitForEvents(1, &event);
        clFinish(s.queue);
        clFlush(NULL);"#;
    let outcome = on(Mock::icd("Alpha").fault("clFinish", -7777), body).succeed();
    assert_eq!(
        calls(&outcome),
        include_str!("data/trace.txt").lines().collect::<Vec<_>>(),
        "{outcome}"
    );
}

#[test]
fn a_duration_is_the_drivers_time() {
    let outcome = on(
        Mock::icd("Slow").fault("clFinish", "slow"),
        "clFinish(s.queue);",
    )
    .succeed();
    let duration = outcome.calls("clFinish")[0].rsplit_once("  ").unwrap().1;
    let (number, unit) = duration.split_at(duration.find(char::is_alphabetic).unwrap());
    let per_second = [("us", 1e6), ("ms", 1e3), ("s", 1.0)]
        .iter()
        .find(|(name, _)| *name == unit)
        .unwrap()
        .1;
    assert!(
        (0.19..60.0).contains(&(number.parse::<f64>().unwrap() / per_second)),
        "{duration}"
    );
}

#[test]
fn a_new_object_at_an_old_address_gets_a_new_number() {
    let body = "cl_mem first = CREATE(clCreateBuffer, s.context, 0, 1, NULL);
        clReleaseMemObject(first);
        REQUIRE(CREATE(clCreateBuffer, s.context, 0, 1, NULL) == first);
        clReleaseMemObject(first);";
    let outcome = on(Mock::icd("Alpha"), body).succeed();
    let releases = outcome.calls("clReleaseMemObject");
    assert!(
        releases[0].contains("(mem#1)") && releases[1].contains("(mem#2)"),
        "{outcome}"
    );
}

#[test]
fn a_programs_text_stays_on_its_line() {
    let body = r#"static char huge[100000];
        memset(huge, 'x', sizeof huge - 1);
        clSetKernelArg(build_kernel(s, "a\nb", "quote\" slash\\ line\n\r escape\033[2J bad\xff c1\xc2\x9b"), 0, 0, NULL);
        build_kernel(s, huge, huge);"#;
    let outcome = tracing(body).succeed();
    assert_eq!(calls(&outcome).len(), 13, "{outcome}");
    assert!(
        !outcome
            .trace
            .contains(|c: char| c != '\n' && c.is_control()),
        "{outcome}"
    );
    assert!(
        outcome.calls("clSetKernelArg")[0].contains(r#""quote\" slash\\ line\n"#),
        "{outcome}"
    );
    assert!(outcome.trace.lines().all(|line| line.len() < 20_000));
}

#[test]
fn memory_is_read_only_as_far_as_the_call_allows() {
    let run = Run::new(C::client("tight_arguments").program());
    let refusing = Mock::icd("Refusing")
        .fault("clEnqueueNDRangeKernel", -53)
        .fault("clSetKernelArg", -51);
    let outcome = run.named_drivers([refusing.build()]).traced().succeed();
    assert_eq!(
        outcome.calls("clEnqueueNDRangeKernel").len(),
        3,
        "{outcome}"
    );
}

#[test]
fn globs_choose_functions() {
    let run = tracing(
        "clEnqueueBarrier(s.queue); clEnqueueTask(s.queue, 0, 0, 0, 0); clFlush(s.queue); clFinish(s.queue);",
    );
    for (globs, wanted) in [
        ("clFinish", "clFinish"),
        (
            "clEnqueue*, CLFLUSH",
            "clEnqueueBarrier clEnqueueTask clFlush",
        ),
        ("clEnqueue*,-clEnqueueTask", "clEnqueueBarrier"),
        ("-clGet*,-*Create*,-clEnqueue*", "clFlush clFinish"),
    ] {
        let outcome = run.clone().env("CLSHIM_TRACE", globs).succeed();
        let names: Vec<_> = calls(&outcome)
            .iter()
            .map(|call| call.split_once('(').unwrap().0)
            .collect();
        assert_eq!(names.join(" "), wanted, "CLSHIM_TRACE={globs}");
    }
}

#[test]
fn a_filtered_trace_still_names_kernels() {
    let run =
        tracing(r#"clEnqueueTask(s.queue, build_kernel(s, "source", "scale"), 0, NULL, NULL);"#);
    let outcome = run.env("CLSHIM_TRACE", "clEnqueueTask").succeed();
    assert!(
        calls(&outcome)[0].contains(r#"kernel#1 "scale""#),
        "{outcome}"
    );
}

#[test]
fn lines_from_many_threads_and_processes_stay_whole() {
    let outcome = Run::new(C::client("crowd").program())
        .named_drivers([Mock::icd("Alpha").build()])
        .traced()
        .succeed();
    let finishes = outcome
        .trace
        .lines()
        .map(parse)
        .filter(|(_, call)| *call == "clFinish(queue#1) = CL_SUCCESS");
    let mut threads: Vec<_> = finishes.map(|(thread, _)| thread).collect();
    assert_eq!(threads.len(), 2 * 16 * 500);
    threads.sort_unstable();
    threads.dedup();
    assert!(threads.len() >= 16, "{threads:?}");
}

#[test]
fn nothing_is_lost_in_a_crash() {
    for ending in ["abort();", "raise(SIGKILL);", "clFlush(s.queue);"] {
        let body = format!("for (int i = 0; i < 100; i++) clFinish(s.queue); {ending}");
        let outcome = on(Mock::icd("Crashing").fault("clFlush", "crash"), &body).run();
        assert!(outcome.status.signal().is_some(), "{outcome}");
        assert_eq!(outcome.calls("clFinish").len(), 100);
    }
}

#[test]
fn an_output_that_fails_gives_one_message_and_the_calls_go_on() {
    for output in ["/dev/full", "/nowhere/trace.txt", "/"] {
        let run = tracing("for (int i = 0; i < 3; i++) CHECK(clFinish(s.queue));").log_mocks();
        let outcome = run.env("CLSHIM_OUTPUT", output).succeed();
        assert_eq!(outcome.stdout.matches("[Alpha] clFinish").count(), 3);
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
        assert!(outcome.stderr.contains(output), "{outcome}");
    }
}

#[test]
fn a_closed_pipe_raises_no_signal() {
    let client = C::text(
        r#"#include "client.h"
        #include <unistd.h>
        int main(void) {
            int ends[2];
            char first;
            REQUIRE(pipe(ends) == 0 && dup2(ends[1], 2) == 2);
            session s = open_platform(0);
            REQUIRE(read(ends[0], &first, 1) == 1 && close(ends[0]) == 0);
            return clFinish(s.queue) || clFinish(s.queue);
        }"#,
    );
    Run::new(client.program())
        .named_drivers([Mock::icd("Alpha").build()])
        .env("CLSHIM_TRACE", "1")
        .succeed();
}

#[test]
fn a_program_that_closes_its_descriptors_gets_no_trace_in_its_own_files() {
    let body = r#"for (int descriptor = 3; descriptor < 4096; descriptor++) close(descriptor);
        FILE *own = fopen("own", "w");
        CHECK(clFinish(s.queue));
        REQUIRE(lseek(fileno(own), 0, SEEK_END) == 0);"#;
    assert_eq!(tracing(body).succeed().calls("clCreateContext").len(), 1);
}

#[test]
fn part_of_many_names_gets_a_glob_suggested() {
    let outcome = tracing("").env("CLSHIM_TRACE", "Enqueue").succeed();
    assert!(
        outcome.trace.contains("did you mean *Enqueue*?"),
        "{outcome}"
    );
}
