//! What to do about each finding.

use std::collections::HashSet;

use clshim_settings::Settings;

use super::findings::{Candidate, Failure, FailureKind, Fate, Findings, Platform, Verdict};

const INSTALL: &str = if cfg!(target_os = "android") {
    "This device shows no OpenCL library in the usual places. If it has one elsewhere under /vendor, name it in \
     CLSHIM_DRIVER."
} else if cfg!(windows) {
    "Install your GPU vendor's graphics driver, which includes OpenCL."
} else {
    "Install a driver: your GPU vendor's, or PoCL for the CPU (on Debian and Ubuntu, `apt install pocl-opencl-icd`). \
     For one that is installed but not registered, name its library in CLSHIM_DRIVER."
};

const START: &str = if cfg!(any(target_os = "linux", target_os = "android")) {
    "To see a program's calls: clshim run --trace -- PROGRAM"
} else {
    "To see a program's calls, put the library beside it and set CLSHIM_TRACE=on."
};

/// What dynamic linkers say of a library that is not all there.
const LINKER_ERRORS: [&str; 3] = ["No such file", "not found", "undefined symbol"];

/// Variables that keep drivers or devices from being found.
const LIMITING: [&str; 5] = [
    "CLSHIM_DRIVER",
    "CLSHIM_PLATFORM",
    "CLSHIM_DEVICE",
    "OCL_ICD_VENDORS",
    "OPENCL_VENDOR_PATH",
];

pub fn next_steps(findings: &Findings) -> Vec<String> {
    let mut steps = Vec::new();
    for (variable, value) in &findings.environment {
        let problem = Settings::default().set(variable, value.as_ref()).err();
        steps.extend(problem);
    }
    steps.extend(findings.candidates.iter().filter_map(for_candidate));
    steps.extend(findings.platforms.iter().flat_map(for_platform));
    if findings.failure.is_some() {
        steps.push("No single driver is to blame. Try one at a time with CLSHIM_DRIVER, and without OPENCL_LAYERS.".into());
    }
    let failures = findings.platforms.iter().map(|it| &it.failure);
    let mut failures = failures
        .chain(findings.devices().map(|it| &it.failure))
        .flatten();
    if failures.any(|it: &Failure| it.kind == FailureKind::Hung)
        || findings.candidates.iter().any(|it| it.fate == Fate::Hung)
    {
        steps
            .push("If the machine is only slow or busy, try again with a longer --timeout.".into());
    }
    if findings.devices().next().is_none() {
        steps.extend(for_no_device(findings));
    }
    #[cfg(target_os = "android")]
    steps.extend(clshim_android::diagnosis::outlook_for_apps(
        clshim_android::Device::THIS,
    ));
    if findings.verdict() != Verdict::NothingWorks {
        steps.push(START.into());
    }
    let mut seen = HashSet::new();
    steps.retain(|step| seen.insert(step.clone()));
    steps
}

fn for_candidate(candidate: &Candidate) -> Option<String> {
    let (library, source) = (&candidate.library, &candidate.source);
    let avoid = match source.strip_prefix("listed in ") {
        Some(file) if file.contains(".icd") => {
            format!("rename {file} so that it does not end in .icd")
        }
        _ if source == "a layer" => "take it out of OPENCL_LAYERS or the layers folder".into(),
        _ => "name only the drivers that work in CLSHIM_DRIVER".into(),
    };
    let is_incomplete = LINKER_ERRORS.iter().any(|it| candidate.reason.contains(it));
    if candidate.is_dangerous() {
        Some(format!(
            "{library} takes down programs that load it. Update or remove it; until then, {avoid}."
        ))
    } else if is_incomplete && source != "probed" {
        Some(format!(
            "{library} or something that it needs is missing. Install it again, or {avoid}."
        ))
    } else {
        None
    }
}

fn for_platform(platform: &Platform) -> Vec<String> {
    let library = &platform.library;
    let mut steps = Vec::new();
    if platform.failure.is_some() {
        steps.push(format!(
            "{library} fails basic queries. Update it; until then, name only the drivers that work in CLSHIM_DRIVER."
        ));
    } else if platform.devices.is_empty() && platform.name.as_deref() == Some("rusticl") {
        steps.push("rusticl shows a device only when RUSTICL_ENABLE names its Mesa driver: radeonsi, iris or llvmpipe, for example.".into());
    }
    for device in platform.devices.iter().filter(|it| !it.test_passed) {
        let name = device.name.as_deref().unwrap_or("A device");
        steps.push(format!(
            "{name} can't run a simple kernel. Update {library}; until then, hide the device with a `-` and part of \
             its name in CLSHIM_DEVICE."
        ));
    }
    if platform.clml_error.is_some() {
        steps.push(format!(
            "CLML does not start in {library}: its back end is missing or failed to load."
        ));
    }
    steps
}

fn for_no_device(findings: &Findings) -> Vec<String> {
    let is_set = |name: &&str| {
        findings
            .environment
            .get(*name)
            .is_some_and(|it| !it.is_empty())
    };
    let limits = LIMITING.into_iter().filter(is_set);
    let mut steps: Vec<_> = limits
        .map(|name| format!("{name} limits what is found. Correct or unset it."))
        .collect();
    if cfg!(target_os = "linux") && !findings.platforms.is_empty() {
        steps.push(
            "A driver shows no device when its hardware is absent or out of reach. Check that its kernel module is \
             loaded and that you may open /dev/dri/*, /dev/kfd or /dev/nvidia* (often the groups render and video)."
                .into(),
        );
    }
    steps.push(INSTALL.into());
    steps
}
