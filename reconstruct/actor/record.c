#include "reconstruct/actor/record.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/ply.h"
#include "core/formats/texture.h"
#include "core/tree.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { POSE_NUMBERS = 12, INPUTS_BYTES = 17 };

static const char *inputs_text(char out[INPUTS_BYTES], uint64_t inputs) {
    (void)snprintf(out, INPUTS_BYTES, "%016" PRIx64, inputs);
    return out;
}

json_t *lk_fit_record(const char *name, const lk_fit_error *error, const lk_followed *followed,
                      uint64_t inputs) {
    json_t *record = json_pack("{ss so so}", "name", name, "mean_mm", lk_json_from_float(error->mean_mm),
                               "p95_mm", lk_json_from_float(error->p95_mm));
    if (!followed) return lk_json_set(record, "covered", lk_json_from_float(error->covered));
    json_t *corrections = json_array();
    if (followed->has_landmarks) corrections = lk_json_append(corrections, json_string("landmarks"));
    if (followed->has_mask) corrections = lk_json_append(corrections, json_string("mask"));
    if (followed->is_replaced) corrections = lk_json_append(corrections, json_string("replacement"));
    double pose[POSE_NUMBERS];
    char text[INPUTS_BYTES];
    memcpy(pose, &followed->neutral_from_scan, sizeof pose);
    record = lk_json_set(record, "matched", lk_json_from_float(followed->matched_share));
    record = lk_json_set(record, "corrections", corrections);
    record = lk_json_set(record, "neutral_from_scan", lk_json_from_doubles(pose, POSE_NUMBERS));
    return lk_json_set(record, "inputs", json_string(inputs_text(text, inputs)));
}

json_t *lk_fit_records_before(const lk_output *output) {
    char path[PATH_MAX];
    lk_json root;
    lk_error ignored; // there may be no earlier actor
    if (lk_path_join(path, output->destination, LK_ACTOR_MANIFEST, &ignored) ||
        lk_json_load(&root, path, LK_ACTOR_FORMAT, INT_MAX, &ignored))
        return NULL;
    json_t *records = json_incref(lk_json_key(root, "fit").value);
    lk_json_free(&root);
    return records;
}

// False if a file has gone, or is not what it was. The expression is then made again.
static bool read_earlier(lk_pose *neutral_from_scan, const lk_actor *actor, const lk_blendshape *shape,
                         json_t *record, const char *folder) {
    char path[PATH_MAX];
    double pose[POSE_NUMBERS];
    lk_mesh mesh = {0};
    lk_error ignored;
    bool whole =
        !lk_json_doubles(pose, POSE_NUMBERS, lk_json_key((lk_json){record, folder, ""}, "neutral_from_scan"),
                         -1e6, 1e6, &ignored) &&
        !lk_path_format(path, &ignored, "%s/shapes/%s.png", folder, shape->name) && !access(path, R_OK) &&
        !lk_path_format(path, &ignored, "%s/shapes/%s.ply", folder, shape->name) &&
        !lk_ply_read(&mesh, path, &ignored) && mesh.vertex_count == actor->template_vertex_count;
    for (int i = 0; whole && i < LK_BAKED_PER_EXPRESSION * actor->tile_count; i++) {
        char stem[PATH_MAX];
        whole =
            !lk_path_format(stem, &ignored, "%s/maps/%s/%s", folder, shape->name,
                            lk_baked_names[i / actor->tile_count]) &&
            !lk_texture_path(path, stem, actor->tiles, actor->tile_count, i % actor->tile_count, &ignored) &&
            !access(path, R_OK);
    }
    for (size_t v = 0; whole && v < mesh.vertex_count; v++)
        shape->offsets_mm[v] = lk_sub(mesh.positions_mm[v], actor->head.polygons.mesh.positions_mm[v]);
    if (whole) memcpy(neutral_from_scan, pose, sizeof pose);
    lk_mesh_free(&mesh);
    return whole;
}

static lk_status share(const lk_output *output, const char *folder, const char *name, const char *ending,
                       lk_error *err) {
    char from[PATH_MAX], to[PATH_MAX];
    lk_status status = lk_path_format(from, err, "%s/%s/%s%s", output->destination, folder, name, ending);
    if (!status) status = lk_output_path(to, output, err, "%s/%s%s", folder, name, ending);
    return status ? status : lk_tree_share(to, from, err);
}

lk_status lk_fit_record_reuse(json_t **record, lk_pose *neutral_from_scan, const lk_actor *actor,
                              int expression, const json_t *earlier, uint64_t inputs, const lk_output *output,
                              lk_error *err) {
    const lk_blendshape *shape = &actor->shapes[expression];
    char text[INPUTS_BYTES];
    size_t index;
    json_t *one;
    *record = NULL;
    json_array_foreach(earlier, index, one) {
        if (strcmp(lk_json_text_of(one, "name"), shape->name) != 0 ||
            strcmp(lk_json_text_of(one, "inputs"), inputs_text(text, inputs)) != 0 ||
            !read_earlier(neutral_from_scan, actor, shape, one, output->destination))
            continue;
        lk_status status = share(output, "maps", shape->name, "", err);
        if (!status) status = share(output, "shapes", shape->name, ".png", err);
        if (!status) *record = json_incref(one);
        return status;
    }
    return LK_OK;
}
