/* A preloaded stand-in for a disk in trouble. DISK is `read-only`, `full`, or `kill`, which ends the process half-way
 * through writing an entry. Permissions would not stop root, and a real full disk needs a mount.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int entry = -1, writes;

static int is(const char *trouble) { return !strcmp(getenv("DISK"), trouble); }

int open64(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    int is_writing = strstr(path, ".clshim") && (flags & O_ACCMODE) != O_RDONLY;
    if (is_writing && is("read-only"))
        return errno = EROFS, -1;
    int file = syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    entry = is_writing ? file : -1;
    return file;
}

ssize_t write(int file, const void *bytes, size_t length)
{
    if (file == entry && writes++) {
        if (is("kill"))
            raise(SIGKILL);
        return errno = ENOSPC, -1;
    }
    return syscall(SYS_write, file, bytes, file == entry ? length / 2 : length);
}
