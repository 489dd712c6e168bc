// Takes of fringes alone. The virtual ones are at 1 mm a pixel, where a tenth of a pixel of disparity is
// 0.36 mm of depth.
#include "core/geometry/rays.h"
#include "core/image/write.h"
#include "core/solve/least_squares.h"

#include "tests/support/pictures.h"
#include "tests/support/score.h"
#include "tests/support/subject.h"

#include <stdlib.h>
#include <string.h>

static lk_virtual_options fringes_alone(void) {
    lk_virtual_options options = small_stage();
    options.gradients = false;
    return options;
}

static void every_kind_of_fringe_works_at_any_gamma(void **state) {
    (void)state;
    const struct {
        lk_fringe_kind kind;
        float gamma;
        double surface_mm, p99_mm; // a third above those measured
    } cases[] = {{LK_FRINGES_COLOR, 1, 0.095, 0.35},
                 {LK_FRINGES_COLOR, 2.8f, 0.105, 0.37},
                 {LK_FRINGES_PHASE, 0.5f, 0.092, 0.33},
                 {LK_FRINGES_PHASE, 2.2f, 0.067, 0.24},
                 {LK_FRINGES_GRAY_CODE, 2.2f, 0.067, 0.23}};
    lk_asset head = head_subject(2);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lk_virtual_options options = fringes_alone();
        options.fringes = cases[i].kind, options.projector_gamma = cases[i].gamma;
        const scan_score score = shoot_and_score(&head, &options, 0);
        print_score("fringes", score);
        assert_between(score.coverage, 0.995, 1);
        assert_between(score.stray, 0, 0.001);
        assert_between(score.surface_mm, 0, cases[i].surface_mm);
        assert_between(score.surface_p99_mm, 0, cases[i].p99_mm);
        assert_true(isnan(score.albedo_error) && isnan(score.normal_deg));
    }
    lk_asset_free(&head);
}

// Under the address sanitizer this also shows that both cameras' signatures have one length.
static void fringes_may_be_in_the_red_channel_alone(void **state) {
    (void)state;
    lk_asset head = head_subject(2);
    const lk_virtual_options options = fringes_alone();
    test_session session = shoot_session("red", &head, &options);
    lk_error err;
    for (int f = 0; f < session.take.frame_count; f++) {
        lk_image picture = read_image(session.take.frames[f].path, NULL);
        memset(lk_image_plane(&picture, 1), 0, 2 * lk_image_area(&picture) * sizeof(float));
        assert_ok(lk_image_write_exr(session.take.frames[f].path, &picture, &err), &err);
        lk_image_free(&picture);
    }
    assert_between(score_scan(reconstruct_take("scan", &session.take).text, &session.truth, 0).coverage, 0.98,
                   1);
    session_free(&session);
    lk_asset_free(&head);
}

static void a_first_camera_with_no_partner_does_not_stop_the_others(void **state) {
    (void)state;
    lk_asset head = head_subject(2);
    lk_virtual_options options = fringes_alone();
    options.camera_count = 3, options.mounts[2] = options.mounts[0], options.mounts[0].azimuth_deg = 90;
    assert_between(shoot_and_score(&head, &options, 1).coverage, 0.9, 1);
    lk_asset_free(&head);
}

typedef struct {
    lk_vec3 centre_mm;
    float radius_mm;
} ball;

// Rings close enough to keep a ball of 300 mm round to 0.1 mm.
static lk_asset two_balls(const ball balls[2]) {
    lk_asset both = {0};
    lk_error err;
    for (size_t b = 0; b < 2; b++) {
        lk_asset one = ball_subject(balls[b].centre_mm, balls[b].radius_mm, 100);
        const size_t vertices = one.mesh.vertex_count, triangles = one.mesh.triangle_count;
        if (b == 0) assert_ok(lk_mesh_create(&both.mesh, 2 * vertices, 2 * triangles, &err), &err);
        memcpy(both.mesh.positions_mm + b * vertices, one.mesh.positions_mm, vertices * sizeof(lk_vec3));
        for (size_t t = 0; t < triangles; t++)
            for (int k = 0; k < 3; k++)
                both.mesh.triangles[b * triangles + t].corner[k] =
                    one.mesh.triangles[t].corner[k] + (uint32_t)(b * vertices);
        lk_asset_free(&one);
    }
    return both;
}

// Counts the scan's triangles whose middles lie within 2 mm of each ball, and then the rest.
static void sort_triangles(int counts[3], const ball balls[2]) {
    lk_asset asset = two_balls(balls);
    const lk_virtual_options options = fringes_alone();
    test_session session = shoot_session("balls", &asset, &options);
    lk_mesh mesh = read_scan_mesh(reconstruct_take("scan", &session.take).text);
    counts[0] = counts[1] = counts[2] = 0;
    for (size_t t = 0; t < mesh.triangle_count; t++) {
        lk_vec3 middle_mm = {0};
        for (int k = 0; k < 3; k++)
            middle_mm = lk_add_scaled(middle_mm, mesh.positions_mm[mesh.triangles[t].corner[k]], 1.0f / 3);
        int b = 0;
        while (b < 2 && fabsf(lk_length(lk_sub(middle_mm, balls[b].centre_mm)) - balls[b].radius_mm) > 2) b++;
        counts[b]++;
    }
    print_message("triangles: %d near, %d far, %d on neither\n", counts[0], counts[1], counts[2]);
    lk_mesh_free(&mesh);
    session_free(&session);
    lk_asset_free(&asset);
}

// The near ball's outline holds 11,300 pixels, or twice as many triangles, and its rim is seen edge on.
static void a_distant_wall_is_left_out(void **state) {
    (void)state;
    int counts[3];
    sort_triangles(counts, (ball[]){{{0, 0, 0}, 60}, {{0, 0, -1400}, 1000}});
    assert_between(counts[0], 17000, 24000);
    assert_int_equal(counts[1], 0);
    assert_between(counts[2], 0, 20);
}

static void no_skirt_spans_a_depth_step(void **state) {
    (void)state;
    int counts[3];
    sort_triangles(counts, (ball[]){{{0, 0, 0}, 60}, {{0, 0, -370}, 300}});
    assert_between(counts[0], 17000, 24000);
    assert_between(counts[1], 60000, 100000);
    assert_between(counts[2], 0, 20);
}

static lk_image depth_seen(const lk_mesh *mesh, const lk_lens *lens, const lk_image *wanted) {
    lk_ray_scene *scene;
    lk_image depth_mm;
    lk_error err;
    assert_ok(lk_ray_scene_create(&scene, mesh, &(lk_job){.threads = 1}, &err), &err);
    assert_ok(lk_image_create(&depth_mm, wanted->width, wanted->height, 1, &err), &err);
    for (int y = 0; y < wanted->height; y++)
        for (int x = 0; x < wanted->width; x++) {
            lk_hit hit; // a ray straight through a vertex can slip between its triangles
            if (lk_ray_cast(&hit, scene, lens->eye_mm, lk_lens_ray(lens, (float)x + 0.01f, (float)y + 0.02f)))
                lk_image_row(&depth_mm, 0, y)[x] = hit.distance;
        }
    lk_ray_scene_free(scene);
    return depth_mm;
}

// The RMS distance from a plane of the patch that the data set names as flat.
static double flatness_mm(const lk_image *depth_mm, const lk_lens *lens) {
    enum { LEFT = 20, TOP = 760, WIDTH = 70, COUNT = WIDTH * 90 };
    static double points[COUNT][3], terms[COUNT][3], plane[COUNT];
    int count = 0;
    for (int pixel = 0; pixel < COUNT; pixel++) {
        const int x = LEFT + pixel % WIDTH, y = TOP + pixel / WIDTH;
        if (lk_image_row(depth_mm, 0, y)[x] == 0) continue;
        const int i = count++;
        const lk_vec3 p = lk_lens_point(lens, (float)x, (float)y, lk_image_row(depth_mm, 0, y)[x]);
        points[i][0] = terms[i][0] = p.x, points[i][1] = terms[i][1] = p.y;
        points[i][2] = plane[i] = p.z, terms[i][2] = 1;
    }
    assert_between(count, 0.95 * COUNT, COUNT);
    lk_error err;
    assert_ok(lk_least_squares(plane, NULL, terms[0], count, 3, 1e-12, &err), &err);
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += pow(plane[0] * points[i][0] + plane[1] * points[i][1] + plane[2] - points[i][2], 2);
    return sqrt(squares / count / (1 + plane[0] * plane[0] + plane[1] * plane[1]));
}

// The limits are those of docs/accuracy.md, against a plain decode of the Gray code.
static void the_real_bag_meets_its_limits(void **state) {
    (void)state;
    const test_path folder = shared_path("data/stereo-graycode-bag/takes/main");
    lk_image decoded_mm =
        read_image(shared_path("data/stereo-graycode-bag/truth/reference_depth.exr").text, NULL);
    lk_take take;
    lk_error err;
    assert_ok(lk_take_read(&take, folder.text, NULL, &err), &err);
    const lk_lens lens = lk_camera_lens(&take.rig.cameras[0].camera);
    lk_mesh mesh = read_scan_mesh(reconstruct_take("bag", &take).text);
    lk_image depth_mm = depth_seen(&mesh, &lens, &decoded_mm);
    double decoded = 0, covered = 0, close = 0, gross = 0;
    for (size_t i = 0; i < lk_image_area(&decoded_mm); i++) {
        decoded += decoded_mm.pixels[i] > 0;
        if (decoded_mm.pixels[i] == 0 || depth_mm.pixels[i] == 0) continue;
        const float error_mm = fabsf(depth_mm.pixels[i] - decoded_mm.pixels[i]);
        covered++, close += error_mm <= 1, gross += error_mm > 5;
    }
    assert_between(covered / decoded, 0.95, 1);
    assert_between(close / covered, 0.5, 1); // so the median is at most 1 mm
    assert_between(gross / covered, 0, 0.02);
    assert_between(flatness_mm(&depth_mm, &lens), 0, 0.25);
    lk_image_free(&depth_mm);
    lk_image_free(&decoded_mm);
    lk_mesh_free(&mesh);
    lk_take_free(&take);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_fringe_works_at_any_gamma),
        cmocka_unit_test(fringes_may_be_in_the_red_channel_alone),
        cmocka_unit_test(a_first_camera_with_no_partner_does_not_stop_the_others),
        cmocka_unit_test(a_distant_wall_is_left_out),
        cmocka_unit_test(no_skirt_spans_a_depth_step),
        cmocka_unit_test(the_real_bag_meets_its_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
