/* A CLML graph, built and run as Apache TVM does it: convolution, activation and pooling.
 *
 *   cc -Iinclude examples/clml.c -Ltarget/release -lOpenCL -o clml
 *
 * It calls plain symbols, so one binary suits every interface version, and it links with no Qualcomm library.
 * Exits with 2 if no device has CLML, and with 1 if a call fails.
 *
 * The operators' descriptors are placeholders, since only Qualcomm's SDK has their layout. They will do for the
 * project's mock Adreno. For a phone, fill in the SDK's structures instead.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <clshim/qcom.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 32, CHANNELS = 3, FILTERS = 8, REPLAYS = 2, MAX_PLATFORMS = 8, NEWEST_KNOWN_MAJOR = 4 };
enum { INPUT, WEIGHT, BIAS, CONVOLVED, ACTIVATED, OUTPUT, TENSORS };
enum { CONVOLUTION, ACTIVATION, POOLING, OPERATORS };

static const cl_uint convolution_descriptor[64], activation_descriptor[64], pooling_descriptor[64];

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_ml_tensor_qcom unused;
    clshim_ml_tensor_memory tensors[TENSORS];
    cl_ml_op_qcom operators[OPERATORS];
    cl_ml_tensor_mem_desc_set_qcom memory;
    cl_ml_tuningcache_qcom tuning;
} graph;

#define CHECK(status) check(status, __LINE__)

static void check(cl_int status, int line)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "clml: OpenCL error %d at line %d\n", status, line);
        exit(1);
    }
}

static void give_up(const char *reason)
{
    fprintf(stderr, "clml: %s\n", reason);
    exit(2);
}

static int has_clml(cl_device_id device)
{
    size_t size = 0;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, NULL, &size));
    char *extensions = malloc(size);
    CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, size, extensions, NULL));
    int has_it = strstr(extensions, "cl_qcom_ml_ops") != NULL;
    free(extensions);
    return has_it;
}

static cl_device_id find_device(void)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id device;
    cl_uint count = 0;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS && has_clml(device))
            return device;
    give_up("no device has cl_qcom_ml_ops");
    return NULL;
}

/* The plain symbols then call this version. Without this step, they would call the newest that clshim knows. */
static void negotiate(void)
{
    cl_uint count = 0;
    if (clQueryMLInterfaceVersionsQCOM(NULL, NULL, 0, &count) != CL_SUCCESS || count == 0)
        give_up("the driver offers no CLML version");
    cl_int *majors = calloc(count, sizeof *majors), *minors = calloc(count, sizeof *minors);
    CHECK(clQueryMLInterfaceVersionsQCOM(majors, minors, count, NULL));
    cl_int major = majors[count - 1], minor = minors[count - 1];
    free(majors);
    free(minors);
    if (major > NEWEST_KNOWN_MAJOR)
        major = NEWEST_KNOWN_MAJOR, minor = 0;

    void *table = NULL;
    clGetMLInterfaceQCOM(&table, major, minor);
    if (!table)
        give_up("the driver gave no CLML interface");
    printf("CLML %d.%d\n", major, minor);
}

/* Versions before 4.0 take no usage. There, clshim calls clCreateMLTensorQCOM. */
static cl_ml_tensor_qcom add_tensor(graph *g, int index, cl_uint usage, cl_uint n, cl_uint c, cl_uint side)
{
    clshim_ml_tensor_desc descriptor = {CL_FLOAT, CLSHIM_ML_LAYOUT_OPTIMAL, n, c, side, side, .rank = CLSHIM_ML_RANK_4D};
    CHECK(clCreateMLTensorWithUsageQCOM(g->context, NULL, &descriptor, usage, &g->tensors[index].tensor));
    return g->tensors[index].tensor;
}

static void build(graph *g)
{
    clshim_ml_tensor_desc placeholder = {.rank = CLSHIM_ML_RANK_UNUSED};
    CHECK(clCreateMLTensorWithUsageQCOM(g->context, NULL, &placeholder, CLSHIM_ML_USAGE_UNUSED, &g->unused));
    cl_ml_tensor_qcom input = add_tensor(g, INPUT, CLSHIM_ML_USAGE_CNN, 1, CHANNELS, SIDE);
    cl_ml_tensor_qcom weight = add_tensor(g, WEIGHT, CLSHIM_ML_USAGE_PARAMETER, FILTERS, CHANNELS, 3);
    cl_ml_tensor_qcom bias = add_tensor(g, BIAS, CLSHIM_ML_USAGE_PARAMETER, 1, FILTERS, 1);
    cl_ml_tensor_qcom convolved = add_tensor(g, CONVOLVED, CLSHIM_ML_USAGE_CNN, 1, FILTERS, SIDE);
    cl_ml_tensor_qcom activated = add_tensor(g, ACTIVATED, CLSHIM_ML_USAGE_CNN, 1, FILTERS, SIDE);
    cl_ml_tensor_qcom output = add_tensor(g, OUTPUT, CLSHIM_ML_USAGE_CNN, 1, FILTERS, SIDE / 2);

    CHECK(clCreateMLTuningCacheQCOM(&g->tuning));
    CHECK(clCreateMLOpConvolutionForwardQCOM(g->context, NULL, convolution_descriptor, input, weight, bias, convolved,
                                             &g->operators[CONVOLUTION], g->tuning));
    CHECK(clCreateMLOpActivationForwardQCOM(g->context, NULL, activation_descriptor, convolved, g->unused, activated,
                                            &g->operators[ACTIVATION], g->tuning));
    CHECK(clCreateMLOpPoolingForwardQCOM(g->context, NULL, pooling_descriptor, activated, g->unused, output,
                                         &g->operators[POOLING], g->tuning));
}

/* As in TVM, sizes are asked for after the operators exist. */
static void allocate(graph *g)
{
    for (int i = 0; i < TENSORS; i++) {
        cl_uint size;
        cl_int status;
        CHECK(clGetMLTensorMemorySizeQCOM(g->context, g->tensors[i].tensor, &size));
        g->tensors[i].memory = clCreateBuffer(g->context, CL_MEM_READ_WRITE, size, NULL, &status);
        CHECK(status);
    }
    CHECK(clCreateMLTensorMemoryDescriptorSetQCOM(&g->memory));
    CHECK(clUpdateMLTensorMemoryDescriptorSetQCOM(g->memory, TENSORS, g->tensors));
}

/* A runtime would keep the saved cache, and give it to clLoadMLTuningCacheQCOM at its next start. */
static void tune(graph *g)
{
    for (int i = 0; i < OPERATORS; i++)
        CHECK(clTuneMLOpQCOM(g->queue, g->operators[i], g->memory, g->tuning, NULL));
    size_t size = 0;
    CHECK(clSaveMLTuningCacheQCOM(g->tuning, 0, NULL, &size));
    unsigned char *saved = malloc(size);
    CHECK(clSaveMLTuningCacheQCOM(g->tuning, size, saved, &size));
    printf("tuned %d operators into %zu bytes\n", OPERATORS, size);
    free(saved);
}

static void record_and_replay(graph *g)
{
    cl_int status;
    const cl_queue_properties recordable[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_RECORDABLE_QCOM, 0};
    cl_command_queue recorder = clCreateCommandQueueWithProperties(g->context, g->device, recordable, &status);
    CHECK(status);
    cl_recording_qcom recording = clNewRecordingQCOM(recorder, &status);
    CHECK(status);
    for (int i = 0; i < OPERATORS; i++)
        CHECK(clEnqueueMLOpQCOM(recorder, g->operators[i], g->memory, 0, NULL, NULL));
    CHECK(clEndRecordingQCOM(recording));

    /* Large enough for any of the tensors. */
    static float data[FILTERS * SIDE * SIDE];
    for (int i = INPUT; i <= BIAS; i++)
        CHECK(clEnqueueWriteMLTensorDataQCOM(g->queue, data, CLSHIM_ML_LAYOUT_NCHW, g->tensors[i].tensor,
                                             g->tensors[i].memory, 0, NULL, NULL));
    for (int i = 0; i < REPLAYS; i++)
        CHECK(clEnqueueRecordingMLOpQCOM(g->queue, recording, 0, NULL, 0, NULL, 0, NULL, 0, NULL, 0, NULL, 0, NULL, 0,
                                         NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadMLTensorDataQCOM(g->queue, g->tensors[OUTPUT].tensor, g->tensors[OUTPUT].memory, data,
                                        CLSHIM_ML_LAYOUT_NCHW, 0, NULL, NULL));
    CHECK(clFinish(g->queue));
    printf("replayed the graph %d times\n", REPLAYS);

    CHECK(clReleaseRecordingQCOM(recording));
    CHECK(clReleaseCommandQueue(recorder));
}

static void release(graph *g)
{
    for (int i = 0; i < OPERATORS; i++)
        CHECK(clReleaseMLOpQCOM(g->operators[i]));
    for (int i = 0; i < TENSORS; i++) {
        CHECK(clReleaseMLTensorQCOM(g->tensors[i].tensor));
        CHECK(clReleaseMemObject(g->tensors[i].memory));
    }
    CHECK(clReleaseMLTensorQCOM(g->unused));
    CHECK(clReleaseMLTensorMemoryDescriptorSetQCOM(g->memory));
    CHECK(clReleaseMLTuningCacheQCOM(g->tuning));
    CHECK(clReleaseCommandQueue(g->queue));
    CHECK(clReleaseContext(g->context));
}

int main(void)
{
    cl_int status;
    graph g = {.device = find_device()};
    negotiate();
    g.context = clCreateContext(NULL, 1, &g.device, NULL, NULL, &status);
    CHECK(status);
    g.queue = clCreateCommandQueueWithProperties(g.context, g.device, NULL, &status);
    CHECK(status);

    build(&g);
    allocate(&g);
    tune(&g);
    record_and_replay(&g);
    release(&g);
    return 0;
}
