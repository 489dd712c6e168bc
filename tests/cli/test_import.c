// `likeness import` as a user meets it.
#include "core/file.h"
#include "core/formats/lighting.h"
#include "core/whole_file.h"
#include "tests/support/cards.h"
#include "tests/support/documents.h"
#include "tests/support/program.h"
#include "tests/support/score.h"

#include <jansson.h>
#include <stdlib.h>

static const char stage_text[] =
    "{'format': 'likeness-stage', 'version': 1, 'lights': {'geodesic': 2, 'radius_mm': 1000},"
    " 'polarizers': {'switch': 'banks'}, 'limits': {'brightness': 0.1, 'total': 16},"
    " 'cameras': [{'name': 'left'}, {'name': 'right'}], 'projector': {'width': 200, 'height': 200},"
    " 'shooting': {'iso': 400, 'shutter': '1/30', 'f_number': 11, 'fire': 'usb'},"
    " 'virtual': {'width': 160, 'height': 240, 'projector_black': 0, 'face': {'subsurface': 0}}}";

static lk_take read_take(const char *folder) {
    lk_take take;
    lk_error err;
    assert_ok(lk_take_read(&take, folder, NULL, &err), &err);
    return take;
}

// As two cameras would leave them, one of which starts a new folder and keeps whole seconds.
static void put_on_cards(const lk_take *take) {
    int counts[2] = {0};
    for (const lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++) {
        if (frame->light == LK_LIGHT_DARK) continue;
        const int i = counts[frame->camera]++;
        const test_path path = frame->camera ? scratch_path("cartes mémoire/right/DSC%05d.dng", 70 + i)
                                             : scratch_path("cartes mémoire/left/DCIM/%dCANON/IMG_%04d.DNG",
                                                            100 + (i > 5), i > 5 ? i - 5 : 9994 + i);
        copy_with_exif(path.text, frame->path,
                       (test_exif){{TEST_NOON_S + 0.2 * i + 500.4 * frame->camera, 400, 1.0f / 30, 11},
                                   .whole_seconds = !frame->camera});
    }
}

static int reconstruct(const char *take, const char *name) {
    const test_path scan = scratch_path("%s", name);
    (void)expect_likeness(0, "reconstruct", take, "-o", scan.text, "--threads", "1");
    lk_mesh mesh = read_scan_mesh(scan.text);
    const int count = mesh.vertex_count;
    lk_mesh_free(&mesh);
    return count;
}

static void a_virtual_take_comes_back_from_its_cards(void **state) {
    (void)state;
    const test_path stage = scratch_path("stage.json"), session = scratch_path("session"),
                    cards = scratch_path("cartes mémoire");
    const test_path shot = scratch_path("session/takes/shot"), back = scratch_path("session/takes/back");
    write_edited(stage.text, stage_text, "", "");
    (void)expect_likeness(0, "capture", session.text, "shot", "--stage", stage.text, "--no-check",
                          "--threads", "1");
    lk_take original = read_take(shot.text);
    put_on_cards(&original);
    const program_outcome ran =
        expect_likeness(0, "import", session.text, "back", "--cards", cards.text, "--stage", stage.text,
                        "--lit-by", "likeness", "--threads", "1");
    assert_contains(ran.output, "1. back: imported as takes/back");
    assert_contains(ran.output, "left: 100CANON/IMG_9994.DNG to 101CANON/IMG_0009.DNG, 15 frames");
    assert_true(path_exists(scratch_path("session/takes/back/verdict.json").text));
    lk_take imported = read_take(back.text);
    const lk_frame *own = imported.frames;
    assert_int_equal(imported.frame_count, 30);
    for (const lk_frame *frame = original.frames; frame < original.frames + original.frame_count; frame++) {
        if (frame->light == LK_LIGHT_DARK) continue;
        assert_true(own->camera == frame->camera && own->polarization == frame->polarization &&
                    own->exposure == frame->exposure);
        assert_true(own->light == frame->light && lk_frames_lit_alike(own++, frame, &original.rig));
    }
    const int vertices = reconstruct(back.text, "scan");
    assert_between(vertices, 3000, 1e6);
    if (getenv("LIKENESS_TEST_FULL"))
        assert_near(vertices, reconstruct(shot.text, "direct"), 0.02 * vertices);
    lk_take_free(&imported), lk_take_free(&original);
}

static void assert_states(const char *output, const char *first, const char *second) {
    json_t *result = json_loads(output, 0, NULL), *bursts = json_object_get(result, "bursts");
    assert_int_equal(json_array_size(bursts), 2);
    for (size_t i = 0; i < 2; i++)
        assert_string_equal(json_string_value(json_object_get(json_array_get(bursts, i), "state")),
                            i ? second : first);
    json_decref(result);
}

static void a_refused_burst_is_rescued_by_a_second_run(void **state) {
    (void)state;
    const test_path session = scratch_path("rescue"), cards = scratch_path("cards"),
                    takes = scratch_path("rescue/takes");
    write_edited(scratch_path("rescue/rig.json").text, sample_rig, "", "");
    write_burst((test_burst){"cards/left/A_%04d.CR2", 1, 16, 0, 0.2, false});
    write_burst((test_burst){"cards/left/A_%04d.CR2", 17, 15, 50, 0.2, false});
    write_burst((test_burst){"cards/right/B_%04d.CR2", 1, 15, 900, 0.2, false});
    write_burst((test_burst){"cards/right/B_%04d.CR2", 16, 15, 950, 0.2, false});
#define IMPORT "import", session.text, "--cards", cards.text, "--no-check"
    program_outcome ran = expect_likeness(1, IMPORT, "only");
    assert_contains(ran.errors, "1 name for 2 bursts");
    assert_contains(ran.output, "1. refused: camera \"left\", A_0001.CR2 to A_0016.CR2: 16 frames");
    assert_contains(expect_likeness(1, IMPORT, "--first", "neutral").errors, "names for 2 bursts");
    assert_contains(expect_likeness(0, IMPORT, "-n", "--shots", "facs", "--skip", "A_0016").output,
                    "1. neutral: sound");
    assert_states(expect_likeness(1, IMPORT, "-", "b", "c", "--json", "-n").output, "refused", "sound");
    assert_states(expect_likeness(0, IMPORT, "-", "b", "--json", "-n").output, "passed", "sound");
    assert_int_equal(count_entries(session.text), 1);
    assert_states(expect_likeness(1, IMPORT, "a", "b", "--json").output, "refused", "imported");
    assert_states(expect_likeness(0, IMPORT, "a", "b", "--json", "--skip", "A_0016").output, "imported",
                  "present");
    assert_int_equal(count_entries(takes.text), 2);
    assert_true(lk_files_are_same(scratch_path("rescue/takes/b/left/000.cr2").text,
                                  scratch_path("cards/left/A_0017.CR2").text));
}

static void a_faulty_take_is_kept_and_reported(void **state) {
    (void)state;
    const test_path session = scratch_path("faulty");
    char card[PATH_MAX + 8];
    (void)snprintf(card, sizeof card, "left=%s", scratch_path("blank").text);
    write_edited(scratch_path("faulty/rig.json").text, sample_rig, "", "");
    write_burst((test_burst){"blank/A_%04d.CR2", 1, 15, 0, 0.2, false});
    const program_outcome ran = expect_likeness(1, "import", session.text, "--card", card, "--threads", "1");
    assert_contains(ran.output, "imported as takes/A_0001");
    assert_contains(ran.output, "fault (unreadable)");
    assert_contains(ran.errors, "1 imported with faults");
}

static void wrong_usage_is_explained(void **state) {
    (void)state;
    assert_contains(expect_likeness(2, "import", "session").errors, "--cards DIR");
    assert_contains(expect_likeness(2, "import", "session", "--card", "left").errors, "CAMERA=DIR");
    assert_contains(expect_likeness(2, "import", "session", "a", "--cards", "c", "--shots", "facs").errors,
                    "either");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_virtual_take_comes_back_from_its_cards),
                                       cmocka_unit_test(a_refused_burst_is_rescued_by_a_second_run),
                                       cmocka_unit_test(a_faulty_take_is_kept_and_reported),
                                       cmocka_unit_test(wrong_usage_is_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
