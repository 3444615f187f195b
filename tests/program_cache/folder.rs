//! The folder in trouble, its limit, and `clshim cache`.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::time::SystemTime;

use clshim_testkit::{C, Run};

use crate::{BUILD, SOURCE, answer, cached, change_file, events, expect, files, flip_a_bit};

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn on_disk(run: &Run, trouble: &str) -> Run {
    let disk = C::file("tests/c/mock/disk.c").library();
    run.clone().env("LD_PRELOAD", disk).env("DISK", trouble)
}

/// Another program, with the same folder.
fn beside(run: &Run, source: &str) -> Run {
    answer(source, "").env("CLSHIM_CACHE", run.path("cache"))
}

#[test]
fn the_default_folder_and_its_entries_are_private() {
    let run = answer(SOURCE, "").env("CLSHIM_CACHE", " On ");
    expect(&run, "miss save");
    let folder = run.path(".cache/clshim/programs");
    assert_eq!((mode(&folder), mode(&files(&folder)[0])), (0o700, 0o600));
}

#[test]
fn a_folder_that_others_can_write_is_refused() {
    let run = answer(SOURCE, "");
    expect(&run, "miss save");
    for mode in [0o720, 0o1777] {
        fs::set_permissions(run.path("cache"), Permissions::from_mode(mode)).unwrap();
        let outcome = expect(&run, "bypass");
        assert!(outcome.trace.contains("other users can write"), "{outcome}");
    }
}

#[test]
fn a_bad_entry_is_dropped_and_the_source_is_built() {
    let run = answer(SOURCE, "");
    let result = expect(&run, "miss save").stdout;
    let entry = files(&run.path("cache")).remove(0);
    let other = answer("another source", "");
    expect(&other, "miss save");
    let other_entry = fs::read(&files(&other.path("cache"))[0]).unwrap();
    let harms: [(&dyn Fn(), _); 6] = [
        (&|| change_file(&entry, |it| flip_a_bit(it)), "checksum"),
        (&|| change_file(&entry, |it| it.truncate(100)), "checksum"),
        (&|| change_file(&entry, Vec::clear), "not laid out"),
        (&|| change_file(&entry, |it| it[8] += 1), "version"),
        (&|| fs::write(&entry, &other_entry).unwrap(), "another key"),
        (
            &|| fs::set_permissions(&entry, Permissions::from_mode(0o666)).unwrap(),
            "other users",
        ),
    ];
    for (harm, reason) in harms {
        harm();
        let outcome = expect(&run, "miss save");
        assert!(outcome.trace.contains(reason), "{outcome}");
        assert_eq!(outcome.stdout, result);
        expect(&run, "hit");
    }
    let rejected = expect(&run.env("MOCK_QUIRKS", "rejects no_binary "), "miss skip");
    assert!(rejected.trace.contains("CL_INVALID_BINARY"), "{rejected}");
    assert_eq!(rejected.stdout, result);
    assert!(!entry.exists());
}

#[test]
fn a_full_or_read_only_disk_fails_no_build_and_loses_no_entry() {
    for (trouble, cause) in [("full", "No space left"), ("read-only", "Read-only")] {
        let old = answer(SOURCE, "");
        expect(&old, "miss save");
        let outcome = expect(&on_disk(&beside(&old, "new"), trouble), "miss");
        assert_eq!(outcome.trace.matches(cause).count(), 1, "{outcome}");
        assert_eq!(files(&old.path("cache")).len(), 1);
        expect(&on_disk(&old, trouble), "hit");
    }
}

#[test]
fn a_limit_on_file_size_raises_no_signal() {
    let client = format!(
        "#include \"client.h\"\n#include <sys/resource.h>\nint main(int argc, char **argv) {{ {BUILD}
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){{200, 200}});
        CHECK(clReleaseProgram(program)); }}"
    );
    let run = cached(C::text(client))
        .args([SOURCE, ""])
        .unset("CLSHIM_LOG");
    assert!(run.succeed().trace.contains("file too large"));
}

#[test]
fn a_kill_in_mid_write_leaves_no_entry_and_its_remains_go() {
    let run = answer(SOURCE, "");
    assert_eq!(on_disk(&run, "kill").run().status.signal(), Some(9));
    let remains = files(&run.path("cache")).remove(0);
    assert!(expect(&run, "miss save").trace.contains("no entry has"));
    // It could still have had a writer.
    let file = File::open(&remains).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    expect(&beside(&run, "another"), "miss save");
    assert!(!remains.exists());
}

#[test]
fn processes_share_a_folder() {
    let run = cached(C::client("inspector"));
    let plain = run.clone().unset("CLSHIM_CACHE").succeed();
    for limit in ["1M", "2K"] {
        let run = run.clone().env("CLSHIM_CACHE_LIMIT", limit);
        let run = run.env("CLSHIM_CACHE", limit).unset("CLSHIM_OUTPUT");
        let start = |_| {
            let mut command = run.command();
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
            command.spawn().unwrap()
        };
        for child in [(); 12].map(start) {
            let output = child.wait_with_output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), plain.stdout);
            let log = String::from_utf8_lossy(&output.stderr);
            assert!(
                !log.contains("damaged") && !log.contains("CLSHIM_CACHE"),
                "{log}"
            );
        }
    }
    assert!(events(&run.env("CLSHIM_CACHE", "1M").succeed()).starts_with("hit hit"));
}

#[test]
fn the_limit_evicts_the_least_recently_used_and_no_other_file() {
    let first = answer("1", "");
    expect(&first, "miss save");
    let size = files(&first.path("cache"))[0].metadata().unwrap().len();
    let limited = |source| beside(&first, source).env("CLSHIM_CACHE_LIMIT", (2 * size).to_string());
    let hash = "0".repeat(64);
    let others = ["notes.clshim", &hash, &format!("{hash}.clshim.bak")];
    let others = others.map(|name| first.write(format!("cache/{name}"), [0; 5000]));

    for (source, events) in [
        ("2", "miss save"),
        ("1", "hit"),
        ("3", "miss save"),
        ("1", "hit"),
        ("3", "hit"),
        ("2", "miss save"),
    ] {
        expect(&limited(source), events);
    }
    expect(&limited("4").env("CLSHIM_CACHE_LIMIT", "100"), "miss skip");
    assert_eq!(files(&first.path("cache")).len(), others.len());
    assert!(others.iter().all(|file| file.exists()));
}

#[test]
fn the_command_lists_and_clears() {
    let run = answer(SOURCE, "-DA=\x1b1");
    let command = |action| {
        let command = Run::clshim().args(["cache", action]);
        command
            .env("CLSHIM_CACHE", run.path("cache"))
            .succeed()
            .stdout
    };
    assert!(command("list").starts_with("0 entries"));
    expect(&beside(&run, "another"), "miss save");
    change_file(&files(&run.path("cache"))[0], |it| flip_a_bit(it));
    expect(&run, "miss save");
    let notes = run.write("cache/notes.txt", "mine");

    let listing = command("list");
    for part in ["answer-", "Alpha-G0  -DA= 1", "damaged", "2 entries"] {
        assert!(listing.contains(part), "{listing}");
    }
    assert!(command("clear").starts_with("removed 2 entries"));
    assert_eq!(files(&run.path("cache")), [notes]);

    let absent = Run::clshim().args(["cache", "clear", "absent"]).run();
    assert!(!absent.status.success() && absent.stderr.contains("can't use absent"));
}
