/* The functions of the mock driver that answer queries or log their arguments. */
#pragma once

#include "objects.h"

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        cl_int status_ = (call);                                                                                       \
        if (status_ != CL_SUCCESS)                                                                                     \
            return status_;                                                                                            \
    } while (0)

static cl_int list_platforms(cl_uint capacity, cl_platform_id *list, cl_uint *count);
static void *extension_function(const object *platform, const char *name);
#ifdef MOCK_ADRENO
static cl_int take_hints(const cl_context_properties *properties);
#endif

static const char *version_text(char text[32])
{
    sprintf(text, "OpenCL %d.%d mock", MOCK_VERSION / 10, MOCK_VERSION % 10);
    return text;
}

static inline const char *properties_text(char text[256], const cl_properties *list)
{
    int length = sprintf(text, list ? "{" : "null");
    for (; list && *list && length < 200; list += 2)
        length += sprintf(text + length, "%#x=%#x,", (unsigned)list[0], (unsigned)list[1]);
    strcat(text, list ? "}" : "");
    return text;
}
#define PROPERTIES(list) properties_text((char[256]){0}, list)

LINK_V10 cl_int CL_API_CALL clGetPlatformIDs(cl_uint capacity, cl_platform_id *list, cl_uint *count)
{
    return list_platforms(capacity, list, count);
}

LINK_INFO cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id self, cl_platform_info name, QUERY_PARAMETERS)
{
    TRY(ENTER(self, "%#x", name));
    char text[32];
    switch (name) {
    case CL_PLATFORM_NAME: return ANSWER_TEXT(((object *)self)->name);
    case CL_PLATFORM_VENDOR: return ANSWER_TEXT("Mock vendor");
    case CL_PLATFORM_PROFILE: return ANSWER_TEXT("FULL_PROFILE");
    case CL_PLATFORM_VERSION: return ANSWER_TEXT(version_text(text));
#if IS_ICD && !defined(MOCK_NO_ICD_EXTENSION)
    case CL_PLATFORM_EXTENSIONS: return ANSWER_TEXT("cl_khr_icd cl_khr_terminate_context");
#else
    case CL_PLATFORM_EXTENSIONS: return ANSWER_TEXT("cl_khr_terminate_context");
#endif
    case CL_PLATFORM_ICD_SUFFIX_KHR: return IS_ICD ? ANSWER_TEXT(MOCK_SUFFIX) : CL_INVALID_VALUE;
    default: return CL_INVALID_VALUE;
    }
}

static cl_uint find_devices(const object *platform, cl_device_type type, cl_uint capacity, cl_device_id *list)
{
    cl_uint found = 0;
    for (int d = 0; d < DEVICE_COUNT; d++) {
        object *device = &devices[platform - platforms][d];
        if (!(type & device->type) && !(type & CL_DEVICE_TYPE_DEFAULT && d == 0))
            continue;
        if (list && found < capacity)
            list[found] = (cl_device_id)device;
        found++;
    }
    return found;
}

LINK_V10 cl_int CL_API_CALL clGetDeviceIDs(cl_platform_id self, cl_device_type type, cl_uint capacity,
                                           cl_device_id *list, cl_uint *count)
{
    TRY(ENTER(self, "%#x", (unsigned)type));
    if (list ? capacity == 0 : !count)
        return CL_INVALID_VALUE;
    cl_uint found = find_devices((object *)self, type, capacity, list);
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

LINK_V10 cl_int CL_API_CALL clGetDeviceInfo(cl_device_id self, cl_device_info name, QUERY_PARAMETERS)
{
    TRY(ENTER(self, "%#x", name));
    const object *device = (object *)self;
    char text[32];
    switch (name) {
    case CL_DEVICE_NAME: return ANSWER_TEXT(device->name);
    case CL_DEVICE_VENDOR: return ANSWER_TEXT("Mock vendor");
    case CL_DEVICE_VERSION: return ANSWER_TEXT(version_text(text));
    case CL_DRIVER_VERSION: return ANSWER_TEXT("1.0");
    case CL_DEVICE_EXTENSIONS: return ANSWER_TEXT("cl_khr_terminate_context" MOCK_VENDOR_EXTENSIONS);
    case CL_DEVICE_TYPE: return ANSWER(cl_device_type, device->type);
    case CL_DEVICE_PLATFORM: return ANSWER(object *, device->platform);
    case CL_DEVICE_AVAILABLE: return ANSWER(cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return ANSWER(cl_uint, 12);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return ANSWER(size_t, 256);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer((size_t[]){256, 128, 64}, sizeof(size_t[3]), size, value, size_ret);
    default: return CL_INVALID_VALUE;
    }
}

static cl_context create_context(cl_int status, const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *list, cl_int *errcode_ret)
{
#ifdef MOCK_ADRENO
    status = status == CL_SUCCESS ? take_hints(properties) : status;
#endif
    object *context = created(status, status == CL_SUCCESS ? list[0] : NULL, errcode_ret);
    if (context) {
        context->device = (object *)list[0];
        context->device_count = count;
    }
    return (cl_context)context;
}

static object *platform_in(const cl_context_properties *properties)
{
    for (; properties && *properties; properties += 2)
        if (*properties == CL_CONTEXT_PLATFORM)
            return (object *)properties[1];
    return platforms;
}

typedef void(CL_CALLBACK *context_callback)(const char *, const void *, size_t, void *);

LINK_V10 cl_context CL_API_CALL clCreateContext(const cl_context_properties *properties, cl_uint count,
                                                const cl_device_id *list, context_callback notify, void *user_data,
                                                cl_int *errcode_ret)
{
    return create_context(ENTER(count && list ? list[0] : NULL, "devices=%u", count), properties, count, list,
                          errcode_ret);
}

LINK_V10 cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                                        context_callback notify, void *user_data, cl_int *errcode_ret)
{
    const object *platform = platform_in(properties);
    cl_device_id first;
    cl_int status = ENTER(platform, "%#x", (unsigned)type);
    cl_uint count = status == CL_SUCCESS ? find_devices(platform, type, 1, &first) : 0;
    return create_context(status == CL_SUCCESS && !count ? CL_DEVICE_NOT_FOUND : status, properties, count, &first,
                          errcode_ret);
}

LINK_V10 cl_int CL_API_CALL clGetContextInfo(cl_context self, cl_context_info name, QUERY_PARAMETERS)
{
    TRY(ENTER(self, "%#x", name));
    const object *context = (object *)self;
    switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return ANSWER(cl_uint, context->references);
    case CL_CONTEXT_NUM_DEVICES: return ANSWER(cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES: return ANSWER(object *, context->device);
    default: return CL_INVALID_VALUE;
    }
}

LINK_V10 cl_int CL_API_CALL clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info name,
                                                  QUERY_PARAMETERS)
{
    TRY(ENTER(platform_in(properties), "%#x", name));
    return CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
}

static inline cl_command_queue with_flags(object *queue, cl_bitfield flags)
{
#ifndef MOCK_BARE
    if (queue)
        queue->flags = flags;
#endif
    return (cl_command_queue)queue;
}

LINK_OLD cl_command_queue CL_API_CALL clCreateCommandQueue(cl_context self, cl_device_id device,
                                                           cl_command_queue_properties flags, cl_int *errcode_ret)
{
    return with_flags(created(ENTER(self, "flags=%#x", (unsigned)flags), self, errcode_ret), flags);
}

LINK_V20 cl_command_queue CL_API_CALL clCreateCommandQueueWithProperties(cl_context self, cl_device_id device,
                                                                         const cl_queue_properties *properties,
                                                                         cl_int *errcode_ret)
{
    cl_bitfield flags = 0;
    for (const cl_queue_properties *property = properties; property && *property; property += 2)
        flags |= *property == CL_QUEUE_PROPERTIES ? property[1] : 0;
    return with_flags(created(ENTER(self, "%s", PROPERTIES(properties)), self, errcode_ret), flags);
}

/* Only the Adreno has times. Each stage of a command takes 10 ns. */
LINK_V10 cl_int CL_API_CALL clGetEventProfilingInfo(cl_event self, cl_profiling_info name, QUERY_PARAMETERS)
{
    TRY(ENTER(self, ""));
#ifdef MOCK_ADRENO
    return ANSWER(cl_ulong, 1000 + 10 * (name - CL_PROFILING_COMMAND_QUEUED));
#else
    return CL_INVALID_VALUE;
#endif
}

#define MEMORY_FORMAT "flags=%#x host=%#x"
#define MEMORY_ARGUMENTS (unsigned)flags, (unsigned)(uintptr_t)host

LINK_V10 cl_mem CL_API_CALL clCreateBuffer(cl_context self, cl_mem_flags flags, size_t size, void *host,
                                           cl_int *errcode_ret)
{
#ifdef MOCK_BARE
    if (errcode_ret)
        *errcode_ret = CL_SUCCESS;
    return create_buffer();
#endif
    return created(ENTER(self, MEMORY_FORMAT " size=%d", MEMORY_ARGUMENTS, (int)size), self, errcode_ret);
}

LINK_V30 cl_mem CL_API_CALL clCreateBufferWithProperties(cl_context self, const cl_mem_properties *properties,
                                                         cl_mem_flags flags, size_t size, void *host,
                                                         cl_int *errcode_ret)
{
    cl_int status = ENTER(self, "%s " MEMORY_FORMAT " size=%d", PROPERTIES(properties), MEMORY_ARGUMENTS, (int)size);
    return created(status, self, errcode_ret);
}

static inline const char *image_text(char text[256], const cl_image_format *format, const cl_image_desc *image)
{
    if (!format || !image)
        return "incomplete";
    sprintf(text, "format=%#x/%#x type=%#x size=%dx%dx%d pitch=%d/%d", format->image_channel_order,
            format->image_channel_data_type, image->image_type, (int)image->image_width, (int)image->image_height,
            (int)image->image_depth, (int)image->image_row_pitch, (int)image->image_slice_pitch);
    return text;
}
#define ENTER_IMAGE(image) ENTER(self, MEMORY_FORMAT " %s", MEMORY_ARGUMENTS, image_text((char[256]){0}, format, image))

LINK_OLD cl_mem CL_API_CALL clCreateImage2D(cl_context self, cl_mem_flags flags, const cl_image_format *format,
                                            size_t width, size_t height, size_t row_pitch, void *host,
                                            cl_int *errcode_ret)
{
    cl_image_desc image = {CL_MEM_OBJECT_IMAGE2D, width, height, .image_row_pitch = row_pitch};
    return created(ENTER_IMAGE(&image), self, errcode_ret);
}

LINK_OLD cl_mem CL_API_CALL clCreateImage3D(cl_context self, cl_mem_flags flags, const cl_image_format *format,
                                            size_t width, size_t height, size_t depth, size_t row_pitch,
                                            size_t slice_pitch, void *host, cl_int *errcode_ret)
{
    cl_image_desc image = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
    return created(ENTER_IMAGE(&image), self, errcode_ret);
}

LINK_V12 cl_mem CL_API_CALL clCreateImage(cl_context self, cl_mem_flags flags, const cl_image_format *format,
                                          const cl_image_desc *image, void *host, cl_int *errcode_ret)
{
    return created(ENTER_IMAGE(image), self, errcode_ret);
}

LINK_V30 cl_mem CL_API_CALL clCreateImageWithProperties(cl_context self, const cl_mem_properties *properties,
                                                        cl_mem_flags flags, const cl_image_format *format,
                                                        const cl_image_desc *image, void *host, cl_int *errcode_ret)
{
    return created(ENTER_IMAGE(image), self, errcode_ret);
}

LINK_OLD cl_sampler CL_API_CALL clCreateSampler(cl_context self, cl_bool normalized, cl_addressing_mode addressing,
                                                cl_filter_mode filter, cl_int *errcode_ret)
{
    return created(ENTER(self, "normalized=%u addressing=%#x filter=%#x", normalized, addressing, filter), self,
                   errcode_ret);
}

LINK_V20 cl_sampler CL_API_CALL clCreateSamplerWithProperties(cl_context self, const cl_sampler_properties *properties,
                                                              cl_int *errcode_ret)
{
    return created(ENTER(self, "%s", PROPERTIES(properties)), self, errcode_ret);
}

LINK_V10 cl_kernel CL_API_CALL clCreateKernel(cl_program self, const char *name, cl_int *errcode_ret)
{
    cl_int status = ENTER(self, "");
    object *kernel = created(status == CL_SUCCESS && !name ? CL_INVALID_VALUE : status, self, errcode_ret);
    if (kernel)
        strncpy(kernel->name, name, sizeof kernel->name - 1);
    return (cl_kernel)kernel;
}

LINK_V10 cl_int CL_API_CALL clGetKernelInfo(cl_kernel self, cl_kernel_info name, QUERY_PARAMETERS)
{
    TRY(ENTER(self, "%#x", name));
    return name == CL_KERNEL_FUNCTION_NAME ? ANSWER_TEXT(((object *)self)->name) : CL_INVALID_VALUE;
}

LINK_OLD cl_int CL_API_CALL clEnqueueMarker(cl_command_queue self, cl_event *event)
{
    TRY(ENTER(self, ""));
    return enqueued(event ? CL_SUCCESS : CL_INVALID_VALUE, self, event);
}

LINK_OLD cl_int CL_API_CALL clEnqueueWaitForEvents(cl_command_queue self, cl_uint count, const cl_event *list)
{
    return ENTER(self, "waits=%u", count);
}

LINK_V12 cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue self, cl_uint count, const cl_event *list,
                                                        cl_event *event)
{
    return enqueued(ENTER(self, "waits=%u", count), self, event);
}

LINK_V12 cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue self, cl_uint count, const cl_event *list,
                                                         cl_event *event)
{
    return enqueued(ENTER(self, "waits=%u", count), self, event);
}

LINK_V10 cl_int CL_API_CALL clWaitForEvents(cl_uint count, const cl_event *list)
{
    return ENTER(count && list ? list[0] : NULL, "waits=%u", count);
}

LINK_OLD cl_int CL_API_CALL clUnloadCompiler(void) { return ENTER(platforms, ""); }

static char memory[4096];

static inline void *mapped(cl_int status, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = status;
    return status == CL_SUCCESS ? memory : NULL;
}

LINK_V10 void *CL_API_CALL clEnqueueMapBuffer(cl_command_queue self, cl_mem buffer, cl_bool blocking,
                                              cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                                              const cl_event *list, cl_event *event, cl_int *errcode_ret)
{
    return mapped(enqueued(ENTER(self, ""), self, event), errcode_ret);
}

LINK_V10 void *CL_API_CALL clEnqueueMapImage(cl_command_queue self, cl_mem image, cl_bool blocking, cl_map_flags flags,
                                             const size_t *origin, const size_t *region, size_t *row_pitch,
                                             size_t *slice_pitch, cl_uint count, const cl_event *list, cl_event *event,
                                             cl_int *errcode_ret)
{
    return mapped(enqueued(ENTER(self, ""), self, event), errcode_ret);
}

LINK_V20 void *CL_API_CALL clSVMAlloc(cl_context self, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    return mapped(ENTER(self, ""), NULL);
}

LINK_V20 void CL_API_CALL clSVMFree(cl_context self, void *pointer) { (void)ENTER(self, ""); }

LINK_ENTRY void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    return extension_function(platforms, name);
}

LINK_V12 void *CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id self, const char *name)
{
    return self ? extension_function((object *)self, name) : NULL;
}
