//! What a program is made from, its stable name, and `CLSHIM_REPLACE`.

use std::io::ErrorKind;

use clshim_cache::Digest;

use super::{dump, table};
use crate::abi::Outcome;
use crate::api::{address, args, id};
use crate::call::Call;
use crate::host::{peek, say, settings};

/// OpenCL C or IL.
pub struct Source {
    pub bytes: Vec<u8>,
    pub is_il: bool,
    /// The name of the source that this one stands in for.
    replaced: Option<String>,
}

impl Source {
    /// `None` for arguments that the driver will refuse.
    fn of(call: &Call) -> Option<Source> {
        let is_il = call.args.function() != id::clCreateProgramWithSource;
        let mut bytes = Vec::new();
        if is_il {
            let il = args::clCreateProgramWithIL::of(call.args);
            bytes.extend_from_slice(peek::bytes(il.il, il.length)?);
        } else {
            let text = args::clCreateProgramWithSource::of(call.args);
            for piece in peek::sources(text.strings, text.count as usize, text.lengths) {
                bytes.extend_from_slice(piece?);
            }
            // Some programs count the terminator in a length.
            while bytes.pop_if(|byte| *byte == 0).is_some() {}
        }
        (!bytes.is_empty()).then_some(Source {
            bytes,
            is_il,
            replaced: None,
        })
    }

    /// Its first kernel and its hash, as in `saxpy-5d41402abc4b2a76`.
    pub fn name(&self) -> String {
        self.replaced.clone().unwrap_or_else(|| {
            let kernel = self.first_kernel().unwrap_or("program");
            format!("{kernel}-{:.16}", Digest::of(&self.bytes))
        })
    }

    /// Only a label, so it need not see through macros and comments.
    fn first_kernel(&self) -> Option<&str> {
        const LONGEST: usize = 64;
        let mut words = clshim_cache::identifiers(&self.bytes);
        words.find(|word| !self.is_il && matches!(*word, b"kernel" | b"__kernel"))?;
        words.find(|word| *word == b"void")?;
        let name = words.next()?;
        str::from_utf8(&name[..name.len().min(LONGEST)]).ok()
    }

    /// The content of the file in the folder of `CLSHIM_REPLACE`, if it differs.
    fn edited(&self, file_name: &str) -> Option<Vec<u8>> {
        let folder = settings().replace.as_ref()?.for_process(std::process::id());
        let path = folder.join(file_name);
        match std::fs::read(&path) {
            Ok(edited) if edited == self.bytes => {}
            Ok(edited) => {
                say!("CLSHIM_REPLACE: building {} instead", path.display());
                return Some(edited);
            }
            Err(error) if error.kind() == ErrorKind::NotFound && folder.is_dir() => {
                log::info!("CLSHIM_REPLACE: there is no {}", path.display());
            }
            Err(error) => say!(
                "CLSHIM_REPLACE: can't read {}: {error}; building the program's own source",
                path.display()
            ),
        }
        None
    }
}

pub fn create_program(call: &Call) -> Outcome {
    let Some(mut source) = Source::of(call) else {
        return call.proceed();
    };
    if settings().dump.is_some() || settings().replace.is_some() {
        let name = source.name();
        let file_name = [&*name, if source.is_il { ".spv" } else { ".cl" }].concat();
        dump::write_source(&file_name, &source.bytes);
        if let Some(edited) = source.edited(&file_name) {
            (source.bytes, source.replaced) = (edited, Some(name));
        }
    }
    let outcome = match source.replaced {
        Some(_) => create_instead(call, &source),
        None => call.proceed(),
    };
    if outcome.value != 0 {
        let context = call.args.raw(0) as usize;
        table::add_program(call.frame.route, context, outcome.value, source);
    }
    outcome
}

fn create_instead(call: &Call, source: &Source) -> Outcome {
    use args::{clCreateProgramWithIL as with_il, clCreateProgramWithSource as with_source};
    let terminated = [&source.bytes[..], b"\0"].concat();
    let (start, length) = (address(&*terminated), source.bytes.len());
    // SAFETY: the new arguments describe `terminated`, which outlives the call.
    unsafe {
        call.proceed_with(&match source.is_il {
            true => [
                (with_il::IL, start as u64),
                (with_il::LENGTH, length as u64),
            ]
            .to_vec(),
            false => vec![
                (with_source::COUNT, 1),
                (with_source::STRINGS, address(&start) as u64),
                (with_source::LENGTHS, address(&length) as u64),
            ],
        })
    }
}
