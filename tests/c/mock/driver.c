/* A mock OpenCL driver. It computes nothing; with MOCK_LOG set, it prints each call that reaches it on stdout.
 * This file holds the ways in: the dispatch table, both ICD protocols and Pixel's.
 */
#include "behaviour.h"
#ifdef MOCK_ADRENO
#include "adreno.h"
#endif

#ifndef _WIN32
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#endif

#define CUSTOM(group, name)
#define ACCEPT(group, name, ...)                                                                                       \
    LINK_##group cl_int CL_API_CALL name(__VA_ARGS__) { return ENTER(self, ""); }
#define QUERY(group, name, ...)                                                                                        \
    LINK_##group cl_int CL_API_CALL name(__VA_ARGS__) { TRY(ENTER(self, "")); return CL_INVALID_VALUE; }
#define ENQUEUE(group, name, ...)                                                                                      \
    LINK_##group cl_int CL_API_CALL name(__VA_ARGS__) { return enqueued(ENTER(self, ""), self, event); }
#define CREATE(group, type, name, ...)                                                                                 \
    LINK_##group type CL_API_CALL name(__VA_ARGS__) { return created(ENTER(self, ""), self, errcode_ret); }
#define RETAIN(group, name, type)                                                                                      \
    LINK_##group cl_int CL_API_CALL name(type self) { TRY(ENTER(self, "")); retain(self); return CL_SUCCESS; }
#define RELEASE(group, name, type)                                                                                     \
    LINK_##group cl_int CL_API_CALL name(type self) { TRY(ENTER(self, "")); release(self); return CL_SUCCESS; }
#include "functions.h"
#undef CUSTOM
#undef ACCEPT
#undef QUERY
#undef ENQUEUE
#undef CREATE
#undef RETAIN
#undef RELEASE

static const struct function {
    const char *name;
    void *code;
    int since;
    size_t slot;
} functions[] = {
#define CUSTOM(group, name, ...) {#name, (void *)name, group, SLOT(name)},
#define ACCEPT CUSTOM
#define QUERY CUSTOM
#define ENQUEUE CUSTOM
#define RETAIN CUSTOM
#define RELEASE CUSTOM
#define CREATE(group, type, name, ...) CUSTOM(group, name)
#include "functions.h"
    {"clGetKernelSuggestedLocalWorkSize", (void *)clGetKernelSuggestedLocalWorkSize, V31, SLOT_OF_3_1},
};
#define EACH_FUNCTION(f) (const struct function *f = functions; f < functions + sizeof functions / sizeof *f; f++)

LINK_V31 cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(cl_command_queue self, cl_kernel kernel,
                                                              cl_uint dimensions, const size_t *offset,
                                                              const size_t *global, size_t *local)
{
    return ENTER(self, "");
}

static int left_out(const char *name) { return find_word(MOCK_WITHOUT " ", name, ' ') != NULL; }
static int offered(const struct function *f) { return f->since <= MOCK_VERSION && !left_out(f->name); }

static void *core_function(const char *name)
{
    for EACH_FUNCTION(f)
        if (!strcmp(name, f->name) && offered(f))
            return f->code;
    return NULL;
}

/* Calls the process's own OpenCL library, which is at that moment loading this driver. */
static void *reenter(void *unused)
{
#if MOCK_REENTER == FOR_DEVICES
    cl_uint count = 0;
    __typeof__(clGetDeviceIDs) *outer = dlsym(RTLD_DEFAULT, "clGetDeviceIDs");
    outer((cl_platform_id)platforms, CL_DEVICE_TYPE_GPU, 0, NULL, &count);
#elif MOCK_REENTER
    cl_uint count = 0;
    __typeof__(clGetPlatformIDs) *outer = dlsym(RTLD_DEFAULT, "clGetPlatformIDs");
    outer(0, NULL, &count);
#endif
    note(NULL, "re-entered", "");
    return NULL;
}

static cl_int CL_API_CALL clIcdGetPlatformIDs(cl_uint capacity, cl_platform_id *list, cl_uint *count)
{
    return list_platforms(capacity, list, count);
}

static cl_int list_platforms(cl_uint capacity, cl_platform_id *list, cl_uint *count)
{
    static int listed;
    if (MOCK_REENTER > FROM_CONSTRUCTOR && !listed++) {
#if MOCK_REENTER == FROM_THREAD
        pthread_t thread;
        pthread_create(&thread, NULL, reenter, NULL);
        pthread_join(thread, NULL);
#else
        reenter(NULL);
#endif
    }
#ifndef MOCK_BARE
    TRY(fault(platforms, "clGetPlatformIDs"));
#endif
    if (list ? capacity == 0 : !count)
        return CL_INVALID_VALUE;
    for (int p = 0; list && p < (int)capacity && p < MOCK_PLATFORMS; p++)
        list[p] = (cl_platform_id)&platforms[p];
    if (count)
        *count = MOCK_PLATFORMS;
    return MOCK_PLATFORMS ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static void *CL_API_CALL function_for_platform(cl_platform_id platform, const char *name) { return core_function(name); }

static cl_int CL_API_CALL set_dispatch_data(cl_platform_id handle, void *data)
{
    object *platform = (object *)handle;
    platform->dispatch_data = data;
    for (int d = 0; d < DEVICE_COUNT; d++)
        devices[platform - platforms][d].dispatch_data = data;
    return CL_SUCCESS;
}

/* One extension function in two copies, since each platform of a driver may hand out its own. */
static cl_int terminate_context(cl_context context, int copy)
{
    note((object *)context, "clTerminateContextKHR", "copy=%d", copy);
    return context ? CL_SUCCESS : MOCK_NULL_HANDLE;
}
static cl_int CL_API_CALL terminate_on_first(cl_context context) { return terminate_context(context, 0); }
static cl_int CL_API_CALL terminate_on_other(cl_context context) { return terminate_context(context, 1); }

/* An extension function that no registry knows. */
static const char *CL_API_CALL private_function(void) { return MOCK_NAME; }

static void *extension_function(const object *platform, const char *name)
{
    if (!name || left_out(name))
        return NULL;
    if (IS_ICD && !strcmp(name, "clIcdGetPlatformIDsKHR"))
        return (void *)clIcdGetPlatformIDs;
    if (MOCK_KIND == ICD_2 && !strcmp(name, "clIcdGetFunctionAddressForPlatformKHR"))
        return (void *)function_for_platform;
    if (MOCK_KIND == ICD_2 && !strcmp(name, "clIcdSetPlatformDispatchDataKHR"))
        return (void *)set_dispatch_data;
    if (!strcmp(name, "clTerminateContextKHR"))
        return (void *)(platform == platforms ? terminate_on_first : terminate_on_other);
    if (!strcmp(name, "clPrivate" MOCK_NAME))
        return (void *)private_function;
#ifdef MOCK_ADRENO
    if (strstr(name, "QCOM"))
        return adreno_function(name);
#endif
    return strstr(name, "KHR") || strstr(name, "EXT") ? core_function(name) : NULL;
}

#if MOCK_KIND == PIXEL
static int enabled;
#ifndef MOCK_NO_ENABLE
EXPORT void enableOpenCL(void) { enabled = 1; }
#endif
#ifndef MOCK_NO_POINTER_LOADER
EXPORT void *loadOpenCLPointer(const char *name) { return enabled ? core_function(name) : NULL; }
#endif
#endif

/* An old driver's table ends with its version's last function. Reading further faults. */
static void **empty_table(void)
{
#ifdef MOCK_GUARDED_TABLE
    size_t page = sysconf(_SC_PAGESIZE), length = 0;
    for EACH_FUNCTION(f)
        if (f->since <= MOCK_VERSION && f->slot >= length)
            length = f->slot + 1;
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + page, page, PROT_NONE);
    return (void **)(pages + page) - length;
#else
    static void *table[SLOT_COUNT];
    return table;
#endif
}

static void **dispatch_table(void)
{
    if (!IS_ICD)
        return UNREADABLE;
    void **table = empty_table();
    if (MOCK_KIND == ICD_2) {
        table[SLOT(clGetPlatformIDs)] = table[SLOT(clUnloadCompiler)] = ICD_2_TAG;
#ifdef MOCK_ONE_TAG
        table[SLOT(clUnloadCompiler)] = NULL;
#endif
        return table;
    }
    for EACH_FUNCTION(f)
        if (offered(f))
            table[f->slot] = f->code;
    return table;
}

#ifdef MOCK_COMPILER
#include "compiler.h"
#endif

__attribute__((constructor)) static void load(void)
{
    logging = getenv("MOCK_LOG") != NULL;
    void **table = dispatch_table();
#ifdef MOCK_COMPILER
    add_compiler(table);
#endif
    for (int p = 0; p < MOCK_PLATFORMS; p++) {
        object *platform = &platforms[p];
        *platform = (object){table, NULL, platform};
        snprintf(platform->name, sizeof platform->name, p ? "%s%d" : "%s", MOCK_NAME, p + 1);
        for (int d = 0; d < DEVICE_COUNT; d++) {
            object *device = &devices[p][d];
            *device = (object){table, NULL, platform};
            device->type = MOCK_DEVICES[d] == 'G'   ? CL_DEVICE_TYPE_GPU
                           : MOCK_DEVICES[d] == 'C' ? CL_DEVICE_TYPE_CPU
                                                    : CL_DEVICE_TYPE_ACCELERATOR;
            snprintf(device->name, sizeof device->name, "%.200s-%c%d", platform->name, MOCK_DEVICES[d], d);
        }
    }
#ifdef MOCK_PLATFORM_WITHOUT_TABLE
    *(void **)&platforms[MOCK_PLATFORM_WITHOUT_TABLE] = NULL;
#endif
    note(NULL, "loaded", "");
    if (MOCK_REENTER == FROM_CONSTRUCTOR)
        reenter(NULL);
}

__attribute__((destructor)) static void unload(void) { note(NULL, "unloaded", ""); }
