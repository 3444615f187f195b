/* Forks while the shim, on another thread, holds the dynamic linker's list of modules. The child's first call of a
 * function needs that list too. */
#define _GNU_SOURCE
#include "client.h"
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int visitor(struct dl_phdr_info *, size_t, void *);
static session s;
static _Thread_local int is_slow;
static atomic_int is_searching;

static int linger(struct dl_phdr_info *info, size_t size, void *data)
{
    is_searching = 1;
    usleep(200000);
    return 1;
}

int dl_iterate_phdr(visitor *visit, void *data)
{
    int (*real)(visitor *, void *) = dlsym(RTLD_NEXT, "dl_iterate_phdr");
    if (is_slow && !is_searching)
        real(linger, NULL);
    return real(visit, data);
}

static void *flush(void *unused)
{
    is_slow = 1;
    CHECK(clFlush(s.queue));
    return NULL;
}

int main(void)
{
    pthread_t thread;
    int status;
    s = open_platform(0);
    REQUIRE(pthread_create(&thread, NULL, flush, NULL) == 0);
    while (!is_searching)
        usleep(1000);
    if (fork() == 0) {
        alarm(10);
        _exit(clFinish(s.queue));
    }
    REQUIRE(wait(&status) > 0 && status == 0);
    return pthread_join(thread, NULL);
}
