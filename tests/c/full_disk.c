/* Preloaded, it makes the disk full: no file can grow past DISK_BYTES by a positioned write. */
#define _GNU_SOURCE
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset)
{
    if (offset >= DISK_BYTES)
        return errno = ENOSPC, -1;
    return syscall(SYS_pwrite64, file, bytes, offset + count > DISK_BYTES ? DISK_BYTES - offset : count, offset);
}
