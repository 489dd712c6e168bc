#include "reconstruct/track/light.h"

#include "core/geometry/rays.h"
#include "core/memory.h"
#include "core/optics/lobe.h"
#include "core/solve/bounded.h"

#include <string.h>

enum { SPHERE_LAMPS = 76, BLOCK = 256 }; // the lamps leave out the sphere's back, which lights only the rim

#define LAMP_DISTANCE_MM 3000.0f
#define LIFT_MM 0.5f
#define ROUGHNESS 0.38f  // skin's, widened by the gaps between the lamps
#define OPEN_LAMPS 16.0f // a vertex that fewer reach lies in a hollow, where the fill dims
#define DEEPEST_FILL 0.03f
#define MEMORY 0.6
#define RIDGE 1e-4

lk_status lk_face_light_create(lk_face_light *out, const lk_face_model *model, lk_error *err) {
    for (int k = 0; k < LK_FACE_LAMPS; k++) out->directions[k] = lk_sphere_point(k, SPHERE_LAMPS);
    lk_face_light_reset(out);
    const lk_status status = LK_ALLOCATE(out->reach, model->posed.vertex_count, err);
    if (status) return status;
    memset(out->reach, 0xff, model->posed.vertex_count * sizeof *out->reach);
    return LK_ALLOCATE(out->vertices, model->posed.vertex_count, err);
}

void lk_face_light_free(lk_face_light *light) {
    free(light->reach);
    free(light->vertices);
    light->reach = NULL, light->vertices = NULL;
}

void lk_face_light_reset(lk_face_light *light) {
    memset(&light->past, 0, sizeof light->past);
    for (int k = 0; k < LK_FACE_LIGHTS; k++) {
        const float level = k == LK_FACE_LAMPS ? 0.1f : k % 2 ? 0 : 0.1f * (1 + light->directions[k].y / 2);
        light->colors[k] = (lk_vec3){level, level, level};
    }
}

static bool faces_camera(const lk_face_model *model, uint32_t v) {
    return lk_dot(model->normals[v], lk_unit(model->posed.positions_mm[v])) < 0.3f;
}

// Shadows are cast once a frame, and a lid may then be found elsewhere. What it hid must not come out black,
// or a blink would seem to last.
static void light_hidden_eyes(const lk_face_light *light, const lk_face_model *model) {
    uint64_t ahead = 0;
    for (int k = 0; k < LK_FACE_LAMPS; k++) ahead |= (uint64_t)(light->directions[k].z > 0.5f) << k;
    for (size_t i = 0; i < model->face_count; i++) {
        const uint32_t v = model->face[i];
        const lk_region region = model->look->actor.head.regions[v];
        if ((region == LK_REGION_LEFT_EYE || region == LK_REGION_RIGHT_EYE) &&
            __builtin_popcountll(light->reach[v]) < OPEN_LAMPS / 2)
            light->reach[v] |= ahead;
    }
}

lk_status lk_face_light_cast(const lk_face_light *light, const lk_face_model *model, const lk_job *job,
                             lk_error *err) {
    lk_ray_scene *scene;
    const lk_status status = lk_ray_scene_create(&scene, &model->posed, job, err);
    if (status) return status;
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (size_t first = 0; first < model->face_count; first += BLOCK) {
        const int count = lk_min_int(BLOCK, (int)(model->face_count - first));
        const uint32_t *vertices = model->face + first;
        lk_vec3 targets_mm[BLOCK];
        float visible[BLOCK];
        bool wanted[BLOCK];
        for (int i = 0; i < count; i++) {
            targets_mm[i] =
                lk_add_scaled(model->posed.positions_mm[vertices[i]], model->normals[vertices[i]], LIFT_MM);
            wanted[i] = faces_camera(model, vertices[i]), light->reach[vertices[i]] = 0;
        }
        for (int k = 0; k < LK_FACE_LAMPS; k++) {
            for (int i = 0; i < count; i++)
                visible[i] = wanted[i] && lk_dot(model->normals[vertices[i]], light->directions[k]) > 0;
            lk_ray_visibility(visible, scene,
                              lk_add_scaled(model->state.middle_mm, light->directions[k], LAMP_DISTANCE_MM),
                              targets_mm, count);
            for (int i = 0; i < count; i++) light->reach[vertices[i]] |= (uint64_t)(visible[i] > 0) << k;
        }
    }
    lk_ray_scene_free(scene);
    light_hidden_eyes(light, model);
    return LK_OK;
}

// What lamp `k` gives a vertex, for an albedo of 1 and for a reflectance of 1.
LK_INLINE lk_vec2 response(const lk_face_light *light, const lk_face_model *model, uint32_t v, lk_vec3 to_eye,
                           int k) {
    if (k == LK_FACE_LAMPS)
        return (lk_vec2){lk_min((float)__builtin_popcountll(light->reach[v]) / OPEN_LAMPS + DEEPEST_FILL, 1),
                         0};
    const lk_vec3 normal = model->normals[v], to_lamp = light->directions[k];
    const float cosine = lk_dot(normal, to_lamp);
    if (!(light->reach[v] >> k & 1) || cosine <= 0) return (lk_vec2){0};
    return (lk_vec2){cosine, LK_PI * lk_specular_lobe(normal, to_eye, to_lamp, ROUGHNESS)};
}

static lk_vec3 toward_eye(const lk_face_model *model, uint32_t v) {
    return lk_unit(lk_scale(model->posed.positions_mm[v], -1));
}

void lk_face_light_shade(const lk_face_light *light, const lk_face_model *model, const lk_job *job) {
    int lit[LK_FACE_LIGHTS], lit_count = 0;
    for (int k = 0; k < LK_FACE_LIGHTS; k++)
        if (lk_luminance(light->colors[k]) > 0) lit[lit_count++] = k;
#pragma omp parallel for schedule(dynamic, BLOCK) num_threads(lk_job_threads(job))
    for (size_t i = 0; i < model->face_count; i++) {
        const uint32_t v = model->face[i];
        const lk_vec3 to_eye = toward_eye(model, v);
        lk_vertex_light sum = {0};
        for (int j = 0; j < lit_count; j++) {
            const lk_vec3 color = light->colors[lit[j]];
            const lk_vec2 gives = response(light, model, v, to_eye, lit[j]);
            if (gives.x == 0) continue;
            sum.diffuse = lk_add_scaled(sum.diffuse, color, gives.x),
            sum.gloss = lk_add_scaled(sum.gloss, color, gives.y);
            if (lit[j] < LK_FACE_LAMPS)
                sum.slope = lk_add_scaled(sum.slope, light->directions[lit[j]], lk_luminance(color));
        }
        sum.slope = lk_rotate(lk_rotation_inverse(model->state.rotation),
                              lk_scale(sum.slope, 1 / (lk_luminance(sum.diffuse) + FLT_MIN)));
        light->vertices[v] = sum;
    }
}

LK_KERNEL static void add_light_row(float *restrict matrix, const float *restrict row, float weight) {
    for (int i = 0; i < LK_FACE_LIGHTS; i++) {
        const float scale = weight * row[i];
        if (scale == 0) continue;
#pragma omp simd
        for (int j = 0; j < LK_FACE_LIGHTS; j++) matrix[i * LK_FACE_LIGHTS + j] += scale * row[j];
    }
}

static void gather_evidence(lk_face_light *light, int channel, const lk_face_model *model,
                            const lk_light_sample *samples, int count) {
    float matrix[LK_FACE_LIGHTS * LK_FACE_LIGHTS] = {0}, row[LK_FACE_LIGHTS];
    double *right = light->present.right[channel], total = DBL_MIN, mean = DBL_MIN;
    for (int i = 0; i < count; i++)
        total += samples[i].weight, mean += samples[i].weight * lk_max((&samples[i].seen.x)[channel], 0);
    memset(right, 0, sizeof light->present.right[channel]);
    for (const lk_light_sample *sample = samples; sample < samples + count; sample++) {
        const lk_vec3 to_eye = toward_eye(model, sample->vertex);
        const float albedo = (&sample->albedo.x)[channel], seen = lk_max((&sample->seen.x)[channel], 0);
        // Errors count as they would in the square root, with which the pictures are compared.
        const float weight = (float)(sample->weight / total / (0.3 + seen * total / mean));
        for (int k = 0; k < LK_FACE_LIGHTS; k++) {
            const lk_vec2 gives = response(light, model, sample->vertex, to_eye, k);
            row[k] = albedo * gives.x + LK_SKIN_REFLECTANCE * gives.y;
            right[k] += (double)(weight * row[k]) * seen;
        }
        add_light_row(matrix, row, weight);
    }
    for (int i = 0; i < LK_FACE_LIGHTS * LK_FACE_LIGHTS; i++) light->present.matrix[channel][i] = matrix[i];
}

static lk_status solve_channel(lk_face_light *light, int channel, lk_error *err) {
    double matrix[LK_FACE_LIGHTS * LK_FACE_LIGHTS], right[LK_FACE_LIGHTS], x[LK_FACE_LIGHTS],
        least[LK_FACE_LIGHTS] = {0}, most[LK_FACE_LIGHTS];
    for (int i = 0; i < LK_FACE_LIGHTS * LK_FACE_LIGHTS; i++)
        matrix[i] = light->past.matrix[channel][i] + light->present.matrix[channel][i];
    const double ridge = RIDGE * matrix[LK_FACE_LIGHTS * LK_FACE_LIGHTS - 1] + 1e-12;
    for (int k = 0; k < LK_FACE_LIGHTS; k++) {
        matrix[k * LK_FACE_LIGHTS + k] += ridge, most[k] = INFINITY, x[k] = (&light->colors[k].x)[channel];
        right[k] = light->past.right[channel][k] + light->present.right[channel][k];
    }
    const lk_status status =
        lk_bounded_solve(x, &(lk_bounded_problem){LK_FACE_LIGHTS, matrix, right, least, most}, err);
    for (int k = 0; !status && k < LK_FACE_LIGHTS; k++) (&light->colors[k].x)[channel] = (float)x[k];
    return status;
}

lk_status lk_face_light_fit(lk_face_light *light, const lk_face_model *model, const lk_light_sample *samples,
                            int count, const lk_job *job, lk_error *err) {
#pragma omp parallel for num_threads(lk_min_int(lk_job_threads(job), 3))
    for (int channel = 0; channel < 3; channel++) gather_evidence(light, channel, model, samples, count);
    lk_status status = LK_OK;
    for (int channel = 0; !status && channel < 3; channel++) status = solve_channel(light, channel, err);
    return status;
}

void lk_face_light_remember(lk_face_light *light) {
    for (int c = 0; c < 3; c++) {
        for (int i = 0; i < LK_FACE_LIGHTS * LK_FACE_LIGHTS; i++)
            light->past.matrix[c][i] = MEMORY * (light->past.matrix[c][i] + light->present.matrix[c][i]);
        for (int k = 0; k < LK_FACE_LIGHTS; k++)
            light->past.right[c][k] = MEMORY * (light->past.right[c][k] + light->present.right[c][k]);
    }
}
