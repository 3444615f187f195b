//! Which libraries are tried on devices of each kind, and what is said when none loads.

use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use clshim_android::diagnosis::{Cause, Seeker, diagnose, outlook_for_apps};
use clshim_android::{Device, Entry, Files, RealFiles, library_names};

const OPENCL: &str = "/vendor/lib64/libOpenCL.so";
const MALI: &str = "/vendor/lib64/egl/libGLES_mali.so";
const APP: Seeker = Seeker::App { level: 35 };

#[derive(Default)]
struct Phone {
    files: Vec<&'static str>,
    hidden: Vec<&'static str>,
    /// How its libraries start, if not as 64-bit ones do.
    header: Option<&'static str>,
    apex_list: &'static str,
    /// `None` can't be read.
    public: Option<&'static str>,
}

impl Files for Phone {
    fn entry(&self, path: &Path) -> Entry {
        match path.to_str().unwrap() {
            path if self.files.contains(&path) => Entry::File,
            path if self.hidden.contains(&path) => Entry::Hidden,
            _ => Entry::Absent,
        }
    }

    fn read(&self, path: &Path) -> io::Result<String> {
        if self.entry(path) == Entry::File {
            return Ok(self.header.unwrap_or("\x7fELF\x02").into());
        }
        if path == "/linkerconfig/apex.libraries.config.txt" {
            return Ok(self.apex_list.into());
        }
        if path != "/vendor/etc/public.libraries.txt" {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(self.public.ok_or(ErrorKind::PermissionDenied)?.into())
    }
}

fn phone(files: &[&'static str], public: &'static str) -> Phone {
    Phone {
        files: files.into(),
        public: Some(public),
        ..Phone::default()
    }
}

impl Phone {
    fn device(&self, bits: u32) -> Device<'_> {
        Device { files: self, bits }
    }

    fn paths(&self, bits: u32) -> Vec<String> {
        let probes = self.device(bits).probes().into_iter();
        let paths = probes.filter(|probe| probe.is_absolute());
        paths.map(|path| path.display().to_string()).collect()
    }

    /// Each probe fails in the linker's own words, unless `reasons` has another for it.
    fn diagnose(&self, seeker: Seeker, reasons: &[(&str, &str)]) -> Cause {
        let probes = self.device(64).probes();
        let reason = |probe: &PathBuf| match reasons.iter().find(|(path, _)| probe == *path) {
            Some((_, reason)) => reason.to_string(),
            None if self.entry(probe) == Entry::File => format!(
                "dlopen failed: library {probe:?} needed or dlopened by \"/data/app/base.apk!/lib/arm64-v8a/\
                 libOpenCL.so\" is not accessible for the namespace \"classloader-namespace\""
            ),
            None => format!("dlopen failed: library {probe:?} not found"),
        };
        let reasons: Vec<_> = probes.iter().map(reason).collect();
        let refusals = probes.iter().zip(&reasons);
        let refusals: Vec<_> = refusals.map(|(probe, why)| (&**probe, &**why)).collect();
        diagnose(self.device(64), seeker, &refusals)
    }
}

#[test]
fn each_vendors_library_is_tried_by_its_absolute_path() {
    for library in [
        OPENCL,
        MALI,
        "/odm/lib64/libOpenCL.so",
        "/system/vendor/lib64/libOpenCL.so",
        "/vendor/lib64/libOpenCL_adreno.so",
        "/vendor/lib64/libPVROCL.so",
        "/vendor/lib64/libOpenCL-pixel.so",
        "/vendor/lib64/libOpenCL-car.so",
        "/system/lib64/egl/libGLES_mali.so",
        "/system_ext/lib64/libOpenCL_system.so",
    ] {
        assert_eq!(phone(&[library], "").paths(64), [library]);
    }
}

#[test]
fn the_shims_own_name_is_never_tried_bare_but_the_others_are() {
    let others: Vec<_> = library_names()
        .filter(|name| *name != "libOpenCL.so")
        .map(Path::new)
        .collect();
    assert_eq!(phone(&[], "").device(64).probes(), others);
}

#[test]
fn the_public_name_comes_before_the_library_behind_it() {
    assert_eq!(phone(&[MALI, OPENCL], "").paths(64), [OPENCL, MALI]);
}

#[test]
fn code_gets_only_libraries_of_its_own_width() {
    let phone = phone(&[OPENCL, "/vendor/lib/libOpenCL.so"], "");
    assert_eq!(phone.paths(32), ["/vendor/lib/libOpenCL.so"]);
    assert_eq!(phone.paths(64), [OPENCL]);
}

#[test]
fn the_vendor_folder_is_tried_under_one_name() {
    let phone = phone(&[OPENCL, "/system/vendor/lib64/libOpenCL.so"], "");
    assert_eq!(phone.paths(64), [OPENCL]);
}

#[test]
fn a_link_counts_as_a_file_unless_it_dangles() {
    let folder = tempfile::tempdir().unwrap();
    let [link, file] = ["libOpenCL.so", "libGLES_mali.so"].map(|name| folder.path().join(name));
    symlink(&file, &link).unwrap();
    assert_eq!(RealFiles.entry(&link), Entry::Absent);
    std::fs::write(file, "").unwrap();
    assert_eq!(RealFiles.entry(&link), Entry::File);
}

#[test]
fn the_public_list_is_read_as_android_reads_it() {
    for (list, is_public) in [
        ("libOpenCL.so", true),
        ("# GPU\r\nlibadsprpc.so\r\n  libOpenCL.so \r\n", true),
        ("libOpenCL.so 64 nopreload\n", true),
        ("libOpenCL.so 32\n", false),
        ("#libOpenCL.so\n# libOpenCL.so\n", false),
        ("libOpenCL.so.1\nlibOpenCL-pixel.so\n\n", false),
    ] {
        let answer = phone(&[], list).device(64).is_public(OPENCL.as_ref());
        assert_eq!(answer, Some(is_public), "{list:?}");
    }
}

#[test]
fn a_public_library_that_is_barred_is_not_declared() {
    let cause = phone(&[OPENCL, MALI], "libOpenCL.so").diagnose(APP, &[]);
    assert_eq!(cause, Cause::NotDeclared(OPENCL.into()));
    let element = r#"<uses-native-library android:name="libOpenCL.so" android:required="false" />"#;
    assert!(cause.to_string().contains(element), "{cause}");
}

#[test]
fn the_library_to_declare_is_the_public_one() {
    let cause = phone(&[OPENCL, MALI], "libGLES_mali.so").diagnose(APP, &[]);
    assert_eq!(cause, Cause::NotDeclared(MALI.into()));
    // It is in an APEX.
    let cause = phone(&[], "libOpenCL-pixel.so").diagnose(APP, &[]);
    assert_eq!(cause, Cause::NotDeclared("libOpenCL-pixel.so".into()));
}

#[test]
fn a_library_that_an_apex_offers_is_found_and_public() {
    let library = "/apex/com.vendor.gpu/lib64/libOpenCL.so";
    let phone = Phone {
        apex_list: "# comment\njni com_other libOpenCL.so\nvendor_public com_vendor_gpu libA.so:libOpenCL.so\n",
        ..phone(&[library], "")
    };
    assert_eq!(phone.paths(64), [library]);
    assert!(phone.paths(32).is_empty());
    assert_eq!(phone.diagnose(APP, &[]), Cause::NotDeclared(library.into()));
}

#[test]
fn no_declaration_is_asked_for_where_none_would_help() {
    let public = phone(&[OPENCL], "libOpenCL.so");
    for seeker in [Seeker::App { level: 30 }, Seeker::Program] {
        assert!(matches!(public.diagnose(seeker, &[]), Cause::Failed(..)));
    }
    let twin = phone(&[OPENCL, "/system/lib64/libOpenCL.so"], "libOpenCL.so");
    let cause = twin.diagnose(APP, &[(OPENCL, "it has no platform")]);
    assert_eq!(
        cause,
        Cause::Failed(OPENCL.into(), "it has no platform".into())
    );
}

#[test]
fn a_library_that_the_vendor_keeps_is_not_public() {
    let unlisted = phone(&[OPENCL], "libadsprpc.so");
    let hidden = Phone {
        hidden: vec![OPENCL],
        ..phone(&[], "libOpenCL.so")
    };
    for phone in [unlisted, hidden] {
        let cause = phone.diagnose(APP, &[]);
        assert_eq!(cause, Cause::NotPublic(OPENCL.into()));
        assert!(cause.to_string().contains("fall back to the CPU"));
    }
}

#[test]
fn an_unreadable_list_leaves_both_causes_open() {
    let phone = Phone {
        public: None,
        ..phone(&[OPENCL], "")
    };
    assert_eq!(
        phone.diagnose(APP, &[]),
        Cause::MaybeNotDeclared(OPENCL.into())
    );
    assert_eq!(
        phone.diagnose(Seeker::App { level: 30 }, &[]),
        Cause::NotPublic(OPENCL.into())
    );
}

#[test]
fn a_missing_dependency_is_named() {
    let reason = "dlopen failed: library \"libgsl.so\" not found: needed by /vendor/lib64/libOpenCL.so in namespace sphal";
    let cause = phone(&[OPENCL], "libOpenCL.so").diagnose(APP, &[(OPENCL, reason)]);
    assert_eq!(cause, Cause::Failed(OPENCL.into(), reason.into()));
}

#[test]
fn a_file_that_is_no_library_for_this_code_is_not_blamed_on_the_manifest() {
    for header in ["", "\x7fELF\x01"] {
        let phone = Phone {
            header: Some(header),
            ..phone(&[OPENCL], "libOpenCL.so")
        };
        let reason = "it is not a 64-bit library".into();
        assert_eq!(
            phone.diagnose(APP, &[]),
            Cause::Failed(OPENCL.into(), reason)
        );
    }
}

#[test]
fn a_driver_is_absent_altogether_or_for_this_abi() {
    assert_eq!(phone(&[], "").diagnose(APP, &[]), Cause::Absent);
    let narrow = "/vendor/lib/libPVROCL.so";
    let cause = phone(&[narrow], "libPVROCL.so").diagnose(APP, &[]);
    assert_eq!(cause, Cause::OtherBits(narrow.into(), 32));
}

#[test]
fn the_doctor_says_what_an_app_would_meet() {
    let outlook = |files, list| outlook_for_apps(phone(files, list).device(64));
    let open = outlook(&[OPENCL, MALI], "libGLES_mali.so").unwrap();
    assert!(
        open.starts_with(&format!("Apps may load {MALI}.")),
        "{open}"
    );
    assert!(outlook(&[OPENCL], "").unwrap().starts_with("Apps can't"));
    assert_eq!(outlook(&[], ""), None);
}
