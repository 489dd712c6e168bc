#include "calib/targets/chart_lattice.h"

#include "core/geometry/vector2.h"
#include "core/solve/least_squares.h"

enum { NEIGHBOURS = 4, MOST_NEAR = 256, UNKNOWNS = 8 };

// In sides of a blob, which is a patch less its blurred edge.
static const float least_pitch = 1.02f, most_pitch = 3.2f;

static const float most_miss = 0.2f; // in cells

lk_status lk_chart_lattice_fit(lk_chart_lattice *lattice, lk_error *err) {
    double a[2 * LK_CHART_LATTICE_CELLS + 2][UNKNOWNS] = {0}, b[2 * LK_CHART_LATTICE_CELLS + 2] = {0};
    const lk_vec2 origin = lattice->pixels[0];
    const double unit = hypotf(lattice->pixels[1].x - origin.x, lattice->pixels[1].y - origin.y);
    int rows = 0;
    for (int i = 0; i < lattice->count; i++)
        for (size_t axis = 0; axis < 2; axis++, rows++) {
            const lk_vec2 cell = lattice->cells[i], pixel = lattice->pixels[i];
            const double seen = b[rows] = (axis ? pixel.y - origin.y : pixel.x - origin.x) / unit;
            a[rows][3 * axis] = cell.x, a[rows][3 * axis + 1] = cell.y, a[rows][3 * axis + 2] = 1;
            a[rows][6] = -seen * cell.x, a[rows][7] = -seen * cell.y;
        }
    for (int k = 6; k < UNKNOWNS; k++) a[rows++][k] = 0.1; // a weak pull toward no perspective
    const lk_status status = lk_least_squares(b, NULL, &a[0][0], rows, UNKNOWNS, 1e-9, err);
    lk_vec3 *map = lattice->pixel_from_cell.rows;
    map[2] = (lk_vec3){(float)b[6], (float)b[7], 1};
    for (size_t axis = 0; axis < 2; axis++) {
        const lk_vec3 row = {(float)b[3 * axis], (float)b[3 * axis + 1], (float)b[3 * axis + 2]};
        map[axis] = lk_add_scaled(lk_scale(row, (float)unit), map[2], axis ? origin.y : origin.x);
    }
    return status;
}

static lk_vec2 offset_of(const lk_blob *to, const lk_blob *from) {
    return lk_sub2(to->centre_px, from->centre_px);
}

// The dot product of two offsets, measured so that the blob is a square of side 1.
static float dot_within(const lk_blob *blob, lk_vec2 a, lk_vec2 b) {
    return (a.x * b.x * blob->yy - (a.x * b.y + a.y * b.x) * blob->xy + a.y * b.y * blob->xx) /
           (12 * (blob->xx * blob->yy - blob->xy * blob->xy));
}

// Blobs of about the seed's size that one chart could hold with it, the nearest first.
typedef struct {
    int count, blobs[MOST_NEAR];
    float distances[MOST_NEAR];
} surroundings;

static void survey(surroundings *near, const lk_blob *blobs, int count, int seed) {
    near->count = 0;
    for (int i = 0; i < count; i++) {
        const float ratio = blobs[i].area_px / blobs[seed].area_px;
        if (i == seed || ratio < 0.2f || ratio > 4) continue;
        const lk_vec2 offset = offset_of(&blobs[i], &blobs[seed]);
        const float distance = sqrtf(dot_within(&blobs[seed], offset, offset));
        if (distance < least_pitch || distance > 6 * most_pitch) continue;
        int place = near->count;
        for (; place > 0 && near->distances[place - 1] > distance; place--)
            if (place < MOST_NEAR)
                near->blobs[place] = near->blobs[place - 1],
                near->distances[place] = near->distances[place - 1];
        if (place < MOST_NEAR) near->blobs[place] = i, near->distances[place] = distance;
        near->count = lk_min_int(near->count + 1, MOST_NEAR);
    }
}

static void add(lk_chart_lattice *lattice, const lk_blob *blobs, int blob, lk_vec2 cell) {
    for (int i = 0; i < lattice->count; i++)
        if (lattice->cells[i].x == cell.x && lattice->cells[i].y == cell.y) return;
    const int i = lattice->count++;
    lattice->cells[i] = cell, lattice->pixels[i] = blobs[blob].centre_px, lattice->blobs[i] = blob;
}

// Each round reaches further, with the perspective that the one before has learnt.
static lk_status extend(lk_chart_lattice *lattice, const lk_blob *blobs, const surroundings *near,
                        lk_error *err) {
    for (int round = 1; round <= LK_CHART_LATTICE_REACH + 1; round++) {
        const lk_status status = lk_chart_lattice_fit(lattice, err);
        if (status || (round > 2 && lattice->count < 5)) return status;
        const float reach = (float)lk_min_int(round, LK_CHART_LATTICE_REACH);
        for (int k = 0; k < near->count; k++) {
            const lk_vec2 pixel = blobs[near->blobs[k]].centre_px;
            const lk_vec3 p = lk_solve3(lattice->pixel_from_cell.rows, (lk_vec3){pixel.x, pixel.y, 1});
            const lk_vec2 at = {p.x / p.z, p.y / p.z}, cell = {roundf(at.x), roundf(at.y)};
            if (fabsf(cell.x) <= reach && fabsf(cell.y) <= reach &&
                hypotf(at.x - cell.x, at.y - cell.y) < most_miss)
                add(lattice, blobs, near->blobs[k], cell);
        }
    }
    return lk_chart_lattice_fit(lattice, err);
}

static bool could_be_axes(const lk_blob *blobs, int seed, const surroundings *near, int a, int b) {
    const lk_vec2 x = offset_of(&blobs[near->blobs[a]], &blobs[seed]),
                  y = offset_of(&blobs[near->blobs[b]], &blobs[seed]);
    const float along = near->distances[a], across = near->distances[b];
    return x.x * y.y > x.y * y.x &&
           lk_max(along, across) < lk_min(most_pitch, 1.6f * lk_min(along, across)) &&
           fabsf(dot_within(&blobs[seed], x, y)) < 0.45f * along * across;
}

lk_status lk_chart_lattice_grow(lk_chart_lattice *out, const lk_blob *blobs, int count, int seed,
                                lk_error *err) {
    surroundings near;
    survey(&near, blobs, count, seed);
    out->count = 0;
    const int nearest = lk_min_int(near.count, NEIGHBOURS);
    for (int a = 0; a < nearest; a++)
        for (int b = 0; b < nearest; b++) {
            if (!could_be_axes(blobs, seed, &near, a, b)) continue;
            lk_chart_lattice trial = {0};
            add(&trial, blobs, seed, (lk_vec2){0, 0});
            add(&trial, blobs, near.blobs[a], (lk_vec2){1, 0});
            add(&trial, blobs, near.blobs[b], (lk_vec2){0, 1});
            const lk_status status = extend(&trial, blobs, &near, err);
            if (status) return status;
            if (trial.count > out->count) *out = trial;
        }
    return LK_OK;
}
