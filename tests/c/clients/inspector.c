/* Prints all that an application can learn about its programs, through builds, rebuilds and releases, in a context of
 * all the first platform's devices. A line that starts with ~ may differ between two builds from source.
 *
 *   inspector [SCENE...]     Default: every scene.
 */
#include "client.h"
#include <unistd.h>

static const char *PIECES[] = {
    "#warning mind the gap\n#ifndef VALUE\n#define VALUE 1\n#endif\n",
    "kernel __attribute__((reqd_work_group_size(1, 1, 1))) __attribute__((vec_type_hint(int)))\n"
    "void answer(global int *restrict out) { *out = VALUE; }\n",
    "kernel void other(global float4 *to, constant uint *from, local short *spare, ulong count) {\n"
    "    local uint shared[8]; shared[get_local_id(0)] = *from; barrier(CLK_LOCAL_MEM_FENCE); *to = shared[count]; }\n",
};

static cl_context context;
static cl_uint device_count;
static cl_device_id devices[8];
static cl_command_queue queues[8];

static void show(const char *label, cl_uint name, cl_int status, const unsigned char *bytes, size_t size)
{
    printf("%s %#x: %d ", label, name, status);
    for (size_t i = 0; status == CL_SUCCESS && i < size; i++)
        printf(bytes[i] >= ' ' && bytes[i] <= '~' ? "%c" : "\\%d", bytes[i]);
    puts("");
}

/* The arguments end with the query's name. */
#define SHOW(label, name, function, ...)                                                                               \
    do {                                                                                                               \
        static unsigned char bytes[1 << 16];                                                                           \
        size_t size = 0;                                                                                               \
        cl_int status = function(__VA_ARGS__, name, sizeof bytes, bytes, &size);                                       \
        show(label, name, status, bytes, size);                                                                        \
    } while (0)

static void show_counts(cl_program program)
{
    SHOW("program", CL_PROGRAM_REFERENCE_COUNT, clGetProgramInfo, program);
}

static void show_program(cl_program program)
{
    cl_context owner;
    char small;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof owner, &owner, NULL));
    REQUIRE(owner == context);
    show_counts(program);
    SHOW("program", CL_PROGRAM_NUM_DEVICES, clGetProgramInfo, program);
    SHOW("program", CL_PROGRAM_SOURCE, clGetProgramInfo, program);
    SHOW("program", CL_PROGRAM_NUM_KERNELS, clGetProgramInfo, program);
    SHOW("~program", CL_PROGRAM_KERNEL_NAMES, clGetProgramInfo, program);
    printf("too small: %d\n", clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 1, &small, NULL));
    for (cl_uint d = 0; d < device_count; d++)
        for (cl_uint name = CL_PROGRAM_BUILD_STATUS; name <= CL_PROGRAM_BINARY_TYPE; name++)
            SHOW(name == CL_PROGRAM_BUILD_LOG ? "~build" : "build", name, clGetProgramBuildInfo, program, devices[d]);
}

static void show_kernel(cl_kernel kernel, cl_program program)
{
    cl_program owner;
    cl_uint count;
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof owner, &owner, NULL));
    REQUIRE(owner == program);
    SHOW("kernel", CL_KERNEL_FUNCTION_NAME, clGetKernelInfo, kernel);
    SHOW("kernel", CL_KERNEL_REFERENCE_COUNT, clGetKernelInfo, kernel);
    SHOW("kernel", CL_KERNEL_ATTRIBUTES, clGetKernelInfo, kernel);
    for (cl_uint name = CL_KERNEL_WORK_GROUP_SIZE; name <= CL_KERNEL_PRIVATE_MEM_SIZE; name++)
        SHOW("limit", name, clGetKernelWorkGroupInfo, kernel, devices[0]);
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    for (cl_uint index = 0; index <= count; index++)
        for (cl_uint name = CL_KERNEL_ARG_ADDRESS_QUALIFIER; name <= CL_KERNEL_ARG_NAME; name++)
            SHOW("argument", name, clGetKernelArgInfo, kernel, index);
}

static void run_kernel(cl_kernel kernel, cl_uint d)
{
    printf("result on %u: %d\n", d, run_for_int((session){NULL, devices[d], context, queues[d]}, kernel));
}

/* On a kernel of its own, which is gone again when this returns. */
static void run(cl_program program, cl_uint d)
{
    cl_kernel kernel = CREATE(clCreateKernel, program, "answer");
    run_kernel(kernel, d);
    CHECK(clReleaseKernel(kernel));
    /* A driver may let go of a launch's kernel a little after the wait. */
    CHECK(clFinish(queues[d]));
    cl_uint references = 2;
    for (int tries = 0; references > 1 && tries < 500; tries++) {
        usleep(tries ? 10000 : 0);
        CHECK(clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof references, &references, NULL));
    }
}

static cl_program create(void) { return CREATE(clCreateProgramWithSource, context, 3, PIECES, NULL); }

static cl_program built(const char *options)
{
    cl_program program = create();
    CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static void queries(void)
{
    cl_program program = built("-cl-kernel-arg-info -DVALUE=2");
    SHOW("context", CL_CONTEXT_REFERENCE_COUNT, clGetContextInfo, context);
    show_program(program);
    const char *names[] = {"answer", "other"};
    for (int k = 0; k < 2; k++) {
        cl_kernel kernel = CREATE(clCreateKernel, program, names[k]);
        show_kernel(kernel, program);
        show_counts(program);
        CHECK(clReleaseKernel(kernel));
    }
    cl_int status;
    clCreateKernel(program, "absent", &status);
    printf("absent: %d\n", status);
    cl_kernel kernels[2];
    CHECK(clCreateKernelsInProgram(program, 2, kernels, NULL));
    for (int k = 0; k < 2; k++) {
        SHOW("~listed", CL_KERNEL_FUNCTION_NAME, clGetKernelInfo, kernels[k]);
        CHECK(clReleaseKernel(kernels[k]));
    }
    for (cl_uint d = 0; d < device_count; d++)
        run(program, d);
    CHECK(clReleaseProgram(program));
}

static void binaries(void)
{
    cl_program program = built("-DVALUE=3");
    size_t sizes[8];
    unsigned char *bytes[8];
    run(program, 0);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    for (cl_uint d = 0; d < device_count; d++) {
        printf("~size %zu\n", sizes[d]);
        bytes[d] = malloc(sizes[d]);
    }
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, device_count * sizeof *bytes, bytes, NULL));
    CHECK(clReleaseProgram(program));
    program = CREATE(clCreateProgramWithBinary, context, device_count, devices, sizes, (const unsigned char **)bytes, NULL);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    run(program, device_count - 1);
    CHECK(clReleaseProgram(program));
}

/* The kernel is all that keeps its program alive. */
static void orphan(void)
{
    cl_program program = built("-DVALUE=4");
    cl_kernel kernel = CREATE(clCreateKernel, program, "answer");
    CHECK(clRetainProgram(program));
    CHECK(clRetainKernel(kernel));
    show_counts(program);
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseKernel(kernel));
    show_kernel(kernel, program);
    show_program(program);
    CHECK(clRetainProgram(program));
    CHECK(clReleaseKernel(kernel));
    run(program, 0);
    CHECK(clReleaseProgram(program));
}

static _Atomic int callbacks;

static void CL_CALLBACK on_built(cl_program program, void *expected)
{
    REQUIRE(program == expected);
    SHOW("in the callback", CL_PROGRAM_BUILD_STATUS, clGetProgramBuildInfo, program, devices[0]);
    CHECK(clReleaseKernel(CREATE(clCreateKernel, program, "answer")));
    callbacks++;
}

static void callback(void)
{
    cl_program program = create();
    CHECK(clBuildProgram(program, 0, NULL, "-DVALUE=5", on_built, program));
    while (!callbacks)
        usleep(1000);
    run(program, 0);
    CHECK(clReleaseProgram(program));
    printf("callbacks: %d\n", callbacks);
}

static void rebuild(void)
{
    cl_program program = built("-DVALUE=6");
    run(program, 0);
    CHECK(clBuildProgram(program, 0, NULL, "-DVALUE=7", NULL, NULL));
    show_program(program);
    run(program, 0);
    CHECK(clReleaseProgram(program));
}

static void refusals(void)
{
    cl_program program = built("-DVALUE=8");
    printf("no list: %d\n", clBuildProgram(program, 1, NULL, "-DVALUE=9", NULL, NULL));
    run(program, 0);
    CHECK(clReleaseProgram(program));

    program = built("-DVALUE=10");
    cl_kernel kernel = CREATE(clCreateKernel, program, "answer");
    printf("with a kernel: %d\n", clBuildProgram(program, 0, NULL, "-DVALUE=11", NULL, NULL));
    show_kernel(kernel, program);
    show_program(program);
    CHECK(clReleaseKernel(kernel));
    run(program, 0);
    printf("bad option: %d\n", clBuildProgram(program, 0, NULL, "-cl-unheard-of", NULL, NULL));
    SHOW("build", CL_PROGRAM_BUILD_STATUS, clGetProgramBuildInfo, program, devices[0]);
    SHOW("program", CL_PROGRAM_NUM_KERNELS, clGetProgramInfo, program);
    CHECK(clReleaseProgram(program));
}

static void one_device_at_a_time(void)
{
    cl_uint last = device_count - 1;
    cl_program program = create();
    CHECK(clBuildProgram(program, 1, &devices[last], "-DVALUE=12", NULL, NULL));
    show_program(program);
    SHOW("~sizes", CL_PROGRAM_BINARY_SIZES, clGetProgramInfo, program);
    run(program, last);
    CHECK(clBuildProgram(program, 1, &devices[0], "-DVALUE=13", NULL, NULL));
    show_program(program);
    run(program, 0);
    CHECK(clReleaseProgram(program));
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, devices, &device_count));
    context = CREATE(clCreateContext, NULL, device_count, devices, NULL, NULL);
    for (cl_uint d = 0; d < device_count; d++)
        queues[d] = CREATE(clCreateCommandQueue, context, devices[d], 0);
#define SCENE(name)                                                                                                    \
    for (int a = argc > 1; a < argc; a++)                                                                              \
        if (a == 0 || !strcmp(argv[a], #name))                                                                         \
            puts("== " #name), name();
    SCENE(queries)
    SCENE(binaries)
    SCENE(orphan)
    SCENE(callback)
    SCENE(rebuild)
    SCENE(refusals)
    SCENE(one_device_at_a_time)
    return 0;
}
