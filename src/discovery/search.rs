//! Tries the candidates in turn, and remembers each one's fate.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clshim_settings::internal::event;
use log::{Level, debug, info, log_enabled, warn};

use super::handshake::{self, Refusal};
use super::list_files::has_extension;
use super::{Candidate, Driver, Library, Origin, system};
use crate::abi::{Calls, Queries};
use crate::api::{address_mut, cl, id};
use crate::host::environment::variable;
use crate::host::{Lock, command, say, settings};
use crate::os;

#[derive(Default)]
pub struct Found {
    /// The platforms of ICDs, or one full library.
    pub drivers: Vec<Driver>,
    /// The ICD platform that stands in for null, or 0.
    pub default_platform: usize,
    pub fates: Vec<Fate>,
    /// Also keeps them reachable, for leak checkers.
    opened: Vec<&'static Library>,
}

pub struct Fate {
    pub candidate: Candidate,
    /// What it was taken as, or why it was refused.
    pub verdict: Result<&'static str, String>,
}

impl fmt::Display for Origin {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Origin::Variable(name) => write!(out, "named by {name}"),
            // A key or a device, whose backslashes would be doubled.
            #[cfg(windows)]
            Origin::Registered(place) => write!(out, "listed in {}", place.display()),
            #[cfg(unix)]
            Origin::Registered(list) => write!(out, "listed in {list:?}"),
            Origin::Probe => out.write_str("probed"),
        }
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Candidate { library, origin } = &self.candidate;
        match &self.verdict {
            Ok(kind) => write!(out, "{library:?} ({origin}): taken as {kind}"),
            Err(reason) => write!(
                out,
                "{library:?} ({origin}): refused: {}",
                reason.replace(char::is_control, " ")
            ),
        }
    }
}

/// The driver whose code the search is running: its path and, once that is open, its library.
static STARTING: Lock<(PathBuf, Option<&'static Library>)> = Lock::new((PathBuf::new(), None));

pub fn library_being_started() -> Option<&'static Library> {
    STARTING.lock().1
}

/// Says whether a thread may go on waiting for the search. A thread of the starting driver may
/// not, as the driver may be waiting for it.
pub fn patience(caller: usize) -> impl Fn() -> bool {
    // For deadlocks that can't be seen, such as a constructor that holds the dynamic linker's lock.
    const LONGEST_WAIT: Duration = Duration::from_secs(60);
    let began = os::monotonic_nanoseconds();
    move || {
        let module = os::code_module(crate::host::caller::address(caller));
        let name = module.as_ref().and_then(|module| module.path.file_name());
        let is_driver = name.is_some() && name == STARTING.lock().0.file_name();
        !is_driver && Duration::from_nanos(os::monotonic_nanoseconds() - began) < LONGEST_WAIT
    }
}

pub fn run() -> Found {
    let mut found = Found::default();
    match &settings().driver {
        Some(named) => found.try_named(&named.0),
        None => found.try_system(),
    }
    if found.drivers.len() > 1 {
        found.warn_of_twins();
        if system::SORTS_PLATFORMS
            && variable("OCL_ICD_PLATFORM_SORT").is_none_or(|sort| sort != "none")
        {
            found.sort();
        }
    }
    let index = variable("OCL_ICD_DEFAULT_PLATFORM")
        .map_or(Some(0), |index| index.to_str()?.trim_ascii().parse().ok());
    let default = index.and_then(|index: usize| found.drivers.get(index)?.icd());
    found.default_platform = default.map_or(0, |(platform, _)| platform);
    for driver in &found.drivers {
        let platform = driver.icd().map_or(0, |(platform, _)| platform);
        command::tell_doctor(event::PLATFORM, &driver.library.path, &platform, "");
    }
    if found.drivers.is_empty() {
        info!("no OpenCL driver was found; `clshim doctor` says what to do");
    }
    found
}

/// `libfoo` of `/usr/lib/libfoo.so.1`.
fn stem(path: &Path) -> Option<&[u8]> {
    path.file_name()?
        .as_encoded_bytes()
        .split(|byte| *byte == b'.')
        .next()
}

impl Found {
    /// The full or Pixel-style library, if that is what was found.
    #[inline]
    pub fn full_library(&self) -> Option<&Driver> {
        self.drivers.first().filter(|driver| driver.icd().is_none())
    }

    fn try_named(&mut self, libraries: &[PathBuf]) {
        for library in libraries {
            let problem = has_extension(library, "icd")
                .then(|| "it is an .icd file; name the library that it lists".into());
            self.try_candidate(
                Candidate {
                    library: library.clone(),
                    origin: Origin::Variable("CLSHIM_DRIVER"),
                },
                problem,
            );
        }
        if self.drivers.is_empty() && !log_enabled!(Level::Info) {
            self.fates.iter().for_each(|fate| say!("{fate}"));
        }
    }

    fn try_system(&mut self) {
        let listing = system::listing();
        for (candidate, problem) in listing.candidates {
            self.try_candidate(candidate, problem);
        }
        // A probed loader would load that driver again, and take the blame for it.
        let is_left_out = |fate: &Fate| command::is_left_out(&fate.candidate.library);
        if listing.is_exclusive || !self.drivers.is_empty() || self.fates.iter().any(is_left_out) {
            return;
        }
        for library in system::probes() {
            let target = library.canonicalize().unwrap_or_default();
            let is_off = listing
                .switched_off
                .iter()
                .any(|off| [stem(&library), stem(&target)].contains(&stem(off)));
            let problem = is_off.then(|| "its .icd file is renamed, which switches it off".into());
            self.try_candidate(
                Candidate {
                    library,
                    origin: Origin::Probe,
                },
                problem,
            );
            if self.full_library().is_some() {
                return;
            }
        }
        #[cfg(target_os = "android")]
        if self.drivers.is_empty() {
            system::tell_why_no_driver(&self.fates);
        }
    }

    fn try_candidate(&mut self, candidate: Candidate, problem: Option<String>) {
        debug!("trying {:?} ({})", candidate.library, candidate.origin);
        let verdict = problem.map_or_else(|| self.start(&candidate), Err);
        command::tell_fate(&candidate.library, &candidate.origin, verdict.as_deref());
        let fate = Fate { candidate, verdict };
        info!("{fate}");
        self.fates.push(fate);
    }

    fn start(&mut self, candidate: &Candidate) -> Result<&'static str, String> {
        if let Some(full) = self.full_library() {
            return Err(format!(
                "the full library {:?} is in use, and can't be joined",
                full.library.path
            ));
        }
        *STARTING.lock() = (candidate.library.clone(), None);
        let library = Library::open(&candidate.library)?;
        STARTING.lock().1 = Some(library);
        let is_same = |other: &&&Library| other.is_same_as(library);
        let earlier = self.opened.iter().find(is_same).copied();
        self.opened.push(library);
        library.refuse_shim()?;
        let is_retry = self.drivers.is_empty() && matches!(candidate.origin, Origin::Probe);
        if let Some(earlier) = earlier.filter(|_| !is_retry) {
            return Err(format!("it is a duplicate of {:?}", earlier.path));
        }
        let drivers = match candidate.origin {
            Origin::Registered(_) => handshake::as_icd(library),
            // Only ICDs can share a process: a full library's handles don't say whose they are.
            _ if !self.drivers.is_empty() => handshake::as_icd(library),
            Origin::Variable(_) => handshake::as_icd(library)
                .or_else(|refusal| refusal.or(|| handshake::as_full_library(library))),
            // A phone's libOpenCL.so may pass the ICD lookup on to a library with other handles.
            Origin::Probe => handshake::as_full_library(library)
                .or_else(|refusal| refusal.or(|| handshake::as_icd(library))),
        };
        let mut drivers = drivers.map_err(|refusal| match refusal {
            Refusal::Failed(reason) => reason,
            Refusal::OtherKind if library.symbol(id::clGetPlatformIDs.name()).is_some() => {
                "it is not an ICD; a full library is used only alone, as in CLSHIM_DRIVER".into()
            }
            Refusal::OtherKind => "it is not an OpenCL driver: it has neither clIcdGetPlatformIDsKHR nor clGetPlatformIDs".into(),
        })?;
        drivers.retain(|driver| self.drivers.iter().all(|known| known.icd() != driver.icd()));
        let kind = drivers
            .first()
            .ok_or("its platforms are duplicates")?
            .kind();
        self.drivers.append(&mut drivers);
        Ok(kind)
    }

    fn warn_of_twins(&self) {
        if !log_enabled!(Level::Warn) {
            return;
        }
        let name = |driver: &Driver| {
            driver
                .ask(
                    id::clGetPlatformInfo,
                    &[driver.icd()?.0],
                    cl::CL_PLATFORM_NAME,
                )
                .text()
        };
        for (index, driver) in self.drivers.iter().enumerate() {
            let is_twin = |other: &&Driver| {
                !other.library.is_same_as(driver.library) && name(other) == name(driver)
            };
            if let Some(twin) = self.drivers[..index].iter().find(is_twin) {
                warn!(
                    "{:?} and {:?} give platforms of the same name; one may be a stale copy",
                    twin.library.path, driver.library.path
                );
            }
        }
    }

    /// As ocl-icd does: most GPUs first, then most CPUs, then most devices.
    fn sort(&mut self) {
        let mut ranks: Vec<[u32; 3]> = Vec::new();
        for driver in std::mem::take(&mut self.drivers) {
            *STARTING.lock() = (driver.library.path.clone(), Some(driver.library));
            command::tell_entering(&driver.library.path);
            let platform = driver.icd().map_or(0, |(platform, _)| platform);
            let rank = [
                cl::CL_DEVICE_TYPE_GPU,
                cl::CL_DEVICE_TYPE_CPU,
                cl::CL_DEVICE_TYPE_ALL,
            ]
            .map(|device_type| {
                let mut count = 0_u32;
                // SAFETY: the platform is the driver's, and `count` is writable.
                unsafe {
                    driver.clGetDeviceIDs(platform, device_type, 0, 0, address_mut(&mut count))
                };
                count
            });
            let place = ranks.partition_point(|other| *other >= rank);
            ranks.insert(place, rank);
            self.drivers.insert(place, driver);
        }
    }
}
