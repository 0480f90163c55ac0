/* Contexts. All have the one device, so a context only says which objects belong together. */
#include "front/opencl/platform.h"
#include "front/opencl/wording.h"

struct cl_context {
    struct handle handle;
    intptr_t properties[5];
    size_t property_count;
};

static void *create(const intptr_t *properties, cl_int error, cl_int *status) {
    enum { PLATFORM = 0x1084, INTEROP_USER_SYNC };
    size_t count = 0;
    for (; !error && properties && properties[count]; count += 2) {
        if (count == 4 || (properties[count] != PLATFORM && properties[count] != INTEROP_USER_SYNC))
            error = CL_INVALID_PROPERTY;
        else if (properties[count] == PLATFORM && properties[count + 1] != (intptr_t)&the_platform)
            error = CL_INVALID_PLATFORM;
    }
    if (error)
        return outcome(status, error, NULL);
    wording_start();
    struct cl_context *context = handle_make(sizeof *context, A_CONTEXT, NULL, NULL);
    if (properties) {
        context->property_count = count + 1;
        memcpy(context->properties, properties, count * sizeof *properties);
    }
    return outcome(status, CL_SUCCESS, context);
}

ENTRY(void *, clCreateContext, const intptr_t *properties, cl_uint count, void *const *devices,
      any_function *notify, void *data, cl_int *status) {
    IN_CALL;
    (void)notify, (void)data;
    return create(properties, count ? devices_check(count, devices) : CL_INVALID_VALUE, status);
}

ENTRY(void *, clCreateContextFromType, const intptr_t *properties, cl_ulong type,
      any_function *notify, void *data, cl_int *status) {
    IN_CALL;
    (void)notify, (void)data;
    return create(properties, device_of_type(type), status);
}

ENTRY(cl_int, clGetContextInfo, struct cl_context *context, QUERY_PARAMETERS) {
    enum { REFERENCE_COUNT = 0x1080, DEVICES, PROPERTIES, NUM_DEVICES };
    IN_CALL;
    TRY(handle_check(context, A_CONTEXT));
    switch (what) {
    case REFERENCE_COUNT:
        return ANSWER(cl_uint, context->handle.users);
    case DEVICES:
        return ANSWER(void *, &the_device);
    case PROPERTIES:
        return answer(QUERY, context->properties, context->property_count * sizeof(intptr_t));
    case NUM_DEVICES:
        return ANSWER(cl_uint, 1);
    default:
        return CL_INVALID_VALUE;
    }
}

ENTRY(cl_int, clGetSupportedImageFormats, void *context, cl_ulong flags, cl_uint type, cl_uint room,
      void *formats, cl_uint *count) {
    (void)context, (void)flags, (void)type, (void)room, (void)formats;
    if (count)
        *count = 0;
    return CL_SUCCESS;
}
