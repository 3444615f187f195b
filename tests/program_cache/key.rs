//! A change to any part of the key misses, and what the key can't cover bypasses.

use std::fs::{self, File};
use std::time::SystemTime;

use clshim_testkit::{C, Run, drivers};

use crate::{SOURCE, answer, cached, expect, mock};

/// Both share a folder. Each must get its own entry, and the result that it has with no cache.
#[track_caller]
fn assert_apart(first: &Run, second: &Run) {
    let second = second.clone().env("CLSHIM_CACHE", first.path("cache"));
    expect(first, "miss save");
    expect(&second, "miss save");
    for run in [first, &second] {
        let plain = run.clone().unset("CLSHIM_CACHE").succeed();
        let hit = expect(run, "hit");
        assert_eq!(hit.stdout, plain.stdout);
        assert!(!hit.stderr.contains("compile"), "{hit}");
    }
}

#[test]
fn the_source() {
    assert_apart(&answer(SOURCE, ""), &answer(&SOURCE.replace('1', "2"), ""));
}

#[test]
fn the_options() {
    assert_apart(&answer(SOURCE, "-DA=1"), &answer(SOURCE, "-DA=2"));
}

#[test]
fn extra_options_and_what_the_driver_says_of_itself() {
    for variable in [
        "CLSHIM_BUILD_OPTIONS",
        "MOCK_DEVICE_NAME",
        "MOCK_DRIVER_VERSION",
        "MOCK_PLATFORM_NAME",
        "MOCK_PLATFORM_VERSION",
    ] {
        let run = answer(SOURCE, "");
        assert_apart(&run, &run.clone().env(variable, "-DOTHER"));
    }
}

#[test]
fn the_drivers_variables() {
    for variable in [
        "POCL_NEW",
        "RUSTICL_FEATURES",
        "IGC_X",
        "AMD_OCL_BUILD_OPTIONS",
    ] {
        let run = answer(SOURCE, "").env(variable, "-DA");
        assert_apart(&run, &run.clone().env(variable, "-DB"));
    }
}

#[test]
fn a_variable_that_the_application_sets_after_the_driver_has_started() {
    let client = r#"
        session s = open_platform(0);
        setenv("POCL_LATE", getenv("LATE"), 1);
        printf("%d\n", run_for_int(s, build_kernel(s, "text", "answer")));"#;
    let run = cached(C::main(client)).env("LATE", "1");
    assert_apart(&run, &run.clone().env("LATE", "2"));
}

#[test]
fn no_other_variable() {
    let run = answer(SOURCE, "");
    expect(&run, "miss save");
    expect(&run.envs(&[("LANG", "C"), ("POCL_CACHE_DIR", "/")]), "hit");
}

#[test]
fn a_driver_that_is_rebuilt_under_the_same_version() {
    let run = answer(SOURCE, "");
    let library = run.write("driver.so", fs::read(mock().build()).unwrap());
    let run = run.named_drivers([&library]);
    expect(&run, "miss save");
    expect(&run, "hit");
    let file = File::open(library).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    expect(&run, "miss save");
}

#[test]
fn the_device_that_is_built_for() {
    let client = r#"
        session s = open_platform(0);
        cl_device_id both[2];
        CHECK(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, 2, both, NULL));
        s.device = both[atoi(getenv("DEVICE"))];
        s.context = CREATE(clCreateContext, NULL, 2, both, NULL, NULL);
        s.queue = CREATE(clCreateCommandQueue, s.context, s.device, 0);
        printf("%d\n", run_for_int(s, build_kernel(s, "text", "answer")));"#;
    let run = cached(C::main(client)).named_drivers([mock().devices("GG").build()]);
    let run = run.env("MOCK_DEVICE_NAME", "twin").env("DEVICE", "0");
    assert_apart(&run, &run.clone().env("DEVICE", "1"));
}

#[test]
fn il_and_its_specialisation_constants() {
    let client = r#"
        session s = open_platform(0);
        __typeof__(clCreateProgramWithIL) *create = clCreateProgramWithIL;
        if (getenv("KHR"))
            create = clGetExtensionFunctionAddressForPlatform(s.platform, "clCreateProgramWithILKHR");
        cl_program program = CREATE(create, s.context, getenv("IL"), strlen(getenv("IL")) + 1);
        int value = atoi(getenv("VALUE"));
        CHECK(clSetProgramSpecializationConstant(program, atoi(getenv("ID")), sizeof value, &value));
        CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        char il[16];
        CHECK(clGetProgramInfo(program, CL_PROGRAM_IL, sizeof il, il, NULL));
        printf("%s %d\n", il, run_for_int(s, CREATE(clCreateKernel, program, "answer")));"#;
    let base = || cached(C::main(client)).envs(&[("IL", "1"), ("ID", "1"), ("VALUE", "1")]);
    for part in ["IL", "ID", "VALUE"] {
        assert_apart(&base(), &base().env(part, "2"));
    }
    let by_extension = || base().env("KHR", "1");
    assert_apart(&by_extension(), &by_extension().env("VALUE", "2"));
}

#[test]
fn a_replaced_source() {
    let run = answer(SOURCE, "");
    let dump = run.clone().unset("CLSHIM_CACHE").env("CLSHIM_DUMP", "work");
    dump.succeed();
    for file in crate::files(&run.path("work")) {
        fs::write(file, "edited").unwrap();
    }
    assert_apart(&run, &run.clone().env("CLSHIM_REPLACE", "work"));
}

#[test]
fn pocls_extra_flags_change_the_result() {
    let run = answer(&SOURCE.replace('1', "VALUE"), "").named_drivers([drivers::pocl()]);
    for (value, events) in [(3, "miss save"), (4, "miss save"), (3, "hit")] {
        let flags = format!("-DVALUE={value}");
        let run = run.clone().env("POCL_EXTRA_BUILD_FLAGS", flags);
        assert_eq!(expect(&run, events).stdout, format!("{value}\n"));
    }
}

#[test]
fn a_changed_header_is_seen_on_pocl() {
    let source = format!("%:  /**/ inc\\\nlude \"v.h\"\n{}", SOURCE.replace('1', "V"));
    let run = answer(&source, "-I.").named_drivers([drivers::pocl()]);
    for value in [5, 6] {
        run.write("v.h", format!("#define V {value}\n"));
        assert_eq!(expect(&run, "bypass").stdout, format!("{value}\n"));
    }
}

#[test]
fn each_bypass_gives_its_reason() {
    let plain = || answer(SOURCE, "");
    let shadowed = answer(SOURCE, "-I .");
    shadowed.write("opencl-c.h", "");
    for (run, reason) in [
        (answer("#include <a>", ""), "#include"),
        (answer("x = __TIME__;", ""), "__TIME__"),
        (answer(SOURCE, "-DWHEN=__DATE__"), "__DATE__"),
        (answer(SOURCE, "-include a.h"), "-include may name a file"),
        (shadowed, "-I. may name a file"),
        (plain().env("CLSHIM_BUILD_OPTIONS", "@more"), "@more"),
        (
            plain().env("POCL_EXTRA_BUILD_FLAGS", "-imacros a"),
            "-imacros",
        ),
        (plain().env("NEOReadDebugKeys", "1"), "NEOReadDebugKeys"),
        (
            plain().env("MOCK_PLATFORM_NAME", "NVIDIA CUDA"),
            "own cache",
        ),
    ] {
        for _ in 0..2 {
            let outcome = expect(&run, "bypass");
            assert!(outcome.trace.contains(reason), "{outcome}");
            assert_eq!(outcome.stderr, "mock: compile\n");
        }
    }
    let linked = plain().env("LINK", "1").named_drivers([drivers::pocl()]);
    assert!(expect(&linked, "bypass").trace.contains("separate steps"));
}

#[test]
fn nvidia_is_served_when_its_own_cache_is_off() {
    let variables = [
        ("MOCK_PLATFORM_NAME", "NVIDIA CUDA"),
        ("CUDA_CACHE_DISABLE", "1"),
    ];
    let run = answer(SOURCE, "").envs(&variables);
    expect(&run, "miss save");
    expect(&run, "hit");
}
