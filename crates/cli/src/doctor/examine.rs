//! Decides which probes to run, and whom to blame when one does not come back.

use std::collections::HashMap;
use std::env;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use clshim_settings::{DECLARATIONS, internal, variable};

use super::child::{Transcript, Until, watch};
use super::findings::{Candidate, Failure, Findings, Platform};

/// The settings that decide what a program finds. The others would disturb the test, or overwrite a recording.
const OBEYED: [&str; 4] = ["driver", "platform", "device", "clml_version"];

pub struct Examination<'a> {
    library: &'a Path,
    patience: Duration,
    /// Libraries that stopped the search, and are left out of later ones.
    culprits: HashMap<String, Failure>,
}

impl<'a> Examination<'a> {
    pub fn new(library: &'a Path, patience: Duration) -> Self {
        Self {
            library,
            patience,
            culprits: HashMap::new(),
        }
    }

    pub fn carry_out(mut self) -> io::Result<Findings> {
        let search = self.search()?;
        let platform_libraries = search.platform_libraries();
        let mut findings = Findings {
            candidates: search.candidates,
            failure: search.failure,
            ..Findings::default()
        };
        for candidate in &mut findings.candidates {
            if let Some(failure) = self.culprits.get(&candidate.library) {
                candidate.blame(failure.clone());
            }
        }
        if search.answered && findings.failure.is_some() {
            self.blame_for_exit(&mut findings)?;
        }
        for (index, library) in platform_libraries.into_iter().enumerate() {
            findings.platforms.push(self.platform(index, library)?);
        }
        Ok(findings)
    }

    fn probe(&self, indices: &[usize]) -> io::Result<Command> {
        let mut probe = Command::new(env::current_exe()?);
        probe.arg("internal-probe").arg(self.library);
        probe.args(indices.iter().map(usize::to_string));
        for setting in DECLARATIONS.iter().filter(|it| !OBEYED.contains(&it.name)) {
            probe.env_remove(setting.variable());
        }
        let skipped: String = self.culprits.keys().map(|it| format!("{it}\n")).collect();
        // Never empty, which some systems take for unset.
        probe.env(internal::DOCTOR, skipped + "\n");
        Ok(probe)
    }

    /// Searches for drivers, again and again without the one that stopped the last search.
    fn search(&mut self) -> io::Result<Transcript> {
        loop {
            let mut search = watch(self.probe(&[])?, self.patience, Until::Exited)?;
            let is_new = |library: &String| !self.culprits.contains_key(library);
            match (search.entered.take().filter(is_new), &search.failure) {
                (Some(culprit), Some(failure)) if !search.answered => {
                    self.culprits.insert(culprit, failure.clone());
                }
                _ => return Ok(search),
            }
        }
    }

    /// Nothing shows whose clean-up was running, so each driver is tried alone.
    fn blame_for_exit(&self, findings: &mut Findings) -> io::Result<()> {
        let is_suspect = |it: &&mut Candidate| !it.is_dangerous() && !it.library.is_empty();
        for candidate in findings.candidates.iter_mut().filter(is_suspect) {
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
