#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/bust/template.h"
#include "core/geometry/subdivide.h"
#include "tests/support/support.h"

#include <stdlib.h>

static lk_template head;
static lk_cage cage; // borrows its positions

static int create_cage(void **state) {
    (void)state;
    lk_error err;
    assert_ok(lk_bust_template(&head, &lk_one_thread, &err), &err);
    const lk_polygons *polygons = &head.polygons;
    cage = (lk_cage){polygons->mesh.vertex_count, polygons->face_count, polygons->mesh.positions_mm,
                     calloc(polygons->face_count, sizeof *cage.quads)};
    assert_int_equal(lk_polygons_corner_count(polygons), 4 * cage.quad_count);
    for (size_t c = 0; c < 4 * cage.quad_count; c++) {
        cage.quads[c / 4].corner[c % 4] = polygons->corners[c].vertex;
        cage.quads[c / 4].uv[c % 4] = polygons->uvs[polygons->corners[c].uv];
    }
    return 0;
}

static int free_cage(void **state) {
    (void)state;
    free(cage.quads);
    lk_template_free(&head);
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
static void is_a_manifold_with_four_openings(void **state) {
    (void)state;
    assert_in_range(cage.quad_count, 10000, 30000);
    lk_cage fine;
    lk_error err;
    assert_ok(lk_cage_subdivide(&fine, &cage, &err), &err);
    size_t edge_count = fine.vertex_count - cage.vertex_count - cage.quad_count;
    assert_int_equal(cage.vertex_count + cage.quad_count + 4, edge_count + 2); // Euler's formula
    lk_cage_free(&fine);

    // The only borders are the base, and the second loop of each rim.
    size_t lowest_count = 0, rim_count = 0;
    float lowest_mm = 0;
    for (size_t v = 0; v < cage.vertex_count; v++) lowest_mm = fminf(lowest_mm, cage.positions_mm[v].y);
    for (size_t v = 0; v < cage.vertex_count; v++) {
        lowest_count += cage.positions_mm[v].y < lowest_mm + 0.01f;
        rim_count += head.regions[v] != LK_REGION_SKIN;
    }
    assert_int_equal(2 * edge_count - 4 * cage.quad_count, lowest_count + rim_count / 2);
}

// Loops that are concentric have no pole between them, so each step outward finds as many vertices.
static void loops_ring_the_eyes_and_mouth(void **state) {
    (void)state;
    enum { LOOPS = 12 };
    static int steps[30000];
    for (int region = LK_REGION_MOUTH; region <= LK_REGION_SOCKET; region++) {
        int rim_count = 0;
        for (size_t v = 0; v < cage.vertex_count; v++) rim_count += steps[v] = head.regions[v] == region;
        assert_in_range(rim_count, 100, 400);
        for (int step = 1; step <= LOOPS; step++) {
            int count = 0;
            for (size_t c = 0; c < 4 * cage.quad_count; c++) {
                const uint32_t from = cage.quads[c / 4].corner[c % 4],
                               to = cage.quads[c / 4].corner[(c + 1) % 4];
                if (steps[from] == step && !steps[to]) steps[to] = step + 1, count++;
            }
            assert_int_equal(count, rim_count / 2);
        }
    }
}

static lk_vec3 landmark_mm(int index) { return cage.positions_mm[head.landmarks[index]]; }
static float apart_mm(int a, int b) { return lk_length(lk_sub(landmark_mm(a), landmark_mm(b))); }

static void landmarks_are_those_of_a_relaxed_face(void **state) {
    (void)state;
    for (int i = 0; i < LK_LANDMARK_COUNT; i++) {
        assert_int_equal(head.regions[head.landmarks[i]], LK_REGION_SKIN);
        for (int j = 0; j < i; j++)
            if (head.landmarks[i] == head.landmarks[j]) fail_msg("landmarks %d and %d are one vertex", j, i);
    }
    // Each of these runs goes from the sitter's right to the left, or back.
    static const int runs[][3] = {{2, 14, 1},   {17, 26, 1}, {31, 35, 1},  {36, 39, 1},
                                  {39, 41, -1}, {42, 45, 1}, {45, 47, -1}, {48, 54, 1},
                                  {54, 59, -1}, {60, 64, 1}, {64, 67, -1}};
    for (size_t r = 0; r < sizeof runs / sizeof *runs; r++)
        for (int i = runs[r][0]; i < runs[r][1]; i++)
            assert_true((float)runs[r][2] * (landmark_mm(i + 1).x - landmark_mm(i).x) > 1);
    assert_between(apart_mm(36, 45), 85, 95);
    assert_between(landmark_mm(43).y - landmark_mm(47).y, 7, 10);
    for (int i = 0; i < 3; i++) assert_between(landmark_mm(61 + i).y - landmark_mm(67 - i).y, 0, 0.2);
    for (size_t v = 0; v < cage.vertex_count; v++)
        assert_true(cage.positions_mm[v].z < landmark_mm(30).z + 0.5f);
}

static void is_symmetric(void **state) {
    (void)state;
    size_t half = cage.quad_count / 2;
    for (size_t q = 0; q < half; q++)
        for (int k = 0; k < 4; k++) {
            lk_vec3 left = corner_mm(q, k), right = corner_mm(half + q, 6 - k);
            assert_true(left.x >= 0 && left.x == -right.x && left.y == right.y && left.z == right.z);
        }
}

// Of an eye or the mouth, where two quads share a whole turn and the rims meet face to face.
static bool is_in_corner(lk_vec3 p) {
    static const int corners[] = {36, 39, 42, 45, 60, 64};
    for (int i = 0; i < 6; i++)
        if (lk_length(lk_sub(p, landmark_mm(corners[i]))) < 0.01f) return true;
    return false;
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
            if (is_in_corner(p)) continue;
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
    assert_between(face_mm, 1.5, 2.5);
    assert_between(face_mm, 1, 0.7 * rest_mm);
    assert_true(count[1] > count[0]);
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
        for (int k = 0; k < 4; k++)
            if (!(uv_turn(uv[k], uv[(k + 1) % 4], uv[(k + 2) % 4]) > 0))
                fail_msg("quad %zu's UVs flip near (%.1f, %.1f, %.1f)", q, corner_mm(q, k).x,
                         corner_mm(q, k).y, corner_mm(q, k).z);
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
        cmocka_unit_test(is_a_manifold_with_four_openings),
        cmocka_unit_test(loops_ring_the_eyes_and_mouth),
        cmocka_unit_test(landmarks_are_those_of_a_relaxed_face),
        cmocka_unit_test(is_symmetric),
        cmocka_unit_test(has_no_folded_quad),
        cmocka_unit_test(quads_are_square_and_smallest_on_the_face),
        cmocka_unit_test(uvs_neither_flip_nor_overlap),
        cmocka_unit_test(face_gets_most_texels),
    };
    return cmocka_run_group_tests(tests, create_cage, free_cage);
}
