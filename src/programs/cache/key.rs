//! The key: a hash of everything that can change what a build gives.

use clshim_cache::{Digest, push_field, uncovered};

use super::Build;
use crate::api::{cl, id};
use crate::discovery::{self, dispatch_table, slot_of};
use crate::host::Once;
use crate::os;

/// The starts of the names of the drivers' own variables. All count for every driver, since drivers
/// build on one another.
const DRIVER_VARIABLES: &str = "POCL_ RUSTICL_ CLOVER_ MESA_ GALLIUM_ GALLIVM_ LP_ NIR_ ACO_ CLC_ \
    R600_ AMD_ GPU_ ROC HSA_ HIP_ OCL_ INTEL_ IGC_ NEO CL_ VOLCANO_ CUDA_ NV_ __NV OCLGRIND_ MALI_ \
    ADRENO_ QCOM_ PVR VIV_ VC4CL_ CLVK_ CLSPV_ LLVM_ CCC_ OPENCL_LAYERS";

/// Those among them that only say where things are, or which devices to show.
const IDLE_VARIABLES: &str = "OCL_ICD_ POCL_CACHE_DIR POCL_DEBUG MESA_SHADER_CACHE_ CUDA_CACHE_ \
    CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES";

const PLATFORM_FACTS: [u32; 3] = [
    cl::CL_PLATFORM_NAME,
    cl::CL_PLATFORM_VENDOR,
    cl::CL_PLATFORM_VERSION,
];

const DEVICE_FACTS: [u32; 14] = [
    cl::CL_DEVICE_NAME,
    cl::CL_DEVICE_TYPE,
    cl::CL_DEVICE_VENDOR,
    cl::CL_DEVICE_VENDOR_ID,
    cl::CL_DEVICE_VERSION,
    cl::CL_DRIVER_VERSION,
    cl::CL_DEVICE_PROFILE,
    cl::CL_DEVICE_OPENCL_C_VERSION,
    cl::CL_DEVICE_EXTENSIONS,
    cl::CL_DEVICE_ADDRESS_BITS,
    cl::CL_DEVICE_IMAGE_SUPPORT,
    cl::CL_DEVICE_LOCAL_MEM_SIZE,
    cl::CL_DEVICE_MAX_COMPUTE_UNITS,
    cl::CL_DEVICE_MAX_WORK_GROUP_SIZE,
];

/// The drivers' variables at one moment.
#[derive(Default)]
pub struct Variables {
    /// The same in whatever order the environment has them.
    hash: [u8; 32],
    /// The values of those that add compiler options.
    options: Vec<u8>,
    /// With this, Intel's driver takes variables of any name.
    has_debug_keys: bool,
    disables_nvidia_cache: bool,
}

/// A driver may have read them as it started, before the application changed them.
static AT_START: Once<Variables> = Once::new();

#[inline(never)]
fn starts_with_any(name: &[u8], starts: &str) -> bool {
    let mut starts = starts.as_bytes().split(|byte| *byte == b' ');
    starts.any(|start| name.starts_with(start))
}

impl Variables {
    fn now() -> Variables {
        let mut variables = Variables::default();
        for (name, value) in std::env::vars_os() {
            let (mut name, value) = (name.into_encoded_bytes(), value.as_encoded_bytes());
            name.make_ascii_uppercase();
            variables.has_debug_keys |= name == b"NEOREADDEBUGKEYS" && value != b"0";
            variables.disables_nvidia_cache |= name == b"CUDA_CACHE_DISABLE" && value == b"1";
            if !starts_with_any(&name, DRIVER_VARIABLES) || starts_with_any(&name, IDLE_VARIABLES) {
                continue;
            }
            let mut kinds = ["OPTIONS", "FLAGS"].into_iter();
            if kinds.any(|kind| uncovered::contains(&name, kind)) {
                variables.options.push(b' ');
                variables.options.extend_from_slice(value);
            }
            push_field(&mut name, value);
            for (sum, byte) in variables.hash.iter_mut().zip(Digest::of(&name).0) {
                *sum = sum.wrapping_add(byte);
            }
        }
        variables
    }
}

pub fn note_variables() -> &'static Variables {
    (AT_START.get_or_make(Variables::now)).expect("reading the variables does not need them")
}

/// The build's options, and those that the driver may add.
fn all_options(build: &Build, now: &Variables) -> Vec<u8> {
    [build.option_text(), &note_variables().options, &now.options].concat()
}

pub fn uncovered_in_source(build: &Build) -> Option<String> {
    let source = &build.program.source;
    match source.is_il {
        true => uncovered::in_il(&source.bytes),
        false => uncovered::in_source(&source.bytes, &all_options(build, &Variables::now())),
    }
}

/// The error says why the build is not for the cache.
pub fn of(build: &Build, constants: &[u8]) -> Result<Digest, String> {
    let (program, driver) = (&*build.program, build.program.driver);
    let ask = |function, subject, name| driver.list(function, subject, name);
    let platform = driver.number(
        id::clGetDeviceInfo,
        &build.targets[..1],
        cl::CL_DEVICE_PLATFORM,
    );
    let platform = platform.ok_or("the device has no platform")?;
    let name: Vec<u8> = ask(id::clGetPlatformInfo, platform, cl::CL_PLATFORM_NAME);
    let at_start = note_variables();
    if name.starts_with(b"NVIDIA") && !at_start.disables_nvidia_cache {
        return Err("NVIDIA's driver has its own cache".into());
    }
    let now = Variables::now();
    if at_start.has_debug_keys || now.has_debug_keys {
        return Err("NEOReadDebugKeys lets any variable change the build".into());
    }
    if let Some(reason) = uncovered::in_options(&all_options(build, &now)) {
        return Err(reason);
    }

    let mut key = Vec::new();
    let kinds = [
        clshim_cache::FORMAT as u8,
        program.source.is_il.into(),
        size_of::<usize>() as u8,
    ];
    for field in [
        // A later version may know of more that the key can't cover.
        env!("CARGO_PKG_VERSION").as_bytes(),
        std::env::consts::ARCH.as_bytes(),
        &kinds,
        &Digest::of(&program.source.bytes).0,
        &build.options,
        constants,
        &at_start.hash,
        &now.hash,
        &driver_file(program.handle),
        &context_properties(build),
    ] {
        push_field(&mut key, field);
    }
    for name in PLATFORM_FACTS {
        push_field(&mut key, &ask(id::clGetPlatformInfo, platform, name));
    }
    for device in &build.devices {
        key.push(build.targets.contains(device).into());
        for name in DEVICE_FACTS {
            push_field(&mut key, &ask(id::clGetDeviceInfo, *device, name));
        }
    }
    Ok(Digest::of(&key))
}

/// Without the values that are addresses, which differ from run to run.
fn context_properties(build: &Build) -> Vec<u8> {
    let (program, name) = (&build.program, cl::CL_CONTEXT_PROPERTIES);
    let words: Vec<usize> = (program.driver).list(id::clGetContextInfo, program.context, name);
    let mut kept = Vec::new();
    for pair @ [name, value] in words.as_chunks().0 {
        if *name != cl::CL_CONTEXT_PLATFORM as usize && *value <= u16::MAX.into() {
            kept.extend_from_slice(bytemuck::bytes_of(pair));
        }
    }
    kept
}

/// The path, size and time of the driver's library: a driver is often rebuilt under the same version.
fn driver_file(program: usize) -> Vec<u8> {
    let code = || match discovery::found() {
        Some(found) => {
            let driver = found.full_library().or_else(|| found.driver_of(program));
            driver?.function(id::clBuildProgram)
        }
        None => slot_of(dispatch_table(program)?, id::clBuildProgram),
    };
    let mut identity = Vec::new();
    // There the compiler is in other libraries, and an update leaves every file's time as it was.
    #[cfg(target_os = "android")]
    for name in ["ro.build.fingerprint", "ro.vendor.build.fingerprint"] {
        push_field(&mut identity, os::android::property(name).as_bytes());
    }
    if let Some(module) = code().and_then(os::code_module) {
        push_field(&mut identity, module.path.as_os_str().as_encoded_bytes());
        if let Ok(file) = module.path.metadata() {
            let time = file.modified().ok();
            let time = time.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
            push_field(&mut identity, &file.len().to_le_bytes());
            push_field(
                &mut identity,
                &time.unwrap_or_default().as_nanos().to_le_bytes(),
            );
        }
    }
    identity
}
