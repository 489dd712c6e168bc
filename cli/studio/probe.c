#include "cli/studio/probe.h"

#include "core/formats/json_text.h"
#include "core/image/album.h"
#include "core/image/unwrap.h"
#include "core/json.h"
#include "reconstruct/preview/orientation.h"
#include "render/footage/delivery.h"

#include <string.h>
#include <sys/stat.h>

typedef struct {
    int count;
    const char *paths[LK_MAX_BRACKETS];
    lk_album albums[LK_MAX_BRACKETS];
} listing;

static lk_status add_path(listing *list, const char *path, lk_error *err) {
    if (list->count == LK_MAX_BRACKETS)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: is one too many: a probe is merged from at most %d photographs", path,
                       LK_MAX_BRACKETS);
    list->paths[list->count++] = path;
    return LK_OK;
}

static lk_status add_photographs(listing *list, const char *path, lk_error *err) {
    struct stat facts;
    if (stat(path, &facts) || !S_ISDIR(facts.st_mode) || list->count == LK_MAX_BRACKETS)
        return add_path(list, path, err);
    lk_album *album = &list->albums[list->count];
    lk_status status = lk_album_list(album, path, err);
    for (int i = 0; !status && i < album->count; i++) status = add_path(list, album->paths[i], err);
    return status;
}

static lk_status unwrap_upright(lk_image *out, const lk_bracket *bracket, lk_error *err) {
    const lk_orientation shown = lk_orientation_from_exif(bracket->orientation);
    const int side = bracket->ball.width;
    lk_image upright;
    lk_status status = lk_image_create(&upright, side, side, 3, err);
    for (int i = 0; !status && i < side * side; i++) {
        const int x = shown.swap ? i / side : i % side, y = shown.swap ? i % side : i / side;
        lk_image_set3(
            &upright, (size_t)i,
            lk_image_get3(&bracket->ball, lk_image_index(&upright, shown.reverse_x ? side - 1 - x : x,
                                                         shown.reverse_y ? side - 1 - y : y)));
    }
    if (!status) status = lk_probe_unwrap(out, &upright, LK_PROBE_MIRROR_BALL, err);
    lk_image_free(&upright);
    return status;
}

lk_status lk_probe_merge(lk_image *out, json_t **report, const lk_bracket_order *order, const lk_job *job,
                         lk_error *err) {
    json_t *warnings = json_array();
    listing list = {0};
    lk_bracket bracket = {0};
    lk_status status;
    *out = (lk_image){0}, *report = NULL;
    for (int i = 0; i < order->count; i++) LK_TRY(add_photographs(&list, order->paths[i], err));
    LK_TRY(lk_bracket_merge(&bracket, warnings,
                            &(lk_bracket_order){list.count, list.paths, order->circle, order->step_stops},
                            job, err));
    LK_TRY(unwrap_upright(out, &bracket, err));
    const float circle[3] = {bracket.circle.centre.x, bracket.circle.centre.y, bracket.circle.radius};
    json_t *photographs = json_array();
    for (int i = 0; i < list.count; i++)
        photographs =
            lk_json_append(photographs, json_pack("{so so}", "file", lk_json_from_text(list.paths[i]),
                                                  "stops", lk_json_from_float(bracket.stops[i])));
    *report = json_pack("{so so so sO}", "circle", lk_json_from_floats(circle, 3), "photographs", photographs,
                        "clipped_share", lk_json_from_float(bracket.clipped_share), "warnings", warnings);
done:
    for (int i = 0; i < LK_MAX_BRACKETS; i++) lk_album_free(&list.albums[i]);
    lk_image_free(&bracket.ball);
    json_decref(warnings);
    return status;
}

lk_status lk_probe_write(const char *path, const lk_image *probe, const lk_job *job, lk_error *err) {
    lk_delivery_options options = lk_delivery_defaults(probe->width, probe->height);
    const size_t area = lk_image_area(probe);
    lk_delivery *delivery = NULL;
    lk_image opaque;
    lk_status status;
    options.bits = 32, options.alpha = 0;
    LK_TRY(lk_image_create(&opaque, probe->width, probe->height, 4, err));
    memcpy(opaque.pixels, probe->pixels, 3 * area * sizeof(float));
    for (size_t i = 0; i < area; i++) lk_image_plane(&opaque, 3)[i] = 1;
    LK_TRY(lk_delivery_open(&delivery, path, &options, err));
    LK_TRY(lk_delivery_write(delivery, &opaque, 1, job, err));
    status = lk_delivery_finish(delivery, err);
done:
    lk_delivery_close(delivery);
    lk_image_free(&opaque);
    return status;
}
