/* Calls every function of the manifest, and prints a line for each.
 *
 *   caller distinct   on the spy driver: a different value in each parameter, once succeeding and once failing
 *   caller null       every export, with nothing but zeros; prints each status
 *   caller handles    the same, but with the first platform for each handle, which suits the do-nothing driver
 */
#include "client.h"
#include "spy.h"

#ifdef _WIN32
#include <windows.h>
#define EXPORTED(name) ((void *)GetProcAddress(GetModuleHandleA("OpenCL.dll"), name))
#else
#include <dlfcn.h>
#define EXPORTED(name) dlsym(RTLD_DEFAULT, name)
#endif

#define FUNCTION(id, name, convention, type, parameters, bits, arguments, ...)                                         \
    static intptr_t call_##name(void *code, const uint64_t *v)                                                         \
    {                                                                                                                  \
        return (intptr_t)((type(convention *) parameters)code)arguments;                                               \
    }
#include "functions.h"
#undef FUNCTION

#define FUNCTION(id, name, ...) call_##name,
static intptr_t (*const callers[])(void *, const uint64_t *) = {
#include "functions.h"
};
#undef FUNCTION

static int failures;

static void compare(const details *function, const char *what, int index, uint64_t got, uint64_t wanted)
{
    if (got == wanted)
        return;
    fprintf(stderr, "%s: %s %d is %08x%08x, not %08x%08x\n", function->name, what, index, (unsigned)(got >> 32),
            (unsigned)got, (unsigned)(wanted >> 32), (unsigned)wanted);
    failures++;
}

static uint64_t distinct_value(spy *driver, int id, int index, uintptr_t memory[512])
{
    /* No byte is zero and the top bit is set, so that truncation and sign extension both show. */
    const uint64_t pattern = 0x8182838485868780 + 0x0101010101010101 * index + ((uint64_t)id << 8);
    memset(memory, 0, sizeof(uintptr_t[512]));
    switch (functions[id].parameters[index]) {
    case HANDLE_VALUE: return (uintptr_t)&driver->objects[index];
    case LENGTH: return 1 + index;
    case BITS_32: return (uint32_t)pattern;
    case BITS_64: return pattern;
    case MACHINE_WORD: return (uintptr_t)pattern;
    case HANDLE_LIST:
        for (int i = 0; i < MAX_PARAMETERS; i++)
            memory[i] = (uintptr_t)&driver->objects[i];
        break;
    case CONTEXT_PROPERTIES:
        memory[0] = CL_CONTEXT_PLATFORM;
        memory[1] = (uintptr_t)driver;
        break;
    case ERRCODE: *(cl_int *)memory = UNWRITTEN; break;
    }
    return (uintptr_t)memory;
}

static void send_distinct(spy *driver, int id, void *code, cl_int status)
{
    static uintptr_t memory[MAX_PARAMETERS][512];
    const details *function = &functions[id];
    uint64_t sent[MAX_PARAMETERS];
    for (int i = 0; function->parameters[i]; i++)
        sent[i] = distinct_value(driver, id, i, memory[i]);

    driver->expected_id = id;
    driver->status = status;
    driver->calls = 0;
    intptr_t result = callers[id](code, sent);
    driver->expected_id = -1;

    compare(function, "number of calls with status", status, driver->calls, 1);
    for (int i = 0; function->parameters[i]; i++) {
        if (function->parameters[i] == ERRCODE)
            compare(function, "errcode_ret, parameter", i, *(cl_int *)memory[i], status);
        else
            compare(function, "parameter", i, driver->received[i], sent[i]);
        if (function->parameters[i] == NEW_HANDLE)
            compare(function, "output", i, memory[i][0], status ? 0 : (uintptr_t)OUTPUT_OBJECT(driver));
    }
    if (function->result == STATUS)
        compare(function, "result with status", status, (cl_int)result, status);
    if (function->result == POINTER)
        compare(function, "result with status", status, result, status ? 0 : (intptr_t)RESULT_OBJECT(driver));
}

static void send_zeros(int id, void *code, void *handle)
{
    const details *function = &functions[id];
    uint64_t sent[MAX_PARAMETERS] = {0};
    cl_int errcode = UNWRITTEN;
    for (int i = 0; function->parameters[i]; i++) {
        if (function->parameters[i] == ERRCODE)
            sent[i] = (uintptr_t)&errcode;
        if (function->parameters[i] == HANDLE_VALUE)
            sent[i] = (uintptr_t)handle;
    }
    intptr_t result = callers[id](code, sent);
    if (strchr(function->parameters, ERRCODE)) {
        compare(function, "having a result with status", errcode, result != 0, errcode == CL_SUCCESS);
        printf("%s %d\n", function->name, errcode);
    } else if (function->result == STATUS) {
        printf("%s %d\n", function->name, (cl_int)result);
    } else {
        printf("%s %s\n", function->name, function->result == NOTHING ? "void" : result ? "pointer" : "null");
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    setvbuf(stdout, NULL, _IONBF, 0);
    cl_platform_id platform = NULL;
    if (strcmp(argv[1], "null"))
        CHECK(clGetPlatformIDs(1, &platform, NULL));

    for (int id = 0; id < FUNCTION_COUNT; id++) {
        const details *function = &functions[id];
        void *exported = function->exported ? EXPORTED(function->name) : NULL;
        if (strcmp(argv[1], "distinct")) {
            if (exported)
                send_zeros(id, exported, platform);
            continue;
        }
        /* An extension function that is also exported has two ways in. */
        void *ways[2] = {exported};
        if (function->is_extension)
            ways[1] = clGetExtensionFunctionAddressForPlatform(platform, function->name);
        for (int way = 0; way < 2; way++) {
            if (!ways[way])
                continue;
            send_distinct((spy *)platform, id, ways[way], CL_SUCCESS);
            send_distinct((spy *)platform, id, ways[way], -20000 - id);
            printf("%s %s\n", function->name, way ? "pointer" : "export");
        }
    }
    return failures != 0;
}
