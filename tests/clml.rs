//! CLML on the mock Adreno: its tables, plain symbols and versions, and the ways in which real drivers stray.

use clshim_testkit::clml::{self, FUNCTIONS, VERSIONS, adrenos, main_with, on_each_adreno};
use clshim_testkit::{C, Mock, Outcome, Run, Target, Way, drivers};

const IDLE_AND_TRACED: [(&str, &str); 2] = [("0", "driver's"), ("1", "shim's")];

/// What the mock logged after this word.
fn logged<'a>(outcome: &'a Outcome, word: &str) -> Vec<&'a str> {
    let start = format!("[Adreno] {word} ");
    let lines = outcome.stdout.lines();
    lines.filter_map(|line| line.strip_prefix(&start)).collect()
}

/// Asks for each version that starts a line of `wanted`, in every way. `OBSERVABLE` there is a table that is the
/// driver's when idle and the shim's when traced.
#[track_caller]
fn assert_negotiation(variables: &[(&str, &str)], wanted: &[&str]) {
    let versions = wanted[1..].iter().map(|it| it.split(' ').next().unwrap());
    for run in on_each_adreno(C::client("clml_versions")) {
        for way in ["export", "pointer"] {
            for (trace, whose) in IDLE_AND_TRACED {
                let run = run.clone().envs(variables).env("CLSHIM_TRACE", trace);
                let outcome = run.arg(way).args(versions.clone()).succeed();
                let wanted = wanted.join("\n").replace("OBSERVABLE", whose);
                assert_eq!(outcome.stdout.trim_end(), wanted, "{outcome}");
            }
        }
    }
}

#[test]
fn every_slot_of_every_version_on_a_full_library() {
    clml::assert_every_slot_idle_and_traced(
        &Target::default(),
        Mock::full("Adreno").interposable(),
    );
}

#[test]
fn every_slot_of_every_version_on_an_icd() {
    clml::assert_every_slot_idle_and_traced(&Target::default(), Mock::icd("Adreno"));
}

#[test]
fn the_other_functions_get_their_arguments() {
    for run in on_each_adreno(C::client("qcom_exports")) {
        for way in ["export", "pointer"] {
            let run = run.clone().arg(way);
            assert_eq!(run.succeed().stdout.lines().count(), 10);
            let traced = run.traced().succeed();
            for name in traced.stdout.lines() {
                assert_eq!(traced.calls(name).len(), 1, "{name}: {traced}");
            }
        }
    }
}

#[test]
fn without_an_adreno_every_export_fails_and_no_look_up_succeeds() {
    let run = Run::new(clml::client(C::client("qcom_exports")).program()).arg("absent");
    let [icd, full] = [Mock::icd("Other"), Mock::full("Other")].map(|it| it.build());
    for run in [
        run.clone(),
        run.clone().named_drivers([&full]),
        run.clone().named_drivers([&icd]),
        run.clone().named_drivers([drivers::pocl(), icd]),
    ] {
        let presented = run.clone().env("CLSHIM_CLML_VERSION", "4");
        for run in [run.clone(), run.traced(), presented] {
            let outcome = run.succeed();
            assert_eq!(outcome.stdout.lines().count(), FUNCTIONS + 12);
            assert_eq!(outcome.stderr, "");
        }
    }
}

#[test]
fn the_list_is_the_drivers_own_and_a_match_is_exact() {
    assert_negotiation(
        &[("MOCK_CLML", "1.0 2.0 3.0")],
        &[
            "list 1.0 2.0 3.0",
            "1.0 0 OBSERVABLE",
            "3.0 0 OBSERVABLE",
            "2.1 -30 untouched",
            "4.0 -30 untouched",
        ],
    );
    assert_negotiation(&[("MOCK_CLML", "none")], &["list", "1.0 -30 untouched"]);
}

#[test]
fn a_version_of_unknown_layout_passes_untouched() {
    assert_negotiation(
        &[("MOCK_CLML", "4.0 4.1 5.0")],
        &[
            "list 4.0 4.1 5.0",
            "4.0 0 OBSERVABLE",
            "4.1 0 driver's",
            "5.0 0 driver's",
        ],
    );
}

#[test]
fn the_early_table_passes_untouched_and_is_never_called() {
    let early = [("MOCK_CLML", "1.0"), ("MOCK_QUIRK", "early")];
    assert_negotiation(&early, &["list 1.0", "1.0 0 driver's"]);
    let presented = [early[0], early[1], ("CLSHIM_CLML_VERSION", "2")];
    assert_negotiation(
        &presented,
        &["list 1.0", "1.0 0 driver's", "2.0 -30 untouched"],
    );

    let client = "cl_ml_tuningcache_qcom cache; EXPECT(CL_INVALID_OPERATION, clCreateMLTuningCacheQCOM(&cache));";
    for run in on_each_adreno(main_with(client)) {
        let outcome = run.envs(&early).log_mocks().succeed();
        assert!(!outcome.stdout.contains("unknown slot"), "{outcome}");
    }
}

#[test]
fn a_lower_version_hides_the_newer_ones() {
    assert_negotiation(
        &[
            ("MOCK_CLML", "1.0 2.0 3.0 3.1 4.0 5.0"),
            ("CLSHIM_CLML_VERSION", "3"),
        ],
        &[
            "list 1.0 2.0 3.0",
            "3.0 0 OBSERVABLE",
            "3.1 -30 untouched",
            "4.0 -30 untouched",
            "5.0 -30 untouched",
        ],
    );
    for run in on_each_adreno(C::client("clml_slots")) {
        let hidden = run.env("CLSHIM_CLML_VERSION", "2.0");
        hidden.args(["symbol", "0", "20"]).succeed();
    }
}

#[test]
fn a_higher_version_adds_each_known_one_up_to_it() {
    assert_negotiation(
        &[("MOCK_CLML", "1.0 2.0"), ("CLSHIM_CLML_VERSION", "3.1")],
        &[
            "list 1.0 2.0 3.0 3.1",
            "3.1 0 shim's",
            "2.0 0 OBSERVABLE",
            "3.0 0 shim's",
            "4.0 -30 untouched",
        ],
    );
}

#[test]
fn a_version_that_cannot_be_built_is_reported_once() {
    for run in on_each_adreno(C::client("clml_versions")) {
        let run = run.envs(&[("MOCK_CLML", "3.0"), ("CLSHIM_CLML_VERSION", "5")]);
        let outcome = run.arg("export").succeed();
        assert_eq!(outcome.stdout, "list 3.0 3.1 4.0\n");
        assert_eq!(outcome.trace.lines().count(), 1, "{outcome}");
        assert!(
            outcome.trace.contains("the newest version is 4.0"),
            "{outcome}"
        );
    }
}

#[test]
fn plain_symbols_follow_each_negotiation_and_tables_keep_their_version() {
    let client = main_with(
        "adreno_call *call = start_spying(s);
         #define SERVED_BY(wanted) for (int i = 0; i < 3; i++) { clReleaseMLOpQCOM(NULL); EXPECT(wanted, call->version); }
         SERVED_BY(40)
         const clml_table *old = clGetMLInterfaceV1QCOM(0), *unknown = NULL;
         SERVED_BY(10)
         REQUIRE(clGetMLInterfaceV3QCOM(1) != NULL);
         SERVED_BY(31)
         REQUIRE(!clGetMLInterfaceV2QCOM(7));
         SERVED_BY(31)
         #define ZERO(i) 0
         old->slots[0](WORDS(ZERO));
         EXPECT(10, call->version);
         CHECK(clGetMLInterfaceQCOM(&unknown, 5, 0));
         SERVED_BY(40)",
    );
    for run in on_each_adreno(client) {
        let run = run.env("MOCK_CLML", clml::up_to("4.0") + " 5.0");
        run.succeed();
        assert_eq!(run.traced().succeed().calls("clReleaseMLOpQCOM").len(), 15);
    }
}

#[test]
fn a_tensor_without_a_usage_is_unused_if_a_placeholder_and_else_cnn() {
    let client = main_with(
        "cl_ml_tensor_qcom tensor;
         for (cl_uint rank = 0; rank <= CLSHIM_ML_RANK_UNUSED; rank++) {
             clshim_ml_tensor_desc descriptor = {CL_HALF_FLOAT, CLSHIM_ML_LAYOUT_NHWC, 1, 2, 3, 4, 5, rank};
             CHECK(clCreateMLTensorQCOM(s.context, NULL, &descriptor, &tensor));
             CHECK(clReleaseMLTensorQCOM(tensor));
         }
         EXPECT(CL_INVALID_VALUE, clCreateMLTensorQCOM(s.context, NULL, NULL, &tensor));",
    );
    for run in on_each_adreno(client) {
        let run = run.log_mocks();
        assert_eq!(logged(&run.succeed(), "usage"), ["3", "3", "1", "3"]);
        let traced = run.traced().succeed();
        let releases = traced.calls("clReleaseMLTensorQCOM").join("\n");
        for label in [
            "1x2x3x4 HALF_FLOAT NHWC",
            "1x2x3x4x5 HALF_FLOAT NHWC",
            "unused",
        ] {
            assert!(releases.contains(&format!("\"{label}\"")), "{traced}");
        }
    }
}

#[test]
fn a_driver_that_looks_itself_up_through_the_plt_does_not_loop() {
    let [interposable, _] = adrenos();
    let client = main_with(
        "void *table = NULL;
         cl_uint count = 0;
         // This puts the shim's pointer between the program and the driver's function.
         REQUIRE(clGetExtensionFunctionAddress(\"clGetMLInterfaceQCOM\") != NULL);
         CHECK(clQueryMLInterfaceVersionsQCOM(NULL, NULL, 0, &count));
         CHECK(clGetMLInterfaceQCOM(&table, 2, 0));
         REQUIRE(count > 1 && table && s.platform);",
    );
    let run = Run::new(clml::client(client).program()).named_drivers([interposable]);
    for way in [Way::LibraryPath, Way::Preload] {
        let run = run.clone().way(way);
        run.succeed();
        run.clone().env("CLSHIM_CLML_VERSION", "3").succeed();
        let traced = run.traced().succeed();
        // The program's look-up, and the driver's two.
        assert_eq!(
            traced.calls("clGetExtensionFunctionAddress").len(),
            3,
            "{traced}"
        );
        assert_eq!(traced.calls("clGetMLInterfaceQCOM").len(), 1, "{traced}");
    }
}

#[test]
fn success_with_nothing_written_reads_as_no_versions_and_no_table() {
    let plain = "cl_ml_tuningcache_qcom cache; EXPECT(CL_INVALID_OPERATION, clCreateMLTuningCacheQCOM(&cache));";
    for variables in [
        ("CLSHIM_TRACE", ""),
        ("CLSHIM_TRACE", "1"),
        ("CLSHIM_CLML_VERSION", "4"),
    ] {
        let variables = [variables, ("MOCK_QUIRK", "silent")];
        for run in on_each_adreno(C::client("clml_versions")) {
            let outcome = run.envs(&variables).args(["export", "4.0"]).succeed();
            assert_eq!(outcome.stdout, "list\n4.0 0 null\n", "{outcome}");
        }
        for run in on_each_adreno(main_with(plain)) {
            run.envs(&variables).succeed();
        }
    }
}

#[test]
fn a_back_end_that_failed_or_is_absent_keeps_its_code() {
    for presented in ["", "4"] {
        let with = |quirk| [("MOCK_QUIRK", quirk), ("CLSHIM_CLML_VERSION", presented)];
        assert_negotiation(&with("failed"), &["list -6", "4.0 -6 untouched"]);
        assert_negotiation(&with("no_back_end"), &["list -30", "4.0 -30 untouched"]);
    }
}

#[test]
fn the_functions_are_found_as_exports_or_by_look_up() {
    let program = clml::client(C::file("examples/clml.c")).program();
    let [full, icd] = adrenos();
    let exporting_icd = Mock::icd("Adreno").adreno().interposable().build();
    for (driver, quirk) in [
        (full, "exports_only"),
        (exporting_icd, "exports_only"),
        (icd, ""),
    ] {
        let run = Run::new(&program)
            .named_drivers([driver])
            .env("MOCK_QUIRK", quirk);
        for (trace, _) in IDLE_AND_TRACED {
            let outcome = run.clone().env("CLSHIM_TRACE", trace).succeed();
            assert!(outcome.stdout.starts_with("CLML 4.0\n"), "{outcome}");
        }
    }
}

#[test]
fn beside_another_icd_the_adreno_gets_only_its_own_contexts() {
    let client = main_with(
        "session adreno = open_platform(1);
         clshim_ml_tensor_desc descriptor = {CL_FLOAT, CLSHIM_ML_LAYOUT_NCHW, 1, 2, 3, 4};
         cl_ml_tensor_qcom tensor;
         for (int i = 0; i < 2; i++) {
             EXPECT(CL_INVALID_OPERATION, clCreateMLTensorWithUsageQCOM(s.context, NULL, &descriptor, 4, &tensor));
             EXPECT(CL_INVALID_OPERATION, clSetPerfHintQCOM(s.context, 0x40C3));
             CHECK(clCreateMLTensorWithUsageQCOM(adreno.context, NULL, &descriptor, 4, &tensor));
             CHECK(clSetPerfHintQCOM(adreno.context, 0x40C3));
             CHECK(clReleaseMLTensorQCOM(tensor));
         }
         REQUIRE(!look_up(s, \"clGetMLInterfaceQCOM\") && look_up(adreno, \"clGetMLInterfaceQCOM\"));",
    );
    let [_, adreno] = adrenos();
    let run = Run::new(clml::client(client).program());
    let run = run
        .named_drivers([Mock::icd("Other").build(), adreno])
        .log_mocks();
    for run in [run.clone(), run.traced()] {
        assert_eq!(logged(&run.succeed(), "usage"), ["4", "4"]);
    }
}

#[test]
fn a_memory_size_is_32_bits() {
    let client = main_with(
        "clshim_ml_tensor_desc descriptor = {CL_FLOAT, CLSHIM_ML_LAYOUT_NCHW, 1, 2, 3, 4};
         cl_ml_tensor_qcom tensor;
         cl_uint sizes[2] = {UNWRITTEN, UNWRITTEN};
         CHECK(clCreateMLTensorQCOM(s.context, NULL, &descriptor, &tensor));
         CHECK(clGetMLTensorMemorySizeQCOM(s.context, tensor, sizes));
         REQUIRE(sizes[0] == 96 && sizes[1] == UNWRITTEN);",
    );
    for run in on_each_adreno(client) {
        let outcome = run.traced().succeed();
        let line = outcome.calls("clGetMLTensorMemorySizeQCOM")[0];
        assert!(line.contains("96 "), "{line}");
    }
}

#[test]
fn one_binary_of_the_example_runs_on_every_version() {
    let graph = ["ConvolutionForward", "ActivationForward", "PoolingForward"];
    for run in on_each_adreno(C::file("examples/clml.c")) {
        let run = run.log_mocks();
        let own = VERSIONS.map(|(version, _)| (version, "", version));
        for (newest, presented, served) in
            [&own[..], &[("2.0", "4.0", "2.0"), ("4.0", "1.0", "1.0")]].concat()
        {
            let run = run.clone().env("MOCK_CLML", clml::up_to(newest));
            let run = run.env("CLSHIM_CLML_VERSION", presented);
            for outcome in [run.succeed(), run.clone().traced().succeed()] {
                let negotiated = if presented.is_empty() {
                    newest
                } else {
                    presented
                };
                assert!(
                    outcome.stdout.contains(&format!("CLML {negotiated}\n")),
                    "{outcome}"
                );
                assert_eq!(logged(&outcome, "clTuneMLOpQCOM"), [served; 3], "{outcome}");
                assert_eq!(logged(&outcome, "runs"), graph.repeat(2), "{outcome}");
            }
        }
    }
}

#[test]
fn the_example_starts_on_other_drivers_and_on_none() {
    let run = Run::new(clml::client(C::file("examples/clml.c")).program()).traced();
    for run in [run.clone(), run.drivers([Mock::icd("Other").build()])] {
        let outcome = run.run();
        assert_eq!(outcome.status.code(), Some(2), "{outcome}");
        assert_eq!(outcome.calls("clGetPlatformIDs").len(), 1);
    }
}

#[test]
fn a_trace_shows_tensors_by_shape_and_enqueues_by_operator() {
    let [run, _] = on_each_adreno(C::file("examples/clml.c"));
    let outcome = run.traced().succeed();
    let convolution = outcome.calls("clCreateMLOpConvolutionForwardQCOM")[0];
    for part in [
        r#"input=tensor#2 "1x3x32x32 FLOAT OPTIMAL""#,
        r#"weight=tensor#3 "8x3x3x3 FLOAT OPTIMAL""#,
        r#"op#1 "ConvolutionForward""#,
    ] {
        assert!(convolution.contains(part), "{convolution}");
    }
    let enqueues = outcome.calls("clEnqueueMLOpQCOM");
    assert!(
        enqueues[2].contains(r#"(queue#2, op#3 "PoolingForward", descriptor_set#1"#),
        "{outcome}"
    );
    assert!(
        outcome.calls("clCreateCommandQueueWithProperties")[1].contains("RECORDABLE_QCOM"),
        "{outcome}"
    );
    assert!(
        outcome.calls("clEnqueueRecordingMLOpQCOM")[0].contains("(queue#1, recording#1)"),
        "{outcome}"
    );
}
