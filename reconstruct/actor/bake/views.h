// reconstruct/actor/bake/views.h: a scan's views, held in memory for baking.
#pragma once
#include "reconstruct/actor/bake/lanes.h"
#include "reconstruct/actor/source/source.h"
#include "render/asset/sight.h"

enum { LK_PIXEL_ONE = 8192 };

// A pass's maps in units of 1 / LK_PIXEL_ONE, with 1 in the last lane, or all 0 if unmeasured. A weighted sum
// of them carries its own divisor.
typedef int16_t lk_bake_pixel __attribute__((vector_size(LK_LANES * sizeof(int16_t))));

typedef struct {
    int index; // among the scan's views
    lk_sight sight;
    const lk_image *depth_mm; // the source's
    lk_image rim;             // on the sight's cells: falls from 1 to 0 where the scan or its maps end
    // On the same cells, the greatest depth at which the template does not hide itself between a cell's
    // middle and the next ones to the right and below.
    lk_image cover_mm;
    lk_bake_pixel *pixels;
} lk_bake_view;

// Zeroed, it is empty and safe to free.
typedef struct {
    const lk_actor_source *source;
    int count;
    lk_bake_view views[LK_MAX_CAMERAS];
    float pixel_mm; // the width of the finest view's pixels, at the subject
} lk_bake_views;

// Borrows `source`. `cover` is the template, in the scan's frame. Fails if no view has colour. The caller
// releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_bake_views_open(lk_bake_views *out, lk_actor_source *source, const lk_mesh *cover,
                                           const lk_job *job, lk_error *err);
void lk_bake_views_free(lk_bake_views *views);

// Fills every view's pixels, in place of the last pass's. What a view lacks is made good from what it has.
LK_MUST_CHECK lk_status lk_bake_views_load(const lk_bake_views *views, const lk_bake_pass *pass,
                                           const lk_job *job, lk_error *err);
