//! `clshim report` and `clshim run --profile`, on programs whose figures are known.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use clshim_testkit::reading::{Take, workloads};
use clshim_testkit::{C, Mock, Run, clml, drivers};
use serde_json::{Value, json};

fn parsed(run: Run) -> Value {
    serde_json::from_str(&run.arg("--json").succeed().stdout).unwrap()
}

/// These fields of each row.
fn columns(rows: &Value, fields: &[&str]) -> Vec<Value> {
    let rows = rows.as_array().unwrap().iter();
    Vec::from_iter(rows.map(|row| fields.iter().map(|field| row[field].clone()).collect()))
}

fn row<'a>(rows: &'a Value, field: &str, value: &str) -> &'a Value {
    let found = rows
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row[field] == value);
    found.unwrap_or_else(|| panic!("no {value} in {rows:#}"))
}

fn on_mock(workload: &str) -> Take {
    Take::of(
        workloads()
            .arg(workload)
            .drivers([Mock::icd("Alpha").build()]),
    )
}

#[test]
fn the_figures_are_those_of_the_program() {
    let take = Take::on_pocl("known");
    let (report, recorded) = (parsed(take.clshim("report")), take.recorded());
    assert_eq!(report["calls"], recorded.lines.len());
    assert_eq!(
        report["peak_memory_bytes"],
        16384 + (1 << 20) + 32 * 16 * 16 + 1000
    );
    assert_eq!(report["processes"][0]["threads"], 2);

    let scale = row(&report["kernels"], "name", "scale");
    let sizes = columns(&scale["work_sizes"], &["global", "local", "count"]);
    assert_eq!(sizes, [json!([[4096], [64], 20]), json!([[128], null, 10])]);
    let named = recorded.commands.iter().zip(recorded.command_names());
    let launches = named.filter(|(_, name)| name.ends_with(" scale"));
    let mut times = Vec::from_iter(launches.map(|(it, _)| it.ended - it.started));
    times.sort();
    let figures = ["count", "total_ns", "median_ns", "p99_ns"].map(|it| &scale["device"][it]);
    assert_eq!(figures, [30, times.iter().sum(), times[14], times[29]]);

    for (direction, count, bytes) in [
        ("at_creation", 1, 16384),
        ("host_to_device", 2, 16384 + 32 * 8 * 16),
        ("device_to_device", 1, 100),
        ("device_to_host", 1, 32 * 8),
    ] {
        let transfer = row(&report["transfers"], "direction", direction);
        assert_eq!([&transfer["count"], &transfer["bytes"]], [count, bytes]);
        let [time, rate] = ["time_ns", "bytes_per_second"].map(|it| transfer[it].as_f64().unwrap());
        assert!(
            (rate * time / 1e9 - f64::from(bytes)).abs() < 1.0,
            "{transfer}"
        );
    }

    let time_in = |functions: &[&str]| -> u64 {
        let calls = recorded.lines.iter().zip(&recorded.spans);
        let calls = calls.filter(|(line, _)| functions.iter().any(|it| line.contains(it)));
        calls.map(|(_, (_, start, end))| end - start).sum()
    };
    assert_eq!(report["host_ns"], time_in(&[" cl"]));
    assert_eq!(report["build_ns"], time_in(&["clBuildProgram"]));
    assert_eq!(
        report["blocked_ns"],
        time_in(&["clFinish", "blocking=CL_TRUE"])
    );
    assert_eq!(report["builds"][0]["kernels"], json!(["scale", "spin"]));

    let errors = columns(&report["errors"], &["function", "status_name", "count"]);
    assert_eq!(
        errors,
        [json!(["clSetKernelArg", "CL_INVALID_ARG_INDEX", 2])]
    );
    let alive = columns(&report["alive"], &["oldest", "name", "count", "bytes"]);
    assert_eq!(
        alive,
        [
            json!(["mem#1", "", 1, 16384]),
            json!(["kernel#1", "scale", 1, 0])
        ]
    );
}

#[test]
fn a_device_is_busy_once_however_many_commands_run() {
    let take = Take::on_pocl("overlapping");
    let commands = take.recorded().commands;
    let mut edges = Vec::from_iter(commands.iter().flat_map(|it| [it.started, it.ended]));
    edges.sort();
    let is_busy = |time| {
        commands
            .iter()
            .any(|it| (it.started..it.ended).contains(&time))
    };
    let busy: u64 = edges
        .windows(2)
        .filter(|it| is_busy(it[0]))
        .map(|it| it[1] - it[0])
        .sum();
    let idle = edges[edges.len() - 1] - edges[0] - busy;
    let devices = &parsed(take.clshim("report"))["devices"];
    let devices = columns(devices, &["device", "commands", "busy_ns", "idle_ns"]);
    assert_eq!(devices, [json!(["device#1", 40, busy, idle])]);
}

#[test]
fn bad_habits_are_found() {
    let take = on_mock("wasteful");
    let report = parsed(take.clshim("report"));
    let text = take.clshim("report").succeed().stdout;
    for (id, start) in [
        ("wait_after_launch", "clFinish after every launch (120)"),
        (
            "repeated_build",
            "The source of \"scale\" was built 4 times with the same options; 3 repeats",
        ),
        ("small_transfers", "120 reads and writes"),
        ("single_item_groups", "\"scale\" ran a large range"),
        ("never_released", "120 event objects"),
    ] {
        let title = row(&report["findings"], "id", id)["title"]
            .as_str()
            .unwrap();
        assert!(
            title.starts_with(start) && text.contains(title),
            "{title}\n{text}"
        );
    }
    assert!(
        text.contains("Kernels, by host time to enqueue") && text.contains("CLSHIM_DEVICE_TIME")
    );
}

#[test]
fn near_misses_are_not() {
    assert_eq!(
        parsed(on_mock("tidy").clshim("report"))["findings"],
        json!([])
    );
}

#[test]
fn waits_for_events_churn_and_an_idle_device_are_found() {
    let take = Take::of(
        Run::new(
            C::main(
                r#"extern int usleep(unsigned);
                session s = open_platform(0);
                cl_kernel kernel = build_kernel(s, "", "tick");
                for (int i = 0; i < 20; i++) {
                    cl_event done;
                    CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &done));
                    CHECK(clWaitForEvents(1, &done));
                    CHECK(clReleaseEvent(done));
                }
                for (int i = 0; i < 20000; i++) CHECK(clReleaseMemObject(CREATE(clCreateBuffer, s.context, 0, 8, NULL)));
                usleep(20000);
                CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
                CHECK(clFinish(s.queue));"#,
            )
            .program(),
        )
        .drivers([Mock::icd("Adreno").adreno().build()])
        .env("CLSHIM_DEVICE_TIME", "1"),
    );
    let findings = &parsed(take.clshim("report"))["findings"];
    for (id, start) in [
        (
            "wait_after_launch",
            "clWaitForEvents after 20 of 21 launches",
        ),
        (
            "churn",
            "20,000 buffers and images were created, at most 1 alive at once",
        ),
        ("idle_device", "device#1 was idle"),
    ] {
        let title = row(findings, "id", id)["title"].as_str().unwrap();
        assert!(title.starts_with(start), "{title}");
    }
}

#[test]
fn operators_count_as_kernels_and_a_tensors_size_is_not_guessed() {
    let [run, _] = clml::on_each_adreno(C::file("examples/clml.c"));
    let report = parsed(Take::of(run.env("CLSHIM_DEVICE_TIME", "1")).clshim("report"));
    let replay = row(&report["kernels"], "name", "clEnqueueRecordingMLOpQCOM");
    assert_eq!(replay["device"]["total_ns"], 20);
    let stored = &report["kernels"][1];
    assert!(
        stored["count"] == 1 && stored["device"].is_null(),
        "{stored}"
    );
    assert!(
        !stored["name"].as_str().unwrap().starts_with("cl"),
        "{stored}"
    );
    let written = row(&report["transfers"], "direction", "host_to_device");
    assert_eq!([&written["count"], &written["of_unknown_size"]], [3, 3]);
    assert_eq!(written["bytes_per_second"], Value::Null);
}

#[test]
fn a_command_that_fails_on_the_device_is_an_error() {
    let client = C::main(
        r#"session s = open_platform(0);
        cl_event gate = CREATE(clCreateUserEvent, s.context);
        cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, 4, NULL);
        CHECK(clEnqueueFillBuffer(s.queue, buffer, "", 1, 0, 4, 1, &gate, NULL));
        CHECK(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
        CHECK(clFinish(s.queue));"#,
    );
    let run = Run::new(client.program()).drivers([drivers::pocl()]);
    let report = parsed(Take::of(run.env("CLSHIM_DEVICE_TIME", "1")).clshim("report"));
    let errors = columns(&report["errors"], &["function", "on_device", "status_name"]);
    assert_eq!(errors, [json!(["clEnqueueFillBuffer", true, "status -1"])]);
    assert_eq!(report["devices"], json!([]));
}

#[test]
fn a_crash_shows_the_last_calls_and_blames_no_leak() {
    let take = Take::on_mock(
        Mock::icd("Alpha").fault("clFinish", "crash"),
        "for (int i = 0; i < 200; i++) CREATE(clCreateBuffer, s.context, 0, 1000 + i, NULL);
        clFinish(s.queue);",
    );
    let text = take.clshim("report").succeed().stdout;
    let (_, last) = text.split_once("Last calls").expect(&text);
    assert!(
        last.contains("size=1199) = mem#200") && last.contains("clFinish(queue#1) = <unfinished>")
    );
    assert!(
        text.contains("did not exit normally") && text.ends_with("Findings: none\n"),
        "{text}"
    );
}

#[test]
fn lost_calls_are_counted_and_make_no_false_leak() {
    // The main thread's own block outlives the other thread's releases.
    let client = C::text(
        r#"#include "client.h"
        #include <pthread.h>
        static session s;
        static cl_mem buffers[200];
        static void *work(void *unused) {
            for (int i = 0; i < 200; i++) CHECK(clReleaseMemObject(buffers[i]));
            for (int i = 0; i < 100000; i++) CHECK(clFlush(s.queue));
            return unused;
        }
        int main(void) {
            pthread_t thread;
            s = open_platform(0);
            for (int i = 0; i < 200; i++) buffers[i] = CREATE(clCreateBuffer, s.context, 0, 8, NULL);
            REQUIRE(!pthread_create(&thread, NULL, work, NULL) && !pthread_join(thread, NULL));
            CREATE(clCreateUserEvent, s.context);
        }"#,
    );
    let run = Run::new(client.flag("-pthread").program()).drivers([Mock::icd("Alpha").build()]);
    let take = Take::of(run.env("CLSHIM_RECORD_LIMIT", "256K"));
    let report = parsed(take.clshim("report"));
    let [kept, lost] = ["calls", "lost_calls"].map(|it| report[it].as_u64().unwrap());
    assert!(lost > 0 && kept + lost == take.outcome.trace.lines().count() as u64);
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .contains("lost at the size limit")
    );
    assert_eq!(
        row(&report["functions"], "name", "clCreateBuffer")["count"],
        200
    );
    assert_eq!(columns(&report["alive"], &["oldest"]), [json!(["event#1"])]);
}

#[test]
fn more_objects_and_kernels_than_are_followed_still_add_up() {
    let client = C::main(
        r#"session s = open_platform(0);
        static cl_event events[210000];
        for (int i = 0; i < 210000; i++) events[i] = CREATE(clCreateUserEvent, s.context);
        for (int i = 0; i < 210000; i += 2) CHECK(clReleaseEvent(events[i]));
        for (int i = 0; i < 5000; i++) {
            char name[16];
            sprintf(name, "k%d", i);
            cl_kernel kernel = build_kernel(s, "", name);
            CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
            CHECK(clReleaseKernel(kernel));
        }"#,
    );
    let run = Run::new(client.program()).drivers([Mock::icd("Alpha").build()]);
    run.clone().env("CLSHIM_RECORD", "many").succeed();
    let report = parsed(Run::clshim().arg("report").arg(run.path("many")));
    assert_eq!(
        row(&report["kernels"], "name", "(others)")["count"],
        5000 - 4096
    );
    let leak = row(&report["findings"], "id", "never_released");
    assert_eq!(leak["title"], "105,000 event objects were never released");
}

#[test]
fn several_files_make_one_report() {
    let (first, second) = (on_mock("wasteful"), on_mock("tidy"));
    let both = first.clshim("report").arg(&second.file);
    let report = parsed(both.clone());
    assert_eq!(
        report["calls"],
        first.recorded().lines.len() + second.recorded().lines.len()
    );
    assert_eq!(
        columns(&report["kernels"], &["name", "count"]),
        [json!(["scale", 240])]
    );
    // The second process's one build of that source is no repeat.
    assert_eq!(row(&report["builds"], "options", "")["repeats"], 3);
    assert!(both.succeed().stdout.contains("\nProcesses\n"));
}

fn profile(flags: &[&str], script: &str) -> Run {
    let program = C::client("workloads").flag("-pthread").program();
    let run = Run::clshim().args(["run", "--profile"]).args(flags);
    let run = run.args(["--", "sh", "-c", script]).arg(program);
    fs::create_dir(run.path("tmp")).unwrap();
    run.clone()
        .env("TMPDIR", run.path("tmp"))
        .drivers([drivers::pocl()])
}

#[test]
fn profile_reports_all_processes_and_leaves_nothing() {
    let run = profile(&[], "$0 known; $0 known; echo own; exit 7");
    let outcome = run.run();
    assert_eq!(
        (outcome.status.code(), &*outcome.stdout),
        (Some(7), "own\n")
    );
    for part in [
        "2 processes",
        "Kernels, by time on the device",
        "Findings",
        "Add --record=FILE",
    ] {
        assert!(outcome.stderr.contains(part), "{outcome}");
    }
    assert_eq!(fs::read_dir(run.path("tmp")).unwrap().count(), 0);
}

#[test]
fn profile_keeps_a_named_recording_and_ignores_older_ones() {
    let runs = ["--record=r.%p", "--record=.", "--record"]
        .map(|flag| profile(&[flag, "--device-time=off"], "$0 known; kill -TERM $$"));
    for run in runs.iter().chain(&runs) {
        let outcome = run.run();
        assert_eq!(outcome.status.signal(), Some(15));
        assert!(
            outcome.stderr.contains("by host time to enqueue"),
            "{outcome}"
        );
        let (_, file) = outcome.stderr.split_once("Recorded to ").unwrap();
        Run::clshim().args(["show", file.trim()]).succeed();
    }
}

#[test]
fn profile_says_when_there_is_nothing_to_report() {
    let outcome = profile(&[], "true").succeed();
    assert!(outcome.stderr.contains("nothing was recorded"), "{outcome}");
}
