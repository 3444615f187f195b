/* A driver with every function of the manifest, which records what each is given. SPY_ICD is 1, 2, or 0 for a full
 * library.
 */
#include "spy.h"
#include <string.h>

static spy platform = {.expected_id = -1};
static void *table[SLOT_COUNT];

#define AT(type, bits) ((type *)(uintptr_t)(bits))

/* What a loader asks of its own accord. */
static cl_int answer_loader(const char *name, const uint64_t *v)
{
    if (!strcmp(name, "clGetDeviceIDs"))
        return CL_DEVICE_NOT_FOUND;
    if (strcmp(name, "clGetPlatformInfo"))
        return CL_INVALID_VALUE;
    const char *text = v[1] == CL_PLATFORM_VERSION ? "OpenCL 3.1 spy" : v[1] == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "Spy";
    if (v[3] && v[2] <= strlen(text))
        return CL_INVALID_VALUE;
    if (v[3])
        strcpy(AT(char, v[3]), text);
    if (v[4])
        *AT(size_t, v[4]) = strlen(text) + 1;
    return CL_SUCCESS;
}

static intptr_t receive(int id, const uint64_t *v)
{
    const details *function = &functions[id];
    if (id != platform.expected_id)
        return function->result == STATUS ? answer_loader(function->name, v) : 0;
    platform.calls++;
    for (int i = 0; function->parameters[i]; i++) {
        platform.received[i] = v[i];
        if (function->parameters[i] == ERRCODE)
            *AT(cl_int, v[i]) = platform.status;
        if (function->parameters[i] == NEW_HANDLE && platform.status == CL_SUCCESS)
            *AT(object *, v[i]) = OUTPUT_OBJECT(&platform);
    }
    if (function->result == STATUS)
        return platform.status;
    return platform.status == CL_SUCCESS ? (intptr_t)RESULT_OBJECT(&platform) : 0;
}

#define FUNCTION(id, name, convention, type, parameters, bits, ...)                                                    \
    static type convention spy_##name parameters { return (type)receive(id, (uint64_t[]){UNPACK bits}); }
#include "functions.h"
#undef FUNCTION

#define FUNCTION(id, name, ...) (void *)spy_##name,
static void *const code[] = {
#include "functions.h"
};
#undef FUNCTION

static cl_int CL_API_CALL list_platforms(cl_uint capacity, cl_platform_id *list, cl_uint *count)
{
    if (list && capacity)
        *list = (cl_platform_id)&platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL set_dispatch_data(cl_platform_id self, void *data)
{
    for (object *each = platform.objects; each <= OUTPUT_OBJECT(&platform); each++)
        each->dispatch_data = data;
    return CL_SUCCESS;
}

static void *CL_API_CALL find(const char *name);
static void *CL_API_CALL find_for_platform(cl_platform_id self, const char *name) { return find(name); }

static void *CL_API_CALL find(const char *name)
{
    if (!strcmp(name, SPY_ICD ? "clIcdGetPlatformIDsKHR" : "clGetPlatformIDs"))
        return (void *)list_platforms;
    if (!strcmp(name, "clGetExtensionFunctionAddress"))
        return (void *)find;
    if (!strcmp(name, "clGetExtensionFunctionAddressForPlatform"))
        return (void *)find_for_platform;
    if (!strcmp(name, "clIcdGetFunctionAddressForPlatformKHR"))
        return SPY_ICD == 2 ? (void *)find_for_platform : NULL;
    if (!strcmp(name, "clIcdSetPlatformDispatchDataKHR"))
        return SPY_ICD == 2 ? (void *)set_dispatch_data : NULL;
    for (int id = 0; id < FUNCTION_COUNT; id++)
        if (!strcmp(name, functions[id].name))
            return code[id];
    return NULL;
}

#if SPY_ICD
EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *name) { return find(name); }
#else
/* Pixel's protocol makes it a full library without an export for each function. */
EXPORT void enableOpenCL(void) {}
EXPORT void *loadOpenCLPointer(const char *name) { return find(name); }
#endif

__attribute__((constructor)) static void load(void)
{
    if (SPY_ICD == 2) {
        table[SLOT(clGetPlatformIDs)] = table[SLOT(clUnloadCompiler)] = ICD_2_TAG;
    } else {
        table[SLOT(clGetExtensionFunctionAddressForPlatform)] = (void *)find_for_platform;
        for (int id = 0; id < FUNCTION_COUNT; id++)
            if (functions[id].slot != NO_SLOT)
                table[functions[id].slot] = code[id];
    }
    for (object *each = platform.objects; each <= OUTPUT_OBJECT(&platform); each++)
        each->dispatch = SPY_ICD ? table : UNREADABLE;
}
