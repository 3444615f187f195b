//! The DLL: its exports and imports, its calls, and its manners.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use clshim_testkit::{C, Mock, Run, arguments, clml, drivers, paths};

use crate::{Windows, both, dos_path, on_made_up_machine, with_wines_loader};

fn inspect(file: &Path, table: &str) -> String {
    paths::tool_output(Command::new("llvm-readobj").arg(table).arg(file))
}

fn names(windows: &Windows, table: &str) -> BTreeSet<String> {
    let text = inspect(&windows.target.library(), table);
    let names = text
        .lines()
        .filter_map(|line| line.strip_prefix("  Name: "));
    names.map(String::from).collect()
}

#[test]
fn the_exports_are_the_manifests_and_are_undecorated() {
    let manifest = arguments::manifest();
    let wanted: BTreeSet<_> = manifest.exports().map(|(name, _)| name.clone()).collect();
    for windows in both() {
        assert_eq!(names(windows, "--coff-exports"), wanted);
    }
}

#[test]
fn it_needs_only_light_system_dlls() {
    let allowed = [
        "api-ms-win-core-",
        "advapi32.",
        "cfgmgr32.",
        "kernel32.",
        "msvcrt.",
        "ntdll.",
        "userenv.",
        "ws2_32.",
    ];
    for windows in both() {
        let needed = names(windows, "--coff-imports");
        assert!(!needed.is_empty());
        for name in needed.iter().map(|name| name.to_lowercase()) {
            assert!(allowed.iter().any(|it| name.starts_with(it)), "{name}");
        }
    }
}

/// The Khronos headers decide the names that a program asks for, with their `@BYTES` on x86.
#[test]
fn the_import_libraries_give_every_standard_function_to_both_kinds_of_linker() {
    let manifest = arguments::manifest();
    let standard = manifest
        .exports()
        .filter(|(_, it)| it.since.as_deref().is_some_and(|since| since < "3.1"));
    let wanted: BTreeSet<_> = standard.map(|(name, _)| name.clone()).collect();
    assert!(wanted.len() > 100);
    let list = wanted.iter().map(|name| format!("{name},\n")).collect();
    let source = C::file("tests/c/windows/without_runtime.c").header("exports.h", list);
    for (windows, cpu) in both().iter().zip(["x86_64", "i686"]) {
        let folder = windows.target.library().with_file_name("../lib");
        let folder = folder.display();
        let mut msvc = windows.target.clone();
        msvc.compiler = vec!["clang".into(), format!("--target={cpu}-pc-windows-msvc")];
        let entry = if cpu == "i686" { "_start" } else { "start" };
        for (target, flags) in [
            (
                &windows.target,
                vec![
                    format!("-Wl,--disable-stdcall-fixup,--entry={entry}"),
                    format!("{folder}/libOpenCL.dll.a"),
                ],
            ),
            (
                &msvc,
                vec![
                    "-fuse-ld=lld".into(),
                    "-Wl,/entry:start,/subsystem:console".into(),
                    format!("{folder}/OpenCL.lib"),
                ],
            ),
        ] {
            let source = source.clone().flag("-nostdlib").flag("-ffreestanding");
            let program = flags
                .iter()
                .fold(source, C::flag)
                .unlinked()
                .target(target)
                .program();
            let imports = inspect(&program, "--coff-imports");
            let imports = imports
                .lines()
                .filter_map(|line| line.strip_prefix("  Symbol: ")?.split(' ').next());
            assert_eq!(imports.map(String::from).collect::<BTreeSet<_>>(), wanted);
            let run = Run::new(program).target(&windows.target);
            run.named_drivers([windows.driver(Mock::icd("A"))])
                .succeed();
        }
    }
}

#[test]
fn every_argument_passes_unchanged_on_x64() {
    arguments::assert_forwarded_idle_and_traced(&both()[0].target);
}

#[test]
fn every_argument_passes_unchanged_on_x86() {
    arguments::assert_forwarded_idle_and_traced(&both()[1].target);
}

/// CLML's tables are cdecl there, and Qualcomm's other functions stdcall.
#[test]
fn qualcomms_arguments_pass_unchanged_on_x86() {
    let x86 = &both()[1];
    for (client, arguments, functions) in [
        ("clml_slots", &["table", "40", "30"][..], 1 + 82),
        ("clml_slots", &["symbol", "20", "20"], 1 + clml::FUNCTIONS),
        ("qcom_exports", &["export"], 10),
    ] {
        let source = clml::client(C::client(client));
        let run = x86.run_on(source, Mock::full("Adreno").adreno());
        let run = run
            .args(arguments)
            .envs(&[("MOCK_CLML", "2.0 3.0"), ("CLSHIM_CLML_VERSION", "4")]);
        for run in [run.clone(), run.traced()] {
            assert_eq!(run.succeed().stdout.lines().count(), functions);
        }
    }
}

#[test]
fn loading_does_nothing_and_using_disturbs_nothing() {
    for windows in both() {
        let run = windows.run(C::file("tests/c/windows/guest.c").unlinked());
        let run = run.arg(dos_path(windows.driver(Mock::icd("A"))));
        run.succeed();
        let trace = fs::read_to_string(run.path("trace.txt")).unwrap();
        assert!(trace.lines().count() >= 10, "{trace}");
        assert!(
            trace
                .lines()
                .all(|line| line.matches("clGetPlatformIDs(").count() == 1)
        );
    }
}

#[test]
fn a_null_platform_fails_as_in_the_khronos_loader() {
    let program = C::main(
        "cl_int status;
        cl_uint count;
        cl_context_properties none[] = {0};
        session s = open_platform(0);
        for (int round = 0; round < 2; round++) {
            EXPECT(CL_INVALID_PLATFORM, clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
            REQUIRE(!clCreateContextFromType(none, CL_DEVICE_TYPE_ALL, NULL, NULL, &status));
            EXPECT(CL_INVALID_PLATFORM, status);
            CREATE(clCreateContextFromType, NULL, CL_DEVICE_TYPE_ALL, NULL, NULL);
            CREATE(clCreateContext, none, 1, &s.device, NULL, NULL);
        }",
    );
    for windows in both() {
        windows.run_on(program.clone(), Mock::icd("A")).succeed();
    }
}

#[test]
fn settings_may_be_typed_as_in_cmd() {
    for windows in both() {
        let run = windows.run_on(C::client("platforms"), Mock::icd("A"));
        let file = dos_path(run.path("Grüße 日志.txt"));
        let run = run
            .env("CLSHIM_OUTPUT", format!("\"{file}\" "))
            .env("Clshim_Trace", "\"On\"");
        run.succeed();
        let trace = fs::read_to_string(run.path("Grüße 日志.txt")).unwrap();
        assert!(trace.contains("clGetPlatformIDs("), "{trace}");
    }
}

#[test]
fn a_program_without_stderr_tells_the_debugger() {
    let program =
        C::main("SetStdHandle(STD_ERROR_HANDLE, NULL); CHECK(clFinish(open_platform(0).queue));");
    for windows in both() {
        let run = windows.run_on(on_made_up_machine(program.clone()), Mock::icd("A"));
        let outcome = run.env("CLSHIM_TRACE", "clFinish").succeed();
        assert!(outcome.stdout.starts_with("debugger: "), "{outcome}");
        assert!(outcome.stdout.contains("clFinish(queue#1)"), "{outcome}");
    }
}

#[test]
fn it_starts_on_wines_own_system_functions() {
    for windows in both() {
        let outcome = windows.run(C::client("platforms")).traced().succeed();
        assert_eq!(outcome.stdout.trim(), "no platform: status -1001, count 0");
        assert_eq!(outcome.calls("clGetPlatformIDs").len(), 1, "{outcome}");
    }
}

#[test]
fn a_kernel_runs_on_pocl_behind_the_systems_loader() {
    let run = with_wines_loader().run(C::file("examples/saxpy.c"));
    let outcome = run.drivers([drivers::pocl()]).traced().succeed();
    assert!(
        !outcome.calls("clEnqueueNDRangeKernel").is_empty(),
        "{outcome}"
    );
}

#[test]
fn an_idle_driver_returns_straight_to_the_program() {
    for windows in both() {
        let run = windows.run_on(C::file("tests/c/windows/tail_jump.c"), Mock::icd("A"));
        assert_eq!(run.succeed().stdout, "program program ");
        assert_eq!(run.traced().succeed().stdout, "shim shim ");
    }
}
