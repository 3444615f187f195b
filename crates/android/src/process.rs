//! What kind of process this is, and what follows from that.

use std::path::{Path, PathBuf};

use crate::{Entry, Files};

/// Each user of the device has this many ids, of which the first belong to the system.
const IDS_PER_USER: u32 = 100_000;
const FIRST_APP_ID: u32 = 10_000;

#[derive(Clone, Debug)]
pub struct Process {
    /// An app's package, or a program's file name.
    pub name: String,
    /// Whether Android's runtime started it. Its libraries then live in an app's linker namespace.
    pub is_app: bool,
    /// Whether whoever holds the USB cable may see into it and change what it does.
    pub is_debuggable: bool,
    user: u32,
}

impl Process {
    /// `command_line` is as /proc has it, and `is_open` is whether a debugger may attach.
    pub fn new(executable: &Path, command_line: &[u8], id: u32, is_open: bool) -> Process {
        let command_line = String::from_utf8_lossy(command_line);
        let first_word = command_line.split('\0').next().unwrap_or_default();
        let file_name = first_word.rsplit('/').next().unwrap_or_default();
        let is_app = executable
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"app_process"));
        // Any program is open, even one that a release app started.
        let is_child_of_app = !is_app && id % IDS_PER_USER >= FIRST_APP_ID;
        Process {
            // An app's further processes are called `package:suffix`.
            name: file_name.split(':').next().unwrap_or_default().into(),
            is_app,
            is_debuggable: is_open && !is_child_of_app,
            user: id / IDS_PER_USER,
        }
    }

    /// An app's own cache folder. `temporary` is `TMPDIR`, which newer releases point there.
    pub fn app_cache(&self, files: &dyn Files, temporary: Option<&Path>) -> Option<PathBuf> {
        let usual = PathBuf::from(format!("/data/user/{}/{}/cache", self.user, self.name));
        // An app may be on adopted storage, or have renamed its process.
        let told = temporary.filter(|folder| folder.is_absolute() && folder.ends_with("cache"));
        let choices = [Some(usual), told.map(PathBuf::from)];
        let mut choices = choices.into_iter().flatten().filter(|_| self.is_app);
        choices.find(|folder| files.entry(folder) == Entry::File)
    }
}
