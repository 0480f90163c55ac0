/* Making and destroying texture and surface objects. */
#include "front/cuda/array.h"
#include "front/cuda/imports.h"

enum { IN_ARRAY, IN_MIPMAPS, IN_LINE, IN_ROWS };
enum { BASE_ALIGNMENT = 512, PITCH_ALIGNMENT = 32 };

struct resource {
    int kind;
    uint64_t place; /* an array's handle, or an address */
    struct channel_format format;
    size_t width, height, pitch; /* a line's width is in bytes */
};

struct sampling {
    int addressing[3], filters, normalized_values, is_srgb;
    uint32_t border[4];
    int normalized_coordinates;
};

static status find_texels(struct texels *t, const struct resource *r) {
    if (r->kind == IN_ARRAY)
        return array_find(r->place) ? GIVE(t, array_find(r->place)->texels)
                                    : cudaErrorInvalidResourceHandle;
    if (r->kind != IN_LINE && r->kind != IN_ROWS)
        return cudaErrorInvalidValue;
    status error = texels_of_format(t, &r->format);
    if (error)
        return error;
    bool is_line = r->kind == IN_LINE;
    size_t width = is_line ? r->width / texel_bytes(t) : r->width, height = is_line ? 1 : r->height;
    t->base = r->place;
    t->pitch = is_line ? 0 : r->pitch;
    t->size[0] = (uint32_t)width, t->size[1] = (uint32_t)height, t->size[2] = 1;
    bool fits =
        width && height && MAX(width, height) <= INT32_MAX &&
        (is_line || (t->pitch >= width * texel_bytes(t) && t->pitch % PITCH_ALIGNMENT == 0));
    return fits && memory_near(&sim->memory, t->base) && t->base % BASE_ALIGNMENT == 0
               ? cudaSuccess
               : cudaErrorInvalidValue;
}

static status add(uint64_t *out, struct texture texture) {
    texture.live = true;
    PUSH(sim->textures, texture);
    *out = sim->textures.count;
    return cudaSuccess;
}

static status create_texture(uint64_t *out, const struct resource *r, const struct sampling *how,
                             const void *view) {
    if (!out || !r || !how)
        return cudaErrorInvalidValue;
    if (view || how->is_srgb)
        unsupported("a texture with a resource view or with sRGB values");
    bool is_line = r->kind == IN_LINE;
    struct texture t = {.filters = how->filters && !is_line,
                        .normalized_coordinates = how->normalized_coordinates && !is_line,
                        .normalized_values = how->normalized_values};
    status error = find_texels(&t.texels, r);
    if (error)
        return error;
    if (t.normalized_values && !is_float(t.texels.type) && type_bits(t.texels.type) == 32)
        return cudaErrorInvalidNormSetting;
    if (t.filters && !is_float(t.texels.type) && !t.normalized_values)
        return cudaErrorInvalidFilterSetting;
    for (int i = 0; i < 3; i++) {
        enum addressing mode = is_line ? ADDRESS_BORDER : how->addressing[i] & 3;
        t.addressing[i] = t.normalized_coordinates || mode == ADDRESS_BORDER ? mode : ADDRESS_CLAMP;
    }
    if (!is_line)
        memcpy(t.border, how->border, sizeof t.border);
    return add(out, t);
}

API status cudaCreateTextureObject(uint64_t *out, const struct resource *resource,
                                   const struct sampling *how, const void *view) {
    return LIVE_CALL(create_texture(out, resource, how, view));
}

static status create_surface(uint64_t *out, const struct resource *r) {
    if (!out || !r || r->kind != IN_ARRAY)
        return cudaErrorInvalidValue;
    struct texture t = {.is_surface = true};
    status error = find_texels(&t.texels, r);
    return error ? error : add(out, t);
}

API status cudaCreateSurfaceObject(uint64_t *out, const struct resource *resource) {
    return LIVE_CALL(create_surface(out, resource));
}

static status destroy(uint64_t object) {
    if (object > sim->textures.count)
        return cudaErrorInvalidValue;
    if (object)
        sim->textures.at[object - 1].live = false;
    return cudaSuccess;
}

API status cudaDestroyTextureObject(uint64_t texture) {
    return LIVE_CALL(destroy(texture));
}

API status cudaDestroySurfaceObject(uint64_t surface) {
    return LIVE_CALL(destroy(surface));
}
