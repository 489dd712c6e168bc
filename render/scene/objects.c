#include "render/scene/objects.h"

#include "core/memory.h"

#include <string.h>

#define SMALLEST_MM 40.0f // less than a cast of teeth

static const char *const material_names[] = {"skin", "paint", "metal", "glass", NULL};
static const char *const map_names[LK_OBJECT_MAPS + 1] = {"albedo", "specular", "roughness",
                                                          "displacement_mm"};

static lk_status read_material(lk_scene_object *o, lk_json field, lk_error *err) {
    static const uint32_t surface = LK_HAS(LK_COLOR) | LK_HAS(LK_SPECULAR) | LK_HAS(LK_ROUGHNESS);
    const uint32_t allowed[] = {
        [LK_MATERIAL_SKIN] = surface | LK_HAS(LK_SCATTER),
        [LK_MATERIAL_PAINT] = surface,
        [LK_MATERIAL_METAL] = LK_HAS(LK_COLOR) | LK_HAS(LK_ROUGHNESS),
        [LK_MATERIAL_GLASS] = LK_HAS(LK_COLOR) | LK_HAS(LK_INDEX),
    };
    if (!field.value) return LK_OK;
    lk_status status = lk_json_object(field, LK_NAMES("kind"), err);
    if (!status) status = lk_json_optional_choice(&o->material, field, "kind", material_names, err);
    if (status) return status;
    return lk_values_read(&o->values, field, allowed[lk_max_int(o->material, 0)], LK_NAMES("kind"), err);
}

// A file's name, or that with a scale and a middle.
static lk_status read_map(lk_map_file *map, char **path, lk_json field, lk_error *err) {
    lk_status status = LK_OK;
    if (json_is_object(field.value)) {
        LK_TRY(lk_json_known_keys(field, LK_NAMES("file", "scale", "middle"), err));
        LK_TRY(lk_json_optional_float(&map->scale, field, "scale", -1e6, 1e6, err));
        LK_TRY(lk_json_optional_float(&map->middle, field, "middle", -1e6, 1e6, err));
        field = lk_json_key(field, "file");
    }
    LK_TRY(lk_scene_path(path, field, err));
    map->path = *path;
done:
    return status;
}

static lk_status read_maps(lk_scene_object *o, lk_json field, lk_error *err) {
    lk_status status = field.value ? lk_json_known_keys(field, map_names, err) : LK_OK;
    for (int i = 0; !status && i < LK_OBJECT_MAPS; i++) {
        const lk_json map = lk_json_key(field, map_names[i]);
        if (map.value) status = read_map(&o->maps[i], &o->map_paths[i], map, err);
    }
    return status;
}

static lk_status read_size(lk_scene_object *o, lk_json field, lk_error *err) {
    float size[3];
    lk_status status;
    if (json_is_number(field.value)) {
        LK_TRY(lk_json_float(size, field, 1e-3, LK_MAX_SCENE_MM, err));
        size[1] = size[2] = size[0];
    } else if (o->shape == LK_SHAPE_PLANE) {
        LK_TRY(lk_json_floats(size, 2, field, 1e-3, LK_MAX_SCENE_MM, err));
        size[2] = size[1];
    } else {
        LK_TRY(lk_json_floats(size, 3, field, 1e-3, LK_MAX_SCENE_MM, err));
    }
    o->size_mm = (lk_vec3){size[0], size[1], size[2]};
done:
    return status;
}

static lk_status read_source(lk_scene_object *o, lk_error *err) {
    const lk_json field = o->field, file = lk_json_key(field, "file");
    const lk_json vertices = lk_json_key(field, "vertices");
    lk_status status;
    LK_TRY(lk_scene_one_of(field, LK_NAMES("file", "shape"), err));
    LK_TRY(lk_scene_one_of(field, LK_NAMES("file", "size_mm"), err));
    LK_TRY(lk_scene_one_of(field, LK_NAMES("shape", "unit_mm"), err));
    LK_TRY(lk_json_optional_choice(&o->shape, field, "shape", lk_shape_names, err));
    if (o->shape < 0 && !file.value)
        return lk_json_fail(field, err,
                            o->is_subject ? "is the subject, so a scan or a mesh must be given with the scene"
                                          : "has neither \"file\" nor \"shape\"");
    LK_TRY(file.value ? lk_scene_path(&o->path, file, err)
                      : read_size(o, lk_json_key(field, "size_mm"), err));
    LK_TRY(lk_json_optional_float(&o->unit_mm, field, "unit_mm", 1e-6, 1e6, err));
    LK_TRY(read_maps(o, lk_json_key(field, "maps"), err));
    if (vertices.value) LK_TRY(lk_deformation_read(&o->deformation, vertices, err));
    o->flat = o->shape == LK_SHAPE_PLANE || o->shape == LK_SHAPE_BOX;
done:
    return status;
}

lk_status lk_scene_object_read(lk_scene_object *out, lk_json field, const char *subject, lk_error *err) {
    const lk_asset_options plain = lk_asset_defaults();
    *out = (lk_scene_object){.field = field,
                             .shape = -1,
                             .material = -1,
                             .unit_mm = plain.unit_mm,
                             .maps = {plain.albedo, plain.specular, plain.roughness, plain.displacement_mm},
                             .fit = lk_unmoved};
    lk_status status;
    LK_TRY(lk_values_read(&out->values, field, LK_HAS(LK_POSITION) | LK_HAS(LK_ROTATION) | LK_HAS(LK_SCALE),
                          LK_NAMES("file", "shape", "size_mm", "subject", "unit_mm", "fit_mm", "pivot_mm",
                                   "maps", "material", "flat", "vertices", "animation", "weights",
                                   "face_fade_mm"),
                          err));
    LK_TRY(lk_json_optional_bool(&out->is_subject, field, "subject", err));
    out->replaced = out->is_subject && subject;
    LK_TRY(out->replaced ? lk_text_copy(&out->path, subject, err) : read_source(out, err));
    LK_TRY(lk_json_optional_bool(&out->flat, field, "flat", err));
    LK_TRY(lk_json_optional_float(&out->fit_mm, field, "fit_mm", 1e-3, LK_MAX_SCENE_MM, err));
    LK_TRY(lk_scene_point(&out->pivot_mm, lk_json_key(field, "pivot_mm"), err));
    status = read_material(out, lk_json_key(field, "material"), err);
done:
    return status;
}

static bool has_same_asset(const lk_scene_object *a, const lk_scene_object *b) {
    for (int i = 0; i < LK_OBJECT_MAPS; i++)
        if (a->map_paths[i] || b->map_paths[i]) return false;
    if (a->path && b->path) return !strcmp(a->path, b->path) && a->unit_mm == b->unit_mm;
    return a->shape == b->shape && lk_length(lk_sub(a->size_mm, b->size_mm)) == 0;
}

static lk_status open_asset(lk_scene_object *objects, int index, const lk_job *job, lk_error *err) {
    lk_scene_object *o = &objects[index];
    for (int i = 0; i < index && !o->asset; i++)
        if (has_same_asset(o, &objects[i])) o->asset = objects[i].asset;
    if (o->asset) return LK_OK;
    o->asset = &o->own_asset;
    const lk_asset_options options = {.unit_mm = o->unit_mm,
                                      .albedo = o->maps[0],
                                      .specular = o->maps[1],
                                      .roughness = o->maps[2],
                                      .displacement_mm = o->maps[3]};
    return o->path ? lk_asset_open(&o->own_asset, o->path, &options, job, err)
                   : lk_asset_shape(&o->own_asset, (lk_shape)o->shape, o->size_mm, &options, err);
}

static float longest_mm(const lk_framing *f) {
    return lk_max(lk_max(f->extent_mm.x, f->extent_mm.y), lk_max(f->extent_mm.z, 1e-3f));
}

// Upright and facing +Z, with its centre at the origin and its longest side `fit_mm` long.
static lk_status fit(lk_scene_object *o, lk_error *err) {
    const lk_rotation front = lk_framing_front(o->scan);
    lk_framing f;
    const lk_status status = lk_framing_find(&f, o->asset, o->scan, &lk_unmoved, front, err);
    const float scale = o->fit_mm / longest_mm(&f);
    o->fit = (lk_placement){.rotation = lk_rotation_inverse(front), .scale = {scale, scale, scale}};
    o->fit.translation_mm = lk_place_point(&o->fit, lk_scale(f.centre_mm, -1));
    return status;
}

// A mesh that came with no unit and is tiny is in metres or centimetres. As it is, light would pass through
// it.
static lk_status guess_unit(lk_scene_object *o, lk_error *err) {
    lk_framing f;
    const lk_status status = lk_framing_find(&f, o->asset, NULL, &lk_unmoved, lk_unmoved.rotation, err);
    if (longest_mm(&f) < SMALLEST_MM)
        o->fit.scale = lk_scale(o->fit.scale, powf(10, ceilf(log10f(100 / longest_mm(&f)))));
    return status;
}

static lk_status open_acting(lk_scene_object *o, const lk_scene_settings *settings, lk_error *err) {
    const lk_look *look = o->asset->look;
    if (look && o->deformation.order.count)
        return lk_json_fail(o->deformation.field, err,
                            "an actor is moved by \"animation\" and \"weights\" instead");
    if (look)
        return lk_acting_read(&o->acting, &look->actor, o->field, settings->first_frame,
                              settings->frames_per_s, err);
    for (const char *const *key = LK_NAMES("animation", "weights", "face_fade_mm"); *key; key++)
        if (lk_json_key(o->field, *key).value)
            return lk_fail(err, LK_BAD_INPUT, "%s: is not an actor, so it takes no \"%s\"",
                           o->path ? o->path : o->field.file, *key);
    return LK_OK;
}

lk_status lk_scene_object_open(lk_scene_object *objects, int index, const lk_scene_settings *settings,
                               const lk_job *job, lk_error *err) {
    lk_scene_object *o = &objects[index];
    lk_status status;
    LK_TRY(open_asset(objects, index, job, err));
    if (o->asset->skin) {
        LK_TRY(LK_ALLOCATE(o->scan, 1, err));
        LK_TRY(lk_scan_read(o->scan, o->path, err));
    }
    if (o->material < 0)
        o->material = o->scan || o->asset->look || o->is_subject ? LK_MATERIAL_SKIN : LK_MATERIAL_PAINT;
    if (o->fit_mm > 0)
        LK_TRY(fit(o, err));
    else if (o->replaced && !o->scan)
        LK_TRY(guess_unit(o, err));
    return open_acting(o, settings, err);
done:
    return o->replaced ? status : lk_scene_blame(status, o->field, err);
}

void lk_scene_object_free(lk_scene_object *object) {
    lk_values_free(&object->values);
    lk_deformation_free(&object->deformation);
    lk_acting_free(&object->acting);
    lk_asset_free(&object->own_asset);
    for (int i = 0; i < LK_OBJECT_MAPS; i++) free(object->map_paths[i]);
    free(object->path);
    free(object->scan);
    *object = (lk_scene_object){0};
}

static lk_placement place(const lk_scene_object *o, double frame, lk_rotation rotation) {
    const lk_placement own = {lk_values_vector(&o->values, LK_POSITION, frame, (lk_vec3){0}), rotation,
                              lk_values_vector(&o->values, LK_SCALE, frame, (lk_vec3){1, 1, 1})};
    const lk_placement fitted = {lk_place_point(&own, lk_sub(o->fit.translation_mm, o->pivot_mm)),
                                 lk_rotation_compose(rotation, o->fit.rotation),
                                 lk_times(own.scale, o->fit.scale)};
    if (!o->asset->look) return fitted;
    lk_actor_pose acted;
    lk_acting_pose(&acted, &o->acting, frame);
    return (lk_placement){lk_place_point(&fitted, acted.placement.translation_mm),
                          lk_rotation_compose(fitted.rotation, acted.placement.rotation), fitted.scale};
}

static lk_placement pose(const void *object, double frame) {
    const lk_scene_object *o = object;
    return place(o, frame, lk_values_rotation(&o->values, frame));
}

static lk_vec3 default_color(const lk_scene_object *o) {
    const bool mapped = o->asset->skin || o->asset->look || o->asset->albedo.pixels;
    const float grey = mapped || o->material == LK_MATERIAL_GLASS ? 1
                       : o->material == LK_MATERIAL_METAL         ? 0.9f
                                                                  : 0.5f;
    return (lk_vec3){grey, grey, grey};
}

lk_status lk_scene_object_frame(lk_framing *out, const lk_scene_object *o, double frame, lk_error *err) {
    const lk_placement placed =
        o->values.keys[LK_ROTATION].count > 1 ? place(o, frame, lk_unmoved.rotation) : pose(o, frame);
    const lk_rotation front = lk_rotation_compose(o->fit.rotation, lk_framing_front(o->scan));
    return lk_framing_find(out, o->asset, o->scan, &placed, front, err);
}

static lk_material material_at(const lk_scene_object *o, double frame) {
    const lk_values *v = &o->values;
    const lk_material usual = lk_skin_material;
    const float roughness =
        o->material == LK_MATERIAL_METAL && !o->asset->roughness.pixels ? 0 : usual.roughness;
    return (lk_material){.kind = (lk_material_kind)o->material,
                         .color = lk_values_vector(v, LK_COLOR, frame, default_color(o)),
                         .specular = lk_values_number(v, LK_SPECULAR, frame, usual.specular),
                         .roughness = lk_values_number(v, LK_ROUGHNESS, frame, roughness),
                         .scatter = lk_values_number(v, LK_SCATTER, frame, usual.scatter),
                         .index = lk_values_number(v, LK_INDEX, frame, usual.index)};
}

lk_status lk_scene_object_at(lk_object *out, lk_scene_object *o, const lk_exposure *exposure,
                             const lk_job *job, lk_error *err) {
    *out = (lk_object){
        .asset = o->asset, .material = material_at(o, lk_exposure_middle(exposure)), .flat = o->flat};
    const lk_status status = lk_exposure_follow(&out->motion, exposure, pose, o, o->field, err);
    if (!status && o->asset->look) return lk_acting_apply(out, &o->acting, exposure, job, err);
    if (status || !o->deformation.order.count) return status;
    return lk_deformation_apply(out, &o->deformation, o->unit_mm, exposure, err);
}
