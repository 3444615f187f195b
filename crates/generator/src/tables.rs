//! Turns the manifest into the schema's tables.

use clshim_format::schema::{Access, Class, Constant, Family, Function, Name, Parameter, Type};
use indexmap::{IndexMap, IndexSet};

use crate::manifest::{self, Manifest};
use crate::{Result, Target};

pub struct Tables<'a> {
    manifest: &'a Manifest,
    pointer_bytes: u8,
    pub text: String,
    pub functions: Vec<Function>,
    pub parameter_lists: Vec<u16>,
    pub parameters: IndexSet<Parameter>,
    pub families: IndexMap<String, Family>,
    pub constants: Vec<Constant>,
    /// Each function's extension.
    pub extensions: Vec<Name>,
}

impl<'a> Tables<'a> {
    pub fn build(manifest: &'a Manifest, target: &Target) -> Result<Self> {
        let mut tables = Tables {
            manifest,
            pointer_bytes: target.pointer_bytes,
            text: String::new(),
            functions: Vec::new(),
            parameter_lists: Vec::new(),
            parameters: IndexSet::new(),
            families: IndexMap::new(),
            constants: Vec::new(),
            extensions: Vec::new(),
        };
        tables.declare_families()?;
        for (name, function) in &manifest.functions {
            tables
                .add_function(name, function)
                .map_err(|problem| format!("{name}: {problem}"))?;
        }
        for (name, fields) in &manifest.structs {
            let fields = tables.describe_fields(fields)?;
            (tables.families[name].first, tables.families[name].count) = tables.add_list(&fields);
        }
        for (family, constants) in &manifest.constants {
            if tables.families.contains_key(family) {
                tables.add_constants(family, constants)?;
            }
        }
        Ok(tables)
    }

    pub fn parameters_of(&self, id: usize) -> Vec<Parameter> {
        let Function { first, count, .. } = self.functions[id];
        let indices = &self.parameter_lists[first.into()..][..count.into()];
        indices
            .iter()
            .map(|index| self.parameters[usize::from(*index)])
            .collect()
    }

    fn name(&mut self, name: &str) -> Name {
        let start = self.text.find(name).unwrap_or_else(|| {
            self.text += name;
            self.text.len() - name.len()
        });
        Name((start << 8 | name.len()) as u32)
    }

    fn declare_families(&mut self) -> Result<()> {
        let manifest = self.manifest;
        for (c_type, handle) in &manifest.handles {
            let name = self.name(&handle.name);
            self.families.insert(
                c_type.clone(),
                Family {
                    name,
                    ..Family::default()
                },
            );
        }
        if self.families.len() > Family::ERRORS.into() {
            return Err("too many kinds of handle".into());
        }
        let unused = (self.families.len()..Family::ERRORS.into()).map(|kind| kind.to_string());
        let named = manifest
            .types
            .values()
            .filter_map(|description| description.split(' ').nth(2));
        let named = ["errors", "enums"]
            .into_iter()
            .chain(named)
            .map(String::from);
        for name in unused.chain(named).chain(manifest.structs.keys().cloned()) {
            self.families.entry(name).or_default();
        }
        Ok(())
    }

    /// `None` for a type that is opaque to the shim.
    pub fn type_of(&self, c_type: &str) -> Option<Type> {
        let word = self.pointer_bytes;
        let family = |name| self.families.get_index_of(name).map(|index| index as u16);
        if let Some(fields) = self.manifest.structs.get(c_type) {
            return Some(Type::new(
                Class::STRUCT,
                self.lay_out(fields).ok()?.1,
                family(c_type)?,
            ));
        }
        let description = match c_type.trim_start_matches("const ") {
            "void" => return Some(Type::default()),
            "char" => return Some(Type::CHAR),
            "char*" => return Some(Type::new(Class::STRING, word, 0)),
            pointer if pointer.ends_with('*') => return Some(Type::new(Class::ADDRESS, word, 0)),
            _ if self.manifest.handles.contains_key(c_type) => {
                return Some(Type::new(Class::HANDLE, word, family(c_type)?));
            }
            _ => self.manifest.types.get(c_type)?,
        };
        let words: Vec<_> = description.split(' ').collect();
        let width = match words[0] {
            "usize" => word,
            "u64" => 8,
            _ => 4,
        };
        let (class, family) = match words[1..] {
            [] if words[0] == "i32" => (Class::SIGNED, 0),
            [] => (Class::UNSIGNED, 0),
            ["address"] => (Class::ADDRESS, 0),
            ["version"] => (Class::VERSION, 0),
            ["property"] => (Class::PROPERTY, 0),
            ["enum"] => (Class::ENUM, Family::ENUMS),
            ["enum", name] => (Class::ENUM, family(name)?),
            ["flags", name] => (Class::FLAGS, family(name)?),
            _ => return None,
        };
        Some(Type::new(class, width, family))
    }

    fn known_type(&self, c_type: &str) -> Result<Type> {
        Ok(self.type_of(c_type).ok_or(format!(
            "{c_type} is not a type that the manifest describes"
        ))?)
    }

    /// Each field's type and offset, and the structure's size, by C's rules.
    fn lay_out(&self, fields: &[manifest::Parameter]) -> Result<(Vec<(Type, u8)>, u8)> {
        let (mut placed, mut size, mut alignment) = (Vec::new(), 0_u8, 1);
        for field in fields {
            let mut ty = self.known_type(field.word("type").unwrap_or(&field.c_type))?;
            alignment = ty.width.max(alignment);
            size = size.next_multiple_of(ty.width);
            // The only arrays in structures are texts, whose width is then the array's.
            ty.width *= field.word("len").map_or(Ok(1), str::parse::<u8>)?;
            placed.push((ty, size));
            size += ty.width;
        }
        Ok((placed, size.next_multiple_of(alignment)))
    }

    fn describe_fields(&mut self, fields: &[manifest::Parameter]) -> Result<Vec<Parameter>> {
        let (placed, _) = self.lay_out(fields)?;
        let described = fields.iter().zip(placed).map(|(field, (ty, offset))| {
            let access = if ty.class == Class::CHAR {
                Access::ARRAY
            } else {
                Access::VALUE
            };
            Parameter {
                length: offset,
                ..self.described(field, ty, access)
            }
        });
        Ok(described.collect())
    }

    fn described(&mut self, source: &manifest::Parameter, ty: Type, access: Access) -> Parameter {
        let speaks_for_itself = access.is_input()
            && matches!(
                ty.class,
                Class::HANDLE | Class::FLAGS | Class::ENUM | Class::PROPERTY
            )
            && source.c_type != "cl_bool";
        let label = source
            .word("as")
            .unwrap_or(if speaks_for_itself { "" } else { &source.name });
        let flags = [
            (
                source.has("optional") || access.is_output(),
                Parameter::OPTIONAL,
            ),
            (source.has("created"), Parameter::CREATED),
            (source.has("found"), Parameter::FOUND),
            (source.has("retained"), Parameter::RETAINED),
            (source.has("released"), Parameter::RELEASED),
        ];
        Parameter {
            name: self.name(&source.name),
            label: self.name(label),
            ty,
            access,
            flags: flags
                .iter()
                .filter(|(set, _)| *set)
                .map(|(_, flag)| flag)
                .sum(),
            length: Parameter::NONE,
            partner: Parameter::NONE,
        }
    }

    fn access_and_type(&self, source: &manifest::Parameter) -> Result<(Access, Type)> {
        let special = [
            ("argument", Access::KERNEL_ARGUMENT, Type::BYTE),
            ("setting", Access::SETTING, Type::BYTE),
            ("answer", Access::ANSWER, Type::BYTE),
            ("sources", Access::SOURCES, Type::new(Class::SOURCE, 0, 0)),
            (
                "host",
                Access::HOST_POINTER,
                self.known_type("cl_mem_ext_host_ptr")?,
            ),
            ("address", Access::VALUE, self.known_type("void*")?),
        ];
        if let Some((_, access, ty)) = special.into_iter().find(|(word, ..)| source.has(word)) {
            return Ok((access, ty));
        }
        if source.is_errcode() {
            return Ok((Access::STATUS, Type::STATUS));
        }
        let element =
            source
                .pointee()
                .and_then(|pointee| match source.word("type").unwrap_or(pointee) {
                    "void" => source.has("len").then_some(Type::BYTE),
                    "char" => None,
                    element => self.type_of(element),
                });
        Ok(match element {
            Some(ty) if source.c_type.starts_with("const ") || source.has("in") => {
                (Access::ARRAY, ty)
            }
            Some(ty) => (Access::OUT, ty),
            None => (
                Access::VALUE,
                self.known_type(source.word("type").unwrap_or(&source.c_type))?,
            ),
        })
    }

    fn add_function(&mut self, name: &str, function: &manifest::Function) -> Result<()> {
        let index = |name: &str| {
            let position = function
                .position(name)
                .ok_or(format!("there is no parameter {name}"));
            position.map(|index| index as u8)
        };
        let mut parameters = Vec::new();
        for source in &function.params {
            let (access, ty) = self.access_and_type(source)?;
            let mut parameter = self.described(source, ty, access);
            if access != Access::VALUE && ty.class != Class::PROPERTY {
                let length = source.word("len").unwrap_or("1");
                let fixed = length.parse::<u8>().map(|fixed| Parameter::FIXED + fixed);
                parameter.length = fixed.or_else(|_| index(length))?;
            }
            let partners = ["count", "answer", "setting", "sources", "host"];
            if let Some(partner) = partners.iter().find_map(|word| source.word(word)) {
                parameter.partner = index(partner)?;
            }
            parameters.push(parameter);
        }
        for array in parameters.clone() {
            let partner = (array.access == Access::SOURCES).then_some(array.partner);
            let length = (array.access != Access::KERNEL_ARGUMENT).then_some(array.length);
            for implied in [partner, length].into_iter().flatten() {
                if let Some(implied) = parameters.get_mut(usize::from(implied)) {
                    implied.flags |= Parameter::IMPLIED;
                }
            }
        }
        let result = match &*function.returns {
            "cl_int" => Type::STATUS,
            other => self.known_type(other)?,
        };
        let (name, (first, count)) = (self.name(name), self.add_list(&parameters));
        self.functions.push(Function {
            name,
            result,
            first,
            count,
        });
        let extension = self.name(function.extension.as_deref().unwrap_or_default());
        self.extensions.push(extension);
        Ok(())
    }

    fn add_list(&mut self, parameters: &[Parameter]) -> (u16, u16) {
        let list: Vec<u16> = parameters
            .iter()
            .map(|p| self.parameters.insert_full(*p).0 as u16)
            .collect();
        let mut earlier = self.parameter_lists.windows(list.len().max(1));
        let first = earlier
            .position(|window| window == list)
            .unwrap_or_else(|| {
                self.parameter_lists.extend(&list);
                self.parameter_lists.len() - list.len()
            });
        (first as u16, list.len() as u16)
    }

    fn add_constants(
        &mut self,
        family: &str,
        source: &IndexMap<String, manifest::Constant>,
    ) -> Result<()> {
        let are_flags = self
            .manifest
            .types
            .values()
            .any(|ty| ty.ends_with(&format!("flags {family}")));
        let prefix = if are_flags {
            shared_prefix(source.keys())
        } else {
            "CL_"
        };
        let mut constants = IndexMap::new();
        for (name, constant) in source {
            let value = match constant.value() {
                bit if are_flags && bit.count_ones() == 1 => bit.trailing_zeros(),
                ..64 if are_flags => continue,
                value => value as u32,
            };
            let ty = match constant {
                manifest::Constant::Plain(_) => Type::default(),
                manifest::Constant::Typed(_, ty) => match ty.strip_suffix("[]") {
                    Some(element) => Type {
                        width: 0,
                        ..self.known_type(element)?
                    },
                    None => self.known_type(ty)?,
                },
            };
            if !constants.contains_key(&value) {
                let name = name
                    .strip_prefix(prefix)
                    .ok_or(format!("{name} does not start with {prefix}"))?;
                constants.insert(
                    value,
                    Constant {
                        value,
                        name: self.name(name),
                        ty,
                    },
                );
            }
        }
        constants.sort_keys();
        self.families[family].first = self.constants.len() as u16;
        self.families[family].count = constants.len() as u16;
        self.constants.extend(constants.values());
        Ok(())
    }
}

/// The leading words that all the names have, such as `CL_MEM_`.
fn shared_prefix<'a>(names: impl Iterator<Item = &'a String> + Clone) -> &'a str {
    let first = names.clone().next().map_or("", String::as_str);
    let mut prefixes = first.rmatch_indices('_').map(|(end, _)| &first[..=end]);
    prefixes
        .find(|prefix| names.clone().all(|name| name.starts_with(prefix)))
        .unwrap_or_default()
}
