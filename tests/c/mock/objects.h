/* The mock driver's objects, and what it does on entry to every function. */
#pragma once

#include "config.h"
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wformat-zero-length"

/* The driver's answer to a null handle. No loader gives this code, so it shows that the call arrived. */
enum { MOCK_NULL_HANDLE = -7001 };
enum { DEVICE_COUNT = sizeof MOCK_DEVICES - 1 };

typedef struct object {
    void **dispatch;
    void *dispatch_data;
    struct object *platform;
    struct object *device; /* of a context: its first */
    cl_uint device_count;
    cl_device_type type;
    cl_bitfield flags; /* of a queue */
    int references;
    char name[256];
} object;

static object platforms[MOCK_PLATFORMS + 1];
static object devices[MOCK_PLATFORMS + 1][DEVICE_COUNT + 1];
static int logging;

/* Where `word` ends in a list separated by blanks, if `after` follows it there. */
static const char *find_word(const char *list, const char *word, char after)
{
    for (const char *at = list; (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && at[strlen(word)] == after)
            return at + strlen(word);
    return NULL;
}

__attribute__((format(printf, 3, 4))) static void note(const object *self, const char *what, const char *format, ...)
{
    if (!logging)
        return;
    char detail[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    printf("[%s] %s%s%s\n", self ? self->platform->name : MOCK_NAME, what, *detail ? " " : "", detail);
    fflush(stdout);
}

#ifdef MOCK_BARE

#define ENTER(self, ...) (0 ? (note(NULL, "", __VA_ARGS__), 0) : CL_SUCCESS)

/* Creating takes the same few instructions each time. Only the first two words of an object are set. */
static inline void *start_object(void *place) { return memcpy(place, platforms, 2 * sizeof(void *)); }

static inline void *create(const void *parent)
{
    static object pool[1024];
    static unsigned count;
    return start_object(&pool[count++ % 1024]);
}

static inline void *create_buffer(void)
{
    static void *pool[1 << 20][10];
    static unsigned count;
    return start_object(pool[count++ % (1 << 20)]);
}

/* A queue has one event, so threads share nothing. */
static inline void *create_event(const void *queue) { return start_object(((object *)queue)->name + 128); }

static inline void retain(void *handle) {}
static inline void release(void *handle) {}

#else

static cl_int fault(const void *self, const char *function)
{
    if (!self)
        return MOCK_NULL_HANDLE;
    const char *rule = find_word(MOCK_FAULTS, function, '=');
    if (!rule)
        return CL_SUCCESS;
    if (!strncmp(rule, "=crash", 6))
        raise(SIGSEGV);
    if (!strncmp(rule, "=slow", 5))
        usleep(200 * 1000);
    while (!strncmp(rule, "=hang", 5))
        sleep(1);
    return atoi(rule + 1);
}

/* Logs the call with printf-style details, and gives the error that it is to fail with. */
#define ENTER(self, ...) (note((object *)(self), __func__, __VA_ARGS__), fault(self, __func__))

static void *create(const void *parent)
{
    object *made = malloc(sizeof *made);
    const object *platform = ((const object *)parent)->platform;
    *made = (object){platform->dispatch, platform->dispatch_data, platform->platform, .references = 1};
    return made;
}

static void retain(void *handle) { __atomic_add_fetch(&((object *)handle)->references, 1, __ATOMIC_RELAXED); }

static void release(void *handle)
{
    if (__atomic_sub_fetch(&((object *)handle)->references, 1, __ATOMIC_ACQ_REL) == 0)
        free(handle);
}

#define create_event create

#endif

static inline void *created(cl_int status, const void *parent, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = status;
    return status == CL_SUCCESS ? create(parent) : NULL;
}

static inline cl_int enqueued(cl_int status, const void *queue, cl_event *event)
{
    if (status == CL_SUCCESS && event)
        *event = create_event(queue);
    return status;
}

/* The tail of every clGet*Info function. */
#define QUERY_PARAMETERS size_t size, void *value, size_t *size_ret
#define ANSWER(type, result) answer(&(type){result}, sizeof(type), size, value, size_ret)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, size, value, size_ret)

static cl_int answer(const void *result, size_t result_size, QUERY_PARAMETERS)
{
    if (value && size < result_size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, result, result_size);
    if (size_ret)
        *size_ret = result_size;
    return CL_SUCCESS;
}
