/* Calls Qualcomm's functions that are outside CLML's tables.
 *
 *   export, pointer   with distinct values, which have to reach the mock Adreno
 *   absent            on a driver that lacks them, or on none: each has to fail, and so do the tables' functions
 */
#include "adreno_client.h"
#include <clshim/qcom.h>

static session s;
static adreno_call *call;
static const char *mode;
static uint64_t sent[MOST_WORDS];
static cl_int errcode;

/* Argument `i`, as a pointer, a size, 32 bits, 64 bits, or a given handle. */
#define DISTINCT(i) (0x9E3779B97F4A7C15u * (__LINE__ * MOST_WORDS + i))
#define P(i) (void *)(word)(sent[i] = (word)DISTINCT(i))
#define Z(i) (size_t)(sent[i] = (size_t)DISTINCT(i))
#define U(i) (cl_uint)(sent[i] = (cl_uint)DISTINCT(i))
#define L(i) (sent[i] = DISTINCT(i))
#define FIRST(handle) (void *)(word)(sent[0] = (word)handle)
#define SENT(name, ...) (start(), check_sent(#name, REACHED(name)(__VA_ARGS__)))
#define SENT_CREATING(name, ...) (start(), REQUIRE(!REACHED(name)(__VA_ARGS__, &errcode)), check_sent(#name, errcode))
#define REACHED(name) (strcmp(mode, "pointer") ? name : (__typeof__(name) *)look_up(s, #name))

static void start(void)
{
    memset(sent, 0, sizeof sent);
    errcode = UNWRITTEN;
    if (call) {
        call->calls = 0;
        call->status--;
    }
}

static void check_absent(const char *name, cl_int status)
{
    puts(name);
    REQUIRE(s.platform ? status == CL_INVALID_OPERATION : status < 0);
    REQUIRE(!look_up(s, name) && !clGetExtensionFunctionAddress(name));
}

static void check_sent(const char *name, cl_int status)
{
    if (!call)
        return check_absent(name, status);
    puts(name);
    EXPECT(call->status, status);
    REQUIRE(call->calls == 1 && !strcmp(call->name, name));
    for (int i = 0; i < MOST_WORDS; i++)
        REQUIRE(!sent[i] || call->arguments[i] == sent[i]);
}

static void check_clml_is_absent(void)
{
    cl_uint count = UNWRITTEN;
    void *table = &count;
    check_absent("clQueryMLInterfaceVersionsQCOM", clQueryMLInterfaceVersionsQCOM(NULL, NULL, 0, &count));
    check_absent("clGetMLInterfaceQCOM", clGetMLInterfaceQCOM(&table, 1, 0));
    REQUIRE(count == 0 && table == NULL);
    REQUIRE(!clGetMLInterfaceV1QCOM(0) && !clGetMLInterfaceV2QCOM(0));
    REQUIRE(!clGetMLInterfaceV3QCOM(1) && !clGetMLInterfaceV4QCOM(0));
    void *const symbols[] = {
#define FUNCTION(name, ...) (void *)name,
#include "mock/clml_functions.h"
    };
    for (int i = 0; i < CLML_FUNCTIONS; i++) {
#define CONTEXT(index) (word)s.context
        check_absent(clml_entries[i].name, ((clml_function *)symbols[i])(WORDS(CONTEXT)));
    }
}

int main(int argc, char **argv)
{
    mode = argv[1];
    cl_uint platforms = 0;
    cl_mem image = NULL;
    if (clGetPlatformIDs(0, NULL, &platforms) == CL_SUCCESS) {
        s = open_platform(0);
        image = CREATE(clCreateBuffer, s.context, 0, 4, NULL);
    }
    if (strcmp(mode, "absent")) {
        call = start_spying(s);
        call->status = -2000;
    } else {
        check_clml_is_absent();
    }

    SENT(clSetPerfHintQCOM, FIRST(s.context), U(1));
    SENT(clGetDeviceImageInfoQCOM, FIRST(s.device), Z(1), Z(2), P(3), U(4), Z(5), P(6), P(7));
    SENT(clQueryImageInfoQCOM, FIRST(s.device), L(1), P(2), P(3), U(4), Z(5), P(6), P(7));
    SENT_CREATING(clCreateBufferFromImageQCOM, FIRST(image), L(1));
    SENT_CREATING(clNewRecordingQCOM, FIRST(s.queue));
    SENT(clEndRecordingQCOM, P(0));
    SENT(clRetainRecordingQCOM, P(0));
    SENT(clReleaseRecordingQCOM, P(0));
    SENT(clEnqueueRecordingQCOM, FIRST(s.queue), P(1), Z(2), P(3), Z(4), P(5), Z(6), P(7), Z(8), P(9), U(10), P(11),
         P(12));
    SENT(clEnqueueRecordingSVMQCOM, FIRST(s.queue), P(1), Z(2), P(3), Z(4), P(5), Z(6), P(7), Z(8), P(9), Z(10), P(11),
         Z(12), P(13), U(14), P(15), P(16));
    return 0;
}
