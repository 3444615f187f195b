//! Every way in which a program reaches OpenCL, and the folder of links that catches them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clshim_testkit::{C, Mock, Outcome, Run, Way, drivers, paths, real};

use crate::{NEVER_CALLED, clshim_run, linked, opening, traced};

fn system_loader() -> PathBuf {
    let found = paths::tool_output(Command::new("cc").arg("-print-file-name=libOpenCL.so.1"));
    fs::canonicalize(found.trim()).unwrap()
}

#[track_caller]
fn assert_seen_once(outcome: &Outcome) {
    assert_eq!(outcome.calls("clFinish").len(), 1, "{outcome}");
    assert_eq!(outcome.calls("clCreateContext").len(), 1, "{outcome}");
    assert_eq!(
        outcome.stdout.matches("[Alpha] clFinish").count(),
        1,
        "{outcome}"
    );
    assert_eq!(outcome.stderr, "", "{outcome}");
}

#[track_caller]
fn assert_catches_every_way(run: &Run) {
    let folder = system_loader().parent().unwrap().display().to_string();
    let with_rpath = linked().flag(format!("-Wl,--disable-new-dtags,-rpath,{folder}"));
    for program in [linked().program(), with_rpath.program()] {
        assert_seen_once(&run.clone().arg(program).succeed());
    }
    for library in [
        "libOpenCL.so".into(),
        "libOpenCL.so.1".into(),
        system_loader(),
    ] {
        assert_seen_once(&run.clone().arg(opening()).arg(library).succeed());
    }
}

/// The command and a library, copied to these places below the working folder.
fn installed(run: &Run, command: &str, library: &str) -> PathBuf {
    run.write(library, fs::read(paths::library()).unwrap());
    fs::create_dir_all(run.path(command).parent().unwrap()).unwrap();
    // Written by another process: one that our other threads' children had inherited would be busy.
    paths::tool_output(
        Command::new("cp")
            .arg(paths::command())
            .arg(run.path(command)),
    );
    run.path(command)
}

#[test]
fn each_way_in_is_seen_exactly_once() {
    assert_catches_every_way(&traced());
}

#[test]
fn a_private_copy_of_the_loader_is_caught() {
    let run = traced();
    let copy = run.write(
        "wheel/libOpenCL-1a2b.so.1",
        fs::read(system_loader()).unwrap(),
    );
    assert_seen_once(&run.arg(opening()).arg(copy).succeed());
}

#[test]
fn real_programs_are_caught() {
    for program in [
        real::Program::Clinfo,
        real::Program::Pyopencl,
        real::Program::OpenCv,
    ] {
        let run = program
            .runs()
            .remove(0)
            .way(Way::Stock)
            .drivers([drivers::pocl()])
            .capture_output();
        let plain = run.command();
        let mut behind = traced().args([plain.get_program()]).args(plain.get_args());
        for (name, value) in plain
            .get_envs()
            .filter(|(name, _)| *name != "CLSHIM_OUTPUT")
        {
            behind = behind.env(name, value.unwrap());
        }
        let outcome = behind.succeed();
        assert!(!outcome.calls("clGetDeviceInfo").is_empty(), "{outcome}");
        assert!(!outcome.stderr.contains(NEVER_CALLED), "{outcome}");
    }
}

#[test]
fn spaces_and_colons_in_paths_do_no_harm() {
    let run = Run::new("env")
        .way(Way::Stock)
        .drivers([Mock::icd("Alpha").build()]);
    let command = installed(
        &run,
        "a b:c;$LIB/bin/clshim",
        "a b:c;$LIB/lib/clshim/libOpenCL.so",
    );
    let run = run.clone().env("XDG_CACHE_HOME", run.path("my: cache"));
    let run = run.log_mocks().capture_output().arg(command);
    assert_catches_every_way(&run.args(["run", "--trace", "--"]));
}

#[test]
fn a_stock_loader_beside_the_command_is_passed_over() {
    let run = clshim_run(&[]);
    let command = installed(&run, "sdk/bin/clshim", "sdk/lib/libOpenCL.so");
    run.write("sdk/bin/libOpenCL.so", fs::read(system_loader()).unwrap());
    let library = run.path("sdk/lib/libOpenCL.so");
    let outcome = run
        .arg(command)
        .args(["run", "--", "printenv", "LD_PRELOAD"])
        .succeed();
    assert_eq!(Path::new(outcome.stdout.trim()), library);
}

#[test]
fn nested_runs_see_each_call_once_and_both_hear_of_it() {
    let outer = traced();
    for inner in [
        paths::command(),
        installed(&outer, "other/clshim", "other/libOpenCL.so"),
    ] {
        assert_catches_every_way(&outer.clone().arg(inner).args(["run", "--"]));
    }
}

#[test]
fn the_users_own_lists_are_kept() {
    let layer = Mock::layer("Mine").library();
    let preloaded = C::text("int nothing;").named("preloaded").library();
    let run = traced()
        .env("OPENCL_LAYERS", &layer)
        .env("LD_PRELOAD", &preloaded)
        .env("LD_LIBRARY_PATH", "/one:/two");
    let lists = run
        .clone()
        .args(["printenv", "OPENCL_LAYERS", "LD_PRELOAD", "LD_LIBRARY_PATH"])
        .succeed();
    let lists: Vec<_> = lists.stdout.lines().collect();
    assert!(
        lists[0].starts_with(&format!("{}:", layer.display())),
        "{lists:?}"
    );
    assert!(
        lists[1].starts_with(&format!("{}:", preloaded.display())),
        "{lists:?}"
    );
    assert!(lists[2].ends_with(":/one:/two"), "{lists:?}");

    for library in ["libOpenCL.so".into(), system_loader()] {
        let outcome = run.clone().arg(opening()).arg(library).succeed();
        assert_seen_once(&outcome);
        assert_eq!(
            outcome.stdout.matches("[Mine] clFinish").count(),
            1,
            "{outcome}"
        );
    }
}

#[test]
fn an_empty_library_path_does_not_gain_the_working_directory() {
    let run = clshim_run(&[]).env("LD_LIBRARY_PATH", "");
    let outcome = run.args(["printenv", "LD_LIBRARY_PATH"]).succeed();
    assert!(!outcome.stdout.contains(':'), "{outcome}");
}

#[test]
fn a_program_with_address_sanitizer_starts() {
    let program = linked().flag("-fsanitize=address").program();
    let run = traced().env("ASAN_OPTIONS", "detect_leaks=0");
    // Some kernels randomise more address bits than older sanitizers allow for.
    assert_seen_once(&run.args(["setarch", "-R"]).arg(program).succeed());
}

#[test]
fn runs_leave_nothing_but_one_folder_of_links() {
    let run = clshim_run(&[]);
    let run = run.clone().env("TMPDIR", run.path(""));
    let files = || {
        paths::tool_output(
            Command::new("find")
                .arg(run.path(""))
                .args(["!", "-type", "d"]),
        )
    };
    let gone = installed(&run, "gone/clshim", "gone/libOpenCL.so");
    let alone = Run::new(gone).way(Way::Stock).env("HOME", run.path(""));
    alone.args(["run", "--", "true"]).succeed();
    fs::remove_dir_all(run.path("gone")).unwrap();

    for program in [linked().program().as_os_str(), OsStr::new("true")] {
        run.clone().arg(program).succeed();
        assert_eq!(files().lines().count(), 2, "{}", files());
    }
}

#[test]
fn a_folder_that_others_can_write_to_is_not_used() {
    let run = clshim_run(&[]);
    let shared = run.path("shared/clshim");
    paths::tool_output(Command::new("mkdir").args(["-p", "-m", "777"]).arg(&shared));
    let run = run.clone().env("XDG_CACHE_HOME", run.path("shared"));
    let outcome = run.clone().args(["printenv", "LD_LIBRARY_PATH"]).succeed();
    assert!(
        Path::new(&outcome.stdout).starts_with(run.path(".cache/clshim")),
        "{outcome}"
    );
}
