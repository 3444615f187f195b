//! Finding drivers: `.icd` files, both system loaders' variables, and `CLSHIM_DRIVER`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use clshim_testkit::{C, Mock, Outcome, Reentry, Run, Way, paths};

const NO_PLATFORM: &str = "no platform: status -1001, count 0\n";

fn listing() -> Run {
    Run::new(C::client("platforms").program())
}

fn icd(name: &str) -> PathBuf {
    Mock::icd(name).build()
}

fn line(library: &Path) -> String {
    format!("{}\n", library.display())
}

/// Runs with the log on. The log shows that the shim was there, and must change nothing.
#[track_caller]
fn logged(run: Run) -> Outcome {
    let quiet = run.succeed();
    assert_eq!(quiet.stderr, "", "{quiet}");
    let outcome = run.capture_output().env("CLSHIM_LOG", "info").succeed();
    assert_eq!(outcome.stdout, quiet.stdout);
    assert_ne!(outcome.trace, "", "{outcome}");
    outcome
}

#[track_caller]
fn assert_platforms(run: Run, wanted: &[&str]) -> Outcome {
    let outcome = logged(run);
    assert_eq!(outcome.platforms(), wanted, "{outcome}");
    outcome
}

#[track_caller]
fn assert_logged(outcome: &Outcome, words: &[&str]) {
    let found = outcome
        .trace
        .lines()
        .any(|line| words.iter().all(|word| line.contains(word)));
    assert!(found, "no line has {words:?}: {outcome}");
}

#[test]
fn no_driver_means_no_platform() {
    assert_eq!(logged(listing()).stdout, NO_PLATFORM);
}

#[test]
fn each_call_reaches_the_driver_of_its_object() {
    let client = C::main("for (int p = 0; p < 4; p++) CHECK(clFinish(open_platform(p).queue));");
    let drivers = [
        Mock::icd("Alpha").devices("GGG").platforms(2).build(),
        Mock::icd2("Beta").devices("GG").build(),
        icd("Gamma"),
    ];
    let idle = Run::new(client.program()).drivers(drivers).log_mocks();
    for run in [idle.clone(), idle.traced()] {
        let outcome = run.succeed();
        let finished: Vec<_> = outcome
            .stdout
            .lines()
            .filter_map(|line| line.strip_suffix(" clFinish"))
            .collect();
        assert_eq!(finished, ["[Alpha]", "[Alpha2]", "[Beta]", "[Gamma]"]);
    }
}

#[test]
fn platforms_come_in_the_stock_loaders_order() {
    let devices = [
        ("Cpu", "C"),
        ("Both", "GC"),
        ("Empty", ""),
        ("Gpus", "GG"),
        ("Card", "A"),
        ("Gpu", "G"),
    ];
    let mut drivers = devices
        .map(|(name, types)| Mock::icd(name).devices(types).build())
        .to_vec();
    drivers.extend([icd("Alpha"), icd("Gamma")]);
    let sorted = listing().drivers(drivers);
    assert_eq!(sorted.succeed().platforms()[..2], ["Gpus", "Both"]);
    for run in [sorted.clone(), sorted.env("OCL_ICD_PLATFORM_SORT", "none")] {
        assert_eq!(
            logged(run.clone()).stdout,
            run.way(Way::Stock).succeed().stdout
        );
    }
}

#[test]
fn ocl_icd_vendors_takes_every_form() {
    let run = listing();
    let file = run.write("vendors/alpha.icd", line(&icd("Alpha")));
    run.write("vendors/notes.txt", line(&icd("Gamma")));
    let folder = run.path("vendors").display().to_string();
    for value in [
        folder.clone().into(),
        format!("{folder}/").into(),
        file,
        icd("Alpha"),
    ] {
        assert_platforms(run.clone().env("OCL_ICD_VENDORS", value), &["Alpha"]);
    }

    run.write("vendors/gamma.icd", line(&icd("Gamma")));
    let run = run.env("OPENCL_VENDOR_PATH", folder);
    assert_platforms(run.clone().env("OCL_ICD_VENDORS", "gamma.icd"), &["Gamma"]);
    assert_eq!(
        logged(run.clone().env("OCL_ICD_VENDORS", ""))
            .platforms()
            .len(),
        2
    );
    assert_eq!(logged(run.unset("OCL_ICD_VENDORS")).platforms().len(), 2);
}

#[test]
fn ocl_icd_filenames_adds_a_list_of_drivers() {
    let list = format!("{}:{}", icd("Gamma").display(), icd("Alpha").display());
    let run = listing()
        .drivers([Mock::icd2("Beta").build()])
        .env("OCL_ICD_FILENAMES", list);
    assert_platforms(
        run.env("OCL_ICD_PLATFORM_SORT", "none"),
        &["Gamma", "Alpha", "Beta"],
    );
}

#[test]
fn a_null_platform_is_the_default_one() {
    let client = C::main(
        r#"char name[64];
        cl_device_id device;
        CHECK(clGetPlatformInfo(NULL, CL_PLATFORM_NAME, sizeof name, name, NULL));
        printf("%s ", name);
        CHECK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
        printf("%s ", name);
        cl_context context = CREATE(clCreateContextFromType, NULL, CL_DEVICE_TYPE_ALL, NULL, NULL);
        CHECK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL));
        CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
        printf("%s", name);"#,
    );
    let idle =
        Run::new(client.program()).drivers([Mock::icd("Cpu").devices("C").build(), icd("Alpha")]);
    for run in [idle.clone().way(Way::Stock), idle.clone(), idle.traced()] {
        assert_eq!(run.succeed().stdout, "Alpha Alpha-G0 Alpha-G0");
        assert_eq!(
            run.env("OCL_ICD_DEFAULT_PLATFORM", "1").succeed().stdout,
            "Cpu Cpu-C0 Cpu-C0"
        );
    }
}

#[test]
fn icd_files_work_as_editors_leave_them() {
    let path = icd("Alpha").display().to_string();
    for (before, after) in [
        ("", ""),
        ("", "\r\n"),
        (" \t", " \n"),
        ("\u{feff}", "\r\n"),
        ("\n\n", "\n\n\n"),
    ] {
        let run = listing().env("OCL_ICD_VENDORS", "vendors");
        run.write("vendors/alpha.icd", format!("{before}{path}{after}"));
        assert_platforms(run, &["Alpha"]);
    }
}

#[test]
fn broken_drivers_hide_no_other_and_each_has_its_reason() {
    let missing_dependency = C::text("void absent(void) {}")
        .named("absent")
        .flag("-Wl,-soname,libabsent.so")
        .library();
    let run = listing().env("OCL_ICD_VENDORS", "vendors");
    let drivers = [
        "/nowhere/libgone.so".into(),
        run.write(
            "libtext.so",
            "not a library, though longer than the header of one would be, or nearly so",
        ),
        C::text("void other(void) {}").named("other").library(),
        Mock::icd("Needy")
            .flag("-Wl,--no-as-needed")
            .flag(missing_dependency.to_str().unwrap())
            .build(),
        Mock::icd("Empty").platforms(0).build(),
        Mock::icd("Failing").fault("clGetPlatformIDs", -30).build(),
        icd("Alpha"),
    ];
    for (index, driver) in drivers.iter().enumerate() {
        run.write(format!("vendors/{index}.icd"), line(driver));
    }
    run.write("vendors/empty.icd", "");
    run.write("vendors/binary.icd", b"\xff\xfe\0\x01");
    fs::create_dir(run.path("vendors/folder.icd")).unwrap();
    symlink("/nowhere", run.path("vendors/dangling.icd")).unwrap();

    let outcome = assert_platforms(run, &["Alpha"]);
    assert_logged(&outcome, &["libgone.so", "No such file"]);
    assert_logged(&outcome, &["libtext.so", "ELF header"]);
    assert_logged(&outcome, &["libother.so", "not an OpenCL driver"]);
    assert_logged(&outcome, &["libNeedy.so", "libabsent.so"]);
    assert_logged(&outcome, &["libEmpty.so", "no platform"]);
    assert_logged(&outcome, &["libFailing.so", "CL_INVALID_VALUE"]);
    assert_logged(&outcome, &["libAlpha.so"]);
}

#[test]
fn one_library_counts_once() {
    let run = listing();
    symlink(icd("Alpha"), run.path("link.so")).unwrap();
    let link = run.path("link.so");
    assert_platforms(
        run.drivers([icd("Alpha"), icd("Alpha"), link])
            .env("OCL_ICD_FILENAMES", icd("Alpha")),
        &["Alpha"],
    );
}

#[test]
fn two_copies_of_a_driver_are_both_listed_with_a_warning() {
    let run = listing();
    let copy = run.write("copy.so", fs::read(icd("Alpha")).unwrap());
    let run = run.drivers([icd("Alpha"), copy]);
    assert_platforms(run.clone(), &["Alpha", "Alpha"]);
    assert_logged(
        &run.capture_output().env("CLSHIM_LOG", "warn").succeed(),
        &["Alpha"],
    );
}

#[test]
fn icds_that_the_stock_loader_skips_are_accepted() {
    for quirk in ["MOCK_INFO_IN_TABLE_ONLY", "MOCK_NO_ICD_EXTENSION"] {
        let run = listing().drivers([Mock::icd("Odd").define(quirk, 1).build()]);
        assert_eq!(run.clone().way(Way::Stock).succeed().stdout, NO_PLATFORM);
        assert_platforms(run, &["Odd"]);
    }
}

#[test]
fn clshim_driver_takes_every_kind_and_replaces_the_registered_ones() {
    for mock in [
        Mock::icd("Named"),
        Mock::icd2("Named"),
        Mock::full("Named"),
        Mock::pixel("Named"),
    ] {
        assert_platforms(
            listing()
                .drivers([icd("Alpha")])
                .named_drivers([mock.build()]),
            &["Named"],
        );
    }
    assert_platforms(
        listing().named_drivers([icd("Gamma"), icd("Alpha")]),
        &["Gamma", "Alpha"],
    );
}

#[test]
fn a_named_driver_that_fails_is_not_replaced_by_another() {
    let outcome = listing()
        .drivers([icd("Alpha")])
        .named_drivers(["/nowhere/libgone.so"])
        .succeed();
    assert_eq!(outcome.stdout, NO_PLATFORM);
    assert!(outcome.stderr.contains("libgone.so"), "{outcome}");
}

#[test]
fn unusable_full_libraries_are_passed_over() {
    let unusable = [
        Mock::full("Stub").platforms(0),
        Mock::full("NoBackEnd").fault("clGetPlatformIDs", -30),
        Mock::pixel("NoEnable").define("MOCK_NO_ENABLE", 1),
        Mock::pixel("NoPointers").define("MOCK_NO_POINTER_LOADER", 1),
    ];
    let drivers = unusable
        .iter()
        .map(Mock::build)
        .chain([Mock::pixel("Named").build()]);
    let outcome = listing()
        .named_drivers(drivers)
        .capture_output()
        .env("CLSHIM_LOG", "info")
        .succeed();
    assert_eq!(outcome.platforms(), ["Named"]);
    for name in [
        "libStub.so",
        "libNoBackEnd.so",
        "libNoEnable.so",
        "libNoPointers.so",
    ] {
        assert_logged(&outcome, &[name]);
    }
}

#[test]
fn the_shim_never_takes_itself_for_a_driver() {
    let folder = tempfile::tempdir_in(paths::build()).unwrap();
    let [link, hard_link, copy] =
        ["link.so", "hard.so", "copy.so"].map(|name| folder.path().join(name));
    symlink(paths::library(), &link).unwrap();
    fs::hard_link(paths::library(), &hard_link).unwrap();
    fs::copy(paths::library(), &copy).unwrap();

    for itself in [
        paths::library(),
        "libOpenCL.so.1".into(),
        link,
        hard_link,
        copy,
    ] {
        let run = listing().capture_output().env("CLSHIM_LOG", "info");
        let outcome = run.clone().named_drivers([&itself]).succeed();
        assert_eq!(outcome.stdout, NO_PLATFORM);
        assert_logged(&outcome, &[itself.to_str().unwrap(), "itself"]);
        assert_eq!(
            run.drivers([itself, icd("Alpha")]).succeed().platforms(),
            ["Alpha"]
        );
    }
}

#[test]
fn a_driver_may_call_back_while_it_is_loaded() {
    for how in [
        Reentry::FromConstructor,
        Reentry::FromListing,
        Reentry::FromThread,
        Reentry::ForDevices,
    ] {
        for mock in [Mock::icd("Eager"), Mock::full("Eager")] {
            let idle = listing()
                .named_drivers([mock.reentrant(how).build()])
                .log_mocks();
            for run in [idle.clone(), idle.traced()] {
                let outcome = run.succeed();
                assert!(outcome.stdout.contains("[Eager] re-entered"), "{outcome}");
                assert_eq!(outcome.platforms(), ["Eager"], "{outcome}");
            }
        }
    }
}

#[test]
fn a_table_that_binds_to_the_shim_reaches_the_drivers_own_code() {
    let client = C::main(
        "session s = open_platform(0); cl_ulong time;
        CHECK(clGetHostTimer(s.device, &time));
        CHECK(clFinish(s.queue));",
    );
    for mock in [Mock::icd("Loose"), Mock::icd2("Loose"), Mock::full("Loose")] {
        let idle = Run::new(client.program())
            .named_drivers([mock.interposable().build()])
            .log_mocks();
        for run in [idle.clone(), idle.clone().way(Way::Preload), idle.traced()] {
            let outcome = run.succeed();
            assert!(
                outcome
                    .stdout
                    .contains("[Loose] clGetHostTimer\n[Loose] clFinish\n"),
                "{outcome}"
            );
        }
    }
}

#[test]
fn threads_that_race_to_the_first_call_all_get_the_platforms() {
    let slow = Mock::icd("Slow").fault("clGetPlatformIDs", "slow").build();
    let run = Run::new(C::client("first_call_race").program())
        .named_drivers([slow])
        .log_mocks();
    assert_eq!(run.succeed().stdout.matches("[Slow] loaded").count(), 1);
}

#[test]
fn the_loader_names_itself() {
    let client = C::main(
        r#"cl_int (*info)(cl_uint, size_t, void *, size_t *) = clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
        REQUIRE(info);
        char text[256];
        size_t size;
        for (cl_uint name = 1; name <= 4; name++) {
            CHECK(info(name, 0, NULL, &size));
            EXPECT(CL_INVALID_VALUE, info(name, size - 1, text, NULL));
            CHECK(info(name, size, text, NULL));
            REQUIRE(strlen(text) + 1 == size);
            puts(text);
        }
        EXPECT(CL_INVALID_VALUE, info(99, sizeof text, text, NULL));"#,
    );
    let outcome = Run::new(client.program()).drivers([icd("Alpha")]).succeed();
    let answers: Vec<_> = outcome.stdout.lines().collect();
    assert_eq!(
        answers[..3],
        ["OpenCL 3.1", env!("CARGO_PKG_VERSION"), "clshim"]
    );
}

#[test]
fn a_failing_back_end_is_logged_with_a_hint() {
    let run = listing().named_drivers([Mock::full("NoBackEnd")
        .fault("clGetPlatformIDs", -30)
        .build()]);
    let outcome = run.capture_output().env("CLSHIM_LOG", "info").succeed();
    assert_eq!(outcome.stdout, NO_PLATFORM);
    assert_logged(&outcome, &["CL_INVALID_VALUE", "library behind it"]);
}

#[test]
fn a_driver_with_one_of_the_two_tags_is_refused() {
    let half = Mock::icd2("Half").define("MOCK_ONE_TAG", 1).build();
    let run = listing().drivers([half, icd("Alpha")]);
    let outcome = run.env("CLSHIM_LOG", "info").succeed();
    assert_eq!(outcome.platforms(), ["Alpha"]);
    assert!((outcome.stderr + &outcome.trace).contains("only one of"));
}

#[test]
fn an_icd_file_named_as_a_driver_is_called_that() {
    let outcome = listing().named_drivers(["pocl.icd"]).run();
    assert!(outcome.stderr.contains("it is an .icd file"), "{outcome}");
}
