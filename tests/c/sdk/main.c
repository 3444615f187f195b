/* A program that knows only the standard headers and functions. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

int main(void)
{
    cl_platform_id platform;
    char name[256];
    cl_int status = clGetPlatformIDs(1, &platform, NULL);
    if (status == CL_SUCCESS)
        status = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (status == CL_SUCCESS)
        printf("platform %s:\n", name);
    else
        printf("no platform: status %d\n", status);
    return 0;
}
