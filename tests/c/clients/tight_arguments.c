/* Calls whose arguments end at an unreadable page, and mistakes that a driver refuses without reading. */
#include "client.h"
#include <sys/mman.h>
#include <unistd.h>

static char *unreadable;

static void *at_edge(const void *data, size_t size) { return memcpy(unreadable - size, data, size); }

int main(void)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unreadable = pages + page;
    REQUIRE(mprotect(unreadable, page, PROT_NONE) == 0);
    session s = open_platform(0);

    /* A source with a length has no terminator. */
    const char *source = at_edge("kernel", 6);
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &source, (size_t[]){6});
    cl_kernel kernel = CREATE(clCreateKernel, program, at_edge("k", 2));

    /* Of an output, only what the driver wrote may be read. */
    EXPECT(CL_INVALID_VALUE, clGetDeviceInfo(s.device, CL_DEVICE_NAME, 2, at_edge("xx", 2), NULL));
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_MAX_COMPUTE_UNITS, 1000, unreadable - sizeof(cl_uint), NULL));
    CHECK(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, 100, (cl_device_id *)unreadable - 1, NULL));
    CHECK(clGetPlatformIDs(100, (cl_platform_id *)unreadable - 1, NULL));

    /* Counts and sizes that are wrong. */
    const size_t *sizes = at_edge((size_t[]){64}, sizeof(size_t));
    EXPECT(CL_INVALID_WORK_DIMENSION, clEnqueueNDRangeKernel(s.queue, kernel, 0, NULL, sizes + 1, NULL, 0, NULL, NULL));
    EXPECT(CL_INVALID_WORK_DIMENSION, clEnqueueNDRangeKernel(s.queue, kernel, 99, NULL, sizes, sizes, 0, NULL, NULL));
    clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, NULL, NULL, 5, NULL, NULL);
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 0, 4096, sizes));

    /* Buffer contents are never read. */
    cl_mem buffer = CREATE(clCreateBuffer, s.context, CL_MEM_USE_HOST_PTR, 64, unreadable);
    CHECK(clEnqueueWriteBuffer(s.queue, buffer, CL_FALSE, 0, 64, unreadable, 0, NULL, NULL));
    return 0;
}
