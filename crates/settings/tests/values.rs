use clshim_settings::*;

fn read(name: &str, value: &str) -> Result<Settings, String> {
    let mut settings = Settings::default();
    settings.set(name, value.as_ref()).map(|()| settings)
}

fn complaint(name: &str, value: &str) -> String {
    read(name, value).err().expect("a complaint")
}

#[test]
fn switches_ignore_case_and_blanks() {
    for value in ["1", " TRUE ", "Yes\r\n", "on"] {
        assert_eq!(read("CLSHIM_CHECK", value).unwrap().check, Some(On));
    }
    for value in ["0", "False", " no", "OFF", "", "  "] {
        assert_eq!(read("CLSHIM_CHECK", value).unwrap().check, None);
    }
}

#[test]
fn sizes_take_the_usual_units() {
    let size = |text| read("CLSHIM_RECORD_LIMIT", text).unwrap().record_limit;
    assert_eq!(size("4096"), Some(Size(4096)));
    assert_eq!(size("64k"), Some(Size(65536)));
    assert_eq!(size("512 MiB"), Some(Size(512 << 20)));
    assert_eq!(size("1.5G"), Some(Size(3 << 29)));
    assert_eq!(size("2MB"), Some(Size(2_000_000)));
    for bad in ["0", "-1", "lots", "1e9", "99999999999T", "1,5G"] {
        assert!(complaint("CLSHIM_RECORD_LIMIT", bad).contains("512M"));
    }
}

#[test]
fn mistakes_name_the_nearest_valid_word() {
    assert!(complaint("CLSHIM_TRAEC", "1").contains("did you mean CLSHIM_TRACE?"));
    assert!(complaint("CLSHIM_ERROR", "1").contains("did you mean CLSHIM_ERRORS?"));
    assert!(complaint("CLSHIM_ERRORS", "explian").contains("did you mean explain?"));
    assert!(complaint("CLSHIM_LOG", "inof").contains("did you mean info?"));
    assert!(complaint("CLSHIM_SYNC", "flush:0").contains("flush:8"));
    assert!(complaint("CLSHIM_PROFILE", "1").contains("clshim run --profile"));
    assert!(complaint("CLSHIM_OUTPUT", "stdout").contains("not a stream"));
    assert!(!complaint("CLSHIM_CHECK", "a\nb").contains('\n'));
}

#[test]
fn paths_keep_their_case_and_take_the_process_id() {
    let output = read("CLSHIM_OUTPUT", " /tmp/Trace-%p.txt ").unwrap().output;
    assert_eq!(
        output.unwrap().for_process(7).to_str(),
        Some("/tmp/Trace-7.txt")
    );
}
