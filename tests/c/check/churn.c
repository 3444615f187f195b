/* Creates and releases objects on a driver that never uses an address again, and prints how many kB the process grew
 * by after the first fifth.
 *
 *   churn THREADS OBJECTS KEPT     KEPT buffers stay alive throughout
 */
#include "client.h"
#include <pthread.h>
#include <sys/resource.h>

static session s;
static long rounds;

static void *churn(void *unused)
{
    for (long round = 0; round < rounds; round++) {
        cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, 64, NULL);
        cl_event event;
        CHECK(clEnqueueUnmapMemObject(s.queue, buffer, NULL, 0, NULL, &event));
        CHECK(clReleaseMemObject(buffer));
        CHECK(clReleaseEvent(event));
    }
    return NULL;
}

static long peak_after(int threads, long objects)
{
    pthread_t running[threads];
    rounds = objects / 2 / threads;
    for (int t = 0; t < threads; t++)
        REQUIRE(pthread_create(&running[t], NULL, churn, NULL) == 0);
    for (int t = 0; t < threads; t++)
        pthread_join(running[t], NULL);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    long threads = atol(argv[1]), objects = atol(argv[2]), count = atol(argv[3]);
    s = open_platform(0);
    CHECK(clReleaseContext(s.context));
    cl_mem *kept = calloc(count, sizeof *kept);
    for (long i = 0; i < count; i++)
        kept[i] = CREATE(clCreateBuffer, s.context, 0, 64, NULL);

    long early = peak_after(threads, objects / 5);
    printf("%ld", peak_after(threads, objects - objects / 5) - early);

    /* The counts are still exact: the context lives just as long as its last object. */
    for (long i = 0; i < count; i++)
        CHECK(clReleaseMemObject(kept[i]));
    CHECK(clRetainContext(s.context));
    close_session(s);
    EXPECT(CL_INVALID_CONTEXT, clRetainContext(s.context));
    return 0;
}
