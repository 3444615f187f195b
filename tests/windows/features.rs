//! The features that have Windows code of their own. Their full tests run on the host.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use clshim_format::recording::layout::Progress;
use clshim_testkit::{C, Mock, Recorded, Run};

use crate::command::clshim;
use crate::{Windows, both, dos_path};

const FILE: &str = "Grüße.clrec";
const FINISHES: usize = 8001;

fn recording(windows: &Windows) -> Run {
    let run = windows.run_on(C::file("tests/c/windows/recorded.c"), Mock::icd("A"));
    run.env("CLSHIM_RECORD", FILE)
}

fn recordings(run: &Run) -> Vec<Recorded> {
    let files = fs::read_dir(run.path("")).unwrap();
    let files = files.map(|entry| entry.unwrap().path());
    let files = files.filter(|file| file.to_string_lossy().contains(FILE));
    files.map(Recorded::open).collect()
}

#[test]
fn a_recording_outlives_a_kill_and_gives_way_to_the_next_run() {
    for windows in both() {
        let run = recording(windows);
        for (mode, has_exited) in [("killed", false), ("", true)] {
            run.clone().arg(mode).succeed();
            let [recorded] = &recordings(&run)[..] else {
                panic!("{mode}: there is not just one file");
            };
            assert_eq!(recorded.calls("clFinish").len(), FINISHES);
            assert_eq!(recorded.recording.state() == Progress::EXITED, has_exited);
        }
    }
}

#[test]
fn a_parent_keeps_its_childs_recording() {
    for windows in both() {
        let run = recording(windows).arg("parent");
        let outcome = run.succeed();
        let count = |recorded: &Recorded| recorded.calls("clFinish").len();
        let counts: Vec<_> = recordings(&run).iter().map(count).collect();
        assert_eq!(counts, [FINISHES; 2], "{outcome}");
    }
}

#[test]
fn the_file_commands_read_a_recording() {
    for windows in both() {
        let run = recording(windows);
        let traced = run.clone().traced().succeed();
        // No shell expands it.
        let files = dos_path(run.path("*.clrec"));
        let command = |words: &[&str]| clshim(windows).args(words).arg(&files).succeed().stdout;

        let shown = command(&["show"]);
        assert_eq!(shown.matches("clFinish(queue#1)").count(), FINISHES);
        let lines = |text: &str| text.lines().map(String::from).collect::<BTreeSet<_>>();
        assert!(lines(&shown) == lines(&traced.trace), "{traced}");
        let report = command(&["report"]);
        assert!(
            report.contains("recorded.exe") && report.contains("clFinish"),
            "{report}"
        );
        command(&["export", "-o", &dos_path(run.path("out.pftrace"))]);
        let exported = fs::read(run.path("out.pftrace")).unwrap();
        assert!(String::from_utf8_lossy(&exported).contains("clFinish"));
    }
}

#[test]
fn leaks_are_listed_at_exit() {
    let program = C::main("CREATE(clCreateBuffer, open_platform(0).context, 0, 64, NULL);");
    for windows in both() {
        let run = windows.run_on(program.clone(), Mock::icd("A"));
        let outcome = run.env("CLSHIM_CHECK", "on").succeed();
        assert!(
            outcome
                .stderr
                .contains("leaked at exit: 3 objects, 64 bytes"),
            "{outcome}"
        );
    }
}

#[test]
fn a_failed_call_is_explained_with_its_caller() {
    let program = C::main(
        r#"session s = open_platform(0);
        cl_int status;
        clCreateBuffer(s.context, 0, 0, NULL, &status);
        EXPECT(CL_INVALID_BUFFER_SIZE, status);
        puts("went on");"#,
    );
    for windows in both() {
        let run = windows.run_on(program.clone(), Mock::icd("A").fault("clCreateBuffer", -61));
        let outcome = run.clone().env("CLSHIM_ERRORS", "explain").succeed();
        for text in [
            "clCreateBuffer failed: CL_INVALID_BUFFER_SIZE",
            "size is 0",
            "called from client.exe+0x",
        ] {
            assert!(outcome.stderr.contains(text), "{text}: {outcome}");
        }
        let outcome = run.env("CLSHIM_ERRORS", "abort").run();
        assert!(
            outcome.stderr.contains("clCreateBuffer failed"),
            "{outcome}"
        );
        assert!(
            !outcome.status.success() && !outcome.stdout.contains("went on"),
            "{outcome}"
        );
    }
}

#[test]
fn a_program_is_cached_in_a_folder_that_only_its_user_can_write_to() {
    for windows in both() {
        let run = windows.run_on(C::client("answer"), Mock::icd("A").with_compiler());
        let folder = dos_path(run.path("cache"));
        let run = run.args(["kernel void answer(global int *out) {}", ""]);
        let run = run.env("CLSHIM_CACHE", &folder);
        let cache = |action| {
            clshim(windows)
                .args(["cache", action, &folder])
                .succeed()
                .stdout
        };

        let (first, second) = (run.succeed(), run.succeed());
        assert!(first.stderr.contains("mock: compile"), "{first}");
        assert!(!second.stderr.contains("mock: compile"), "{second}");
        assert_eq!(first.stdout, second.stdout);
        assert!(cache("list").contains("A-G0"));
        assert!(cache("clear").contains("removed 1 entry"));

        // Wine turns the mode into an access list.
        fs::set_permissions(run.path("cache"), fs::Permissions::from_mode(0o777)).unwrap();
        let outcome = run.succeed();
        assert!(
            outcome.stderr.contains("other users can write to it"),
            "{outcome}"
        );
    }
}
