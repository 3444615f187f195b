//! The libraries and modes that are compared.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde::Deserialize;

use crate::{Result, kit};

/// A row of `benches/modes.toml`, which describes the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mode {
    pub name: String,
    pub settings: BTreeMap<String, String>,
    #[serde(default)]
    pub added_ns: BTreeMap<String, f64>,
    #[serde(default)]
    pub with_many_objects: bool,
    pub write_ratio: Option<f64>,
    pub launch_ratio: Option<f64>,
    #[serde(default)]
    pub launch_beside_profiling: bool,
}

impl Mode {
    /// The modes with these names, or all of them.
    pub fn load(file: &Path, names: &[String]) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct Table {
            mode: Vec<Mode>,
        }
        let text =
            fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
        let mut modes = toml::from_str::<Table>(&text)?.mode;
        if let Some(unknown) = names
            .iter()
            .find(|name| modes.iter().all(|mode| mode.name != **name))
        {
            return Err(format!("benches/modes.toml has no mode {unknown:?}").into());
        }
        modes.retain(|mode| names.is_empty() || names.contains(&mode.name));
        Ok(modes)
    }
}

/// A `libOpenCL.so.1` with its settings.
#[derive(Clone)]
pub struct Contender {
    pub name: String,
    pub library: PathBuf,
    settings: BTreeMap<String, String>,
}

impl Contender {
    pub fn new(name: &str, folder: PathBuf) -> Result<Self> {
        let library = std::path::absolute(folder.join(kit::LIBRARY))?;
        if !library.exists() {
            return Err(format!("{} has no {}", folder.display(), kit::LIBRARY).into());
        }
        Ok(Self {
            name: name.into(),
            library,
            settings: BTreeMap::new(),
        })
    }

    pub fn peer(folder: PathBuf) -> Result<Self> {
        Self::new(
            &folder.file_name().unwrap_or_default().to_string_lossy(),
            folder.clone(),
        )
    }

    pub fn in_mode(&self, mode: &Mode) -> Self {
        Self {
            name: format!("{} {}", self.name, mode.name),
            settings: mode.settings.clone(),
            ..self.clone()
        }
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.settings.insert(variable.into(), value.into());
        self
    }

    /// A command that runs in `scratch` on this library, with one ICD.
    pub fn command(
        &self,
        program: impl AsRef<OsStr>,
        driver: impl AsRef<OsStr>,
        scratch: &Path,
    ) -> Result<Command> {
        // A vendors folder is the one way of naming a driver that every loader knows.
        let vendors = scratch.join("vendors");
        fs::create_dir_all(&vendors)?;
        fs::write(
            vendors.join("driver.icd"),
            driver.as_ref().as_encoded_bytes(),
        )?;

        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            if ["CLSHIM_", "OCL_ICD_", "OPENCL_"]
                .iter()
                .any(|ours| name.to_string_lossy().starts_with(ours))
            {
                command.env_remove(name);
            }
        }
        let inherited = env::var_os("LD_LIBRARY_PATH")
            .into_iter()
            .flat_map(|list| env::split_paths(&list).collect::<Vec<_>>());
        let library_path = env::join_paths(
            [self.library.with_file_name("")]
                .into_iter()
                .chain(inherited),
        )?;
        command
            .env("LD_LIBRARY_PATH", library_path)
            .env("OCL_ICD_VENDORS", vendors);
        command.envs(&self.settings).current_dir(scratch);
        Ok(command)
    }
}

/// What a command prints. It has to succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?}: {}\n{}", output.status, errors.trim_end()).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The least value seen for each name, in the order of first sight.
#[derive(Clone, Default)]
pub struct Minima(pub Vec<(String, f64)>);

impl Minima {
    pub fn add(&mut self, name: &str, value: f64) {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, least)) => *least = least.min(value),
            None => self.0.push((name.into(), value)),
        }
    }

    /// Adds each line that is a name and a number.
    pub fn add_lines(&mut self, text: &str) {
        for (name, value) in text.lines().filter_map(|line| line.split_once(' ')) {
            if let Ok(value) = value.parse() {
                self.add(name, value);
            }
        }
    }

    /// Not a number if there is none, which misses every target.
    pub fn get(&self, name: &str) -> f64 {
        self.0
            .iter()
            .find(|(known, _)| known == name)
            .map_or(f64::NAN, |(_, value)| *value)
    }
}
