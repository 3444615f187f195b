/* Builds, binaries and kernel names. */

static const char *maybe_broken(void)
{
    return wrong ? "kernel void add(global int *sum) {\n\tsum[0] += missing;\n}\n"
                 : "kernel void add(global int *sum) {\n\tsum[0] += 1;\n}\n";
}

static cl_program compiled(const char *source)
{
    cl_program program = from_source(source);
    CHECK(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

MISTAKE(misspelt_kernel_name)
{
    want("has no kernel \"scael\"\\n  nearest of its 6: \"scale\"");
    return STATUS(clCreateKernel, library, wrong ? "scael" : "scale");
}

MISTAKE(function_is_not_a_kernel)
{
    want("has no kernels");
    return STATUS(clCreateKernel, built(wrong ? "void run(void) {}" : "kernel void run(void) {}", NULL), "run");
}

MISTAKE(program_not_built)
{
    want("has not been built for device");
    return STATUS(clCreateKernel, wrong ? from_source(KERNELS) : library, "scale");
}

MISTAKE(failed_build_ignored)
{
    cl_program program = from_source(maybe_broken());
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    want("the last build of program#");
    return STATUS(clCreateKernel, program, "add");
}

MISTAKE(too_little_room_for_kernels)
{
    cl_kernel kernels[6];
    want("has 6 kernels, but num_kernels is 5");
    return clCreateKernelsInProgram(library, 6 - wrong, kernels, NULL);
}

MISTAKE(error_in_source)
{
    want("options: \"-DSIZE=4\"");
    want("undeclared identifier 'missing'");
    want("sum[0] += missing;");
    return clBuildProgram(from_source(maybe_broken()), 1, &s.device, "-DSIZE=4", NULL, NULL);
}

MISTAKE(error_in_compile)
{
    want("clCompileProgram failed");
    want("sum[0] += missing;");
    return clCompileProgram(from_source(maybe_broken()), 0, NULL, NULL, 0, NULL, NULL, NULL, NULL);
}

static void CL_CALLBACK count_call(cl_program program, void *calls) { __atomic_add_fetch((int *)calls, 1, __ATOMIC_SEQ_CST); }

MISTAKE(error_in_build_with_callback)
{
    static int calls;
    want("sum[0] += missing;");
    cl_int status = clBuildProgram(from_source(maybe_broken()), 0, NULL, NULL, count_call, &calls);
    while (__atomic_load_n(&calls, __ATOMIC_SEQ_CST) == 0)
        continue;
    REQUIRE(calls == 1);
    return status;
}

MISTAKE(function_missing_in_link)
{
    cl_program parts[] = {compiled("int helper(void); kernel void run(global int *to) { *to = helper(); }"),
                          compiled("int helper(void) { return 1; }")};
    want("clLinkProgram failed");
    want("helper");
    return STATUS(clLinkProgram, s.context, 0, NULL, NULL, 2 - wrong, parts, NULL, NULL);
}

MISTAKE(link_without_compile)
{
    cl_program part = (wrong ? from_source : compiled)("kernel void run(void) {}");
    want("has not been compiled");
    return STATUS(clLinkProgram, s.context, 0, NULL, NULL, 1, &part, NULL, NULL);
}

MISTAKE(misspelt_option)
{
    want("OpenCL doesn't define the option -cl-fast-math\\n  meaning");
    const char *options = wrong ? "-D A=1 -cl-mad-enable -cl-fast-math" : "-D A=1 -cl-mad-enable";
    return clBuildProgram(from_source("kernel void run(void) {}"), 0, NULL, options, NULL, NULL);
}

MISTAKE(language_version_that_the_device_lacks)
{
    want("-cl-std asks for OpenCL C 2.2, which device");
    return clBuildProgram(from_source("kernel void run(void) {}"), 0, NULL, wrong ? "-cl-std=CL2.2" : "-cl-std=CL1.2",
                          NULL, NULL);
}

/* The right twin of each loads a binary that the driver made. */
static cl_int load_binary(const char *bytes, size_t size)
{
    const unsigned char *binary = (const unsigned char *)bytes;
    if (!wrong) {
        cl_program program = built("kernel void run(void) {}", NULL);
        CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        binary = malloc(size);
        CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    }
    cl_int status;
    cl_program program = clCreateProgramWithBinary(s.context, 1, &s.device, &size, &binary, NULL, &status);
    return program ? clBuildProgram(program, 0, NULL, NULL, NULL, NULL) : status;
}

MISTAKE(binary_of_another_driver)
{
    static const char binary[256] = "QCOMBIN1";
    want("refused binary 0, of 256 bytes, which starts \"QCOMBIN1\"");
    return load_binary(binary, sizeof binary);
}

MISTAKE(source_for_binary)
{
    want("try: clCreateProgramWithSource");
    return load_binary(KERNELS, strlen(KERNELS));
}

MISTAKE(empty_binary)
{
    want("binary 0 is empty");
    return load_binary("", 0);
}

MISTAKE(no_source)
{
    const char *source = KERNELS;
    want("count is 0");
    return STATUS(clCreateProgramWithSource, s.context, !wrong, &source, NULL);
}
