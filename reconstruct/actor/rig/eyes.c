#include "reconstruct/actor/rig/eyes.h"

#include "core/file.h"
#include "core/geometry/uv.h"
#include "core/image/write.h"
#include "core/memory.h"
#include "reconstruct/actor/rig/iris.h"
#include "reconstruct/actor/rig/linings.h"
#include "reconstruct/actor/rig/prop.h"

enum { COLUMNS = 32, RINGS = 24, TEXTURE_SIZE = 512 };

static lk_region region_of(int eye) { return eye ? LK_REGION_RIGHT_EYE : LK_REGION_LEFT_EYE; }

// The neutral, or if its eyes are shut the expression in which they are widest.
static int choose_expression(const lk_anatomy *a) {
    int best = -1;
    float widest_mm = 2 * LK_SHUT_MM;
    for (int e = -1; e < a->actor->expression_count; e++) {
        const lk_vec3 *offsets_mm = e < 0 ? NULL : a->actor->shapes[e].offsets_mm;
        const float gap_mm = lk_min(lk_opening_gap_mm(a, 0, offsets_mm), lk_opening_gap_mm(a, 1, offsets_mm));
        if (gap_mm > widest_mm) best = e, widest_mm = e < 0 ? INFINITY : gap_mm;
    }
    return widest_mm > 2 * LK_SHUT_MM ? best : LK_MAX_EXPRESSIONS;
}

// The picture depends on where the ball is, and the ball on the picture.
static lk_status refine(lk_eyeball *ball, lk_eye_portrait *portrait, lk_face_views *cameras, int eye,
                        const lk_vec3 *offsets_mm, const lk_job *job, lk_error *err) {
    const bool own = lk_anatomy_has(cameras->anatomy, region_of(eye));
    lk_status status = lk_eye_portrait_take(portrait, cameras, eye, offsets_mm, ball, err);
    for (int round = 0; round < 2 && !status && portrait->found && !own; round++) {
        const lk_image *depths_mm;
        lk_eye_evidence evidence = {0};
        status = lk_actor_source_depth(&depths_mm, &cameras->source, cameras->views[0], job, err);
        if (!status) status = lk_eye_portrait_measure(&evidence, portrait, cameras, depths_mm, ball, err);
        if (!status) status = lk_eyeball_fit(ball, cameras->anatomy, eye, &evidence, err);
        if (!status) status = lk_eye_portrait_take(portrait, cameras, eye, offsets_mm, ball, err);
        free((void *)evidence.white_mm);
    }
    return status;
}

static lk_status add_ball(lk_anatomy *a, const lk_mandible *jaw, int eye, const lk_eyeball *ball,
                          lk_error *err) {
    static const lk_head_part parts[2] = {{"eye_left", .color = {0.6f, 0.55f, 0.5f}, .roughness = 0.03f},
                                          {"eye_right", .color = {0.6f, 0.55f, 0.5f}, .roughness = 0.03f}};
    lk_vec3 points[RINGS * COLUMNS + 1], across, up;
    lk_vec2 uvs[RINGS * COLUMNS + 1];
    lk_tangents(&across, &up, ball->gaze);
    for (int i = 0; i < RINGS * COLUMNS + 1; i++) {
        // The rings and the texels crowd on the cornea.
        const int ring = i < RINGS * COLUMNS ? i / COLUMNS + 1 : 0;
        const float share = (float)ring / (RINGS + 1), out = LK_PI * share * (0.4f + 0.6f * share * share);
        const float round = -2 * LK_PI * (float)(i % COLUMNS) / COLUMNS;
        const lk_vec3 aside = lk_add_scaled(lk_scale(across, cosf(round)), up, sinf(round));
        points[i] =
            lk_add_scaled(ball->centre_mm, lk_add_scaled(lk_scale(ball->gaze, cosf(out)), aside, sinf(out)),
                          lk_eyeball_reach_mm(ball, cosf(out)));
        uvs[i] = (lk_vec2){0.5f + 0.49f * share * cosf(round), 0.5f + 0.49f * share * sinf(round)};
    }
    // Its back is open, where no UVs could close it and nothing can see it.
    lk_polygons polygons = {0};
    lk_status status =
        lk_tube_append(&polygons, &(lk_tube){COLUMNS, RINGS, points, uvs, {true, false}}, 0, err);
    const lk_rider rider = {a->edges[eye][LK_UPPER].vertices[a->edges[eye][LK_UPPER].count / 2], 1, 0};
    if (!status)
        status = lk_prop_attach(a, jaw, &(lk_prop){&polygons, &parts[eye], 1, region_of(eye), .rider = rider},
                                err);
    lk_polygons_free(&polygons);
    return status;
}

typedef struct {
    const lk_anatomy *anatomy;
    const lk_eyeball *balls;
    const lk_eye_portrait *portraits;
} painter;

static lk_vec3 texel_color(const painter *p, lk_uv_texel texel) {
    const lk_template *head = &p->anatomy->actor->head;
    if (texel.triangle == LK_NO_TRIANGLE) return lk_eye_portrait_color(&p->portraits[0], (lk_vec2){20, 0});
    const uint32_t *corner = head->polygons.mesh.triangles[texel.triangle].corner;
    const lk_vec3 *points = head->polygons.mesh.positions_mm;
    const int eye = head->regions[corner[0]] == LK_REGION_RIGHT_EYE;
    const lk_eyeball *ball = &p->balls[eye];
    const lk_vec3 out =
        lk_sub(lk_unplace_point(&p->anatomy->stage_from_face, lk_within(points[corner[0]], points[corner[1]],
                                                                        points[corner[2]], texel.u, texel.v)),
               ball->centre_mm);
    lk_vec3 across, up;
    lk_tangents(&across, &up, ball->gaze);
    const lk_vec2 at = {lk_dot(out, across), lk_dot(out, up)};
    const float behind = 1 + lk_max(-lk_dot(out, ball->gaze), 0) / (hypotf(at.x, at.y) + 1e-3f);
    return lk_eye_portrait_color(&p->portraits[eye], (lk_vec2){at.x * behind, at.y * behind});
}

// Whether the part is all eyeball. Marks its triangles.
static bool choose_triangles(bool *chosen, int *tile, const lk_template *head, int part) {
    const lk_polygons *polygons = &head->polygons;
    *tile = 0;
    for (size_t t = 0; t < polygons->mesh.triangle_count; t++) {
        const lk_region region = head->regions[polygons->mesh.triangles[t].corner[0]];
        chosen[t] = polygons->face_parts[polygons->triangle_faces[t]] == part;
        if (chosen[t] && region != LK_REGION_LEFT_EYE && region != LK_REGION_RIGHT_EYE) return false;
        if (chosen[t] && !*tile) *tile = lk_uv_triangle_tile(polygons, t);
    }
    return *tile;
}

static lk_status paint_part(const painter *p, int number, const lk_output *output, const lk_job *job,
                            lk_error *err) {
    const lk_template *head = &p->anatomy->actor->head;
    lk_head_part *part = &head->parts[number];
    char path[PATH_MAX];
    bool *chosen;
    int tile;
    lk_uv_chart chart = {0};
    lk_uv_texel *texels = NULL;
    lk_image picture = {0};
    lk_status status;
    LK_TRY(LK_ALLOCATE(chosen, head->polygons.mesh.triangle_count, err));
    if (part->baked || part->clear || part->texture[0] || !choose_triangles(chosen, &tile, head, number))
        goto done;
    LK_TRY(lk_uv_chart_create(&chart, &head->polygons, chosen, tile, TEXTURE_SIZE, 4, err));
    LK_TRY(LK_ALLOCATE(texels, TEXTURE_SIZE * TEXTURE_SIZE, err));
    LK_TRY(lk_image_create(&picture, TEXTURE_SIZE, TEXTURE_SIZE, 3, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int band = 0; band < chart.band_count; band++) {
        const size_t count = (size_t)TEXTURE_SIZE * LK_UV_BAND_ROWS, first = (size_t)band * count;
        lk_uv_draw(texels + first, &chart, band);
        for (size_t i = first; i < first + count; i++) lk_image_set3(&picture, i, texel_color(p, texels[i]));
    }
    (void)snprintf(part->texture, sizeof part->texture, "textures/eye_%d.png", number);
    LK_TRY(lk_output_path(path, output, err, "%s", part->texture));
    LK_TRY(lk_image_write_png(path, &picture, err));
done:
    free(chosen), free(texels);
    lk_uv_chart_free(&chart);
    lk_image_free(&picture);
    return status;
}

static json_t *eye_to_json(const lk_anatomy *a, int eye, const lk_eyeball *ball,
                           const lk_eye_portrait *portrait) {
    const lk_vec3 gaze = lk_rotate(a->stage_from_face.rotation, ball->gaze);
    return json_pack("{ss so so so}", "from",
                     lk_anatomy_has(a, region_of(eye)) ? "template"
                     : portrait->found                 ? "scan"
                                                       : "lids",
                     "radius_mm", lk_json_from_float(ball->radius_mm), "gaze",
                     lk_json_from_floats(&gaze.x, 3), "iris_radius_mm",
                     portrait->found ? lk_json_from_float(portrait->iris_radius_mm) : json_null());
}

static lk_status fit_eyes(lk_eyeball balls[2], lk_eye_portrait portraits[2], const lk_anatomy *a,
                          const lk_rigging_scan *scans, const lk_job *job, lk_error *err) {
    const int expression = choose_expression(a);
    lk_face_views cameras = {0};
    lk_status status = LK_OK;
    if (expression < LK_MAX_EXPRESSIONS)
        LK_TRY(lk_face_views_open(&cameras, a, &scans[expression + 1], 1, job, err));
    for (int eye = 0; eye < 2; eye++) {
        LK_TRY(lk_anatomy_has(a, region_of(eye)) ? lk_eyeball_measure(&balls[eye], a, eye, err)
                                                 : lk_eyeball_fit(&balls[eye], a, eye, NULL, err));
        if (cameras.view_count)
            LK_TRY(refine(&balls[eye], &portraits[eye], &cameras, eye,
                          expression < 0 ? NULL : a->actor->shapes[expression].offsets_mm, job, err));
        (void)json_object_set_new(a->notes, eye ? "eye_right" : "eye_left",
                                  eye_to_json(a, eye, &balls[eye], &portraits[eye]));
    }
    if (cameras.view_count && !(portraits[0].found && portraits[1].found))
        lk_anatomy_warn(a, "%s: no iris was found in an open eye, which is painted brown",
                        scans[expression + 1].path);
done:
    lk_face_views_free(&cameras);
    return status;
}

lk_status lk_eyes_add(lk_eyeball balls[2], lk_anatomy *anatomy, const lk_mandible *jaw,
                      const lk_rigging_scan *scans, const lk_output *output, const lk_job *job,
                      lk_error *err) {
    lk_eye_portrait portraits[2] = {0};
    lk_status status;
    LK_TRY(fit_eyes(balls, portraits, anatomy, scans, job, err));
    for (int eye = 0; eye < 2; eye++) {
        if (!anatomy->parted[eye] || lk_anatomy_has(anatomy, region_of(eye))) continue;
        LK_TRY(add_ball(anatomy, jaw, eye, &balls[eye], err));
        LK_TRY(lk_lining_add_socket(anatomy, jaw, eye, &balls[eye], err));
    }
    if (!anatomy->parted[0] || !anatomy->parted[1])
        lk_anatomy_warn(anatomy, "the template's lids are sealed, so the actor has no eyeballs behind them");
    for (int part = 0; part < anatomy->actor->head.part_count; part++)
        LK_TRY(paint_part(&(painter){anatomy, balls, portraits}, part, output, job, err));
done:
    lk_image_free(&portraits[0].picture), lk_image_free(&portraits[1].picture);
    return status;
}
