// What docs/limits.md promises, through the program.
#include "core/tree.h"
#include "tests/support/graphs.h"
#include "tests/support/program.h"
#include "tests/support/puppet.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define PATH(name) scratch_path("%s", name).text

// After the shell has run `setting`.
#define run_under(setting, ...)                                                                              \
    program_run((const char *[]){"/bin/sh", "-c", "eval \"$0\" && exec \"$@\"", setting, TEST_PROGRAM,       \
                                 __VA_ARGS__, "-q", NULL})

#ifdef __SANITIZE_ADDRESS__ // which reserves terabytes
#define MEMORY_CAP "export OMP_NUM_THREADS=4"
#else
#define MEMORY_CAP "ulimit -v 1000000 && export OMP_NUM_THREADS=256"
#endif

static void put_number(uint8_t *at, uint32_t number, int size, bool big_endian) {
    for (int i = 0; i < size; i++) at[big_endian ? size - 1 - i : i] = (uint8_t)(number >> 8 * i);
}

// A small picture whose header has `side` twice, from `offset` past `mark`.
static void write_giant(const char *name, const char *mark, int offset, int size, uint32_t side) {
    save_picture(name, 1, random_picture(4, 4, 1));
    size_t length;
    uint8_t *bytes = (uint8_t *)read_bytes(PATH(name), &length);
    for (uint8_t *at = bytes; (at = memmem(at, length - (size_t)(at - bytes), mark, strlen(mark))); at++) {
        for (int i = 0; i < 2; i++) put_number(at + offset + i * size, side, size, !strstr(name, ".exr"));
        if (strstr(name, ".png")) put_number(at + 17, (uint32_t)crc32(0, at, 17), 4, true);
    }
    write_bytes(PATH(name), bytes, length);
    free(bytes);
}

static void write_giant_tiff(void) {
    const uint32_t tags[][2] = {{256, 100000}, {257, 100000}, {258, 8}, {262, 1}, {273, 8}, {279, 9}};
    uint8_t bytes[128] = {'I', 'I', 42, 0, 8, 0, 0, 0, sizeof tags / sizeof *tags};
    for (int i = 0; i < bytes[8]; i++) {
        uint8_t *entry = bytes + 10 + 12 * i;
        put_number(entry, tags[i][0], 2, false), put_number(entry + 8, tags[i][1], 4, false);
        entry[2] = 4, entry[4] = 1; // one LONG
    }
    write_bytes(PATH("giant.tif"), bytes, sizeof bytes);
}

static int set_up(void **state) {
    (void)state;
    puppet_write(PATH("puppet"));
    save_picture("plate.#.exr", 1, random_picture(64, 64, 1));
    save_picture("probe.exr", 1, random_picture(16, 8, 1));
    write_json("graph.json",
               "{'format': 'likeness-graph', 'version': 1, 'nodes': {'plate': {'op': 'read', "
               "'file': 'plate.#.exr'}, 'soft': {'op': 'blur', 'input': 'plate', 'size': 0.3}}}");
    return 0;
}

static void giants_are_refused_under_a_cap(void **state) {
    (void)state;
    write_giant("giant.png", "IHDR", 4, 4, 100000);
    write_giant("giant.jpg", "\xff\xc0", 5, 2, 65500);
    write_giant("giant.exr", "box2i", 18, 4, 99999);
    write_giant_tiff();
    write_text(PATH("giant.hdr"), "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 100000 +X 100000\n");
    for (const char *const *name =
             (const char *[]){"giant.png", "giant.jpg", "giant.exr", "giant.tif", "giant.hdr", NULL};
         *name; name++) {
        const program_outcome ran = program_expect(
            1, run_under(MEMORY_CAP, "render", PATH("puppet"), "--probe", PATH(*name), "-o", PATH("a.png")));
        assert_contains(ran.errors, *name);
        assert_contains(ran.errors, strstr(*name, ".jpg") ? "65500x65500" : "100000x100000");
    }
    char deep[100000] = "{\"objects\": ";
    memset(deep + strlen(deep), '[', sizeof deep - strlen(deep));
    write_bytes(PATH("deep.json"), deep, sizeof deep);
    assert_contains(run_under(MEMORY_CAP, "render", PATH("deep.json"), "-o", PATH("a.png")).errors, "depth");
    write_text(PATH("giant.ply"), "ply\nformat binary_little_endian 1.0\nelement vertex 0\nproperty float x\n"
                                  "property float y\nproperty float z\nelement face 1000000000\n"
                                  "property list uchar int vertex_indices\nend_header\n");
    assert_contains(run_under(MEMORY_CAP, "render", PATH("giant.ply"), "-o", PATH("a.png")).errors,
                    "1000000000");
    program_expect(0, run_under(MEMORY_CAP, "render", PATH("puppet"), "--width=8", "-o", PATH("a.png")));
}

static lk_status add_file(void *sum, const char *path, const char *name, const struct stat *facts,
                          lk_error *err) {
    (void)err;
    size_t size = 0;
    char *bytes = S_ISREG(facts->st_mode) ? read_bytes(path, &size) : NULL;
    *(uLong *)sum = crc32(*(uLong *)sum, (const Bytef *)name, (uInt)strlen(name));
    if (bytes) *(uLong *)sum = crc32(*(uLong *)sum, (const Bytef *)bytes, (uInt)size);
    free(bytes);
    return LK_OK;
}

// Of all the names and bytes in a folder.
static uLong checksum(const char *folder) {
    uLong sum = 0;
    lk_error err;
    assert_ok(lk_tree_walk(PATH(folder), add_file, &sum, &err), &err);
    return sum;
}

static void a_result_outlasts_a_full_disk_and_ignores_the_threads(void **state) {
    (void)state;
    static const char *const jobs[][4] = {{"render", "puppet", "--width=48", "a.exr"},
                                          {"export", "puppet", "--levels=1", "a.usda"},
                                          {"export", "puppet", "--levels=1", "a.glb"},
                                          {"comp", "graph.json", "--frames=1", "a.png"},
                                          {"comp", "graph.json", "--frames=1", "a.mkv"}};
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        const char *const *job = jobs[i];
        const test_path input = scratch_path("%s", job[1]), output = scratch_path("out/%s", job[3]);
        program_expect(0, run_under("true", job[0], input.text, job[2], "-o", output.text, "--threads=1"));
        const uLong first = checksum("out");
        const program_outcome full = program_expect(
            1, run_under("ulimit -f 4", job[0], input.text, job[2], "-o", output.text, "--threads=1"));
        assert_contains(full.errors, "File too large");
        assert_contains(full.errors, "/out/a");
        assert_int_equal(checksum("out"), first);
        if (strstr(job[3], ".mkv")) continue; // each has a random identifier
        program_expect(0, run_under("true", job[0], input.text, job[2], "-o", output.text, "--threads=7"));
        assert_int_equal(checksum("out"), first);
    }
}

static void an_input_is_not_replaced(void **state) {
    (void)state;
    assert_contains(expect_likeness(1, "render", PATH("puppet"), "--probe", PATH("probe.exr"), "-o",
                                    PATH("puppet/../probe.exr"))
                        .errors,
                    "is an input");
    assert_contains(expect_likeness(1, "actor", "tests/fuzz/seeds/scan.json", "--template",
                                    PATH("puppet/neutral.obj"), "-o", PATH("puppet"))
                        .errors,
                    "is an input");
}

static void a_folder_that_was_only_browsed_is_replaced(void **state) {
    (void)state;
    expect_likeness(0, "export", PATH("puppet"), "-o", PATH("browsed.glb"));
    write_text(PATH("browsed_glb/maps/.DS_Store"), "icons");
    expect_likeness(0, "export", PATH("puppet"), "-o", PATH("browsed.glb"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(giants_are_refused_under_a_cap),
        cmocka_unit_test(a_result_outlasts_a_full_disk_and_ignores_the_threads),
        cmocka_unit_test(an_input_is_not_replaced),
        cmocka_unit_test(a_folder_that_was_only_browsed_is_replaced)};
    return cmocka_run_group_tests(tests, set_up, NULL);
}
