//! The check, on the real manifest and a small registry that is changed in one place at a time.

use std::fs;
use std::process::Command;

const REGISTRY: &str = r#"<registry>
  <types>
    <type>typedef <type>uint64_t</type> <name>cl_bitfield</name>;</type>
    <type>typedef <type>cl_bitfield</type> <name>cl_mem_flags</name>;</type>
    <type category="struct" name="cl_buffer_region">
      <member>union { size_t origin; size_t start; }</member>
      <member><type>size_t</type> <name>size</name></member>
    </type>
  </types>
  <enums name="some">
    <enum value="-5" name="CL_OUT_OF_RESOURCES"/>
    <enum value="0x102B" name="CL_DEVICE_NAME"/>
    <enum bitpos="2" name="CL_MEM_READ_ONLY"/>
  </enums>
  <commands>
    <command>
      <proto><type>cl_int</type> <name>clSetMemObjectDestructorCallback</name></proto>
      <param><type>cl_mem</type> <name>memobj</name></param>
      <param>void (CL_CALLBACK* <name>pfn_notify</name>)(cl_mem, void*)</param>
      <param><type>void</type> * <name>user_data</name></param>
    </command>
  </commands>
  <feature number="1.1"><require><command name="clSetMemObjectDestructorCallback"/></require></feature>
</registry>"#;

/// The exit status, and all that it printed.
fn check(registry: &str) -> (i32, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, registry).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_check-manifest"));
    command.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../cl_exports.toml"
    ));
    let output = command.arg(file.path()).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat());
    (output.status.code().unwrap(), text.unwrap())
}

#[test]
fn a_registry_that_agrees_passes_and_the_rest_is_called_unchecked() {
    let (status, text) = check(REGISTRY);
    assert_eq!(status, 0, "{text}");
    assert!(text.ends_with("functions: 1, constants: 3, differences: 0\n"));
    assert!(text.contains("not checked: cl_qcom_ml_ops (89)"), "{text}");
}

#[test]
fn each_kind_of_difference_is_named() {
    for (old, new, message) in [
        (
            "Destructor",
            "Birth",
            "clSetMemObjectBirthCallback: not in the manifest",
        ),
        (
            "cl_int",
            "cl_uint",
            "the registry cl_uint (cl_mem memobj, callback pfn_notify",
        ),
        (
            "user_data</name>",
            "user_data</name>[]",
            "void** user_data)",
        ),
        (
            "1.1",
            "1.2",
            "the manifest has it in 1.1, the registry in 1.2",
        ),
        (
            "0x102B",
            "0x102C",
            "CL_DEVICE_NAME: the manifest has 0x102B, the registry 0x102C",
        ),
        (
            "READ_ONLY",
            "NEW",
            "CL_MEM_NEW: not in the manifest; the registry has 4",
        ),
        (
            "uint64_t",
            "uint32_t",
            "cl_mem_flags: the manifest has u64, the registry u32",
        ),
        (
            "size_t</type> <name>size",
            "cl_uint</type> <name>size",
            "the registry {usize, u32}",
        ),
    ] {
        let (status, text) = check(&REGISTRY.replace(old, new));
        assert_eq!(status, 1, "{text}");
        assert!(
            text.contains(message) && text.ends_with("differences: 1\n"),
            "{text}"
        );
    }
}

#[test]
fn a_file_that_is_no_registry_is_refused() {
    for (text, message) in [
        ("<html/>", "not an OpenCL registry"),
        (&REGISTRY[..100], "check-manifest: /"),
    ] {
        let (status, printed) = check(text);
        assert_eq!(status, 2);
        assert!(printed.contains(message), "{printed}");
    }
}
