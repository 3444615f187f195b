//! Exit, unloading, and `fork`.

use clshim_testkit::{C, Mock, Run, Way, paths};

fn driver() -> [std::path::PathBuf; 1] {
    [Mock::icd2("Beta").build()]
}

#[test]
fn objects_can_be_released_while_the_process_exits() {
    let plugin = C::file("tests/c/late_plugin.c").library();
    let client = C::client("late_release").flag(plugin.to_str().unwrap());
    let run = Run::new(client.program()).drivers(driver()).log_mocks();
    for way in [Way::LibraryPath, Way::Preload] {
        let run = run.clone().way(way);
        assert_eq!(
            run.succeed()
                .stdout
                .matches("[Beta] clReleaseMemObject")
                .count(),
            6
        );
        assert_eq!(run.traced().succeed().calls("clReleaseMemObject").len(), 6);
    }
}

fn reloading() -> String {
    C::client("reload")
        .unlinked()
        .program()
        .display()
        .to_string()
}

#[test]
fn closing_the_library_unloads_neither_it_nor_the_driver() {
    let outcome = Run::new(reloading())
        .arg("100")
        .drivers(driver())
        .log_mocks()
        .traced()
        .succeed();
    assert_eq!(
        outcome.stdout.matches("[Beta] loaded").count(),
        1,
        "{outcome}"
    );
    assert!(
        outcome.stdout.ends_with("done\n[Beta] unloaded\n"),
        "{outcome}"
    );
    assert_eq!(outcome.calls("clGetPlatformInfo").len(), 100);
}

#[test]
fn nothing_leaks_or_grows_with_repeated_loads() {
    let in_use = |loads: &str| {
        let run = Run::new("valgrind").args([
            "--leak-check=full",
            "--errors-for-leak-kinds=definite,indirect",
        ]);
        let outcome = run
            .args(["--error-exitcode=1", &reloading(), loads])
            .drivers(driver())
            .traced()
            .succeed();
        let line = outcome
            .stderr
            .lines()
            .find_map(|line| line.split_once("in use at exit: "));
        line.unwrap_or_else(|| panic!("{outcome}"))
            .1
            .split_once(" in ")
            .unwrap()
            .1
            .to_owned()
    };
    assert_eq!(in_use("2"), in_use("50"));
}

#[test]
fn a_child_forked_while_other_threads_make_calls_works() {
    let outcome = Run::new(C::client("fork_under_load").program())
        .drivers(driver())
        .traced()
        .succeed();
    assert_eq!(outcome.calls("clFinish").len(), 40, "{outcome}");
}

#[test]
fn a_program_linked_to_the_shim_runs_on_the_stock_loader() {
    let run = Run::new(C::client("platforms").linked_to_shim().program())
        .drivers([Mock::icd("Alpha").build()]);
    let outcome = run
        .way(Way::Stock)
        .env("LD_PRELOAD", paths::stock_loader())
        .succeed();
    assert_eq!((outcome.platforms(), &*outcome.stderr), (vec!["Alpha"], ""));
}
