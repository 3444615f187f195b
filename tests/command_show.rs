//! `clshim show`, and what all the reading commands do with several files or bad ones.

use std::fs;

use clshim_testkit::reading::{Take, workloads};
use clshim_testkit::{C, Mock, Run};
use serde_json::{Value, json};

const READERS: [&[&str]; 5] = [
    &["show"],
    &["show", "--json"],
    &["report"],
    &["report", "--html", "out"],
    &["export", "-o", "out"],
];

fn lines(run: Run) -> Vec<String> {
    run.succeed().stdout.lines().map(String::from).collect()
}

fn objects(run: Run) -> Vec<Value> {
    let lines = lines(run.arg("--json"));
    Vec::from_iter(lines.iter().map(|line| serde_json::from_str(line).unwrap()))
}

fn flushes(count: u32) -> Take {
    let body = format!("for (int i = 0; i < {count}; i++) CHECK(clFlush(s.queue));");
    Take::on_mock(Mock::icd("Alpha"), &body)
}

#[test]
fn it_prints_the_lines_of_the_live_trace() {
    let take = Take::on_pocl("known");
    let shown = take.clshim("show").succeed();
    assert!(shown.stdout.lines().count() > 60, "{shown}");
    assert_eq!((shown.stdout, &*shown.stderr), (take.outcome.trace, ""));
}

#[test]
fn each_filter_picks_its_calls() {
    let take = Take::on_pocl("known");
    let all = lines(take.clshim("show"));
    let check = |flags: &[&str], wanted: &dyn Fn(&str) -> bool| {
        let expected = Vec::from_iter(all.iter().filter(|line| wanted(line)).cloned());
        assert!((1..all.len()).contains(&expected.len()), "{flags:?}");
        assert_eq!(
            lines(take.clshim("show").args(flags)),
            expected,
            "{flags:?}"
        );
    };
    check(&["-f", "CLENQUEUE*, -*kernel"], &|it| {
        it.contains("clEnqueue") && !it.contains("Kernel(")
    });
    check(&["--function", "-clEnqueue*"], &|it| {
        !it.contains("clEnqueue")
    });
    check(&["--kernel", "sp*"], &|it| it.contains("\"spin\""));
    check(&["--object", "MEM#2"], &|it| it.contains("mem#2"));
    check(&["-k", "*;-scale"], &|it| it.contains("\"spin\""));
    check(&["-k", "-scale"], &|it| it.contains("\"spin\""));
    check(&["--object", "buffer#2"], &|it| it.contains("mem#2"));
    check(&["--thread", "T2"], &|it| it.contains(" t2 "));
    check(&["--errors"], &|it| it.contains("CL_INVALID"));
    check(&["--errors", "--last", "1"], &|it| {
        Some(it)
            == all
                .iter()
                .map(String::as_str)
                .rfind(|it| it.contains("CL_INVALID"))
    });
    let time = |line: &str| line.split(' ').next().unwrap().to_owned();
    let (from, to) = (time(&all[10]), time(&all[20]));
    let seconds = |text: &str| text.parse::<f64>().unwrap();
    check(&["--from", &from, "--to", &to], &|it| {
        (seconds(&from)..=seconds(&to)).contains(&seconds(&time(it)))
    });

    let slow = |it: &Value| it["duration_ns"].as_u64().unwrap() > 20_000;
    let mut expected = objects(take.clshim("show"));
    expected.retain(slow);
    assert!(!expected.is_empty());
    assert_eq!(
        objects(take.clshim("show").args(["--slower-than", "20 us"])),
        expected
    );

    let commands = lines(
        take.clshim("show")
            .args(["--commands", "-k", "spin", "-f", "clEnq*"]),
    );
    assert_eq!(
        commands
            .iter()
            .filter(|it| it.contains(" queue#1 ran spin, "))
            .count(),
        3
    );

    for (flag, value, advice) in [
        ("--function", "clFinnish", "did you mean clFinish?"),
        ("--object", "men#1", "did you mean mem?"),
        ("--kernel", "--errors", "needs a value"),
        ("--from", "soon", "such as 0.25"),
    ] {
        let refused = take.clshim("show").args([flag, value]).run();
        assert!(
            !refused.status.success() && refused.stderr.contains(advice),
            "{refused}"
        );
    }
}

#[test]
fn it_says_why_it_has_nothing_to_print() {
    let take = flushes(1);
    let none = take.clshim("show").args(["-k", "misspelt"]).succeed();
    assert_eq!(
        (&*none.stdout, &*none.stderr),
        ("", "clshim: no call passes the filters\n")
    );
    let untimed = take.clshim("show").arg("--commands").succeed();
    assert!(
        untimed.stderr.contains("record with --device-time"),
        "{untimed}"
    );
}

#[test]
fn json_has_one_object_for_each_call() {
    let take = Take::on_pocl("known");
    let (calls, recorded) = (objects(take.clshim("show")), take.recorded());
    assert_eq!(calls.len(), recorded.lines.len());
    let first = |name| calls.iter().find(|it| it["function"] == name).unwrap();
    let launch = first("clEnqueueNDRangeKernel");
    assert_eq!(launch["arguments"]["kernel"], "kernel#1 \"scale\"");
    assert_eq!(launch["arguments"]["global_work_size"], json!([128]));
    assert_eq!(launch["arguments"]["local_work_size"], Value::Null);
    assert_eq!(first("clCreateBuffer")["result"], "mem#1");
    assert_eq!(
        first("clCreateImage")["arguments"]["image_desc"]["image_width"],
        32
    );
    assert!(first("clGetDeviceInfo")["outputs"]["param_value"].is_string());
    let failed = calls.iter().find(|it| it["status"] == -49).unwrap();
    assert_eq!(failed["status_name"], "CL_INVALID_ARG_INDEX");

    let mut commands = objects(take.clshim("show").arg("--commands"));
    commands.retain(|it| it["command"].is_string());
    let times = Vec::from_iter(commands.iter().map(|it| it["ended_ns"].as_u64().unwrap()));
    assert_eq!(
        times,
        Vec::from_iter(recorded.commands.iter().map(|it| it.ended))
    );
}

#[test]
fn the_call_that_crashed_comes_last() {
    let take = Take::on_mock(
        Mock::icd("Alpha").fault("clFinish", "crash"),
        "clFinish(s.queue);",
    );
    let last = lines(take.clshim("show").arg("--errors"));
    assert!(
        matches!(&last[..], [only] if only.ends_with("clFinish(queue#1) = <unfinished>")),
        "{last:?}"
    );
    assert_eq!(
        objects(take.clshim("show")).last().unwrap()["finished"],
        false
    );
}

#[test]
fn processes_merge_in_time_order() {
    let client = C::text(
        r#"#include "client.h"
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
            session s = open_platform(0);
            for (int i = 0; i < 2; i++) {
                usleep(20000);
                if (!fork()) exit(clFlush(s.queue));
                wait(NULL);
                usleep(20000);
                CHECK(clFinish(s.queue));
            }
        }"#,
    );
    let take = Take::of(Run::new(client.program()).drivers([Mock::icd("Alpha").build()]));
    let alone = take.clshim("show").succeed();
    assert!(
        alone.stderr.contains("2 other processes recorded beside"),
        "{alone}"
    );

    take.run.write("notes.txt", "not a recording");
    let whole = Run::clshim()
        .arg("show")
        .arg(take.run.path(""))
        .arg(&take.file);
    let calls = objects(whole.clone().args(["-f", "clFlush,clFinish"]));
    let functions = Vec::from_iter(calls.iter().map(|it| &it["function"]));
    assert_eq!(functions, ["clFlush", "clFinish", "clFlush", "clFinish"]);
    let child = calls[0]["process"].to_string();
    let own = lines(whole.args(["--process", &child]));
    assert!(
        matches!(&own[..], [only] if only.contains(&format!(" p{child} t"))),
        "{own:?}"
    );
}

#[test]
fn a_truncated_or_damaged_file_gives_what_is_readable_and_says_so() {
    let take = flushes(60_000);
    let sound = fs::read(&take.file).unwrap();
    let mut damaged = sound.clone();
    damaged[sound.len() * 2 / 3..][..5000].fill(0xa5);
    for (bytes, word) in [
        (&sound[..sound.len() * 2 / 3], "truncated"),
        (&damaged, "damaged"),
    ] {
        fs::write(&take.file, bytes).unwrap();
        for words in READERS {
            let outcome = take.clshim(words[0]).args(&words[1..]).succeed();
            assert!(outcome.stderr.contains(word), "{outcome}");
        }
        let shown = lines(take.clshim("show").args(["-f", "clFlush"]));
        assert!(
            (10_000..60_000).contains(&shown.len()),
            "{word}: {}",
            shown.len()
        );
        assert!(!shown.iter().any(|line| line.contains("unfinished")));
    }
}

#[test]
fn other_files_get_a_clear_error_and_no_output() {
    let sound = fs::read(flushes(1).file).unwrap();
    let mut newer = sound.clone();
    newer[8] = 99;
    let files: [(&[u8], _); 4] = [
        (
            b"0.1 t1 clFinish(queue#1) = CL_SUCCESS",
            "not a clshim recording",
        ),
        (b"", "the file is empty"),
        (&newer, "format version 99"),
        (&sound[..500], "truncated"),
    ];
    for words in READERS {
        let run = Run::clshim().args(words).arg("file");
        let fails_with = |problem| {
            let outcome = run.run();
            assert_eq!((outcome.status.code(), &*outcome.stdout), (Some(1), ""));
            assert!(
                outcome.stderr.starts_with("clshim: file: ") && outcome.stderr.contains(problem),
                "{outcome}"
            );
            assert!(!run.path("out").exists());
        };
        fails_with("No such file");
        fs::create_dir(run.path("file")).unwrap();
        fails_with("no recording");
        fs::remove_dir(run.path("file")).unwrap();
        for (bytes, problem) in files {
            run.write("file", bytes);
            fails_with(problem);
        }
    }
}

#[test]
fn no_output_replaces_a_recording() {
    let take = flushes(1);
    let before = fs::read(&take.file).unwrap();
    for (command, flag) in [("export", "-o"), ("report", "--html")] {
        let refused = take.clshim(command).arg(flag).arg(&take.file).run();
        assert!(
            !refused.status.success() && refused.stderr.contains("is a recording"),
            "{refused}"
        );
        let full = take.clshim(command).args([flag, "/dev/full"]).run();
        assert!(
            !full.status.success() && full.stderr.contains("can't write /dev/full"),
            "{full}"
        );
    }
    assert_eq!(fs::read(&take.file).unwrap(), before);
}

#[test]
fn a_reader_that_leaves_early_is_no_failure() {
    let run = workloads()
        .arg("wasteful")
        .drivers([Mock::icd("Alpha").build()]);
    let take = Take::of(run);
    let script = "set -o pipefail; \"$0\" show --json \"$1\" | head -c 1";
    let piped = Run::new("bash")
        .args(["-c", script])
        .arg(clshim_testkit::paths::command());
    let outcome = piped.arg(&take.file).succeed();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("{", ""));
}
