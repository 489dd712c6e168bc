#include "reconstruct/maps/gradient/loan.h"

#include "core/formats/lighting.h"
#include "core/image/filter.h"
#include "core/memory.h"
#include "core/solve/least_squares.h"
#include "reconstruct/maps/gradient/color.h"

#include <omp.h>
#include <string.h>

enum { BLOCK = 6 };

// The lender's frames are held whole, so larger ones are binned to this.
static const double most_pixels = 4e6;

static const lk_frame *cross_twin(const lk_take *take, int camera, const lk_frame *own) {
    for (const lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++)
        if (frame->camera == camera && frame->polarization == LK_CROSS &&
            lk_frames_lit_alike(frame, own, &take->rig))
            return frame;
    return NULL;
}

static void choose_lender(lk_conditions *out, const lk_conditions *own, const lk_take *take, lk_vec3 eye_mm) {
    const int count = own->count;
    float nearest = 0.707f;
    for (int camera = 0; camera < take->rig.camera_count; camera++) {
        const lk_camera *other = &take->rig.cameras[camera].camera;
        if (lk_min_int(other->width, other->height) < 2) continue; // nothing to interpolate between
        const float cosine = lk_dot(lk_unit(eye_mm), lk_unit(lk_camera_lens(other).eye_mm));
        lk_conditions lent = *own;
        int f = 0;
        for (; f < count && (lent.frames[f] = cross_twin(take, camera, own->frames[f])); f++)
            lent.frames[count + f] = own->frames[f], lent.parallel[f] = count + f;
        if (f < count || cosine <= nearest) continue;
        lent.frame_count = lent.broad_count = 2 * count;
        lent.gives_specular = true, lent.gives_specular_normals = own->gives_normals;
        *out = lent, nearest = cosine;
    }
}

static lk_status read_pictures(lk_loan *loan, const lk_frames *own, const lk_job *job, lk_error *err) {
    lk_frames lent;
    lk_vec3 columns[3];
    lk_status status;
    LK_TRY(lk_frames_read(&lent, own->take, loan->conditions.frames, loan->conditions.count, job, err));
    const lk_camera *camera = &lent.camera->camera;
    const int bin = lk_camera_bin_within(camera, most_pixels);
    const lk_camera binned = lk_camera_binned(camera, bin);
    loan->lender = lk_camera_lens(&binned);
    for (int c = 0; c < 3; c++) {
        const lk_vec3 srgb = {lent.srgb_from_camera[0][c], lent.srgb_from_camera[1][c],
                              lent.srgb_from_camera[2][c]};
        LK_TRY(lk_camera_color(&columns[c], own, srgb, err));
    }
    const float mix[3][3] = {{columns[0].x, columns[1].x, columns[2].x},
                             {columns[0].y, columns[1].y, columns[2].y},
                             {columns[0].z, columns[1].z, columns[2].z}};
    for (int f = 0; f < lent.count; f++) {
        LK_TRY(lk_frames_binned(&loan->pictures[f], &lent, f, bin, job, err));
        lk_mix_colors(&loan->pictures[f], mix);
    }
done:
    lk_frames_free(&lent);
    return status;
}

static lk_status find_seen(const lk_loan *loan, const lk_sites *sites, const lk_job *job, lk_error *err) {
    const float right = (float)loan->pictures->width - 1, bottom = (float)loan->pictures->height - 1;
#pragma omp parallel for schedule(dynamic, 4) num_threads(lk_job_threads(job))
    for (int y = 0; y < loan->seen.height; y++)
        for (int x = 0; x < loan->seen.width; x++) {
            const lk_site s = lk_site_at(sites, x, y);
            const lk_vec3 at = lk_lens_project(&loan->lender, s.point_mm);
            float *seen = &loan->seen.pixels[s.index];
            *seen = s.known && at.z > 0 && at.x > 0 && at.y > 0 && at.x < right && at.y < bottom &&
                            lk_dot(s.normal, lk_unit(lk_sub(loan->lender.eye_mm, s.point_mm))) > 0.3f
                        ? 1
                        : 0;
            if (*seen > 0) lk_ray_visibility(seen, sites->scene, s.point_mm, &loan->lender.eye_mm, 1);
        }
    // The edge of what is seen is known only to a site or so.
    const lk_status status = lk_image_blur(&loan->seen, 0.8f, job, err);
    for (size_t i = 0; i < lk_image_area(&loan->seen); i++)
        loan->seen.pixels[i] = lk_smoothstep(0.7f, 0.95f, loan->seen.pixels[i]);
    return status;
}

LK_KERNEL static void borrow_row(lk_tile *tiles, const lk_loan *loan, lk_rect rect, int row) {
    const lk_lens lens = loan->lens, lender = loan->lender;
    const int width = loan->pictures->width, count = rect.width;
    const float right = (float)width - 1.01f, bottom = (float)loan->pictures->height - 1.01f;
    float depth_mm[LK_TILE_WIDTH], across[LK_TILE_WIDTH], down[LK_TILE_WIDTH];
    int index[LK_TILE_WIDTH];
    lk_image_expand_row(depth_mm, &loan->depth_mm, 0, loan->depth_bin, rect.x, rect.y + row, count);
    for (int i = 0; i < count; i++) {
        const lk_vec3 at = lk_lens_project(
            &lender, lk_lens_point(&lens, (float)(rect.x + i), (float)(rect.y + row), depth_mm[i]));
        const float x = lk_clamp(at.x, 0, right), y = lk_clamp(at.y, 0, bottom);
        index[i] = (int)y * width + (int)x, across[i] = x - (float)(int)x, down[i] = y - (float)(int)y;
    }
    for (int f = 0; f < loan->conditions.count; f++)
        for (int c = 0; c < 4; c++) {
            const float *restrict above = lk_image_plane(&loan->pictures[f], c), *restrict below =
                                                                                     above + width;
            float *restrict out = c < 3 ? tiles[f].rgb[c][row] : tiles[f].clipped[row];
#pragma omp simd
            for (int i = 0; i < count; i++)
                out[i] = lk_mix(lk_mix(above[index[i]], above[index[i] + 1], across[i]),
                                lk_mix(below[index[i]], below[index[i] + 1], across[i]), down[i]);
        }
}

// Averages the borrowed frames over one row of sites.
static void bin_sites(const lk_sites *sites, const lk_loan *loan, const lk_camera *camera, lk_tile *tiles,
                      int site_y) {
    const int bin = sites->bin, top = site_y * bin, rows = lk_min_int(bin, camera->height - top);
    for (int y = top; y < top + rows; y++)
        for (int left = 0; left < camera->width; left += LK_TILE_WIDTH) {
            const lk_rect rect = lk_tile_rect(left, y, camera->width, y + 1);
            borrow_row(tiles, loan, rect, 0);
            for (int i = 0; i < rect.width; i++) {
                const int x = (left + i) / bin;
                const float share = 1 / (float)(rows * lk_min_int(bin, camera->width - x * bin));
                for (int k = 0; k < 4 * loan->conditions.count; k++)
                    lk_image_row(&sites->frames[k / 4], k % 4, site_y)[x] +=
                        share * (k % 4 < 3 ? tiles[k / 4].rgb[k % 4][0][i] : tiles[k / 4].clipped[0][i]);
            }
        }
}

static lk_status borrow_sites(lk_sites *sites, const lk_loan *loan, const lk_camera *camera,
                              const lk_job *job, lk_error *err) {
    const int count = loan->conditions.count, threads = lk_job_threads(job);
    lk_tile *tiles = NULL;
    lk_status status;
    memcpy(sites->frames + count, sites->frames, (size_t)count * sizeof *sites->frames);
    memset(sites->frames, 0, (size_t)count * sizeof *sites->frames);
    for (int f = 0; f < count; f++)
        LK_TRY(lk_image_create(&sites->frames[f], sites->camera.width, sites->camera.height, 4, err));
    LK_TRY(LK_ALLOCATE(tiles, threads * count, err));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int y = 0; y < sites->camera.height; y++)
        bin_sites(sites, loan, camera, tiles + (ptrdiff_t)omp_get_thread_num() * count, y);
done:
    free(tiles);
    return status;
}

// The mean of a block of sites of one frame, if the lender sees them all and none is clipped; else 0. Noise
// would pass for variety in the skin's colour.
static lk_vec3 block_color(const lk_loan *loan, const lk_sites *sites, int frame, int left, int top) {
    lk_vec3 sum = {0};
    for (int k = 0; k < BLOCK * BLOCK; k++) {
        const size_t i = lk_image_index(&loan->seen, left + k % BLOCK, top + k / BLOCK);
        if (loan->seen.pixels[i] < 1 || lk_sites_clipped_share(sites, frame, i) > 0) return (lk_vec3){0};
        sum = lk_add_scaled(sum, lk_image_get3(&sites->frames[frame], i), 1.0f / (BLOCK * BLOCK));
    }
    return sum;
}

// Red, then blue, less green: in those a pair agrees.
static void add_block(double normal[3][3], double pull[3], lk_vec3 d, lk_vec3 p, lk_vec3 white) {
    const double rows[2][4] = {{d.x / white.x, -d.y / white.y, 0, p.x / white.x - p.y / white.y},
                               {0, -d.y / white.y, d.z / white.z, p.z / white.z - p.y / white.y}};
    for (int k = 0; d.y > 0 && p.y > 0 && k < 6; k++) {
        const double *row = rows[k / 3];
        for (int j = 0; j < 3; j++) normal[k % 3][j] += row[k % 3] * row[j];
        pull[k % 3] += row[k % 3] * row[3];
    }
}

// With the right gains, a pair differs only by light of the colour `white`. The skin's own colour fixes their
// mean, and its variety how they differ. Where those say nothing, weak pulls keep them equal, and at 1.
static lk_status fit_gains(double gains[3], const lk_loan *loan, const lk_sites *sites, lk_vec3 white,
                           lk_error *err) {
    const int count = loan->conditions.count;
    double normal[3][3] = {{0}};
    gains[0] = gains[1] = gains[2] = 0;
    for (int f = 0; f < count; f++)
        for (int y = 0; y + BLOCK <= loan->seen.height; y += BLOCK)
            for (int x = 0; x + BLOCK <= loan->seen.width; x += BLOCK)
                add_block(normal, gains, block_color(loan, sites, f, x, y),
                          block_color(loan, sites, count + f, x, y), white);
    const double equal = 1e-4 * normal[1][1] + 1e-20, unit = 0.1 * equal;
    for (int k = 0; k < 9; k++) normal[k / 3][k % 3] += k / 3 == k % 3 ? 2 * equal + unit : -equal;
    for (int c = 0; c < 3; c++) gains[c] += unit;
    return lk_least_squares(gains, NULL, &normal[0][0], 3, 3, 1e-12, err);
}

static lk_status match_gains(const lk_loan *loan, const lk_sites *sites, const lk_frames *frames,
                             lk_error *err) {
    lk_vec3 white;
    double gains[3];
    lk_status status;
    LK_TRY(lk_camera_white(&white, frames, err));
    LK_TRY(fit_gains(gains, loan, sites, white, err));
    const float mix[3][3] = {{(float)gains[0]}, {0, (float)gains[1]}, {0, 0, (float)gains[2]}};
    for (int f = 0; f < loan->conditions.count; f++) {
        lk_mix_colors(&loan->pictures[f], mix);
        lk_mix_colors(&sites->frames[f], mix);
    }
done:
    return status;
}

// Where the lender does not see, the diffuse light's share of the camera's own frames continues smoothly.
static lk_status continue_unseen(const lk_loan *loan, const lk_sites *sites, const lk_job *job,
                                 lk_error *err) {
    const int count = loan->conditions.count;
    for (int k = 0; k < 3 * count; k++)
        for (size_t i = 0; i < lk_image_area(&loan->share); i++)
            lk_image_plane(&loan->share, k)[i] =
                lk_clamp(lk_image_plane(&sites->frames[k / 3], k % 3)[i] /
                             lk_max(lk_image_plane(&sites->frames[count + k / 3], k % 3)[i], 1e-9f),
                         0, 1.5f);
    const lk_status status = lk_image_fill(&loan->share, &loan->seen, job, err);
    for (int k = 0; k < 3 * count; k++)
        for (size_t i = 0; i < lk_image_area(&loan->share); i++)
            lk_image_plane(&sites->frames[k / 3], k % 3)[i] =
                lk_image_plane(&loan->share, k)[i] * lk_image_plane(&sites->frames[count + k / 3], k % 3)[i];
    return status;
}

lk_status lk_loan_create(lk_loan *out, lk_sites *sites, const lk_frames *frames,
                         const lk_conditions *conditions, const lk_image *depth_mm, int depth_bin,
                         const lk_job *job, lk_error *err) {
    *out = (lk_loan){
        .lens = lk_camera_lens(&frames->camera->camera), .depth_bin = depth_bin, .site_bin = sites->bin};
    if (conditions->frames[0]->polarization != LK_PARALLEL || !sites->scene) return LK_OK;
    choose_lender(&out->conditions, conditions, frames->take, out->lens.eye_mm);
    if (!out->conditions.count) return LK_OK;
    lk_image known = {0};
    lk_status status;
    LK_TRY(lk_image_copy(&known, depth_mm, err));
    for (size_t i = 0; i < lk_image_area(&known); i++) known.pixels[i] = known.pixels[i] > 0 ? 1 : 0;
    LK_TRY(lk_image_copy(&out->depth_mm, depth_mm, err));
    LK_TRY(lk_image_fill(&out->depth_mm, &known, job, err));
    LK_TRY(lk_image_create(&out->seen, sites->camera.width, sites->camera.height, 1, err));
    LK_TRY(
        lk_image_create(&out->share, sites->camera.width, sites->camera.height, 3 * conditions->count, err));
    LK_TRY(read_pictures(out, frames, job, err));
    LK_TRY(find_seen(out, sites, job, err));
    LK_TRY(borrow_sites(sites, out, &frames->camera->camera, job, err));
    LK_TRY(match_gains(out, sites, frames, err));
    LK_TRY(continue_unseen(out, sites, job, err));
done:
    lk_image_free(&known);
    return status;
}

void lk_loan_free(lk_loan *loan) {
    for (int f = 0; f < LK_MAX_CONDITIONS; f++) lk_image_free(&loan->pictures[f]);
    lk_image_free(&loan->depth_mm);
    lk_image_free(&loan->seen);
    lk_image_free(&loan->share);
}

LK_KERNEL static void cover_unseen(lk_tile *restrict cross, const lk_tile *restrict parallel,
                                   const lk_loan *loan, int condition, lk_rect rect, int row) {
    float seen[LK_TILE_WIDTH], share[LK_TILE_WIDTH];
    lk_image_expand_row(seen, &loan->seen, 0, loan->site_bin, rect.x, rect.y + row, rect.width);
    for (int c = 0; c < 3; c++) {
        lk_image_expand_row(share, &loan->share, 3 * condition + c, loan->site_bin, rect.x, rect.y + row,
                            rect.width);
        for (int i = 0; i < rect.width; i++)
            cross->rgb[c][row][i] =
                lk_mix(share[i] * parallel->rgb[c][row][i], cross->rgb[c][row][i], seen[i]);
    }
    for (int i = 0; i < rect.width; i++)
        cross->clipped[row][i] =
            lk_mix(parallel->clipped[row][i], cross->clipped[row][i], seen[i]) > 0.1f ? 1 : 0;
}

void lk_loan_tiles(lk_tile *out, const lk_loan *loan, const lk_frames *frames, int count, lk_rect rect) {
    const int lent = loan->conditions.count;
    for (int f = lent; f < count; f++) lk_frames_tile(&out[f], frames, f - lent, rect);
    for (int row = 0; lent && row < rect.height; row++) {
        borrow_row(out, loan, rect, row);
        for (int f = 0; f < lent; f++) cover_unseen(&out[f], &out[lent + f], loan, f, rect, row);
    }
}
