/* The linker's namespaces, as only the platform's own code may use them. */
#pragma once

#include "libc.h"
#include <stdint.h>

enum { ISOLATED = 1, USE_NAMESPACE = 0x200 };

typedef struct {
    uint64_t flags;
    void *reserved_address;
    size_t reserved_size;
    int relro_fd, library_fd;
    int64_t library_fd_offset;
    void *namespace;
} android_dlextinfo;

void *android_dlopen_ext(const char *path, int flags, const android_dlextinfo *info);

static void *needed(void *result)
{
    if (!result) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return result;
}

/* The platform's own functions left libdl.so in Android 10. */
static void *platform_function(const char *name)
{
    void *library = dlopen("libdl_android.so", RTLD_LAZY);
    return needed(dlsym(library ? library : dlopen("libdl.so", RTLD_LAZY), name));
}

static void *vendor_namespace(void)
{
    void *(*exported)(const char *) = platform_function("android_get_exported_namespace");
    return needed(exported("sphal"));
}

static void *open_in(void *namespace, const char *path, int flags)
{
    return android_dlopen_ext(path, flags, &(android_dlextinfo){USE_NAMESPACE, .namespace = namespace});
}
