//! Extension functions, by pointer and by exported name.

use std::path::PathBuf;

use clshim_testkit::{C, Mock, Run};

fn runs(body: &str, drivers: &[PathBuf]) -> [Run; 2] {
    let prelude =
        "#define FIND(s, name) clGetExtensionFunctionAddressForPlatform((s).platform, name)\n";
    let idle = Run::new(
        C::main(&format!("{prelude}{body}"))
            .linked_to_shim()
            .program(),
    );
    let idle = idle.named_drivers(drivers).log_mocks();
    [idle.clone(), idle.traced()]
}

#[track_caller]
fn holds(body: &str, drivers: &[PathBuf]) {
    for run in runs(body, drivers) {
        run.succeed();
    }
}

fn each_kind() -> [PathBuf; 4] {
    [
        Mock::icd("Named"),
        Mock::icd2("Named"),
        Mock::full("Named"),
        Mock::pixel("Named"),
    ]
    .map(|mock| mock.build())
}

#[test]
fn each_pointer_reaches_its_own_platforms_function() {
    let body = r#"session s[3];
        cl_int (*terminate[3])(cl_context);
        for (int p = 0; p < 3; p++) {
            s[p] = open_platform(p);
            terminate[p] = FIND(s[p], "clTerminateContextKHR");
        }
        for (int p = 0; p < 3; p++) {
            REQUIRE(terminate[p] == FIND(s[p], "clTerminateContextKHR"));
            CHECK(terminate[p](s[p].context));
        }"#;
    let drivers = [
        Mock::icd("Alpha").devices("GGG").platforms(2).build(),
        Mock::icd2("Beta").build(),
    ];
    let outcomes = runs(body, &drivers).map(|run| run.succeed());
    for outcome in &outcomes {
        let calls: Vec<_> = outcome
            .stdout
            .lines()
            .filter(|line| line.contains("clTerminate"))
            .collect();
        let wanted = [
            "[Alpha] clTerminateContextKHR copy=0",
            "[Alpha2] clTerminateContextKHR copy=1",
            "[Beta] clTerminateContextKHR copy=0",
        ];
        assert_eq!(calls, wanted);
    }
    let traced = outcomes[1].calls("clTerminateContextKHR");
    assert_eq!(traced.len(), 3, "{}", outcomes[1]);
    assert!(
        traced[2].contains("clTerminateContextKHR(context#3) = CL_SUCCESS"),
        "{traced:?}"
    );
}

#[test]
fn a_full_librarys_platforms_keep_their_own_functions_too() {
    let body = r#"session a = open_platform(0), b = open_platform(1);
        cl_int (*first)(cl_context) = FIND(a, "clTerminateContextKHR"), (*second)(cl_context) = FIND(b, "clTerminateContextKHR");
        CHECK(first(a.context));
        CHECK(second(b.context));"#;
    for run in runs(body, &[Mock::full("Full").platforms(2).build()]) {
        let outcome = run.succeed();
        let wanted = "[Full] clTerminateContextKHR copy=0\n[Full2] clTerminateContextKHR copy=1\n";
        assert!(outcome.stdout.contains(wanted), "{outcome}");
    }
}

#[test]
fn unknown_names_pass_through_and_missing_ones_stay_null() {
    let body = r#"session s = open_platform(0);
        const char *(*private_function)(void) = FIND(s, "clPrivateNamed");
        REQUIRE(private_function && !strcmp(private_function(), "Named"));
        REQUIRE(private_function == clGetExtensionFunctionAddress("clPrivateNamed"));
        const char *missing[] = {"clCreateCommandBufferKHR", "clHostMemAllocINTEL", "clNoSuchThing", "", NULL};
        for (int i = 0; i < 5; i++)
            REQUIRE(!FIND(s, missing[i]) && !clGetExtensionFunctionAddress(missing[i]));"#;
    for driver in each_kind() {
        holds(body, &[driver]);
    }
}

#[test]
fn a_function_that_one_driver_lacks_is_null_only_there() {
    let body = r#"REQUIRE(FIND(open_platform(0), "clTerminateContextKHR"));
        REQUIRE(!FIND(open_platform(1), "clTerminateContextKHR"));"#;
    let drivers = [
        Mock::icd("Alpha").build(),
        Mock::icd("Lacking")
            .without("clTerminateContextKHR")
            .build(),
    ];
    holds(body, &drivers);
}

#[test]
fn a_look_up_without_a_platform_follows_the_vendor_suffix() {
    let body = r#"const char *(*alpha)(void) = clGetExtensionFunctionAddress("clPrivateAlpha");
        const char *(*beta)(void) = clGetExtensionFunctionAddress("clPrivateBeta");
        REQUIRE(alpha && beta && !strcmp(alpha(), "Alpha") && !strcmp(beta(), "Beta"));"#;
    holds(
        body,
        &[Mock::icd("Alpha").build(), Mock::icd2("Beta").build()],
    );
}

#[test]
fn a_drivers_own_answer_to_a_bad_handle_is_passed_on() {
    let body =
        r#"cl_int (*terminate)(cl_context) = FIND(open_platform(0), "clTerminateContextKHR");"#;
    let body = format!("{body} EXPECT({}, terminate(NULL));", Mock::NULL_HANDLE);
    for driver in each_kind() {
        holds(&body, &[driver]);
    }
}

#[test]
fn an_exported_extension_function_fails_cleanly_on_a_driver_without_it() {
    let body = "cl_int status = UNWRITTEN;
        REQUIRE(!clImportMemoryARM(open_platform(0).context, 0, NULL, &status, sizeof status, &status));
        EXPECT(CL_INVALID_OPERATION, status);";
    for driver in each_kind() {
        let [idle, traced] = runs(body, &[driver]);
        idle.succeed();
        assert_eq!(traced.succeed().calls("clImportMemoryARM").len(), 1);
    }
}
