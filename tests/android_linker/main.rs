//! The Android builds on Android's own linker, libc and liblog, under qemu, with mock drivers.
//!
//! No package has that linker, so these run only on request. docs/android.md has the command.

mod phone;
mod properties;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use clshim_testkit::{C, Mock, Recorded, Run, android, arguments, paths, sdk};
use phone::{App, PACKAGE, Phone, Ran, phones};

const OPENCL: &str = "/vendor/*/libOpenCL.so";
const MALI: &str = "/vendor/*/egl/libGLES_mali.so";
const CACHE: &str = "/data/user/0/com.example/cache";
const MARK_RELEASE: &str = "call=Java_clshim_android_LoadEarly_markNotDebuggable";

/// A debuggable app with the AAR, which lists the platforms.
fn app() -> App {
    App {
        code: C::client("platforms"),
        target_level: 35,
        declared: clshim_android::library_names().collect(),
        start: vec!["load=libOpenCL.so".into()],
    }
}

fn starting(steps: &[&str]) -> App {
    let start = steps.iter().map(|step| step.to_string()).collect();
    App { start, ..app() }
}

/// Phones whose vendor offers apps a library with the shim's own soname.
fn usual_phones() -> impl Iterator<Item = Phone> {
    phones().inspect(|phone| {
        phone.install_driver(OPENCL, Mock::full("Vendor"));
        phone.make_public("libOpenCL.so");
    })
}

/// Checks that the app reaches this driver, and does so through the shim.
#[track_caller]
fn assert_reaches(phone: &Phone, app: &App, platform: &str) {
    phone.set_property("debug.clshim.trace", "clGetDeviceIDs");
    let ran = phone.launch(app);
    assert_eq!(ran.outcome.platforms(), [platform], "{ran}");
    assert!(is_traced(&ran) && ran.logcat.len() == 1, "{ran}");
}

fn is_traced(ran: &Ran) -> bool {
    let is_call = |entry: &String| entry.starts_with("I ") && entry.contains(" clGetDeviceIDs(");
    ran.logcat.iter().any(is_call)
}

/// Checks that the app gets -1001, and one warning with all of these words.
#[track_caller]
fn assert_told(phone: &Phone, app: &App, words: &[&str]) {
    let ran = phone.launch(app);
    assert_eq!(ran.outcome.stdout, "no platform: status -1001, count 0\n");
    let [entry] = &*ran.logcat else {
        panic!("{ran}")
    };
    assert!(entry.starts_with("W no OpenCL driver"), "{ran}");
    assert!(
        words.iter().all(|it| entry.contains(&phone.path(it))),
        "{ran}"
    );
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn an_app_reaches_the_vendors_library_of_the_same_soname() {
    for phone in usual_phones() {
        let idle = phone.launch(&app());
        assert!(
            idle.outcome.platforms() == ["Vendor"] && idle.logcat.is_empty(),
            "{idle}"
        );
        assert_reaches(&phone, &app(), "Vendor");
        let old = App {
            target_level: 30,
            declared: Vec::new(),
            ..app()
        };
        assert_reaches(&phone, &old, "Vendor");
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn a_public_link_leads_to_a_library_that_is_not_public() {
    for phone in phones() {
        phone.install_driver(MALI, Mock::full("Mali"));
        phone.link(OPENCL, "egl/libGLES_mali.so");
        phone.make_public("libOpenCL.so");
        assert_reaches(&phone, &app(), "Mali");
        let drawn = format!("vendor={}", phone.path(MALI));
        assert_reaches(&phone, &starting(&[&drawn, "load=libOpenCL.so"]), "Mali");
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn each_vendors_layout_is_found() {
    for (path, mock) in [
        (MALI, Mock::full as fn(&str) -> Mock),
        ("/vendor/*/libPVROCL.so", Mock::full),
        ("/vendor/*/libOpenCL_adreno.so", Mock::icd),
        ("/vendor/*/libOpenCL-pixel.so", Mock::pixel),
        ("/odm/*/libOpenCL.so", Mock::full),
    ] {
        for phone in phones() {
            phone.install_driver(path, mock("Vendor"));
            phone.make_public(path.rsplit('/').next().unwrap());
            assert_reaches(&phone, &app(), "Vendor");
        }
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn only_the_early_load_keeps_the_vendors_library_from_winning() {
    for phone in usual_phones() {
        let vendor = format!("vendor={}", phone.path(OPENCL));
        assert_reaches(&phone, &starting(&["load=libOpenCL.so", &vendor]), "Vendor");
        assert_reaches(&phone, &starting(&[&vendor, "load=libOpenCL.so"]), "Vendor");
        let late = phone.launch(&starting(&[&vendor]));
        assert!(
            late.outcome.platforms() == ["Vendor"] && late.logcat.is_empty(),
            "{late}"
        );
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn the_shim_in_an_apk_knows_itself() {
    for phone in usual_phones() {
        phone.set_property("debug.clshim.driver", "libOpenCL.so");
        let ran = phone.launch(&app());
        assert!(ran.outcome.platforms().is_empty(), "{ran}");
        assert!(ran.logcat[0].contains("it is this library itself"), "{ran}");
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn logcat_says_which_condition_failed() {
    for phone in phones() {
        assert_told(&phone, &app(), &["absent"]);
        phone.install_driver(OPENCL, Mock::full("Vendor").platforms(0));
        assert_told(&phone, &app(), &[OPENCL, "is not public on this device"]);
        phone.make_public("libOpenCL.so");
        let undeclared = App {
            declared: Vec::new(),
            ..app()
        };
        let element =
            r#"<uses-native-library android:name="libOpenCL.so" android:required="false" />"#;
        assert_told(&phone, &undeclared, &[OPENCL, "not declared", element]);
        assert_told(&phone, &app(), &[OPENCL, "it has no platform"]);
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn a_broken_driver_is_not_blamed_on_the_manifest() {
    for phone in usual_phones() {
        let lost = phone.c(C::text("").flag("-Wl,-soname,libgsl.so")).library();
        let driver = Mock::full("Vendor").flag("-Wl,--no-as-needed");
        phone.install_driver(OPENCL, driver.flag(lost.display().to_string()));
        assert_told(&phone, &app(), &[OPENCL, "\"libgsl.so\" not found"]);
        fs::write(phone.file(OPENCL), "not a library").unwrap();
        assert_told(&phone, &app(), &[OPENCL, "-bit library"]);
        // As SELinux does to a file that is not meant for apps. The linker calls it "not found".
        fs::set_permissions(phone.file(OPENCL), fs::Permissions::from_mode(0o0)).unwrap();
        assert_told(&phone, &app(), &[OPENCL, "not public"]);
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn properties_are_for_all_apps_or_one_and_the_environment_wins() {
    for phone in usual_phones() {
        let own = format!("debug.clshim.trace.{PACKAGE}");
        phone.set_property("debug.clshim.trace.com.other", "on");
        assert!(!is_traced(&phone.launch(&app())));
        phone.set_property(&own, "on");
        assert!(is_traced(&phone.launch(&app())));
        assert!(!is_traced(
            &phone.watch(&phone.app(&app()).env("CLSHIM_TRACE", "off"))
        ));
        phone.set_property("debug.clshim.trace", "on");
        phone.set_property(&own, "off");
        assert!(!is_traced(&phone.launch(&app())));
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn a_release_app_takes_the_log_and_its_own_environment_but_no_trace() {
    for phone in usual_phones() {
        phone.set_property("debug.clshim.trace", "on");
        phone.set_property("debug.clshim.log", "info");
        // The second is profileable, and so dumpable.
        for start in [&["undumpable"][..], &["load=libOpenCL.so", MARK_RELEASE]] {
            let ran = phone.launch(&starting(start));
            let has = |words| ran.logcat.iter().any(|entry| entry.contains(words));
            assert!(
                has("not debuggable") && has("taken as") && !is_traced(&ran),
                "{ran}"
            );
            let run = phone.app(&starting(start)).env("CLSHIM_TRACE", "on");
            assert!(is_traced(&phone.watch(&run)));
        }
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn files_go_to_the_apps_cache() {
    for phone in usual_phones() {
        phone.set_property("debug.clshim.trace", "on");
        phone.set_property("debug.clshim.output", "trace.txt");
        assert!(phone.launch(&app()).logcat.is_empty());
        let trace = fs::read_to_string(phone.file(CACHE).join("trace.txt")).unwrap();
        assert!(trace.contains("clGetDeviceIDs("), "{trace}");
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn the_default_recording_is_in_the_apps_cache_and_outlives_a_kill() {
    let code = C::main("session s = open_platform(0); CHECK(clFinish(s.queue)); raise(SIGKILL);");
    let killed = App { code, ..app() };
    for phone in usual_phones() {
        phone.set_property("debug.clshim.record", "on");
        let ran = phone.watch(&phone.app(&killed));
        assert!(!ran.outcome.status.success(), "{ran}");
        let folder = phone.file(CACHE).join("clshim/recordings");
        let name = sdk::files_in(&folder).pop_first().unwrap();
        assert_eq!(Recorded::open(folder.join(name)).calls("clFinish").len(), 1);
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn programs_are_cached_in_the_apps_cache() {
    let code = C::main(
        r#"CHECK(clReleaseKernel(build_kernel(open_platform(0), "kernel void answer() {}", "answer")));"#,
    );
    let builder = App { code, ..app() };
    for phone in usual_phones() {
        // Only the NDK has the runtime for thread-local variables, and this app has one thread.
        let driver = Mock::icd("Vendor").define("_Thread_local", "");
        phone.install_driver(OPENCL, driver.with_compiler());
        // As Android makes it.
        fs::set_permissions(phone.file(CACHE), fs::Permissions::from_mode(0o2771)).unwrap();
        phone.set_property("debug.clshim.cache", "on");
        phone.set_property("debug.clshim.log", "info");
        for event in ["cache save", "cache hit"] {
            let ran = phone.launch(&builder);
            assert!(ran.logcat.iter().any(|it| it.contains(event)), "{ran}");
        }
        assert_eq!(
            sdk::files_in(&phone.file(CACHE).join("clshim/programs")).len(),
            1
        );
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn a_release_app_has_a_failed_call_explained_in_one_entry() {
    let code = C::main("EXPECT(CL_OUT_OF_RESOURCES, clFinish(open_platform(0).queue));");
    let failing = App {
        code,
        ..starting(&["undumpable"])
    };
    for phone in usual_phones() {
        phone.install_driver(OPENCL, Mock::full("Vendor").fault("clFinish", -5));
        phone.set_property("debug.clshim.errors", "explain");
        let ran = phone.launch(&failing);
        assert!(
            ran.logcat[0].starts_with("W clFinish failed: CL_OUT_OF_RESOURCES"),
            "{ran}"
        );
        assert!(ran.logcat[0].contains("libapp.so"), "{ran}");
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn the_example_shows_the_device_or_falls_back() {
    for phone in usual_phones() {
        let example = App {
            code: android::example(),
            ..app()
        };
        phone.set_property("debug.clshim.trace", "on");
        let ran = phone.launch(&example);
        assert!(
            ran.outcome.stdout == "Vendor-G0\n" && is_traced(&ran),
            "{ran}"
        );
        fs::remove_file(phone.file(OPENCL)).unwrap();
        assert_eq!(phone.launch(&example).outcome.stdout, "null\n");
    }
}

/// Puts the shim, `platforms` and the system's way into the vendor's namespace on the phone.
fn prepare_for_programs(phone: &Phone) {
    phone.push_shim();
    let client = phone.c(C::client("platforms")).program();
    phone.install("/data/local/tmp/platforms", &client);
    let support = phone.c(C::file("tests/c/android/vndksupport.c")).library();
    phone.install("/system/*/libvndksupport.so", &support);
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn a_program_falls_back_to_libvndksupport() {
    for phone in usual_phones() {
        prepare_for_programs(&phone);
        let run = phone.shell("/data/local/tmp/platforms");
        let run = run.envs(&[
            ("LD_LIBRARY_PATH", "/data/local/tmp"),
            ("CLSHIM_LOG", "info"),
        ]);
        let outcome = run.succeed();
        assert!(
            outcome.platforms() == ["Vendor"] && outcome.stderr.contains("taken as"),
            "{outcome}"
        );
        fs::remove_file(phone.file("/system/*/libvndksupport.so")).unwrap();
        let outcome = run.succeed();
        assert!(
            outcome.platforms().is_empty() && outcome.stderr.contains("not accessible"),
            "{outcome}"
        );
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn a_statically_linked_program_in_termux_gets_the_icds_of_its_prefix() {
    const PREFIX: &str = "/data/data/com.termux/files/usr";
    for phone in phones() {
        let driver = format!("{PREFIX}/lib/libvendor.so");
        phone.install_driver(&driver, Mock::icd("Termux"));
        fs::write(
            phone.file(&format!("{PREFIX}/etc/OpenCL/vendors/vendor.icd")),
            driver,
        )
        .unwrap();
        let archive = sdk::made_for(phone.abi.triple).join("lib/libOpenCL.a");
        let client = phone.c(C::client("platforms")).unlinked();
        let client = client
            .flag(archive.display().to_string())
            .flag("-llog")
            .flag("-lm");
        phone.install("/data/local/tmp/platforms", &client.program());
        let run = phone
            .shell("/data/local/tmp/platforms")
            .env("PREFIX", PREFIX);
        let outcome = run.traced().succeed();
        assert!(
            outcome.platforms() == ["Termux"] && outcome.calls("clGetDeviceIDs").len() == 1,
            "{outcome}"
        );
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn the_command_works_in_adb_shell() {
    for phone in usual_phones() {
        prepare_for_programs(&phone);
        let clshim = |words: &str| phone.shell("/data/local/tmp/clshim").args(words.split(' '));
        assert!(clshim("--version").succeed().stdout.starts_with("clshim "));
        // qemu leaves a child process to the kernel, which runs only this machine's code.
        if phone.abi.triple.starts_with(std::env::consts::ARCH) {
            let run = clshim("run --trace -- /data/local/tmp/platforms").succeed();
            assert!(
                run.platforms() == ["Vendor"] && run.stderr.contains("clGetDeviceIDs("),
                "{run}"
            );
            let doctor = clshim("doctor").run();
            for words in ["Vendor-G0", "Apps may load /vendor/*/libOpenCL.so"] {
                assert!(doctor.stdout.contains(&phone.path(words)), "{doctor}");
            }
        }
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn every_argument_passes_unchanged() {
    for phone in phones() {
        arguments::assert_forwarded_idle_and_traced(&phone.target());
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn the_idle_path_is_a_tail_jump() {
    for phone in phones() {
        let target = phone.target();
        // glibc has a function of this name that does nothing, and bionic has none.
        let hook = "-Wl,--defsym=__cyg_profile_func_exit=__cyg_profile_func_enter";
        let client = phone
            .c(C::client("tail_jump"))
            .flag("-rdynamic")
            .flag(hook)
            .program();
        for driver in [Mock::icd("Alpha"), Mock::full("Full")] {
            let driver = driver.flag("-finstrument-functions").flag("-Wl,-z,undefs");
            let run = Run::new(&client).target(&target);
            let run = run.named_drivers([driver.target(&target).build()]);
            assert_eq!(run.succeed().stdout, "program\nprogram\n");
            assert_eq!(run.traced().succeed().stdout, "shim\nshim\n");
        }
    }
}

/// Nothing makes the library panic, so this builds a program with the same toolchain and unwinder.
#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn a_panic_can_be_caught() {
    let folder = paths::kept("android-panic");
    let manifest = "[workspace]\n[package]\nname = 'panics'\nedition = '2024'\n[[bin]]\nname = 'panics'\npath = 'main.rs'";
    let unwinder = paths::root().join("src/os/unix/unwinder.rs");
    let main = "fn main() { assert!(std::panic::catch_unwind(|| panic!()).is_err()); println!(\"caught\") }";
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::write(
        folder.join("main.rs"),
        format!("#[path = {unwinder:?}] mod unwinder; {main}"),
    )
    .unwrap();
    for phone in phones() {
        let mut build = paths::script("cross");
        build.args([
            phone.abi.triple,
            "rustc",
            "--target-dir",
            ".",
            "--",
            "-Clink-arg=-Wl,-z,muldefs",
        ]);
        paths::tool_output(build.current_dir(&folder));
        let program = folder.join(phone.abi.triple).join("debug/panics");
        let run = phone
            .shell(program.to_str().unwrap())
            .env("RUST_BACKTRACE", "1");
        assert_eq!(run.succeed().stdout, "caught\n");
    }
}

#[test]
#[ignore = "needs ANDROID_SYSTEM_ROOT"]
fn the_system_has_every_import_of_the_stubs() {
    for phone in phones() {
        for (library, names) in android::stub_symbols() {
            let exports = android::symbols(
                "--defined-only",
                &phone.file(&format!("/system/*/{library}")),
            );
            let missing: Vec<_> = names
                .iter()
                .filter(|name| !exports.contains(**name))
                .collect();
            assert!(
                missing.is_empty(),
                "{} {library} lacks {missing:?}",
                phone.abi.name
            );
        }
    }
}
