/* Runs CLBlast's routines once each, and prints "milliseconds N" from the first call to the last result, which is
 * checked. With an argument, it runs only axpy.
 */
#include "client.h"
#include "clock.h"
#include <clblast_c.h>

enum { SIDE = 64, COUNT = SIDE * SIDE };

static float first_of(session s, cl_mem buffer)
{
    float value;
    CHECK(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    return value;
}

int main(int argc, char **argv)
{
    static float ones[COUNT];
    for (int i = 0; i < COUNT; i++)
        ones[i] = 1;
    session s = open_platform(0);
    cl_mem x = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof ones, ones);
    cl_mem y = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof ones, ones);
    cl_mem z = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof ones, ones);

    double start = now_ns();
    CHECK(CLBlastSaxpy(COUNT, 2, x, 0, 1, y, 0, 1, &s.queue, NULL));
    REQUIRE(first_of(s, y) == 3);
    if (argc == 1) {
        CHECK(CLBlastSdot(COUNT, z, 0, x, 0, 1, y, 0, 1, &s.queue, NULL));
        REQUIRE(first_of(s, z) == 3 * COUNT);
        CHECK(CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, SIDE, SIDE, 1, x, 0, SIDE, y, 0, 1, 0, z, 0, 1,
                           &s.queue, NULL));
        REQUIRE(first_of(s, z) == 3 * SIDE);
    }
    printf("milliseconds %f\n", (now_ns() - start) / 1e6);
    return 0;
}
