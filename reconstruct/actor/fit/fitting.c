#include "reconstruct/actor/fit/fitting.h"

#include "core/memory.h"

#include <string.h>

#define COARSE_CELL_MM 2.5f

static lk_status turn_surface(lk_fit_surface *surface, const lk_pose *pose, const lk_job *job,
                              lk_error *err) {
    lk_vec3 *positions_mm = surface->mesh.positions_mm;
    for (size_t v = 0; v < surface->mesh.vertex_count; v++)
        positions_mm[v] = lk_pose_point(pose, positions_mm[v]);
    return lk_fit_surface_refresh(surface, job, err);
}

static lk_status enter_face_frame(lk_fitting *f, const lk_whereabouts *where, const lk_pins *pins,
                                  lk_error *err) {
    lk_mesh skin;
    lk_status status;
    f->face_from_target = lk_pose_inverse(where->pose), f->scale = (float)where->scale;
    LK_TRY(lk_mesh_of_region(&skin, &f->head.polygons.mesh, f->head.regions, LK_REGION_SKIN, err));
    for (size_t v = 0; v < skin.vertex_count; v++)
        skin.positions_mm[v] = lk_scale(skin.positions_mm[v], f->scale);
    LK_TRY(lk_fit_surface_create(&f->skin, &skin, 0, f->job, err));
    f->head.polygons.mesh.positions_mm = f->skin.mesh.positions_mm;
    LK_TRY(turn_surface(&f->coarse, &f->face_from_target, f->job, err));
    LK_TRY(turn_surface(&f->fine, &f->face_from_target, f->job, err));
    for (int i = 0; pins && i < pins->count; i++) {
        const lk_pin pin = {pins->pins[i].vertex,
                            lk_pose_point(&f->face_from_target, pins->pins[i].target_mm)};
        f->ties[f->tie_count++] = (lk_tie){pin, LK_TIE_PIN};
    }
    f->pin_count = f->tie_count;
    LK_TRY(lk_fitting_find_walls(f, err));
    LK_TRY(LK_ALLOCATE(f->in_sight, skin.vertex_count, err));
    memset(f->in_sight, true, skin.vertex_count);
done:
    lk_mesh_free(&skin);
    return status;
}

static lk_tie *artists_tie(lk_fitting *f, uint32_t vertex) {
    for (int i = 0; i < f->pin_count; i++)
        if (f->ties[i].pin.vertex == vertex) return &f->ties[i];
    return NULL;
}

// Bends a margin's targets through the artist's pins on it.
static void obey_pins(lk_vec3 *targets_mm, lk_fitting *f, const lk_margin *margin, bool upper_lid) {
    lk_vec3 last_shift = {0};
    for (int i = 0, last = 0; i < margin->count; i++) {
        lk_tie *tie = artists_tie(f, margin->vertices[i]);
        if (!tie && i < margin->count - 1) continue;
        const lk_vec3 shift = tie ? lk_sub(tie->pin.target_mm, targets_mm[i]) : (lk_vec3){0};
        for (int j = i ? last + 1 : 0; j <= i; j++) {
            const float share =
                i ? (margin->shares[j] - margin->shares[last]) / (margin->shares[i] - margin->shares[last])
                  : 1;
            targets_mm[j] = lk_add(targets_mm[j], lk_lerp(last_shift, shift, share));
        }
        if (tie && upper_lid && i && i < margin->count - 1) tie->kind = LK_TIE_LID;
        last = i, last_shift = shift;
    }
}

// The furrow of a mouth runs on past the inner corners, about half way to the outer ones.
static float mouth_inset(const lk_template *head) {
    const int first = lk_gap_first_mark[LK_MOUTH];
    const float inner_mm =
        lk_mark_mm(head, first + lk_gap_mark_count[LK_MOUTH] / 2).x - lk_mark_mm(head, first).x;
    return lk_clamp(
        (1 - inner_mm / (lk_mark_mm(head, LK_MARK_MOUTH_LEFT).x - lk_mark_mm(head, LK_MARK_MOUTH_RIGHT).x)) /
            3,
        0, 0.1f);
}

static void tie_margin(lk_fitting *f, lk_gap gap, int edge) {
    const lk_margin *margin = &f->margins.of[gap][edge];
    const float inset = gap == LK_MOUTH ? mouth_inset(&f->head) : 0;
    const bool upper_lid = gap != LK_MOUTH && !edge;
    lk_vec3 targets_mm[LK_MAX_MARGIN];
    for (int i = 0; i < margin->count; i++) {
        const float share = lk_mix(inset, 1 - inset, margin->shares[i]);
        const bool corner = i == 0 || i == margin->count - 1;
        targets_mm[i] = lk_outline_at(&f->outlines[gap], edge, share);
        if (corner)
            targets_mm[i] = lk_lerp(targets_mm[i], lk_outline_at(&f->outlines[gap], !edge, share), 0.5f);
    }
    obey_pins(targets_mm, f, margin, upper_lid);
    for (int i = 0; i < margin->count; i++)
        f->ties[f->tie_count++] =
            (lk_tie){{margin->vertices[i], targets_mm[i]}, upper_lid ? LK_TIE_LID : LK_TIE_MARGIN};
}

// By its three middle landmarks.
static void tie_brow(lk_fitting *f, int first_mark) {
    float rise_mm;
    if (!lk_brow_find(&rise_mm, &f->portrait, &f->head, first_mark)) return;
    for (int mark = first_mark + 1; mark <= first_mark + 3; mark++)
        if (artists_tie(f, f->head.landmarks[mark])) return;
    for (int mark = first_mark + 1; mark <= first_mark + 3; mark++)
        f->ties[f->tie_count++] =
            (lk_tie){{f->head.landmarks[mark], lk_add(lk_mark_mm(&f->head, mark), (lk_vec3){0, rise_mm, 0})},
                     LK_TIE_BROW};
}

static lk_status tie_features(lk_fitting *f, const lk_fit_target *target, lk_error *err) {
    const lk_pose target_from_face = lk_pose_inverse(f->face_from_target);
    lk_status status;
    LK_TRY(lk_portrait_draw(&f->portrait, target->mesh, &f->face_from_target,
                            lk_add(lk_mark_mm(&f->head, LK_MARK_NOSE_TIP), (lk_vec3){0, 15, 0}), err));
    if (target->source)
        LK_TRY(lk_portrait_paint(&f->portrait, target->source, &target_from_face, f->job, err));
    else
        lk_portrait_find_pits(&f->portrait);
    for (lk_gap gap = 0; gap < LK_GAP_COUNT; gap++) {
        LK_TRY(lk_outline_find(&f->outlines[gap], &f->portrait, &f->head, gap, err));
        for (int edge = 0; edge < 2 && f->outlines[gap].found; edge++) tie_margin(f, gap, edge);
    }
    tie_brow(f, LK_MARK_RIGHT_BROW_OUTER), tie_brow(f, LK_MARK_LEFT_BROW_INNER);
done:
    return status;
}

lk_status lk_fitting_begin(lk_fitting **out, const lk_template *head, const lk_fit_target *target,
                           const lk_job *job, lk_error *err) {
    lk_fitting *f;
    lk_whereabouts where;
    lk_status status;
    *out = NULL;
    LK_TRY(LK_ALLOCATE(f, 1, err));
    f->head = *head, f->job = job, f->scan = target->source ? target->source->scan : NULL;
    LK_TRY(lk_fit_surface_create(&f->fine, target->mesh, target->source ? LK_FINE_CELL_MM : 0, job, err));
    LK_TRY(lk_fit_surface_create(&f->coarse, &f->fine.mesh, target->source ? COARSE_CELL_MM : 0, job, err));
    LK_TRY(lk_face_locate(&where, head, &f->coarse, target->pins, job, err));
    if (where.misfit > LK_MOST_MISFIT) goto done;
    LK_TRY(lk_links_create(&f->links, &head->polygons.mesh, err));
    LK_TRY(lk_margins_find(&f->margins, head, &f->links, err));
    LK_TRY(enter_face_frame(f, &where, target->pins, err));
    LK_TRY(lk_fitting_warp(f, 90, 4, err));
    LK_TRY(lk_fitting_warp(f, 45, 2, err));
    LK_TRY(lk_fitting_look(f, err));
    lk_fitting_tie_ear(f, -1), lk_fitting_tie_ear(f, 1);
    LK_TRY(lk_fitting_warp(f, 32, 2, err));
    f->tie_count = f->pin_count; // the ears have been brought near enough
    LK_TRY(lk_fitting_warp(f, 24, 1, err));
    LK_TRY(tie_features(f, target, err));
    LK_TRY(lk_fitting_warp(f, 24, 2, err));
    LK_TRY(lk_fitting_look(f, err));
    LK_TRY(lk_fitting_warp(f, 13, 3, err));
    LK_TRY(lk_fitting_warp(f, 7, 3, err));
    *out = f, f = NULL;
done:
    lk_fitting_free(f);
    return status;
}

void lk_fitting_free(lk_fitting *fitting) {
    if (!fitting) return;
    lk_fit_surface_free(&fitting->skin), lk_fit_surface_free(&fitting->coarse),
        lk_fit_surface_free(&fitting->fine);
    lk_links_free(&fitting->links), lk_portrait_free(&fitting->portrait), free(fitting->behind),
        free(fitting->in_sight), free(fitting);
}
