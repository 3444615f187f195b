// A program's entry point, in place of the NDK's crtbegin_dynamic.o.

int main(int argc, char **argv, char **environment);
_Noreturn void __libc_init(void *stack, void (*unused)(void), int (*main)(int, char **, char **), void *arrays);

// The dynamic linker runs the constructors. libc reads only the list of destructors, left empty here.
__attribute__((used)) static void start_main(void *stack) {
    static void *arrays[8];
    __libc_init(stack, 0, main, arrays);
}

__asm__(".text\n.globl _start\n.type _start, %function\n_start:\n"
#if defined(__aarch64__)
        "mov x29, #0\nmov x30, #0\nmov x0, sp\nb start_main\n"
#elif defined(__arm__)
        "mov r0, #0\nmov lr, r0\nmov r0, sp\nb start_main\n"
#else
        "xor %ebp, %ebp\nmov %rsp, %rdi\nand $-16, %rsp\ncall start_main\n"
#endif
);
