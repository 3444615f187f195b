//! OpenCL layers, from `OPENCL_LAYERS` and `OPENCL_LAYER_PATH`.

use std::path::PathBuf;

use clshim_testkit::{C, Mock, Run, Way};

fn finishing() -> Run {
    let client =
        C::main("session s = open_platform(0); CHECK(clFinish(s.queue)); close_session(s);");
    Run::new(client.program())
        .drivers([Mock::icd("Alpha").build()])
        .log_mocks()
}

fn list(layers: impl IntoIterator<Item = C>) -> std::ffi::OsString {
    std::env::join_paths(layers.into_iter().map(|layer| layer.library())).unwrap()
}

/// Who saw `clFinish`, in order.
#[track_caller]
fn route(run: &Run) -> String {
    run.succeed()
        .stdout
        .lines()
        .filter_map(|line| line.strip_suffix(" clFinish"))
        .collect()
}

#[test]
fn the_last_layer_is_nearest_to_the_program() {
    let run = finishing().env(
        "OPENCL_LAYERS",
        list([Mock::layer("Inner"), Mock::layer("Outer")]),
    );
    for run in [
        run.clone().way(Way::Stock),
        run.clone(),
        run.clone().traced(),
    ] {
        assert_eq!(route(&run), "[Outer][Inner][Alpha]");
        assert_eq!(
            run.succeed()
                .stdout
                .matches("[Outer] clGetPlatformIDs")
                .count(),
            1
        );
    }
    assert_eq!(run.traced().succeed().calls("clFinish").len(), 1);
}

#[test]
fn layers_work_on_every_kind_of_driver() {
    for mock in [
        Mock::icd2("Named"),
        Mock::full("Named"),
        Mock::pixel("Named"),
    ] {
        let run = finishing()
            .named_drivers([mock.build()])
            .env("OPENCL_LAYERS", list([Mock::layer("Outer")]));
        assert_eq!(route(&run), "[Outer][Named]");
    }
}

#[test]
fn lay_files_load_in_name_order_before_the_list() {
    let run = finishing()
        .env("OPENCL_LAYER_PATH", "layers")
        .env("OPENCL_LAYERS", list([Mock::layer("Outer")]));
    for (file, name) in [
        ("b.lay", "Middle"),
        ("a.lay", "Inner"),
        ("c.lay.off", "Off"),
    ] {
        run.write(
            PathBuf::from("layers").join(file),
            format!("{}\r\n", Mock::layer(name).library().display()),
        );
    }
    assert_eq!(route(&run), "[Outer][Middle][Inner][Alpha]");
}

#[test]
fn layers_of_either_protocol_and_with_short_tables_work() {
    let modern = Mock::layer("Modern")
        .define("LAYER_PROPERTIES", 1)
        .define("LAYER_NO_LEGACY", 1);
    let short = Mock::layer("Short").define("LAYER_ENTRIES", "SLOT(clFinish)");
    let run = finishing().env("OPENCL_LAYERS", list([modern, short]));
    assert_eq!(route(&run), "[Modern][Alpha]");
    assert!(
        run.succeed()
            .stdout
            .contains("[Short] clGetPlatformIDs\n[Modern] clGetPlatformIDs\n")
    );
}

#[test]
fn unusable_layers_are_left_out_and_logged() {
    let mut layers = list([
        Mock::layer("Future").define("LAYER_API_VERSION", 200),
        Mock::layer("Failing").define("LAYER_FAILS", 1),
        Mock::layer("NoInit").define("LAYER_NO_LEGACY", 1),
        Mock::layer("Outer"),
        Mock::layer("Outer"),
    ]);
    layers.push("::/nowhere/libgone.so");
    let run = finishing()
        .env("OPENCL_LAYERS", layers)
        .capture_output()
        .env("CLSHIM_LOG", "info");
    assert_eq!(route(&run), "[Outer][Alpha]");
    let outcome = run.succeed();
    for name in [
        "libFuture.so",
        "libFailing.so",
        "libNoInit.so",
        "libgone.so",
    ] {
        assert!(outcome.trace.contains(name), "{name}: {outcome}");
    }
}

#[test]
fn children_inherit_the_whole_list() {
    let client = C::main(r#"open_platform(0); fputs(getenv("OPENCL_LAYERS"), stderr);"#);
    let layers = list([Mock::layer("Inner"), Mock::layer("Outer")]);
    let run = Run::new(client.program()).named_drivers([Mock::icd("Alpha").build()]);
    assert_eq!(*run.env("OPENCL_LAYERS", &layers).succeed().stderr, layers);
}

#[test]
fn a_layer_is_told_of_the_end_only_if_it_was_started_the_newer_way() {
    let both = Mock::layer("Both").define("LAYER_PROPERTIES", 1);
    let newer = Mock::layer("Newer").define("LAYER_PROPERTIES", 1);
    let layers = list([both, newer.define("LAYER_NO_LEGACY", 1)]);
    let stdout = finishing().env("OPENCL_LAYERS", layers).succeed().stdout;
    let calls: Vec<_> = stdout
        .lines()
        .filter(|line| line.contains("Layer"))
        .collect();
    assert_eq!(
        calls,
        ["[Newer] clInitLayerWithProperties", "[Newer] clDeinitLayer"]
    );
}
