#include "reconstruct/maps/point_lights.h"

#include "core/image/filter.h"
#include "core/memory.h"
#include "reconstruct/maps/point_colour.h"
#include "reconstruct/maps/point_survey.h"

#include <omp.h>
#include <string.h>

enum { PATCH_BLOCKS = LK_PATCH_PIXELS / LK_LANES };

typedef struct {
    lk_point_shots shots;
    lk_lens lens;
    lk_image depth_mm; // with its holes filled; empty if there is none
    int depth_bin;
    float faintest_square;
    lk_point_material material;
} solver;

// One thread's patch, and the block of its pixels that is being solved.
typedef struct {
    lk_point_patch patch;
    lk_point_pixels pixels;
    lk_colour_reading *colours;
    lk_lane_vectors position_mm;
    bool measured[LK_LANES];
    lk_point_fit frames, gloss;
} workspace;

static lk_status create_workspace(workspace *out, int shot_count, lk_error *err) {
    lk_status status;
    out->pixels.count = shot_count;
    LK_TRY(LK_ALLOCATE(out->patch.shots, shot_count, err));
    LK_TRY(LK_ALLOCATE(out->pixels.readings, shot_count, err));
    LK_TRY(LK_ALLOCATE(out->colours, shot_count, err));
done:
    return status;
}

static void free_workspaces(workspace *spaces, int count) {
    for (int i = 0; spaces && i < count; i++) {
        free(spaces[i].patch.shots);
        free(spaces[i].pixels.readings);
        free(spaces[i].colours);
    }
    free(spaces);
}

static lk_status fill_depth(lk_image *out, const lk_image *depth_mm, const lk_job *job, lk_error *err) {
    lk_image known = {0};
    lk_status status;
    LK_TRY(lk_image_copy(out, depth_mm, err));
    LK_TRY(lk_image_create(&known, depth_mm->width, depth_mm->height, 1, err));
    for (size_t i = 0; i < lk_image_area(&known); i++) known.pixels[i] = depth_mm->pixels[i] > 0 ? 1 : 0;
    status = lk_image_fill(out, &known, job, err);
done:
    lk_image_free(&known);
    return status;
}

static lk_vec3 pixel_position_mm(const solver *s, float x, float y) {
    float depth_mm = 0, bin = (float)s->depth_bin;
    if (s->depth_mm.pixels)
        depth_mm = lk_image_sample(&s->depth_mm, 0, (x + 0.5f) / bin - 0.5f, (y + 0.5f) / bin - 0.5f);
    if (!(depth_mm > 0)) depth_mm = lk_max(lk_lens_origin_depth_mm(&s->lens), 1);
    return lk_lens_point(&s->lens, x, y, depth_mm);
}

LK_KERNEL static void point_place_shot(workspace *restrict w, const lk_patch_shot *in,
                                       const lk_point_shots *shots, int index, int first) {
    lk_point_reading *reading = &w->pixels.readings[index];
    lk_colour_reading *colour = &w->colours[index];
    const lk_point_light light = shots->shots[index].light;
    const float grey[3] = {shots->grey[0], shots->grey[1], shots->grey[2]};
#pragma omp simd
    for (int i = 0; i < LK_LANES; i++) {
        lk_vec3 offset = lk_sub(light.position_mm, lk_lane_get(&w->position_mm, i));
        float square = lk_max(lk_dot(offset, offset), 1);
        float red = in->rgb[0][first + i] * square, green = in->rgb[1][first + i] * square;
        float blue = in->rgb[2][first + i] * square;
        lk_lane_set(&reading->to_light, i, lk_unit(offset));
        colour->rgb[0][i] = red, colour->rgb[1][i] = green, colour->rgb[2][i] = blue;
        colour->irradiance[i] = (light.power[0] + light.power[1] + light.power[2]) / square;
        reading->grey[LK_SIGNAL_FRAME][i] = lk_point_grey(grey, red, green, blue);
        reading->usable[LK_SIGNAL_FRAME][i] = in->usable[first + i];
        reading->grey[LK_SIGNAL_GLOSS][i] = in->gloss[first + i] * square;
        reading->usable[LK_SIGNAL_GLOSS][i] = in->gloss_usable[first + i];
    }
}

// Takes the block of pixels from `first` on out of `patch`, and starts its fit. False if none has any light.
static bool start_block(workspace *w, const lk_point_patch *patch, int first, const solver *s) {
    int lit = 0;
    for (int i = 0; i < LK_LANES; i++) lit += patch->mean_square[first + i] > s->faintest_square;
    if (!lit) return false;
    for (int i = 0; i < LK_LANES; i++) {
        lk_vec3 position_mm = pixel_position_mm(s, patch->x[first + i], patch->y[first + i]);
        lk_lane_set(&w->position_mm, i, position_mm);
        lk_lane_set(&w->pixels.to_eye, i, lk_unit(lk_sub(s->lens.eye_mm, position_mm)));
    }
    float usable[LK_LANES] = {0};
    for (int k = 0; k < s->shots.count; k++) {
        point_place_shot(w, &patch->shots[k], &s->shots, k, first);
        for (int i = 0; i < LK_LANES; i++) usable[i] += w->pixels.readings[k].usable[LK_SIGNAL_FRAME][i];
    }
    lk_point_fit_start(&w->frames, &w->pixels);
    for (int i = 0; i < LK_LANES; i++)
        w->measured[i] =
            patch->mean_square[first + i] > s->faintest_square && usable[i] >= 3 && w->frames.diffuse[i] > 0;
    return true;
}

static bool has_pairs(const lk_point_shots *shots) {
    return shots->twin_count >= LK_LEAST_READINGS_FOR_GLOSS;
}

static void fit_block(workspace *w, const solver *s, lk_point_material material) {
    lk_point_fit_frames(&w->frames, &w->pixels, material);
    if (has_pairs(&s->shots)) lk_point_fit_gloss(&w->gloss, &w->frames, &w->pixels, material);
}

// Brighter pixels count for more: the subject is lit better than what stands behind it.
static float block_misfit(const workspace *w) {
    float sum = 0;
    for (int i = 0; i < LK_LANES; i++)
        if (w->measured[i]) sum += sqrtf(w->frames.level[i]) * (w->frames.misfit[i] + w->gloss.misfit[i]);
    return sum;
}

// How badly `material` fits the survey's pixels, which are in the first workspace.
static float material_misfit(lk_point_material material, workspace *spaces, const solver *s,
                             const lk_job *job) {
    float misfits[PATCH_BLOCKS] = {0}, sum = 0;
#pragma omp parallel for num_threads(lk_job_threads(job)) schedule(dynamic)
    for (int block = 0; block < PATCH_BLOCKS; block++) {
        workspace *w = &spaces[omp_get_thread_num()];
        if (!start_block(w, &spaces->patch, block * LK_LANES, s)) continue;
        fit_block(w, s, material);
        misfits[block] = block_misfit(w);
    }
    for (int block = 0; block < PATCH_BLOCKS; block++) sum += misfits[block];
    return sum;
}

// A pattern search with shrinking steps, which reaches any roughness from 0.05 to 0.7.
static lk_point_material choose_material(workspace *spaces, const solver *s, const lk_job *job) {
    lk_point_material best = {.roughness = 0.19f, .glaze = 0};
    float least = material_misfit(best, spaces, s, job), ratio = 2, stride = 1;
    for (int round = 0; round < 5; round++) {
        for (int move = 0; move < 4; move++) {
            lk_point_material trial = best;
            if (move < 2) trial.roughness *= move ? ratio : 1 / ratio;
            if (move >= 2) trial.glaze += move == 2 ? stride : -stride;
            if (trial.glaze < 0 || trial.glaze > 1) continue;
            float misfit = material_misfit(trial, spaces, s, job);
            if (misfit < least) least = misfit, best = trial;
        }
        ratio = sqrtf(ratio), stride /= 2;
    }
    return best;
}

// The diffuse light that the whole rig gives each pixel, were nothing in the way.
LK_KERNEL static void point_shade_with_rig(float (*restrict shading)[LK_LANES], const workspace *w,
                                           const solver *s) {
    float glaze = s->material.glaze;
    for (int k = 0; k < s->shots.light_count; k++) {
        const lk_point_light light = s->shots.lights[k];
#pragma omp simd
        for (int i = 0; i < LK_LANES; i++) {
            lk_vec3 offset = lk_sub(light.position_mm, lk_lane_get(&w->position_mm, i));
            float cosine = lk_dot(lk_lane_get(&w->frames.normal, i), lk_unit(offset));
            float share = lk_point_shading(cosine, glaze) / lk_max(lk_dot(offset, offset), 1);
            for (int c = 0; c < 3; c++) shading[c][i] += share * light.power[c];
        }
    }
}

static lk_vec3 to_srgb(const lk_frames *frames, float red, float green, float blue) {
    float srgb[3];
    for (int c = 0; c < 3; c++)
        srgb[c] = lk_max(lk_point_grey(frames->srgb_from_camera[c], red, green, blue), 0);
    return (lk_vec3){srgb[0], srgb[1], srgb[2]};
}

// The reflectance at normal incidence that a fitted specular strength of 1 stands for. The albedo's scale
// leaves out Lambert's 1 / pi, and a polariser halves diffuse light but not gloss.
static float reflectance_scale(const lk_point_shots *shots) {
    const lk_rig_camera *camera = shots->frames->camera;
    float leak = 0;
    for (int c = 0; c < 3 && camera->has_polarizer_leak; c++)
        leak += shots->grey[c] * shots->white[c] * camera->polarizer_leak[c];
    float passed[] = {[LK_UNPOLARIZED] = 1, [LK_CROSS] = 2 * (1 - 2 * leak), [LK_PARALLEL] = 2 * (1 - leak)};
    return 1 / (LK_PI * passed[shots->polarization]);
}

static void store_block(const lk_maps *maps, size_t first, const workspace *w, const solver *s) {
    lk_point_colours colours;
    float shading[3][LK_LANES] = {0}, scale = reflectance_scale(&s->shots);
    lk_point_colours_solve(&colours, &w->frames, &w->pixels, w->colours, s->shots.white, s->material);
    point_shade_with_rig(shading, w, s);
    const lk_point_fit *surface = has_pairs(&s->shots) ? &w->gloss : &w->frames;
    for (int i = 0; i < LK_LANES; i++) {
        if (!w->measured[i]) continue;
        size_t at = first + (size_t)i;
        lk_image_set3(&maps->normal, at, lk_lane_get(&surface->normal, i));
        for (int c = 0; c < 3; c++)
            lk_image_set3(&maps->diffuse_normal[c], at, lk_lane_get(&colours.normal[c], i));
        lk_image_set3(
            &maps->albedo, at,
            to_srgb(s->shots.frames, colours.albedo[0][i], colours.albedo[1][i], colours.albedo[2][i]));
        lk_image_set3(&maps->flat, at,
                      to_srgb(s->shots.frames, colours.seen[0][i] * shading[0][i],
                              colours.seen[1][i] * shading[1][i], colours.seen[2][i] * shading[2][i]));
        if (maps->specular.pixels && surface->specular[i] > 3 * surface->specular_error[i])
            maps->specular.pixels[at] = surface->specular[i] * scale;
    }
}

static void solve_patch(const lk_maps *maps, lk_rect rect, workspace *w, const solver *s) {
    memset(w->patch.mean_square, 0,
           sizeof w->patch.mean_square); // what lies past the picture's edge is unlit
    lk_point_patch_read(&w->patch, 0, &s->shots, rect);
    for (int y = 0; y < rect.height; y++)
        for (int x = 0; x < rect.width; x += LK_LANES) {
            if (!start_block(w, &w->patch, y * LK_PATCH_WIDTH + x, s)) continue;
            fit_block(w, s, s->material);
            store_block(maps, lk_image_index(&maps->normal, rect.x + x, rect.y + y), w, s);
        }
}

static lk_status solve_patches(const lk_maps *maps, workspace *spaces, const solver *s, const lk_job *job,
                               lk_error *err) {
    int width = maps->normal.width, height = maps->normal.height;
#pragma omp parallel for num_threads(lk_job_threads(job)) schedule(dynamic) collapse(2)
    for (int y = 0; y < height; y += LK_TILE_HEIGHT)
        for (int x = 0; x < width; x += LK_PATCH_WIDTH) {
            lk_rect rect = {x, y, lk_min_int(LK_PATCH_WIDTH, width - x),
                            lk_min_int(LK_TILE_HEIGHT, height - y)};
            if (!(job->cancelled && atomic_load(job->cancelled)))
                solve_patch(maps, rect, &spaces[omp_get_thread_num()], s);
        }
    return lk_job_check(job, err);
}

static lk_status create_maps(lk_maps *out, const lk_point_shots *shots, lk_error *err) {
    const lk_camera *camera = &shots->frames->camera->camera;
    lk_status status;
    LK_TRY(lk_image_create(&out->flat, camera->width, camera->height, 3, err));
    LK_TRY(lk_image_create(&out->albedo, camera->width, camera->height, 3, err));
    LK_TRY(lk_image_create(&out->normal, camera->width, camera->height, 3, err));
    for (int c = 0; c < 3; c++)
        LK_TRY(lk_image_create(&out->diffuse_normal[c], camera->width, camera->height, 3, err));
    if ((shots->polarization == LK_CROSS ? shots->twin_count : shots->count) >= LK_LEAST_READINGS_FOR_GLOSS)
        status = lk_image_create(&out->specular, camera->width, camera->height, 1, err);
done:
    return status;
}

lk_status lk_point_light_maps(lk_maps *out, const lk_frames *frames, const lk_rig *rig,
                              const lk_image *depth_mm, int depth_bin, const lk_job *job, lk_error *err) {
    solver s = {.lens = lk_camera_lens(&frames->camera->camera), .depth_bin = depth_bin};
    workspace *spaces = NULL;
    int threads = lk_job_threads(job);
    lk_status status;
    *out = (lk_maps){0};
    LK_TRY(lk_point_shots_choose(&s.shots, frames, rig, err));
    if (depth_mm) LK_TRY(fill_depth(&s.depth_mm, depth_mm, job, err));
    LK_TRY(LK_ALLOCATE(spaces, threads, err));
    for (int i = 0; i < threads; i++) LK_TRY(create_workspace(&spaces[i], s.shots.count, err));
    LK_TRY(create_maps(out, &s.shots, err));
    s.faintest_square = lk_point_survey(&spaces->patch, &s.shots);
    s.material = choose_material(spaces, &s, job);
    status = solve_patches(out, spaces, &s, job, err);
done:
    if (status) lk_maps_free(out);
    free_workspaces(spaces, threads);
    lk_image_free(&s.depth_mm);
    lk_point_shots_free(&s.shots);
    return status;
}
