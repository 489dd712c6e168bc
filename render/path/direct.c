#include "render/path/direct.h"

#include "core/optics/lobe.h"

#include <assert.h>

// Up to EACH_LAMP lamps are all sampled; of more, PICKS are picked.
enum { ENTRIES = 4, EACH_LAMP = 8, PICKS = 8, LANES = 4, MOST_SAMPLES = EACH_LAMP * ENTRIES };
static_assert((int)ENTRIES <= LK_LAMP_BATCH, "a lamp is sampled for all the entries at once");

// A place where light goes in, and its share of what comes out at the point.
typedef struct {
    lk_vec3 position_mm, clear_mm, smooth, diffuse[3];
    lk_vec3 share;
    float gloss_share;
} entry;

static entry entry_at(const lk_point *point, float share) {
    return (entry){point->position_mm,    point->clear_mm,
                   point->smooth,         {point->diffuse[0], point->diffuse[1], point->diffuse[2]},
                   {share, share, share}, share};
}

static bool spreads(const lk_walk *walk, const lk_point *point, bool thoroughly) {
    return thoroughly && point->ready->spread && !point->opaque && walk->settings->shading == LK_SHADING_SKIN;
}

// The surface that lies `offset_mm` to one side, found from above. Where there is none, the point itself
// serves.
static entry enter_beside(const lk_walk *walk, const lk_point *point, lk_vec2 offset_mm, float radius_mm,
                          float footprint_mm) {
    const lk_ready_object *ready = point->ready;
    const float height_mm = radius_mm + 2 * lk_length(lk_sub(point->clear_mm, point->position_mm));
    const lk_ray ray = {lk_add(point->position_mm,
                               lk_about_axis(point->smooth, (lk_vec3){offset_mm.x, offset_mm.y, height_mm})),
                        lk_scale(point->smooth, -1), 2 * height_mm, walk->time};
    lk_ray own = ray;
    if (!ready->unmoved) {
        const lk_placement placement = lk_movement_at(&ready->object->motion, walk->time);
        own.origin_mm = lk_unplace_point(&placement, ray.origin_mm);
        own.direction =
            lk_over(lk_rotate(lk_rotation_inverse(placement.rotation), ray.direction), placement.scale);
    }
    lk_hit hit;
    if (!lk_ray_world_cast_at(&hit, walk->renderer->rays, (int)(ready - walk->renderer->objects), &own))
        return entry_at(point, 0);
    lk_point found;
    lk_point_at(&found, ready, hit, &ray, footprint_mm, LK_SHADING_NORMAL_SPECULAR);
    for (int k = 0; k < 3; k++) found.diffuse[k] = found.normal;
    return entry_at(found.behind == point->behind ? &found : point, 0);
}

// One from each quarter of the profile. The shares add up to 1 in each colour, so that evenly lit skin has no
// noise of colour and loses no light.
static void enter_around(entry entries[ENTRIES], const lk_walk *walk, const lk_point *point,
                         float footprint_mm, int dimension) {
    const lk_vec2 sample = lk_sample2(walk->sampler, dimension);
    lk_vec3 total = {FLT_MIN, FLT_MIN, FLT_MIN};
    for (int k = 0; k < ENTRIES; k++) {
        lk_vec3 weight;
        const float radius_mm = lk_spread_radius_mm(&weight, point->ready->spread,
                                                    ((float)k + (k % 2 ? 1 - sample.x : sample.x)) / ENTRIES);
        const float turns = sample.y + 0.382f * (float)k;
        const lk_vec2 rim = lk_circle_point(turns - floorf(turns));
        // Well within the pixel, its own samples spread the light as far.
        entries[k] = radius_mm < 0.4f * footprint_mm
                         ? entry_at(point, 0)
                         : enter_beside(walk, point, (lk_vec2){rim.x * radius_mm, rim.y * radius_mm},
                                        radius_mm, footprint_mm);
        entries[k].share = weight, total = lk_add(total, weight);
    }
    // The specular lobe shares these shadow rays, weighted toward the nearest.
    for (int k = 0; k < ENTRIES; k++)
        entries[k].share = lk_over(entries[k].share, total),
        entries[k].gloss_share = (const float[]){0.4f, 0.35f, 0.25f, 0}[k];
}

LK_INLINE lk_vec3 tint_lobe(const lk_point *point, lk_vec3 to_light, float lobe) {
    if (point->ready->object->material.kind != LK_MATERIAL_METAL)
        return lk_scale((lk_vec3){1, 1, 1}, lobe * point->reflectance);
    const float cosine = sqrtf(lk_max(0.5f + 0.5f * lk_dot(point->to_eye, to_light), 1e-4f));
    const lk_vec3 tint = {lk_fresnel(point->albedo.x, cosine), lk_fresnel(point->albedo.y, cosine),
                          lk_fresnel(point->albedo.z, cosine)};
    return lk_scale(tint, lobe * LK_SKIN_REFLECTANCE /
                              lk_fresnel(LK_SKIN_REFLECTANCE, cosine)); // in place of skin's gain
}

lk_vec3 lk_point_gloss(const lk_point *point, lk_vec3 to_light) {
    return tint_lobe(point, to_light,
                     lk_specular_lobe(point->normal, point->to_eye, to_light, point->roughness));
}

// A weak lamp makes little noise, and gets fewer.
static int samples_of(const lk_ready_lamp *ready, bool spreading) {
    int most = lk_lamp_has_size(ready->lamp) ? 2 : 1;
    if (spreading || ready->sky) most = ENTRIES;
    if (ready->chance > 0.35f) return most;
    return ready->chance > 0.2f ? (most + 1) / 2 : 1;
}

float lk_direct_samples(const lk_walk *walk, const lk_point *point, const lk_ready_lamp *lamp,
                        bool thoroughly) {
    if (!thoroughly) return lamp->chance;
    return walk->renderer->lamp_count > EACH_LAMP ? PICKS * lamp->chance
                                                  : (float)samples_of(lamp, spreads(walk, point, thoroughly));
}

// The lamps are all sampled, then the lobe is weighed for all, and then their rays are cast. A sample that
// went through these steps alone would mostly wait for its own divisions.
typedef struct {
    const lk_walk *walk;
    const lk_point *point;
    bool thoroughly;
    const entry *entries; // all of them, if light spreads
    lk_direct_light sum;
    int count;
    const entry *ins[MOST_SAMPLES];
    lk_lamp_ray
        rays[MOST_SAMPLES];    // with the irradiance that each stands for, and the density of all its lamp's
    float gloss[MOST_SAMPLES]; // its share of the lobe, and then times the lobe
    bool soft[MOST_SAMPLES]; // its shadow has no sharp edge, at which a ray that stood for others would show
} lighting;

LK_INLINE lk_vec3 cosines_of(const entry *in, lk_vec3 direction) {
    const lk_vec3 cosines = {lk_max(lk_dot(in->diffuse[0], direction), 0),
                             lk_max(lk_dot(in->diffuse[1], direction), 0),
                             lk_max(lk_dot(in->diffuse[2], direction), 0)};
    return lk_times(cosines, in->share);
}

// A sample counts for its own entry's share, which is noise where nothing is in the way. As far as nothing
// is, it is counted for all the entries instead.
static void even_out(lighting *l, lk_vec3 irradiance, lk_vec3 direction, lk_vec3 own) {
    lk_vec3 mean = {0};
    for (int k = 0; k < ENTRIES; k++)
        mean = lk_add_scaled(mean, l->entries[k].share,
                             lk_max(lk_dot(l->entries[k].diffuse[0], direction), 0) / ENTRIES);
    l->sum.diffuse =
        lk_add_scaled(l->sum.diffuse, lk_sub(lk_times(irradiance, mean), own), l->walk->openness);
}

// One sample for each of the next `count` of `ins`.
static void sample_lamp(lighting *l, const lk_ready_lamp *lamp, int count, float weight, lk_sampler sampler,
                        int dimension) {
    lk_lit_point at[ENTRIES];
    lk_lamp_ray *rays = l->rays + l->count;
    for (int k = 0; k < count; k++)
        at[k] = (lk_lit_point){l->ins[l->count + k]->position_mm, l->point->smooth, l->walk->time};
    lk_lamp_sample(rays, lamp, at, count, sampler, dimension);
    const float samples = lk_direct_samples(l->walk, l->point, lamp, l->thoroughly);
    for (lk_lamp_ray *ray = rays; ray < rays + count; ray++) {
        ray->radiance = lk_scale(ray->radiance, ray->density > 0 ? weight / ray->density : weight);
        ray->density *= samples;
    }
    for (int k = 0; k < count; k++)
        l->soft[l->count++] = l->thoroughly && lamp->lamp->kind > LK_LAMP_DIRECTIONAL;
}

static void weigh_lobe(lighting *l) {
    const lk_vec3 normal = l->point->normal, to_eye = l->point->to_eye;
    const float roughness = l->point->roughness;
    for (int i = l->count; i % LANES; i++) l->rays[i] = l->rays[0], l->gloss[i] = 0;
    for (int first = 0; first < l->count; first += LANES) {
        float x[LANES], y[LANES], z[LANES], density[LANES], *gloss = l->gloss + first;
        for (int i = 0; i < LANES; i++) {
            const lk_lamp_ray *ray = &l->rays[first + i];
            x[i] = ray->direction.x, y[i] = ray->direction.y, z[i] = ray->direction.z,
            density[i] = ray->density;
        }
#pragma GCC unroll 1
        for (int i = 0; i < LANES; i++) {
            const lk_vec3 to_light = {x[i], y[i], z[i]};
            const float trust =
                lk_weigh_sample(density[i], lk_lobe_density(normal, to_eye, to_light, roughness));
            const float lobe =
                lk_specular_lobe(normal, to_eye, to_light, roughness) * (density[i] > 0 ? trust : 1);
            gloss[i] = lk_dot(normal, to_light) > 0 ? gloss[i] * lobe : 0;
        }
    }
}

// 0 or 1; or more, for a ray that stands for others that are not cast.
static float blocked_share(const lighting *l, int sample) {
    const lk_walk *walk = l->walk;
    const lk_ray ray = {l->ins[sample]->clear_mm, l->rays[sample].direction, l->rays[sample].distance_mm,
                        walk->time};
    if (!walk->settings->shadows) return 0;
    if (!l->soft[sample]) return lk_ray_world_blocks(walk->renderer->rays, &ray);
    const lk_trial trial = lk_clearance_try(walk->clearance, ray.direction, false);
    if (trial.weight == 0) return 0;
    const bool hit = lk_ray_world_blocks(walk->renderer->rays, &ray);
    lk_clearance_note(trial, hit);
    return hit ? trial.weight : 0;
}

static void add_sample(lighting *l, int sample, float lobe) {
    const lk_lamp_ray *ray = &l->rays[sample];
    const entry *in = l->ins[sample];
    const lk_vec3 diffuse = lk_times(ray->radiance, cosines_of(in, ray->direction)),
                  specular = lk_times(tint_lobe(l->point, ray->direction, lobe), ray->radiance);
    if (l->entries) even_out(l, ray->radiance, ray->direction, diffuse);
    const float offered = lk_luminance(diffuse);
    if (offered + lk_luminance(specular) <= 0) return;
    const float blocked = blocked_share(l, sample);
    l->sum.offered += offered, l->sum.blocked += blocked * offered;
    l->sum.diffuse = lk_add_scaled(l->sum.diffuse, diffuse, 1 - blocked);
    l->sum.specular = lk_add_scaled(l->sum.specular, specular, 1 - blocked);
}

static void sample_each_lamp(lighting *l, const entry *entries, int entry_count, int turn, int dimension) {
    const lk_renderer *r = l->walk->renderer;
    for (int i = 0; i < r->lamp_count; i++) {
        const int count = samples_of(&r->lamps[i], entry_count > 1);
        for (int k = 0; k < count; k++) {
            // With fewer samples than entries, they take turns, and the specular lobe cannot favour any.
            const entry *in = l->ins[l->count + k] =
                &entries[entry_count > 1 ? (turn + i + k * (ENTRIES / count)) % ENTRIES : 0];
            l->gloss[l->count + k] = (count < entry_count ? 1.0f / ENTRIES : in->gloss_share);
        }
        sample_lamp(l, &r->lamps[i], count, (float)entry_count / (float)count, l->walk->sampler,
                    dimension + i);
    }
}

static void pick_lamps(lighting *l, const entry *entries, int entry_count, int dimension) {
    const lk_renderer *r = l->walk->renderer;
    for (int k = 0, count = l->thoroughly ? PICKS : 1; k < count; k++) {
        const lk_sampler sampler = lk_sampler_split(l->walk->sampler, count, k);
        const lk_ready_lamp *lamp =
            &r->lamps[r->lamp_count > 1
                          ? lk_search_rising(r->lamp_shares, r->lamp_count, lk_sample1(sampler, dimension))
                          : 0];
        l->ins[k] = &entries[k % entry_count], l->gloss[k] = l->ins[k]->gloss_share;
        sample_lamp(l, lamp, 1, (float)entry_count / ((float)count * lamp->chance), sampler, dimension + 1);
    }
}

lk_direct_light lk_direct(const lk_walk *walk, const lk_point *point, bool thoroughly, float footprint_mm,
                          int dimension) {
    const lk_renderer *r = walk->renderer;
    const bool metal = point->ready->object->material.kind == LK_MATERIAL_METAL,
               spreading = spreads(walk, point, thoroughly);
    lighting l; // whose lists are too long to clear
    l.walk = walk, l.point = point, l.thoroughly = thoroughly, l.sum = (lk_direct_light){0}, l.count = 0;

    entry entries[ENTRIES];
    const int entry_count = spreading ? ENTRIES : 1;
    if (spreading)
        enter_around(entries, walk, point, footprint_mm, dimension);
    else
        entries[0] = entry_at(point, 1);
    l.entries = spreading ? entries : NULL;
    const int turn = spreading ? (int)(ENTRIES * lk_sample1(walk->sampler, dimension + 1 + EACH_LAMP)) : 0;
    const entry *bounced = &entries[turn];
    l.sum.entry_mm = bounced->clear_mm, l.sum.entry_normal = bounced->smooth;
    if (!r->lamp_count) return l.sum;
    if (thoroughly && r->lamp_count <= EACH_LAMP)
        sample_each_lamp(&l, entries, entry_count, turn, dimension + 1);
    else
        pick_lamps(&l, entries, entry_count, dimension + 1);
    const bool glossy = metal || point->reflectance > 0;
    if (glossy) weigh_lobe(&l);
    for (int i = 0; i < l.count; i++) add_sample(&l, i, glossy ? l.gloss[i] : 0);
    l.sum.diffuse = lk_times(l.sum.diffuse, lk_scale(point->albedo, metal ? 0 : 1 / LK_PI));
    return l.sum;
}
