//! Adreno's extensions besides CLML, on the mock: context hints and kinds of memory. Also what the doctor says of it.

use clshim_testkit::{C, Mock, Run, drivers};
use serde_json::{Value, json};

const BOTH_HINTS: [(&str, &str); 2] = [
    ("CLSHIM_QCOM_PERF_HINT", "high"),
    ("CLSHIM_QCOM_PRIORITY", "low"),
];

fn adrenos() -> [Mock; 2] {
    [Mock::full("Adreno").adreno(), Mock::icd("Adreno").adreno()]
}

/// The hints of each context that the driver made: with no properties, with a platform, by type with and without one,
/// and with the program's own low performance.
fn hints_seen(driver: &Mock, variables: &[(&str, &str)]) -> Vec<String> {
    let client = C::main(
        "session s = open_platform(0);
         const cl_context_properties platform[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)s.platform, 0};
         CREATE(clCreateContext, platform, 1, &s.device, NULL, NULL);
         CREATE(clCreateContextFromType, platform, CL_DEVICE_TYPE_GPU, NULL, NULL);
         CREATE(clCreateContextFromType, NULL, CL_DEVICE_TYPE_GPU, NULL, NULL);
         clCreateContext((cl_context_properties[]){0x40C2, 0x40C5, 0}, 1, &s.device, NULL, NULL, NULL);",
    );
    let run = Run::new(client.program()).named_drivers([driver.build()]);
    let stdout = run.envs(variables).log_mocks().succeed().stdout;
    let hints = stdout
        .lines()
        .filter_map(|it| it.strip_prefix("[Adreno] hints "));
    hints.map(String::from).collect()
}

#[test]
fn hints_are_added_unless_the_program_set_them() {
    for driver in adrenos() {
        let hints = hints_seen(&driver, &BOTH_HINTS);
        assert_eq!(hints[..4], ["performance=0x40c3 priority=0x40cc"; 4]);
        assert_eq!(hints[4..], ["performance=0x40c5 priority=0x40cc"]);
        assert_eq!(
            hints_seen(&driver, &[])[..4],
            ["performance=0 priority=0"; 4]
        );
    }
}

#[test]
fn each_level_has_its_value() {
    let [driver, _] = adrenos();
    for (variable, level, wanted) in [
        (
            "CLSHIM_QCOM_PERF_HINT",
            "normal",
            "performance=0x40c4 priority=0",
        ),
        (
            "CLSHIM_QCOM_PERF_HINT",
            " LOW ",
            "performance=0x40c5 priority=0",
        ),
        (
            "CLSHIM_QCOM_PRIORITY",
            "high",
            "performance=0 priority=0x40ca",
        ),
        (
            "CLSHIM_QCOM_PRIORITY",
            "normal",
            "performance=0 priority=0x40cb",
        ),
    ] {
        assert_eq!(hints_seen(&driver, &[(variable, level)])[0], wanted);
    }
}

#[test]
fn a_hint_needs_its_extension() {
    let [driver, _] = adrenos();
    let extensions = r#"" cl_qcom_perf_hint_v2 cl_qcom_priority_hint""#;
    let driver = driver.define("MOCK_VENDOR_EXTENSIONS", extensions);
    assert_eq!(
        hints_seen(&driver, &BOTH_HINTS)[..4],
        ["performance=0 priority=0x40cc"; 4]
    );
}

#[test]
fn a_context_that_is_refused_with_hints_is_made_without() {
    let [driver, _] = adrenos();
    let variables = [BOTH_HINTS[0], ("MOCK_QUIRK", "no_hints")];
    assert_eq!(
        hints_seen(&driver, &variables),
        ["performance=0 priority=0"; 4]
    );
}

#[test]
fn another_driver_beside_it_gets_no_hints() {
    let client = C::main(
        "session adreno = open_platform(0), other = open_platform(1);
         size_t size = UNWRITTEN;
         CHECK(clGetContextInfo(other.context, CL_CONTEXT_PROPERTIES, 0, NULL, &size));
         REQUIRE(size == 0 && adreno.context);
         cl_int status;
         REQUIRE(!clCreateContext(NULL, 1, NULL, NULL, NULL, &status) && status == CL_INVALID_VALUE);",
    );
    let [_, adreno] = adrenos();
    let run = Run::new(client.program()).named_drivers([adreno.build(), drivers::pocl()]);
    let outcome = run
        .envs(&BOTH_HINTS)
        .env("CLSHIM_LOG", "info")
        .log_mocks()
        .succeed();
    assert!(outcome.stdout.contains("performance=0x40c3"), "{outcome}");
    assert!(!outcome.stderr.contains("hints"), "{outcome}");
}

#[test]
fn an_external_host_pointer_is_decoded_and_never_read_as_data() {
    // The descriptor ends at an unreadable page, far short of the buffer's size.
    let client = C::text(
        r#"#include "client.h"
        #include <sys/mman.h>
        #include <unistd.h>
        int main(void) {
            session s = open_platform(0);
            size_t page = sysconf(_SC_PAGESIZE);
            char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            REQUIRE(!mprotect(pages + page, page, PROT_NONE));
            cl_mem_ext_host_ptr *descriptor = (cl_mem_ext_host_ptr *)(pages + page) - 1;
            printf("host=%#x\n", (unsigned)(uintptr_t)descriptor);
            cl_mem_flags flags = CL_MEM_USE_HOST_PTR | CL_MEM_EXT_HOST_PTR_QCOM;
            cl_image_format format = {CL_RGBA, CL_FLOAT};
            cl_image_desc image = {CL_MEM_OBJECT_IMAGE2D, 512, 512};
            for (const cl_uint *kind = (cl_uint[]){0x40A8, 0x40C6, 0x4119, 0x411D, 0}; *kind; kind++) {
                *descriptor = (cl_mem_ext_host_ptr){*kind, CL_MEM_HOST_IOCOHERENT_QCOM};
                CREATE(clCreateBuffer, s.context, flags, 1 << 20, descriptor);
                CREATE(clCreateImage, s.context, flags, &format, &image, descriptor);
            }
        }"#,
    );
    let [driver, _] = adrenos();
    let run = Run::new(client.program()).named_drivers([driver.build()]);
    let outcome = run.log_mocks().traced().succeed();
    let host = outcome.stdout.lines().find(|it| it.starts_with("host="));
    assert_eq!(
        outcome.stdout.matches(host.unwrap()).count(),
        9,
        "{outcome}"
    );
    for function in ["clCreateBuffer", "clCreateImage"] {
        let lines = outcome.calls(function);
        let kinds = [
            "ION",
            "ANDROID_NATIVE_BUFFER",
            "ANDROID_AHARDWAREBUFFER",
            "DMABUF",
        ];
        for (index, kind) in kinds.into_iter().enumerate() {
            let kind = format!("CL_MEM_{kind}_HOST_PTR_QCOM");
            for part in ["EXT_HOST_PTR_QCOM", &kind, "CL_MEM_HOST_IOCOHERENT_QCOM"] {
                assert!(lines[index].contains(part), "{outcome}");
            }
        }
    }
}

#[test]
fn on_chip_buffers_and_hints_pass_through_and_are_decoded() {
    let client = C::main(
        "session s = open_platform(0);
         clGetDeviceInfo(s.device, 0x41A4, 0, NULL, NULL);
         CREATE(clCreateBufferWithProperties, s.context, (cl_mem_properties[]){0x41A2, 1, 0x41A3, 4096, 0}, 0, 64, NULL);
         CREATE(clCreateContext, (cl_context_properties[]){0x40C9, 0x40CC, 0}, 1, &s.device, NULL, NULL);",
    );
    let [driver, _] = adrenos();
    let run = Run::new(client.program()).named_drivers([driver.build()]);
    let outcome = run.log_mocks().traced().succeed();
    assert!(
        outcome.stdout.contains("0x41a2=0x1,0x41a3=0x1000"),
        "{outcome}"
    );
    for part in [
        "CL_DEVICE_ONCHIP_GLOBAL_MEM_SIZE_QCOM",
        "CL_MEM_ONCHIP_GLOBAL_QCOM=1, CL_MEM_ONCHIP_GLOBAL_OFFSET_QCOM=4096",
        "CL_CONTEXT_PRIORITY_HINT_QCOM=CL_PRIORITY_HINT_LOW_QCOM",
    ] {
        assert!(outcome.trace.contains(part), "{part}: {outcome}");
    }
}

#[test]
fn the_doctor_lists_clml_versions() {
    let [full, icd] = adrenos().map(|it| it.build());
    let listed = json!(["1.0", "2.0", "5.0"]);
    for (driver, variable, versions) in [
        (&icd, ("MOCK_QUIRK", ""), listed.clone()),
        (&full, ("MOCK_QUIRK", "exports_only"), listed),
        (&full, ("CLSHIM_CLML_VERSION", "2"), json!(["1.0", "2.0"])),
        (&full, ("MOCK_QUIRK", "silent"), json!([])),
        (&full, ("MOCK_QUIRK", "failed"), Value::Null),
    ] {
        let run = Run::clshim()
            .args(["doctor", "--json"])
            .named_drivers([driver]);
        let outcome = run.envs(&[("MOCK_CLML", "1.0 2.0 5.0"), variable]).run();
        let findings: Value = serde_json::from_str(&outcome.stdout).unwrap();
        let platform = &findings["platforms"][0];
        assert_eq!(platform["clml_versions"], versions, "{outcome}");
        assert_eq!(
            platform["clml_error"].is_string(),
            versions.is_null(),
            "{outcome}"
        );
    }
    let text = Run::clshim().arg("doctor").named_drivers([icd]).run();
    assert!(
        text.stdout
            .contains("CLML versions: 1.0, 2.0, 3.0, 3.1, 4.0\n"),
        "{text}"
    );
}
