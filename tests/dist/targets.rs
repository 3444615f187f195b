//! The builds for release. What is particular to Android or Windows has tests of its own.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use clshim_testkit::{C, Mock, Run, Target, Way, arguments, paths, sdk};

const LINUX: [&str; 3] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "i686-unknown-linux-gnu",
];
const MACOS: &str = "aarch64-apple-darwin";

/// What a tool says of a file. The command's words are separated by spaces.
fn inspect(command: &str, file: &Path) -> String {
    let mut words = command.split(' ');
    paths::tool_output(Command::new(words.next().unwrap()).args(words).arg(file))
}

#[test]
fn linux_builds_have_the_exports_and_versions_of_the_plain_build() {
    let exports = |library: &Path| {
        inspect(
            "llvm-nm --dynamic --defined-only --just-symbol-name",
            library,
        )
    };
    let plain = exports(&paths::library());
    assert!(plain.contains("clCreateImage@@OPENCL_1.2"));
    for triple in LINUX {
        let library = Target::cross(triple).library();
        assert_eq!(exports(&library), plain, "{triple}");
        assert!(
            inspect("readelf --dynamic", &library).contains("soname: [libOpenCL.so.1]"),
            "{triple}"
        );
    }
}

#[test]
fn linux_builds_need_only_glibc_2_17() {
    for triple in LINUX {
        for file in ["lib/libOpenCL.so", "bin/clshim"] {
            let headers = inspect(
                "llvm-objdump --private-headers",
                &sdk::made_for(triple).join(file),
            );
            let (_, needs) = headers.split_once("Version References:").unwrap();
            let minor = |word: &str| {
                word.strip_prefix("GLIBC_2.")?
                    .split('.')
                    .next()?
                    .parse::<u32>()
                    .ok()
            };
            let newest = needs.split_whitespace().filter_map(minor).max().unwrap();
            assert!(
                newest <= 17 && !headers.contains("libgcc"),
                "{triple} {file}: {headers}"
            );
        }
    }
}

#[test]
fn every_argument_passes_unchanged_on_linux() {
    for triple in LINUX {
        arguments::assert_forwarded_idle_and_traced(&Target::cross(triple));
    }
}

/// Each architecture has its own machine code for a null handle.
#[test]
fn null_handles_give_the_same_errors_on_each_linux() {
    let results = |target: &Target| {
        let driver = Mock::icd("Alpha").target(target).build();
        let caller = arguments::caller(target, "null").named_drivers([driver]);
        caller.succeed().stdout
    };
    let plain = results(&Target::default());
    assert!(plain.contains("clFinish -36\n"), "{plain}");
    for triple in LINUX {
        assert_eq!(results(&Target::cross(triple)), plain, "{triple}");
    }
}

#[test]
fn the_idle_path_is_a_tail_jump_on_linux() {
    for triple in LINUX {
        let target = Target::cross(triple);
        let client = C::client("tail_jump")
            .flag("-rdynamic")
            .target(&target)
            .program();
        for driver in [Mock::icd("Alpha"), Mock::full("Full")] {
            let driver = driver
                .flag("-finstrument-functions")
                .target(&target)
                .build();
            let run = Run::new(&client).target(&target).named_drivers([driver]);
            assert_eq!(run.succeed().stdout, "program\nprogram\n", "{triple}");
            assert_eq!(run.traced().succeed().stdout, "shim\nshim\n", "{triple}");
        }
    }
}

#[test]
fn the_command_works_on_each_linux() {
    for triple in LINUX {
        let target = Target::cross(triple);
        let clshim = Run::new(sdk::command(triple))
            .target(&target)
            .way(Way::Stock);
        let version = clshim.clone().arg("--version").succeed().stdout;
        assert_eq!(version, concat!("clshim ", env!("CARGO_PKG_VERSION"), "\n"));
        // A program under qemu can't start another.
        if target.runner.is_empty() {
            let outcome = clshim
                .named_drivers([Mock::icd("Alpha").target(&target).build()])
                .args(["run", "--trace", "--"])
                .arg(C::client("platforms").target(&target).program())
                .succeed();
            assert_eq!(outcome.platforms(), ["Alpha"], "{outcome}");
            assert!(outcome.stderr.contains("clGetPlatformIDs("), "{outcome}");
        }
    }
}

#[test]
fn the_dylib_exports_only_opencl_and_needs_only_the_system() {
    let dylib = sdk::made_for(MACOS).join("lib/libOpenCL.dylib");
    let exports = inspect(
        "llvm-nm --extern-only --defined-only --just-symbol-name",
        &dylib,
    );
    let exports: BTreeSet<_> = exports.lines().map(String::from).collect();
    assert_eq!(
        exports,
        arguments::manifest()
            .exports()
            .map(|(name, _)| format!("_{name}"))
            .collect()
    );

    let libraries = inspect("llvm-objdump --macho --dylibs-used", &dylib);
    let libraries: Vec<_> = libraries
        .lines()
        .skip(1)
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert_eq!(
        libraries,
        ["@rpath/libOpenCL.dylib", "/usr/lib/libSystem.B.dylib"]
    );
    assert!(inspect("strings", &dylib).contains("/System/Library/Frameworks/OpenCL.framework/"));
}

/// These can't run here, so their machine code is read. Windows has its own test.
#[test]
fn the_idle_path_is_a_tail_jump_on_macos_and_android() {
    for (triple, jump) in [
        (MACOS, "\tbr\t"),
        ("aarch64-linux-android", "\tbr\t"),
        ("armv7-linux-androideabi", "\tbx\tr"),
        ("x86_64-linux-android", "\tjmpq\t*"),
    ] {
        let machine = triple.replace("armv7", "thumbv7");
        let objdump = format!("llvm-objdump --disassemble --no-show-raw-insn --triple={machine}");
        let code = inspect(&objdump, &Target::cross_without_runner(triple).library());
        for (name, _) in arguments::manifest().exports() {
            let (_, body) = code.split_once(&format!("{name}>:\n")).unwrap();
            let (before, _) = body.split_once(jump).unwrap();
            let calls_or_returns = [
                "\tbl\t", "\tblr\t", "\tblx\t", "\tcall", "\tret", "pc}", ">:",
            ];
            assert!(
                !calls_or_returns.iter().any(|word| before.contains(word)),
                "{triple} {name}:\n{before}"
            );
        }
    }
}

#[test]
fn the_static_library_links_for_android() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libouter.so");
    for triple in [
        "aarch64-linux-android",
        "armv7-linux-androideabi",
        "x86_64-linux-android",
    ] {
        let mut linker = paths::script("cross");
        linker.args([triple, "cc", "-shared", "-Wl,-z,defs,-u,clFinish"]);
        linker.arg(sdk::made_for(triple).join("lib/libOpenCL.a"));
        paths::tool_output(linker.args(["-llog", "-ldl", "-lm", "-o"]).arg(&library));
        let exports = inspect("llvm-nm --dynamic --defined-only", &library);
        assert!(exports.contains(" T clFinish\n"), "{triple}: {exports}");
    }
}

#[test]
fn programs_link_for_macos() {
    let sdk = sdk::made_for(MACOS);
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("client");
    for (library, is_imported) in [("libOpenCL.dylib", true), ("libOpenCL.a", false)] {
        let mut compiler = paths::script("cross");
        compiler
            .args([MACOS, "cc", "tests/c/sdk/main.c", "-I"])
            .arg(sdk.join("include"));
        paths::tool_output(
            compiler
                .arg(sdk.join("lib").join(library))
                .arg("-o")
                .arg(&program),
        );
        assert_eq!(
            inspect("llvm-nm --undefined-only", &program).contains("_clGetPlatformIDs"),
            is_imported
        );
    }
}
