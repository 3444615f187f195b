//! Prints calls as the lines of a trace. It avoids `fmt`, which would double a trace's cost.

use crate::schema::{Class, Family, Name, Parameter, Type};
use crate::{Decoder, Exit, Fields, Handle, List, Schema, Value};

/// Gives the text of a [`Handle::label`].
pub trait Labels {
    fn label(&self, id: u32) -> &[u8];
}

/// One call, as it was captured.
#[derive(Clone, Copy)]
pub struct CallLine<'a> {
    /// Set where lines of several processes meet.
    pub process: Option<u32>,
    pub thread: u32,
    pub function: u16,
    /// Nanoseconds since the first call.
    pub start: u64,
    pub duration: u64,
    pub inputs: &'a [u8],
    /// `None` if the call never returned.
    pub exit: Option<&'a [u8]>,
}

/// Appends text, which is always valid UTF-8 without control characters, to `out`.
pub struct Renderer<'a> {
    pub schema: &'a Schema<'a>,
    pub labels: &'a dyn Labels,
    pub out: &'a mut Vec<u8>,
}

const HEX: &[u8; 16] = b"0123456789abcdef";

/// Appends a program's text so that it stays on one line and can't steer a terminal.
pub fn write_escaped(out: &mut Vec<u8>, bytes: &[u8]) {
    if bytes
        .iter()
        .all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'))
    {
        return out.extend_from_slice(bytes);
    }
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut buffer = [0; 4];
            let encoded = character.encode_utf8(&mut buffer).as_bytes();
            let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            match character.is_control() || reorders || matches!(character, '"' | '\\') {
                true => encoded.escape_ascii().for_each(|byte| out.push(byte)),
                false => out.extend_from_slice(encoded),
            }
        }
        chunk
            .invalid()
            .escape_ascii()
            .for_each(|byte| out.push(byte));
    }
}

impl Renderer<'_> {
    /// A whole line of a trace, with its newline.
    pub fn line(&mut self, call: &CallLine) {
        let microseconds = call.start / 1000;
        self.decimal(microseconds / 1_000_000);
        // The leading 1 keeps the zeros, and its place becomes the point.
        let point = self.out.len();
        self.decimal(1_000_000 + microseconds % 1_000_000);
        self.out[point] = b'.';
        if let Some(process) = call.process {
            self.text(" p");
            self.decimal(process.into());
        }
        self.text(" t");
        self.decimal(call.thread.into());
        self.text(" ");
        let exit = call
            .exit
            .and_then(|exit| Decoder::new(self.schema, exit).exit(call.function));
        let succeeded = exit.as_ref().is_some_and(|exit| exit.driver_status == 0);
        self.call(call.function, call.inputs, !succeeded);
        match exit {
            Some(exit) => {
                self.text(" = ");
                self.exit(call.function, exit);
                self.text("  ");
                self.duration(call.duration);
            }
            None => self.text(" = <unfinished>"),
        }
        self.text("\n");
    }

    /// `name(arguments)`. Lengths are noise unless something went wrong.
    pub fn call(&mut self, function: u16, inputs: &[u8], with_lengths: bool) {
        self.name(self.schema.function(function).name);
        self.text("(");
        self.fields(
            Decoder::new(self.schema, inputs).inputs(function),
            false,
            with_lengths,
        );
        self.text(")");
    }

    fn exit(&mut self, function: u16, exit: Exit) {
        match &exit.result {
            Some(result) if exit.status == 0 => self.value(result),
            None if self.schema.function(function).result.class == Class::VOID => self.text("void"),
            _ => self.status(exit.status),
        }
        if exit.driver_status != exit.status {
            self.text(" (driver: ");
            self.status(exit.driver_status);
            self.text(")");
        }
        // A link that fails still returns a program, which holds the log.
        if let (Some(result @ Value::Handle(_)), true) = (&exit.result, exit.status != 0) {
            self.text(", ");
            self.value(result);
        }
        self.fields(exit.outputs, true, false);
    }

    fn fields(&mut self, mut fields: Fields, mut separate: bool, with_lengths: bool) {
        while let Some(parameter) = fields.next_parameter() {
            if parameter.has(Parameter::IMPLIED | Parameter::OPTIONAL)
                && fields.skip_zero(parameter)
            {
                continue;
            }
            let Some(value) = &fields.value_of(parameter) else {
                return;
            };
            if value.is_noise(parameter, with_lengths) {
                continue;
            }
            if separate {
                self.text(", ");
            }
            separate = true;
            if parameter.label.0 != 0 {
                self.name(parameter.label);
                self.text("=");
            }
            match value {
                Value::List(_) => self.value(&value.clone().plain(parameter)),
                _ => self.value(value),
            }
        }
    }

    fn one_or_many(&mut self, list: List) {
        match list.clone().next() {
            Some(value) if list.total == 1 => self.value(&value),
            _ => self.list(list),
        }
    }

    fn list(&mut self, list: List) {
        let missing = list.total.saturating_sub(list.shown.into());
        self.text("[");
        for (index, item) in list.enumerate() {
            if index > 0 {
                self.text(", ");
            }
            self.value(&item);
        }
        if missing > 0 {
            self.text(", ... ");
            self.decimal(missing);
            self.text(" more");
        }
        self.text("]");
    }

    pub fn value(&mut self, value: &Value) {
        match *value {
            Value::Null => self.text("NULL"),
            Value::Address(address) => self.hex(address),
            Value::Number(ty, number) => self.number(ty, number),
            Value::Handle(handle) => self.handle(handle),
            Value::Text { bytes, total } | Value::Source { bytes, total, .. } => {
                self.quoted(bytes);
                self.cut_from(bytes, total);
            }
            Value::Bytes { bytes, total } => self.bytes(bytes, total),
            Value::List(ref list) => self.list(list.clone()),
            Value::Struct(ref fields) => {
                self.text("{");
                self.fields(fields.clone(), false, false);
                self.text("}");
            }
            Value::Property { key, ref values } => {
                self.number(Type::ENUM, key.into());
                self.text("=");
                self.one_or_many(values.clone());
            }
        }
    }

    pub fn handle(&mut self, handle: Handle) {
        self.name(self.schema.family(handle.kind.into()).name);
        self.text("#");
        self.decimal(handle.number);
        if handle.label != 0 {
            self.text(" ");
            self.quoted(self.labels.label(handle.label));
        }
    }

    pub fn status(&mut self, status: i32) {
        match status {
            0 => self.text("CL_SUCCESS"),
            _ => self.number(Type::STATUS, u64::from(status as u32)),
        }
    }

    pub fn number(&mut self, ty: Type, number: u64) {
        match ty.class {
            Class::SIGNED => self.signed(number as i64),
            Class::ENUM => self.constant(ty.family, number),
            Class::FLAGS => self.flags(ty.family, number),
            Class::VERSION => {
                self.decimal(number >> 22);
                for part in [number >> 12 & 0x3ff, number & 0xfff] {
                    self.text(".");
                    self.decimal(part);
                }
            }
            _ => self.decimal(number),
        }
    }

    fn constant(&mut self, family: u16, number: u64) {
        let narrow = u32::try_from(number).ok();
        match narrow.and_then(|narrow| self.schema.constant(family, narrow)) {
            Some(constant) => {
                self.text("CL_");
                self.name(constant.name);
            }
            None if family == Family::ENUMS || narrow.is_none() => self.hex(number),
            // An event's status may be an error code.
            None if family != Family::ERRORS && (number as i32) < 0 => self.status(number as i32),
            None => self.signed((number as i32).into()),
        }
    }

    fn flags(&mut self, family: u16, flags: u64) {
        let mut rest = flags;
        let constants = self.schema.constants_of(family);
        if let Some(whole) = constants
            .last()
            .filter(|c| c.value >= 64 && flags == c.value.into())
        {
            return self.name(whole.name);
        }
        for constant in constants {
            let bit = 1_u64.checked_shl(constant.value).unwrap_or(0);
            if rest & bit != 0 {
                rest &= !bit;
                self.name(constant.name);
                if rest == 0 {
                    return;
                }
                self.text("|");
            }
        }
        if flags == 0 {
            self.text("0")
        } else {
            self.hex(rest)
        }
    }

    /// As a number where they could be one, since most kernel arguments are.
    fn bytes(&mut self, bytes: &[u8], total: u64) {
        if matches!(total, 1 | 2 | 4 | 8) && bytes.len() as u64 == total {
            let number = bytes
                .iter()
                .rev()
                .fold(0, |sum, byte| sum << 8 | u64::from(*byte));
            return if number < 1 << 24 {
                self.decimal(number)
            } else {
                self.hex(number)
            };
        }
        self.text("<");
        for (index, byte) in bytes.iter().enumerate() {
            if index > 0 && index % 4 == 0 {
                self.text(" ");
            }
            self.out
                .extend([HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]]);
        }
        self.text(">");
        self.cut_from(bytes, total);
    }

    fn cut_from(&mut self, shown: &[u8], total: u64) {
        if total > shown.len() as u64 {
            self.text("... ");
            self.decimal(total);
            self.text(" bytes");
        }
    }

    #[inline(never)]
    fn quoted(&mut self, bytes: &[u8]) {
        self.text("\"");
        write_escaped(self.out, bytes);
        self.text("\"");
    }

    pub fn duration(&mut self, nanoseconds: u64) {
        let (tenths, unit) = match nanoseconds {
            ..999_950 => ((nanoseconds + 50) / 100, "us"),
            999_950..999_950_000 => ((nanoseconds + 50_000) / 100_000, "ms"),
            _ => (nanoseconds / 100_000_000, "s"),
        };
        self.decimal(tenths / 10);
        self.out.extend([b'.', b'0' + (tenths % 10) as u8]);
        self.text(unit);
    }

    #[inline(always)]
    fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[inline(never)]
    fn name(&mut self, name: Name) {
        let bytes = self.schema.text.as_bytes().get(name.range());
        self.out.extend_from_slice(bytes.unwrap_or_default());
    }

    #[inline(never)]
    fn decimal(&mut self, number: u64) {
        match number {
            ..10 => self.out.push(b'0' + number as u8),
            10..100 => self
                .out
                .extend([number / 10, number % 10].map(|digit| b'0' + digit as u8)),
            _ => self.text(itoa::Buffer::new().format(number)),
        }
    }

    fn signed(&mut self, number: i64) {
        if number < 0 {
            self.text("-");
        }
        self.decimal(number.unsigned_abs());
    }

    #[inline(never)]
    fn hex(&mut self, number: u64) {
        self.text("0x");
        let digits = (number | 1).ilog2() / 4 + 1;
        for digit in (0..digits).rev() {
            self.out.push(HEX[(number >> (4 * digit)) as usize & 15]);
        }
    }
}
