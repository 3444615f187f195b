//! Tells the linker the library's name and symbol versions, and writes Windows' `.def` files.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::{Manifest, Result, Target};

pub fn configure(manifest: &Manifest, target: &Target, folder: &Path) -> Result<()> {
    println!("cargo::rustc-check-cfg=cfg(passes_words, own_unwinder)");
    if target.passes_words() {
        println!("cargo::rustc-cfg=passes_words");
    }
    let argument = |argument: &str| println!("cargo::rustc-cdylib-link-arg={argument}");
    match &*target.os {
        // An archive has no link step, and its own unwinder would replace the program's.
        _ if target.is_archive => {}
        "linux" => {
            let script = folder.join("versions.map");
            fs::write(&script, version_script(manifest)?)?;
            argument("-Xlinker");
            argument("--version-script");
            argument("-Xlinker");
            argument(&script.display().to_string());
            argument("-Wl,-soname,libOpenCL.so.1,-z,nodelete");
            // GNU ld can't combine rustc's anonymous version script with ours.
            if let Some(lld) = bundled_lld()? {
                argument(&format!("-B{lld}"));
                argument("-fuse-ld=lld");
                trim_unwinder(target)?;
            }
        }
        "android" => {
            argument("-Wl,-soname,libOpenCL.so,-z,nodelete,-z,max-page-size=16384");
            trim_unwinder(target)?;
        }
        "macos" => argument("-Wl,-install_name,@rpath/libOpenCL.dylib"),
        "windows" => fs::write(
            folder.join("OpenCL.def"),
            module_definition(manifest, target)?,
        )?,
        _ => {}
    }
    Ok(())
}

/// In a release build, switches on `os::unix::unwinder`, which needs lld.
fn trim_unwinder(target: &Target) -> Result<()> {
    // The other targets unwind to learn who called them.
    if target.passes_words() && env::var("OPT_LEVEL")? == "s" {
        println!("cargo::rustc-cfg=own_unwinder");
        println!("cargo::rustc-link-arg=-Wl,-z,muldefs,--icf=all");
    }
    Ok(())
}

fn bundled_lld() -> Result<Option<String>> {
    let output = Command::new(env::var("RUSTC")?)
        .args(["--print", "sysroot"])
        .output()?;
    let sysroot = String::from_utf8(output.stdout)?;
    let folder = format!(
        "{}/lib/rustlib/{}/bin/gcc-ld",
        sysroot.trim(),
        env::var("HOST")?
    );
    Ok(Path::new(&folder).is_dir().then_some(folder))
}

fn version_script(manifest: &Manifest) -> Result<String> {
    let mut nodes: BTreeMap<&str, String> = BTreeMap::new();
    for (name, function) in manifest.exports() {
        if let Some(version) = function.symbol_version() {
            writeln!(nodes.entry(version).or_default(), "    {name};")?;
        }
    }
    let (mut script, mut parent) = (String::new(), "");
    for (version, names) in nodes {
        writeln!(script, "{version} {{\n  global:\n{names}}} {parent};")?;
        parent = version;
    }
    Ok(script)
}

/// For `dlltool -k`: callers of stdcall functions on x86 refer to `name@bytes`.
fn module_definition(manifest: &Manifest, target: &Target) -> Result<String> {
    let mut text = String::from("LIBRARY OpenCL.dll\nEXPORTS\n");
    for (name, function) in manifest.exports() {
        let sizes = function.params.iter().map(|p| {
            if manifest.passed_as(&p.c_type) == "u64" {
                8
            } else {
                4
            }
        });
        match target.arch == "x86" && !function.cdecl {
            true => writeln!(text, "{name}@{}", sizes.sum::<u32>())?,
            false => writeln!(text, "{name}")?,
        }
    }
    Ok(text)
}
