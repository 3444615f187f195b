//! What `scripts/dist android` ships: the libraries' ELF properties, and the AAR.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use clshim_testkit::android::{self, ABIS};
use clshim_testkit::{Target, arguments, paths, sdk};

const JNI_METHOD: &str = "Java_clshim_android_LoadEarly_markNotDebuggable";

/// The AAR, unpacked.
static AAR: LazyLock<PathBuf> = LazyLock::new(|| {
    let aar = sdk::made_for(ABIS[0].1).with_file_name(concat!(
        "clshim-",
        env!("CARGO_PKG_VERSION"),
        ".aar"
    ));
    paths::made_once("aar", fs::read(&aar).unwrap(), |folder| {
        paths::tool_output(Command::new("unzip").arg(&aar).current_dir(folder));
    })
});

fn libraries() -> [PathBuf; 3] {
    ABIS.map(|(abi, _)| AAR.join(format!("jni/{abi}/libOpenCL.so")))
}

fn commands() -> [PathBuf; 3] {
    ABIS.map(|(_, triple)| sdk::command(triple))
}

fn readelf(flag: &str, file: &Path) -> String {
    paths::tool_output(Command::new("llvm-readelf").arg(flag).arg(file))
}

/// What is in brackets on each of the dynamic section's lines of this kind.
fn dynamic_names(kind: &str, file: &Path) -> Vec<String> {
    let section = readelf("--dynamic", file);
    let lines = section.lines().filter(|line| line.contains(kind));
    let names = lines.filter_map(|line| line.split(['[', ']']).nth(1));
    names.map(String::from).collect()
}

fn json(path: &str) -> serde_json::Value {
    serde_json::from_slice(&fs::read(AAR.join(path)).unwrap()).unwrap()
}

#[test]
fn each_abi_has_its_own_code_under_the_vendors_soname() {
    for (library, machine) in libraries().iter().zip(["AArch64", "ARM", "X86-64"]) {
        assert!(readelf("--file-header", library).contains(&format!("{machine}\n")));
        assert_eq!(dynamic_names("(SONAME)", library), ["libOpenCL.so"]);
        assert!(readelf("--dynamic", library).contains("NODELETE"));
    }
}

#[test]
fn segments_suit_16_kb_pages_and_the_linkers_rules() {
    for file in [libraries(), commands()].concat() {
        let headers = readelf("--program-headers", &file);
        let of_kind = |kind| {
            headers
                .lines()
                .filter(move |line| line.split_whitespace().next() == Some(kind))
        };
        assert!(of_kind("LOAD").count() > 1, "{headers}");
        assert!(
            of_kind("LOAD").all(|load| load.ends_with(" 0x4000")),
            "{headers}"
        );
        assert!(
            !headers.contains("RWE") && !headers.contains(" WE "),
            "{headers}"
        );
        // Android has had ELF thread-local storage only since API level 29.
        assert_eq!(of_kind("TLS").count(), 0, "{headers}");
        // The linker refuses text relocations, and before API level 28 it skips RELR ones.
        let dynamic = readelf("--dynamic", &file);
        assert!(
            !dynamic.contains("TEXTREL") && !dynamic.contains("RELR)"),
            "{dynamic}"
        );
    }
}

#[test]
fn the_exports_are_opencls_and_one_java_method() {
    let manifest = arguments::manifest();
    let mut wanted: BTreeSet<_> = manifest.exports().map(|(name, _)| name.clone()).collect();
    wanted.insert(JNI_METHOD.into());
    for library in libraries() {
        assert_eq!(android::symbols("--defined-only", &library), wanted);
    }
}

#[test]
fn every_import_is_public_at_api_level_24() {
    let stubs = android::stub_symbols();
    for file in [libraries(), commands()].concat() {
        let needed = dynamic_names("(NEEDED)", &file);
        let stub_of = |library: &String| stubs.iter().find(|(name, _)| name == library);
        assert!(needed.iter().all(|it| stub_of(it).is_some()), "{needed:?}");
        let offered: Vec<_> = needed
            .iter()
            .flat_map(|it| &stub_of(it).unwrap().1)
            .collect();
        let imports = android::symbols("--undefined-only --no-weak", &file);
        assert!(imports.contains("dlopen"));
        // An import has a version if the NDK's library for that level gave it one.
        let table = readelf("--dyn-symbols", &file);
        for import in imports {
            let is_offered =
                offered.contains(&&&*import) || table.contains(&format!(" {import}@LIBC"));
            assert!(is_offered, "{file:?} imports {import}");
        }
    }
}

#[test]
fn a_missing_import_fails_the_link() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("newer.c");
    // It came with API level 30.
    fs::write(
        &source,
        "int memfd_create(const char *, unsigned); int f(void) { return memfd_create(0, 0); }",
    )
    .unwrap();
    for (_, triple) in ABIS {
        let mut compiler = paths::script("cross");
        compiler
            .args([triple, "cc", "-shared", "-fPIC", "-o"])
            .arg(folder.path().join("newer.so"));
        let errors = compiler.arg(&source).output().unwrap().stderr;
        assert!(String::from_utf8_lossy(&errors).contains("undefined symbol: memfd_create"));
    }
}

#[test]
fn the_manifest_declares_each_probed_name_and_loads_the_shim_early() {
    let text = fs::read_to_string(AAR.join("AndroidManifest.xml")).unwrap();
    let manifest = roxmltree::Document::parse(&text).unwrap();
    let values = |parent: &str, element: &str, attribute: &str| -> Vec<_> {
        let attribute = ("http://schemas.android.com/apk/res/android", attribute);
        let nodes = manifest
            .descendants()
            .filter(|node| node.has_tag_name(element));
        let nodes = nodes.filter(|node| node.parent().unwrap().has_tag_name(parent));
        nodes
            .map(|node| node.attribute(attribute).unwrap())
            .collect()
    };
    let names: Vec<_> = clshim_android::library_names().collect();
    assert_eq!(values("application", "uses-native-library", "name"), names);
    assert_eq!(
        values("application", "uses-native-library", "required"),
        vec!["false"; names.len()]
    );
    assert_eq!(values("manifest", "uses-sdk", "minSdkVersion"), ["24"]);
    assert_eq!(values("application", "provider", "exported"), ["false"]);

    let [provider] = values("application", "provider", "name")[..] else {
        panic!("{text}")
    };
    let classes = AAR.join("classes.jar");
    let code = paths::tool_output(
        Command::new("javap")
            .args(["-p", "-c", "-cp"])
            .arg(&classes)
            .arg(provider),
    );
    for words in [
        "String OpenCL\n",
        "System.loadLibrary",
        "native void markNotDebuggable()",
    ] {
        assert!(code.contains(words), "{code}");
    }
    assert!(JNI_METHOD.contains(&provider.replace('.', "_")));
    assert!(
        fs::read_to_string(AAR.join("proguard.txt"))
            .unwrap()
            .contains(provider)
    );
    // A stand-in for one of Android's classes would clash with the real one.
    let entries = paths::tool_output(Command::new("unzip").arg("-Z1").arg(classes));
    assert!(
        entries.lines().all(|it| it.starts_with("clshim/")),
        "{entries}"
    );
}

#[test]
fn the_example_builds_against_the_prefab_module() {
    let package = json("prefab/prefab.json");
    assert!(package["name"] == "OpenCL" && package["version"] == env!("CARGO_PKG_VERSION"));
    assert!(json("prefab/modules/OpenCL/module.json").is_object());
    for ((abi, triple), packed) in ABIS.into_iter().zip(libraries()) {
        let folder = format!("prefab/modules/OpenCL/libs/android.{abi}");
        let description = json(&format!("{folder}/abi.json"));
        assert!(
            description["abi"] == abi && description["api"] == 24 && description["stl"] == "none"
        );

        let library = AAR.join(folder).join("libOpenCL.so");
        assert!(fs::read(&library).unwrap() == fs::read(packed).unwrap());
        let target = Target {
            library: Some(library),
            ..android::target(triple)
        };
        let headers = format!("-I{}", AAR.join("prefab/modules/OpenCL/include").display());
        let example = android::example().flag(headers).target(&target).program();
        assert!(dynamic_names("(NEEDED)", &example).contains(&"libOpenCL.so".into()));
    }
    assert!(AAR.join("prefab/modules/OpenCL/include/CL/cl.h").exists());
}
