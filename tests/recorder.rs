//! `CLSHIM_RECORD`: what reaches the file, whatever happens to the program.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;

use clshim_format::recording::layout::Progress;
use clshim_testkit::{C, Mock, Recorded, Run};

const FILE: &str = "calls.clrec";

fn recording_of(client: C, driver: Mock) -> Run {
    let run = Run::new(client.program()).drivers([driver.build()]);
    run.env("CLSHIM_RECORD", FILE)
}

fn client(body: &str) -> C {
    let headers = ["fcntl.h", "sys/wait.h", "time.h", "unistd.h"];
    let client = C::main(&format!("session s = open_platform(0); {body}"));
    headers.iter().fold(client, |client, header| {
        client.flag(format!("-include{header}"))
    })
}

fn recording(body: &str) -> Run {
    recording_of(client(body), Mock::icd("Alpha"))
}

fn finishes(count: usize) -> String {
    format!("for (int i = 0; i < {count}; i++) CHECK(clFinish(s.queue));")
}

/// The files in the program's folder, by name.
fn files(run: &Run) -> Vec<PathBuf> {
    let entries = fs::read_dir(run.path("")).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

fn finish_counts(run: &Run) -> Vec<usize> {
    let count = |file| Recorded::open(file).calls("clFinish").len();
    let mut counts: Vec<_> = files(run).iter().map(count).collect();
    counts.sort();
    counts
}

#[test]
fn the_file_is_private_and_has_the_traces_lines_but_no_buffer_contents() {
    let run = recording(
        r#"char secret[] = "the buffer's secret";
        cl_kernel kernel = build_kernel(s, "kernel void scale() {}", "scale");
        cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof secret, secret);
        CHECK(clEnqueueWriteBuffer(s.queue, buffer, CL_TRUE, 0, sizeof secret, secret, 0, NULL, NULL));
        for (cl_uint i = 0; i < 20000; i++) CHECK(clSetKernelArg(kernel, 1, sizeof i, &i));
        EXPECT(CL_INVALID_VALUE, clGetDeviceInfo(s.device, 1, 0, NULL, NULL));"#,
    );
    let outcome = run.clone().traced().succeed();
    let recorded = Recorded::open(run.path(FILE));
    assert_eq!(recorded.calls("clSetKernelArg").len(), 20_000);
    assert!(outcome.trace.lines().eq(&recorded.lines));
    assert_eq!(recorded.recording.state(), Progress::EXITED);
    let mode = fs::metadata(run.path(FILE)).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    let bytes = fs::read(run.path(FILE)).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains("s secret"));
}

#[test]
fn a_crash_keeps_every_call_and_shows_the_one_in_progress() {
    for ending in ["abort();", "raise(SIGKILL);", "clFlush(s.queue);"] {
        let driver = Mock::icd("Crashing").fault("clFlush", "crash");
        let run = recording_of(client(&(finishes(30_000) + ending)), driver);
        assert!(run.run().status.signal().is_some());
        let recorded = Recorded::open(run.path(FILE));
        assert_eq!(recorded.calls("clFinish").len(), 30_000);
        assert_eq!(recorded.recording.state(), Progress::RUNNING);
        let last = recorded.lines.last().unwrap();
        assert_eq!(
            last.ends_with("clFlush(queue#1) = <unfinished>"),
            ending.contains("clFlush"),
            "{last}"
        );
    }
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_file() {
    let body = r#"cl_kernel kernel = build_kernel(s, "kernel void k() {}", "k");
        timer_t timer;
        timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &timer);
        CHECK(clSetKernelArg(kernel, 0, 0, NULL));
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = atoi(getenv("DELAY"))}, NULL);
        for (cl_uint i = 1;; i++) clSetKernelArg(kernel, i, 0, NULL);"#;
    let program = client(body);
    for round in 1..=20 {
        let run = recording_of(program.clone(), Mock::icd("Alpha"))
            .env("CLSHIM_RECORD_LIMIT", "256K")
            .env("DELAY", (round * 777_777).to_string());
        assert_eq!(run.run().status.signal(), Some(libc::SIGKILL));
        let recorded = Recorded::open(run.path(FILE));
        let kept = recorded.calls("clSetKernelArg");
        let index_of = |line: &str| -> usize {
            let index = line.split(", ").nth(1).unwrap();
            index.trim_start_matches("index=").parse().unwrap()
        };
        let first = index_of(kept[0]);
        assert!(
            kept.iter()
                .map(|line| index_of(line))
                .eq(first..first + kept.len())
        );
    }
}

#[test]
fn at_the_limit_the_oldest_calls_give_way_and_names_survive() {
    let body = format!(
        r#"cl_kernel kernel = build_kernel(s, "kernel void early() {{}}", "early");
        {} CHECK(clReleaseKernel(kernel));"#,
        finishes(200_000)
    );
    let run = recording(&body).env("CLSHIM_RECORD_LIMIT", "300 kB");
    let calls = run.clone().traced().succeed().trace.lines().count();
    assert!(fs::metadata(run.path(FILE)).unwrap().len() <= 300 << 10);
    let recorded = Recorded::open(run.path(FILE));
    let lost = recorded.recording.lost_calls() as usize;
    assert!(lost > 100_000 && recorded.lines.len() > 5000, "{lost}");
    assert_eq!(lost + recorded.lines.len(), calls);
    assert!(recorded.calls("clReleaseKernel")[0].contains(r#"kernel#1 "early""#));
}

#[test]
fn short_lived_threads_cost_neither_memory_nor_file_space() {
    let peak_kb = |rounds: usize| {
        let run = recording_of(C::client("thread_churn"), Mock::icd("Alpha"));
        let run = run.args([&rounds.to_string(), "4"]);
        let peak: usize = run.succeed().stdout.parse().unwrap();
        assert_eq!(finish_counts(&run), [rounds * 8]);
        assert!(fs::metadata(run.path(FILE)).unwrap().len() < 1 << 20);
        peak
    };
    assert!(peak_kb(1000) < peak_kb(10) + 1024);
}

#[test]
fn a_small_file_serves_more_threads_than_it_has_blocks() {
    let run = recording_of(C::client("thread_churn"), Mock::icd("Alpha"))
        .args(["1", "100"])
        .env("CLSHIM_RECORD_LIMIT", "256K");
    run.succeed();
    let recorded = Recorded::open(run.path(FILE));
    let kept = recorded.calls("clFinish").len() as u64;
    assert_eq!(kept + recorded.recording.lost_calls(), 200);
    assert!(kept > 100);
    assert!(recorded.spans.is_sorted_by_key(|(_, start, _)| *start));
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_program() {
    for (space, has_calls) in [(0, false), (100_000, false), (500_000, true)] {
        let disk = C::file("tests/c/full_disk.c").define("DISK_BYTES", space);
        let run = recording(&finishes(200_000)).env("LD_PRELOAD", disk.unlinked().library());
        let outcome = run.succeed();
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
        assert!(outcome.stderr.contains("No space left"), "{outcome}");
        if has_calls {
            let recorded = Recorded::open(run.path(FILE));
            assert_eq!(recorded.recording.state(), Progress::STOPPED);
            assert!(recorded.calls("clFinish").len() > 10_000);
        }
    }
}

#[test]
fn a_limit_on_file_sizes_raises_no_signal() {
    let limit = "setrlimit(RLIMIT_FSIZE, &(struct rlimit){400000, 400000});";
    let body = format!(
        "{limit} session s = open_platform(0); {}",
        finishes(200_000)
    );
    let program = C::main(&body).flag("-includesys/resource.h");
    let run = recording_of(program, Mock::icd("Alpha"));
    run.succeed();
    assert!(Recorded::open(run.path(FILE)).recording.lost_calls() > 0);
}

#[test]
fn children_get_files_of_their_own() {
    let forked = "if (fork() == 0) { CHECK(clFinish(s.queue)); exit(0); } wait(NULL);";
    let started = r#"char self[999] = ""; REQUIRE(readlink("/proc/self/exe", self, 998) > 0);
        if (getenv("CHILD")) return clFinish(s.queue);
        setenv("CHILD", "1", 1); REQUIRE(system(self) == 0);"#;
    for spawn in [forked, started] {
        let program = client(&format!("{spawn} {}", finishes(5)));
        for path in [FILE, "calls-%p.clrec", "."] {
            let run = recording_of(program.clone(), Mock::icd("Alpha")).env("CLSHIM_RECORD", path);
            run.succeed();
            assert_eq!(finish_counts(&run), [1, 5], "{spawn} {path}");
        }
    }
}

#[test]
fn a_program_that_replaces_itself_keeps_its_first_recording() {
    let run = recording(&format!(
        r#"if (getenv("AGAIN")) return clFinish(s.queue);
        {} setenv("AGAIN", "1", 1); execl("/proc/self/exe", "again", NULL);"#,
        finishes(3)
    ));
    run.succeed();
    assert_eq!(finish_counts(&run), [1, 3]);
}

#[test]
fn forks_among_busy_threads_damage_no_file() {
    let run = recording_of(C::client("fork_under_load"), Mock::icd("Alpha"));
    let run = run.env("CLSHIM_RECORD_LIMIT", "1M");
    run.succeed();
    let counts = finish_counts(&run);
    assert_eq!((counts.len(), counts.iter().sum()), (41, 40));
}

#[test]
fn a_new_run_replaces_an_old_recording_but_no_other_file() {
    let run = recording(&finishes(2));
    run.succeed();
    run.succeed();
    assert_eq!(finish_counts(&run), [2]);

    run.write(FILE, "a thesis");
    let outcome = run.succeed();
    assert!(outcome.stderr.contains("is not a recording"), "{outcome}");
    assert_eq!(fs::read(run.path(FILE)).unwrap(), b"a thesis");
    assert_eq!(Recorded::open(&files(&run)[1]).calls("clFinish").len(), 2);
}

#[test]
fn a_path_that_cant_be_written_gives_one_message() {
    for path in ["missing/folder/file", "/dev/null"] {
        let run = recording(&finishes(2)).env("CLSHIM_RECORD", path);
        let outcome = run.succeed();
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
        assert!(outcome.stderr.contains(path), "{outcome}");
    }
}

#[test]
fn a_program_that_closes_its_descriptors_is_still_recorded_and_keeps_its_files() {
    let run = recording(&format!(
        r#"int own = open("own", O_RDWR | O_CREAT, 0600);
        for (int descriptor = 3; descriptor < 1024; descriptor++) dup2(own, descriptor);
        {} REQUIRE(lseek(own, 0, SEEK_END) == 0);"#,
        finishes(50_000)
    ));
    run.succeed();
    assert_eq!(
        Recorded::open(run.path(FILE)).calls("clFinish").len(),
        50_000
    );
}

#[test]
fn the_programs_of_one_script_keep_a_recording_each_under_clshim_run() {
    let run = Run::clshim()
        .args(["run", "--record", FILE, "--", "sh", "-c", "$0 && $0"])
        .arg(client(&finishes(2)).program())
        .drivers([Mock::icd("Alpha").build()]);
    let run = run.env("XDG_CACHE_HOME", clshim_testkit::paths::kept("links"));
    run.succeed();
    assert_eq!(finish_counts(&run), [2, 2]);
}
