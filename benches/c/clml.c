/* Under callgrind, counts the instructions of one warm call of each function of CLML 4.0's table.
 *
 *   clml driver|table|symbol    through the driver's own table, the one that the getter gives, or the plain symbol
 */
#include "adreno_client.h"
#include <dlfcn.h>
#include <valgrind/callgrind.h>

int main(int argc, char **argv)
{
    session s = open_platform(0);
    const clml_table *(*get)(cl_int) = dlsym(RTLD_DEFAULT, "clGetMLInterfaceV4QCOM");
    const clml_table *table = strcmp(argv[1], "driver") ? get(0) : drivers_table(s, 4, 0);
    for (const clml_entry *entry = clml_entries; entry < clml_entries + CLML_FUNCTIONS; entry++) {
        if (entry->slots[3] == NO)
            continue;
        clml_function *function = table->slots[entry->slots[3]];
        if (!strcmp(argv[1], "symbol"))
            function = dlsym(RTLD_DEFAULT, entry->name);
        for (int warm = 0; warm < 3; warm++) {
#define CONTEXT(index) (word)s.context
            CALLGRIND_ZERO_STATS;
            function(WORDS(CONTEXT));
            if (warm == 2)
                CALLGRIND_DUMP_STATS_AT(entry->name);
        }
    }
    return 0;
}
