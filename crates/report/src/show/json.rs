//! Calls and commands as JSON objects.

use clshim_format::recording::Command;
use clshim_format::schema::Class;
use clshim_format::{CallLine, Decoder, Fields, Value};
use serde::{Serialize, Serializer};

use crate::sources::{Source, exit_of};

/// A part of a call, with the recording that names things in it.
struct Json<'a, T>(&'a Source, T);

impl Serialize for Json<'_, Fields<'_>> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let schema = self.0.recording.schema();
        out.collect_map(self.1.clone().map(|(parameter, value)| {
            (
                schema.name(parameter.name),
                Json(self.0, value.plain(parameter)),
            )
        }))
    }
}

impl Serialize for Json<'_, Value<'_>> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let source = self.0;
        match &self.1 {
            Value::Null => out.serialize_none(),
            Value::Number(ty, number) if ty.class == Class::UNSIGNED => out.serialize_u64(*number),
            Value::Number(ty, number) if ty.class == Class::SIGNED => {
                out.serialize_i64(*number as i64)
            }
            Value::Text { bytes, total } | Value::Source { bytes, total, .. } => {
                let text = String::from_utf8_lossy(bytes);
                match *total > bytes.len() as u64 {
                    true => out.collect_str(&format_args!("{text}... {total} bytes")),
                    false => out.serialize_str(&text),
                }
            }
            Value::List(list) => {
                let missing = list.total.saturating_sub(list.shown.into());
                let more = format!("... {missing} more");
                let more = (missing > 0).then_some(Value::Text {
                    bytes: more.as_bytes(),
                    total: 0,
                });
                out.collect_seq(list.clone().chain(more).map(|item| Json(source, item)))
            }
            Value::Struct(fields) => Json(source, fields.clone()).serialize(out),
            value => out.serialize_str(&source.text(|text| text.value(value))),
        }
    }
}

#[derive(Serialize)]
struct Call<'a> {
    start_ns: u64,
    process: u32,
    thread: u32,
    function: &'a str,
    arguments: Json<'a, Fields<'a>>,
    finished: bool,
    #[serde(flatten)]
    end: Option<End<'a>>,
}

#[derive(Serialize)]
struct End<'a> {
    duration_ns: u64,
    status: i32,
    status_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    driver_status: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Json<'a, Value<'a>>>,
    outputs: Json<'a, Fields<'a>>,
}

pub fn call(out: &mut Vec<u8>, source: &Source, call: &CallLine) -> serde_json::Result<()> {
    let schema = source.recording.schema();
    let end = exit_of(&schema, call).map(|exit| End {
        duration_ns: call.duration,
        status: exit.status,
        status_name: source.status_name(exit.status, false),
        driver_status: Some(exit.driver_status).filter(|status| *status != exit.status),
        result: exit.result.map(|result| Json(source, result)),
        outputs: Json(source, exit.outputs),
    });
    let inputs = Decoder::new(&schema, call.inputs).inputs(call.function);
    let call = Call {
        start_ns: call.start,
        process: source.process().id,
        thread: call.thread,
        function: source.function_name(call.function),
        arguments: Json(source, inputs),
        finished: end.is_some(),
        end,
    };
    serde_json::to_writer(out, &call)
}

pub fn command(out: &mut Vec<u8>, source: &Source, command: &Command) -> serde_json::Result<()> {
    let name = source.command_name(command.function, command.label);
    let object = serde_json::json!({
        "command": source.function_name(command.function),
        "kernel": (command.label != 0).then_some(name),
        "queue": source.text(|text| text.handle(command.queue)),
        "process": source.process().id,
        "thread": command.thread,
        "call_start_ns": command.call_start,
        "queued_ns": command.queued,
        "submitted_ns": command.submitted,
        "started_ns": command.started,
        "ended_ns": command.ended,
        "status": command.status,
    });
    serde_json::to_writer(out, &object)
}
