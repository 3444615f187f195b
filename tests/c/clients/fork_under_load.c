/* Forks 40 children that each make a few calls, while two threads create and release objects. */
#include "client.h"
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static session s;

static void use_buffer(void) { CHECK(clReleaseMemObject(CREATE(clCreateBuffer, s.context, 0, 64, NULL))); }

static void *churn(void *unused)
{
    for (;;)
        use_buffer();
    return NULL;
}

int main(void)
{
    s = open_platform(0);
    pthread_t thread;
    for (int t = 0; t < 2; t++)
        REQUIRE(pthread_create(&thread, NULL, churn, NULL) == 0);
    for (int child = 0; child < 40; child++) {
        if (fork() == 0) {
            alarm(20);
            use_buffer();
            _exit(clFinish(s.queue));
        }
        int status;
        REQUIRE(wait(&status) > 0 && status == 0);
    }
    return 0;
}
