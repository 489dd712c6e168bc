#include "reconstruct/maps/pixels.h"

#include "core/image/filter.h"
#include "core/memory.h"
#include "core/optics/lobe.h"
#include "reconstruct/maps/tilt.h"

#include <omp.h>
#include <string.h>

enum { WIDTH = LK_TILE_WIDTH };

typedef struct {
    float x[WIDTH], y[WIDTH], z[WIDTH];
} vectors;

LK_INLINE lk_vec3 get(const vectors *v, int i) { return (lk_vec3){v->x[i], v->y[i], v->z[i]}; }
LK_INLINE void set(vectors *v, int i, lk_vec3 value) {
    v->x[i] = value.x, v->y[i] = value.y, v->z[i] = value.z;
}

// An lk_tilt_fit for each pixel.
typedef struct {
    vectors top, rest, pull;
} fits;

LK_INLINE lk_tilt_fit get_fit(const fits *f, int i) {
    return (lk_tilt_fit){f->top.x[i],  f->top.y[i],  f->top.z[i],     f->rest.x[i],
                         f->rest.y[i], f->rest.z[i], get(&f->pull, i)};
}

// One row of a tile, on its way through.
typedef struct {
    int x, y, count;
    vectors normal, mirror, response;
    float value[LK_LOBE_COUNT][WIDTH], weight[2][WIDTH]; // of the condition in hand: diffuse, specular
    struct {
        fits fit[LK_LOBE_COUNT];
        vectors flat;
        float usable[2][WIDTH]; // the count of unclipped conditions: diffuse, specular
    } sums;
    vectors g[LK_LOBE_COUNT], result;
    float measured[WIDTH], tilt_trust[WIDTH], strength_trust[WIDTH];
} strip;

LK_KERNEL static void normalize(vectors *v, int count) {
    for (int i = 0; i < count; i++) set(v, i, lk_unit(get(v, i)));
}

static void expand(vectors *out, const strip *s, const lk_pixel_inputs *in, int first) {
    float *const rows[3] = {out->x, out->y, out->z};
    for (int k = 0; k < 3; k++)
        lk_image_expand_row(rows[k], &in->transport->channels, first + k, in->sites->bin, s->x, s->y,
                            s->count);
}

LK_INLINE lk_vec3 tile_pixel(const lk_tile *tile, int row, int i) {
    return (lk_vec3){tile->rgb[0][row][i], tile->rgb[1][row][i], tile->rgb[2][row][i]};
}

// `parallel` may be NULL; the strip's response is then the specular one, for predicting what to take out.
LK_KERNEL static void separate(strip *restrict s, const lk_pixel_inputs *in, int condition,
                               const lk_tile *restrict frame, const lk_tile *restrict parallel, int row) {
    const lk_separation separation = *in->separation;
    const lk_polarization polarization = in->conditions->frames[condition]->polarization;
    const float weight = in->conditions->weight[condition],
                flat_share = in->conditions->flat_share[condition];
    const int count = s->count;
    if (parallel) {
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const lk_split split =
                lk_separate(&separation, tile_pixel(frame, row, i), tile_pixel(parallel, row, i));
            const float usable = (1 - frame->clipped[row][i]) * (1 - parallel->clipped[row][i]);
            set(&s->result, i, split.diffuse);
            s->value[LK_LOBE_SPECULAR][i] = split.specular;
            s->weight[1][i] = weight * usable, s->sums.usable[1][i] += usable;
        }
    } else {
        const float share = LK_SKIN_REFLECTANCE * lk_specular_share(&separation, polarization);
#pragma omp simd
        for (int i = 0; i < count; i++)
            set(&s->result, i,
                lk_remove_specular(&separation, tile_pixel(frame, row, i),
                                   share * lk_dot(get(&s->response, i), get(&s->mirror, i))));
    }
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const float usable = 1 - frame->clipped[row][i];
        s->value[0][i] = s->result.x[i], s->value[1][i] = s->result.y[i], s->value[2][i] = s->result.z[i];
        s->weight[0][i] = weight * usable, s->sums.usable[0][i] += usable;
        set(&s->sums.flat, i, lk_add_scaled(get(&s->sums.flat, i), get(&s->result, i), flat_share));
    }
}

LK_KERNEL static void add_to_fits(fits *restrict f, const vectors *restrict response,
                                  const float *restrict value, const float *restrict weight, int count) {
    for (int i = 0; i < count; i++) {
        const lk_tilt_fit sum = lk_tilt_fit_add(get_fit(f, i), get(response, i), value[i], weight[i]);
        set(&f->top, i, (lk_vec3){sum.xx, sum.xy, sum.xz});
        set(&f->rest, i, (lk_vec3){sum.yy, sum.yz, sum.zz});
        set(&f->pull, i, sum.pull);
    }
}

LK_KERNEL static void solve_fits(vectors *restrict g, const fits *restrict f,
                                 const vectors *restrict direction, float ridge, int count) {
    for (int i = 0; i < count; i++) set(g, i, lk_tilt_fit_solve(get_fit(f, i), get(direction, i), ridge));
}

static void fit_strip(strip *s, const lk_pixel_inputs *in, const lk_tile *tiles, int row) {
    memset(&s->sums, 0, sizeof s->sums);
    expand(&s->normal, s, in, LK_TRANSPORT_NORMAL);
    expand(&s->mirror, s, in, LK_TRANSPORT_MIRROR);
    normalize(&s->normal, s->count);
    normalize(&s->mirror, s->count);
    for (int f = 0; f < in->conditions->count; f++) {
        const int pair = in->conditions->parallel[f];
        expand(&s->response, s, in, lk_transport_response(f, LK_LOBE_SPECULAR));
        separate(s, in, f, &tiles[f], pair < 0 ? NULL : &tiles[pair], row);
        if (pair >= 0)
            add_to_fits(&s->sums.fit[LK_LOBE_SPECULAR], &s->response, s->value[LK_LOBE_SPECULAR],
                        s->weight[1], s->count);
        for (int color = 0; color < 3; color++) {
            expand(&s->response, s, in, lk_transport_response(f, color));
            add_to_fits(&s->sums.fit[color], &s->response, s->value[color], s->weight[0], s->count);
        }
    }
    for (int lobe = 0; lobe < LK_LOBE_COUNT; lobe++)
        solve_fits(&s->g[lobe], &s->sums.fit[lobe], lobe == LK_LOBE_SPECULAR ? &s->mirror : &s->normal,
                   LK_LEAST_RIDGE, s->count);
}

static float *place(const lk_image *image, int channel, const strip *s) {
    return lk_image_row(image, channel, s->y) + s->x;
}

// Three unknowns need three frames. The subject's outline is found pixel by pixel; within it, dark
// pixels count too.
LK_KERNEL static void find_measured(strip *restrict s, const lk_pixel_inputs *in) {
    const float background = in->sites->background, needed = in->conditions->gives_normals ? 2.5f : 0.5f;
    const float needed_pairs = in->conditions->gives_specular_normals ? 2.5f : 0.5f;
    const int count = s->count;
    lk_image_expand_row(s->measured, &in->sites->known, 0, in->sites->bin, s->x, s->y, count);
    lk_image_expand_row(s->tilt_trust, &in->transport->channels, LK_TRANSPORT_TILT_TRUST, in->sites->bin,
                        s->x, s->y, count);
    lk_image_expand_row(s->strength_trust, &in->transport->channels, LK_TRANSPORT_STRENGTH_TRUST,
                        in->sites->bin, s->x, s->y, count);
    for (int i = 0; i < count; i++) {
        const float level = s->sums.flat.x[i] + s->sums.flat.y[i] + s->sums.flat.z[i];
        s->measured[i] =
            ((level > background) | (s->measured[i] > 0.5f)) & (s->sums.usable[0][i] > needed) ? 1 : 0;
        const float paired = s->sums.usable[1][i] > needed_pairs ? s->measured[i] : 0;
        s->tilt_trust[i] *= paired, s->strength_trust[i] *= paired;
    }
}

LK_KERNEL static void write_color(const lk_image *image, const vectors *restrict camera_rgb,
                                  const float *restrict mask, const strip *s, const lk_frames *frames) {
    const int count = s->count;
    for (int c = 0; c < 3; c++) {
        const float *m = frames->srgb_from_camera[c];
        const lk_vec3 mix = {m[0], m[1], m[2]};
        float *restrict out = place(image, c, s);
        for (int i = 0; i < count; i++) out[i] = mask[i] * lk_max(lk_dot(mix, get(camera_rgb, i)), 0);
    }
}

LK_KERNEL static void write_diffuse(const lk_maps *maps, strip *restrict s, const lk_frames *frames) {
    const int count = s->count;
    for (int i = 0; i < count; i++) {
        const lk_vec3 normal = get(&s->normal, i);
        set(&s->result, i,
            (lk_vec3){lk_dot(get(&s->g[0], i), normal), lk_dot(get(&s->g[1], i), normal),
                      lk_dot(get(&s->g[2], i), normal)});
    }
    write_color(&maps->albedo, &s->result, s->measured, s, frames);
    write_color(&maps->flat, &s->sums.flat, s->measured, s, frames);
    for (int c = 0; c < 3 && maps->diffuse_normal[c].pixels; c++) {
        float *x = place(&maps->diffuse_normal[c], 0, s), *y = place(&maps->diffuse_normal[c], 1, s),
              *z = place(&maps->diffuse_normal[c], 2, s);
#pragma omp simd
        for (int i = 0; i < count; i++) {
            const lk_vec3 normal =
                lk_scale(lk_tilt_direction(get(&s->g[c], i), get(&s->normal, i)), s->measured[i]);
            x[i] = normal.x, y[i] = normal.y, z[i] = normal.z;
        }
    }
}

LK_KERNEL static void write_tilts(const lk_image *tilts, const strip *restrict s, const lk_frames *frames) {
    const lk_lens lens = lk_camera_lens(&frames->camera->camera);
    float *specular_x = place(tilts, 0, s), *specular_y = place(tilts, 1, s), *diffuse_x = place(tilts, 2, s),
          *diffuse_y = place(tilts, 3, s);
    const int count = s->count;
    // Red light travels furthest under the skin, so it says least about the surface.
    const float red_share = 0.2f;
    for (int i = 0; i < count; i++) {
        const lk_vec3 g =
            lk_add_scaled(lk_add(get(&s->g[1], i), get(&s->g[2], i)), get(&s->g[0], i), red_share);
        const lk_vec2 diffuse = lk_tilt_from_normal(&lens, lk_tilt_direction(g, get(&s->normal, i)));
        const lk_vec3 to_eye = lk_unit(lk_scale(lk_lens_ray(&lens, (float)(s->x + i), (float)s->y), -1));
        const lk_vec3 mirrored = lk_tilt_direction(get(&s->g[LK_LOBE_SPECULAR], i), get(&s->mirror, i));
        const lk_vec2 specular = lk_tilt_from_normal(&lens, lk_unit(lk_add(mirrored, to_eye)));
        diffuse_x[i] = s->measured[i] * diffuse.x, diffuse_y[i] = s->measured[i] * diffuse.y;
        specular_x[i] = s->measured[i] * lk_mix(diffuse.x, specular.x, s->tilt_trust[i]);
        specular_y[i] = s->measured[i] * lk_mix(diffuse.y, specular.y, s->tilt_trust[i]);
    }
}

LK_KERNEL static void write_specular(const lk_image *specular, const strip *restrict s) {
    // Noise would pass for a tilt, and move the strength with it, unless the tilt were held back.
    const float ridge = 0.01f;
    float *restrict out = place(specular, 0, s), *restrict trust = place(specular, 1, s);
    for (int i = 0; i < s->count; i++)
        out[i] =
            lk_dot(lk_tilt_fit_solve(get_fit(&s->sums.fit[LK_LOBE_SPECULAR], i), get(&s->mirror, i), ridge),
                   get(&s->mirror, i)),
        trust[i] = s->strength_trust[i];
}

static bool shows_subject(const lk_sites *sites, lk_rect rect) {
    const lk_image *subject = &sites->subject;
    for (int y = lk_max_int(rect.y / sites->bin - 1, 0);
         y <= lk_min_int((rect.y + rect.height) / sites->bin + 1, subject->height - 1); y++)
        for (int x = lk_max_int(rect.x / sites->bin - 1, 0);
             x <= lk_min_int((rect.x + rect.width) / sites->bin + 1, subject->width - 1); x++)
            if (lk_image_row(subject, 0, y)[x] > 0) return true;
    return false;
}

lk_status lk_pixels_solve(const lk_maps *maps, const lk_image *tilts, const lk_image *measured,
                          const lk_pixel_inputs *inputs, const lk_job *job, lk_error *err) {
    const int threads = lk_job_threads(job), frames = inputs->conditions->frame_count;
    lk_tile *all_tiles = NULL;
    strip *strips = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(all_tiles, threads * frames, err));
    LK_TRY(LK_ALLOCATE(strips, threads, err));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int top = 0; top < tilts->height; top += LK_TILE_HEIGHT)
        for (int left = 0; left < tilts->width; left += WIDTH) {
            const lk_rect rect = {left, top, lk_min_int(WIDTH, tilts->width - left),
                                  lk_min_int(LK_TILE_HEIGHT, tilts->height - top)};
            if (!shows_subject(inputs->sites, rect)) continue;
            lk_tile *tiles = all_tiles + (ptrdiff_t)omp_get_thread_num() * frames;
            strip *s = &strips[omp_get_thread_num()];
            for (int f = 0; f < frames; f++) lk_frames_tile(&tiles[f], inputs->frames, f, rect);
            for (int row = 0; row < rect.height; row++) {
                s->x = left, s->y = top + row, s->count = rect.width;
                fit_strip(s, inputs, tiles, row);
                find_measured(s, inputs);
                memcpy(place(measured, 0, s), s->measured, (size_t)s->count * sizeof(float));
                write_diffuse(maps, s, inputs->frames);
                write_tilts(tilts, s, inputs->frames);
                if (maps->specular.pixels) write_specular(&maps->specular, s);
            }
        }
done:
    free(all_tiles);
    free(strips);
    return status;
}
