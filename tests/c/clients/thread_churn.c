/* thread_churn ROUNDS WIDTH: in each round, WIDTH threads call clFinish twice and end. Prints the peak memory in kB. */
#include "client.h"
#include <pthread.h>
#include <sys/resource.h>

static pthread_barrier_t all_alive;

static void *work(void *queue)
{
    CHECK(clFinish(queue));
    pthread_barrier_wait(&all_alive);
    CHECK(clFinish(queue));
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    int rounds = atoi(argv[1]), width = atoi(argv[2]);
    session s = open_platform(0);
    pthread_t threads[width];
    pthread_barrier_init(&all_alive, NULL, width);
    while (rounds--) {
        for (int t = 0; t < width; t++)
            REQUIRE(pthread_create(&threads[t], NULL, work, s.queue) == 0);
        for (int t = 0; t < width; t++)
            pthread_join(threads[t], NULL);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld", usage.ru_maxrss);
    return 0;
}
