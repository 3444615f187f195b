/* Makes mistakes that a driver refuses, or their correct twins.
 *
 *   mistakes wrong|right [FIRST]
 *
 * For each it prints on stderr "== NUMBER NAME", "status CODE" and, if it is wrong, "want TEXT" for each text that
 * its explanation has to hold.
 */
#include "client.h"
#include <stdarg.h>

static int wrong;
static session s, other;
static cl_program library;
static cl_mem buffer, image;
static char data[1 << 16];

static const char *const KERNELS =
    "typedef float2 point;\n"
    "kernel void scale(global float *data, float factor) { data[0] *= factor; }\n"
    "kernel void scale_add(global float *data, local float *shared) { shared[0] = 1; data[0] += shared[0]; }\n"
    "kernel void move(global float *data, /* in metres */ point by) { data[0] += by.x; }\n"
    "kernel void sample(read_only image2d_t picture, sampler_t how) {}\n"
    "kernel void nothing(void) {}\n"
    "kernel __attribute__((reqd_work_group_size(8, 2, 1))) void tiled(void) {}\n";

typedef struct {
    const char *name;
    cl_int (*make)(void);
} mistake;

static mistake mistakes[128];
static int mistake_count;

/* The body makes the mistake if `wrong`, and gives the status of the call that is to fail. */
#define MISTAKE(name)                                                                                                  \
    static cl_int name(void);                                                                                          \
    __attribute__((constructor(1000 + __COUNTER__))) static void add_##name(void)                                      \
    {                                                                                                                  \
        mistakes[mistake_count++] = (mistake){#name, name};                                                            \
    }                                                                                                                  \
    static cl_int name(void)

/* The status of a function whose last parameter is errcode_ret. */
#define STATUS(function, ...)                                                                                          \
    ({                                                                                                                 \
        cl_int status_ = UNWRITTEN;                                                                                    \
        function(__VA_ARGS__, &status_);                                                                               \
        status_;                                                                                                       \
    })
#define SIZES(...) ((size_t[]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL

__attribute__((format(printf, 1, 2))) static void want(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (wrong)
        fprintf(stderr, "want %s\n", text);
}

static size_t limit(cl_device_info name)
{
    cl_ulong values[8] = {0};
    CHECK(clGetDeviceInfo(s.device, name, sizeof values, values, NULL));
    return values[0];
}

static cl_program from_source(const char *source) { return CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL); }

static cl_program built(const char *source, const char *options)
{
    cl_program program = from_source(source);
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static cl_kernel kernel(const char *name) { return CREATE(clCreateKernel, library, name); }

static cl_mem new_buffer(cl_mem_flags flags) { return CREATE(clCreateBuffer, s.context, flags, 4096, NULL); }

static const cl_image_format RGBA = {CL_RGBA, CL_FLOAT};

static cl_mem new_image(cl_image_format format)
{
    return CREATE(clCreateImage, s.context, 0, &format, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 16, 8}, NULL);
}

#include "kernels.h"
#include "memory.h"
#include "objects.h"
#include "programs.h"

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    wrong = !strcmp(argv[1], "wrong");
    s = open_platform(0);
    other = open_platform(0);
    library = built(KERNELS, "-cl-kernel-arg-info");
    buffer = new_buffer(0);
    image = new_image(RGBA);
    for (int i = argc > 2 ? atoi(argv[2]) : 0; i < mistake_count; i++) {
        fprintf(stderr, "== %d %s\n", i, mistakes[i].name);
        fprintf(stderr, "status %d\n", mistakes[i].make());
        CHECK(clFinish(s.queue));
    }
    return 0;
}
