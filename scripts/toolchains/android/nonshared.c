// What bionic expects each library and program to carry itself, in place of the NDK's crtbegin_so.o.

int __cxa_atexit(void (*function)(void *), void *argument, void *owner);
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *owner);

void *__dso_handle = &__dso_handle;

static void call(void *function) { ((void (*)(void))function)(); }

int atexit(void (*function)(void)) { return __cxa_atexit(call, (void *)function, &__dso_handle); }

int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void)) {
    return __register_atfork(prepare, parent, child, &__dso_handle);
}
