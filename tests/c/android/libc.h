/* As much of bionic as the tests' C uses. Without the NDK there are no libc headers, so this stands in for each. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

typedef struct __sFILE FILE;
extern FILE *stdout, *stderr;
#define _IONBF 2
int printf(const char *, ...), fprintf(FILE *, const char *, ...), puts(const char *), fputs(const char *, FILE *);
int sprintf(char *, const char *, ...), snprintf(char *, size_t, const char *, ...);
int vsnprintf(char *, size_t, const char *, va_list), setvbuf(FILE *, char *, int, size_t), fflush(FILE *);

void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *), exit(int);
char *getenv(const char *);
int atoi(const char *);

void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
size_t strlen(const char *);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
char *strcat(char *, const char *), *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strchr(const char *, int), *strstr(const char *, const char *);

#define SIGKILL 9
#define SIGSEGV 11
#define PR_SET_DUMPABLE 4
int raise(int), usleep(unsigned), prctl(int, ...);
unsigned sleep(unsigned);

typedef long pthread_t;
int pthread_create(pthread_t *, const void *, void *(*)(void *), void *), pthread_detach(pthread_t);

#define RTLD_LAZY 1
#define RTLD_DEFAULT (sizeof(void *) == 8 ? NULL : (void *)0xffffffff)
typedef struct {
    const char *dli_fname;
    void *dli_fbase;
    const char *dli_sname;
    void *dli_saddr;
} Dl_info;
void *dlopen(const char *, int), *dlsym(void *, const char *);
char *dlerror(void);
int dladdr(const void *, Dl_info *);
