//! `clshim.exe`.

use clshim_testkit::{Mock, Run, Way, drivers};
use serde_json::Value;

use crate::{Windows, both, dos_path, with_wines_loader};

pub fn clshim(windows: &Windows) -> Run {
    let program = windows.target.library().with_file_name("clshim.exe");
    let run = Run::new(program).target(&windows.target).way(Way::Stock);
    run.env("LC_ALL", "C.UTF-8")
}

#[test]
fn the_doctor_tests_each_device_and_survives_a_crash() {
    for windows in both() {
        let crashing = Mock::icd("Crash").fault("clGetPlatformIDs", "crash");
        let drivers = [crashing, Mock::icd("A")].map(|mock| dos_path(windows.driver(mock)));
        let outcome = clshim(windows)
            .args(["doctor", "--json"])
            .named_drivers(&drivers)
            .run();
        let findings: Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert_eq!(
            findings["candidates"][0]["library"], drivers[0],
            "{outcome}"
        );
        assert_eq!(findings["candidates"][0]["fate"], "crashed", "{outcome}");
        assert_eq!(findings["platforms"][0]["library"], drivers[1], "{outcome}");
        assert_eq!(
            findings["platforms"][0]["devices"][0]["name"], "A-G0",
            "{outcome}"
        );
    }
}

#[test]
fn the_doctor_runs_its_kernel_on_pocl() {
    let windows = with_wines_loader();
    let run = clshim(&windows).drivers([drivers::pocl()]);
    let outcome = run.arg("doctor").succeed();
    for text in [r"system32\OpenCL.dll (probed)", "test kernel: passed"] {
        assert!(outcome.stdout.contains(text), "{outcome}");
    }
}

#[test]
fn the_doctor_says_what_to_install() {
    for windows in both() {
        let outcome = clshim(windows).arg("doctor").run();
        assert_eq!(outcome.status.code(), Some(1), "{outcome}");
        assert!(outcome.stdout.contains("graphics driver"), "{outcome}");
    }
}
