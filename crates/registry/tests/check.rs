//! The check, on the real manifest and a small registry that is changed in one place at a time.

use std::fs;

use clshim_registry::Report;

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

fn check(registry: &str) -> Result<Report, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, registry).unwrap();
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/../../cl_exports.toml");
    clshim_registry::check(manifest.as_ref(), file.path()).map_err(|error| error.to_string())
}

#[test]
fn a_registry_that_agrees_passes_and_the_rest_is_called_unchecked() {
    let Report { differences, text } = check(REGISTRY).unwrap();
    assert_eq!(differences, 0, "{text}");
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
        let Report { differences, text } = check(&REGISTRY.replace(old, new)).unwrap();
        assert_eq!(differences, 1, "{text}");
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
        ("<registry>", "never closed"),
    ] {
        let printed = check(text).err().unwrap();
        assert!(printed.contains(message), "{printed}");
    }
}
