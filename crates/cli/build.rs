//! Builds the library for the command to carry, because `cargo install` installs nothing but programs.
//! Also lists the error codes for `clshim doctor`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use clshim_generator::Manifest;

const SWITCH: &str = "SHIM_CARRY_LIBRARY";
const SOURCES: [&str; 6] = [
    "Cargo.lock",
    "Cargo.toml",
    "build.rs",
    "cl_exports.toml",
    "crates",
    "src",
];

fn main() {
    println!("cargo::rerun-if-env-changed={SWITCH}");
    let out = PathBuf::from(variable("OUT_DIR"));
    let library = if env::var_os(SWITCH).is_some_and(|value| value == "0") {
        Vec::new()
    } else {
        build_library(&out.join("target"))
    };
    fs::write(out.join("library"), library).expect("OUT_DIR is writable");
    fs::write(out.join("errors.rs"), error_names()).expect("OUT_DIR is writable");
}

/// An array of the manifest's error codes, each with its name.
fn error_names() -> String {
    let manifest =
        Manifest::parse(include_str!("../../cl_exports.toml")).expect("the manifest is valid");
    let errors = manifest.constants["errors"].iter();
    format!(
        "{:?}",
        Vec::from_iter(errors.map(|(name, code)| (code.value(), name)))
    )
}

fn build_library(target_folder: &Path) -> Vec<u8> {
    let root = Path::new(&variable("CARGO_MANIFEST_DIR")).join("../..");
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    let target = variable("TARGET");
    let status = Command::new(variable("CARGO"))
        .args(["build", "--release", "--locked", "--package", "clshim"])
        .args(["--target", &target])
        // The outer build holds the lock on its own folders.
        .env("CARGO_TARGET_DIR", target_folder)
        .env("CARGO_BUILD_BUILD_DIR", target_folder)
        .current_dir(root)
        .status()
        .expect("cargo starts");
    assert!(status.success(), "the library did not build");

    let file = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "windows" => "OpenCL.dll",
        "macos" => "libOpenCL.dylib",
        _ => "libOpenCL.so",
    };
    fs::read(target_folder.join(target).join("release").join(file)).expect("the library is built")
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("{name}: {error}"))
}
