#include "cli/studio/replace/graph.h"

#include "core/file.h"
#include "core/json.h"
#include "reconstruct/track/shot.h"

#include <libgen.h>
#include <string.h>

#define GRAPH_FORMAT "likeness-graph"

static const char *const own_names[] = {LK_SHOT_FRONT, "holdout", "holdout_matte", "face", "fitted", "held",
                                        "clean_plate", "matched", "grainy",        "shot", "result", NULL};

// `name` may be a pattern, and is found from the folder of the file `referrer`. Its own folder exists.
static lk_status rename_from(json_t **out, const char *folder, const char *referrer, const char *name,
                             lk_error *err) {
    char base[PATH_MAX], whole[PATH_MAX], holder[PATH_MAX], from[PATH_MAX];
    lk_status status;
    LK_TRY(lk_path_format(base, err, "%s", referrer));
    LK_TRY(name[0] == '/' ? lk_path_format(whole, err, "%s", name)
                          : lk_path_join(whole, dirname(base), name, err));
    size_t fixed = strcspn(whole, "#%"); // a folder may be named after the eye
    while (whole[fixed] != '/') fixed--;
    LK_TRY(lk_path_format(holder, err, "%.*s/", (int)fixed, whole));
    LK_TRY(lk_path_from(from, folder, holder, err));
    LK_TRY(lk_path_join(holder, from, whole + fixed + 1, err));
    *out = json_string(holder);
    if (!*out) status = lk_fail(err, LK_BAD_INPUT, "%s: the name is not UTF-8", name);
done:
    return status;
}

static lk_status add_read(json_t *nodes, const char *node, const char *folder, const char *name,
                          lk_transfer transfer, lk_error *err) {
    json_t *file;
    const lk_status status = rename_from(&file, folder, "./here", name, err);
    if (!status)
        (void)json_object_set_new(nodes, node,
                                  json_pack("{ss so ss*}", "op", "read", "file", file, "transfer",
                                            transfer ? lk_transfer_names[transfer] : NULL));
    return status;
}

static lk_status add_roto(json_t *nodes, const char **last, const char *folder, const char *path,
                          lk_error *err) {
    lk_json root;
    const char *name;
    json_t *node, *file;
    lk_status status;
    LK_TRY(lk_json_load(&root, path, GRAPH_FORMAT, 1, err));
    const lk_json given = lk_json_key(root, "nodes");
    json_object_foreach(given.value, name, node) {
        const char *op = lk_json_text_of(node, "op");
        if (!strcmp(name, "plate") || !strcasecmp(op, "write")) continue;
        for (const char *const *own = own_names; *own; own++)
            if (!strcasecmp(name, *own))
                LK_TRY(lk_json_fail(given, err, "the shot's own graph has a node \"%s\"; rename this one",
                                    name));
        for (const char *const *key = LK_NAMES("file", "track"); *key; key++) {
            if (!*lk_json_text_of(node, *key)) continue;
            LK_TRY(rename_from(&file, folder, path, lk_json_text_of(node, *key), err));
            (void)json_object_set_new(node, *key, file);
        }
        if (!strcasecmp(op, "roto") && !json_object_get(node, "input") && !json_object_get(node, "size") &&
            !json_object_get(node, "like"))
            (void)json_object_set_new(node, "like", json_string("plate"));
        (void)json_object_set(nodes, name, node);
        *last = json_object_iter_key(json_object_iter_at(nodes, name));
    }
    if (!*last) status = lk_json_fail(given, err, "holds no matte");
done:
    lk_json_free(&root);
    return status;
}

static lk_status add_holdout(json_t *nodes, const char *folder, const lk_face_order *order,
                             const lk_footage_facts *plate, const lk_job *job, lk_error *err) {
    lk_footage *footage;
    lk_footage_facts facts;
    lk_image first = {0};
    lk_status status;
    LK_TRY(lk_footage_open(&footage, &facts, order->holdout, NULL, err));
    LK_TRY(lk_image_create(&first, facts.width, facts.height, 4, err));
    LK_TRY(lk_footage_read(&first, footage, order->has_range ? order->first_frame : plate->first_frame, 0,
                           job, err));
    LK_TRY(add_read(nodes, "holdout", folder, order->holdout, LK_TRANSFER_AUTO, err));
    (void)json_object_set_new(nodes, "holdout_matte",
                              json_pack("{ss ss ss}", "op", "shuffle", "input", "holdout", "a",
                                        lk_matte_channel(&first) == 3 ? "a" : "g"));
done:
    lk_footage_close(footage);
    lk_image_free(&first);
    return status;
}

lk_status lk_shot_graph_begin(json_t **nodes, const char *folder, const lk_replace_order *order,
                              const lk_footage_facts *plate, const lk_job *job, lk_error *err) {
    const char *roto = NULL, *holdout = order->face.holdout ? "holdout_matte" : NULL;
    lk_status status;
    *nodes = json_object();
    LK_TRY(add_read(*nodes, "plate", folder, order->face.footage, order->face.footage_options.transfer, err));
    if (order->roto) LK_TRY(add_roto(*nodes, &roto, folder, order->roto, err));
    if (holdout) LK_TRY(add_holdout(*nodes, folder, &order->face, plate, job, err));
    if (roto || holdout)
        (void)json_object_set_new(
            *nodes, LK_SHOT_FRONT,
            roto && holdout ? json_pack("{ss ss ss}", "op", "over", "a", roto, "b", holdout)
                            : json_pack("{ss ss}", "op", "shuffle", "input", roto ? roto : holdout));
done:
    return status;
}

// Adds a node whose input is the one before.
static void chain(json_t *nodes, const char **last, const char *name, json_t *node) {
    (void)json_object_set_new(nodes, name, lk_json_set(node, "input", json_string(*last)));
    *last = name;
}

void lk_shot_graph_finish(json_t *nodes, const lk_footage_facts *plate, int clear_frame) {
    const char *last = "face";
    (void)json_object_set_new(nodes, last, json_pack("{ss ss}", "op", "read", "file", LK_SHOT_FACE));
    if (plate->pixel_aspect != 1)
        chain(nodes, &last, "fitted",
              json_pack("{ss ss ss sb}", "op", "reformat", "like", "plate", "fit", "stretch", "clamp", true));
    if (json_object_get(nodes, LK_SHOT_FRONT))
        chain(nodes, &last, "held", json_pack("{ss ss}", "op", "holdout", "matte", LK_SHOT_FRONT));
    (void)json_object_set_new(
        nodes, "clean_plate",
        json_pack("{ss ss si}", "op", "degrain", "input", "plate", "measure_frame", clear_frame));
    chain(nodes, &last, "matched",
          json_pack("{ss ss sb si si}", "op", "match", "reference", "clean_plate", "overlap", true,
                    "percentile", 10, "measure_frame", clear_frame));
    chain(nodes, &last, "grainy",
          json_pack("{ss ss si}", "op", "grain", "plate", "plate", "measure_frame", clear_frame));
    (void)json_object_set_new(nodes, "shot", json_pack("{ss ss ss}", "op", "over", "a", last, "b", "plate"));
    last = "shot";
    chain(nodes, &last, "result",
          json_pack("{ss ss}", "op", "write", "file",
                    plate->rate > 0 ? LK_SHOT_FRAMES "/shot.mov" : LK_SHOT_FRAMES "/shot.####.exr"));
}

lk_status lk_shot_graph_write(const char *path, json_t *nodes, int first_frame, int last_frame,
                              double frames_per_s, lk_error *err) {
    return lk_json_save(path,
                        json_pack("{ss si s[ii] sf sO}", "format", GRAPH_FORMAT, "version", 1, "frames",
                                  first_frame, last_frame, "rate", frames_per_s, "nodes", nodes),
                        err);
}
