/* Runs a kernel on every platform, with all of them in flight together, and checks each result. */
#include "client.h"

enum { ITEMS = 256, MAX_PLATFORMS = 8 };

int main(void)
{
    const char *source = "kernel void fill(global int *out, int base) { out[get_global_id(0)] = base + get_global_id(0); }";
    const size_t items = ITEMS;
    session sessions[MAX_PLATFORMS];
    cl_mem buffers[MAX_PLATFORMS];
    cl_uint count;
    CHECK(clGetPlatformIDs(0, NULL, &count));
    REQUIRE(count <= MAX_PLATFORMS);

    for (cl_uint p = 0; p < count; p++) {
        session s = sessions[p] = open_platform(p);
        cl_kernel kernel = build_kernel(s, source, "fill");
        cl_int base = 1000 * p;
        buffers[p] = CREATE(clCreateBufferWithProperties, s.context, NULL, 0, sizeof(cl_int[ITEMS]), NULL);
        CHECK(clSetKernelArg(kernel, 0, sizeof buffers[p], &buffers[p]));
        CHECK(clSetKernelArg(kernel, 1, sizeof base, &base));
        CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    }
    for (cl_uint p = 0; p < count; p++) {
        cl_int result[ITEMS];
        char name[256];
        CHECK(clEnqueueReadBuffer(sessions[p].queue, buffers[p], CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
        for (int i = 0; i < ITEMS; i++)
            REQUIRE(result[i] == 1000 * (int)p + i);
        CHECK(clGetPlatformInfo(sessions[p].platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
        printf("platform %s: right\n", name);
    }
    return 0;
}
