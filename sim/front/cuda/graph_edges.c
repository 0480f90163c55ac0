/* A graph's shape: listing its nodes and edges, and changing them. */
#include "front/cuda/nodes.h"

/* The runtime's way with lists: without a place for them, a call only counts. */
struct listing {
    handle *from, *to;
    size_t room, count;
};

static void list(struct listing *l, handle from, handle to) {
    if (l->from && l->count < l->room)
        l->from[l->count] = from;
    if (l->to && l->count < l->room)
        l->to[l->count] = to;
    l->count++;
}

enum wanted { NODES, ROOTS, EDGES, BEFORE, AFTER };

static status list_all(enum wanted wanted, handle of, handle *from, handle *to, size_t *count) {
    const struct graph *graph = wanted <= EDGES ? graph_find(of) : graph_of_node(of);
    if (!graph || !count)
        return cudaErrorInvalidValue;
    struct listing l = {from, to, from || to ? *count : 0, 0};
    EACH (node, graph->nodes) {
        if (wanted == NODES || (wanted == ROOTS && !node->after.count))
            list(&l, node->name, 0);
        EACH (index, node->after) {
            handle before = graph->nodes.at[*index].name;
            if (wanted == EDGES || (wanted == BEFORE && node->name == of) ||
                (wanted == AFTER && before == of))
                list(&l, before, node->name);
        }
    }
    *count = from || to ? MIN(l.room, l.count) : l.count;
    while (l.count < l.room)
        list(&l, 0, 0);
    return cudaSuccess;
}

API status cudaGraphGetNodes(handle graph, handle *nodes, size_t *count) {
    return LIVE_CALL(list_all(NODES, graph, nodes, NULL, count));
}

API status cudaGraphGetRootNodes(handle graph, handle *nodes, size_t *count) {
    return LIVE_CALL(list_all(ROOTS, graph, nodes, NULL, count));
}

/* CUDA 13 put the edges' data before the last argument. Every edge here is a plain one. */
#define LAST_OF(in_12, in_13) (greeting.cuda_major < 13 ? (in_12) : (in_13))

static status list_edges(enum wanted wanted, handle of, handle *from, handle *to, size_t *data,
                         size_t *count) {
    status error = list_all(wanted, of, from, to, LAST_OF(data, count));
    if (!error && data && greeting.cuda_major >= 13 && (from || to))
        memset(data, 0, *count * sizeof *data);
    return error;
}

API status cudaGraphGetEdges(handle graph, handle *from, handle *to, size_t *data, size_t *count) {
    return LIVE_CALL(list_edges(EDGES, graph, from, to, data, count));
}

API status cudaGraphNodeGetDependencies(handle node, handle *nodes, size_t *data, size_t *count) {
    return LIVE_CALL(list_edges(BEFORE, node, nodes, NULL, data, count));
}

API status cudaGraphNodeGetDependentNodes(handle node, handle *nodes, size_t *data, size_t *count) {
    return LIVE_CALL(list_edges(AFTER, node, NULL, nodes, data, count));
}

static status change_edges(struct graph *graph, const handle *from, const handle *to, size_t count,
                           bool adds) {
    if (!graph || (count && (!from || !to)))
        return cudaErrorInvalidValue;
    for (size_t i = 0; i < count; i++) {
        if (graph_of_node(from[i]) != graph || graph_of_node(to[i]) != graph || from[i] == to[i])
            return cudaErrorInvalidValue;
        uint32_t before = (uint32_t)(node_find(from[i]) - graph->nodes.at);
        struct node *node = node_find(to[i]);
        if (node_follows(node, before) == adds)
            return cudaErrorInvalidValue;
        EACH (index, node->after)
            if (*index == before)
                *index = node->after.at[--node->after.count];
        if (adds)
            PUSH(node->after, before);
    }
    return cudaSuccess;
}

API status cudaGraphAddDependencies(handle graph, const handle *from, const handle *to, size_t data,
                                    size_t count) {
    return LIVE_CALL(change_edges(graph_find(graph), from, to, LAST_OF(data, count), true));
}

API status cudaGraphRemoveDependencies(handle graph, const handle *from, const handle *to,
                                       size_t data, size_t count) {
    return LIVE_CALL(change_edges(graph_find(graph), from, to, LAST_OF(data, count), false));
}

API status cudaGraphDestroyNode(handle node) {
    return LIVE_CALL(node_find(node)
                         ? (graph_remove(graph_of_node(node), node_find(node)), cudaSuccess)
                         : cudaErrorInvalidValue);
}

API status cudaGraphNodeGetType(handle node, int *type) {
    return LIVE_CALL(node_find(node) ? GIVE(type, node_find(node)->action.type)
                                     : cudaErrorInvalidValue);
}

API status cudaGraphNodeFindInClone(handle *out, handle original, handle clone) {
    const struct node *node;
    return LIVE_CALL((node = node_cloned_from(graph_find(clone), original))
                         ? GIVE(out, node->name)
                         : cudaErrorInvalidValue);
}
