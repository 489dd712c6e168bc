#include "acquire/virtual/rig.h"

#include "acquire/virtual/random.h"
#include "acquire/virtual/sensor.h"
#include "core/memory.h"
#include "render/trace/scene.h"

#include <stdio.h>

#define DOME_RADIUS_MM 1000.0f
#define CAMERA_DISTANCE_MM 1150.0f
#define RADIANS_PER_DEGREE (LK_PI / 180)

// What the green of a white surface reaches in the cross `full` frame, before the sensor's colour mixing.
#define WHITE_LEVEL 0.75f

enum { CORNERS = 12, FREQUENCY = 4 };

// An icosahedron that stands on a corner, with another straight ahead in plan.
static lk_vec3 icosahedron_corner(int index) {
    if (index >= 10) return (lk_vec3){0, index == 10 ? 1 : -1, 0};
    float azimuth_rad = (float)index * LK_PI / 5;
    return lk_unit((lk_vec3){sinf(azimuth_rad), index % 2 ? -0.5f : 0.5f, cosf(azimuth_rad)});
}

static bool share_an_edge(int a, int b) {
    return lk_dot(icosahedron_corner(a), icosahedron_corner(b)) > 0.4f;
}

// Faces share the points on their edges, and the six lowest points make way for the chair.
static void add_light(lk_rig *rig, lk_vec3 direction, uint32_t seed) {
    lk_vec3 position_mm = lk_scale(direction, DOME_RADIUS_MM);
    if (direction.y < -0.93f) return;
    for (int i = 0; i < rig->light_count; i++)
        if (lk_length(lk_sub(rig->lights[i].position_mm, position_mm)) < 1) return;
    uint32_t key = lk_random_bits(seed, (uint32_t)rig->light_count);
    lk_light *light = &rig->lights[rig->light_count++];
    light->position_mm = position_mm;
    for (uint32_t c = 0; c < 3; c++)
        light->intensity[c] = 1 + 0.03f * lk_random_normal(key, 3) + 0.01f * lk_random_normal(key, c);
}

static void add_face(lk_rig *rig, int a, int b, int c, uint32_t seed) {
    for (int i = 0; i <= FREQUENCY; i++)
        for (int j = 0; i + j <= FREQUENCY; j++) {
            lk_vec3 point = lk_scale(icosahedron_corner(a), (float)(FREQUENCY - i - j));
            point = lk_add_scaled(point, icosahedron_corner(b), (float)i);
            add_light(rig, lk_unit(lk_add_scaled(point, icosahedron_corner(c), (float)j)), seed);
        }
}

// Each edge cut in four gives 162 points.
static void build_dome(lk_rig *rig, uint32_t seed) {
    for (int a = 0; a < CORNERS; a++)
        for (int b = a + 1; b < CORNERS; b++)
            for (int c = b + 1; c < CORNERS; c++)
                if (share_an_edge(a, b) && share_an_edge(b, c) && share_an_edge(a, c))
                    add_face(rig, a, b, c, seed);
}

static void roll(double *right, double *down, float angle_rad) {
    double turned = *right * cosf(angle_rad) + *down * sinf(angle_rad);
    *down = *down * cosf(angle_rad) - *right * sinf(angle_rad);
    *right = turned;
}

static lk_camera mount_camera(lk_virtual_mount mount, lk_vec3 aim_mm, int width, int height, float field_mm) {
    float azimuth_rad = mount.azimuth_deg * RADIANS_PER_DEGREE;
    float elevation_rad = mount.elevation_deg * RADIANS_PER_DEGREE;
    lk_vec3 outward = {sinf(azimuth_rad) * cosf(elevation_rad), sinf(elevation_rad),
                       cosf(azimuth_rad) * cosf(elevation_rad)};
    lk_camera camera =
        lk_camera_look_at(lk_add_scaled(aim_mm, outward, CAMERA_DISTANCE_MM), aim_mm, width, height,
                          (double)lk_max_int(width, height) * CAMERA_DISTANCE_MM / field_mm);
    float roll_rad = mount.roll_deg * RADIANS_PER_DEGREE;
    for (int axis = 0; axis < 3; axis++) roll(&camera.rotation[0][axis], &camera.rotation[1][axis], roll_rad);
    roll(&camera.translation_mm[0], &camera.translation_mm[1], roll_rad);
    return camera;
}

// Barrel distortion, and glass that is a little off centre.
static void fit_lens(lk_camera *camera, uint32_t key) {
    camera->distortion[0] = -0.15 + 0.02 * lk_random_normal(key, 0);
    camera->distortion[1] = 0.15;
    for (uint32_t axis = 0; axis < 2; axis++) {
        camera->distortion[2 + axis] = 2e-4 * lk_random_normal(key, 1 + axis);
        camera->centre_px[axis] += 0.003 * camera->width * lk_random_normal(key, 3 + axis);
    }
}

void lk_virtual_full_irradiance(float irradiance[3], const lk_rig *rig) {
    irradiance[0] = irradiance[1] = irradiance[2] = 0;
    for (int i = 0; i < rig->light_count; i++) {
        const lk_light *light = &rig->lights[i];
        float falloff = lk_square(LK_LIGHT_REFERENCE_MM / lk_length(light->position_mm));
        for (int c = 0; c < 3; c++)
            irradiance[c] += light->intensity[c] * falloff * lk_max(lk_unit(light->position_mm).z, 0);
    }
}

float lk_virtual_sensitivity(const lk_rig *rig, const lk_virtual_options *options) {
    float irradiance[3];
    lk_virtual_full_irradiance(irradiance, rig);
    return options->exposure * WHITE_LEVEL / (LK_DIFFUSE_PASSED * irradiance[1] / LK_PI);
}

static void calibrate_color(lk_rig_camera *camera, const lk_rig *rig, const lk_virtual_options *options) {
    float irradiance[3], srgb_from_camera[3][3];
    lk_virtual_full_irradiance(irradiance, rig);
    lk_sensor_srgb_from_camera(srgb_from_camera);
    for (int row = 0; row < 3; row++) {
        float white = lk_virtual_sensitivity(rig, options) * LK_DIFFUSE_PASSED * irradiance[row] / LK_PI;
        for (int c = 0; c < 3; c++) camera->color_matrix[row][c] = srgb_from_camera[row][c] / white;
    }
    camera->has_color_matrix = true;
}

lk_status lk_virtual_rig(lk_rig *out, const lk_virtual_options *options, lk_error *err) {
    *out = (lk_rig){.camera_count = options->camera_count};
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->cameras, out->camera_count, err));
    LK_TRY(LK_ALLOCATE(out->lights, LK_VIRTUAL_LIGHTS, err));
    build_dome(out, options->seed);
    for (int i = 0; i < out->camera_count; i++) {
        lk_rig_camera *camera = &out->cameras[i];
        (void)snprintf(camera->name, sizeof camera->name, "cam%d", i);
        camera->camera = mount_camera(options->mounts[i], options->aim_mm, options->width, options->height,
                                      options->field_mm);
        fit_lens(&camera->camera, lk_random_bits(options->seed, (uint32_t)(LK_VIRTUAL_LIGHTS + i)));
        calibrate_color(camera, out, options);
    }
done:
    if (status) lk_rig_free(out);
    return status;
}

lk_camera lk_virtual_projector(const lk_virtual_options *options) {
    const float spill = 1.25f;
    int side_px = (int)(spill * (float)lk_max_int(options->width, options->height) / 2);
    return mount_camera((lk_virtual_mount){1, -1, 0}, options->aim_mm, side_px, side_px,
                        spill * options->field_mm);
}

void lk_virtual_spread_lights(int *leds, int count, const lk_rig *rig) {
    // The lowest score is taken next. It starts as a slight preference for the front.
    float score[LK_VIRTUAL_LIGHTS];
    for (int i = 0; i < LK_VIRTUAL_LIGHTS; i++) score[i] = -2 - lk_unit(rig->lights[i].position_mm).z;
    for (int n = 0; n < count; n++) {
        int best = 0;
        for (int i = 1; i < LK_VIRTUAL_LIGHTS; i++)
            if (score[i] < score[best]) best = i;
        leds[n] = best;
        for (int i = 0; i < LK_VIRTUAL_LIGHTS; i++) {
            lk_vec3 direction = lk_unit(rig->lights[i].position_mm);
            float behind = direction.z < cosf(70 * RADIANS_PER_DEGREE) ? 2 : 0;
            score[i] = lk_max(score[i], behind + lk_dot(direction, lk_unit(rig->lights[best].position_mm)));
        }
        score[best] = INFINITY;
    }
}
