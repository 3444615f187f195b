/* Preloaded, this gives a process a machine of the test's making, so that probing can be tested without root:
 * /etc/OpenCL is the folder MOCK_MACHINE, and no installed library can be opened. With MOCK_PRIVILEGED set, the
 * process also appears to be set-uid.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define MOVED(path) moved(path, (char[PATH_MAX]){0})

static int starts_with(const char *path, const char *start) { return path && !strncmp(path, start, strlen(start)); }

static const char *moved(const char *path, char buffer[PATH_MAX])
{
    if (!starts_with(path, "/etc/OpenCL"))
        return path;
    snprintf(buffer, PATH_MAX, "%s%s", getenv("MOCK_MACHINE"), path + strlen("/etc/OpenCL"));
    return buffer;
}

DIR *opendir(const char *path) { return NEXT(opendir)(MOVED(path)); }

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return NEXT(open64)(MOVED(path), flags, mode);
}

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *result)
{
    return NEXT(statx)(folder, MOVED(path), flags, mask, result);
}

unsigned long getauxval(unsigned long type)
{
    return type == AT_SECURE && getenv("MOCK_PRIVILEGED") ? 1 : NEXT(getauxval)(type);
}

void *dlopen(const char *path, int flags)
{
    int is_installed = starts_with(path, "/usr/") || starts_with(path, "/lib") || starts_with(path, "/opt/");
    int is_for_the_cache = path && !strchr(path, '/') && access(path, F_OK) != 0;
    int is_hidden = is_for_the_cache || (is_installed && !starts_with(path, getenv("MOCK_BUILD")));
    return NEXT(dlopen)(is_hidden ? "/not-on-this-machine.so" : path, flags);
}
