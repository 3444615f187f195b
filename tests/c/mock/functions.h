/* The mock driver's functions, in dispatch table order. The includer defines a macro for each sort of entry:
 *
 *   CUSTOM   written out in behaviour.h        CREATE   makes an object      RETAIN, RELEASE  count references
 *   ENQUEUE  makes an event if asked for one   QUERY    knows no answer      ACCEPT           succeeds
 *
 * The first argument is the group that decides whether this build has the function. The list is independent of the
 * manifest on purpose: a wrong slot there has to show.
 */
CUSTOM(V10, clGetPlatformIDs)
CUSTOM(INFO, clGetPlatformInfo)
CUSTOM(V10, clGetDeviceIDs)
CUSTOM(V10, clGetDeviceInfo)
CUSTOM(V10, clCreateContext)
CUSTOM(V10, clCreateContextFromType)
RETAIN(V10, clRetainContext, cl_context)
RELEASE(V10, clReleaseContext, cl_context)
CUSTOM(V10, clGetContextInfo)
CUSTOM(OLD, clCreateCommandQueue)
RETAIN(V10, clRetainCommandQueue, cl_command_queue)
RELEASE(V10, clReleaseCommandQueue, cl_command_queue)
QUERY(V10, clGetCommandQueueInfo, cl_command_queue self, cl_command_queue_info param_name, size_t param_value_size,
    void *param_value, size_t *param_value_size_ret)
ACCEPT(OLD, clSetCommandQueueProperty, cl_command_queue self, cl_command_queue_properties properties, cl_bool enable,
    cl_command_queue_properties *old_properties)
CUSTOM(V10, clCreateBuffer)
CUSTOM(OLD, clCreateImage2D)
CUSTOM(OLD, clCreateImage3D)
RETAIN(V10, clRetainMemObject, cl_mem)
RELEASE(V10, clReleaseMemObject, cl_mem)
ACCEPT(V10, clGetSupportedImageFormats, cl_context self, cl_mem_flags flags, cl_mem_object_type image_type,
    cl_uint num_entries, cl_image_format *image_formats, cl_uint *num_image_formats)
QUERY(V10, clGetMemObjectInfo, cl_mem self, cl_mem_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
QUERY(V10, clGetImageInfo, cl_mem self, cl_image_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
CUSTOM(OLD, clCreateSampler)
RETAIN(V10, clRetainSampler, cl_sampler)
RELEASE(V10, clReleaseSampler, cl_sampler)
QUERY(V10, clGetSamplerInfo, cl_sampler self, cl_sampler_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
CREATE(V10, cl_program, clCreateProgramWithSource, cl_context self, cl_uint count, const char**strings,
    const size_t *lengths, cl_int *errcode_ret)
CREATE(V10, cl_program, clCreateProgramWithBinary, cl_context self, cl_uint num_devices,
    const cl_device_id *device_list, const size_t *lengths, const unsigned char**binaries, cl_int *binary_status,
    cl_int *errcode_ret)
RETAIN(V10, clRetainProgram, cl_program)
RELEASE(V10, clReleaseProgram, cl_program)
ACCEPT(V10, clBuildProgram, cl_program self, cl_uint num_devices, const cl_device_id *device_list, const char *options,
    void (CL_CALLBACK *pfn_notify)(cl_program program, void *user_data), void *user_data)
CUSTOM(OLD, clUnloadCompiler)
QUERY(V10, clGetProgramInfo, cl_program self, cl_program_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
QUERY(V10, clGetProgramBuildInfo, cl_program self, cl_device_id device, cl_program_build_info param_name,
    size_t param_value_size, void *param_value, size_t *param_value_size_ret)
CUSTOM(V10, clCreateKernel)
ACCEPT(V10, clCreateKernelsInProgram, cl_program self, cl_uint num_kernels, cl_kernel *kernels,
    cl_uint *num_kernels_ret)
RETAIN(V10, clRetainKernel, cl_kernel)
RELEASE(V10, clReleaseKernel, cl_kernel)
ACCEPT(V10, clSetKernelArg, cl_kernel self, cl_uint arg_index, size_t arg_size, const void *arg_value)
CUSTOM(V10, clGetKernelInfo)
QUERY(V10, clGetKernelWorkGroupInfo, cl_kernel self, cl_device_id device, cl_kernel_work_group_info param_name,
    size_t param_value_size, void *param_value, size_t *param_value_size_ret)
CUSTOM(V10, clWaitForEvents)
QUERY(V10, clGetEventInfo, cl_event self, cl_event_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
RETAIN(V10, clRetainEvent, cl_event)
RELEASE(V10, clReleaseEvent, cl_event)
CUSTOM(V10, clGetEventProfilingInfo)
ACCEPT(V10, clFlush, cl_command_queue self)
ACCEPT(V10, clFinish, cl_command_queue self)
ENQUEUE(V10, clEnqueueReadBuffer, cl_command_queue self, cl_mem buffer, cl_bool blocking_read, size_t offset,
    size_t size, void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueWriteBuffer, cl_command_queue self, cl_mem buffer, cl_bool blocking_write, size_t offset,
    size_t size, const void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueCopyBuffer, cl_command_queue self, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
    size_t dst_offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueReadImage, cl_command_queue self, cl_mem image, cl_bool blocking_read, const size_t *origin,
    const size_t *region, size_t row_pitch, size_t slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueWriteImage, cl_command_queue self, cl_mem image, cl_bool blocking_write, const size_t *origin,
    const size_t *region, size_t input_row_pitch, size_t input_slice_pitch, const void *ptr,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueCopyImage, cl_command_queue self, cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
    const size_t *dst_origin, const size_t *region, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
ENQUEUE(V10, clEnqueueCopyImageToBuffer, cl_command_queue self, cl_mem src_image, cl_mem dst_buffer,
    const size_t *src_origin, const size_t *region, size_t dst_offset, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueCopyBufferToImage, cl_command_queue self, cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
    const size_t *dst_origin, const size_t *region, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
CUSTOM(V10, clEnqueueMapBuffer)
CUSTOM(V10, clEnqueueMapImage)
ENQUEUE(V10, clEnqueueUnmapMemObject, cl_command_queue self, cl_mem memobj, void *mapped_ptr,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueNDRangeKernel, cl_command_queue self, cl_kernel kernel, cl_uint work_dim,
    const size_t *global_work_offset, const size_t *global_work_size, const size_t *local_work_size,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(OLD, clEnqueueTask, cl_command_queue self, cl_kernel kernel, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueNativeKernel, cl_command_queue self, void (CL_CALLBACK *user_func)(void*), void *args,
    size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list, const void**args_mem_loc,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
CUSTOM(OLD, clEnqueueMarker)
CUSTOM(OLD, clEnqueueWaitForEvents)
ACCEPT(OLD, clEnqueueBarrier, cl_command_queue self)
CUSTOM(ENTRY, clGetExtensionFunctionAddress)
CREATE(V10, cl_mem, clCreateFromGLBuffer, cl_context self, cl_mem_flags flags, cl_GLuint bufobj, cl_int *errcode_ret)
CREATE(OLD, cl_mem, clCreateFromGLTexture2D, cl_context self, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
    cl_GLuint texture, cl_int *errcode_ret)
CREATE(OLD, cl_mem, clCreateFromGLTexture3D, cl_context self, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
    cl_GLuint texture, cl_int *errcode_ret)
CREATE(V10, cl_mem, clCreateFromGLRenderbuffer, cl_context self, cl_mem_flags flags, cl_GLuint renderbuffer,
    cl_int *errcode_ret)
ACCEPT(V10, clGetGLObjectInfo, cl_mem self, cl_gl_object_type *gl_object_type, cl_GLuint *gl_object_name)
QUERY(V10, clGetGLTextureInfo, cl_mem self, cl_gl_texture_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
ENQUEUE(V10, clEnqueueAcquireGLObjects, cl_command_queue self, cl_uint num_objects, const cl_mem *mem_objects,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V10, clEnqueueReleaseGLObjects, cl_command_queue self, cl_uint num_objects, const cl_mem *mem_objects,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
CUSTOM(V10, clGetGLContextInfoKHR)
ACCEPT(V11, clSetEventCallback, cl_event self, cl_int command_exec_callback_type,
    void (CL_CALLBACK *pfn_notify)(cl_event event, cl_int event_command_status, void *user_data), void *user_data)
CREATE(V11, cl_mem, clCreateSubBuffer, cl_mem self, cl_mem_flags flags, cl_buffer_create_type buffer_create_type,
    const void *buffer_create_info, cl_int *errcode_ret)
ACCEPT(V11, clSetMemObjectDestructorCallback, cl_mem self,
    void (CL_CALLBACK *pfn_notify)(cl_mem memobj, void *user_data), void *user_data)
CREATE(V11, cl_event, clCreateUserEvent, cl_context self, cl_int *errcode_ret)
ACCEPT(V11, clSetUserEventStatus, cl_event self, cl_int execution_status)
ENQUEUE(V11, clEnqueueReadBufferRect, cl_command_queue self, cl_mem buffer, cl_bool blocking_read,
    const size_t *buffer_origin, const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *ptr,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V11, clEnqueueWriteBufferRect, cl_command_queue self, cl_mem buffer, cl_bool blocking_write,
    const size_t *buffer_origin, const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, const void *ptr,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V11, clEnqueueCopyBufferRect, cl_command_queue self, cl_mem src_buffer, cl_mem dst_buffer,
    const size_t *src_origin, const size_t *dst_origin, const size_t *region, size_t src_row_pitch,
    size_t src_slice_pitch, size_t dst_row_pitch, size_t dst_slice_pitch, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
ACCEPT(V11, clCreateSubDevicesEXT, cl_device_id self, const cl_device_partition_property_ext *properties,
    cl_uint num_entries, cl_device_id *out_devices, cl_uint *num_devices)
ACCEPT(V11, clRetainDeviceEXT, cl_device_id self)
ACCEPT(V11, clReleaseDeviceEXT, cl_device_id self)
CREATE(V11, cl_event, clCreateEventFromGLsyncKHR, cl_context self, cl_GLsync sync, cl_int *errcode_ret)
ACCEPT(V12, clCreateSubDevices, cl_device_id self, const cl_device_partition_property *properties, cl_uint num_devices,
    cl_device_id *out_devices, cl_uint *num_devices_ret)
ACCEPT(V12, clRetainDevice, cl_device_id self)
ACCEPT(V12, clReleaseDevice, cl_device_id self)
CUSTOM(V12, clCreateImage)
CREATE(V12, cl_program, clCreateProgramWithBuiltInKernels, cl_context self, cl_uint num_devices,
    const cl_device_id *device_list, const char *kernel_names, cl_int *errcode_ret)
ACCEPT(V12, clCompileProgram, cl_program self, cl_uint num_devices, const cl_device_id *device_list,
    const char *options, cl_uint num_input_headers, const cl_program *input_headers, const char**header_include_names,
    void (CL_CALLBACK *pfn_notify)(cl_program program, void *user_data), void *user_data)
CREATE(V12, cl_program, clLinkProgram, cl_context self, cl_uint num_devices, const cl_device_id *device_list,
    const char *options, cl_uint num_input_programs, const cl_program *input_programs,
    void (CL_CALLBACK *pfn_notify)(cl_program program, void *user_data), void *user_data, cl_int *errcode_ret)
ACCEPT(V12, clUnloadPlatformCompiler, cl_platform_id self)
QUERY(V12, clGetKernelArgInfo, cl_kernel self, cl_uint arg_index, cl_kernel_arg_info param_name,
    size_t param_value_size, void *param_value, size_t *param_value_size_ret)
ENQUEUE(V12, clEnqueueFillBuffer, cl_command_queue self, cl_mem buffer, const void *pattern, size_t pattern_size,
    size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V12, clEnqueueFillImage, cl_command_queue self, cl_mem image, const void *fill_color, const size_t *origin,
    const size_t *region, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V12, clEnqueueMigrateMemObjects, cl_command_queue self, cl_uint num_mem_objects, const cl_mem *mem_objects,
    cl_mem_migration_flags flags, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
CUSTOM(V12, clEnqueueMarkerWithWaitList)
CUSTOM(V12, clEnqueueBarrierWithWaitList)
CUSTOM(V12, clGetExtensionFunctionAddressForPlatform)
CREATE(V12, cl_mem, clCreateFromGLTexture, cl_context self, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
    cl_GLuint texture, cl_int *errcode_ret)
CREATE(V12, cl_mem, clCreateFromEGLImageKHR, cl_context self, CLeglDisplayKHR egldisplay, CLeglImageKHR eglimage,
    cl_mem_flags flags, const cl_egl_image_properties_khr *properties, cl_int *errcode_ret)
ENQUEUE(V12, clEnqueueAcquireEGLObjectsKHR, cl_command_queue self, cl_uint num_objects, const cl_mem *mem_objects,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V12, clEnqueueReleaseEGLObjectsKHR, cl_command_queue self, cl_uint num_objects, const cl_mem *mem_objects,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
CREATE(V12, cl_event, clCreateEventFromEGLSyncKHR, cl_context self, CLeglSyncKHR sync, CLeglDisplayKHR display,
    cl_int *errcode_ret)
CUSTOM(V20, clCreateCommandQueueWithProperties)
CREATE(V20, cl_mem, clCreatePipe, cl_context self, cl_mem_flags flags, cl_uint pipe_packet_size,
    cl_uint pipe_max_packets, const cl_pipe_properties *properties, cl_int *errcode_ret)
QUERY(V20, clGetPipeInfo, cl_mem self, cl_pipe_info param_name, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
CUSTOM(V20, clSVMAlloc)
CUSTOM(V20, clSVMFree)
ENQUEUE(V20, clEnqueueSVMFree, cl_command_queue self, cl_uint num_svm_pointers, void *svm_pointers[],
    void (CL_CALLBACK *pfn_free_func)(cl_command_queue queue, cl_uint num_svm_pointers, void *svm_pointers[], void *user_data),
    void *user_data, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V20, clEnqueueSVMMemcpy, cl_command_queue self, cl_bool blocking_copy, void *dst_ptr, const void *src_ptr,
    size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V20, clEnqueueSVMMemFill, cl_command_queue self, void *svm_ptr, const void *pattern, size_t pattern_size,
    size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V20, clEnqueueSVMMap, cl_command_queue self, cl_bool blocking_map, cl_map_flags flags, void *svm_ptr,
    size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
ENQUEUE(V20, clEnqueueSVMUnmap, cl_command_queue self, void *svm_ptr, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event)
CUSTOM(V20, clCreateSamplerWithProperties)
ACCEPT(V20, clSetKernelArgSVMPointer, cl_kernel self, cl_uint arg_index, const void *arg_value)
ACCEPT(V20, clSetKernelExecInfo, cl_kernel self, cl_kernel_exec_info param_name, size_t param_value_size,
    const void *param_value)
QUERY(V20, clGetKernelSubGroupInfoKHR, cl_kernel self, cl_device_id in_device, cl_kernel_sub_group_info param_name,
    size_t input_value_size, const void *input_value, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
CREATE(V21, cl_kernel, clCloneKernel, cl_kernel self, cl_int *errcode_ret)
CREATE(V21, cl_program, clCreateProgramWithIL, cl_context self, const void *il, size_t length, cl_int *errcode_ret)
ENQUEUE(V21, clEnqueueSVMMigrateMem, cl_command_queue self, cl_uint num_svm_pointers, const void**svm_pointers,
    const size_t *sizes, cl_mem_migration_flags flags, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event)
ACCEPT(V21, clGetDeviceAndHostTimer, cl_device_id self, cl_ulong *device_timestamp, cl_ulong *host_timestamp)
ACCEPT(V21, clGetHostTimer, cl_device_id self, cl_ulong *host_timestamp)
QUERY(V21, clGetKernelSubGroupInfo, cl_kernel self, cl_device_id device, cl_kernel_sub_group_info param_name,
    size_t input_value_size, const void *input_value, size_t param_value_size, void *param_value,
    size_t *param_value_size_ret)
ACCEPT(V21, clSetDefaultDeviceCommandQueue, cl_context self, cl_device_id device, cl_command_queue command_queue)
ACCEPT(V22, clSetProgramReleaseCallback, cl_program self,
    void (CL_CALLBACK *pfn_notify)(cl_program program, void *user_data), void *user_data)
ACCEPT(V22, clSetProgramSpecializationConstant, cl_program self, cl_uint spec_id, size_t spec_size,
    const void *spec_value)
CUSTOM(V30, clCreateBufferWithProperties)
CUSTOM(V30, clCreateImageWithProperties)
ACCEPT(V30, clSetContextDestructorCallback, cl_context self,
    void (CL_CALLBACK *pfn_notify)(cl_context context, void *user_data), void *user_data)
