/* Needs no C runtime, so it links without Microsoft's. `exports.h` lists the functions that it imports. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#include <CL/cl_gl.h>

void *volatile imports[] = {
#include "exports.h"
};

/* Windows ends the process with this result. */
int start(void)
{
    cl_uint count = 0;
    clGetPlatformIDs(0, NULL, &count);
    return count != 1;
}
