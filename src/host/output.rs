//! Where all text goes: the file of `CLSHIM_OUTPUT`, or the system's default.

use std::fmt;
use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use clshim_settings::PathTemplate;

#[cfg(target_os = "android")]
use super::android::write_default_output;
use super::{Lock, fork_count, settings};
#[cfg(not(target_os = "android"))]
use crate::os::write_default_output;
use crate::os::{self, HeldFile};

/// Prints `clshim: `, the message and a newline, in one piece.
macro_rules! say {
    ($($format:tt)*) => { $crate::host::output::message(format_args!($($format)*)) };
}
pub(crate) use say;

pub fn message(text: fmt::Arguments) {
    write(
        format!("clshim: {text}\n").as_bytes(),
        os::monotonic_nanoseconds(),
    );
}

/// A program needs longer than this to close our descriptor and reach its number again, so a busy
/// trace need not check the descriptor for every line.
const TRUSTED_NANOSECONDS: u64 = 50_000;

struct Sink {
    file: HeldFile,
    fork_count: u32,
    checked_at: AtomicU64,
    /// Another thread may still be writing to the sink that this one replaced.
    _replaced: Option<&'static Sink>,
}

static SINK: AtomicPtr<Sink> = AtomicPtr::new(std::ptr::null_mut());
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Whether text still goes anywhere.
#[inline(always)]
pub fn is_working() -> bool {
    !HAS_FAILED.load(Relaxed)
}

/// Writes whole lines in one piece, unbuffered, so that neither threads nor a crash can tear them.
pub fn write(lines: &[u8], now: u64) {
    if !is_working() {
        return;
    }
    let Some(path) = &settings().output else {
        // There is nowhere to report this, and the program may yet open stderr again.
        let _ = write_default_output(lines);
        return;
    };
    // Windows takes a handle's writes in turn anyway. Wine lets appends overwrite each other.
    #[cfg(windows)]
    let _writing = {
        static WRITING: Lock<()> = Lock::new(());
        WRITING.lock()
    };
    let appended = match current().filter(|sink| sink.is_usable(now)) {
        Some(sink) if sink.file.append(lines).is_ok() => Ok(()),
        Some(sink) if sink.file.intact().is_some() => sink.file.append(lines),
        _ => reopen(path).and_then(|sink| sink.file.append(lines)),
    };
    if let Err(error) = appended
        && !HAS_FAILED.swap(true, Relaxed)
    {
        let path = path.for_process(std::process::id());
        let message = format!(
            "clshim: CLSHIM_OUTPUT: can't write to {path:?}: {error}; text output is off\n"
        );
        let _ = write_default_output(message.as_bytes());
    }
}

fn current() -> Option<&'static Sink> {
    // SAFETY: the pointer is null or a leaked box.
    unsafe { SINK.load(Acquire).as_ref() }
}

impl Sink {
    fn is_usable(&self, now: u64) -> bool {
        if self.fork_count != fork_count() {
            return false;
        }
        if now.abs_diff(self.checked_at.load(Relaxed)) < TRUSTED_NANOSECONDS {
            return true;
        }
        self.file
            .intact()
            .inspect(|_| self.checked_at.store(now, Relaxed))
            .is_some()
    }
}

#[cold]
fn reopen(path: &PathTemplate) -> io::Result<&'static Sink> {
    static OPENING: Lock<()> = Lock::new(());
    let _uncancellable = os::Uncancellable::begin();
    let _opening = OPENING.lock();
    let replaced = current();
    if let Some(sink) =
        replaced.filter(|sink| sink.fork_count == fork_count() && sink.file.intact().is_some())
    {
        return Ok(sink);
    }
    let file = File::options()
        .append(true)
        .create(true)
        .open(path.for_process(std::process::id()))?;
    let sink = Box::leak(Box::new(Sink {
        file: HeldFile::new(file)?,
        fork_count: fork_count(),
        checked_at: AtomicU64::new(0),
        _replaced: replaced,
    }));
    SINK.store(sink, Release);
    Ok(sink)
}
