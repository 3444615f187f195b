//! A function that the driver lacks is served by its exact equivalent, or fails cleanly.

use clshim_testkit::{C, Mock, Run};

const PRELUDE: &str = r#"session s = open_platform(0);
    cl_int status;
    cl_event event = CREATE(clCreateUserEvent, s.context), made = NULL;
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc flat = {CL_MEM_OBJECT_IMAGE2D, 3, 4, .image_row_pitch = 64};
    cl_image_desc deep = {CL_MEM_OBJECT_IMAGE3D, 3, 4, 5, 0, 64, 256};
    #define REFUSED(code, function, ...) status = UNWRITTEN; REQUIRE(!function(__VA_ARGS__, &status)); EXPECT(code, status)
    puts("start");
"#;

fn versions(major: u32, minor: u32) -> Vec<Mock> {
    let kinds = [
        Mock::icd("D"),
        Mock::icd("D").guarded_table(),
        Mock::icd2("D"),
        Mock::full("D"),
        Mock::pixel("D"),
    ];
    kinds.map(|mock| mock.version(major, minor)).into()
}

fn without_deprecated() -> Vec<Mock> {
    [Mock::icd("D"), Mock::icd2("D"), Mock::full("D")]
        .map(|mock| mock.version(3, 0).without_deprecated())
        .into()
}

/// Checks which calls, queries aside, reach each driver. A `*` in `wanted` stands for any text.
#[track_caller]
fn assert_driver_gets(drivers: Vec<Mock>, body: &str, wanted: &[&str]) {
    let client = C::main(&format!("{PRELUDE}{body}\nputs(\"end\");")).program();
    for driver in drivers {
        let idle = Run::new(&client)
            .named_drivers([driver.build()])
            .log_mocks();
        for run in [idle.clone(), idle.traced()] {
            let outcome = run.succeed();
            let lines = outcome
                .stdout
                .lines()
                .skip_while(|line| *line != "start")
                .skip(1);
            let calls = lines
                .map_while(|line| line.strip_prefix("[D] "))
                .filter(|call| !call.starts_with("clGet"));
            let calls: Vec<_> = calls.collect();
            let matches = |(call, wanted): (&&str, &&str)| match wanted.split_once('*') {
                Some((start, end)) => call.starts_with(start) && call.ends_with(end),
                None => call == wanted,
            };
            assert!(
                calls.len() == wanted.len() && calls.iter().zip(wanted).all(matches),
                "{calls:#?}\n{outcome}"
            );
        }
    }
}

#[test]
fn queues_with_properties_on_a_1_2_driver() {
    let body = "
        CREATE(clCreateCommandQueueWithProperties, s.context, s.device, NULL);
        CREATE(clCreateCommandQueueWithProperties, s.context, s.device, (cl_queue_properties[]){0});
        cl_queue_properties both[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
        REQUIRE(clCreateCommandQueueWithProperties(s.context, s.device, both, NULL));";
    let wanted = [
        "clCreateCommandQueue flags=0",
        "clCreateCommandQueue flags=0",
        "clCreateCommandQueue flags=0x3",
    ];
    assert_driver_gets(versions(1, 2), body, &wanted);
}

#[test]
fn memory_with_properties_on_a_1_2_driver() {
    let body = "
        CREATE(clCreateBufferWithProperties, s.context, NULL, CL_MEM_USE_HOST_PTR, 100, (void *)0x1000);
        CREATE(clCreateBufferWithProperties, s.context, (cl_mem_properties[]){0}, CL_MEM_READ_ONLY, 200, NULL);
        CREATE(clCreateImageWithProperties, s.context, NULL, CL_MEM_USE_HOST_PTR, &format, &flat, (void *)0x1000);";
    let wanted = [
        "clCreateBuffer flags=0x8 host=0x1000 size=100",
        "clCreateBuffer flags=0x4 host=0 size=200",
        "clCreateImage flags=0x8 host=0x1000 format=0x10b5/0x10de type=0x10f1 size=3x4x0 pitch=64/0",
    ];
    assert_driver_gets(versions(1, 2), body, &wanted);
}

#[test]
fn samplers_with_properties_on_a_1_2_driver() {
    let body = "
        CREATE(clCreateSamplerWithProperties, s.context, NULL);
        cl_sampler_properties all[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE,
                                       CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_NONE, 0};
        CREATE(clCreateSamplerWithProperties, s.context, all);";
    let wanted = [
        "clCreateSampler normalized=1 addressing=0x1132 filter=0x1140",
        "clCreateSampler normalized=0 addressing=0x1130 filter=0x1141",
    ];
    assert_driver_gets(versions(1, 2), body, &wanted);
}

#[test]
fn a_property_that_cannot_be_honoured_is_an_error() {
    let body = "
        #define LIST(...) ((cl_properties[]){__VA_ARGS__, 0})
        #define QUEUE(code, ...) REFUSED(code, clCreateCommandQueueWithProperties, s.context, s.device, LIST(__VA_ARGS__))
        QUEUE(CL_INVALID_VALUE, 0x7777, 1);
        QUEUE(CL_INVALID_VALUE, CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PROPERTIES, 0);
        QUEUE(CL_INVALID_QUEUE_PROPERTIES, CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        REFUSED(CL_INVALID_PROPERTY, clCreateBufferWithProperties, s.context, LIST(0x7777, 1), 0, 100, NULL);
        REFUSED(CL_INVALID_PROPERTY, clCreateImageWithProperties, s.context, LIST(0x7777, 1), 0, &format, &flat, NULL);
        REFUSED(CL_INVALID_VALUE, clCreateSamplerWithProperties, s.context, LIST(CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR));";
    assert_driver_gets(versions(1, 2), body, &[]);
}

#[test]
fn images_on_a_1_1_driver() {
    let body = "
        CREATE(clCreateImage, s.context, CL_MEM_USE_HOST_PTR, &format, &flat, (void *)0x1000);
        CREATE(clCreateImageWithProperties, s.context, NULL, CL_MEM_USE_HOST_PTR, &format, &deep, (void *)0x1000);
        cl_image_desc array = {CL_MEM_OBJECT_IMAGE2D_ARRAY, 3, 4, 0, 2}, mipmapped = flat, from_buffer = flat;
        mipmapped.num_mip_levels = 2;
        from_buffer.buffer = (cl_mem)event;
        const cl_image_desc *impossible[] = {&array, &mipmapped, &from_buffer, NULL};
        for (int i = 0; i < 4; i++) {
            status = UNWRITTEN;
            REQUIRE(!clCreateImage(s.context, 0, &format, impossible[i], NULL, &status) && status < 0);
        }";
    let wanted = [
        "clCreateImage2D flags=0x8 host=0x1000 format=0x10b5/0x10de type=0x10f1 size=3x4x0 pitch=64/0",
        "clCreateImage3D flags=0x8 host=0x1000 format=0x10b5/0x10de type=0x10f2 size=3x4x5 pitch=64/256",
    ];
    assert_driver_gets(versions(1, 1), body, &wanted);
}

#[test]
fn markers_and_barriers_on_a_1_1_driver() {
    let body = "
        CHECK(clEnqueueMarkerWithWaitList(s.queue, 0, NULL, &made));
        REQUIRE(made);
        CHECK(clEnqueueBarrierWithWaitList(s.queue, 0, NULL, NULL));
        CHECK(clEnqueueBarrierWithWaitList(s.queue, 1, &event, NULL));
        EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueBarrierWithWaitList(s.queue, 1, NULL, NULL));";
    assert_driver_gets(
        versions(1, 1),
        body,
        &[
            "clEnqueueMarker",
            "clEnqueueBarrier",
            "clEnqueueWaitForEvents waits=1",
        ],
    );
}

#[test]
fn deprecated_functions_on_a_driver_that_dropped_them() {
    let body = "
        CREATE(clCreateCommandQueue, s.context, s.device, CL_QUEUE_PROFILING_ENABLE);
        CREATE(clCreateSampler, s.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_LINEAR);
        CREATE(clCreateImage2D, s.context, CL_MEM_USE_HOST_PTR, &format, 3, 4, 64, (void *)0x1000);
        CREATE(clCreateImage3D, s.context, CL_MEM_USE_HOST_PTR, &format, 3, 4, 5, 64, 256, (void *)0x1000);
        CHECK(clEnqueueMarker(s.queue, &made));
        REQUIRE(made);
        EXPECT(CL_INVALID_VALUE, clEnqueueMarker(s.queue, NULL));
        CHECK(clEnqueueBarrier(s.queue));
        CHECK(clEnqueueWaitForEvents(s.queue, 1, &event));
        EXPECT(CL_INVALID_VALUE, clEnqueueWaitForEvents(s.queue, 0, NULL));
        CHECK(clEnqueueTask(s.queue, (cl_kernel)event, 0, NULL, NULL));";
    let wanted = [
        "clCreateCommandQueueWithProperties {0x1093=0x2,}",
        "clCreateSamplerWithProperties {0x1152=0,0x1153=0x1130,0x1154=0x1141,}",
        "clCreateImage flags=0x8 host=0x1000 format=0x10b5/0x10de type=0x10f1 size=3x4x* pitch=64/0",
        "clCreateImage flags=0x8 host=0x1000 format=0x10b5/0x10de type=0x10f2 size=3x4x5 pitch=64/256",
        "clEnqueueMarkerWithWaitList waits=0",
        "clEnqueueBarrierWithWaitList waits=0",
        "clEnqueueBarrierWithWaitList waits=1",
        "clEnqueueNDRangeKernel",
    ];
    assert_driver_gets(without_deprecated(), body, &wanted);
}

#[test]
fn a_driver_with_neither_form_gives_an_error() {
    let neither = Mock::icd("D")
        .without("clCreateSampler")
        .without("clCreateSamplerWithProperties");
    let body = "
        REFUSED(CL_INVALID_OPERATION, clCreateSampler, s.context, CL_TRUE, CL_ADDRESS_NONE, CL_FILTER_LINEAR);
        REFUSED(CL_INVALID_OPERATION, clCreateSamplerWithProperties, s.context, NULL);";
    assert_driver_gets(vec![neither], body, &[]);
}

#[test]
fn a_function_without_an_equivalent_gives_an_error() {
    let body = "
        cl_ulong time;
        REFUSED(CL_INVALID_OPERATION, clCreatePipe, s.context, 0, 4, 4, NULL);
        EXPECT(CL_INVALID_OPERATION, clGetHostTimer(s.device, &time));
        REQUIRE(!clSVMAlloc(s.context, 0, 64, 0));
        clSVMFree(s.context, NULL);";
    assert_driver_gets(versions(1, 2), body, &[]);
}

#[test]
fn a_new_driver_beside_an_old_one_keeps_its_own_functions() {
    let client = C::main(
        "for (int p = 0; p < 2; p++) {
            session s = open_platform(p);
            CREATE(clCreateSamplerWithProperties, s.context, NULL);
        }",
    );
    let drivers = [
        Mock::icd("Old").version(1, 2).guarded_table().build(),
        Mock::icd("Alpha").build(),
    ];
    let outcome = Run::new(client.program())
        .drivers(drivers)
        .log_mocks()
        .succeed();
    assert!(
        outcome.stdout.contains("[Old] clCreateSampler "),
        "{outcome}"
    );
    assert!(
        outcome
            .stdout
            .contains("[Alpha] clCreateSamplerWithProperties "),
        "{outcome}"
    );
}
