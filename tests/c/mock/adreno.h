/* Makes the mock driver an Adreno: CLML, recordable queues and context hints.
 *
 * MOCK_CLML lists its versions, by default "1.0 2.0 3.0 3.1 4.0". Any other has a table of a layout of its own.
 * MOCK_QUIRK is one of:
 *
 *   early         1.0 is the 32-slot table           silent        the list and the getter succeed and write nothing
 *   failed        the back end failed to start       no_back_end   there is none
 *   exports_only  look-ups find nothing              no_hints      a context with a hint is refused
 *
 * A full library exports the 12 functions; an ICD only answers look-ups. Under MOCK_LOG, an operator prints
 * `runs KIND` when it would reach the device.
 */
#pragma once

#include "behaviour.h"
#include "clml.h"

static adreno_call last_call;

static int has_quirk(const char *name)
{
    const char *quirk = getenv("MOCK_QUIRK");
    return quirk && !strcmp(quirk, name);
}

static cl_int take_hints(const cl_context_properties *properties)
{
    int performance = 0, priority = 0;
    for (; properties && *properties; properties += 2) {
        int *hint = *properties == 0x40C2 ? &performance : *properties == 0x40C9 ? &priority : NULL;
        if (hint && (*hint || has_quirk("no_hints")))
            return CL_INVALID_PROPERTY;
        if (hint)
            *hint = (int)properties[1];
    }
    note(NULL, "hints", "performance=%#x priority=%#x", performance, priority);
    return CL_SUCCESS;
}

/* Says whether that is all there is to do. */
static int spied(const char *name, int version, const uint64_t *arguments)
{
    if (!last_call.is_spying)
        return 0;
    last_call.calls++;
    last_call.name = name;
    last_call.version = version;
    memcpy(last_call.arguments, arguments, sizeof last_call.arguments);
    return 1;
}
#define SPIED(name, ...) spied(#name, 0, (uint64_t[MOST_WORDS]){__VA_ARGS__})

/* CLML's objects and recordings. They don't start with a dispatch table. */
typedef struct ml_object {
    void **unreadable;
    char letter;
    int references;
    const char *kind; /* of an operator */
    cl_uint size;     /* of a tensor */
    const object *queue;
    const char *stored[16];
    int stored_count;
} ml_object;

static ml_object *open_recording;

static ml_object *create_ml_object(char letter)
{
    ml_object *made = malloc(sizeof *made);
    *made = (ml_object){UNREADABLE, letter, 1};
    return made;
}

static cl_int release_ml_object(ml_object *self)
{
    if (--self->references == 0)
        free(self);
    return CL_SUCCESS;
}

static void run_operator(const char *kind) { note(NULL, "runs", "%.*s", (int)strlen(kind) - 4, kind); }

/* A recordable queue stores its commands, which have no events. */
static cl_int enqueue_operator(const object *queue, const ml_object *op, int wants_event)
{
    if (!(queue->flags & QUEUE_RECORDABLE))
        run_operator(op->kind);
    else if (wants_event || !open_recording || open_recording->queue != queue || open_recording->stored_count == 16)
        return CL_INVALID_OPERATION;
    else
        open_recording->stored[open_recording->stored_count++] = op->kind;
    return CL_SUCCESS;
}

static cl_int replay(const object *queue, const ml_object *recording)
{
    if (!queue || !recording || recording == open_recording || queue->flags & QUEUE_RECORDABLE)
        return CL_INVALID_OPERATION;
    for (int i = 0; i < recording->stored_count; i++)
        run_operator(recording->stored[i]);
    return CL_SUCCESS;
}

/* Tensors and tuning caches may be null. */
static cl_int check_objects(const char *parameters, const word *a)
{
    for (int i = 0; parameters[i]; i++) {
        const ml_object *given = (ml_object *)a[i];
        if (strchr("cq", parameters[i]) && !given)
            return MOCK_NULL_HANDLE;
        if (strchr("toksr", parameters[i]) && (given ? given->letter != parameters[i] : !strchr("tk", parameters[i])))
            return CL_INVALID_VALUE;
    }
    return CL_SUCCESS;
}

static const char saved_cache[] = "tuned";

static cl_int act(int index, const word *a)
{
    switch (index) {
    case INDEX_clCreateMLTensorWithUsageQCOM:
        note(NULL, "usage", "%u", (cl_uint)a[3]);
        /* fall through */
    case INDEX_clCreateMLTensorQCOM: return !a[2] ? CL_INVALID_VALUE : ((tensor_descriptor *)a[2])->layout > 2 ? -1103 : 0;
    case INDEX_clReleaseMLOpQCOM:
    case INDEX_clReleaseMLTensorQCOM:
    case INDEX_clReleaseMLTuningCacheQCOM:
    case INDEX_clReleaseMLTensorMemoryDescriptorSetQCOM: return a[0] ? release_ml_object((ml_object *)a[0]) : CL_INVALID_VALUE;
    case INDEX_clEnqueueMLOpQCOM:
    case INDEX_clEnqueueMLOpImmutableQCOM: return enqueue_operator((object *)a[0], (ml_object *)a[1], a[5] != 0);
    case INDEX_clEnqueueRecordingMLOpQCOM: return replay((object *)a[0], (ml_object *)a[1]);
    case INDEX_clTuneMLOpQCOM:
        if (a[4])
            *(cl_ulong *)a[4] = 1000;
        return CL_SUCCESS;
    case INDEX_clSaveMLTuningCacheQCOM: return answer(saved_cache, sizeof saved_cache, a[1], (void *)a[2], (size_t *)a[3]);
    default: return CL_SUCCESS;
    }
}

static void store_outputs(const clml_entry *entry, const word *a)
{
    for (int i = 0; entry->parameters[i]; i++) {
        char letter = entry->parameters[i];
        if (!a[i])
            continue;
        if (letter == 'U')
            *(cl_uint *)a[i] = ((ml_object *)a[1])->size;
        if (strchr("EM", letter))
            *(void **)a[i] = create((void *)a[0]);
        if (!strchr("TOKS", letter))
            continue;
        ml_object *made = *(ml_object **)a[i] = create_ml_object(letter - 'A' + 'a');
        const tensor_descriptor *tensor = (tensor_descriptor *)a[2];
        made->kind = entry->name + strlen("clCreateMLOp");
        made->size = letter == 'T' ? 4 * tensor->n * tensor->c * tensor->h * tensor->w : 0;
    }
}

static cl_int serve(int version, int index, const word *a)
{
    const clml_entry *entry = &clml_entries[index];
#define WIDENED(i) a[i]
    if (spied(entry->name, version, (uint64_t[]){WORDS(WIDENED)}))
        return last_call.status;
    note(NULL, entry->name, "%d.%d", version / 10, version % 10);
#ifndef MOCK_BARE
    TRY(fault(platforms, entry->name));
#endif
    TRY(check_objects(entry->parameters, a));
    TRY(act(index, a));
    store_outputs(entry, a);
    return CL_SUCCESS;
}

/* Each version has its own copy of a function, so that a call shows which table it went through. */
#ifdef MOCK_BARE
#define COPY(name, version) static cl_int name##_##version(WORDS(WORD_PARAMETER)) { return CL_SUCCESS; }
#else
#define COPY(name, version)                                                                                            \
    static cl_int name##_##version(WORDS(WORD_PARAMETER)) { return serve(version, INDEX_##name, (word[]){WORDS(WORD_NAME)}); }
#endif
#define FUNCTION(name, ...) COPY(name, 10) COPY(name, 20) COPY(name, 30) COPY(name, 31) COPY(name, 40)
#include "clml_functions.h"
#undef FUNCTION

static const int known_versions[] = {10, 20, 30, 31, 40};
static clml_function *const copies[][5] = {
#define FUNCTION(name, ...) {name##_10, name##_20, name##_30, name##_31, name##_40},
#include "clml_functions.h"
#undef FUNCTION
};

static cl_int unknown_function(WORDS(WORD_PARAMETER))
{
    note(NULL, "unknown slot", "");
    return -7002;
}

enum { MOST_VERSIONS = 16, MOST_SLOTS = 100 };
static struct {
    cl_int major, minor;
    clml_function *slots[MOST_SLOTS];
} tables[MOST_VERSIONS];
static cl_uint table_count;

__attribute__((constructor)) static void fill_tables(void)
{
    const char *list = getenv("MOCK_CLML") ? getenv("MOCK_CLML") : "1.0 2.0 3.0 3.1 4.0";
    for (int major, minor, length; sscanf(list, "%d.%d%n", &major, &minor, &length) == 2; list += length) {
        __typeof__(*tables) *table = &tables[table_count++];
        table->major = major;
        table->minor = minor;
        for (int slot = 0; slot < MOST_SLOTS; slot++)
            table->slots[slot] = unknown_function;
        if (major == 1 && has_quirk("early")) {
            table->slots[9] = NULL;
            continue;
        }
        for (int v = 0; v < 5; v++)
            for (int f = 0; f < CLML_FUNCTIONS && known_versions[v] == major * 10 + minor; f++)
                if (clml_entries[f].slots[major - 1] != NO)
                    table->slots[clml_entries[f].slots[major - 1]] = copies[f][v];
    }
}

static cl_int back_end_status(void)
{
    return has_quirk("failed") ? CL_OUT_OF_HOST_MEMORY : has_quirk("no_back_end") ? CL_INVALID_VALUE : CL_SUCCESS;
}

static cl_int CL_API_CALL list_versions(cl_int *majors, cl_int *minors, cl_uint capacity, cl_uint *count)
{
    TRY(back_end_status());
    if (has_quirk("silent"))
        return CL_SUCCESS;
    if (majors && minors && capacity < table_count)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; majors && minors && i < table_count; i++) {
        majors[i] = tables[i].major;
        minors[i] = tables[i].minor;
    }
    if (count)
        *count = table_count;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL get_interface(void *table, cl_int major, cl_int minor)
{
    TRY(back_end_status());
    if (has_quirk("silent"))
        return CL_SUCCESS;
    for (cl_uint i = 0; table && i < table_count; i++)
        if (tables[i].major == major && tables[i].minor == minor) {
            *(void **)table = &tables[i];
            return CL_SUCCESS;
        }
    return CL_INVALID_VALUE;
}

/* As in newer drivers, these two look themselves up. Without -Bsymbolic, that call goes through the PLT. */
#define LOOKED_UP(name, own) (has_quirk("exports_only") ? own : (__typeof__(own) *)clGetExtensionFunctionAddress(name))

LINK_V10 cl_int CL_API_CALL clQueryMLInterfaceVersionsQCOM(cl_int *majors, cl_int *minors, cl_uint capacity, cl_uint *count)
{
    __typeof__(list_versions) *function = LOOKED_UP(__func__, list_versions);
    return function ? function(majors, minors, capacity, count) : CL_SUCCESS;
}

LINK_V10 cl_int CL_API_CALL clGetMLInterfaceQCOM(void *table, cl_int major, cl_int minor)
{
    __typeof__(get_interface) *function = LOOKED_UP(__func__, get_interface);
    return function ? function(table, major, minor) : CL_SUCCESS;
}

LINK_V10 cl_int CL_API_CALL clSetPerfHintQCOM(cl_context self, cl_uint hint)
{
    return SPIED(clSetPerfHintQCOM, (word)self, hint) ? last_call.status : ENTER(self, "%#x", hint);
}

LINK_V10 cl_int CL_API_CALL clGetDeviceImageInfoQCOM(cl_device_id self, size_t width, size_t height,
                                                     const cl_image_format *format, cl_uint name, QUERY_PARAMETERS)
{
    if (SPIED(clGetDeviceImageInfoQCOM, (word)self, width, height, (word)format, name, size, (word)value, (word)size_ret))
        return last_call.status;
    return ANSWER(cl_uint, 64);
}

LINK_V10 cl_int CL_API_CALL clQueryImageInfoQCOM(cl_device_id self, cl_mem_flags flags, const cl_image_format *format,
                                                 const cl_image_desc *image, cl_uint name, QUERY_PARAMETERS)
{
    if (SPIED(clQueryImageInfoQCOM, (word)self, flags, (word)format, (word)image, name, size, (word)value, (word)size_ret))
        return last_call.status;
    return ANSWER(size_t, 64);
}

LINK_V10 cl_mem CL_API_CALL clCreateBufferFromImageQCOM(cl_mem self, cl_mem_flags flags, cl_int *errcode_ret)
{
    int is_spied = SPIED(clCreateBufferFromImageQCOM, (word)self, flags, (word)errcode_ret);
    return created(is_spied ? last_call.status : ENTER(self, ""), self, errcode_ret);
}

LINK_V10 ml_object *CL_API_CALL clNewRecordingQCOM(cl_command_queue self, cl_int *errcode_ret)
{
    int is_spied = SPIED(clNewRecordingQCOM, (word)self, (word)errcode_ret);
    cl_int status = is_spied ? last_call.status : ENTER(self, "");
    if (!is_spied && status == CL_SUCCESS && !(((object *)self)->flags & QUEUE_RECORDABLE))
        status = CL_INVALID_COMMAND_QUEUE;
    if (errcode_ret)
        *errcode_ret = status;
    if (status != CL_SUCCESS)
        return NULL;
    open_recording = create_ml_object('r');
    open_recording->queue = (object *)self;
    return open_recording;
}

LINK_V10 cl_int CL_API_CALL clEndRecordingQCOM(ml_object *self)
{
    if (SPIED(clEndRecordingQCOM, (word)self))
        return last_call.status;
    if (!self || self != open_recording)
        return CL_INVALID_VALUE;
    open_recording = NULL;
    return CL_SUCCESS;
}

LINK_V10 cl_int CL_API_CALL clRetainRecordingQCOM(ml_object *self)
{
    return SPIED(clRetainRecordingQCOM, (word)self) ? last_call.status : self ? (self->references++, 0) : CL_INVALID_VALUE;
}

LINK_V10 cl_int CL_API_CALL clReleaseRecordingQCOM(ml_object *self)
{
    return SPIED(clReleaseRecordingQCOM, (word)self) ? last_call.status : self ? release_ml_object(self) : CL_INVALID_VALUE;
}

#define UPDATE(i) size_t count##i, word list##i
#define UPDATED(i) count##i, list##i
#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event

LINK_V10 cl_int CL_API_CALL clEnqueueRecordingQCOM(cl_command_queue self, ml_object *recording, UPDATE(0), UPDATE(1),
                                                   UPDATE(2), UPDATE(3), WAITS)
{
    if (SPIED(clEnqueueRecordingQCOM, (word)self, (word)recording, UPDATED(0), UPDATED(1), UPDATED(2), UPDATED(3),
              wait_count, (word)waits, (word)event))
        return last_call.status;
    return enqueued(replay((object *)self, recording), self, event);
}

LINK_V10 cl_int CL_API_CALL clEnqueueRecordingSVMQCOM(cl_command_queue self, ml_object *recording, UPDATE(0), UPDATE(1),
                                                      UPDATE(2), UPDATE(3), UPDATE(4), UPDATE(5), WAITS)
{
    if (SPIED(clEnqueueRecordingSVMQCOM, (word)self, (word)recording, UPDATED(0), UPDATED(1), UPDATED(2), UPDATED(3),
              UPDATED(4), UPDATED(5), wait_count, (word)waits, (word)event))
        return last_call.status;
    return enqueued(replay((object *)self, recording), self, event);
}

static void *adreno_function(const char *name)
{
#define NAMED(function) {#function, (void *)function}
    const struct {
        const char *name;
        void *code;
    } offered[] = {
        {"clQueryMLInterfaceVersionsQCOM", (void *)list_versions}, {"clGetMLInterfaceQCOM", (void *)get_interface},
        NAMED(clSetPerfHintQCOM),      NAMED(clGetDeviceImageInfoQCOM), NAMED(clQueryImageInfoQCOM),
        NAMED(clNewRecordingQCOM),     NAMED(clEndRecordingQCOM),       NAMED(clRetainRecordingQCOM),
        NAMED(clReleaseRecordingQCOM), NAMED(clEnqueueRecordingQCOM),   NAMED(clEnqueueRecordingSVMQCOM),
        NAMED(clCreateBufferFromImageQCOM),
    };
    if (!strcmp(name, "clLastCallQCOM"))
        return &last_call;
    /* What the driver itself gives for a version, whatever the shim does with the getter. */
    if (!strcmp(name, "clOwnInterfaceQCOM"))
        return (void *)get_interface;
    for (size_t i = 0; i < sizeof offered / sizeof *offered && !has_quirk("exports_only"); i++)
        if (!strcmp(name, offered[i].name))
            return offered[i].code;
    return NULL;
}
