//! The child process that touches the drivers, so that the doctor itself never does.

use std::ffi::CStr;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};

use super::findings::{Device, Failure, Platform};
use super::opencl::{Handle, OpenCl, Result, failed, text};

const CL_PLATFORM_VERSION: u32 = 0x0901;
const CL_PLATFORM_NAME: u32 = 0x0902;
const CL_PLATFORM_VENDOR: u32 = 0x0903;
const CL_DEVICE_TYPE: u32 = 0x1000;
const CL_DEVICE_MAX_COMPUTE_UNITS: u32 = 0x1002;
const CL_DEVICE_GLOBAL_MEM_SIZE: u32 = 0x101F;
const CL_DEVICE_NAME: u32 = 0x102B;
const CL_DRIVER_VERSION: u32 = 0x102D;
const CL_DEVICE_VERSION: u32 = 0x102F;
const CL_DEVICE_EXTENSIONS: u32 = 0x1030;
const DEVICE_TYPES: [(u64, &str); 4] = [(4, "GPU"), (2, "CPU"), (8, "accelerator"), (16, "custom")];

const TEST_KERNEL: &CStr =
    c"__kernel void square(__global uint *x) { size_t i = get_global_id(0); x[i] = x[i] * x[i] + 1; }";

/// With no index it only finds the drivers. With one it describes a platform, and with two it tests a device.
#[derive(clap::Args)]
pub struct Args {
    library: PathBuf,
    platform: Option<usize>,
    device: Option<usize>,
}

/// A line from the probe to the doctor.
#[derive(Serialize, Deserialize)]
pub enum Message {
    Calling(String),
    Platforms(Vec<usize>),
    /// All that is known so far.
    Platform(Box<Platform>),
    Done(Option<Failure>),
}

impl Message {
    /// Drivers print to the same pipe.
    const MARK: &str = "\x1eprobe ";

    pub fn send(&self) {
        let json = serde_json::to_string(self).unwrap_or_default();
        let _ = io::stdout().write_all(format!("{}{json}\n", Self::MARK).as_bytes());
    }

    pub fn parse(line: &str) -> Option<Self> {
        serde_json::from_str(line.split_once(Self::MARK)?.1).ok()
    }
}

pub fn main(args: Args) -> anyhow::Result<ExitCode> {
    prepare_to_crash();
    Message::Done(probe(args).err()).send();
    Ok(ExitCode::SUCCESS)
}

/// A crash ends the probe at once: no core file, and no dialog that waits for a click.
fn prepare_to_crash() {
    #[cfg(unix)]
    {
        let none = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: the pointer comes from a reference, and default actions run no code.
        unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &none);
            // Rust's stack-overflow handler would swallow one that a driver raises.
            libc::signal(libc::SIGSEGV, libc::SIG_DFL);
            libc::signal(libc::SIGBUS, libc::SIG_DFL);
        }
    }
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Diagnostics::Debug as debug;
        // SAFETY: it only sets flags of this process.
        unsafe {
            debug::SetErrorMode(debug::SEM_FAILCRITICALERRORS | debug::SEM_NOGPFAULTERRORBOX)
        };
    }
}

fn probe(args: Args) -> Result<()> {
    let cl = OpenCl::open(&args.library)?;
    let platforms = cl.platforms()?;
    let Some(index) = args.platform else {
        Message::Platforms(platforms.iter().map(|it| it.address()).collect()).send();
        return Ok(());
    };
    let nth = |list: &[Handle], index: usize| {
        let found = list.get(index).copied();
        found.ok_or_else(|| failed("it was gone when the driver was asked again"))
    };
    let platform = nth(&platforms, index)?;
    match args.device {
        None => describe(&cl, platform),
        Some(index) => test(&cl, platform, nth(&cl.devices(platform)?, index)?),
    }
}

/// Reports after each step, since the next may be the last.
fn describe(cl: &OpenCl, handle: Handle) -> Result<()> {
    let report = |platform: &Platform| Message::Platform(Box::new(platform.clone())).send();
    let info = |name| cl.platform_info(handle, name).map(text);
    let mut platform = Platform {
        name: Some(info(CL_PLATFORM_NAME)?),
        vendor: info(CL_PLATFORM_VENDOR).ok(),
        version: info(CL_PLATFORM_VERSION).ok(),
        ..Platform::default()
    };
    report(&platform);

    let mut advertises_clml = false;
    for device in cl.devices(handle)? {
        platform.devices.push(describe_device(cl, device));
        report(&platform);
        let extensions = text(
            cl.device_info(device, CL_DEVICE_EXTENSIONS)
                .unwrap_or_default(),
        );
        advertises_clml |= extensions
            .split_whitespace()
            .any(|it| it == "cl_qcom_ml_ops");
    }

    match cl.clml_versions(handle, advertises_clml) {
        Ok(versions) => {
            let dotted = |(major, minor)| format!("{major}.{minor}");
            platform.clml_versions = versions.map(|it| it.into_iter().map(dotted).collect());
        }
        Err(failure) => platform.clml_error = Some(failure.reason),
    }
    report(&platform);
    Ok(())
}

fn describe_device(cl: &OpenCl, device: Handle) -> Device {
    let info = |name| cl.device_info(device, name).ok();
    let long = |name| Some(u64::from_ne_bytes(info(name)?.try_into().ok()?));
    let type_name = |bits: u64| DEVICE_TYPES.into_iter().find(|(bit, _)| bits & bit != 0);
    let compute_units = info(CL_DEVICE_MAX_COMPUTE_UNITS).and_then(|it| it.try_into().ok());
    Device {
        name: info(CL_DEVICE_NAME).map(text),
        r#type: long(CL_DEVICE_TYPE)
            .and_then(type_name)
            .map(|(_, name)| name.into()),
        version: info(CL_DEVICE_VERSION).map(text),
        driver_version: info(CL_DRIVER_VERSION).map(text),
        compute_units: compute_units.map(u32::from_ne_bytes),
        memory_bytes: long(CL_DEVICE_GLOBAL_MEM_SIZE),
        ..Device::default()
    }
}

fn test(cl: &OpenCl, platform: Handle, device: Handle) -> Result<()> {
    let mut values: Vec<u32> = (0..256).collect();
    cl.run_kernel((platform, device), (TEST_KERNEL, c"square"), &mut values)?;
    match (0..)
        .zip(values)
        .find(|&(input, output)| output != input * input + 1)
    {
        None => Ok(()),
        Some((input, output)) => Err(failed(format!(
            "every call succeeded, but {input} * {input} + 1 came back as {output}"
        ))),
    }
}
