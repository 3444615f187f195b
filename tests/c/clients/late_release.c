/* Releases six buffers, each from another kind of destructor. One is the plug-in's. */
#include "client.h"
#include <pthread.h>

/* What a C++ thread_local registers its destructor with. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *module);
extern void *__dso_handle;
extern cl_mem plugins_buffer;

static session s;
static cl_mem for_atexit, for_destructor;

static cl_mem buffer(void) { return CREATE(clCreateBuffer, s.context, 0, 64, NULL); }
static void release(void *memory) { CHECK(clReleaseMemObject(memory)); }
static void release_late(void *memory) { release(*(cl_mem *)memory); }
static void at_exit(void) { release(for_atexit); }
__attribute__((destructor)) static void destructor(void) { release(for_destructor); }

static void *thread(void *unused)
{
    /* Registered before this thread's first call, so it runs after whatever that call registers. */
    static cl_mem late;
    __cxa_thread_atexit_impl(release_late, &late, &__dso_handle);
    late = buffer();

    pthread_key_t key;
    pthread_key_create(&key, release);
    pthread_setspecific(key, buffer());
    return NULL;
}

int main(void)
{
    static cl_mem for_main_thread;
    atexit(at_exit);
    __cxa_thread_atexit_impl(release_late, &for_main_thread, &__dso_handle);
    s = open_platform(0);
    for_atexit = buffer();
    for_destructor = buffer();
    for_main_thread = buffer();
    plugins_buffer = buffer();

    pthread_t other;
    REQUIRE(pthread_create(&other, NULL, thread, NULL) == 0);
    return pthread_join(other, NULL);
}
