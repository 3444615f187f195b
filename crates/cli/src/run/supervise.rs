//! Stands between the caller and the program without showing: signals go down, and the way it ended comes up.

use std::io;
use std::mem::MaybeUninit;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitCode, ExitStatus};
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use libc::{c_int, pid_t, siginfo_t, sigset_t};

/// These stop this command along with the program, as the shell expects of a job.
const JOB_CONTROL: [c_int; 3] = [libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

/// The terminal sends these to the whole job, so the program has its own.
const FROM_TERMINAL: [c_int; 3] = [libc::SIGINT, libc::SIGQUIT, libc::SIGWINCH];

static CALLERS_SIGPIPE: AtomicUsize = AtomicUsize::new(libc::SIG_DFL);

/// Rust's runtime ignores SIGPIPE before `main`, and gives children the default whatever the caller chose.
#[ctor::ctor(unsafe)]
fn remember_sigpipe() {
    // SAFETY: ignoring a signal runs no code.
    let previous = unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    CALLERS_SIGPIPE.store(previous, Ordering::Relaxed);
}

/// Runs the program to its end. The error is that it could not be started.
pub fn run(mut command: Command) -> io::Result<ExitStatus> {
    // Blocked before the program starts, so that none is missed.
    let relayed = all_signals_but(&JOB_CONTROL);
    let callers_mask = set_mask(&relayed);
    // SAFETY: the default action runs no code of ours. Were SIGCHLD ignored, the exit status would be lost.
    let callers_sigchld = unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    let this_process = process::id().cast_signed();
    // SAFETY: the closure makes only system calls that are safe between fork and exec.
    unsafe {
        command.pre_exec(move || {
            // SIGKILL can't be relayed, so the kernel does it.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            if libc::getppid() != this_process {
                libc::raise(libc::SIGKILL);
            }
            libc::signal(libc::SIGCHLD, callers_sigchld);
            libc::signal(libc::SIGPIPE, CALLERS_SIGPIPE.load(Ordering::Relaxed));
            set_mask(&callers_mask);
            Ok(())
        });
    }

    let mut child = command.spawn()?;
    let program = child.id().cast_signed();
    loop {
        if let Some(status) = child.try_wait()? {
            // What this command does next can be interrupted, but a signal meant for the program is spent.
            while take_signal(&relayed, Some(0)).is_some() {}
            set_mask(&callers_mask);
            return Ok(status);
        }
        if let Some(signal) = take_signal(&relayed, None).filter(|it| is_news(it, program)) {
            // SAFETY: `kill` takes no pointer, and the id is the program's until it has been waited for.
            unsafe { libc::kill(program, signal.si_signo) };
        }
    }
}

/// Whether the program has yet to hear of this signal.
fn is_news(signal: &siginfo_t, program: pid_t) -> bool {
    let sent_by_a_process = signal.si_code <= 0;
    if sent_by_a_process {
        // SAFETY: the sender's id is set in every signal that a process sends.
        unsafe { signal.si_pid() != program }
    } else {
        signal.si_signo != libc::SIGCHLD && !FROM_TERMINAL.contains(&signal.si_signo)
    }
}

/// The program's exit code. If a signal ended the program, the same signal ends this process here.
pub fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or_default() as u8);
    };
    set_mask(&all_signals_but(&[signal]));
    // SAFETY: none of these calls takes a pointer.
    unsafe {
        // A core dump of this process would replace the program's.
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    // A container's first process is immune to its own signals.
    ExitCode::from(128 + signal as u8)
}

fn all_signals_but(exceptions: &[c_int]) -> sigset_t {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: `set` is writable, and all zeros is a valid set.
    unsafe {
        libc::sigfillset(set.as_mut_ptr());
        for &signal in exceptions {
            libc::sigdelset(set.as_mut_ptr(), signal);
        }
        set.assume_init()
    }
}

/// Returns the mask that it replaces.
fn set_mask(blocked: &sigset_t) -> sigset_t {
    let mut previous = *blocked;
    // SAFETY: both pointers come from references.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, blocked, &mut previous) };
    previous
}

/// The next of these blocked signals, waiting for ever or for some seconds.
fn take_signal(signals: &sigset_t, seconds: Option<libc::time_t>) -> Option<siginfo_t> {
    let limit = seconds.map(|tv_sec| libc::timespec { tv_sec, tv_nsec: 0 });
    let limit = limit.as_ref().map_or(ptr::null(), ptr::from_ref);
    let mut signal = MaybeUninit::uninit();
    // SAFETY: the pointers are valid or, for the limit, null. On success the kernel has filled `signal`.
    unsafe {
        let taken = libc::sigtimedwait(signals, signal.as_mut_ptr(), limit) > 0;
        taken.then(|| signal.assume_init())
    }
}
