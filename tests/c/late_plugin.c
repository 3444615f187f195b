/* A library for clients/late_release.c, which releases a buffer as it is unloaded. */
#include "client.h"

cl_mem plugins_buffer;

__attribute__((destructor)) static void unload(void) { CHECK(clReleaseMemObject(plugins_buffer)); }
