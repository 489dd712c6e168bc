// reconstruct/actor/fit/fitting.h: one fit of a template to a surface, and its steps. For this folder alone.
#pragma once
#include "reconstruct/actor/fit/locate.h"
#include "reconstruct/actor/fit/margins.h"
#include "reconstruct/actor/fit/outline.h"

enum { LK_MAX_TIES = LK_MAX_PINS + 2 * LK_GAP_COUNT * LK_MAX_MARGIN + LK_LANDMARK_COUNT };

typedef enum {
    LK_TIE_PIN,    // the artist's
    LK_TIE_MARGIN, // of a lip or a lower lid
    LK_TIE_LID,    // an upper one, which may be open or shut, and so must not bend the space around it
    LK_TIE_BROW,   // only its height is known, and roughly
    LK_TIE_EAR,    // roughly known
    LK_TIE_KINDS,
} lk_tie_kind;

// A vertex whose place is known.
typedef struct {
    lk_pin pin;
    lk_tie_kind kind;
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
    // For each vertex of a thin wall, such as an ear's, the spot on its other side. Elsewhere the shares are
    // 0.
    lk_spot *behind;
    const lk_scan *scan;      // NULL for a modelled skin
    bool *in_sight;           // for each vertex: a camera of the scan could have seen it
    int tie_count, pin_count; // the artist's come first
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

// Fills in `behind`.
LK_MUST_CHECK lk_status lk_fitting_find_walls(lk_fitting *fitting, lk_error *err);

// Brings `in_sight` up to date.
LK_MUST_CHECK lk_status lk_fitting_look(lk_fitting *fitting, lk_error *err);

static inline bool lk_fitting_sees(const lk_fitting *fitting, lk_triangle triangle) {
    return fitting->in_sight[triangle.corner[0]] || fitting->in_sight[triangle.corner[1]] ||
           fitting->in_sight[triangle.corner[2]];
}

// Ties an ear to the target's, if that can be found. `side` is -1 for the right and 1 for the left.
void lk_fitting_tie_ear(lk_fitting *fitting, float side);

// Moves the lids and lips to their ties, and lays the skin on the fine surface. Fills in `seen`. `warped_mm`
// is a copy of the positions as they are.
LK_MUST_CHECK lk_status lk_fitting_settle(float *seen, lk_fitting *fitting, const lk_vec3 *warped_mm,
                                          lk_error *err);

// Gives back their shape to the eyeballs and teeth, which were modelled at `modelled_mm`, and sinks them
// behind the skin.
LK_MUST_CHECK lk_status lk_fitting_seat_parts(lk_fitting *fitting, const lk_vec3 *modelled_mm,
                                              const lk_vec3 *warped_mm, lk_error *err);
