/* The shortest OpenCL program. */
#include "khronos.h"

int main(void)
{
    cl_uint count = 0;
    return clGetPlatformIDs(0, NULL, &count) != CL_SUCCESS || count != 1;
}
