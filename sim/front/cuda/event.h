/* What a graph's nodes can do with events. */
#ifndef WARPSIM_FRONT_CUDA_EVENT_H
#define WARPSIM_FRONT_CUDA_EVENT_H

#include "front/cuda/api.h"

status event_record(handle event, struct stream *stream);
status event_await(struct stream *stream, handle event);

#endif
