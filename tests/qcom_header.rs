//! `include/clshim/qcom.h`, whose declarations are made from the manifest.

use std::{env, fs};

use clshim_testkit::arguments::{Function, Manifest, manifest};
use clshim_testkit::{C, Mock, Run, Target, paths};

const BANNER: &str = "\
/* Generated from cl_exports.toml: UPDATE_DOCS=1 cargo test --test qcom_header
 * Include <clshim/qcom.h>, not this file.
 */
";

/// A type that needs no header of Qualcomm's, and that takes their type without a cast.
fn open_type(manifest: &Manifest, c_type: &str) -> String {
    let base = c_type.trim_start_matches("const ").trim_end_matches('*');
    let open = match base {
        _ if !base.ends_with("_qcom") || manifest.handles.contains_key(base) => base,
        _ if base.ends_with("_properties_qcom") => "intptr_t",
        _ if c_type.ends_with('*') => "void",
        _ => "cl_uint",
    };
    format!("{} ", c_type.replace(base, open)).replace("* ", " *")
}

fn declaration(manifest: &Manifest, name: &str, function: &Function) -> String {
    let convention = if function.cdecl { "" } else { "CL_API_CALL " };
    let returns = open_type(manifest, &function.returns);
    let mut text = format!("{returns}{convention}{name}(\n   ");
    for parameter in &function.params {
        let item = format!(
            " {}{},",
            open_type(manifest, &parameter.c_type),
            parameter.name
        );
        if text.lines().last().unwrap().len() + item.len() >= 120 {
            text += "\n   ";
        }
        text += &item;
    }
    let text = format!("{});\n", text.trim_end_matches(','));

    let has_table = |(_, column): &(_, &String)| function.clml_slots.contains_key(*column);
    let versions = manifest.clml_versions.iter().filter(has_table);
    let versions: Vec<_> = versions.map(|(version, _)| version.as_str()).collect();
    match name.strip_prefix("clGetMLInterfaceV") {
        Some(rest) => {
            let major = rest.trim_end_matches("QCOM");
            format!("#if CLSHIM_VENDOR_CLML < {major}\n{text}#endif\n")
        }
        None if function.extension.as_deref() == Some("cl_qcom_recordable_queues") => {
            format!("#if !CLSHIM_VENDOR_RECORDINGS\n{text}#endif\n")
        }
        None if versions.is_empty() => text,
        None => format!("/* CLML {} */\n{text}", versions.join(", ")),
    }
}

#[test]
fn the_declarations_match_the_manifest() {
    let manifest = manifest();
    let mut wanted = String::from(BANNER);
    for (name, function) in manifest.exports().filter(|(it, _)| it.ends_with("QCOM")) {
        wanted += "\n";
        wanted += &declaration(&manifest, name, function);
    }
    let file = paths::root().join("include/clshim/qcom_functions.h");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, &wanted).unwrap();
    }
    let written = fs::read_to_string(file).unwrap();
    assert!(written == wanted, "run this test again with UPDATE_DOCS=1");
}

#[test]
fn it_works_alone_and_on_either_side_of_the_vendors_in_c_and_cpp() {
    let (ours, theirs) = ("#include <clshim/qcom.h>", "#include <CL/cl_qcom_ml_ops.h>");
    let by_path = "#include \"vendor/CL/cl_qcom_ml_ops.h\"";
    let driver = Mock::full("Adreno").adreno().build();
    for (first, second, descriptor) in [
        (ours, "", "clshim_ml_tensor_desc"),
        (ours, theirs, "cl_ml_tensor_desc_qcom"),
        (theirs, ours, "cl_ml_tensor_desc_qcom"),
        (by_path, ours, "cl_ml_tensor_desc_qcom"),
    ] {
        let mut source = C::text(format!(
            "#define CL_TARGET_OPENCL_VERSION 300
             {first}
             {second}
             #include <CL/cl_ext.h>
             int main(void) {{
                 static {descriptor} descriptor;
                 cl_ml_tensor_qcom tensor;
                 cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
                 return sizeof descriptor != 52 || !clGetMLInterfaceV1QCOM(0) || !clGetMLInterfaceV4QCOM(0)
                     || clNewRecordingQCOM(NULL, NULL) || clCreateMLTensorQCOM(context, NULL, &descriptor, &tensor);
             }}"
        ));
        if first == theirs || second == theirs {
            source = source.include("tests/c/vendor");
        }
        let source = source.include("include").linked_to_shim();
        let source = source.flag("-Wextra").flag("-Wpedantic").flag("-Werror");
        let cpp = Target {
            compiler: vec!["c++".into()],
            ..Target::default()
        };
        for source in [source.clone().flag("-std=c99"), source.target(&cpp)] {
            let run = Run::new(source.program()).named_drivers([&driver]);
            let outcome = run.traced().succeed();
            assert_eq!(outcome.calls("clCreateMLTensorQCOM").len(), 1, "{outcome}");
        }
    }
}
