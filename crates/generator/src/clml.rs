//! The layouts of cl_qcom_ml_ops' tables, from `[clml_versions]` and each function's `clml_slots`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::{Manifest, Result};

const ABSENT: u8 = u8::MAX;

pub fn check(manifest: &Manifest) -> Result<()> {
    let is_column = |name: &String| manifest.clml_versions.values().any(|known| known == name);
    for (name, function) in manifest.clml_functions() {
        if let Some(column) = function.clml_slots.keys().find(|it| !is_column(it)) {
            return Err(format!("{name}: {column} is not in [clml_versions]").into());
        }
        if function.export.is_none() || function.slot.is_some() {
            return Err(format!("{name}: clml_slots needs an export, and no slot").into());
        }
    }
    if !versions(manifest)?.is_sorted() {
        return Err("[clml_versions] must list the oldest first".into());
    }
    for column in manifest.clml_versions.values() {
        let mut slots: Vec<_> = slots(manifest, column).flatten().collect();
        slots.sort();
        if let Some((slot, _)) = (0..).zip(slots).find(|(wanted, slot)| wanted != slot) {
            return Err(
                format!("clml_slots: {column} lacks slot {slot}, or uses a slot twice").into(),
            );
        }
    }
    Ok(())
}

fn versions(manifest: &Manifest) -> Result<Vec<[u32; 2]>> {
    let parse = |version: &String| {
        let (major, minor) = version.split_once('.')?;
        Some([major.parse().ok()?, minor.parse().ok()?])
    };
    let versions = manifest.clml_versions.keys();
    versions
        .map(|it| parse(it).ok_or(format!("[clml_versions]: {it:?} is not MAJOR.MINOR").into()))
        .collect()
}

fn slots(manifest: &Manifest, column: &str) -> impl Iterator<Item = Option<u8>> {
    let functions = manifest.clml_functions();
    functions.map(move |(_, function)| function.clml_slots.get(column).copied())
}

pub fn layouts(manifest: &Manifest) -> Result<TokenStream> {
    let mut functions = manifest.functions.values();
    let first = functions.position(|it| it.is_in_clml_table()).unwrap_or(0);
    let count = manifest.clml_functions().count();
    let versions = versions(manifest)?;
    let version_count = versions.len();
    let versions = versions.iter().map(|version| quote!([#(#version),*]));
    let slots = manifest.clml_versions.values().map(|column| {
        let slots = slots(manifest, column).map(|slot| slot.unwrap_or(ABSENT));
        quote!([#(#slots),*])
    });
    Ok(quote! {
        /// The functions of CLML's tables have `COUNT` ids in a row, from this one.
        pub const FIRST: usize = #first;
        pub const COUNT: usize = #count;
        pub const VERSION_COUNT: usize = #version_count;
        pub static VERSIONS: [[u32; 2]; VERSION_COUNT] = [#(#versions),*];
        /// For each version, each function's slot or `ABSENT`.
        pub static SLOTS: [[u8; COUNT]; VERSION_COUNT] = [#(#slots),*];
        pub const ABSENT: u8 = #ABSENT;
    })
}

/// The typed entry for each slot of each version.
pub fn typed_entries(manifest: &Manifest) -> TokenStream {
    let mut arms = Vec::new();
    for (version, column) in (0_u8..).zip(manifest.clml_versions.values()) {
        for (name, function) in manifest.clml_functions() {
            if function.clml_slots.contains_key(column) {
                let name = format_ident!("{name}");
                let route = quote!(Route::Table(#version).number());
                arms.push(quote!((#version, id::#name) => #name::<{ #route }> as *const ()));
            }
        }
    }
    quote! {
        const fn table_entry(version: u8, function: Function) -> *const () {
            match (version, function) { #(#arms,)* _ => std::ptr::null() }
        }
    }
}
