//! How the library reads its settings, and what it does without any.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use clshim_testkit::{C, Mock, Run};

fn listing() -> Run {
    Run::new(C::client("platforms").program()).drivers([Mock::icd2("Beta").build()])
}

#[test]
fn with_nothing_set_the_process_is_left_as_it_was() {
    let run = Run::new(C::client("untouched").program())
        .drivers(["/nowhere/libgone.so".into(), Mock::icd2("Beta").build()]);
    let outcome = run.clone().env("RUST_LOG", "trace").succeed();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("", ""));
    assert_eq!(fs::read_dir(run.path("")).unwrap().count(), 0);
}

#[test]
fn tracing_leaves_the_process_as_it_was_too() {
    let run = Run::new(C::client("untouched").program()).drivers([Mock::icd2("Beta").build()]);
    assert_eq!(run.clone().traced().succeed().calls("clFinish").len(), 1);
    run.envs(&[("CLSHIM_TRACE", "on"), ("CLSHIM_OUTPUT", "/dev/full")])
        .succeed();
}

#[test]
fn switches_take_every_spelling() {
    for (value, on) in ["1", "true", " YES\r", "On"]
        .map(|it| (it, true))
        .into_iter()
        .chain(["0", "False", "no ", "OFF", "", " "].map(|it| (it, false)))
    {
        let outcome = listing().env("CLSHIM_TRACE", value).succeed();
        assert_eq!(outcome.platforms(), ["Beta"]);
        assert_eq!(
            outcome.stderr.contains("clGetPlatformIDs("),
            on,
            "{outcome}"
        );
        assert_eq!(outcome.stderr.is_empty(), !on, "{outcome}");
    }
}

#[test]
fn a_mistake_gives_one_line_with_the_nearest_valid_form() {
    for (name, value, suggestion) in [
        ("CLSHIM_TARCE", "1", "CLSHIM_TRACE"),
        ("CLSHIM_DEVICES", "gpu", "CLSHIM_DEVICE"),
        ("CLSHIM_LOG", "inof", "info"),
        ("CLSHIM_ERRORS", "explian", "explain"),
        ("CLSHIM_ERRORS", "two\nlines\x1b[2J", "explain"),
        ("CLSHIM_TRACE", "clFinnish", "clFinish"),
    ] {
        let outcome = listing().env(name, value).succeed();
        assert_eq!(outcome.platforms(), ["Beta"]);
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
        assert!(
            outcome.stderr.contains(name) && outcome.stderr.contains(suggestion),
            "{outcome}"
        );
        assert!(!outcome.stderr.contains('\x1b'), "{outcome}");
    }
}

#[test]
fn one_mistake_spoils_no_other_setting() {
    let run = listing()
        .traced()
        .env("CLSHIM_CHECK", "maybe")
        .env(OsStr::from_bytes(b"OTHER\xff"), OsStr::from_bytes(b"\xff"));
    let outcome = run.succeed();
    assert_eq!(outcome.calls("clGetPlatformIDs").len(), 2, "{outcome}");
    assert!(outcome.trace.contains("CLSHIM_CHECK"), "{outcome}");
}

#[test]
fn settings_are_read_once_at_the_first_call() {
    let client = C::main(
        r#"setenv("CLSHIM_TRACE", "clFinish", 1);
        session s = open_platform(0);
        setenv("CLSHIM_TRACE", "off", 1);
        CHECK(clFinish(s.queue));"#,
    );
    let outcome = Run::new(client.program())
        .drivers([Mock::icd2("Beta").build()])
        .capture_output()
        .succeed();
    assert_eq!(outcome.calls("clFinish").len(), 1, "{outcome}");
}

#[test]
fn loading_the_library_does_nothing() {
    let run = Run::new("true")
        .way(clshim_testkit::Way::Preload)
        .drivers([Mock::icd2("Beta").build()])
        .log_mocks();
    let outcome = run
        .clone()
        .envs(&[
            ("CLSHIM_TARCE", "1"),
            ("CLSHIM_TRACE", "1"),
            ("CLSHIM_OUTPUT", "trace"),
        ])
        .succeed();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("", ""));
    assert!(!run.path("trace").exists());
}

#[test]
fn output_is_appended_to_a_file_that_may_name_the_process() {
    let client = C::main(r#"int getpid(void); open_platform(0); printf("%d", getpid());"#);
    let run = Run::new(client.program())
        .drivers([Mock::icd2("Beta").build()])
        .env("CLSHIM_TRACE", "clCreateContext");
    let process = run
        .clone()
        .env("CLSHIM_OUTPUT", "my trace.%p.txt")
        .succeed()
        .stdout;
    assert_eq!(
        fs::read_to_string(run.path(format!("my trace.{process}.txt")))
            .unwrap()
            .lines()
            .count(),
        1
    );

    let file = run.write(OsStr::from_bytes(b"caf\xe9"), "earlier\n");
    run.clone().env("CLSHIM_OUTPUT", &file).succeed();
    let text = fs::read_to_string(file).unwrap();
    assert!(
        text.starts_with("earlier\n") && text.contains("clCreateContext("),
        "{text}"
    );
}
