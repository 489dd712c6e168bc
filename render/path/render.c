// Samples a picture a tile at a time, doubling each pixel's samples for as long as its neighbourhood is
// noisy.
#include "render/path/render.h"

#include "render/path/geometry.h"
#include "render/path/path.h"
#include "render/path/photons.h"
#include "render/path/pixel_filter.h"

#include <omp.h>

enum { TILE = 16, NEIGHBOURHOOD = 2 };
enum { PLACE_DIMENSION, LENS_DIMENSION, TIME_DIMENSION };

// In the dark, noise shows as the root of the brightness does, since a display's curve is near to a root.
static float noise_scale(float brightness) {
    return lk_max(brightness, sqrtf(0.25f * (lk_max(brightness, 0) + 0.005f)));
}

lk_render_settings lk_render_defaults(void) {
    return (lk_render_settings){.shading = LK_SHADING_SKIN,
                                .filter = LK_PIXEL_GAUSSIAN,
                                .least_samples = 8,
                                .most_samples = 128,
                                .noise = 0.03f,
                                .time_samples = 1,
                                .bounces = 2,
                                .shadows = true,
                                .caustics = true};
}

void lk_render_passes_free(lk_render_passes *passes) {
    lk_image *const all[] = {&passes->color,  &passes->diffuse,    &passes->specular,
                             &passes->shadow, &passes->samples,    &passes->depth_mm,
                             &passes->normal, &passes->forward_px, &passes->backward_px};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) lk_image_free(all[i]);
}

typedef struct {
    const lk_renderer *renderer;
    const lk_eye *eye;
    const lk_render_settings *settings;
    const lk_render_passes *passes;
    const lk_job *job;
    lk_filter_table filter;
    bool blurs, moves;
} picture;

typedef struct {
    lk_path_light sum;
    float weight, variance; // the second is that of its mean, over its brightness squared
    float openness;         // for lk_walk, from the samples so far or from a neighbour
    int samples;
} pixel;

static lk_vec3 color_of(const lk_path_light *light) {
    return lk_add(lk_add(light->diffuse, light->specular), light->background);
}

// Negative lobes can leave few samples with hardly any weight.
static float inverse_weight(const pixel *p) { return 1 / lk_max(p->weight, 0.25f * (float)p->samples); }

static void add_light(pixel *p, const lk_path_light *light, float weight) {
    if (!isfinite(lk_luminance(color_of(light)) + light->offered)) return;
    lk_path_light *sum = &p->sum;
    sum->diffuse = lk_add_scaled(sum->diffuse, light->diffuse, weight),
    sum->specular = lk_add_scaled(sum->specular, light->specular, weight);
    sum->background = lk_add_scaled(sum->background, light->background, weight);
    sum->alpha += weight * light->alpha, sum->offered += weight * light->offered,
        sum->blocked += weight * light->blocked;
    p->weight += weight;
}

static uint32_t pixel_key(const picture *pic, int x, int y) {
    return lk_sampler_hash((uint32_t)(y * pic->eye->width + x) + lk_sampler_hash(pic->settings->seed + 1));
}

static void sample_pixel(pixel *p, lk_clearance *clearance, const picture *pic, int x, int y, int until) {
    const lk_render_settings *settings = pic->settings;
    const uint32_t key = pixel_key(pic, x, y);
    const int times = pic->moves ? lk_max_int(settings->time_samples, 1) : 1;
    for (; p->samples < until; p->samples++) {
        const lk_sampler sampler = {key, (uint32_t)p->samples};
        const lk_vec2 place = lk_sample2(sampler, PLACE_DIMENSION);
        const lk_vec2 lens = pic->blurs ? lk_disc_point(lk_sample2(sampler, LENS_DIMENSION)) : (lk_vec2){0};
        const float shift = pic->moves ? lk_sample1(sampler, TIME_DIMENSION) : 0.5f;
        float weight = 1 / (float)times;
        const float across = (float)x + lk_filter_offset(&weight, &pic->filter, place.x),
                    down = (float)y + lk_filter_offset(&weight, &pic->filter, place.y);
        for (int t = 0; t < times; t++) {
            const lk_walk walk = {pic->renderer,
                                  settings,
                                  lk_sampler_split(sampler, times, t),
                                  ((float)t + shift) / (float)times,
                                  p->openness,
                                  clearance};
            const lk_path_light light =
                lk_path_trace(&walk, lk_eye_shoot(pic->eye, (lk_vec2){across, down}, lens, walk.time),
                              1 / pic->eye->frustums[0].focal_px[0]);
            add_light(p, &light, weight);
        }
    }
    const float open = 1 - lk_clamp(p->sum.blocked / (p->sum.offered + FLT_MIN), 0, 1);
    p->openness = p->sum.offered > 0 ? open * lk_smoothstep(0.4f, 0.8f, open) : 0;
}

// Stratified samples are better than their spread suggests. How far the mean moves as they are doubled is a
// fair measure.
static void refine_pixel(pixel *p, lk_clearance *clearance, const picture *pic, int x, int y, int until) {
    if (!p->samples) sample_pixel(p, clearance, pic, x, y, (until + 1) / 2);
    const float before = lk_luminance(color_of(&p->sum)) * inverse_weight(p),
                alpha_before = p->sum.alpha * inverse_weight(p);
    sample_pixel(p, clearance, pic, x, y, until);
    const float after = lk_luminance(color_of(&p->sum)) * inverse_weight(p);
    p->variance = lk_square((after - before) / noise_scale(after)) +
                  lk_square(p->sum.alpha * inverse_weight(p) - alpha_before);
}

// One pixel's estimate is too rough to stop on, so it counts with its neighbours'.
static bool is_noisy(pixel tile[TILE][TILE], lk_rect rect, int x, int y, float noise) {
    float sum = 0, count = 0;
    for (int row = lk_max_int(y - NEIGHBOURHOOD, 0); row <= lk_min_int(y + NEIGHBOURHOOD, rect.height - 1);
         row++)
        for (int column = lk_max_int(x - NEIGHBOURHOOD, 0);
             column <= lk_min_int(x + NEIGHBOURHOOD, rect.width - 1); column++)
            sum += tile[row][column].variance, count++;
    return lk_max(sum / count, tile[y][x].variance / 9) >= noise * noise;
}

static lk_vec3 positive(lk_vec3 a, float scale) {
    return (lk_vec3){lk_max(a.x * scale, 0), lk_max(a.y * scale, 0), lk_max(a.z * scale, 0)};
}

static void store_pixel(const lk_render_passes *passes, size_t index, const pixel *p) {
    const float scale = inverse_weight(p), alpha = lk_clamp(p->sum.alpha * scale, 0, 1);
    const lk_vec3 diffuse = positive(p->sum.diffuse, scale), specular = positive(p->sum.specular, scale);
    lk_image_set3(&passes->color, index,
                  lk_add(lk_add(diffuse, specular), positive(p->sum.background, scale)));
    lk_image_plane(&passes->color, 3)[index] = alpha;
    lk_image_set3(&passes->diffuse, index, diffuse);
    lk_image_set3(&passes->specular, index, specular);
    passes->shadow.pixels[index] = alpha * lk_clamp(p->sum.blocked / (p->sum.offered + FLT_MIN), 0, 1);
    passes->samples.pixels[index] = (float)p->samples;
}

static bool is_cancelled(const lk_job *job) { return job->cancelled && atomic_load(job->cancelled); }

static void render_tile(const picture *pic, lk_rect rect) {
    const int most = lk_max_int(pic->settings->most_samples, 1),
              least = lk_clamp_int(pic->settings->least_samples, 1, most);
    pixel tile[TILE][TILE] = {0};
    lk_clearance clearance = {.chance = pixel_key(pic, rect.x, rect.y)};
    bool wanted[TILE][TILE];
    for (bool any = true; any && !is_cancelled(pic->job);) {
        any = false;
        for (int y = 0; y < rect.height; y++)
            for (int x = 0; x < rect.width; x++)
                any |= wanted[y][x] =
                    !tile[y][x].samples ||
                    (tile[y][x].samples < most && is_noisy(tile, rect, x, y, pic->settings->noise));
        for (int y = 0; y < rect.height; y++)
            for (int x = 0; x < rect.width; x++) {
                pixel *p = &tile[y][x];
                if (!p->samples && x + y) p->openness = x ? p[-1].openness : tile[y - 1][0].openness;
                if (wanted[y][x])
                    refine_pixel(p, &clearance, pic, rect.x + x, rect.y + y,
                                 lk_clamp_int(2 * p->samples, least, most));
            }
    }
    for (int y = 0; y < rect.height && !is_cancelled(pic->job); y++)
        for (int x = 0; x < rect.width; x++)
            store_pixel(pic->passes, lk_image_index(&pic->passes->color, rect.x + x, rect.y + y),
                        &tile[y][x]);
}

static bool anything_moves(const lk_renderer *r, const lk_eye *eye) {
    const lk_frustum *ends = eye->frustums;
    bool moves = eye->motion.count > 1;
    for (int axis = 0; axis < 2; axis++)
        moves |= ends[0].focal_px[axis] != ends[1].focal_px[axis] ||
                 ends[0].centre_px[axis] != ends[1].centre_px[axis];
    for (int i = 0; i < r->object_count; i++)
        moves |= r->objects[i].object->motion.count > 1 || r->objects[i].object->shape_count > 1;
    for (int i = 0; i < r->lamp_count; i++) moves |= r->lamps[i].lamp->motion.count > 1;
    return moves;
}

// The pixels outside which nothing can be seen. Only a plain, still picture without a background has any.
static lk_rect occupied(const picture *pic) {
    enum { FILTER_REACH_PX = 3 };
    const lk_eye *eye = pic->eye;
    const lk_rect whole = {0, 0, eye->width, eye->height};
    bool plain = !pic->moves && !pic->blurs && !pic->settings->background && eye->fisheye_rad <= 0;
    for (int i = 0; i < 5; i++) plain &= eye->distortion[i] == 0;
    lk_vec3 low_mm, high_mm;
    lk_ray_world_bounds(&low_mm, &high_mm, pic->renderer->rays);
    int left = whole.width, top = whole.height, right = 0, bottom = 0;
    for (int i = 0; i < 8; i++) {
        const lk_vec3 seen =
            lk_eye_project(eye,
                           (lk_vec3){i & 1 ? high_mm.x : low_mm.x, i & 2 ? high_mm.y : low_mm.y,
                                     i & 4 ? high_mm.z : low_mm.z},
                           0);
        if (!plain || !(seen.z > 1e-3f) || !isfinite(seen.x + seen.y)) return whole;
        const int x = (int)lk_clamp(seen.x, 0, (float)whole.width),
                  y = (int)lk_clamp(seen.y, 0, (float)whole.height);
        left = lk_min_int(left, x - FILTER_REACH_PX), right = lk_max_int(right, x + FILTER_REACH_PX + 1);
        top = lk_min_int(top, y - FILTER_REACH_PX), bottom = lk_max_int(bottom, y + FILTER_REACH_PX + 1);
    }
    return (lk_rect){left, top, right - left, bottom - top};
}

static lk_status render_tiles(const picture *pic, lk_error *err) {
    const lk_job *job = pic->job;
    const int width = pic->eye->width, height = pic->eye->height, across = (width + TILE - 1) / TILE,
              count = across * ((height + TILE - 1) / TILE);
    const lk_rect used = occupied(pic);
    int reported = 0; // by the job's own thread, in hundredths
#pragma omp parallel for schedule(dynamic) num_threads(lk_job_threads(job))
    for (int i = 0; i < count; i++) {
        const int x = i % across * TILE, y = i / across * TILE;
        if (x + TILE <= used.x || x >= used.x + used.width || y + TILE <= used.y || y >= used.y + used.height)
            continue;
        render_tile(pic, (lk_rect){x, y, lk_min_int(TILE, width - x), lk_min_int(TILE, height - y)});
        if (omp_get_thread_num() || !job->progress || 100LL * i / count <= reported) continue;
        reported = (int)(100LL * i / count);
        job->progress(job->context, "Rendering", reported / 100.0);
    }
    return lk_job_check(job, err);
}

lk_status lk_render(lk_render_passes *out, lk_renderer *renderer, const lk_eye *eye,
                    const lk_render_settings *settings, const lk_job *job, lk_error *err) {
    *out = (lk_render_passes){0};
    const picture pic = {renderer,
                         eye,
                         settings,
                         out,
                         job,
                         lk_filter_table_make(settings->filter),
                         .blurs = eye->aperture_mm > 0 || eye->field_blur[0].confusion_px > 0 ||
                                  eye->field_blur[1].confusion_px > 0,
                         .moves = anything_moves(renderer, eye)};
    lk_status status;
    LK_TRY(lk_job_step(job, "Rendering", 0, err));
    if (settings->shading == LK_SHADING_LAMBERT || settings->shading == LK_SHADING_CLAY)
        LK_TRY(lk_renderer_need_normals(renderer, err));
    if (settings->caustics && settings->bounces && !renderer->photons)
        LK_TRY(lk_photons_trace(&renderer->photons, renderer, job, err));
    LK_TRY(lk_image_create(&out->color, eye->width, eye->height, 4, err));
    LK_TRY(lk_image_create(&out->diffuse, eye->width, eye->height, 3, err));
    LK_TRY(lk_image_create(&out->specular, eye->width, eye->height, 3, err));
    LK_TRY(lk_image_create(&out->shadow, eye->width, eye->height, 1, err));
    LK_TRY(lk_image_create(&out->samples, eye->width, eye->height, 1, err));
    LK_TRY(render_tiles(&pic, err));
    if (settings->geometry) LK_TRY(lk_geometry_passes(out, renderer, eye, job, err));
done:
    if (status) lk_render_passes_free(out);
    return status;
}
