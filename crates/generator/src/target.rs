//! The system being built for, which `cfg!` in a build script would get wrong.

use std::env;

use crate::Result;

pub struct Target {
    pub os: String,
    pub arch: String,
    pub pointer_bytes: u8,
    /// The static library is being built by itself.
    pub is_archive: bool,
}

impl Target {
    pub fn from_cargo() -> Result<Target> {
        Ok(Target {
            os: env::var("CARGO_CFG_TARGET_OS")?,
            arch: env::var("CARGO_CFG_TARGET_ARCH")?,
            pointer_bytes: env::var("CARGO_CFG_TARGET_POINTER_WIDTH")?.parse::<u8>()? / 8,
            is_archive: env::var_os("CARGO_FEATURE_STATIC").is_some(),
        })
    }

    pub fn has_symbol_versions(&self) -> bool {
        self.os == "linux" && !self.is_archive
    }

    /// Whether every argument takes one 64-bit word and floats have registers of their own.
    /// Functions with as many parameters can then share their code.
    pub fn passes_words(&self) -> bool {
        matches!(&*self.os, "linux" | "android") && matches!(&*self.arch, "x86_64" | "aarch64")
    }
}
