//! Follows one process's objects from creation to release, and the memory that they hold.

mod size;

use clshim_format::schema::{Family, Parameter};
use clshim_format::{CallLine, Exit, Handle, Schema};
use rustc_hash::FxHashMap;

use crate::meaning::{Input, Inputs, Meaning, Role, as_handle, as_number, items};
pub use size::Size;

/// Shared virtual and unified memory count as one more kind, numbered by address.
pub const POINTERS: usize = Family::ERRORS as usize;

/// Objects past these numbers alive at once are only counted.
const MOST_OF_A_KIND: usize = 200_000;
const MOST: usize = 3 * MOST_OF_A_KIND;

pub struct Object {
    pub references: u32,
    /// Sub-buffers and images, which keep its memory after its release.
    views: u32,
    pub size: Size,
    pub label: u32,
    pub created_by: u16,
    pub created_at: u64,
}

#[derive(Default)]
pub struct Kind {
    pub objects: FxHashMap<u64, Object>,
    pub created: u64,
    pub most_alive: u64,
    /// In the calls that do nothing but create, retain and release them.
    pub host_time: u64,
    /// The references to objects for which there was no room.
    pub only_counted: u64,
    pub first_only_counted: Option<u64>,
}

pub struct Objects {
    pub kinds: Vec<Kind>,
    followed: usize,
    /// Wide enough for any sizes that a damaged file may claim.
    bytes: u128,
}

impl Default for Objects {
    fn default() -> Self {
        Objects {
            kinds: (0..=POINTERS).map(|_| Kind::default()).collect(),
            followed: 0,
            bytes: 0,
        }
    }
}

pub fn kind_name<'a>(schema: &Schema<'a>, kind: usize) -> &'a str {
    match kind {
        POINTERS => "pointer",
        _ => schema.name(schema.family(kind as u16).name),
    }
}

/// The objects that a call made.
#[inline]
pub fn created(exit: &Exit, mut visit: impl FnMut(Handle)) {
    exit.result.as_ref().and_then(as_handle).map(&mut visit);
    for (parameter, value) in exit.outputs.clone() {
        if parameter.has(Parameter::CREATED) && !value.is_zero() {
            items(value)
                .filter_map(|it| as_handle(&it))
                .for_each(&mut visit);
        }
    }
}

impl Objects {
    pub fn bytes(&self) -> u64 {
        self.bytes.try_into().unwrap_or(u64::MAX)
    }

    pub fn find(&self, handle: Handle) -> Option<&Object> {
        self.kinds[usize::from(handle.kind)]
            .objects
            .get(&handle.number)
    }

    /// Gives the last object that the call made.
    #[inline]
    pub fn follow(
        &mut self,
        schema: &Schema,
        meaning: &Meaning,
        call: &CallLine,
        inputs: &Inputs,
        exit: &Exit,
    ) -> Option<Handle> {
        let object = |label, size| Object {
            references: 1,
            views: 0,
            size,
            label,
            created_by: call.function,
            created_at: call.start,
        };
        let (mut kind, mut last) = (None, None);
        // A link that fails still makes a program.
        if meaning.creates {
            created(exit, |handle| {
                last = Some(handle);
                let mut size = Size::default();
                if meaning.role == Role::Create {
                    (kind, size) = (Some(handle.kind.into()), Size::of(schema, inputs));
                }
                self.add(
                    handle.kind.into(),
                    handle.number,
                    object(handle.label, size),
                );
            });
        }
        match (meaning.role, inputs.handle(Input::Subject)) {
            _ if exit.driver_status != 0 => {}
            (Role::Retain, Some(it)) => self.retain(*kind.insert(it.kind.into()), it.number),
            (Role::Release, Some(it)) => self.release(*kind.insert(it.kind.into()), it.number),
            (Role::AllocatePointer, _) => {
                if let Some(address) = exit.result.as_ref().and_then(as_number) {
                    self.add(
                        *kind.insert(POINTERS),
                        address,
                        object(0, Size::of(schema, inputs)),
                    );
                }
            }
            (Role::FreePointers, _) => {
                for address in inputs
                    .items(Input::Pointers)
                    .filter_map(|it| as_number(&it))
                {
                    self.release(*kind.insert(POINTERS), address);
                }
            }
            _ => {}
        }
        if let Some(kind) = kind.map(|kind| &mut self.kinds[kind]) {
            kind.host_time = kind.host_time.saturating_add(call.duration);
        }
        last
    }

    fn add(&mut self, index: usize, number: u64, object: Object) {
        let kind = &mut self.kinds[index];
        kind.created += 1;
        if kind.objects.len() == MOST_OF_A_KIND || self.followed == MOST {
            kind.only_counted += 1;
            kind.first_only_counted
                .get_or_insert(if index == POINTERS { 0 } else { number });
        } else {
            if object.size.parent != 0
                && let Some(parent) = kind.objects.get_mut(&object.size.parent)
            {
                parent.views = parent.views.saturating_add(1);
            }
            self.bytes += u128::from(object.size.bytes);
            match kind.objects.insert(number, object) {
                // An address may come back before the call that freed it is seen.
                Some(old) => self.bytes -= u128::from(old.size.bytes),
                None => self.followed += 1,
            }
        }
        kind.most_alive = kind
            .most_alive
            .max(kind.objects.len() as u64 + kind.only_counted);
    }

    fn remove(&mut self, kind: usize, number: u64) -> Option<Object> {
        let object = self.kinds[kind].objects.remove(&number)?;
        self.bytes -= u128::from(object.size.bytes);
        self.followed -= 1;
        Some(object)
    }

    fn retain(&mut self, kind: usize, number: u64) {
        self.kinds[kind].count(number, 1);
    }

    fn release(&mut self, kind: usize, mut number: u64) {
        let mut is_unused = self.kinds[kind].count(number, -1);
        while is_unused && let Some(object) = self.remove(kind, number) {
            number = object.size.parent;
            is_unused = self.kinds[kind]
                .objects
                .get_mut(&number)
                .is_some_and(|parent| {
                    parent.views = parent.views.saturating_sub(1);
                    parent.is_unused()
                });
        }
    }
}

impl Object {
    fn is_unused(&self) -> bool {
        self.references == 0 && self.views == 0
    }
}

impl Kind {
    /// Whether the object is now unused. Those from before the recording's start are passed over.
    fn count(&mut self, number: u64, change: i32) -> bool {
        if let Some(object) = self.objects.get_mut(&number) {
            object.references = object.references.saturating_add_signed(change);
            return object.is_unused();
        }
        if self.first_only_counted.is_some_and(|first| number >= first) {
            self.only_counted = self.only_counted.saturating_add_signed(change.into());
        }
        false
    }
}
