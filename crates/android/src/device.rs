//! Where a device keeps its drivers, and which of them it offers to apps.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

/// The shim's own name. Asked for without a folder, it always leads back to the shim.
const OWN_NAME: &str = "libOpenCL.so";

/// The vendor namespace's search path, in its order, and then the system's. `*` is `lib` or `lib64`.
const FOLDERS: [&str; 8] = [
    "/odm/*",
    "/vendor/*",
    "/vendor/*/egl",
    "/system/vendor/*",
    "/system/vendor/*/egl",
    "/system/*",
    "/system/*/egl",
    "/system_ext/*",
];

pub const PUBLIC_LIST: &str = "/vendor/etc/public.libraries.txt";
const SYSTEM_PUBLIC_LIST: &str = "/system/etc/public.libraries.txt";
/// Each line is a kind, a linker namespace, and libraries separated by colons.
const APEX_LIST: &str = "/linkerconfig/apex.libraries.config.txt";

/// The names that are probed, best first. The AAR's manifest declares the same list.
pub fn library_names() -> impl Iterator<Item = &'static str> {
    include_str!("../libraries.txt").lines()
}

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Absent,
    /// It exists, but this process may not open it. The linker then says "not found".
    Hidden,
    File,
}

pub trait Files {
    fn entry(&self, path: &Path) -> Entry;
    /// The start of a file, as text.
    fn read(&self, path: &Path) -> io::Result<String>;
}

pub struct RealFiles;

impl Files for RealFiles {
    fn entry(&self, path: &Path) -> Entry {
        let may_look_there = || path.with_file_name(".").exists();
        match File::open(path).map_err(|error| error.kind()) {
            Ok(_) => Entry::File,
            Err(ErrorKind::PermissionDenied) if may_look_there() => Entry::Hidden,
            Err(_) => Entry::Absent,
        }
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        const LONGER_THAN_ANY_LIST: u64 = 1 << 16;
        let mut bytes = Vec::new();
        File::open(path)?
            .take(LONGER_THAN_ANY_LIST)
            .read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// A device, as 32-bit or 64-bit code sees it.
#[derive(Clone, Copy)]
pub struct Device<'a> {
    pub files: &'a dyn Files,
    pub bits: u32,
}

impl Device<'static> {
    pub const THIS: Self = Device {
        files: &RealFiles,
        bits: usize::BITS,
    };
}

impl Device<'_> {
    /// The libraries to try, in order.
    ///
    /// No path is resolved: the linker lets an app through by the last part of the path that it
    /// asks for, and a public `libOpenCL.so` is often a link to a library that is not public.
    pub fn probes(self) -> Vec<PathBuf> {
        let mut probes = Vec::new();
        for name in library_names() {
            let paths = self.paths_of(name);
            // A bare name also reaches folders that only the linker knows, as in an APEX.
            if paths.is_empty() && name != OWN_NAME {
                probes.push(name.into());
            }
            probes.extend(paths);
        }
        probes
    }

    /// The files that the device has under any of the probed names.
    pub fn libraries(self) -> Vec<PathBuf> {
        library_names().flat_map(|it| self.paths_of(it)).collect()
    }

    fn paths_of(self, name: &str) -> Vec<PathBuf> {
        let lib = if self.bits == 64 { "lib64" } else { "lib" };
        let all = FOLDERS.map(|folder| Path::new(&folder.replace('*', lib)).join(name));
        let mut paths: Vec<PathBuf> = Vec::new();
        for path in all {
            // One of /vendor and /system/vendor is a link to the other.
            let is_repeat = path
                .strip_prefix("/system")
                .is_ok_and(|rest| paths.contains(&Path::new("/").join(rest)));
            if !is_repeat && self.files.entry(&path) != Entry::Absent {
                paths.push(path);
            }
        }
        if paths.is_empty() && name == OWN_NAME {
            let packed = self
                .apex_offering(name.as_ref())
                .map(|apex| apex.join(lib).join(name));
            paths.extend(packed.filter(|path| self.files.entry(path) != Entry::Absent));
        }
        paths
    }

    /// The folder of the APEX module that offers apps a library of this name.
    fn apex_offering(self, name: &OsStr) -> Option<PathBuf> {
        let list = self.files.read(APEX_LIST.as_ref()).ok()?;
        list.lines().find_map(|line| {
            let mut words = line.split_ascii_whitespace();
            let (kind, namespace, names) = (words.next()?, words.next()?, words.next()?);
            let is_offered = kind.ends_with("public") && names.split(':').any(|it| it == name);
            is_offered.then(|| Path::new("/apex").join(namespace.replace('_', ".")))
        })
    }

    /// Whether the device offers this library to apps. `None` if its list can't be read.
    pub fn is_public(self, library: &Path) -> Option<bool> {
        let may_be_in_apex = library.is_relative() || library.starts_with("/apex");
        if may_be_in_apex && self.apex_offering(library.file_name()?).is_some() {
            return Some(true);
        }
        // The vendor's list opens only the vendor's namespace, which has no way into these folders.
        let is_systems = library.starts_with("/system_ext")
            || library.starts_with("/system") && !library.starts_with("/system/vendor");
        let list = if is_systems {
            SYSTEM_PUBLIC_LIST
        } else {
            PUBLIC_LIST
        };
        let list = match self.files.read(list.as_ref()) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            list => list.ok()?,
        };
        let other_bits = self.other_bits().bits.to_string();
        Some(list.lines().any(|line| {
            let mut words = line.split_ascii_whitespace();
            words.next().map(AsRef::as_ref) == library.file_name()
                && words.all(|word| word != other_bits)
        }))
    }

    /// Whether the file is something other than a library for this code.
    pub fn is_foreign(self, library: &Path) -> bool {
        let magic = if self.bits == 64 {
            "\x7fELF\x02"
        } else {
            "\x7fELF\x01"
        };
        self.files
            .read(library)
            .is_ok_and(|start| !start.starts_with(magic))
    }

    pub fn other_bits(self) -> Self {
        let bits = if self.bits == 64 { 32 } else { 64 };
        Device { bits, ..self }
    }
}
