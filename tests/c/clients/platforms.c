/* Prints a line for each platform, with its devices, or the error that there is none. */
#include "client.h"

int main(void)
{
    cl_platform_id platforms[32];
    cl_uint count = UNWRITTEN;
    cl_int status = clGetPlatformIDs(0, NULL, &count);
    if (status != CL_SUCCESS || count == 0) {
        printf("no platform: status %d, count %u\n", status, count);
        return 0;
    }
    CHECK(clGetPlatformIDs(count, platforms, NULL));
    for (cl_uint p = 0; p < count; p++) {
        char name[1024];
        cl_device_id devices[32];
        cl_uint device_count = 0;
        CHECK(clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name, name, NULL));
        status = clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 32, devices, &device_count);
        REQUIRE(status == CL_SUCCESS || status == CL_DEVICE_NOT_FOUND);
        printf("platform %s:", name);
        for (cl_uint d = 0; status == CL_SUCCESS && d < device_count; d++) {
            CHECK(clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
            printf("%s %s", d ? "," : "", name);
        }
        printf("\n");
    }
    return 0;
}
