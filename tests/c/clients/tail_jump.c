/* Checks that the driver returns straight to the program. The driver is built with -finstrument-functions. */
#include "client.h"
#include <dlfcn.h>

static void *returns_to;

void __cyg_profile_func_enter(void *function, void *call_site)
{
    if (!returns_to)
        returns_to = call_site;
}

static const char *caller_of_the_driver(void)
{
    Dl_info module, own;
    REQUIRE(dladdr(returns_to, &module) && dladdr((void *)__cyg_profile_func_enter, &own));
    return module.dli_fbase == own.dli_fbase ? "program" : "shim";
}

/* The first call of a function may take the slow way. */
#define REPORT(call) (CHECK(call), returns_to = NULL, CHECK(call), puts(caller_of_the_driver()))

int main(void)
{
    session s = open_platform(0);
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, 64, NULL);
    size_t origin[3] = {0}, region[3] = {1, 1, 1};
    char byte;
    REPORT(clFinish(s.queue));
    REPORT(clEnqueueReadBufferRect(s.queue, buffer, CL_TRUE, origin, origin, region, 0, 0, 0, 0, &byte, 0, NULL, NULL));
    return 0;
}
