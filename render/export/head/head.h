// render/export/head/head.h: a scan or an actor at one level of detail, as the one thing that every format
// writes.
#pragma once
#include "render/export/head/scanned.h"

// What a user named. Zeroed, it is empty and safe to free.
typedef struct {
    lk_actor actor;
    lk_scan *scan; // NULL for an actor
    lk_asset asset;
} lk_export_source;

// Without `skin` a scan has only its mesh. The caller releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_export_source_open(lk_export_source *out, const char *path, bool skin,
                                              const lk_job *job, lk_error *err);
void lk_export_source_free(lk_export_source *source);

// The faces of one part that lie in one UV tile, for the formats that know nothing of UDIM.
typedef struct {
    int part;
    int tile; // a place in the actor's tiles, or -1 if the part is not baked
} lk_export_patch;

// Zeroed, it is empty and safe to free. It borrows from its source, and must not be moved.
typedef struct {
    const lk_export_source *source;
    const lk_actor *actor; // the source's, or `own`. A scan's has no shapes, and its joints mean nothing.
    lk_actor own;
    lk_tangent_space space; // with no zero among its normals
    int map_size;
    int patch_count;
    lk_export_patch patches[LK_MAX_PARTS];
    uint8_t *face_patches;

    lk_tangent_space whole_space; // a reduced actor's source's
    lk_scan_texels texels;        // a scan's
} lk_export_head;

// A `budget` of 0 leaves an actor whole, and suits a scan's triangles to its size. The caller releases `out`,
// after a failure too.
LK_MUST_CHECK lk_status lk_export_head_make(lk_export_head *out, const lk_export_source *source,
                                            size_t budget, int most_map_size, const lk_job *job,
                                            lk_error *err);
void lk_export_head_free(lk_export_head *head);

static inline bool lk_export_head_is_scan(const lk_export_head *head) { return head->source->scan; }

// A scan has no flat-lit photograph and no occlusion.
static inline bool lk_export_head_has_map(const lk_export_head *head, lk_baked map) {
    return !lk_export_head_is_scan(head) || (map != LK_BAKED_FLAT && map != LK_BAKED_OCCLUSION);
}

// As the actor stores it, but against this level's own surface. The neutral is expression -1. The caller
// releases `out`, after a failure too.
LK_MUST_CHECK lk_status lk_export_head_map(lk_texture *out, const lk_export_head *head, int expression,
                                           lk_baked map, const lk_job *job, lk_error *err);

// Fills each vertex's place with `offsets_mm` added, and how its normal changes by that.
void lk_export_head_shift(lk_vec3 *positions_mm, lk_vec3 *normal_offsets, const lk_export_head *head,
                          const lk_vec3 *offsets_mm);
