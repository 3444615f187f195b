//! What the library tells the `clshim` command. It says nothing unless the command has asked.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use clshim_settings::internal::{DOCTOR, REPORT_MARK, REPORT_SEPARATOR as AND, event};

use super::environment::variable;

/// Tells each enclosing `clshim run` that the program has called the library.
pub fn announce_first_call() {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    if let Some(names) = variable(clshim_settings::internal::LISTENERS) {
        #[cfg(target_os = "android")]
        use std::os::android::net::SocketAddrExt;
        #[cfg(target_os = "linux")]
        use std::os::linux::net::SocketAddrExt;
        use std::os::unix::net::{SocketAddr, UnixDatagram};

        let announce = |name: &[u8]| {
            let socket = UnixDatagram::unbound()?;
            socket.set_nonblocking(true)?;
            socket.send_to_addr(&[], &SocketAddr::from_abstract_name(name)?)
        };
        for name in names.as_encoded_bytes().split(|byte| *byte == b':') {
            // A listener may have ended, or heard enough.
            let _ = announce(name);
        }
    }
}

/// One line of the report to `clshim doctor`.
pub fn tell_doctor(event: &str, library: &Path, source: &dyn Display, reason: &str) {
    if variable(DOCTOR).is_some() {
        let library = library.to_string_lossy();
        let line = format!("{REPORT_MARK}{event}{AND}{library}{AND}{source}{AND}{reason}\n");
        let _ = io::stderr().write_all(line.as_bytes());
    }
}

pub fn tell_fate(library: &Path, source: &dyn Display, verdict: Result<&str, &String>) {
    match verdict {
        Ok(kind) => tell_doctor(event::TAKEN, library, source, kind),
        Err(reason) => tell_doctor(event::REFUSED, library, source, reason),
    }
}

/// Comes before a library's code runs, so that the doctor knows whom to blame if it never returns.
pub fn tell_entering(library: &Path) {
    tell_doctor(event::ENTERING, library, &"", "");
}

/// Whether the doctor has seen this library crash or hang.
pub fn is_left_out(library: &Path) -> bool {
    let name = library.to_string_lossy();
    let lists_it = |list: std::ffi::OsString| {
        let mut lines = list.as_encoded_bytes().split(|byte| *byte == b'\n');
        lines.any(|line| !line.is_empty() && line == name.as_bytes())
    };
    variable(DOCTOR).is_some_and(lists_it)
}
