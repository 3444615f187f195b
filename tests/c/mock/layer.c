/* A mock OpenCL layer. It prints the clFinish and clGetPlatformIDs calls that pass, and leaves its other slots null.
 *
 *   LAYER_NAME         its name in those lines
 *   LAYER_API_VERSION  the version that it claims
 *   LAYER_NO_LEGACY    lacks clInitLayer
 *   LAYER_PROPERTIES   has clInitLayerWithProperties and clDeinitLayer
 *   LAYER_ENTRIES      the length that it gives for its table
 *   LAYER_FAILS        its initialisation returns an error
 */
#include "khronos.h"
#include <stdio.h>
#include <string.h>

#ifndef LAYER_API_VERSION
#define LAYER_API_VERSION 100
#endif
#ifndef LAYER_ENTRIES
#define LAYER_ENTRIES SLOT_OF_3_1
#endif

static const cl_icd_dispatch *next;
static cl_icd_dispatch own;

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    printf("[%s] clFinish\n", LAYER_NAME);
    return next->clFinish(queue);
}

static cl_int CL_API_CALL get_platforms(cl_uint capacity, cl_platform_id *list, cl_uint *count)
{
    printf("[%s] clGetPlatformIDs\n", LAYER_NAME);
    return next->clGetPlatformIDs(capacity, list, count);
}

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_ret)
{
    enum { QUERY_API_VERSION = 0x4240 };
    cl_uint version = LAYER_API_VERSION;
    if (name != QUERY_API_VERSION || (value && size < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size_ret)
        *size_ret = sizeof version;
    return CL_SUCCESS;
}

static cl_int start(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_ret, const cl_icd_dispatch **table)
{
#ifdef LAYER_FAILS
    return CL_OUT_OF_HOST_MEMORY;
#endif
    if (entries < LAYER_ENTRIES)
        return CL_INVALID_VALUE;
    next = target;
    own.clFinish = finish;
    own.clGetPlatformIDs = get_platforms;
    *entries_ret = LAYER_ENTRIES;
    *table = &own;
    return CL_SUCCESS;
}

#ifndef LAYER_NO_LEGACY
EXPORT cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_ret,
                                      const cl_icd_dispatch **table)
{
    return start(entries, target, entries_ret, table);
}
#endif

#ifdef LAYER_PROPERTIES
EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch *target,
                                                    cl_uint *entries_ret, const cl_icd_dispatch **table,
                                                    const cl_properties *properties)
{
    printf("[%s] clInitLayerWithProperties\n", LAYER_NAME);
    return start(entries, target, entries_ret, table);
}

EXPORT cl_int CL_API_CALL clDeinitLayer(void)
{
    printf("[%s] clDeinitLayer\n", LAYER_NAME);
    return CL_SUCCESS;
}
#endif
