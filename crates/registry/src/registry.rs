//! Reads the parts of Khronos's cl.xml that the manifest repeats.

use std::collections::BTreeMap;

use clshim_generator::Result;
use roxmltree::{Document, Node};

/// A function, a parameter or a field. The type is spelled as in the manifest.
pub struct Declaration {
    pub c_type: String,
    pub name: String,
}

pub struct Command {
    pub returns: String,
    pub parameters: Vec<Declaration>,
    /// The OpenCL versions and extensions that require it.
    pub homes: Vec<String>,
}

#[derive(Default)]
pub struct Registry {
    pub commands: BTreeMap<String, Command>,
    /// Those whose value is an integer, without the limits of C's types.
    pub constants: BTreeMap<String, i64>,
    pub structs: BTreeMap<String, Vec<Declaration>>,
    typedefs: BTreeMap<String, String>,
}

impl Registry {
    pub fn parse(text: &str) -> Result<Registry> {
        let document = Document::parse(text)?;
        let root = document.root_element();
        let mut registry = Registry::default();
        for node in children(root, "commands").flat_map(|it| children(it, "command")) {
            let function = children(node, "proto").find_map(declaration);
            let function = function.ok_or("a <command> has no <proto> with a <name>")?;
            let command = Command {
                returns: function.c_type,
                parameters: children(node, "param").filter_map(declaration).collect(),
                homes: Vec::new(),
            };
            registry.commands.insert(function.name, command);
        }
        if registry.commands.is_empty() {
            return Err("it has no <commands>, so it is not an OpenCL registry".into());
        }
        for node in root.descendants().filter(|it| it.has_tag_name("command")) {
            let name = node.attribute("name").unwrap_or_default();
            let home = node.parent().and_then(|require| require.parent());
            let home = home.and_then(|it| it.attribute("number").or(it.attribute("name")));
            if let (Some(command), Some(home)) = (registry.commands.get_mut(name), home) {
                command.homes.push(home.into());
            }
        }
        let groups = children(root, "enums").filter(|it| it.attribute("name") != Some("Constants"));
        let constants = groups.flat_map(|it| children(it, "enum"));
        registry.constants = constants.filter_map(constant).collect();
        for node in children(root, "types").flat_map(|it| children(it, "type")) {
            if let (Some("struct"), Some(name)) =
                (node.attribute("category"), node.attribute("name"))
            {
                let fields = children(node, "member").filter_map(field);
                registry.structs.insert(name.into(), fields.collect());
            } else if let Some(Declaration { c_type, name }) = declaration(node) {
                let base = c_type.trim_start_matches("typedef ");
                registry.typedefs.insert(name, base.into());
            }
        }
        Ok(registry)
    }

    /// The Rust type that carries a C type, as in the manifest's `[types]`. `None` if the registry doesn't say.
    pub fn passed_as(&self, c_type: &str) -> Option<&'static str> {
        let bases = std::iter::successors(Some(c_type), |it| {
            self.typedefs.get(*it).map(String::as_str)
        });
        // The limit ends a circle of definitions.
        bases
            .take(self.typedefs.len() + 1)
            .find_map(|base| match base {
                "int" | "int32_t" => Some("i32"),
                "unsigned int" | "uint32_t" => Some("u32"),
                "uint64_t" => Some("u64"),
                "size_t" | "intptr_t" => Some("usize"),
                _ => base.ends_with('*').then_some("usize"),
            })
    }
}

fn children<'a, 'x>(node: Node<'a, 'x>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |it| it.has_tag_name(tag))
}

fn declaration(node: Node) -> Option<Declaration> {
    let name = children(node, "name").next()?;
    let pieces = node.children().take_while(|it| *it != name);
    let before: String = pieces.filter_map(|it| it.text()).collect();
    let words: Vec<_> = before.split_whitespace().collect();
    let mut c_type = words.join(" ").replace(" *", "*");
    if c_type.contains('(') {
        c_type = "callback".into();
    } else if node.has_tag_name("param") && name.tail().is_some_and(|it| it.starts_with('[')) {
        c_type.push('*');
    }
    let name = name.text()?.into();
    Some(Declaration { c_type, name })
}

/// A union is there as plain C. Its first member stands for it.
fn field(node: Node) -> Option<Declaration> {
    declaration(node).or_else(|| {
        let first = node.text()?.strip_prefix("union {")?.split(';').next()?;
        let (c_type, name) = first.trim().rsplit_once(' ')?;
        let (c_type, name) = (c_type.into(), name.into());
        Some(Declaration { c_type, name })
    })
}

fn constant(node: Node) -> Option<(String, i64)> {
    let value = match (node.attribute("bitpos"), node.attribute("value")) {
        (Some(bit), _) => 1_i64.checked_shl(bit.parse().ok()?)?,
        (_, value) => match value?.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok()?.cast_signed(),
            None => value?.parse().ok()?,
        },
    };
    Some((node.attribute("name")?.into(), value))
}
