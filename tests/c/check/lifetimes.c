/* Correct programs whose objects live on without a reference of their own. It runs on real drivers. */
#include "client.h"
#include <unistd.h>

#define ASK(type, function, object, name)                                                                              \
    ({                                                                                                                 \
        type answer_;                                                                                                  \
        CHECK(function(object, name, sizeof answer_, &answer_, NULL));                                                 \
        answer_;                                                                                                       \
    })

static const char *source = "kernel void fill(global int *data, ulong value) { data[get_global_id(0)] = value; }";
static const size_t four = 4;
static int callbacks;

static cl_mem new_buffer(cl_context context) { return CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE, 1024, NULL); }

static void await_callbacks(int count)
{
    while (__atomic_load_n(&callbacks, __ATOMIC_ACQUIRE) < count)
        usleep(1000);
    callbacks = 0;
}

static void context_held_by_queue(session s)
{
    session other = open_platform(0);
    CHECK(clReleaseContext(other.context));
    cl_mem buffer = new_buffer(other.context);
    CHECK(clReleaseCommandQueue(other.queue));
    REQUIRE(ASK(cl_context, clGetMemObjectInfo, buffer, CL_MEM_CONTEXT) == other.context);
    CHECK(clRetainContext(other.context));
    CHECK(clReleaseMemObject(buffer));
    ASK(cl_uint, clGetContextInfo, other.context, CL_CONTEXT_NUM_DEVICES);
    CHECK(clReleaseContext(other.context));
}

static void program_held_by_kernel(session s)
{
    cl_kernel kernel = build_kernel(s, source, "fill");
    cl_program program = ASK(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
    cl_kernel second;
    CHECK(clCreateKernelsInProgram(program, 1, &second, NULL));
    CHECK(clReleaseKernel(kernel));
    CHECK(clRetainProgram(program));
    CHECK(clReleaseKernel(second));
    CHECK(clReleaseProgram(program));
}

static void buffer_held_by_sub_buffer(session s)
{
    cl_mem whole = new_buffer(s.context);
    cl_mem part = CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, (&(cl_buffer_region){0, 64}));
    CHECK(clReleaseMemObject(whole));
    REQUIRE(ASK(size_t, clGetMemObjectInfo, whole, CL_MEM_SIZE) == 1024);
    CHECK(clReleaseMemObject(part));
}

static void buffer_held_by_image(session s)
{
    cl_mem buffer = new_buffer(s.context);
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 16, .buffer = buffer};
    cl_mem image = CREATE(clCreateImage, s.context, 0, (&(cl_image_format){CL_RGBA, CL_FLOAT}), &description, NULL);
    CHECK(clReleaseMemObject(buffer));
    REQUIRE(ASK(size_t, clGetMemObjectInfo, buffer, CL_MEM_SIZE) == 1024);
    CHECK(clReleaseMemObject(image));
}

static void queue_from_event(session s)
{
    cl_command_queue queue = CREATE(clCreateCommandQueue, s.context, s.device, 0);
    cl_event event;
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clFinish(ASK(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE)));
    CHECK(clReleaseEvent(event));
}

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *data)
{
    REQUIRE(data == &callbacks && status == CL_COMPLETE);
    ASK(cl_uint, clGetContextInfo, ASK(cl_context, clGetEventInfo, event, CL_EVENT_CONTEXT), CL_CONTEXT_NUM_DEVICES);
    CHECK(clRetainEvent(event));
    CHECK(clReleaseEvent(event));
    __atomic_add_fetch(&callbacks, 1, __ATOMIC_RELEASE);
}

static void event_given_to_callback(session s)
{
    cl_event gate = CREATE(clCreateUserEvent, s.context), event;
    CHECK(clEnqueueMarkerWithWaitList(s.queue, 1, &gate, &event));
    CHECK(clSetEventCallback(event, CL_COMPLETE, on_event, &callbacks));
    CHECK(clReleaseEvent(event));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    CHECK(clFinish(s.queue));
    await_callbacks(1);
}

static void CL_CALLBACK on_program(cl_program program, void *data)
{
    REQUIRE(data == &callbacks);
    ASK(cl_uint, clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
    __atomic_add_fetch(&callbacks, 1, __ATOMIC_RELEASE);
}

/* From the second round, the linked program may have a released one's address. */
static void program_given_to_callback(session s)
{
    for (int round = 0; round < 3; round++) {
        cl_program part = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
        CHECK(clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, on_program, &callbacks));
        await_callbacks(1);
        cl_program linked = CREATE(clLinkProgram, s.context, 0, NULL, NULL, 1, &part, on_program, &callbacks);
        await_callbacks(1);
        CHECK(clReleaseProgram(linked));
        CHECK(clReleaseProgram(part));
    }
}

static void CL_CALLBACK on_free(cl_command_queue queue, cl_uint count, void **pointers, void *data)
{
    REQUIRE(data == &callbacks && count == 1);
    clSVMFree(ASK(cl_context, clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), pointers[0]);
    __atomic_add_fetch(&callbacks, 1, __ATOMIC_RELEASE);
}

static void queue_given_to_callback(session s)
{
    cl_command_queue queue = CREATE(clCreateCommandQueue, s.context, s.device, 0);
    cl_event gate = CREATE(clCreateUserEvent, s.context);
    void *memory = clSVMAlloc(s.context, CL_MEM_READ_WRITE, 64, 0);
    CHECK(clEnqueueSVMFree(queue, 1, &memory, on_free, &callbacks, 1, &gate, NULL));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
    await_callbacks(1);
}

static void root_device(session s)
{
    for (int round = 0; round < 3; round++)
        CHECK(clReleaseDevice(s.device));
    CHECK(clRetainDevice(s.device));
    ASK(cl_uint, clGetDeviceInfo, s.device, CL_DEVICE_VENDOR_ID);
}

static void sub_devices(session s)
{
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
    cl_device_id parts[2];
    CHECK(clCreateSubDevices(s.device, counts, 2, parts, NULL));
    cl_context context = CREATE(clCreateContext, NULL, 2, parts, NULL, NULL);
    CHECK(clReleaseCommandQueue(CREATE(clCreateCommandQueue, context, parts[1], 0)));
    CHECK(clReleaseContext(context));
    for (int part = 0; part < 2; part++) {
        CHECK(clRetainDevice(parts[part]));
        CHECK(clReleaseDevice(parts[part]));
        CHECK(clReleaseDevice(ASK(cl_device_id, clGetDeviceInfo, parts[part], CL_DEVICE_PARENT_DEVICE)));
        CHECK(clReleaseDevice(parts[part]));
    }
}

static void arguments_replaced_after_release(session s)
{
    cl_kernel kernel = build_kernel(s, source, "fill");
    cl_ulong value = 7;
    for (int round = 0; round < 3; round++) {
        cl_mem buffer = new_buffer(s.context);
        CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        CHECK(clSetKernelArg(kernel, 1, sizeof value, &value));
        CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &four, NULL, 0, NULL, NULL));
        CHECK(clReleaseMemObject(buffer));
    }
    CHECK(clFinish(s.queue));
    CHECK(clReleaseKernel(kernel));
}

static void number_that_equals_a_released_handle(session s)
{
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    CHECK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    cl_kernel kernel = CREATE(clCreateKernel, program, "fill");
    cl_mem kept = new_buffer(s.context), released = new_buffer(s.context);
    CHECK(clSetKernelArg(kernel, 0, sizeof kept, &kept));
    CHECK(clSetKernelArg(kernel, 1, sizeof released, &released));
    CHECK(clReleaseMemObject(released));
    CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &four, NULL, 0, NULL, NULL));
    CHECK(clSetKernelArg(kernel, 1, sizeof released, &released));
    CHECK(clFinish(s.queue));
    CHECK(clReleaseMemObject(kept));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
}

#define CASE(name) {#name, name}
static const struct {
    const char *name;
    void (*run)(session);
} cases[] = {
    CASE(context_held_by_queue),
    CASE(program_held_by_kernel),
    CASE(buffer_held_by_sub_buffer),
    CASE(buffer_held_by_image),
    CASE(queue_from_event),
    CASE(event_given_to_callback),
    CASE(program_given_to_callback),
    CASE(queue_given_to_callback),
    CASE(root_device),
    CASE(sub_devices),
    CASE(arguments_replaced_after_release),
    CASE(number_that_equals_a_released_handle),
};

/* The arguments name the cases to leave out. */
int main(int argc, char **argv)
{
    session s = open_platform(0);
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        int is_wanted = 1;
        for (int a = 1; a < argc; a++)
            is_wanted &= strcmp(argv[a], cases[c].name) != 0;
        printf("%s\n", cases[c].name);
        fflush(stdout);
        if (is_wanted)
            cases[c].run(s);
    }
    close_session(s);
    return 0;
}
