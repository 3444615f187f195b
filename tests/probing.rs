//! What is found when the user names nothing: the system's vendors folder, conda's, and probed libraries.

use std::fs;

use clshim_testkit::{C, Mock, Run, Way, paths};

const NVIDIA: &str = "lib/libnvidia-opencl.so.1";

/// A machine with no driver, whose `lib` folder is on the library path and whose `system` folder is `/etc/OpenCL`.
fn bare_machine(client: C) -> Run {
    let run = Run::new(client.program()).unset("OCL_ICD_VENDORS");
    run.write("system/vendors/README", "");
    let (lib, system) = (run.path("lib"), run.path("system"));
    run.env("LD_PRELOAD", C::file("tests/c/mock/machine.c").library())
        .env("MOCK_MACHINE", system)
        .env("MOCK_BUILD", paths::root())
        .env("LD_LIBRARY_PATH", lib)
        .capture_output()
        .env("CLSHIM_LOG", "info")
}

fn machine(libraries: &[(&str, Mock)]) -> Run {
    let run = bare_machine(C::client("platforms"));
    for (file, mock) in libraries {
        run.write(file, fs::read(mock.build()).unwrap());
    }
    run
}

#[track_caller]
fn assert_finds(run: &Run, wanted: &[&str]) {
    let outcome = run.succeed();
    assert_eq!(outcome.platforms(), wanted, "{outcome}");
    assert_ne!(outcome.trace, "", "{outcome}");
}

#[test]
fn a_bare_machine_has_no_platform() {
    assert_eq!(
        machine(&[]).succeed().stdout,
        "no platform: status -1001, count 0\n"
    );
}

#[test]
fn a_library_of_the_same_name_behind_the_shim_is_found() {
    for name in [
        "lib/libOpenCL.so.1",
        "lib/libOpenCL.so",
        "lib/libGLES_mali.so",
    ] {
        let run = machine(&[(name, Mock::full("Full"))]);
        assert_finds(&run, &["Full"]);
        assert_finds(&run.way(Way::Preload), &["Full"]);
    }
}

#[test]
fn a_library_on_the_programs_run_path_is_found() {
    let driver = Mock::full("Full").build();
    let folder = paths::under_both_names(&driver);
    let run = bare_machine(C::client("platforms").flag(format!("-Wl,-rpath,{}", folder.display())));
    assert_finds(&run.way(Way::Preload), &["Full"]);
}

#[test]
fn a_stub_with_no_platform_is_passed_over() {
    let stub = ("lib/libOpenCL.so.1", Mock::full("Stub").platforms(0));
    assert_finds(
        &machine(&[stub, ("lib/libOpenCL-pixel.so", Mock::pixel("Named"))]),
        &["Named"],
    );
}

#[test]
fn another_copy_of_the_shim_is_passed_over() {
    let run = machine(&[("lib/libmali.so", Mock::full("Full"))]);
    run.write("lib/libOpenCL.so.1", fs::read(paths::library()).unwrap());
    assert_finds(&run, &["Full"]);
}

#[test]
fn an_icd_without_its_file_is_found() {
    assert_finds(&machine(&[(NVIDIA, Mock::icd("Alpha"))]), &["Alpha"]);
}

#[test]
fn nothing_is_probed_once_a_registered_icd_gives_a_platform() {
    let run = machine(&[
        (NVIDIA, Mock::icd("Alpha")),
        ("lib/libmali.so", Mock::full("Full")),
    ]);
    run.write(
        "system/vendors/gamma.icd",
        Mock::icd("Gamma").build().to_str().unwrap(),
    );
    assert_finds(&run, &["Gamma"]);
}

#[test]
fn a_registered_icd_with_no_platform_does_not_stop_the_probing() {
    let run = machine(&[(NVIDIA, Mock::icd("Alpha"))]);
    run.write(
        "system/vendors/empty.icd",
        Mock::icd("Empty").platforms(0).build().to_str().unwrap(),
    );
    assert_finds(&run, &["Alpha"]);
}

#[test]
fn a_driver_whose_file_is_renamed_stays_off() {
    let run = machine(&[(NVIDIA, Mock::icd("Alpha"))]);
    run.write(
        "system/vendors/nvidia.icd.disabled",
        "libnvidia-opencl.so.1\n",
    );
    assert_finds(&run, &[]);
}

#[test]
fn a_user_who_names_drivers_or_a_folder_gets_only_those() {
    let run = machine(&[(NVIDIA, Mock::icd("Alpha"))]);
    for name in ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"] {
        assert_finds(&run.clone().env(name, paths::kept("no-vendors")), &[]);
    }
    assert_finds(&run.named_drivers(["/nowhere/libgone.so"]), &[]);
}

#[test]
fn the_working_folder_is_never_searched() {
    let run = machine(&[
        ("libmali.so", Mock::full("Full")),
        ("libnvidia-opencl.so.1", Mock::icd("Alpha")),
    ]);
    // An empty entry, as `LD_LIBRARY_PATH=$LD_LIBRARY_PATH:x` leaves, means the working folder to the dynamic linker.
    for library_path in ["/nowhere", ":/nowhere", "."] {
        assert_finds(&run.clone().env("LD_LIBRARY_PATH", library_path), &[]);
    }
}

#[test]
fn a_conda_environment_keeps_its_own_vendors_folder() {
    let run = machine(&[]);
    run.write(
        "system/vendors/gamma.icd",
        Mock::icd("Gamma").build().to_str().unwrap(),
    );
    run.write(
        "conda/lib/libOpenCL.so.1",
        fs::read(paths::stock_loader()).unwrap(),
    );
    run.write(
        "conda/etc/OpenCL/vendors/alpha.icd",
        Mock::icd("Alpha").build().to_str().unwrap(),
    );
    let run = run
        .clone()
        .env("LD_LIBRARY_PATH", run.path("conda/lib"))
        .way(Way::Preload);
    assert_finds(&run, &["Alpha"]);

    std::os::unix::fs::symlink(
        run.path("system/vendors"),
        run.path("conda/etc/OpenCL/vendors/ocl-icd-system"),
    )
    .unwrap();
    assert_finds(&run, &["Alpha", "Gamma"]);
}

#[test]
fn a_privileged_process_ignores_every_variable() {
    let run = machine(&[]).log_mocks();
    run.write(
        "system/vendors/gamma.icd",
        Mock::icd("Gamma").build().to_str().unwrap(),
    );
    let other = Mock::icd("Alpha").build();
    run.write(
        "layers/outer.lay",
        Mock::layer("Outer").library().to_str().unwrap(),
    );
    let run = run
        .drivers([&other])
        .named_drivers([&other])
        .env("OCL_ICD_FILENAMES", &other);
    let run = run
        .env("OPENCL_LAYERS", Mock::layer("Outer").library())
        .env("OPENCL_LAYER_PATH", "layers")
        .traced();
    assert_finds(&run, &["Alpha"]);

    let outcome = run.env("MOCK_PRIVILEGED", "1").succeed();
    assert_eq!(outcome.platforms(), ["Gamma"]);
    assert!(
        !outcome.stdout.contains("Alpha") && !outcome.stdout.contains("Outer"),
        "{outcome}"
    );
    assert_eq!((&*outcome.trace, &*outcome.stderr), ("", ""));
}

#[test]
fn the_systems_layers_folder_is_read() {
    let run = machine(&[(NVIDIA, Mock::icd("Alpha"))]);
    run.write(
        "system/layers/outer.lay",
        Mock::layer("Outer").library().to_str().unwrap(),
    );
    assert!(run.succeed().stdout.contains("[Outer] clGetPlatformIDs"));
}
