//! A library that is opened once and never closed.

use std::path::{Path, PathBuf};

use crate::abi::{Calls, Outcome, Queries, invoke};
use crate::api::{Arguments, Function, cl, id};
use crate::host::command;
use crate::os;

pub struct Library {
    pub path: PathBuf,
    handle: libloading::Library,
}

impl Library {
    /// What this library answers to `CL_LAYER_NAME`, by which its copies know each other.
    pub const SHIM_NAME: &str = "clshim";

    pub fn open(path: &Path) -> Result<&'static Library, String> {
        if command::is_left_out(path) {
            return Err("the doctor left it out".into());
        }
        command::tell_entering(path);
        let opened = os::open_library(path);
        #[cfg(target_os = "android")]
        let opened = opened.or_else(|error| super::system::open_for_program(path).ok_or(error));
        let handle = opened?;
        Ok(Box::leak(Box::new(Library {
            path: path.into(),
            handle,
        })))
    }

    /// A symbol of the library or its dependencies, of which the shim may be one.
    fn any_symbol(&self, name: &str) -> Option<usize> {
        // SAFETY: the address is only read as a number.
        let address = unsafe { *self.handle.get::<usize>(name).ok()? };
        (address != 0).then_some(address)
    }

    pub fn symbol(&self, name: &str) -> Option<usize> {
        self.any_symbol(name)
            .filter(|address| !is_own_code(*address))
    }

    /// Whether both lead to the same code, as a library and a link to it do.
    pub fn is_same_as(&self, other: &Library) -> bool {
        let names = [
            id::clGetExtensionFunctionAddress.name(),
            id::clGetPlatformIDs.name(),
            id::clInitLayer.name(),
            id::clInitLayerWithProperties.name(),
            "loadOpenCLPointer",
        ];
        let entry_points = |library: &Library| names.map(|name| library.symbol(name));
        let own = entry_points(self);
        own.iter().any(Option::is_some) && own == entry_points(other)
    }

    /// Refuses this library and its copies, without starting them.
    pub fn refuse_shim(&self) -> Result<(), String> {
        let module =
            |function: Function| Some(os::code_module(self.any_symbol(function.name())?)?.id);
        let Some(layer) = module(id::clGetLayerInfo) else {
            return Ok(());
        };
        // A driver or layer that is linked to the shim has entry points of its own.
        let entry_points = [id::clGetExtensionFunctionAddress, id::clGetPlatformIDs];
        let has_own = entry_points
            .into_iter()
            .any(|function| module(function) != Some(layer));
        if has_own || self.symbol("loadOpenCLPointer").is_some() {
            Ok(())
        } else if layer == os::own_module() {
            Err("it is this library itself".into())
        } else if self
            .ask(id::clGetLayerInfo, &[], cl::CL_LAYER_NAME)
            .text()
            .as_deref()
            == Some(Self::SHIM_NAME)
        {
            Err("it is another copy of clshim itself".into())
        } else {
            Ok(())
        }
    }
}

pub fn is_own_code(address: usize) -> bool {
    os::code_module(address).is_some_and(|module| module.id == os::own_module())
}

/// Calls the library's own exports.
impl Calls for Library {
    unsafe fn call(&self, args: Arguments) -> Outcome {
        let target = self.symbol(args.function().name());
        // SAFETY: an export of that name is that function; the caller vouches for the arguments.
        target.map_or(Outcome::MISSING, |target| unsafe { invoke(target, args) })
    }
}
