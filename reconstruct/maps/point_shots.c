#include "reconstruct/maps/point_shots.h"

#include "core/memory.h"

static float origin_falloff(lk_vec3 position_mm) { return 1 / lk_max(lk_dot(position_mm, position_mm), 1); }

static void scale_lights(const lk_point_shots *set, const lk_rig *rig) {
    for (int c = 0; c < 3; c++) {
        float frontal = 0, total = 0;
        for (int i = 0; i < rig->light_count; i++) {
            const lk_light *light = &rig->lights[i];
            const float *rgb = light->intensity;
            float power = set->frames->channels == 1 ? (rgb[0] + rgb[1] + rgb[2]) / 3 : rgb[c];
            set->lights[i].position_mm = light->position_mm;
            set->lights[i].power[c] = power;
            total += power * origin_falloff(light->position_mm);
            frontal += power * origin_falloff(light->position_mm) * lk_max(lk_unit(light->position_mm).z, 0);
        }
        float unit = lk_max(frontal, 0.01f * total); // a rig may have no light in front
        for (int i = 0; unit > 0 && i < rig->light_count; i++) set->lights[i].power[c] /= unit;
    }
}

// Should a frame's levels turn on several lights, they count as one at their centre.
static lk_point_light frame_light(const lk_point_shots *set, int index) {
    const float *levels = set->frames->frames[index]->levels;
    lk_point_light sum = {0};
    float total = 0;
    for (int i = 0; levels && i < set->light_count; i++) {
        const lk_point_light *light = &set->lights[i];
        float share = levels[i] * (light->power[0] + light->power[1] + light->power[2]);
        if (!(share > 0)) continue;
        total += share;
        sum.position_mm = lk_lerp(sum.position_mm, light->position_mm, share / total);
        for (int c = 0; c < 3; c++) sum.power[c] += levels[i] * light->power[c];
    }
    return sum;
}

static bool is_on(lk_point_light light) { return light.power[0] + light.power[1] + light.power[2] > 0; }

// Cross frames count double, since they are free of gloss.
static lk_polarization best_polarization(const lk_frames *frames) {
    int counts[3] = {0};
    for (int i = 0; i < frames->count; i++) counts[frames->frames[i]->polarization]++;
    lk_polarization other = counts[LK_PARALLEL] > counts[LK_UNPOLARIZED] ? LK_PARALLEL : LK_UNPOLARIZED;
    return counts[LK_CROSS] >= 3 && 2 * counts[LK_CROSS] >= counts[other] ? LK_CROSS : other;
}

static void find_twin(lk_point_shots *set, lk_point_shot *shot) {
    const lk_frame *const *frames = set->frames->frames;
    for (int i = 0; i < set->frames->count; i++) {
        if (frames[i]->polarization != LK_PARALLEL || frames[i]->led != frames[shot->frame]->led) continue;
        shot->twin_light = frame_light(set, i);
        if (!is_on(shot->twin_light)) continue;
        shot->twin = i;
        set->twin_count++;
        return;
    }
}

// Whether the lights' directions leave one plane by more than about a degree.
static bool lights_fix_a_normal(const lk_point_shots *set) {
    lk_vec3 rows[3] = {0};
    for (int i = 0; i < set->count; i++) {
        lk_vec3 d = lk_unit(set->shots[i].light.position_mm), part = lk_scale(d, 1 / (float)set->count);
        rows[0] = lk_add_scaled(rows[0], part, d.x);
        rows[1] = lk_add_scaled(rows[1], part, d.y);
        rows[2] = lk_add_scaled(rows[2], part, d.z);
    }
    return lk_determinant(rows) > 1e-5f;
}

// Solves srgb_from_camera white = (1, 1, 1). A matrix that allows no such white is taken to be neutral.
static void find_white(float white[3], const float srgb_from_camera[3][3]) {
    lk_vec3 rows[3];
    for (int r = 0; r < 3; r++)
        rows[r] = (lk_vec3){srgb_from_camera[r][0], srgb_from_camera[r][1], srgb_from_camera[r][2]};
    lk_vec3 w = lk_solve3(rows, (lk_vec3){1, 1, 1});
    if (!(w.x > 0 && w.y > 0 && w.z > 0 && isfinite(w.x + w.y + w.z))) w = (lk_vec3){1, 1, 1};
    white[0] = w.x, white[1] = w.y, white[2] = w.z;
}

static bool find_grey(lk_point_shots *set) {
    float total = 0;
    for (int c = 0; c < 3; c++) {
        set->grey[c] = 1;
        for (int i = 0; i < set->count; i++)
            if (!(set->shots[i].light.power[c] > 0)) set->grey[c] = 0;
        total += set->grey[c] * set->white[c];
    }
    for (int c = 0; total > 0 && c < 3; c++) set->grey[c] /= total;
    return total > 0;
}

static lk_status check_shots(lk_point_shots *set, const lk_rig *rig, lk_error *err) {
    const char *fault = NULL;
    if (rig->lights_assumed)
        fault = "need the lights' positions, and the rig lists none";
    else if (!lights_fix_a_normal(set))
        fault = "need three lights, at one polarisation, that are not in one plane with the stage's origin";
    else if (!find_grey(set))
        fault = "need a colour that every light emits";
    if (!fault) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: this and the other point frames of camera \"%s\" %s",
                   set->frames->frames[0]->path, set->frames->camera->name, fault);
}

lk_status lk_point_shots_choose(lk_point_shots *out, const lk_frames *frames, const lk_rig *rig,
                                lk_error *err) {
    lk_status status;
    *out = (lk_point_shots){
        .frames = frames, .light_count = rig->light_count, .polarization = best_polarization(frames)};
    LK_TRY(LK_ALLOCATE(out->shots, frames->count, err));
    LK_TRY(LK_ALLOCATE(out->lights, rig->light_count, err));
    scale_lights(out, rig);
    find_white(out->white, frames->srgb_from_camera);
    for (int i = 0; i < frames->count; i++) {
        lk_point_shot shot = {.frame = i, .twin = -1, .light = frame_light(out, i)};
        if (frames->frames[i]->polarization != out->polarization || !is_on(shot.light)) continue;
        if (out->polarization == LK_CROSS) find_twin(out, &shot);
        out->shots[out->count++] = shot;
    }
    status = check_shots(out, rig, err);
done:
    if (status) lk_point_shots_free(out);
    return status;
}

void lk_point_shots_free(lk_point_shots *shots) {
    free(shots->shots);
    free(shots->lights);
    *shots = (lk_point_shots){0};
}

static float inverse_power(const lk_point_light *light, int c) {
    return light->power[c] > 0 ? 1 / light->power[c] : 0;
}

LK_KERNEL static void patch_store_frame(lk_point_patch *patch, int first, const lk_point_shots *set,
                                        int index, lk_rect rect) {
    const lk_point_light *light = &set->shots[index].light;
    const float gain[3] = {inverse_power(light, 0), inverse_power(light, 1), inverse_power(light, 2)};
    const float grey[3] = {set->grey[0], set->grey[1], set->grey[2]}, share = 1 / (float)set->count;
    const lk_tile *tile = &patch->tile;
    lk_patch_shot *out = &patch->shots[index];
    for (int y = 0, at = first; y < rect.height; y++, at += LK_PATCH_WIDTH) {
#pragma omp simd
        for (int x = 0; x < rect.width; x++) {
            float red = tile->rgb[0][y][x], green = tile->rgb[1][y][x], blue = tile->rgb[2][y][x];
            out->rgb[0][at + x] = red * gain[0];
            out->rgb[1][at + x] = green * gain[1];
            out->rgb[2][at + x] = blue * gain[2];
            out->usable[at + x] = 1 - tile->clipped[y][x];
            patch->mean_square[at + x] += share * lk_square(lk_point_grey(grey, red, green, blue));
        }
    }
}

LK_KERNEL static void patch_store_twin(lk_point_patch *patch, int first, const lk_point_shots *set, int index,
                                       lk_rect rect) {
    const float grey[3] = {set->grey[0], set->grey[1], set->grey[2]};
    float gain[3];
    for (int c = 0; c < 3; c++) gain[c] = grey[c] * inverse_power(&set->shots[index].twin_light, c);
    const lk_tile *tile = &patch->tile;
    lk_patch_shot *out = &patch->shots[index];
    for (int y = 0, at = first; y < rect.height; y++, at += LK_PATCH_WIDTH) {
#pragma omp simd
        for (int x = 0; x < rect.width; x++) {
            float cross = lk_point_grey(grey, out->rgb[0][at + x], out->rgb[1][at + x], out->rgb[2][at + x]);
            float parallel = lk_point_grey(gain, tile->rgb[0][y][x], tile->rgb[1][y][x], tile->rgb[2][y][x]);
            out->gloss[at + x] = parallel - cross;
            out->gloss_usable[at + x] = out->usable[at + x] * (1 - tile->clipped[y][x]);
        }
    }
}

void lk_point_patch_read(lk_point_patch *patch, int first, const lk_point_shots *shots, lk_rect rect) {
    for (int y = 0; y < rect.height; y++)
        for (int x = 0, at = first + y * LK_PATCH_WIDTH; x < rect.width; x++, at++)
            patch->x[at] = (float)(rect.x + x), patch->y[at] = (float)(rect.y + y),
            patch->mean_square[at] = 0;
    for (int i = 0; i < shots->count; i++) {
        lk_frames_tile(&patch->tile, shots->frames, shots->shots[i].frame, rect);
        patch_store_frame(patch, first, shots, i, rect);
        if (shots->shots[i].twin < 0) continue;
        lk_frames_tile(&patch->tile, shots->frames, shots->shots[i].twin, rect);
        patch_store_twin(patch, first, shots, i, rect);
    }
}
