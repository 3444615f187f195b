//! Picks the file that this process records to. It replaces nothing but an earlier run's recording.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use clshim_format::recording::layout::{Header, MAGIC, Process, Progress};
use clshim_settings::Place;
use clshim_settings::internal::RUN_START;

use crate::host::environment::variable;
use crate::host::{folders, fork_count, say, settings};
use crate::os::{self, HeldFile};

/// How long after its parent's end a child may make its first call, and still be known for one.
const CHILD_NANOSECONDS: u64 = 60_000_000_000;

static LOAD_TIME: AtomicU64 = AtomicU64::new(0);

pub fn note_load_time() {
    #[cfg(unix)]
    LOAD_TIME.store(wall_clock(), Relaxed);
    // There this runs only at the first call, which may come after a child's whole life.
    #[cfg(windows)]
    LOAD_TIME.store(os::start_time(), Relaxed);
}

pub fn wall_clock() -> u64 {
    let elapsed = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH);
    elapsed.map_or(0, |elapsed| elapsed.as_nanos() as u64)
}

fn read_header(mut file: &File) -> Option<Header> {
    let mut header = Header::default();
    file.read_exact(bytemuck::bytes_of_mut(&mut header)).ok()?;
    (header.magic == MAGIC).then_some(header)
}

/// Whether a recording that nobody is writing comes from this run all the same.
fn is_from_this_run(
    Header {
        progress, process, ..
    }: Header,
) -> bool {
    let (id, family) = (std::process::id(), os::family());
    let was_orphaned =
        family.is_adopted && family.session == process.session && family.parent != process.parent;
    let has_execed = cfg!(unix) && process.id == id && progress.state != Progress::EXITED;
    let is_relative = has_execed || was_orphaned || process.parent == id;
    let is_recent = progress.state != Progress::EXITED
        || wall_clock().saturating_sub(progress.latest) < CHILD_NANOSECONDS;
    let run_start = variable(RUN_START).and_then(|time| time.to_str()?.parse().ok());
    run_start.unwrap_or(LOAD_TIME.load(Relaxed)) <= progress.latest || (is_relative && is_recent)
}

/// The file, locked and emptied, or why it is left alone.
fn take(path: &Path) -> io::Result<Result<File, &'static str>> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let Some(file) = os::open_exclusively(path)? else {
        return Ok(Err("is in use by another process"));
    };
    match read_header(&file) {
        None if file.metadata()?.len() != 0 => return Ok(Err("is not a recording")),
        Some(header) if is_from_this_run(header) => return Ok(Err("belongs to a related process")),
        _ => {}
    }
    os::make_private(&file)?;
    file.set_len(0)?;
    Ok(Ok(file))
}

/// The path that the setting asks for, and whether it is this process's alone.
fn wanted_path(id: u32) -> Result<(PathBuf, bool), String> {
    let folder = match &settings().record {
        Some(Place::Path(template)) => match template.for_process(id) {
            path if path.is_dir() => path,
            path => return Ok((path.clone(), path != template.0)),
        },
        _ => {
            let folder = folders::default_for(clshim_cache::RECORDINGS)
                .ok_or("this user has no cache folder, so name a file")?;
            clshim_cache::make_folder(&folder)
                .map_err(|error| format!("can't create {folder:?}: {error}"))?;
            folder
        }
    };
    Ok((folder.join(format!("{id}.clrec")), true))
}

pub fn file() -> Result<(HeldFile, PathBuf), String> {
    let id = std::process::id();
    let (wanted, is_own) = wanted_path(id)?;
    let mut refusal = None;
    for attempt in u32::from(fork_count() != 0 && !is_own)..100 {
        let mut path = wanted.clone();
        path.as_mut_os_string().push(match attempt {
            0 => String::new(),
            1 => format!(".{id}"),
            _ => format!(".{id}.{attempt}"),
        });
        let failure = |error| format!("can't create {path:?}: {error}");
        match take(&path).map_err(failure)? {
            Err(reason) => refusal = refusal.or(Some(reason)),
            Ok(file) => {
                match refusal {
                    Some(reason) => say!("{wanted:?} {reason}; recording to {path:?}"),
                    None if settings().record == Some(Place::Default) => {
                        say!("recording to {path:?}")
                    }
                    None => log::info!("recording to {path:?}"),
                }
                return Ok((HeldFile::new(file).map_err(failure)?, path));
            }
        }
    }
    Err(format!("no name is free beside {wanted:?}"))
}

/// Opens the recording after the program has closed its descriptor. The mappings keep the lock.
pub fn again(path: &Path, process: Process) -> io::Result<HeldFile> {
    let file = File::options().read(true).write(true).open(path)?;
    match read_header(&file) {
        Some(header) if header.process == process => HeldFile::new(file),
        _ => Err(io::Error::other("another file has taken its place")),
    }
}
