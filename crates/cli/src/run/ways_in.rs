//! Puts the library in each path by which a program reaches OpenCL.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::private_folder::{private_folder, suits_the_linker};

/// What a program may pass to `dlopen`, or be linked to.
const NAMES: [&str; 2] = ["libOpenCL.so", "libOpenCL.so.1"];

/// The entries that this command added to lists, so that an inner `clshim run` replaces them.
const ADDED: &str = "CLSHIM_INTERNAL_ADDED";

/// Without it, a program built with AddressSanitizer refuses to start when anything is preloaded.
const ALLOW_PRELOADING: &str = "verify_asan_link_order=0";

pub fn catch_all(library: &Path, command: &mut Command) -> Result<()> {
    let folder = folder_of_links(library)?;
    // The real path goes on working for a child that changes user.
    let library = if suits_the_linker(library) {
        library.into()
    } else {
        folder.join(NAMES[0])
    };
    let (folder, library) = (folder.into_os_string(), library.into_os_string());

    let mut set = |variable: &str, first: Option<&OsStr>, last: Option<&OsStr>| {
        let own = users_own(variable);
        let entries: Vec<_> = [first, own.as_deref(), last]
            .into_iter()
            .flatten()
            .collect();
        command.env(variable, entries.join(OsStr::new(":")));
    };
    set("LD_LIBRARY_PATH", Some(&folder), None);
    // The last layer is the one nearest to the program.
    set("OPENCL_LAYERS", None, Some(&library));
    // Android has no RPATH to get past, and would preload into the vendor's namespace too.
    if cfg!(not(target_os = "android")) {
        set("LD_PRELOAD", None, Some(&library));
        set("ASAN_OPTIONS", Some(ALLOW_PRELOADING.as_ref()), None);
    }
    let added = [folder, library, ALLOW_PRELOADING.into()];
    command.env(ADDED, added.join(OsStr::new(":")));
    Ok(())
}

/// A list without an outer run's entries. `None` if that leaves nothing: an empty entry means the working directory.
fn users_own(variable: &str) -> Option<OsString> {
    let added = env::var_os(ADDED);
    let is_ours = |entry: &OsStr| {
        added
            .as_ref()
            .is_some_and(|it| entries(it).any(|ours| ours == entry))
    };
    let list = env::var_os(variable)?;
    let own: Vec<_> = entries(&list).filter(|entry| !is_ours(entry)).collect();
    Some(own.join(OsStr::new(":"))).filter(|own| !own.is_empty())
}

fn entries(list: &OsStr) -> impl Iterator<Item = &OsStr> {
    list.as_bytes()
        .split(|&byte| byte == b':')
        .map(OsStr::from_bytes)
}

/// A folder with nothing but `library` under both names. All runs share it, and it lasts as long as the library
/// does, because a child may start programs long after this command has ended.
fn folder_of_links(library: &Path) -> Result<PathBuf> {
    let parent = private_folder("links")?;
    let mut hasher = DefaultHasher::new();
    library.hash(&mut hasher);
    let folder = parent.join(format!("{:016x}", hasher.finish()));
    if !NAMES.iter().all(|name| folder.join(name).exists()) {
        remove_dangling(&parent);
        link(library, &folder).with_context(|| format!("can't fill {}", folder.display()))?;
    }
    Ok(folder)
}

fn link(library: &Path, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for name in NAMES {
        match symlink(library, folder.join(name)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// Removes the folders of libraries that are gone.
fn remove_dangling(parent: &Path) {
    for folder in fs::read_dir(parent).into_iter().flatten().flatten() {
        let link = folder.path().join(NAMES[0]);
        if link.is_symlink() && !link.exists() {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}
