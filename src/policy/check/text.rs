//! The text of reports.

use crate::host::caller;
use crate::objects::Object;
use crate::observe::text_of;

/// A chain of these calls takes much less code than `format!`.
#[derive(Default)]
pub struct Text(pub String);

impl Text {
    #[inline(never)]
    pub fn add(&mut self, text: &str) -> &mut Text {
        self.0.push_str(text);
        self
    }

    #[inline(never)]
    pub fn number(&mut self, number: u64) -> &mut Text {
        self.add(&format!("{number}"))
    }

    #[inline(never)]
    pub fn object(&mut self, object: &Object) -> &mut Text {
        self.add(&text_of(&|renderer| renderer.handle(object.name())))
    }

    /// ` from ` and the place of a return address.
    #[inline(never)]
    pub fn from(&mut self, address: usize) -> &mut Text {
        self.add(" from ").add(&caller::describe(address))
    }
}
