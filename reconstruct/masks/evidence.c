#include "reconstruct/masks/evidence.h"

#include "core/image/statistics.h"

// Along the picture: a little over half a millimetre each, on a head.
enum { MOST_CELLS = 520, CHUNK = 512 };

// A depth this many of its own standard deviations from the surface is a false match.
static const float stray_sigmas = 4;

static lk_status create_cells(lk_evidence *evidence, const lk_camera *camera, lk_error *err) {
    if (evidence->cells.pixels) return LK_OK;
    evidence->bin = 1 + lk_max_int(camera->width, camera->height) / MOST_CELLS;
    const lk_camera grid = lk_camera_binned(camera, evidence->bin);
    return lk_image_create(&evidence->cells, grid.width, grid.height, LK_EVIDENCE_CHANNELS, err);
}

// Adds the mean of each cell's pixels in `row`, times `share`.
static void add_row(float *cells, const float *row, int width, int bin, float share) {
    for (int x = 0; x < width; cells++) {
        const int count = lk_min_int(bin, width - x);
        float sum = 0;
        for (const int end = x + count; x < end; x++) sum += row[x];
        *cells += sum * share / (float)count;
    }
}

// Two rows of each cell tell its colour well enough.
static lk_status note_maps(void *context, const lk_maps *rows, int top, lk_error *err) {
    lk_evidence *evidence = context;
    const lk_status status = create_cells(evidence, evidence->camera, err);
    if (status) return status;
    const int bin = evidence->bin;
    for (int y = top; y < top + rows->albedo.height; y++) {
        const int span = lk_min_int(bin, evidence->camera->height - y / bin * bin);
        const int picks = (y % bin == span / 4) + (y % bin == 3 * span / 4);
        for (int c = 0; picks && c < 3; c++)
            add_row(lk_image_row(&evidence->cells, c, y / bin), lk_image_row(&rows->albedo, c, y - top),
                    rows->albedo.width, bin, 0.5f * (float)picks);
    }
    return evidence->next.put(evidence->next.context, rows, top, err);
}

lk_maps_sink lk_evidence_sink(lk_evidence *evidence, const lk_camera *camera, lk_maps_sink next) {
    evidence->camera = camera, evidence->next = next;
    return (lk_maps_sink){note_maps, evidence};
}

LK_KERNEL static void note_normals(float *seen, const lk_image *tilt, int bin, int cell_y) {
    for (int from = 0; from < tilt->width; from += CHUNK) {
        const int count = lk_min_int(CHUNK, tilt->width - from);
        float weights[CHUNK] = {0};
        for (int y = cell_y * bin; y < lk_min_int((cell_y + 1) * bin, tilt->height); y++) {
            const float *row = lk_image_row(tilt, 2, y) + from;
            for (int i = 0; i < count; i++) weights[i] += row[i];
        }
        for (int i = 0; i < count; i++)
            if (weights[i] > 0) seen[(from + i) / bin] = 1;
    }
}

// Over the range map's pixels that overlap the cell.
static void note_range(const lk_evidence *evidence, const lk_range_map *range, int cell_x, int cell_y) {
    const int bin = evidence->bin;
    const int right = lk_min_int((cell_x * bin + bin - 1) / range->bin, range->depth_mm.width - 1);
    const int bottom = lk_min_int((cell_y * bin + bin - 1) / range->bin, range->depth_mm.height - 1);
    float sum_mm = 0;
    int count = 0, known = 0, matched = 0;
    for (int y = cell_y * bin / range->bin; y <= bottom; y++)
        for (int x = cell_x * bin / range->bin; x <= right; x++, count++) {
            const size_t at = lk_image_index(&range->depth_mm, x, y);
            const float depth_mm = range->depth_mm.pixels[at];
            sum_mm += depth_mm, known += depth_mm > 0;
            if (!range->weight.pixels) continue;
            const float weight = range->weight.pixels[at];
            matched += weight > 0 &&
                       weight * lk_square(range->measured_mm.pixels[at] - depth_mm) < lk_square(stray_sigmas);
        }
    if (!known) return;
    lk_image_row(&evidence->cells, LK_EVIDENCE_SEEN, cell_y)[cell_x] = 1;
    if (known < count) return;
    lk_image_row(&evidence->cells, LK_EVIDENCE_DEPTH_MM, cell_y)[cell_x] = sum_mm / (float)count;
    if (range->weight.pixels)
        lk_image_row(&evidence->cells, LK_EVIDENCE_UNMATCHED, cell_y)[cell_x] =
            1 - (float)matched / (float)count;
}

lk_status lk_evidence_finish(lk_evidence *evidence, const lk_normal_view *view, const lk_job *job,
                             lk_error *err) {
    const lk_status status = create_cells(evidence, view->camera, err);
    if (status) return status;
    const lk_image *cells = &evidence->cells, depth_mm = lk_image_channels(cells, LK_EVIDENCE_DEPTH_MM, 1);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < cells->height; y++) {
        if (view->tilt.pixels)
            note_normals(lk_image_row(cells, LK_EVIDENCE_SEEN, y), &view->tilt, evidence->bin, y);
        for (int x = 0; view->range->depth_mm.pixels && x < cells->width; x++)
            note_range(evidence, view->range, x, y);
    }
    const lk_lens lens = lk_camera_lens(view->camera);
    const float usual_mm = lk_image_quantile(&depth_mm, NULL, 0.5f);
    evidence->cell_mm =
        (usual_mm > 0 ? usual_mm : fabsf(lk_lens_origin_depth_mm(&lens))) * (float)evidence->bin / lens.fx;
    return LK_OK;
}
