//! Linking against what `scripts/dist` makes, in each way that a project can.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clshim_testkit::{C, Mock, Run, Target, Way, paths, sdk};
use tempfile::TempDir;

/// `tests/c/sdk`, and a copy of the SDK in another place than it was made in.
struct Project {
    triple: String,
    target: Target,
    sdk: PathBuf,
    folder: TempDir,
}

impl Project {
    fn new(triple: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let sdk = folder.path().join("moved");
        paths::tool_output(
            Command::new("cp")
                .arg("-a")
                .args([&sdk::made_for(triple), &sdk]),
        );
        let mut target = Target::cross(triple);
        let library = target.library();
        target.library = Some(sdk.join(library.strip_prefix(sdk::made_for(triple)).unwrap()));
        Self {
            triple: triple.into(),
            target,
            sdk,
            folder,
        }
    }

    fn pkg_config(&self, options: &[&str]) -> String {
        let mut tool = Command::new("pkg-config");
        paths::tool_output(
            tool.env("PKG_CONFIG_PATH", self.sdk.join("lib/pkgconfig"))
                .args(options)
                .arg("OpenCL"),
        )
    }

    /// Compiles the program, and checks that its header and its library were the SDK's and not the system's.
    fn compile(&self, flags: &str) -> PathBuf {
        let program = self.folder.path().join("client.exe");
        let mut compiler = paths::script("cross");
        compiler
            .args([
                &self.triple,
                "cc",
                "tests/c/sdk/main.c",
                "-Wl,--trace",
                "-MD",
                "-o",
            ])
            .arg(&program);
        let inputs = paths::tool_output(compiler.args(flags.split_whitespace()));
        let headers = fs::read_to_string(program.with_extension("d")).unwrap();
        for (files, wanted) in [(inputs, "OpenCL"), (headers, "CL/cl.h")] {
            let mut used = files
                .split_whitespace()
                .filter(|file| file.contains(wanted))
                .peekable();
            assert!(used.peek().is_some(), "{files}");
            assert!(
                used.all(|file| file.contains(self.sdk.to_str().unwrap())),
                "{files}"
            );
        }
        program
    }

    fn compile_static(&self) -> PathBuf {
        let flags = self.pkg_config(&["--cflags", "--libs", "--static"]);
        self.compile(&flags.replace("-lOpenCL", "-l:libOpenCL.a"))
    }

    fn cmake(&self, mode: &str) -> PathBuf {
        let build = self.folder.path().join("build");
        let mut configure = Command::new("cmake");
        configure
            .arg("-S")
            .arg(paths::root().join("tests/c/sdk"))
            .arg("-B")
            .arg(&build);
        configure.args([
            format!("-DMODE={mode}"),
            format!("-DCMAKE_PREFIX_PATH={}", self.sdk.display()),
        ]);
        if self.target.windows {
            let compiler = self.triple.replace("pc-windows-gnu", "w64-mingw32-gcc");
            configure.args([
                "-DCMAKE_SYSTEM_NAME=Windows",
                &format!("-DCMAKE_C_COMPILER={compiler}"),
            ]);
        }
        paths::tool_output(&mut configure);
        paths::tool_output(Command::new("cmake").arg("--build").arg(&build));
        build
    }

    #[track_caller]
    fn assert_on_the_shim(&self, program: &Path, way: Way) {
        let driver = Mock::icd("Alpha").target(&self.target).build();
        let outcome = Run::new(program)
            .target(&self.target)
            .way(way)
            .named_drivers([driver])
            .traced()
            .succeed();
        assert_eq!(outcome.platforms(), ["Alpha"], "{outcome}");
        assert_eq!(outcome.calls("clGetPlatformInfo").len(), 1, "{outcome}");
    }

    fn assert_links_shared_and_static(&self) {
        self.assert_on_the_shim(
            &self.compile(&self.pkg_config(&["--cflags", "--libs"])),
            Way::LibraryPath,
        );
        self.assert_on_the_shim(&self.compile_static(), Way::Stock);
    }
}

#[test]
fn a_program_linked_by_name_runs_on_the_shim_and_on_the_stock_loader() {
    let project = Project::new(&sdk::host());
    let program = project.compile(&format!(
        "-I{0}/include -L{0}/lib -lOpenCL",
        project.sdk.display()
    ));
    project.assert_on_the_shim(&program, Way::LibraryPath);

    let stock = Run::new(program)
        .way(Way::Stock)
        .drivers([Mock::icd("Beta").build()])
        .traced()
        .succeed();
    assert_eq!(stock.platforms(), ["Beta"]);
    assert_eq!((&*stock.stderr, &*stock.trace), ("", ""));
}

#[test]
fn pkg_config_links_on_linux() {
    for arch in ["x86_64", "aarch64", "i686"] {
        Project::new(&format!("{arch}-unknown-linux-gnu")).assert_links_shared_and_static();
    }
}

#[test]
fn pkg_config_and_cmake_link_on_windows() {
    for arch in ["x86_64", "i686"] {
        let project = Project::new(&format!("{arch}-pc-windows-gnu"));
        project.assert_links_shared_and_static();
        let build = project.cmake("CONFIG");
        project.assert_on_the_shim(&build.join("shared.exe"), Way::LibraryPath);
        project.assert_on_the_shim(&build.join("static.exe"), Way::Stock);
    }
}

#[test]
fn cmakes_own_module_finds_the_sdk() {
    let project = Project::new(&sdk::host());
    project.assert_on_the_shim(&project.cmake("").join("shared"), Way::Stock);
}

#[test]
fn the_cmake_package_has_a_shared_and_a_static_target() {
    let project = Project::new(&sdk::host());
    let build = project.cmake("CONFIG");
    project.assert_on_the_shim(&build.join("shared"), Way::Stock);
    fs::remove_dir_all(&project.sdk).unwrap();
    project.assert_on_the_shim(&build.join("static"), Way::Stock);
}

#[test]
fn a_static_program_starts_without_a_driver() {
    let project = Project::new(&sdk::host());
    let outcome = Run::new(project.compile_static()).way(Way::Stock).succeed();
    assert_eq!(outcome.stdout, "no platform: status -1001\n");
}

/// An archive has to keep the hooks that run at load and at exit.
#[test]
fn a_static_program_reports_its_leaks_at_exit() {
    let archive = sdk::made_for(&sdk::host()).join("lib/libOpenCL.a");
    // The compiled program is kept for as long as its flags stay the same.
    let built = archive.metadata().unwrap().modified().unwrap();
    let client = C::main(&format!("/* {built:?} */ open_platform(0);"));
    let client = client.unlinked().flag(archive.to_str().unwrap());
    let run = Run::new(client.program()).way(Way::Stock);
    let run = run.drivers([Mock::icd("Alpha").build()]);
    let outcome = run.env("CLSHIM_CHECK", "1").succeed();
    assert!(outcome.stderr.contains("leaked at exit"), "{outcome}");
}

#[test]
fn the_projects_own_headers_are_in_the_sdk() {
    let include = sdk::made_for(&sdk::host()).join("include");
    let headers = sdk::files_in(&paths::root().join("include"));
    let copied = sdk::files_in(&include);
    assert!(headers.is_subset(&copied), "{copied:?}");
    let mut compiler = Command::new("cc");
    compiler.args(["-fsyntax-only", "-I"]).arg(&include);
    paths::tool_output(compiler.arg(include.join("clshim/qcom.h")));
}

#[test]
fn the_static_library_shows_only_opencl_and_links_into_a_shared_one() {
    let project = Project::new(&sdk::host());
    let archive = project.sdk.join("lib/libOpenCL.a");
    let symbols = paths::tool_output(
        Command::new("nm")
            .args(["--extern-only", "--defined-only", "-j"])
            .arg(&archive),
    );
    let foreign: Vec<_> = symbols
        .lines()
        .filter(|name| !name.starts_with("cl") || name.contains('@'))
        .collect();
    assert_eq!(foreign, [""; 0]);

    let flags = format!(
        "-I{}/include -shared -fPIC -Wl,-z,defs {}",
        project.sdk.display(),
        archive.display()
    );
    let library = project.compile(&flags);
    let program = project.folder.path().join("outer");
    paths::tool_output(Command::new("cc").arg(library).arg("-o").arg(&program));
    project.assert_on_the_shim(&program, Way::Stock);
}

#[test]
fn headers_come_from_a_named_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (headers, output) = (
        folder.path().join("my headers"),
        folder.path().join("out put"),
    );
    let mut dist = sdk::script();
    dist.arg("--headers")
        .arg(&headers)
        .arg("--output")
        .arg(&output);

    let refusal = dist.output().unwrap();
    assert!(!refusal.status.success());
    assert!(String::from_utf8_lossy(&refusal.stderr).contains("there is no CL/cl.h in"));

    fs::create_dir_all(headers.join("CL")).unwrap();
    fs::write(headers.join("CL/cl.h"), "/* mine */").unwrap();
    paths::tool_output(&mut dist);
    let copied = fs::read_to_string(output.join(sdk::host()).join("include/CL/cl.h"));
    assert_eq!(copied.unwrap(), "/* mine */");
}
