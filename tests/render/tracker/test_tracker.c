#include "core/image/write.h"
#include "render/tracker/export.h"
#include "render/tracker/tracker.h"
#include "tests/support/graphs.h"
#include "tests/support/support.h"

enum { WIDTH = 240, HEIGHT = 180, FRAMES = 14, WAVES = 40 };

static const lk_vec2 corners[4] = {{60, 45}, {170, 45}, {170, 130}, {60, 130}};
static lk_error err;
static test_path plate;

// The wall turns, tilts and nears, and the camera jerks.
static lk_homography picture_from_wall(int frame) {
    const double t = frame - 1, turn = 0.012 * t, size = 1 + 0.012 * t;
    return (lk_homography){{{size * cos(turn), -size * sin(turn), 1.3 * t + 9 * sin(1.1 * t)},
                            {size * sin(turn), size * cos(turn), -1.9 * t + 5 * sin(1.7 * t)},
                            {6e-5 * t, -3e-5 * t, 1}}};
}

// A patterned disc covers the third corner in the middle frames, and the light dims.
static void shoot(int frame) {
    test_random random = {1};
    lk_vec3 waves[WAVES];
    for (int i = 0; i < WAVES; i++)
        waves[i] = (lk_vec3){random_between(&random, -0.8f, 0.8f) * (float)(i + 4) / WAVES,
                             random_between(&random, -0.8f, 0.8f) * (float)(i + 4) / WAVES,
                             random_between(&random, 0, 6)};
    const lk_homography map = picture_from_wall(frame);
    const lk_vec2 disc = lk_homography_apply(&map, corners[2]);
    lk_homography back;
    lk_image image;
    assert_true(lk_homography_invert(&back, map));
    assert_ok(lk_image_create(&image, WIDTH, HEIGHT, 1, &err), &err);
    random.state = 100 + (uint64_t)frame;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const bool covered =
                frame >= 6 && frame <= 9 && hypotf((float)x - disc.x, (float)y - disc.y) < 50;
            const lk_vec2 at = covered ? (lk_vec2){(float)(y + 40 * frame), (float)x}
                                       : lk_homography_apply(&back, (lk_vec2){(float)x, (float)y});
            float sum = 0;
            for (int i = 0; i < WAVES; i++) sum += sinf(waves[i].x * at.x + waves[i].y * at.y + waves[i].z);
            lk_image_row(&image, 0, y)[x] =
                (0.3f - 0.01f * (float)frame) * expf(sum / 16) + 0.003f * random_normal(&random);
        }
    assert_ok(lk_image_write_exr(scratch_path("plate.%04d.exr", frame).text, &image, &err), &err);
    lk_image_free(&image);
}

static lk_tracker_order order_at(int frame, bool planar) {
    lk_tracker_order order = {.clip.name = plate.text,
                              .planar = planar,
                              .point_count = 4,
                              .clip.point_frame = frame,
                              .patch_px = 25,
                              .reach_px = 24};
    const lk_homography map = picture_from_wall(frame);
    for (int k = 0; k < 4; k++) order.points[k] = lk_homography_apply(&map, corners[k]);
    return order;
}

static float error_px(const lk_track2d *track, int frame, int point) {
    const lk_homography map = picture_from_wall(frame);
    const lk_vec2 expected = lk_homography_apply(&map, corners[point]);
    lk_vec2 found[4];
    lk_track2d_points(found, track, frame);
    return hypotf(found[point].x - expected.x, found[point].y - expected.y);
}

static float worst_px(const lk_track2d *track, int first, int last, unsigned points) {
    float worst = 0;
    for (int frame = first; frame <= last; frame++)
        for (int k = 0; k < 4; k++) worst = points >> k & 1 ? fmaxf(worst, error_px(track, frame, k)) : worst;
    print_message("frames %d to %d, points %x: %.3f px\n", first, last, points, worst);
    return worst;
}

static void a_plane_survives_a_covered_corner(void **state) {
    (void)state;
    const lk_tracker_order order = order_at(3, true);
    lk_track2d track;
    assert_ok(lk_tracker_run(&track, scratch_path("plane.json").text, &order, &lk_one_thread, &err), &err);
    assert_int_equal(track.points.count, FRAMES);
    assert_between(worst_px(&track, 1, FRAMES, 0xb), 0, 0.1);
    assert_between(worst_px(&track, 1, FRAMES, 0x4), 0, 0.3);
    lk_track2d_free(&track);
}

static void a_hidden_point_goes_with_the_others_and_is_found_again(void **state) {
    (void)state;
    const lk_tracker_order order = order_at(1, false);
    lk_track2d track;
    assert_ok(lk_tracker_run(&track, scratch_path("points.json").text, &order, &lk_one_thread, &err), &err);
    assert_between(worst_px(&track, 1, FRAMES, 0xb), 0, 0.2);
    assert_between(worst_px(&track, 10, FRAMES, 0x4), 0, 0.2);
    assert_between(worst_px(&track, 6, 9, 0x4), 0, 1);
    assert_true(track.confidence[6] < 0.3f && track.confidence[11] > 0.8f);
    lk_track2d_free(&track);
}

static void corrected_keys_are_kept_and_eased_into(void **state) {
    (void)state;
    const test_path path = scratch_path("new/keys.json");
    lk_tracker_order order = order_at(1, true);
    lk_track2d track;
    order.clip.has_range = true, order.clip.first_frame = 1, order.clip.last_frame = 2;
    assert_ok(lk_tracker_run(&track, path.text, &order, &lk_one_thread, &err), &err);
    lk_track2d_free(&track);
    order = order_at(5, true), order.points[0].x += 2;
    order.clip.has_range = true, order.clip.first_frame = 1, order.clip.last_frame = 5;
    assert_ok(lk_tracker_run(&track, path.text, &order, &lk_one_thread, &err), &err);
    lk_track2d_free(&track);
    order.point_count = 0;
    order.clip.last_frame = 7;
    assert_ok(lk_tracker_run(&track, path.text, &order, &lk_one_thread, &err), &err);
    lk_track2d_free(&track);
    order.clip.last_frame = 2;
    assert_ok(lk_tracker_run(&track, path.text, &order, &lk_one_thread, &err), &err);
    for (int frame = 1; frame <= 5; frame++) assert_near(error_px(&track, frame, 0), 0.5 * (frame - 1), 0.1);
    assert_int_equal(track.points.count, 7);
    assert_true(track.corrected[0] && !track.corrected[2] && track.corrected[4]);
    lk_track2d_free(&track);
    order = order_at(1, false);
    assert_fails(lk_tracker_run(&track, path.text, &order, &lk_one_thread, &err), LK_BAD_INPUT, &err,
                 "keys.json", "--afresh");
    order.afresh = true, order.points[1].x = WIDTH + 5;
    assert_fails(lk_tracker_run(&track, path.text, &order, &lk_one_thread, &err), LK_BAD_INPUT, &err,
                 "outside");
    lk_track2d_free(&track);
    order.planar = true, order.points[1] = corners[2], order.points[2] = corners[1];
    assert_fails(lk_tracker_run(&track, path.text, &order, &lk_one_thread, &err), LK_BAD_INPUT, &err,
                 "in order");
    lk_track2d_free(&track);
}

static void four_points_give_their_motion_in_any_order(void **state) {
    (void)state;
    const lk_vec2 crossed[4] = {corners[0], corners[1], corners[3], corners[2]},
                  nested[4] = {{60, 45}, {170, 45}, {110, 80}, {115, 130}}, other = {20, 160};
    const lk_homography truth = picture_from_wall(9);
    for (int i = 0; i < 2; i++) {
        const lk_vec2 *from = i ? nested : crossed;
        lk_vec2 to[4];
        lk_homography found;
        for (int k = 0; k < 4; k++) to[k] = lk_homography_apply(&truth, from[k]);
        assert_true(lk_homography_between(&found, from, to, 4));
        assert_near(lk_homography_apply(&found, other).x, lk_homography_apply(&truth, other).x, 0.01);
        assert_near(lk_homography_apply(&found, other).y, lk_homography_apply(&truth, other).y, 0.01);
        assert_false(lk_homography_between(&found, corners, to, 4));
    }
}

static void assert_exports(const char *track, const char *name, const char *expected) {
    char text[1024] = "";
    assert_ok(lk_track2d_export(scratch_path("%s", name).text, scratch_path("%s", track).text, &err), &err);
    FILE *file = fopen(scratch_path("%s", name).text, "r");
    assert_true(file && fread(text, 1, sizeof text - 1, file) && !fclose(file));
    assert_contains(text, expected);
}

static void tracks_go_to_nuke_and_to_a_table(void **state) {
    (void)state;
    write_json("one.json",
               "{'format': 'likeness-track', 'version': 1, 'width': 200, 'height': 100, 'frames': ["
               "{'frame': 7, 'points': [[10, 20]]}, {'frame': 9, 'points': [[13, 22]], 'confidence': 0.5}]}");
    write_json("four.json",
               "{'format': 'likeness-track', 'version': 1, 'width': 200, 'height': 100, 'frames': ["
               "{'frame': 1, 'points': [[10, 20], [50, 20], [50, 60], [12, 60]]}]}");
    assert_exports("one.json", "out/pin.nk",
                   " to1 {{curve x7 0.000 x8 1.500 x9 3.000} {curve x7 0.000 x8 -1.000 x9 -2.000}}\n");
    assert_exports("one.json", "out/pin.nk", " from3 {200.000 100.000}\n");
    assert_exports("four.json", "out/pin.nk",
                   " to1 {{curve x1 12.500} {curve x1 39.500}}\n from1 {12.500 39.500}\n");
    assert_exports("one.json", "one.CSV",
                   "frame,confidence,x1_px,y1_px\n7,1.00,10.000,20.000\n9,0.50,13.000,22.000\n");
    write_text(scratch_path("script.nk").text, "Root {}");
    assert_fails(lk_track2d_export(scratch_path("script.nk").text, scratch_path("one.json").text, &err),
                 LK_BAD_INPUT, &err, "script.nk", "is there already");
    assert_fails(lk_track2d_export(scratch_path("one.txt").text, scratch_path("one.json").text, &err),
                 LK_BAD_INPUT, &err, ".nk or .csv");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plane_survives_a_covered_corner),
        cmocka_unit_test(a_hidden_point_goes_with_the_others_and_is_found_again),
        cmocka_unit_test(corrected_keys_are_kept_and_eased_into),
        cmocka_unit_test(four_points_give_their_motion_in_any_order),
        cmocka_unit_test(tracks_go_to_nuke_and_to_a_table)};
    plate = scratch_path("plate.####.exr");
    for (int frame = 1; frame <= FRAMES; frame++) shoot(frame);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
