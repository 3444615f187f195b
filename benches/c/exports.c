/* Times every export on the do-nothing driver, and prints "function nanoseconds" for each.
 *
 *   exports LIST BATCHES
 *
 * Each line of LIST is a function's name and a word for each argument: a number, `memory`, `output` for a handle, a kind
 * of object, or `&` and a kind for a list of one. Every OpenCL parameter is an integer or a pointer, so one call with
 * the most parameters suits all functions.
 */
#include "client.h"
#include "clock.h"
#include <dlfcn.h>
#include <stdint.h>

enum { CALLS = 200, MOST_PARAMETERS = 20 };

typedef intptr_t word;
#define FIVE(list, at) list[at], list[at + 1], list[at + 2], list[at + 3], list[at + 4]
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word, word, word);

static const char *const kinds[] = {"platform", "device", "context", "queue", "mem", "program", "kernel", "event", "sampler"};
static word objects[sizeof kinds / sizeof *kinds], memory[512], output[2];

/* The driver reuses its addresses, so no object outlives a batch. */
static void make_objects(void)
{
    session s = open_platform(0);
    const char *source = "kernel void step() {}";
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    void *made[] = {s.platform, s.device, s.context, s.queue, CREATE(clCreateBuffer, s.context, 0, 64, NULL), program,
                    CREATE(clCreateKernel, program, "step"), CREATE(clCreateUserEvent, s.context),
                    CREATE(clCreateSampler, s.context, 0, 0, 0)};
    memcpy(objects, made, sizeof objects);
    memset(memory, 0, sizeof memory);
}

static word argument(const char *text)
{
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
        if (!strcmp(text + (*text == '&'), kinds[kind]))
            return *text == '&' ? (word)&objects[kind] : objects[kind];
    return !strcmp(text, "memory") ? (word)memory : !strcmp(text, "output") ? (word)output : atol(text);
}

static void repeat(const char *name, const word *a)
{
    any_function *function = dlsym(RTLD_DEFAULT, name);
    for (int call = 0; function && call < CALLS; call++)
        function(FIVE(a, 0), FIVE(a, 5), FIVE(a, 10), FIVE(a, 15));
}

static double batch_ns(const char *name, const char *words)
{
    word arguments[MOST_PARAMETERS] = {0};
    char text[64], retain[128];
    make_objects();
    for (int index = 0, length; sscanf(words, "%63s%n", text, &length) == 1; words += length)
        arguments[index++] = argument(text);
    if (sscanf(name, "clRelease%63s", text) == 1) {
        sprintf(retain, "clRetain%s", text);
        repeat(retain, arguments);
    }
    double start = now_ns();
    repeat(name, arguments);
    return now_ns() - start;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    FILE *list = fopen(argv[1], "r");
    char line[1024], name[128];
    for (int length; fgets(line, sizeof line, list) && sscanf(line, "%127s%n", name, &length) == 1;) {
        double best = 1e18;
        for (int batch = atoi(argv[2]); batch > 0; batch--) {
            double took = batch_ns(name, line + length);
            best = took < best ? took : best;
        }
        printf("%s %f\n", name, best / CALLS);
    }
    return 0;
}
