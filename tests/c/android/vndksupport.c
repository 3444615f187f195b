/* Stands in for the system's libvndksupport.so. */
#include "namespaces.h"

void *android_load_sphal_library(const char *path, int flags) { return open_in(vendor_namespace(), path, flags); }
