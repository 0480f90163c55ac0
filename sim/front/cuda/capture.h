/* What happens in a stream that is being captured into a graph. */
#ifndef WARPSIM_FRONT_CUDA_CAPTURE_H
#define WARPSIM_FRONT_CUDA_CAPTURE_H

#include "front/cuda/nodes.h"

/* The nodes that a stream's next work, or whoever waits for an event, must follow. */
struct capture {
    struct graph *graph;
    node_list tail;
};

struct capture *capture_new(struct graph *graph);
/* Frees it, if there is one. */
void capture_end(struct capture **capture);

status capture_add(struct stream *stream, const struct work *work);
/* What an event that is recorded in the stream now stands for. */
struct capture *capture_point(const struct stream *stream);
/* False if `point`, which may be NULL, is not part of a running capture. */
bool capture_wait(struct stream *stream, const struct capture *point);
status capture_spoil(struct stream *stream);

/* A capture runs between these two. `is_strict`: it forbids its thread to allocate and free. */
void capture_opens(struct graph *graph, bool is_strict);
void capture_closes(const struct graph *graph);
/* If a running capture forbids the call, this spoils the capture and returns the error. */
enum forbidden { ALLOCATING, WAITING_FOR_DEVICE, USING_DEFAULT_STREAM };
status capture_forbids(enum forbidden call);

#endif
