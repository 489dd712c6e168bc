// render/live/figure.h: an actor made ready for a graphics card, and its vertices in a pose.
#pragma once
#include "render/live/actor_maps.h"
#include "render/live/model.h"

// `look` has its maps at the grid's size or larger. After a failure `out` is empty.
LK_MUST_CHECK lk_status lk_figure_make(lk_model *out, const lk_look *look, const lk_tile_grid *grid,
                                       const lk_job *job, lk_error *err);

enum {
    LK_SHOWN_EXPRESSIONS = 24, // whose maps show at once: WebGL 2 promises no more room between its stages
    LK_POSED_TEXELS = 2 + LK_SHOWN_EXPRESSIONS / 4,
    LK_POSED_ROW = 256, // vertices
};

// As texels of four floats.
typedef struct {
    lk_vec3 position_mm;
    float after_position;
    lk_vec3 normal;
    float after_normal;
    float shares[LK_SHOWN_EXPRESSIONS];
} lk_posed_vertex;

// What the shader needs of one pose. render/export/actor.js makes the same for the page.
typedef struct {
    int rows;
    lk_posed_vertex *vertices; // in whole rows; the caller frees them
    lk_vec3 middle_mm;         // of a ball that holds it
    float radius_mm;
    int shown_count, shown[LK_SHOWN_EXPRESSIONS]; // the strongest expressions
} lk_stance;

LK_MUST_CHECK lk_status lk_stance_create(lk_stance *out, const lk_actor *actor, const lk_actor_pose *pose,
                                         lk_error *err);
