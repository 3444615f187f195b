/* The Khronos headers, with every version's functions and no deprecation warnings. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>
#include <stddef.h>
#include <stdint.h>

/* OpenCL 3.1 is newer than the headers of most distributions. Its one function takes the slot after 3.0's last. */
#ifdef __cplusplus
extern "C"
#endif
cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(cl_command_queue, cl_kernel, cl_uint, const size_t *,
                                                     const size_t *, size_t *);

#define SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))
#define SLOT_OF_3_1 (SLOT(clSetContextDestructorCallback) + 1)
#define SLOT_COUNT (SLOT_OF_3_1 + 1)

/* What a cl_khr_icd 2.0 driver puts in two slots of its table. */
#define ICD_2_TAG ((void *)(sizeof(void *) == 8 ? (uintptr_t)0x4F50454E434C3331 : 0x434C3331))
/* The first word of an object that is not an ICD's: a loader that follows it faults. */
#define UNREADABLE ((void **)8)

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif
