/* What the mock Adreno and its clients share. Nothing here comes from the manifest. */
#pragma once

#include "khronos.h"

/* Every parameter of a table's function is at most a word, and the caller clears the stack. So one signature suits
 * them all. */
typedef uintptr_t word;
enum { MOST_WORDS = 20 };
#define WORDS(item)                                                                                                    \
    item(0), item(1), item(2), item(3), item(4), item(5), item(6), item(7), item(8), item(9), item(10), item(11),      \
        item(12), item(13), item(14), item(15), item(16), item(17), item(18), item(19)
#define WORD_PARAMETER(index) word a##index
#define WORD_NAME(index) a##index
typedef cl_int clml_function(WORDS(WORD_PARAMETER));

enum { NO = -1 };

typedef struct {
    const char *name;
    int slots[4];
    const char *parameters;
} clml_entry;

static const clml_entry clml_entries[] = {
#define FUNCTION(name, v1, v2, v3, v4, parameters) {#name, {v1, v2, v3, v4}, parameters},
#include "clml_functions.h"
#undef FUNCTION
};

enum {
#define FUNCTION(name, ...) INDEX_##name,
#include "clml_functions.h"
#undef FUNCTION
    CLML_FUNCTIONS
};

typedef struct {
    cl_int major, minor;
    clml_function *slots[];
} clml_table;

/* Where clLastCallQCOM, a look-up of the mock's own, leads. */
typedef struct {
    int calls;
    const char *name;
    /* 31 for the table of 3.1; 0 outside the tables. */
    int version;
    uint64_t arguments[MOST_WORDS];
    /* Set by the client: calls are only noted here, and return `status`. */
    int is_spying;
    cl_int status;
} adreno_call;

typedef struct {
    cl_uint channel_type, layout, n, c, h, w, d, rank, strides[5];
} tensor_descriptor;

enum { QUEUE_RECORDABLE = 1 << 30 };
