/* Calls clFinish 1000 times on each of 8 threads, and once more from main. Its argument may be:
 *
 *   killed   then ends the process at once
 *   parent   first runs a child that does the same
 */
#include "client.h"
#include <process.h>
#include <windows.h>

enum { THREADS = 8, CALLS = 1000 };

static DWORD WINAPI work(void *queue)
{
    for (int call = 0; call < CALLS; call++)
        CHECK(clFinish(queue));
    return 0;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "parent"))
        REQUIRE(_spawnl(_P_WAIT, argv[0], "child", NULL) == 0);
    session s = open_platform(0);
    HANDLE threads[THREADS];
    for (int t = 0; t < THREADS; t++)
        threads[t] = CreateThread(NULL, 0, work, s.queue, 0, NULL);
    REQUIRE(WaitForMultipleObjects(THREADS, threads, TRUE, INFINITE) == WAIT_OBJECT_0);
    CHECK(clFinish(s.queue));
    if (!strcmp(mode, "killed"))
        TerminateProcess(GetCurrentProcess(), 0);
    return 0;
}
