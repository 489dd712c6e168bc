// The rules of docs/design.md: includes are spelt from the root, point down the layers and form no cycle
// among folders. That each header compiles alone is checked by the Makefile's `headers`.
#include "tests/support/support.h"

#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FOLDERS = 128 };

static const struct {
    const char *name;
    int height;
} layers[] = {{"core", 0}, {"calib", 1}, {"render", 1}, {"acquire", 2}, {"reconstruct", 2}, {"cli", 3}};

enum { LAYER_COUNT = sizeof layers / sizeof *layers };

typedef struct {
    int folder_count, include_count, fault_count;
    char folders[MAX_FOLDERS][128];
    bool reaches[MAX_FOLDERS][MAX_FOLDERS];
} graph;

static int layer_of(const char *path) {
    for (int i = 0; i < LAYER_COUNT; i++)
        if (strcspn(path, "/") == strlen(layers[i].name) &&
            !strncmp(path, layers[i].name, strlen(layers[i].name)))
            return i;
    return -1;
}

static int folder_of(graph *code, const char *path) {
    assert_true(code->folder_count < MAX_FOLDERS);
    char *name = code->folders[code->folder_count];
    (void)snprintf(name, sizeof *code->folders, "%.*s", (int)(strrchr(path, '/') - path), path);
    for (int i = 0; i < code->folder_count; i++)
        if (!strcmp(code->folders[i], name)) return i;
    return code->folder_count++;
}

static bool is_within(const char *folder, const char *parent) {
    return !strncmp(folder, parent, strlen(parent)) && folder[strlen(parent)] == '/';
}

// Gives the rule that the include breaks, or NULL.
static const char *add_include(graph *code, const char *file, const char *header) {
    int from = layer_of(file), to = layer_of(header);
    code->include_count++;
    if (to < 0 || strstr(header, "..")) return "not spelt from the root";
    if (from != to && layers[to].height >= layers[from].height) return "not in a lower layer";
    int user = folder_of(code, file), used = folder_of(code, header);
    // A folder's own files both drive its subfolders and hold what they share; the rule is between the rest.
    if (user == used || is_within(code->folders[used], code->folders[user])) return NULL;
    if (code->reaches[used][user]) return "closes a cycle of folders";
    for (int a = 0; a < code->folder_count; a++)
        for (int b = 0; b < code->folder_count; b++)
            code->reaches[a][b] |=
                (a == user || code->reaches[a][user]) && (b == used || code->reaches[used][b]);
    return NULL;
}

static void add_file(graph *code, const char *path) {
    char *text = read_bytes(path, NULL), header[256];
    for (const char *at = text; (at = strstr(at, "#include \"")); at++) {
        assert_int_equal(sscanf(at, "#include \"%255[^\"]", header), 1);
        const char *rule = add_include(code, path, header);
        if (rule) print_error("%s includes %s: %s\n", path, header, rule);
        code->fault_count += rule != NULL;
    }
    free(text);
}

static void the_code_keeps_the_rules(void **state) {
    (void)state;
    static graph code;
    char *roots[LAYER_COUNT + 1] = {0};
    for (int i = 0; i < LAYER_COUNT; i++) roots[i] = (char *)layers[i].name;
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    assert_non_null(tree);
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        const char *extension = strrchr(entry->fts_path, '.');
        if (entry->fts_info == FTS_F && extension && (!strcmp(extension, ".c") || !strcmp(extension, ".h")))
            add_file(&code, entry->fts_path);
    }
    assert_int_equal(fts_close(tree), 0);
    assert_true(code.include_count > 100);
    assert_int_equal(code.fault_count, 0);
}

static void each_rule_can_be_broken(void **state) {
    (void)state;
    static graph code;
    assert_contains(add_include(&code, "core/a.c", "a.h"), "root");
    assert_contains(add_include(&code, "core/a.c", "render/b.h"), "layer");
    assert_contains(add_include(&code, "acquire/a.c", "reconstruct/b.h"), "layer");
    assert_null(add_include(&code, "core/b/b.c", "core/c/c.h"));
    assert_null(add_include(&code, "core/a/a.c", "core/b/b.h"));
    assert_contains(add_include(&code, "core/c/c.c", "core/a/a.h"), "cycle");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_code_keeps_the_rules),
                                       cmocka_unit_test(each_rule_can_be_broken)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
