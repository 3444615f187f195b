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
