#include "reconstruct/masks/fill.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "reconstruct/masks/patches.h"

#include <string.h>

static const float smoothing_mm = 1.5f;
static const float feather_mm = 1;        // from the skin's edge to where the fill takes over
static const float widest_hole_mm = 8;    // in hair or an eye, that is closed
static const float tallest_strand_mm = 4; // a depth further than this from the fill lies at a real step

// The hollow of a mouth is about as deep as the teeth lie, with walls just gentle enough to be meshed.
static const float hollow_mm = 9, hollow_wall_mm = 4;

// The fill passes for a measurement, this faint beside the usual one, so that it cannot pull on the skin.
static const float fill_weight_share = 0.02f;

enum { SURFACE_MM, FROM_SKIN, FROM_DEPTH, WEIGHT, LIPS_MM, PLANES };

static bool is_filled(lk_class name) { return name != LK_CLASS_BACKGROUND && name != LK_CLASS_SKIN; }

static bool holds(const lk_mask *mask, lk_class name) {
    return memchr(mask->classes, (int)name, (size_t)mask->width * (size_t)mask->height);
}

// Sinks the mouth's cells behind a skin stretched over the lips.
static lk_status hollow_mouth(const lk_image *planes, const lk_mask *mask, const lk_evidence *evidence,
                              const lk_job *job, lk_error *err) {
    const float *depth_mm = lk_image_plane(&evidence->cells, LK_EVIDENCE_DEPTH_MM);
    const lk_image lips_mm = lk_image_channels(planes, LIPS_MM, 1),
                   weight = lk_image_channels(planes, WEIGHT, 1);
    lk_status status;
    for (size_t i = 0; i < lk_image_area(planes); i++)
        lips_mm.pixels[i] = depth_mm[i],
        weight.pixels[i] = depth_mm[i] > 0 && mask->classes[i] != LK_CLASS_MOUTH;
    LK_TRY(lk_image_fill(&lips_mm, &weight, job, err));
    for (size_t i = 0; i < lk_image_area(planes); i++) weight.pixels[i] = mask->classes[i] != LK_CLASS_MOUTH;
    lk_marks_to_distance(&weight);
    for (size_t i = 0; i < lk_image_area(planes); i++)
        lips_mm.pixels[i] +=
            hollow_mm * (1 - lk_square(lk_max(1 - weight.pixels[i] * evidence->cell_mm / hollow_wall_mm, 0)));
    LK_TRY(lk_image_blur(&lips_mm, 0.6f / evidence->cell_mm, job, err));
done:
    return status;
}

static lk_status shape_fill(const lk_image *planes, const lk_mask *mask, const lk_evidence *evidence,
                            const lk_job *job, lk_error *err) {
    const float *depth_mm = lk_image_plane(&evidence->cells, LK_EVIDENCE_DEPTH_MM);
    const lk_image surface_mm = lk_image_channels(planes, SURFACE_MM, 1),
                   weight = lk_image_channels(planes, WEIGHT, 1);
    const lk_image from_skin = lk_image_channels(planes, FROM_SKIN, 1),
                   from_depth = lk_image_channels(planes, FROM_DEPTH, 1);
    lk_status status;
    for (size_t i = 0; i < lk_image_area(planes); i++) {
        surface_mm.pixels[i] = depth_mm[i], from_skin.pixels[i] = mask->classes[i] == LK_CLASS_SKIN;
        from_depth.pixels[i] = weight.pixels[i] = depth_mm[i] > 0 && mask->classes[i] != LK_CLASS_MOUTH;
    }
    LK_TRY(lk_image_blur_weighted(&surface_mm, &weight, smoothing_mm / evidence->cell_mm, job, err));
    lk_marks_to_distance(&from_skin);
    // Grown and then shrunk, the known depths cover their holes and keep their outline.
    const float reach = widest_hole_mm / 2 / evidence->cell_mm;
    lk_marks_grow(&from_depth, reach);
    for (size_t i = 0; i < lk_image_area(planes); i++) from_depth.pixels[i] = 1 - from_depth.pixels[i];
    lk_marks_grow(&from_depth, reach);
    if (holds(mask, LK_CLASS_MOUTH)) LK_TRY(hollow_mouth(planes, mask, evidence, job, err));
done:
    return status;
}

// What becomes of a depth that lies at `at` on the grid of cells.
static float filled_depth_mm(const lk_image *planes, float cell_mm, lk_class name, lk_vec2 at,
                             float depth_mm) {
    if (name == LK_CLASS_BACKGROUND) return 0;
    if (name == LK_CLASS_MOUTH) return lk_image_sample(planes, LIPS_MM, at.x, at.y);
    const float smooth_mm = lk_image_sample(planes, SURFACE_MM, at.x, at.y);
    if (depth_mm == 0)
        return name != LK_CLASS_CLOTH && lk_image_sample(planes, FROM_DEPTH, at.x, at.y) == 0 ? smooth_mm : 0;
    if (fabsf(smooth_mm - depth_mm) > tallest_strand_mm) return 0;
    return lk_mix(depth_mm, smooth_mm,
                  lk_smoothstep(0, feather_mm, cell_mm * lk_image_sample(planes, FROM_SKIN, at.x, at.y)));
}

static void fill_range(const lk_range_map *range, const lk_image *planes, const lk_mask *mask, float cell_mm,
                       const lk_job *job) {
    const float fill_weight = fill_weight_share * lk_image_quantile(&range->weight, NULL, 0.5f);
    const float scale = (float)range->bin / (float)mask->bin;
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < range->depth_mm.height; y++)
        for (int x = 0; x < range->depth_mm.width; x++) {
            const lk_class name =
                lk_mask_at(mask, x * range->bin + range->bin / 2, y * range->bin + range->bin / 2);
            if (name == LK_CLASS_SKIN) continue;
            const size_t i = lk_image_index(&range->depth_mm, x, y);
            const lk_vec2 at = {((float)x + 0.5f) * scale - 0.5f, ((float)y + 0.5f) * scale - 0.5f};
            const float depth_mm = filled_depth_mm(planes, cell_mm, name, at, range->depth_mm.pixels[i]);
            range->depth_mm.pixels[i] = depth_mm;
            if (range->weight.pixels)
                range->measured_mm.pixels[i] = depth_mm,
                range->weight.pixels[i] = depth_mm > 0 ? fill_weight : 0;
        }
}

// `smooth` is empty if the filled cells are to lose their normals, as the background's do.
static void fill_tilt(const lk_image *tilt, const lk_image *smooth, const lk_mask *mask, const float *seen,
                      const lk_job *job) {
    const int bin = mask->bin;
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < tilt->height; y++)
        for (int cell = y / bin * mask->width, x = 0; x < tilt->width; x += bin, cell++) {
            const lk_class name = (lk_class)mask->classes[cell];
            if (name == LK_CLASS_SKIN || seen[cell] == 0) continue;
            const int count = lk_min_int(bin, tilt->width - x);
            if (smooth->pixels && is_filled(name))
                for (int c = 0; c < 2; c++)
                    lk_image_expand_row(lk_image_row(tilt, c, y) + x, smooth, c, bin, x, y, count);
            else
                memset(lk_image_row(tilt, 2, y) + x, 0, (size_t)count * sizeof(float));
        }
}

static lk_status smooth_tilt(lk_image *out, const lk_image *tilt, const lk_evidence *evidence,
                             const lk_job *job, lk_error *err) {
    const lk_status status = lk_image_bin(out, tilt, evidence->bin, job, err);
    if (status) return status;
    const lk_image tilts = lk_image_channels(out, 0, 2), weight = lk_image_channels(out, 2, 1);
    // With no stereo the subject's distance may be a guess, so the reach is bounded in cells as well.
    return lk_image_blur_weighted(&tilts, &weight, lk_clamp(smoothing_mm / evidence->cell_mm, 1, 16), job,
                                  err);
}

lk_status lk_mask_fill(const lk_normal_view *view, const lk_mask *mask, const lk_evidence *evidence,
                       const lk_job *job, lk_error *err) {
    const float *seen = lk_image_plane(&evidence->cells, LK_EVIDENCE_SEEN);
    bool needed = false;
    for (size_t i = 0; i < lk_image_area(&evidence->cells); i++)
        needed |= mask->classes[i] != (seen[i] > 0 ? LK_CLASS_SKIN : LK_CLASS_BACKGROUND);
    if (!needed) return LK_OK;
    lk_image planes = {0}, smooth = {0};
    lk_status status = LK_OK;
    if (view->range->depth_mm.pixels) {
        LK_TRY(lk_image_create(&planes, mask->width, mask->height, PLANES, err));
        LK_TRY(shape_fill(&planes, mask, evidence, job, err));
        fill_range(view->range, &planes, mask, evidence->cell_mm, job);
    } else if (view->tilt.pixels) {
        LK_TRY(smooth_tilt(&smooth, &view->tilt, evidence, job, err));
    }
    fill_tilt(&view->tilt, &smooth, mask, seen, job);
done:
    lk_image_free(&planes);
    lk_image_free(&smooth);
    return status;
}
