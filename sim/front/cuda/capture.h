/* Graphs as data, and what happens in a stream that is being captured into one. */
#ifndef WARPSIM_FRONT_CUDA_CAPTURE_H
#define WARPSIM_FRONT_CUDA_CAPTURE_H

#include "front/cuda/types.h"
#include "machine/work.h"

typedef VEC(uint32_t) node_list;

struct node {
    struct work work;
    node_list after;
    struct stream *stream;
};

struct graph {
    VEC(struct node) nodes;
    VEC(struct stream *) members; /* while it is captured; the first began it */
    unsigned users;
    bool spoilt;
};

/* The nodes that a stream's next work, or whoever waits for an event, must follow. */
struct capture {
    struct graph *graph;
    node_list tail;
};

void graph_release(struct graph *graph);
struct capture *capture_new(struct graph *graph);
/* Frees it, if there is one. */
void capture_end(struct capture **capture);

status capture_add(struct stream *stream, const struct work *work);
/* What an event that is recorded in the stream now stands for. */
struct capture *capture_point(const struct stream *stream);
/* False if `point`, which may be NULL, is not part of a running capture. */
bool capture_wait(struct stream *stream, const struct capture *point);
status capture_spoil(struct stream *stream);

#endif
