/* Correct programs that use OpenCL in their callbacks, or wait for one. The argument picks a scene. */
#include "client.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static const char *source = "kernel void one(global int *out) { *out = 1; }";
static session s;
static cl_kernel kernel;
static cl_mem buffer;
static atomic_int has_begun, has_ended, is_destroyed;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void await(atomic_int *flag)
{
    while (!*flag)
        usleep(1000);
}

static void release_objects(void)
{
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseMemObject(buffer));
}

static void CL_CALLBACK releases_objects(cl_event event, cl_int status, void *data)
{
    release_objects();
    has_ended = 1;
}

static void CL_CALLBACK releases_all(cl_event event, cl_int status, void *data)
{
    release_objects();
    close_session(s);
    has_ended = 1;
}

static void CL_CALLBACK takes_mutex(cl_event event, cl_int status, void *data)
{
    has_begun = 1;
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    has_ended = 1;
}

static void CL_CALLBACK context_is_gone(cl_context context, void *data) { is_destroyed = 1; }

static void CL_CALLBACK releases_program(cl_program program, void *data)
{
    CHECK(clReleaseKernel(CREATE(clCreateKernel, program, "one")));
    CHECK(clReleaseProgram(program));
    has_ended = 1;
}

/* Gives the user event that holds the launch back. */
static cl_event launch(void(CL_CALLBACK *callback)(cl_event, cl_int, void *))
{
    cl_event gate = CREATE(clCreateUserEvent, s.context), event;
    kernel = build_kernel(s, source, "one");
    buffer = CREATE(clCreateBuffer, s.context, 0, 4, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueTask(s.queue, kernel, 1, &gate, &event));
    if (callback)
        CHECK(clSetEventCallback(event, CL_COMPLETE, callback, NULL));
    CHECK(clReleaseEvent(event));
    CHECK(clFlush(s.queue));
    return gate;
}

static void open_gate(cl_event gate)
{
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(clReleaseEvent(gate));
}

int main(int argc, char **argv)
{
#define SCENE(name) if (!strcmp(argv[1], name))
    s = open_platform(0);
    SCENE("releases") {
        open_gate(launch(releases_objects));
        await(&has_ended);
    }
    SCENE("releases_all") {
        open_gate(launch(releases_all));
        await(&has_ended);
        /* The driver's thread is still at work. */
        usleep(100000);
        return 0;
    }
    /* rusticl holds an event's lock while it calls back. */
    SCENE("mutex") {
        pthread_mutex_lock(&mutex);
        open_gate(launch(takes_mutex));
        await(&has_begun);
        release_objects();
        pthread_mutex_unlock(&mutex);
        await(&has_ended);
    }
    SCENE("context") {
        CHECK(clSetContextDestructorCallback(s.context, context_is_gone, NULL));
        cl_event gate = launch(NULL);
        release_objects();
        close_session(s);
        open_gate(gate);
        await(&is_destroyed);
        usleep(100000);
        return 0;
    }
    SCENE("link") {
        cl_program object = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
        CHECK(clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
        for (int i = 0; i < 3; i++) {
            /* The linked program may get this one's address. */
            CHECK(clReleaseProgram(CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL)));
            has_ended = 0;
            CREATE(clLinkProgram, s.context, 0, NULL, NULL, 1, &object, releases_program, NULL);
            await(&has_ended);
        }
        CHECK(clReleaseProgram(object));
    }
    CHECK(clFinish(s.queue));
    close_session(s);
}
