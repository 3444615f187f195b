//! Writing to files without harming a program that closes, reuses or limits its descriptors.

use std::fs::{File, Permissions};
use std::io;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::OnceLock;

type Identity = (u64, u64);

/// A file that the shim keeps open, at a high descriptor that closes on exec.
pub struct HeldFile {
    file: ManuallyDrop<File>,
    identity: Identity,
    may_signal: bool,
}

impl HeldFile {
    pub fn new(mut file: File) -> io::Result<Self> {
        let lowest = limit(libc::RLIMIT_NOFILE as _).min(1024).saturating_sub(32);
        // SAFETY: the descriptor is open, and nothing else owns its new copy.
        unsafe {
            let high = libc::fcntl(
                file.as_raw_fd(),
                libc::F_DUPFD_CLOEXEC,
                lowest.max(3) as i32,
            );
            if high >= 0 {
                file = File::from_raw_fd(high);
            }
        }
        let metadata = file.metadata()?;
        let may_signal = !metadata.is_file() || Self::size_limit().is_some();
        let identity = (metadata.dev(), metadata.ino());
        Ok(HeldFile {
            file: ManuallyDrop::new(file),
            identity,
            may_signal,
        })
    }

    /// The size past which a write raises SIGXFSZ.
    pub fn size_limit() -> Option<u64> {
        Some(limit(libc::RLIMIT_FSIZE as _)).filter(|size| *size != u64::MAX)
    }

    /// The file, unless the program has closed the descriptor or put another file there.
    pub fn intact(&self) -> Option<&File> {
        let metadata = self.file.metadata().ok()?;
        ((metadata.dev(), metadata.ino()) == self.identity).then_some(&self.file)
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<()> {
        write_all(self.file.as_raw_fd(), bytes, self.may_signal)
    }

    pub fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        let blocked = self.may_signal.then(BlockedSignals::new);
        let result = self.file.write_all_at(bytes, offset);
        if let (Err(_), Some(blocked)) = (&result, blocked) {
            blocked.discard(libc::SIGXFSZ);
        }
        result
    }
}

/// Opens or creates a file for this process and its forks. `None` if another has done so.
pub fn open_exclusively(path: &Path) -> io::Result<Option<File>> {
    let mut options = File::options();
    let options = options.read(true).write(true).create(true).truncate(false);
    let file = options.mode(0o600).open(path)?;
    // SAFETY: the descriptor is open.
    let is_locked = unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) } == 0;
    // Some network file systems have no locks.
    let is_taken = !is_locked && io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
    Ok((!is_taken).then_some(file))
}

pub fn make_private(file: &File) -> io::Result<()> {
    match file.set_permissions(Permissions::from_mode(0o600)) {
        // FAT and Android's shared storage give every file the same owner and mode.
        Err(_) if file.metadata()?.len() == 0 => Ok(()),
        result => result,
    }
}

impl Drop for HeldFile {
    fn drop(&mut self) {
        if self.intact().is_some() {
            // SAFETY: the file is not used again.
            unsafe { ManuallyDrop::drop(&mut self.file) };
        }
    }
}

#[allow(clippy::unnecessary_cast)] // The types differ between targets.
fn limit(resource: i32) -> u64 {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: `limit` is writable.
    unsafe { libc::getrlimit(resource as _, &mut limit) };
    if limit.rlim_cur == libc::RLIM_INFINITY {
        u64::MAX
    } else {
        limit.rlim_cur as u64
    }
}

static FIRST_STDERR: OnceLock<Option<Identity>> = OnceLock::new();

fn stderr_metadata() -> io::Result<std::fs::Metadata> {
    // SAFETY: the file is never dropped, and a closed descriptor only gives an error.
    ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) }).metadata()
}

/// Remembers which file stderr was when the library was loaded.
pub fn note_stderr() -> Option<Identity> {
    *FIRST_STDERR.get_or_init(|| stderr_metadata().ok().map(|file| (file.dev(), file.ino())))
}

/// Writes to stderr, unless the program closed it and has opened a file of its own in its place.
pub fn write_default_output(bytes: &[u8]) -> io::Result<()> {
    let file = stderr_metadata()?;
    let is_original = note_stderr() == Some((file.dev(), file.ino()));
    // Terminals, test runners and notebooks redirect it on purpose.
    let is_capture = || {
        let kind = file.file_type();
        // SAFETY: it only reads a descriptor's flags.
        let is_inherited = unsafe { libc::fcntl(libc::STDERR_FILENO, libc::F_GETFD) } == 0;
        is_inherited && (kind.is_char_device() || kind.is_fifo() || file.nlink() == 0)
    };
    match is_original || is_capture() {
        true => write_all(libc::STDERR_FILENO, bytes, true),
        false => Ok(()),
    }
}

fn write_all(descriptor: RawFd, mut bytes: &[u8], may_signal: bool) -> io::Result<()> {
    let blocked = may_signal.then(BlockedSignals::new);
    while !bytes.is_empty() {
        if let Ok(written) = usize::try_from(write_once(descriptor, bytes)) {
            bytes = &bytes[written..];
            continue;
        }
        let error = io::Error::last_os_error();
        match (error.raw_os_error(), &blocked) {
            (Some(libc::EINTR), _) => continue,
            (Some(libc::EAGAIN), _) => {
                let mut wanted = libc::pollfd {
                    fd: descriptor,
                    events: libc::POLLOUT,
                    revents: 0,
                };
                // SAFETY: `wanted` is one writable entry.
                unsafe { libc::poll(&mut wanted, 1, -1) };
                continue;
            }
            (Some(libc::EPIPE), Some(blocked)) => blocked.discard(libc::SIGPIPE),
            (Some(libc::EFBIG), Some(blocked)) => blocked.discard(libc::SIGXFSZ),
            _ => {}
        }
        return Err(error);
    }
    Ok(())
}

/// libc's `write` would make every OpenCL call a point where the thread can be cancelled.
fn write_once(descriptor: RawFd, bytes: &[u8]) -> isize {
    #[cfg(target_os = "linux")]
    // SAFETY: the kernel reads only `bytes`.
    return unsafe {
        libc::syscall(libc::SYS_write, descriptor, bytes.as_ptr(), bytes.len()) as isize
    };
    #[cfg(not(target_os = "linux"))]
    // SAFETY: as above.
    return unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len()) };
}

/// Holds back the signals that a failed write raises. It keeps the thread's mask from before.
struct BlockedSignals(libc::sigset_t);

fn signal_set(signals: &[i32]) -> libc::sigset_t {
    let mut set = MaybeUninit::zeroed();
    // SAFETY: all zeros is a valid set, and the signals exist.
    unsafe {
        for signal in signals {
            libc::sigaddset(set.as_mut_ptr(), *signal);
        }
        set.assume_init()
    }
}

impl BlockedSignals {
    fn new() -> Self {
        let (blocked, mut before) = (signal_set(&[libc::SIGPIPE, libc::SIGXFSZ]), signal_set(&[]));
        // SAFETY: both sets are valid.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut before) };
        BlockedSignals(before)
    }

    fn discard(&self, signal: i32) {
        let mut pending = signal_set(&[]);
        // SAFETY: the sets are valid, and a pending signal is taken without waiting.
        unsafe {
            libc::sigpending(&mut pending);
            if libc::sigismember(&pending, signal) == 1 {
                libc::sigwait(&signal_set(&[signal]), &mut 0);
            }
        }
    }
}

impl Drop for BlockedSignals {
    fn drop(&mut self) {
        // SAFETY: the set is valid.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
}
