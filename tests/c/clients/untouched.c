/* Checks that OpenCL calls leave errno, signals, threads, the environment and low descriptors as they were. */
#include "client.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum { MARK = 4321, LOW_DESCRIPTORS = 64 };

typedef struct {
    int threads;
    int inherited_descriptors;
    char low_descriptors[LOW_DESCRIPTORS];
    void (*handlers[NSIG])(int);
    sigset_t blocked;
    unsigned long environment;
} state;

static void take(state *now)
{
    DIR *tasks = opendir("/proc/self/task");
    while (readdir(tasks))
        now->threads++;
    closedir(tasks);
    for (int descriptor = 0; descriptor < 4096; descriptor++) {
        int flags = fcntl(descriptor, F_GETFD);
        now->inherited_descriptors += flags == 0;
        if (descriptor < LOW_DESCRIPTORS)
            now->low_descriptors[descriptor] = flags >= 0;
    }
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0)
            now->handlers[number] = action.sa_handler;
    }
    sigprocmask(SIG_BLOCK, NULL, &now->blocked);
    for (char **variable = environ; *variable; variable++)
        for (char *c = *variable; *c; c++)
            now->environment = now->environment * 31 + *c;
}

int main(void)
{
    static state before, after;
    take(&before);
    errno = MARK;
    session s = open_platform(0);
    REQUIRE(errno == MARK);
    CHECK(clFinish(s.queue));
    EXPECT(CL_INVALID_COMMAND_QUEUE, clFlush(NULL));
    REQUIRE(errno == MARK);
    take(&after);
#define SAME(field) REQUIRE(!memcmp(&before.field, &after.field, sizeof before.field))
    SAME(threads);
    SAME(inherited_descriptors);
    SAME(low_descriptors);
    SAME(handlers);
    SAME(blocked);
    SAME(environment);
    return 0;
}
