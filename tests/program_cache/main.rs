//! `CLSHIM_CACHE` and `clshim cache`.

mod folder;
mod key;
mod real_programs;
mod saving;
mod transparency;

use std::fs;
use std::path::{Path, PathBuf};

use clshim_testkit::{C, Mock, Outcome, Run};

const SOURCE: &str = "kernel void answer(global int *out) { *out = 1; }";

/// For a client: `s` and a built `program`, from the source and options in its arguments.
const BUILD: &str = r#"
    session s = open_platform(0);
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, (const char **)&argv[1], NULL);
    CHECK(clBuildProgram(program, 0, NULL, argv[2], NULL, NULL));
"#;

fn mock() -> Mock {
    Mock::icd("Alpha").with_compiler()
}

/// With the cache on, in the folder `cache`.
fn cached(client: C) -> Run {
    let run = Run::new(client.program()).named_drivers([mock().build()]);
    let settings = [("CLSHIM_CACHE", "cache"), ("CLSHIM_LOG", "info")];
    run.envs(&settings).capture_output()
}

/// Builds and runs this source, and prints its result.
fn answer(source: &str, options: &str) -> Run {
    cached(C::client("answer")).args([source, options])
}

/// The kind of each line that the cache logged, such as `"miss save"`.
fn events(outcome: &Outcome) -> String {
    let lines = outcome.trace.lines();
    let events = lines.filter_map(|line| line.strip_prefix("clshim: info: cache "));
    let kinds: Vec<_> = events.filter_map(|it| it.split(' ').next()).collect();
    kinds.join(" ")
}

#[track_caller]
fn expect(run: &Run, expected: &str) -> Outcome {
    let outcome = run.succeed();
    let mut events = events(&outcome);
    // On a busy machine any load may be slow.
    if !expected.contains("note") {
        events = events.replace("hit note", "hit");
    }
    assert_eq!(events, expected, "{outcome}");
    outcome
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let mut files: Vec<_> = files.collect();
    files.sort();
    files
}

fn change_file(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

fn flip_a_bit(bytes: &mut [u8]) {
    bytes[bytes.len() * 3 / 4] ^= 1;
}
