/* Qualcomm's functions as clshim exports them: CLML (cl_qcom_ml_ops) as plain symbols, and Adreno's other extensions.
 *
 * It needs only the Khronos headers. Qualcomm's are included first if they are in CL/, and their types are then used.
 * If yours are elsewhere, include them before this one.
 *
 * Descriptors are opaque here: pass a pointer to Qualcomm's structure, or for a tensor to one of the two below.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef CLSHIM_QCOM_H
#define CLSHIM_QCOM_H

#include <CL/cl.h>
#include <stdint.h>

#ifdef __has_include
#if __has_include(<CL/cl_ext_qcom.h>)
#include <CL/cl_ext_qcom.h>
#endif
#if __has_include(<CL/cl_qcom_ml_ops.h>)
#include <CL/cl_qcom_ml_ops.h>
#endif
#endif

#ifdef CL_QUEUE_RECORDABLE_QCOM
#define CLSHIM_VENDOR_RECORDINGS 1
#else
#define CLSHIM_VENDOR_RECORDINGS 0
#define CL_QUEUE_RECORDABLE_QCOM (1 << 30)
typedef struct _cl_recording_qcom *cl_recording_qcom;
#endif

#ifdef CL_QCOM_ML_OPS_H_MAJOR_VERSION
#define CLSHIM_VENDOR_CLML CL_QCOM_ML_OPS_H_MAJOR_VERSION
#else
#define CLSHIM_VENDOR_CLML 0
#define CL_ML_OP_NOT_ACCELERATED_QCOM -1102
#define CL_ML_INVALID_TENSOR_LAYOUT_QCOM -1103
typedef struct _cl_ml_tensor_qcom *cl_ml_tensor_qcom;
typedef struct _cl_ml_op_qcom *cl_ml_op_qcom;
typedef struct _cl_ml_tuningcache_qcom *cl_ml_tuningcache_qcom;
typedef struct _cl_ml_tensor_mem_desc_set_qcom *cl_ml_tensor_mem_desc_set_qcom;
#endif

enum { CLSHIM_ML_LAYOUT_OPTIMAL, CLSHIM_ML_LAYOUT_NCHW, CLSHIM_ML_LAYOUT_NHWC };
/* An unused tensor is the placeholder for an operator's optional one. */
enum { CLSHIM_ML_RANK_4D, CLSHIM_ML_RANK_5D, CLSHIM_ML_RANK_UNUSED };
enum { CLSHIM_ML_USAGE_UNUSED = 1, CLSHIM_ML_USAGE_PARAMETER, CLSHIM_ML_USAGE_CNN, CLSHIM_ML_USAGE_TNN };

/* Laid out as cl_ml_tensor_desc_qcom. */
typedef struct clshim_ml_tensor_desc {
    cl_channel_type channel_type;
    cl_uint layout;
    cl_uint n, c, h, w, d;
    cl_uint rank;
    cl_uint strides[5];
} clshim_ml_tensor_desc;

/* Laid out as cl_ml_tensor_memory_desc_qcom. */
typedef struct clshim_ml_tensor_memory {
    cl_ml_tensor_qcom tensor;
    cl_mem memory;
} clshim_ml_tensor_memory;

#ifdef __cplusplus
extern "C" {
#endif
#include "qcom_functions.h"
#ifdef __cplusplus
}
#endif

#endif
