//! What `scripts/dist` makes. Every test of another target uses these files, so each target is built once.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::paths;

/// This machine's target.
pub fn host() -> String {
    format!("{}-unknown-linux-gnu", std::env::consts::ARCH)
}

/// `scripts/dist`, with the libraries in the profile under test. Optimising each command would triple the time.
pub fn script() -> Command {
    let mut dist = paths::script("dist");
    dist.args(["--profile", &paths::profile(), "--command-profile", "dev"]);
    dist
}

/// The SDK for a target. Its packages, and the SDKs of the other targets, lie beside it.
pub fn made_for(triple: &str) -> PathBuf {
    let output = paths::kept(&format!("dist-{}", paths::profile()));
    // Android's three ABIs are made together, with their AAR.
    let choice = if triple.contains("android") {
        "android"
    } else {
        triple
    };
    let stamp = output.join(format!("{choice}.sources"));
    paths::locked(&output.join(format!("{choice}.lock")), || {
        let sources = source_times();
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&sources) {
            paths::tool_output(script().arg("--output").arg(&output).arg(choice));
            fs::write(&stamp, sources).unwrap();
        }
    });
    output.join(triple)
}

/// The `clshim` command of a target.
pub fn command(triple: &str) -> PathBuf {
    let windows = triple.contains("-windows-");
    made_for(triple).join(if windows {
        "bin/clshim.exe"
    } else {
        "bin/clshim"
    })
}

/// Each file that could change an SDK's code, with the time of its last change.
fn source_times() -> String {
    let mut find = paths::build_tool("find");
    for skipped in [".git", "dist", "docs", "target", "tests"] {
        find.args(["-name", skipped, "-type", "d", "-prune", "-o"]);
    }
    paths::tool_output(find.args(["-type", "f", "-printf", "%p %T@\n"]))
}

/// The files below a folder, as paths from it.
pub fn files_in(folder: &Path) -> BTreeSet<String> {
    let mut find = Command::new("find");
    find.arg(folder)
        .args(["!", "-type", "d", "-printf", "%P\n"]);
    paths::tool_output(&mut find)
        .lines()
        .map(String::from)
        .collect()
}
