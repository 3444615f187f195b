//! Which drivers and layers are found, and in what order. `tests/c/windows/machine.h` describes the facts.

use std::fs;

use clshim_testkit::{C, Mock, Outcome, Run};

use crate::{Windows, both, dos_path, on_made_up_machine};

/// A program on a made-up machine. The log is its trace.
struct Machine {
    windows: &'static Windows,
    run: Run,
}

impl Machine {
    fn running(windows: &'static Windows, program: C) -> Self {
        let run = windows.run(on_made_up_machine(program));
        let run = run.capture_output().env("CLSHIM_LOG", "info");
        Self { windows, run }
    }

    fn each() -> impl Iterator<Item = Self> {
        let listing = |windows| Self::running(windows, C::client("platforms"));
        both().iter().map(listing)
    }

    /// Puts a file where the facts can name it as `@NAME`. That is not the program's folder.
    fn install(&self, name: &str, file: &std::path::Path) -> String {
        dos_path(
            self.run
                .write(format!("disk/{name}"), fs::read(file).unwrap()),
        )
    }

    /// Each is `@NAME.dll`, with a platform of that name.
    fn install_drivers(&self, names: &str) {
        names
            .split(' ')
            .for_each(|name| self.install_driver(name, &format!("{name}.dll")));
    }

    fn install_driver(&self, platform: &str, file: &str) {
        self.install(file, &self.windows.driver(Mock::icd(platform)));
    }

    fn expand(&self, text: &str) -> String {
        text.replace('@', &dos_path(self.run.path("disk/")))
    }

    #[track_caller]
    fn start(&self, facts: &str, variables: &[(&str, &str)]) -> Outcome {
        self.run.write("machine.txt", self.expand(facts));
        let set = |run: Run, (name, value): &(&str, &str)| run.env(name, self.expand(value));
        variables.iter().fold(self.run.clone(), set).succeed()
    }
}

#[track_caller]
fn assert_refused(outcome: &Outcome, library: &str, reason: &str) {
    let says_so = |line: &str| line.contains(library) && line.contains(reason);
    assert!(
        outcome.trace.lines().any(says_so),
        "{library}: {reason}: {outcome}"
    );
}

#[test]
fn drivers_come_from_every_place_in_the_khronos_loaders_order() {
    for machine in Machine::each() {
        machine.install_drivers("A B C D E F G");
        machine.install_driver("H", &format!("{}/OpenCLOn12.dll", machine.windows.arch));
        machine.install_driver("I", "Grüße 驱动/I.dll");
        let facts = r"Vendors 0 @Grüße 驱动\I.dll
            Vendors 0 @b.DLL
            package - @
            display multi @E.dll
            display ready -
            monitor ready @absent.dll
            component ready -
            component ready @F.dll
            component ready @absent.dll
            display ready @C.dll
            display ready @G.dll
            component ready @absent.dll
            adapter sz @D.dll
            adapter sz -
            adapter multi @C.dll
            adapter sz @B.dll
            dxgi 3 -
            dxgi 1 -
            dxgi 2 -";
        let outcome = machine.start(facts, &[("OCL_ICD_FILENAMES", "@A.dll")]);
        assert_eq!(outcome.platforms().concat(), "ABCDEFGHI", "{outcome}");
        assert!(!outcome.trace.contains("refused"), "{outcome}");
        assert!(
            outcome.trace.contains(r"HKLM\SOFTWARE\Khronos"),
            "{outcome}"
        );
    }
}

#[test]
fn a_32_bit_program_on_64_bit_windows_gets_the_wow_drivers() {
    let machine = Machine::each().last().unwrap();
    machine.install_drivers("A B C D");
    let facts = "adapter sz @A.dll\nadapter sz wow:@B.dll\ndisplay ready @C.dll\ndisplay ready wow:@D.dll\n";
    assert_eq!(machine.start(facts, &[]).platforms(), ["A", "C"]);
    let outcome = machine.start(&format!("{facts}wow64 1 -"), &[]);
    assert_eq!(outcome.platforms(), ["B", "D"]);
}

#[test]
fn each_refused_driver_has_its_reason_and_hides_no_other() {
    for (machine, other) in Machine::each().zip(both().iter().rev()) {
        machine.install_drivers("A B C D E F");
        machine.install("other.dll", &other.driver(Mock::icd("A")));
        let facts = "display restart @A.dll
            display stopped -
            component ready @B.dll
            display ready -
            component restart @C.dll
            Vendors text @1.dll
            Vendors 1 @D.dll
            Vendors 0 @absent.dll
            Vendors 0 @other.dll
            Vendors 0 @F.dll";
        let outcome = machine.start(facts, &[]);
        assert_eq!(outcome.platforms(), ["F"], "{outcome}");
        for (library, reason) in [
            ("A.dll", "waiting for Windows to restart"),
            ("B.dll", "waiting for Windows to restart"),
            ("C.dll", "waiting for Windows to restart"),
            ("1.dll", "not the DWORD 0"),
            ("D.dll", "not the DWORD 0"),
            ("absent.dll", "the file was not found"),
            ("other.dll", "-bit DLL"),
        ] {
            assert_refused(&outcome, library, reason);
        }
    }
}

#[test]
fn a_drivers_dlls_come_from_its_folder_or_path_and_not_from_the_programs() {
    for machine in Machine::each() {
        let target = &machine.windows.target;
        let needing = |platform, name: &str| {
            let helper = C::text("__declspec(dllexport) int helper;");
            let helper = helper.named(name).target(target).library();
            let import = if machine.windows.arch == "x86" {
                "__imp__helper"
            } else {
                "__imp_helper"
            };
            let mock = Mock::icd(platform).flag(format!("-Wl,-u,{import}"));
            let driver = machine
                .windows
                .driver(mock.flag(helper.display().to_string()));
            machine.install(&format!("{platform}.dll"), &driver);
            helper
        };
        machine.install("beside.dll", &needing("A", "beside"));
        machine.install("path/on_path.dll", &needing("B", "on_path"));
        machine
            .run
            .write("on_path.dll", "the program's own file of that name");
        needing("C", "absent");
        let facts = "Vendors 0 @A.dll\nVendors 0 @B.dll\nVendors 0 @C.dll\ndirectory - @";
        let outcome = machine.start(facts, &[("WINEPATH", "@path")]);
        assert_eq!(outcome.platforms(), ["A", "B"], "{outcome}");
        assert_refused(&outcome, "C.dll", "a DLL that it needs was not found");
    }
}

#[test]
fn registered_names_are_searched_for_but_not_in_the_working_directory() {
    for machine in Machine::each() {
        machine.install_driver("A", "path/A.dll");
        machine.install_driver("B", "system/B.dll");
        machine.install_driver("C", "system/store/C.dll");
        machine.install_driver("D", "work/D.dll");
        machine.install_driver("E", "work/store/E.dll");
        let facts = r"display ready A.dll
            display ready B
            display ready store\C.dll
            display ready D.dll
            display ready store\E.dll
            system - @system
            directory - @work";
        let outcome = machine.start(facts, &[("WINEPATH", ".;@path")]);
        assert_eq!(outcome.platforms().concat(), "ABC", "{outcome}");
        assert_refused(&outcome, "D.dll", "not found beside the program");

        let outcome = machine.start(facts, &[("CLSHIM_DRIVER", r"D.dll;store\E.dll")]);
        assert_eq!(outcome.platforms(), ["D", "E"], "{outcome}");
    }
}

#[test]
fn the_variables_for_folders_change_nothing() {
    for machine in Machine::each() {
        machine.install_drivers("A B");
        machine.run.write("disk/B.icd", machine.expand("@B.dll"));
        machine.run.write("disk/K.lay", machine.expand("@K.dll"));
        let variables = ["OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "OPENCL_LAYER_PATH"];
        let outcome = machine.start("Vendors 0 @A.dll", &variables.map(|name| (name, "@")));
        assert_eq!(outcome.platforms(), ["A"], "{outcome}");
        assert!(!outcome.trace.contains("layer"), "{outcome}");
    }
}

#[test]
fn a_bad_platform_hides_no_other_of_its_driver() {
    for machine in Machine::each() {
        let mock = Mock::icd("A")
            .platforms(3)
            .define("MOCK_PLATFORM_WITHOUT_TABLE", 1);
        machine.install("A.dll", &machine.windows.driver(mock));
        assert_eq!(
            machine.start("Vendors 0 @A.dll", &[]).platforms(),
            ["A", "A3"]
        );
    }
}

#[test]
fn the_systems_loader_is_the_last_resort() {
    for machine in Machine::each() {
        machine.install_drivers("A");
        machine.install("OpenCL.dll", &machine.windows.driver(Mock::full("System")));
        assert_eq!(machine.start("system - @", &[]).platforms(), ["System"]);
        let outcome = machine.start("system - @\nVendors 0 @A.dll", &[]);
        assert_eq!(outcome.platforms(), ["A"]);
    }
}

#[test]
fn it_never_takes_itself_or_a_copy() {
    for machine in Machine::each() {
        machine.install("OpenCL.dll", &machine.windows.target.library());
        let facts = "Vendors 0 OpenCL.dll\nsystem - @";
        let outcome = machine.start(facts, &[]);
        assert_eq!(outcome.stdout.trim(), "no platform: status -1001, count 0");
        assert_refused(&outcome, "Vendors", "it is this library itself");
        assert_refused(&outcome, "probed", "another copy of clshim");
    }
}

#[test]
fn layers_are_stacked_by_their_values_and_then_the_variable() {
    for windows in both() {
        let machine =
            Machine::running(windows, C::main("CHECK(clFinish(open_platform(0).queue));"));
        machine.install_drivers("A");
        for name in ["K", "L", "M"] {
            let layer = Mock::layer(name).target(&windows.target).library();
            machine.install(&format!("{name}.dll"), &layer);
        }
        let facts = "Vendors 0 @A.dll\nLayers 20 @K.dll\nLayers 10 @L.dll\nLayers text @N.dll";
        let outcome = machine.start(facts, &[("OPENCL_LAYERS", "@M.dll")]);
        let passed = outcome
            .stdout
            .lines()
            .filter_map(|line| line.strip_suffix(" clFinish"));
        assert_eq!(passed.collect::<String>(), "[M][K][L]", "{outcome}");
        assert_refused(&outcome, "N.dll", "not a DWORD");
    }
}

#[test]
fn an_elevated_process_ignores_the_variables_that_name_code_or_files() {
    for machine in Machine::each() {
        machine.install_drivers("A B C");
        let layer = Mock::layer("K").target(&machine.windows.target).library();
        machine.install("K.dll", &layer);
        let variables = [
            ("CLSHIM_DRIVER", "@B.dll"),
            ("OCL_ICD_FILENAMES", "@C.dll"),
            ("OCL_ICD_VENDORS", "@C.dll"),
            ("OPENCL_LAYERS", "@K.dll"),
            ("CLSHIM_TRACE", "on"),
        ];
        let start = |level| {
            machine.start(
                &format!("Vendors 0 @A.dll\nintegrity {level} -"),
                &variables,
            )
        };

        let ordinary = start("0x2000");
        assert_eq!(ordinary.platforms(), ["B"], "{ordinary}");
        assert!(
            ordinary.stdout.contains("[K]") && !ordinary.trace.is_empty(),
            "{ordinary}"
        );

        let elevated = start("0x3000");
        assert_eq!(elevated.platforms(), ["A"], "{elevated}");
        assert!(
            !elevated.stdout.contains("[K]") && elevated.trace.is_empty(),
            "{elevated}"
        );
        for text in [
            "CLSHIM_DRIVER is ignored",
            "CLSHIM_OUTPUT is ignored",
            "clGetPlatformIDs(",
        ] {
            assert!(elevated.stderr.contains(text), "{text}: {elevated}");
        }
    }
}
