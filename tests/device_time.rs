//! `CLSHIM_DEVICE_TIME` on PoCL: every command gets its times, and the program can't tell.

use clshim_testkit::{C, Mock, Recorded, Run, Way, drivers};

const SETTINGS: &[(&str, &str)] = &[("CLSHIM_RECORD", "timed"), ("CLSHIM_DEVICE_TIME", "1")];
const SPIN: &str = "clEnqueueNDRangeKernel spin";

/// The recording of a program that prints what it prints on the stock loader.
fn timed(run: Run) -> Recorded {
    let run = run.drivers([drivers::pocl()]);
    let stock = run.clone().way(Way::Stock).succeed();
    let outcome = run.clone().envs(SETTINGS).succeed();
    assert_eq!(
        (outcome.stdout, outcome.stderr),
        (stock.stdout, stock.stderr)
    );
    let recorded = Recorded::open(run.path("timed"));
    for command in &recorded.commands {
        let call = (command.thread, command.call_start);
        let mut spans = recorded.spans.iter();
        assert!(spans.any(|(thread, start, _)| (*thread, *start) == call));
        let times = [
            command.call_start,
            command.queued,
            command.submitted,
            command.started,
            command.ended,
        ];
        assert!(times.is_sorted(), "{command:?}");
    }
    recorded
}

fn scene(name: &str) -> Recorded {
    timed(Run::new(C::client("timed_commands").program()).arg(name))
}

#[test]
fn queues_and_events_read_as_before() {
    assert_eq!(scene("properties").command_names(), [SPIN; 9]);
}

#[test]
fn times_are_on_the_hosts_clock() {
    let recorded = scene("blocking_read");
    assert_eq!(recorded.command_names(), [SPIN, "clEnqueueReadBuffer"]);
    let (spin, read) = (recorded.commands[0], recorded.commands[1]);
    let [.., (_, _, launch_end), (_, _, read_end)] = recorded.spans[..] else {
        panic!("{:?}", recorded.lines);
    };
    assert!(spin.queued <= launch_end && read.ended <= read_end);
    assert!(spin.ended - spin.started > 500_000, "{spin:?}");
}

#[test]
fn a_program_that_polls_and_exits_is_timed() {
    assert_eq!(scene("polling").command_names(), [SPIN]);
}

#[test]
fn a_command_that_waits_for_a_user_event_holds_up_nothing() {
    let recorded = scene("out_of_order");
    assert_eq!(recorded.command_names(), ["clEnqueueFillBuffer", SPIN]);
    assert!(recorded.commands[0].started > recorded.commands[1].started);
}

#[test]
fn our_events_keep_no_context_alive() {
    let recorded = scene("early_release");
    assert_eq!(recorded.calls("clReleaseContext").len(), 1);
    assert!(recorded.commands.is_empty());
}

#[test]
fn a_command_that_outlives_its_queue_is_timed() {
    assert_eq!(scene("released_queue").command_names(), [SPIN]);
}

#[test]
fn reference_counts_read_as_before_and_a_program_that_never_waits_is_timed() {
    let client = C::main(
        r#"session s = open_platform(0);
        cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, 4, NULL);
        for (int i = 0; i < 1000; i++) CHECK(clEnqueueFillBuffer(s.queue, buffer, "", 1, 0, 4, 0, NULL, NULL));
        cl_uint queue, context;
        CHECK(clGetCommandQueueInfo(s.queue, CL_QUEUE_REFERENCE_COUNT, 4, &queue, NULL));
        CHECK(clGetContextInfo(s.context, CL_CONTEXT_REFERENCE_COUNT, 4, &context, NULL));
        printf("%u %u", queue, context);
        for (int i = 0; i < 1500; i++) CHECK(clEnqueueFillBuffer(s.queue, buffer, "", 1, 0, 4, 0, NULL, NULL));"#,
    );
    // This device runs each command as it is enqueued, so the counts are steady.
    let recorded = timed(Run::new(client.program()).env("POCL_DEVICES", "basic"));
    assert!(recorded.commands.len() >= 2000);
}

#[test]
fn a_recordable_queue_is_left_alone() {
    let client = C::main(
        r#"session s = open_platform(0);
        CHECK(clEnqueueMarkerWithWaitList(CREATE(clCreateCommandQueue, s.context, s.device, 1 << 30), 0, NULL, NULL));"#,
    );
    let run = Run::new(client.program()).drivers([Mock::icd("Alpha").build()]);
    let outcome = run.envs(SETTINGS).log_mocks().succeed();
    let log = &outcome.stdout;
    assert!(log.contains("clCreateCommandQueue flags=0x2\n"), "{log}");
    assert!(log.contains("clCreateCommandQueue flags=0x40000000\n"));
    assert!(!log.contains("Event"), "{log}");
}

#[test]
fn without_a_recording_it_says_so() {
    let run = Run::new(C::client("platforms").program()).drivers([Mock::icd("Alpha").build()]);
    let outcome = run.env("CLSHIM_DEVICE_TIME", "1").succeed();
    assert!(
        outcome.stderr.contains("without CLSHIM_RECORD"),
        "{outcome}"
    );
}
