//! The API as plain tables. They hold no pointers, so they cost nothing at load time and can be
//! copied into a recording as they are.

use bytemuck::{Pod, Zeroable};

/// A piece of [`Schema::text`]: 24 bits of offset above 8 bits of length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Name(pub u32);

impl Name {
    #[inline]
    pub const fn range(self) -> std::ops::Range<usize> {
        let start = (self.0 >> 8) as usize;
        start..start + self.length()
    }

    #[inline]
    pub const fn length(self) -> usize {
        (self.0 & 0xff) as usize
    }
}

/// What a value means. The numbers are part of the recording format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Class(pub u8);

impl Class {
    pub const VOID: Class = Class(0);
    pub const UNSIGNED: Class = Class(1);
    pub const SIGNED: Class = Class(2);
    pub const ADDRESS: Class = Class(3);
    /// Its family is the kind of object.
    pub const HANDLE: Class = Class(4);
    pub const ENUM: Class = Class(5);
    pub const FLAGS: Class = Class(6);
    pub const VERSION: Class = Class(7);
    /// A byte of text.
    pub const CHAR: Class = Class(8);
    /// A byte of unknown meaning.
    pub const BYTE: Class = Class(9);
    /// A pointer to text that ends at a zero.
    pub const STRING: Class = Class(10);
    /// Its family lists the fields.
    pub const STRUCT: Class = Class(11);
    /// A key and its value, in a list that ends at a zero key.
    pub const PROPERTY: Class = Class(12);
    /// A program's source: its size, a hash and its first characters.
    pub const SOURCE: Class = Class(13);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Type {
    pub class: Class,
    /// Bytes in the traced program's memory.
    pub width: u8,
    pub family: u16,
}

impl Type {
    pub const CHAR: Type = Type::new(Class::CHAR, 1, 0);
    pub const BYTE: Type = Type::new(Class::BYTE, 1, 0);
    pub const STATUS: Type = Type::new(Class::ENUM, 4, Family::ERRORS);
    pub const ENUM: Type = Type::new(Class::ENUM, 4, Family::ENUMS);

    pub const fn new(class: Class, width: u8, family: u16) -> Type {
        Type {
            class,
            width,
            family,
        }
    }
}

/// How a parameter's value is reached. The numbers are part of the recording format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Access(pub u8);

impl Access {
    /// The argument is the value.
    pub const VALUE: Access = Access(0);
    /// It points at `length` values.
    pub const ARRAY: Access = Access(1);
    /// It points at `length` bytes, which may be a handle.
    pub const KERNEL_ARGUMENT: Access = Access(2);
    /// It points at `length` strings, whose sizes are in the `partner` parameter.
    pub const SOURCES: Access = Access(3);
    /// It points at data that is never read, or at a descriptor if the `partner` flags say so.
    pub const HOST_POINTER: Access = Access(4);
    /// It points at `length` bytes, whose type follows from the `partner` name.
    pub const SETTING: Access = Access(5);
    /// The driver writes up to `length` values, and their count to the `partner` parameter.
    pub const OUT: Access = Access(8);
    /// The driver writes up to `length` bytes, whose type follows from the `partner` name, and
    /// their count to the next parameter.
    pub const ANSWER: Access = Access(9);
    /// `errcode_ret`, which is encoded as the call's status.
    pub const STATUS: Access = Access(10);

    pub const fn is_input(self) -> bool {
        self.0 < Access::OUT.0
    }

    pub const fn is_output(self) -> bool {
        self.0 == Access::OUT.0 || self.0 == Access::ANSWER.0
    }
}

/// A function's parameter, or a structure's field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Parameter {
    pub name: Name,
    /// What a trace line prints before the value. Empty where the value speaks for itself.
    pub label: Name,
    pub ty: Type,
    pub access: Access,
    pub flags: u8,
    /// The index of the parameter that holds the length, or `FIXED` plus the length itself.
    /// For a field, its offset.
    pub length: u8,
    /// The index of a related parameter (see [`Access`]), or `NONE`.
    pub partner: u8,
}

impl Parameter {
    pub const NONE: u8 = 0xff;
    pub const FIXED: u8 = 0x80;

    /// Left out of a trace line when it is zero or null.
    pub const OPTIONAL: u8 = 1;
    /// A length, which a trace line shows only when the call failed.
    pub const IMPLIED: u8 = 2;
    /// The call creates the objects that it writes here.
    pub const CREATED: u8 = 4;
    /// The call lists existing platforms or devices here.
    pub const FOUND: u8 = 8;
    pub const RETAINED: u8 = 16;
    pub const RELEASED: u8 = 32;

    pub const fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Function {
    pub name: Name,
    pub result: Type,
    /// A range of [`Schema::parameter_lists`].
    pub first: u16,
    pub count: u16,
}

/// A kind of object, a set of constants or a structure.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Family {
    pub name: Name,
    /// A range of [`Schema::constants`] in rising order or, for a structure, of
    /// [`Schema::parameter_lists`].
    pub first: u16,
    pub count: u16,
}

impl Family {
    /// The families before this one are the kinds of object.
    pub const ERRORS: u16 = 32;
    /// The constants whose numbers are unique in the whole API.
    pub const ENUMS: u16 = 33;
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Constant {
    /// Of a flag: the bit's position or, from 64 up, the whole value.
    pub value: u32,
    /// Without `CL_` or, for a flag, without its family's prefix.
    pub name: Name,
    /// What a query of this name answers, or a property of this name holds.
    /// A width of 0 marks a property that holds a list, which ends at a zero.
    pub ty: Type,
}

#[derive(Clone, Copy, Default)]
pub struct Schema<'a> {
    pub text: &'a str,
    pub functions: &'a [Function],
    /// Indices of `parameters`, which many functions share.
    pub parameter_lists: &'a [u16],
    pub parameters: &'a [Parameter],
    pub families: &'a [Family],
    pub constants: &'a [Constant],
}

#[inline]
fn range<T>(items: &[T], first: u16, count: u16) -> &[T] {
    let first = usize::from(first);
    items
        .get(first..first + usize::from(count))
        .unwrap_or_default()
}

/// A schema may come from a damaged file, so a bad index gives an empty answer.
impl<'a> Schema<'a> {
    /// No function has more parameters, and no structure more fields.
    pub const MOST_LISTED: u16 = 64;

    #[inline]
    pub fn name(&self, name: Name) -> &'a str {
        self.text.get(name.range()).unwrap_or_default()
    }

    #[inline]
    pub fn function(&self, index: u16) -> Function {
        self.functions
            .get(usize::from(index))
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    pub fn family(&self, index: u16) -> Family {
        self.families
            .get(usize::from(index))
            .copied()
            .unwrap_or_default()
    }

    #[inline]
    pub fn parameters_of(&self, function: u16) -> Parameters<'a> {
        let function = self.function(function);
        self.listed(function.first, function.count)
    }

    pub fn fields_of(&self, structure: Type) -> Parameters<'a> {
        let family = self.family(structure.family);
        self.listed(family.first, family.count.min(Self::MOST_LISTED))
    }

    #[inline]
    fn listed(&self, first: u16, count: u16) -> Parameters<'a> {
        Parameters {
            indices: range(self.parameter_lists, first, count).iter(),
            parameters: self.parameters,
        }
    }

    pub fn constants_of(&self, family: u16) -> &'a [Constant] {
        let family = self.family(family);
        range(self.constants, family.first, family.count)
    }

    pub fn constant(&self, family: u16, value: u32) -> Option<&'a Constant> {
        let constants = self.constants_of(family);
        let index = constants.binary_search_by_key(&value, |constant| constant.value);
        constants.get(index.ok()?)
    }
}

#[derive(Clone)]
pub struct Parameters<'a> {
    indices: std::slice::Iter<'a, u16>,
    parameters: &'a [Parameter],
}

impl<'a> Iterator for Parameters<'a> {
    type Item = &'a Parameter;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a Parameter> {
        self.parameters.get(usize::from(*self.indices.next()?))
    }

    #[inline(always)]
    fn nth(&mut self, index: usize) -> Option<&'a Parameter> {
        self.parameters.get(usize::from(*self.indices.nth(index)?))
    }
}
