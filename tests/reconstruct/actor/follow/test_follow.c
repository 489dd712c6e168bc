#include "reconstruct/actor/follow/follow.h"

#include "acquire/virtual/bust/template.h"
#include "core/formats/obj.h"
#include "core/geometry/nearest.h"
#include "core/image/write.h"
#include "reconstruct/actor/fit/fit.h"
#include "reconstruct/actor/fit/template.h"
#include "tests/support/mask_face.h"
#include "tests/support/sitting.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static lk_actor actor;
static lk_follower *follower;
static lk_error err;

// The jaw, the cheek and the brows all move, and the head by 25 mm and 7 degrees.
static const mask_pose grimace = {
    .smirk = 1, .jaw = 1, .brows = 1, .turn_rad = {0.05, -0.09, 0.06}, .shift_mm = {18, -12, 12}};
static const mask_pose smirk = {.smirk = 1, .shift_mm = {2, 1, 0}};

static lk_follower *follower_of(const lk_actor *whose, const char *scan) {
    lk_actor_source source = {0};
    lk_follower *made;
    if (scan)
        assert_ok(lk_actor_source_open(&source, scratch_path("%s", scan).text, &lk_one_thread, &err), &err);
    assert_ok(lk_follower_create(&made, whose, scan ? &source : NULL, &lk_one_thread, &err), &err);
    lk_actor_source_free(&source);
    return made;
}

static int set_up(void **state) {
    (void)state;
    mask_actor(&actor, scratch_path("actor").text);
    mask_scan(scratch_path("neutral").text, &(mask_pose){0});
    mask_scan(scratch_path("grimace").text, &grimace);
    mask_scan(scratch_path("smirk").text, &smirk);
    follower = follower_of(&actor, "neutral");
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    lk_follower_free(follower), lk_actor_free(&actor);
    return 0;
}

static lk_status follow(lk_followed *out, const lk_follower *by, const char *scan, lk_follow_options options,
                        int threads) {
    lk_actor_source source;
    assert_ok(lk_actor_source_open(&source, scratch_path("%s", scan).text, &lk_one_thread, &err), &err);
    const lk_status status = lk_follow(out, by, &source, &options, &(lk_job){.threads = threads}, &err);
    lk_actor_source_free(&source);
    return status;
}

static lk_status follow_smirk(lk_followed *out, const char *corrections) {
    const test_path folder = scratch_path("%s", corrections);
    return follow(out, follower, "smirk", (lk_follow_options){.corrections = folder.text, .name = "smirk"},
                  1);
}

static float miss_mm(const lk_vec3 *positions_mm, const mask_pose *pose, size_t vertex) {
    return lk_length(lk_sub(positions_mm[vertex], mask_point(pose, mask_place(vertex))));
}

static float mean_miss_mm(const lk_followed *followed, const mask_pose *pose) {
    float sum = 0;
    for (size_t v = 0; v < MASK_SKIN; v++) sum += miss_mm(followed->positions_mm, pose, v);
    return sum / MASK_SKIN;
}

static lk_vec3 movement_mm(const lk_followed *followed, size_t vertex) {
    return lk_sub(followed->positions_mm[vertex], actor.head.polygons.mesh.positions_mm[vertex]);
}

static void follows_an_open_mouth_and_takes_out_the_head(void **state) {
    (void)state;
    lk_followed f, threaded;
    assert_ok(follow(&f, follower, "grimace", (lk_follow_options){0}, 1), &err);
    assert_between(mean_miss_mm(&f, &grimace), 0, 0.1); // a third of a pixel
    assert_between(f.matched_share, 0.85, 1);
    const lk_pose left = lk_pose_compose(f.neutral_from_scan, mask_scan_from_neutral(&grimace));
    assert_between(lk_pose_angle_rad(&left), 0, 5e-4);
    assert_between(miss_mm(f.positions_mm, &grimace, mask_vertex(0, -36)), 0, 0.5);
    assert_between(miss_mm(f.positions_mm, &grimace, mask_vertex(0, -38)), 0, 0.5);
    for (size_t v = 0; v < MASK_SKIN; v++) assert_between(miss_mm(f.positions_mm, &grimace, v), 0, 2);

    const lk_vec3 *teeth_mm = f.positions_mm + MASK_SKIN + 4;
    assert_near(lk_length(movement_mm(&f, MASK_SKIN)), 0, 0);
    assert_near(lk_length(movement_mm(&f, MASK_SKIN + 8)), 0, 0);
    assert_between(movement_mm(&f, MASK_SKIN + 4).y, -26, -15);
    assert_near(lk_length(lk_sub(teeth_mm[3], teeth_mm[0])), hypot(10, 8), 1e-3);

    assert_ok(follow(&threaded, follower, "grimace", (lk_follow_options){0}, 3), &err);
    assert_memory_equal(f.positions_mm, threaded.positions_mm, actor.template_vertex_count * sizeof(lk_vec3));
    lk_followed_free(&f), lk_followed_free(&threaded);
}

static void finds_a_head_that_is_far_away_and_tilted(void **state) {
    (void)state;
    const mask_pose pose = {.smirk = 1, .turn_rad = {0, 0, 0.33}, .shift_mm = {110, -90, 0}};
    lk_followed f;
    mask_scan(scratch_path("far").text, &pose);
    assert_ok(follow(&f, follower, "far", (lk_follow_options){0}, 1), &err);
    assert_between(mean_miss_mm(&f, &pose), 0, 0.1);
    lk_followed_free(&f);
}

// Upside down, it is out of reach of every other start.
static void starts_from_the_frame_before(void **state) {
    (void)state;
    const mask_pose pose = {.smirk = 1, .turn_rad = {0, 0, 3}};
    const lk_followed before = {.neutral_from_scan = lk_pose_inverse(mask_scan_from_neutral(&pose)),
                                .skin_mm = actor.head.polygons.mesh.positions_mm};
    lk_followed f;
    mask_scan(scratch_path("inverted").text, &pose);
    assert_ok(follow(&f, follower, "inverted", (lk_follow_options){.start = &before}, 1), &err);
    assert_between(mean_miss_mm(&f, &pose), 0, 0.1);
    lk_followed_free(&f);
}

static void shuts_one_lid_and_opens_it_again(void **state) {
    (void)state;
    const mask_pose blink = {.blink = 1};
    lk_followed f;
    mask_scan(scratch_path("blink").text, &blink);
    assert_ok(follow(&f, follower, "blink", (lk_follow_options){0}, 1), &err);
    assert_between(miss_mm(f.positions_mm, &blink, mask_vertex(30, 36)), 0, 0.7); // of 8.8 mm
    assert_between(miss_mm(f.positions_mm, &blink, mask_vertex(30, 34)), 0, 0.3);
    assert_between(lk_length(movement_mm(&f, mask_vertex(-30, 36))), 0, 0.3);
    lk_followed_free(&f);

    lk_actor asleep;
    mask_actor(&asleep, scratch_path("asleep").text);
    for (size_t v = 0; v < MASK_SKIN; v++)
        asleep.head.polygons.mesh.positions_mm[v] = mask_point(&blink, mask_place(v));
    lk_follower *other = follower_of(&asleep, "blink");
    assert_ok(follow(&f, other, "neutral", (lk_follow_options){0}, 1), &err);
    assert_between(miss_mm(f.positions_mm, &(mask_pose){0}, mask_vertex(30, 36)), 0, 1);
    lk_followed_free(&f), lk_follower_free(other), lk_actor_free(&asleep);
}

// One row of quads is 12 mm tall, and its vertices cannot hold the slide across its middle.
static void measures_the_slip_between_vertices(void **state) {
    (void)state;
    lk_actor coarse;
    lk_followed f;
    mask_actor(&coarse, scratch_path("coarse").text);
    lk_vec3 *positions_mm = coarse.head.polygons.mesh.positions_mm;
    for (int x = -60; x <= 60; x += 2)
        for (int y = -30; y <= 30; y += 2) {
            const float squeezed = y > 0 ? 12 + (float)(y - 2) * 18 / 28 : (float)y;
            positions_mm[mask_vertex(x, y)] = mask_point(&(mask_pose){0}, (lk_vec2){(float)x, squeezed});
        }
    mask_scan(scratch_path("slid").text, &(mask_pose){.slide_mm = 0.5f});
    lk_follower *other = follower_of(&coarse, "neutral");
    assert_ok(follow(&f, other, "slid", (lk_follow_options){0}, 1), &err);
    float sum_mm = 0, count = 0;
    for (size_t i = 0; i < 3 * coarse.head.polygons.mesh.triangle_count; i++) {
        const uint32_t *corner = coarse.head.polygons.mesh.triangles[i / 3].corner;
        const lk_vec2 from = mask_place(corner[i % 3]), to = mask_place(corner[(i + 1) % 3]);
        if (from.y == 0 && to.y == 2 && fabsf(from.x) < 20) sum_mm += f.slips_mm[i].x, count++;
    }
    assert_between(sum_mm / count, 0.15, 0.55); // a decal's width and the mesh's smoothing each take a part
    lk_followed_free(&f), lk_follower_free(other), lk_actor_free(&coarse);
}

static void doubts_the_curled_edge_of_a_scan(void **state) {
    (void)state;
    lk_followed f;
    mask_scan(scratch_path("curled").text, &(mask_pose){.curl_mm = 2});
    assert_ok(follow(&f, follower, "curled", (lk_follow_options){0}, 1), &err);
    float sum_mm = 0;
    for (int y = -80; y < 20; y += 2) sum_mm += lk_length(movement_mm(&f, mask_vertex(60, y)));
    assert_between(sum_mm / 50, 0, 0.7);
    lk_followed_free(&f);
}

static void needs_only_the_stored_maps(void **state) {
    (void)state;
    lk_follower *stored = follower_of(&actor, NULL);
    lk_followed f;
    assert_ok(follow(&f, stored, "grimace", (lk_follow_options){0}, 1), &err);
    assert_between(mean_miss_mm(&f, &grimace), 0, 0.15);
    lk_followed_free(&f), lk_follower_free(stored);
}

static void refuses_another_person(void **state) {
    (void)state;
    lk_followed f;
    mask_scan(scratch_path("twin").text, &(mask_pose){.person = 1});
    assert_fails(follow(&f, follower, "twin", (lk_follow_options){0}, 1), LK_BAD_INPUT, &err, "twin",
                 "another person");
    assert_null(f.positions_mm);
}

static void obeys_a_mask(void **state) {
    (void)state;
    lk_image mask;
    lk_followed f;
    assert_ok(lk_image_create(&mask, 100, 100, 3, &err), &err);
    for (int y = 0; y < 100; y++)
        for (int x = 0; x < 100; x++) {
            lk_image_row(&mask, 0, y)[x] = abs(x - 65) < 3 && abs(y - 60) < 3; // round (30, -20)
            lk_image_row(&mask, 1, y)[x] = y > 72;                             // below -45
        }
    assert_ok(lk_image_write_png(scratch_path("masked/Smirk.PNG").text, &mask, &err), &err);
    assert_ok(follow_smirk(&f, "masked"), &err);
    const uint32_t filled = mask_vertex(30, -20), held = mask_vertex(26, -52);
    assert_true(f.has_mask && !f.has_landmarks && !f.is_replaced);
    assert_true(f.matched[filled] == 0 && f.matched[mask_vertex(10, -20)] > 0.5f);
    assert_between(miss_mm(f.positions_mm, &smirk, filled), 0, 0.3);
    assert_near(lk_length(movement_mm(&f, held)), 0, 1e-4);
    assert_between(miss_mm(f.skin_mm, &smirk, held), 0, 0.2);
    lk_followed_free(&f);

    mask.height = 50;
    assert_ok(lk_image_write_png(scratch_path("oblong/smirk.png").text, &mask, &err), &err);
    assert_fails(follow_smirk(&f, "oblong"), LK_BAD_INPUT, &err, "smirk.png", "100x50", "square");
    lk_image_free(&mask);
}

static void obeys_a_landmark(void **state) {
    (void)state;
    const uint32_t vertex = mask_vertex(-30, -10);
    const lk_vec3 wanted_mm = mask_point(&smirk, (lk_vec2){-27, -10});
    char text[256];
    lk_followed f;
    (void)snprintf(text, sizeof text,
                   "{\"format\": \"likeness-landmarks\", \"version\": 1, \"landmarks\": [{\"vertex\": %u, "
                   "\"point_mm\": [%g, %g, %g]}]}",
                   vertex, wanted_mm.x + smirk.shift_mm[0], wanted_mm.y + smirk.shift_mm[1], wanted_mm.z);
    write_text(scratch_path("pinned/smirk.json").text, text);
    assert_ok(follow_smirk(&f, "pinned"), &err);
    assert_true(f.has_landmarks);
    assert_between(lk_length(lk_sub(f.positions_mm[vertex], wanted_mm)), 0, 0.2);
    assert_between(miss_mm(f.positions_mm, &smirk, mask_vertex(-30, 10)), 0, 0.1);
    lk_followed_free(&f);
}

static void takes_a_replacement_in_centimetres(void **state) {
    (void)state;
    lk_actor artist;
    lk_followed f;
    mask_actor(&artist, scratch_path("artist").text);
    lk_polygons *polygons = &artist.head.polygons;
    lk_vec3 *positions_mm = polygons->mesh.positions_mm;
    const uint32_t vertex = mask_vertex(-20, 0);
    positions_mm[vertex].z += 2;
    assert_ok(lk_obj_write(scratch_path("replaced/smirk.obj").text, polygons, 10, &(lk_obj_extras){0}, &err),
              &err);
    assert_ok(follow_smirk(&f, "replaced"), &err);
    assert_true(f.is_replaced);
    for (size_t v = 0; v < polygons->mesh.vertex_count; v++)
        assert_near(lk_length(lk_sub(f.positions_mm[v], positions_mm[v])), 0, 1e-3);
    lk_followed_free(&f);

    for (size_t v = 0; v < MASK_SKIN; v++)
        positions_mm[v] = mask_point(&smirk, mask_place(v * 101 % MASK_SKIN));
    assert_ok(lk_obj_write(scratch_path("shuffled/smirk.obj").text, polygons, 1, &(lk_obj_extras){0}, &err),
              &err);
    assert_fails(follow_smirk(&f, "shuffled"), LK_BAD_INPUT, &err, "smirk.obj", "order");
    write_text(scratch_path("short/smirk.obj").text, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_fails(follow_smirk(&f, "short"), LK_BAD_INPUT, &err, "smirk.obj", "3 vertices");
    lk_actor_free(&artist);
}

// Prints the error in each vertex's movement where the true skin moves over 1 mm, and gives its mean over the
// skin that the neutral's scan saw.
static double score_ict(const lk_actor *fitted, const lk_followed *f, int take) {
    lk_mesh neutral = ict_true_mesh(0), moved = ict_true_mesh(take);
    const lk_mesh rest = lk_actor_template_mesh(fitted, fitted->head.polygons.mesh.positions_mm);
    lk_vec3 *normals = calloc(rest.vertex_count, sizeof *normals);
    lk_nearest_scene *scene;
    double sums_mm[2] = {0}, counts[2] = {0};
    neutral.triangle_count = 0;
    while (neutral.triangles[neutral.triangle_count].corner[0] < ICT_SKIN_VERTICES) neutral.triangle_count++;
    assert_ok(lk_nearest_scene_create(&scene, &neutral, &lk_one_thread, &err), &err);
    lk_mesh_normals(normals, &rest);
    for (size_t v = 0; v < rest.vertex_count; v++) {
        lk_nearest at;
        if (fitted->head.regions[v] != LK_REGION_SKIN ||
            !lk_nearest_facing(&at, scene, rest.positions_mm[v], 6, normals[v], 0.1f))
            continue;
        const lk_vec3 truth = lk_sub(
            lk_triangle_blend(moved.positions_mm, neutral.triangles[at.triangle], at.shares), at.point_mm);
        for (int k = 0; lk_length(truth) > 1 && k <= (fitted->seen[v] > 0.5f); k++)
            sums_mm[k] += lk_length(lk_sub(lk_sub(f->positions_mm[v], rest.positions_mm[v]), truth)),
                counts[k]++;
    }
    print_message("%-14s %.2f mm where seen, %.2f mm in all\n", ict_take_names[take], sums_mm[1] / counts[1],
                  sums_mm[0] / counts[0]);
    lk_nearest_scene_free(scene), lk_mesh_free(&neutral), lk_mesh_free(&moved), free(normals);
    return sums_mm[1] / counts[1];
}

static void follow_ict(lk_template *head) {
    lk_actor fitted;
    lk_actor_source source;
    assert_ok(lk_actor_create(&fitted, head, &err), &err);
    assert_ok(lk_actor_source_open(&source, scratch_path("ict/neutral").text, &lk_one_thread, &err), &err);
    assert_ok(lk_actor_fit(&fitted, &source, NULL, &lk_one_thread, &err), &err);
    lk_actor_source_free(&source);
    lk_follower *other = follower_of(&fitted, "ict/neutral");
    double total_mm = 0;
    for (int take = 1; take < ICT_TAKE_COUNT; take++) {
        char scan[64];
        lk_followed f;
        (void)snprintf(scan, sizeof scan, "ict/%s", ict_take_names[take]);
        assert_ok(follow(&f, other, scan, (lk_follow_options){0}, 1), &err);
        const double error_mm = score_ict(&fitted, &f, take);
        assert_between(error_mm, 0, strstr(scan, "Blink") ? 0.7 : 0.5); // pores cannot lead a lid
        total_mm += error_mm;
        lk_followed_free(&f);
    }
    assert_between(total_mm / (ICT_TAKE_COUNT - 1), 0, 0.35);
    lk_follower_free(other), lk_actor_free(&fitted);
}

static void brings_back_the_ict_expressions(void **state) {
    (void)state;
    if (!getenv("LIKENESS_TEST_FULL")) skip();
    const test_path mesh = shared_path("data/ict-facekit/generic_neutral_mesh.obj");
    const test_path marks = shared_path("data/ict-facekit/landmarks68.txt");
    const lk_job job = {0};
    lk_asset sitter = ict_sitter(1040, &job);
    for (int take = 0; take < ICT_TAKE_COUNT; take++)
        ict_scan(scratch_path("ict/%s", ict_take_names[take]).text, &sitter, take, 1040, &job);
    lk_asset_free(&sitter);
    lk_template head;
    assert_ok(lk_template_read(&head, mesh.text, marks.text, NULL, &job, &err), &err);
    follow_ict(&head);
    assert_ok(lk_bust_template(&head, &job, &err), &err);
    follow_ict(&head);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_an_open_mouth_and_takes_out_the_head),
        cmocka_unit_test(finds_a_head_that_is_far_away_and_tilted),
        cmocka_unit_test(starts_from_the_frame_before),
        cmocka_unit_test(shuts_one_lid_and_opens_it_again),
        cmocka_unit_test(measures_the_slip_between_vertices),
        cmocka_unit_test(doubts_the_curled_edge_of_a_scan),
        cmocka_unit_test(needs_only_the_stored_maps),
        cmocka_unit_test(refuses_another_person),
        cmocka_unit_test(obeys_a_mask),
        cmocka_unit_test(obeys_a_landmark),
        cmocka_unit_test(takes_a_replacement_in_centimetres),
        cmocka_unit_test(brings_back_the_ict_expressions),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
