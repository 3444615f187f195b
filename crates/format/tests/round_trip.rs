//! Whatever is written to a recording is read back, in time order.

use std::io::Cursor;

use clshim_format::recording::layout::{BlockHeader, Header, Process, SMALLEST_BLOCK};
use clshim_format::recording::{BlockWriter, Command, Event, Recording, preamble};
use clshim_format::schema::{Access, Class, Function, Name, Parameter, Type};
use clshim_format::{Decoder, Encoder, Handle, Labels, Schema, Value};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const fn parameter(class: Class, access: Access) -> Parameter {
    Parameter {
        name: Name(0),
        label: Name(0),
        ty: Type::new(class, 8, 0),
        access,
        flags: 0,
        length: 0,
        partner: Parameter::NONE,
    }
}

/// One function, with a parameter for each field of [`Inputs`].
const SCHEMA: Schema = Schema {
    text: "",
    functions: &[Function {
        name: Name(0),
        result: Type::STATUS,
        first: 0,
        count: 5,
    }],
    parameter_lists: &[0, 1, 2, 3, 4],
    parameters: &[
        parameter(Class::UNSIGNED, Access::VALUE),
        parameter(Class::SIGNED, Access::VALUE),
        parameter(Class::HANDLE, Access::VALUE),
        parameter(Class::CHAR, Access::ARRAY),
        parameter(Class::UNSIGNED, Access::ARRAY),
    ],
    families: &[],
    constants: &[],
};

#[derive(Clone, Debug, PartialEq)]
struct Inputs(u64, i64, Handle, Vec<u8>, Vec<u64>);

impl Inputs {
    fn write(&self, out: &mut Encoder) {
        out.unsigned(self.0);
        out.signed(self.1);
        out.handle(self.2);
        out.list(self.3.len(), self.3.len() as u64);
        out.bytes(&self.3);
        out.list(self.4.len(), self.4.len() as u64);
        self.4.iter().for_each(|item| out.unsigned(*item));
    }

    fn read(schema: &Schema, bytes: &[u8]) -> Inputs {
        let number = |value: &Value| match value {
            Value::Number(_, number) => *number,
            _ => panic!("not a number"),
        };
        let fields = Decoder::new(schema, bytes).inputs(0);
        let values: Vec<_> = fields.map(|(_, value)| value).collect();
        let [
            a,
            b,
            Value::Handle(handle),
            Value::Text { bytes, .. },
            Value::List(list),
        ] = &values[..]
        else {
            panic!("the values have other types");
        };
        let items = list.clone().map(|item| number(&item)).collect();
        Inputs(number(a), number(b) as i64, *handle, bytes.to_vec(), items)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Item {
    Call {
        inputs: Inputs,
        duration: u64,
        statuses: (i32, i32),
    },
    Command(Command),
}

fn handle() -> impl Strategy<Value = Handle> {
    let label = prop_oneof![Just(0), any::<u32>()];
    (0..32_u8, 1..1_u64 << 57, label).prop_map(|(kind, number, label)| Handle {
        kind,
        number,
        label,
    })
}

/// Numbers of every length.
fn number() -> impl Strategy<Value = u64> {
    (any::<u64>(), 0..64_u32).prop_map(|(number, shift)| number >> shift)
}

fn span() -> impl Strategy<Value = u64> {
    number().prop_map(|number| number >> 20)
}

fn item() -> impl Strategy<Value = Item> {
    let text = vec(any::<u8>(), 0..1000);
    let inputs = (number(), any::<i64>(), handle(), text, vec(number(), 0..16));
    let statuses = prop_oneof![Just((0, 0)), any::<(i32, i32)>()];
    let call = (inputs, span(), statuses).prop_map(|(it, duration, statuses)| Item::Call {
        inputs: Inputs(it.0, it.1, it.2, it.3, it.4),
        duration,
        statuses,
    });
    let spans = [span(), span(), span(), span()];
    let command = (any::<(u32, u32, i32)>(), handle(), spans).prop_map(|(ids, queue, spans)| {
        let after = |count: usize| spans[..count].iter().sum();
        Item::Command(Command {
            thread: ids.0,
            call_start: 0,
            function: 0,
            queue,
            label: ids.1,
            status: ids.2,
            queued: after(1),
            submitted: after(2),
            started: after(3),
            ended: after(4),
        })
    });
    prop_oneof![3 => call, 1 => command]
}

const LANES: usize = 3;

/// Writes each `(lane, time, item)` as the library would, and never seals the lanes' last blocks.
fn write(items: &[(usize, u64, Item)], name: &[u8]) -> Vec<u8> {
    let mut own_blocks = vec![0; (LANES + 1) * SMALLEST_BLOCK];
    let mut blocks = own_blocks.chunks_mut(SMALLEST_BLOCK);
    let mut start = |content, lane| BlockWriter::new(blocks.next().unwrap(), content, lane);
    let mut lanes = [0, 1, 2].map(|lane| start(BlockHeader::CALLS, lane));
    start(BlockHeader::NAMES, LANES as u32).name(7, name);
    (0..)
        .zip(&mut lanes)
        .for_each(|(thread, lane)| lane.thread(thread));
    let mut copies = Vec::new();
    for (index, time, item) in items {
        let lane = &mut lanes[*index];
        match item {
            Item::Command(command) => lane.command(*time, command),
            Item::Call {
                inputs,
                duration,
                statuses,
            } => {
                lane.entry(*time, 0, |out| inputs.write(out));
                lane.exit(*duration, |out| out.status(statuses.0, statuses.1));
            }
        }
        if !lane.has_room() {
            lane.seal();
            copies.extend_from_slice(lane.bytes());
            lane.restart();
            lane.thread(*index as u32);
        }
    }
    let mut file = preamble(&SCHEMA, Process::default(), b"program", SMALLEST_BLOCK);
    let header: Header = bytemuck::pod_read_unaligned(&file[..size_of::<Header>()]);
    file.resize(header.offset_of(0) as usize, 0);
    [file, own_blocks, copies].concat()
}

fn read(recording: &Recording) -> Vec<(Option<u32>, u64, Item)> {
    let (schema, mut events, mut items) = (recording.schema(), recording.events(), Vec::new());
    while let Some(time) = events.next_time() {
        items.push(match events.read().unwrap() {
            Event::Command(command) => (None, time, Item::Command(*command)),
            Event::Call(call) => {
                let exit = Decoder::new(&schema, call.exit.unwrap()).exit(0).unwrap();
                let item = Item::Call {
                    inputs: Inputs::read(&schema, call.inputs),
                    duration: call.duration,
                    statuses: (exit.status, exit.driver_status),
                };
                (Some(call.thread), call.start, item)
            }
        });
    }
    items
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_written_is_read(
        mut items in vec((0..LANES, span(), item()), 0..250),
        name in vec(any::<u8>(), 0..1000),
    ) {
        let mut now = 0;
        for (_, time, _) in &mut items {
            now += *time + 1;
            *time = now;
        }
        let recording = Recording::new(Cursor::new(write(&items, &name))).unwrap();
        let expected = items.into_iter().map(|(lane, time, item)| {
            (matches!(item, Item::Call { .. }).then_some(lane as u32), time, item)
        });
        prop_assert_eq!(read(&recording), expected.collect::<Vec<_>>());
        prop_assert_eq!(recording.label(7), name);
        prop_assert_eq!(recording.damage(), Default::default());
    }
}
