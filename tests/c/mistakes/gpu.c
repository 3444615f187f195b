/* A layer that makes PoCL fail as the drivers of GPUs do. Kernels get their traits from their names.
 *
 *   stray    faults: waits then give FAULT_CODE, the context gets a message, and later launches give -5
 *   heavy    is refused with more than 64 work-items in a group; the others state that limit but run with more
 *   packed   takes 24 bytes as its first argument
 *   outside  takes no memory object as its first argument
 *
 * Too much local memory gives -5, a build with a callback is asynchronous, and there are no queues on the device.
 * A failed question about an argument is told to the context.
 */
#include "khronos.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *build_callback)(cl_program, void *);

static const cl_icd_dispatch *next;
static cl_icd_dispatch own;
static context_callback notify;
static void *notify_data;
static enum { SOUND, FAULTED, LOST } state;

static void tell(const char *message)
{
    if (notify)
        notify(message, NULL, 0, notify_data);
}

static int is_named(cl_kernel kernel, const char *wanted)
{
    char name[64] = "";
    next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    return !strcmp(name, wanted);
}

static cl_int after_wait(cl_int status)
{
    if (state == SOUND)
        return status;
    if (state == FAULTED)
        tell("illegal address on the device\n");
    state = LOST;
    return atoi(getenv("FAULT_CODE"));
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 context_callback callback, void *data, cl_int *status)
{
    notify = callback;
    notify_data = data;
    return next->clCreateContext(properties, count, devices, callback, data, status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, const cl_queue_properties *properties,
                                     cl_int *status)
{
    if (!properties || !(properties[1] & CL_QUEUE_ON_DEVICE))
        return next->clCreateCommandQueueWithProperties(context, device, properties, status);
    *status = CL_INVALID_QUEUE_PROPERTIES;
    return NULL;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint count, const cl_event *waits, cl_event *event)
{
    cl_ulong needed, most;
    cl_device_id device;
    next->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    next->clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof most, &most, NULL);
    next->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof needed, &needed, NULL);
    if (state == LOST || needed > most)
        return CL_OUT_OF_RESOURCES;
    if (local && (global[0] % local[0] || (local[0] > 64 && is_named(kernel, "heavy"))))
        return CL_INVALID_WORK_GROUP_SIZE;
    if (global[0] == 0)
        return CL_INVALID_GLOBAL_WORK_SIZE;
    if (is_named(kernel, "stray"))
        state = FAULTED;
    /* Running it would only cost a compilation. */
    return next->clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

static cl_int finish(cl_command_queue queue) { return after_wait(next->clFinish(queue)); }

static cl_int wait(cl_uint count, const cl_event *events) { return after_wait(next->clWaitForEvents(count, events)); }

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, void *to,
                          cl_uint count, const cl_event *waits, cl_event *event)
{
    cl_int status = next->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, count, waits, event);
    return blocking ? after_wait(status) : status;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (is_named(kernel, "packed"))
        return size == 24 ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
    return is_named(kernel, "outside") ? CL_INVALID_MEM_OBJECT : next->clSetKernelArg(kernel, index, size, value);
}

static cl_int describe_argument(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size, void *value,
                                size_t *size_ret)
{
    tell("there is no information about arguments");
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

static cl_int describe_group(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size,
                             void *value, size_t *size_ret)
{
    cl_int status = next->clGetKernelWorkGroupInfo(kernel, device, name, size, value, size_ret);
    if (status == CL_SUCCESS && value && name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = 64;
    return status;
}

typedef struct {
    cl_program program;
    char *options;
    build_callback callback;
    void *data;
} job;

static void *build_later(void *argument)
{
    job *build = argument;
    usleep(20 * 1000);
    next->clBuildProgram(build->program, 0, NULL, build->options, build->callback, build->data);
    next->clReleaseProgram(build->program);
    return NULL;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    build_callback callback, void *data)
{
    if (!callback)
        return next->clBuildProgram(program, count, devices, options, NULL, data);
    pthread_t thread;
    job *later = malloc(sizeof *later);
    *later = (job){program, strdup(options ? options : ""), callback, data};
    next->clRetainProgram(program);
    return pthread_create(&thread, NULL, build_later, later) ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

EXPORT cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_ret)
{
    enum { QUERY_API_VERSION = 0x4240 };
    if (name != QUERY_API_VERSION)
        return CL_INVALID_VALUE;
    if (value)
        *(cl_uint *)value = 100;
    if (size_ret)
        *size_ret = sizeof(cl_uint);
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_ret,
                          const cl_icd_dispatch **table)
{
    next = target;
    own.clCreateContext = create_context;
    own.clCreateCommandQueueWithProperties = create_queue;
    own.clEnqueueNDRangeKernel = launch;
    own.clFinish = finish;
    own.clWaitForEvents = wait;
    own.clEnqueueReadBuffer = read_buffer;
    own.clSetKernelArg = set_argument;
    own.clGetKernelArgInfo = describe_argument;
    own.clGetKernelWorkGroupInfo = describe_group;
    own.clBuildProgram = build;
    *entries_ret = SLOT_OF_3_1;
    *table = &own;
    return CL_SUCCESS;
}
