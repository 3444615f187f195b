//! What a function does, told from the names in a recording's own schema.

use clshim_format::schema::{Class, Parameter};
use clshim_format::{CallLine, Decoder, Handle, Schema, Value};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
    /// Between pointers, of which either may be the host's.
    PointerCopy,
    /// `CL_MEM_COPY_HOST_PTR`.
    AtCreation,
    Fill,
    Map,
    Unmap,
    Migrate,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Other,
    Launch,
    Transfer(Direction),
    /// A command that does no work of its own.
    Marker,
    OtherCommand,
    Finish,
    WaitForEvents,
    Build,
    Create,
    Retain,
    Release,
    AllocatePointer,
    FreePointers,
    DeviceQuery,
}

/// The parameters that matter to a reader.
#[derive(Clone, Copy)]
pub enum Input {
    /// What is launched, built, retained or released.
    Subject,
    Queue,
    Context,
    Devices,
    Image,
    Buffer,
    Blocking,
    Flags,
    Size,
    Region,
    Global,
    Local,
    Format,
    Description,
    Width,
    Height,
    Depth,
    Source,
    Options,
    Pointers,
    Events,
    Query,
}

const INPUTS: usize = Input::Query as usize + 1;
/// No function has an input that matters further on.
const DECODED: usize = 8;

fn input_of(parameter: &Parameter, name: &str) -> Option<Input> {
    Some(match name {
        _ if parameter.has(Parameter::RETAINED | Parameter::RELEASED) => Input::Subject,
        "kernel" | "op" | "program" => Input::Subject,
        "command_queue" => Input::Queue,
        "context" => Input::Context,
        "device" | "devices" | "device_list" => Input::Devices,
        "image" | "src_image" | "dst_image" => Input::Image,
        "buffer" => Input::Buffer,
        "flags" => Input::Flags,
        "size" => Input::Size,
        "region" => Input::Region,
        "global_work_size" => Input::Global,
        "local_work_size" => Input::Local,
        "image_format" => Input::Format,
        "image_desc" => Input::Description,
        "image_width" => Input::Width,
        "image_height" => Input::Height,
        "image_depth" => Input::Depth,
        "strings" => Input::Source,
        "options" => Input::Options,
        "svm_pointer" | "svm_pointers" | "ptr" => Input::Pointers,
        "event_list" => Input::Events,
        "param_name" => Input::Query,
        _ if name.starts_with("blocking") => Input::Blocking,
        _ => return None,
    })
}

/// By how the name goes on after `clEnqueue`.
fn command_role(name: &str) -> Role {
    let starts = |words: &[&str]| words.iter().any(|word| name.starts_with(word));
    let launches = [
        "NDRange",
        "Task",
        "Native",
        "MLOp",
        "Recording",
        "CommandBuffer",
    ];
    Role::Transfer(match () {
        _ if starts(&launches) => return Role::Launch,
        _ if starts(&["Marker", "Barrier", "Wait", "Signal"]) => return Role::Marker,
        _ if starts(&["SVMFree"]) => return Role::FreePointers,
        _ if starts(&["Write"]) => Direction::HostToDevice,
        _ if starts(&["Read"]) => Direction::DeviceToHost,
        _ if starts(&["Copy"]) => Direction::DeviceToDevice,
        _ if starts(&["SVMMemcpy", "Memcpy"]) => Direction::PointerCopy,
        _ if starts(&["Fill", "SVMMemFill", "MemFill", "Memset"]) => Direction::Fill,
        _ if starts(&["Map", "SVMMap"]) => Direction::Map,
        _ if starts(&["Unmap", "SVMUnmap"]) => Direction::Unmap,
        _ if starts(&["Migrate", "SVMMigrate"]) => Direction::Migrate,
        _ => return Role::OtherCommand,
    })
}

#[derive(Clone)]
pub struct Meaning {
    pub role: Role,
    pub enqueues: bool,
    /// Whether it returns or writes new objects.
    pub creates: bool,
    /// Where each is among the function's inputs.
    places: [Option<u8>; INPUTS],
    /// How many inputs there are, up to the last that matters.
    decoded: usize,
}

impl Meaning {
    fn of(schema: &Schema, index: u16) -> Meaning {
        let (function, parameters) = (schema.function(index), schema.parameters_of(index));
        let name = schema.name(function.name);
        let any_is = |flag| parameters.clone().any(|parameter| parameter.has(flag));
        let creates = function.result.class == Class::HANDLE || any_is(Parameter::CREATED);
        let command = name.strip_prefix("clEnqueue").map(command_role);
        let role = command.unwrap_or(match name {
            "clFinish" => Role::Finish,
            "clWaitForEvents" => Role::WaitForEvents,
            "clBuildProgram" | "clCompileProgram" | "clLinkProgram" => Role::Build,
            "clGetDeviceInfo" => Role::DeviceQuery,
            _ if creates => Role::Create,
            _ if any_is(Parameter::RETAINED) => Role::Retain,
            _ if any_is(Parameter::RELEASED) => Role::Release,
            _ if name.contains("Alloc") && function.result.class == Class::ADDRESS => {
                Role::AllocatePointer
            }
            _ if name.contains("Free") => Role::FreePointers,
            _ => Role::Other,
        });
        let inputs = parameters.filter(|parameter| parameter.access.is_input());
        let (mut places, mut decoded) = ([None; INPUTS], 0);
        for (parameter, place) in inputs.zip(0..DECODED) {
            if let Some(input) = input_of(parameter, schema.name(parameter.name)) {
                (places[input as usize], decoded) = (Some(place as u8), place + 1);
            }
        }
        Meaning {
            role,
            enqueues: command.is_some(),
            creates,
            places,
            decoded,
        }
    }

    /// One for each function that a call can name.
    pub fn of_all(schema: &Schema) -> Vec<Meaning> {
        let functions = (0..=u16::MAX).take(schema.functions.len());
        functions.map(|index| Meaning::of(schema, index)).collect()
    }

    #[inline(always)]
    pub fn inputs<'a>(&'a self, schema: &'a Schema<'a>, call: &CallLine<'a>) -> Inputs<'a> {
        let mut fields = Decoder::new(schema, call.inputs).inputs(call.function);
        let mut inputs = Inputs {
            places: &self.places,
            values: [const { None }; DECODED],
        };
        for value in &mut inputs.values[..self.decoded] {
            *value = fields.next().map(|(_, value)| value);
        }
        inputs
    }
}

pub struct Inputs<'a> {
    places: &'a [Option<u8>; INPUTS],
    values: [Option<Value<'a>>; DECODED],
}

/// A list's items, or any other value by itself.
#[inline(always)]
pub fn items<'a>(value: Value<'a>) -> impl Iterator<Item = Value<'a>> {
    let mut rest = Some(value);
    std::iter::from_fn(move || match &mut rest {
        Some(Value::List(list)) => list.next(),
        single => single.take(),
    })
}

#[inline]
pub fn as_number(value: &Value) -> Option<u64> {
    match *value {
        Value::Number(_, number) | Value::Address(number) => Some(number),
        _ => None,
    }
}

#[inline]
pub fn as_handle(value: &Value) -> Option<Handle> {
    match *value {
        Value::Handle(handle) => Some(handle),
        _ => None,
    }
}

impl<'a> Inputs<'a> {
    #[inline]
    pub fn get(&self, input: Input) -> Option<&Value<'a>> {
        self.values[usize::from(self.places[input as usize]?)].as_ref()
    }

    #[inline]
    pub fn items(&self, input: Input) -> impl Iterator<Item = Value<'a>> {
        items(self.get(input).cloned().unwrap_or(Value::Null))
    }

    #[inline]
    pub fn number(&self, input: Input) -> Option<u64> {
        as_number(self.get(input)?)
    }

    #[inline]
    pub fn handle(&self, input: Input) -> Option<Handle> {
        as_handle(self.get(input)?)
    }

    /// Up to three sizes. The rest, and all of a null list, are 0.
    #[inline]
    pub fn sizes(&self, input: Input) -> [u64; 3] {
        let mut sizes = [0; 3];
        if let Some(Value::List(list)) = self.get(input) {
            for (size, value) in sizes.iter_mut().zip(list.clone()) {
                *size = as_number(&value).unwrap_or(0);
            }
        }
        sizes
    }

    /// One field of the structure that `input` points at.
    pub fn field(&self, schema: &Schema, input: Input, name: &str) -> Option<Value<'a>> {
        let Value::Struct(mut fields) = self.items(input).next()? else {
            return None;
        };
        let (_, value) = fields.find(|(field, _)| schema.name(field.name) == name)?;
        Some(value)
    }
}

/// Dimensions that are 0 are unused.
pub fn volume(sizes: &[u64]) -> u64 {
    let used = sizes.iter().filter(|size| **size != 0);
    used.fold(1, |volume, size| volume.saturating_mul(*size))
}
