/* The library's end of the socket to the warpsim command. The caller holds the process's lock. */
#ifndef WARPSIM_FRONT_PROCESS_CHANNEL_H
#define WARPSIM_FRONT_PROCESS_CHANNEL_H

#include "front/process/wire.h"

/* False if the program was not started by warpsim. */
bool channel_open(struct greeting *greeting);
/* Records are sent at the next flush, but a finding at once. */
void channel_send(enum record_type type, const void *record, size_t bytes);
void channel_flush(void);
struct assembled channel_ask_assembler(const char *ptx, const char *kernel);

/* Where in the program the host is now. */
struct place place_here(void);
/* The same from a signal handler, given the address of the faulting instruction. */
struct place place_of_fault(uintptr_t instruction);
/* How far the program lies in memory from the addresses in its file. */
uintptr_t program_bias(void);

#endif
