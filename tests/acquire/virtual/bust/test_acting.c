// The bust performs the default shot list. The sculpt is made once, since that takes most of the time.
#include "acquire/virtual/bust/acting.h"
#include "acquire/virtual/bust/asymmetry.h"
#include "acquire/virtual/bust/template.h"
#include "acquire/virtual/performance.h"
#include "core/geometry/rays.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static lk_shot_list list;
static lk_template head;
static lk_sculpt sculpt;
static lk_asset neutral;

static lk_asset perform(const char *name) {
    const lk_performance performance = lk_performance_of(lk_shot_list_find(&list, name), 1);
    lk_asset bust = {0};
    lk_image *const maps[] = {&bust.albedo, &bust.specular, &bust.roughness, &bust.displacement_mm};
    lk_error err;
    assert_ok(lk_cage_triangulate(&bust.mesh, &bust.uvs, &sculpt.cage, &err), &err);
    for (int i = 0; i < 4; i++) assert_ok(lk_image_create(maps[i], 64, 64, i ? 1 : 3, &err), &err);
    assert_ok(lk_bust_act(&bust, &sculpt, &performance.units, &lk_one_thread, &err), &err);
    return bust;
}

static int set_up(void **state) {
    (void)state;
    lk_error err;
    assert_ok(lk_shot_list_read(&list, "data/shots/facs.json", NULL, &err), &err);
    assert_ok(lk_bust_template(&head, &lk_one_thread, &err), &err);
    assert_ok(lk_sculpt_create(&sculpt, &lk_open_lattice, 0, &lk_one_thread, &err), &err);
    neutral = perform("neutral");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    lk_asset_free(&neutral);
    lk_sculpt_free(&sculpt);
    lk_template_free(&head);
    lk_shot_list_free(&list);
    return 0;
}

static lk_vec3 shift_mm(const lk_asset *bust, size_t vertex) {
    return lk_sub(bust->mesh.positions_mm[vertex], neutral.mesh.positions_mm[vertex]);
}

static void at_rest_it_is_the_template_made_lopsided(void **state) {
    (void)state;
    const lk_mesh *cage = &head.polygons.mesh;
    for (size_t v = 0; v < cage->vertex_count; v++)
        assert_near(lk_length(lk_sub(neutral.mesh.positions_mm[v], lk_bust_lopside(cage->positions_mm[v]))),
                    0, head.regions[v] == LK_REGION_SKIN ? 1e-3 : 0.25);
}

static void landmarks_go_where_the_prompts_say(void **state) {
    (void)state;
    enum {
        X,
        Y,
        Z,
        CHIN = 8,
        INNER_BROW = 22,
        OUTER_BROW = 25,
        LID = 43,
        TOP_LIP = 51,
        CORNER = 54,
        LOW_LIP = 57
    };
    static const struct {
        const char *shot;
        int landmark, axis;
        float least_mm, most_mm;
    } cases[] = {
        {"brows_inner_up", INNER_BROW, Y, 3, 8},
        {"brows_inner_up", OUTER_BROW, Y, 0, 1},
        {"brows_up", OUTER_BROW, Y, 4, 10},
        {"brows_down", INNER_BROW, X, -6, -2},
        {"eyes_wide", LID, Y, 2, 4},
        {"eyes_down", LID, Y, -6, -3},
        {"smile", CORNER, Y, 6, 13},
        {"frown", CORNER, Y, -8, -3},
        {"upper_lip_up", TOP_LIP, Y, 3, 9},
        {"lower_lip_down", LOW_LIP, Y, -9, -3},
        {"lips_pucker", TOP_LIP, Z, 4, 10},
        {"lips_suck", TOP_LIP, Z, -7, -2},
        {"mouth_left", TOP_LIP, X, 5, 12},
        {"mouth_right", TOP_LIP, X, -12, -5},
        {"jaw_open", CHIN, Y, -22, -12},
        {"jaw_open_wide", LOW_LIP, Y, -45, -28},
        {"jaw_forward", CHIN, Z, 4, 9},
        {"jaw_right", CHIN, X, -10, -5},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lk_asset bust = perform(cases[i].shot);
        const lk_vec3 shift = shift_mm(&bust, head.landmarks[cases[i].landmark]);
        const float along_mm = (float[]){shift.x, shift.y, shift.z}[cases[i].axis];
        if (!(along_mm >= cases[i].least_mm && along_mm <= cases[i].most_mm))
            fail_msg("%s moves landmark %d by %.1f mm", cases[i].shot, cases[i].landmark, along_mm);
        lk_asset_free(&bust);
    }
}

static lk_vec3 triangle_area(const lk_asset *bust, size_t triangle) {
    const uint32_t *corner = bust->mesh.triangles[triangle].corner;
    const lk_vec3 *p = bust->mesh.positions_mm;
    return lk_cross(lk_sub(p[corner[1]], p[corner[0]]), lk_sub(p[corner[2]], p[corner[0]]));
}

static void check_skin(const lk_asset *bust, const char *name) {
    float most_mm = 0, turned_mm2 = 0;
    for (size_t v = 0; v < sculpt.cage.vertex_count; v++) {
        const lk_vec3 rest = neutral.mesh.positions_mm[v];
        const lk_vec3 eye = lk_bust_lopside(
            (lk_vec3){copysignf(lk_eye_centre_mm.x, rest.x), lk_eye_centre_mm.y, lk_eye_centre_mm.z});
        most_mm = fmaxf(most_mm, lk_length(shift_mm(bust, v)));
        if ((rest.y > 112 || rest.z < -40) && lk_length(shift_mm(bust, v)) > 1e-4f)
            fail_msg("%s moves the skull", name);
        if (head.regions[v] == LK_REGION_SKIN &&
            lk_length(lk_sub(bust->mesh.positions_mm[v], eye)) < LK_EYE_RADIUS_MM + 0.9f)
            fail_msg("%s puts skin where the cornea could reach", name);
    }
    for (size_t t = 0; t < 2 * sculpt.cage.quad_count; t++) {
        const lk_vec3 rest = triangle_area(&neutral, t), now = triangle_area(bust, t);
        if (lk_dot(lk_unit(rest), lk_unit(now)) < -0.2f) turned_mm2 += lk_length(rest) / 2;
    }
    if (most_mm < 2) fail_msg("%s moves the skin by only %.1f mm", name, most_mm);
    if (turned_mm2 > 2) fail_msg("%s turns %.1f square mm of skin over", name, turned_mm2);
}

// In square millimetres, from the front.
static void count_visible(int areas[LK_PART_CLOTH + 1], const lk_asset *bust) {
    lk_ray_scene *rays;
    lk_error err;
    assert_ok(lk_ray_scene_create(&rays, &bust->mesh, &lk_one_thread, &err), &err);
    for (int y = -80; y < 50; y++)
        for (int x = -55; x < 55; x++) {
            lk_hit hit;
            if (lk_ray_cast(&hit, rays, (lk_vec3){(float)x + 0.3f, (float)y, 200}, (lk_vec3){0, 0, -1}))
                areas[lk_bust_part_of(bust, hit.triangle)]++;
        }
    lk_ray_scene_free(rays);
}

static void every_shot_is_sound_and_shows_only_what_it_opens(void **state) {
    (void)state;
    for (const lk_listed_shot *shot = list.shots + 1; shot < list.shots + list.count; shot++) {
        if (shot->merges_into) continue;
        lk_asset bust = perform(shot->name);
        assert_int_equal(bust.mesh.triangle_count, neutral.mesh.triangle_count);
        assert_memory_equal(bust.mesh.triangles, neutral.mesh.triangles,
                            bust.mesh.triangle_count * sizeof(lk_triangle));
        check_skin(&bust, shot->name);
        int areas[LK_PART_CLOTH + 1] = {0};
        count_visible(areas, &bust);
        bool parted = false, slid = false;
        for (int i = 0; i < shot->unit_count; i++)
            parted |= shot->units[i] == 25, slid |= shot->units[i] == 29 || shot->units[i] == 30;
        const int eyes = areas[LK_PART_EYE], mouth = areas[LK_PART_MOUTH];
        if ((shot->eyes_closed ? eyes > 6 : eyes < 120) || (parted ? mouth < 50 : mouth > 0 && !slid))
            fail_msg("%s shows %d square mm of eye and %d of mouth", shot->name, eyes, mouth);
        lk_asset_free(&bust);
    }
}

static void raised_brows_wrinkle_and_flush_the_forehead_alone(void **state) {
    (void)state;
    lk_action_units units = {0};
    const lk_bust_options options = {.map_size = 256, .seed = 1, .action_units = &units};
    lk_asset rest, raised;
    lk_error err;
    assert_ok(lk_bust_create(&rest, &options, &lk_one_thread, &err), &err);
    units.weights[LK_FACE_LEFT][2] = 1;
    assert_ok(lk_bust_create(&raised, &options, &lk_one_thread, &err), &err);
    assert_memory_equal(rest.uvs, raised.uvs, 3 * rest.mesh.triangle_count * sizeof *rest.uvs);
    float deepest_mm = 0, reddest = 0;
    for (size_t c = 0; c < 6 * sculpt.cage.quad_count; c++) {
        const lk_vec3 p = rest.mesh.positions_mm[rest.mesh.triangles[c / 3].corner[c % 3]];
        const lk_vec2 at = lk_asset_texel(&rest.albedo, rest.uvs[c]);
        const float depth_mm = lk_image_sample(&rest.displacement_mm, 0, at.x, at.y) -
                               lk_image_sample(&raised.displacement_mm, 0, at.x, at.y);
        if (p.x < 5 || p.y < 40) assert_near(depth_mm, 0, 1e-6);
        deepest_mm = fmaxf(deepest_mm, depth_mm);
        reddest = fmaxf(reddest, 1 - lk_image_sample(&raised.albedo, 1, at.x, at.y) /
                                         lk_image_sample(&rest.albedo, 1, at.x, at.y));
    }
    assert_between(deepest_mm, 0.15, 0.8);
    assert_between(reddest, 0.02, 0.2);
    lk_asset_free(&raised);
    lk_asset_free(&rest);

    units.weights[LK_FACE_RIGHT][12] = NAN;
    assert_fails(lk_bust_create(&rest, &options, &lk_one_thread, &err), LK_BAD_INPUT, &err, "unit 12");
}

static void the_head_moves_a_little_and_the_chair_turns(void **state) {
    (void)state;
    const lk_vec3 nose = {0, 0, 95};
    for (const lk_listed_shot *shot = list.shots; shot < list.shots + list.count; shot++) {
        const lk_placement place = lk_performance_of(shot, 1).stage_from_sitter;
        const float turn_rad = shot->turn_deg * LK_PI / 180;
        const float off_mm = lk_length(
            lk_sub(lk_place_point(&place, nose), (lk_vec3){95 * sinf(turn_rad), 0, 95 * cosf(turn_rad)}));
        assert_between(off_mm, shot == list.shots ? 0 : 0.1, shot == list.shots ? 0 : 7);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_rest_it_is_the_template_made_lopsided),
        cmocka_unit_test(landmarks_go_where_the_prompts_say),
        cmocka_unit_test(every_shot_is_sound_and_shows_only_what_it_opens),
        cmocka_unit_test(raised_brows_wrinkle_and_flush_the_forehead_alone),
        cmocka_unit_test(the_head_moves_a_little_and_the_chair_turns),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
