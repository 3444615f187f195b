//! A root folder laid out as a phone's, with Android's own linker, libc and liblog, entered with bubblewrap.

use std::collections::BTreeMap;
use std::net::Shutdown;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixDatagram;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, thread};

use clshim_testkit::{C, Mock, Outcome, Run, Target, Way, android, paths, sdk};
use tempfile::TempDir;

use crate::properties;

pub const PACKAGE: &str = "com.example";
const APK: &str = "/data/app/com.example/base.apk";
const LOG_SOCKET: &str = "/dev/socket/logdw";

/// Those that the system folder has are copied.
const SYSTEM_LIBRARIES: [&str; 7] = [
    "ld-android.so",
    "libc.so",
    "libc++.so",
    "libdl.so",
    "libdl_android.so",
    "liblog.so",
    "libm.so",
];

pub struct Abi {
    pub name: &'static str,
    pub triple: &'static str,
    qemu: &'static str,
    /// What follows `lib` and `linker`.
    suffix: &'static str,
    target: Target,
}

fn system() -> PathBuf {
    let root = env::var_os("ANDROID_SYSTEM_ROOT");
    Path::new(&root.expect("ANDROID_SYSTEM_ROOT names no folder; see docs/android.md"))
        .join("system")
}

/// The ABIs that the system folder has a linker for.
static ABIS: LazyLock<Vec<Abi>> = LazyLock::new(|| {
    const ELF_MACHINE_AT: usize = 18;
    let kinds = [
        ("qemu-aarch64", "64", 183),
        ("qemu-arm", "", 40),
        ("qemu-x86_64", "64", 62),
    ];
    let mut abis = Vec::new();
    for ((name, triple), (qemu, suffix, machine)) in android::ABIS.into_iter().zip(kinds) {
        let linker = fs::read(system().join(format!("bin/linker{suffix}")));
        if linker.is_ok_and(|linker| linker[ELF_MACHINE_AT] == machine) {
            let target = android::target(triple);
            abis.push(Abi {
                name,
                triple,
                qemu,
                suffix,
                target,
            });
        }
    }
    assert!(
        !abis.is_empty(),
        "{:?} has no linker for any of the ABIs",
        system()
    );
    abis
});

/// A new phone with no driver, for each ABI.
pub fn phones() -> impl Iterator<Item = Phone> {
    ABIS.iter().map(Phone::new)
}

/// In the paths that its methods take, `*` is `lib` or `lib64`.
pub struct Phone {
    pub abi: &'static Abi,
    root: TempDir,
    properties: Mutex<BTreeMap<String, String>>,
}

/// How an app was built, and how it starts.
#[derive(Clone)]
pub struct App {
    /// Its `main` is called.
    pub code: C,
    pub target_level: u32,
    /// The names in its manifest's `<uses-native-library>` elements.
    pub declared: Vec<&'static str>,
    /// The steps of `tests/c/android/app_process.c` before its own library is loaded.
    pub start: Vec<String>,
}

pub struct Ran {
    pub outcome: Outcome,
    /// The entries with the tag `clshim`, each after the letter of its priority.
    pub logcat: Vec<String>,
}

impl std::fmt::Display for Ran {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{}--- logcat\n{}",
            self.outcome,
            self.logcat.join("\n")
        )
    }
}

impl Phone {
    fn new(abi: &'static Abi) -> Phone {
        // Not in the temporary folder: on a tmpfs, the linker lets every library through.
        let root = tempfile::tempdir_in(paths::kept("phones")).unwrap();
        let phone = Phone {
            abi,
            root,
            properties: Mutex::default(),
        };
        let linker = format!("bin/linker{}", abi.suffix);
        phone.install(&format!("/system/{linker}"), &system().join(linker));
        for name in SYSTEM_LIBRARIES {
            let library = system().join(format!("lib{}/{name}", abi.suffix));
            if library.exists() {
                phone.install(&format!("/system/*/{name}"), &library);
            }
        }
        let configuration = paths::root().join("tests/c/android/ld.config.txt");
        phone.install("/system/etc/ld.config.txt", &configuration);
        let runtime = phone.c(C::file("tests/c/android/app_process.c")).unlinked();
        phone.install("/system/bin/app_process", &runtime.program());
        // The linker drops the folders that do not exist from a namespace's paths.
        for folder in [
            "/odm/*",
            "/vendor/*/egl",
            "/data/local/tmp",
            "/data/user/0/com.example/cache",
        ] {
            fs::create_dir_all(phone.file(folder)).unwrap();
        }
        phone.link("/system/vendor", "/vendor");
        phone.set_property("ro.build.version.sdk", "35");
        phone
    }

    pub fn c(&self, source: C) -> C {
        source.target(&self.abi.target)
    }

    /// As the phone sees it.
    pub fn path(&self, path: &str) -> String {
        path.replace('*', &format!("lib{}", self.abi.suffix))
    }

    /// As this machine sees it. The folders above it are made.
    pub fn file(&self, path: &str) -> PathBuf {
        let file = self.root.path().join(&self.path(path)[1..]);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        file
    }

    pub fn install(&self, path: &str, source: &Path) {
        fs::copy(source, self.file(path)).unwrap();
        fs::set_permissions(self.file(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn link(&self, path: &str, to: &str) {
        symlink(to, self.file(path)).unwrap();
    }

    /// Its soname is its file name, as a vendor's is.
    pub fn install_driver(&self, path: &str, mock: Mock) {
        let (_, name) = path.rsplit_once('/').unwrap();
        let mock = mock.flag(format!("-Wl,-soname,{name}"));
        self.install(path, &mock.target(&self.abi.target).build());
    }

    /// Puts the library and the command where `adb push` would.
    pub fn push_shim(&self) {
        self.install("/data/local/tmp/libOpenCL.so", &self.abi.target.library());
        self.install("/data/local/tmp/clshim", &sdk::command(self.abi.triple));
    }

    pub fn make_public(&self, name: &str) {
        fs::write(
            self.file("/vendor/etc/public.libraries.txt"),
            format!("{name}\n"),
        )
        .unwrap();
    }

    pub fn set_property(&self, name: &str, value: &str) {
        let mut properties = self.properties.lock().unwrap();
        properties.insert(name.into(), value.into());
        let file = self.file("/dev/__properties__");
        fs::write(&file, properties::file(&properties)).unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o644)).unwrap();
    }

    /// Runs programs in the phone. It also sees this machine's qemu, and the harness's folders.
    pub fn target(&self) -> Target {
        let words = "bwrap --unshare-all --die-with-parent --uid 0 --gid 0 --cap-drop ALL --bind ROOT / --proc /proc \
            --dev-bind /dev/null /dev/null --dev-bind /dev/urandom /dev/urandom \
            --ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 \
            --bind TEMPORARY TEMPORARY --ro-bind BUILDS BUILDS QEMU";
        let runner = words.split_whitespace().map(|word| match word {
            "ROOT" => self.root.path().display().to_string(),
            "TEMPORARY" => env::temp_dir().display().to_string(),
            "BUILDS" => paths::kept("").parent().unwrap().display().to_string(),
            "QEMU" => self.abi.qemu.into(),
            word => word.into(),
        });
        Target {
            runner: runner.collect(),
            ..self.abi.target.clone()
        }
    }

    /// A program, with the environment of `adb shell`.
    pub fn shell(&self, program: &str) -> Run {
        let run = Run::new(program).target(&self.target()).way(Way::Stock);
        run.unset("OCL_ICD_VENDORS").env("HOME", "/")
    }

    /// Installs the app. Its libraries stay in the APK, and are loaded from there.
    pub fn app(&self, app: &App) -> Run {
        let shim = self.abi.target.library();
        let code = self.c(app.code.clone()).flag(shim.display().to_string());
        // As the NDK's builds do. On 32-bit ARM, the shim needs them to name its caller.
        let code = code.flag("-funwind-tables");
        let folder = format!("lib/{}", self.abi.name);
        self.install(&format!("/unpacked/{folder}/libOpenCL.so"), &shim);
        self.install(&format!("/unpacked/{folder}/libapp.so"), &code.library());
        let tool = |words: &str| {
            let mut words = words.split(' ');
            let mut tool = Command::new(words.next().unwrap());
            tool.args(words).current_dir(self.file("/unpacked"));
            tool
        };
        paths::tool_output(&mut tool("zip -0 -r -D unaligned.apk lib"));
        paths::tool_output(tool("zipalign -f -p 4 unaligned.apk").arg(self.file(APK)));

        // As libnativeloader has it: from level 31, an app gets only the public libraries that it declares.
        let public =
            fs::read_to_string(self.file("/vendor/etc/public.libraries.txt")).unwrap_or_default();
        let allowed = public
            .lines()
            .filter(|name| app.target_level < 31 || app.declared.contains(name));
        // qemu's -0 names the process.
        self.shell("-0")
            .args([
                PACKAGE,
                "/system/bin/app_process",
                &format!("{APK}!/{folder}"),
            ])
            .args([
                app.target_level.to_string(),
                allowed.collect::<Vec<_>>().join(":"),
            ])
            .args(&app.start)
            .args(["load=libapp.so", "call=main"])
    }

    /// Runs it to its end, with this test as the log daemon.
    #[track_caller]
    pub fn watch(&self, run: &Run) -> Ran {
        let socket = UnixDatagram::bind(self.file(LOG_SOCKET)).unwrap();
        let reader = socket.try_clone().unwrap();
        // liblog drops entries once a few are waiting.
        let reader = thread::spawn(move || read_log(&reader));
        let outcome = run.run();
        socket.shutdown(Shutdown::Read).unwrap();
        fs::remove_file(self.file(LOG_SOCKET)).unwrap();
        Ran {
            outcome,
            logcat: reader.join().unwrap(),
        }
    }

    #[track_caller]
    pub fn launch(&self, app: &App) -> Ran {
        let ran = self.watch(&self.app(app));
        assert!(ran.outcome.status.success(), "{ran}");
        ran
    }
}

fn read_log(socket: &UnixDatagram) -> Vec<String> {
    // After the buffer's number, the thread and the time.
    const PRIORITY_AT: usize = 11;
    let (mut entries, mut packet) = (Vec::new(), [0; 8192]);
    while let length @ 1.. = socket.recv(&mut packet).unwrap() {
        if let Some(text) = packet[PRIORITY_AT + 1..length].strip_prefix(b"clshim\0") {
            let priority = b"??VDIWEF"[usize::from(packet[PRIORITY_AT])] as char;
            let text = String::from_utf8_lossy(text);
            entries.push(format!("{priority} {}", text.trim_end_matches('\0')));
        }
    }
    entries
}
