#include "core/formats/track2d.h"

#include "core/memory.h"

#include <unistd.h>

#define FORMAT "likeness-track"

enum { VERSION = 1, MOST_PX = 1000000 };

lk_status lk_track2d_create(lk_track2d *out, int frame_count, int point_count, lk_error *err) {
    *out = (lk_track2d){0};
    lk_status status = lk_keys_create(&out->points, frame_count, 2 * point_count, err);
    if (!status) status = LK_ALLOCATE(out->confidence, frame_count, err);
    if (!status) status = LK_ALLOCATE(out->corrected, frame_count, err);
    for (int i = 0; !status && i < frame_count; i++) out->confidence[i] = 1;
    if (status) lk_track2d_free(out);
    return status;
}

void lk_track2d_free(lk_track2d *track) {
    lk_keys_free(&track->points);
    free(track->confidence);
    free(track->corrected);
    *track = (lk_track2d){0};
}

static lk_status read_key(const lk_track2d *track, int index, lk_json key, lk_error *err) {
    const lk_json points = lk_json_key(key, "points");
    int count = lk_track2d_point_count(track), frame;
    lk_status status;
    LK_TRY(lk_json_object(key, LK_NAMES("confidence", "corrected"), err));
    LK_TRY(lk_json_int(&frame, lk_json_key(key, "frame"), 0, LK_MAX_KEYS, err));
    LK_TRY(lk_keys_read_time(&track->points, index, lk_json_key(key, "frame"), err));
    LK_TRY(lk_json_list(&count, points, count, count, err));
    for (int i = 0; i < count; i++)
        LK_TRY(lk_json_floats(lk_keys_value(&track->points, index) + 2 * i, 2, lk_json_item(points, i),
                              -MOST_PX, MOST_PX, err));
    LK_TRY(lk_json_optional_float(&track->confidence[index], key, "confidence", 0, 1, err));
    status = lk_json_optional_bool(&track->corrected[index], key, "corrected", err);
done:
    return status;
}

static lk_status read_root(lk_track2d *out, lk_json root, lk_error *err) {
    const lk_json keys = lk_json_key(root, "frames");
    int key_count, point_count;
    lk_status status;
    LK_TRY(lk_json_object(root, LK_NAMES("width", "height", "planar", "reference"), err));
    LK_TRY(lk_json_list(&key_count, keys, 1, LK_MAX_KEYS, err));
    LK_TRY(lk_json_list(&point_count, lk_json_key(lk_json_item(keys, 0), "points"), 1, LK_TRACK2D_MAX_POINTS,
                        err));
    LK_TRY(lk_track2d_create(out, key_count, point_count, err));
    for (int i = 0; i < key_count; i++) LK_TRY(read_key(out, i, lk_json_item(keys, i), err));
    out->reference = (int)out->points.times[0];
    LK_TRY(lk_json_optional_int(&out->reference, root, "reference", out->reference,
                                (int)out->points.times[key_count - 1], err));
    LK_TRY(lk_json_optional_int(&out->width, root, "width", 0, MOST_PX, err));
    LK_TRY(lk_json_optional_int(&out->height, root, "height", 0, MOST_PX, err));
    LK_TRY(lk_json_optional_bool(&out->planar, root, "planar", err));
    if (out->planar && point_count != 4)
        status = lk_json_fail(root, err, "a planar track has four corners, and this has %d", point_count);
done:
    return status;
}

lk_status lk_track2d_read(lk_track2d *out, const char *path, lk_error *err) {
    *out = (lk_track2d){0};
    lk_json root;
    lk_status status = lk_json_load(&root, path, FORMAT, VERSION, err);
    if (!status) status = read_root(out, root, err);
    lk_json_free(&root);
    if (status) lk_track2d_free(out);
    return status;
}

static json_t *key_to_json(const lk_track2d *track, int index) {
    json_t *points = json_array();
    for (int i = 0; i < track->points.width; i += 2)
        points = lk_json_append(points, lk_json_from_floats(lk_keys_value(&track->points, index) + i, 2));
    json_t *key = json_pack("{si so so}", "frame", (int)track->points.times[index], "points", points,
                            "confidence", lk_json_from_float(track->confidence[index]));
    return track->corrected[index] ? lk_json_set(key, "corrected", json_true()) : key;
}

lk_status lk_track2d_write(const char *path, const lk_track2d *track, lk_error *err) {
    lk_json earlier = {0};
    if (!access(path, F_OK) && lk_json_load(&earlier, path, FORMAT, VERSION, err))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: is there already, and is not a track; move it or choose another name", path);
    lk_json_free(&earlier);
    json_t *keys = json_array();
    for (int i = 0; i < track->points.count; i++) keys = lk_json_append(keys, key_to_json(track, i));
    return lk_json_replace(path,
                           json_pack("{ss si si si sb si so}", "format", FORMAT, "version", VERSION, "width",
                                     track->width, "height", track->height, "planar", track->planar,
                                     "reference", track->reference, "frames", keys),
                           err);
}

void lk_track2d_points(lk_vec2 out[LK_TRACK2D_MAX_POINTS], const lk_track2d *track, double frame) {
    float values[2 * LK_TRACK2D_MAX_POINTS] = {0};
    lk_keys_at(values, &track->points, frame);
    for (int i = 0; i < LK_TRACK2D_MAX_POINTS; i++) out[i] = (lk_vec2){values[2 * i], values[2 * i + 1]};
}

bool lk_track2d_motion(lk_homography *out, const lk_track2d *track, double frame) {
    lk_vec2 from[LK_TRACK2D_MAX_POINTS], to[LK_TRACK2D_MAX_POINTS];
    lk_track2d_points(from, track, track->reference);
    lk_track2d_points(to, track, frame);
    return lk_homography_between(out, from, to, lk_track2d_point_count(track));
}
