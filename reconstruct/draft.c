#include "reconstruct/draft.h"

enum { BAND_ROWS = 64 };

// Repeats each pixel, so that normals stay unit vectors and unmeasured pixels 0.
static void enlarge(const lk_image *band, const lk_image *rows, int first_row, const lk_draft_view *view) {
#pragma omp parallel for collapse(2) num_threads(lk_job_threads(view->job))
    for (int c = 0; c < band->channels; c++)
        for (int y = 0; y < band->height; y++) {
            const float *small = lk_image_row(rows, c, (first_row + y) / view->bin);
            float *out = lk_image_row(band, c, y);
            for (int x = 0; x < band->width; small++)
                for (const int end = lk_min_int(x + view->bin, band->width); x < end; x++) out[x] = *small;
        }
}

static lk_status put_enlarged(void *context, const lk_maps *rows, int top, lk_error *err) {
    const lk_draft_view *view = context;
    lk_maps band = {0};
    const lk_image *const sources[] = {&rows->albedo, &rows->specular, &rows->normal};
    lk_image *const targets[] = {&band.albedo, &band.specular, &band.normal};
    lk_status status = LK_OK;
    for (size_t m = 0; m < sizeof sources / sizeof *sources; m++) {
        const int from = top * view->bin,
                  to = lk_min_int((top + sources[m]->height) * view->bin, view->camera->height);
        for (int y = from; y < to; y += BAND_ROWS) {
            const int height = lk_min_int(BAND_ROWS, to - y);
            if (targets[m]->height != height) {
                lk_image_free(targets[m]);
                LK_TRY(lk_image_create(targets[m], view->camera->width, height, sources[m]->channels, err));
            }
            enlarge(targets[m], sources[m], y - from, view);
            LK_TRY(view->target.put(view->target.context, &band, y, err));
        }
        lk_image_free(targets[m]);
    }
done:
    lk_maps_free(&band);
    return status;
}

lk_maps_sink lk_draft_sink(lk_draft_view *view) { return (lk_maps_sink){put_enlarged, view}; }
