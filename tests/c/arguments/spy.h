/* What the argument test's client and driver share. functions.h is generated from the manifest, and has for each:
 *
 *   FUNCTION(id, name, convention, result type, (parameters), (their bits), (arguments from bits `v`), details...)
 */
#pragma once

#include "khronos.h"
#include <stdint.h>

enum { MAX_PARAMETERS = 20, NO_SLOT = -1 };

/* A letter for each parameter, and one for the result. */
enum {
    HANDLE_VALUE = 'h',
    HANDLE_LIST = 'l',
    NEW_HANDLE = 'o',
    CONTEXT_PROPERTIES = 'c',
    LENGTH = 'n',
    ERRCODE = 'e',
    POINTER = 'p',
    BITS_32 = '4',
    BITS_64 = '8',
    MACHINE_WORD = 'w',
    STATUS = 's',
    NOTHING = 'v',
};

typedef struct {
    const char *name;
    const char *parameters;
    char result;
    int slot;
    int exported;
    int is_extension;
} details;

typedef struct {
    void **dispatch;
    void *dispatch_data;
} object;

/* The driver's platform. Through it, the client says which call to expect and reads what arrived. */
typedef struct {
    object objects[MAX_PARAMETERS + 2];
    int expected_id;
    cl_int status;
    int calls;
    uint64_t received[MAX_PARAMETERS];
} spy;

#define RESULT_OBJECT(spy) (&(spy)->objects[MAX_PARAMETERS])
#define OUTPUT_OBJECT(spy) (&(spy)->objects[MAX_PARAMETERS + 1])
#define UNPACK(...) __VA_ARGS__

/* Unprototyped, so that it is compatible with each callback type in the headers. */
typedef void(CL_CALLBACK *callback)();

#define FUNCTION(id, name, convention, type, parameters, bits, arguments, ...) {#name, __VA_ARGS__},
static const details functions[] = {
#include "functions.h"
};
#undef FUNCTION
enum { FUNCTION_COUNT = sizeof functions / sizeof *functions };

/* Has the compiler check the manifest's prototypes and slots against the Khronos headers. */
#include "prototypes.h"
