//! `CLSHIM_PLATFORM` and `CLSHIM_DEVICE`.

use clshim_testkit::{C, Mock, Run};

fn on_three_platforms(client: C) -> Run {
    let platforms = [("Alpha", "GGC"), ("Beta", "GA"), ("Gamma", "C")];
    Run::new(client.program())
        .drivers(platforms.map(|(name, devices)| Mock::icd(name).devices(devices).build()))
}

#[test]
fn platforms_are_chosen_by_name_index_or_device_type() {
    for (value, wanted) in [
        ("Beta", "Beta"),
        (" aLP ", "Alpha"),
        ("2", "Gamma"),
        ("0, gamma", "Alpha Gamma"),
        ("cpu", "Alpha Gamma"),
        ("accelerator", "Beta"),
        ("-beta", "Alpha Gamma"),
        ("-0,-2", "Beta"),
        ("gpu,-alpha", "Beta"),
        ("", "Alpha Beta Gamma"),
    ] {
        let idle = on_three_platforms(C::client("platforms")).env("CLSHIM_PLATFORM", value);
        for run in [idle.clone(), idle.traced()] {
            assert_eq!(
                run.succeed().platforms().join(" "),
                wanted,
                "CLSHIM_PLATFORM={value}"
            );
        }
    }
}

#[test]
fn devices_are_chosen_by_name_index_or_type_on_every_kind_of_driver() {
    for mock in [Mock::icd("Alpha"), Mock::icd2("Alpha"), Mock::full("Alpha")] {
        let run =
            Run::new(C::client("platforms").program()).named_drivers([mock.devices("GGC").build()]);
        for (value, wanted) in [
            ("alpha-g1", "Alpha-G1"),
            ("2", "Alpha-C2"),
            ("GPU", "Alpha-G0, Alpha-G1"),
            ("-gpu", "Alpha-C2"),
            ("0,cpu", "Alpha-G0, Alpha-C2"),
            ("gpu,-0", "Alpha-G1"),
        ] {
            let outcome = run.clone().env("CLSHIM_DEVICE", value).succeed();
            assert_eq!(
                outcome.stdout,
                format!("platform Alpha: {wanted}\n"),
                "CLSHIM_DEVICE={value}"
            );
        }
    }
}

#[test]
fn a_full_librarys_platforms_can_be_chosen() {
    let run = Run::new(C::client("platforms").program())
        .named_drivers([Mock::full("Full").platforms(2).build()]);
    assert_eq!(
        run.env("CLSHIM_PLATFORM", "1").succeed().platforms(),
        ["Full2"]
    );
}

#[test]
fn a_choice_that_matches_nothing_is_reported() {
    for setting in ["CLSHIM_PLATFORM", "CLSHIM_DEVICE"] {
        let outcome = on_three_platforms(C::client("platforms"))
            .env(setting, "voodoo")
            .succeed();
        assert!(!outcome.stdout.contains("-G0"), "{outcome}");
        assert!(outcome.stderr.contains(setting), "{outcome}");
    }
}

#[test]
fn the_default_platform_and_device_are_visible_ones() {
    let client = C::main(
        r#"char name[64];
        cl_device_id device;
        CHECK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
        CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
        printf("%s", name);"#,
    );
    let run = on_three_platforms(client);
    assert_eq!(
        run.clone().env("CLSHIM_PLATFORM", "beta").succeed().stdout,
        "Beta-G0"
    );
    assert_eq!(
        run.env("CLSHIM_DEVICE", "alpha-g1").succeed().stdout,
        "Alpha-G1"
    );
}

#[test]
fn device_queries_and_contexts_by_type_see_only_the_chosen() {
    let client = C::main(
        r#"cl_platform_id platform;
        cl_device_id devices[3] = {0};
        cl_uint count;
        cl_int status;
        char name[64];
        CHECK(clGetPlatformIDs(1, &platform, NULL));
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
        REQUIRE(count == 1);
        CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 3, devices, NULL));
        REQUIRE(devices[0] && !devices[1]);
        EXPECT(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 3, devices, &count));
        EXPECT(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, devices, &count));
        EXPECT(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, NULL));

        cl_context_properties named[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
        for (int i = 0; i < 2; i++) {
            cl_context context = CREATE(clCreateContextFromType, i ? named : NULL, CL_DEVICE_TYPE_ALL, NULL, NULL);
            CHECK(clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL));
            CHECK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL));
            CHECK(clGetDeviceInfo(devices[0], CL_DEVICE_NAME, sizeof name, name, NULL));
            printf("%u %s\n", count, name);
        }
        REQUIRE(!clCreateContextFromType(named, CL_DEVICE_TYPE_CPU, NULL, NULL, &status));
        EXPECT(CL_DEVICE_NOT_FOUND, status);"#,
    );
    let idle = on_three_platforms(client).env("CLSHIM_DEVICE", "alpha-g1");
    for run in [idle.clone(), idle.traced()] {
        assert_eq!(run.succeed().stdout, "1 Alpha-G1\n1 Alpha-G1\n");
    }
}
