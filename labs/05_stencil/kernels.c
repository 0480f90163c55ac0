#include "kernels.h"

#include <stdio.h>

#include "check.h"
#include "errors.h"
#include "field.h"
#include "lab.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_LOCAL_BYTES = 32 << 10 }; // what OpenCL 1.2 promises

// Compilers name the file in their own ways, but all go on with ":LINE:COLUMN:". Returns the text
// after that, or NULL.
static const char *after_place(const char *text, int *line) {
    for (const char *colon = strchr(text, ':'); colon; colon = strchr(colon + 1, ':')) {
        int number, length = 0;
        if (sscanf(colon, ":%9d:%*9d%n", &number, &length) == 1 && length > 0) {
            *line = number;
            return colon + length + (colon[length] == ':');
        }
    }
    return NULL;
}

static void report_build_log(const struct device *device, cl_program program) {
    size_t size;
    CL_CHECK(clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = lab_allocate(size + 1, 1);
    CL_CHECK(clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL));
    fflush(stdout);
    fprintf(stderr, "The build log of kernels.cl:\n%s\n", log);

    int line = 0;
    char message[300] = "the kernels do not compile";
    for (char *text = strtok(log, "\n"); text && !line; text = strtok(NULL, "\n")) {
        const char *cause = strstr(text, "error") ? after_place(text, &line) : NULL;
        if (cause)
            snprintf(message, sizeof message, "the kernels do not compile:%s", cause);
    }
    free(log);
    check_fault("compile-error", "kernels.cl", line, message);
}

// The first line from the kernel's name on that declares local memory, or else that of the name.
static int line_of_local(const char *source, const char *name) {
    int number = 1, named = 0;
    for (const char *line = source; *line; number++) {
        size_t length = strcspn(line, "\n");
        const char *code = line + strspn(line, " \t_"), *found = strstr(line, name);
        if (!named && found && found < line + length && strncmp(code, "//", 2) != 0)
            named = number;
        if (named && strncmp(code, "local ", 6) == 0)
            return number;
        line += length + (line[length] == '\n');
    }
    return named;
}

// Some devices have more, but an answer must run on all.
static void check_local_memory(const struct device *device, cl_kernel kernel, const char *source,
                               const char *name) {
    cl_ulong bytes;
    CL_CHECK(clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes,
                                      &bytes, NULL));
    if (bytes <= MOST_LOCAL_BYTES)
        return;
    char message[200];
    snprintf(message, sizeof message, "%s has %lu bytes of local memory, and may have %d", name,
             (unsigned long)bytes, MOST_LOCAL_BYTES);
    check_fault("bad-launch", "kernels.cl", line_of_local(source, name), message);
}

cl_kernel kernel_build(const struct device *device, const char *source, const char *name) {
    char macros[200];
    snprintf(macros, sizeof macros, "-DNOT_WRITTEN=(void) -DSTRIP=%d -DTILE=%d -DMOST_STEPS=%d",
             STRIP, TILE, MOST_STEPS);
    if (strncmp(source, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        source += strlen(BYTE_ORDER_MARK);

    cl_int status;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &status);
    CL_CHECK(status);
    if (clBuildProgram(program, 1, &device->id, macros, NULL, NULL) != CL_SUCCESS)
        report_build_log(device, program);
    cl_kernel kernel = clCreateKernel(program, name, &status);
    if (status != CL_SUCCESS) {
        char message[200];
        snprintf(message, sizeof message, "there is no usable kernel named %s (%s)", name,
                 opencl_error_name(status));
        check_fault("compile-error", "kernels.cl", 1, message);
    }
    check_local_memory(device, kernel, source, name);
    CL_CHECK(clReleaseProgram(program)); // the kernel keeps it alive
    return kernel;
}

size_t kernel_most_items(const struct device *device, cl_kernel kernel) {
    size_t most, by_dimension[8];
    CL_CHECK(clGetKernelWorkGroupInfo(kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most,
                                      &most, NULL));
    CL_CHECK(clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof by_dimension,
                             by_dimension, NULL));
    for (int d = 0; d < 2; d++)
        if (by_dimension[d] < most)
            most = by_dimension[d];
    return most;
}

void kernel_set_field(cl_kernel kernel, cl_mem in, cl_mem out, struct grid grid, int rows) {
    CL_CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    CL_CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    CL_CHECK(clSetKernelArg(kernel, 2, sizeof(int), &grid.width));
    CL_CHECK(clSetKernelArg(kernel, 3, sizeof(int), &rows));
    CL_CHECK(clSetKernelArg(kernel, 4, sizeof(int), &grid.pitch));
    CL_CHECK(clSetKernelArg(kernel, 5, sizeof(float), &grid.centre));
    CL_CHECK(clSetKernelArg(kernel, 6, sizeof(float), &grid.side));
}

void kernel_set_steps(cl_kernel kernel, struct grid grid, int steps) {
    CL_CHECK(clSetKernelArg(kernel, 7, sizeof(int), &grid.height));
    CL_CHECK(clSetKernelArg(kernel, 8, sizeof(int), &steps));
}

struct extent kernel_group(const struct device *device, cl_kernel kernel, struct extent wanted) {
    size_t most = kernel_most_items(device, kernel);
    while (wanted.across * wanted.down > most) {
        if (wanted.down > 1)
            wanted.down /= 2;
        else
            wanted.across /= 2;
    }
    return wanted;
}

void kernel_enqueue(const struct device *device, cl_kernel kernel, struct extent groups,
                    struct extent group) {
    size_t global[] = {groups.across * group.across, groups.down * group.down};
    size_t local[] = {group.across, group.down};
    CL_CHECK(clEnqueueNDRangeKernel(device->queue, kernel, 2, NULL, global, local, 0, NULL, NULL));
}

cl_mem device_field(const struct device *device, struct grid grid) {
    cl_int status;
    cl_mem field =
        clCreateBuffer(device->context, CL_MEM_READ_WRITE, field_bytes(grid), NULL, &status);
    CL_CHECK(status);
    return field;
}

size_t parts_to_cover(size_t length, size_t part) {
    return (length + part - 1) / part;
}
