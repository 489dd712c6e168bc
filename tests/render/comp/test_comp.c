// The graph: its messages, frames, eyes, memory and outputs.
#include "core/json.h"
#include "tests/support/graphs.h"

#include <glob.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define PLATE "'plate': {'op': 'read', 'file': 'plate.##.exr'}"
#define OUT(input) ", 'out': {'op': 'write', 'input': '" input "', 'file': 'out/##.exr'}"
#define NODE(keys) PLATE ", 'mine': {" keys "}" OUT("mine")

static lk_error err;

static int make_footage(void **state) {
    (void)state;
    for (int frame = 1; frame <= 3; frame++) {
        save_picture("plate.##.exr", frame, random_picture(37, 35, (uint64_t)frame));
        if (frame != 2) save_picture("gappy.##.exr", frame, random_picture(37, 35, 9));
        save_picture("uneven.##.png", frame, random_picture(37, frame < 3 ? 35 : 36, 9));
    }
    write_json("short.json", "{'format': 'likeness-track', 'version': 1, 'width': 37, 'height': 35, "
                             "'frames': [{'frame': 1, 'points': "
                             "[[1, 2]]}, {'frame': 2, 'points': [[3, 2]]}]}");
    return 0;
}

static void faults_name_their_node_before_anything_is_written(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {NODE("'op': 'blur', 'input': 'other'}, 'other': {'op': 'over', 'a': 'mine', 'b': 'plate'"),
         "cycle mine -> other -> mine"},
        {PLATE ", 'mine': {'op': 'blur', 'input': 'mine'}" OUT("plate"), "cycle mine -> mine"},
        {NODE("'op': 'sharpen', 'input': 'plate'"), "is \"sharpen\", expected"},
        {NODE("'op': 'blur', 'input': 'plate', 'radius': 2"),
         "unknown key \"radius\"; the keys here are op, input, mask, size"},
        {NODE("'op': 'blur', 'input': 'plat'"), "no node \"plat\""},
        {NODE("'op': 'over', 'a': 'plate'"), "needs \"b\""},
        {NODE("'op': 'blur', 'input': 'out'"), "writes a file"},
        {NODE("'op': 'blur', 'input': 'plate', 'size': {'keys': [[1, 2], [2, -1]]}"),
         "size.keys[1][1]: is -1"},
        {NODE("'op': 'read', 'file': 'gappy.##.exr'"), "frame 2 is missing"},
        {NODE("'op': 'read', 'file': 'uneven.##.png'"), "37x36"},
        {NODE("'op': 'read', 'file': 'absent.mov'"), "absent.mov: there is no such file"},
        {NODE("'op': 'over', 'a': 'small', 'b': 'plate'}, 'small': {'op': 'constant', 'size': [4, 4]"),
         "its a, \"small\", is 4x4"},
        {NODE("'op': 'roto', 'size': [9, 9], 'points': [[0, 0], [5, 5]], 'track': 'short.json'"),
         "made on 37x35"},
        {NODE("'op': 'transform', 'input': 'plate', 'shutter': {'open': 1, 'close': 0}"), "before it opens"},
        {NODE("'op': 'constant'"), "needs a \"size\""},
        {NODE("'op': 'reformat', 'input': 'plate', 'size': [16384, 9], 'scale': 2"), "limits"},
        {NODE("'op': 'transform', 'input': 'plate', 'track': 'short.json'"),
         "frame 3 is missing from the track"},
        {NODE("'op': 'corner_pin', 'input': 'plate', 'top_left': {'keys': [[1, [0, 0]], [3, [8, 8]]]}, "
              "'top_right': [9, 0], 'bottom_right': [9, 9], 'bottom_left': [0, 9]"),
         "convex shape at frame 3"},
        {NODE("'op': 'roto', 'like': 'plate', 'points': {'keys': [[1, [[0, 0], [5, 5], [0, 5]]], [2, [[0, "
              "0], [5, 5]]]]}"),
         "expected a list of 3"},
        {NODE("'op': 'key', 'input': 'grey'}, 'grey': {'op': 'constant', 'like': 'plate', 'color': 0.5"),
         "no green or blue screen"},
        {NODE("'op': 'key', 'input': 'plate', 'screen': [20, 200, 60]"), "not from 0 to 255"},
        {PLATE ", 'mine': {'op': 'write', 'input': 'plate', 'file': 'out/one.exr'}", "holds one frame"},
        {PLATE ", 'mine': {'op': 'write', 'input': 'plate', 'file': 'out/##.exr'}" OUT("plate"),
         "written by \"out\" too"},
        {PLATE ", 'mine': {'op': 'write', 'input': 'plate', 'file': './plate.##.exr'}",
         "is footage that \"plate\" reads"},
        {PLATE ", 'mine': {'op': 'write', 'input': 'plate', 'file': 'theirs.##.png'}",
         "theirs.03.png: is there already"}};
    write_text(scratch_path("theirs.03.png").text, "a photograph");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_fails(run_nodes(NULL, cases[i][0], NULL, &err), LK_BAD_INPUT, &err, "graph.json: nodes.mine",
                     cases[i][1]);
        assert_false(path_exists(scratch_path("out").text) ||
                     path_exists(scratch_path("theirs.01.png").text));
    }
    assert_fails(run_nodes(NULL, PLATE, NULL, &err), LK_BAD_INPUT, &err, "no node writes");
    assert_fails(run_nodes(NULL, PLATE, &(lk_comp_order){.changes = LK_NAMES("plate.file=null")}, &err),
                 LK_BAD_INPUT, &err, "needs \"file\"");
    assert_fails(run_nodes(NULL, PLATE, &(lk_comp_order){.changes = LK_NAMES("plat.file=a")}, &err),
                 LK_BAD_INPUT, &err, "no node \"plat\"");
}

static void frames_are_renumbered_held_and_looped(void **state) {
    (void)state;
    static const struct {
        const char *keys;
        int frame, shown;
    } cases[] = {{"'offset': 100", 102, 2},
                 {"'frame': 3", 50, 3},
                 {"'outside': 'hold'", 9, 3},
                 {"'outside': 'loop', 'offset': 5", 1, 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_near(picture_gap(composite(cases[i].frame, "'p': {'op': 'read', 'file': 'plate.##.exr', %s}",
                                          cases[i].keys),
                                random_picture(37, 35, (uint64_t)cases[i].shown)),
                    0, 0);
    assert_near(picture_gap(composite(4, "'p': {'op': 'read', 'file': 'plate.##.exr', 'outside': 'clear'}"),
                            flat_picture(37, 35, (lk_vec3){0}, 0)),
                0, 0);
}

// The mono plate feeds both eyes and two nodes, and the still is kept from frame to frame: none may be
// changed in place.
static void keys_masks_and_eyes_reach_every_frame(void **state) {
    (void)state;
    lk_comp_outcome outcome;
    assert_ok(
        run_nodes(&outcome,
                  PLATE
                  ", 'still': {'op': 'constant', 'like': 'plate', 'color': 0.25, 'alpha': 0.5},"
                  "'lit': {'op': 'grade', 'input': 'plate', 'gain': {'left': 2, 'right': {'keys': [[1, 1], "
                  "[3, 5]]}}},"
                  "'both': {'op': 'plus', 'b': 'still', 'a': 'lit'}, 'less': {'op': 'plus', 'b': 'both', "
                  "'a': 'plate', 'mask': 'still', 'mask_channel': 'r', 'mask_invert': true, 'mix': 0.5},"
                  "'out': {'op': 'write', 'input': 'less', 'file': 'pair/%V.#.exr', 'bits': 32, "
                  "'compression': 'none'}",
                  NULL, &err),
        &err);
    assert_true(outcome.stereo && outcome.frame_count == 3);
    for (int i = 0; i < 6; i++) {
        const int frame = 1 + i / 2, eye = i % 2;
        const lk_image expected = random_picture(37, 35, (uint64_t)frame);
        const size_t colors = 3 * lk_image_area(&expected);
        const float gain = eye ? 2 * (float)frame - 1 : 2, share = 0.5f * (1 - 0.125f);
        for (size_t at = 0; at < colors * 4 / 3; at++)
            expected.pixels[at] = at < colors ? 0.125f + expected.pixels[at] * (gain + share)
                                              : 0.5f + expected.pixels[at] * (1 + share);
        assert_near(picture_gap(load_picture("pair/%V.#.exr", frame, eye, NULL), expected), 0, 2e-6);
    }
}

#define BUSY                                                                                                 \
    "'plate': {'op': 'read', 'file': 'plate.##.exr', 'outside': 'loop'}, 'key': {'op': 'key', 'input': "     \
    "'plate', 'screen': [0, 1, 0], 'grow': 1.5, 'despot': 2},"                                               \
    "'shape': {'op': 'roto', 'like': 'plate', 'points': {'keys': [[1, [[3, 3], [30, 9, 0, -5, 0, 5], [9, "   \
    "30, 2]]], [9, [[3, 9], [20, 9], [9, 20]]]], 'between': 'smooth'}, 'feather': 4, 'shutter': {'close': "  \
    "0.5}, "                                                                                                 \
    "'samples': 2},"                                                                                         \
    "'patch': {'op': 'clone', 'input': 'key', 'matte': 'shape', 'offset': [3, 1], 'heal': true}, 'turn': "   \
    "{'op': 'transform', 'input': 'patch', 'rotate': 20, 'scale': 0.7},"                                     \
    "'wide': {'op': 'reformat', 'input': 'turn', 'size': [50, 40]}, 'back': {'op': 'corner_pin', 'input': "  \
    "'wide', 'like': 'plate', 'top_left': [3, 4]},"                                                          \
    "'match': {'op': 'match', 'input': 'back', 'reference': 'plate', 'each_frame': true}, 'wrap': {'op': "   \
    "'light_wrap', 'input': 'match', 'background': 'plate'},"                                                \
    "'grain': {'op': 'grain', 'input': 'wrap', 'strength': 0.01, 'size': 0.7}, 'shot': {'op': 'over', 'a': " \
    "'grain', 'b': 'plate', 'mask': 'shape'},"                                                               \
    "'out': {'op': 'write', 'input': 'shot', 'file': 'busy/##.exr', 'bits': 32, 'compression': 'none'}"

static void note_memory(void *context, const char *step, double done) {
    const struct mallinfo2 heap = mallinfo2();
    (void)step, ((size_t *)context)[done > 0.2] = heap.uordblks + heap.hblkhd;
}

static void memory_and_results_depend_on_neither_frames_nor_threads(void **state) {
    (void)state;
    lk_comp_outcome one, many;
    assert_ok(
        run_nodes(&one, BUSY, &(lk_comp_order){.first_frame = 7, .last_frame = 7, .frame_step = 1}, &err),
        &err);
    const lk_image alone = load_picture("busy/##.exr", 7, 0, NULL);
    size_t used[2];
    const lk_job job = {.threads = 3, .progress = note_memory, .context = used};
    assert_ok(lk_comp_run(&many, scratch_path("graph.json").text,
                          &(lk_comp_order){.first_frame = 1, .last_frame = 30, .frame_step = 1}, &job, &err),
              &err);
    assert_near(picture_gap(alone, load_picture("busy/##.exr", 7, 0, NULL)), 0, 0);
    const double picture_bytes = 37 * 35 * 16;
    assert_near((double)used[1], (double)used[0], picture_bytes);
    assert_between((double)many.buffer_bytes / picture_bytes, 2,
                   12 + (1 << 20) / picture_bytes); // and the match's samples
}

static void the_footage_gives_the_end_that_a_graph_leaves_out(void **state) {
    (void)state;
    static const struct {
        const char *frames;
        int first, last;
    } cases[] = {
        {"'first': 2", 2, 3}, {"'last': 2", 1, 2}, {"'first': 2, 'last': 2", 2, 2}, {"'per_s': 25", 1, 3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512];
        lk_comp_outcome outcome;
        (void)snprintf(text, sizeof text,
                       "{'format': 'likeness-graph', 'version': 1, 'frames': {%s}, 'nodes': {%s}}",
                       cases[i].frames, PLATE OUT("plate"));
        write_json("range.json", text);
        assert_ok(lk_comp_run(&outcome, scratch_path("range.json").text, &(lk_comp_order){.check_only = true},
                              &lk_one_thread, &err),
                  &err);
        assert_int_equal(outcome.first_frame, cases[i].first);
        assert_int_equal(outcome.last_frame, cases[i].last);
    }
}

static void a_cancelled_run_says_so(void **state) {
    (void)state;
    lk_comp_outcome outcome;
    assert_ok(run_nodes(&outcome, PLATE OUT("plate"), &(lk_comp_order){.check_only = true}, &err), &err);
    assert_int_equal(outcome.frame_count, 3);
    const atomic_bool cancelled = true;
    assert_int_equal(lk_comp_run(&outcome, scratch_path("graph.json").text, &(lk_comp_order){0},
                                 &(lk_job){.threads = 1, .cancelled = &cancelled}, &err),
                     LK_CANCELLED);
    assert_false(path_exists(scratch_path("out").text));
}

static void the_examples_run(void **state) {
    (void)state;
    save_picture("examples/plate.####.exr", 1, flat_picture(8, 8, (lk_vec3){0.1f, 0.6f, 0.1f}, 1));
    for (const char *const *name =
             LK_NAMES("examples/render.####.exr", "examples/background.exr", "examples/insert.png");
         *name; name++)
        save_picture(*name, 1, random_picture(8, 8, 1));
    write_json("examples/screen.json", "{'format': 'likeness-track', 'version': 1, 'frames': [{'frame': 1, "
                                       "'points': [[1, 1], [6, 1], [6, 6], [1, 5]]}]}");
    glob_t found;
    assert_int_equal(glob("data/graphs/*.json", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *text = read_bytes(found.gl_pathv[i], NULL);
        write_text(scratch_path("examples/graph.json").text, text);
        free(text);
        lk_comp_outcome outcome;
        assert_ok(lk_comp_run(&outcome, scratch_path("examples/graph.json").text,
                              &(lk_comp_order){.output = scratch_path("examples/out.jpg").text},
                              &lk_one_thread, &err),
                  &err);
        assert_int_equal(outcome.width, 8);
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_name_their_node_before_anything_is_written),
        cmocka_unit_test(frames_are_renumbered_held_and_looped),
        cmocka_unit_test(keys_masks_and_eyes_reach_every_frame),
        cmocka_unit_test(memory_and_results_depend_on_neither_frames_nor_threads),
        cmocka_unit_test(the_footage_gives_the_end_that_a_graph_leaves_out),
        cmocka_unit_test(a_cancelled_run_says_so),
        cmocka_unit_test(the_examples_run)};
    return cmocka_run_group_tests(tests, make_footage, NULL);
}
