//! The program's start, signals and status, and the notice if it never called the shim.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdout, Stdio};

use clshim_testkit::{C, Run, Way, paths};

use crate::{NEVER_CALLED, clshim_run, linked, opening, shell};

#[test]
fn it_says_when_the_shim_was_never_called() {
    let outcome = clshim_run(&[]).arg("true").succeed();
    assert!(outcome.stderr.contains(NEVER_CALLED), "{outcome}");

    let loaded_only = C::main("if (argc > 9) clFinish(NULL);").program();
    let outcome = clshim_run(&[]).arg(loaded_only).succeed();
    assert!(outcome.stderr.contains(NEVER_CALLED), "{outcome}");

    // More callers than a socket's queue holds.
    let many = shell(clshim_run(&[]), "for i in $(seq 20); do $1; done");
    assert_eq!(many.arg(linked().program()).succeed().stderr, "");
}

#[test]
fn the_way_the_program_ended_passes_through() {
    let status = |script| shell(clshim_run(&[]), script).run().status;
    assert_eq!(status("exit 42").code(), Some(42));
    assert_eq!(status("kill -SEGV $$").signal(), Some(libc::SIGSEGV));
    assert_eq!(status("kill -PIPE $$").signal(), Some(libc::SIGPIPE));
    assert_eq!(status("kill -KILL $$").signal(), Some(libc::SIGKILL));
}

#[test]
fn a_program_that_cannot_start_gives_the_shells_codes() {
    let run = clshim_run(&[]);
    run.write("not-executable", "");
    for (program, code) in [
        ("no-such-program", 127),
        ("./not-executable", 126),
        ("/", 126),
    ] {
        let outcome = run.clone().arg(program).run();
        assert_eq!(outcome.status.code(), Some(code), "{outcome}");
        assert!(
            outcome
                .stderr
                .starts_with(&format!("clshim: can't run {program}: ")),
            "{outcome}"
        );
        assert_eq!(outcome.stderr.lines().count(), 1, "{outcome}");
    }
}

/// Starts a script, and waits for its first line.
fn started(run: &Run) -> (Child, BufReader<ChildStdout>) {
    let mut child = run
        .command()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    (child, output)
}

fn rest(mut output: impl Read) -> String {
    let mut text = String::new();
    output.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn signals_reach_the_program() {
    let program = C::client("awaits_signal").unlinked().program();
    let run = clshim_run(&[]).arg(program);
    for signal in [
        libc::SIGTERM,
        libc::SIGINT,
        libc::SIGHUP,
        libc::SIGUSR1,
        libc::SIGKILL,
    ] {
        let (mut child, output) = started(&run);
        // SAFETY: `kill` takes no pointer, and the child has not been waited for.
        unsafe { libc::kill(child.id().cast_signed(), signal) };
        let (output, status) = (rest(output), child.wait().unwrap());
        if signal == libc::SIGKILL {
            assert_eq!((&*output, status.signal()), ("", Some(signal)));
        } else {
            assert_eq!(
                (output, status.code()),
                (format!("signal {signal}\n"), Some(7))
            );
        }
    }
}

#[test]
fn the_program_inherits_the_callers_signal_state() {
    let state = ["grep", "^Sig[BI]", "/proc/self/status"];
    let caller = Run::new("env")
        .way(Way::Stock)
        .args(["--ignore-signal=HUP,CHLD,PIPE", "--block-signal=USR1"]);
    let behind = caller.clone().arg(paths::command()).args(["run", "--"]);
    assert_eq!(
        behind.args(state).succeed().stdout,
        caller.args(state).succeed().stdout
    );
}

#[test]
fn a_child_that_outlives_the_command_is_still_caught() {
    let script = "exec 3<&0; (read go <&3; $1 libOpenCL.so) 2>&1 & echo started";
    let run = shell(clshim_run(&["--trace=clFinish"]), script).arg(opening());
    let (mut child, output) = started(&run);
    let mut input = child.stdin.take().unwrap();
    assert!(child.wait().unwrap().success());
    writeln!(input).unwrap();
    let output = rest(output);
    assert_eq!(output.matches("clFinish(").count(), 1, "{output}");
    assert!(!output.contains("ld.so"), "{output}");
}
