//! Writes the descriptions of functions, types and constants that the library reads.

use clshim_format::schema::{Access, Class, Parameter, Type};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::entries::{rust_type, signature_indices};
use crate::manifest::{Function, Manifest};
use crate::{Result, Tables};

pub fn descriptions(manifest: &Manifest, tables: &Tables) -> Result<TokenStream> {
    let names: Vec<_> = manifest
        .functions
        .keys()
        .map(|name| format_ident!("{name}"))
        .collect();
    let ids = 0..names.len() as u16;
    let (count, slots) = (names.len(), manifest.slot_count());
    let last_export = manifest
        .functions
        .values()
        .rposition(|function| function.export.is_some());
    let exportable = slots.max(last_export.unwrap_or(0) + 1);
    let most = manifest
        .functions
        .values()
        .map(|function| function.params.len())
        .max();
    let arities = manifest
        .functions
        .values()
        .map(|function| function.params.len() as u8);
    let signatures = signature_indices(manifest).into_iter().enumerate();
    let facts = signatures.map(|(id, signature)| facts(manifest, tables, id, signature));
    let facts = facts.collect::<Result<Vec<_>>>()?;
    let views = manifest
        .functions
        .iter()
        .map(|(name, function)| view(manifest, name, function));
    let kinds = manifest
        .handles
        .values()
        .map(|kind| format_ident!("{}", kind.name.to_uppercase()));
    let kind_ids = 0..manifest.handles.len() as u8;
    let invalid = manifest
        .handles
        .values()
        .map(|kind| format_ident!("{}", kind.invalid));
    let types = manifest
        .types
        .keys()
        .chain(manifest.structs.keys())
        .filter(|name| name.starts_with("cl_"));
    let types = types.filter_map(|name| {
        let (ident, ty) = (format_ident!("{name}"), type_tokens(tables.type_of(name)?));
        Some(quote!(pub const #ident: Type = #ty;))
    });
    let mut by_name: Vec<_> = manifest.functions.keys().zip(0_u16..).collect();
    by_name.sort_by_key(|(name, _)| (name.len(), *name));
    let by_name = by_name.iter().map(|(_, id)| id);
    let (schema, constants) = (schema(tables), constants(manifest));
    let clml = crate::clml::layouts(manifest)?;
    Ok(quote! {
        pub const FUNCTION_COUNT: usize = #count;
        /// The functions with an id below this have that slot in a dispatch table.
        pub const SLOT_COUNT: usize = #slots;
        /// Every export has an id below this.
        pub const EXPORT_LIMIT: usize = #exportable;
        pub const MOST_PARAMETERS: usize = #most;
        pub static ARITIES: [u8; FUNCTION_COUNT] = [#(#arities),*];
        pub static FACTS: [Facts; FUNCTION_COUNT] = [#(#facts),*];
        /// Sorted by the length of the name, and then by the name.
        pub static BY_NAME: [Function; FUNCTION_COUNT] = [#(Function(#by_name)),*];
        pub static INVALID_HANDLE_CODES: &[i32] = &[#(cl::#invalid),*];
        #schema
        pub mod id { use super::Function; #(pub const #names: Function = Function(#ids);)* }
        pub mod kind { use super::Kind; #(pub const #kinds: Kind = Kind(#kind_ids);)* }
        pub mod types { use super::{Class, Type}; #(#types)* }
        pub mod args { use super::Arguments; #(#views)* }
        pub mod cl { #constants }
        pub mod clml { #clml }
    })
}

fn facts(manifest: &Manifest, tables: &Tables, id: usize, signature: u16) -> Result<TokenStream> {
    let (name, function) = manifest.functions.get_index(id).ok_or("no such function")?;
    let parameters = tables.parameters_of(id);
    let mask = |test: &dyn Fn(&Parameter) -> bool| -> u32 {
        parameters
            .iter()
            .enumerate()
            .map(|(index, p)| u32::from(test(p)) << index)
            .sum()
    };
    let index = |position: Option<usize>| {
        Literal::u8_unsuffixed(position.map_or(Parameter::NONE, |p| p as u8))
    };
    let narrow = mask(&|p| p.access == Access::VALUE && p.ty.width == 4);
    let handles = mask(&|p| p.access.is_input() && p.ty.class == Class::HANDLE);
    let lifetimes =
        Parameter::CREATED | Parameter::FOUND | Parameter::RETAINED | Parameter::RELEASED;
    let tracked = mask(&|p| p.has(lifetimes));
    let outputs = mask(&|p| p.access.is_output());
    let counted = mask(&|p| p.access.is_output() && p.partner != Parameter::NONE);
    let since: u8 = function
        .since
        .as_deref()
        .map_or(Ok(0), |since| since.replace('.', "").parse())?;
    let twin = match &function.same_as {
        Some(twin) => manifest
            .functions
            .get_index_of(twin)
            .ok_or(format!("{name}: no function {twin}"))?,
        None => manifest
            .functions
            .values()
            .position(|f| f.same_as.as_ref() == Some(name))
            .unwrap_or(id),
    } as u16;
    let extension = tables.extensions[id].0;
    let dispatch = index(manifest.dispatch_handle(function));
    let dispatches_on_properties = manifest.dispatches_on_properties(function);
    let errcode = index(function.params.iter().position(|p| p.is_errcode()));
    let returns_status = function.returns == "cl_int";
    let position = |c_type: &str| index(function.params.iter().position(|p| p.c_type == c_type));
    let enqueue = if name.starts_with("clEnqueue") {
        let [queue, blocking, waits, event] = [
            "cl_command_queue",
            "cl_bool",
            "const cl_event*",
            "cl_event*",
        ]
        .map(position);
        quote!(Some(Enqueue { queue: #queue, blocking: #blocking, waits: #waits, event: #event }))
    } else {
        quote!(None)
    };
    Ok(quote!(Facts {
        narrow: #narrow, handles: #handles, tracked: #tracked, outputs: #outputs, counted: #counted,
        extension: Name(#extension),
        twin: Function(#twin), signature: #signature, since: #since, dispatch: #dispatch,
        dispatches_on_properties: #dispatches_on_properties, errcode: #errcode,
        returns_status: #returns_status, enqueue: #enqueue,
    }))
}

fn view(manifest: &Manifest, name: &str, function: &Function) -> TokenStream {
    let name = format_ident!("{name}");
    let fields: Vec<_> = function
        .params
        .iter()
        .map(|p| format_ident!("{}", p.name))
        .collect();
    let types: Vec<_> = function
        .params
        .iter()
        .map(|p| rust_type(manifest, &p.c_type))
        .collect();
    let positions = function
        .params
        .iter()
        .map(|p| format_ident!("{}", p.name.to_uppercase()));
    let indices: Vec<_> = (0..fields.len()).collect();
    quote! {
        #[derive(Clone, Copy)]
        pub struct #name { #(pub #fields: #types),* }
        impl #name {
            #(pub const #positions: usize = #indices;)*
            #[inline(always)]
            pub fn of(args: Arguments) -> Self { Self { #(#fields: args.raw(#indices) as #types),* } }
        }
    }
}

/// The trait by which the shim itself calls a driver.
pub fn calls(manifest: &Manifest) -> TokenStream {
    let methods = manifest.functions.iter().map(|(name, function)| {
        let name = format_ident!("{name}");
        let passed = function.params.iter().filter(|p| !p.is_errcode()).map(|p| {
            let (name, ty) = (format_ident!("{}", p.name), rust_type(manifest, &p.c_type));
            quote!(#name: #ty)
        });
        let words = function
            .params
            .iter()
            .map(|p| match format_ident!("{}", p.name) {
                _ if p.is_errcode() => quote!(0),
                name => quote!(#name as u64),
            });
        quote! {
            #[inline(always)]
            unsafe fn #name(&self, #(#passed),*) -> Outcome {
                unsafe { self.call(Arguments::new(id::#name, &[#(#words),*])) }
            }
        }
    });
    quote! {
        /// Every function, without its `errcode_ret`. The caller keeps the function's own contract.
        pub trait Calls {
            unsafe fn call(&self, args: Arguments) -> Outcome;
            #(#methods)*
        }
    }
}

fn type_tokens(
    Type {
        class: Class(class),
        width,
        family,
    }: Type,
) -> TokenStream {
    quote!(Type::new(Class(#class), #width, #family))
}

fn schema(tables: &Tables) -> TokenStream {
    let (text, lists) = (&tables.text, &tables.parameter_lists);
    let functions = tables.functions.iter().map(|function| {
        let (name, result) = (function.name.0, type_tokens(function.result));
        let (first, count) = (function.first, function.count);
        quote!(schema::Function { name: Name(#name), result: #result, first: #first, count: #count })
    });
    let parameters = tables.parameters.iter().map(|parameter| {
        let Parameter {
            flags,
            length,
            partner,
            access: Access(access),
            ..
        } = parameter;
        let (name, label, ty) = (
            parameter.name.0,
            parameter.label.0,
            type_tokens(parameter.ty),
        );
        quote!(schema::Parameter {
            name: Name(#name), label: Name(#label), ty: #ty, access: schema::Access(#access),
            flags: #flags, length: #length, partner: #partner,
        })
    });
    let families = tables.families.values().map(|family| {
        let (name, first, count) = (family.name.0, family.first, family.count);
        quote!(schema::Family { name: Name(#name), first: #first, count: #count })
    });
    let constants = tables.constants.iter().map(|constant| {
        let (value, name, ty) = (constant.value, constant.name.0, type_tokens(constant.ty));
        quote!(schema::Constant { value: #value, name: Name(#name), ty: #ty })
    });
    quote! {
        pub static SCHEMA: Schema = Schema {
            text: #text,
            functions: &[#(#functions),*],
            parameter_lists: &[#(#lists),*],
            parameters: &[#(#parameters),*],
            families: &[#(#families),*],
            constants: &[#(#constants),*],
        };
    }
}

fn constants(manifest: &Manifest) -> TokenStream {
    let mut code = TokenStream::new();
    for (family, constants) in &manifest.constants {
        let ty = match (&**family, manifest.passed_as(family)) {
            ("errors", _) => "i32",
            ("enums", _) => "u32",
            (_, "") => "i64",
            (_, ty) => ty,
        };
        for (name, constant) in constants {
            let (name, ty) = (format_ident!("{name}"), format_ident!("{ty}"));
            let value = Literal::i64_unsuffixed(constant.value());
            code.extend(quote!(pub const #name: #ty = #value;));
        }
    }
    code
}
