/* Times single calls on the do-nothing driver, and prints "function nanoseconds" for each.
 *
 *   calls THREADS BATCH_MS         every call below; each thread has its own queue, kernel and buffer
 *   calls THREADS BATCH_MS LINE    a bare write of that line to the end of a file
 *
 * With LIVE_OBJECTS set, it creates that many more buffers, half before each thread's objects and half after, and times
 * the calls that look objects up.
 *
 * A figure is from the quickest of several batches, in which the slowest thread counts.
 */
#include "client.h"
#include "clock.h"
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

enum { BATCHES = 5, MAX_THREADS = 64 };

typedef struct {
    session session;
    cl_kernel kernel;
    cl_mem buffer;
    cl_event event;
    char data[256];
    double took;
    pthread_t thread;
} __attribute__((aligned(128))) worker;

static const size_t global_size = 1024, local_size = 64;
static const char *line;
static size_t line_length;
static int file;

#define LOOP(name, calls)                                                                                              \
    __attribute__((aligned(64))) static void name(worker *w, long count)                                               \
    {                                                                                                                  \
        cl_command_queue queue __attribute__((unused)) = w->session.queue;                                             \
        for (long i = 0; i < count; i++) {                                                                             \
            calls;                                                                                                     \
        }                                                                                                              \
    }

LOOP(set_argument, CHECK(clSetKernelArg(w->kernel, 0, sizeof w->buffer, &w->buffer)))
LOOP(launch, CHECK(clEnqueueNDRangeKernel(queue, w->kernel, 1, NULL, &global_size, &local_size, 0, NULL, NULL)))
LOOP(transfer, CHECK(clEnqueueWriteBuffer(queue, w->buffer, CL_FALSE, 0, sizeof w->data, w->data, 0, NULL, NULL)))
LOOP(query, CHECK(clGetDeviceInfo(w->session.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), w->data, NULL)))
LOOP(finish, CHECK(clFinish(queue)))
LOOP(launch_after, CHECK(clEnqueueNDRangeKernel(queue, w->kernel, 1, NULL, &global_size, NULL, 1, &w->event, NULL)))
LOOP(launch_with_event, cl_event event;
     CHECK(clEnqueueNDRangeKernel(queue, w->kernel, 1, NULL, &global_size, NULL, 0, NULL, &event));
     CHECK(clReleaseEvent(event)))
LOOP(bare_write, REQUIRE(write(file, line, line_length) > 0))

static const struct subject {
    const char *name;
    void (*loop)(worker *, long);
} subjects[] = {
    {"clSetKernelArg", set_argument},
    {"clEnqueueNDRangeKernel", launch},
    {"clEnqueueWriteBuffer", transfer},
    {"clGetDeviceInfo", query},
    {"clFinish", finish},
    {NULL},
}, object_subjects[] = {
    {"clSetKernelArg", set_argument},
    {"clEnqueueNDRangeKernel", launch},
    {"clEnqueueWriteBuffer", transfer},
    {"launch+wait_list", launch_after},
    {"launch+event+release", launch_with_event},
    {NULL},
};

static worker workers[MAX_THREADS];
static int threads;
static pthread_barrier_t barrier;
static struct {
    const struct subject *subject;
    long count;
} job;

static void do_job(worker *w)
{
    double start = now_ns();
    job.subject->loop(w, job.count);
    w->took = now_ns() - start;
    pthread_barrier_wait(&barrier);
}

static void *work(void *w)
{
    for (;;) {
        pthread_barrier_wait(&barrier);
        do_job(w);
    }
    return NULL;
}

static double batch_ns(const struct subject *subject, long count)
{
    job.subject = subject;
    job.count = count;
    pthread_barrier_wait(&barrier);
    do_job(workers);
    double slowest = 0;
    for (int t = 0; t < threads; t++)
        if (workers[t].took > slowest)
            slowest = workers[t].took;
    return slowest;
}

static void measure(const struct subject *subject, double batch_ms)
{
    long count = 256;
    /* Twice, so that one interruption doesn't pass for a full batch. */
    while (batch_ns(subject, count) < batch_ms * 5e5 || batch_ns(subject, count) < batch_ms * 5e5)
        count *= 2;
    double best = batch_ns(subject, count);
    for (int batch = 1; batch < BATCHES; batch++) {
        double took = batch_ns(subject, count);
        if (took < best)
            best = took;
    }
    printf("%s %f\n", subject->name, best / count);
}

static void create_buffers(long count)
{
    cl_context context = count ? open_platform(0).context : NULL;
    while (count--)
        CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE, 64, NULL);
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 3);
    threads = atoi(argv[1]);
    REQUIRE(threads > 0 && threads <= MAX_THREADS);
    const char *live_objects = getenv("LIVE_OBJECTS");
    const long half = live_objects ? atol(live_objects) / 2 : 0;
    create_buffers(half);
    pthread_barrier_init(&barrier, NULL, threads);
    for (worker *w = workers; w < workers + threads; w++) {
        w->session = open_platform(0);
        w->kernel = build_kernel(w->session, "kernel void step(global int *data) {}", "step");
        w->buffer = CREATE(clCreateBuffer, w->session.context, CL_MEM_READ_WRITE, sizeof w->data, NULL);
        CHECK(clSetKernelArg(w->kernel, 0, sizeof w->buffer, &w->buffer));
        w->event = CREATE(clCreateUserEvent, w->session.context);
        REQUIRE(w == workers || pthread_create(&w->thread, NULL, work, w) == 0);
    }
    create_buffers(half);

    if (argc > 3) {
        line = argv[3];
        line_length = strlen(line);
        file = open("bare.txt", O_WRONLY | O_CREAT | O_APPEND, 0600);
        measure(&(struct subject){"write", bare_write}, atof(argv[2]));
        return 0;
    }
    for (const struct subject *subject = live_objects ? object_subjects : subjects; subject->name; subject++)
        measure(subject, atof(argv[2]));
    return 0;
}
