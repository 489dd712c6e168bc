#include "render/path/lamps.h"

#include "render/trace/scene.h"

#define FORWARD ((lk_vec3){0, 0, 1})

bool lk_lamp_has_size(const lk_lamp *lamp) { return lamp->kind > LK_LAMP_DIRECTIONAL || lamp->size.x > 0; }

// A ball or a sun, as a point sees it.
typedef struct {
    lk_lamp_ray centre;
    float drop; // 1 - the cosine of its half angle
} cone;

static cone cone_of(const lk_lamp *lamp, const lk_placement *placement, lk_vec3 position_mm) {
    cone c = {{.direction = lk_scale(lk_rotate(placement->rotation, FORWARD), -1),
               .distance_mm = INFINITY,
               .radiance = lamp->color},
              0};
    float sine_squared = lamp->size.x > 0 ? lk_square(sinf(lk_min(lamp->size.x, LK_PI) / 2)) : 0;
    if (lamp->kind == LK_LAMP_POINT) {
        const lk_vec3 offset_mm = lk_sub(placement->translation_mm, position_mm);
        const float radius_mm = lamp->size.x / 2,
                    distance_mm = lk_max(lk_length(offset_mm), radius_mm + 1e-3f);
        c.centre = (lk_lamp_ray){lk_unit(offset_mm), distance_mm - radius_mm,
                                 lk_scale(lamp->color, lk_square(LK_LIGHT_REFERENCE_MM / distance_mm)), 0};
        sine_squared = lk_square(radius_mm / distance_mm);
    }
    if (!lk_lamp_has_size(lamp)) return c;
    sine_squared = lk_max(sine_squared, 1e-10f);
    c.drop = sine_squared / (1 + sqrtf(1 - sine_squared));
    c.centre.radiance = lk_scale(c.centre.radiance, 1 / (LK_PI * sine_squared));
    c.centre.density = 1 / (2 * LK_PI * c.drop);
    return c;
}

static float area_mm2(const lk_lamp *lamp) {
    return lamp->kind == LK_LAMP_DISC ? LK_PI / 4 * lk_square(lamp->size.x) : lamp->size.x * lamp->size.y;
}

static lk_lamp_ray panel_ray(const lk_lamp *lamp, const lk_placement *placement, lk_vec3 direction,
                             float distance_mm) {
    const float facing = -lk_dot(direction, lk_rotate(placement->rotation, FORWARD)) * area_mm2(lamp);
    return facing > 0 && distance_mm > 0
               ? (lk_lamp_ray){direction, distance_mm, lamp->color, lk_square(distance_mm) / facing}
               : (lk_lamp_ray){0};
}

static lk_lamp_ray sky_ray(const lk_lamp *lamp, lk_sky_ray ray, lk_vec3 direction) {
    return (lk_lamp_ray){direction, INFINITY, lk_times(ray.radiance, lamp->color), ray.density};
}

static lk_lamp_ray sample_shape(const lk_lamp *lamp, const lk_placement *placement, lk_vec3 position_mm,
                                lk_vec2 sample) {
    if (lamp->kind <= LK_LAMP_DIRECTIONAL) {
        cone c = cone_of(lamp, placement, position_mm);
        const float drop = c.drop * sample.x, sine = sqrtf(drop * (2 - drop));
        const lk_vec2 turn = lk_circle_point(sample.y);
        c.centre.direction =
            lk_about_axis(c.centre.direction, (lk_vec3){turn.x * sine, turn.y * sine, 1 - drop});
        return c.centre;
    }
    const lk_vec2 disc = lk_disc_point(sample);
    const lk_vec3 own_mm =
        lamp->kind == LK_LAMP_DISC
            ? (lk_vec3){disc.x * lamp->size.x / 2, disc.y * lamp->size.x / 2, 0}
            : (lk_vec3){(sample.x - 0.5f) * lamp->size.x, (sample.y - 0.5f) * lamp->size.y, 0};
    const lk_vec3 offset_mm =
        lk_sub(lk_add(lk_rotate(placement->rotation, own_mm), placement->translation_mm), position_mm);
    return panel_ray(lamp, placement, lk_unit(offset_mm), lk_length(offset_mm));
}

LK_KERNEL static void lamp_split_sample(lk_vec2 out[LK_LAMP_BATCH], lk_sampler sampler, int count,
                                        int dimension) {
#pragma omp simd
    for (int k = 0; k < LK_LAMP_BATCH; k++) {
        const lk_vec2 sample = lk_sample2(lk_sampler_split(sampler, count, k), dimension);
        out[k].x = sample.x, out[k].y = sample.y;
    }
}

void lk_lamp_sample(lk_lamp_ray *out, const lk_ready_lamp *ready, const lk_lit_point *at, int count,
                    lk_sampler sampler, int dimension) {
    const lk_lamp *lamp = ready->lamp;
    const lk_placement placement = lk_movement_at(&lamp->motion, at->time);
    if (!lk_lamp_has_size(lamp)) {
        for (int k = 0; k < count; k++) out[k] = cone_of(lamp, &placement, at[k].position_mm).centre;
        return;
    }
    lk_vec2 samples[LK_LAMP_BATCH];
    lamp_split_sample(samples, sampler, count, dimension);
    if (lamp->kind != LK_LAMP_PROBE) {
        for (int k = 0; k < count; k++)
            out[k] = sample_shape(lamp, &placement, at[k].position_mm, samples[k]);
        return;
    }
    lk_sky_ray rays[LK_SKY_BATCH];
    lk_sky_sample(rays, ready->sky, lk_rotate(lk_rotation_inverse(placement.rotation), at->normal), samples,
                  count);
    for (int k = 0; k < count; k++)
        out[k] = rays[k].density > 0
                     ? sky_ray(lamp, rays[k], lk_rotate(placement.rotation, rays[k].direction))
                     : (lk_lamp_ray){0};
}

lk_lamp_ray lk_lamp_toward(const lk_ready_lamp *ready, const lk_lit_point *at, lk_vec3 direction,
                           bool sharply) {
    const lk_lamp *lamp = ready->lamp;
    if (!lk_lamp_has_size(lamp)) return (lk_lamp_ray){0};
    const lk_placement placement = lk_movement_at(&lamp->motion, at->time);
    const lk_rotation back = lk_rotation_inverse(placement.rotation);
    const lk_vec3 own = lk_rotate(back, direction);
    if (lamp->kind == LK_LAMP_PROBE)
        return sky_ray(lamp,
                       sharply ? (lk_sky_ray){.radiance = lk_sky_seen(ready->sky, own)}
                               : lk_sky_toward(ready->sky, lk_rotate(back, at->normal), own),
                       direction);
    if (lamp->kind <= LK_LAMP_DIRECTIONAL) {
        const cone c = cone_of(lamp, &placement, at->position_mm);
        const lk_vec3 apart = lk_sub(direction, c.centre.direction);
        return lk_dot(apart, apart) / 2 <= c.drop ? c.centre : (lk_lamp_ray){0};
    }
    const lk_vec3 from_mm = lk_rotate(back, lk_sub(at->position_mm, placement.translation_mm));
    if (own.z >= 0) return (lk_lamp_ray){0};
    const float distance_mm = -from_mm.z / own.z;
    const lk_vec3 hit_mm = lk_add_scaled(from_mm, own, distance_mm);
    const bool within = lamp->kind == LK_LAMP_DISC
                            ? 2 * hypotf(hit_mm.x, hit_mm.y) <= lamp->size.x
                            : 2 * fabsf(hit_mm.x) <= lamp->size.x && 2 * fabsf(hit_mm.y) <= lamp->size.y;
    return within ? panel_ray(lamp, &placement, direction, distance_mm) : (lk_lamp_ray){0};
}

float lk_lamp_strength(const lk_ready_lamp *ready, lk_vec3 position_mm) {
    const lk_lamp *lamp = ready->lamp;
    const lk_vec3 offset_mm = lk_sub(lk_movement_at(&lamp->motion, 0.5f).translation_mm, position_mm);
    // Kept from growing without bound, as the lamp also lights what is further off.
    const float squared_mm2 = lk_dot(offset_mm, offset_mm) + lk_square(200),
                brightness = lk_luminance(lamp->color);
    if (lamp->kind == LK_LAMP_PROBE) return brightness * LK_PI * lk_sky_mean(ready->sky);
    if (lamp->kind == LK_LAMP_DIRECTIONAL) return brightness;
    return brightness * (lamp->kind == LK_LAMP_POINT
                             ? lk_square(LK_LIGHT_REFERENCE_MM) / squared_mm2
                             : area_mm2(lamp) / (squared_mm2 + area_mm2(lamp) / LK_PI));
}
