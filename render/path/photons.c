#include "render/path/photons.h"

#include "core/memory.h"

#include <limits.h>

enum { PHOTONS = 1 << 19, BUCKETS = 1 << 18, MOST_DEFLECTIONS = 12, MOST_IN_BUCKET = 24 };

// The gathering radius takes in this many, where they are spread as they were sent.
#define GATHERED 100.0f

typedef struct {
    lk_vec3 position_mm, normal, flux;
} photon;

struct lk_photons {
    float radius_mm;
    uint32_t starts[BUCKETS + 1];
    photon *sorted; // by the bucket of their cell, which is twice the radius wide
};

// The smooth triangles, which photons are aimed at by their area.
typedef struct {
    int count;
    struct {
        int object;
        uint32_t triangle;
    } * triangles;
    float *shares; // running
    double area_mm2;
} targets;

static lk_vec3 placed_corners(lk_vec3 corners_mm[3], const lk_object *object, uint32_t triangle, float time) {
    const lk_placement placement = lk_movement_at(&object->motion, time);
    lk_object_corners(corners_mm, object, triangle, time);
    for (int k = 0; k < 3; k++) corners_mm[k] = lk_place_point(&placement, corners_mm[k]);
    return lk_scale(lk_cross(lk_sub(corners_mm[1], corners_mm[0]), lk_sub(corners_mm[2], corners_mm[0])),
                    0.5f); // its area
}

static lk_status list_targets(targets *out, const lk_renderer *r, lk_error *err) {
    size_t count = 0;
    for (int i = 0; i < r->object_count; i++)
        if (lk_material_is_smooth(&r->objects[i].object->material))
            count += r->objects[i].object->asset->mesh.triangle_count;
    if (count > INT_MAX)
        return lk_fail(err, LK_BAD_INPUT, "%zu triangles of glass and mirror are too many for caustics",
                       count);
    if (LK_ALLOCATE(out->triangles, count + 1, err) || LK_ALLOCATE(out->shares, count + 1, err))
        return LK_NO_MEMORY;
    for (int i = 0; i < r->object_count; i++) {
        const lk_object *object = r->objects[i].object;
        for (uint32_t t = 0;
             lk_material_is_smooth(&object->material) && t < object->asset->mesh.triangle_count; t++) {
            lk_vec3 corners_mm[3];
            out->shares[out->count] =
                (float)(out->area_mm2 += lk_length(placed_corners(corners_mm, object, t, 0.5f)));
            out->triangles[out->count].object = i, out->triangles[out->count++].triangle = t;
        }
    }
    for (int i = 0; i < out->count; i++) out->shares[i] = (float)(out->shares[i] / out->area_mm2);
    return LK_OK;
}

// A point of a smooth surface is lit as any other would be. What it does with that light is then followed.
static photon send(const lk_renderer *r, const targets *aims, const lk_ready_lamp *lamp, float share,
                   lk_sampler sampler) {
    const lk_vec2 place = lk_sample2(sampler, 0);
    const float time = lk_sample1(sampler, 1);
    const int index = lk_search_rising(aims->shares, aims->count, place.x);
    const float chance = aims->shares[index] - (index ? aims->shares[index - 1] : 0);
    if (chance <= 0) return (photon){0};
    const float root = sqrtf(lk_clamp(1 - (aims->shares[index] - place.x) / chance, 0, 1));
    const lk_ready_object *ready = &r->objects[aims->triangles[index].object];
    const lk_hit first = {0, root * (1 - place.y), root * place.y, aims->triangles[index].triangle};
    lk_vec3 corners_mm[3];
    const lk_vec3 area = placed_corners(corners_mm, ready->object, first.triangle, time);
    lk_lamp_ray light;
    lk_lamp_sample(&light, lamp, &(lk_lit_point){lk_blend_corners(corners_mm, first.u, first.v), area, time},
                   1, sampler, 2);
    lk_vec3 flux = lk_scale(light.radiance, share * fabsf(lk_dot(area, light.direction)) / chance /
                                                (light.density > 0 ? light.density : 1));
    if (lk_luminance(flux) <= 0) return (photon){0};
    lk_ray ray = {.direction = lk_scale(light.direction, -1), .time = time};
    lk_point point;
    lk_point_at(&point, ready, first, &ray, 0, LK_SHADING_HYBRID);
    if (lk_ray_world_blocks(r->rays, &(lk_ray){point.clear_mm, light.direction, light.distance_mm, time}))
        return (photon){0};
    for (int i = 0; i < MOST_DEFLECTIONS; i++) {
        lk_hit hit;
        flux = lk_times(flux, lk_point_deflect(&ray, &point, lk_sample1(sampler, 3 + i)));
        const int object = lk_ray_world_cast(&hit, r->rays, &ray);
        if (object < 0) break;
        lk_point_at(&point, &r->objects[object], hit, &ray, 1, LK_SHADING_HYBRID);
        if (!lk_material_is_smooth(&point.ready->object->material))
            return (photon){point.position_mm, point.smooth, flux};
    }
    return (photon){0};
}

static int64_t cell_of(const lk_photons *map, float at_mm) {
    return (int64_t)floorf(lk_clamp(at_mm / (2 * map->radius_mm), -1e15f, 1e15f));
}

// A cell's neighbours never share its bucket.
static uint32_t bucket_of(int64_t x, int64_t y, int64_t z) {
    const uint32_t hash = lk_sampler_hash(
        (uint32_t)(x >> 1) + lk_sampler_hash((uint32_t)(y >> 1) + lk_sampler_hash((uint32_t)(z >> 1))));
    return (hash << 3 | (uint32_t)((x & 1) | (y & 1) << 1 | (z & 1) << 2)) % BUCKETS;
}

static uint32_t bucket_at(const lk_photons *map, lk_vec3 p) {
    return bucket_of(cell_of(map, p.x), cell_of(map, p.y), cell_of(map, p.z));
}

static lk_status sort_photons(lk_photons *map, const photon *sent, lk_error *err) {
    for (int i = 0; i < PHOTONS; i++)
        if (lk_luminance(sent[i].flux) > 0) map->starts[bucket_at(map, sent[i].position_mm)]++;
    for (int i = 0; i < BUCKETS; i++) map->starts[i + 1] += map->starts[i];
    if (LK_ALLOCATE(map->sorted, map->starts[BUCKETS] + 1, err)) return LK_NO_MEMORY;
    for (int i = 0; i < PHOTONS; i++)
        if (lk_luminance(sent[i].flux) > 0)
            map->sorted[--map->starts[bucket_at(map, sent[i].position_mm)]] = sent[i];
    return LK_OK;
}

// Each lamp that is no probe gets a run of photons, by its chance.
static void send_all(photon *sent, const lk_renderer *r, const targets *aims, float total_chance,
                     const lk_job *job) {
    double share = 0;
    for (int i = 0, first = 0; i < r->lamp_count; i++) {
        if (r->lamps[i].sky) continue;
        const int end = lk_min_int((int)((share += r->lamps[i].chance / total_chance) * PHOTONS), PHOTONS);
#pragma omp parallel for schedule(dynamic, 1024) num_threads(lk_job_threads(job))
        for (int k = first; k < end; k++)
            sent[k] = send(r, aims, &r->lamps[i], 1 / (float)(end - first),
                           (lk_sampler){(uint32_t)i, (uint32_t)(k - first)});
        first = end;
    }
}

lk_status lk_photons_trace(lk_photons **out, const lk_renderer *renderer, const lk_job *job, lk_error *err) {
    *out = NULL;
    float total_chance = 0;
    for (int i = 0; i < renderer->lamp_count; i++)
        total_chance += renderer->lamps[i].sky ? 0 : renderer->lamps[i].chance;
    targets aims = {0};
    photon *sent = NULL;
    lk_status status;
    LK_TRY(list_targets(&aims, renderer, err));
    if (total_chance == 0 || !(aims.area_mm2 > 0)) goto done;
    LK_TRY(LK_ALLOCATE(sent, PHOTONS, err));
    LK_TRY(LK_ALLOCATE(*out, 1, err));
    (*out)->radius_mm = sqrtf(GATHERED * (float)aims.area_mm2 / (LK_PI * PHOTONS));
    send_all(sent, renderer, &aims, total_chance, job);
    LK_TRY(sort_photons(*out, sent, err));
done:
    free(sent), free(aims.triangles), free(aims.shares);
    if (status) lk_photons_free(*out), *out = NULL;
    return status;
}

void lk_photons_free(lk_photons *photons) {
    if (photons) free(photons->sorted);
    free(photons);
}

lk_vec3 lk_photons_gather(const lk_photons *photons, const lk_point *point, float sample) {
    const lk_vec3 at_mm = point->position_mm;
    const float radius_mm = photons->radius_mm, inverse = 1 / lk_square(radius_mm);
    const int64_t x = cell_of(photons, at_mm.x - radius_mm), y = cell_of(photons, at_mm.y - radius_mm),
                  z = cell_of(photons, at_mm.z - radius_mm);
    lk_vec3 sum = {0};
    for (int corner = 0; corner < 8; corner++) {
        const uint32_t bucket = bucket_of(x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2));
        const uint32_t first = photons->starts[bucket], end = photons->starts[bucket + 1],
                       stride = (end - first) / MOST_IN_BUCKET + 1;
        for (uint32_t i = first + (uint32_t)(sample * (float)stride); i < end; i += stride) {
            const photon *p = &photons->sorted[i];
            const lk_vec3 offset_mm = lk_sub(p->position_mm, at_mm);
            const float nearness = 1 - lk_dot(offset_mm, offset_mm) * inverse;
            if (nearness > 0 && lk_dot(p->normal, point->smooth) > 0.5f)
                sum = lk_add_scaled(sum, p->flux, nearness * (float)stride);
        }
    }
    return lk_scale(sum, 2 * inverse / LK_PI); // Epanechnikov's kernel has half the disc's area
}
