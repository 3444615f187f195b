//! `clshim report --html`, used in Chromium.

use std::fs;
use std::os::unix::fs::MetadataExt;

use clshim_testkit::reading::Take;
use clshim_testkit::{C, Mock, Run, Way};
use serde_json::{Value, json};

const HOSTILE: &str = r#"</script><!--<img src=x onerror="broken=1"><i>&amp;'\"#;

/// What `tests/js/use_report.js` saw, and the page's size.
fn use_page(report: Run) -> (Value, usize) {
    report.clone().args(["--html", "page.html"]).succeed();
    let page = fs::read_to_string(report.path("page.html")).unwrap();
    let browser = Run::new("chromium").way(Way::Stock);
    let script = include_str!("js/use_report.js");
    let file = browser.write("page.html", format!("{page}<script>{script}</script>"));
    let is_root = file.metadata().unwrap().uid() == 0;
    let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                 --disable-component-update --disable-sync --user-data-dir=profile --window-size=1200,900 --dump-dom";
    let browser = browser
        .args(flags.split(' '))
        .args(is_root.then_some("--no-sandbox"));
    let outcome = browser.arg(format!("file://{}", file.display())).succeed();
    let dump = outcome
        .stdout
        .split(['<', '>'])
        .find(|it| it.starts_with('{'));
    let seen: Value = serde_json::from_str(dump.unwrap_or_else(|| panic!("{outcome}"))).unwrap();
    assert_eq!(
        (&seen["errors"], &seen["intruders"]),
        (&json!([]), &json!(0))
    );
    (seen, page.len())
}

fn on_adreno(body: &str) -> Take {
    let client = C::main(&format!("session s = open_platform(0);\n{body}"));
    let run = Run::new(client.program()).drivers([Mock::icd("Adreno").adreno().build()]);
    let take = Take::of(run.env("CLSHIM_DEVICE_TIME", "1"));
    assert!(take.outcome.status.success(), "{}", take.outcome);
    take
}

fn has(list: &Value, part: &str) -> bool {
    list.as_array()
        .unwrap()
        .iter()
        .any(|it| it.as_str().unwrap().contains(part))
}

#[test]
fn tables_sort_the_timeline_zooms_and_names_stay_text() {
    let take = on_adreno(&format!(
        r#"extern int usleep(unsigned);
        const char *names[] = {{"b", {HOSTILE:?}, "c\033[2J\n\377"}};
        int counts[] = {{9, 1000, 20}};
        for (int k = 0; k < 3; k++) {{
            cl_kernel kernel = build_kernel(s, names[1], names[k]);
            for (int i = 0; i < counts[k]; i++)
                CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &(size_t){{4096}}, &(size_t){{1}}, 0, NULL, NULL));
            CHECK(clFinish(s.queue));
            CREATE(clCreateBuffer, s.context, 0, 1024, NULL);
            usleep(5000);
        }}"#
    ));
    let (seen, _) = use_page(take.clshim("report"));
    let odd = "c\\x1b[2J\\n\u{fffd}";
    assert_eq!(
        seen["orders"],
        json!([
            [HOSTILE, odd, "b"],
            ["b", odd, HOSTILE],
            [HOSTILE, "b", odd]
        ])
    );
    assert!(
        has(&seen["tips"], HOSTILE) && has(&seen["tips"], "1.00 KiB in buffers"),
        "{}",
        seen["tips"]
    );
    assert!(has(&seen["drawn"], "thread t1") && has(&seen["drawn"], "queue#1"));
    assert!(
        seen["text"]
            .as_str()
            .unwrap()
            .contains(&format!("\"{HOSTILE}\" ran a large range"))
    );

    let steps = seen["steps"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(steps.iter().map(|it| &it[0])),
        [0, 1, 2, 3, 4, 0]
    );
    let ranges = Vec::from_iter(steps.iter().map(|it| &it[1]));
    assert!(
        ranges[..4].windows(2).all(|it| it[0] != it[1]) && ranges[3] == ranges[4],
        "{ranges:?}"
    );

    let text = take.clshim("report").succeed().stdout;
    assert!(
        text.contains(HOSTILE) && text.contains(odd) && !text.contains('\x1b'),
        "{text}"
    );
}

#[test]
fn a_long_recording_makes_a_small_page_that_keeps_its_error() {
    let take = on_adreno(
        r#"cl_kernel kernel = build_kernel(s, "", "k");
        for (int i = 0; i < 150000; i++) {
            CHECK(clSetKernelArg(kernel, 0, sizeof i, &i));
            CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL));
            if (i == 100000) clFlush(NULL);
        }"#,
    );
    let (seen, size) = use_page(take.clshim("report"));
    assert!(size < 12 << 20, "{size}");
    assert!(
        has(&seen["tips"], " merged") && has(&seen["tips"], "clFlush(NULL) = "),
        "{}",
        seen["tips"]
    );
}
