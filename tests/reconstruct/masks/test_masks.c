// Scans the bust with all of its parts, and bare, and compares both with their truth.
#include "acquire/virtual/bust/bust.h"
#include "core/formats/ply.h"
#include "core/geometry/rays.h"
#include "core/image/marks.h"
#include "core/memory.h"
#include "reconstruct/masks/mask.h"
#include "tests/support/score.h"

#include <stdio.h>

enum { WIDTH = 380, HEIGHT = 540, AREA = WIDTH * HEIGHT };

#define PIXEL_MM 0.37f

// All through the first camera.
typedef struct {
    lk_mask mask;
    size_t triangle_count;
    uint32_t triangle[AREA];
    int part[AREA];                        // -1 on the background
    float true_mm[AREA], scanned_mm[AREA]; // depths; 0 where there is none
    float facing[AREA];                    // the cosine between the true normal and the view
} sitting;

static sitting bare, whole;

static void cast_pixels(lk_hit *hits, const lk_mesh *mesh, const lk_lens *lens) {
    lk_ray_scene *scene;
    lk_error err;
    assert_ok(lk_ray_scene_create(&scene, mesh, &(lk_job){.threads = 1}, &err), &err);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++, hits++) // a little aside, since the scan has a vertex on each centre
            if (!lk_ray_cast(hits, scene, lens->eye_mm,
                             lk_lens_ray(lens, (float)x + 0.01f, (float)y + 0.02f)))
                hits->distance = 0;
    lk_ray_scene_free(scene);
}

static void sit(sitting *out, const char *name, bool parts) {
    static lk_hit hits[AREA];
    const lk_job job = {.threads = 1};
    const lk_bust_options options = {1, 900, 1, 0.35f, parts, parts, parts, parts, parts, NULL};
    lk_virtual_options stage = small_stage();
    stage.width = WIDTH, stage.height = HEIGHT, stage.field_mm = PIXEL_MM * HEIGHT,
    stage.aim_mm = (lk_vec3){0, -30, 60};
    lk_asset bust;
    lk_mesh mesh;
    lk_error err;
    assert_ok(lk_bust_create(&bust, &options, &job, &err), &err);
    test_session session = shoot_session(name, &bust, &stage);
    const lk_lens lens = lk_camera_lens(&session.truth.cameras[0]);
    cast_pixels(hits, &bust.mesh, &lens);
    out->triangle_count = bust.mesh.triangle_count;
    for (size_t i = 0; i < AREA; i++) {
        out->triangle[i] = hits[i].distance > 0 ? hits[i].triangle : 0;
        out->part[i] = hits[i].distance > 0 ? (int)lk_bust_part_of(&bust, hits[i].triangle) : -1;
        out->true_mm[i] = session.truth.views[0].depth_mm.pixels[i];
        out->facing[i] = -lk_dot(lk_image_get3(&session.truth.views[0].normal, i), lens.forward);
    }
    reconstruct_take("scan", &session.take);
    assert_ok(lk_ply_read(&mesh, scratch_path("scan/mesh.ply").text, &err), &err);
    assert_ok(lk_mask_read(&out->mask, scratch_path("scan/views/cam0/mask.png").text,
                           &session.truth.cameras[0], &job, &err),
              &err);
    cast_pixels(hits, &mesh, &lens);
    for (size_t i = 0; i < AREA; i++) out->scanned_mm[i] = hits[i].distance;
    lk_mesh_free(&mesh);
    session_free(&session);
    lk_asset_free(&bust);
}

static int scan_both(void **state) {
    (void)state;
    sit(&bare, "bare", false);
    sit(&whole, "whole", true);
    return 0;
}

static int free_both(void **state) {
    (void)state;
    lk_mask_free(&bare.mask);
    lk_mask_free(&whole.mask);
    return 0;
}

// Each pixel's distance from the parts `first` to `last`, or with `inside` from everything else.
static void measure_from(float *away_mm, lk_bust_part first, lk_bust_part last, bool inside) {
    for (size_t i = 0; i < AREA; i++)
        away_mm[i] = (whole.part[i] >= (int)first && whole.part[i] <= (int)last) != inside;
    lk_marks_to_distance(&(lk_image){WIDTH, HEIGHT, 1, away_mm});
    for (size_t i = 0; i < AREA; i++) away_mm[i] *= PIXEL_MM;
}

// It has lips, moles, freckles, closed lids, and painted brows and lashes.
static void the_bare_bust_is_all_skin(void **state) {
    (void)state;
    for (size_t i = 0; i < AREA; i++)
        if (bare.part[i] == LK_PART_SKIN) assert_int_equal(bare.mask.classes[i], LK_CLASS_SKIN);
}

static void each_part_is_found_and_stubble_is_skin(void **state) {
    (void)state;
    static const struct {
        lk_class expected;
        double least_share;
    } parts[] = {[LK_PART_SKIN] = {LK_CLASS_SKIN, 0.995},  [LK_PART_STUBBLE] = {LK_CLASS_SKIN, 0.99},
                 [LK_PART_HAIR] = {LK_CLASS_HAIR, 0.8},    [LK_PART_EYE] = {LK_CLASS_EYE, 0.9},
                 [LK_PART_MOUTH] = {LK_CLASS_MOUTH, 0.95}, [LK_PART_CLOTH] = {LK_CLASS_CLOTH, 0.97}};
    static float away_mm[AREA];
    measure_from(away_mm, LK_PART_HAIR, LK_PART_CLOTH, false);
    for (int part = LK_PART_SKIN; part <= LK_PART_CLOTH; part++) {
        double right = 0, count = 0;
        for (size_t i = 0; i < AREA; i++)
            if (whole.part[i] == part && (part >= LK_PART_HAIR || away_mm[i] > 2))
                right += whole.mask.classes[i] == parts[part].expected, count++;
        print_message("part %d: %.4f of %.0f pixels\n", part, right / count, count);
        assert_between(right / count, parts[part].least_share, 1);
    }
}

// Along the normal, on those of the `chosen` triangles that face the camera.
static double mean_error_mm(const sitting *s, const bool *chosen) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < AREA; i++)
        if (s->part[i] == LK_PART_SKIN && chosen[s->triangle[i]] && s->facing[i] > 0.5f &&
            s->scanned_mm[i] > 0)
            sum += fabsf(s->scanned_mm[i] - s->true_mm[i]) * s->facing[i], count++;
    assert_true(count > 1000);
    return sum / count;
}

// Lids and lips move as they open, so the same skin is known by its triangles: those that lie wholly
// between 2 and 6 mm from the part, and no nearer to another.
static void skin_2_mm_away_keeps_within_a_fifth_of_its_clean_error(void **state) {
    (void)state;
    static float from_any_mm[AREA], from_part_mm[AREA];
    measure_from(from_any_mm, LK_PART_HAIR, LK_PART_CLOTH, false);
    for (int part = LK_PART_HAIR; part <= LK_PART_MOUTH; part++) {
        bool *chosen;
        lk_error err;
        assert_ok(LK_ALLOCATE(chosen, whole.triangle_count, &err), &err);
        measure_from(from_part_mm, (lk_bust_part)part, (lk_bust_part)part, false);
        for (size_t i = 0; i < AREA; i++) chosen[whole.triangle[i]] = whole.triangle[i] < bare.triangle_count;
        for (size_t i = 0; i < AREA; i++)
            if (from_any_mm[i] < 2 || from_part_mm[i] > 6) chosen[whole.triangle[i]] = false;
        const double clean_mm = mean_error_mm(&bare, chosen), beside_mm = mean_error_mm(&whole, chosen);
        print_message("beside part %d: %.4f mm, and %.4f mm without it\n", part, beside_mm, clean_mm);
        assert_between(beside_mm, 0, 1.2 * clean_mm);
        free(chosen);
    }
}

// A spike stands out from its neighbours, and in front of where the bare face would be.
static void hair_and_eyes_are_filled_with_no_holes_or_spikes(void **state) {
    (void)state;
    const float *z = whole.scanned_mm;
    double holes = 0, count = 0, sharpest_mm = 0, furthest_mm = 0;
    for (size_t i = WIDTH; i < AREA - WIDTH; i++) {
        if ((whole.part[i] != LK_PART_HAIR && whole.part[i] != LK_PART_EYE) || bare.facing[i] < 0.5f)
            continue;
        count++;
        if (z[i] * z[i - 1] * z[i + 1] * z[i - WIDTH] * z[i + WIDTH] == 0) {
            holes++;
            continue;
        }
        sharpest_mm =
            fmax(sharpest_mm, fabsf((z[i - 1] + z[i + 1] + z[i - WIDTH] + z[i + WIDTH]) / 4 - z[i]));
        furthest_mm = fmax(furthest_mm, bare.true_mm[i] - z[i]);
    }
    print_message("holes %.4f, sharpest %.3f mm, furthest %.2f mm\n", holes / count, sharpest_mm,
                  furthest_mm);
    assert_between(holes / count, 0, 0.002);
    assert_between(sharpest_mm, 0, 0.2);
    assert_between(furthest_mm, 0, 1.8); // as far as a brow's hairs stand
}

// From 3 mm inside the mouth, the nearest lip up or down stands well in front of the scan.
static void the_lips_are_not_bridged(void **state) {
    (void)state;
    static float inside_mm[AREA];
    measure_from(inside_mm, LK_PART_MOUTH, LK_PART_MOUTH, true);
    int count = 0;
    for (int i = 0; i < AREA; i++) {
        if (inside_mm[i] < 3) continue;
        int above = i, below = i;
        while (whole.part[above] == LK_PART_MOUTH) above -= WIDTH;
        while (whole.part[below] == LK_PART_MOUTH) below += WIDTH;
        const float bridge_mm =
            lk_mix(whole.true_mm[above], whole.true_mm[below], (float)(i - above) / (float)(below - above));
        assert_between(whole.scanned_mm[i] - bridge_mm, 4, 12);
        count++;
    }
    assert_true(count > 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bare_bust_is_all_skin),
        cmocka_unit_test(each_part_is_found_and_stubble_is_skin),
        cmocka_unit_test(skin_2_mm_away_keeps_within_a_fifth_of_its_clean_error),
        cmocka_unit_test(hair_and_eyes_are_filled_with_no_holes_or_spikes),
        cmocka_unit_test(the_lips_are_not_bridged),
    };
    return cmocka_run_group_tests(tests, scan_both, free_both);
}
