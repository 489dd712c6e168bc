// Footage in and out, against OpenImageIO's and ffmpeg's own files; and 2D tracks.
#include "core/formats/track2d.h"
#include "core/image/srgb.h"
#include "render/footage/delivery.h"
#include "tests/support/documents.h"
#include "tests/support/graphs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static lk_error err;

static lk_status try_opening(lk_footage_facts *facts, const char *name, const lk_footage_options *options) {
    lk_footage *footage;
    const lk_status status = lk_footage_open(&footage, facts, scratch_path("%s", name).text, options, &err);
    lk_footage_close(footage);
    return status;
}

static void alpha_is_premultiplied_in_linear_light(void **state) {
    (void)state;
    // The codes are 0.8, 0.4 and 0.2 under an alpha of 0.6, stored straight, and then multiplied as
    // OpenImageIO does.
    run_tool("oiiotool", "--pattern", "constant:color=0.8,0.4,0.2,0.6", "9x5", "4", "--attrib",
             "oiio:UnassociatedAlpha", "1", "-d", "uint8", "-o", "8.png", "-o", "8.tif", "-d", "uint16", "-o",
             "16.png", "--planarconfig", "separate", "-o", "planar.tif", "--pattern",
             "constant:color=0.48,0.24,0.12,0.6", "9x5", "4", "-o", "multiplied.tif");
    const lk_vec3 light = {lk_linear_from_srgb(0.8f), lk_linear_from_srgb(0.4f), lk_linear_from_srgb(0.2f)};
    for (const char *const *name = LK_NAMES("8.png", "8.tif", "16.png", "planar.tif", "multiplied.tif");
         *name; name++)
        assert_near(
            picture_gap(load_picture(*name, 1, 0, NULL), flat_picture(9, 5, lk_scale(light, 0.6f), 0.6f)), 0,
            2e-5);
    const lk_footage_options data = {.transfer = LK_TRANSFER_LINEAR, .alpha = LK_TAKE_NO_ALPHA};
    assert_near(
        picture_gap(load_picture("8.png", 1, 0, &data), flat_picture(9, 5, (lk_vec3){0.8f, 0.4f, 0.2f}, 1)),
        0, 1e-6);
    // Writing gives the same codes back.
    save_picture("again.png", 1, load_picture("8.png", 1, 0, NULL));
    assert_near(picture_gap(load_picture("again.png", 1, 0, NULL), load_picture("8.png", 1, 0, NULL)), 0, 0);
}

static lk_status read_exr(const char *path, lk_error *failure) {
    lk_image picture = flat_picture(70, 41, (lk_vec3){0}, 0);
    lk_footage *footage;
    lk_footage_facts facts;
    lk_status status = lk_footage_open(&footage, &facts, path, NULL, failure);
    if (!status) status = lk_footage_read(&picture, footage, 1, 0, &lk_one_thread, failure);
    lk_footage_close(footage);
    lk_image_free(&picture);
    return status;
}

static void exr_windows_tiles_and_codecs_are_read(void **state) {
    (void)state;
    lk_image source = random_picture(70, 41, 1);
    source.pixels[5] = -3e-6f, source.pixels[6] = 60000; // a subnormal half, and a large one
    save_picture("source.exr", 1, source);
    run_tool("oiiotool", "source.exr", "-d", "half", "--compression", "piz", "-o", "half.exr", "--crop",
             "30x20+7+9", "--compression", "zip", "-o", "cropped.exr", "source.exr", "--tile", "16", "16",
             "--fullsize", "50x30+4+3", "-o", "overscan.exr");
    run_tool("oiiotool", "half.exr", "-d", "float", "-o", "half-f.exr", "--cut", "50x30+4+3", "-o",
             "overscan-f.exr", "cropped.exr", "--croptofull", "-o", "cropped-f.exr");
    for (const char *const *name = LK_NAMES("half.exr", "half-f.exr", "cropped.exr", "cropped-f.exr",
                                            "overscan.exr", "overscan-f.exr");
         *name; name += 2)
        assert_near(picture_gap(load_picture(name[0], 1, 0, NULL), load_picture(name[1], 1, 0, NULL)), 0, 0);

    fuzz_file(read_exr, scratch_path("cropped.exr").text, 200);
}

static void passes_and_views_are_found_by_name(void **state) {
    (void)state;
    static const char *const names[] = {"R",
                                        "G",
                                        "B",
                                        "A",
                                        "right.R",
                                        "right.G",
                                        "right.B",
                                        "right.A",
                                        "diffuse.right.R",
                                        "diffuse.right.G",
                                        "diffuse.right.B",
                                        "diffuse.left.R",
                                        "diffuse.left.G",
                                        "diffuse.left.B",
                                        "Z",
                                        "right.Z",
                                        "forward.left.u",
                                        "forward.left.v"};
    enum { COUNT = sizeof names / sizeof *names };
    float values[COUNT];
    lk_exr_channel channels[COUNT] = {0};
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i + 1, channels[i].plane = &values[i],
        (void)snprintf(channels[i].name, sizeof channels[i].name, "%s", names[i]);
    const lk_exr_layers layers = {
        .width = 1, .height = 1, .channel_count = COUNT, .channels = channels, .stereo = true, .comment = ""};
    assert_ok(lk_exr_write_layers(scratch_path("passes.exr").text, &layers, &lk_one_thread, &err), &err);
    static const struct {
        const char *layer;
        int eye;
        lk_vec3 color;
        float alpha;
    } cases[] = {{NULL, 0, {1, 2, 3}, 4},         {NULL, 1, {5, 6, 7}, 8},
                 {"diffuse", 0, {12, 13, 14}, 4}, {"diffuse", 1, {9, 10, 11}, 8},
                 {"depth", 1, {16, 16, 16}, 1},   {"forward", 0, {17, 18, 0}, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_near(picture_gap(load_picture("passes.exr", 1, cases[i].eye,
                                             &(lk_footage_options){.layer = cases[i].layer}),
                                flat_picture(1, 1, cases[i].color, cases[i].alpha)),
                    0, 0);
    lk_footage_facts facts;
    assert_fails(try_opening(&facts, "passes.exr", &(lk_footage_options){.layer = "shadow"}), LK_BAD_INPUT,
                 &err, "no layer \"shadow\"", "diffuse.left.R");
}

static void sequences_are_found_as_people_name_them(void **state) {
    (void)state;
    for (int frame = 998; frame <= 1001; frame++)
        if (frame != 999)
            save_picture("Caf\xc3\xa9 2/V2_###.exr", frame,
                         random_picture(4, frame == 1001 ? 3 : 2, (uint64_t)frame));
    write_text(scratch_path("Caf\xc3\xa9 2/._V2_001.exr").text, "a card's hidden file");
    lk_footage *footage;
    lk_footage_facts facts;
    assert_ok(lk_footage_open(&footage, &facts, scratch_path("Caf\xc3\xa9 2/v2_%%03d.EXR").text, NULL, &err),
              &err);
    assert_true(facts.first_frame == 998 && facts.last_frame == 1001 && !facts.still && !facts.stereo);
    assert_ok(lk_footage_check(footage, 1000, &err), &err);
    assert_fails(lk_footage_check(footage, 999, &err), LK_BAD_INPUT, &err, "frame 999 is missing", "_999");
    assert_fails(lk_footage_check(footage, 1001, &err), LK_BAD_INPUT, &err, "4x3", "4x2");
    assert_fails(lk_footage_check(footage, 1002, &err), LK_BAD_INPUT, &err, "998 to 1001");
    lk_footage_close(footage);
    assert_fails(try_opening(&facts, "nothing.####.exr", NULL), LK_BAD_INPUT, &err, "nothing.####.exr",
                 "no file");
}

// Frames whose grey rises with their number, on ramps of colour and alpha.
static lk_image ramp_picture(int frame, bool alpha) {
    const lk_image picture = flat_picture(64, 32, (lk_vec3){0}, 1);
    for (size_t i = 0; i < lk_image_area(&picture); i++) {
        const float across = (float)(i % 64) / 63, cover = alpha ? 1 - across / 2 : 1;
        lk_image_set3(
            &picture, i,
            lk_scale((lk_vec3){0.1f + 0.5f * across, 0.15f * (float)frame, 0.6f - 0.5f * across}, cover));
        lk_image_plane(&picture, 3)[i] = cover;
    }
    return picture;
}

static lk_status deliver(const char *name, const lk_delivery_options *options, bool finish) {
    lk_delivery *delivery;
    lk_status status = lk_delivery_open(&delivery, scratch_path("%s", name).text, options, &err);
    for (int frame = 1; !status && frame <= 3; frame++) {
        lk_image eyes[2] = {ramp_picture(frame, options->alpha > 0),
                            ramp_picture(frame + 1, options->alpha > 0)};
        status = lk_delivery_write(delivery, eyes, frame, &lk_one_thread, &err);
        lk_image_free(&eyes[0]), lk_image_free(&eyes[1]);
    }
    if (!status && finish) status = lk_delivery_finish(delivery, &err);
    lk_delivery_close(delivery);
    return status;
}

static void each_packing_comes_back_as_two_eyes(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int packing;
        lk_split split;
    } cases[] = {{"%V/#.exr", -1, 0},
                 {"pair.##.exr", LK_PACK_FILES, 0},
                 {"views.#.exr", -1, 0},
                 {"beside.#.png", -1, LK_SPLIT_SIDE_BY_SIDE},
                 {"above.#.exr", LK_PACK_OVER_UNDER, LK_SPLIT_OVER_UNDER}};
    lk_delivery_options options = lk_delivery_defaults(64, 32);
    options.stereo = true, options.bits = 16, options.compression = LK_EXR_ZIP;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        options.packing = cases[i].packing;
        assert_ok(deliver(cases[i].name, &options, true), &err);
        for (int eye = 0; eye < 2; eye++)
            assert_near(picture_gap(load_picture(cases[i].name, 2, eye,
                                                 &(lk_footage_options){.split = cases[i].split}),
                                    ramp_picture(2 + eye, false)),
                        0, 3e-4); // a half's rounding
    }
    run_tool("oiiotool", "above.2.exr", "--compression", "none", "-o", "unzipped.exr");
    assert_near(
        picture_gap(load_picture("above.2.exr", 1, 0, NULL), load_picture("unzipped.exr", 1, 0, NULL)), 0, 0);
    options.packing = LK_PACK_ANAGLYPH_PLAIN;
    assert_fails(deliver("glasses.exr", &options, true), LK_BAD_INPUT, &err, "glasses.exr", "anaglyph");
    assert_ok(deliver("glasses.#.png", &options, true), &err);
    assert_near(picture_gap(load_picture("glasses.#.png", 1, 0, NULL), ramp_picture(2, false)), 0,
                1e-4); // only green differs
}

static void videos_come_back_as_they_went(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int alpha;
        float tolerance;
    } cases[] = {{"-y concat:a|b %d.mkv", 1, 5e-5f}, {"pipe:1.mov", 1, 0.006f}, {"shot.MP4", 0, 0.025f}};
    char folder[PATH_MAX];
    assert_non_null(getcwd(folder, sizeof folder));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lk_delivery_options options = lk_delivery_defaults(64, 32);
        options.alpha = cases[i].alpha, options.rate = 23.976, options.pixel_aspect = 2;
        assert_ok(deliver(cases[i].name, &options, true), &err);
        lk_footage *footage;
        lk_footage_facts facts;
        assert_int_equal(chdir(scratch_path(".").text), 0); // so that the name comes first
        assert_ok(lk_footage_open(&footage, &facts, cases[i].name, NULL, &err), &err);
        assert_true(facts.first_frame == 1 && facts.last_frame == 3 && facts.pixel_aspect == 2);
        assert_near(facts.rate, 24000 / 1001.0, 1e-9);
        for (int frame = 3; frame >= (i ? 3 : 2); frame--) {
            const lk_image picture = flat_picture(64, 32, (lk_vec3){0}, 0);
            assert_ok(lk_footage_read(&picture, footage, frame, 0, &lk_one_thread, &err), &err);
            assert_near(picture_gap(picture, ramp_picture(frame, cases[i].alpha)), 0, cases[i].tolerance);
        }
        lk_footage_close(footage);
        lk_delivery *again;
        assert_ok(lk_delivery_open(&again, cases[i].name, &options, &err), &err);
        assert_ok(lk_delivery_check(again, 1, &err), &err);
        lk_delivery_close(again);
        assert_int_equal(chdir(folder), 0);
    }
}

static void a_video_is_whole_or_absent_and_replaces_no_other(void **state) {
    (void)state;
    lk_delivery_options options = lk_delivery_defaults(64, 32);
    assert_ok(deliver("abandoned/shot.mkv", &options, false), &err);
    assert_int_equal(count_entries(scratch_path("abandoned").text), 0);
    write_text(scratch_path("theirs/shot.mkv").text, "ffconcat version 1.0\nfile other.mkv\n");
    assert_fails(deliver("theirs/shot.mkv", &options, true), LK_BAD_INPUT, &err,
                 "shot.mkv: is there already");
    assert_int_equal(count_entries(scratch_path("theirs").text), 1);
    lk_footage_facts facts;
    assert_fails(try_opening(&facts, "theirs/shot.mkv", NULL), LK_BAD_INPUT, &err, "shot.mkv: ffprobe failed",
                 "whitelist");
    options.width = 63;
    assert_fails(deliver("odd.mp4", &options, true), LK_BAD_INPUT, &err, "even");
}

// The standards' own codes for a 75% red bar.
static void range_matrix_and_transfer_follow_the_tags(void **state) {
    (void)state;
    static const struct {
        const char *name;
        uint8_t codes[3];
        const char *range, *matrix, *curve;
        float red;
    } cases[] = {{"709.mkv", {51, 109, 212}, "tv", "bt709", "bt709", 0.5636f},
                 {"601.mkv", {57, 96, 224}, "pc", "smpte170m", "iec61966-2-1", 0.5225f}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint8_t planes[384];
        memset(planes, cases[i].codes[0], 256), memset(planes + 256, cases[i].codes[1], 64),
            memset(planes + 320, cases[i].codes[2], 64);
        write_bytes(scratch_path("bar.yuv").text, planes, sizeof planes);
        run_tool("ffmpeg", "-v", "error", "-f", "rawvideo", "-s", "16x16", "-i", "bar.yuv", "-color_range",
                 cases[i].range, "-colorspace", cases[i].matrix, "-color_trc", cases[i].curve, "-c:v", "ffv1",
                 cases[i].name);
        assert_near(picture_gap(load_picture(cases[i].name, 1, 0, NULL),
                                flat_picture(16, 16, (lk_vec3){cases[i].red, 0, 0}, 1)),
                    0, 0.005); // half a code
    }
}

static lk_status read_track(const char *path, lk_error *failure) {
    lk_track2d track;
    const lk_status status = lk_track2d_read(&track, path, failure);
    if (!status) assert_between(lk_track2d_point_count(&track), 1, 4);
    lk_track2d_free(&track);
    return status;
}

static void tracks_are_kept_and_give_their_motion(void **state) {
    (void)state;
    const lk_homography truth = {{{1.1, 0.2, 5}, {-0.1, 0.9, 7}, {0.001, -0.0005, 1}}};
    const lk_vec2 corners[4] = {{10, 10}, {90, 20}, {100, 70}, {5, 60}};
    lk_track2d track;
    assert_ok(lk_track2d_create(&track, 2, 4, &err), &err);
    track.planar = track.corrected[1] = true, track.reference = 3, track.confidence[1] = 0.5f;
    for (int i = 0; i < 8; i++) {
        const lk_vec2 at = i < 4 ? corners[i] : lk_homography_apply(&truth, corners[i - 4]);
        track.points.times[i / 4] = i < 4 ? 3 : 5, track.points.values[2 * i] = at.x,
                               track.points.values[2 * i + 1] = at.y;
    }
    assert_ok(lk_track2d_write(scratch_path("track.json").text, &track, &err), &err);
    assert_ok(lk_track2d_write(scratch_path("track.json").text, &track, &err), &err);
    write_text(scratch_path("notes.json").text, "{}");
    assert_fails(lk_track2d_write(scratch_path("notes.json").text, &track, &err), LK_BAD_INPUT, &err,
                 "not a track");
    lk_track2d_free(&track);
    assert_ok(lk_track2d_read(&track, scratch_path("track.json").text, &err), &err);
    assert_true(track.planar && track.corrected[1] && !track.corrected[0] && track.confidence[1] == 0.5f);
    lk_homography motion;
    assert_true(lk_track2d_motion(&motion, &track, 5));
    assert_near(lk_homography_apply(&motion, (lk_vec2){200, -30}).x,
                lk_homography_apply(&truth, (lk_vec2){200, -30}).x, 1e-3);
    lk_track2d_free(&track);
    for (int count = 1; count <= 3; count++) {
        assert_true(lk_homography_between(&motion, corners, corners + 1, count));
        assert_near(lk_homography_apply(&motion, corners[count - 1]).y, corners[count].y, 1e-4);
    }
    assert_false(lk_homography_between(&motion, corners, (lk_vec2[]){{0, 0}, {9, 9}, {9, 0}, {0, 9}}, 4));
    write_json("bad.json", "{'format': 'likeness-track', 'version': 1, 'frames': [{'frame': 1, 'points': "
                           "[[1, 2]]}, {'frame': 2, 'points': [[1, 2], [3, 4]]}]}");
    assert_fails(lk_track2d_read(&track, scratch_path("bad.json").text, &err), LK_BAD_INPUT, &err,
                 "frames[1].points");
    fuzz_file(read_track, scratch_path("track.json").text, 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(alpha_is_premultiplied_in_linear_light),
                                       cmocka_unit_test(exr_windows_tiles_and_codecs_are_read),
                                       cmocka_unit_test(passes_and_views_are_found_by_name),
                                       cmocka_unit_test(sequences_are_found_as_people_name_them),
                                       cmocka_unit_test(each_packing_comes_back_as_two_eyes),
                                       cmocka_unit_test(videos_come_back_as_they_went),
                                       cmocka_unit_test(a_video_is_whole_or_absent_and_replaces_no_other),
                                       cmocka_unit_test(range_matrix_and_transfer_follow_the_tags),
                                       cmocka_unit_test(tracks_are_kept_and_give_their_motion)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
