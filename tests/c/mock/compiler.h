/* Programs for the mock ICD, as awkward for a cache as the specification allows.
 *
 * Every program has the kernels `answer` and `other`. A launch's result, which any read gives, is a hash of all that
 * went into the build. A launch completes at the next wait. A binary is frozen at its first fetch. A program from one
 * lists its kernels backwards, and has no log, attributes or argument info. Compiles, loads and fetches are told on
 * stderr. These variables are read:
 *
 *   MOCK_DEVICE_NAME, MOCK_DRIVER_VERSION, MOCK_PLATFORM_NAME, MOCK_PLATFORM_VERSION   replace those answers
 *   MOCK_QUIRKS  words, each followed by a blank:
 *       rejects     takes no binary                  unfaithful  a binary's kernels have another work-group size
 *       no_binary   gives binaries of size 0         background  a build with a callback goes on in a thread
 *       slow_load   a binary takes 0.3 s             slow_compile  a source takes 0.6 s
 *       tells_path  clFinish and launches say whether the application reached them with a bare jump
 */
#pragma once

typedef struct {
    cl_uint code;
    int is_warm;
} binary;

typedef void(CL_CALLBACK *program_callback)(cl_program, void *);

typedef struct {
    object base, *context;
    char *text;
    size_t length;
    cl_uint constant;
    int is_il, is_binary, is_frozen, kernels;
    char options[256];
    struct {
        _Atomic cl_build_status status;
        binary binary;
    } on[DEVICE_COUNT];
    program_callback built, released;
    void *built_data, *released_data;
} program;

typedef struct {
    object base;
    program *program;
} kernel;

typedef struct {
    object base;
    unsigned waits_before;
} launch_event;

enum { RECORDABLE = 1 << 30 };
static const char *const KERNEL_NAMES[] = {"answer", "other"};
static _Atomic unsigned waits;
static _Thread_local cl_uint last_result;

static int has_quirk(const char *name) { return getenv("MOCK_QUIRKS") && find_word(getenv("MOCK_QUIRKS"), name, ' '); }
static int index_of(const void *device) { return (const object *)device - devices[0]; }
static int is_device(const void *device) { return index_of(device) >= 0 && index_of(device) < DEVICE_COUNT; }

static void *create_larger(const void *parent, size_t size)
{
    object *plain = create(parent), *made = calloc(1, size);
    *made = *plain;
    free(plain);
    return made;
}

static cl_uint hash(cl_uint sum, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        sum = (sum ^ ((const unsigned char *)bytes)[i]) * 16777619;
    return sum;
}

static program *new_program(cl_context context, cl_int *errcode_ret)
{
    program *self = create_larger(context, sizeof *self);
    retain(self->context = (object *)context);
    for (int d = 0; d < DEVICE_COUNT; d++)
        self->on[d].status = CL_BUILD_NONE;
    if (errcode_ret)
        *errcode_ret = CL_SUCCESS;
    return self;
}

static void append(program *self, const void *bytes, size_t length)
{
    self->text = realloc(self->text, self->length + length + 1);
    memcpy(self->text + self->length, bytes, length);
    self->text[self->length += length] = 0;
}

static program *CL_API_CALL from_source(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                        cl_int *errcode_ret)
{
    program *self = new_program(context, errcode_ret);
    for (cl_uint i = 0; i < count; i++)
        append(self, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    return self;
}

static program *CL_API_CALL from_il(cl_context context, const void *il, size_t length, cl_int *errcode_ret)
{
    program *self = new_program(context, errcode_ret);
    append(self, il, length);
    self->is_il = 1;
    return self;
}

static program *CL_API_CALL from_binary(cl_context context, cl_uint count, const cl_device_id *list,
                                        const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                        cl_int *errcode_ret)
{
    if (has_quirk("rejects") || lengths[0] != sizeof(binary))
        return created(CL_INVALID_BINARY, context, errcode_ret);
    program *self = new_program(context, errcode_ret);
    append(self, "", 0);
    self->is_binary = self->is_frozen = 1;
    for (cl_uint i = 0; i < count; i++)
        memcpy(&self->on[index_of(list[i])].binary, binaries[i], sizeof(binary));
    return self;
}

static cl_int CL_API_CALL set_constant(program *self, cl_uint id, size_t size, const void *value)
{
    self->constant = hash(id, value, size);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL set_release_callback(program *self, program_callback callback, void *data)
{
    self->released = callback;
    self->released_data = data;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL release_program(program *self)
{
    if (__atomic_sub_fetch(&self->base.references, 1, __ATOMIC_ACQ_REL))
        return CL_SUCCESS;
    if (self->released)
        self->released((cl_program)self, self->released_data);
    release(self->context);
    free(self->text);
    free(self);
    return CL_SUCCESS;
}

static void *end_build(void *argument)
{
    program *self = argument;
    usleep(self->is_binary ? has_quirk("slow_load") * 300000 : has_quirk("slow_compile") * 600000);
    usleep(has_quirk("background") * 50000);
    for (int d = 0; d < DEVICE_COUNT; d++)
        if (self->on[d].status == CL_BUILD_IN_PROGRESS)
            self->on[d].status = strstr(self->text, "#error") ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    if (self->built)
        self->built((cl_program)self, self->built_data);
    return NULL;
}

static cl_int CL_API_CALL build(program *self, cl_uint count, const cl_device_id *list, const char *options,
                                program_callback callback, void *data)
{
    if (!count != !list || (data && !callback))
        return CL_INVALID_VALUE;
    if (self->kernels)
        return CL_INVALID_OPERATION;
    if (options && strstr(options, "-cl-unheard-of"))
        return CL_INVALID_BUILD_OPTIONS;
    fputs(self->is_binary ? "mock: load\n" : "mock: compile\n", stderr);
    snprintf(self->options, sizeof self->options, "%s", options ? options : "");
    for (cl_uint i = 0; i < (list ? count : DEVICE_COUNT); i++) {
        int d = list ? index_of(list[i]) : (int)i;
        cl_uint code = hash(hash(self->constant + d, self->text, self->length), self->options, strlen(self->options));
        if (!self->is_binary)
            self->on[d].binary = (binary){code | 1};
        if (self->on[d].binary.code)
            self->on[d].status = CL_BUILD_IN_PROGRESS;
    }
    self->is_frozen = self->is_binary;
    self->built = callback;
    self->built_data = data;
    cl_int status = strstr(self->text, "#error") ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
#ifndef _WIN32
    pthread_t thread;
    if (callback && has_quirk("background"))
        return pthread_create(&thread, NULL, end_build, self) || pthread_detach(thread);
#endif
    end_build(self);
    return status;
}

static int is_built(const program *self)
{
    for (int d = 0; d < DEVICE_COUNT; d++)
        if (self->on[d].status == CL_BUILD_SUCCESS)
            return 1;
    return 0;
}

static cl_int CL_API_CALL program_info(program *self, cl_program_info name, QUERY_PARAMETERS)
{
    size_t words[DEVICE_COUNT];
    for (int d = 0; d < DEVICE_COUNT; d++) {
        size_t length = self->on[d].status == CL_BUILD_SUCCESS && !has_quirk("no_binary") ? sizeof(binary) : 0;
        words[d] = name == CL_PROGRAM_DEVICES ? (size_t)&devices[0][d] : length;
    }
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return ANSWER(cl_uint, self->base.references);
    case CL_PROGRAM_CONTEXT: return ANSWER(object *, self->context);
    case CL_PROGRAM_NUM_DEVICES: return ANSWER(cl_uint, DEVICE_COUNT);
    case CL_PROGRAM_SOURCE: return ANSWER_TEXT(self->is_il ? "" : self->text);
    case CL_PROGRAM_IL: return answer(self->text, self->is_il ? self->length : 0, size, value, size_ret);
    case CL_PROGRAM_DEVICES:
    case CL_PROGRAM_BINARY_SIZES: return answer(words, sizeof words, size, value, size_ret);
    case CL_PROGRAM_BINARIES:
        if (value && size < sizeof words)
            return CL_INVALID_VALUE;
        for (int d = 0; value && d < DEVICE_COUNT; d++)
            if (((void **)value)[d])
                memcpy(((void **)value)[d], &self->on[d].binary, words[d]);
        if (value && !self->is_binary)
            fputs(self->on[0].binary.is_warm ? "mock: fetch after a launch\n" : "mock: fetch with no launch\n", stderr);
        self->is_frozen |= value != NULL;
        return answer(words, sizeof words, 0, NULL, size_ret);
    case CL_PROGRAM_NUM_KERNELS: return is_built(self) ? ANSWER(size_t, 2) : CL_INVALID_PROGRAM_EXECUTABLE;
    case CL_PROGRAM_KERNEL_NAMES:
        return is_built(self) ? ANSWER_TEXT(self->is_binary ? "other;answer" : "answer;other")
                              : CL_INVALID_PROGRAM_EXECUTABLE;
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL build_info(program *self, cl_device_id device, cl_program_build_info name, QUERY_PARAMETERS)
{
    if (!is_device(device))
        return CL_INVALID_DEVICE;
    cl_build_status status = self->on[index_of(device)].status;
    int has_log = !self->is_binary && (status == CL_BUILD_SUCCESS || status == CL_BUILD_ERROR);
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS: return ANSWER(cl_build_status, status);
    case CL_PROGRAM_BUILD_OPTIONS: return ANSWER_TEXT(status == CL_BUILD_NONE ? "" : self->options);
    case CL_PROGRAM_BUILD_LOG: return ANSWER_TEXT(has_log ? "the mock's log" : "");
    case CL_PROGRAM_BINARY_TYPE: return ANSWER(cl_uint, status ? 0 : CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    default: return CL_INVALID_VALUE;
    }
}

static kernel *CL_API_CALL new_kernel(program *owner, const char *name, cl_int *errcode_ret)
{
    if (!is_built(owner) || (strcmp(name, KERNEL_NAMES[0]) && strcmp(name, KERNEL_NAMES[1])))
        return created(is_built(owner) ? CL_INVALID_KERNEL_NAME : CL_INVALID_PROGRAM_EXECUTABLE, owner, errcode_ret);
    kernel *self = create_larger(owner, sizeof *self);
    strcpy(self->base.name, name);
    retain(self->program = owner);
    __atomic_add_fetch(&owner->kernels, 1, __ATOMIC_RELAXED);
    if (errcode_ret)
        *errcode_ret = CL_SUCCESS;
    return self;
}

static kernel *CL_API_CALL clone_kernel(kernel *self, cl_int *errcode_ret)
{
    return new_kernel(self->program, self->base.name, errcode_ret);
}

static cl_int CL_API_CALL all_kernels(program *self, cl_uint capacity, kernel **list, cl_uint *count)
{
    if (!is_built(self) || (list && capacity < 2))
        return is_built(self) ? CL_INVALID_VALUE : CL_INVALID_PROGRAM_EXECUTABLE;
    for (int k = 0; list && k < 2; k++)
        list[k] = new_kernel(self, KERNEL_NAMES[k ^ self->is_binary], NULL);
    if (count)
        *count = 2;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL release_kernel(kernel *self)
{
    if (__atomic_sub_fetch(&self->base.references, 1, __ATOMIC_ACQ_REL))
        return CL_SUCCESS;
    __atomic_sub_fetch(&self->program->kernels, 1, __ATOMIC_RELAXED);
    release_program(self->program);
    free(self);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL kernel_info(kernel *self, cl_kernel_info name, QUERY_PARAMETERS)
{
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return ANSWER_TEXT(self->base.name);
    case CL_KERNEL_NUM_ARGS: return ANSWER(cl_uint, 1);
    case CL_KERNEL_REFERENCE_COUNT: return ANSWER(cl_uint, self->base.references);
    case CL_KERNEL_CONTEXT: return ANSWER(object *, self->program->context);
    case CL_KERNEL_PROGRAM: return ANSWER(program *, self->program);
    case CL_KERNEL_ATTRIBUTES: return ANSWER_TEXT(self->program->is_binary ? "" : self->base.name);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL argument_info(kernel *self, cl_uint index, cl_kernel_arg_info name, QUERY_PARAMETERS)
{
    if (index != 0)
        return CL_INVALID_ARG_INDEX;
    return name == CL_KERNEL_ARG_NAME && !self->program->is_binary ? ANSWER_TEXT("out") : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

static cl_int CL_API_CALL work_group_info(kernel *self, cl_device_id device, cl_kernel_work_group_info name,
                                          QUERY_PARAMETERS)
{
    size_t most = self->program->is_binary && has_quirk("unfaithful") ? 64 : 256;
    return name == CL_KERNEL_WORK_GROUP_SIZE ? ANSWER(size_t, most) : CL_INVALID_VALUE;
}

static void tell_path(const char *function, void *caller)
{
#ifndef _WIN32
    Dl_info module;
    if (has_quirk("tells_path") && dladdr(caller, &module))
        fprintf(stderr, "mock: %s %s\n", function, strstr(module.dli_fname, "libOpenCL") ? "watched" : "idle");
#endif
}

static object *CL_API_CALL new_queue(cl_context context, cl_device_id device, cl_bitfield flags, cl_int *errcode_ret)
{
    object *queue = created(CL_SUCCESS, context, errcode_ret);
    queue->device = (object *)device;
    queue->type = flags;
    return queue;
}

static cl_int CL_API_CALL queue_info(object *self, cl_command_queue_info name, QUERY_PARAMETERS)
{
    return name == CL_QUEUE_PROPERTIES ? ANSWER(cl_bitfield, self->type) : CL_INVALID_VALUE;
}

static cl_int CL_API_CALL launch(object *queue, kernel *self, cl_uint dimensions, const size_t *offset,
                                 const size_t *global, const size_t *local, cl_uint count, const cl_event *list,
                                 launch_event **event)
{
    tell_path("launch", __builtin_return_address(0));
    __typeof__(*self->program->on) *on = &self->program->on[index_of(queue->device)];
    if (on->status != CL_BUILD_SUCCESS)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    if (queue->type & RECORDABLE)
        return event ? CL_INVALID_OPERATION : CL_SUCCESS;
    on->binary.is_warm |= !self->program->is_frozen;
    last_result = on->binary.code;
    if (event) {
        *event = create_larger(queue, sizeof **event);
        (*event)->waits_before = waits;
    }
    return CL_SUCCESS;
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    tell_path("finish", __builtin_return_address(0));
    waits++;
    return CL_SUCCESS;
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *list) { return finish(NULL); }

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                                      size_t size, void *to, cl_uint count, const cl_event *list, cl_event *event)
{
    waits += blocking;
    memcpy(to, &last_result, sizeof last_result);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL event_info(launch_event *self, cl_event_info name, QUERY_PARAMETERS)
{
    if (name == CL_EVENT_REFERENCE_COUNT)
        return ANSWER(cl_uint, self->base.references);
    return ANSWER(cl_int, waits > self->waits_before ? CL_COMPLETE : CL_RUNNING);
}

static cl_int CL_API_CALL device_info(cl_device_id self, cl_device_info name, QUERY_PARAMETERS)
{
    const char *text = getenv(name == CL_DEVICE_NAME ? "MOCK_DEVICE_NAME" : name == CL_DRIVER_VERSION ? "MOCK_DRIVER_VERSION" : "");
    return text ? ANSWER_TEXT(text) : clGetDeviceInfo(self, name, size, value, size_ret);
}

static cl_int CL_API_CALL platform_info(cl_platform_id self, cl_platform_info name, QUERY_PARAMETERS)
{
    const char *text = getenv(name == CL_PLATFORM_NAME ? "MOCK_PLATFORM_NAME" : name == CL_PLATFORM_VERSION ? "MOCK_PLATFORM_VERSION" : "");
    return text ? ANSWER_TEXT(text) : clGetPlatformInfo(self, name, size, value, size_ret);
}

static void *CL_API_CALL look_up(cl_platform_id self, const char *name)
{
    return strcmp(name, "clCreateProgramWithILKHR") ? extension_function((object *)self, name) : (void *)from_il;
}

static void add_compiler(void **table)
{
    table[SLOT(clGetPlatformInfo)] = platform_info;
    table[SLOT(clGetDeviceInfo)] = device_info;
    table[SLOT(clGetExtensionFunctionAddressForPlatform)] = look_up;
    table[SLOT(clCreateCommandQueue)] = new_queue;
    table[SLOT(clGetCommandQueueInfo)] = queue_info;
    table[SLOT(clCreateProgramWithSource)] = from_source;
    table[SLOT(clCreateProgramWithIL)] = from_il;
    table[SLOT(clCreateProgramWithBinary)] = from_binary;
    table[SLOT(clSetProgramSpecializationConstant)] = set_constant;
    table[SLOT(clSetProgramReleaseCallback)] = set_release_callback;
    table[SLOT(clReleaseProgram)] = release_program;
    table[SLOT(clBuildProgram)] = build;
    table[SLOT(clGetProgramInfo)] = program_info;
    table[SLOT(clGetProgramBuildInfo)] = build_info;
    table[SLOT(clCreateKernel)] = new_kernel;
    table[SLOT(clCloneKernel)] = clone_kernel;
    table[SLOT(clCreateKernelsInProgram)] = all_kernels;
    table[SLOT(clReleaseKernel)] = release_kernel;
    table[SLOT(clGetKernelInfo)] = kernel_info;
    table[SLOT(clGetKernelArgInfo)] = argument_info;
    table[SLOT(clGetKernelWorkGroupInfo)] = work_group_info;
    table[SLOT(clEnqueueNDRangeKernel)] = launch;
    table[SLOT(clEnqueueReadBuffer)] = read_buffer;
    table[SLOT(clFinish)] = finish;
    table[SLOT(clWaitForEvents)] = wait_for_events;
    table[SLOT(clGetEventInfo)] = event_info;
}
