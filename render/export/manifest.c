#include "render/export/manifest.h"

#include "core/arkit.h"
#include "core/json.h"
#include "render/export/maps/basic.h"

enum { VERSION = 1 };

static json_t *describe_shape(const lk_actor *actor, const lk_blendshape *shape) {
    json_t *drivers = shape->driver_count ? json_array() : NULL;
    for (int d = 0; d < shape->driver_count; d++)
        drivers = lk_json_append(drivers, json_string(actor->shapes[shape->drivers[d]].name));
    const lk_word maps = lk_word_file(shape->expression < 0 ? "" : actor->shapes[shape->expression].name);
    return json_pack("{ss ss so* so* ss* ss* so*}", "name", shape->name, "drive",
                     lk_drive_names[shape->drive], "drivers", drivers, "span",
                     shape->drive == LK_DRIVE_BETWEEN ? lk_json_from_floats(shape->span, 3) : NULL, "maps",
                     shape->expression < 0 ? NULL : maps.text, "action_unit",
                     shape->action_unit[0] ? shape->action_unit : NULL, "redundant",
                     shape->redundant ? json_true() : NULL);
}

static json_t *describe_part(const lk_head_part *part, int index) {
    if (part->baked) return json_pack("{ss sb}", "name", part->name, "skin", true);
    return json_pack("{ss sb sb so so ss*}", "name", part->name, "skin", false, "clear", part->clear, "color",
                     lk_json_from_floats(&part->color.x, 3), "roughness",
                     lk_json_from_float(sqrtf(part->roughness)), "picture",
                     part->texture[0] ? lk_basic_part_picture(index).text : NULL);
}

static json_t *describe_arkit(const lk_actor *actor) {
    json_t *lists = json_object();
    for (int origin = 0; origin < LK_ORIGIN_COUNT; origin++) {
        json_t *names = json_array();
        for (int i = 0; i < LK_ARKIT_COUNT; i++)
            if ((int)lk_actor_shape_origin(actor, lk_arkit_names[i]) == origin)
                names = lk_json_append(names, json_string(lk_arkit_names[i]));
        lists = lk_json_set(lists, lk_origin_names[origin], names);
    }
    return lists;
}

static json_t *add_rig(json_t *root, const lk_level *level, const lk_actor *actor) {
    json_t *parts = json_array(), *joints = json_array(), *shapes = json_array();
    for (int p = 0; p < actor->head.part_count; p++)
        parts = lk_json_append(parts, describe_part(&actor->head.parts[p], p));
    for (int j = 0; j < LK_JOINT_COUNT; j++)
        joints =
            lk_json_append(joints, json_pack("{ss ss? so}", "name", lk_joint_names[j], "parent",
                                             j ? lk_joint_names[lk_joint_parents[j]] : NULL, "position_mm",
                                             lk_json_from_floats(&actor->joints_mm[j].x, 3)));
    for (int s = 0; s < actor->shape_count; s++)
        shapes = lk_json_append(shapes, describe_shape(actor, &actor->shapes[s]));
    root = lk_json_set(lk_json_set(lk_json_set(root, "parts", parts), "joints", joints), "shapes", shapes);
    if (level->clip->count)
        root = lk_json_set(root, "animation",
                           json_pack("{si so sf}", "keys", level->clip->count, "seconds",
                                     lk_json_from_float(level->clip->times_s[level->clip->count - 1]),
                                     "frames_per_s", level->options->frames_per_s));
    return lk_json_set(root, "arkit", describe_arkit(actor));
}

json_t *lk_export_describe(const lk_level *level, const lk_export_source *source) {
    const lk_export_options *options = level->options;
    json_t *root =
        json_pack("{ss si ss ss ss ss ss ss ss ss so}", "format", LK_EXPORT_FORMAT, "version", VERSION, "of",
                  source->scan ? "scan" : "actor", "for", lk_export_use_names[options->use], "units",
                  lk_export_unit_names[options->unit], "up", "+Y", "facing", "+Z", "handedness", "right",
                  "color_space", options->acescg ? "ACEScg" : "linear sRGB", "normal_y",
                  options->normal_down ? "-Y" : "+Y", "scatter_radius_mm",
                  lk_json_from_floats(
                      source->scan ? source->asset.scatter_radius_mm : source->actor.scatter_radius_mm, 3));
    return source->scan ? root : add_rig(root, level, &source->actor);
}
