/* Makes calls with seeded random arguments, which the layer in refusing.c refuses with each code in turn. */
#include "client.h"
#include <errno.h>
#include <sys/mman.h>

EXPORT cl_int refusal;

static const struct {
    size_t (*call)();
    const char *parameters;
} functions[] = {
#define FUNCTION(name, status_ret, parameters) {(size_t (*)())name, parameters},
#include "wild.h"
};

#define ANY(list) list[rand() % (sizeof list / sizeof *list)]
#define WORD(value) ((size_t)(value))

int main(void)
{
    session s = open_platform(0);
    cl_kernel kernel = build_kernel(s, "kernel void run(global int *a, local int *b, short c) {}", "run");
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &(const char *){"x"}, NULL);
    cl_mem buffer = CREATE(clCreateBuffer, s.context, 0, 64, NULL), gone = CREATE(clCreateBuffer, s.context, 0, 64, NULL);
    cl_mem image = CREATE(clCreateImage2D, s.context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, 4, 4, 0, NULL);
    cl_event event = CREATE(clCreateUserEvent, s.context);
    CHECK(clReleaseMemObject(gone));
    char *pages = mmap(NULL, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *edge = pages + (1 << 16);
    memset(pages, 0xff, 1 << 16);
    REQUIRE(mprotect(edge, 1 << 16, PROT_NONE) == 0);

    size_t arrays[2][16];
    const size_t words[] = {0, 0, 1, 1, 2, 3, 8, -1, WORD(1) << 63, CL_BUFFER_CREATE_TYPE_REGION, CL_MEM_OBJECT_IMAGE2D,
                            WORD(edge), WORD(edge - 8), WORD(edge - 13), WORD(gone), WORD(buffer), WORD(image),
                            WORD(event), WORD(s.device), WORD(program), WORD(arrays[0]), WORD(arrays[0]),
                            WORD(arrays[1]), WORD(arrays[1])};
    srand(1);
    for (int round = 0; round < 6000; round++) {
        size_t w[14] = {0};
        cl_int status = UNWRITTEN;
        for (int i = 0; i < 32; i++)
            arrays[i / 16][i % 16] = ANY(words);
        int chosen = rand() % (sizeof functions / sizeof *functions);
        const char *parameters = functions[chosen].parameters;
        for (int i = 0; parameters[i]; i++) {
            const char *kinds = "cqmpko", *kind = strchr(kinds, parameters[i]);
            void *fitting[] = {s.context, s.queue, rand() % 2 ? buffer : image, program, kernel, &status};
            w[i] = kind && (*kind == 'o' || rand() % 8) ? WORD(fitting[kind - kinds]) : ANY(words);
        }
        /* A loader answers a null handle itself. */
        w[0] += !w[0];
        refusal = rand() % 3 ? -1 - rand() % 66 : CL_INVALID_VALUE;
        errno = EDOM;
        cl_int returned = functions[chosen].call(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
        REQUIRE(errno == EDOM);
        EXPECT(refusal, strchr(parameters, 'o') ? status : returned);
    }
    return 0;
}
