#include "calib/cameras/colmap.h"

#include "core/file.h"
#include "core/geometry/pose.h"
#include "core/json.h"
#include "core/output.h"
#include "core/whole_file.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#define MANIFEST "colmap.json"
#define FORMAT "likeness-colmap"

// COLMAP drops this line when it writes the model again, by when it may have changed the scale.
static const char opening[] = "# Written by likeness. Lengths are in millimetres.";

enum { MOST_MEGABYTES = 256, MOST_PARAMETERS = 12, POSE_FIELDS = 9 };

// Each model's parameters are its focal lengths, the principal point, and the start of k1 k2 p1 p2 k3 k4 k5
// k6.
static const struct lens_model {
    const char *name;
    int focals, coefficients;
} models[] = {{"PINHOLE", 2, 0},        {"OPENCV", 2, 4},        {"FULL_OPENCV", 2, 8},
              {"SIMPLE_PINHOLE", 1, 0}, {"SIMPLE_RADIAL", 1, 1}, {"RADIAL", 1, 2}};

typedef struct {
    char path[PATH_MAX], *text, *rest;
    int line;
} reader;

typedef struct {
    double id, camera_id;
    char *name; // within the reader's text
    lk_camera camera;
} image;

static lk_status open_text(reader *out, const char *cameras_path, const char *name, lk_error *err) {
    lk_status status = lk_path_resolve(out->path, cameras_path, name, err);
    if (!status) status = lk_file_read_text(&out->text, out->path, MOST_MEGABYTES << 20, err);
    out->rest = out->text;
    return status;
}

// Trimmed. NULL at the end.
static char *next_line(reader *in) {
    if (!in->rest) return NULL;
    const bool crlf = !strncmp(in->rest + strcspn(in->rest, "\r\n"), "\r\n", 2);
    char *line = strsep(&in->rest, "\r\n");
    if (crlf) in->rest++;
    in->line++;
    for (size_t end = strlen(line); end && isspace((unsigned char)line[end - 1]);) line[--end] = 0;
    return line + strspn(line, " \t");
}

static char *next_record(reader *in) {
    char *line;
    do line = next_line(in);
    while (line && (!*line || *line == '#'));
    return line;
}

static lk_status refuse_line(const reader *in, const char *problem, lk_error *err) {
    return lk_fail(err, LK_BAD_INPUT, "%s: line %d: %s", in->path, in->line, problem);
}

// Takes up to `most` numbers and the spaces after them, and counts them.
static int take_numbers(double *out, int most, char **text) {
    for (int i = 0; i < most; i++) {
        char *end;
        const double value = strtod(*text, &end);
        if (end == *text || (*end && !isblank((unsigned char)*end)) || !isfinite(value)) return i;
        out[i] = value, *text = end + strspn(end, " \t");
    }
    return most;
}

static bool is_point_list(char *line) {
    double point[3];
    while (line && *line && *line != '#')
        if (take_numbers(point, 3, &line) != 3) return false;
    return true;
}

static int compare_images(const void *a, const void *b) {
    const double first = ((const image *)a)->id, second = ((const image *)b)->id;
    return (first > second) - (first < second);
}

static lk_status read_images(image *images, int *count, reader *in, lk_error *err) {
    *count = 0;
    for (char *line; (line = next_record(in));) {
        double fields[POSE_FIELDS];
        if (take_numbers(fields, POSE_FIELDS, &line) != POSE_FIELDS || !*line)
            return refuse_line(in, "expected IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME", err);
        if (fabs(hypot(fields[1], sqrt(lk_dot3(fields + 2, fields + 2))) - 1) > 0.01)
            return refuse_line(in, "QW QX QY QZ is not a unit quaternion", err);
        if (*count == LK_MAX_CAMERAS)
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: has more than %d images: keep one for each camera of the rig", in->path,
                           LK_MAX_CAMERAS);
        image *out = &images[(*count)++];
        *out = (image){fields[0], fields[8], .name = line};
        lk_pose_set_camera(&out->camera, lk_pose_from_quaternion(fields + 1));
        memcpy(out->camera.translation_mm, fields + 5, sizeof out->camera.translation_mm);
        if (!is_point_list(next_line(in)))
            return refuse_line(
                in, "expected the image's points, or an empty line: each image takes two lines", err);
    }
    qsort(images, (size_t)*count, sizeof *images, compare_images);
    return *count ? LK_OK : lk_fail(err, LK_BAD_INPUT, "%s: lists no images", in->path);
}

// `line` is what follows CAMERA_ID.
static lk_status read_lens(lk_camera *out, char *line, const reader *in, lk_error *err) {
    const size_t length = strcspn(line, " \t");
    const struct lens_model *model = NULL;
    for (size_t i = 0; i < sizeof models / sizeof *models; i++)
        if (strlen(models[i].name) == length && !strncmp(models[i].name, line, length)) model = &models[i];
    if (!model)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: line %d: a rig cannot hold the model %.*s: solve again with OPENCV or RADIAL",
                       in->path, in->line, length < 40 ? (int)length : 40, line);
    line += length;
    double fields[2 + MOST_PARAMETERS] = {0};
    const double *focal = fields + 2, *centre = focal + model->focals, *coefficients = centre + 2;
    const int parameters = model->focals + 2 + model->coefficients;
    if (take_numbers(fields, 2 + parameters, &line) != 2 + parameters || *line)
        return lk_fail(err, LK_BAD_INPUT, "%s: line %d: expected WIDTH, HEIGHT and %s's %d parameters",
                       in->path, in->line, model->name, parameters);
    if (coefficients[5] != 0 || coefficients[6] != 0 || coefficients[7] != 0)
        return refuse_line(in, "a rig cannot hold FULL_OPENCV's k4, k5 and k6: solve again with OPENCV", err);
    for (int axis = 0; axis < 2; axis++) {
        if (fields[axis] < 1 || fields[axis] > LK_MAX_CAMERA_SIDE || fields[axis] != floor(fields[axis]))
            return refuse_line(in, "WIDTH and HEIGHT are not whole numbers from 1 to 65535", err);
        out->focal_px[axis] = focal[axis % model->focals], out->centre_px[axis] = centre[axis] - 0.5;
    }
    out->width = (int)fields[0], out->height = (int)fields[1];
    memcpy(out->distortion, coefficients, sizeof out->distortion);
    return LK_OK;
}

static lk_status read_lenses(image *images, int count, reader *in, lk_error *err) {
    for (char *line; (line = next_record(in));) {
        double id;
        if (!take_numbers(&id, 1, &line))
            return refuse_line(in, "expected CAMERA_ID MODEL WIDTH HEIGHT PARAMS", err);
        for (int i = 0; i < count; i++) {
            if (images[i].camera_id != id) continue;
            if (images[i].camera.width) return refuse_line(in, "repeats a CAMERA_ID", err);
            if (read_lens(&images[i].camera, line, in, err)) return LK_BAD_INPUT;
        }
    }
    for (int i = 0; i < count; i++)
        if (!images[i].camera.width)
            return lk_fail(err, LK_BAD_INPUT, "%s: has no camera %g, which %.200s uses", in->path,
                           images[i].camera_id, images[i].name);
    return LK_OK;
}

// Cuts each name down to its folder or its stem.
static void shorten_names(image *images, int count) {
    char *files[LK_MAX_CAMERAS];
    bool by_folder = true;
    for (int i = 0; i < count; i++) {
        files[i] = images[i].name;
        for (char *slash; (slash = strpbrk(files[i], "/\\"));)
            *slash = 0, images[i].name = files[i], files[i] = slash + 1;
        by_folder &= files[i] != images[i].name;
        for (int k = 0; k < i; k++) by_folder &= strcasecmp(images[k].name, images[i].name) != 0;
    }
    for (int i = 0; !by_folder && i < count; i++) {
        char *dot = strrchr(files[i], '.');
        if (dot) *dot = 0;
        images[i].name = files[i];
    }
}

static lk_status find_cameras(char out[PATH_MAX], const char *path, lk_error *err) {
    char binary[PATH_MAX];
    const lk_status status = lk_path_manifest(out, path, "cameras.txt", err);
    if (!status && !access(out, F_OK)) return LK_OK;
    if (lk_path_join(binary, path, "cameras.bin", &(lk_error){0}) || access(binary, F_OK)) return status;
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: is a binary model: convert it with 'colmap model_converter --output_type TXT'", path);
}

lk_status lk_colmap_read(lk_exchange *out, const char *path, lk_error *err) {
    *out = (lk_exchange){0};
    char beside[PATH_MAX];
    reader lenses = {0}, poses = {0};
    image images[LK_MAX_CAMERAS];
    int count;
    lk_status status;
    LK_TRY(find_cameras(beside, path, err));
    LK_TRY(open_text(&lenses, beside, "cameras.txt", err));
    LK_TRY(open_text(&poses, beside, "images.txt", err));
    out->in_millimetres = !strncmp(poses.text, opening, strlen(opening));
    LK_TRY(read_images(images, &count, &poses, err));
    LK_TRY(read_lenses(images, count, &lenses, err));
    shorten_names(images, count);
    for (int i = 0; i < count; i++)
        LK_TRY(lk_exchange_add(out, images[i].name, &images[i].camera, poses.path, err));
done:
    free(lenses.text);
    free(poses.text);
    return status;
}

static void write_numbers(FILE *file, const double *values, int count) {
    for (int i = 0; i < count; i++) (void)fprintf(file, " %.17g", values[i]);
}

static void write_lenses(FILE *file, const lk_rig *rig) {
    (void)fputs("# CAMERA_ID MODEL WIDTH HEIGHT PARAMS[]\n", file);
    for (int c = 0; c < rig->camera_count; c++) {
        const lk_camera *camera = &rig->cameras[c].camera;
        double values[MOST_PARAMETERS] = {camera->focal_px[0], camera->focal_px[1],
                                          camera->centre_px[0] + 0.5, camera->centre_px[1] + 0.5};
        const struct lens_model *model = models;
        for (int i = 0; i < 5; i++) {
            values[4 + i] = camera->distortion[i];
            while (camera->distortion[i] != 0 && model->coefficients <= i) model++;
        }
        (void)fprintf(file, "%d %s %d %d", c + 1, model->name, camera->width, camera->height);
        write_numbers(file, values, 4 + model->coefficients);
        (void)fputc('\n', file);
    }
}

static void write_images(FILE *file, const lk_rig *rig) {
    (void)fputs("# IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME, then a line of points\n", file);
    for (int c = 0; c < rig->camera_count; c++) {
        const lk_pose pose = lk_pose_of_camera(&rig->cameras[c].camera);
        double quaternion[4];
        lk_pose_quaternion(quaternion, &pose);
        (void)fprintf(file, "%d", c + 1);
        write_numbers(file, quaternion, 4);
        write_numbers(file, pose.translation_mm, 3);
        (void)fprintf(file, " %d ", c + 1);
        for (const char *letter = rig->cameras[c].name; *letter; letter++)
            (void)fputc(*letter == ' ' ? '_' : *letter, file);
        (void)fputs(".jpg\n\n", file);
    }
}

// `write_records` may be NULL.
static lk_status write_file(const lk_output *output, const char *name,
                            void (*write_records)(FILE *, const lk_rig *), const lk_rig *rig, lk_error *err) {
    char path[PATH_MAX];
    FILE *file;
    lk_status status = lk_output_path(path, output, err, "%s", name);
    if (!status) status = lk_file_create(&file, path, err);
    if (status) return status;
    (void)fprintf(file, "%s\n", opening);
    if (write_records) write_records(file, rig);
    return lk_file_finish(file, path, err);
}

lk_status lk_colmap_write(const char *path, const lk_rig *rig, lk_error *err) {
    lk_output output = {0};
    char manifest[PATH_MAX];
    lk_status status;
    LK_TRY(lk_output_begin(&output, path, MANIFEST, FORMAT, err));
    LK_TRY(write_file(&output, "cameras.txt", write_lenses, rig, err));
    LK_TRY(write_file(&output, "images.txt", write_images, rig, err));
    LK_TRY(write_file(&output, "points3D.txt", NULL, rig, err));
    LK_TRY(lk_output_path(manifest, &output, err, MANIFEST));
    LK_TRY(lk_json_save(manifest, json_pack("{ss si}", "format", FORMAT, "version", 1), err));
    status = lk_output_commit(&output, err);
done:
    lk_output_discard(&output);
    return status;
}
