/* Generated from cl_exports.toml: UPDATE_DOCS=1 cargo test --test qcom_header
 * Include <clshim/qcom.h>, not this file.
 */

cl_int CL_API_CALL clSetPerfHintQCOM(
    cl_context context, cl_uint perf_hint);

cl_int CL_API_CALL clGetDeviceImageInfoQCOM(
    cl_device_id device, size_t image_width, size_t image_height, const cl_image_format *image_format,
    cl_uint param_name, size_t param_value_size, void *param_value, size_t *param_value_size_ret);

cl_mem CL_API_CALL clCreateBufferFromImageQCOM(
    cl_mem image, cl_mem_flags flags, cl_int *errcode_ret);

cl_int CL_API_CALL clQueryImageInfoQCOM(
    cl_device_id device, cl_mem_flags flags, const cl_image_format *image_format, const cl_image_desc *image_desc,
    cl_uint param_name, size_t param_value_size, void *param_value, size_t *param_value_size_ret);

#if !CLSHIM_VENDOR_RECORDINGS
cl_recording_qcom CL_API_CALL clNewRecordingQCOM(
    cl_command_queue command_queue, cl_int *errcode_ret);
#endif

#if !CLSHIM_VENDOR_RECORDINGS
cl_int CL_API_CALL clEndRecordingQCOM(
    cl_recording_qcom recording);
#endif

#if !CLSHIM_VENDOR_RECORDINGS
cl_int CL_API_CALL clReleaseRecordingQCOM(
    cl_recording_qcom recording);
#endif

#if !CLSHIM_VENDOR_RECORDINGS
cl_int CL_API_CALL clRetainRecordingQCOM(
    cl_recording_qcom recording);
#endif

#if !CLSHIM_VENDOR_RECORDINGS
cl_int CL_API_CALL clEnqueueRecordingQCOM(
    cl_command_queue command_queue, cl_recording_qcom recording, size_t num_args, const void *args,
    size_t num_global_offsets, const void *global_offsets, size_t num_global_sizes, const void *global_sizes,
    size_t num_local_sizes, const void *local_sizes, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event);
#endif

#if !CLSHIM_VENDOR_RECORDINGS
cl_int CL_API_CALL clEnqueueRecordingSVMQCOM(
    cl_command_queue command_queue, cl_recording_qcom recording, size_t num_args, const void *args,
    size_t num_svm_args, const void *svm_args, size_t num_global_offsets, const void *global_offsets,
    size_t num_global_sizes, const void *global_sizes, size_t num_local_sizes, const void *local_sizes,
    size_t num_exec_infos, const void *exec_infos, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
    cl_event *event);
#endif

cl_int CL_API_CALL clQueryMLInterfaceVersionsQCOM(
    cl_int *majors, cl_int *minors, cl_uint capacity, cl_uint *count_ret);

cl_int CL_API_CALL clGetMLInterfaceQCOM(
    void *table, cl_int major, cl_int minor);

#if CLSHIM_VENDOR_CLML < 1
void *clGetMLInterfaceV1QCOM(
    cl_int minor);
#endif

#if CLSHIM_VENDOR_CLML < 2
void *clGetMLInterfaceV2QCOM(
    cl_int minor);
#endif

#if CLSHIM_VENDOR_CLML < 3
void *clGetMLInterfaceV3QCOM(
    cl_int minor);
#endif

#if CLSHIM_VENDOR_CLML < 4
void *clGetMLInterfaceV4QCOM(
    cl_int minor);
#endif

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpGemmQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom a, cl_ml_tensor_qcom b,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpTransposeQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFullyConnectedQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom weight, cl_ml_tensor_qcom bias, cl_ml_tensor_qcom output, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpConvolutionForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom weight, cl_ml_tensor_qcom bias, cl_ml_tensor_qcom output, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpConvolutionBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpConvolutionParamGradientsQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_tensor_qcom tensor5,
    cl_ml_tensor_qcom tensor6, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBatchNormForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom mean, cl_ml_tensor_qcom variance, cl_ml_tensor_qcom scale, cl_ml_tensor_qcom shift,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBatchNormAccumulateStatisticsQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_uint value, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBatchNormFinalizeStatisticsQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_uint value, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBatchNormVarianceGradientQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_tensor_qcom tensor5,
    cl_ml_tensor_qcom tensor6, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBatchNormMeanGradientQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_uint value, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_tensor_qcom tensor5,
    cl_ml_tensor_qcom tensor6, cl_ml_tensor_qcom tensor7, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBatchNormBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_uint value, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_tensor_qcom tensor5,
    cl_ml_tensor_qcom tensor6, cl_ml_tensor_qcom tensor7, cl_ml_tensor_qcom tensor8, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBatchNormParamGradientsQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_tensor_qcom tensor5,
    cl_ml_tensor_qcom tensor6, cl_ml_tensor_qcom tensor7, cl_ml_tensor_qcom tensor8, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpActivationForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom extra, cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpActivationBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpActivationParamGradientQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpPoolingForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom extra, cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpPoolingBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFusedConvolutionActivationForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, const void *activation,
    cl_ml_tensor_qcom input, cl_ml_tensor_qcom weight, cl_ml_tensor_qcom bias, cl_ml_tensor_qcom extra,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFusedConvolutionBatchNormForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, const void *batchnorm,
    cl_ml_tensor_qcom input, cl_ml_tensor_qcom weight, cl_ml_tensor_qcom bias, cl_ml_tensor_qcom output,
    cl_ml_tensor_qcom mean, cl_ml_tensor_qcom variance, cl_ml_tensor_qcom scale, cl_ml_tensor_qcom shift,
    cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFusedConvolutionBatchNormActivationForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, const void *batchnorm,
    const void *activation, cl_ml_tensor_qcom input, cl_ml_tensor_qcom weight, cl_ml_tensor_qcom bias,
    cl_ml_tensor_qcom output, cl_ml_tensor_qcom extra, cl_ml_tensor_qcom mean, cl_ml_tensor_qcom variance,
    cl_ml_tensor_qcom scale, cl_ml_tensor_qcom shift, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBinaryQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom a, cl_ml_tensor_qcom b,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpSoftmaxQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpLossForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpLossBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFillQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpConcatQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom *inputs,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpPermuteQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpReshapeQCOM(
    cl_context context, const intptr_t *properties, cl_ml_tensor_qcom input, cl_ml_tensor_qcom output,
    cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpDepthToSpaceQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFusedDepthToSpaceActivationQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, const void *activation,
    cl_ml_tensor_qcom tensor1, cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 4.0 */
cl_int clCreateMLOpEmbeddingQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 4.0 */
cl_int clCreateMLOpResizeQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpResizeBilinearQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpPadQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpPadBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpCopyQCOM(
    cl_context context, const intptr_t *properties, cl_ml_tensor_qcom tensor1, cl_ml_tensor_qcom tensor2,
    cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1 */
cl_int clCreateMLTensorQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom *tensor);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clGetMLTensorMemorySizeQCOM(
    cl_context context, cl_ml_tensor_qcom tensor, cl_uint *size);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clReleaseMLOpQCOM(
    cl_ml_op_qcom op);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clReleaseMLTensorQCOM(
    cl_ml_tensor_qcom tensor);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clEnqueueMLOpQCOM(
    cl_command_queue command_queue, cl_ml_op_qcom op, cl_ml_tensor_mem_desc_set_qcom descriptor_set,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clEnqueueMLOpImmutableQCOM(
    cl_command_queue command_queue, cl_ml_op_qcom op, cl_ml_tensor_mem_desc_set_qcom descriptor_set,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clEnqueueRecordingMLOpQCOM(
    cl_command_queue command_queue, cl_recording_qcom recording, size_t num_args, const void *args, size_t num_op_args,
    const void *op_args, size_t num_svm_args, const void *svm_args, size_t num_global_offsets,
    const void *global_offsets, size_t num_global_sizes, const void *global_sizes, size_t num_local_sizes,
    const void *local_sizes, size_t num_exec_infos, const void *exec_infos, cl_uint num_events_in_wait_list,
    const cl_event *event_wait_list, cl_event *event);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clEnqueueReadMLTensorDataQCOM(
    cl_command_queue command_queue, cl_ml_tensor_qcom tensor, cl_mem memory, void *ptr, cl_uint layout,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clEnqueueWriteMLTensorDataQCOM(
    cl_command_queue command_queue, void *ptr, cl_uint layout, cl_ml_tensor_qcom tensor, cl_mem memory,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clEnqueueCopyMLTensorDataQCOM(
    cl_command_queue command_queue, cl_ml_tensor_qcom src_tensor, cl_mem src_buffer, cl_ml_tensor_qcom dst_tensor,
    cl_mem dst_buffer, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLTuningCacheQCOM(
    cl_ml_tuningcache_qcom *tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clTuneMLOpQCOM(
    cl_command_queue command_queue, cl_ml_op_qcom op, cl_ml_tensor_mem_desc_set_qcom descriptor_set,
    cl_ml_tuningcache_qcom tuning_cache, cl_ulong *result);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clSaveMLTuningCacheQCOM(
    cl_ml_tuningcache_qcom tuning_cache, size_t capacity, unsigned char *data, size_t *size);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clLoadMLTuningCacheQCOM(
    cl_ml_tuningcache_qcom tuning_cache, size_t size, unsigned char *data);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clReleaseMLTuningCacheQCOM(
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLTensorMemoryDescriptorSetQCOM(
    cl_ml_tensor_mem_desc_set_qcom *descriptor_set);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clReleaseMLTensorMemoryDescriptorSetQCOM(
    cl_ml_tensor_mem_desc_set_qcom descriptor_set);

/* CLML 1.0, 2.0, 3.0, 3.1, 4.0 */
cl_int clUpdateMLTensorMemoryDescriptorSetQCOM(
    cl_ml_tensor_mem_desc_set_qcom descriptor_set, uint32_t count, void *descriptors);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpClipQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom input,
    cl_ml_tensor_qcom output, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpSliceQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpGatherQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpBinaryBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_tensor_qcom tensor5,
    cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpResizeBilinearBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpSliceBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpGatherBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpArgMaxQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpOneHotQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpSpaceToDepthQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpUnaryQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateMLOpSoftmaxBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 2.0, 3.0, 3.1, 4.0 */
cl_int clCreateKernelArgMLTensorQCOM(
    cl_context context, const void *descriptor, cl_mem *memory);

/* CLML 3.0, 3.1, 4.0 */
cl_int clGetMLOpDeviceMemoryRequirementsQCOM(
    cl_context context, cl_ml_op_qcom op, cl_uint *size);

/* CLML 3.0, 3.1, 4.0 */
cl_int clUpdateMLOpDeviceMemoryQCOM(
    cl_context context, cl_ml_op_qcom op, cl_mem memory);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpLocalResponseNormQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpLocalResponseNormBackwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpUpdateParameterSGDQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpUpdateParameterADAMQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_tensor_qcom tensor5,
    cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFusedBinaryActivationQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, const void *activation,
    cl_ml_tensor_qcom tensor1, cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4,
    cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFusedFullyConnectedActivationQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, const void *activation,
    cl_ml_tensor_qcom tensor1, cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4,
    cl_ml_tensor_qcom tensor5, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 3.0, 3.1, 4.0 */
cl_int clCreateMLOpFusedGemmActivationQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, const void *activation,
    cl_ml_tensor_qcom tensor1, cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4,
    cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 4.0 */
cl_int clCreateMLOpLayerNormForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 4.0 */
cl_int clCreateMLOpMultiHeadAttentionForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_tensor_qcom tensor5,
    cl_ml_tensor_qcom tensor6, cl_ml_tensor_qcom tensor7, cl_ml_tensor_qcom tensor8, cl_ml_tensor_qcom tensor9,
    cl_ml_tensor_qcom tensor10, cl_ml_tensor_qcom tensor11, cl_ml_tensor_qcom tensor12, cl_ml_tensor_qcom tensor13,
    cl_ml_tensor_qcom tensor14, cl_ml_tensor_qcom tensor15, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 4.0 */
cl_int clCreateMLOpGroupNormForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 4.0 */
cl_int clCreateMLOpGLUForwardQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_tensor_qcom tensor3, cl_ml_tensor_qcom tensor4, cl_ml_op_qcom *op,
    cl_ml_tuningcache_qcom tuning_cache);

/* CLML 4.0 */
cl_int clCreateMLOpFusedReshapePermuteQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_ml_tensor_qcom tensor1,
    cl_ml_tensor_qcom tensor2, cl_ml_op_qcom *op, cl_ml_tuningcache_qcom tuning_cache);

/* CLML 4.0 */
cl_int clCreateMLTensorWithUsageQCOM(
    cl_context context, const intptr_t *properties, const void *descriptor, cl_uint usage, cl_ml_tensor_qcom *tensor);
