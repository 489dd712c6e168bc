#include "render/path/path.h"

#include "core/optics/lobe.h"
#include "render/path/photons.h"

enum { MOST_DEFLECTIONS = 24, SURE_BOUNCES = 2, BRANCH_DIMENSIONS = 1 << 16 };

#define BOUNCED_FOOTPRINT_MM 1.0f
#define FAINT 0.2f // as a share of the diffuse light

// A highlight that a diffuse bounce finds by chance is a speck of noise. Widened, it lights as much and is
// found often.
#define SCATTERED_ROUGHNESS 0.6f

const char *const lk_shading_names[] = {"skin",       "hybrid",       "lambert",     "clay",
                                        "albedo",     "specular",     "roughness",   "normal_specular",
                                        "normal_red", "normal_green", "normal_blue", NULL};

// How a ray left its last point, which says what it may add of the lamps that it meets.
typedef enum {
    FROM_EYE,     // nothing: the camera sees no lamps
    FROM_MIRROR,  // all of them, since none could be sampled
    FROM_LOBE,    // a share, which sampling the lamps makes up
    FROM_DIFFUSE, // nothing, as sampling them has found it all
} origin;

typedef struct {
    lk_ray ray;
    lk_vec3 carried;
    origin from;
    bool scattered; // by a diffuse surface on its way, so that light from a mirror is a caustic
    int bounces, dimension;
    float travelled_mm;
    // Of a ray from a lobe:
    float density;
    bool thoroughly;
} branch;

static lk_vec3 meet_lamps(const lk_walk *walk, const branch *b, const lk_point *last, float reach_mm) {
    const lk_renderer *r = walk->renderer;
    lk_vec3 sum = {0};
    if (b->from != FROM_MIRROR && b->from != FROM_LOBE) return sum;
    const lk_lit_point at = {b->ray.origin_mm, last->smooth, walk->time};
    for (const lk_ready_lamp *lamp = r->lamps; lamp < r->lamps + r->lamp_count; lamp++) {
        // Photons carry the caustics of all but probes.
        if (b->from == FROM_MIRROR && b->scattered && !(walk->settings->caustics && lamp->sky)) continue;
        if (lamp->sky && reach_mm < INFINITY) continue;
        const lk_lamp_ray ray =
            lk_lamp_toward(lamp, &at, b->ray.direction, b->from == FROM_MIRROR && !b->scattered);
        if (ray.distance_mm > reach_mm) continue;
        sum =
            lk_add_scaled(sum, ray.radiance,
                          b->from == FROM_MIRROR
                              ? 1
                              : lk_weigh_sample(b->density, ray.density * lk_direct_samples(walk, last, lamp,
                                                                                            b->thoroughly)));
    }
    return lk_times(sum, b->carried);
}

// Follows `b` through mirrors and glass to the next surface that scatters, which replaces `point`; false if
// there is none. Lamps that it meets are added to `light`.
static bool advance(lk_point *point, lk_vec3 *light, const lk_walk *walk, branch *b, float pixel_rad) {
    const lk_renderer *r = walk->renderer;
    for (int i = 0; i < MOST_DEFLECTIONS; i++) {
        lk_hit hit;
        const int object = lk_ray_world_cast(&hit, r->rays, &b->ray);
        const bool sees_through = b->from == FROM_LOBE && !walk->settings->shadows;
        *light =
            lk_add(*light, meet_lamps(walk, b, point, object < 0 || sees_through ? INFINITY : hit.distance));
        if (object < 0) return false;
        b->travelled_mm += hit.distance;
        lk_point_at(point, &r->objects[object], hit, &b->ray,
                    b->bounces ? BOUNCED_FOOTPRINT_MM : pixel_rad * b->travelled_mm, walk->settings->shading);
        if (!lk_material_is_smooth(&point->ready->object->material)) return true;
        b->carried =
            lk_times(b->carried, lk_point_deflect(&b->ray, point, lk_sample1(walk->sampler, b->dimension++)));
        b->from = FROM_MIRROR;
    }
    return false;
}

static void leave_diffusely(branch *b, const lk_walk *walk, const lk_point *point,
                            const lk_direct_light *light) {
    const lk_vec2 disc = lk_disc_point(lk_sample2(walk->sampler, b->dimension++));
    const lk_vec3 own = {disc.x, disc.y, sqrtf(lk_max(1 - disc.x * disc.x - disc.y * disc.y, 1e-6f))};
    b->ray = (lk_ray){light->entry_mm, lk_about_axis(light->entry_normal, own), INFINITY, walk->time};
    // A scan's albedo may be over 1, where its scale is not known, but no bounce gains light.
    b->carried = lk_times(b->carried, (lk_vec3){lk_min(point->albedo.x, 1), lk_min(point->albedo.y, 1),
                                                lk_min(point->albedo.z, 1)});
    b->from = FROM_DIFFUSE, b->scattered = true, b->bounces++;
}

// False if the ray would go into the surface.
static bool leave_by_lobe(branch *b, const lk_walk *walk, const lk_point *point, bool thoroughly) {
    const lk_vec2 sample = lk_sample2(walk->sampler, b->dimension++);
    const lk_vec3 direction =
        lk_lobe_sample(point->normal, point->to_eye, point->roughness, sample.x, lk_circle_point(sample.y));
    b->density = lk_lobe_density(point->normal, point->to_eye, direction, point->roughness);
    if (lk_dot(direction, point->normal) <= 0 || !(b->density > 0)) return false;
    b->ray = (lk_ray){point->clear_mm, direction, INFINITY, walk->time};
    b->carried = lk_times(b->carried, lk_scale(lk_point_gloss(point, direction), 1 / b->density));
    b->from = FROM_LOBE, b->thoroughly = thoroughly, b->bounces++;
    return true;
}

static bool is_metal(const lk_point *point) {
    return point->ready->object->material.kind == LK_MATERIAL_METAL;
}

static lk_direct_light light_point(const lk_walk *walk, branch *b, const lk_point *point,
                                   float footprint_mm) {
    lk_direct_light light = lk_direct(walk, point, !b->bounces, footprint_mm, b->dimension);
    b->dimension += LK_DIRECT_DIMENSIONS;
    if (walk->renderer->photons && walk->settings->caustics && b->bounces < walk->settings->bounces &&
        !is_metal(point)) {
        const lk_vec3 irradiance =
            lk_photons_gather(walk->renderer->photons, point, lk_sample1(walk->sampler, b->dimension++));
        light.diffuse = lk_add_scaled(light.diffuse, lk_times(irradiance, point->albedo), 1 / LK_PI);
    }
    return light;
}

// From the second point on, a path takes one way at each.
static lk_vec3 follow(const lk_walk *walk, branch *b, lk_point point) {
    lk_vec3 sum = {0};
    while (advance(&point, &sum, walk, b, 0) && b->bounces <= walk->settings->bounces) {
        point.roughness = lk_max(point.roughness, b->scattered ? SCATTERED_ROUGHNESS : 0);
        const lk_direct_light light = light_point(walk, b, &point, BOUNCED_FOOTPRINT_MM);
        sum = lk_add(sum, lk_times(lk_add(light.diffuse, light.specular), b->carried));
        // Dim paths are ended by chance, and those that go on make up for them.
        const float survival = b->bounces < SURE_BOUNCES
                                   ? 1
                                   : lk_min(lk_max(b->carried.x, lk_max(b->carried.y, b->carried.z)) * 2, 1);
        const float gloss = is_metal(&point) ? 1 : (float)(point.reflectance > 0) * 0.15f,
                    choice = lk_sample1(walk->sampler, b->dimension++);
        const bool by_lobe = choice < survival * gloss;
        if (choice >= survival || (!by_lobe && b->bounces == walk->settings->bounces)) break;
        b->carried = lk_scale(b->carried, 1 / (survival * (by_lobe ? gloss : 1 - gloss)));
        if (!by_lobe)
            leave_diffusely(b, walk, &point, &light);
        else if (!leave_by_lobe(b, walk, &point, false))
            break;
    }
    return sum;
}

// What comes back along a ray from the first point, to which the lamps have given `lit`.
static lk_vec3 follow_first(const lk_walk *walk, branch b, const lk_point *point, float lit) {
    const lk_vec3 clear = meet_lamps(walk, &b, point, INFINITY);
    const bool faint = b.from == FROM_LOBE && !is_metal(point) && lk_luminance(clear) < FAINT * lit &&
                       lk_luminance(b.carried) < FAINT * lk_luminance(point->albedo);
    const lk_trial trial = lk_clearance_try(walk->clearance, b.ray.direction, faint);
    if (trial.weight == 0) return clear;
    b.travelled_mm = 0; // after a bounce, footprints do not depend on it
    const lk_vec3 found = follow(walk, &b, *point);
    const bool hit = b.travelled_mm > 0;
    lk_clearance_note(trial, hit);
    return hit ? lk_lerp(clear, found, trial.weight) : found;
}

static lk_vec3 show_map(const lk_point *point, lk_shading shading) {
    const lk_vec3 grey = {1, 1, 1};
    if (shading == LK_SHADING_ALBEDO) return point->albedo;
    if (shading == LK_SHADING_SPECULAR) return lk_scale(grey, point->reflectance * LK_SPECULAR_GAIN);
    if (shading == LK_SHADING_ROUGHNESS) return lk_scale(grey, point->roughness);
    return lk_scale(lk_add(shading == LK_SHADING_NORMAL_SPECULAR
                               ? point->normal
                               : point->diffuse[shading - LK_SHADING_NORMAL_RED],
                           grey),
                    0.5f);
}

static lk_vec3 see_background(const lk_walk *walk, lk_vec3 direction) {
    lk_vec3 sum = {0};
    for (const lk_ready_lamp *lamp = walk->renderer->lamps;
         lamp < walk->renderer->lamps + walk->renderer->lamp_count; lamp++)
        if (lamp->sky)
            sum = lk_add(sum,
                         lk_lamp_toward(lamp, &(lk_lit_point){.time = walk->time}, direction, true).radiance);
    return sum;
}

// With no bounce and no lamp that a ray could meet, a ray from the lobe would find nothing.
static bool lobe_finds_light(const lk_walk *walk) {
    bool finds = walk->settings->bounces > 0;
    for (int i = 0; !finds && i < walk->renderer->lamp_count; i++)
        finds = lk_lamp_has_size(walk->renderer->lamps[i].lamp);
    return finds;
}

// The first point that scatters takes both ways.
static void shade_first(lk_path_light *out, const lk_walk *walk, branch b, const lk_point *point,
                        float footprint_mm) {
    const lk_direct_light light = light_point(walk, &b, point, footprint_mm);
    lk_vec3 diffuse = lk_times(light.diffuse, b.carried), specular = lk_times(light.specular, b.carried);
    const float lit = lk_luminance(diffuse);
    branch glossy = b;
    glossy.dimension += BRANCH_DIMENSIONS;
    if ((is_metal(point) || point->reflectance > 0) && lobe_finds_light(walk) &&
        leave_by_lobe(&glossy, walk, point, true))
        specular = lk_add(specular, follow_first(walk, glossy, point, lit));
    const bool direct = b.from == FROM_EYE;
    if (walk->settings->bounces && !is_metal(point)) {
        leave_diffusely(&b, walk, point, &light);
        diffuse = lk_add(diffuse, follow_first(walk, b, point, lit));
    }
    out->specular = lk_add(out->specular, direct ? specular : lk_add(specular, diffuse));
    if (direct) out->diffuse = diffuse, out->offered = light.offered, out->blocked = light.blocked;
}

lk_path_light lk_path_trace(const lk_walk *walk, lk_eye_ray ray, float pixel_rad) {
    lk_path_light out = {0};
    if (lk_dot(ray.direction, ray.direction) == 0) return out;
    branch b = {.ray = {ray.origin_mm, ray.direction, INFINITY, walk->time},
                .carried = {1, 1, 1},
                .dimension = LK_PATH_FIRST_DIMENSION};
    lk_point point;
    const bool found = advance(&point, &out.specular, walk, &b, pixel_rad),
               covered = found || b.from != FROM_EYE;
    const lk_shading shading = walk->settings->shading;
    out.alpha = covered || walk->settings->background;
    if (!covered && walk->settings->background) out.background = see_background(walk, ray.backdrop);
    if (found && b.from == FROM_EYE && point.coverage < 1) {
        out.alpha = lk_max(point.coverage, 0), b.carried = lk_scale(b.carried, out.alpha);
        if (out.alpha == 0) return out;
    }
    if (found && shading >= LK_SHADING_ALBEDO && point.ready->object->material.kind == LK_MATERIAL_SKIN)
        out.diffuse = lk_times(show_map(&point, shading), b.carried);
    else if (found)
        shade_first(&out, walk, b, &point, pixel_rad * b.travelled_mm);
    return out;
}
