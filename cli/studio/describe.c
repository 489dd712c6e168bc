#include "cli/studio/describe.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/obj.h"
#include "core/formats/ply.h"
#include "core/formats/scan.h"
#include "core/formats/take.h"
#include "core/image/photo.h"
#include "core/optics/irradiance.h"
#include "core/words.h"

#include <string.h>
#include <sys/stat.h>

typedef lk_status describer(json_t **out, const char *path, lk_error *err);

static json_t *set_number(json_t *object, const char *key, float value) {
    return lk_json_set(object, key, lk_json_from_float(value));
}

static json_t *set_vector(json_t *object, const char *key, lk_vec3 value) {
    return lk_json_set(object, key, lk_json_from_floats((float[]){value.x, value.y, value.z}, 3));
}

// The means of red, green and blue, and the share of pixels that are clipped.
static void measure_photo(float means[4], const lk_photo *photo) {
    double sums[4] = {0};
    lk_tile tile;
    for (int top = 0; top < photo->height; top += LK_TILE_HEIGHT)
        for (int left = 0; left < photo->width; left += LK_TILE_WIDTH) {
            lk_rect rect = lk_tile_rect(left, top, photo->width, photo->height);
            lk_photo_linearize(&tile, photo, rect);
            for (int y = 0; y < rect.height; y++)
                for (int x = 0; x < rect.width; x++) {
                    for (int c = 0; c < 3; c++) sums[c] += tile.rgb[c][y][x];
                    sums[3] += tile.clipped[y][x];
                }
        }
    for (int i = 0; i < 4; i++) means[i] = (float)(sums[i] / photo->width / photo->height);
}

static json_t *set_facts(json_t *about, const lk_photo_facts *facts) {
    if (facts->camera[0]) about = lk_json_set(about, "camera", json_string(facts->camera));
    if (facts->iso > 0) about = set_number(about, "iso", facts->iso);
    if (facts->shutter_s > 0) about = set_number(about, "shutter_s", facts->shutter_s);
    if (facts->f_number > 0) about = set_number(about, "f_number", facts->f_number);
    if (!facts->pattern[0]) return about;
    about = lk_json_set(about, "mosaic", json_string(facts->pattern));
    about = set_number(about, "black_level", facts->black);
    about = set_number(about, "white_level", facts->white);
    about = set_number(about, "clipping_level", facts->clip);
    return lk_json_set(about, "white_balance", lk_json_from_floats(facts->balance, 3));
}

static lk_status describe_photo(json_t **out, const char *path, lk_error *err) {
    lk_photo photo;
    lk_status status = lk_photo_read(&photo, path, NULL, err);
    if (status) return status;
    float means[4];
    measure_photo(means, &photo);
    json_t *about =
        json_pack("{ss ss si si si si ss si}", "kind", "photograph", "format", photo.facts.format, "width",
                  photo.width, "height", photo.height, "channels", photo.channels, "bits", photo.facts.bits,
                  "encoding", photo.facts.srgb ? "sRGB" : "linear", "orientation", photo.orientation);
    about = lk_json_set(set_facts(about, &photo.facts), "linear_mean",
                        lk_json_from_floats(means, photo.channels));
    *out = set_number(about, "clipped_share", means[3]);
    lk_photo_free(&photo);
    return LK_OK;
}

static json_t *mesh_summary(const lk_mesh *mesh) {
    json_t *about = json_pack("{ss sI sI}", "kind", "mesh", "vertices", (json_int_t)mesh->vertex_count,
                              "triangles", (json_int_t)mesh->triangle_count);
    lk_vec3 low = mesh->positions_mm[0], high = low; // an empty mesh still has its spare
    for (size_t i = 1; i < mesh->vertex_count; i++)
        low = lk_lowest(low, mesh->positions_mm[i]), high = lk_highest(high, mesh->positions_mm[i]);
    return mesh->vertex_count ? set_vector(set_vector(about, "least_mm", low), "greatest_mm", high) : about;
}

static lk_status describe_ply(json_t **out, const char *path, lk_error *err) {
    lk_mesh mesh;
    const lk_status status = lk_ply_read(&mesh, path, err);
    if (!status) *out = mesh_summary(&mesh);
    lk_mesh_free(&mesh);
    return status;
}

static json_t *camera_summary(const char *name, const lk_camera *camera) {
    json_t *about = json_pack("{ss si si}", "name", name, "width", camera->width, "height", camera->height);
    about = lk_json_set(about, "focal_px", lk_json_from_doubles(camera->focal_px, 2));
    return set_vector(about, "position_mm", lk_camera_lens(camera).eye_mm);
}

// How many of a camera's frames have each light and polarisation.
static json_t *frame_counts(const lk_take *take, int camera) {
    json_t *counts = json_object();
    for (const lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++) {
        if (frame->camera != camera) continue;
        char label[64];
        bool polarized = frame->polarization != LK_UNPOLARIZED;
        (void)snprintf(label, sizeof label, "%s%s%s", lk_lighting_name(frame->light), polarized ? " " : "",
                       polarized ? lk_polarization_name(frame->polarization) : "");
        counts =
            lk_json_set(counts, label, json_integer(json_integer_value(json_object_get(counts, label)) + 1));
    }
    return counts;
}

static json_t *set_calibration(json_t *about, const lk_rig_camera *camera) {
    about = lk_json_set(about, "color_matrix", json_boolean(camera->has_color_matrix));
    if (camera->has_color_matrix)
        about = lk_json_set(about, "absolute", json_boolean(!camera->color_is_relative));
    if (camera->flat.radius_px > 0) {
        float corners[3];
        for (int c = 0; c < 3; c++) corners[c] = lk_flat_field_fall(&camera->flat, c, 1);
        about = lk_json_set(about, "flat_corner", lk_json_from_floats(corners, 3));
    }
    if (camera->lateral_color[0] != 0 || camera->lateral_color[1] != 0)
        about = lk_json_set(about, "lateral_color", lk_json_from_floats(camera->lateral_color, 2));
    if (camera->has_polarizer_leak)
        about = lk_json_set(about, "leak", lk_json_from_floats(camera->polarizer_leak, 3));
    if (camera->has_raw_origin)
        about =
            lk_json_set(about, "raw_origin", json_pack("[ii]", camera->raw_origin[0], camera->raw_origin[1]));
    return about;
}

static json_t *set_lights(json_t *about, const lk_rig *rig) {
    about = lk_json_set(about, "lights", json_integer(rig->lights_assumed ? 0 : rig->light_count));
    json_t *dead = json_array();
    float intensities[2] = {FLT_MAX, 0}, gains[2] = {FLT_MAX, 0};
    int responses = 0;
    for (int k = 0; k < rig->light_count; k++) {
        if (!lk_light_works(&rig->lights[k])) {
            dead = lk_json_append(dead, json_integer(k));
            continue;
        }
        const float green = rig->lights[k].intensity[1],
                    gain = rig->drives ? rig->drives[k].parallel_gain : 1;
        intensities[0] = lk_min(intensities[0], green), intensities[1] = lk_max(intensities[1], green);
        gains[0] = lk_min(gains[0], gain), gains[1] = lk_max(gains[1], gain);
        responses += rig->drives && rig->drives[k].response_count > 0;
    }
    if (json_array_size(dead)) about = lk_json_set(about, "dead_lights", json_incref(dead));
    json_decref(dead);
    if (intensities[0] < intensities[1])
        about = lk_json_set(about, "intensity", lk_json_from_floats(intensities, 2));
    if (gains[0] <= gains[1] && (gains[0] != 1 || gains[1] != 1))
        about = lk_json_set(about, "parallel_gain", lk_json_from_floats(gains, 2));
    return responses ? lk_json_set(about, "responses", json_integer(responses)) : about;
}

// With each camera's frames, if `take` is not NULL.
static json_t *set_rig(json_t *about, const lk_rig *rig, const lk_take *take) {
    json_t *cameras = json_array();
    for (int i = 0; i < rig->camera_count; i++) {
        json_t *camera = camera_summary(rig->cameras[i].name, &rig->cameras[i].camera);
        camera = set_calibration(camera, &rig->cameras[i]);
        cameras =
            lk_json_append(cameras, take ? lk_json_set(camera, "frames", frame_counts(take, i)) : camera);
    }
    about = set_lights(lk_json_set(about, "state", json_string(lk_rig_state_name(rig->state))), rig);
    return lk_json_set(about, "cameras", cameras);
}

static lk_status describe_rig(json_t **out, const char *path, lk_error *err) {
    lk_rig rig;
    lk_status status = lk_rig_read(&rig, path, err);
    if (status) return status;
    *out = set_rig(json_pack("{ss}", "kind", "rig"), &rig, NULL);
    lk_rig_free(&rig);
    return LK_OK;
}

static lk_status describe_take(json_t **out, const char *path, lk_error *err) {
    lk_take take;
    lk_status status = lk_take_read(&take, path, NULL, err);
    if (status) return status;
    *out = set_rig(json_pack("{ss si}", "kind", "take", "frames", take.frame_count), &take.rig, &take);
    lk_take_free(&take);
    return LK_OK;
}

static json_t *view_summary(const lk_scan_view *view) {
    json_t *maps = json_array();
    for (int map = 0; map < LK_MAP_COUNT; map++)
        if (view->has_map[map]) maps = lk_json_append(maps, json_string(lk_map_name((lk_map)map)));
    return lk_json_set(camera_summary(view->name, &view->camera), "maps", maps);
}

static lk_status describe_scan(json_t **out, const char *path, lk_error *err) {
    lk_scan scan;
    lk_status status = lk_scan_read(&scan, path, err);
    if (status) return status;
    json_t *views = json_array();
    for (int i = 0; i < scan.view_count; i++) views = lk_json_append(views, view_summary(&scan.views[i]));
    *out = json_pack("{ss ss sI sI so}", "kind", "scan", "surface", lk_surface_kind_name(scan.surface),
                     "vertices", (json_int_t)scan.vertex_count, "triangles", (json_int_t)scan.triangle_count,
                     "views", views);
    return LK_OK;
}

static lk_status describe_actor(json_t **out, const char *path, lk_error *err) {
    lk_actor actor;
    const lk_status status = lk_actor_read(&actor, path, err);
    if (status) return status;
    json_t *scanned = json_array(), *derived = json_array(), *driven = json_array(), *tiles = json_array();
    for (int s = 0; s < actor.shape_count; s++) {
        json_t **list = actor.shapes[s].drive != LK_DRIVE_CONTROL ? &driven
                        : s < actor.expression_count              ? &scanned
                                                                  : &derived;
        *list = lk_json_append(*list, json_string(actor.shapes[s].name));
    }
    for (int i = 0; i < actor.tile_count; i++) tiles = lk_json_append(tiles, json_integer(actor.tiles[i]));
    *out =
        json_pack("{ss si si si so so so so}", "kind", "actor", "vertices", (int)actor.template_vertex_count,
                  "faces", (int)actor.template_face_count, "map_size", actor.map_size, "tiles", tiles,
                  "expressions", scanned, "other_controls", derived, "driven_shapes", driven);
    lk_actor_free(&actor);
    return LK_OK;
}

static lk_status describe_obj(json_t **out, const char *path, lk_error *err) {
    lk_obj obj;
    const lk_status status = lk_obj_read(&obj, path, err);
    if (!status) *out = mesh_summary(&obj.mesh);
    lk_obj_free(&obj);
    return status;
}

static const struct {
    const char *name, *format;
    describer *describe;
} documents[] = {{LK_TAKE_MANIFEST, LK_TAKE_FORMAT, describe_take},
                 {LK_SCAN_MANIFEST, LK_SCAN_FORMAT, describe_scan},
                 {LK_ACTOR_MANIFEST, LK_ACTOR_FORMAT, describe_actor},
                 {"rig.json", LK_RIG_FORMAT, describe_rig}};

enum { DOCUMENT_COUNT = sizeof documents / sizeof *documents };

static lk_status describe_folder(json_t **out, const char *path, lk_error *err) {
    for (int i = 0; i < DOCUMENT_COUNT; i++) {
        char inside[PATH_MAX];
        struct stat about;
        lk_status status = lk_path_join(inside, path, documents[i].name, err);
        if (status) return status;
        if (!stat(inside, &about)) return documents[i].describe(out, inside, err);
    }
    return lk_fail(err, LK_BAD_INPUT, "%s: a folder with no take.json, scan.json, actor.json or rig.json",
                   path);
}

// Goes by the "format" inside. A file that fits none is left to the reader that its name suggests, or
// else the rig's, to say what is wrong with it.
static lk_status describe_document(json_t **out, const char *path, lk_error *err) {
    describer *likeliest = describe_rig;
    for (int i = 0; i < DOCUMENT_COUNT; i++) {
        lk_json root;
        if (!lk_json_load(&root, path, documents[i].format, INT_MAX, err)) {
            lk_json_free(&root);
            return documents[i].describe(out, path, err);
        }
        if (!strcasecmp(basename(path), documents[i].name)) likeliest = documents[i].describe;
    }
    return likeliest(out, path, err);
}

static lk_status describe_file(json_t **out, const char *path, lk_error *err) {
    FILE *file;
    size_t size;
    lk_status status = lk_file_open(&file, &size, path, err);
    if (status) return status;
    char start[64] = {0};
    (void)fread(start, 1, sizeof start - 1, file); // the reader reports a failure
    (void)fclose(file);
    const char *text = start + strspn(start, "\xef\xbb\xbf \t\r\n");
    if (!strncasecmp(text, "ply", 3)) return describe_ply(out, path, err);
    if (lk_has_extension(path, ".obj")) return describe_obj(out, path, err);
    if (*text == '{' || lk_has_extension(path, ".json")) return describe_document(out, path, err);
    return describe_photo(out, path, err);
}

lk_status lk_describe(json_t **out, const char *path, lk_error *err) {
    *out = NULL;
    struct stat about;
    bool folder = !stat(path, &about) && S_ISDIR(about.st_mode);
    lk_status status = folder ? describe_folder(out, path, err) : describe_file(out, path, err);
    return status || *out ? status : lk_fail(err, LK_BAD_INPUT, "%s: holds a number too large to show", path);
}
