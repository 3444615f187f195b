/* What this build of the mock driver is. `Mock` in crates/testkit sets these macros and describes them. */
#pragma once

#include "khronos.h"

#define ICD_1 1
#define ICD_2 2
#define FULL 3
#define PIXEL 4

#define FROM_CONSTRUCTOR 1
#define FROM_LISTING 2
#define FROM_THREAD 3
#define FOR_DEVICES 4

#ifndef MOCK_KIND
#define MOCK_KIND ICD_1
#endif
#ifndef MOCK_NAME
#define MOCK_NAME "Mock"
#endif
#ifndef MOCK_VERSION
#define MOCK_VERSION 31
#endif
#ifndef MOCK_PLATFORMS
#define MOCK_PLATFORMS 1
#endif
#ifndef MOCK_DEVICES
#define MOCK_DEVICES "G"
#endif
#ifndef MOCK_WITHOUT
#define MOCK_WITHOUT ""
#endif
#ifndef MOCK_FAULTS
#define MOCK_FAULTS ""
#endif
#ifndef MOCK_REENTER
#define MOCK_REENTER 0
#endif

#ifdef MOCK_ADRENO
#define MOCK_SUFFIX "QCOM"
#ifndef MOCK_VENDOR_EXTENSIONS
#define MOCK_VENDOR_EXTENSIONS " cl_qcom_ml_ops cl_qcom_recordable_queues cl_qcom_perf_hint cl_qcom_priority_hint"
#endif
#else
#define MOCK_SUFFIX MOCK_NAME
#endif
#ifndef MOCK_VENDOR_EXTENSIONS
#define MOCK_VENDOR_EXTENSIONS ""
#endif

#define IS_ICD (MOCK_KIND == ICD_1 || MOCK_KIND == ICD_2)

/* The OpenCL version from which the driver has each group of functions. */
enum {
    V10 = 10, V11 = 11, V12 = 12, V20 = 20, V21 = 21, V22 = 22, V30 = 30, V31 = 31,
    ENTRY = 10,
    INFO = 10,
#ifdef MOCK_NO_DEPRECATED
    OLD = 99,
#else
    OLD = 10,
#endif
};

/* Which groups are exported by name. A plain ICD exports what NVIDIA's does: the ENTRY and INFO functions. */
#if MOCK_KIND == FULL || defined(MOCK_EXPORT_ALL)
#define EXPORTED_VERSION MOCK_VERSION
#define LINK_V10 EXPORT
#else
#define EXPORTED_VERSION 0
#define LINK_V10
#endif
#if MOCK_KIND != PIXEL
#define LINK_ENTRY EXPORT
#else
#define LINK_ENTRY
#endif
#ifndef MOCK_INFO_IN_TABLE_ONLY
#define LINK_INFO LINK_ENTRY
#else
#define LINK_INFO
#endif
#ifndef MOCK_NO_DEPRECATED
#define LINK_OLD LINK_V10
#else
#define LINK_OLD
#endif
#if EXPORTED_VERSION >= 11
#define LINK_V11 EXPORT
#else
#define LINK_V11
#endif
#if EXPORTED_VERSION >= 12
#define LINK_V12 EXPORT
#else
#define LINK_V12
#endif
#if EXPORTED_VERSION >= 20
#define LINK_V20 EXPORT
#else
#define LINK_V20
#endif
#if EXPORTED_VERSION >= 21
#define LINK_V21 EXPORT
#else
#define LINK_V21
#endif
#if EXPORTED_VERSION >= 22
#define LINK_V22 EXPORT
#else
#define LINK_V22
#endif
#if EXPORTED_VERSION >= 30
#define LINK_V30 EXPORT
#else
#define LINK_V30
#endif
#if EXPORTED_VERSION >= 31
#define LINK_V31 EXPORT
#else
#define LINK_V31
#endif
