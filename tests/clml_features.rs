//! The shim's features see CLML's calls as they see any other.

use clshim_testkit::clml::{self, main_with, on_each_adreno};
use clshim_testkit::{C, Mock, Recorded, Target};

/// Makes `TABLE(name, arguments)` call through the table of 2.0, and `op` a softmax.
const WITH_TABLE: &str = "
    const clml_table *table = clGetMLInterfaceV2QCOM(0);
    #define TABLE(name, ...) ((__typeof__(name) *)(void *)table->slots[clml_entries[INDEX_##name].slots[1]])(__VA_ARGS__)
    cl_ml_op_qcom op;
    cl_ml_tensor_mem_desc_set_qcom set;
    CHECK(TABLE(clCreateMLOpSoftmaxQCOM, s.context, NULL, NULL, NULL, NULL, &op, NULL));
    CHECK(TABLE(clCreateMLTensorMemoryDescriptorSetQCOM, &set));";

#[test]
fn every_slot_is_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("calls");
    let settings = [("CLSHIM_RECORD", file.to_str().unwrap())];
    let driver = Mock::icd("Adreno");
    clml::assert_every_slot(
        &Target::default(),
        driver,
        &settings,
        "shim's",
        |_, names| {
            let recorded = Recorded::open(&file);
            for name in names {
                assert_eq!(recorded.calls(name).len(), 2, "{name}");
            }
            std::fs::remove_file(&file).unwrap();
        },
    );
}

#[test]
fn an_operator_gets_its_device_time_under_its_kind() {
    let client = main_with(&format!(
        "{WITH_TABLE}
         CHECK(TABLE(clEnqueueMLOpQCOM, s.queue, op, set, 0, NULL, NULL));
         CHECK(clEnqueueMLOpImmutableQCOM(s.queue, op, set, 0, NULL, NULL));
         CHECK(clFinish(s.queue));"
    ));
    for run in on_each_adreno(client) {
        let run = run.envs(&[("CLSHIM_RECORD", "timed"), ("CLSHIM_DEVICE_TIME", "1")]);
        assert_eq!(run.succeed().trace, "");
        let recorded = Recorded::open(run.path("timed"));
        let wanted = [
            "clEnqueueMLOpQCOM Softmax",
            "clEnqueueMLOpImmutableQCOM Softmax",
        ];
        assert_eq!(recorded.command_names(), wanted);
        assert_eq!(
            recorded.commands[0].ended - recorded.commands[0].started,
            10
        );
    }
}

#[test]
fn a_replay_is_timed_and_the_commands_that_it_stores_are_not() {
    for run in on_each_adreno(C::file("examples/clml.c")) {
        let run = run.envs(&[("CLSHIM_RECORD", "timed"), ("CLSHIM_DEVICE_TIME", "1")]);
        assert_eq!(run.succeed().trace, "");
        let wanted = [
            &["clEnqueueWriteMLTensorDataQCOM"; 3][..],
            &["clEnqueueRecordingMLOpQCOM"; 2],
            &["clEnqueueReadMLTensorDataQCOM"],
        ];
        assert_eq!(
            Recorded::open(run.path("timed")).command_names(),
            wanted.concat()
        );
    }
}

#[test]
fn a_failure_can_be_injected_into_a_table() {
    let client = main_with(&format!(
        "{WITH_TABLE}
         CHECK(TABLE(clEnqueueMLOpQCOM, s.queue, op, set, 0, NULL, NULL));
         EXPECT(CL_OUT_OF_RESOURCES, TABLE(clEnqueueMLOpQCOM, s.queue, op, set, 0, NULL, NULL));"
    ));
    for run in on_each_adreno(client) {
        run.env("CLSHIM_FAIL", "clEnqueueMLOpQCOM@2=CL_OUT_OF_RESOURCES")
            .succeed();
    }
}

#[test]
fn the_check_knows_tensors_and_operators() {
    for run in on_each_adreno(C::file("examples/clml.c")) {
        assert_eq!(run.env("CLSHIM_CHECK", "1").succeed().trace, "");
    }
    let client = main_with(&format!(
        "{WITH_TABLE}
         CHECK(TABLE(clReleaseMLOpQCOM, op));
         EXPECT(CL_INVALID_VALUE, TABLE(clEnqueueMLOpQCOM, s.queue, op, set, 0, NULL, NULL));
         close_session(s);"
    ));
    for run in on_each_adreno(client) {
        let outcome = run.env("CLSHIM_CHECK", "1").log_mocks().succeed();
        assert!(!outcome.stdout.contains("clEnqueueMLOpQCOM"), "{outcome}");
        for part in ["op#1 \"Softmax\"", "descriptor_set#1"] {
            assert!(outcome.trace.contains(part), "{outcome}");
        }
    }
}

#[test]
fn synchronising_finishes_each_command_that_runs_and_no_stored_one() {
    for run in on_each_adreno(C::file("examples/clml.c")) {
        let outcome = run.env("CLSHIM_SYNC", "finish").log_mocks().succeed();
        // Three writes, two replays, a read, and the program's own.
        assert_eq!(outcome.stdout.matches("] clFinish").count(), 7, "{outcome}");
    }
}

#[test]
fn an_operator_that_the_interface_lacks_says_which_version_has_it() {
    const CAUSE: &str = "the call goes to the driver's CLML 2.0, and this function came with 3.0\n";
    const ASK: &str = "try: ask for CLML 4.0, which the driver has";
    const SETTING: &str = "CLSHIM_CLML_VERSION is set below that";
    let client = main_with(
        "const clml_table *table = clGetMLInterfaceV4QCOM(0);
         REQUIRE(clGetMLInterfaceV2QCOM(0) != NULL);
         __typeof__(clCreateMLOpCopyQCOM) *copy = clCreateMLOpCopyQCOM;
         if (getenv(\"BY_TABLE\"))
             copy = (void *)table->slots[36];
         cl_ml_op_qcom op;
         EXPECT(CL_INVALID_OPERATION, copy(s.context, NULL, NULL, NULL, &op, NULL));",
    );
    let old = ("MOCK_CLML", "1.0 2.0");
    for run in on_each_adreno(client) {
        for (variables, advice) in [
            (&[old][..], ""),
            (&[old, ("CLSHIM_CLML_VERSION", "4"), ("BY_TABLE", "1")], ""),
            (&[], ASK),
            (&[("CLSHIM_CLML_VERSION", "2")], SETTING),
        ] {
            let run = run.clone().envs(variables).env("CLSHIM_ERRORS", "explain");
            let outcome = run.succeed();
            assert!(outcome.trace.contains(CAUSE), "{outcome}");
            for text in [ASK, SETTING] {
                assert_eq!(outcome.trace.contains(text), text == advice, "{outcome}");
            }
        }
    }
}

#[test]
fn a_failure_in_a_table_is_explained_and_a_working_program_is_not() {
    let client = main_with(&format!(
        "{WITH_TABLE}
         clshim_ml_tensor_desc descriptor = {{CL_FLOAT, 7, 1, 2, 3, 4}};
         cl_ml_tensor_qcom tensor;
         EXPECT(-1103, TABLE(clCreateMLTensorQCOM, s.context, NULL, &descriptor, &tensor));"
    ));
    for run in on_each_adreno(client) {
        let outcome = run.env("CLSHIM_ERRORS", "explain").succeed();
        let report = "clCreateMLTensorQCOM failed: CL_ML_INVALID_TENSOR_LAYOUT_QCOM (-1103)";
        assert!(outcome.trace.contains(report), "{outcome}");
    }
    for run in on_each_adreno(C::file("examples/clml.c")) {
        assert_eq!(run.env("CLSHIM_ERRORS", "explain").succeed().trace, "");
    }
}

#[test]
fn explaining_changes_no_slot() {
    let (driver, settings) = (Mock::full("Adreno"), [("CLSHIM_ERRORS", "explain")]);
    clml::assert_every_slot(
        &Target::default(),
        driver,
        &settings,
        "shim's",
        |outcome, _| {
            assert!(
                outcome.trace.contains("clCreateMLOpGemmQCOM failed"),
                "{outcome}"
            );
            assert!(!outcome.trace.contains("internal error"), "{outcome}");
        },
    );
}
