#include "acquire/virtual/bust/bust.h"

#include "acquire/virtual/bust/bake.h"
#include "acquire/virtual/bust/collar.h"
#include "acquire/virtual/bust/curve.h"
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
    return LK_OK;
}

// No real face is its own mirror image. The painted skin moves with the mesh.
static void break_symmetry(const lk_mesh *mesh) {
    static const struct {
        lk_oval reach;
        lk_vec3 shift_mm;
    } nudges[] = {
        {{{0, 6, 90}, {35, 40, 35}}, {0.7f, 0, 0}},           // the nose leans
        {{{-36, 54, 68}, {36, 26, 40}}, {0, 1.1f, 0}},        // one brow is higher
        {{{26, -33, 66}, {28, 24, 35}}, {0.3f, 0.9f, -0.2f}}, // and one corner of the mouth
        {{{-8, -68, 66}, {55, 35, 60}}, {-0.9f, 0, 0}},       // the chin is off centre
        {{{-55, 0, 45}, {40, 50, 50}}, {-0.7f, 0, 0.5f}},     // one cheek is fuller
        {{{88, 22, -35}, {35, 70, 55}}, {0.8f, -1.6f, 0}},    // one ear is lower
    };
    for (size_t v = 0; v < mesh->vertex_count; v++)
        for (size_t i = 0; i < sizeof nudges / sizeof *nudges; i++) {
            lk_vec3 *p = &mesh->positions_mm[v];
            *p = lk_add_scaled(*p, nudges[i].shift_mm, lk_oval_weight(&nudges[i].reach, *p));
        }
}

static lk_status add_parts(lk_asset *bust, const lk_bust_options *options, const lk_job *job, lk_error *err) {
    if (!(options->open_eyes || options->strands || options->stubble || options->open_mouth ||
          options->collar))
        return LK_OK;
    lk_kit kit;
    lk_status status;
    LK_TRY(lk_kit_create(&kit, bust, job, err));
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
    LK_TRY(lk_sculpt_create(&sculpt, &lk_sealed_lattice, options->subdivisions, job, err));
    LK_TRY(lk_cage_triangulate(&out->mesh, &out->uvs, &sculpt.cage, err));
    LK_TRY(lk_job_step(job, "Painting its skin", 0.4, err));
    LK_TRY(lk_bust_bake(out, options, job, err));
    LK_TRY(add_parts(out, options, job, err));
    break_symmetry(&out->mesh);
done:
    lk_sculpt_free(&sculpt);
    if (status) lk_asset_free(out);
    return status;
}
