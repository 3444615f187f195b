//! Each way to install gives a command that works by itself, and leaves the system's loader alone.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use clshim_testkit::{Run, Way, drivers, paths, sdk};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// `clshim run --trace -- clinfo`, with a second program that tells where the preloaded library is.
fn traced_clinfo(command: &Path) -> Run {
    let script = "clinfo && echo \"$LD_PRELOAD\"";
    Run::new(command)
        .way(Way::Stock)
        .drivers([drivers::pocl()])
        .args(["run", "--trace", "--", "sh", "-c", script])
}

/// Gives the library that the command used.
#[track_caller]
fn assert_works(run: &Run) -> PathBuf {
    let outcome = run.succeed();
    assert!(
        outcome.stdout.contains("Portable Computing Language"),
        "{outcome}"
    );
    assert!(
        outcome.stderr.contains("clGetDeviceInfo(device#1"),
        "{outcome}"
    );
    outcome.stdout.lines().last().unwrap().into()
}

#[track_caller]
fn assert_installed_in(prefix: &Path) {
    assert!(assert_works(&traced_clinfo(&prefix.join("bin/clshim"))).starts_with(prefix));
    let mut outside = sdk::files_in(prefix);
    outside
        .retain(|file| !file.starts_with("lib/clshim/") && !file.starts_with("share/doc/clshim/"));
    assert_eq!(Vec::from_iter(outside), ["bin/clshim"]);
}

#[test]
fn the_tarball_works_where_it_is_unpacked() {
    let name = format!("clshim-{VERSION}-{}", sdk::host());
    let tarball = sdk::made_for(&sdk::host()).with_file_name(format!("{name}.tar.gz"));
    let folder = tempfile::tempdir().unwrap();
    paths::tool_output(
        Command::new("tar")
            .arg("-xf")
            .arg(tarball)
            .current_dir(&folder),
    );
    let unpacked = folder.path().join(name);
    assert!(assert_works(&traced_clinfo(&unpacked.join("bin/clshim"))).starts_with(unpacked));
}

#[test]
fn the_deb_installs_and_is_removed() {
    let architecture = paths::tool_output(Command::new("dpkg").arg("--print-architecture"));
    let deb = sdk::made_for(&sdk::host())
        .with_file_name(format!("clshim_{VERSION}_{}.deb", architecture.trim()));
    let root = tempfile::tempdir().unwrap();
    let dpkg = || {
        let mut dpkg = Command::new("dpkg");
        dpkg.env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin")
            .arg("--root")
            .arg(root.path());
        dpkg.args(["--log=/dev/null", "--force-not-root", "--force-depends"]);
        dpkg
    };
    paths::tool_output(dpkg().arg("--install").arg(deb));
    assert_installed_in(&root.path().join("usr"));
    paths::tool_output(dpkg().args(["--purge", "clshim"]));
    assert!(!root.path().join("usr").exists());
}

#[test]
fn the_script_installs_twice_and_uninstalls() {
    let folder = tempfile::tempdir().unwrap();
    let prefix = folder.path().join("prefix");
    for _ in 0..2 {
        paths::tool_output(paths::script("install").arg("prefix/").current_dir(&folder));
        assert_installed_in(&prefix);
    }
    paths::tool_output(paths::script("install").arg("--uninstall").arg(&prefix));
    assert_eq!(sdk::files_in(&prefix).first(), None);
}

#[test]
fn the_script_replaces_nothing_that_it_did_not_install() {
    for file in ["bin/clshim", "lib/clshim/notes"] {
        let prefix = tempfile::tempdir().unwrap();
        let file = prefix.path().join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, "mine").unwrap();
        for options in [&[][..], &["--uninstall"]] {
            let refusal = paths::script("install")
                .args(options)
                .arg(prefix.path())
                .output()
                .unwrap();
            assert!(!refusal.status.success());
            assert!(String::from_utf8_lossy(&refusal.stderr).contains("is in the way"));
            assert_eq!(fs::read_to_string(&file).unwrap(), "mine");
        }
    }
}

/// Installs the working tree as a user would, from a repository and by a Cargo home that are gone afterwards.
fn cargo_install(prefix: &Path) {
    let scratch = tempfile::tempdir().unwrap();
    let (repository, home) = (
        scratch.path().join("repository"),
        scratch.path().join("cargo"),
    );
    paths::tool_output(
        Command::new("git")
            .args(["init", "--quiet"])
            .arg(&repository),
    );
    for step in [
        "add --all",
        "-c user.name=test -c user.email=test commit --no-gpg-sign --message=test",
    ] {
        let mut git = paths::build_tool("git");
        git.env("GIT_DIR", repository.join(".git"))
            .env("GIT_WORK_TREE", paths::root());
        paths::tool_output(git.args(step.split(' ')));
    }

    let users_home =
        env::var_os("CARGO_HOME").map_or(env::home_dir().unwrap().join(".cargo"), PathBuf::from);
    fs::create_dir(&home).unwrap();
    for shared in ["registry", "config.toml"] {
        symlink(users_home.join(shared), home.join(shared)).unwrap();
    }
    let mut cargo = paths::build_tool(env!("CARGO"));
    cargo
        .env("CARGO_HOME", home)
        .env_remove("SHIM_CARRY_LIBRARY")
        .env_remove("CARGO_TARGET_DIR");
    // Optimising would take minutes, and has no bearing on what is installed.
    cargo.envs([
        ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"),
        ("CARGO_PROFILE_RELEASE_LTO", "off"),
    ]);
    cargo.args([
        "install",
        "--locked",
        "--git",
        &format!("file://{}", repository.display()),
    ]);
    paths::tool_output(cargo.arg("--root").arg(prefix));
}

#[test]
fn cargo_install_gives_a_command_that_carries_its_library() {
    let prefix = tempfile::tempdir().unwrap();
    cargo_install(prefix.path());
    assert_eq!(
        Vec::from_iter(sdk::files_in(&prefix.path().join("bin"))),
        ["clshim"]
    );

    let run = traced_clinfo(&prefix.path().join("bin/clshim"));
    let library = assert_works(&run);
    let private = run.path(".cache/clshim/library");
    assert!(library.starts_with(&private), "{library:?}");
    assert_eq!(
        private.metadata().unwrap().permissions().mode() & 0o777,
        0o700
    );

    fs::write(&library, "cut short").unwrap();
    assert_eq!(assert_works(&run), library);

    let beside = prefix.path().join("bin/libOpenCL.so");
    fs::copy(paths::library(), &beside).unwrap();
    assert_eq!(assert_works(&run), beside);
}
