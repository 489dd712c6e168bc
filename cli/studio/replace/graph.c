#include "cli/studio/replace/graph.h"

#include "cli/studio/replace/inputs.h"
#include "core/json.h"
#include "reconstruct/track/shot.h"
#include "render/comp/comp.h"

#include <string.h>

#define RELIGHT_MM 12.0f // light and shade that are broader are the plate's

static const char *const own_names[] = {
    LK_SHOT_FRONT, "holdout", "holdout_matte", "face", "fitted", "held", "clean_plate",
    "matched",     "relit",   "grainy",        "shot", "result", NULL};

static lk_status add_read(json_t *nodes, const char *node, const char *folder, const char *name,
                          lk_transfer transfer, lk_error *err) {
    json_t *file;
    const lk_status status = lk_shot_name(&file, folder, NULL, name, err);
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
    LK_TRY(lk_json_load(&root, path, LK_GRAPH_FORMAT, 1, err));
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
            LK_TRY(lk_shot_name(&file, folder, path, lk_json_text_of(node, *key), err));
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
    LK_TRY(lk_footage_read(
        &first, footage, order->clip.has_range ? order->clip.first_frame : plate->first_frame, 0, job, err));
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
    LK_TRY(add_read(*nodes, "plate", folder, order->face.clip.name, order->face.clip.options.transfer, err));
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

// 0 in the frames where the face was lost, and 1 in the rest; NULL if it never was.
static json_t *key_found(const json_t *track) {
    const json_t *lost = json_object_get(track, "lost");
    const int first = (int)lk_json_number_of(json_object_get(track, "frames"), "first");
    if (!json_array_size(lost)) return NULL;
    json_t *keys = json_array();
    int next = first; // the frame after the last that has been keyed
    for (size_t i = 0; i < json_array_size(lost); i++) {
        const int frame = (int)json_integer_value(json_array_get(lost, i));
        if (frame > next) keys = lk_json_append(keys, json_pack("[ii]", next, 1));
        if (frame > next || !i) keys = lk_json_append(keys, json_pack("[ii]", frame, 0));
        next = frame + 1;
    }
    return json_pack("{so ss}", "keys", lk_json_append(keys, json_pack("[ii]", next, 1)), "between", "held");
}

void lk_shot_graph_finish(json_t *nodes, const lk_footage_facts *plate, const json_t *track) {
    const int clear_frame = (int)lk_json_number_of(track, "clearest_frame");
    const float mm_per_px = (float)lk_json_number_of(track, "mm_per_pixel");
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
    chain(nodes, &last, "relit",
          json_pack("{ss ss si}", "op", "relight", "reference", "plate", "size",
                    (int)lk_clamp(RELIGHT_MM / mm_per_px, 1, 2000)));
    chain(nodes, &last, "grainy",
          json_pack("{ss ss sb si}", "op", "grain", "plate", "plate", "fill", true, "measure_frame",
                    clear_frame));
    (void)json_object_set_new(
        nodes, "shot",
        json_pack("{ss ss ss so*}", "op", "over", "a", last, "b", "plate", "mix", key_found(track)));
    last = "shot";
    chain(nodes, &last, "result",
          json_pack("{ss ss}", "op", "write", "file",
                    plate->rate > 0 ? LK_SHOT_FRAMES "/shot.mov" : LK_SHOT_FRAMES "/shot.####.exr"));
}
