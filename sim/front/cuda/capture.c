#include "front/cuda/capture.h"

void graph_release(struct graph *graph) {
    if (--graph->users)
        return;
    EACH (node, graph->nodes) {
        if (node->work.kind == WORK_LAUNCH)
            free((void *)node->work.launch.params);
        RELEASE(node->after);
    }
    RELEASE(graph->nodes);
    free(graph);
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
    struct node node = {.work = *work, .after = capture->tail};
    if (work->kind == WORK_LAUNCH)
        node.work.launch.params = xcopy(work->launch.params, work->launch.program->param_bytes);
    capture->tail = (node_list){0};
    PUSH(capture->tail, (uint32_t)capture->graph->nodes.count);
    PUSH(capture->graph->nodes, node);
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
