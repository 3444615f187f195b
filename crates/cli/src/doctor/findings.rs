//! What the doctor found. `--json` prints it as it stands here.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize)]
pub struct Findings {
    pub version: &'static str,
    pub library: String,
    /// The variables of the shim and of the system loaders that are set.
    pub environment: BTreeMap<String, String>,
    pub candidates: Vec<Candidate>,
    pub platforms: Vec<Platform>,
    /// A failure that no one driver can be blamed for.
    pub failure: Option<Failure>,
    pub advice: Vec<String>,
}

#[derive(Serialize)]
pub struct Candidate {
    pub library: String,
    /// What named it.
    pub source: String,
    pub fate: Fate,
    pub reason: String,
    /// The last lines that it printed before it crashed or hung.
    pub output: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Taken,
    Refused,
    Crashed,
    Hung,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Platform {
    pub name: Option<String>,
    pub vendor: Option<String>,
    pub version: Option<String>,
    /// The candidate that it comes from.
    pub library: String,
    /// `None` if the driver has no CLML.
    pub clml_versions: Option<Vec<String>>,
    pub clml_error: Option<String>,
    pub devices: Vec<Device>,
    pub failure: Option<Failure>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Device {
    pub name: Option<String>,
    pub r#type: Option<String>,
    pub version: Option<String>,
    pub driver_version: Option<String>,
    pub compute_units: Option<u32>,
    pub memory_bytes: Option<u64>,
    pub test_passed: bool,
    pub failure: Option<Failure>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub reason: String,
    /// The build log, or the last lines that the driver printed.
    pub output: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Failed,
    Crashed,
    Hung,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Healthy = 0,
    NothingWorks = 1,
    /// 2 is a wrong command line.
    SomethingFails = 3,
}

impl Findings {
    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.platforms.iter().flat_map(|platform| &platform.devices)
    }

    pub fn verdict(&self) -> Verdict {
        let something_fails = self.failure.is_some()
            || self.candidates.iter().any(Candidate::is_dangerous)
            || self.platforms.iter().any(|it| it.failure.is_some())
            || self.devices().any(|it| !it.test_passed);
        if !self.devices().any(|it| it.test_passed) {
            Verdict::NothingWorks
        } else if something_fails {
            Verdict::SomethingFails
        } else {
            Verdict::Healthy
        }
    }
}

impl Candidate {
    /// Whether it takes down a program that loads it.
    pub fn is_dangerous(&self) -> bool {
        matches!(self.fate, Fate::Crashed | Fate::Hung)
    }

    pub fn blame(&mut self, failure: Failure) {
        self.fate = match failure.kind {
            FailureKind::Failed => Fate::Refused,
            FailureKind::Crashed => Fate::Crashed,
            FailureKind::Hung => Fate::Hung,
        };
        self.reason = failure.reason;
        self.output = failure.output;
    }
}

impl Failure {
    pub fn new(kind: FailureKind, reason: impl Into<String>) -> Self {
        Self {
            kind,
            reason: reason.into(),
            output: Vec::new(),
        }
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Taken => "taken",
            Self::Refused => "refused",
            Self::Crashed => "CRASHED",
            Self::Hung => "HUNG",
        })
    }
}

impl fmt::Display for FailureKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Failed => "FAILED",
            Self::Crashed => "CRASHED",
            Self::Hung => "HUNG",
        })
    }
}
