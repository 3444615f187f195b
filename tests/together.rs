//! Third-party programs give what they give on the stock loader, with the features on together.

use std::env;
use std::path::Path;

use clshim_testkit::modes::{self, Settings};
use clshim_testkit::real::Program;
use clshim_testkit::{Way, drivers};

fn compare(driver: &Path, programs: &[Program], settings: Settings) {
    for program in programs {
        for outcome in program.assert_unchanged_on(driver, Way::LibraryPath, settings) {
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

#[test]
#[ignore = "takes minutes, and needs the path of an ICD in SHIM_TEST_DRIVER"]
fn each_feature_on_a_named_driver() {
    let driver = env::var_os("SHIM_TEST_DRIVER").expect("SHIM_TEST_DRIVER names an ICD");
    for settings in modes::EACH {
        println!("{settings:?}");
        compare(driver.as_ref(), &Program::ALL, settings);
    }
}
