#include "reconstruct/masks/fill.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "reconstruct/masks/patches.h"

#include <string.h>

// Hair is smoothed more than an eye or cloth, whose stereo is sound.
static const float hair_smoothing_mm = 1.5f, smoothing_mm = 0.8f;
static const float feather_mm = 1;        // from the skin's edge to where the fill takes over
static const float widest_hole_mm = 8;    // in hair or an eye, that is closed
static const float tallest_strand_mm = 4; // a depth further than this from the fill lies at a real step

// The hollow of a mouth is about as deep as the teeth lie, with walls gentle enough to be meshed.
static const float hollow_mm = 9, hollow_wall_mm = 4;

// The fill passes for a measurement, this faint beside the usual one, so that it cannot pull on the skin.
static const float fill_weight_share = 0.02f;

// Beside what is filled, shadows and bounced light bend the skin's normals. They are dropped on the very
// edge, and a little further out stereo has more say.
static const float edge_mm = 0.8f, border_mm = 4.5f, border_weight_gain = 3;

// On the grid of cells: three surfaces, two distances, where no depth is near, and scratch.
enum { SMOOTH_MM, HAIR_MM, MOUTH_MM, FROM_SKIN, FROM_FILLED, OPEN, WORK, PLANES };

typedef struct {
    const lk_mask *mask;
    const float *seen, *depth_mm; // the evidence's
    float cell_mm;
    lk_image planes[PLANES]; // borrowed
    const lk_job *job;
} filler;

static bool is_filled(lk_class name) { return name != LK_CLASS_BACKGROUND && name != LK_CLASS_SKIN; }

static size_t cell_count(const filler *f) { return (size_t)f->mask->width * (size_t)f->mask->height; }

// Sinks the mouth's cells behind the skin that SMOOTH_MM stretches over the lips.
static lk_status hollow_mouth(const filler *f, lk_error *err) {
    const lk_image *mouth_mm = &f->planes[MOUTH_MM];
    if (!memchr(f->mask->classes, LK_CLASS_MOUTH, cell_count(f))) return LK_OK;
    for (size_t i = 0; i < cell_count(f); i++) mouth_mm->pixels[i] = f->mask->classes[i] != LK_CLASS_MOUTH;
    lk_marks_to_distance(mouth_mm);
    for (size_t i = 0; i < cell_count(f); i++)
        mouth_mm->pixels[i] = f->planes[SMOOTH_MM].pixels[i] +
                              hollow_mm * lk_smoothstep(0, hollow_wall_mm, mouth_mm->pixels[i] * f->cell_mm);
    return lk_image_blur(mouth_mm, smoothing_mm / f->cell_mm, f->job, err);
}

static lk_status shape_surfaces(const filler *f, lk_error *err) {
    const lk_image *smooth_mm = &f->planes[SMOOTH_MM], *known = &f->planes[WORK];
    lk_status status;
    for (size_t i = 0; i < cell_count(f); i++) {
        smooth_mm->pixels[i] = f->depth_mm[i];
        known->pixels[i] = f->depth_mm[i] > 0 && f->mask->classes[i] != LK_CLASS_MOUTH;
    }
    LK_TRY(lk_image_fill(smooth_mm, known, f->job, err));
    LK_TRY(hollow_mouth(f, err));
    memcpy(f->planes[HAIR_MM].pixels, smooth_mm->pixels, cell_count(f) * sizeof(float));
    LK_TRY(lk_image_blur(&f->planes[HAIR_MM], hair_smoothing_mm / f->cell_mm, f->job, err));
    LK_TRY(lk_image_blur(smooth_mm, smoothing_mm / f->cell_mm, f->job, err));
done:
    return status;
}

static void measure_distances(const filler *f) {
    const lk_image *open = &f->planes[OPEN];
    for (size_t i = 0; i < cell_count(f); i++) {
        f->planes[FROM_SKIN].pixels[i] = f->mask->classes[i] == LK_CLASS_SKIN;
        f->planes[FROM_FILLED].pixels[i] = is_filled((lk_class)f->mask->classes[i]);
        open->pixels[i] = f->depth_mm[i] > 0 || f->mask->classes[i] == LK_CLASS_MOUTH;
    }
    lk_marks_to_distance(&f->planes[FROM_SKIN]);
    lk_marks_to_distance(&f->planes[FROM_FILLED]);
    // Grown and then shrunk, the known depths cover their holes and keep their outline.
    const float reach = widest_hole_mm / 2 / f->cell_mm;
    lk_marks_grow(open, reach);
    for (size_t i = 0; i < cell_count(f); i++) open->pixels[i] = 1 - open->pixels[i];
    lk_marks_grow(open, reach);
}

static float sample(const filler *f, int plane, lk_vec2 at) {
    return lk_image_sample(&f->planes[plane], 0, at.x, at.y);
}

// What becomes of a depth that lies at `at` on the grid of cells.
static float filled_depth_mm(const filler *f, lk_class name, lk_vec2 at, float depth_mm) {
    if (name == LK_CLASS_BACKGROUND) return 0;
    const float fill_mm = sample(f,
                                 name == LK_CLASS_MOUTH  ? MOUTH_MM
                                 : name == LK_CLASS_HAIR ? HAIR_MM
                                                         : SMOOTH_MM,
                                 at);
    if (depth_mm == 0) return name != LK_CLASS_CLOTH && sample(f, OPEN, at) == 0 ? fill_mm : 0;
    if (fabsf(fill_mm - depth_mm) > tallest_strand_mm) return name == LK_CLASS_MOUTH ? fill_mm : 0;
    return lk_mix(depth_mm, fill_mm, lk_smoothstep(0, feather_mm / f->cell_mm, sample(f, FROM_SKIN, at)));
}

static void fill_range_row(const filler *f, const lk_range_map *range, float fill_weight, int y) {
    const lk_mask *mask = f->mask;
    const float scale = (float)range->bin / (float)mask->bin, down = ((float)y + 0.5f) * scale;
    const int first = lk_min_int((int)down, mask->height - 1) * mask->width;
    for (int x = 0; x < range->depth_mm.width; x++) {
        const float across = ((float)x + 0.5f) * scale;
        const int cell = first + lk_min_int((int)across, mask->width - 1);
        const size_t i = lk_image_index(&range->depth_mm, x, y);
        if (mask->classes[cell] == LK_CLASS_SKIN) {
            const float away_mm = f->planes[FROM_FILLED].pixels[cell] * f->cell_mm;
            if (range->weight.pixels && away_mm > edge_mm && away_mm < border_mm)
                range->weight.pixels[i] *= border_weight_gain;
            continue;
        }
        float *depth_mm = &range->depth_mm.pixels[i];
        if (mask->classes[cell] == LK_CLASS_BACKGROUND && *depth_mm == 0) continue;
        *depth_mm = filled_depth_mm(f, (lk_class)mask->classes[cell], (lk_vec2){across - 0.5f, down - 0.5f},
                                    *depth_mm);
        if (range->weight.pixels)
            range->measured_mm.pixels[i] = *depth_mm,
            range->weight.pixels[i] = *depth_mm > 0 ? fill_weight : 0;
    }
}

// Off the surface nothing is embossed, so what is not background keeps its normals there.
static bool loses_normals(const filler *f, int cell) {
    if (f->mask->classes[cell] == LK_CLASS_BACKGROUND) return f->seen[cell] > 0;
    return f->planes[OPEN].pixels && f->planes[OPEN].pixels[cell] == 0 &&
           f->planes[FROM_FILLED].pixels[cell] * f->cell_mm <= edge_mm;
}

// Filled cells take the `smooth` tilts, unless that is NULL.
static void fill_tilt(const filler *f, const lk_image *tilt, const lk_image *smooth) {
    const int bin = f->mask->bin;
#pragma omp parallel for num_threads(lk_job_threads(f->job))
    for (int top = 0; top < tilt->height; top += bin)
        for (int cell = top / bin * f->mask->width, x = 0; x < tilt->width; x += bin, cell++) {
            const bool lost = loses_normals(f, cell),
                       smoothed = smooth && is_filled((lk_class)f->mask->classes[cell]);
            const int count = lk_min_int(bin, tilt->width - x);
            for (int y = top; (lost || smoothed) && y < lk_min_int(top + bin, tilt->height); y++) {
                if (lost) memset(lk_image_row(tilt, 2, y) + x, 0, (size_t)count * sizeof(float));
                for (int c = 0; smoothed && c < 2; c++)
                    lk_image_expand_row(lk_image_row(tilt, c, y) + x, smooth, c, bin, x, y, count);
            }
        }
}

static lk_status fill_stereo(filler *f, const lk_normal_view *view, lk_error *err) {
    lk_image planes;
    lk_status status;
    LK_TRY(lk_image_create(&planes, f->mask->width, f->mask->height, PLANES, err));
    for (int plane = 0; plane < PLANES; plane++) f->planes[plane] = lk_image_channels(&planes, plane, 1);
    LK_TRY(shape_surfaces(f, err));
    measure_distances(f);
    const float fill_weight = fill_weight_share * lk_image_quantile(&view->range->weight, NULL, 0.5f);
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(f->job))
    for (int y = 0; y < view->range->depth_mm.height; y++) fill_range_row(f, view->range, fill_weight, y);
    fill_tilt(f, &view->tilt, NULL);
done:
    lk_image_free(&planes);
    return status;
}

static lk_status fill_relief(const filler *f, const lk_image *tilt, lk_error *err) {
    lk_image smooth;
    lk_status status;
    LK_TRY(lk_image_bin(&smooth, tilt, f->mask->bin, f->job, err));
    const lk_image tilts = lk_image_channels(&smooth, 0, 2), weight = lk_image_channels(&smooth, 2, 1);
    // With no stereo the subject's distance may be a guess, so the reach is bounded in cells as well.
    LK_TRY(lk_image_blur_weighted(&tilts, &weight, lk_clamp(hair_smoothing_mm / f->cell_mm, 1, 16), f->job,
                                  err));
    fill_tilt(f, tilt, &smooth);
done:
    lk_image_free(&smooth);
    return status;
}

lk_status lk_mask_fill(const lk_normal_view *view, const lk_mask *mask, const lk_evidence *evidence,
                       const lk_job *job, lk_error *err) {
    filler f = {mask, lk_image_plane(&evidence->cells, LK_EVIDENCE_SEEN),
                lk_image_plane(&evidence->cells, LK_EVIDENCE_DEPTH_MM), evidence->cell_mm, .job = job};
    bool needed = false;
    for (size_t i = 0; i < cell_count(&f); i++)
        needed |= mask->classes[i] == LK_CLASS_BACKGROUND ? f.seen[i] > 0 : mask->classes[i] != LK_CLASS_SKIN;
    if (!needed || !(view->range->depth_mm.pixels || view->tilt.pixels)) return LK_OK;
    return view->range->depth_mm.pixels ? fill_stereo(&f, view, err) : fill_relief(&f, &view->tilt, err);
}
