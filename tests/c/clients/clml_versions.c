/* Prints the list of CLML's versions, and then what the getter gives for each version on the command line.
 *
 *   clml_versions export|pointer [MAJOR.MINOR...]
 */
#include "adreno_client.h"
#include <clshim/qcom.h>

static void print_list(__typeof__(clQueryMLInterfaceVersionsQCOM) *list)
{
    cl_int majors[16], minors[16];
    cl_uint count = UNWRITTEN;
    cl_int status = list(NULL, NULL, 0, &count);
    if (status != CL_SUCCESS) {
        printf("list %d\n", status);
        return;
    }
    REQUIRE(count < 16);
    if (count > 0)
        EXPECT(CL_OUT_OF_HOST_MEMORY, list(majors, minors, count - 1, NULL));
    majors[count] = UNWRITTEN;
    CHECK(list(majors, minors, count, NULL));
    EXPECT(UNWRITTEN, majors[count]);
    printf("list");
    for (cl_uint i = 0; i < count; i++)
        printf(" %d.%d", majors[i], minors[i]);
    printf("\n");
}

int main(int argc, char **argv)
{
    session s = open_platform(0);
    int by_export = !strcmp(argv[1], "export");
#define REACHED(name) (by_export ? name : (__typeof__(name) *)look_up(s, #name))
    print_list(REACHED(clQueryMLInterfaceVersionsQCOM));

    void *(*const shorthands[])(cl_int) = {NULL, clGetMLInterfaceV1QCOM, clGetMLInterfaceV2QCOM, clGetMLInterfaceV3QCOM,
                                           clGetMLInterfaceV4QCOM};
    for (char **version = argv + 2; *version; version++) {
        int major, minor;
        REQUIRE(sscanf(*version, "%d.%d", &major, &minor) == 2);
        const clml_table *const untouched = (void *)&s, *table = untouched;
        cl_int status = REACHED(clGetMLInterfaceQCOM)(&table, major, minor);
        const char *whose = table == untouched                        ? "untouched"
                            : table == NULL                           ? "null"
                            : table == drivers_table(s, major, minor) ? "driver's"
                                                                      : "shim's";
        printf("%s %d %s\n", *version, status, whose);
        table = table == untouched ? NULL : table;
        REQUIRE(!table || (table->major == major && table->minor == minor));
        REQUIRE(major > 4 || shorthands[major](minor) == table);
    }
    return 0;
}
