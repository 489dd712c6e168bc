// reconstruct/actor/fit/fitting.h: one fit of a template to a surface, and its steps. For this folder alone.
#pragma once
#include "reconstruct/actor/fit/locate.h"
#include "reconstruct/actor/fit/margins.h"
#include "reconstruct/actor/fit/outline.h"

enum { LK_MAX_TIES = LK_MAX_PINS + 2 * LK_GAP_COUNT * LK_MAX_MARGIN };

// A vertex whose place is known.
typedef struct {
    lk_pin pin;
    // It stands for a place that every face has alike. The middle of an upper lid does not: eyes open and
    // shut.
    bool steady;
    bool by_artist;
} lk_tie;

// All of it lies in the *face frame*, where the template stands as modelled, at the sitter's size.
typedef struct {
    lk_template head; // borrowed, but for its positions, which are those of `skin`
    lk_fit_surface skin, coarse, fine;
    lk_pose face_from_target;
    float scale;
    lk_links links;
    lk_margins margins;
    lk_portrait portrait;
    lk_outline outlines[LK_GAP_COUNT];
    int tie_count;
    lk_tie ties[LK_MAX_TIES];
    const lk_job *job;
} lk_fitting;

// The target of a fit: a scan, or with no source a modelled skin.
typedef struct {
    const lk_mesh *mesh;
    const lk_actor_source *source;
    const lk_pins *pins; // may be NULL
} lk_fit_target;

// Finds the face, and bends space until the head roughly lies on it, with its ties made. `out` is
// NULL, if there is no face.
LK_MUST_CHECK lk_status lk_fitting_begin(lk_fitting **out, const lk_template *head,
                                         const lk_fit_target *target, const lk_job *job, lk_error *err);
void lk_fitting_free(lk_fitting *fitting); // NULL is fine

// Warps with knots this far apart, `rounds` times.
LK_MUST_CHECK lk_status lk_fitting_warp(lk_fitting *fitting, float spacing_mm, int rounds, lk_error *err);

// Moves the lids and lips to their ties, and lays the skin on the fine surface. Fills in `seen`.
LK_MUST_CHECK lk_status lk_fitting_settle(float *seen, lk_fitting *fitting, lk_error *err);

// Gives back their shape to the eyeballs and teeth, which were modelled at `modelled_mm`, and sinks them
// behind the skin.
LK_MUST_CHECK lk_status lk_fitting_seat_parts(lk_fitting *fitting, const lk_vec3 *modelled_mm,
                                              const lk_vec3 *warped_mm, lk_error *err);
