#include "reconstruct/actor/rig/shapes.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONG_NAME_BYTES = (LK_MAX_DRIVERS + 1) * LK_ACTOR_NAME_BYTES };

lk_status lk_shape_add(int *out, lk_actor *actor, lk_error *err, const char *format, ...) {
    char name[LONG_NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    lk_blendshape *shape;
    *out = actor->shape_count;
    return lk_actor_add_shape(&shape, actor, name, err);
}

int lk_shape_find(const lk_actor *actor, const char *format, ...) {
    char name[LONG_NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    return lk_actor_find_shape(actor, name);
}

// Nobody calls for a driven shape by name, so one whose name is too long or is taken has its number instead.
static lk_status add_driven(int *out, lk_actor *actor, const char *name, lk_drive drive, const int *drivers,
                            int count, lk_error *err) {
    const bool fits = strlen(name) < LK_ACTOR_NAME_BYTES && lk_actor_find_shape(actor, name) < 0;
    const lk_status status = fits ? lk_shape_add(out, actor, err, "%s", name)
                                  : lk_shape_add(out, actor, err, "driven_%d", actor->shape_count);
    if (status) return status;
    lk_blendshape *shape = &actor->shapes[*out];
    shape->drive = drive, shape->driver_count = count;
    memcpy(shape->drivers, drivers, (size_t)count * sizeof *drivers);
    return LK_OK;
}

static bool is_driven(const lk_blendshape *shape, lk_drive drive, const int *drivers, int count) {
    return shape->drive == drive && shape->driver_count == count &&
           !memcmp(shape->drivers, drivers, (size_t)count * sizeof *drivers);
}

lk_status lk_shape_between(int *out, lk_actor *actor, int control, const float span[3], lk_error *err) {
    for (*out = 0; *out < actor->shape_count; ++*out)
        if (is_driven(&actor->shapes[*out], LK_DRIVE_BETWEEN, &control, 1) &&
            actor->shapes[*out].span[1] == span[1])
            return LK_OK;
    char name[LONG_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s_%.0f", actor->shapes[control].name, 100 * span[1]);
    const lk_status status = add_driven(out, actor, name, LK_DRIVE_BETWEEN, &control, 1, err);
    if (!status) memcpy(actor->shapes[*out].span, span, 3 * sizeof *span);
    return status;
}

lk_status lk_shape_corrective(int *out, lk_actor *actor, const int *drivers, int count, lk_error *err) {
    for (*out = 0; *out < actor->shape_count; ++*out)
        if (is_driven(&actor->shapes[*out], LK_DRIVE_CORRECTIVE, drivers, count)) return LK_OK;
    char name[LONG_NAME_BYTES];
    for (int d = 0, length = 0; d < count; d++)
        length += snprintf(name + length, sizeof name - (size_t)length, "%s%s", d ? "_" : "",
                           actor->shapes[drivers[d]].name);
    return add_driven(out, actor, name, LK_DRIVE_CORRECTIVE, drivers, count, err);
}

lk_blend lk_blend_of(const lk_actor *actor, const int *controls, int count, float weight) {
    lk_actor_pose pose = lk_actor_at_rest;
    lk_blend blend = {{0}};
    for (int i = 0; i < count; i++) pose.weights[controls[i]] = weight;
    lk_actor_weights(blend.of, actor, &pose);
    return blend;
}

// The shape that brings on the maps of `expression` for shape `owner`.
static lk_status find_map_carrier(int *out, lk_actor *actor, int owner, int expression, lk_error *err) {
    *out = owner;
    if (actor->shapes[owner].expression < 0 || actor->shapes[owner].expression == expression) return LK_OK;
    for (; *out < actor->shape_count; ++*out)
        if (is_driven(&actor->shapes[*out], LK_DRIVE_CORRECTIVE, &owner, 1) &&
            actor->shapes[*out].expression == expression)
            return LK_OK;
    char name[LONG_NAME_BYTES];
    (void)snprintf(name, sizeof name, "%s_maps_%s", actor->shapes[owner].name,
                   actor->shapes[expression].name);
    return add_driven(out, actor, name, LK_DRIVE_CORRECTIVE, &owner, 1, err);
}

static lk_status mix_maps(lk_actor *actor, int to, const lk_blendshape *from, float scale, const float *mask,
                          lk_error *err) {
    const size_t count = actor->head.polygons.mesh.vertex_count;
    const lk_status status = find_map_carrier(&to, actor, to, from->expression, err);
    if (status) return status;
    lk_blendshape *carrier = &actor->shapes[to];
    if (!carrier->map_shares && LK_ALLOCATE(carrier->map_shares, count, err)) return LK_NO_MEMORY;
    carrier->expression = from->expression;
    for (size_t v = 0; v < count; v++)
        carrier->map_shares[v] += scale * (mask ? mask[v] : 1) * (from->map_shares ? from->map_shares[v] : 1);
    return LK_OK;
}

lk_status lk_shape_mix(lk_actor *actor, int to, const lk_blend *blend, float scale, const float *mask,
                       lk_error *err) {
    lk_vec3 *sums_mm = actor->shapes[to].offsets_mm;
    lk_status status = LK_OK;
    for (int s = 0; s < actor->shape_count && !status; s++) {
        const lk_blendshape *from = &actor->shapes[s];
        const float weight = scale * blend->of[s];
        if (weight == 0) continue;
        for (size_t v = 0; v < actor->head.polygons.mesh.vertex_count; v++)
            sums_mm[v] = lk_add_scaled(sums_mm[v], from->offsets_mm[v], mask ? weight * mask[v] : weight);
        if (from->expression >= 0) status = mix_maps(actor, to, from, weight, mask, err);
    }
    return status;
}

lk_status lk_shape_mix_one(lk_actor *actor, int to, int from, float scale, const float *mask, lk_error *err) {
    const lk_blend blend = lk_blend_of(actor, &from, 1, 1);
    return lk_shape_mix(actor, to, &blend, scale, mask, err);
}
