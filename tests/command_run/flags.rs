//! The flags, and the variables that they become.

use std::fs;

use clshim_settings::DECLARATIONS;
use clshim_testkit::{Mock, Run};

use crate::{clshim_run, linked, shell, traced};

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
