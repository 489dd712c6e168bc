// Reading templates, and fitting them to a scan of the bust with its left eye shut.
#include "acquire/virtual/bust/bust.h"
#include "acquire/virtual/bust/template.h"
#include "core/formats/obj.h"
#include "core/landmarks.h"
#include "reconstruct/actor/fit/fit.h"
#include "reconstruct/actor/fit/marks.h"
#include "reconstruct/actor/fit/picture.h"
#include "reconstruct/actor/fit/template.h"
#include "tests/support/sitting.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEIGHT_PX = 440, EYES_CLOSED = 43 };
#define PINS(list) "{\"format\": \"likeness-landmarks\", \"version\": 1, \"landmarks\": [" list "]}"

static lk_template ours;
static lk_asset sitter; // its first vertices are the template's
static lk_actor_source source;
static lk_error err;

static int set_up(void **state) {
    (void)state;
    const lk_action_units wink = {.weights[LK_FACE_LEFT][EYES_CLOSED] = 1};
    lk_bust_options options = lk_bust_defaults();
    options.action_units = &wink, options.subdivisions = 0, options.map_size = 512;
    assert_ok(lk_bust_template(&ours, &lk_one_thread, &err), &err);
    assert_ok(lk_bust_create(&sitter, &options, &lk_one_thread, &err), &err);
    scan_head(scratch_path("scan").text, &sitter, HEIGHT_PX, &lk_one_thread);
    assert_ok(lk_actor_source_open(&source, scratch_path("scan").text, &lk_one_thread, &err), &err);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    lk_template_free(&ours), lk_asset_free(&sitter), lk_actor_source_free(&source);
    return 0;
}

static float between_mm(lk_vec3 a, lk_vec3 b) { return lk_length(lk_sub(a, b)); }

// Our template as another person: narrower, uneven by some millimetres, and standing elsewhere.
static lk_actor stranger(void) {
    lk_polygons polygons = {0};
    lk_template head;
    lk_actor actor;
    assert_ok(lk_polygons_append(&polygons, &ours.polygons, 0, &err), &err);
    assert_ok(lk_template_create(&head, &polygons, &err), &err);
    memcpy(head.regions, ours.regions, ours.polygons.mesh.vertex_count);
    memcpy(head.landmarks, ours.landmarks, sizeof head.landmarks);
    for (size_t v = 0; v < head.polygons.mesh.vertex_count; v++) {
        lk_vec3 *p = &head.polygons.mesh.positions_mm[v];
        *p = (lk_vec3){0.88f * p->x + 40, 0.94f * p->y + 3 * sinf(p->y / 30) - 25,
                       p->z + 3 * cosf(p->x / 30) + 60};
    }
    assert_ok(lk_actor_create(&actor, &head, &err), &err);
    return actor;
}

static void a_stranger_lands_on_a_turned_scan_with_one_eye_shut(void **state) {
    (void)state;
    lk_actor actor = stranger();
    const lk_pose turn = lk_pose_from_turn((double[]){0.2, 0.4, -0.25}), back = lk_pose_inverse(turn);
    static lk_actor_source turned;
    static lk_scan scan;
    turned = source, scan = *source.scan, turned.scan = &scan;
    assert_ok(lk_mesh_create(&turned.mesh, source.mesh.vertex_count, source.mesh.triangle_count, &err), &err);
    memcpy(turned.mesh.triangles, source.mesh.triangles, source.mesh.triangle_count * sizeof(lk_triangle));
    for (size_t v = 0; v < source.mesh.vertex_count; v++)
        turned.mesh.positions_mm[v] = lk_pose_point(&turn, source.mesh.positions_mm[v]);
    for (int i = 0; i < scan.view_count; i++)
        lk_pose_set_camera(&scan.views[i].camera,
                           lk_pose_compose(lk_pose_of_camera(&scan.views[i].camera), back));
    // An artist wants the mouth wider than it is.
    const lk_vec3 pinned_mm = lk_add(sitter.mesh.positions_mm[ours.landmarks[64]], (lk_vec3){4, 0, -2});
    const lk_pins pins = {1, {{ours.landmarks[64], lk_pose_point(&turn, pinned_mm)}}};
    assert_ok(lk_actor_fit(&actor, &turned, &pins, &lk_one_thread, &err), &err);
    lk_mesh_free(&turned.mesh);

    lk_vec3 *fitted_mm = actor.head.polygons.mesh.positions_mm;
    float face_mm = 0, ears_mm = 0, ear_count = 0;
    for (size_t v = 0; v < actor.template_vertex_count; v++) {
        const lk_vec3 truth = sitter.mesh.positions_mm[v];
        fitted_mm[v] = lk_pose_point(&back, fitted_mm[v]);
        if (fabsf(truth.x) > 80 && truth.y > -30) ears_mm += between_mm(fitted_mm[v], truth), ear_count++;
        if (truth.z < -70) assert_near(actor.seen[v], 0, 0);
    }
    for (int i = LK_MARK_NOSE_BRIDGE; i < LK_LANDMARK_COUNT; i++)
        face_mm += between_mm(lk_mark_mm(&actor.head, i), sitter.mesh.positions_mm[ours.landmarks[i]]) /
                   (LK_LANDMARK_COUNT - LK_MARK_NOSE_BRIDGE);
    print_message("landmarks %.2f mm, ears %.2f mm\n", face_mm, ears_mm / ear_count);
    assert_between(face_mm, 0, 2.5);           // about four pixels, and the pin moves some
    assert_between(ears_mm / ear_count, 0, 4); // which these cameras hardly see
    assert_between(between_mm(lk_mark_mm(&actor.head, 44), lk_mark_mm(&actor.head, 46)), 0, 1.5);
    assert_between(between_mm(lk_mark_mm(&actor.head, 37), lk_mark_mm(&actor.head, 41)), 6, 11);
    assert_between(between_mm(lk_mark_mm(&actor.head, 62), lk_mark_mm(&actor.head, 66)), 0, 0.3);
    assert_between(between_mm(lk_mark_mm(&actor.head, 64), pinned_mm), 0, 0.3);
    assert_between(actor.seen[ours.landmarks[LK_MARK_NOSE_TIP]], 0.99, 1);

    lk_fit_error error;
    const test_path picture = scratch_path("fit.png");
    assert_ok(lk_fit_picture(&error, picture.text, "neutral", &actor, fitted_mm, &lk_pose_identity, &source,
                             &lk_one_thread, &err),
              &err);
    assert_true(path_exists(picture.text));
    assert_between(error.mean_mm, 0.001, 0.1);
    assert_between(error.covered, 0.2, 0.6);
    // A millimetre forward is a millimetre off where the skin faces forward, and less elsewhere.
    lk_pose ahead = lk_pose_identity;
    ahead.translation_mm[2] = 1;
    assert_ok(lk_fit_picture(&error, NULL, "", &actor, fitted_mm, &ahead, &source, &lk_one_thread, &err),
              &err);
    assert_near(error.p95_mm, 1, 0.06);
    assert_between(error.mean_mm, 0.5, 0.9);
    lk_actor_free(&actor);
}

static void an_egg_has_no_face(void **state) {
    (void)state;
    lk_actor actor = stranger();
    static lk_actor_source egg;
    const lk_mesh *mesh = &ours.polygons.mesh;
    egg = source;
    assert_ok(lk_mesh_create(&egg.mesh, mesh->vertex_count, mesh->triangle_count, &err), &err);
    memcpy(egg.mesh.triangles, mesh->triangles, mesh->triangle_count * sizeof(lk_triangle));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        egg.mesh.positions_mm[v] = lk_times(lk_unit(mesh->positions_mm[v]), (lk_vec3){75, 115, 95});
    assert_fails(lk_actor_fit(&actor, &egg, NULL, &lk_one_thread, &err), LK_BAD_INPUT, &err, "scan: no face");
    lk_mesh_free(&egg.mesh), lk_actor_free(&actor);
}

static lk_status read_pins(lk_pins *pins, const char *text) {
    write_text(scratch_path("neutral.json").text, text);
    return lk_pins_read(pins, scratch_path("neutral.json").text, &ours, ours.polygons.mesh.vertex_count,
                        &source, &lk_one_thread, &err);
}

static void pins_name_vertices_and_pixels(void **state) {
    (void)state;
    static lk_pins pins;
    assert_fails(read_pins(&pins, PINS("{\"landmark\": \"nose\", \"point_mm\": [0, 0, 0]}")), LK_BAD_INPUT,
                 &err, "neutral.json", "landmarks[0].landmark", "nose_tip");
    assert_fails(read_pins(&pins, PINS("{\"vertex\": 5}")), LK_BAD_INPUT, &err, "point_mm");
    assert_fails(read_pins(&pins, PINS("{\"landmark\": 8, \"view\": \"cam0\", \"pixel\": [0, 0]}")),
                 LK_BAD_INPUT, &err, "no surface");
    assert_fails(read_pins(&pins, PINS("{\"landmark\": 8, \"point_mm\": [0, 0, 0]}, {\"landmark\": \"Chin\", "
                                       "\"point_mm\": [0, 0, 1]}")),
                 LK_BAD_INPUT, &err, "same vertex");

    const lk_lens lens = lk_camera_lens(&source.scan->views[0].camera);
    const lk_vec3 corner_mm = sitter.mesh.positions_mm[ours.landmarks[64]];
    const lk_vec3 pixel = lk_lens_project(&lens, lk_add(corner_mm, (lk_vec3){4, 1, 0}));
    char text[256];
    (void)snprintf(text, sizeof text, PINS("{\"landmark\": 64, \"view\": \"cam0\", \"pixel\": [%g, %g]}"),
                   pixel.x, pixel.y);
    assert_ok(read_pins(&pins, text), &err);
    assert_near(pins.pins[0].target_mm.x, corner_mm.x + 4, 0.3);
}

static void write_marks(const char *path, int count, bool mirrored) {
    char text[1024] = "\xEF\xBB\xBF# vertices\r\n";
    for (int i = 0; i < count; i++) {
        const int mark = mirrored && (i == 36 || i == 45) ? 81 - i : i;
        (void)snprintf(text + strlen(text), 16, "%u,\r\n", ours.landmarks[mark]);
    }
    write_text(path, text);
}

static void a_template_is_read_in_any_unit_and_any_way_up(void **state) {
    (void)state;
    const test_path obj = scratch_path("head.obj"), marks = scratch_path("marks.txt");
    lk_actor actor = stranger();
    const lk_mesh *mesh = &actor.head.polygons.mesh;
    lk_template head;
    for (lk_vec3 *p = mesh->positions_mm; p < mesh->positions_mm + mesh->vertex_count; p++)
        *p = (lk_vec3){p->x, -p->z, p->y + 1600};
    assert_ok(lk_obj_write(obj.text, &actor.head.polygons, 25.4f, &(lk_obj_extras){0}, &err), &err);
    write_marks(marks.text, LK_LANDMARK_COUNT, false);
    assert_ok(lk_template_read(&head, obj.text, marks.text, NULL, &lk_one_thread, &err), &err);
    assert_memory_equal(head.regions, ours.regions, mesh->vertex_count);
    assert_memory_equal(head.polygons.corners, ours.polygons.corners,
                        lk_polygons_corner_count(&ours.polygons) * sizeof(lk_face_corner));
    assert_between(between_mm(lk_mark_mm(&head, LK_MARK_NOSE_TIP), (lk_vec3){0, 0, 95}), 0, 10);
    lk_template_free(&head);

    assert_ok(lk_template_read(&head, obj.text, NULL, &ours, &lk_one_thread, &err), &err);
    for (int i = LK_MARK_NOSE_BRIDGE; i < LK_LANDMARK_COUNT; i++)
        assert_between(between_mm(lk_mark_mm(&head, i), head.polygons.mesh.positions_mm[ours.landmarks[i]]),
                       0, 4.5);
    lk_template_free(&head);

    write_marks(marks.text, LK_LANDMARK_COUNT, true);
    assert_fails(lk_template_read(&head, obj.text, marks.text, NULL, &lk_one_thread, &err), LK_BAD_INPUT,
                 &err, "marks.txt", "do not form a face");
    write_marks(marks.text, 51, false);
    assert_fails(lk_marks_read(&actor.head, marks.text, &err), LK_BAD_INPUT, &err, "lists 51");
    test_random random = {1};
    for (int i = 0; i < 200; i++) {
        write_marks(marks.text, LK_LANDMARK_COUNT, false);
        size_t size;
        char *text = read_bytes(marks.text, &size);
        write_bytes(marks.text, text, mutate_bytes(text, size, size, &random)), free(text);
        if (lk_marks_read(&actor.head, marks.text, &err)) assert_contains(err.message, "marks.txt");
        for (int k = 0; k < LK_LANDMARK_COUNT; k++) assert_true(actor.head.landmarks[k] < mesh->vertex_count);
    }
    write_text(obj.text, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_fails(lk_template_read(&head, obj.text, NULL, &ours, &lk_one_thread, &err), LK_BAD_INPUT, &err,
                 "head.obj", "has 3 vertices");
    lk_actor_free(&actor);
}

// Against the ranges of vertices that its authors publish.
static void the_ict_head_is_sorted_into_its_regions(void **state) {
    (void)state;
    const test_path obj = shared_path("data/ict-facekit/generic_neutral_mesh.obj"),
                    marks = shared_path("data/ict-facekit/landmarks68.txt");
    static const struct {
        size_t first, end;
        lk_region least, most;
    } ranges[] = {{9409, 11248, LK_REGION_SKIN, LK_REGION_SKIN},
                  {11248, 13294, LK_REGION_MOUTH, LK_REGION_MOUTH},
                  {13294, 14062, LK_REGION_SOCKET, LK_REGION_SOCKET},
                  {14062, 21451, LK_REGION_UPPER_JAW, LK_REGION_LOWER_JAW},
                  {21451, 23021, LK_REGION_LEFT_EYE, LK_REGION_LEFT_EYE},
                  {23021, 24591, LK_REGION_RIGHT_EYE, LK_REGION_RIGHT_EYE},
                  {24591, 26719, LK_REGION_ATTACHED, LK_REGION_ATTACHED}};
    lk_template head;
    assert_ok(lk_template_read(&head, obj.text, marks.text, NULL, &lk_one_thread, &err), &err);
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++)
        for (size_t v = ranges[i].first; v < ranges[i].end; v++)
            assert_in_range(head.regions[v], ranges[i].least, ranges[i].most);
    assert_int_equal(head.part_count, 12); // its own materials, and no more
    for (int i = 0; i < head.part_count; i++) {
        assert_int_equal(head.parts[i].baked, i < 2);  // the face, and the back of the head
        assert_int_equal(head.parts[i].clear, i >= 8); // films and lashes
    }
    lk_template_free(&head);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stranger_lands_on_a_turned_scan_with_one_eye_shut),
        cmocka_unit_test(an_egg_has_no_face),
        cmocka_unit_test(pins_name_vertices_and_pixels),
        cmocka_unit_test(a_template_is_read_in_any_unit_and_any_way_up),
        cmocka_unit_test(the_ict_head_is_sorted_into_its_regions),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
