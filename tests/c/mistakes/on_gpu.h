/* What the clients of the layer in gpu.c share. */
#include "client.h"
#include <unistd.h>

static session s;
static cl_program library;
static cl_mem buffer;
static char data[256];

static void start(void)
{
    const char *source = "kernel void first(void) {} kernel void second(void) {} kernel void third(void) {}\n"
                         "kernel void stray(void) {} kernel void heavy(void) {}\n"
                         "typedef struct { long a, b; char c; } record;\n"
                         "kernel void packed(record /* 17 bytes, padded */ entry) {}\n"
                         "kernel void outside(global int *to) {}\n"
                         "kernel void shared(local int *room) {}\n"
                         "#ifdef WIDE\nkernel void either(long n) {}\n#else\nkernel void either(int n) {}\n#endif\n";
    s = open_platform(0);
    library = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    CHECK(clBuildProgram(library, 0, NULL, NULL, NULL, NULL));
    buffer = CREATE(clCreateBuffer, s.context, 0, sizeof data, NULL);
}

static inline cl_kernel kernel(const char *name) { return CREATE(clCreateKernel, library, name); }

static inline cl_int launch_sized(cl_kernel kernel, size_t global, size_t local)
{
    return clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}

/* The kernel is released at once, as many programs do. */
static inline cl_int launch(cl_command_queue queue, const char *name, cl_event *event)
{
    cl_kernel own = kernel(name);
    cl_int status = clEnqueueNDRangeKernel(queue, own, 1, NULL, &(size_t){1}, NULL, 0, NULL, event);
    CHECK(clReleaseKernel(own));
    return status;
}

static inline cl_int read_back(cl_command_queue queue, cl_bool blocking)
{
    return clEnqueueReadBuffer(queue, buffer, blocking, 0, 4, data, 0, NULL, NULL);
}

static inline void CL_CALLBACK print_message(const char *text, const void *detail, size_t size, void *prefix)
{
    printf("%s%s", (char *)prefix, text);
}

static inline void CL_CALLBACK release_and_flag(cl_program program, void *flag)
{
    CHECK(clReleaseProgram(program));
    __atomic_add_fetch((int *)flag, 1, __ATOMIC_SEQ_CST);
}

static inline void build_in_background(const char *source)
{
    static int ended;
    ended = 0;
    char *options = strdup("-DLATER");
    CHECK(clBuildProgram(CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL), 0, NULL, options,
                         release_and_flag, &ended));
    memset(options, 'x', strlen(options));
    while (!__atomic_load_n(&ended, __ATOMIC_SEQ_CST))
        usleep(1000);
}
