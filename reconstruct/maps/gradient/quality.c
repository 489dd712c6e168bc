#include "reconstruct/maps/gradient/quality.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/solve/least_squares.h"

enum { SAMPLES_ACROSS = 4, BAND_ROWS = 64, CHUNK = 256 };
enum { FINE, ALL, BANDS };

enum { LAYERS = 12 }; // of depth

// Sharpness is the share of the detail's power, over three octaves, that lies in the finer two. A view in
// which no detail stands above the noise is given this.
static const double sharpness_unseen = 0.2;

// The divergence and the curl of the tilts, over `apart` pixels to each side.
LK_INLINE lk_vec2 turning_at(const lk_image *tilts, size_t index, int apart) {
    const float *x = tilts->pixels + index, *y = x + lk_image_area(tilts);
    const ptrdiff_t down = (ptrdiff_t)apart * tilts->width;
    return (lk_vec2){x[apart] - x[-apart] + y[down] - y[-down], y[apart] - y[-apart] - x[down] + x[-down]};
}

// The power of true detail at the first of two scales, an octave apart. The second takes the broad shape
// out, and the curl the noise.
LK_INLINE float detail_between(lk_vec2 fine, lk_vec2 wide) {
    return lk_square(fine.x - 0.5f * wide.x) - lk_square(fine.y - 0.5f * wide.y);
}

static void measure_site(const lk_image *power, const lk_image *tilts, int bin, int x, int y) {
    const int step = lk_max_int(bin / SAMPLES_ACROSS, 1), apart = lk_max_int(bin / 8, 1), margin = 8 * apart;
    float fine = 0, all = 0, total = 1e-12f;
    for (int v = lk_max_int(y * bin, margin); v < lk_min_int((y + 1) * bin, tilts->height - margin);
         v += step)
        for (int u = lk_max_int(x * bin, margin); u < lk_min_int((x + 1) * bin, tilts->width - margin);
             u += step) {
            const size_t i = lk_image_index(tilts, u, v);
            lk_vec2 last = turning_at(tilts, i, apart);
            for (int octave = 1; octave <= 3; octave++) {
                const lk_vec2 next = turning_at(tilts, i, apart << octave);
                fine += octave < 3 ? detail_between(last, next) : 0, all += detail_between(last, next);
                total += lk_square(next.x) + lk_square(next.y), last = next;
            }
        }
    // Every site has the same say, so that an outline or a crease does not speak for the skin around it.
    lk_image_row(power, FINE, y)[x] = fine / total, lk_image_row(power, ALL, y)[x] = all / total;
}

// A slope hides defocus, since it crowds its detail together, and so does a step.
static bool shows_focus(const lk_pixel_inputs *in, lk_site s) {
    return in->sites->subject.pixels[s.index] > 0 && (s.known || !in->sites->scene) &&
           lk_dot(s.to_eye, lk_transport_vector(in->transport, LK_TRANSPORT_NORMAL, s.index)) > 0.7f;
}

// The logarithm of the sharpness, as a parabola in a depth that runs from -1 to 1 over the subject. It holds
// from `nearest` to `furthest`, where there is detail to judge by.
typedef struct {
    double terms[LAYERS + 3];
    float nearest, furthest;
} parabola;

static lk_status fit_parabola(parabola *out, const lk_image *power, const lk_image *depth, lk_error *err) {
    double sums[LAYERS][BANDS] = {{0}}, sites[LAYERS] = {0}, rows[LAYERS + 3][3] = {{0}};
    *out = (parabola){.nearest = 1, .furthest = -1};
    for (size_t i = 0; i < lk_image_area(power); i++) {
        const int layer = (int)lk_clamp((depth->pixels[i] + 1) * LAYERS / 2, 0, LAYERS - 1);
        for (int band = 0; band < BANDS; band++) sums[layer][band] += lk_image_plane(power, band)[i];
        sites[layer] += power->pixels[i] != 0;
    }
    for (int layer = 0; layer < LAYERS; layer++) {
        // Noise alone stays below the half.
        const double weight = sums[layer][ALL] / sqrt(sites[layer] + 1) - 0.5;
        const float at = (float)(2 * layer + 1) / LAYERS - 1;
        if (weight <= 0) continue;
        rows[layer][0] = weight, rows[layer][1] = weight * at, rows[layer][2] = weight * at * at;
        out->terms[layer] = weight * log(fmax(sums[layer][FINE] / sums[layer][ALL], 0.05));
        out->nearest = lk_min(out->nearest, at - 2.0f / LAYERS),
        out->furthest = lk_max(out->furthest, at + 2.0f / LAYERS);
    }
    rows[LAYERS][0] = 0.1, out->terms[LAYERS] = 0.1 * log(sharpness_unseen);
    rows[LAYERS + 1][1] = rows[LAYERS + 2][2] = 0.5;
    return lk_least_squares(out->terms, NULL, &rows[0][0], LAYERS + 3, 3, 1e-9, err);
}

// Defocus takes the finest detail first. Sharpness is too noisy to judge a small region by, and varies with
// the skin, but defocus depends on depth alone.
static lk_status measure_sharpness(const lk_image *out, const lk_pixel_inputs *in, const lk_image *tilts,
                                   const lk_job *job, lk_error *err) {
    const lk_sites *sites = in->sites;
    parabola fit;
    double sum_mm = 0, sum_mm2 = 0, count = 1e-9;
    lk_image power;
    lk_status status;
    LK_TRY(lk_image_create(&power, out->width, out->height, BANDS, err));
#pragma omp parallel for schedule(dynamic, 4) num_threads(lk_job_threads(job))
    for (int y = 0; y < out->height; y++)
        for (int x = 0; x < out->width; x++)
            if (shows_focus(in, lk_site_at(sites, x, y))) measure_site(&power, tilts, sites->bin, x, y);
    const float *depth_mm = sites->depth_mm.pixels;
    for (size_t i = 0; i < lk_image_area(out); i++)
        if (power.pixels[i] != 0)
            sum_mm += depth_mm[i], sum_mm2 += (double)depth_mm[i] * depth_mm[i], count++;
    const double mean_mm = sum_mm / count,
                 reach_mm = 2 * sqrt(fmax(sum_mm2 / count - mean_mm * mean_mm, 1e-4));
    for (size_t i = 0; i < lk_image_area(out); i++)
        out->pixels[i] = (float)((depth_mm[i] - mean_mm) / reach_mm);
    LK_TRY(fit_parabola(&fit, &power, out, err));
    for (size_t i = 0; i < lk_image_area(out); i++) {
        const double at = lk_clamp(out->pixels[i], fit.nearest, fit.furthest);
        out->pixels[i] = (float)exp(fmin(fit.terms[0] + at * (fit.terms[1] + at * fit.terms[2]), 0));
    }
done:
    lk_image_free(&power);
    return status;
}

lk_status lk_quality_measure(lk_image *out, const lk_pixel_inputs *in, const lk_pixel_outputs *pixels,
                             const lk_job *job, lk_error *err) {
    const lk_sites *sites = in->sites;
    lk_status status;
    LK_TRY(lk_image_create(out, sites->camera.width, sites->camera.height, LK_QUALITY_CHANNELS, err));
    // The diffuse tilts are far quieter than the specular, and skin blurs them alike in every view.
    const lk_image diffuse = lk_image_channels(&pixels->tilts, 2, 2);
    LK_TRY(measure_sharpness(out, in, &diffuse, job, err));
    const float sharpest = lk_image_quantile(out, &sites->subject, 0.9f) + FLT_MIN;
    for (size_t i = 0; i < lk_image_area(out); i++) {
        const float sharpness = out->pixels[i];
        // Its cube falls about as the power of the fine detail does.
        // The specular light is a difference, which a leak shrinks while its noise stays.
        const float separation = lk_image_plane(in->transport, LK_TRANSPORT_TILT_TRUST)[i] *
                                 lk_square((1 - 2 * in->separation->leak) *
                                           (1 - 2 * lk_image_plane(in->transport, LK_TRANSPORT_LEAK)[i]));
        lk_image_plane(out, LK_QUALITY_WEIGHT)[i] =
            powf(lk_max(sharpness, 0.1f), 3) * lk_mix(0.25f, 1, separation);
        lk_image_plane(out, LK_QUALITY_CONFIDENCE)[i] =
            lk_clamp(lk_image_plane(in->transport, LK_TRANSPORT_CONFIDENCE)[i], 0.02f, 1) *
            lk_clamp(sharpness / (0.6f * sharpest), 0.2f, 1);
    }
done:
    return status;
}

LK_KERNEL static void apply_to_row(const lk_maps *band, const lk_image *measured, const lk_image *quality,
                                   const lk_image *roughness, int bin, int y) {
    for (int x = 0; x < measured->width; x += CHUNK) {
        const int count = lk_min_int(CHUNK, measured->width - x);
        float *restrict own = lk_image_row(measured, 0, y) + x, *restrict confidence =
                                                                    lk_image_row(&band->confidence, 0,
                                                                                 y % BAND_ROWS) +
                                                                    x;
        float weight[CHUNK];
        if (roughness->pixels) {
            float *restrict alpha = lk_image_row(&band->roughness, 0, y % BAND_ROWS) + x;
            lk_image_expand_row(alpha, roughness, 0, bin, x, y, count);
            for (int i = 0; i < count; i++) alpha[i] = own[i] > 0 ? alpha[i] : 0;
        }
        lk_image_expand_row(confidence, quality, LK_QUALITY_CONFIDENCE, bin, x, y, count);
        lk_image_expand_row(weight, quality, LK_QUALITY_WEIGHT, bin, x, y, count);
        for (int i = 0; i < count; i++) confidence[i] *= own[i], own[i] *= weight[i];
    }
}

lk_status lk_quality_apply(const lk_maps_sink *sink, const lk_image *measured, const lk_image *quality,
                           const lk_image *roughness, int bin, const lk_job *job, lk_error *err) {
    lk_maps band = {0};
    lk_status status;
    LK_TRY(lk_image_create(&band.confidence, measured->width, BAND_ROWS, 1, err));
    if (roughness->pixels) LK_TRY(lk_image_create(&band.roughness, measured->width, BAND_ROWS, 1, err));
    for (int top = 0; top < measured->height; top += BAND_ROWS) {
        const int rows = band.confidence.height = band.roughness.height =
            lk_min_int(BAND_ROWS, measured->height - top);
#pragma omp parallel for num_threads(lk_job_threads(job))
        for (int y = top; y < top + rows; y++) apply_to_row(&band, measured, quality, roughness, bin, y);
        LK_TRY(sink->put(sink->context, &band, top, err));
    }
done:
    lk_maps_free(&band);
    return status;
}
