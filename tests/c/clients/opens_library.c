/* Reaches OpenCL as OpenCV and hashcat do: it opens the library that its argument names, and looks functions up. */
#include "client.h"
#include <dlfcn.h>

#define FUNCTION(name) ((__typeof__(name) *)dlsym(library, #name))

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    REQUIRE(library);
    session s;
    CHECK(FUNCTION(clGetPlatformIDs)(1, &s.platform, NULL));
    CHECK(FUNCTION(clGetDeviceIDs)(s.platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    s.context = CREATE(FUNCTION(clCreateContext), NULL, 1, &s.device, NULL, NULL);
    s.queue = CREATE(FUNCTION(clCreateCommandQueue), s.context, s.device, 0);
    CHECK(FUNCTION(clFinish)(s.queue));
    return 0;
}
