#include "render/scene/deformation.h"

#include "core/file.h"
#include "core/memory.h"
#include "render/asset/open.h"
#include "render/scene/values.h"

#include <string.h>

static lk_status make_room(lk_deformation *d, int count, lk_error *err) {
    lk_status status = lk_keys_create(&d->order, count, 0, err);
    if (!status) status = LK_ALLOCATE(d->paths, count, err);
    if (!status) status = LK_ALLOCATE(d->meshes, count, err);
    return status;
}

static lk_status read_list(lk_deformation *d, lk_error *err) {
    int count, length;
    lk_status status;
    LK_TRY(lk_json_list(&count, d->field, 1, LK_MAX_VERTEX_FILES, err));
    LK_TRY(make_room(d, count, err));
    for (int i = 0; i < count; i++) {
        const lk_json key = lk_json_item(d->field, i);
        LK_TRY(lk_json_list(&length, key, 2, 2, err));
        LK_TRY(lk_keys_read_time(&d->order, i, lk_json_item(key, 0), err));
        LK_TRY(lk_scene_path(&d->paths[i], lk_json_item(key, 1), err));
    }
done:
    return status;
}

// The last run of # in `pattern` stands for the number.
static lk_status numbered_path(char **out, lk_json field, const char *pattern, int number, lk_error *err) {
    const char *end = strrchr(pattern, '#'), *start = end;
    if (!end) return lk_json_fail(field, err, "has no #### to stand for the number");
    while (start > pattern && start[-1] == '#') start--;
    char name[PATH_MAX], path[PATH_MAX];
    lk_status status = lk_path_format(name, err, "%.*s%0*d%s", (int)(start - pattern), pattern,
                                      (int)(end + 1 - start), number, end + 1);
    if (!status) status = lk_path_resolve(path, field.file, name, err);
    return status ? lk_scene_blame(status, field, err) : lk_text_copy(out, path, err);
}

static lk_status read_sequence(lk_deformation *d, lk_error *err) {
    const lk_json sequence = lk_json_key(d->field, "sequence");
    const char *pattern;
    int first, last;
    lk_status status;
    LK_TRY(
        lk_json_known_keys(d->field, LK_NAMES("sequence", "first", "last", "at_frame", "frames_apart"), err));
    LK_TRY(lk_json_text(&pattern, sequence, err));
    LK_TRY(lk_json_int(&first, lk_json_key(d->field, "first"), 0, LK_MAX_FRAME, err));
    LK_TRY(lk_json_int(&last, lk_json_key(d->field, "last"), first, first + LK_MAX_VERTEX_FILES - 1, err));
    float at_frame = (float)first, frames_apart = 1;
    LK_TRY(lk_json_optional_float(&at_frame, d->field, "at_frame", -LK_MAX_FRAME, LK_MAX_FRAME, err));
    LK_TRY(lk_json_optional_float(&frames_apart, d->field, "frames_apart", 1e-3, 1e3, err));
    LK_TRY(make_room(d, last - first + 1, err));
    for (int i = 0; i < d->order.count; i++) {
        d->order.times[i] = at_frame + i * (double)frames_apart;
        LK_TRY(numbered_path(&d->paths[i], sequence, pattern, first + i, err));
    }
done:
    return status;
}

lk_status lk_deformation_read(lk_deformation *out, lk_json field, lk_error *err) {
    *out = (lk_deformation){.field = field};
    return json_is_object(field.value) ? read_sequence(out, err) : read_list(out, err);
}

void lk_deformation_free(lk_deformation *d) {
    for (int i = 0; d->meshes && i < d->order.count; i++) {
        free(d->paths[i]);
        lk_mesh_free(&d->meshes[i]);
    }
    free((void *)d->paths);
    free(d->meshes);
    free(d->positions_mm);
    lk_keys_free(&d->order);
    *d = (lk_deformation){0};
}

// The fewest even steps that put one on each file's time, or else the most that there can be.
static int choose_steps(const lk_keys *order, const lk_exposure *exposure) {
    const double span = exposure->close - exposure->open;
    if (span <= 0 || exposure->close <= order->times[0] || exposure->open >= order->times[order->count - 1])
        return 1;
    if (exposure->steps) return exposure->steps;
    const int first = lk_keys_find(order, exposure->open), last = lk_keys_find(order, exposure->close);
    for (int count = 2; count < LK_MAX_MOTION_STEPS; count++) {
        bool fits = true;
        for (int key = first; fits && key <= last; key++) {
            const double step = fmax(order->times[key] - exposure->open, 0) / span * (count - 1);
            fits = fabs(step - round(step)) < 0.05;
        }
        if (fits) return count;
    }
    return LK_MAX_MOTION_STEPS;
}

static lk_status load(lk_deformation *d, int file, size_t vertex_count, float unit_mm, lk_error *err) {
    lk_mesh *mesh = &d->meshes[file];
    if (mesh->positions_mm) return LK_OK;
    lk_status status = lk_asset_open_mesh(mesh, d->paths[file], unit_mm, err);
    if (!status && mesh->vertex_count != vertex_count)
        status = lk_fail(err, LK_BAD_INPUT, "%s: has %zu vertices, expected the object's %zu", d->paths[file],
                         mesh->vertex_count, vertex_count);
    if (status) lk_mesh_free(mesh);
    return lk_scene_blame(status, d->field, err);
}

static lk_status blend(lk_vec3 *out, size_t vertex_count, lk_deformation *d, double frame, float unit_mm,
                       lk_error *err) {
    const lk_keys *order = &d->order;
    const int from = lk_keys_find(order, frame);
    const int to = frame > order->times[from] ? lk_min_int(from + 1, order->count - 1) : from;
    lk_status status = load(d, from, vertex_count, unit_mm, err);
    if (!status) status = load(d, to, vertex_count, unit_mm, err);
    if (status) return status;
    const double share =
        to > from ? (frame - order->times[from]) / (order->times[to] - order->times[from]) : 0;
    for (size_t i = 0; i < vertex_count; i++)
        out[i] = lk_lerp(d->meshes[from].positions_mm[i], d->meshes[to].positions_mm[i], (float)share);
    return LK_OK;
}

static void forget_files_outside(lk_deformation *d, double from_frame, double to_frame) {
    const int first = lk_keys_find(&d->order, from_frame), last = lk_keys_find(&d->order, to_frame) + 1;
    for (int i = 0; i < d->order.count; i++)
        if (i < first || i > last) lk_mesh_free(&d->meshes[i]);
}

lk_status lk_deformation_apply(lk_object *object, lk_deformation *d, float unit_mm,
                               const lk_exposure *exposure, lk_error *err) {
    const int count = choose_steps(&d->order, exposure);
    const size_t vertex_count = object->asset->mesh.vertex_count, stride = vertex_count + 1;
    const double middle = lk_exposure_middle(exposure);
    forget_files_outside(d, fmin(exposure->open, middle - 1), fmax(exposure->close, middle + 1));
    free(d->positions_mm);
    lk_status status;
    LK_TRY(LK_ALLOCATE(d->positions_mm, (size_t)(count + 2) * stride, err));
    lk_vec3 *before = d->positions_mm, *after = before + stride;
    LK_TRY(blend(before, vertex_count, d, middle - 1, unit_mm, err));
    LK_TRY(blend(after, vertex_count, d, middle + 1, unit_mm, err));
    object->shape_count = count, object->shape_before = before, object->shape_after = after;
    for (int i = 0; i < count; i++) {
        lk_vec3 *shape = after + (size_t)(i + 1) * stride;
        const double frame = count > 1 ? lk_exposure_time(exposure, (double)i / (count - 1)) : middle;
        LK_TRY(blend(shape, vertex_count, d, frame, unit_mm, err));
        object->shapes[i] = shape;
    }
done:
    return status;
}
