#include "reconstruct/maps/gradient/retouch.h"

#include "core/memory.h"
#include "reconstruct/maps/gradient/color.h"
#include "reconstruct/maps/gradient/makeup.h"

#include <omp.h>

enum { SECTORS = 16 };

// A patch is painted out to 1 in its own coordinates, and its rim runs from there to this.
static const float rim = 1.25f;

typedef struct lk_patch {
    lk_vec2 centre;
    lk_vec3 inverse; // takes an offset in pixels to its own coordinates: a lower triangle, as xx, yx and yy
    lk_rect bounds;  // of the rim, within the picture
    float counts[SECTORS]; // of the pixels summed into each of the rim's colours
} patch;

LK_INLINE lk_vec2 place_in(const patch *p, int x, int y) {
    const float u = (float)x - p->centre.x, v = (float)y - p->centre.y;
    return (lk_vec2){p->inverse.x * u, p->inverse.y * u + p->inverse.z * v};
}

LK_INLINE float radius_of(lk_vec2 at) { return sqrtf(at.x * at.x + at.y * at.y); }

static lk_rect overlap(lk_rect a, lk_rect b) {
    const int x = lk_max_int(a.x, b.x), y = lk_max_int(a.y, b.y);
    return (lk_rect){x, y, lk_min_int(a.x + a.width, b.x + b.width) - x,
                     lk_min_int(a.y + a.height, b.y + b.height) - y};
}

// A patch is wider than its dot: by the paint's soft edge and the shade that it casts under the skin, and by
// a pixel of the picture that it was found in.
static patch patch_over(const lk_spot *spot, int bin, const lk_camera *camera) {
    const float scale = (float)bin, grown = 4 * lk_square(1.25f * scale), margin = lk_square(1.5f * scale);
    const lk_vec3 m = {grown * spot->shape.x + margin, grown * spot->shape.y, grown * spot->shape.z + margin};
    const float a = sqrtf(m.x), b = m.y / a, c = sqrtf(m.z - b * b);
    const lk_vec2 centre = {(spot->centre.x + 0.5f) * scale - 0.5f, (spot->centre.y + 0.5f) * scale - 0.5f};
    const int across = (int)(rim * a) + 2, down = (int)(rim * sqrtf(m.z)) + 2;
    const lk_rect bounds = {(int)centre.x - across, (int)centre.y - down, 2 * across + 1, 2 * down + 1};
    return (patch){centre,
                   {1 / a, -b / (a * c), 1 / c},
                   .bounds = overlap(bounds, (lk_rect){0, 0, camera->width, camera->height})};
}

static void add_to_rim(lk_vec3 *colors, float counts[SECTORS], const patch *p, const lk_tile *tiles,
                       int frames, lk_rect rect) {
    for (int y = 0; y < rect.height; y++)
        for (int x = 0; x < rect.width; x++) {
            const lk_vec2 at = place_in(p, rect.x + x, rect.y + y);
            if (radius_of(at) < 1 || radius_of(at) > rim) continue;
            const int sector = (int)(lroundf(atan2f(at.y, at.x) * SECTORS / (2 * LK_PI)) + SECTORS) % SECTORS;
            counts[sector]++;
            for (int f = 0; f < frames; f++)
                colors[f * SECTORS + sector] =
                    lk_add(colors[f * SECTORS + sector],
                           (lk_vec3){tiles[f].rgb[0][y][x], tiles[f].rgb[1][y][x], tiles[f].rgb[2][y][x]});
        }
}

static lk_vec3 *rim_of(const lk_retouch *retouch, int index) {
    return retouch->rims + (ptrdiff_t)index * retouch->frames * SECTORS;
}

static void read_rim(const lk_retouch *retouch, int index, lk_tile *tiles, const lk_loan *loan,
                     const lk_frames *frames) {
    patch *p = &retouch->patches[index];
    const int right = p->bounds.x + p->bounds.width, bottom = p->bounds.y + p->bounds.height;
    for (int y = p->bounds.y; y < bottom; y += LK_TILE_HEIGHT)
        for (int x = p->bounds.x; x < right; x += LK_TILE_WIDTH) {
            const lk_rect rect = lk_tile_rect(x, y, right, bottom);
            lk_loan_tiles(tiles, loan, frames, retouch->frames, rect);
            add_to_rim(rim_of(retouch, index), p->counts, p, tiles, retouch->frames, rect);
        }
}

static lk_status find_patches(lk_retouch *out, const lk_frames *frames, const lk_conditions *own, int bin,
                              const lk_job *job, lk_error *err) {
    int evenest = 0;
    for (int f = 1; f < own->count; f++)
        if (own->flat_share[f] > own->flat_share[evenest]) evenest = f;
    lk_image picture = {0};
    lk_spot *spots = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(spots, LK_MAX_DOTS, err));
    LK_TRY(lk_frames_binned(&picture, frames, evenest, bin, job, err));
    picture.channels = 3;
    lk_mix_colors(&picture, frames->srgb_from_camera);
    LK_TRY(lk_makeup_find(spots, &out->count, &picture, job, err));
    LK_TRY(LK_ALLOCATE(out->patches, out->count, err));
    for (int k = 0; k < out->count; k++)
        out->patches[k] = patch_over(&spots[k], bin, &frames->camera->camera);
done:
    free(spots);
    lk_image_free(&picture);
    return status;
}

lk_status lk_retouch_create(lk_retouch *out, const lk_frames *frames, const lk_conditions *own, int bin,
                            const lk_loan *loan, int frame_count, const lk_job *job, lk_error *err) {
    const int threads = lk_job_threads(job);
    lk_tile *tiles = NULL;
    lk_status status;
    *out = (lk_retouch){.frames = frame_count};
    LK_TRY(find_patches(out, frames, own, bin, job, err));
    LK_TRY(LK_ALLOCATE(out->rims, out->count * frame_count * SECTORS, err));
    LK_TRY(LK_ALLOCATE(tiles, threads * frame_count, err));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int k = 0; k < out->count; k++)
        read_rim(out, k, tiles + (ptrdiff_t)omp_get_thread_num() * frame_count, loan, frames);
done:
    free(tiles);
    return status;
}

void lk_retouch_free(lk_retouch *retouch) {
    free(retouch->patches);
    free(retouch->rims);
}

static float cover_at(lk_vec2 at) { return lk_smoothstep(1.1f, 0.9f, radius_of(at)); }

// Poisson's kernel, which goes as the inverse square of the distance, continues a circle's values inward.
static void paint_pixel(lk_tile *tiles, const lk_retouch *retouch, int index, lk_vec2 at, int x, int y) {
    const float cover = cover_at(at), *counts = retouch->patches[index].counts;
    if (cover <= 0) return;
    float weights[SECTORS], total = 0;
    for (int k = 0; k < SECTORS; k++) {
        const float angle = 2 * LK_PI * (float)k / SECTORS;
        weights[k] = 1 / (lk_square(at.x - rim * cosf(angle)) + lk_square(at.y - rim * sinf(angle)));
        total += weights[k] * counts[k];
    }
    for (int f = 0; total > 0 && f < retouch->frames; f++) {
        lk_vec3 color = {0};
        for (int k = 0; k < SECTORS; k++)
            color = lk_add_scaled(color, rim_of(retouch, index)[f * SECTORS + k], weights[k] / total);
        const float parts[3] = {color.x, color.y, color.z};
        for (int c = 0; c < 3; c++) tiles[f].rgb[c][y][x] = lk_mix(tiles[f].rgb[c][y][x], parts[c], cover);
        tiles[f].clipped[y][x] = 0;
    }
}

void lk_retouch_paint(lk_tile *tiles, const lk_retouch *retouch, lk_rect rect) {
    for (int k = 0; k < retouch->count; k++) {
        const lk_rect part = overlap(retouch->patches[k].bounds, rect);
        for (int y = part.y; y < part.y + part.height; y++)
            for (int x = part.x; x < part.x + part.width; x++)
                paint_pixel(tiles, retouch, k, place_in(&retouch->patches[k], x, y), x - rect.x, y - rect.y);
    }
}

void lk_retouch_mark(const lk_image *weight, const lk_retouch *retouch) {
    for (const patch *p = retouch->patches; p && p < retouch->patches + retouch->count; p++)
        for (int y = p->bounds.y; y < p->bounds.y + p->bounds.height; y++)
            for (int x = p->bounds.x; x < p->bounds.x + p->bounds.width; x++)
                lk_image_row(weight, 0, y)[x] *= lk_mix(1, 0.1f, cover_at(place_in(p, x, y)));
}
