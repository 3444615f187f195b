//! Clients of the mock Adreno, and the test of CLML's tables. Neither side of that comes from the manifest.

use std::path::PathBuf;

use crate::{C, Mock, Outcome, Run, Target};

/// Each known version, with the length of its table.
pub const VERSIONS: [(&str, usize); 5] = [
    ("1.0", 38),
    ("2.0", 60),
    ("3.0", 75),
    ("3.1", 75),
    ("4.0", 82),
];
/// The number of functions in all tables together.
pub const FUNCTIONS: usize = 83;

/// Makes a source able to include `<clshim/qcom.h>` and call what it declares.
pub fn client(source: C) -> C {
    source.include("include").linked_to_shim()
}

/// A phone's `libOpenCL.so`, whose own calls bind to the shim, and `libOpenCL_adreno.so`.
pub fn adrenos() -> [PathBuf; 2] {
    [Mock::full("Adreno").interposable(), Mock::icd("Adreno")].map(|it| it.adreno().build())
}

/// The program on each of them, with the shim's text captured.
pub fn on_each_adreno(program: C) -> [Run; 2] {
    let run = Run::new(client(program).program()).capture_output();
    adrenos().map(|driver| run.clone().named_drivers([driver]))
}

/// The statements of `main`, with a session `s`.
pub fn main_with(body: &str) -> C {
    C::text(format!(
        "#include \"adreno_client.h\"\n#include <clshim/qcom.h>
         int main(void) {{ session s = open_platform(0);\n#line 1\n{body}\nreturn 0; }}"
    ))
}

/// The versions of a driver whose newest is this one, for `MOCK_CLML`.
pub fn up_to(newest: &str) -> String {
    let versions = VERSIONS.map(|(version, _)| version).into_iter();
    Vec::from_iter(versions.filter(|it| *it <= newest)).join(" ")
}

/// Sends distinct values through every slot of every version: by its table, by plain symbol, and by its table built
/// over each older version. `check` gets each run, with the names of the functions that it called twice.
///
/// `tables` says whose table a version that the driver has must be: `"driver's"` or `"shim's"`.
pub fn assert_every_slot(
    target: &Target,
    driver: Mock,
    settings: &[(&str, &str)],
    tables: &str,
    check: impl Fn(&Outcome, &[&str]),
) {
    let program = client(C::client("clml_slots")).target(target).program();
    let run = Run::new(program).target(target).capture_output();
    let driver = driver.adreno().target(target).build();
    let run = run.named_drivers([driver]).envs(settings);
    let call = |run: Run, words: [&str; 3], whose: &str, count: usize| {
        let outcome = run.args(words.map(|it| it.replace('.', ""))).succeed();
        let lines: Vec<_> = outcome.stdout.lines().collect();
        assert_eq!((lines[0], lines.len() - 1), (whose, count), "{outcome}");
        check(&outcome, &lines[1..]);
    };
    for (version, slots) in VERSIONS {
        call(run.clone(), ["table", version, version], tables, slots);
        call(run.clone(), ["symbol", version, version], tables, FUNCTIONS);
        let older = run.clone().env("MOCK_CLML", up_to(version));
        call(older.clone(), ["symbol", "0", version], "none", FUNCTIONS);
        for (newer, slots) in VERSIONS.into_iter().filter(|(it, _)| *it > version) {
            let bridged = older.clone().env("CLSHIM_CLML_VERSION", newer);
            call(bridged, ["table", newer, version], "shim's", slots);
        }
    }
}

/// [`assert_every_slot`] idle, and then traced, when each call has to have its line.
pub fn assert_every_slot_idle_and_traced(target: &Target, driver: Mock) {
    assert_every_slot(target, driver.clone(), &[], "driver's", |outcome, _| {
        assert_eq!(outcome.trace, "");
    });
    let traced = [("CLSHIM_TRACE", "1")];
    assert_every_slot(target, driver, &traced, "shim's", |outcome, names| {
        for name in names {
            assert_eq!(outcome.calls(name).len(), 2, "{name}: {outcome}");
        }
    });
}
