//! Writes a report's lines from templates. They keep the library small, where `format!` would add
//! code for every message.
//!
//! | placeholder | is |
//! |---|---|
//! | `{size}` | the call's argument of that name |
//! | `{:text}` | the next text given to [`Failure::with`] |
//! | `{}` | the next value, as a number |
//! | `{:object}`, `{:enum}`, `{:status}` | the next value, by name |
//! | `{:flags}`, `{:queue}` | the next value, as the flags of memory or of a queue |
//! | `{:device}` | the next value, as the driver names that device |
//! | `{:version}` | the next value, 12 as `1.2` |

use clshim_format::schema::{Class, Type};
use clshim_format::{Value, write_escaped};

use super::failure::{Failure, find};
use super::text::split_at;
use crate::api::{cl, kind, types};
use crate::objects::labels;
use crate::observe::text_of;

impl Failure<'_> {
    /// Supplies the next `{:text}`.
    #[inline(never)]
    pub fn with(&self, text: &[u8]) -> &Self {
        self.texts.borrow_mut().push(text.into());
        self
    }

    /// States a cause that was checked. Later causes of the same failure are left out.
    #[inline(never)]
    pub fn cause(&self, template: &str, values: &[u64]) {
        match self.has_cause.replace(true) {
            true => self.texts.borrow_mut().clear(),
            false => self.note(template, values),
        }
    }

    /// States a cause that has no values.
    #[inline(never)]
    pub fn state(&self, template: &str) {
        self.cause(template, &[]);
    }

    /// Adds lines to the report.
    #[inline(never)]
    pub fn note(&self, template: &str, values: &[u64]) {
        self.write(b"\n  ");
        self.append(template, values);
    }

    #[inline(never)]
    pub fn write(&self, bytes: &[u8]) {
        self.findings.borrow_mut().extend_from_slice(bytes);
    }

    /// Continues the last line.
    #[inline(never)]
    pub fn append(&self, template: &str, mut values: &[u64]) {
        let mut rest = template.as_bytes();
        while let [byte, after @ ..] = rest {
            rest = after;
            match byte {
                b'\n' => self.write(b"\n  "),
                b'{' => {
                    let name;
                    (name, rest) = split_at(rest, b'}');
                    self.fill(name, &mut values);
                }
                _ => self.write(&[*byte]),
            }
        }
    }

    fn fill(&self, name: &[u8], values: &mut &[u64]) {
        let parameter = self.parameter("", str::from_utf8(name).unwrap_or_default());
        if let Some((index, parameter)) = parameter {
            return self.value(parameter.ty, self.args.get(index));
        }
        if name == b":text" {
            let text = self.texts.borrow_mut().remove(0);
            return write_readable(&mut self.findings.borrow_mut(), &text);
        }
        let value = values.split_off_first().copied().unwrap_or(0);
        let ty = match name {
            b":object" => Type::new(Class::HANDLE, 8, 0),
            b":enum" => Type::ENUM,
            b":status" => Type::STATUS,
            b":flags" => types::cl_mem_flags,
            b":queue" => types::cl_command_queue_properties,
            b":version" => return self.append("{}.{}", &[value / 10, value % 10]),
            b":device" => {
                self.write(b"device \"");
                let name = self.text(value, 0, cl::CL_DEVICE_NAME);
                write_readable(&mut self.findings.borrow_mut(), name);
                return self.write(b"\"");
            }
            _ => types::cl_ulong,
        };
        self.value(ty, value);
    }

    #[inline(never)]
    fn value(&self, ty: Type, value: u64) {
        let object = find(value).filter(|_| ty.class == Class::HANDLE);
        // A kernel's name says more than its number, which the call's line has.
        if let Some(kernel) =
            object.filter(|object| object.kind() == kind::KERNEL && object.label() != 0)
        {
            self.write(b"kernel \"");
            write_escaped(
                &mut self.findings.borrow_mut(),
                labels::text(kernel.label()),
            );
            return self.write(b"\"");
        }
        let text = text_of(&|out| match (ty.class, object) {
            (_, Some(object)) => out.handle(object.name()),
            (Class::HANDLE | Class::ADDRESS, _) => out.value(&Value::Address(value)),
            _ if ty == Type::STATUS => out.status(value as i32),
            _ => out.number(ty, value),
        });
        self.write(text.as_bytes());
    }
}

/// Escapes what could steer a terminal, but leaves source code looking like itself.
#[inline(never)]
fn write_readable(out: &mut Vec<u8>, mut text: &[u8]) {
    while let Some(place) = text.iter().position(|byte| b"\"\\\t".contains(byte)) {
        write_escaped(out, &text[..place]);
        out.push(text[place].max(b' '));
        text = &text[place + 1..];
    }
    write_escaped(out, text);
}
