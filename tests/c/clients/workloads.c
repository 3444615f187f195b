/* Programs whose reports are known.
 *
 *   workloads known | wasteful | tidy | overlapping
 */
#include "client.h"
#include <pthread.h>

enum { ITEMS = 4096, BYTES = ITEMS * 4 };

static const char *source = "kernel void scale(global float *x) { x[get_global_id(0)] *= 2; }\n"
                            "kernel void spin(global float *x) {\n"
                            "    float y = x[get_global_id(0)];\n"
                            "    for (int i = 0; i < 20000; i++) y = y * y + 0.1f;\n"
                            "    x[get_global_id(0)] = y;\n"
                            "}\n";
static session s;
static float host[ITEMS];

static cl_mem buffer_of(size_t bytes) { return CREATE(clCreateBuffer, s.context, 0, bytes, NULL); }

static cl_kernel kernel_on(const char *name, cl_mem buffer)
{
    cl_kernel kernel = build_kernel(s, source, name);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

static void launch(cl_command_queue queue, cl_kernel kernel, size_t global, size_t local, cl_event *event)
{
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, event));
}

static void *query(void *unused)
{
    char name[256];
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    return unused;
}

static void known(void)
{
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, query, NULL) && !pthread_join(thread, NULL));

    cl_mem data = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, BYTES, host);
    cl_mem whole = buffer_of(1 << 20);
    cl_mem part = CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, BYTES});
    CHECK(clReleaseMemObject(whole));
    /* The peak: `part` keeps the whole megabyte. */
    cl_image_desc plane = {CL_MEM_OBJECT_IMAGE2D, 32, 16, .image_depth = 1};
    cl_mem image = CREATE(clCreateImage, s.context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &plane, NULL);
    void *shared = clSVMAlloc(s.context, CL_MEM_READ_WRITE, 1000, 0);
    REQUIRE(shared != NULL);
    clSVMFree(s.context, shared);

    const size_t origin[3] = {0}, region[3] = {32, 8, 1};
    CHECK(clEnqueueWriteImage(s.queue, image, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(s.queue, data, CL_FALSE, 0, BYTES, host, 0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(s.queue, data, part, 0, 0, 100, 0, NULL, NULL));
    cl_kernel scale = kernel_on("scale", data), spin = kernel_on("spin", data);
    for (int i = 0; i < 30; i++)
        launch(s.queue, scale, i % 3 ? ITEMS : 128, i % 3 ? 64 : 0, NULL);
    for (int i = 0; i < 3; i++)
        launch(s.queue, spin, 256, 0, NULL);
    CHECK(clEnqueueReadBufferRect(s.queue, data, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host, 0, NULL, NULL));
    for (int i = 0; i < 2; i++)
        EXPECT(CL_INVALID_ARG_INDEX, clSetKernelArg(scale, 7, sizeof data, &data));
    CHECK(clFinish(s.queue));

    CHECK(clReleaseMemObject(part));
    CHECK(clReleaseMemObject(image));
    CHECK(clReleaseKernel(spin));
    /* `scale` and `data` stay. */
    CHECK(clRetainMemObject(data));
    CHECK(clReleaseMemObject(data));
}

static void wasteful(void)
{
    cl_mem data = buffer_of(BYTES);
    for (int i = 0; i < 3; i++)
        CHECK(clReleaseKernel(kernel_on("scale", data)));
    cl_kernel scale = kernel_on("scale", data);
    for (int i = 0; i < 120; i++) {
        cl_event forgotten;
        CHECK(clReleaseMemObject(buffer_of(64)));
        CHECK(clEnqueueWriteBuffer(s.queue, data, CL_TRUE, 0, 16, host, 0, NULL, NULL));
        launch(s.queue, scale, ITEMS, 1, &forgotten);
        CHECK(clFinish(s.queue));
    }
}

/* Each step is close to a bad habit, and is none. */
static void tidy(void)
{
    cl_mem data = buffer_of(BYTES), kept[120];
    const char *options[] = {"-DA", "-DB", "-DC"};
    for (int i = 0; i < 3; i++) {
        cl_program variant = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
        CHECK(clBuildProgram(variant, 0, NULL, options[i], NULL, NULL));
        CHECK(clReleaseProgram(variant));
    }
    cl_kernel scale = kernel_on("scale", data);
    for (int i = 0; i < 120; i++) {
        cl_event done;
        kept[i] = buffer_of(64);
        launch(s.queue, scale, 1, 1, &done);
        CHECK(clEnqueueReadBuffer(s.queue, data, CL_FALSE, 0, BYTES, host, 0, NULL, NULL));
        CHECK(clFinish(s.queue));
        CHECK(clReleaseEvent(done));
    }
    for (int i = 0; i < 120; i++)
        CHECK(clReleaseMemObject(kept[i]));
}

static void overlapping(void)
{
    cl_command_queue queue = CREATE(clCreateCommandQueue, s.context, s.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_kernel kernels[] = {kernel_on("spin", buffer_of(BYTES)), kernel_on("spin", buffer_of(BYTES))};
    for (int i = 0; i < 40; i++)
        launch(i % 4 ? queue : s.queue, kernels[i % 2], 8, 8, NULL);
    CHECK(clFinish(queue));
    CHECK(clFinish(s.queue));
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    s = open_platform(0);
    (*argv[1] == 'k' ? known : *argv[1] == 'w' ? wasteful : *argv[1] == 't' ? tidy : overlapping)();
    close_session(s);
    return 0;
}
