/* An ordinary OpenCL program that knows nothing of clshim: y = a * x + y on the first device found.
 *
 *   saxpy [LOCAL_SIZE]
 *
 * Exits with 2 if there is no device, and with 1 if a call fails or the result is wrong.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1000, MAX_PLATFORMS = 8 };

static const char *source = "kernel void saxpy(float a, global const float *x, global float *y) {\n"
                            "    size_t i = get_global_id(0);\n"
                            "    y[i] += a * x[i];\n"
                            "}\n";

#define CHECK(status) check(status, __LINE__)

static void check(cl_int status, int line)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "saxpy: OpenCL error %d at line %d\n", status, line);
        exit(1);
    }
}

static cl_device_id first_device(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id device;
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
            return device;
    fprintf(stderr, "saxpy: no OpenCL device\n");
    exit(2);
}

int main(int argc, char **argv)
{
    const size_t global_size = COUNT, local_size = argc > 1 ? strtoul(argv[1], NULL, 10) : 50;
    float a = 2, x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = i;
        y[i] = 1;
    }

    char name[256];
    cl_int status;
    cl_device_id device = first_device();
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    CHECK(status);

    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(clBuildProgram(program, 1, &device, "-cl-mad-enable", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "saxpy", &status);
    CHECK(status);

    cl_mem device_x = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof x, x, &status);
    CHECK(status);
    cl_mem device_y = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof y, y, &status);
    CHECK(status);
    CHECK(clSetKernelArg(kernel, 0, sizeof a, &a));
    CHECK(clSetKernelArg(kernel, 1, sizeof device_x, &device_x));
    CHECK(clSetKernelArg(kernel, 2, sizeof device_y, &device_y));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, &local_size, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, device_y, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));

    CHECK(clReleaseMemObject(device_x));
    CHECK(clReleaseMemObject(device_y));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));

    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += y[i] == a * i + 1;
    printf("saxpy on %s: %d of %d results are right\n", name, right, COUNT);
    return right == COUNT ? 0 : 1;
}
