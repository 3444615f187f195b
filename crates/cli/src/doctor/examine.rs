//! Decides which probes to run, and whom to blame when one does not come back.

use std::env;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use clshim_settings::{DECLARATIONS, internal, variable};

use super::child::{Transcript, Until, watch};
use super::findings::{Candidate, Fate, Findings, Platform};

/// The settings that decide what a program finds. The others would disturb the test, or overwrite a recording.
const OBEYED: [&str; 4] = ["driver", "platform", "device", "clml_version"];

pub struct Examination<'a> {
    library: &'a Path,
    patience: Duration,
    /// Candidates that stopped the search, and are left out of later ones.
    culprits: Vec<Candidate>,
}

impl<'a> Examination<'a> {
    pub fn new(library: &'a Path, patience: Duration) -> Self {
        Self {
            library,
            patience,
            culprits: Vec::new(),
        }
    }

    pub fn carry_out(mut self) -> io::Result<Findings> {
        let search = self.search()?;
        let mut findings = Findings {
            candidates: self.with_culprits(search.candidates),
            failure: search.failure,
            ..Findings::default()
        };
        if search.answered && findings.failure.is_some() {
            self.blame_for_exit(&mut findings)?;
        }
        for (index, library) in search.platform_libraries.into_iter().enumerate() {
            findings.platforms.push(self.platform(index, library)?);
        }
        Ok(findings)
    }

    fn probe(&self, indices: &[usize]) -> io::Result<Command> {
        let mut probe = Command::new(env::current_exe()?);
        probe.arg("doctor-probe").arg(self.library);
        probe.args(indices.iter().map(usize::to_string));
        for setting in DECLARATIONS.iter().filter(|it| !OBEYED.contains(&it.name)) {
            probe.env_remove(setting.variable());
        }
        let skipped: String = self
            .culprits
            .iter()
            .map(|it| it.library.clone() + "\n")
            .collect();
        // Never empty, which some systems take for unset.
        probe.env(internal::DOCTOR, skipped + "\n");
        Ok(probe)
    }

    /// Searches for drivers, again and again without the one that stopped the last search.
    fn search(&mut self) -> io::Result<Transcript> {
        loop {
            let mut search = watch(self.probe(&[])?, self.patience, Until::Exited)?;
            let is_new = |it: &Candidate| self.culprits.iter().all(|old| old.library != it.library);
            match (search.entered.take().filter(is_new), &search.failure) {
                (Some(mut culprit), Some(failure)) if !search.answered => {
                    culprit.blame(failure.clone());
                    self.culprits.push(culprit);
                }
                _ => return Ok(search),
            }
        }
    }

    fn with_culprits(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        for culprit in self.culprits.iter().cloned() {
            match candidates
                .iter_mut()
                .find(|it| it.library == culprit.library)
            {
                Some(skipped) => *skipped = culprit,
                None => candidates.push(culprit),
            }
        }
        candidates
    }

    /// Nothing shows whose clean-up was running, so each driver is tried alone.
    fn blame_for_exit(&self, findings: &mut Findings) -> io::Result<()> {
        for candidate in findings
            .candidates
            .iter_mut()
            .filter(|it| it.fate != Fate::Absent)
        {
            if candidate.is_dangerous() {
                continue;
            }
            let mut alone = self.probe(&[])?;
            alone.env(variable("driver"), &candidate.library);
            if let Some(failure) = watch(alone, self.patience, Until::Exited)?.failure {
                candidate.blame(failure);
                findings.failure = None;
            }
        }
        Ok(())
    }

    fn platform(&self, index: usize, library: String) -> io::Result<Platform> {
        let described = watch(self.probe(&[index])?, self.patience, Until::Answered)?;
        let mut platform = Platform {
            library,
            failure: described.failure,
            ..described.platform.unwrap_or_default()
        };
        for (number, device) in platform.devices.iter_mut().enumerate() {
            device.failure = watch(
                self.probe(&[index, number])?,
                self.patience,
                Until::Answered,
            )?
            .failure;
            device.test_passed = device.failure.is_none();
        }
        Ok(platform)
    }
}
