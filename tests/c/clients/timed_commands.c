/* timed_commands SCENE: enqueues commands in one of several ways, and prints all that could betray a profiler. */
#include "client.h"
#include <unistd.h>

static session s;
static cl_kernel kernel;
static cl_mem buffer;
static const size_t one = 1;

#define ASK(function, object, name, type)                                                                              \
    ({                                                                                                                 \
        type answer_ = 0;                                                                                              \
        CHECK(function(object, name, sizeof answer_, &answer_, NULL));                                                 \
        answer_;                                                                                                       \
    })
#define SHOW(function, object, name, type) printf(#name " %ld\n", (long)ASK(function, object, name, type))

static void launch(cl_command_queue queue, cl_event wait, cl_event *event)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, wait != NULL, wait ? &wait : NULL, event));
}

static void show_times(cl_event event)
{
    cl_ulong time = 0;
    cl_int status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
    printf("profiling %d %d\n", status, time != 0);
}

static void show_queue(cl_command_queue queue)
{
    cl_queue_properties list[8];
    size_t size = 0;
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size));
    for (size_t i = 0; i < size / sizeof *list; i++)
        printf("%#x ", (unsigned)list[i]);
    SHOW(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, cl_ulong);

    cl_event gate = CREATE(clCreateUserEvent, s.context), event;
    launch(queue, gate, &event);
    SHOW(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT, cl_uint);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
    show_times(event);
    CHECK(clReleaseCommandQueue(queue));
    show_times(event);
    CHECK(clReleaseEvent(event));
    CHECK(clReleaseEvent(gate));
}

static void properties(void)
{
    for (cl_ulong flags = 0; flags < 4; flags++) {
        show_queue(CREATE(clCreateCommandQueue, s.context, s.device, flags));
        cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, flags, 0};
        show_queue(CREATE(clCreateCommandQueueWithProperties, s.context, s.device, list));
    }
    show_queue(CREATE(clCreateCommandQueueWithProperties, s.context, s.device, NULL));
    cl_int status;
    REQUIRE(!clCreateCommandQueueWithProperties(s.context, s.device, (cl_queue_properties[]){7, 7, 0}, &status));
    printf("bad property %d\nmarker %d\n", status, clEnqueueMarker(s.queue, NULL));
}

/* No clFinish and no release: the blocking read is the program's last call. */
static void blocking_read(void)
{
    cl_uint result;
    launch(s.queue, NULL, NULL);
    CHECK(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
    printf("result %u\n", result);
}

static void polling(void)
{
    cl_event event;
    launch(s.queue, NULL, &event);
    CHECK(clFlush(s.queue));
    while (ASK(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int) != CL_COMPLETE)
        usleep(1000);
}

/* The first command waits for a user event, which is set only after the second has ended. */
static void out_of_order(void)
{
    cl_command_queue queue = CREATE(clCreateCommandQueue, s.context, s.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = CREATE(clCreateUserEvent, s.context), second;
    cl_mem other = CREATE(clCreateBuffer, s.context, 0, 4, NULL);
    CHECK(clEnqueueFillBuffer(queue, other, "", 1, 0, 4, 1, &gate, NULL));
    launch(queue, NULL, &second);
    CHECK(clWaitForEvents(1, &second));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(queue));
}

/* The queue goes while its command still waits. */
static void released_queue(void)
{
    cl_event gate = CREATE(clCreateUserEvent, s.context), event;
    launch(s.queue, gate, &event);
    CHECK(clReleaseCommandQueue(s.queue));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clWaitForEvents(1, &event));
}

static void CL_CALLBACK note_destruction(cl_context context, void *is_destroyed)
{
    __atomic_store_n((int *)is_destroyed, 1, __ATOMIC_RELEASE);
}

/* Everything is released while a command still waits, and the context must go all the same. */
static void early_release(void)
{
    static int is_destroyed;
    CHECK(clSetContextDestructorCallback(s.context, note_destruction, &is_destroyed));
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    launch(s.queue, gate, NULL);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(buffer));
    close_session(s);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    while (!__atomic_load_n(&is_destroyed, __ATOMIC_ACQUIRE))
        usleep(1000);
    usleep(100 * 1000);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    s = open_platform(0);
    kernel = build_kernel(s,
                          "kernel void spin(global uint *state) {"
                          "    uint x = 1;"
                          "    for (int i = 0; i < 2000000; i++) x = x * x + 3;"
                          "    *state = x;"
                          "}",
                          "spin");
    buffer = CREATE(clCreateBuffer, s.context, 0, sizeof(cl_uint), NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
#define SCENE(name) if (!strcmp(argv[1], #name)) return name(), 0
    SCENE(properties);
    SCENE(blocking_read);
    SCENE(polling);
    SCENE(out_of_order);
    SCENE(released_queue);
    SCENE(early_release);
    return 2;
}
