#include "reconstruct/masks/masks.h"

#include "reconstruct/masks/classify.h"
#include "reconstruct/masks/fill.h"

#include <string.h>

// Two cameras see the same point if their depths agree to this many cells' widths.
static const float same_point_cells = 6;

typedef struct {
    const lk_normal_view *view;
    lk_evidence *evidence;
    lk_mask mask; // on the evidence's grid
} masked_view;

static lk_lens cell_lens(const masked_view *v) {
    const lk_camera grid = lk_camera_binned(v->view->camera, v->mask.bin);
    return lk_camera_lens(&grid);
}

// Otherwise a second camera's normals would emboss what the first one's mask leaves out.
static void follow_reference(const masked_view *own, const masked_view *reference, const lk_job *job) {
    const lk_lens lens = cell_lens(own), other = cell_lens(reference);
    const lk_image own_mm = lk_image_channels(&own->evidence->cells, LK_EVIDENCE_DEPTH_MM, 1);
    const lk_image other_mm = lk_image_channels(&reference->evidence->cells, LK_EVIDENCE_DEPTH_MM, 1);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < own_mm.height; y++)
        for (int x = 0; x < own_mm.width; x++) {
            const size_t cell = lk_image_index(&own_mm, x, y);
            if (own->mask.classes[cell] != LK_CLASS_SKIN || own_mm.pixels[cell] == 0) continue;
            const lk_vec3 at =
                lk_lens_project(&other, lk_lens_point(&lens, (float)x, (float)y, own_mm.pixels[cell]));
            if (lk_depth_agrees(&other_mm, at, same_point_cells / other.fx))
                own->mask.classes[cell] =
                    reference->mask
                        .classes[lk_image_index(&other_mm, (int)(at.x + 0.5f), (int)(at.y + 0.5f))];
        }
}

// Each cell takes the class at its middle.
static void reduce(const lk_mask *cells, const lk_mask *pixels) {
    const int bin = cells->bin;
    for (int y = 0; y < cells->height; y++)
        for (int x = 0; x < cells->width; x++)
            cells->classes[y * cells->width + x] =
                (uint8_t)lk_mask_at(pixels, x * bin + bin / 2, y * bin + bin / 2);
}

// `reference` is NULL for the reference itself. The caller releases `own->mask`.
static lk_status mask_view(masked_view *own, const masked_view *reference, lk_scan_view *listed,
                           const char *folder, const lk_output *output, const lk_job *job, lk_error *err) {
    const lk_camera *camera = &listed->camera;
    lk_mask supplied = {0};
    char path[PATH_MAX];
    lk_status status;
    LK_TRY(lk_evidence_finish(own->evidence, own->view, job, err));
    LK_TRY(lk_mask_create(&own->mask, own->view->camera, own->evidence->bin, err));
    // A draft is measured on a smaller grid than its files have.
    lk_mask as_filed = own->mask;
    as_filed.bin *= (int)lround(camera->focal_px[0] / own->view->camera->focal_px[0]);
    LK_TRY(lk_supplied_mask_find(path, folder, listed->name, err));
    listed->mask_supplied = path[0];
    if (listed->mask_supplied) {
        LK_TRY(lk_mask_read(&supplied, path, camera, job, err));
        reduce(&as_filed, &supplied);
    } else {
        LK_TRY(lk_mask_classify(&own->mask, own->evidence, job, err));
    }
    if (reference) follow_reference(own, reference, job);
    LK_TRY(lk_output_path(path, output, err, LK_MASK_IN_SCAN, listed->name));
    LK_TRY(lk_mask_write(path, listed->mask_supplied ? &supplied : &as_filed, camera, err));
    LK_TRY(lk_mask_fill(own->view, &own->mask, own->evidence, job, err));
done:
    lk_mask_free(&supplied);
    return status;
}

static lk_scan_view *find_view(lk_scan *scan, const lk_rig_camera *camera) {
    for (int v = 0; v < scan->view_count; v++)
        if (!strcmp(scan->views[v].name, camera->name)) return &scan->views[v];
    return NULL;
}

lk_status lk_masks_apply(lk_masks *masks, lk_scan *scan, const lk_output *output, const lk_normal_view *views,
                         const lk_rig *rig, int reference, const lk_job *job, lk_error *err) {
    const char *folder = scan->settings.masks;
    masked_view first = {&views[reference], &masks->evidence[reference], {0}};
    lk_status status =
        mask_view(&first, NULL, find_view(scan, &rig->cameras[reference]), folder, output, job, err);
    for (int c = 0; c < rig->camera_count && !status; c++) {
        lk_scan_view *listed = find_view(scan, &rig->cameras[c]);
        if (c == reference || !listed) continue;
        masked_view other = {&views[c], &masks->evidence[c], {0}};
        status = mask_view(&other, &first, listed, folder, output, job, err);
        lk_mask_free(&other.mask);
    }
    lk_mask_free(&first.mask);
    return status;
}

void lk_masks_free(lk_masks *masks) {
    for (int c = 0; c < LK_MAX_CAMERAS; c++) lk_image_free(&masks->evidence[c].cells);
}
