/* Checks that OpenCL.dll is a good guest: loading it does nothing, settings are read at the first call, the last error
 * is kept, threads may come and go, and the DLL stays once it is in use. Its argument is the driver.
 */
#include "client.h"
#include <errno.h>
#include <windows.h>

#define FUNCTION(name) ((__typeof__(name) *)(void *)GetProcAddress(library, #name))

enum { MARK = 4321, THREADS = 8 };
static HMODULE library;
static __typeof__(clGetPlatformIDs) *get_platforms;

static DWORD WINAPI call(void *unused)
{
    cl_platform_id platform;
    SetLastError(errno = MARK);
    CHECK(get_platforms(1, &platform, NULL));
    REQUIRE(GetLastError() == MARK && errno == MARK);
    return 0;
}

/* Holds whatever it was using when the system kills it at exit. */
static DWORD WINAPI call_for_ever(void *unused)
{
    for (;;)
        call(NULL);
}

int main(int argc, char **argv)
{
    SetEnvironmentVariableA("CLSHIM_DRIVER", argv[1]);
    SetEnvironmentVariableA("CLSHIM_OUTPUT", "too early.txt");
    SetEnvironmentVariableA("CLSHIM_LOG", "debug");
    REQUIRE((library = LoadLibraryA("OpenCL.dll")) && FreeLibrary(library));
    REQUIRE(!GetModuleHandleA("OpenCL.dll"));
    REQUIRE((library = LoadLibraryA("OpenCL.dll")) != NULL);
    REQUIRE(!GetModuleHandleA(argv[1]) && GetFileAttributesA("too early.txt") == INVALID_FILE_ATTRIBUTES);

    SetEnvironmentVariableA("CLSHIM_LOG", NULL);
    SetEnvironmentVariableA("CLSHIM_OUTPUT", "trace.txt");
    SetEnvironmentVariableA("clshim_trace", "on");
    get_platforms = FUNCTION(clGetPlatformIDs);
    HANDLE threads[THREADS];
    for (int t = 0; t < THREADS; t++)
        threads[t] = CreateThread(NULL, 0, call, NULL, 0, NULL);
    REQUIRE(WaitForMultipleObjects(THREADS, threads, TRUE, INFINITE) == WAIT_OBJECT_0);
    call(NULL);

    REQUIRE(FreeLibrary(library) && GetModuleHandleA("OpenCL.dll") == library);
    call(NULL);
    CreateThread(NULL, 0, call_for_ever, NULL, 0, NULL);
    Sleep(20);
    return 0;
}
