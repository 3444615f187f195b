//! Work that features leave for the end of the process.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Lock, fork_count};

struct Hook {
    run: fn(),
    fork_count: u32,
}

static HOOKS: Lock<Vec<Hook>> = Lock::new(Vec::new());
static HAS_HOOKS: AtomicBool = AtomicBool::new(false);

/// Runs `run` when this process exits, after the program's own exit handlers and destructors where
/// the system allows. A forked child runs only the hooks that it added itself. The drivers may
/// have shut down by then, so a hook must not call one.
pub fn at_exit(run: fn()) {
    let fork_count = fork_count();
    HOOKS.lock().push(Hook { run, fork_count });
    HAS_HOOKS.store(true, Relaxed);
}

extern "C" fn run_hooks() {
    if HAS_HOOKS.load(Relaxed) {
        let hooks = std::mem::take(&mut *HOOKS.lock());
        for hook in hooks.iter().filter(|hook| hook.fork_count == fork_count()) {
            let _ = std::panic::catch_unwind(hook.run);
        }
    }
}

/// Called as early as possible, since exit handlers run in reverse order.
pub fn prepare_for_exit() {
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    // SAFETY: the library is never unloaded, so the handler stays valid.
    unsafe {
        libc::atexit(run_hooks)
    };
}

/// glibc runs all modules' destructors from one exit handler. A handler that is added meanwhile,
/// and belongs to no module, runs after them, however this library was loaded.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[dtor::dtor(unsafe)]
fn on_unload() {
    unsafe extern "C" {
        fn __cxa_atexit(handler: extern "C" fn(), argument: usize, module: usize) -> i32;
    }
    if HAS_HOOKS.load(Relaxed) {
        // SAFETY: the library is never unloaded, so the handler stays valid.
        unsafe { __cxa_atexit(run_hooks, 0, 0) };
    }
}
