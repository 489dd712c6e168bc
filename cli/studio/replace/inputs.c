#include "cli/studio/replace/inputs.h"

#include "core/file.h"
#include "core/tree.h"

#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <xxhash.h>

lk_status lk_shot_name(json_t **out, const char *folder, const char *referrer, const char *name,
                       lk_error *err) {
    char base[PATH_MAX], whole[PATH_MAX], holder[PATH_MAX], from[PATH_MAX];
    lk_status status;
    LK_TRY(lk_path_format(base, err, "%s", referrer ? referrer : "."));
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

static lk_status mix_footage(uint64_t *hash, lk_footage_facts *facts, const char *folder, const char *name,
                             lk_error *err) {
    lk_footage *footage;
    json_t *spelt = NULL;
    lk_status status = lk_footage_open(&footage, facts, name, NULL, err);
    if (!status) status = lk_shot_name(&spelt, folder, NULL, name, err);
    if (!status)
        *hash = XXH3_64bits_withSeed(json_string_value(spelt), json_string_length(spelt),
                                     *hash + lk_footage_stamp(footage));
    lk_footage_close(footage);
    json_decref(spelt);
    return status;
}

lk_status lk_shot_stamp(char out[LK_SHOT_STAMP_BYTES], const char *folder, const lk_replace_order *order,
                        lk_error *err) {
    const lk_face_order *face = &order->face;
    char actor[PATH_MAX];
    lk_footage_facts facts;
    uint64_t hash = 0;
    int first, last;
    lk_status status;
    if (face->holdout) LK_TRY(mix_footage(&hash, &facts, folder, face->holdout, err));
    LK_TRY(mix_footage(&hash, &facts, folder, face->clip.name, err));
    LK_TRY(lk_path_from(actor, folder, face->actor, err));
    lk_clip_frames(&first, &last, &face->clip, &facts);
    const double numbers[] = {first,
                              last,
                              face->frames_per_s,
                              face->focal_mm,
                              face->sensor_mm,
                              face->point_count ? face->clip.point_frame : -1,
                              face->clip.options.transfer,
                              order->probe_layout,
                              isnan(order->probe_turn_deg) ? 1e3 : order->probe_turn_deg,
                              order->shutter,
                              order->most_samples};
    hash = XXH3_64bits_withSeed(numbers, sizeof numbers, hash);
    hash = XXH3_64bits_withSeed(face->points, (size_t)face->point_count * sizeof *face->points, hash);
    hash = XXH3_64bits_withSeed(actor, strlen(actor), hash);
    for (int i = 0; i < order->probe_count; i++) lk_tree_stamp(&hash, order->probes[i]);
    if (order->roto) lk_tree_stamp(&hash, order->roto);
    (void)snprintf(out, LK_SHOT_STAMP_BYTES, "%016" PRIx64, hash);
done:
    return status;
}
