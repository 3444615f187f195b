//! What `CLSHIM_ERRORS` prints and when, and that it does no harm.

use std::os::unix::process::ExitStatusExt;

use clshim_testkit::real::Program;
use clshim_testkit::{C, Mock, Run, Way, drivers};

fn explaining(body: &str, driver: Mock) -> Run {
    Run::new(C::main(body).flag("-rdynamic").program())
        .named_drivers([driver.build()])
        .capture_output()
        .env("CLSHIM_ERRORS", "explain")
}

fn finishing_with(code: i32) -> Run {
    let body = "printf(\"%d\", clFinish(open_platform(0).queue));";
    explaining(body, Mock::icd("Alpha").fault("clFinish", code))
}

#[test]
fn a_report_has_the_code_its_meaning_the_call_and_the_caller() {
    let outcome = finishing_with(-36).succeed();
    let (report, offset) = outcome.trace.split_once("+0x").unwrap();
    assert_eq!(
        report,
        "clshim: clFinish failed: CL_INVALID_COMMAND_QUEUE (-36)
  meaning: the queue is not valid, or a fault has made it unusable
  possible causes, not checked: it was released; a bad memory access in a kernel
  call: clFinish(queue#1)
  called from main (client"
    );
    assert!(offset.ends_with(")\n"), "{outcome}");
    assert_eq!(outcome.stdout, "-36");
}

#[test]
fn every_code_of_the_manifest_has_a_meaning_or_is_reserved() {
    let errors = include_str!("../cl_exports.toml")
        .split("[constants.errors]")
        .nth(1)
        .unwrap();
    let errors = errors.split("\n[").next().unwrap();
    let meanings = include_str!("../src/explain/meanings.txt");
    let general = meanings
        .lines()
        .filter_map(|line| Some(line.split_once(" * ")?.0));
    let codes: Vec<_> = general.flat_map(|codes| codes.split(',')).collect();
    let named: Vec<_> = errors
        .lines()
        .filter_map(|line| line.split_once(" = "))
        .collect();
    assert!(named.len() > 100);
    for (name, code) in named {
        assert!(
            code == "0" || name.contains("RESERVED") || codes.contains(&code),
            "{name}"
        );
    }
}

#[test]
fn vendors_codes_are_named() {
    for (code, said) in [
        (
            -1102,
            "CL_ML_OP_NOT_ACCELERATED_QCOM (-1102)\n  meaning: CLML has no accelerated form",
        ),
        (-9999, "-9999\n  meaning: NVIDIA's code for a fault"),
        (-4321, "-4321\n  meaning: the code is the driver's own"),
        (7, "7\n  meaning: the code is the driver's own"),
    ] {
        let outcome = finishing_with(code).succeed();
        assert!(
            outcome.trace.contains(&format!("failed: {said}")),
            "{outcome}"
        );
    }
}

#[test]
fn repeats_are_counted() {
    let body = "session s = open_platform(0);
        for (int i = 0; i < 1000; i++) clFinish(s.queue);
        for (int i = 0; i < 1000; i++) clCreateBuffer(s.context, 0, i + 1, NULL, NULL);
        clFinish(s.queue);";
    let driver = Mock::icd("Alpha")
        .fault("clFinish", -5)
        .fault("clCreateBuffer", -4);
    let outcome = explaining(body, driver).succeed();
    let count = |text| outcome.trace.matches(text).count();
    assert_eq!(count("clFinish failed: "), 2, "{outcome}");
    assert_eq!(
        count("clFinish failed 999 more times with CL_OUT_OF_RESOURCES"),
        1
    );
    assert_eq!(count("clCreateBuffer failed: "), 10, "{outcome}");
    assert_eq!(count("clCreateBuffer failed 990 more times"), 1);
}

#[test]
fn probing_takes_one_line_and_abort_waits_for_a_real_failure() {
    let body = r#"session s = open_platform(0);
        cl_uint count; char text[64];
        for (int i = 0; i < 3; i++) {
            EXPECT(-1, clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_CPU, 0, NULL, &count));
            EXPECT(-30, clGetDeviceInfo(s.device, CL_DEVICE_IL_VERSION, sizeof text, text, NULL));
        }
        clGetDeviceInfo(s.device, CL_DEVICE_NAME, 2, text, NULL);
        puts("went on");"#;
    let outcome = explaining(body, Mock::icd("Alpha"))
        .env("CLSHIM_ERRORS", "abort")
        .run();
    let lines: Vec<_> = outcome.trace.lines().collect();
    assert!(
        lines[0].starts_with("clshim: probe: clGetDeviceIDs(platform#1, CPU"),
        "{outcome}"
    );
    assert!(lines[1].starts_with("clshim: probe: clGetDeviceInfo(device#1, CL_DEVICE_IL_VERSION"));
    assert_eq!(
        lines[3],
        "  CL_DEVICE_NAME needs 9 bytes, but the buffer has 2"
    );
    assert_eq!(
        lines.last(),
        Some(&"  aborting, because CLSHIM_ERRORS=abort")
    );
    assert_eq!((outcome.status.signal(), &*outcome.stdout), (Some(6), ""));
}

#[test]
fn an_old_driver_is_named_with_the_version_that_is_needed() {
    let body = "session s = open_platform(0);
        cl_int status; cl_ulong time;
        clCreateProgramWithIL(s.context, \"il\", 2, &status);
        clCreateBufferWithProperties(s.context, (cl_mem_properties[]){1, 1, 0}, 0, 4, NULL, &status);
        clGetHostTimer(s.device, &time);";
    for driver in [Mock::icd("Alpha"), Mock::full("Alpha")] {
        let outcome = explaining(body, driver.version(1, 2)).succeed();
        for said in [
            "the driver doesn't have clCreateProgramWithIL, which came with OpenCL 2.1\n  platform \"Alpha\" is OpenCL 1.2 mock",
            "the driver doesn't have clGetHostTimer",
            "the function that stands in for it can't take these arguments",
        ] {
            assert!(outcome.trace.contains(said), "{said}: {outcome}");
        }
    }
}

#[test]
fn no_platform_comes_with_each_candidates_fate() {
    let client = C::main("cl_uint count; EXPECT(-1001, clGetPlatformIDs(0, NULL, &count));");
    let run = Run::new(client.program())
        .capture_output()
        .env("CLSHIM_ERRORS", "on");
    let empty = Mock::icd("Empty").platforms(0).build();
    let outcome = run
        .clone()
        .drivers([run.path("libgone.so"), empty])
        .succeed();
    let fates = outcome
        .trace
        .lines()
        .filter(|line| line.starts_with("    ") && line.contains("refused: "));
    let fates: Vec<_> = fates.collect();
    assert_eq!(fates.len(), 2, "{outcome}");
    assert!(
        ["libgone.so", "libEmpty.so"]
            .iter()
            .all(|name| fates.concat().contains(name)),
        "{outcome}"
    );

    let hidden = run
        .drivers([Mock::icd("Alpha").build()])
        .env("CLSHIM_PLATFORM", "Beta")
        .succeed();
    assert!(hidden.trace.contains("hides every platform"), "{hidden}");
}

#[test]
fn an_injected_failure_gets_no_cause_and_no_abort() {
    // The arguments would pass for the cause.
    let body = "cl_int status; clCreateBuffer(open_platform(0).context, 0, 0, NULL, &status); EXPECT(-61, status);";
    let run = explaining(body, Mock::icd("Alpha")).env("CLSHIM_ERRORS", "abort");
    let outcome = run
        .env("CLSHIM_FAIL", "clCreateBuffer=CL_INVALID_BUFFER_SIZE")
        .succeed();
    assert!(
        outcome
            .trace
            .contains("(-61)\n  CLSHIM_FAIL injected this failure\n  call: "),
        "{outcome}"
    );
}

#[test]
fn a_call_that_the_check_refuses_gets_no_other_cause() {
    let body = "session s = open_platform(0); CHECK(clReleaseCommandQueue(s.queue)); EXPECT(-36, clFlush(s.queue));";
    let outcome = explaining(body, Mock::icd("Alpha"))
        .env("CLSHIM_CHECK", "1")
        .succeed();
    let said = "(-36)\n  CLSHIM_CHECK refused this call\n  call: ";
    assert!(outcome.trace.contains(said), "{outcome}");
}

#[test]
fn a_mapped_code_is_explained_as_the_driver_gave_it() {
    for (rule, code, name) in [
        ("standard", "-5", "CL_OUT_OF_RESOURCES"),
        ("-9999=0", "0", "CL_SUCCESS"),
    ] {
        let outcome = finishing_with(-9999)
            .env("CLSHIM_ERROR_MAP", rule)
            .succeed();
        let said = format!("failed: -9999\n  CLSHIM_ERROR_MAP gave the program {name}\n");
        assert!(outcome.trace.contains(&said), "{outcome}");
        assert_eq!(outcome.stdout, code);
    }
}

#[test]
fn wild_arguments_that_the_driver_refuses_do_no_harm() {
    let client = C::file("tests/c/mistakes/wild.c")
        .flag("-rdynamic")
        .program();
    let refusing = C::file("tests/c/mistakes/refusing.c").library();
    let run = Run::new(client)
        .named_drivers([drivers::pocl()])
        .capture_output();
    let outcome = run
        .env("OPENCL_LAYERS", refusing)
        .env("CLSHIM_ERRORS", "explain")
        .succeed();
    assert!(
        outcome.trace.matches(" failed: ").count() > 1000,
        "{outcome}"
    );
    assert!(!outcome.trace.contains("internal error"), "{outcome}");
}

#[test]
fn piglit_gives_the_same_results() {
    let outcomes =
        Program::Piglit.assert_unchanged(Way::LibraryPath, &[("CLSHIM_ERRORS", "explain")]);
    let all: String = outcomes.into_iter().map(|outcome| outcome.trace).collect();
    assert!(all.matches(" failed: ").count() > 100, "{all}");
    assert!(!all.contains("internal error"), "{all}");
}

#[test]
fn correct_programs_only_probe() {
    for program in [
        Program::Clinfo,
        Program::Ffmpeg,
        Program::Pyopencl,
        Program::OpenCv,
    ] {
        for outcome in program.assert_unchanged(Way::LibraryPath, &[("CLSHIM_ERRORS", "abort")]) {
            let is_probe = |line: &str| line.starts_with("clshim: probe: ");
            assert!(outcome.trace.lines().all(is_probe), "{outcome}");
        }
    }
}
