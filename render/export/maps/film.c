#include "render/export/maps/film.h"

#include "core/memory.h"
#include "render/asset/displaced.h"
#include "render/export/head/bands.h"

lk_export_name lk_film_stem(const lk_level *level, int expression, const char *map) {
    return expression < 0
               ? lk_export_name_format("film/%s", map)
               : lk_export_name_format("film/expressions/%s/%s",
                                       lk_word_file(level->head->actor->shapes[expression].name).text, map);
}

// From both spaces' primaries, with Bradford's adaptation from D65 to the white of ACES.
LK_INLINE lk_vec3 acescg_from_srgb(lk_vec3 c) {
    return (lk_vec3){lk_dot(c, (lk_vec3){0.613097f, 0.339523f, 0.047379f}),
                     lk_dot(c, (lk_vec3){0.070194f, 0.916354f, 0.013452f}),
                     lk_dot(c, (lk_vec3){0.020616f, 0.109570f, 0.869815f})};
}

static void to_acescg(const lk_band *band, const void *context) {
    (void)context;
    for (size_t i = 0; i < lk_image_area(&band->pixels); i++)
        lk_image_set3(&band->pixels, i, acescg_from_srgb(lk_image_get3(&band->pixels, i)));
}

static void take_roots(const lk_band *band, const void *context) {
    (void)context;
    for (size_t i = 0; i < lk_image_area(&band->pixels); i++)
        band->pixels.pixels[i] = sqrtf(lk_max(band->pixels.pixels[i], 0));
}

static void negate_y(const lk_band *band, const void *context) {
    (void)context;
    float *y = lk_image_plane(&band->pixels, 1);
    for (size_t i = 0; i < lk_image_area(&band->pixels); i++) y[i] = -y[i];
}

// `kind` says how to treat `map`, which this may change.
static lk_status write_map(lk_png_queue *queue, int expression, const char *name, lk_baked kind,
                           const lk_texture *map, lk_error *err) {
    const lk_level *level = queue->level;
    const lk_export_options *options = level->options;
    const lk_export_name stem = lk_film_stem(level, expression, name);
    const lk_export_name holds = expression < 0
                                     ? lk_export_name_format("%s", name)
                                     : lk_export_name_format("%s of %s, less the neutral's", name,
                                                             level->head->actor->shapes[expression].name);
    lk_file_facts facts = {holds.text, "raw", NULL};
    lk_band_function *edit = NULL;
    switch (kind) {
    case LK_BAKED_DISPLACEMENT:
        facts.units = "mm";
        break;
    case LK_BAKED_ALBEDO:
    case LK_BAKED_FLAT:
        facts.color_space = options->acescg ? "ACEScg" : "linear sRGB";
        edit = options->acescg ? to_acescg : NULL;
        break;
    case LK_BAKED_SPECULAR:
        facts.units = "reflectance";
        break;
    case LK_BAKED_ROUGHNESS:
        facts.units = "root of GGX alpha", edit = take_roots;
        break;
    case LK_BAKED_OCCLUSION:
        break;
    default:
        if (expression < 0)
            return lk_png_queue_add(queue, stem.text, map, lk_normal_coding(level), 16, facts, err);
        facts.units = options->normal_down ? "MikkTSpace, -Y, signed" : "MikkTSpace, +Y, signed";
        edit = options->normal_down ? negate_y : NULL;
    }
    const lk_status status = edit ? lk_bands_edit(map, edit, NULL, level->job, err) : LK_OK;
    return status ? status
                  : lk_level_write_exr(level, stem.text, map, kind == LK_BAKED_DISPLACEMENT, facts, err);
}

// The maps of one pose's shape.
enum { DISPLACEMENT, NORMAL, NORMAL_DISPLACED, SUBDIVIDED, SHAPE_MAPS };

static void free_shape_maps(lk_texture maps[SHAPE_MAPS]) {
    for (int i = 0; i < SHAPE_MAPS; i++) lk_texture_free(&maps[i]);
}

static lk_status read_shape_maps(lk_texture maps[SHAPE_MAPS], const lk_level *level, int expression,
                                 lk_error *err) {
    const lk_status status = lk_export_head_map(&maps[DISPLACEMENT], level->head, expression,
                                                LK_BAKED_DISPLACEMENT, level->job, err);
    return status ? status
                  : lk_export_head_map(&maps[NORMAL], level->head, expression, LK_BAKED_NORMAL_SPECULAR,
                                       level->job, err);
}

// The last two maps from the first two.
static lk_status derive(lk_texture maps[SHAPE_MAPS], const lk_level *level, const lk_vec3 *positions_mm,
                        lk_error *err) {
    const lk_template *mesh = &level->head->actor->head;
    const lk_status status = lk_normals_from_displaced(&maps[NORMAL_DISPLACED], mesh, positions_mm,
                                                       &maps[NORMAL], &maps[DISPLACEMENT], level->job, err);
    if (status || !lk_film_subdivides(level)) return status;
    return lk_displacement_from_limit(&maps[SUBDIVIDED], mesh, positions_mm, &maps[DISPLACEMENT], level->job,
                                      err);
}

static lk_status write_shape_maps(lk_png_queue *queue, int expression, const lk_texture maps[SHAPE_MAPS],
                                  lk_error *err) {
    const char *const names[] = {lk_baked_names[LK_BAKED_DISPLACEMENT],
                                 lk_baked_names[LK_BAKED_NORMAL_SPECULAR], LK_FILM_NORMAL_DISPLACED,
                                 LK_FILM_DISPLACEMENT_SUBDIVIDED};
    lk_status status = LK_OK;
    for (int i = 0; !status && i < SHAPE_MAPS && maps[i].size; i++)
        status = write_map(queue, expression, names[i],
                           maps[i].channels == 1 ? LK_BAKED_DISPLACEMENT : LK_BAKED_NORMAL_SPECULAR, &maps[i],
                           err);
    return status;
}

static lk_status write_expression_shape(lk_png_queue *queue, int expression,
                                        const lk_texture neutral[SHAPE_MAPS], lk_error *err) {
    const lk_level *level = queue->level;
    const lk_actor *actor = level->head->actor;
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    lk_texture change[SHAPE_MAPS] = {0}, whole[SHAPE_MAPS] = {0};
    lk_vec3 *positions_mm;
    lk_status status;
    LK_TRY(LK_ALLOCATE(positions_mm, mesh->vertex_count + 1, err));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        positions_mm[v] = lk_add(mesh->positions_mm[v], actor->shapes[expression].offsets_mm[v]);
    LK_TRY(read_shape_maps(change, level, expression, err));
    for (int i = DISPLACEMENT; i <= NORMAL; i++)
        LK_TRY(lk_texture_add(&whole[i], &neutral[i], &change[i], 1, level->job, err));
    LK_TRY(derive(whole, level, positions_mm, err));
    for (int i = NORMAL_DISPLACED; i < SHAPE_MAPS && whole[i].size; i++)
        LK_TRY(lk_texture_add(&change[i], &whole[i], &neutral[i], -1, level->job, err));
    status = write_shape_maps(queue, expression, change, err);
done:
    free_shape_maps(change), free_shape_maps(whole);
    free(positions_mm);
    return status;
}

static lk_status write_other_maps(lk_png_queue *queue, int expression, lk_error *err) {
    const lk_level *level = queue->level;
    lk_status status = LK_OK;
    for (int kind = 0; !status && kind < (expression < 0 ? LK_BAKED_COUNT : LK_BAKED_PER_EXPRESSION);
         kind++) {
        if (kind == LK_BAKED_DISPLACEMENT || kind == LK_BAKED_NORMAL_SPECULAR ||
            !lk_export_head_has_map(level->head, kind))
            continue;
        lk_texture map;
        status = lk_export_head_map(&map, level->head, expression, kind, level->job, err);
        if (!status) status = write_map(queue, expression, lk_baked_names[kind], kind, &map, err);
        lk_texture_free(&map);
    }
    return status;
}

lk_status lk_film_write(lk_png_queue *queue, lk_error *err) {
    const lk_level *level = queue->level;
    const lk_actor *actor = level->head->actor;
    lk_texture neutral[SHAPE_MAPS] = {0};
    lk_status status;
    LK_TRY(write_other_maps(queue, -1, err));
    LK_TRY(read_shape_maps(neutral, level, -1, err));
    LK_TRY(derive(neutral, level, actor->head.polygons.mesh.positions_mm, err));
    LK_TRY(write_shape_maps(queue, -1, neutral, err));
    for (int e = 0; e < actor->expression_count; e++) {
        LK_TRY(write_other_maps(queue, e, err));
        LK_TRY(write_expression_shape(queue, e, neutral, err));
    }
done:
    free_shape_maps(neutral);
    return status;
}
