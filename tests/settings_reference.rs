//! The table in docs/settings.md is made from the settings' declarations.

use std::{env, fs};

use clshim_settings::DECLARATIONS;
use clshim_testkit::paths;

const START: &str =
    "<!-- Generated from crates/settings: UPDATE_DOCS=1 cargo test --test settings_reference -->\n";
const END: &str = "<!-- End of the generated table. -->\n";

fn table() -> String {
    let mut table = String::from("\n| variable | flag | value | meaning |\n|---|---|---|---|\n");
    for setting in DECLARATIONS {
        table += &format!(
            "| `{}` | `--{}` | `{}` | {} |\n",
            setting.variable(),
            setting.flag(),
            setting.syntax.replace('|', "\\|"),
            setting.help.replace('|', "\\|"),
        );
    }
    table + "\n"
}

#[test]
fn the_reference_matches_the_declarations() {
    let file = paths::root().join("docs/settings.md");
    let page = fs::read_to_string(&file).unwrap();
    let (before, rest) = page.split_once(START).expect("the table's first marker");
    let (written, after) = rest.split_once(END).expect("the table's last marker");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(file, [before, START, &table(), END, after].concat()).unwrap();
    } else {
        assert_eq!(written, table(), "run this test again with UPDATE_DOCS=1");
    }
}
