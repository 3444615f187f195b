//! `clshim doctor`, on PoCL and on mock drivers that fail in each way.

use std::fs;
use std::path::{Path, PathBuf};

use clshim_testkit::{C, Mock, Run, drivers};
use serde_json::{Value, json};

fn doctor() -> Run {
    Run::clshim().arg("doctor")
}

/// The exit status and the findings.
fn examine(run: &Run) -> (i32, Value) {
    let outcome = run.clone().arg("--json").run();
    let findings = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome}"));
    assert_eq!(outcome.stderr, "");
    (outcome.status.code().unwrap(), findings)
}

#[track_caller]
fn entry<'a>(findings: &'a Value, list: &str, library: &Path) -> &'a Value {
    let mut entries = findings[list].as_array().unwrap().iter();
    let found = entries.find(|it| it["library"] == library.to_str().unwrap());
    found.unwrap_or_else(|| {
        panic!(
            "{} is not among the {list}: {findings:#}",
            library.display()
        )
    })
}

#[track_caller]
fn assert_mentions(value: &Value, text: &str) {
    assert!(value.to_string().contains(text), "no {text:?} in {value:#}");
}

/// A library that does nothing but run these statements, when it is loaded or unloaded.
fn library_with(when: &str, statements: &str) -> PathBuf {
    let includes = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>";
    C::text(format!(
        "{includes}\n__attribute__(({when})) static void hook(void) {{ {statements} }}"
    ))
    .library()
}

#[test]
fn a_working_driver_passes() {
    let run = doctor()
        .drivers([drivers::pocl()])
        .args(["--timeout", "100"]);
    let (status, findings) = examine(&run);
    assert_eq!(status, 0, "{findings:#}");
    assert_eq!(
        entry(&findings, "candidates", &drivers::pocl())["fate"],
        "taken"
    );
    let platform = entry(&findings, "platforms", &drivers::pocl());
    assert_eq!(platform["name"], "Portable Computing Language");
    assert_eq!(platform["clml_versions"], Value::Null);
    assert_eq!(platform["devices"][0]["type"], "CPU");
    assert_eq!(platform["devices"][0]["test_passed"], true);

    let text = run.succeed().stdout;
    for part in [
        "taken",
        "Platform 0: Portable Computing Language",
        "test kernel: passed",
        "clshim run --trace",
    ] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_driver_that_crashes_does_not_hide_one_that_works() {
    let bad = Mock::icd("Bad").fault("clGetPlatformIDs", "crash").build();
    let run = doctor()
        .drivers([&bad, &drivers::pocl()])
        .args(["--timeout", "100"]);
    let (status, findings) = examine(&run);
    assert_eq!(status, 3, "{findings:#}");
    assert_eq!(findings["platforms"][0]["devices"][0]["test_passed"], true);
    assert_mentions(&findings["advice"], bad.to_str().unwrap());
    assert_mentions(&findings["advice"], "0.icd");
}

#[test]
fn with_no_driver_it_says_what_to_do() {
    let (status, findings) = examine(&doctor());
    assert_eq!((status, &findings["platforms"]), (1, &json!([])));
    assert_mentions(&findings["advice"], "Install a driver");
    assert_mentions(&findings["advice"], "OCL_ICD_VENDORS limits");
}

#[test]
fn each_refusal_has_its_own_reason() {
    let missing = PathBuf::from("/missing/libGone.so");
    let empty = Mock::icd("Empty").platforms(0).build();
    let good = Mock::icd("Good").devices("GC").build();
    let (_, findings) = examine(&doctor().drivers([&missing, &empty, &good]));
    for (library, reason) in [(&missing, "No such file"), (&empty, "platform")] {
        let candidate = entry(&findings, "candidates", library);
        assert_eq!(candidate["fate"], "refused");
        assert_mentions(&candidate["reason"], reason);
        assert_mentions(&candidate["source"], ".icd");
    }
    assert_eq!(findings["platforms"][0]["devices"][1]["name"], "Good-C1");
}

#[test]
fn drivers_that_stop_the_search_are_named() {
    let faulty = |name, function, effect| Mock::icd(name).fault(function, effect).build();
    let culprits = [
        (
            library_with("constructor", r#"fputs("no firmware\n", stderr); abort();"#),
            "crashed",
            "SIGABRT",
        ),
        (
            library_with("constructor", "_exit(0);"),
            "crashed",
            "exit status: 0",
        ),
        (library_with("destructor", "abort();"), "crashed", "at exit"),
        (
            faulty("Listing", "clGetPlatformIDs", "crash"),
            "crashed",
            "signal",
        ),
        (
            faulty("Sorting", "clGetDeviceIDs", "crash"),
            "crashed",
            "signal",
        ),
    ];
    let good = Mock::icd("Good").build();
    let libraries = culprits.iter().map(|(library, ..)| library).chain([&good]);
    let (_, findings) = examine(&doctor().drivers(libraries));
    for (library, fate, reason) in &culprits {
        let candidate = entry(&findings, "candidates", library);
        assert_eq!(candidate["fate"], *fate, "{findings:#}");
        assert_mentions(&candidate["reason"], reason);
    }
    assert_eq!(
        entry(&findings, "candidates", &culprits[0].0)["output"],
        json!(["no firmware"])
    );
    assert_eq!(
        entry(&findings, "platforms", &good)["devices"][0]["name"],
        "Good-G0"
    );
    assert_eq!(findings["failure"], Value::Null);
}

#[test]
fn a_layer_that_crashes_is_named() {
    let layer = library_with("constructor", "abort();");
    let run = doctor().drivers([Mock::icd("Good").build()]);
    let (_, findings) = examine(&run.env("OPENCL_LAYERS", &layer));
    assert_eq!(entry(&findings, "candidates", &layer)["fate"], "crashed");
    assert_eq!(findings["platforms"][0]["name"], "Good");
    assert_mentions(&findings["advice"], "OPENCL_LAYERS");
}

#[test]
fn a_full_library_is_examined_too() {
    let full = Mock::full("Phone").platforms(2).build();
    let (_, findings) = examine(&doctor().named_drivers([&full]));
    assert_eq!(findings["platforms"][1]["library"], full.to_str().unwrap());
    assert_eq!(findings["platforms"][1]["devices"][0]["name"], "Phone2-G0");
}

#[test]
fn drivers_that_hang_are_named() {
    let chatty = library_with(
        "constructor",
        r#"for (;;) fputs("waiting\n", stderr), usleep(1000);"#,
    );
    let stuck = Mock::icd("Stuck").fault("clFinish", "hang").build();
    let (status, findings) = examine(&doctor().drivers([&chatty, &stuck]).args(["--timeout", "2"]));
    assert_eq!(status, 1);
    assert_eq!(entry(&findings, "candidates", &chatty)["fate"], "hung");
    let failure = &entry(&findings, "platforms", &stuck)["devices"][0]["failure"];
    assert_eq!(failure["kind"], "hung");
    assert_mentions(failure, "in clFinish");
    assert_mentions(&findings["advice"], "--timeout");
}

#[test]
fn a_failed_test_names_the_call() {
    let cases = [
        (
            Mock::icd("Crash").fault("clEnqueueNDRangeKernel", "crash"),
            "in clEnqueueNDRangeKernel",
        ),
        (
            Mock::icd("Error").fault("clBuildProgram", -11),
            "clBuildProgram returned CL_BUILD_PROGRAM_FAILURE",
        ),
        (
            Mock::icd("Query").fault("clGetDeviceInfo", "crash"),
            "in clGetDeviceInfo",
        ),
        (Mock::icd("Lazy"), "came back as 0"),
    ];
    let run = doctor().drivers(cases.iter().map(|(mock, _)| mock.build()));
    let (status, findings) = examine(&run);
    assert_eq!(status, 1);
    let text = run.run().stdout;
    for (mock, reason) in cases {
        assert_mentions(entry(&findings, "platforms", &mock.build()), reason);
        assert!(text.contains(reason), "{text}");
    }
}

#[test]
fn it_obeys_the_choice_of_devices_and_no_other_setting() {
    let run = doctor().drivers([
        Mock::icd("Alpha").devices("GC").build(),
        Mock::icd("Beta").build(),
    ]);
    let run = run.envs(&[
        ("CLSHIM_PLATFORM", "alpha"),
        ("CLSHIM_DEVICE", "cpu"),
        ("CLSHIM_RECORD", "precious"),
        ("CLSHIM_TRCE", "1"),
    ]);
    let recording = run.write("precious", "kept");
    let (_, findings) = examine(&run);
    assert_eq!(
        findings["platforms"].as_array().unwrap().len(),
        1,
        "{findings:#}"
    );
    assert_eq!(findings["platforms"][0]["devices"][0]["name"], "Alpha-C1");
    assert_eq!(findings["environment"]["CLSHIM_DEVICE"], "cpu");
    assert_mentions(&findings["advice"], "did you mean CLSHIM_TRACE?");
    assert_eq!(fs::read_to_string(recording).unwrap(), "kept");
}

#[test]
fn a_drivers_text_cannot_steer_the_terminal() {
    let driver = library_with("constructor", r#"fputs("\033[2J\xff\n", stderr); abort();"#);
    let text = doctor().drivers([driver]).run().stdout;
    assert!(
        text.contains(r"| \u{1b}[2J") && !text.contains('\x1b'),
        "{text}"
    );
}
