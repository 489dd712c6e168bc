#include "tests/support/documents.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char sample_rig[] =
    "{'format': 'likeness-rig', 'version': 1, 'cameras': [\n"
    " {'name': 'left', 'width': 64, 'height': 48, 'K': [[900, 0, 31.5], [0, 901, 23.5], [0, 0, 1]],\n"
    "  'distortion': [-0.2, 0.1, 0.01, 0.02, 0.3], 'R': [[1, 0, 0], [0, -1, 0], [0, 0, -1]], 't': [1, 2, "
    "1150],\n"
    "  'color_matrix': [[2.7, -0.5, -0.1], [-0.3, 1.3, -0.3], [0, -0.4, 1.8]],\n"
    "  'raw_origin': [12, 6], 'polarizer_leak': 0.03},\n"
    " {'name': 'right', 'width': 64, 'height': 48, 'K': [[800, 0, 30], [0, 800, 20], [0, 0, 1]],\n"
    "  'distortion': [0, 0, 0, 0, 0], 'R': [[0.96, 0, -0.28], [0, -1, 0], [-0.28, 0, -0.96]], 't': [0, 0, "
    "1100]}],\n"
    " 'lights': [{'position': [1000, 0, 0], 'intensity': [1, 0.9, 0.8]}, {'position': [0, 500, 0]},\n"
    "  {'position': [0, 0, 1000]}, {'position': [-1000, 0, 0]}]}\n";

void write_edited(const char *path, const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    char *edited;
    assert_contains(text, old);
    assert_true(asprintf(&edited, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old)) >= 0);
    for (char *quote = edited; (quote = strchr(quote, '\''));) *quote = '"';
    write_text(path, edited);
    free(edited);
}

void assert_refusals(file_reader *read, const char *path, const char *text, const spoiling *spoilings,
                     size_t count) {
    lk_error err;
    write_edited(path, text, "", "");
    assert_ok(read(path, &err), &err);
    for (const spoiling *s = spoilings; s < spoilings + count; s++) {
        write_edited(path, text, s->old, s->new);
        lk_status status = read(path, &err);
        if (!status) fail_msg("accepted with %s in the place of %s", s->new, s->old);
        assert_fails(status, LK_BAD_INPUT, &err, path, s->place, s->cause);
    }
}

void fuzz_file(file_reader *read, const char *path, int rounds) {
    size_t size;
    char *original = read_bytes(path, &size), *damaged = malloc(size + 64);
    assert_non_null(damaged);
    int accepted = 0;
    for (int seed = 1; seed <= rounds; seed++) {
        test_random random = {(uint64_t)seed};
        memcpy(damaged, original, size);
        (void)remove(path); // ext4 writes a truncated file out on closing, which is slow
        write_bytes(path, damaged, mutate_bytes(damaged, size, size + 64, &random));
        lk_error err;
        lk_status status = read(path, &err);
        if (status && (status != LK_BAD_INPUT || !strstr(err.message, scratch_path("%s", "").text)))
            fail_msg("seed %d: status %d: %s", seed, status, err.message);
        accepted += status == LK_OK;
    }
    free(damaged);
    free(original);
    assert_in_range(accepted, 1, rounds - 1);
}
