/* Makes about CALLS calls of a busy program's sort, on two threads, for the commands to read.
 *
 *   workload CALLS
 */
#include "client.h"
#include <pthread.h>

enum { THREADS = 2, KERNELS = 16, CALLS_PER_FRAME = 5 * KERNELS + 7 };

static long frames;

static void *work(void *shared)
{
    session s = *(session *)shared;
    cl_command_queue queue = CREATE(clCreateCommandQueue, s.context, s.device, 0);
    cl_mem input = CREATE(clCreateBuffer, s.context, 0, 1 << 20, NULL);
    cl_kernel kernels[KERNELS];
    for (int i = 0; i < KERNELS; i++) {
        char name[16];
        sprintf(name, "layer_%d", i);
        kernels[i] = build_kernel(s, name, name);
    }
    static char host[1 << 20];
    for (long frame = 0; frame < frames; frame++) {
        cl_event done;
        cl_mem output = CREATE(clCreateBuffer, s.context, 0, sizeof host, NULL);
        CHECK(clEnqueueWriteBuffer(queue, input, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
        for (int i = 0; i < KERNELS; i++) {
            const size_t global[] = {512, 64 << frame % 3}, local[] = {16, 8};
            CHECK(clSetKernelArg(kernels[i], 0, sizeof input, &input));
            CHECK(clSetKernelArg(kernels[i], 1, sizeof output, &output));
            CHECK(clSetKernelArg(kernels[i], 2, sizeof i, &i));
            CHECK(clSetKernelArg(kernels[i], 3, sizeof frame, &frame));
            CHECK(clEnqueueNDRangeKernel(queue, kernels[i], 2, NULL, global, local, 0, NULL, NULL));
        }
        CHECK(clEnqueueReadBuffer(queue, output, CL_FALSE, 0, sizeof host, host, 0, NULL, &done));
        CHECK(clWaitForEvents(1, &done));
        CHECK(clReleaseEvent(done));
        CHECK(clFinish(queue));
        CHECK(clReleaseMemObject(output));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    frames = atol(argv[1]) / CALLS_PER_FRAME / THREADS;
    session s = open_platform(0);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_create(&threads[i], NULL, work, &s));
    for (int i = 0; i < THREADS; i++)
        REQUIRE(!pthread_join(threads[i], NULL));
    return 0;
}
