//! Third-party programs give the stock loader's results cold, warm and with every entry damaged.

use clshim_testkit::Way;
use clshim_testkit::real::Program;

use crate::{change_file, files, flip_a_bit};

fn assert_unchanged(program: Program) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("cache");
    let settings = [
        ("CLSHIM_CACHE", folder.to_str().unwrap()),
        ("CLSHIM_LOG", "info"),
    ];
    let log = || -> String {
        let outcomes = program.assert_unchanged(Way::LibraryPath, &settings);
        outcomes.into_iter().map(|it| it.trace).collect()
    };
    let (cold, entries) = (log(), files(&folder));
    assert!(!entries.is_empty(), "{cold}");
    let warm = log();
    assert!(warm.matches("cache hit").count() >= entries.len(), "{warm}");
    for entry in &entries {
        change_file(entry, |it| flip_a_bit(it));
    }
    let damaged = log();
    assert_eq!(
        damaged.matches("damaged").count(),
        entries.len(),
        "{damaged}"
    );
}

#[test]
fn piglit() {
    assert_unchanged(Program::Piglit);
}

#[test]
fn pyopencl() {
    assert_unchanged(Program::Pyopencl);
}

#[test]
fn opencv() {
    assert_unchanged(Program::OpenCv);
}

#[test]
fn ffmpeg() {
    assert_unchanged(Program::Ffmpeg);
}
