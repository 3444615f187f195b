/* Under callgrind, counts the instructions of one warm call of each function named on the command line.
 *
 * Every OpenCL parameter is an integer or a pointer, so one call with the most parameters suits all functions. The
 * do-nothing driver takes its platform for any kind of object.
 */
#include "client.h"
#include <dlfcn.h>
#include <valgrind/callgrind.h>

typedef intptr_t word;
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word, word, word);

int main(int argc, char **argv)
{
    session s = open_platform(0);
    cl_uint count;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (word)s.platform, 0};
    const struct {
        const char *name;
        word arguments[3];
    } unusual[] = {
        {"clGetPlatformIDs", {0, 0, (word)&count}},
        {"clCreateContext", {(word)properties, 1, (word)&s.device}},
        {"clCreateContextFromType", {(word)properties, CL_DEVICE_TYPE_GPU}},
        {"clGetGLContextInfoKHR", {(word)properties}},
        {"clWaitForEvents", {1, (word)&s.platform}},
        {"clGetExtensionFunctionAddress", {(word) "clPrivateBare"}},
        {"clGetExtensionFunctionAddressForPlatform", {(word)s.platform, (word) "clPrivateBare"}},
    };

    for (char **name = argv + 1; *name; name++) {
        any_function *function = dlsym(RTLD_DEFAULT, *name);
        const word *a = (word[3]){(word)s.platform};
        for (size_t i = 0; i < sizeof unusual / sizeof *unusual; i++)
            if (!strcmp(*name, unusual[i].name))
                a = unusual[i].arguments;
        for (int warm = 0; function && warm < 3; warm++) {
            CALLGRIND_ZERO_STATS;
            function(a[0], a[1], a[2], 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
            if (warm == 2)
                CALLGRIND_DUMP_STATS_AT(*name);
        }
    }
    return 0;
}
