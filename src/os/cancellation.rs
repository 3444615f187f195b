//! A thread that is cancelled in the shim would end the process. So whatever opens, reads or writes
//! a file, or sleeps, puts a cancellation off.

use std::time::Duration;

#[cfg(target_os = "linux")]
unsafe extern "C" {
    safe fn pthread_setcancelstate(state: i32, before: &mut i32) -> i32;
}

#[cfg(not(target_os = "linux"))]
fn pthread_setcancelstate(_: i32, _: &mut i32) {}

/// Keeps the thread's state from before.
pub struct Uncancellable(i32);

impl Uncancellable {
    #[inline(never)]
    pub fn begin() -> Self {
        let (disabled, mut before) = (1, 0);
        pthread_setcancelstate(disabled, &mut before);
        Uncancellable(before)
    }
}

impl Drop for Uncancellable {
    #[inline(never)]
    fn drop(&mut self) {
        pthread_setcancelstate(self.0, &mut 0);
    }
}

#[inline(never)]
pub fn sleep(microseconds: u32) {
    let _uncancellable = Uncancellable::begin();
    std::thread::sleep(Duration::from_micros(microseconds.into()));
}
