//! `CLSHIM_CHECK`, and the table of objects under it.

use std::collections::BTreeMap;

use clshim_testkit::real::Program;
use clshim_testkit::{C, Mock, Outcome, Run, Way, drivers};

const PRELUDE: &str = r#"#include "client.h"
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>
static session s;
static size_t one = 1;
static char data[64];
cl_mem make(size_t size) { return CREATE(clCreateBuffer, s.context, 0, size, NULL); }
void drop(cl_mem buffer) { CHECK(clReleaseMemObject(buffer)); }
cl_int fetch(cl_mem buffer) { return clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, 64, data, 0, NULL, NULL); }
cl_int launch(cl_kernel kernel) { return clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL); }
cl_kernel kernel(void) { return build_kernel(s, "kernel void zero(global int *a) { if (a) *a = 0; }", "zero"); }
cl_event marker(void) {
    cl_event event;
    CHECK(clEnqueueMarkerWithWaitList(s.queue, 0, NULL, &event));
    CHECK(clFinish(s.queue));
    return event;
}
void end(void) { close_session(s); }
/* The driver's function, called behind the shim's back. */
#define DIRECT(function) ((__typeof__(&function))(*(void ***)s.context)[SLOT(function)])
"#;

/// The program exports its functions, so that reports can name them.
fn checked(body: &str) -> Run {
    let main = "int main(void) { s = open_platform(0); atexit(end);";
    let client = C::text(format!("{PRELUDE}{main}\n#line 1\n{body}\n}}")).flag("-rdynamic");
    Run::new(client.program()).env("CLSHIM_CHECK", "1")
}

fn on_mock(body: &str) -> Run {
    checked(body).named_drivers([Mock::icd("Alpha").build()])
}

/// The shim's lines, without the offsets of code.
fn report(outcome: &Outcome) -> String {
    let mut parts = outcome.stderr.split(" (client+0x");
    let first = parts.next().unwrap();
    parts.fold(first.into(), |text, part| {
        text + part.split_once(')').unwrap().1
    })
}

#[test]
fn use_after_release_says_where_the_object_was_made_and_released() {
    let run = checked(
        "cl_mem buffer = make(64);
        CHECK(fetch(buffer));
        drop(buffer);
        for (int i = 0; i < 5; i++) EXPECT(CL_INVALID_MEM_OBJECT, fetch(buffer));",
    );
    for (driver, reads) in [
        (Mock::icd("Alpha").build(), 1),
        (Mock::icd2("Alpha").build(), 1),
        (Mock::full("Alpha").build(), 1),
        (drivers::pocl(), 0),
    ] {
        let outcome = run.clone().named_drivers([driver]).log_mocks().succeed();
        assert_eq!(
            report(&outcome),
            "clshim: clEnqueueReadBuffer refused with CL_INVALID_MEM_OBJECT: \
            buffer is mem#1, which is already released (use after release)\n  \
            called from fetch\n  created by clCreateBuffer from make\n  released from drop\n\
            clshim: CLSHIM_CHECK: repeated refusals that were not printed: 4\n"
        );
        assert_eq!(outcome.stdout.matches("clEnqueueReadBuffer").count(), reads);
    }
}

/// Statements, and a part of the one report that they give.
const MISTAKES: &[(&str, &str)] = &[
    (
        "cl_mem b = make(64); drop(b); EXPECT(CL_INVALID_MEM_OBJECT, clReleaseMemObject(b));",
        "already released (double release)",
    ),
    (
        "cl_mem b = make(64); clRetainMemObject(b); drop(b); CHECK(fetch(b)); drop(b);
        EXPECT(CL_INVALID_MEM_OBJECT, clRetainMemObject(b));",
        "clRetainMemObject refused",
    ),
    (
        "cl_kernel k = kernel(); clReleaseKernel(k); EXPECT(CL_INVALID_KERNEL, launch(k));",
        "kernel is kernel#1 \"zero\", which is already released",
    ),
    (
        "cl_event e[] = {marker(), marker()}; clReleaseEvent(e[1]);
        EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(s.queue, 2, e, NULL)); clReleaseEvent(e[0]);",
        "event_wait_list[1] is event#",
    ),
    (
        "cl_event e = marker(); clReleaseEvent(e); EXPECT(CL_INVALID_EVENT, clWaitForEvents(1, &e));",
        "created by clEnqueueMarkerWithWaitList from marker",
    ),
    (
        "session t = open_platform(0); cl_event e; clEnqueueMarker(t.queue, &e); clFinish(t.queue); close_session(t);
        EXPECT(CL_INVALID_COMMAND_QUEUE, clFinish(t.queue)); clReleaseEvent(e);",
        "command_queue is queue#2",
    ),
    (
        "session t = open_platform(0); clReleaseContext(t.context); clReleaseCommandQueue(t.queue); cl_int status;
        REQUIRE(!clCreateBuffer(t.context, 0, 64, NULL, &status)); EXPECT(CL_INVALID_CONTEXT, status);",
        "clCreateBuffer refused with CL_INVALID_CONTEXT",
    ),
    (
        "session t = open_platform(0); clReleaseContext(t.context);
        EXPECT(CL_INVALID_CONTEXT, clReleaseContext(t.context)); clReleaseCommandQueue(t.queue);",
        "(double release)",
    ),
    (
        "cl_mem b = make(64), part = CREATE(clCreateSubBuffer, b, 0, CL_BUFFER_CREATE_TYPE_REGION, ((size_t[]){0, 8}));
        drop(b); CHECK(fetch(b)); drop(part); EXPECT(CL_INVALID_MEM_OBJECT, fetch(b));",
        "(use after release)",
    ),
    (
        "cl_mem b = make(64); drop(b); cl_image_desc d = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 4, .buffer = b}; cl_int status;
        clCreateImage(s.context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &d, NULL, &status);
        EXPECT(CL_INVALID_IMAGE_DESCRIPTOR, status);",
        "image_desc->mem_object is mem#",
    ),
    (
        "EXPECT(CL_INVALID_COMMAND_QUEUE, clFinish((void *)s.context));",
        "is context#1, which is of the wrong type: queue expected",
    ),
    (
        "EXPECT(CL_INVALID_MEM_OBJECT, clReleaseMemObject((void *)s.device));",
        "is device#1, which is of the wrong type: mem expected",
    ),
    (
        "cl_kernel k = kernel(); cl_mem b = make(64); drop(b);
        EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, sizeof b, &b)); clReleaseKernel(k);",
        "clSetKernelArg refused with CL_INVALID_MEM_OBJECT: argument[0] is mem#",
    ),
    (
        "cl_kernel k = kernel();
        EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(k, 0, sizeof k, &s.context)); clReleaseKernel(k);",
        "argument[0] is context#1, which is of the wrong type",
    ),
    (
        "cl_kernel k = kernel(); cl_mem b = make(64); clSetKernelArg(k, 0, sizeof b, &b); CHECK(launch(k)); drop(b);
        EXPECT(CL_INVALID_KERNEL_ARGS, launch(k));
        CHECK(clSetKernelArg(k, 0, sizeof b, NULL)); CHECK(launch(k)); clFinish(s.queue); clReleaseKernel(k);",
        "refused with CL_INVALID_KERNEL_ARGS: argument[0] is mem#",
    ),
];

#[test]
fn each_mistake_gets_the_specified_error_and_one_report() {
    let cases = MISTAKES.iter().enumerate();
    let cases = cases.map(|(case, (body, _))| format!("case {case}: {{ {body} }} break;\n"));
    let cases: String = cases.collect();
    let run = checked(&format!("switch (atoi(getenv(\"CASE\"))) {{ {cases} }}"));
    for driver in [Mock::icd("Alpha").build(), drivers::pocl()] {
        for (case, (_, text)) in MISTAKES.iter().enumerate() {
            let run = run.clone().env("CASE", case.to_string());
            let outcome = run.named_drivers([&driver]).succeed();
            assert!(report(&outcome).contains(text), "{text}: {outcome}");
            assert_eq!(outcome.stderr.matches("clshim:").count(), 1, "{outcome}");
        }
    }
}

#[test]
fn a_kernel_remembers_many_arguments_and_forgets_replaced_ones() {
    let outcome = on_mock(
        "cl_kernel k = kernel();
        cl_mem kept = make(64), b = make(64);
        for (int i = 0; i < 40; i++) CHECK(clSetKernelArg(k, i, sizeof b, i == 37 ? &b : &kept));
        drop(b);
        EXPECT(CL_INVALID_KERNEL_ARGS, launch(k));
        CHECK(clSetKernelArgSVMPointer(k, 37, data));
        CHECK(launch(k));
        CHECK(clReleaseKernel(k));
        k = kernel();
        drop(kept);
        CHECK(launch(k));
        CHECK(clReleaseKernel(k));",
    );
    assert!(outcome.succeed().stderr.contains("argument[37] is mem#2"));
}

#[test]
fn an_event_dies_once_its_callback_has_run() {
    let client = format!(
        "{PRELUDE}
        void CL_CALLBACK ask(cl_event event, cl_int status, void *ran) {{
            CHECK(clReleaseEvent(event));
            CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof(cl_uint), ran, NULL));
        }}
        int main(void) {{
            s = open_platform(0);
            cl_event event = CREATE(clCreateUserEvent, s.context);
            cl_uint type = 0;
            CHECK(DIRECT(clRetainEvent)(event));
            CHECK(clSetEventCallback(event, CL_COMPLETE, ask, &type));
            CHECK(clSetUserEventStatus(event, CL_COMPLETE));
            REQUIRE(type == CL_COMMAND_USER);
            EXPECT(CL_INVALID_EVENT, clRetainEvent(event));
        }}"
    );
    let run = Run::new(C::text(client).program()).env("CLSHIM_CHECK", "1");
    run.named_drivers([drivers::pocl()]).succeed();
}

#[test]
fn objects_that_others_keep_alive_get_no_report() {
    let run = Run::new(C::file("tests/c/check/lifetimes.c").program())
        .env("CLSHIM_CHECK", "1")
        .env("POCL_MAX_PTHREAD_COUNT", "2")
        .env("RUSTICL_ENABLE", "llvmpipe");
    let on_rusticl = run.clone().args(["sub_devices", "queue_given_to_callback"]);
    for (run, driver) in [(run, drivers::pocl()), (on_rusticl, drivers::rusticl())] {
        let outcome = run.named_drivers([driver]).succeed();
        assert_eq!(outcome.stderr, "", "{outcome}");
    }
}

#[test]
fn a_sub_device_is_counted() {
    let run = checked(
        "cl_device_id part;
        CHECK(clCreateSubDevices(s.device, (intptr_t[]){CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0}, 1, &part, NULL));
        CHECK(clReleaseDevice(part));
        EXPECT(CL_INVALID_DEVICE, clReleaseDevice(part));",
    );
    let outcome = run.named_drivers([drivers::pocl()]).succeed();
    assert!(outcome.stderr.contains("created by clCreateSubDevices"));
}

#[test]
fn a_reused_address_is_a_new_object() {
    let run = on_mock(
        "cl_mem first = make(64);
        drop(first);
        cl_event event = marker();
        REQUIRE((void *)event == first);
        CHECK(clWaitForEvents(1, &event));
        CHECK(clReleaseEvent(event));
        REQUIRE(make(64) == first);
        CHECK(fetch(first));
        drop(first);",
    );
    assert_eq!(run.succeed().stderr, "");
}

#[test]
fn a_handle_that_the_shim_never_saw_created_passes() {
    let run = on_mock(
        r#"cl_mem foreign = DIRECT(clCreateBuffer)(s.context, 0, 64, NULL, NULL);
        CHECK(fetch(foreign));
        CHECK(clRetainMemObject(foreign));
        drop(foreign);
        drop(foreign);

        /* An unknown extension may make an object where a released one was. */
        REQUIRE(clGetExtensionFunctionAddressForPlatform(s.platform, "clPrivateAlpha"));
        cl_mem released = make(64);
        drop(released);
        EXPECT(CL_INVALID_MEM_OBJECT, fetch(released));
        REQUIRE(DIRECT(clCreateBuffer)(s.context, 0, 64, NULL, NULL) == released);
        CHECK(fetch(released));
        drop(released);"#,
    );
    assert_eq!(run.succeed().stderr.matches("clshim:").count(), 1);
}

#[test]
fn a_handle_from_a_query_is_alive() {
    let run = on_mock(
        "cl_device_id device;
        cl_mem released = make(64);
        drop(released);
        /* The mock's context answers with whatever it was made from. */
        cl_device_id foreign = (void *)DIRECT(clCreateBuffer)(s.context, 0, 64, NULL, NULL);
        REQUIRE((void *)foreign == released);
        cl_context context = DIRECT(clCreateContext)(NULL, 1, &foreign, NULL, NULL, NULL);
        CHECK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL));
        CHECK(clRetainDevice(device));
        CHECK(clReleaseDevice(device));
        CHECK(clReleaseDevice(device));",
    );
    assert_eq!(run.succeed().stderr, "");
}

#[test]
fn a_queue_that_is_created_twice_needs_two_releases() {
    // As a device's default queue does. This driver has one handle for all queues.
    let driver = C::file("tests/c/check/numbering.c").define("ONE_QUEUE", 1);
    let run = checked(
        "REQUIRE(CREATE(clCreateCommandQueue, s.context, s.device, 0) == s.queue);
        CHECK(clReleaseCommandQueue(s.queue));",
    );
    assert_eq!(run.named_drivers([driver.library()]).succeed().stderr, "");
}

#[test]
fn a_release_that_fails_keeps_its_reference() {
    let run = checked("cl_mem b = make(64); EXPECT(-5, clReleaseMemObject(b)); CHECK(fetch(b));");
    let driver = Mock::icd("Alpha").fault("clReleaseMemObject", -5).build();
    let outcome = run.named_drivers([driver]).succeed();
    assert!(
        outcome
            .stderr
            .starts_with("clshim: leaked at exit: 1 object, 64 bytes\n")
    );
}

#[test]
fn exit_lists_leaks_by_creating_call_with_bytes() {
    let run = checked(
        "cl_mem b = make(1000);
        make(24);
        drop(make(5000));
        CREATE(clCreateSubBuffer, b, 0, CL_BUFFER_CREATE_TYPE_REGION, ((size_t[]){0, 8}));
        cl_image_desc image = {CL_MEM_OBJECT_IMAGE2D, 16, 16};
        CREATE(clCreateImage, s.context, 0, (&(cl_image_format){CL_RGBA, CL_FLOAT}), &image, NULL);
        for (int i = 0; i < 3; i++) marker();
        if (fork() == 0) _Exit(0);
        wait(NULL);",
    );
    assert_eq!(
        report(&run.named_drivers([drivers::pocl()]).succeed()),
        "clshim: leaked at exit: 7 objects, 5120 bytes\n  \
        1 object, 4096 bytes: clCreateImage from main: mem#5\n  \
        2 objects, 1024 bytes: clCreateBuffer from make: mem#1, ...\n  \
        3 objects: clEnqueueMarkerWithWaitList from marker: event#1, ...\n  \
        1 object: clCreateSubBuffer from main: mem#4\n"
    );
}

#[test]
fn a_forked_child_does_not_list_its_parents_objects() {
    let run = on_mock("make(64); if (fork() != 0) wait(NULL);");
    assert_eq!(run.succeed().stderr.matches("leaked").count(), 1);
}

#[test]
fn memory_stays_flat_over_ten_million_objects() {
    let driver = C::file("tests/c/check/numbering.c").flag("-O2").library();
    let outcome = Run::new(C::file("tests/c/check/churn.c").program())
        .args(["2", "10000000", "200000"])
        .named_drivers([driver])
        .env("CLSHIM_CHECK", "1")
        .succeed();
    let grown_kb: u64 = outcome.stdout.parse().unwrap();
    assert!(grown_kb < 512, "{outcome}");
    assert_eq!(outcome.stderr.matches("clshim:").count(), 1, "{outcome}");
}

/// How many objects the trace shows created and not released.
fn leaks_in(trace: &str) -> usize {
    let mut counts = BTreeMap::<&str, i32>::new();
    for (call, results) in trace.lines().filter_map(|line| line.split_once(") = ")) {
        let is = |part: &str| call.split('(').next().unwrap().contains(part);
        let (text, change) = match () {
            () if is(" clRetain") => (call, 1),
            () if is(" clRelease") => (call, -1),
            () if is(" clGet") => continue,
            () => (results, 1),
        };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '#');
        for name in words.filter(|word| word.contains('#') && !word.starts_with("device")) {
            *counts.entry(name).or_default() += change;
        }
    }
    counts.values().filter(|count| **count > 0).count()
}

#[test]
fn real_programs_get_no_false_report() {
    let settings = [("CLSHIM_CHECK", "1"), ("CLSHIM_TRACE", "1")];
    for program in Program::ALL {
        for outcome in program.assert_unchanged(Way::LibraryPath, &settings) {
            assert!(!outcome.calls("clGetPlatformIDs").is_empty(), "{outcome}");
            assert!(!outcome.trace.contains(" refused with "), "{outcome}");
            let listed = outcome.trace.split_once("leaked at exit: ");
            let listed = listed.map_or("0", |(_, rest)| rest.split(' ').next().unwrap());
            assert_eq!(listed, leaks_in(&outcome.trace).to_string(), "{outcome}");
        }
    }
}
