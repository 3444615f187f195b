/* Times a loop of tiny kernel launches on a real driver, and prints "launch nanoseconds" and "device name".
 *
 *   launches COUNT [profile]
 *
 * Each launch sets four arguments, and every hundredth waits. With `profile`, the program also reads each launch's
 * times from an event, as a profiler built into it would. The result depends on every argument and is checked.
 */
#include "client.h"
#include "clock.h"

enum { WIDTH = 64, PER_WAIT = 100, PASSES = 4 };

static const char *source = "kernel void fold(global uint *state, constant uint *keys, uint shift, uint salt) {\n"
                            "    uint lane = get_global_id(0);\n"
                            "    state[lane] = rotate(state[lane], shift) + (keys[lane] ^ salt);\n"
                            "}\n";

static void read_times(cl_event event)
{
    cl_ulong time;
    for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_END; name++)
        CHECK(clGetEventProfilingInfo(event, name, sizeof time, &time, NULL));
    CHECK(clReleaseEvent(event));
}

static cl_uint shift_of(cl_uint launch) { return 1 + launch % 31; }

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2);
    const cl_uint count = atoi(argv[1]) / PER_WAIT * PER_WAIT;
    const int profile = argc > 2;
    const size_t width = WIDTH;
    cl_uint host[WIDTH];
    for (cl_uint lane = 0; lane < WIDTH; lane++)
        host[lane] = lane;

    session s = open_platform(0);
    cl_command_queue queue = CREATE(clCreateCommandQueue, s.context, s.device, profile ? CL_QUEUE_PROFILING_ENABLE : 0);
    cl_kernel kernel = build_kernel(s, source, "fold");
    cl_mem state = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof host, host);
    cl_mem keys = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR | CL_MEM_READ_ONLY, sizeof host, host);

    double best = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        double start = now_ns();
        for (cl_uint launch = 0; launch < count;) {
            cl_event events[PER_WAIT];
            for (int i = 0; i < PER_WAIT; i++, launch++) {
                cl_uint shift = shift_of(launch);
                CHECK(clSetKernelArg(kernel, 0, sizeof state, &state));
                CHECK(clSetKernelArg(kernel, 1, sizeof keys, &keys));
                CHECK(clSetKernelArg(kernel, 2, sizeof shift, &shift));
                CHECK(clSetKernelArg(kernel, 3, sizeof launch, &launch));
                CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &width, NULL, 0, NULL, profile ? &events[i] : NULL));
            }
            CHECK(clFinish(queue));
            for (int i = 0; profile && i < PER_WAIT; i++)
                read_times(events[i]);
        }
        double took = now_ns() - start;
        if (pass == 0 || took < best)
            best = took;
    }

    CHECK(clEnqueueReadBuffer(queue, state, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL));
    for (cl_uint lane = 0; lane < WIDTH; lane++) {
        cl_uint wanted = lane;
        for (cl_uint step = 0; step < PASSES * count; step++) {
            cl_uint launch = step % count, shift = shift_of(launch);
            wanted = (wanted << shift | wanted >> (32 - shift)) + (lane ^ launch);
        }
        REQUIRE(host[lane] == wanted);
    }

    char name[256];
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    printf("launch %f\ndevice %s\n", best / count, name);
    CHECK(clReleaseMemObject(state));
    CHECK(clReleaseMemObject(keys));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseCommandQueue(queue));
    close_session(s);
    return 0;
}
