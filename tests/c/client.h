/* What most test clients need. */
#pragma once

#include "khronos.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Ends the program unless the condition holds. */
#define REQUIRE(condition) require(condition, #condition, __LINE__)
/* Ends the program unless the call returns this code. */
#define EXPECT(code, call) expect(code, call, #call, __LINE__)
#define CHECK(call) expect(CL_SUCCESS, call, #call, __LINE__)
/* Calls a function whose last parameter is errcode_ret, which is left out here, and checks that it succeeds. */
#define CREATE(function, ...)                                                                                          \
    ({                                                                                                                 \
        cl_int created_ = UNWRITTEN;                                                                                   \
        __typeof__(function(__VA_ARGS__, NULL)) object_ = function(__VA_ARGS__, &created_);                            \
        expect(CL_SUCCESS, created_, #function, __LINE__);                                                             \
        object_;                                                                                                       \
    })

/* No function returns this. */
enum { UNWRITTEN = 12345 };

static inline void require(int holds, const char *text, int line)
{
    if (!holds) {
        fprintf(stderr, "line %d: not true: %s\n", line, text);
        exit(1);
    }
}

static inline void expect(cl_int wanted, cl_int got, const char *call, int line)
{
    if (got != wanted) {
        fprintf(stderr, "line %d: %s gave %d, not %d\n", line, call, got, wanted);
        exit(1);
    }
}

typedef struct {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} session;

/* A context and a queue on the first device of one platform. */
static inline session open_platform(cl_uint index)
{
    session s;
    cl_platform_id platforms[16];
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(16, platforms, &count));
    REQUIRE(index < count);
    s.platform = platforms[index];
    CHECK(clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, 1, &s.device, NULL));
    s.context = CREATE(clCreateContext, NULL, 1, &s.device, NULL, NULL);
    s.queue = CREATE(clCreateCommandQueue, s.context, s.device, 0);
    return s;
}

static inline void close_session(session s)
{
    CHECK(clReleaseCommandQueue(s.queue));
    CHECK(clReleaseContext(s.context));
}

/* The kernel holds the only reference to its program. */
static inline cl_kernel build_kernel(session s, const char *source, const char *name)
{
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    CHECK(clBuildProgram(program, 1, &s.device, NULL, NULL, NULL));
    cl_kernel kernel = CREATE(clCreateKernel, program, name);
    CHECK(clReleaseProgram(program));
    return kernel;
}

/* Runs one work-item of a kernel whose first parameter is a `global int *`, and gives what it wrote there. */
static inline cl_int run_for_int(session s, cl_kernel kernel)
{
    const size_t one = 1;
    cl_int result = 0;
    cl_mem out = CREATE(clCreateBuffer, s.context, CL_MEM_WRITE_ONLY, sizeof result, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(s.queue, out, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
    CHECK(clReleaseMemObject(out));
    return result;
}
