/* Says that it is ready, then prints the first signal that it gets (-1 after a minute) and exits with 7. */
#include <signal.h>
#include <stdio.h>

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    puts("ready");
    fflush(stdout);
    printf("signal %d\n", sigtimedwait(&all, NULL, &(struct timespec){60}));
    return 7;
}
