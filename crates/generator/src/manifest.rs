//! Reads `cl_exports.toml`, whose syntax docs/manifest.md describes.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// Each known version of cl_qcom_ml_ops, oldest first, and its column of `clml_slots`.
    #[serde(default)]
    pub clml_versions: IndexMap<String, String>,
    pub handles: IndexMap<String, Handle>,
    pub types: IndexMap<String, String>,
    pub structs: IndexMap<String, Vec<Parameter>>,
    /// A function's position is its id: those with a slot in slot order, then the other exports,
    /// of which those of CLML's tables come last, then the rest.
    pub functions: IndexMap<String, Function>,
    pub constants: IndexMap<String, IndexMap<String, Constant>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Handle {
    pub name: String,
    pub invalid: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Function {
    pub since: Option<String>,
    pub extension: Option<String>,
    pub slot: Option<usize>,
    /// Its place in each of CLML's tables that has it.
    #[serde(default)]
    pub clml_slots: IndexMap<String, u8>,
    /// A symbol version, or `unversioned`.
    pub export: Option<String>,
    pub served_by: Option<Server>,
    pub same_as: Option<String>,
    /// Whether it is cdecl where the rest of the API is stdcall.
    #[serde(default)]
    pub cdecl: bool,
    #[serde(default = "status_type")]
    pub returns: String,
    pub params: Vec<Parameter>,
}

fn status_type() -> String {
    "cl_int".into()
}

/// The part of the shim that answers a function which no driver does.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Server {
    Loader,
    Layer,
    Clml,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Constant {
    Plain(i64),
    Typed(i64, String),
}

impl Constant {
    pub fn value(&self) -> i64 {
        let (Constant::Plain(value) | Constant::Typed(value, _)) = self;
        *value
    }
}

/// `C_TYPE NAME`, then after a colon any words such as `optional` or `len=count`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Parameter {
    pub c_type: String,
    pub name: String,
    words: IndexMap<String, String>,
}

const WORDS: &str = "address answer argument as count created dispatch found host in len optional \
                     released retained setting sources type";

impl TryFrom<String> for Parameter {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let (declaration, annotations) = text.split_once(':').unwrap_or((&text, ""));
        let (c_type, name) = declaration
            .trim()
            .rsplit_once(' ')
            .ok_or(format!("{text:?} needs a type and a name"))?;
        let mut words = IndexMap::new();
        for annotation in annotations.split_whitespace() {
            let (word, value) = annotation.split_once('=').unwrap_or((annotation, ""));
            if !WORDS.split(' ').any(|known| known == word) {
                return Err(format!("{word:?} in {text:?} is none of: {WORDS}"));
            }
            words.insert(word.to_owned(), value.to_owned());
        }
        Ok(Parameter {
            c_type: c_type.into(),
            name: name.into(),
            words,
        })
    }
}

impl Parameter {
    pub fn word(&self, word: &str) -> Option<&str> {
        self.words.get(word).map(String::as_str)
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.contains_key(word)
    }

    pub fn pointee(&self) -> Option<&str> {
        self.c_type.trim_start_matches("const ").strip_suffix('*')
    }

    pub fn is_errcode(&self) -> bool {
        self.name == "errcode_ret"
    }
}

impl Function {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.params
            .iter()
            .position(|parameter| parameter.name == name)
    }

    pub fn is_in_clml_table(&self) -> bool {
        !self.clml_slots.is_empty()
    }

    pub fn symbol_version(&self) -> Option<&str> {
        self.export
            .as_deref()
            .filter(|version| *version != "unversioned")
    }
}

impl Manifest {
    pub fn parse(text: &str) -> Result<Manifest> {
        let mut manifest: Manifest = toml::from_str(text)?;
        let place = |function: &Function| {
            (
                function.slot.unwrap_or(usize::MAX),
                function.export.is_none(),
                function.is_in_clml_table(),
            )
        };
        manifest
            .functions
            .sort_by(|_, left, _, right| place(left).cmp(&place(right)));
        for (id, (name, function)) in manifest.functions.iter().enumerate() {
            if function.slot.is_some_and(|slot| slot != id) {
                return Err(
                    format!("{name}: slot {id} is missing, or a slot is used twice").into(),
                );
            }
            for c_type in function
                .params
                .iter()
                .map(|p| &p.c_type)
                .chain([&function.returns])
            {
                if manifest.passed_as(c_type).is_empty() {
                    return Err(format!("{name}: {c_type} is not in [types] or [handles]").into());
                }
            }
        }
        crate::clml::check(&manifest)?;
        Ok(manifest)
    }

    /// The Rust type that carries a C type: `usize`, `u32`, `i32`, `u64` or `()`.
    pub fn passed_as(&self, c_type: &str) -> &str {
        match self.types.get(c_type) {
            Some(description) => description.split(' ').next().unwrap_or_default(),
            None if c_type.ends_with('*') || self.handles.contains_key(c_type) => "usize",
            None if c_type == "void" => "()",
            None => "",
        }
    }

    /// The parameter that holds the handle, or list of handles, which picks the driver.
    pub fn dispatch_handle(&self, function: &Function) -> Option<usize> {
        let is_handle = |c_type: &str| self.handles.contains_key(c_type);
        let marked = function.params.iter().position(|parameter| {
            parameter.has("dispatch") && is_handle(parameter.pointee().unwrap_or(&parameter.c_type))
        });
        let first = function
            .params
            .first()
            .filter(|first| is_handle(&first.c_type));
        marked
            .or(first.map(|_| 0))
            .filter(|_| function.served_by.is_none())
    }

    /// Whether `CL_CONTEXT_PLATFORM` in the first parameter picks the driver.
    pub fn dispatches_on_properties(&self, function: &Function) -> bool {
        let first = function.params.first();
        first.is_some_and(|first| first.has("dispatch") && first.name == "properties")
    }

    pub fn slot_count(&self) -> usize {
        self.functions
            .values()
            .filter(|function| function.slot.is_some())
            .count()
    }

    pub fn clml_functions(&self) -> impl Iterator<Item = (&String, &Function)> {
        self.functions
            .iter()
            .filter(|(_, function)| function.is_in_clml_table())
    }

    pub fn exports(&self) -> impl Iterator<Item = (&String, &Function)> {
        self.functions
            .iter()
            .filter(|(_, function)| function.export.is_some())
    }
}
