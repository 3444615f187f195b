/* Buffers, images and transfers. */

#define NEW_BUFFER(flags, size, host) STATUS(clCreateBuffer, s.context, flags, size, host)
#define SUB_BUFFER(parent, flags, origin, size)                                                                        \
    STATUS(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, (&(cl_buffer_region){origin, size}))
#define NEW_IMAGE(format, host, ...) STATUS(clCreateImage, s.context, 0, format, (&(cl_image_desc){__VA_ARGS__}), host)

MISTAKE(empty_buffer)
{
    want("size is 0");
    return NEW_BUFFER(0, wrong ? 0 : 1, NULL);
}

MISTAKE(buffer_too_large)
{
    want("size %zu is over the device's limit of %zu bytes", (size_t)1 << 50, limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
    return NEW_BUFFER(0, (size_t)1 << (wrong ? 50 : 10), NULL);
}

MISTAKE(shared_memory_too_large)
{
    want("clSVMAlloc failed: it returned NULL\\n  size %zu is over the device's limit", (size_t)1 << 50);
    return clSVMAlloc(s.context, CL_MEM_READ_WRITE, (size_t)1 << (wrong ? 50 : 10), 0) ? CL_SUCCESS : -1;
}

MISTAKE(read_only_and_write_only)
{
    want("the flags WRITE_ONLY|READ_ONLY exclude each other");
    return NEW_BUFFER(CL_MEM_COPY_HOST_PTR | CL_MEM_READ_ONLY | (wrong ? CL_MEM_WRITE_ONLY : 0), 64, data);
}

MISTAKE(use_and_allocate_host_memory)
{
    want("the flags USE_HOST_PTR|ALLOC_HOST_PTR exclude each other");
    return NEW_BUFFER(CL_MEM_ALLOC_HOST_PTR | (wrong ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR), 64, data);
}

MISTAKE(two_kinds_of_host_access)
{
    want("the flags HOST_READ_ONLY|HOST_NO_ACCESS exclude each other");
    return NEW_BUFFER(CL_MEM_HOST_READ_ONLY | (wrong ? CL_MEM_HOST_NO_ACCESS : 0), 64, NULL);
}

MISTAKE(copy_from_null)
{
    want("host_ptr is NULL, but the flags have COPY_HOST_PTR");
    return NEW_BUFFER(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, 64, wrong ? NULL : data);
}

MISTAKE(host_pointer_without_flag)
{
    want("host_ptr is given, but the flags have neither");
    return NEW_BUFFER(wrong ? 0 : CL_MEM_COPY_HOST_PTR, 64, data);
}

MISTAKE(sub_buffer_misaligned)
{
    want("origin 1028 is not a multiple of %zu bytes", limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8);
    want("try: origin 1024");
    return SUB_BUFFER(buffer, 0, wrong ? 1028 : 1024, 64);
}

MISTAKE(sub_buffer_out_of_bounds)
{
    want("3073 bytes at offset 1024 pass the end of mem#1, which has 4096 bytes");
    return SUB_BUFFER(buffer, 0, 1024, wrong ? 3073 : 3072);
}

MISTAKE(sub_buffer_of_sub_buffer)
{
    cl_mem part = CREATE(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, SIZES(0, 1024));
    want("so it can't have sub-buffers");
    return SUB_BUFFER(wrong ? part : buffer, 0, 0, 64);
}

MISTAKE(sub_buffer_with_more_access)
{
    want("the sub-buffer asks for READ_WRITE, but mem#");
    return SUB_BUFFER(new_buffer(CL_MEM_READ_ONLY), wrong ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY, 0, 64);
}

MISTAKE(sub_buffer_with_host_flag)
{
    want("a sub-buffer can't have the flag ALLOC_HOST_PTR");
    return SUB_BUFFER(buffer, wrong ? CL_MEM_ALLOC_HOST_PTR : 0, 0, 64);
}

MISTAKE(read_past_the_end)
{
    want("4096 bytes at offset 4 pass the end of mem#1, which has 4096 bytes");
    return clEnqueueReadBuffer(s.queue, buffer, CL_TRUE, 4, wrong ? 4096 : 4092, data, NO_EVENTS);
}

MISTAKE(write_from_null)
{
    want("ptr is NULL");
    return clEnqueueWriteBuffer(s.queue, buffer, CL_TRUE, 0, 64, wrong ? NULL : data, NO_EVENTS);
}

MISTAKE(copy_past_the_destination)
{
    want("200 bytes at offset 4000 pass the end of mem#1,");
    return clEnqueueCopyBuffer(s.queue, new_buffer(0), buffer, 0, wrong ? 4000 : 0, 200, NO_EVENTS);
}

MISTAKE(copy_overlaps)
{
    want("the 200 bytes at 0 and those at 100 overlap in mem#1");
    return clEnqueueCopyBuffer(s.queue, buffer, buffer, 0, wrong ? 100 : 200, 200, NO_EVENTS);
}

MISTAKE(map_past_the_end)
{
    want("8192 bytes at offset 0 pass the end");
    return STATUS(clEnqueueMapBuffer, s.queue, new_buffer(0), CL_TRUE, CL_MAP_READ, 0, wrong ? 8192 : 64, NO_EVENTS);
}

MISTAKE(unmap_without_map)
{
    cl_mem own = new_buffer(0);
    void *mapped = wrong ? data : CREATE(clEnqueueMapBuffer, s.queue, own, CL_TRUE, CL_MAP_READ, 0, 64, NO_EVENTS);
    want("is not mapped");
    return clEnqueueUnmapMemObject(s.queue, own, mapped, NO_EVENTS);
}

MISTAKE(read_without_host_access)
{
    cl_mem own = new_buffer(wrong ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY);
    want("was created with HOST_WRITE_ONLY, which forbids this");
    return clEnqueueReadBuffer(s.queue, own, CL_TRUE, 0, 64, data, NO_EVENTS);
}

MISTAKE(pattern_of_three_bytes)
{
    want("pattern_size is 3, and must be a power of two");
    return clEnqueueFillBuffer(s.queue, buffer, data, wrong ? 3 : 4, 0, 12, NO_EVENTS);
}

MISTAKE(fill_with_part_of_a_pattern)
{
    want("offset 0 and size 10 must both be multiples of pattern_size 4");
    return clEnqueueFillBuffer(s.queue, buffer, data, 4, 0, wrong ? 10 : 12, NO_EVENTS);
}

#define READ_RECTANGLE(origin, region, row_pitch)                                                                      \
    clEnqueueReadBufferRect(s.queue, buffer, CL_TRUE, origin, SIZES(0, 0, 0), region, row_pitch, 0, 0, 0, data, NO_EVENTS)

MISTAKE(rectangle_out_of_bounds)
{
    want("1984 bytes at offset 2176 pass the end of mem#1");
    return READ_RECTANGLE(SIZES(0, wrong ? 17 : 16, 0), SIZES(64, 16, 1), 128);
}

MISTAKE(rectangle_with_short_pitch)
{
    want("buffer_row_pitch is 16, but the region needs at least 64");
    return READ_RECTANGLE(SIZES(0, 0, 0), SIZES(64, 4, 1), wrong ? 16 : 64);
}

MISTAKE(image_too_wide)
{
    size_t most = limit(CL_DEVICE_IMAGE2D_MAX_WIDTH);
    want("the image's width, %zu, is over the device's limit of %zu (CL_DEVICE_IMAGE2D_MAX_WIDTH)", most + 1, most);
    return NEW_IMAGE(&RGBA, NULL, CL_MEM_OBJECT_IMAGE2D, most + wrong, 1);
}

MISTAKE(volume_too_deep)
{
    size_t most = limit(CL_DEVICE_IMAGE3D_MAX_DEPTH);
    want("the image's depth, %zu, is over the device's limit of %zu", most + 1, most);
    return STATUS(clCreateImage3D, s.context, 0, &RGBA, 2, 2, most + wrong, 0, 0, NULL);
}

MISTAKE(unsupported_format)
{
    cl_image_format format = {wrong ? CL_RGB : CL_RGBA, CL_FLOAT};
    want("the format CL_RGB, CL_FLOAT is not supported for CL_MEM_OBJECT_IMAGE2D");
    want("nearest supported: CL_RGBA, CL_FLOAT");
    return NEW_IMAGE(&format, NULL, CL_MEM_OBJECT_IMAGE2D, 4, 4);
}

MISTAKE(no_format)
{
    want("image_format is NULL");
    return NEW_IMAGE(wrong ? NULL : &RGBA, NULL, CL_MEM_OBJECT_IMAGE2D, 4, 4);
}

MISTAKE(image_region_out_of_bounds)
{
    want("origin 4 and region 5 in dimension 1 pass the end of mem#2, which is 8 there");
    return clEnqueueReadImage(s.queue, image, CL_TRUE, SIZES(0, 4, 0), SIZES(16, 4 + wrong, 1), 0, 0, data, NO_EVENTS);
}

MISTAKE(image_region_without_depth)
{
    want("region[2] is 0; a dimension that is not used takes 1");
    return clEnqueueWriteImage(s.queue, image, CL_TRUE, SIZES(0, 0, 0), SIZES(16, 8, !wrong), 0, 0, data, NO_EVENTS);
}

MISTAKE(image_does_not_fit_in_buffer)
{
    want("2048 bytes at offset 3072 pass the end of mem#1");
    return clEnqueueCopyImageToBuffer(s.queue, image, buffer, SIZES(0, 0, 0), SIZES(16, 8, 1), wrong ? 3072 : 2048,
                                      NO_EVENTS);
}

MISTAKE(copy_between_formats)
{
    cl_mem to = new_image((cl_image_format){CL_RGBA, wrong ? CL_UNORM_INT8 : CL_FLOAT});
    want("mem#2 is CL_RGBA, CL_FLOAT, but mem#");
    return clEnqueueCopyImage(s.queue, image, to, SIZES(0, 0, 0), SIZES(0, 0, 0), SIZES(1, 1, 1), NO_EVENTS);
}

MISTAKE(buffer_for_image)
{
    want("mem#1 is a CL_MEM_OBJECT_BUFFER, which this function doesn't take there");
    return clEnqueueReadImage(s.queue, wrong ? buffer : image, CL_TRUE, SIZES(0, 0, 0), SIZES(1, 1, 1), 0, 0, data,
                              NO_EVENTS);
}
