/* A layer that refuses every call with the code in the program's `refusal`, once that is set, without looking at the
 * arguments. The shim's questions still reach the driver, which is where a wild handle would crash.
 */
#include "khronos.h"
#include <dlfcn.h>

static cl_icd_dispatch own;
static const cl_icd_dispatch *next;
static cl_int *refusal;

#define WORDS size_t a, size_t b, size_t c, size_t d, size_t e, size_t f, size_t g, size_t h, size_t i, size_t j, size_t k, size_t l, size_t m, size_t n
typedef size_t (*any_function)(WORDS);

#define REFUSE(name, status_ret)                                                                                       \
    static size_t refuse_##name(WORDS)                                                                                 \
    {                                                                                                                  \
        cl_int code = *refusal, *status = (cl_int *)(status_ret);                                                      \
        if (!code)                                                                                                     \
            return ((any_function)next->name)(a, b, c, d, e, f, g, h, i, j, k, l, m, n);                               \
        if (status)                                                                                                    \
            *status = code;                                                                                            \
        return status ? 0 : code;                                                                                      \
    }
#define FUNCTION(name, status_ret, ...) REFUSE(name, status_ret)
#include "wild.h"
#undef FUNCTION

EXPORT cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_ret)
{
    enum { QUERY_API_VERSION = 0x4240 };
    if (name != QUERY_API_VERSION)
        return CL_INVALID_VALUE;
    if (value)
        *(cl_uint *)value = 100;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_ret,
                          const cl_icd_dispatch **table)
{
    next = target;
    refusal = dlsym(RTLD_DEFAULT, "refusal");
#define FUNCTION(name, ...) own.name = (void *)refuse_##name;
#include "wild.h"
    *entries_ret = SLOT_OF_3_1;
    *table = &own;
    return CL_SUCCESS;
}
