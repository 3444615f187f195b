#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <jni.h>

JNIEXPORT jstring JNICALL Java_clshim_example_MainActivity_deviceName(JNIEnv *env, jclass activity)
{
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    /* With no driver the first call gives -1001, and a real app would go on with the CPU. */
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) != CL_SUCCESS ||
        clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL) != CL_SUCCESS)
        return NULL;
    return (*env)->NewStringUTF(env, name);
}
