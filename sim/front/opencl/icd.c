/* How an ICD loader finds this platform, and the calls that it does not have. */
#include "front/opencl/platform.h"

#include <dlfcn.h>

static _Noreturn void lacks(const char *name) {
    struct finding f;
    process_lock();
    finding_start(&f, KIND_UNSUPPORTED, place_here(), "warpsim does not have %s", name);
    finding_fix(&f, "It has OpenCL 1.2 with buffers, and programs built by clBuildProgram.");
    process_fail(&f);
}

#define MISSING(name)                                                                              \
    static void missing_##name(void) {                                                             \
        lacks(#name);                                                                              \
    }
SLOTS(MISSING)

/* A loader that reads both of the variables below comes here twice, and gets the platform once. */
static cl_int list_for_loader(cl_uint room, void **platforms, cl_uint *count) {
    enum { PLATFORM_NOT_FOUND = -1001 };
    static struct map served;
    Dl_info loader = {0};
    dladdr(__builtin_return_address(0), &loader);
    uint64_t *has_it = map_at(&served, (uintptr_t)loader.dli_fbase);
    if (count)
        *count = !*has_it;
    if (*has_it)
        return PLATFORM_NOT_FOUND;
    *has_it = platforms && room;
    if (*has_it)
        *platforms = &the_platform;
    return CL_SUCCESS;
}

/* The one name that a loader looks up in the library. */
__attribute__((visibility("default"))) any_function *
clGetExtensionFunctionAddress(const char *name) {
#define FILL(name) dispatch[SLOT_##name] = dispatch[SLOT_##name] ?: missing_##name;
    SLOTS(FILL)
    return !strcmp(name, "clIcdGetPlatformIDsKHR") ? (any_function *)list_for_loader
           : !strcmp(name, "clGetPlatformInfo")    ? dispatch[SLOT_clGetPlatformInfo]
                                                   : NULL;
}

ENTRY(any_function *, clGetExtensionFunctionAddressForPlatform, void *platform, const char *name) {
    (void)platform;
    return name ? clGetExtensionFunctionAddress(name) : NULL;
}

/* This library is loaded already, and becomes the only platform. ocl-icd takes a library's name in
 * the first variable; Khronos's loader finds no folder there, and reads the second. */
__attribute__((constructor)) static void become_the_platform(void) {
    Dl_info self;
    if (dladdr(dispatch, &self)) {
        setenv("OCL_ICD_VENDORS", self.dli_fname, 1);
        setenv("OCL_ICD_FILENAMES", self.dli_fname, 1);
    }
}
