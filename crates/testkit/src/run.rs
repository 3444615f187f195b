//! Runs a program in a clean environment, under a time limit.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{env, fmt, thread};

use tempfile::TempDir;

use crate::{Target, paths};

/// How the program comes to its OpenCL library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// The shim's folder is on `LD_LIBRARY_PATH`.
    LibraryPath,
    /// The shim is in `LD_PRELOAD`.
    Preload,
    /// The shim is not put in the way.
    Stock,
}

/// A program to run, any number of times.
///
/// It starts on the shim by library path, with no driver, in an empty temporary folder that is also its `HOME`.
/// Clones share that folder. Of the caller's environment it gets only `PATH`.
#[derive(Clone, Debug)]
pub struct Run {
    program: PathBuf,
    args: Vec<OsString>,
    variables: BTreeMap<OsString, OsString>,
    way: Way,
    target: Target,
    timeout: Duration,
    scratch: Arc<TempDir>,
}

impl Run {
    /// A program, by path or by name.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let run = Self {
            program: program.into(),
            args: Vec::new(),
            variables: BTreeMap::new(),
            way: Way::LibraryPath,
            target: Target::default(),
            timeout: Duration::from_secs(120),
            scratch: Arc::new(tempfile::tempdir().unwrap()),
        };
        let home = run.path("");
        fs::create_dir(&home).unwrap();
        run.env("PATH", env::var_os("PATH").unwrap())
            .env("HOME", home)
            .env("POCL_CACHE_DIR", paths::kept("pocl"))
            .env("OCL_ICD_VENDORS", paths::kept("no-vendors"))
    }

    /// The `clshim` command, which has to put the library in the way by itself.
    pub fn clshim() -> Self {
        Self::new(paths::command()).way(Way::Stock)
    }

    /// Adds an argument.
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.args
            .extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    /// Sets a variable. `LD_LIBRARY_PATH` and `LD_PRELOAD` go behind what the [`Way`] puts there.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.variables
            .insert(name.as_ref().into(), value.as_ref().into());
        self
    }

    /// Sets variables.
    pub fn envs(self, variables: &[(&str, &str)]) -> Self {
        variables
            .iter()
            .fold(self, |run, (name, value)| run.env(name, value))
    }

    /// Removes a variable.
    pub fn unset(mut self, name: &str) -> Self {
        self.variables.remove(OsStr::new(name));
        self
    }

    /// Registers these ICDs, in a vendors folder that `OCL_ICD_VENDORS` names. Loaders read a folder in no set order.
    pub fn drivers(self, libraries: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        let vendors = tempfile::tempdir_in(self.scratch.path()).unwrap().keep();
        for (index, library) in libraries.into_iter().enumerate() {
            fs::write(
                vendors.join(format!("{index}.icd")),
                format!("{}\n", library.as_ref().display()),
            )
            .unwrap();
        }
        self.env("OCL_ICD_VENDORS", vendors)
    }

    /// Names drivers of any kind in `CLSHIM_DRIVER`.
    pub fn named_drivers(self, libraries: impl IntoIterator<Item: AsRef<Path>>) -> Self {
        let list: Vec<_> = libraries
            .into_iter()
            .map(|library| library.as_ref().display().to_string())
            .collect();
        let separator = if self.target.windows { ";" } else { ":" };
        self.env("CLSHIM_DRIVER", list.join(separator))
    }

    /// Sends all of the shim's text to [`Outcome::trace`] instead of stderr.
    pub fn capture_output(self) -> Self {
        let file = self.trace_file();
        self.env("CLSHIM_OUTPUT", file)
    }

    /// Traces every call into [`Outcome::trace`].
    pub fn traced(self) -> Self {
        self.capture_output().env("CLSHIM_TRACE", "1")
    }

    /// Has the mock drivers print each call that reaches them on stdout, as `[platform] function details`.
    pub fn log_mocks(self) -> Self {
        self.env("MOCK_LOG", "1")
    }

    /// Chooses how the program comes to its OpenCL library.
    pub fn way(mut self, way: Way) -> Self {
        self.way = way;
        self
    }

    /// Runs through this target's runner, on its build of the shim.
    pub fn target(mut self, target: &Target) -> Self {
        self.target = target.clone();
        self
    }

    /// Past this time, the program and its children are killed and the test fails.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// A path in the program's working folder.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.scratch.path().join("home").join(name)
    }

    /// Writes a file in the program's working folder, with any folders above it.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.path(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
        file
    }

    fn trace_file(&self) -> PathBuf {
        self.scratch.path().join("trace")
    }

    /// The command, for a test that has to handle the process itself. Keep `self` for as long as it runs.
    pub fn command(&self) -> Command {
        let mut variables = self.variables.clone();
        let mut put_first = |name: &str, first: PathBuf| {
            let list = [
                Some(first.into_os_string()),
                variables.remove(OsStr::new(name)),
            ];
            variables.insert(
                name.into(),
                list.into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(OsStr::new(":")),
            );
        };
        let mut program = self.program.clone();
        match self.way {
            Way::Stock => {}
            _ if self.target.windows => {
                program = self.write(program.file_name().unwrap(), fs::read(&program).unwrap());
                self.write("OpenCL.dll", fs::read(self.target.library()).unwrap());
            }
            Way::LibraryPath => put_first(
                "LD_LIBRARY_PATH",
                paths::under_both_names(&self.target.library()),
            ),
            Way::Preload => put_first("LD_PRELOAD", self.target.library()),
        }
        let mut words = self
            .target
            .runner
            .iter()
            .map(OsStr::new)
            .chain([program.as_os_str()]);
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .args(&self.args)
            .env_clear()
            .envs(variables)
            .current_dir(self.path(""));
        command
    }

    /// Runs the program to its end, whatever that is. Each run starts with an empty trace.
    #[track_caller]
    pub fn run(&self) -> Outcome {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| self.scratch.path().join(name));
        if self.trace_file().exists() {
            fs::remove_file(self.trace_file()).unwrap();
        }
        let mut command = self.command();
        command
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap());
        let child = command.process_group(0).spawn();
        let mut child = child.unwrap_or_else(|error| {
            panic!("{command:?}: {error}; scripts/test installs the tools")
        });

        let (group, timeout) = (child.id().cast_signed(), self.timeout);
        let (running, ended) = mpsc::channel::<()>();
        let watchdog = thread::spawn(move || {
            let late = ended.recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Timeout);
            // SAFETY: `killpg` takes no pointer, and the group is the child's own.
            late && unsafe { libc::killpg(group, libc::SIGKILL) } == 0
        });
        let status = child.wait().unwrap();
        drop(running);

        let text = |file| String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        let outcome = Outcome {
            status,
            stdout: text(stdout),
            stderr: text(stderr),
            trace: text(self.trace_file()),
            command: format!("{command:?}"),
        };
        assert!(
            !watchdog.join().unwrap(),
            "still running after {timeout:?}: {outcome}"
        );
        outcome
    }

    /// Runs the program, which has to exit with 0.
    #[track_caller]
    pub fn succeed(&self) -> Outcome {
        let outcome = self.run();
        assert!(outcome.status.success(), "{outcome}");
        outcome
    }
}

/// What a program did. Its `Display` form suits an assertion's message.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// All of the shim's text, after [`Run::traced`] or [`Run::capture_output`].
    pub trace: String,
    command: String,
}

impl Outcome {
    /// The trace's lines for one function.
    pub fn calls(&self, function: &str) -> Vec<&str> {
        let start = format!("{function}(");
        let is_call = |line: &&str| {
            line.split_whitespace()
                .find(|word| word.starts_with("cl"))
                .is_some_and(|word| word.starts_with(&start))
        };
        self.trace.lines().filter(is_call).collect()
    }

    /// The platform names that `tests/c/clients/platforms.c` printed.
    pub fn platforms(&self) -> Vec<&str> {
        self.stdout
            .lines()
            .filter_map(|line| Some(line.strip_prefix("platform ")?.split_once(':')?.0))
            .collect()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LAST_LINES: usize = 60;
        writeln!(f, "{}\n{}", self.command, self.status)?;
        for (name, text) in [
            ("stdout", &self.stdout),
            ("stderr", &self.stderr),
            ("trace", &self.trace),
        ] {
            let count = text.lines().count();
            writeln!(f, "--- {name}, {count} lines")?;
            text.lines()
                .skip(count.saturating_sub(LAST_LINES))
                .try_for_each(|line| writeln!(f, "{line:.400}"))?;
        }
        Ok(())
    }
}
