/* Runtime functions that the program imports and this library lacks. Each is pointed at a stand-in
 * that names it and its line, so that a program fails only if it really makes such a call. */
#ifndef WARPSIM_FRONT_CUDA_IMPORTS_H
#define WARPSIM_FRONT_CUDA_IMPORTS_H

void imports_patch(void);

#endif
