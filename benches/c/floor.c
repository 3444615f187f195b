/* The least that recording a call can cost: two readings of the cycle counter, and 40 bytes stored in a file that is
 * mapped 1 MiB at a time, page faults included. Prints "floor nanoseconds", from the quickest of several batches.
 *
 *   floor MEBIBYTES_PER_BATCH
 */
#include "client.h"
#include "clock.h"
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>

enum { BATCHES = 5, WINDOW = 1 << 20, WORDS = 5, PER_WINDOW = WINDOW / (WORDS * 8) };

static uint64_t ticks(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
#endif
}

static void fill_window(int file, off_t offset)
{
    REQUIRE(posix_fallocate(file, offset, WINDOW) == 0);
    volatile uint64_t *window = mmap(NULL, WINDOW, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    REQUIRE(window != MAP_FAILED);
    for (volatile uint64_t *record = window; record < window + PER_WINDOW * WORDS; record += WORDS) {
        record[0] = ticks();
        record[1] = record[2] = record[3] = offset;
        record[4] = ticks();
    }
    munmap((void *)window, WINDOW);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    int windows = atoi(argv[1]), file = open("floor.bin", O_RDWR | O_CREAT, 0600);
    double best = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        double start = now_ns();
        for (int window = 0; window < windows; window++)
            fill_window(file, (off_t)(batch * windows + window) * WINDOW);
        double took = now_ns() - start;
        if (batch == 0 || took < best)
            best = took;
    }
    printf("floor %f\n", best / windows / PER_WINDOW);
    return 0;
}
