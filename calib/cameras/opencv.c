#include "calib/cameras/opencv.h"

#include "calib/cameras/yaml.h"
#include "core/file.h"
#include "core/geometry/pose.h"
#include "core/whole_file.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#define WRITER "likeness"
static const char opening[] = "%YAML:1.0\n---\nwritten_by: " WRITER "\n";

enum { MOST_COEFFICIENTS = 14 };

// Letter case and underscores aside, so that camera_matrix and cameraMatrix are one name.
static bool is_named(const char *key, const char *name, const char *suffix) {
    char wanted[40];
    (void)snprintf(wanted, sizeof wanted, "%s%s", name, suffix);
    const char *next = wanted;
    for (; *key; key++)
        if (*key != '_' && tolower((unsigned char)*key) != *next++) return false;
    return !*next;
}

static lk_json find_key(lk_json object, const char *const *names, const char *suffix) {
    for (; *names; names++)
        for (void *at = json_object_iter(object.value); at; at = json_object_iter_next(object.value, at))
            if (is_named(json_object_iter_key(at), *names, suffix))
                return lk_json_key(object, json_object_iter_key(at));
    return (lk_json){0};
}

static lk_json find_matrix(lk_json object, const char *suffix) {
    return find_key(object, LK_NAMES("cameramatrix", "intrinsicmatrix", "m", "k"), suffix);
}

// An opencv-matrix, or a plain list.
static lk_status read_numbers(double *out, int *count, int least, int most, lk_json field, lk_error *err) {
    if (json_is_object(field.value)) field = lk_json_key(field, "data");
    const lk_status status = lk_json_list(count, field, least, most, err);
    return status ? status
                  : lk_json_doubles(out, *count, field, -LK_MAX_DISTANCE_MM, LK_MAX_DISTANCE_MM, err);
}

static lk_status read_distortion(lk_camera *camera, lk_json object, const char *suffix, lk_error *err) {
    const lk_json model = find_key(object, LK_NAMES("distortionmodel"), "");
    const char *name = json_string_value(model.value);
    if (name && strcmp(name, "plumb_bob") != 0 && strcmp(name, "rational_polynomial") != 0)
        return lk_json_fail(model, err, "is %s, which a rig cannot hold: calibrate with k1 k2 p1 p2 k3",
                            name);
    const lk_json fisheye = find_key(object, LK_NAMES("fisheyemodel"), "");
    if (json_number_value(fisheye.value) != 0)
        return lk_json_fail(fisheye, err,
                            "is set, and a rig cannot hold that model: calibrate with k1 k2 p1 p2 k3");
    const lk_json field = find_key(object, LK_NAMES("distortioncoefficients", "distcoeffs", "d"), suffix);
    if (!field.value)
        return lk_json_fail(find_matrix(object, suffix), err,
                            "has no distortion_coefficients%s or D%s beside it", suffix, suffix);
    double values[MOST_COEFFICIENTS] = {0};
    int count;
    if (read_numbers(values, &count, 4, MOST_COEFFICIENTS, field, err)) return LK_BAD_INPUT;
    for (int i = 5; i < count; i++)
        if (values[i] != 0)
            return lk_json_fail(field, err,
                                "uses the %s model, which a rig cannot hold: calibrate with k1 k2 p1 p2 k3",
                                i < 8    ? "rational"
                                : i < 12 ? "thin prism"
                                         : "tilted sensor");
    memcpy(camera->distortion, values, sizeof camera->distortion);
    return LK_OK;
}

static lk_status read_size(lk_camera *camera, lk_json object, const int size_px[2], lk_error *err) {
    lk_json width = find_key(object, LK_NAMES("imagewidth"), ""),
            height = find_key(object, LK_NAMES("imageheight"), "");
    const lk_json both = find_key(object, LK_NAMES("imagesize", "cameraresolution"), "");
    if (!width.value && both.value)
        width = lk_json_item(both, 0), height = lk_json_item(both, 1);
    else if (!width.value || !height.value) {
        camera->width = size_px[0], camera->height = size_px[1];
        if (!camera->width)
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: has no image_width and image_height: give them, as in --size 640x480",
                           object.file);
        if (camera->centre_px[0] < camera->width && camera->centre_px[1] < camera->height) return LK_OK;
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: its principal point (%.0f, %.0f) lies outside a picture of %dx%d", object.file,
                       camera->centre_px[0], camera->centre_px[1], camera->width, camera->height);
    }
    const lk_status status = lk_json_int(&camera->width, width, 1, LK_MAX_CAMERA_SIDE, err);
    return status ? status : lk_json_int(&camera->height, height, 1, LK_MAX_CAMERA_SIDE, err);
}

// The camera is left at the origin.
static lk_status read_lens(lk_camera *out, lk_json object, const char *suffix, const int size_px[2],
                           lk_error *err) {
    const lk_json field = find_matrix(object, suffix);
    if (!field.value) return lk_json_fail(object, err, "has no camera_matrix%s or M%s", suffix, suffix);
    double k[9];
    int count;
    if (read_numbers(k, &count, 9, 9, field, err)) return LK_BAD_INPUT;
    if (fabs(k[1]) > 1e-6 * fabs(k[0]) || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
        return lk_json_fail(field, err,
                            "expected fx 0 cx, 0 fy cy, 0 0 1: is it transposed, or has it skew?");
    *out = (lk_camera){.focal_px = {k[0], k[4]}, .centre_px = {k[2], k[5]}};
    lk_pose_set_camera(out, lk_pose_identity);
    const lk_status status = read_distortion(out, object, suffix, err);
    return status ? status : read_size(out, object, size_px, err);
}

static bool has_pose(lk_json object) {
    return lk_json_key(object, "R").value && lk_json_key(object, "T").value;
}

// R is a matrix or a rotation vector.
static lk_status read_pose(lk_camera *camera, lk_json object, lk_error *err) {
    const lk_json field = lk_json_key(object, "R");
    double r[9];
    int count;
    if (read_numbers(r, &count, 3, 9, field, err)) return LK_BAD_INPUT;
    if (count == 9)
        memcpy(camera->rotation, r, sizeof r);
    else if (count == 3)
        lk_pose_set_camera(camera, lk_pose_from_turn(r));
    else
        return lk_json_fail(field, err, "has %d numbers, expected a matrix of 9 or a rotation vector of 3",
                            count);
    return read_numbers(camera->translation_mm, &count, 3, 3, lk_json_key(object, "T"), err);
}

static lk_status read_list(lk_exchange *out, lk_json list, const int size_px[2], lk_error *err) {
    int count;
    lk_status status;
    LK_TRY(lk_json_list(&count, list, 1, LK_MAX_CAMERAS, err));
    for (int i = 0; i < count; i++) {
        const lk_json item = lk_json_item(list, i);
        const char *name;
        lk_camera camera;
        LK_TRY(lk_json_text(&name, lk_json_key(item, "name"), err));
        LK_TRY(read_lens(&camera, item, "", size_px, err));
        LK_TRY(read_pose(&camera, item, err));
        LK_TRY(lk_exchange_add(out, name, &camera, list.file, err));
    }
done:
    return status;
}

// left_intrinsics.yml holds the camera "left".
static lk_status read_mono(lk_exchange *out, lk_json root, const int size_px[2], lk_error *err) {
    const char *given = json_string_value(find_key(root, LK_NAMES("cameraname"), "").value);
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%s", given && *given ? given : basename(root.file));
    char *end = strcasestr(name, "_intrinsics");
    if (!end && !given) end = strrchr(name, '.');
    if (end && end > name) *end = 0;
    lk_camera camera;
    const lk_status status = read_lens(&camera, root, "", size_px, err);
    return status ? status : lk_exchange_add(out, name, &camera, root.file, err);
}

static lk_status read_lenses(lk_exchange *out, lk_json root, const int size_px[2], lk_error *err) {
    if (find_matrix(root, "").value) return read_mono(out, root, size_px, err);
    if (!find_matrix(root, "1").value)
        return has_pose(root) ? LK_OK
                              : lk_fail(err, LK_BAD_INPUT,
                                        "%s: has no camera_matrix, no M1 and M2, and no R and T", root.file);
    lk_status status = LK_OK;
    for (int i = 0; !status && i < 2; i++) {
        lk_camera camera;
        status = read_lens(&camera, root, i ? "2" : "1", size_px, err);
        if (!status) status = lk_exchange_add(out, i ? "right" : "left", &camera, root.file, err);
    }
    return status;
}

// `pair` is the file that has R and T, if any has.
static lk_status place_second(lk_exchange *out, lk_json pair, const char *path, lk_error *err) {
    if (out->count == 1 && !pair.value) return LK_OK;
    if (out->count != 2)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: the files hold %d lens%s. Give one alone, or two with their R and T", path,
                       out->count, out->count == 1 ? "" : "es");
    if (!pair.value)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: there are two lenses but no R and T: also give the file of extrinsics", path);
    lk_rig_camera second = out->cameras[--out->count];
    const lk_status status = read_pose(&second.camera, pair, err);
    return status ? status : lk_exchange_add(out, second.name, &second.camera, pair.file, err);
}

lk_status lk_opencv_read(lk_exchange *out, const char *const *paths, int count, const int size_px[2],
                         lk_error *err) {
    *out = (lk_exchange){0};
    lk_json root = {0}, pair = {0};
    lk_status status;
    for (int i = 0; i < count; i++) {
        lk_json_free(&root);
        LK_TRY(lk_yaml_load(&root, paths[i], err));
        const lk_json list = lk_json_key(root, "cameras");
        if (json_is_array(list.value)) {
            const char *writer = json_string_value(lk_json_key(root, "written_by").value);
            out->in_millimetres = writer && !strcmp(writer, WRITER);
            status = count == 1 ? read_list(out, list, size_px, err)
                                : lk_json_fail(list, err, "is a whole rig, so give this file alone");
            goto done;
        }
        LK_TRY(read_lenses(out, root, size_px, err));
        if (!has_pose(root)) continue;
        if (pair.value)
            LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: has R and T, and so has %s", paths[i], pair.file));
        pair = root, root = (lk_json){0};
    }
    status = place_second(out, pair, paths[count - 1], err);
done:
    lk_json_free(&root);
    lk_json_free(&pair);
    return status;
}

// OpenCV reads a number without a point or an exponent as an integer, which may overflow.
static void write_matrix(FILE *file, int indent, const char *key, int rows, int columns,
                         const double *values) {
    (void)fprintf(file, "%*s%s: !!opencv-matrix\n", indent, "", key);
    indent += 3;
    (void)fprintf(file, "%*srows: %d\n%*scols: %d\n%*sdt: d\n%*sdata: [", indent, "", rows, indent, "",
                  columns, indent, "", indent, "");
    for (int i = 0; i < rows * columns; i++) {
        if (i && i % 3 == 0) (void)fprintf(file, "\n%*s", indent + 7, "");
        (void)fprintf(file, " %.16e%s", values[i], i + 1 < rows * columns ? "," : " ]\n");
    }
}

static void write_size(FILE *file, int indent, const lk_camera *camera) {
    (void)fprintf(file, "%*simage_width: %d\n%*simage_height: %d\n", indent, "", camera->width, indent, "",
                  camera->height);
}

static void write_lens(FILE *file, int indent, const char *matrix_key, const char *distortion_key,
                       const lk_camera *camera) {
    const double k[9] = {
        camera->focal_px[0], 0, camera->centre_px[0], 0, camera->focal_px[1], camera->centre_px[1], 0, 0, 1};
    write_matrix(file, indent, matrix_key, 3, 3, k);
    write_matrix(file, indent, distortion_key, 1, 5, camera->distortion);
}

static void write_pose(FILE *file, int indent, lk_pose pose) {
    double rotation[9];
    memcpy(rotation, pose.rotation, sizeof rotation);
    write_matrix(file, indent, "R", 3, 3, rotation);
    write_matrix(file, indent, "T", 3, 1, pose.translation_mm);
}

// The keys of OpenCV's samples come first, where the rig has their one or two cameras.
static void write_rig(FILE *file, const lk_rig *rig) {
    const lk_camera *first = &rig->cameras[0].camera, *last = &rig->cameras[rig->camera_count - 1].camera;
    (void)fprintf(file, "%sunits: mm\n", opening);
    if (rig->camera_count <= 2 && first->width == last->width && first->height == last->height)
        write_size(file, 0, first);
    if (rig->camera_count == 1) write_lens(file, 0, "camera_matrix", "distortion_coefficients", first);
    if (rig->camera_count == 2) {
        write_lens(file, 0, "M1", "D1", first);
        write_lens(file, 0, "M2", "D2", last);
        write_pose(file, 0,
                   lk_pose_compose(lk_pose_of_camera(last), lk_pose_inverse(lk_pose_of_camera(first))));
    }
    (void)fputs("cameras:\n", file);
    for (const lk_rig_camera *camera = rig->cameras; camera < rig->cameras + rig->camera_count; camera++) {
        // A camera's name has no quotes, backslashes or control characters.
        (void)fprintf(file, "   -\n      name: \"%s\"\n", camera->name);
        write_size(file, 6, &camera->camera);
        write_lens(file, 6, "camera_matrix", "distortion_coefficients", &camera->camera);
        write_pose(file, 6, lk_pose_of_camera(&camera->camera));
    }
}

static lk_status check_replaceable(const char *path, lk_error *err) {
    if (access(path, F_OK)) return LK_OK;
    char *text;
    lk_status status = lk_file_read_text(&text, path, 1 << 20, err);
    if (status || strncmp(text, opening, strlen(opening)) != 0)
        status = lk_fail(err, LK_BAD_INPUT, "%s: was not written by likeness, so it is not replaced", path);
    free(text);
    return status;
}

lk_status lk_opencv_write(const char *path, const lk_rig *rig, lk_error *err) {
    char partial[PATH_MAX];
    lk_status status;
    LK_TRY(check_replaceable(path, err));
    LK_TRY(lk_file_partial(partial, path, err));
    FILE *file;
    status = lk_file_create(&file, partial, err);
    if (!status) {
        write_rig(file, rig);
        status = lk_file_finish(file, path, err);
    }
    status = lk_file_put_in_place(partial, path, status, err);
done:
    return status;
}
