/* Streams by their handles. */
#ifndef WARPSIM_FRONT_CUDA_STREAM_H
#define WARPSIM_FRONT_CUDA_STREAM_H

#include "front/cuda/submit.h"

/* Whether handle 0 is the calling thread's own stream. */
extern bool per_thread_streams;
/* NULL if it is not a live stream. */
struct stream *stream_find(handle h);
/* To the stream, or to the graph that it is being captured into. */
status stream_submit(handle h, struct work work);
status stream_call(handle h, void (*function)(void *), void *data);
/* Its streams can no longer be waited for. */
void streams_reset(int device);

#endif
