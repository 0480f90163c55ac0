/* The engine words its findings for CUDA. This puts them into OpenCL's words. */
#ifndef WARPSIM_FRONT_OPENCL_WORDING_H
#define WARPSIM_FRONT_OPENCL_WORDING_H

#include <stddef.h>

/* From now on, for every finding. */
void wording_start(void);
/* Changes a text in place. What stands in single quotes is a name, and stays. */
void reword(char *text, size_t room);

#endif
