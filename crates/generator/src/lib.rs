//! Derives the library's exports, tables and link files from the manifest.
#![forbid(unsafe_code)]

mod api;
mod clml;
mod entries;
mod link;
pub mod manifest;
mod tables;
mod target;

use std::path::PathBuf;
use std::{env, fs};

use proc_macro2::TokenStream;

pub use manifest::Manifest;
use tables::Tables;
use target::Target;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The whole of the library's build script.
pub fn build(manifest_path: &str) -> Result<()> {
    println!("cargo::rerun-if-changed={manifest_path}");
    let manifest = Manifest::parse(&fs::read_to_string(manifest_path)?)?;
    let target = Target::from_cargo()?;
    let tables = Tables::build(&manifest, &target)?;
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for (name, code) in [
        ("api.rs", api::descriptions(&manifest, &tables)?),
        ("calls.rs", api::calls(&manifest)),
        ("exports.rs", entries::exports(&manifest, &target)),
        ("routed.rs", entries::routed(&manifest)),
        ("entries.rs", entries::typed_entries(&manifest)),
        ("invoke.rs", entries::typed_invocations(&manifest)),
    ] {
        fs::write(folder.join(name), formatted(code)?)?;
    }
    link::configure(&manifest, &target, &folder)
}

fn formatted(code: TokenStream) -> Result<String> {
    let code = prettyplease::unparse(&syn::parse2(code)?);
    Ok(format!(
        "// Generated from cl_exports.toml. Do not edit.\n\n{code}"
    ))
}
