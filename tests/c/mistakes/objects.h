/* Contexts, events, queries and optional features. */

static cl_event user_event(cl_context context, cl_int status)
{
    cl_event event = CREATE(clCreateUserEvent, context);
    CHECK(clSetUserEventStatus(event, status));
    return event;
}

#define WRITE_AFTER(count, events) clEnqueueWriteBuffer(s.queue, buffer, CL_TRUE, 0, 4, data, count, events, NULL)

MISTAKE(buffer_of_another_context)
{
    want("mem#1 belongs to context#1, but queue#2 belongs to context#2");
    return clEnqueueReadBuffer(wrong ? other.queue : s.queue, buffer, CL_TRUE, 0, 4, data, NO_EVENTS);
}

MISTAKE(kernel_of_another_context)
{
    want("kernel \"nothing\" belongs to context#1, but queue#2 belongs to context#2");
    return clEnqueueTask(wrong ? other.queue : s.queue, kernel("nothing"), NO_EVENTS);
}

MISTAKE(events_of_two_contexts)
{
    cl_event events[] = {user_event(s.context, CL_COMPLETE), user_event(wrong ? other.context : s.context, CL_COMPLETE)};
    want("belongs to context#2, but event#");
    return clWaitForEvents(2, events);
}

MISTAKE(wait_list_without_count)
{
    cl_event event = user_event(s.context, CL_COMPLETE);
    want("num_events_in_wait_list is 0, but event_wait_list is not NULL");
    return WRITE_AFTER(!wrong, &event);
}

MISTAKE(count_without_wait_list)
{
    want("num_events_in_wait_list is 2, but event_wait_list is NULL");
    return WRITE_AFTER(wrong ? 2 : 0, NULL);
}

MISTAKE(null_in_wait_list)
{
    cl_event events[] = {user_event(s.context, CL_COMPLETE), NULL};
    want("event_wait_list[1] is NULL");
    return WRITE_AFTER(1 + wrong, events);
}

MISTAKE(wait_for_nothing)
{
    cl_event event = user_event(s.context, CL_COMPLETE);
    want("num_events is 0, and event_list must not be empty");
    return clWaitForEvents(!wrong, wrong ? NULL : &event);
}

MISTAKE(wait_for_failed_event)
{
    cl_event event = user_event(s.context, wrong ? -1 : CL_COMPLETE);
    want("a user event that was given a negative status");
    return clWaitForEvents(1, &event);
}

MISTAKE(no_buffer)
{
    want("dst_buffer is NULL");
    return clEnqueueCopyBuffer(s.queue, buffer, wrong ? NULL : new_buffer(0), 0, 0, 4, NO_EVENTS);
}

MISTAKE(query_buffer_too_small)
{
    size_t size;
    CHECK(clGetDeviceInfo(s.device, CL_DEVICE_NAME, 0, NULL, &size));
    want("CL_DEVICE_NAME needs %zu bytes, but the buffer has %zu", size, size - 1);
    return clGetDeviceInfo(s.device, CL_DEVICE_NAME, size - wrong, data, NULL);
}

MISTAKE(query_into_narrow_type)
{
    want("CL_DEVICE_GLOBAL_MEM_SIZE needs 8 bytes, but the buffer has 4");
    return clGetDeviceInfo(s.device, CL_DEVICE_GLOBAL_MEM_SIZE, wrong ? 4 : 8, data, NULL);
}

MISTAKE(times_without_profiling)
{
    cl_event event;
    cl_command_queue queue = CREATE(clCreateCommandQueue, s.context, s.device, wrong ? 0 : CL_QUEUE_PROFILING_ENABLE);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, data, 0, NULL, &event));
    want("was created without CL_QUEUE_PROFILING_ENABLE");
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, data, NULL);
}

MISTAKE(device_list_without_room)
{
    cl_device_id device;
    want("num_entries is 0, but devices is not NULL");
    return clGetDeviceIDs(s.platform, CL_DEVICE_TYPE_ALL, !wrong, &device, NULL);
}

MISTAKE(data_without_callback)
{
    want("user_data is given, but pfn_notify is NULL");
    return STATUS(clCreateContext, NULL, 1, &s.device, NULL, wrong ? data : NULL);
}

MISTAKE(pipe_on_a_device_without_them)
{
    want("lacks this optional feature (CL_DEVICE_PIPE_SUPPORT)");
    return wrong ? STATUS(clCreatePipe, s.context, 0, 4, 4, NULL) : NEW_BUFFER(0, 16, NULL);
}
