/* long_run ROUNDS: makes 10 calls and one new object a round, and prints its anonymous memory in kB after a tenth of
 * the rounds and at the end. Buffers are released late and out of order, so that their addresses vary. */
#include "client.h"

enum { LIVE = 1000 };

static void print_memory(void)
{
    char line[256];
    long kilobytes;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (sscanf(line, "RssAnon: %ld", &kilobytes) == 1)
            printf("%ld\n", kilobytes);
    fclose(status);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    const long rounds = atol(argv[1]);
    const size_t one = 1;
    session s = open_platform(0);
    cl_kernel kernel = build_kernel(s, "kernel void step() {}", "step");
    static cl_mem live[LIVE];
    for (long round = 0; round < rounds; round++) {
        cl_mem *buffer = &live[rand() % LIVE];
        cl_event event;
        if (*buffer)
            CHECK(clReleaseMemObject(*buffer));
        *buffer = CREATE(clCreateBuffer, s.context, 0, 64, NULL);
        for (cl_uint index = 0; index < 4; index++)
            CHECK(clSetKernelArg(kernel, index, sizeof *buffer, buffer));
        CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &one, NULL, 0, NULL, &event));
        CHECK(clReleaseEvent(event));
        CHECK(clFlush(s.queue));
        EXPECT(CL_INVALID_VALUE, clGetDeviceInfo(s.device, CL_DEVICE_NAME, 1, &event, NULL));
        if (round == rounds / 10)
            print_memory();
    }
    print_memory();
    return 0;
}
