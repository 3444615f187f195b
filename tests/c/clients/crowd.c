/* Two processes with 16 threads each call clFinish 500 times a thread. */
#include "client.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 16, CALLS = 500 };

static void *work(void *queue)
{
    for (int call = 0; call < CALLS; call++)
        CHECK(clFinish(queue));
    return NULL;
}

int main(void)
{
    pid_t child = fork();
    session s = open_platform(0);
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++)
        REQUIRE(pthread_create(&threads[t], NULL, work, s.queue) == 0);
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    int status = 0;
    REQUIRE(child == 0 || (wait(&status) == child && status == 0));
    return 0;
}
