#include "acquire/protocol/script.h"
#include "calib/targets/chart_values.h"
#include "core/image/write.h"
#include "tests/fuzz/targets.h"
#include "tests/support/cards.h"
#include "tests/support/console.h"
#include "tests/support/dng.h"
#include "tests/support/graphs.h"
#include "tests/support/puppet.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void link_to(const char *name, const char *existing) {
    char target[PATH_MAX];
    assert_non_null(realpath(existing, target));
    assert_int_equal(symlink(target, scratch_path("%s", name).text), 0);
}

static void write_pictures(void) {
    lk_error err;
    for (int frame = 1; frame <= 3; frame++)
        save_picture("plate.#.exr", frame, random_picture(37, 35, (uint64_t)frame));
    save_picture("probe.exr", 1, random_picture(8, 4, 1));
    save_picture("photo.exr", 1, random_picture(3, 2, 1));
    save_picture("photo.png", 1, random_picture(8, 6, 1));
    save_picture("photo.jpg", 1, random_picture(8, 6, 1));
    const uint16_t counts[24 * 24] = {0};
    write_dng(scratch_path("photo.dng").text, &(test_dng){24, 24, "RGGB", .white = 4095}, counts);
    const float plane[6 * 20] = {1, 2};
    const lk_exr_channel channels[] = {
        {"A", plane, false}, {"B", plane, false}, {"G", plane, true}, {"R", plane, false}};
    for (int i = LK_EXR_PIZ; i <= LK_EXR_PLAIN; i++)
        assert_ok(lk_exr_write_layers(scratch_path("layers.%d.exr", i).text,
                                      &(lk_exr_layers){6, 20, 4, channels, .compression = i}, &lk_one_thread,
                                      &err),
                  &err);
    const test_exif exif = {.stamp = {TEST_NOON_S + 0.25, 400, 0.01f, 8}};
    write_exif_file(scratch_path("exif.tif").text, "", 0, exif, "");
    write_exif_file(scratch_path("exif.jpg").text, "\xff\xd8\xff\xe1\x01\0Exif\0\0", 12, exif, "");
}

static void write_chart(void) {
    FILE *file = fopen(scratch_path("chart.csv").text, "w");
    assert_non_null(file);
    (void)fputs("name,L,a,b\n", file);
    for (const lk_vec3 *lab = lk_chart_after_2014.lab; lab < lk_chart_after_2014.lab + LK_CHART_PATCHES;
         lab++)
        (void)fprintf(file, "x,%.0f,%.0f,%.1f\n", lab->x, lab->y, lab->z);
    assert_int_equal(fclose(file), 0);
}

static void write_script(void) {
    lk_script script = {
        .head = {.most_total = 9000, .most_level = 300, .step_count = 2, .repeat = 1, .pattern_count = 1}};
    lk_script_steps(&script)[1].sources[0] = LK_SOURCE_PATTERNS;
    write_bytes(scratch_path("script.bin").text, script.bytes, lk_script_size(&script.head));
}

void fuzz_lay_out(void) {
    link_to("data", "data");
    link_to("seeds", "tests/fuzz/seeds");
    link_to("walk.bvh", "data/scenes/walk.bvh");
    link_to("mesh.obj", "tests/fuzz/seeds/mesh.obj");
    link_to("mesh.1.obj", "tests/fuzz/seeds/mesh.obj");
    link_to("mesh.2.obj", "tests/fuzz/seeds/mesh.obj");
    link_to("lenses/images.txt", "tests/fuzz/seeds/images.txt");
    link_to("poses/cameras.txt", "tests/fuzz/seeds/cameras.txt");
    write_edited(scratch_path("rig.json").text, sample_rig, "", "");
    write_edited(scratch_path("session/stage.json").text, small_virtual_stage, "", "");
    write_plain_take("session", "neutral", "neutral", TEST_NOON_S);
    puppet_write(scratch_path("puppet").text);
    link_to("actor/actor.bin", scratch_path("puppet/actor.bin").text);
    link_to("arrays/actor.json", scratch_path("puppet/actor.json").text);
    write_pictures();
    write_chart();
    write_script();
}
