#include "acquire/virtual/bust/bake.h"

#include "acquire/virtual/bust/marks.h"
#include "acquire/virtual/bust/skin.h"
#include "core/memory.h"

#include <omp.h>
#include <string.h>

enum { BAND_ROWS = 32 };

// Each island's triangles carry on this far past its edge, so that filtering finds skin there.
#define MARGIN_PX 3.0f

// The width of a texel in the middle of the face, times the map's size. The canvas has the same resolution.
#define FACE_SCALE_MM 250.0f

typedef struct {
    float traits[LK_TRAIT_COUNT];
} complexion;

// A triangle in the map. The shares of its second and third corners are linear in the offset from its first.
typedef struct {
    lk_vec2 first, second_per_px, third_per_px;
    lk_vec2 low, high; // its bounds
    float texel_mm;
} footprint;

typedef struct {
    const lk_asset *bust;
    const lk_bust_options *options;
    complexion *complexions; // of each vertex
    footprint *footprints;
    lk_canvas canvas;
} bakery;

// Which triangle a texel takes its point from.
typedef struct {
    uint32_t triangle;
    float gap; // how far outside it, as a share of its size; infinite if there is none in reach
} claim;

static footprint find_footprint(const lk_asset *bust, size_t triangle) {
    lk_vec2 px[3];
    lk_vec3 mm[3];
    for (size_t k = 0; k < 3; k++) {
        px[k] = lk_asset_texel(&bust->albedo, bust->uvs[3 * triangle + k]);
        mm[k] = bust->mesh.positions_mm[bust->mesh.triangles[triangle].corner[k]];
    }
    lk_vec2 a = {px[1].x - px[0].x, px[1].y - px[0].y}, b = {px[2].x - px[0].x, px[2].y - px[0].y};
    float area_px = a.x * b.y - a.y * b.x;
    float area_mm = lk_length(lk_cross(lk_sub(mm[1], mm[0]), lk_sub(mm[2], mm[0])));
    return (footprint){px[0],
                       {b.y / area_px, -b.x / area_px},
                       {-a.y / area_px, a.x / area_px},
                       {lk_min(px[0].x, lk_min(px[1].x, px[2].x)), lk_min(px[0].y, lk_min(px[1].y, px[2].y))},
                       {lk_max(px[0].x, lk_max(px[1].x, px[2].x)), lk_max(px[0].y, lk_max(px[1].y, px[2].y))},
                       sqrtf(area_mm / fabsf(area_px))};
}

LK_INLINE lk_vec3 corner_shares(const footprint *f, int x, int y) {
    float dx = (float)x - f->first.x, dy = (float)y - f->first.y;
    float second = dx * f->second_per_px.x + dy * f->second_per_px.y;
    float third = dx * f->third_per_px.x + dy * f->third_per_px.y;
    return (lk_vec3){1 - second - third, second, third};
}

static void claim_band(claim *claims, const bakery *b, int top, int rows) {
    int size = b->options->map_size;
    for (int i = 0; i < rows * size; i++) claims[i] = (claim){0, INFINITY};
    for (uint32_t t = 0; t < b->bust->mesh.triangle_count; t++) {
        const footprint *f = &b->footprints[t];
        int first_row = lk_max_int((int)(f->low.y - MARGIN_PX + 1), top);
        int last_row = lk_min_int((int)(f->high.y + MARGIN_PX), top + rows - 1);
        int left = lk_max_int((int)(f->low.x - MARGIN_PX + 1), 0);
        int right = lk_min_int((int)(f->high.x + MARGIN_PX), size - 1);
        for (int y = first_row; y <= last_row; y++)
            for (int x = left; x <= right; x++) {
                lk_vec3 shares = corner_shares(f, x, y);
                float gap = -lk_min(shares.x, lk_min(shares.y, shares.z));
                claim *c = &claims[(y - top) * size + x];
                if (gap < c->gap) *c = (claim){t, gap};
            }
    }
}

// A texel that no triangle claims repeats a point of the first one, so that it is the colour of skin.
static void find_site(lk_skin_sites *sites, int i, const bakery *b, claim c, int x, int y) {
    const lk_mesh *mesh = &b->bust->mesh;
    const footprint *f = &b->footprints[c.triangle];
    const uint32_t *corner = mesh->triangles[c.triangle].corner;
    lk_vec3 shares = isinf(c.gap) ? (lk_vec3){1, 0, 0} : corner_shares(f, x, y);
    lk_vec3 p = lk_scale(mesh->positions_mm[corner[0]], shares.x);
    p = lk_add_scaled(lk_add_scaled(p, mesh->positions_mm[corner[1]], shares.y),
                      mesh->positions_mm[corner[2]], shares.z);
    sites->points.x[i] = p.x, sites->points.y[i] = p.y, sites->points.z[i] = p.z;
    sites->texel_mm[i] = f->texel_mm;

    // Traits are not carried on past the triangle, which could take them out of range.
    shares = (lk_vec3){lk_max(shares.x, 0), lk_max(shares.y, 0), lk_max(shares.z, 0)};
    shares = lk_scale(shares, 1 / (shares.x + shares.y + shares.z));
    const float *first = b->complexions[corner[0]].traits, *second = b->complexions[corner[1]].traits;
    const float *third = b->complexions[corner[2]].traits;
    for (int t = 0; t < LK_TRAIT_COUNT; t++)
        sites->traits[t][i] = lk_dot(shares, (lk_vec3){first[t], second[t], third[t]});

    float inks[LK_INK_COUNT];
    lk_canvas_read(inks, &b->canvas, p);
    for (int ink = 0; ink < LK_INK_COUNT; ink++) sites->inks[ink][i] = inks[ink];
}

static void paint_row(const bakery *b, const claim *claims, int y) {
    const lk_asset *bust = b->bust;
    lk_skin_sites sites = {0};
    lk_skin_texels texels;
    for (int x = 0; x < b->options->map_size; x += LK_RUN) {
        int count = lk_min_int(LK_RUN, b->options->map_size - x);
        for (int i = 0; i < count; i++) find_site(&sites, i, b, claims[x + i], x + i, y);
        lk_skin_shade(&texels, &sites, b->options->skin_tone, b->options->seed);
        size_t bytes = (size_t)count * sizeof(float);
        for (int c = 0; c < 3; c++) memcpy(lk_image_row(&bust->albedo, c, y) + x, texels.albedo[c], bytes);
        memcpy(lk_image_row(&bust->specular, 0, y) + x, texels.specular, bytes);
        memcpy(lk_image_row(&bust->roughness, 0, y) + x, texels.roughness, bytes);
        memcpy(lk_image_row(&bust->displacement_mm, 0, y) + x, texels.displacement_mm, bytes);
    }
}

// `claims` has room for a band on each thread.
static void paint_maps(const bakery *b, claim *claims, const lk_job *job) {
    const lk_mesh *mesh = &b->bust->mesh;
    int size = b->options->map_size;
#pragma omp parallel num_threads(lk_job_threads(job))
    {
#pragma omp single nowait
        lk_marks_draw(&b->canvas, b->options);
#pragma omp for schedule(dynamic, 1024) nowait
        for (size_t v = 0; v < mesh->vertex_count; v++)
            lk_complexion_at(b->complexions[v].traits, mesh->positions_mm[v]);
#pragma omp for
        for (size_t t = 0; t < mesh->triangle_count; t++) b->footprints[t] = find_footprint(b->bust, t);

        claim *band = claims + (size_t)omp_get_thread_num() * BAND_ROWS * (size_t)size;
#pragma omp for schedule(dynamic)
        for (int top = 0; top < size; top += BAND_ROWS) {
            int rows = lk_min_int(BAND_ROWS, size - top);
            claim_band(band, b, top, rows);
            for (int row = 0; row < rows; row++) paint_row(b, band + (size_t)row * (size_t)size, top + row);
        }
    }
}

lk_status lk_bust_bake(lk_asset *bust, const lk_bust_options *options, const lk_job *job, lk_error *err) {
    int size = options->map_size;
    bakery b = {.bust = bust, .options = options};
    claim *claims = NULL;
    lk_status status;
    LK_TRY(lk_image_create(&bust->albedo, size, size, 3, err));
    LK_TRY(lk_image_create(&bust->specular, size, size, 1, err));
    LK_TRY(lk_image_create(&bust->roughness, size, size, 1, err));
    LK_TRY(lk_image_create(&bust->displacement_mm, size, size, 1, err));
    LK_TRY(lk_canvas_create(&b.canvas, FACE_SCALE_MM / (float)size, err));
    LK_TRY(LK_ALLOCATE(b.complexions, bust->mesh.vertex_count, err));
    LK_TRY(LK_ALLOCATE(b.footprints, bust->mesh.triangle_count, err));
    LK_TRY(LK_ALLOCATE(claims, (size_t)lk_job_threads(job) * BAND_ROWS * (size_t)size, err));
    paint_maps(&b, claims, job);
done:
    free(claims);
    free(b.footprints);
    free(b.complexions);
    lk_image_free(&b.canvas.image);
    return status;
}
