/* What the stand-ins for NVIDIA's libraries share. */
#ifndef WARPSIM_FRONT_LIBRARIES_LIBRARY_H
#define WARPSIM_FRONT_LIBRARIES_LIBRARY_H

#include "front/cuda/stream.h"

/* The body of a public function, whose status is the library's own and not the runtime's. */
#define LIBRARY_CALL(work) (process_lock(), api_record(__func__, (work)))

/* Gives the routine to the stream, with a copy of its arguments. False if it cannot run. */
bool routine_submit(handle stream, struct routine_call call, const void *arguments, size_t bytes);

#endif
