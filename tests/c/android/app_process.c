/* Stands in for Android's runtime: makes an app's linker namespace as libnativeloader does, and runs code in it.
 *
 *   app_process LIBRARY_FOLDER TARGET_LEVEL VENDOR_NAMES STEP...
 *
 * VENDOR_NAMES are the vendor's libraries that the app may load, separated by colons. The steps:
 *
 *   vendor=PATH   loads a library in the vendor's namespace, as EGL does
 *   load=FILE     loads one of the app's libraries, as System.loadLibrary does
 *   call=NAME     calls a function of the library that was loaded last
 *   undumpable    leaves the process as the zygote leaves a release app
 */
#include "namespaces.h"

static const char *value_of(const char *step, const char *start)
{
    return strncmp(step, start, strlen(start)) ? NULL : step + strlen(start);
}

int main(int argc, char **argv)
{
    void (*set_level)(int) = platform_function("android_set_application_target_sdk_version");
    void *(*create)(const char *name, const char *search, const char *defaults, uint64_t type, const char *permitted,
                    void *parent) = platform_function("android_create_namespace");
    _Bool (*link)(void *from, void *to, const char *names) = platform_function("android_link_namespaces");

    const char *folder = argv[1], *vendor_names = argv[3], *value;
    set_level(atoi(argv[2]));
    void *vendor = vendor_namespace();
    void *app = needed(create("classloader-namespace", NULL, folder, ISOLATED, "/data:/mnt/expand", NULL));
    if (!link(app, NULL, "libc.so:libdl.so:liblog.so:libm.so") || (*vendor_names && !link(app, vendor, vendor_names)))
        needed(NULL);

    void *last = NULL;
    for (char **step = argv + 4; *step; step++) {
        if ((value = value_of(*step, "vendor="))) {
            needed(open_in(vendor, value, RTLD_LAZY));
        } else if ((value = value_of(*step, "load="))) {
            char path[512];
            snprintf(path, sizeof path, "%s/%s", folder, value);
            last = needed(open_in(app, path, RTLD_LAZY));
        } else if ((value = value_of(*step, "call="))) {
            ((void (*)(void))needed(dlsym(last, value)))();
        } else if (strcmp(*step, "undumpable") || prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)) {
            fprintf(stderr, "app_process: can't do %s\n", *step);
            return 1;
        }
    }
    return 0;
}
