#include "acquire/virtual/bust/bust.h"

#include "acquire/virtual/bust/acting.h"
#include "acquire/virtual/bust/asymmetry.h"
#include "acquire/virtual/bust/bake.h"
#include "acquire/virtual/bust/collar.h"
#include "acquire/virtual/bust/openings.h"
#include "acquire/virtual/bust/shape.h"
#include "acquire/virtual/bust/strands.h"

enum { MOST_SUBDIVISIONS = 3, SMALLEST_MAP = 64, LARGEST_MAP = 8192 };

lk_bust_options lk_bust_defaults(void) {
    return (lk_bust_options){.subdivisions = 2, .map_size = 2560, .seed = 1, .skin_tone = 0.35f};
}

lk_bust_options lk_bust_for_pictures(int side_px) {
    enum { COARSE_BELOW_PX = 1000 };
    lk_bust_options options = lk_bust_defaults();
    options.map_size = lk_min_int(2 * side_px, options.map_size);
    if (side_px < COARSE_BELOW_PX) options.subdivisions = 1;
    return options;
}

static bool has_parts(const lk_bust_options *options) {
    return options->open_eyes || options->strands || options->stubble || options->open_mouth ||
           options->collar;
}

static lk_status check_units(const lk_bust_options *options, lk_error *err) {
    if (has_parts(options))
        return lk_fail(err, LK_BAD_INPUT, "bust: one that performs has its own parts, and takes no others");
    for (int side = 0; side < LK_FACE_SIDES; side++)
        for (int unit = 0; unit < LK_ACTION_UNIT_COUNT; unit++) {
            const float weight = options->action_units->weights[side][unit];
            if (!(weight >= 0 && weight <= 1))
                return lk_fail(err, LK_BAD_INPUT, "bust: action unit %d has a weight of %g, expected 0 to 1",
                               unit, (double)weight);
        }
    return LK_OK;
}

static lk_status check_options(const lk_bust_options *options, lk_error *err) {
    if (options->subdivisions < 0 || options->subdivisions > MOST_SUBDIVISIONS)
        return lk_fail(err, LK_BAD_INPUT, "bust: %d subdivisions, expected 0 to %d", options->subdivisions,
                       MOST_SUBDIVISIONS);
    if (options->map_size < SMALLEST_MAP || options->map_size > LARGEST_MAP)
        return lk_fail(err, LK_BAD_INPUT, "bust: a map size of %d, expected %d to %d", options->map_size,
                       SMALLEST_MAP, LARGEST_MAP);
    if (!(options->skin_tone >= 0 && options->skin_tone <= 1))
        return lk_fail(err, LK_BAD_INPUT, "bust: a skin tone of %g, expected 0 to 1",
                       (double)options->skin_tone);
    return options->action_units ? check_units(options, err) : LK_OK;
}

static lk_status add_parts(lk_asset *bust, const lk_bust_options *options, const lk_job *job, lk_error *err) {
    lk_kit kit;
    lk_status status;
    LK_TRY(lk_kit_create(&kit, bust, err));
    LK_TRY(lk_ray_scene_create(&kit.rays, &kit.bare, job, err));
    if (options->open_eyes) lk_open_eyes(&kit);
    if (options->open_mouth) lk_open_mouth(&kit);
    if (options->strands) lk_strands_add_brows_and_lashes(&kit, options->seed, options->open_eyes);
    if (options->stubble) lk_strands_add_stubble(&kit, options->seed);
    if (options->collar) lk_collar_add(&kit);
done:
    lk_kit_free(&kit);
    return status;
}

lk_status lk_bust_create(lk_asset *out, const lk_bust_options *options, const lk_job *job, lk_error *err) {
    *out = (lk_asset){0};
    lk_sculpt sculpt = {0};
    lk_status status;
    LK_TRY(check_options(options, err));
    LK_TRY(lk_job_step(job, "Sculpting the bust", 0, err));
    LK_TRY(lk_sculpt_create(&sculpt, options->action_units ? &lk_open_lattice : &lk_sealed_lattice,
                            options->subdivisions, job, err));
    LK_TRY(lk_cage_triangulate(&out->mesh, &out->uvs, &sculpt.cage, err));
    lk_vec3 *points = out->mesh.positions_mm;
    for (size_t v = 0; v < out->mesh.vertex_count; v++) points[v] = lk_rim_sink(points[v], sculpt.rims[v]);
    LK_TRY(lk_job_step(job, "Painting its skin", 0.4, err));
    LK_TRY(lk_bust_bake(out, options, job, err));
    // The painted skin moves with the mesh.
    if (options->action_units) {
        status = lk_bust_act(out, &sculpt, options->action_units, job, err);
        goto done;
    }
    if (has_parts(options)) LK_TRY(add_parts(out, options, job, err));
    for (size_t v = 0; v < out->mesh.vertex_count; v++)
        out->mesh.positions_mm[v] = lk_bust_lopside(out->mesh.positions_mm[v]);
done:
    lk_sculpt_free(&sculpt);
    if (status) lk_asset_free(out);
    return status;
}
