/* Graphs, made by capturing streams. A launch runs each node in a stream of its own that waits for
 * the nodes before it, so a missing edge shows as a stream-race. */
#include "front/cuda/capture.h"
#include "front/cuda/stream.h"

static status begin(struct stream *stream) {
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    if (!stream->id || stream->capture)
        return stream->id ? cudaErrorIllegalState : cudaErrorStreamCaptureUnsupported;
    stream->capture = capture_new(xcalloc(1, sizeof(struct graph)));
    PUSH(stream->capture->graph->members, stream);
    return cudaSuccess;
}

API status cudaStreamBeginCapture(handle stream) {
    return LIVE_CALL(begin(stream_find(stream)));
}

static bool is_joined(const struct graph *graph, const node_list *tail) {
    bool *followed = xcalloc(graph->nodes.count, sizeof *followed), joined = true;
    EACH (node, *tail)
        followed[*node] = true;
    for (size_t i = graph->nodes.count; i--;) {
        joined &= followed[i];
        EACH (node, graph->nodes.at[i].after)
            followed[*node] = true;
    }
    free(followed);
    return joined;
}

static status end(struct stream *stream, handle *out) {
    if (!stream || !stream->capture || stream->capture->graph->members.at[0] != stream)
        return stream ? cudaErrorIllegalState : cudaErrorInvalidResourceHandle;
    struct graph *graph = stream->capture->graph;
    status error = graph->spoilt                               ? cudaErrorStreamCaptureInvalidated
                   : !is_joined(graph, &stream->capture->tail) ? cudaErrorStreamCaptureUnjoined
                                                               : cudaSuccess;
    graph->users++;
    EACH (member, graph->members)
        capture_end(&(*member)->capture);
    RELEASE(graph->members);
    (void)GIVE(out, error ? 0 : handle_new(HANDLE_GRAPH, graph));
    if (error || !out)
        graph_release(graph);
    return error;
}

API status cudaStreamEndCapture(handle stream, handle *graph) {
    return LIVE_CALL(end(stream_find(stream), graph));
}

static status list_nodes(const struct graph *graph, const void **nodes, size_t *count) {
    if (!graph || !count)
        return cudaErrorInvalidValue;
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < graph->nodes.count ? &graph->nodes.at[i] : NULL;
    *count = nodes ? MIN(*count, graph->nodes.count) : graph->nodes.count;
    return cudaSuccess;
}

API status cudaGraphGetNodes(handle graph, const void **nodes, size_t *count) {
    return LIVE_CALL(list_nodes(handle_object(HANDLE_GRAPH, graph), nodes, count));
}

static status instantiate(handle *out, struct graph *graph) {
    if (!out || !graph)
        return cudaErrorInvalidValue;
    graph->users++;
    *out = handle_new(HANDLE_GRAPH, graph);
    return cudaSuccess;
}

API status cudaGraphInstantiate(handle *out, handle graph) {
    return LIVE_CALL(instantiate(out, handle_object(HANDLE_GRAPH, graph)));
}

API status cudaGraphInstantiateWithFlags(handle *out, handle graph) {
    return cudaGraphInstantiate(out, graph);
}

static status launch(struct graph *graph, struct stream *stream) {
    if (!graph || !stream)
        return graph ? cudaErrorInvalidResourceHandle : cudaErrorInvalidValue;
    if (stream->capture)
        return capture_spoil(stream);
    host_spends(sim, sim->card.figures.launch_call_ns);
    timeline_advance(&sim->timeline, stream);
    EACH (node, graph->nodes) {
        if (!node->stream)
            node->stream = timeline_new_stream(&sim->timeline, stream->device, 0, false);
        node->stream->id = stream->id;
        timeline_wait(&sim->timeline, node->stream, &stream->clock);
        EACH (before, node->after)
            timeline_wait(&sim->timeline, node->stream, &graph->nodes.at[*before].stream->clock);
        if (!fault_of(stream->device))
            work_submit(node->stream, node->work);
        channel_flush();
    }
    EACH (node, graph->nodes)
        timeline_wait(&sim->timeline, stream, &node->stream->clock);
    return cudaSuccess;
}

API status cudaGraphLaunch(handle graph, handle stream) {
    return LIVE_CALL(launch(handle_object(HANDLE_GRAPH, graph), stream_find(stream)));
}

static status destroy(handle h) {
    struct graph *graph = handle_object(HANDLE_GRAPH, h);
    if (!graph)
        return cudaErrorInvalidValue;
    graph_release(graph);
    handle_drop(h);
    return cudaSuccess;
}

API status cudaGraphDestroy(handle graph) {
    return LIVE_CALL(destroy(graph));
}

API status cudaGraphExecDestroy(handle graph) {
    return LIVE_CALL(destroy(graph));
}
