/* Builds small programs and runs each once. Prints "milliseconds N", from the first build to the last result, and
 * "device NAME". Every result is checked.
 *
 *   builds COUNT [save|load]
 *
 * With `save` it also fetches each binary after its launch and writes it to a file, as an application with a cache of
 * its own does. With `load` it builds from those files.
 */
#include "client.h"
#include "clock.h"

enum { MOST = 64, WIDTH = 256, ROUNDS = 8 };

static const char *TEMPLATE = "kernel void stir(global uint *out) {\n"
                              "    uint value = get_global_id(0);\n"
                              "    for (int round = 0; round < %d; round++)\n"
                              "        value = rotate(value * %du + 1, 5u) ^ (uint)sqrt(16.5f + 0 * value);\n"
                              "    out[get_global_id(0)] = value;\n"
                              "}\n";

static cl_uint factor_of(int index) { return 2 * index + 3; }

static FILE *binary_file(int index, const char *mode)
{
    char name[32];
    sprintf(name, "%d.bin", index);
    FILE *file = fopen(name, mode);
    REQUIRE(file != NULL);
    return file;
}

static cl_program from_source(session s, int index)
{
    char text[512];
    const char *source = text;
    sprintf(text, TEMPLATE, ROUNDS, factor_of(index));
    return CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
}

static cl_program from_file(session s, int index)
{
    static unsigned char bytes[1 << 22];
    const unsigned char *binary = bytes;
    FILE *file = binary_file(index, "rb");
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return CREATE(clCreateProgramWithBinary, s.context, 1, &s.device, &size, &binary, NULL);
}

static void save(cl_program program, int index)
{
    size_t size;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    FILE *file = binary_file(index, "wb");
    REQUIRE(fwrite(binary, 1, size, file) == size && fclose(file) == 0);
    free(binary);
}

static void check(const cl_uint *results, int index)
{
    for (cl_uint lane = 0; lane < WIDTH; lane++) {
        cl_uint value = lane;
        for (int round = 0; round < ROUNDS; round++) {
            value = value * factor_of(index) + 1;
            value = (value << 5 | value >> 27) ^ 4;
        }
        REQUIRE(results[lane] == value);
    }
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2 && atoi(argv[1]) <= MOST);
    const int count = atoi(argv[1]);
    const char *mode = argc > 2 ? argv[2] : "";
    const size_t width = WIDTH;
    static cl_uint results[MOST][WIDTH];
    cl_program programs[MOST];
    cl_kernel kernels[MOST];
    session s = open_platform(0);
    cl_mem out = CREATE(clCreateBuffer, s.context, CL_MEM_COPY_HOST_PTR, sizeof results[0], results[0]);
    /* A driver may put off its own start until the first command. */
    CHECK(clEnqueueReadBuffer(s.queue, out, CL_TRUE, 0, sizeof results[0], results[0], 0, NULL, NULL));

    double start = now_ns();
    for (int i = 0; i < count; i++) {
        programs[i] = strcmp(mode, "load") ? from_source(s, i) : from_file(s, i);
        CHECK(clBuildProgram(programs[i], 0, NULL, NULL, NULL, NULL));
        kernels[i] = CREATE(clCreateKernel, programs[i], "stir");
        CHECK(clSetKernelArg(kernels[i], 0, sizeof out, &out));
        CHECK(clEnqueueNDRangeKernel(s.queue, kernels[i], 1, NULL, &width, NULL, 0, NULL, NULL));
        CHECK(clEnqueueReadBuffer(s.queue, out, CL_TRUE, 0, sizeof results[i], results[i], 0, NULL, NULL));
        if (!strcmp(mode, "save"))
            save(programs[i], i);
    }
    double took = now_ns() - start;

    for (int i = 0; i < count; i++) {
        check(results[i], i);
        CHECK(clReleaseKernel(kernels[i]));
        CHECK(clReleaseProgram(programs[i]));
    }
    char name[256];
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, sizeof name, name, NULL));
    printf("milliseconds %f\ndevice %s\n", took / 1e6, name);
    CHECK(clReleaseMemObject(out));
    close_session(s);
    return 0;
}
