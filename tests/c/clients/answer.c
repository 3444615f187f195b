/* answer SOURCE OPTIONS: builds the source and prints the int that its kernel `answer` writes.
 * With LINK set, it compiles and links in two steps.
 */
#include "client.h"

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    const char *source = argv[1], *options = *argv[2] ? argv[2] : NULL;
    session s = open_platform(0);
    cl_program program = CREATE(clCreateProgramWithSource, s.context, 1, &source, NULL);
    if (getenv("LINK")) {
        cl_program object = program;
        CHECK(clCompileProgram(object, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
        program = CREATE(clLinkProgram, s.context, 0, NULL, NULL, 1, &object, NULL, NULL);
        CHECK(clReleaseProgram(object));
    } else {
        CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    }
    cl_kernel kernel = CREATE(clCreateKernel, program, "answer");
    CHECK(clReleaseProgram(program));
    printf("%d\n", run_for_int(s, kernel));
    CHECK(clReleaseKernel(kernel));
    close_session(s);
    return 0;
}
