/* The functions of NVIDIA's libraries that the program imports. Each is pointed at ours, or else at
 * one that names it and its line, so that a program fails only if it really makes such a call. */
#ifndef WARPSIM_FRONT_CUDA_IMPORTS_H
#define WARPSIM_FRONT_CUDA_IMPORTS_H

void imports_patch(void);
/* Ends the program, with a finding at the call in hand. */
_Noreturn void unsupported(const char *what);

#endif
