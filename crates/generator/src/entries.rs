//! Writes the functions that programs call, and those that call drivers. The macros that they
//! invoke are written by hand, beside the place that includes each file.

use indexmap::IndexSet;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::Target;
use crate::manifest::{Function, Manifest, Server};

pub fn rust_type(manifest: &Manifest, c_type: &str) -> TokenStream {
    manifest.passed_as(c_type).parse().unwrap_or_default()
}

/// What decides how a function is called.
#[derive(PartialEq, Eq, Hash)]
struct Signature<'a> {
    abi: &'static str,
    parameters: Vec<&'a str>,
    returns: &'a str,
}

impl<'a> Signature<'a> {
    fn of(manifest: &'a Manifest, function: &Function) -> Self {
        Signature {
            abi: if function.cdecl { "C" } else { "system" },
            parameters: function
                .params
                .iter()
                .map(|p| manifest.passed_as(&p.c_type))
                .collect(),
            returns: manifest.passed_as(&function.returns),
        }
    }

    /// `"abi" (a0: usize, ...) -> i32`
    fn tokens(&self) -> TokenStream {
        let names = (0..self.parameters.len()).map(argument);
        let types = self.parameters.iter().map(|ty| format_ident!("{ty}"));
        let (abi, returns) = (
            self.abi,
            self.returns.parse::<TokenStream>().unwrap_or_default(),
        );
        quote!(#abi (#(#names: #types),*) -> #returns)
    }
}

fn argument(index: usize) -> Ident {
    format_ident!("a{index}")
}

fn signatures(manifest: &Manifest) -> IndexSet<Signature<'_>> {
    manifest
        .functions
        .values()
        .map(|function| Signature::of(manifest, function))
        .collect()
}

pub fn signature_indices(manifest: &Manifest) -> Vec<u16> {
    let signatures = signatures(manifest);
    let index = |function| signatures.get_index_of(&Signature::of(manifest, function));
    manifest
        .functions
        .values()
        .filter_map(index)
        .map(|index| index as u16)
        .collect()
}

pub fn exports(manifest: &Manifest, target: &Target) -> TokenStream {
    let exports = manifest.exports().map(|(name, function)| {
        let form = match (manifest.dispatch_handle(function), function.slot) {
            (Some(0), Some(_)) => quote!(gated),
            (Some(0), None) if !function.is_in_clml_table() => quote!(guarded),
            _ => quote!(plain),
        };
        let version = function
            .symbol_version()
            .filter(|_| target.has_symbol_versions());
        let directive = version.map(|version| format!(".symver {name},{name}@@{version}"));
        let directive = directive.unwrap_or_default();
        let (name, signature) = (
            format_ident!("{name}"),
            Signature::of(manifest, function).tokens(),
        );
        quote!(export!(#form #directive #name #signature);)
    });
    let end = manifest
        .functions
        .values()
        .rposition(|f| f.export.is_some() || f.slot.is_some());
    let slots = manifest
        .functions
        .iter()
        .take(end.unwrap_or(0) + 1)
        .map(|(name, function)| {
            let name = format_ident!("{name}");
            match function.served_by {
                Some(Server::Layer) => quote!(layer::#name as *const ()),
                _ if function.export.is_none() => quote!(std::ptr::null::<()>()),
                _ => quote!(entry::address(Route::Program, id::#name)),
            }
        });
    quote! {
        #(#exports)*
        /// Where each export jumps when its gate is shut.
        pub static SLOTS: [AtomicPtr<()>; EXPORT_LIMIT] = [#(AtomicPtr::new((#slots).cast_mut())),*];
    }
}

pub fn routed(manifest: &Manifest) -> TokenStream {
    let (mut functions, mut arms) = (Vec::new(), Vec::new());
    for (name, function) in &manifest.functions {
        let ident = format_ident!("{name}");
        if function.served_by == Some(Server::Loader) {
            arms.push(quote!(id::#ident => loader::#ident as *const ()));
        }
        if function.slot.is_none() || function.export.is_none() || function.served_by.is_some() {
            continue;
        }
        let mut handle =
            manifest
                .dispatch_handle(function)
                .map_or(quote!(default_platform()), |index| {
                    let length = function.params[index]
                        .word("len")
                        .and_then(|name| function.position(name));
                    match (argument(index), length.map(argument)) {
                        (list, Some(length)) => quote!(first_of(#list, #length)),
                        (handle, None) => quote!(#handle),
                    }
                });
        if manifest.dispatches_on_properties(function) {
            handle = quote!(if let Some(named) = named_platform(a0) { named } else { #handle });
        }
        let signature = Signature::of(manifest, function).tokens();
        functions.push(quote!(routed!(#ident #signature, #handle);));
        arms.push(quote!(id::#ident => #ident as *const ()));
    }
    quote! {
        #(#functions)*
        /// The code that serves an idle call on ICDs, or null.
        pub fn address(function: Function) -> *const () {
            match function { #(#arms,)* _ => std::ptr::null() }
        }
    }
}

pub fn typed_entries(manifest: &Manifest) -> TokenStream {
    let names: Vec<_> = manifest
        .functions
        .keys()
        .map(|name| format_ident!("{name}"))
        .collect();
    let signatures = manifest
        .functions
        .values()
        .map(|f| Signature::of(manifest, f).tokens());
    let slots = &names[..manifest.slot_count()];
    let table_entries = crate::clml::typed_entries(manifest);
    quote! {
        #(entry!(#names #signatures);)*
        #table_entries
        const fn any_entry<const ROUTE: u8>(function: Function) -> *const () {
            match function { #(id::#names => #names::<ROUTE> as *const (),)* _ => std::ptr::null() }
        }
        const fn slot_entry<const ROUTE: u8>(function: Function) -> *const () {
            match function { #(id::#slots => #slots::<ROUTE> as *const (),)* _ => std::ptr::null() }
        }
    }
}

pub fn typed_invocations(manifest: &Manifest) -> TokenStream {
    let signatures = signatures(manifest);
    let (indices, signatures) = (
        0..signatures.len() as u16,
        signatures.iter().map(Signature::tokens),
    );
    quote! {
        unsafe fn by_signature(signature: u16, target: usize, words: &[u64]) -> u64 {
            match signature { #(#indices => invocation!(target, words, #signatures),)* _ => 0 }
        }
    }
}
