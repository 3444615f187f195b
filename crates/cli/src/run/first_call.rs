//! Learns whether any of the program's processes called the library.
//!
//! The library sends a datagram at its first call. An abstract socket leaves no file behind, and the program
//! inherits no descriptor that it could close or reuse.

use std::env;
use std::hash::{BuildHasher, RandomState};
#[cfg(target_os = "android")]
use std::os::android::net::SocketAddrExt;
#[cfg(target_os = "linux")]
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};
use std::process::{self, Command};

use anyhow::{Context, Result};
use clshim_settings::internal::LISTENERS;

pub struct FirstCall(UnixDatagram);

impl FirstCall {
    pub fn listen(command: &mut Command) -> Result<Self> {
        let name = format!("clshim-{:016x}", RandomState::new().hash_one(process::id()));
        let socket = UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(&name)?)
            .context("can't listen for the program's first call")?;
        socket.set_nonblocking(true)?;
        let outer_runs = env::var(LISTENERS).map_or(String::new(), |names| names + ":");
        command.env(LISTENERS, outer_runs + &name);
        Ok(Self(socket))
    }

    pub fn happened(&self) -> bool {
        self.0.recv(&mut []).is_ok()
    }
}
