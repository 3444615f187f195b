/* Opens, uses and closes libOpenCL.so as many times as its argument says. */
#include "client.h"
#include <dlfcn.h>

#define FUNCTION(name) ((__typeof__(name) *)dlsym(library, #name))

int main(int argc, char **argv)
{
    for (int load = atoi(argv[1]); load > 0; load--) {
        void *library = dlopen("libOpenCL.so", RTLD_NOW);
        cl_platform_id platform;
        size_t size;
        REQUIRE(library != NULL);
        CHECK(FUNCTION(clGetPlatformIDs)(1, &platform, NULL));
        CHECK(FUNCTION(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, 0, NULL, &size));
        REQUIRE(dlclose(library) == 0);
    }
    puts("done");
    return 0;
}
