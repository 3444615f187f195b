/* odd_hosts SCENE: does a little of everything, from a place or in a state that libraries tend to get wrong. */
#include "client.h"
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

static const char *const source = "kernel void mark(global int *cell) { *cell = 7; }";
static const size_t one = 1;

/* Gives each feature something to do, a failure included. */
static void *work(void *unused)
{
    session s = open_platform(0);
    cl_kernel kernel = build_kernel(s, source, "mark");
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, sizeof(int), NULL);
    cl_event launch;
    int cell;
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueNDRangeKernel(s.queue, kernel, 1, NULL, &one, NULL, 0, NULL, &launch));
    CHECK(clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 0, sizeof cell, &cell, 1, &launch, NULL));
    EXPECT(CL_INVALID_VALUE, clGetDeviceInfo(s.device, CL_DEVICE_NAME, 1, &cell, NULL));
    CHECK(clReleaseEvent(launch));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    close_session(s);
    return NULL;
}

static void on_threads(int count, size_t stack)
{
    pthread_t threads[count];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, stack) == 0);
    for (int t = 0; t < count; t++)
        REQUIRE(pthread_create(&threads[t], &attributes, work, NULL) == 0);
    for (int t = 0; t < count; t++)
        pthread_join(threads[t], NULL);
}

static void plain(void) { work(NULL); }
static void race(void) { on_threads(64, 1 << 20); }
static void small_stack(void) { on_threads(1, 64 << 10); }
static void at_exit(void) { atexit(plain); }

static void constructor(void) {}
__attribute__((constructor(101))) static void before_main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "constructor"))
        work(NULL);
}

/* As a daemon does. Then a file of its own gets every low number, stderr's too, and must stay empty. */
static void own_descriptors(void)
{
    work(NULL);
    for (int descriptor = 0; descriptor < 4096; descriptor++)
        close(descriptor);
    for (int descriptor = 0; descriptor < 1000; descriptor++)
        REQUIRE(open("own", O_WRONLY | O_CREAT | O_APPEND, 0600) == descriptor);
    for (int round = 0; round < 300; round++)
        work(NULL);
    REQUIRE(lseek(0, 0, SEEK_END) == 0);
}

static void closed_stderr(void)
{
    close(STDERR_FILENO);
    work(NULL);
    REQUIRE(fcntl(STDERR_FILENO, F_GETFD) < 0);
}

static void broken_pipe(void)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[0]) == 0);
    work(NULL);
}

static session shared;
static int callbacks_done;

static void count_callback(void) { __atomic_add_fetch(&callbacks_done, 1, __ATOMIC_RELEASE); }

static void CL_CALLBACK on_destruction(cl_mem memory, void *unused)
{
    cl_uint count;
    CHECK(clGetContextInfo(shared.context, CL_CONTEXT_NUM_DEVICES, sizeof count, &count, NULL));
    count_callback();
}

static void CL_CALLBACK on_completion(cl_event event, cl_int status, void *buffer)
{
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    CHECK(clReleaseMemObject(buffer));
    count_callback();
}

static void CL_CALLBACK on_build(cl_program program, void *unused)
{
    cl_uint count;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL));
    count_callback();
}

static void callbacks(void)
{
    shared = open_platform(0);
    cl_program program = CREATE(clCreateProgramWithSource, shared.context, 1, (const char **)&source, NULL);
    CHECK(clBuildProgram(program, 0, NULL, NULL, on_build, NULL));
    cl_mem buffer = CREATE(clCreateBuffer, shared.context, 0, 4, NULL);
    cl_event gate = CREATE(clCreateUserEvent, shared.context), fill;
    CHECK(clSetMemObjectDestructorCallback(buffer, on_destruction, NULL));
    CHECK(clEnqueueFillBuffer(shared.queue, buffer, "", 1, 0, 4, 1, &gate, &fill));
    CHECK(clSetEventCallback(fill, CL_COMPLETE, on_completion, buffer));
    CHECK(clReleaseEvent(fill));
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clFinish(shared.queue));
    while (__atomic_load_n(&callbacks_done, __ATOMIC_ACQUIRE) < 3)
        usleep(1000);
    CHECK(clReleaseEvent(gate));
    CHECK(clReleaseProgram(program));
    close_session(shared);
}

static int has_released;

static void *release_until_cancelled(void *kernel)
{
    const char *other = "kernel void other(void) {}";
    pthread_cancel(pthread_self());
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(CREATE(clCreateProgramWithSource, shared.context, 1, &other, NULL)));
    has_released = 1;
    pthread_testcancel();
    return NULL;
}

/* The driver has no point in these calls at which a thread can be cancelled, so the shim must add none. */
static void cancelled(void)
{
    pthread_t thread;
    void *result;
    shared = open_platform(0);
    cl_kernel kernel = build_kernel(shared, source, "answer");
    REQUIRE(pthread_create(&thread, NULL, release_until_cancelled, kernel) == 0);
    REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && has_released);
    close_session(shared);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
#define SCENE(name) if (!strcmp(argv[1], #name)) return name(), 0
    SCENE(plain);
    SCENE(race);
    SCENE(small_stack);
    SCENE(at_exit);
    SCENE(constructor);
    SCENE(own_descriptors);
    SCENE(closed_stderr);
    SCENE(broken_pipe);
    SCENE(callbacks);
    SCENE(cancelled);
    return 2;
}
