//! `clshim run`: every way in, the flags, and passing the program's signals and status through.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use clshim_settings::DECLARATIONS;
use clshim_testkit::{C, Mock, Outcome, Run, Way, drivers, paths, real};

const NEVER_CALLED: &str = "never called the shim";

fn clshim_run(flags: &[&str]) -> Run {
    let run = Run::clshim().drivers([Mock::icd("Alpha").build()]);
    run.log_mocks().arg("run").args(flags).arg("--")
}

fn traced() -> Run {
    clshim_run(&["--trace"]).capture_output()
}

fn shell(run: Run, script: &str) -> Run {
    run.args(["sh", "-c", script, "sh"])
}

fn linked() -> C {
    C::main("CHECK(clFinish(open_platform(0).queue));")
}

/// Opens the library that its argument names, and makes the same calls as `linked`.
fn opening() -> PathBuf {
    C::client("opens_library").unlinked().program()
}

fn system_loader() -> PathBuf {
    let found = paths::tool_output(Command::new("cc").arg("-print-file-name=libOpenCL.so.1"));
    fs::canonicalize(found.trim()).unwrap()
}

#[track_caller]
fn assert_seen_once(outcome: &Outcome) {
    assert_eq!(outcome.calls("clFinish").len(), 1, "{outcome}");
    assert_eq!(outcome.calls("clCreateContext").len(), 1, "{outcome}");
    assert_eq!(
        outcome.stdout.matches("[Alpha] clFinish").count(),
        1,
        "{outcome}"
    );
    assert_eq!(outcome.stderr, "", "{outcome}");
}

#[track_caller]
fn assert_catches_every_way(run: &Run) {
    let folder = system_loader().parent().unwrap().display().to_string();
    let with_rpath = linked().flag(format!("-Wl,--disable-new-dtags,-rpath,{folder}"));
    for program in [linked().program(), with_rpath.program()] {
        assert_seen_once(&run.clone().arg(program).succeed());
    }
    for library in [
        "libOpenCL.so".into(),
        "libOpenCL.so.1".into(),
        system_loader(),
    ] {
        assert_seen_once(&run.clone().arg(opening()).arg(library).succeed());
    }
}

/// The command and a library, copied to these places below the working folder.
fn installed(run: &Run, command: &str, library: &str) -> PathBuf {
    run.write(library, fs::read(paths::library()).unwrap());
    fs::create_dir_all(run.path(command).parent().unwrap()).unwrap();
    // Written by another process: one that our other threads' children had inherited would be busy.
    paths::tool_output(
        Command::new("cp")
            .arg(paths::command())
            .arg(run.path(command)),
    );
    run.path(command)
}

#[test]
fn each_way_in_is_seen_exactly_once() {
    assert_catches_every_way(&traced());
}

#[test]
fn a_private_copy_of_the_loader_is_caught() {
    let run = traced();
    let copy = run.write(
        "wheel/libOpenCL-1a2b.so.1",
        fs::read(system_loader()).unwrap(),
    );
    assert_seen_once(&run.arg(opening()).arg(copy).succeed());
}

#[test]
fn real_programs_are_caught() {
    for program in [
        real::Program::Clinfo,
        real::Program::Pyopencl,
        real::Program::OpenCv,
    ] {
        let run = program
            .runs()
            .remove(0)
            .way(Way::Stock)
            .drivers([drivers::pocl()])
            .capture_output();
        let plain = run.command();
        let mut behind = traced().args([plain.get_program()]).args(plain.get_args());
        for (name, value) in plain
            .get_envs()
            .filter(|(name, _)| *name != "CLSHIM_OUTPUT")
        {
            behind = behind.env(name, value.unwrap());
        }
        let outcome = behind.succeed();
        assert!(!outcome.calls("clGetDeviceInfo").is_empty(), "{outcome}");
        assert!(!outcome.stderr.contains(NEVER_CALLED), "{outcome}");
    }
}

#[test]
fn spaces_and_colons_in_paths_do_no_harm() {
    let run = Run::new("env")
        .way(Way::Stock)
        .drivers([Mock::icd("Alpha").build()]);
    let command = installed(
        &run,
        "a b:c;$LIB/bin/clshim",
        "a b:c;$LIB/lib/clshim/libOpenCL.so",
    );
    let run = run.clone().env("XDG_CACHE_HOME", run.path("my: cache"));
    let run = run.log_mocks().capture_output().arg(command);
    assert_catches_every_way(&run.args(["run", "--trace", "--"]));
}

#[test]
fn a_stock_loader_beside_the_command_is_passed_over() {
    let run = clshim_run(&[]);
    let command = installed(&run, "sdk/bin/clshim", "sdk/lib/libOpenCL.so");
    run.write("sdk/bin/libOpenCL.so", fs::read(system_loader()).unwrap());
    let library = run.path("sdk/lib/libOpenCL.so");
    let outcome = run
        .arg(command)
        .args(["run", "--", "printenv", "LD_PRELOAD"])
        .succeed();
    assert_eq!(Path::new(outcome.stdout.trim()), library);
}

#[test]
fn nested_runs_see_each_call_once_and_both_hear_of_it() {
    let outer = traced();
    for inner in [
        paths::command(),
        installed(&outer, "other/clshim", "other/libOpenCL.so"),
    ] {
        assert_catches_every_way(&outer.clone().arg(inner).args(["run", "--"]));
    }
}

#[test]
fn the_users_own_lists_are_kept() {
    let layer = Mock::layer("Mine").library();
    let preloaded = C::text("int nothing;").named("preloaded").library();
    let run = traced()
        .env("OPENCL_LAYERS", &layer)
        .env("LD_PRELOAD", &preloaded)
        .env("LD_LIBRARY_PATH", "/one:/two");
    let lists = run
        .clone()
        .args(["printenv", "OPENCL_LAYERS", "LD_PRELOAD", "LD_LIBRARY_PATH"])
        .succeed();
    let lists: Vec<_> = lists.stdout.lines().collect();
    assert!(
        lists[0].starts_with(&format!("{}:", layer.display())),
        "{lists:?}"
    );
    assert!(
        lists[1].starts_with(&format!("{}:", preloaded.display())),
        "{lists:?}"
    );
    assert!(lists[2].ends_with(":/one:/two"), "{lists:?}");

    for library in ["libOpenCL.so".into(), system_loader()] {
        let outcome = run.clone().arg(opening()).arg(library).succeed();
        assert_seen_once(&outcome);
        assert_eq!(
            outcome.stdout.matches("[Mine] clFinish").count(),
            1,
            "{outcome}"
        );
    }
}

#[test]
fn an_empty_library_path_does_not_gain_the_working_directory() {
    let run = clshim_run(&[]).env("LD_LIBRARY_PATH", "");
    let outcome = run.args(["printenv", "LD_LIBRARY_PATH"]).succeed();
    assert!(!outcome.stdout.contains(':'), "{outcome}");
}

#[test]
fn a_program_with_address_sanitizer_starts() {
    let program = linked().flag("-fsanitize=address").program();
    let run = traced().env("ASAN_OPTIONS", "detect_leaks=0");
    // Some kernels randomise more address bits than older sanitizers allow for.
    assert_seen_once(&run.args(["setarch", "-R"]).arg(program).succeed());
}

#[test]
fn help_lists_every_setting() {
    let help = Run::clshim().args(["run", "--help"]).succeed().stdout;
    let help = help.split_whitespace().collect::<Vec<_>>().join(" ");
    for setting in DECLARATIONS {
        assert!(help.contains(&format!("--{}", setting.flag())), "{help}");
        assert!(help.contains(setting.help), "{help}");
    }
}

#[test]
fn flags_become_variables() {
    let cases: [(&[&str], &str, &str); 16] = [
        (&["--trace"], "CLSHIM_TRACE", "on"),
        (&["--trace=clEnqueue*"], "CLSHIM_TRACE", "clEnqueue*"),
        (&["--trace", "clFinish"], "CLSHIM_TRACE", "clFinish"),
        (&["--errors", "explain"], "CLSHIM_ERRORS", "explain"),
        (&["--errors", "--check"], "CLSHIM_ERRORS", "on"),
        (&["--record"], "CLSHIM_RECORD", "on"),
        (&["--device", "-cpu"], "CLSHIM_DEVICE", "-cpu"),
        (
            &["--build-options", "--long -DA=1"],
            "CLSHIM_BUILD_OPTIONS",
            "--long -DA=1",
        ),
        (
            &["-o", "/dev/null", "--log", "warn"],
            "CLSHIM_OUTPUT",
            "/dev/null",
        ),
        (
            &["--fail", "clFlush", "--fail=clFinish"],
            "CLSHIM_FAIL",
            "clFlush,clFinish",
        ),
        (&["--device", "0", "--device", "1"], "CLSHIM_DEVICE", "0,1"),
        (
            &["--build-options=-w", "--build-options=-g"],
            "CLSHIM_BUILD_OPTIONS",
            "-w -g",
        ),
        (&["--trace", "--trace=clFinish"], "CLSHIM_TRACE", "clFinish"),
        (&["--trace=clFinish", "--trace=off"], "CLSHIM_TRACE", "off"),
        (&["--errors", "--errors=abort"], "CLSHIM_ERRORS", "abort"),
        (&["--record-limit= 1.5G "], "CLSHIM_RECORD_LIMIT", "1.5G"),
    ];
    for (flags, variable, value) in cases {
        let outcome = clshim_run(flags)
            .env(variable, "off")
            .args(["printenv", variable])
            .succeed();
        assert_eq!(outcome.stdout.trim_end(), value, "{outcome}");
    }
}

#[test]
fn bad_flags_are_refused_before_the_program_starts() {
    let cases: [(&[&str], &str); 14] = [
        (&["--errors=explian"], "did you mean explain?"),
        (&["--trce"], "--trace"),
        (&["--record-limit", "lots"], "such as 512M"),
        (&["--output", "missing/trace"], "there is no folder"),
        (&["--output", "."], "that is a folder"),
        (&["--output", "--trace"], "needs a value"),
        (&["--driver", "./missing.so"], "No such file"),
        (&["--sync"], "--sync"),
        (&["--output", "--profile"], "needs a value"),
        (&["--output", "-"], "not a stream"),
        (&["--record", "missing/"], "there is no folder"),
        (&["--replace", "/bin/sh"], "that is a file"),
        (&["--driver", "pocl.icd"], "OCL_ICD_VENDORS"),
        (&["--driver", "/etc"], "OCL_ICD_VENDORS"),
    ];
    for (flags, message) in cases {
        let outcome = clshim_run(flags).args(["echo", "started"]).run();
        assert_eq!(
            (outcome.status.code(), &*outcome.stdout),
            (Some(2), ""),
            "{outcome}"
        );
        assert!(outcome.stderr.contains(message), "{outcome}");
    }
}

#[test]
fn without_a_separator_a_switch_does_not_swallow_the_program() {
    let outcome = Run::clshim()
        .args(["run", "--record", "echo", "--trace", "word"])
        .succeed();
    assert_eq!(outcome.stdout, "--trace word\n");

    for word in ["build", "-v"] {
        let run = Run::clshim().args(["run", "--record", "echo", word, "--", "x"]);
        assert_eq!(run.succeed().stdout, format!("{word} -- x\n"));
    }
}

#[test]
fn a_line_that_starts_no_program_gets_a_tip() {
    let cases: [(&[&str], &str); 8] = [
        (
            &["run", "--errors", "explain", "true"],
            "put `--` before the program",
        ),
        (&["run", "mine"], "write ./mine"),
        (&["run", "--", "A=1", "true"], "A=1 clshim run"),
        (&["run", "--", "echo word"], "leave out its quotes"),
        (
            &["--errors=abort", "true"],
            "`clshim run --errors=abort -- PROGRAM`",
        ),
        (&["trace", "true"], "`clshim run --trace -- PROGRAM`"),
        (&["./mine"], "`clshim run -- ./mine`"),
        (&["docter"], "exists: 'doctor'"),
    ];
    for (words, tip) in cases {
        let run = Run::clshim().args(words);
        run.write("mine", "");
        let outcome = run.run();
        assert!(
            !outcome.status.success() && outcome.stderr.contains(tip),
            "{outcome}"
        );
    }
}

#[test]
fn relative_paths_survive_a_change_of_directory() {
    let by_flag = clshim_run(&[
        "--trace",
        "--output",
        "trace-%p.txt",
        "--driver",
        "./libBeta.so",
    ]);
    let by_variable = traced().envs(&[
        ("CLSHIM_OUTPUT", "trace-%p.txt"),
        ("CLSHIM_DRIVER", "./libBeta.so"),
    ]);
    for run in [by_flag, by_variable] {
        run.write("libBeta.so", fs::read(Mock::icd("Beta").build()).unwrap());
        let script = "echo $$; mkdir below; cd below; exec $1";
        let outcome = shell(run.clone(), script).arg(linked().program()).succeed();
        let file = run.path(format!(
            "trace-{}.txt",
            outcome.stdout.lines().next().unwrap()
        ));
        assert!(fs::read_to_string(file).unwrap().contains("clFinish("));
        assert!(outcome.stdout.contains("[Beta] clFinish"), "{outcome}");
    }
}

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

#[test]
fn runs_leave_nothing_but_one_folder_of_links() {
    let run = clshim_run(&[]);
    let run = run.clone().env("TMPDIR", run.path(""));
    let files = || {
        paths::tool_output(
            Command::new("find")
                .arg(run.path(""))
                .args(["!", "-type", "d"]),
        )
    };
    let gone = installed(&run, "gone/clshim", "gone/libOpenCL.so");
    let alone = Run::new(gone).way(Way::Stock).env("HOME", run.path(""));
    alone.args(["run", "--", "true"]).succeed();
    fs::remove_dir_all(run.path("gone")).unwrap();

    for program in [linked().program().as_os_str(), OsStr::new("true")] {
        run.clone().arg(program).succeed();
        assert_eq!(files().lines().count(), 2, "{}", files());
    }
}

#[test]
fn a_folder_that_others_can_write_to_is_not_used() {
    let run = clshim_run(&[]);
    let shared = run.path("shared/clshim");
    paths::tool_output(Command::new("mkdir").args(["-p", "-m", "777"]).arg(&shared));
    let run = run.clone().env("XDG_CACHE_HOME", run.path("shared"));
    let outcome = run.clone().args(["printenv", "LD_LIBRARY_PATH"]).succeed();
    assert!(
        Path::new(&outcome.stdout).starts_with(run.path(".cache/clshim")),
        "{outcome}"
    );
}
