#include "core/actor.h"

#include "core/memory.h"

#include <stdio.h>
#include <string.h>

const char *const lk_joint_names[] = {"root", "neck", "head", "jaw", "eye_left", "eye_right", NULL};
const int lk_joint_parents[] = {-1,           LK_JOINT_ROOT, LK_JOINT_NECK, LK_JOINT_HEAD, LK_JOINT_HEAD,
                                LK_JOINT_HEAD};
const char *const lk_baked_names[] = {"displacement", "albedo",       "specular",    "normal_specular",
                                      "normal_red",   "normal_green", "normal_blue", "flat",
                                      "roughness",    "occlusion",    NULL};

lk_status lk_template_create(lk_template *out, lk_polygons *polygons, lk_error *err) {
    *out = (lk_template){.polygons = *polygons, .part_count = 1};
    *polygons = (lk_polygons){0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->parts, LK_MAX_PARTS, err));
    LK_TRY(LK_ALLOCATE(out->regions, out->polygons.mesh.vertex_count, err));
    out->parts[0] = (lk_head_part){.name = "skin", .baked = true};
done:
    if (status) lk_template_free(out);
    return status;
}

void lk_template_free(lk_template *head) {
    lk_polygons_free(&head->polygons);
    free(head->parts);
    free(head->regions);
    *head = (lk_template){0};
}

// Replaces `array`, of `count` items, with one of `longer` whose new items are zeroed.
static lk_status lengthen(void *array, size_t count, size_t longer, size_t size, lk_error *err) {
    void *old, *made = lk_allocate(longer, size, err);
    if (!made) return LK_NO_MEMORY;
    memcpy(&old, array, sizeof old);
    if (count) memcpy(made, old, count * size);
    free(old);
    memcpy(array, &made, sizeof made);
    return LK_OK;
}

#define LENGTHEN(array) lengthen(&(array), count, longer, sizeof *(array), err)

static lk_status add_vertices(lk_actor *actor, size_t count, size_t longer, lk_error *err) {
    lk_status status;
    LK_TRY(LENGTHEN(actor->seen));
    LK_TRY(LENGTHEN(actor->joint_shares));
    for (size_t v = count; v < longer; v++) actor->joint_shares[v].share[LK_JOINT_HEAD] = 1;
    for (int s = 0; s < actor->shape_count; s++) {
        LK_TRY(LENGTHEN(actor->shapes[s].offsets_mm));
        if (actor->shapes[s].map_shares) LK_TRY(LENGTHEN(actor->shapes[s].map_shares));
    }
done:
    return status;
}

lk_status lk_actor_create(lk_actor *out, lk_template *head, lk_error *err) {
    *out = (lk_actor){.head = *head,
                      .template_vertex_count = head->polygons.mesh.vertex_count,
                      .template_uv_count = head->polygons.uv_count,
                      .template_face_count = head->polygons.face_count};
    *head = (lk_template){0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->shapes, LK_MAX_BLENDSHAPES, err));
    LK_TRY(add_vertices(out, 0, out->template_vertex_count, err));
done:
    if (status) lk_actor_free(out);
    return status;
}

void lk_actor_free(lk_actor *actor) {
    lk_template_free(&actor->head);
    for (int s = 0; s < actor->shape_count; s++) {
        free(actor->shapes[s].offsets_mm);
        free(actor->shapes[s].map_shares);
    }
    free(actor->shapes);
    free(actor->seen);
    free(actor->joint_shares);
    *actor = (lk_actor){0};
}

int lk_actor_find_shape(const lk_actor *actor, const char *name) {
    for (int s = 0; s < actor->shape_count; s++)
        if (!strcasecmp(actor->shapes[s].name, name) ||
            (*name && !strcasecmp(actor->shapes[s].action_unit, name)))
            return s;
    return -1;
}

lk_status lk_actor_add_shape(lk_blendshape **out, lk_actor *actor, const char *name, lk_error *err) {
    if (lk_actor_find_shape(actor, name) >= 0)
        return lk_fail(err, LK_BAD_INPUT, "two shapes are named %s", name);
    if (strlen(name) >= LK_ACTOR_NAME_BYTES)
        return lk_fail(err, LK_BAD_INPUT, "%s: a shape's name may have %d bytes", name,
                       LK_ACTOR_NAME_BYTES - 1);
    if (actor->shape_count == LK_MAX_BLENDSHAPES)
        return lk_fail(err, LK_BAD_INPUT, "%s: an actor may have %d shapes", name, LK_MAX_BLENDSHAPES);
    lk_blendshape *shape = &actor->shapes[actor->shape_count];
    *shape = (lk_blendshape){.expression = -1};
    (void)snprintf(shape->name, sizeof shape->name, "%s", name);
    const lk_status status = LK_ALLOCATE(shape->offsets_mm, actor->head.polygons.mesh.vertex_count, err);
    if (!status) *out = shape, actor->shape_count++;
    return status;
}

lk_status lk_actor_add_prop(lk_actor *actor, const lk_template *prop, lk_error *err) {
    lk_template *head = &actor->head;
    const size_t count = head->polygons.mesh.vertex_count, longer = count + prop->polygons.mesh.vertex_count;
    if (head->part_count + prop->part_count > LK_MAX_PARTS || longer > LK_MAX_ACTOR_VERTICES)
        return lk_fail(err, LK_BAD_INPUT, "%s: an actor may have %d materials and %d vertices",
                       prop->parts[0].name, LK_MAX_PARTS, LK_MAX_ACTOR_VERTICES);
    lk_status status;
    LK_TRY(add_vertices(actor, count, longer, err));
    LK_TRY(LENGTHEN(head->regions));
    LK_TRY(lk_polygons_append(&head->polygons, &prop->polygons, head->part_count, err));
    memcpy(head->regions + count, prop->regions, longer - count);
    for (int p = 0; p < prop->part_count; p++) head->parts[head->part_count++] = prop->parts[p];
done:
    return status;
}
