//! The mocks are real enough for the stock loader, so a test that fails on them has found a fault in the shim.

use std::time::Duration;

use clshim_testkit::{C, Mock, Run, Way};

#[test]
fn the_mock_icd_works() {
    let driver = Mock::icd("Alpha").platforms(2).devices("GC").build();
    let outcome = Run::new(C::client("platforms").program())
        .way(Way::Stock)
        .drivers([driver])
        .succeed();
    assert_eq!(
        outcome.stdout,
        "platform Alpha: Alpha-G0, Alpha-C1\nplatform Alpha2: Alpha2-G0, Alpha2-C1\n"
    );
}

#[test]
fn the_mock_layer_works() {
    let client = C::main("EXPECT(-9999, clFinish(open_platform(0).queue));").program();
    let run = Run::new(client)
        .way(Way::Stock)
        .drivers([Mock::icd("Alpha").fault("clFinish", -9999).build()]);
    let outcome = run
        .env("OPENCL_LAYERS", Mock::layer("Outer").library())
        .log_mocks()
        .succeed();
    assert!(
        outcome
            .stdout
            .contains("[Outer] clFinish\n[Alpha] clFinish\n"),
        "{outcome}"
    );
}

#[test]
fn the_mock_full_library_can_stand_in_for_a_loader() {
    let run = Run::new(C::client("platforms").program()).way(Way::Stock);
    assert_eq!(
        run.env("LD_PRELOAD", Mock::full("Full").build())
            .succeed()
            .platforms(),
        ["Full"]
    );
}

#[test]
fn old_mock_drivers_crash_it() {
    let client = C::main(
        "session s = open_platform(0); clCreateCommandQueueWithProperties(s.context, s.device, 0, 0);",
    );
    let old = Mock::icd("Old").version(1, 2);
    for driver in [old.build(), old.guarded_table().build()] {
        let outcome = Run::new(client.program())
            .way(Way::Stock)
            .drivers([driver])
            .run();
        assert_eq!(outcome.status.code(), None, "{outcome}");
    }
}

#[test]
#[should_panic(expected = "still running after")]
fn a_hang_fails_the_test() {
    let run = Run::new(C::client("platforms").program())
        .way(Way::Stock)
        .timeout(Duration::from_millis(300));
    run.drivers([Mock::icd("Stuck").fault("clGetPlatformIDs", "hang").build()])
        .run();
}
