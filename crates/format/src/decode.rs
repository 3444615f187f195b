//! Reads what the encoder wrote. Damaged bytes give `None`, never a panic.

use crate::Schema;
use crate::encode::head;
use crate::schema::{Access, Class, Parameter, Parameters, Type};

/// An object, as the shim numbered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    /// Its family in the schema.
    pub kind: u8,
    /// Counted from 1 within the kind, and never reused.
    pub number: u64,
    /// A kernel's name, a tensor's shape or an operator's kind. 0 if it has none.
    pub label: u32,
}

#[derive(Clone)]
pub enum Value<'a> {
    Null,
    /// A pointer that was not followed, or a handle that the shim never saw created.
    Address(u64),
    /// Signed numbers are sign-extended.
    Number(Type, u64),
    Handle(Handle),
    /// The first bytes of `total`.
    Text {
        bytes: &'a [u8],
        total: u64,
    },
    Bytes {
        bytes: &'a [u8],
        total: u64,
    },
    List(List<'a>),
    Struct(Fields<'a>),
    Property {
        key: u32,
        values: List<'a>,
    },
    Source {
        hash: u64,
        bytes: &'a [u8],
        total: u64,
    },
}

impl Value<'_> {
    pub fn is_zero(&self) -> bool {
        matches!(self, Value::Null | Value::Number(_, 0))
    }

    /// Whether a trace leaves it out. Lengths matter only if something went wrong.
    #[inline(always)]
    pub fn is_noise(&self, parameter: &Parameter, with_lengths: bool) -> bool {
        match parameter.has(Parameter::IMPLIED) {
            true => !with_lengths || self.is_zero(),
            false => parameter.has(Parameter::OPTIONAL) && self.is_zero(),
        }
    }

    /// The item instead of its list, where the parameter usually points at just one.
    #[inline(always)]
    pub fn plain(self, parameter: &Parameter) -> Self {
        let is_single = parameter.length == Parameter::FIXED + 1
            || matches!(parameter.access, Access::ANSWER | Access::SETTING)
            || matches!(parameter.access, Access::SOURCES | Access::HOST_POINTER);
        match &self {
            Value::List(list) if is_single && list.total == 1 => {
                list.clone().next().unwrap_or(self)
            }
            _ => self,
        }
    }
}

#[derive(Clone)]
pub struct List<'a> {
    decoder: Decoder<'a>,
    ty: Type,
    /// The items not yet taken.
    pub shown: u32,
    /// The items that the program passed.
    pub total: u64,
}

impl<'a> Iterator for List<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        self.shown = self.shown.checked_sub(1)?;
        self.decoder.value(self.ty)
    }
}

/// A call's inputs or outputs, or a structure's fields.
#[derive(Clone)]
pub struct Fields<'a> {
    decoder: Decoder<'a>,
    parameters: Parameters<'a>,
    outputs: bool,
}

impl<'a> Iterator for Fields<'a> {
    type Item = (&'a Parameter, Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let parameter = self.next_parameter()?;
        Some((parameter, self.value_of(parameter)?))
    }
}

/// The two halves of `next`, for the renderer, which is quicker if no value has to be moved.
impl<'a> Fields<'a> {
    #[inline(always)]
    pub(crate) fn next_parameter(&mut self) -> Option<&'a Parameter> {
        match self.outputs {
            true => self.parameters.find(|it| it.access.is_output()),
            false => self.parameters.find(|it| it.access.is_input()),
        }
    }

    #[inline(always)]
    pub(crate) fn value_of(&mut self, parameter: &Parameter) -> Option<Value<'a>> {
        match parameter.access {
            Access::VALUE => self.decoder.value(parameter.ty),
            _ => self.decoder.pointer(parameter.ty),
        }
    }

    /// Passes over the parameter's value if that is zero or null.
    #[inline(always)]
    pub(crate) fn skip_zero(&mut self, parameter: &Parameter) -> bool {
        let is_struct = parameter.access == Access::VALUE && parameter.ty.class == Class::STRUCT;
        let is_zero = self.decoder.bytes.first() == Some(&0) && !is_struct;
        is_zero && self.decoder.byte().is_some()
    }
}

/// How a call ended.
pub struct Exit<'a> {
    /// What the program got.
    pub status: i32,
    /// What the driver gave, before any rewriting.
    pub driver_status: i32,
    /// The handle or pointer that the function returned.
    pub result: Option<Value<'a>>,
    /// Empty if the call failed.
    pub outputs: Fields<'a>,
}

#[derive(Clone)]
pub struct Decoder<'a> {
    schema: &'a Schema<'a>,
    bytes: &'a [u8],
    depth: u8,
}

impl<'a> Decoder<'a> {
    /// Real values nest less deeply; a damaged schema could nest for ever.
    const MAX_DEPTH: u8 = 4;

    #[inline]
    pub fn new(schema: &'a Schema<'a>, bytes: &'a [u8]) -> Self {
        Decoder {
            schema,
            bytes,
            depth: 0,
        }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline]
    pub fn inputs(self, function: u16) -> Fields<'a> {
        let parameters = self.schema.parameters_of(function);
        Fields {
            decoder: self,
            parameters,
            outputs: false,
        }
    }

    #[inline]
    pub fn exit(mut self, function: u16) -> Option<Exit<'a>> {
        let packed = self.signed()?;
        let status = (packed >> 1) as i32;
        let driver_status = if packed & 1 == 0 {
            status
        } else {
            self.signed()? as i32
        };
        let result = match self.schema.function(function).result {
            ty if ty.class == Class::VOID || ty == Type::STATUS => None,
            ty => Some(self.value(ty)?),
        };
        let outputs = Fields {
            outputs: true,
            ..self.inputs(function)
        };
        Some(Exit {
            status,
            driver_status,
            result,
            outputs,
        })
    }

    #[inline]
    fn byte(&mut self) -> Option<u8> {
        self.bytes.split_off_first().copied()
    }

    #[inline]
    pub fn unsigned(&mut self) -> Option<u64> {
        match self.byte()? {
            byte @ ..0x80 => Some(byte.into()),
            first => self.long_number(first),
        }
    }

    #[inline(never)]
    fn long_number(&mut self, mut byte: u8) -> Option<u64> {
        let mut value = u64::from(byte & 0x7f);
        let mut shift = 0;
        while byte >= 0x80 {
            byte = self.byte()?;
            shift += 7;
            value |= u64::from(byte & 0x7f).checked_shl(shift)?;
        }
        Some(value)
    }

    #[inline]
    pub fn signed(&mut self) -> Option<i64> {
        let value = self.unsigned()?;
        Some((value >> 1) as i64 ^ -((value & 1) as i64))
    }

    #[inline]
    pub fn handle(&mut self) -> Option<Value<'a>> {
        Some(match self.unsigned()? {
            head::NULL => Value::Null,
            head::ADDRESS => Value::Address(self.unsigned()?),
            packed => Value::Handle(Handle {
                kind: (packed >> 1) as u8 & 31,
                number: packed >> 6,
                label: if packed & 1 == 0 {
                    0
                } else {
                    self.unsigned()? as u32
                },
            }),
        })
    }

    #[inline]
    fn value(&mut self, ty: Type) -> Option<Value<'a>> {
        match ty.class {
            Class::HANDLE | Class::ADDRESS => self.handle(),
            Class::SIGNED => Some(Value::Number(ty, self.signed()? as u64)),
            Class::STRING | Class::STRUCT | Class::PROPERTY | Class::SOURCE => self.compound(ty),
            _ => Some(Value::Number(ty, self.unsigned()?)),
        }
    }

    fn compound(&mut self, ty: Type) -> Option<Value<'a>> {
        if self.depth == Self::MAX_DEPTH {
            return None;
        }
        let mut inner = Decoder {
            depth: self.depth + 1,
            ..*self
        };
        let value = match ty.class {
            Class::STRUCT => {
                let parameters = self.schema.fields_of(ty);
                let fields = Fields {
                    decoder: inner,
                    parameters,
                    outputs: false,
                };
                let mut skipped = fields.clone();
                skipped.by_ref().last()?;
                inner = skipped.decoder;
                Value::Struct(fields)
            }
            Class::PROPERTY => match (inner.unsigned()? as u32, inner.pointer(ty)?) {
                (key, Value::List(values)) => Value::Property { key, values },
                _ => return None,
            },
            Class::SOURCE => match (inner.unsigned()?, inner.pointer(Type::CHAR)?) {
                (hash, Value::Text { bytes, total }) => Value::Source { hash, bytes, total },
                _ => return None,
            },
            _ => inner.pointer(Type::CHAR)?,
        };
        self.bytes = inner.bytes;
        Some(value)
    }

    fn pointer(&mut self, mut ty: Type) -> Option<Value<'a>> {
        let mut first = self.unsigned()?;
        if first == head::TYPED {
            ty = Type::new(Class(self.byte()?), self.byte()?, self.unsigned()? as u16);
            first = self.unsigned()?;
        }
        let shown = match first {
            head::NULL => return Some(Value::Null),
            head::ADDRESS => return Some(Value::Address(self.unsigned()?)),
            head::HANDLE => return self.handle(),
            _ => u32::try_from(first.checked_sub(head::LIST)? / 2).ok()?,
        };
        let total = if first & 1 == 0 {
            shown.into()
        } else {
            self.unsigned()?
        };
        if let Class::CHAR | Class::BYTE = ty.class {
            let bytes = self.bytes.split_off(..shown as usize)?;
            return Some(match ty.class {
                Class::CHAR => Value::Text { bytes, total },
                _ => Value::Bytes { bytes, total },
            });
        }
        if shown as usize > self.bytes.len() {
            return None;
        }
        let list = List {
            decoder: self.clone(),
            ty,
            shown,
            total,
        };
        for _ in 0..shown {
            match ty.class {
                Class::UNSIGNED => _ = self.unsigned()?,
                _ => _ = self.value(ty)?,
            }
        }
        Some(Value::List(list))
    }
}
