#include "exec/object.h"

#include <stdio.h>

static void find_global(const struct step *s, uint64_t address, struct object *o) {
    const struct launch *launch = launch_of(s);
    struct allocation *a = memory_near(&launch->sim->memory, address);
    if (!a)
        return;
    bool reachable = a->residence != IN_DEVICE || a->device == launch->device ||
                     (launch->sim->devices[launch->device].peers >> a->device & 1);
    bool read_only = a->origin == FROM_CONSTANT && s->in->op != OP_LD && s->in->op != OP_CALL;
    o->allocation = a;
    o->base = a->base;
    o->bytes = (uint32_t)a->bytes;
    o->data = reachable && !read_only ? a->data : NULL;
}

static void find_shared(const struct block *block, struct object *o) {
    const struct launch *launch = block->launch;
    if (!o->window || o->window >= launch->program->shared.count)
        return;
    const struct shared_variable *v = &launch->program->shared.at[o->window];
    o->bytes = o->window == DYNAMIC_SHARED ? launch->dynamic_shared : v->bytes;
    o->data = block->shared + v->offset;
}

static void find_local(const struct frame *frame, struct object *o) {
    uint32_t depth = o->window / AREA_COUNT, area = o->window % AREA_COUNT;
    while (depth && frame && frame->depth != depth)
        frame = frame->caller;
    if (!frame)
        return;
    o->bytes = frame->routine->area_bytes[area];
    o->data = frame->areas[area];
    o->stride = area_stride(frame->routine, area);
}

struct object object_at(const struct step *s, uint64_t address) {
    const struct launch *launch = launch_of(s);
    struct object o = {.space = space_of(address), .window = (uint32_t)address >> WINDOW_BITS};
    if (o.space == SPACE_GLOBAL) {
        find_global(s, address, &o);
        return o;
    }
    if (o.space == SPACE_SHARED) {
        find_shared(s->warp->block, &o);
    } else if (o.space == SPACE_LOCAL) {
        find_local(s->frame, &o);
    } else if (!o.window && s->in->op == OP_LD) {
        o.bytes = launch->program->param_bytes;
        o.data = (uint8_t *)launch->params;
    }
    o.base = o.data ? space_origin(o.space) + window_start(o.window) : 0;
    return o;
}

struct description object_describe(const struct program *program, const struct object *o) {
    if (o->allocation)
        return memory_describe(o->allocation);
    struct description d;
    if (o->space == SPACE_SHARED) {
        struct token name = program->shared.at[o->window].name;
        snprintf(d.text, sizeof d.text, "the %u-byte %sshared variable '%s'", o->bytes,
                 o->window == DYNAMIC_SHARED ? "extern " : "",
                 short_name(name.text, name.length).text);
    } else {
        snprintf(d.text, sizeof d.text, "the %u bytes of %s", o->bytes,
                 o->space == SPACE_LOCAL ? "the thread's local arrays" : "the kernel's arguments");
    }
    return d;
}
