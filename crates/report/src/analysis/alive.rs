//! The objects that a process still held at the end of its recording.

use clshim_format::Labels;

use super::model::{Alive, Churn, Ending, Report};
use super::rows::add;
use crate::objects::{Objects, POINTERS, kind_name};
use crate::sources::Source;

fn merge(report: &mut Report, more: Alive, are_leaks: bool) {
    let (count, bytes) = (more.count, more.bytes);
    let key = (
        more.kind.clone(),
        more.name.clone(),
        more.created_by.clone(),
    );
    let row = report.alive.row(key, || Alive {
        count: 0,
        bytes: 0,
        ..more
    });
    row.count += count;
    row.leaked += count * u64::from(are_leaks);
    add(&mut row.bytes, bytes);
}

/// An object from before `complete_from` is left out: a call that gave way may have released it.
pub fn list(report: &mut Report, source: &Source, objects: &Objects, complete_from: u64) {
    let are_leaks = Ending::of(source.recording.state()) == Ending::Exited && !source.is_damaged();
    for (index, kind) in objects
        .kinds
        .iter()
        .enumerate()
        .filter(|(_, it)| it.created > 0)
    {
        let kind_name = kind_name(&source.recording.schema(), index);
        let mut alive = Vec::from_iter(&kind.objects);
        alive.retain(|(_, it)| it.references > 0 && it.created_at >= complete_from);
        alive.sort_unstable_by_key(|(number, it)| (it.created_at, **number));
        for (number, object) in alive {
            let object = Alive {
                kind: kind_name.into(),
                name: match object.label {
                    0 => String::new(),
                    label => String::from_utf8_lossy(source.recording.label(label)).into(),
                },
                created_by: source.function_name(object.created_by).into(),
                count: 1,
                bytes: object.size.bytes,
                oldest: Some(match index {
                    POINTERS => format!("{number:#x}"),
                    _ => format!("{kind_name}#{number}"),
                }),
                ..Alive::default()
            };
            merge(report, object, are_leaks);
        }
        if kind.only_counted > 0 {
            let rest = Alive {
                kind: kind_name.into(),
                created_by: "(not followed)".into(),
                count: kind.only_counted,
                ..Alive::default()
            };
            merge(report, rest, are_leaks);
        }
        if kind.first_only_counted.is_some() {
            report.warnings.push(format!(
                "process {} had too many {kind_name} objects to follow; later ones are counted by their \
                 references, without sizes",
                source.process().id
            ));
        }
        report.habits.churn.push(Churn {
            kind: kind_name.into(),
            created: kind.created,
            most_alive: kind.most_alive,
            time: kind.host_time,
        });
    }
}
