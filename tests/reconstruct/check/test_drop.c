#include "reconstruct/check/drop.h"
#include "tests/support/broken_take.h"
#include "tests/support/subject.h"

#include <stdio.h>
#include <string.h>

// Each camera shoots full, x, y and z as 000 to 007, cross first; then the projector and four fringes.
enum { FRAMES = 26 };

typedef struct {
    lk_take take;
    lk_verdict verdict;
    lk_error err;
    lk_status status;
} rescued;

static test_path shoot(const char *name, bool complements, int cycles) {
    lk_virtual_options options = thumbnail_stage();
    options.width = options.height = LK_VIRTUAL_MIN_SIDE_PX, options.complements = complements,
    options.cycles = cycles;
    return shoot_small_take(name, ball_subject((lk_vec3){0}, 90, 8), &options);
}

static void rescue(rescued *r, test_path path, const char *first, const char *second) {
    lk_take_free(&r->take), lk_verdict_free(&r->verdict);
    assert_ok(lk_take_read_listing(&r->take, path.text, NULL, &r->err), &r->err);
    r->status = lk_take_drop(&r->take, &r->verdict, (const char *[]){first, second}, second ? 2 : 1, &r->err);
}

static bool says(const rescued *r, const char *words) {
    for (int i = 0; i < r->verdict.loss_count; i++)
        if (strstr(r->verdict.losses[i].message, words)) return true;
    return false;
}

static void release(rescued *r) { lk_take_free(&r->take), lk_verdict_free(&r->verdict); }

static void what_depends_on_a_frame_goes_with_it(void **state) {
    (void)state;
    const test_path take = shoot("take", false, 1);
    rescued r = {0};
    rescue(&r, take, "cam0/010.dng", NULL);
    assert_int_equal(r.take.frame_count, FRAMES - 2);
    assert_true(says(&r, "cam1/010.dng") && says(&r, "\"cam1\" loses some of its projector patterns"));

    rescue(&r, take, "cam1/003.dng", NULL);
    assert_int_equal(r.take.frame_count, FRAMES - 3); // the parallel `full` still gives the specular map
    assert_true(says(&r, "\"cam1\" loses its specular normals") && !says(&r, "specular map") &&
                !says(&r, "cam0"));

    rescue(&r, take, "cam0/002.dng", NULL);
    assert_true(says(&r, "loses the separation") && !says(&r, "its normals"));

    rescue(&r, take, "cam0/002.dng", "cam0/003.dng");
    assert_int_equal(r.take.frame_count, FRAMES - 6);
    assert_true(says(&r, "\"cam0\" loses its normals"));
    release(&r);
}

static void a_set_with_frames_to_spare_loses_only_the_one(void **state) {
    (void)state;
    rescued r = {0};
    rescue(&r, shoot("take", true, 1), "cam0/002.dng", NULL);
    assert_int_equal(r.take.frame_count, FRAMES + 12 - 1);
    assert_true(says(&r, "noisier"));
    release(&r);
}

static void other_cycles_are_left_whole(void **state) {
    (void)state;
    const test_path take = shoot("cycles", false, 2);
    rescued r = {0};
    assert_ok(lk_take_read(&r.take, take.text, NULL, &r.err), &r.err);
    test_path last;
    (void)snprintf(last.text, sizeof last.text, "%s", r.take.frames[2 * FRAMES - 1].path);
    rescue(&r, take, last.text, NULL);
    assert_int_equal(r.take.frame_count, 2 * FRAMES - 2);
    assert_true(says(&r, "in cycle 1, camera \"cam0\" loses"));
    release(&r);
}

static void a_frame_is_named_by_any_unambiguous_path_even_if_it_is_gone(void **state) {
    (void)state;
    const test_path take = shoot("take", false, 1),
                    file = scratch_path("take/takes/neutral/cam1/../cam0/012.dng");
    rescued r = {0};
    rescue(&r, take, file.text, "cam0/012.dng");
    assert_int_equal(r.take.frame_count, FRAMES - 2);
    assert_int_equal(remove(file.text), 0);
    rescue(&r, take, "CAM0\\012.DNG", NULL);
    assert_ok(r.status, &r.err);
    assert_int_equal(r.take.frame_count, FRAMES - 2);

    rescue(&r, take, "011.dng", NULL);
    assert_fails(r.status, LK_BAD_INPUT, &r.err, "could be", "cam0/011.dng", "cam1/011.dng");
    rescue(&r, take, "0/011.dng", NULL);
    assert_fails(r.status, LK_BAD_INPUT, &r.err, "take.json", "names none");
    assert_int_equal(r.take.frame_count, FRAMES);
    release(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_depends_on_a_frame_goes_with_it),
        cmocka_unit_test(a_set_with_frames_to_spare_loses_only_the_one),
        cmocka_unit_test(other_cycles_are_left_whole),
        cmocka_unit_test(a_frame_is_named_by_any_unambiguous_path_even_if_it_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
