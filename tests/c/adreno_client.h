/* What the clients of the mock Adreno need. */
#pragma once

#include "client.h"
#include "mock/clml.h"

static inline void *look_up(session s, const char *name)
{
    return clGetExtensionFunctionAddressForPlatform(s.platform, name);
}

/* From now on the mock only notes each call, in what this returns. */
static inline adreno_call *start_spying(session s)
{
    adreno_call *call = look_up(s, "clLastCallQCOM");
    REQUIRE(call != NULL);
    call->is_spying = 1;
    return call;
}

/* The driver's own table, or null. */
static inline const clml_table *drivers_table(session s, int major, int minor)
{
    const clml_table *table = NULL;
    cl_int(CL_API_CALL * get)(void *, cl_int, cl_int) = look_up(s, "clOwnInterfaceQCOM");
    get(&table, major, minor);
    return table;
}
