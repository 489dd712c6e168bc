#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/bust/template.h"
#include "core/geometry/subdivide.h"
#include "tests/support/support.h"

#include <stdlib.h>

static lk_cage cage;

static int create_cage(void **state) {
    (void)state;
    lk_error err;
    return lk_bust_template(&cage, &(lk_job){0}, &err);
}

static int free_cage(void **state) {
    (void)state;
    lk_cage_free(&cage);
    return 0;
}

static lk_vec3 corner_mm(size_t quad, int k) { return cage.positions_mm[cage.quads[quad].corner[k % 4]]; }
static lk_vec3 side_mm(size_t quad, int k) { return lk_sub(corner_mm(quad, k + 1), corner_mm(quad, k)); }

// From the hairline to under the chin, and back to the ears.
static bool on_face(size_t quad) {
    lk_vec3 p = corner_mm(quad, 0);
    return p.z > 0 && p.y > -85 && p.y < 110;
}

static float uv_turn(lk_vec2 a, lk_vec2 b, lk_vec2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static float uv_area(size_t quad) {
    const lk_vec2 *uv = cage.quads[quad].uv;
    return (uv_turn(uv[0], uv[1], uv[2]) + uv_turn(uv[0], uv[2], uv[3])) / 2;
}

// Subdivision refuses an edge that is not manifold, and adds a vertex for every face and edge.
static void is_a_manifold_disc_within_budget(void **state) {
    (void)state;
    assert_in_range(cage.quad_count, 10000, 30000);
    lk_cage fine;
    lk_error err;
    assert_ok(lk_cage_subdivide(&fine, &cage, &err), &err);
    size_t edge_count = fine.vertex_count - cage.vertex_count - cage.quad_count;
    assert_int_equal(cage.vertex_count + cage.quad_count - edge_count, 1);
    lk_cage_free(&fine);

    size_t lowest_count = 0;
    float lowest_mm = 0;
    for (size_t v = 0; v < cage.vertex_count; v++) lowest_mm = fminf(lowest_mm, cage.positions_mm[v].y);
    for (size_t v = 0; v < cage.vertex_count; v++) lowest_count += cage.positions_mm[v].y < lowest_mm + 0.01f;
    assert_int_equal(2 * edge_count - 4 * cage.quad_count, lowest_count); // the only opening is the base
}

static void is_symmetric(void **state) {
    (void)state;
    size_t half = cage.quad_count / 2;
    for (size_t q = 0; q < half; q++)
        for (int k = 0; k < 4; k++) {
            lk_vec3 left = corner_mm(q, k), right = corner_mm(half + q, 3 - k);
            assert_true(left.x >= 0 && left.x == -right.x && left.y == right.y && left.z == right.z);
        }
}

// Every corner turns the way that its quad faces, and the quad faces as its neighbours do.
static void has_no_folded_quad(void **state) {
    (void)state;
    lk_vec3 *around = calloc(cage.vertex_count, sizeof *around);
    assert_non_null(around);
    for (size_t q = 0; q < cage.quad_count; q++)
        for (int k = 0; k < 4; k++) {
            lk_vec3 *sum = &around[cage.quads[q].corner[k]];
            *sum = lk_add(*sum, lk_unit(lk_cage_quad_area(&cage, q)));
        }
    int folded = 0;
    for (size_t q = 0; q < cage.quad_count; q++)
        for (int k = 0; k < 4; k++) {
            lk_vec3 facing = lk_cage_quad_area(&cage, q), p = corner_mm(q, k);
            if (lk_dot(lk_cross(side_mm(q, k + 3), side_mm(q, k)), facing) > 0 &&
                lk_dot(around[cage.quads[q].corner[k]], facing) > 0)
                continue;
            print_error("quad %zu is folded at (%.1f, %.1f, %.1f)\n", q, p.x, p.y, p.z);
            folded++;
        }
    free(around);
    assert_int_equal(folded, 0);
}

static void quads_are_square_and_smallest_on_the_face(void **state) {
    (void)state;
    double area_mm2[2] = {0}, count[2] = {0}, oblong = 0, worst = 0;
    for (size_t q = 0; q < cage.quad_count; q++) {
        float ratio = (lk_length(side_mm(q, 0)) + lk_length(side_mm(q, 2))) /
                      (lk_length(side_mm(q, 1)) + lk_length(side_mm(q, 3)));
        float stretch = fmaxf(ratio, 1 / ratio);
        oblong += stretch > 2;
        worst = fmax(worst, stretch);
        area_mm2[on_face(q)] += lk_length(lk_cage_quad_area(&cage, q));
        count[on_face(q)]++;
    }
    double face_mm = sqrt(area_mm2[1] / count[1]), rest_mm = sqrt(area_mm2[0] / count[0]);
    print_message(
        "%zu quads: %.1f mm on the face, %.1f mm elsewhere; %.1f%% longer than 2:1, the worst %.1f:1\n",
        cage.quad_count, face_mm, rest_mm, 100 * oblong / (double)cage.quad_count, worst);
    assert_between(face_mm, 1, 0.7 * rest_mm);
    assert_between(oblong / (double)cage.quad_count, 0, 0.15);
    assert_between(worst, 1, 7); // in the ear
}

// Marks the samples that lie strictly inside a quad, and counts those that were marked already.
static int cover_samples(bool *covered, int size, const lk_vec2 *uv) {
    lk_vec2 low = uv[0], high = uv[0];
    for (int k = 1; k < 4; k++) {
        low = (lk_vec2){fminf(low.x, uv[k].x), fminf(low.y, uv[k].y)};
        high = (lk_vec2){fmaxf(high.x, uv[k].x), fmaxf(high.y, uv[k].y)};
    }
    assert_true(low.x > 0 && low.y > 0 && high.x < 1 && high.y < 1);
    int overlaps = 0;
    for (int y = (int)(low.y * (float)size); y <= (int)(high.y * (float)size); y++)
        for (int x = (int)(low.x * (float)size); x <= (int)(high.x * (float)size); x++) {
            lk_vec2 sample = {((float)x + 0.5f) / (float)size, ((float)y + 0.5f) / (float)size};
            bool inside = true;
            for (int k = 0; k < 4; k++) inside &= uv_turn(uv[k], uv[(k + 1) % 4], sample) > 1e-9f;
            overlaps += inside && covered[y * size + x];
            covered[y * size + x] |= inside;
        }
    return overlaps;
}

static void uvs_neither_flip_nor_overlap(void **state) {
    (void)state;
    enum { SIZE = 1024 };
    static bool covered[SIZE * SIZE];
    for (size_t q = 0; q < cage.quad_count; q++) {
        const lk_vec2 *uv = cage.quads[q].uv;
        for (int k = 0; k < 4; k++) assert_true(uv_turn(uv[k], uv[(k + 1) % 4], uv[(k + 2) % 4]) > 0);
        assert_int_equal(cover_samples(covered, SIZE, uv), 0);
    }
}

static void face_gets_most_texels(void **state) {
    (void)state;
    double used = 0, face = 0, front = 0, front_mm2 = 0;
    for (size_t q = 0; q < cage.quad_count; q++) {
        used += uv_area(q);
        if (!on_face(q)) continue;
        face += uv_area(q);
        if (corner_mm(q, 0).z < 45) continue;
        front += uv_area(q);
        front_mm2 += lk_length(lk_cage_quad_area(&cage, q));
    }
    double texel_mm = sqrt(front_mm2 / front) / lk_bust_defaults().map_size;
    print_message("%.0f%% of the tile is used and %.0f%% is face; %.3f mm a texel on its front\n", 100 * used,
                  100 * face, texel_mm);
    assert_between(face, 0.5, 1);
    assert_between(texel_mm, 0.1, 0.15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_a_manifold_disc_within_budget),
        cmocka_unit_test(is_symmetric),
        cmocka_unit_test(has_no_folded_quad),
        cmocka_unit_test(quads_are_square_and_smallest_on_the_face),
        cmocka_unit_test(uvs_neither_flip_nor_overlap),
        cmocka_unit_test(face_gets_most_texels),
    };
    return cmocka_run_group_tests(tests, create_cage, free_cage);
}
