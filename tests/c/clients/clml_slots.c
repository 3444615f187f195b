/* Sends distinct values through every argument of every CLML function, and checks what reaches the mock Adreno.
 *
 *   clml_slots table|symbol ASKED SERVED
 *
 * It negotiates version ASKED, or none if that is 0, and expects the calls in the driver's table for SERVED. 31 is 3.1.
 * It prints whose table it got, and then each function's name.
 */
#include "adreno_client.h"

cl_int CL_API_CALL clGetMLInterfaceQCOM(void *, cl_int, cl_int);
#define FUNCTION(name, ...) clml_function name;
#include "mock/clml_functions.h"
#undef FUNCTION

static adreno_call *call;
static int served;

static int slot_of(int function, int version) { return clml_entries[function].slots[version / 10 - 1]; }

/* The function that the driver should see, or NO. `a` becomes its arguments. */
static int expected(int function, word *a)
{
    enum { USAGE_CNN = 3 };
    if (slot_of(function, served) != NO)
        return function;
    if (function == INDEX_clCreateMLTensorQCOM) {
        a[4] = a[3];
        a[3] = USAGE_CNN;
        return INDEX_clCreateMLTensorWithUsageQCOM;
    }
    if (function == INDEX_clCreateMLTensorWithUsageQCOM) {
        a[3] = a[4];
        return INDEX_clCreateMLTensorQCOM;
    }
    return NO;
}

static void check_call(clml_function *code, int function, word *a, cl_int status)
{
#define ITEM(i) a[i]
    call->calls = 0;
    call->status = status;
    cl_int returned = code(WORDS(ITEM));
    int seen = expected(function, a);
    EXPECT(seen == NO ? CL_INVALID_OPERATION : status, returned);
    EXPECT(seen != NO, call->calls);
    if (seen == NO)
        return;
    REQUIRE(!strcmp(call->name, clml_entries[seen].name));
    EXPECT(served, call->version);
    for (int i = 0; clml_entries[seen].parameters[i]; i++)
        REQUIRE(clml_entries[seen].parameters[i] == '4' ? (uint32_t)call->arguments[i] == (uint32_t)a[i]
                                                        : call->arguments[i] == a[i]);
}

/* First a call that fails, with every bit of each word in use. Then one that succeeds, with memory behind pointers. */
static void check_function(clml_function *code, int function)
{
    static word memory[MOST_WORDS][256];
    word a[MOST_WORDS];
    for (int i = 0; i < MOST_WORDS; i++)
        a[i] = (word)(0x9E3779B97F4A7C15u * (function * MOST_WORDS + i + 1));
    check_call(code, function, a, -2000 - function);
    const char *letters = clml_entries[function].parameters;
    for (int i = 0; letters[i]; i++)
        a[i] = strchr("4z", letters[i]) ? (word)i + 1 : (word)&memory[i][function];
    check_call(code, function, a, CL_SUCCESS);
}

int main(int argc, char **argv)
{
    clml_function *const symbols[] = {
#define FUNCTION(name, ...) name,
#include "mock/clml_functions.h"
    };
    int by_table = !strcmp(argv[1], "table"), asked = atoi(argv[2]);
    served = atoi(argv[3]);
    session s = open_platform(0);
    call = start_spying(s);

    const clml_table *table = NULL;
    if (asked) {
        CHECK(clGetMLInterfaceQCOM(&table, asked / 10, asked % 10));
        EXPECT(asked, table->major * 10 + table->minor);
    }
    puts(!asked ? "none" : table == drivers_table(s, asked / 10, asked % 10) ? "driver's" : "shim's");
    for (int function = 0; function < CLML_FUNCTIONS; function++) {
        if (by_table && slot_of(function, asked) == NO)
            continue;
        puts(clml_entries[function].name);
        check_function(by_table ? table->slots[slot_of(function, asked)] : symbols[function], function);
    }
    return 0;
}
