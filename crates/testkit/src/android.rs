//! Compiling the tests' C for Android, and reading its libraries.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use crate::{C, Target, paths};

/// Each ABI's name in an APK, and its target.
pub const ABIS: [(&str, &str); 3] = [
    ("arm64-v8a", "aarch64-linux-android"),
    ("armeabi-v7a", "armv7-linux-androideabi"),
    ("x86_64", "x86_64-linux-android"),
];

const LIBC_HEADERS: [&str; 8] = [
    "dlfcn.h",
    "pthread.h",
    "signal.h",
    "stdio.h",
    "stdlib.h",
    "string.h",
    "sys/mman.h",
    "unistd.h",
];

/// A target with no runner, whose libc headers are all `tests/c/android/libc.h`.
pub fn target(triple: &str) -> Target {
    let headers = paths::made_once("android-headers", LIBC_HEADERS, |folder| {
        fs::create_dir(folder.join("sys")).unwrap();
        for name in LIBC_HEADERS {
            let libc = paths::root().join("tests/c/android/libc.h");
            symlink(libc, folder.join(name)).unwrap();
        }
    });
    let mut target = Target::cross_without_runner(triple);
    target
        .compiler
        .push(format!("-isystem{}", headers.display()));
    if triple.starts_with("armv7") {
        // It divides in hardware, so the code needs no compiler runtime.
        target.compiler.push("-mcpu=cortex-a15".into());
    }
    target
}

/// The example app's native code, with a `main` that prints what it returns.
pub fn example() -> C {
    let javac = paths::tool_output(Command::new("sh").args(["-c", "command -v javac"]));
    let javac = fs::canonicalize(javac.trim()).unwrap();
    let jni = javac.with_file_name("../include");
    let source = paths::root().join("examples/android/src/main/cpp/example.c");
    C::file("tests/c/android/example_caller.c")
        .header("example.c", fs::read_to_string(source).unwrap())
        .flag(format!("-I{}", jni.display()))
        .flag(format!("-I{}/linux", jni.display()))
}

/// Each system library that a build without the NDK links to, with the names that its stub has.
pub fn stub_symbols() -> Vec<(&'static str, Vec<&'static str>)> {
    let list = include_str!("../../../scripts/toolchains/android/imports.txt");
    let sections = list.split("\n[").skip(1).map(|section| {
        let (library, lines) = section.split_once(']').unwrap();
        let lines = lines.lines().filter(|line| !line.starts_with('#'));
        let names = lines.flat_map(str::split_whitespace);
        (
            library,
            names.map(|it| it.trim_start_matches('&')).collect(),
        )
    });
    sections.collect()
}

/// The names, without versions, of the dynamic symbols that these flags of `llvm-nm` pick.
pub fn symbols(flags: &str, file: &Path) -> BTreeSet<String> {
    let mut nm = Command::new("llvm-nm");
    nm.args(["--dynamic", "--just-symbol-name"])
        .args(flags.split(' '));
    let list = paths::tool_output(nm.arg(file));
    let names = list.lines().filter_map(|line| line.split('@').next());
    names.map(String::from).collect()
}
