// The placed scans' texture is drawn on the moving scan's own cells, where the two then differ by small
// shifts.
#include "reconstruct/merge/compare.h"

#include "core/image/filter.h"
#include "core/memory.h"
#include "core/vision/patches.h"

enum { WIDE_CELLS = 8, PRODUCT_BIN = 4 };

// Chance gives a patch less weight than this, which stands for a correlation of about 0.3.
static const float least_weight = 0.05f;

typedef struct {
    const lk_skin_sheet *sheet;
    const lk_outline *outline;
    int bin; // the view's pixels along a cell
    const lk_pose *pose;
    const lk_placed *placed;
    float reach_mm;
    lk_image own, seen; // the two textures, both 0 where either is unknown
} pairing;

static void draw_row(const pairing *p, int y) {
    const lk_skin_sheet *sheet = p->sheet;
    const lk_lens lens = sheet->lens;
    const float *z = lk_image_row(&sheet->cell_mm, 0, y), *own = lk_image_row(&sheet->texture, 0, y);
    for (int x = 0; x < sheet->cells.width; x++) {
        if (own[x] == 0) continue;
        const lk_vec3 bent_mm = lk_add(lk_lens_point(&lens, (float)x, (float)y, z[x]),
                                       lk_outline_bend_mm(p->outline, (float)x, (float)y, p->bin));
        const lk_meeting_place met = lk_placed_meet(p->placed, lk_pose_point(p->pose, bent_mm), p->reach_mm);
        if (!met.sheet) continue;
        lk_image_row(&p->own, 0, y)[x] = own[x];
        lk_image_row(&p->seen, 0, y)[x] = lk_image_sample(&met.sheet->texture, 0, met.at.x, met.at.y);
    }
}

static void list_matches(lk_comparison *out, const pairing *p, const lk_image *shifts, const lk_bend *bend) {
    const lk_skin_sheet *sheet = p->sheet;
    for (int row = 0; row < shifts->height; row++)
        for (int column = 0; column < shifts->width; column++) {
            const size_t i = lk_image_index(shifts, column, row);
            const float weight = lk_min(lk_image_plane(shifts, LK_SHIFT_WEIGHT)[i],
                                        lk_image_plane(shifts, LK_SHIFT_WEIGHT + 1)[i]);
            const int x = column * LK_PATCH_PX + LK_PATCH_PX / 2, y = row * LK_PATCH_PX + LK_PATCH_PX / 2;
            if (weight < least_weight || lk_image_row(&p->own, 0, y)[x] == 0) continue;
            const lk_vec3 normal = lk_skin_sheet_normal(sheet, x, y, 5),
                          ray = lk_lens_ray(&sheet->lens, (float)x, (float)y);
            const lk_vec3 shifted = lk_lens_ray(&sheet->lens, (float)x + shifts->pixels[i],
                                                (float)y + lk_image_plane(shifts, 1)[i]);
            const float facing = -lk_dot(normal, ray), z = lk_image_row(&sheet->cell_mm, 0, y)[x];
            if (facing < 0.3f) continue;
            const lk_vec3 own_mm = lk_add_scaled(sheet->lens.eye_mm, ray, z);
            const lk_vec3 slid_mm =
                lk_add_scaled(sheet->lens.eye_mm, shifted, z * facing / -lk_dot(normal, shifted));
            out->matches[out->match_count++] = (lk_texture_match){
                own_mm, normal, lk_pose_point(p->pose, lk_add(slid_mm, lk_bend_at(bend, own_mm).vector)),
                lk_min(4 * weight, 1) * facing * facing};
        }
}

// Over about seven cells each way, in which chance gives a correlation of 0.1.
static lk_status correlate(float *likeness, const pairing *p, const lk_member *member, const lk_job *job,
                           lk_error *err) {
    const lk_camera coarse = lk_camera_binned(&p->sheet->cells, PRODUCT_BIN);
    lk_image sums;
    lk_status status;
    LK_TRY(lk_image_create(&sums, coarse.width, coarse.height, 3, err));
    for (int y = 0; y < p->own.height; y++)
        for (int x = 0; x < p->own.width; x++) {
            const float own = lk_image_row(&p->own, 0, y)[x], seen = lk_image_row(&p->seen, 0, y)[x];
            const size_t i = lk_image_index(&sums, x / PRODUCT_BIN, y / PRODUCT_BIN);
            if (own != 0)
                lk_image_set3(&sums, i,
                              lk_add(lk_image_get3(&sums, i), (lk_vec3){own * seen, own * own, seen * seen}));
        }
    LK_TRY(lk_image_blur(&sums, 7.0f / PRODUCT_BIN, job, err));
    for (int i = 0; i < member->sample_count; i++) {
        const lk_sample *s = &member->samples[i];
        if (&member->sheets[s->sheet] != p->sheet) continue;
        const int x = (int)(s->cell % (size_t)p->own.width), y = (int)(s->cell / (size_t)p->own.width);
        const lk_vec3 sum = lk_image_get3(&sums, lk_image_index(&sums, x / PRODUCT_BIN, y / PRODUCT_BIN));
        const float strength = sqrtf(sum.y * sum.z);
        likeness[i] = p->own.pixels[s->cell] != 0 && strength > 0.1f * PRODUCT_BIN * PRODUCT_BIN
                          ? sum.x / strength
                          : NAN;
    }
done:
    lk_image_free(&sums);
    return status;
}

static lk_status compare_sheet(lk_comparison *out, lk_member *member, const lk_skin_sheet *sheet,
                               const lk_bend *bend, const lk_placed *placed, bool wide, const lk_job *job,
                               lk_error *err) {
    const lk_camera *camera = &member->scan.views[sheet->view].camera;
    pairing p = {sheet,
                 &member->outlines[sheet->view],
                 (int)lround(camera->focal_px[0] / sheet->cells.focal_px[0]),
                 &bend->placed_from_own,
                 placed,
                 .reach_mm = member->spacing_mm};
    lk_image shifts = {0};
    lk_status status;
    LK_TRY(lk_bend_outline(&member->outlines[sheet->view], camera, bend, job, err));
    LK_TRY(lk_image_create(&p.own, sheet->cells.width, sheet->cells.height, 1, err));
    LK_TRY(lk_image_create(&p.seen, sheet->cells.width, sheet->cells.height, 1, err));
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int y = 0; y < sheet->cells.height; y++) draw_row(&p, y);
    LK_TRY(lk_patch_shifts_create(&shifts, &p.own, err));
    if ((wide && lk_patch_shifts_measure(&shifts, &p.own, &p.seen, WIDE_CELLS, job)) ||
        lk_patch_shifts_measure(&shifts, &p.own, &p.seen, 0, job))
        list_matches(out, &p, &shifts, bend);
    LK_TRY(correlate(out->likeness, &p, member, job, err));
done:
    lk_image_free(&p.own);
    lk_image_free(&p.seen);
    lk_image_free(&shifts);
    return status;
}

lk_status lk_compare_textures(lk_comparison *out, lk_member *member, const lk_bend *bend,
                              const lk_placed *placed, bool wide, const lk_job *job, lk_error *err) {
    size_t patches = 1;
    for (int s = 0; s < member->sheet_count; s++)
        patches += lk_image_area(&member->sheets[s].cell_mm) / LK_PATCH_PX / LK_PATCH_PX;
    lk_comparison_free(out);
    lk_status status;
    LK_TRY(lk_job_check(job, err));
    LK_TRY(LK_ALLOCATE(out->matches, patches, err));
    LK_TRY(LK_ALLOCATE(out->likeness, member->sample_count, err));
    for (int s = 0; s < member->sheet_count; s++)
        LK_TRY(compare_sheet(out, member, &member->sheets[s], bend, placed, wide, job, err));
done:
    return status;
}

void lk_comparison_free(lk_comparison *comparison) {
    free(comparison->matches);
    free(comparison->likeness);
    *comparison = (lk_comparison){0};
}
