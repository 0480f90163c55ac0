#include "front/cuda/capture.h"

#include <pthread.h>

struct running {
    struct graph *graph;
    pthread_t thread;
    bool is_strict;
};

static VEC(struct running) running;

void capture_opens(struct graph *graph, bool is_strict) {
    PUSH(running, (struct running){graph, pthread_self(), is_strict});
}

void capture_closes(const struct graph *graph) {
    EACH (each, running)
        if (each->graph == graph)
            *each = running.at[--running.count];
}

static bool forbids(const struct running *capture, enum forbidden call) {
    if (call == ALLOCATING)
        return capture->is_strict && pthread_equal(capture->thread, pthread_self());
    EACH (member, capture->graph->members)
        if ((*member)->device == current_device &&
            (call == WAITING_FOR_DEVICE || (*member)->takes_turns_with))
            return true;
    return false;
}

status capture_forbids(enum forbidden call) {
    status error = cudaSuccess;
    EACH (each, running) {
        if (!forbids(each, call))
            continue;
        each->graph->spoilt = true;
        error = call == USING_DEFAULT_STREAM ? cudaErrorStreamCaptureImplicit
                                             : cudaErrorStreamCaptureUnsupported;
    }
    return error;
}

struct capture *capture_new(struct graph *graph) {
    struct capture *capture = xcalloc(1, sizeof *capture);
    capture->graph = graph;
    graph->users++;
    return capture;
}

void capture_end(struct capture **capture) {
    if (*capture) {
        graph_release((*capture)->graph);
        RELEASE((*capture)->tail);
        free(*capture);
    }
    *capture = NULL;
}

static void add_tail(node_list *to, const node_list *from) {
    EACH (node, *from) {
        bool known = false;
        EACH (other, *to)
            known |= *other == *node;
        if (!known)
            PUSH(*to, *node);
    }
}

status capture_add(struct stream *stream, const struct work *work) {
    struct capture *capture = stream->capture;
    graph_add(capture->graph, action_of(work), capture->tail);
    capture->tail = (node_list){0};
    PUSH(capture->tail, (uint32_t)capture->graph->nodes.count - 1);
    return cudaSuccess;
}

struct capture *capture_point(const struct stream *stream) {
    struct capture *point = capture_new(stream->capture->graph);
    add_tail(&point->tail, &stream->capture->tail);
    return point;
}

bool capture_wait(struct stream *stream, const struct capture *point) {
    struct graph *graph = point ? point->graph : NULL;
    if (!graph || !graph->members.count)
        return false;
    if (!stream->capture) {
        stream->capture = capture_new(graph);
        PUSH(graph->members, stream);
    }
    if (stream->capture->graph == graph)
        add_tail(&stream->capture->tail, &point->tail);
    else
        graph->spoilt = true;
    return true;
}

status capture_spoil(struct stream *stream) {
    stream->capture->graph->spoilt = true;
    return cudaErrorStreamCaptureUnsupported;
}
