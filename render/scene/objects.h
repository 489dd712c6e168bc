// render/scene/objects.h: a scene's scans, meshes and shapes.
#pragma once
#include "render/asset/open.h"
#include "render/scene/acting.h"
#include "render/scene/deformation.h"
#include "render/scene/framing.h"
#include "render/scene/values.h"

enum { LK_OBJECT_MAPS = 4 };

// Zeroed, it is empty and safe to free.
typedef struct {
    lk_json field;
    lk_values values;
    bool is_subject, replaced; // by a file from outside the scene
    char *path;                // NULL for a shape
    int shape, material;       // below 0 if not given
    lk_vec3 size_mm, pivot_mm;
    float unit_mm, fit_mm;
    bool flat;
    char *map_paths[LK_OBJECT_MAPS];
    lk_map_file maps[LK_OBJECT_MAPS];
    lk_deformation deformation;
    // Once it is open:
    lk_asset own_asset;
    const lk_asset *asset; // that, or an earlier object's
    lk_acting acting;      // at rest unless it is an actor
    lk_scan *scan;         // NULL unless it is one
    lk_placement fit;      // what `fit_mm` or a guessed unit does, before the object's own placement
} lk_scene_object;

// `subject` may be NULL, or takes the place of the object if that is marked as the subject. Free `out` after
// a failure too.
LK_MUST_CHECK lk_status lk_scene_object_read(lk_scene_object *out, lk_json field, const char *subject,
                                             lk_error *err);

// Opens object `index`, after those before it. Objects from the same file share it.
LK_MUST_CHECK lk_status lk_scene_object_open(lk_scene_object *objects, int index,
                                             const lk_scene_settings *settings, const lk_job *job,
                                             lk_error *err);
void lk_scene_object_free(lk_scene_object *object);

// As it stands in `frame`, but for a rotation that has keyframes.
LK_MUST_CHECK lk_status lk_scene_object_frame(lk_framing *out, const lk_scene_object *object, double frame,
                                              lk_error *err);

// `out` borrows from `object` until the next call.
LK_MUST_CHECK lk_status lk_scene_object_at(lk_object *out, lk_scene_object *object,
                                           const lk_exposure *exposure, const lk_job *job, lk_error *err);
