#include "render/export/pack_actor.h"

#include "core/formats/json_text.h"
#include "core/memory.h"
#include "render/export/pack.h"
#include "render/live/figure.h"
#include "render/live/sliders.h"

// Steps in a unit. A shape's are coarser than the neutral's, since there are so many shapes.
#define OFFSET_STEPS 64
#define SHARE_STEPS 128
#define JOINT_SHARE_STEPS 8192
#define KEY_STEPS 1024
#define TIME_STEPS 10000

enum { MOST_KEY_VALUES = 1 << 25 };

static json_t *with_steps(int32_t *words, size_t count, size_t stride, float steps) {
    json_t *packed = words ? lk_pack_deflated(words, count, stride) : NULL;
    free(words);
    return lk_json_set(packed, "steps", json_real(steps));
}

static int32_t whole(double value) { return (int32_t)lrint(fmin(fmax(value, -INT32_MAX), INT32_MAX)); }

static json_t *pack_floats(const void *floats, size_t rows, size_t stride, float steps) {
    int32_t *words = malloc((rows * stride + 1) * sizeof *words);
    for (size_t i = 0; words && i < rows * stride; i++) words[i] = whole(((const float *)floats)[i] * steps);
    return with_steps(words, rows * stride, stride, steps);
}

static json_t *describe_shape(const lk_blendshape *shape, size_t vertices) {
    json_t *drivers = json_array();
    for (int d = 0; d < shape->driver_count; d++)
        drivers = lk_json_append(drivers, json_integer(shape->drivers[d]));
    return json_pack("{ss so so si so so}", "drive", lk_drive_names[shape->drive], "drivers", drivers, "span",
                     lk_json_from_floats(shape->span, 3), "expression", shape->expression, "offsets",
                     pack_floats(shape->offsets_mm, vertices, 3, OFFSET_STEPS), "shares",
                     shape->map_shares ? pack_floats(shape->map_shares, vertices, 1, SHARE_STEPS)
                                       : json_null());
}

static json_t *describe_joints(const lk_actor *actor) {
    json_t *list = json_array();
    for (int j = 0; j < LK_JOINT_COUNT; j++) {
        const lk_vec3 at = actor->joints_mm[j];
        list = lk_json_append(
            list, json_pack("{si s[fff]}", "parent", lk_joint_parents[j], "at", at.x, at.y, at.z));
    }
    return list;
}

static json_t *describe_gazes(const lk_actor *actor) {
    json_t *list = json_array();
    for (int eye = 0; eye < 2; eye++)
        for (const lk_gaze_shape *g = lk_gaze_shapes[eye]; g < lk_gaze_shapes[eye] + LK_GAZE_COUNT; g++) {
            const int shape = lk_actor_find_shape(actor, g->name);
            if (shape >= 0)
                list = lk_json_append(list, json_pack("{si si s[fff]}", "shape", shape, "joint",
                                                      LK_JOINT_LEFT_EYE + eye, "turn", g->turn_deg.x,
                                                      g->turn_deg.y, g->turn_deg.z));
        }
    return list;
}

static json_t *pack_eyeballs(const lk_template *head) {
    const size_t count = head->polygons.mesh.vertex_count;
    int32_t *words = malloc(count * sizeof *words);
    for (size_t v = 0; words && v < count; v++)
        words[v] = head->regions[v] == LK_REGION_LEFT_EYE || head->regions[v] == LK_REGION_RIGHT_EYE;
    return with_steps(words, count, 1, 1);
}

static json_t *describe_sliders(const lk_sliders *all) {
    json_t *list = json_array();
    for (const lk_slider *s = all->sliders; s < all->sliders + all->count; s++)
        list = lk_json_append(list, json_pack("{so ss si sf sf sb}", "name", lk_json_from_text(s->name),
                                              "group", lk_slider_group_names[s->group], "channel", s->channel,
                                              "least", s->least, "most", s->most, "isAngle", s->is_angle));
    return list;
}

static json_t *pack_times(const lk_keys *keys) {
    int32_t *words = malloc(((size_t)keys->count + 1) * sizeof *words);
    for (int key = 0; words && key < keys->count; key++) words[key] = whole(keys->times[key] * TIME_STEPS);
    return with_steps(words, (size_t)keys->count, 1, TIME_STEPS);
}

static json_t *describe_acting(const lk_show *show, const lk_sliders *sliders) {
    const lk_keys *keys = &show->animation.keys;
    return json_pack("{so so sf so so}", "sliders", describe_sliders(sliders), "given",
                     lk_json_from_floats(show->given, LK_CHANNEL_WEIGHTS + show->actor->shape_count), "rate",
                     show->options.frames_per_s, "times", pack_times(keys), "keys",
                     pack_floats(keys->values, (size_t)keys->count, (size_t)keys->width, KEY_STEPS));
}

lk_status lk_pack_actor(json_t **out, const lk_show *show, lk_error *err) {
    const lk_actor *actor = show->actor;
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    const lk_keys *keys = &show->animation.keys;
    lk_sliders *sliders;
    *out = NULL;
    if ((double)keys->count * keys->width > MOST_KEY_VALUES)
        return lk_fail(err, LK_BAD_INPUT, "%s: has %d rows, and a page of this actor holds at most %d",
                       show->options.animation, keys->count, MOST_KEY_VALUES / keys->width);
    if (LK_ALLOCATE(sliders, 1, err)) return LK_NO_MEMORY;
    lk_sliders_start(sliders, show);
    json_t *shapes = json_array();
    for (int s = 0; s < actor->shape_count; s++)
        shapes = lk_json_append(shapes, describe_shape(&actor->shapes[s], mesh->vertex_count));
    json_t *data =
        json_pack("{s{si si si si} s{si si si si}}", "channels", "position", LK_CHANNEL_POSITION, "angles",
                  LK_CHANNEL_ANGLES, "joints", LK_CHANNEL_JOINTS, "weights", LK_CHANNEL_WEIGHTS, "layout",
                  "row", LK_POSED_ROW, "texels", LK_POSED_TEXELS, "shown", LK_SHOWN_EXPRESSIONS, "skyMaps",
                  LK_SKY_MAPS_ACROSS * LK_SKY_MAPS_ACROSS);
    data =
        lk_json_set(data, "neutral", pack_floats(mesh->positions_mm, mesh->vertex_count, 3, LK_STEPS_PER_MM));
    data = lk_json_set(data, "triangles", lk_pack_deflated(mesh->triangles, 3 * mesh->triangle_count, 6));
    data = lk_json_set(data, "shapes", shapes);
    data = lk_json_set(data, "joints", describe_joints(actor));
    data =
        lk_json_set(data, "jointShares",
                    pack_floats(actor->joint_shares, mesh->vertex_count, LK_JOINT_COUNT, JOINT_SHARE_STEPS));
    data = lk_json_set(data, "gazes", describe_gazes(actor));
    data = lk_json_set(data, "eyeballs", pack_eyeballs(&actor->head));
    *out = lk_json_set(data, "acting", describe_acting(show, sliders));
    free(sliders);
    return *out ? LK_OK : lk_fail(err, LK_NO_MEMORY, "%s: out of memory for its shapes", actor->folder);
}
