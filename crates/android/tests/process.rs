//! What follows from the kind of process: its properties, its cache folder and its logcat entries.

use std::path::Path;

use clshim_android::logcat::{LONGEST_ENTRY, Priority, for_each_entry};
use clshim_android::{Entry, Files, Process, properties};
use clshim_settings::{Errors, NAMES, Place, Settings};

const CACHE: &str = "/data/user/10/com.example/cache";

fn app(is_open: bool) -> Process {
    let runtime = "/system/bin/app_process64".as_ref();
    Process::new(runtime, b"com.example:gpu\0\0\0", 1_010_123, is_open)
}

fn program(id: u32) -> Process {
    Process::new("/data/local/tmp/bench".as_ref(), b"./bench\0-n\0", id, true)
}

fn apply(process: &Process, set: &[(&str, &str)]) -> (Settings, Vec<String>) {
    let read = |name: &str| {
        let found = set
            .iter()
            .find(|(rest, _)| name == format!("debug.clshim.{rest}"));
        found.map_or("", |(_, value)| value).into()
    };
    let mut settings = Settings::default();
    let complaints = properties::apply(&mut settings, process, Some(CACHE.as_ref()), &read);
    (settings, complaints)
}

#[test]
fn a_property_is_for_all_apps_or_one() {
    let set = [
        ("trace", "on"),
        ("trace.com.example", "off"),
        ("check.bench", " YES "),
    ];
    let (settings, complaints) = apply(&app(true), &set);
    assert!(settings.trace.is_none() && settings.check.is_none() && complaints.is_empty());
    let (settings, _) = apply(&program(2000), &set);
    assert!(settings.trace.is_some() && settings.check.is_some());
}

#[test]
fn a_bad_property_is_named_and_leaves_the_rest() {
    let set = [("errors", "explain"), ("errors.com.example", "explian")];
    let (settings, complaints) = apply(&app(true), &set);
    assert!(settings.errors == Some(Errors::Explain));
    let [complaint] = &*complaints else {
        panic!("{complaints:?}")
    };
    assert!(complaint.starts_with("debug.clshim.errors.com.example=\"explian\" is ignored"));
}

#[test]
fn a_release_app_and_its_children_take_only_log_and_explain() {
    for process in [app(false), program(10_123)] {
        let everything: Vec<_> = NAMES.iter().map(|name| (*name, "on")).collect();
        let (settings, complaints) = apply(&process, &everything);
        assert!(settings.log.is_some() && settings.errors == Some(Errors::Explain));
        assert!(settings.driver.is_none() && settings.output.is_none() && settings.trace.is_none());
        assert_eq!(complaints.len(), NAMES.len() - 2);
        assert!(complaints.iter().all(|it| it.contains("not debuggable")));

        let (settings, complaints) = apply(&process, &[("errors", "ABORT")]);
        assert!(settings.errors.is_none() && complaints.len() == 1);
    }
}

#[test]
fn a_relative_path_starts_in_the_apps_cache() {
    let set = [
        ("output", "trace.txt"),
        ("replace", "/data/local/tmp/edits"),
        ("record", "on"),
        ("driver", "libmali.so"),
    ];
    let (settings, _) = apply(&app(true), &set);
    assert_eq!(
        settings.output.unwrap().0,
        Path::new(CACHE).join("trace.txt")
    );
    assert_eq!(
        settings.replace.unwrap().0,
        Path::new("/data/local/tmp/edits")
    );
    assert!(matches!(settings.record, Some(Place::Default)));
    assert_eq!(settings.driver.unwrap().0, [Path::new("libmali.so")]);
}

#[test]
fn names_fit_the_31_bytes_of_android_7() {
    assert!(
        NAMES
            .iter()
            .all(|name| properties::PREFIX.len() + name.len() <= 31)
    );
}

struct Only(&'static str);

impl Files for Only {
    fn entry(&self, path: &Path) -> Entry {
        if path == self.0 {
            Entry::File
        } else {
            Entry::Absent
        }
    }

    fn read(&self, _: &Path) -> std::io::Result<String> {
        Err(std::io::ErrorKind::NotFound.into())
    }
}

#[test]
fn an_apps_cache_is_its_own() {
    let adopted = "/mnt/expand/1234/user/10/com.example/cache";
    let cache =
        |process: Process, only, told: &str| process.app_cache(&Only(only), Some(told.as_ref()));
    assert_eq!(cache(app(false), CACHE, adopted), Some(CACHE.into()));
    assert_eq!(cache(app(false), adopted, adopted), Some(adopted.into()));
    assert_eq!(
        cache(app(false), "/data/local/tmp", "/data/local/tmp"),
        None
    );
    assert_eq!(cache(program(2000), adopted, adopted), None);
}

fn entries(text: &str) -> Vec<(Priority, String)> {
    let mut entries = Vec::new();
    for_each_entry(text.as_bytes(), &mut |priority, entry| {
        entries.push((priority, entry.to_str().unwrap().into()));
    });
    entries
}

#[test]
fn a_message_is_one_entry() {
    assert_eq!(
        entries("clshim: failed\n  why\0not\n"),
        [(Priority::Warning, "failed\n  why not".into())]
    );
    assert_eq!(
        entries("clshim: info: taken\n"),
        [(Priority::Info, "info: taken".into())]
    );
    assert_eq!(
        entries("0.1 t1 clFinish()\n"),
        [(Priority::Info, "0.1 t1 clFinish()".into())]
    );
}

#[test]
fn a_long_message_is_cut_and_loses_nothing() {
    for (text, joint) in [
        ("a build log's line\n".repeat(900), "\n"),
        ("€".repeat(5000), ""),
    ] {
        let pieces: Vec<_> = entries(&text).into_iter().map(|(_, it)| it).collect();
        assert!(pieces.iter().all(|piece| piece.len() <= LONGEST_ENTRY));
        assert_eq!(pieces.join(joint), text.trim_end());
    }
}
