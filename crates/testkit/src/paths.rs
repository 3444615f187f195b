//! Where the sources, the build under test and the harness's own files are.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The root of the repository.
pub fn root() -> &'static Path {
    let this_crate = Path::new(env!("CARGO_MANIFEST_DIR"));
    this_crate.ancestors().nth(2).unwrap()
}

fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A folder under `target/testkit`, which lasts from one test run to the next.
pub fn kept(name: &str) -> PathBuf {
    let folder = target().join("testkit").join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The folder of the build under test.
pub fn build() -> &'static Path {
    static BUILD: LazyLock<PathBuf> = LazyLock::new(|| {
        if let Some(folder) = env::var_os("SHIM_TEST_BUILD") {
            return root().join(folder);
        }
        tool_output(build_tool(env!("CARGO")).args(["build", "--release"]));
        target().join("release")
    });
    &BUILD
}

/// The Cargo profile of the build under test.
pub fn profile() -> String {
    let named = env::var_os("SHIM_TEST_BUILD").map(PathBuf::from);
    let folder = named.as_deref().and_then(|it| it.file_name()?.to_str());
    folder.unwrap_or("release").replace("debug", "dev")
}

/// One of the scripts in `scripts`.
pub fn script(name: &str) -> Command {
    build_tool(root().join("scripts").join(name))
}

/// A program that may start a build, to run in the root of the repository.
pub fn build_tool(program: impl AsRef<OsStr>) -> Command {
    let mut tool = Command::new(program);
    // Cargo describes the package under test in these. Build scripts that watch them would run again.
    for (name, _) in env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_")) {
        tool.env_remove(name);
    }
    tool.current_dir(root());
    tool
}

fn built(name: &str) -> PathBuf {
    let file = build().join(name);
    assert!(file.exists(), "{} is not built", file.display());
    file
}

/// The library under test.
pub fn library() -> PathBuf {
    built("libOpenCL.so")
}

/// The `clshim` command under test.
pub fn command() -> PathBuf {
    built("clshim")
}

/// The system's own OpenCL loader.
pub fn stock_loader() -> PathBuf {
    let path = tool_output(Command::new("cc").arg("-print-file-name=libOpenCL.so.1"));
    fs::canonicalize(path.trim()).expect("no stock loader; scripts/test installs it")
}

/// A folder for the library path, in which `library` is both `libOpenCL.so` and `libOpenCL.so.1`.
pub fn under_both_names(library: &Path) -> PathBuf {
    made_once("libraries", library, |folder| {
        for name in ["libOpenCL.so", "libOpenCL.so.1"] {
            symlink(library, folder.join(name)).unwrap();
        }
    })
}

/// The folder that `make` fills for this key. Of all threads and processes that ask, only the first makes it.
pub fn made_once(group: &str, key: impl Hash, make: impl FnOnce(&Path)) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let folder = kept(group).join(format!("{:016x}", hasher.finish()));
    locked(&folder.with_extension("lock"), || {
        if !folder.exists() {
            let unfinished = tempfile::tempdir_in(kept(group)).unwrap();
            make(unfinished.path());
            fs::rename(unfinished.keep(), &folder).unwrap();
        }
    });
    folder
}

/// Does `work` while no other thread or process does any under the same lock file.
pub fn locked(file: &Path, work: impl FnOnce()) {
    let lock = File::create(file).unwrap();
    lock.lock().unwrap();
    work();
    // A child that another thread is starting shares the lock until it execs, so closing is not enough.
    lock.unlock().unwrap();
}

/// What a build tool prints. It has to succeed.
pub fn tool_output(command: &mut Command) -> String {
    let output = command.output();
    let output = output
        .unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs the tools"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{errors}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}
