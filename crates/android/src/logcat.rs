//! Cuts the shim's text into logcat entries.

use std::ffi::{CStr, CString};

pub const TAG: &CStr = c"clshim";

/// liblog drops whatever is past 4068 bytes, counting the tag.
pub const LONGEST_ENTRY: usize = 4000;

/// With the values of `android_LogPriority`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Priority {
    Info = 4,
    Warning = 5,
}

/// One entry for all of `text`, unless it is too long. It is then cut between lines if it can be.
pub fn for_each_entry(text: &[u8], write: &mut dyn FnMut(Priority, &CStr)) {
    let text = String::from_utf8_lossy(text).replace('\0', " ");
    let (priority, mut rest) = match text.strip_prefix("clshim: ") {
        Some(note) if note.starts_with("info: ") || note.starts_with("debug: ") => {
            (Priority::Info, note)
        }
        Some(message) => (Priority::Warning, message),
        None => (Priority::Info, &*text),
    };
    while !rest.is_empty() {
        let fitting = &rest[..rest.floor_char_boundary(LONGEST_ENTRY)];
        let line_end = fitting.rfind('\n').filter(|_| fitting.len() < rest.len());
        let entry;
        (entry, rest) = rest.split_at(line_end.map_or(fitting.len(), |end| end + 1));
        let entry = CString::new(entry.trim_end_matches('\n')).unwrap_or_default();
        write(priority, &entry);
    }
}
