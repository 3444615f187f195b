//! Every function of the manifest: its arguments, its results, and what it does with nothing to call.

use std::collections::BTreeMap;

use clshim_testkit::{Mock, Outcome, Run, Target, Way, arguments};

#[test]
fn every_argument_and_result_passes_unchanged() {
    arguments::assert_forwarded_idle_and_traced(&Target::default());
}

fn results(outcome: &Outcome) -> BTreeMap<String, String> {
    let pairs = outcome
        .stdout
        .lines()
        .filter_map(|line| line.split_once(' '));
    pairs
        .map(|(name, result)| (name.into(), result.into()))
        .collect()
}

fn caller(mode: &str) -> Run {
    arguments::caller(&Target::default(), mode)
}

/// Each export's result, which has to be the same idle and traced.
#[track_caller]
fn results_of(run: Run) -> BTreeMap<String, String> {
    let (idle, traced) = (results(&run.succeed()), run.traced().succeed());
    assert_eq!(idle, results(&traced));
    let manifest = arguments::manifest();
    for (name, _) in
        arguments::forwarded(&manifest).filter(|(_, function)| function.export.is_some())
    {
        assert_eq!(traced.calls(name).len(), 1, "{name}: {traced}");
        assert_ne!(idle[name], "12345", "{name} leaves errcode_ret unwritten");
    }
    idle
}

fn is_failure(result: &str) -> bool {
    result.starts_with('-') || ["null", "void"].contains(&result)
}

#[test]
fn without_a_driver_every_export_fails() {
    for (name, result) in results_of(caller("null")) {
        assert!(is_failure(&result), "{name} gave {result}");
    }
}

#[test]
fn null_handles_give_the_stock_loaders_errors() {
    let mut stock = results(
        &caller("null")
            .drivers([Mock::icd("Alpha").build()])
            .way(Way::Stock)
            .succeed(),
    );
    assert!(stock.len() > 120);
    // The one function for which the stock loader has no default platform. This is the mock's answer.
    stock.insert("clGetGLContextInfoKHR".into(), "-1000".into());
    for driver in [Mock::icd("Alpha"), Mock::icd2("Beta")] {
        let shim = results_of(caller("null").drivers([driver.build()]));
        let differences: Vec<_> = stock
            .iter()
            .filter(|(name, result)| shim[*name] != **result)
            .map(|(name, result)| (name, result, &shim[name]))
            .collect();
        assert!(
            differences.is_empty(),
            "(function, stock loader, shim): {differences:?}"
        );
        assert!(
            shim.values()
                .all(|result| *result != Mock::NULL_HANDLE.to_string()),
            "{shim:?}"
        );
    }
}

#[test]
fn a_full_library_gets_null_handles_unchanged() {
    let library = Mock::full("Full").build();
    let direct = results(
        &caller("null")
            .way(Way::Stock)
            .env("LD_PRELOAD", &library)
            .succeed(),
    );
    assert_eq!(direct["clFinish"], Mock::NULL_HANDLE.to_string());
    let shim = results_of(caller("null").named_drivers([library]));
    for (name, result) in direct {
        assert_eq!(shim[&name], result, "{name}");
    }
}

#[test]
fn no_export_crashes_on_an_old_driver() {
    let manifest = arguments::manifest();
    for (major, minor) in [(1, 0), (1, 1), (1, 2), (2, 0), (3, 0)] {
        let driver = Mock::icd("Old")
            .version(major, minor)
            .guarded_table()
            .define("MOCK_BARE", 1);
        let results = results_of(caller("handles").drivers([driver.build()]));
        let version = format!("{major}.{minor}");
        for name in [
            "clFinish",
            "clSetUserEventStatus",
            "clUnloadPlatformCompiler",
            "clSetKernelExecInfo",
            "clGetKernelSuggestedLocalWorkSize",
        ] {
            let has_it = manifest.functions[name].since.as_ref().unwrap() <= &version;
            let equivalent = name == "clUnloadPlatformCompiler" && results[name] == "0";
            assert!(
                equivalent || results[name] == if has_it { "0" } else { "-59" },
                "{name} on {version}: {}",
                results[name]
            );
        }
    }
}
