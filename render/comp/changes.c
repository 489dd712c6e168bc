#include "render/comp/changes.h"

#include "core/file.h"

#include <string.h>
#include <unistd.h>

// A graph's own names are found from its folder, so one from the working folder must be absolute.
static lk_status set_file(json_t *node, const char *key, const char *name, lk_error *err) {
    char here[PATH_MAX] = "", path[PATH_MAX];
    if (name[0] != '/' && !getcwd(here, sizeof here))
        return lk_fail(err, LK_BAD_INPUT, "%s: the working folder is gone", name);
    const lk_status status = lk_path_join(path, here, name, err);
    if (!status) (void)json_object_set_new(node, key, json_string_nocheck(path));
    return status;
}

static lk_status apply_change(lk_json nodes, const char *change, lk_error *err) {
    const char *equals = strchr(change, '='),
               *dot = equals ? memrchr(change, '.', (size_t)(equals - change)) : NULL;
    if (!dot)
        return lk_fail(err, LK_BAD_INPUT, "\"%s\" is no change to a graph; expected NODE.KEY=VALUE", change);
    json_t *node = json_object_getn(nodes.value, change, (size_t)(dot - change));
    if (!node)
        return lk_json_fail(nodes, err, "there is no node \"%.*s\" to change", (int)(dot - change), change);
    char key[64];
    (void)snprintf(key, sizeof key, "%.*s", (int)(equals - dot - 1), dot + 1);
    if ((!strcmp(key, "file") || !strcmp(key, "track")) && strcmp(equals + 1, "null") != 0)
        return set_file(node, key, equals + 1, err);
    json_t *value = json_loads(equals + 1, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    (void)json_object_set_new_nocheck(node, key, value ? value : json_string_nocheck(equals + 1));
    return LK_OK;
}

static lk_status redirect(lk_json nodes, const lk_comp_order *order, lk_error *err) {
    json_t *node, *writer = NULL;
    const char *name, *last = order->node;
    void *next;
    int writers = 0;
    if (order->node && !json_object_get(nodes.value, order->node))
        return lk_json_fail(nodes, err, "there is no node \"%s\" to write", order->node);
    json_object_foreach_safe(nodes.value, next, name, node) {
        if (!order->node) last = name;
        if (strcasecmp(lk_json_text_of(node, "op"), "write") != 0) continue;
        if (order->node && strcmp(name, order->node) != 0)
            (void)json_object_del(nodes.value, name);
        else
            writer = node, writers++;
    }
    if (writers > 1)
        return lk_json_fail(nodes, err, "%d nodes write; say which of them goes to %s", writers,
                            order->output);
    if (!writer) {
        writer = json_pack("{ss ss}", "op", "write", "input", last);
        if (json_object_set_new(nodes.value, json_object_get(nodes.value, "output") ? "(output)" : "output",
                                writer))
            return lk_fail(err, LK_NO_MEMORY, "out of memory");
    }
    return set_file(writer, "file", order->output, err);
}

lk_status lk_changes_apply(lk_json nodes, const lk_comp_order *order, lk_error *err) {
    lk_status status = order->output ? redirect(nodes, order, err) : LK_OK;
    for (const char *const *change = order->changes; !status && change && *change; change++)
        status = apply_change(nodes, *change, err);
    return status;
}
