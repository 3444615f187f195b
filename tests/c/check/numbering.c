/* A full library whose handles are numbers that it never uses again, so that its objects take no memory. */
#include "khronos.h"
#include <stdint.h>

static void *next(cl_int *status)
{
    static uintptr_t last = 1 << 20;
    if (status)
        *status = CL_SUCCESS;
    return (void *)__atomic_add_fetch(&last, 208, __ATOMIC_RELAXED);
}

static cl_int list(void *only, void **items, cl_uint *count)
{
    if (items)
        *items = only;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *items, cl_uint *count)
{
    return list((void *)16, (void **)items, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *items,
                      cl_uint *count)
{
    return list((void *)32, (void **)items, count);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status)
{
    return next(status);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int *status)
{
#ifdef ONE_QUEUE
    *status = CL_SUCCESS;
    return (void *)48;
#endif
    return next(status);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    return next(status);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *mapped, cl_uint count,
                               const cl_event *waits, cl_event *event)
{
    *event = next(NULL);
    return CL_SUCCESS;
}

cl_int clRetainContext(cl_context context) { return CL_SUCCESS; }
cl_int clReleaseContext(cl_context context) { return CL_SUCCESS; }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return CL_SUCCESS; }
cl_int clReleaseMemObject(cl_mem memory) { return CL_SUCCESS; }
cl_int clReleaseEvent(cl_event event) { return CL_SUCCESS; }
