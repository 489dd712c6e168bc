#include "acquire/virtual/motion.h"
#include "tests/support/close_up.h"
#include "tests/support/support.h"

static lk_vec3 moved(lk_vec3 point_mm, float time, const lk_virtual_options *options) {
    lk_virtual_move(&point_mm, &point_mm, 1, time, options);
    return point_mm;
}

static float travel_mm(lk_vec3 point_mm, float time, const lk_virtual_options *options) {
    return lk_length(lk_sub(moved(point_mm, time, options), point_mm));
}

static void drift_is_smooth_and_ends_as_far_as_asked(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.drift_mm = 2;
    for (options.seed = 1; options.seed < 6; options.seed++) {
        assert_true(travel_mm((lk_vec3){5, 6, 7}, 0, &options) == 0);
        assert_near(travel_mm((lk_vec3){5, 6, 7}, 1, &options), 2, 1e-4);
        for (int i = 0; i < 50; i++) {
            lk_vec3 step_mm = lk_sub(moved((lk_vec3){0}, (float)(i + 1) / 50, &options),
                                     moved((lk_vec3){0}, (float)i / 50, &options));
            assert_between(lk_length(step_mm), 0.01, 0.08);
        }
    }
}

static void the_head_turns_rigidly_about_the_neck(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.turn_deg = 10;
    const lk_vec3 neck_mm = {0, -110, -30}, axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    assert_near(travel_mm(neck_mm, 1, &options), 0, 1e-4);
    lk_vec3 turned[3];
    for (int i = 0; i < 3; i++)
        turned[i] =
            lk_scale(lk_sub(moved(lk_add_scaled(neck_mm, axes[i], 100), 1, &options), neck_mm), 0.01f);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) assert_near(lk_dot(turned[i], turned[j]), i == j, 1e-5);
    assert_near(turned[0].x + turned[1].y + turned[2].z, 1 + 2 * cos(10 * M_PI / 180), 1e-5);
}

static void the_expression_grows_on_the_face_alone(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.expression_mm = 2;
    assert_near(travel_mm((lk_vec3){36, -35, 60}, 1, &options), 2, 0.01);
    assert_near(travel_mm((lk_vec3){0, 50, 60}, 0.25f, &options), 0.5, 0.01);
    assert_near(travel_mm((lk_vec3){70, 30, 20}, 1, &options), 0, 0.01);
    assert_true(travel_mm((lk_vec3){0, 50, -80}, 1, &options) == 0);
}

static void a_performance_shows_each_frame_where_its_time_puts_it(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.field_mm = 300, options.noise = 0, options.leak = 0.5f, options.fringes = LK_FRINGES_COLOR;
    options.drift_mm = 12, options.turn_deg = 3, options.cycles = 3;
    lk_virtual_truth truth;
    lk_take take = close_up_shoot_truth(&truth, &options);
    assert_int_equal(take.frame_count, 3 * 13);
    assert_int_equal(truth.view_count, 3);
    const lk_lens lens = lk_camera_lens(&truth.cameras[0]);
    for (int i = 0; i < take.frame_count; i++) {
        const lk_frame *frame = &take.frames[i];
        const int place = i % 13;
        assert_int_equal(frame->cycle, i / 13);
        assert_int_equal(frame->polarization, place / 4 == 1 ? LK_PARALLEL : LK_CROSS);
        assert_int_equal(frame->light, place < 8    ? place % 4
                                       : place == 8 ? LK_LIGHT_PROJECTOR
                                                    : LK_LIGHT_FRINGE);
        assert_near(truth.times[i], i / 12.0, 1e-6);
        const lk_vec3 centre_mm = moved((lk_vec3){0, 0, -100}, truth.times[i], &options);
        if (frame->light == LK_LIGHT_FULL || frame->light == LK_LIGHT_PROJECTOR) {
            // Shading pulls the centroid off the centre, so it is compared with the same lighting's first.
            const int first = frame->light == LK_LIGHT_FULL ? 0 : 8;
            const lk_vec3 travel_px =
                lk_sub(lk_lens_project(&lens, centre_mm),
                       lk_lens_project(&lens, moved((lk_vec3){0, 0, -100}, truth.times[first], &options)));
            const lk_vec2 from = close_up_centroid(&take, first), to = close_up_centroid(&take, i);
            assert_near(to.x - from.x, travel_px.x, 0.12); // of up to two pixels
            assert_near(to.y - from.y, travel_px.y, 0.12);
        }
        for (int x = 16; place == 0 && x < 24; x++) {
            float depth_mm = lk_image_row(&truth.views[frame->cycle].depth_mm, 0, 20)[x];
            assert_near(lk_length(lk_sub(lk_lens_point(&lens, (float)x, 20, depth_mm), centre_mm)), 100,
                        0.08); // the facets' sag
        }
    }
    lk_take_free(&take);
    lk_virtual_truth_free(&truth);
}

// Moving frames take short cuts with their shadow rays.
static void a_subject_that_barely_moves_is_lit_as_a_still_one(void **state) {
    (void)state;
    lk_virtual_options options = close_up();
    options.polarized = false, options.noise = 0, options.point_lights = 2,
    options.fringes = LK_FRINGES_COLOR;
    for (int room = 0; room < 2; room++) {
        double still[13] = {0};
        for (int moving = 0; moving < 2; moving++) {
            options.room_light = 0.1f * (float)room, options.drift_mm = 1e-4f * (float)moving;
            lk_take take = close_up_shoot_on(1 + moving, &options);
            assert_int_equal(take.frame_count, 11 + 2 * room);
            for (int i = 0; i < take.frame_count; i++) {
                if (!moving)
                    still[i] = close_up_measure(&take, i, 1);
                else
                    assert_near(close_up_measure(&take, i, 1), still[i], 1e-4);
            }
            lk_take_free(&take);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drift_is_smooth_and_ends_as_far_as_asked),
        cmocka_unit_test(the_head_turns_rigidly_about_the_neck),
        cmocka_unit_test(the_expression_grows_on_the_face_alone),
        cmocka_unit_test(a_performance_shows_each_frame_where_its_time_puts_it),
        cmocka_unit_test(a_subject_that_barely_moves_is_lit_as_a_still_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
