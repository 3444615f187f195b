//! `CLSHIM_BUILD_OPTIONS`, `CLSHIM_DUMP` and `CLSHIM_REPLACE`.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};

use clshim_testkit::{C, Mock, Run, drivers};

const SOURCE: &str = "#warning mind the gap\n#ifndef VALUE\n#define VALUE 1\n#endif\n\
                      kernel void answer(global int *out) { *out = VALUE; }\n";

/// Builds `source` with `options`, and prints what its kernel `answer` writes.
fn client(source: &str, options: &str) -> Run {
    Run::new(C::client("answer").program()).args([source, options])
}

fn on_pocl(source: &str, options: &str) -> Run {
    client(source, options).named_drivers([drivers::pocl()])
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    files
        .filter(|file| file.extension().unwrap() == extension)
        .collect()
}

fn only_text(folder: &Path, extension: &str) -> String {
    let [file] = &files(folder, extension)[..] else {
        panic!("{} has not one .{extension} file", folder.display());
    };
    fs::read_to_string(file).unwrap()
}

#[test]
fn options_come_after_the_programs_own() {
    for (own, extra) in [("", "-DVALUE=7"), ("-DVALUE=2", " -DVALUE=7 ")] {
        let run = on_pocl(SOURCE, own).env("CLSHIM_BUILD_OPTIONS", extra);
        assert_eq!(run.succeed().stdout, "7\n");
    }
}

#[test]
fn options_reach_a_separate_compile_but_not_the_link() {
    let run = on_pocl(SOURCE, "").env("LINK", "1");
    let run = run.env("CLSHIM_BUILD_OPTIONS", "-DVALUE=7");
    assert_eq!(run.succeed().stdout, "7\n");
}

#[test]
fn a_dump_has_the_source_and_each_builds_options_and_log() {
    let run = on_pocl(SOURCE, "-DA").env("CLSHIM_DUMP", "deep/dump");
    let (folder, run) = (
        run.path("deep/dump"),
        run.env("CLSHIM_BUILD_OPTIONS", "-DB"),
    );
    run.succeed();
    assert_eq!(only_text(&folder, "cl"), SOURCE);
    assert_eq!(only_text(&folder, "options"), "-DA -DB\n");
    assert!(only_text(&folder, "log").contains("mind the gap"));
    // Users keep edited files under these names, so they must not change.
    assert!(folder.join("answer-667164ae529e9d1d.cl").exists());

    run.clone().env("CLSHIM_BUILD_OPTIONS", "-DC").succeed();
    let counts = ["cl", "options", "log"].map(|it| files(&folder, it).len());
    assert_eq!(counts, [1, 2, 2]);
}

#[test]
fn a_dump_has_the_log_of_a_failed_build() {
    let run = on_pocl("kernel void answer() { oops; }", "").env("CLSHIM_DUMP", "on");
    let outcome = run.run();
    assert!(!outcome.status.success());
    assert!(outcome.stderr.contains(".cache/clshim/dump"), "{outcome}");
    assert!(only_text(&run.path(".cache/clshim/dump"), "log").contains("oops"));
}

#[test]
fn a_dump_outlives_a_compiler_that_crashes() {
    let driver = Mock::icd("Alpha").fault("clBuildProgram", "crash").build();
    let run = client(SOURCE, "-DA").named_drivers([driver]);
    let run = run.env("CLSHIM_DUMP", "dump");
    assert_eq!(run.run().status.signal(), Some(11));
    assert_eq!(only_text(&run.path("dump"), "cl"), SOURCE);
    assert_eq!(only_text(&run.path("dump"), "options"), "-DA\n");
}

#[test]
fn an_edited_file_is_built_instead_and_never_overwritten() {
    let settings = [("CLSHIM_DUMP", "work"), ("CLSHIM_REPLACE", "work")];
    let run = on_pocl(SOURCE, "").envs(&settings);
    let unedited = run.succeed();
    assert_eq!(unedited.stdout, "1\n");
    assert!(!unedited.stderr.contains("clshim"), "{unedited}");

    let file = files(&run.path("work"), "cl").remove(0);
    let edited = SOURCE.replace("= VALUE", "= 42");
    fs::write(&file, &edited).unwrap();
    for run in [run.clone(), run.clone().env("CLSHIM_CACHE", "on")] {
        let outcome = run.succeed();
        assert_eq!(outcome.stdout, "42\n");
        let notice = format!("building {} instead", file.display());
        assert!(outcome.stderr.contains(&notice), "{outcome}");
    }
    assert_eq!(run.clone().unset("CLSHIM_REPLACE").succeed().stdout, "1\n");
    assert_eq!(only_text(&run.path("work"), "cl"), edited);
}

#[test]
fn a_bad_folder_is_named_and_the_program_runs_on() {
    for (setting, message) in [
        ("CLSHIM_DUMP", "CLSHIM_DUMP is off: can't write"),
        ("CLSHIM_REPLACE", "CLSHIM_REPLACE: can't read"),
    ] {
        let run = on_pocl(SOURCE, "").env(setting, "file/below");
        run.write("file", "");
        let outcome = run.succeed();
        assert_eq!(outcome.stdout, "1\n");
        assert_eq!(outcome.stderr.matches(message).count(), 1, "{outcome}");
    }
}
