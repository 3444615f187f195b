//! Compiles C, and keeps each result for as long as its sources and flags stay the same.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Target, paths};

const KHRONOS_HEADERS: &str = "/usr/include/CL";

/// One C source. It can include the headers in `tests/c` and those beside its file.
#[derive(Clone, Debug)]
pub struct C {
    name: String,
    source: String,
    include_folders: Vec<PathBuf>,
    generated_headers: Vec<(String, String)>,
    flags: Vec<String>,
    loader: Loader,
    target: Target,
}

#[derive(Clone, Copy, Debug)]
enum Loader {
    Stock,
    Shim,
    None,
}

impl C {
    /// A whole source file's text.
    pub fn text(source: impl Into<String>) -> Self {
        Self {
            name: "client".into(),
            source: source.into(),
            include_folders: vec![paths::root().join("tests/c")],
            generated_headers: Vec::new(),
            flags: Vec::new(),
            loader: Loader::Stock,
            target: Target::default(),
        }
    }

    /// The statements of `main`, after `tests/c/client.h`.
    pub fn main(body: &str) -> Self {
        Self::text(format!(
            "#include \"client.h\"\nint main(int argc, char **argv) {{\n#line 1\n{body}\nreturn 0; }}\n"
        ))
    }

    /// A file, by its path from the root of the repository.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let path = paths::root().join(path);
        let source =
            fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let mut file = Self::text(source).named(path.file_stem().unwrap().to_str().unwrap());
        file.include_folders.push(path.parent().unwrap().into());
        file
    }

    /// `tests/c/clients/NAME.c`.
    pub fn client(name: &str) -> Self {
        Self::file(format!("tests/c/clients/{name}.c"))
    }

    /// The result is `NAME` or `libNAME.so`.
    pub fn named(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    /// A generated header that the source includes.
    pub fn header(mut self, name: &str, text: String) -> Self {
        self.generated_headers.push((name.into(), text));
        self
    }

    /// Another folder of headers, by its path from the root of the repository.
    pub fn include(mut self, folder: &str) -> Self {
        self.include_folders.push(paths::root().join(folder));
        self
    }

    /// A flag for the compiler or linker. It follows the source file.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Defines a macro.
    pub fn define(self, name: &str, value: impl std::fmt::Display) -> Self {
        self.flag(format!("-D{name}={value}"))
    }

    /// Links a program to the shim, for functions that the stock loader lacks. The default is the stock loader.
    pub fn linked_to_shim(mut self) -> Self {
        self.loader = Loader::Shim;
        self
    }

    /// Links a program to no OpenCL library, for one that opens it at run time.
    pub fn unlinked(mut self) -> Self {
        self.loader = Loader::None;
        self
    }

    /// Compiles for another machine.
    pub fn target(mut self, target: &Target) -> Self {
        self.target = target.clone();
        self
    }

    /// Builds an executable.
    pub fn program(&self) -> PathBuf {
        let loader = match self.loader {
            Loader::None => None,
            Loader::Stock if self.target.library.is_none() => Some("-lOpenCL".into()),
            Loader::Stock | Loader::Shim => Some(self.target.library().display().to_string()),
        };
        let suffix = if self.target.windows { ".exe" } else { "" };
        self.compile(&format!("{}{suffix}", self.name), loader.as_slice())
    }

    /// Builds a shared library that links to no OpenCL library.
    pub fn library(&self) -> PathBuf {
        let file = if self.target.windows {
            format!("{}.dll", self.name)
        } else {
            format!("lib{}.so", self.name)
        };
        let platform = if self.target.windows {
            "-Wl,--kill-at"
        } else {
            "-fPIC"
        };
        self.compile(&file, &["-shared".into(), platform.into()])
    }

    fn compile(&self, file: &str, last_flags: &[String]) -> PathBuf {
        let headers: Vec<_> = self
            .include_folders
            .iter()
            .flat_map(|folder| headers_in(folder))
            .collect();
        let key = (
            file,
            &self.source,
            &self.flags,
            last_flags,
            &self.target.compiler,
            headers,
            &self.generated_headers,
        );
        let folder = paths::made_once("compiled", key, |folder| {
            let source = format!("{}.c", self.name);
            fs::write(folder.join(&source), &self.source).unwrap();
            for (name, text) in &self.generated_headers {
                fs::write(folder.join(name), text).unwrap();
            }
            // Only the Khronos headers are shared with the host: a cross compiler must not see its other ones.
            symlink(KHRONOS_HEADERS, folder.join("CL")).unwrap();
            let mut compiler = Command::new(&self.target.compiler[0]);
            compiler
                .args(&self.target.compiler[1..])
                .current_dir(folder);
            compiler.args([
                "-Wall",
                "-Werror=implicit-function-declaration",
                "-Werror=incompatible-pointer-types",
            ]);
            compiler.args(["-isystem", "."]);
            for include_folder in &self.include_folders {
                compiler.arg("-I").arg(include_folder);
            }
            compiler
                .args([&source, "-o", file])
                .args(&self.flags)
                .args(last_flags);
            if self.target.windows {
                compiler.arg("-static-libgcc");
            } else {
                compiler.args(["-pthread", "-ldl"]);
            }
            paths::tool_output(&mut compiler);
        });
        folder.join(file)
    }
}

fn headers_in(folder: &Path) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    let contents = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "h" => vec![fs::read(path).unwrap()],
        _ if path.is_dir() => headers_in(&path),
        _ => Vec::new(),
    };
    entries.into_iter().flat_map(contents).collect()
}
