//! The program behind `scripts/check-manifest`. It is an example because `cargo install --git` needs a package's
//! name once a second package has a binary.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    let paths: Vec<_> = env::args_os().skip(1).map(PathBuf::from).collect();
    let report = match &paths[..] {
        [manifest, registry] => clshim_registry::check(manifest, registry),
        _ => Err("it takes two paths: the manifest and cl.xml".into()),
    };
    match report {
        Ok(report) => {
            print!("{}", report.text);
            ExitCode::from(u8::from(report.differences > 0))
        }
        Err(error) => {
            eprintln!("check-manifest: {error}");
            ExitCode::from(2)
        }
    }
}
