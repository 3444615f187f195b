/* Says whom the driver returns to, by putting functions of its own in the mock's dispatch table. */
#include "client.h"
#include <windows.h>

static cl_int report(void *returns_to)
{
    MEMORY_BASIC_INFORMATION region;
    REQUIRE(VirtualQuery(returns_to, &region, sizeof region));
    printf("%s ", region.AllocationBase == GetModuleHandleA(NULL) ? "program" : "shim");
    return CL_SUCCESS;
}

static cl_int CL_API_CALL finish(cl_command_queue queue) { return report(__builtin_return_address(0)); }

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                 const size_t *global, const size_t *local, cl_uint count, const cl_event *waits,
                                 cl_event *event)
{
    return report(__builtin_return_address(0));
}

int main(void)
{
    session s = open_platform(0);
    cl_kernel kernel = build_kernel(s, "kernel void k() {}", "k");
    cl_icd_dispatch *table = *(cl_icd_dispatch **)s.queue;
    size_t size = 1;
    /* The first call of a function may take the slow way. */
    for (int round = 0; round < 2; round++) {
        CHECK(clFinish(s.queue));
        CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
        table->clFinish = finish;
        table->clEnqueueNDRangeKernel = launch;
    }
    return 0;
}
