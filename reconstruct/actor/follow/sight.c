#include "reconstruct/actor/follow/sight.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"
#include "core/vision/texture.h"

static const float least_facing = 0.26f;  // the cosine of 75 degrees
static const float same_outlook = 0.985f; // and of 10: a second view so near the first adds nothing

// A finer step would make decals too small to hold enough pores.
float lk_skin_sight_step_mm(float pixel_mm) { return lk_max(0.3f, 1.15f * pixel_mm); }

static float pixel_mm_of(const lk_lens *lens, float depth_mm) { return depth_mm / lens->fx; }

// `planes` holds brightness and depth, and then two of scratch.
static lk_status extract(lk_texture_pair *out, const lk_image *planes, float step_mm, float pixel_mm,
                         const lk_job *job, lk_error *err) {
    const float wide_px = 2 * lk_max(step_mm / pixel_mm, 0.8f);
    const float faintest[2] = {0.0003f * lk_image_quantile(planes, NULL, 0.5f) + 1e-9f, 0.001f * step_mm};
    const size_t area = lk_image_area(planes);
    lk_status status;
    *out = (lk_texture_pair){planes->width, planes->height, NULL};
    LK_TRY(LK_ALLOCATE(out->pixels, area, err));
    for (int c = 0; c < 2; c++) {
        const lk_image plane = lk_image_channels(planes, c, 1), strength = lk_image_channels(planes, 2, 1);
        LK_TRY(lk_texture_band(&plane, &strength, wide_px, faintest[c], job, err));
    }
    // Strong relief is an outline or the rim of a hole, which does not move with the skin.
    const float *color = planes->pixels, *relief = color + area, *strength_mm = relief + area;
#pragma omp parallel for simd num_threads(lk_job_threads(job))
    for (size_t i = 0; i < area; i++) {
        const float kept = lk_smoothstep(1.2f * step_mm, 0.6f * step_mm, strength_mm[i]);
        out->pixels[i] = (lk_vec2){color[i], kept * relief[i]};
    }
done:
    return status;
}

lk_status lk_skin_sight_add(lk_skin_sight *sight, const lk_camera *camera, lk_image *depth_mm,
                            lk_image *albedo, const lk_job *job, lk_error *err) {
    lk_skin_view *view = &sight->views[sight->view_count++];
    *view = (lk_skin_view){.lens = lk_camera_lens(camera), .depth_mm = *depth_mm, .albedo = *albedo};
    *depth_mm = *albedo = (lk_image){0};
    view->pixel_mm = pixel_mm_of(&view->lens, lk_max(lk_image_quantile(&view->depth_mm, NULL, 0.5f), 1));
    if (sight->step_mm == 0) sight->step_mm = lk_skin_sight_step_mm(view->pixel_mm);
    lk_image planes[LK_SIGHT_LEVELS] = {{0}};
    lk_status status;
    LK_TRY(lk_image_create(&planes[0], camera->width, camera->height, 3, err));
    const size_t area = lk_image_area(planes);
#pragma omp parallel for simd num_threads(lk_job_threads(job))
    for (size_t i = 0; i < area; i++) {
        planes->pixels[i] = lk_dot(lk_image_get3(&view->albedo, i), (lk_vec3){1, 1, 1});
        planes->pixels[area + i] = view->depth_mm.pixels[i];
    }
    LK_TRY(lk_image_bin(&planes[LK_SIGHT_COARSE], planes, lk_skin_sight_bins[LK_SIGHT_COARSE], job, err));
    for (int level = 0; level < LK_SIGHT_LEVELS; level++) {
        const float bin = (float)lk_skin_sight_bins[level];
        LK_TRY(extract(&view->textures[level], &planes[level], bin * sight->step_mm, bin * view->pixel_mm,
                       job, err));
    }
done:
    for (int level = 0; level < LK_SIGHT_LEVELS; level++) lk_image_free(&planes[level]);
    return status;
}

// A block with a hole in it is a hole.
static lk_status bin_depth(lk_image *out, const lk_image *depth_mm, int bin, const lk_job *job,
                           lk_error *err) {
    if (bin == 1) return lk_image_copy(out, depth_mm, err);
    const lk_status status = lk_image_bin(out, depth_mm, bin, job, err);
    for (int y = 0; !status && y < depth_mm->height; y++)
        for (int x = 0; x < depth_mm->width; x++)
            if (lk_image_row(depth_mm, 0, y)[x] == 0) lk_image_row(out, 0, y / bin)[x / bin] = 0;
    return status;
}

static lk_status add_scan_view(lk_skin_sight *sight, lk_actor_source *source, int index, const lk_job *job,
                               lk_error *err) {
    const lk_camera *whole = &source->scan->views[index].camera;
    const lk_lens lens = lk_camera_lens(whole);
    const lk_vec3 point_mm = source->mesh.positions_mm[source->mesh.vertex_count / 2];
    const float pixel_mm = pixel_mm_of(&lens, lk_length(lk_sub(point_mm, lens.eye_mm)));
    const float step_mm = sight->step_mm > 0 ? sight->step_mm : lk_skin_sight_step_mm(pixel_mm);
    const int bin = (int)lk_clamp(0.9f * step_mm / pixel_mm, 1, 64);
    const lk_camera camera = lk_camera_binned(whole, bin);
    lk_image depth_mm = {0}, albedo = {0}, stored = {0};
    const lk_image *drawn;
    lk_status status;
    LK_TRY(lk_job_check(job, err));
    LK_TRY(lk_actor_source_map(bin > 1 ? &stored : &albedo, source, index, LK_MAP_ALBEDO, err));
    if (bin > 1) LK_TRY(lk_image_bin(&albedo, &stored, bin, job, err));
    LK_TRY(lk_actor_source_depth(&drawn, source, index, job, err));
    LK_TRY(bin_depth(&depth_mm, drawn, bin, job, err));
    LK_TRY(lk_skin_sight_add(sight, &camera, &depth_mm, &albedo, job, err));
done:
    lk_image_free(&depth_mm), lk_image_free(&albedo), lk_image_free(&stored);
    return status;
}

lk_status lk_skin_sight_of_scan(lk_skin_sight *out, lk_actor_source *source, float step_mm, const lk_job *job,
                                lk_error *err) {
    *out = (lk_skin_sight){.step_mm = step_mm};
    lk_status status = LK_OK;
    for (int i = 0; i < source->scan->view_count && source->mesh.triangle_count && !status; i++) {
        const lk_scan_view *view = &source->scan->views[i];
        const lk_vec3 forward = lk_camera_lens(&view->camera).forward;
        bool wanted = view->has_map[LK_MAP_ALBEDO] && view->camera.width >= 8 && view->camera.height >= 8;
        for (int k = 0; k < out->view_count; k++)
            wanted &= lk_dot(forward, out->views[k].lens.forward) < same_outlook;
        if (wanted) status = add_scan_view(out, source, i, job, err);
    }
    if (!status && !out->view_count)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: the scan needs a mesh and an albedo map for its skin to be followed",
                       source->folder);
    return status;
}

void lk_skin_sight_free(lk_skin_sight *sight) {
    for (int i = 0; i < sight->view_count; i++) {
        lk_skin_view *view = &sight->views[i];
        lk_image_free(&view->depth_mm), lk_image_free(&view->albedo);
        for (int level = 0; level < LK_SIGHT_LEVELS; level++) free(view->textures[level].pixels);
    }
    sight->view_count = 0;
}

float lk_skin_sight_depth(const lk_skin_view *view, lk_vec2 at_px) {
    const lk_image *depth = &view->depth_mm;
    if (!(at_px.x >= 0 && at_px.y >= 0 && at_px.x < (float)(depth->width - 1) &&
          at_px.y < (float)(depth->height - 1)))
        return 0;
    const int x = (int)at_px.x, y = (int)at_px.y;
    const float *above = lk_image_row(depth, 0, y) + x, *below = above + depth->width;
    if (fabsf(above[0] - below[1]) + fabsf(above[1] - below[0]) > 12 * view->pixel_mm) return 0;
    const float across = at_px.x - (float)x;
    return above[0] > 0 && above[1] > 0 ? lk_mix(lk_mix(above[0], above[1], across),
                                                 lk_mix(below[0], below[1], across), at_px.y - (float)y)
                                        : 0;
}

float lk_skin_clarity(const lk_skin_frame *frame, const lk_skin_view *view) {
    static const lk_vec2 ways[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const lk_vec3 at = lk_lens_project(&view->lens, frame->centre_mm);
    float clarity = lk_skin_facing(frame, view);
    for (int ring = 1; ring <= 3; ring++) {
        const float reach_px = (float)ring * 1.2f / view->pixel_mm;
        bool whole = true;
        for (int k = 0; k < 4; k++)
            whole &= lk_image_sample(&view->depth_mm, 0, roundf(at.x + reach_px * ways[k].x),
                                     roundf(at.y + reach_px * ways[k].y)) > 0;
        clarity *= whole ? 1 : 0.8f;
    }
    return clarity;
}

const lk_skin_view *lk_skin_sight_best(const lk_skin_sight *sight, const lk_skin_frame *frame,
                                       float slack_mm) {
    const lk_skin_view *best = NULL;
    float best_merit = 0;
    for (const lk_skin_view *view = sight->views; view < sight->views + sight->view_count; view++) {
        const float facing = lk_skin_facing(frame, view);
        // Expressions are shot from the front, and two scans err alike when they are seen alike.
        const float frontal = lk_max(-view->lens.forward.z, 0),
                    merit = facing * (0.15f + frontal * frontal * frontal);
        if (!(facing > least_facing && merit > best_merit)) continue;
        const lk_vec3 at = lk_lens_project(&view->lens, frame->centre_mm);
        if (at.z > 0 && fabsf(lk_skin_sight_depth(view, (lk_vec2){at.x, at.y}) - at.z) * facing <= slack_mm)
            best = view, best_merit = merit;
    }
    return best;
}

bool lk_skin_sight_meet(float *distance_mm, const lk_skin_view *view, lk_vec3 point_mm, lk_vec3 along,
                        float reach_mm) {
    // Secant steps, the first as if the surface were square to the line.
    const float facing = lk_max(lk_dot(along, lk_unit(lk_sub(view->lens.eye_mm, point_mm))), least_facing);
    float distance = *distance_mm, rate = facing, last_gap = 0, step = 0;
    for (int round = 0; round < 6 && fabsf(distance) <= reach_mm; round++) {
        const lk_vec3 at = lk_lens_project(&view->lens, lk_add_scaled(point_mm, along, distance));
        const float depth = lk_skin_sight_depth(view, (lk_vec2){at.x, at.y}), gap = at.z - depth;
        if (depth == 0) return false;
        if (round && fabsf(last_gap - gap) > 1e-4f) rate = lk_clamp(step / (last_gap - gap), 0.15f, 3);
        distance += step = gap * rate, last_gap = gap;
        if (fabsf(step) < 0.15f * view->pixel_mm) return *distance_mm = distance, fabsf(distance) <= reach_mm;
    }
    return false;
}

lk_decal_warp lk_skin_sight_warp(const lk_skin_sight *sight, const lk_skin_view *view,
                                 const lk_skin_frame *frame, lk_skin_level level) {
    const lk_vec3 at = lk_lens_project(&view->lens, frame->centre_mm);
    const lk_vec3 axes[3] = {frame->u, frame->v, lk_skin_normal(frame)};
    const float bin = (float)lk_skin_sight_bins[level];
    lk_vec2 steps[3];
    for (int k = 0; k < 3; k++) {
        const lk_vec3 to = lk_lens_project(&view->lens, lk_add(frame->centre_mm, axes[k]));
        steps[k] = (lk_vec2){(to.x - at.x) * sight->step_mm, (to.y - at.y) * sight->step_mm};
    }
    return (lk_decal_warp){
        {(at.x + 0.5f) / bin - 0.5f, (at.y + 0.5f) / bin - 0.5f}, steps[0], steps[1], steps[2]};
}

// Corrects the depth's `slopes` along u and v, in millimetres a step, and gives the depth of the centre, or
// 0.
static float fit_slopes(float slopes[2], const lk_skin_view *view, const lk_decal_warp *warp,
                        const lk_decal *decal, int bin, float rise_mm, float step_mm) {
    const float centre = lk_skin_sight_depth(view, lk_unbinned(warp->centre_px, bin));
    float uu = 20, uv = 0, vv = 20, ur = 0, vr = 0;
    for (int y = 3; y < LK_DECAL_SIDE - 1; y += 3)
        for (int x = 3; x < LK_DECAL_SIDE - 1; x += 3) {
            const int i = y * LK_DECAL_SIDE + x;
            const float u = lk_decal_u(i), v = lk_decal_v(i),
                        rise = (float)decal->rises[i] / LK_DECAL_RISE_STEP;
            const float miss =
                lk_skin_sight_depth(view, lk_unbinned(lk_decal_warp_at(warp, u, v, rise), bin)) -
                (centre + u * slopes[0] + v * slopes[1] + rise * rise_mm);
            if (!lk_decal_has(decal, i) || fabsf(miss) > (fabsf(u) + fabsf(v)) * step_mm) continue;
            uu += u * u, uv += u * v, vv += v * v, ur += u * miss, vr += v * miss;
        }
    slopes[0] += (vv * ur - uv * vr) / (uu * vv - uv * uv);
    slopes[1] += (uu * vr - uv * ur) / (uu * vv - uv * uv);
    return centre;
}

bool lk_skin_sight_lift(lk_skin_frame *frame, const lk_skin_sight *sight, const lk_skin_view *view,
                        const lk_decal_warp *warp, const lk_decal *decal, lk_skin_level level) {
    const int bin = lk_skin_sight_bins[level];
    const float step_mm = (float)bin * sight->step_mm, span = 4;
    const lk_vec3 per_step = lk_scale(view->lens.forward, step_mm);
    float slopes[2] = {lk_dot(frame->u, per_step), lk_dot(frame->v, per_step)};
    const float depth =
        fit_slopes(slopes, view, warp, decal, bin, lk_dot(lk_skin_normal(frame), per_step), step_mm);
    if (depth == 0) return false;
    lk_vec3 points[3];
    for (int k = 0; k < 3; k++) {
        const float u = k == 1 ? span : 0, v = k == 2 ? span : 0;
        const lk_vec2 at = lk_unbinned(lk_decal_warp_at(warp, u, v, 0), bin);
        points[k] = lk_lens_point(&view->lens, at.x, at.y, depth + u * slopes[0] + v * slopes[1]);
    }
    *frame = (lk_skin_frame){points[0], lk_scale(lk_sub(points[1], points[0]), 1 / (span * step_mm)),
                             lk_scale(lk_sub(points[2], points[0]), 1 / (span * step_mm))};
    return true;
}
