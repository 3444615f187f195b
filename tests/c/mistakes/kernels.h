/* Launches and kernel arguments. */

#define LAUNCH(name, dimensions, global, local)                                                                        \
    clEnqueueNDRangeKernel(s.queue, kernel(name), dimensions, NULL, global, local, NO_EVENTS)

MISTAKE(local_size_does_not_divide)
{
    want("kernel \"nothing\": global size 100 is not a multiple of local size 16 in dimension 0");
    want("try: global size 112 with a bounds check");
    return LAUNCH("nothing", 1, SIZES(wrong ? 100 : 112), SIZES(16));
}

MISTAKE(last_dimension_does_not_divide)
{
    want("global size 7 is not a multiple of local size 2 in dimension 2");
    return LAUNCH("nothing", 3, SIZES(8, 8, wrong ? 7 : 8), SIZES(4, 4, 2));
}

MISTAKE(work_group_too_large)
{
    size_t most = limit(CL_DEVICE_MAX_WORK_GROUP_SIZE), *sizes = SIZES(wrong ? most / 4 : 2, 8);
    want("a work-group of %zu work-items is over the device's limit of %zu", 2 * most, most);
    return LAUNCH("nothing", 2, sizes, sizes);
}

MISTAKE(one_side_of_work_group_too_large)
{
    size_t most = limit(CL_DEVICE_MAX_WORK_ITEM_SIZES), *sizes = SIZES(wrong ? 2 * most : 16);
    want("local size %zu in dimension 0 is over the device's limit of %zu", 2 * most, most);
    return LAUNCH("nothing", 1, sizes, sizes);
}

MISTAKE(required_size_differs)
{
    want("has reqd_work_group_size(8, 2, 1), but the local size is 4, 4, 1");
    return LAUNCH("tiled", 2, SIZES(16, 16), wrong ? SIZES(4, 4) : SIZES(8, 2));
}

MISTAKE(required_size_left_out)
{
    want("has reqd_work_group_size(8, 2, 1), but the local size is NULL");
    return LAUNCH("tiled", 2, SIZES(16, 16), wrong ? NULL : SIZES(8, 2));
}

MISTAKE(required_size_in_a_task)
{
    want("but the local size is 1, 1, 1");
    return clEnqueueTask(s.queue, kernel(wrong ? "tiled" : "nothing"), NO_EVENTS);
}

MISTAKE(too_many_dimensions)
{
    want("work_dim is 4, and must be from 1 to 3");
    return LAUNCH("nothing", wrong ? 4 : 1, SIZES(16, 1, 1, 1), SIZES(16, 1, 1, 1));
}

MISTAKE(argument_not_set)
{
    cl_kernel scale = kernel("scale");
    CHECK(clSetKernelArg(scale, 0, sizeof buffer, &buffer));
    if (!wrong)
        CHECK(clSetKernelArg(scale, 1, sizeof(float), data));
    want("(-52)\\n  kernel \"scale\": argument 1 (float factor) is not set\\n  meaning");
    return clEnqueueTask(s.queue, scale, NO_EVENTS);
}

MISTAKE(argument_set_only_after_cloning)
{
    cl_kernel scale = kernel("scale");
    CHECK(clSetKernelArg(scale, 1, sizeof(float), data));
    cl_kernel clone = CREATE(clCloneKernel, scale);
    CHECK(clSetKernelArg(wrong ? scale : clone, 0, sizeof buffer, &buffer));
    want("argument 0 (global float* data) is not set\\n  meaning");
    return clEnqueueTask(s.queue, clone, NO_EVENTS);
}

MISTAKE(argument_index_past_the_end)
{
    want("kernel \"scale\" has no argument 2: it takes 2, counted from 0");
    return clSetKernelArg(kernel("scale"), wrong ? 2 : 1, sizeof(float), data);
}

MISTAKE(double_for_float)
{
    want("argument 1 (float factor) takes 4 bytes, but arg_size is 8");
    return clSetKernelArg(kernel("scale"), 1, wrong ? sizeof(double) : sizeof(float), data);
}

MISTAKE(buffer_size_for_handle_size)
{
    cl_mem handles[512] = {buffer};
    want("argument 0 (global float* data) takes a handle of %zu bytes, but arg_size is 2048", sizeof(cl_mem));
    return clSetKernelArg(kernel("scale"), 0, wrong ? 2048 : sizeof(cl_mem), handles);
}

MISTAKE(argument_size_without_argument_info)
{
    cl_program program = built("kernel void\nshift (global int *to, // , the first\n const uint4 by) {}", "-w");
    want("by) takes 16 bytes, but arg_size is 4");
    return clSetKernelArg(CREATE(clCreateKernel, program, "shift"), 1, wrong ? 4 : 16, data);
}

MISTAKE(value_for_local_memory)
{
    want("argument 1 (local float* shared) is local memory, so its value must be NULL");
    return clSetKernelArg(kernel("scale_add"), 1, 64, wrong ? data : NULL);
}

MISTAKE(no_size_for_local_memory)
{
    want("is local memory, whose size must not be 0");
    return clSetKernelArg(kernel("scale_add"), 1, wrong ? 0 : 64, NULL);
}

MISTAKE(no_value_for_scalar)
{
    want("argument 1 (float factor) needs a value, but arg_value is NULL");
    return clSetKernelArg(kernel("scale"), 1, sizeof(float), wrong ? NULL : data);
}

MISTAKE(no_value_for_sampler)
{
    cl_sampler sampler = CREATE(clCreateSampler, s.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
    want("argument 1 (sampler_t how) needs a value");
    return clSetKernelArg(kernel("sample"), 1, sizeof sampler, wrong ? NULL : &sampler);
}

MISTAKE(no_kernel)
{
    want("kernel is NULL");
    return clSetKernelArg(wrong ? NULL : kernel("scale"), 1, sizeof(float), data);
}
