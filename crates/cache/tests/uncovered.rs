//! What must bypass the cache, and what need not.

use clshim_cache::uncovered::{in_il, in_options, in_source};

const FORBIDDEN: [&str; 20] = [
    "#include \"a.h\"",
    "  #  \t include <a.h>",
    "#/* why */include \"a.h\"",
    "# /* a # \n b */ /**/ include NAME",
    "%:include \"a.h\"",
    "??=include \"a.h\"",
    "#\u{a0}include \"a.h\"",
    "#include_next <a.h>",
    "#import \"a.h\"",
    "#embed \"a.bin\"",
    "#if __has_include(\"a.h\")",
    "#if __has_embed(\"a.bin\")",
    "x = __DATE__[0];",
    "x = __TIME__[0];",
    "x = __TIMESTAMP__[0];",
    "#define CAT(a, b) a##b\nx = CAT(__TI, ME__)[0];",
    "#define CAT(a, b, c) c%:%:b%:%:a\n#if CAT(include, has_, __)(<a>)",
    "#define CAT(a, b) a??=??=b\nx = CAT(_, _DATE__);",
    "asm(\".incbin \\\"a.bin\\\"\");",
    "__asm__(\".include \\\"a.s\\\"\");",
];

#[test]
fn files_and_clocks_are_found_wherever_a_line_is_continued() {
    for source in FORBIDDEN {
        assert!(in_source(source.as_bytes(), b"").is_some(), "{source}");
        // Trigraphs are replaced before lines are joined.
        for place in (0..source.len()).filter(|_| !source.contains("??")) {
            for splice in ["\\\n", "\\\r\n", "\\\r", "\\ \t\n", "??/\n"] {
                let (before, after) = source.as_bytes().split_at(place);
                let spliced = [before, splice.as_bytes(), after].concat();
                assert!(
                    in_source(&spliced, b"").is_some(),
                    "{}",
                    spliced.escape_ascii()
                );
            }
        }
    }
}

#[test]
fn the_options_count_as_source() {
    assert!(in_source(b"x = NOW;", b"-DNOW=__TIME__").is_some());
    assert!(in_source(b"x = CAT(__TI, ME__);", b"-DCAT(a,b)=a##b").is_some());
    assert!(in_source(b"a\0b", b"").is_some());
}

#[test]
fn ordinary_sources_pass() {
    for source in [
        "/* Redistributions must include this notice. */\n#define A 1",
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nint included, MY__TIME__S;",
        "#define CAT(a, b) a ## _ ## b\nint CAT(TIMER, __DAT);",
        "#",
        "\\",
    ] {
        assert_eq!(in_source(source.as_bytes(), b"-DA"), None, "{source}");
    }
}

#[test]
fn options_that_may_name_files_are_found() {
    for options in [
        "-include a.h",
        "-DA -imacros a.h",
        "--include=a.h",
        "-include-pch a.pch",
        "@more.txt",
        "-Xclang -load",
        "-Wp,-include,a.h",
        "-fplugin=a.so",
        "-s source.cl",
        "-save-temps",
        "-cl-dump=/tmp/a",
        "\"-include\" a.h",
        "-DA=\"1 -include a.h\"",
        "-DA\t-unheard-of",
    ] {
        assert!(in_options(options.as_bytes()).is_some(), "{options}");
    }
    for options in [
        "",
        "  -D A=1/2 -DB -U C -D DIG(a)=a, -DT=\"unsigned int\" ",
        "-cl-std=CL2.0 -cl-fast-relaxed-math -w -Werror -qcom-accelerate-16-bit=true",
        "-I /no/such -I\"/no/such folder\"",
    ] {
        assert_eq!(in_options(options.as_bytes()), None, "{options}");
    }
}

#[test]
fn il_that_extension_functions_reach_into_is_found() {
    assert!(in_il(b"\x03\x02\x23\x07\0SPV_INTEL_function_pointers\0").is_some());
    assert_eq!(in_il(b"\x03\x02\x23\x07\0#include __TIME__\0"), None);
}
