//! Programs give what they give on the stock loader, with the features on together.

use std::env;
use std::path::Path;
use std::time::Duration;

use clshim_testkit::modes::{self, Settings};
use clshim_testkit::real::Program;
use clshim_testkit::{C, Outcome, Run, Way, drivers};

fn compare(driver: &Path, programs: &[Program], settings: Settings) {
    for program in programs {
        let outcomes = program.assert_unchanged_on(driver, Way::LibraryPath, settings);
        let passed = outcomes.iter().filter(|it| it.status.success()).count();
        println!("  {program:?}: {passed} of {} succeed", outcomes.len());
        // Failing alike would also be the result with no driver at all.
        let has_passes = outcomes.iter().any(|it| it.stdout.contains("\"pass\""));
        assert!(has_passes || *program != Program::Piglit);
        for outcome in outcomes {
            assert!(!outcome.trace.contains("internal error"), "{outcome}");
            let is_seen = !outcome.calls("clGetPlatformIDs").is_empty();
            assert!(is_seen || !settings.contains(&("CLSHIM_TRACE", "1")));
        }
    }
}

#[test]
fn all_features_on_pocl() {
    compare(&drivers::pocl(), &Program::ALL, modes::ALL);
}

#[test]
fn all_features_on_rusticl() {
    let programs = [Program::Clinfo, Program::Piglit];
    compare(&drivers::rusticl(), &programs, modes::ALL);
}

fn in_callbacks(scene: &str, driver: &Path) -> Outcome {
    let run = Run::new(C::client("in_callbacks").program()).arg(scene);
    let run = run.named_drivers([driver]).envs(modes::ALL);
    let run = run.env("RUSTICL_ENABLE", "llvmpipe");
    let run = run.env("CLSHIM_LOG", "info").capture_output();
    let outcome = run.timeout(Duration::from_secs(60)).succeed();
    for report in ["leaked", "refused", "failed"] {
        assert!(!outcome.trace.contains(report), "{outcome}");
    }
    outcome
}

#[test]
fn a_callback_may_release_what_its_command_used() {
    for driver in [drivers::pocl(), drivers::rusticl()] {
        for scene in ["releases", "releases_all"] {
            let outcome = in_callbacks(scene, &driver);
            assert_eq!(outcome.calls("clReleaseKernel").len(), 1);
        }
    }
}

#[test]
fn a_callback_may_wait_for_a_thread_that_releases_objects() {
    for driver in [drivers::pocl(), drivers::rusticl()] {
        let outcome = in_callbacks("mutex", &driver);
        assert!(outcome.trace.contains("cache save"), "{outcome}");
    }
}

#[test]
fn a_context_is_destroyed_though_its_program_was_not_yet_saved() {
    let outcome = in_callbacks("context", &drivers::pocl());
    assert!(outcome.trace.contains("cache skip"), "{outcome}");
}

#[test]
fn a_links_callback_may_release_the_new_program() {
    let outcome = in_callbacks("link", &drivers::pocl());
    assert_eq!(outcome.calls("clLinkProgram").len(), 3);
}

#[test]
#[ignore = "takes minutes, and needs the path of an ICD in SHIM_TEST_DRIVER"]
fn each_feature_on_a_named_driver() {
    let driver = env::var_os("SHIM_TEST_DRIVER").expect("SHIM_TEST_DRIVER names an ICD");
    for settings in modes::EACH {
        println!("{settings:?}");
        compare(driver.as_ref(), &Program::ALL, settings);
    }
}
