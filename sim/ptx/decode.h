/* Decodes a kernel and the functions that it calls. */
#ifndef WARPSIM_PTX_DECODE_H
#define WARPSIM_PTX_DECODE_H

#include "ptx/program.h"

/* `addresses` has each module variable's place on the device. Returns NULL and fills `error`. */
struct program *program_decode(const struct module *module, uint32_t kernel,
                               const uint64_t *addresses, char *error);
void program_free(struct program *program);

#endif
