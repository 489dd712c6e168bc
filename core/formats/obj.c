#include "core/formats/obj.h"

#include "core/file.h"
#include "core/geometry/polygon.h"
#include "core/memory.h"
#include "core/whole_file.h"

#include <string.h>

static const size_t max_file_bytes = (size_t)2 << 30;

// A file in memory, read a line at a time. OBJ and MTL share their syntax.
typedef struct {
    const char *path;
    char *bytes, *end; // each line ends with a zero
    const char *at, *next;
    size_t line;
} text;

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\v'; }

// Ends each line with one zero, whatever ended it. After a backslash the line goes on, and a vertical tab
// keeps the count of lines.
static void split_lines(text *t) {
    char *to = t->bytes;
    for (size_t i = 0; t->bytes[i]; i++) {
        const char c = t->bytes[i];
        if (c == '\r' && t->bytes[i + 1] == '\n') continue;
        if (c != '\r' && c != '\n')
            *to++ = c;
        else if (to - t->bytes > 1 && to[-1] == '\\' && is_blank(to[-2]))
            to[-1] = '\v';
        else
            *to++ = 0;
    }
    *to = 0;
    t->end = to;
}

static void rewind_text(text *t) { t->at = t->next = t->bytes, t->line = 0; }

static lk_status load(text *t, const char *path, lk_error *err) {
    *t = (text){.path = path};
    const lk_status status = lk_file_read_text(&t->bytes, path, max_file_bytes, err);
    if (status) return status;
    split_lines(t);
    rewind_text(t);
    return LK_OK;
}

static void skip_blanks(text *t) {
    while (is_blank(*t->at)) t->line += *t->at++ == '\v';
}

static bool next_line(text *t) {
    for (; t->at < t->next; t->at++) t->line += *t->at == '\v';
    if (t->next >= t->end) return false;
    t->next += strlen(t->next) + 1, t->line++;
    skip_blanks(t);
    return true;
}

static bool at_line_end(const text *t) { return !*t->at || *t->at == '#'; }

static bool take_word(text *t, const char *word) {
    const size_t length = strlen(word);
    if (strncasecmp(t->at, word, length) != 0 || (t->at[length] && !is_blank(t->at[length]))) return false;
    t->at += length;
    skip_blanks(t);
    return true;
}

static void skip_word(text *t) {
    while (*t->at && !is_blank(*t->at)) t->at++;
    skip_blanks(t);
}

static bool take_number(float *out, text *t) {
    char *end;
    const float value = strtof(t->at, &end);
    if (end == t->at || (*end && *end != '#' && !is_blank(*end)) || !isfinite(value)) return false;
    *out = value, t->at = end;
    skip_blanks(t);
    return true;
}

// The rest of the line, without blanks at its end.
static void take_name(char *out, size_t size, const text *t) {
    size_t length = strnlen(t->at, size - 1);
    while (length && is_blank(t->at[length - 1])) length--;
    memcpy(out, t->at, length);
    out[length] = 0;
}

static lk_status fail_at(const text *t, const char *cause, lk_error *err) {
    return lk_fail(err, LK_BAD_INPUT, "%s: line %zu: %s", t->path, t->line, cause);
}

typedef struct {
    size_t vertices, uvs, triangles, faces, corners;
} counts;

typedef struct {
    text text;
    lk_obj *obj;
    lk_polygons *polygons; // or NULL
    lk_vec2 *listed_uvs;
    counts total, so_far;
    char material[LK_OBJ_NAME_BYTES];
    int material_index; // of that name, or -1 until a face uses it
    bool any_uvs;
} reader;

static lk_status count_items(reader *r, lk_error *err) {
    for (text *t = &r->text; next_line(t);) {
        if (take_word(t, "v")) {
            r->total.vertices++;
        } else if (take_word(t, "vt")) {
            r->total.uvs++;
        } else if (take_word(t, "f")) {
            size_t corners = 0;
            for (; !at_line_end(t); skip_word(t)) corners++;
            if (corners < 3 || corners > LK_MAX_POLYGON_CORNERS)
                return lk_fail(err, LK_BAD_INPUT, "%s: line %zu: a face of %zu corners, expected 3 to %d",
                               t->path, t->line, corners, LK_MAX_POLYGON_CORNERS);
            r->total.triangles += corners - 2, r->total.faces++, r->total.corners += corners;
        }
    }
    return r->total.vertices
               ? LK_OK
               : lk_fail(err, LK_BAD_INPUT, "%s: not an OBJ file: it has no vertices", r->text.path);
}

static lk_status read_points(reader *r, lk_error *err) {
    lk_vec3 *p = r->obj->mesh.positions_mm;
    lk_vec2 *uv = r->listed_uvs;
    for (text *t = &r->text; next_line(t);) {
        if (take_word(t, "v")) {
            if (!take_number(&p->x, t) || !take_number(&p->y, t) || !take_number(&p->z, t))
                return fail_at(t, "a vertex needs three finite numbers, with a point for decimals", err);
            p++;
        } else if (take_word(t, "vt")) {
            if (!take_number(&uv->x, t) || (!at_line_end(t) && !take_number(&uv->y, t)))
                return fail_at(t, "a UV needs finite numbers, with a point for decimals", err);
            uv++;
        }
    }
    return LK_OK;
}

// From 1, or if negative, back from the last so far.
static bool take_index(uint32_t *out, text *t, size_t so_far, size_t total) {
    if (is_blank(*t->at)) return false;
    char *end;
    const long long written = strtoll(t->at, &end, 10);
    const long long index = written < 0 ? (long long)so_far + written : written - 1;
    t->at = end, *out = (uint32_t)index;
    return index >= 0 && index < (long long)total && (!*end || *end == '/' || is_blank(*end));
}

static int find_material(const lk_obj *obj, const char *name) {
    for (int i = 0; i < obj->material_count; i++)
        if (!strcmp(obj->materials[i].name, name)) return i;
    return -1;
}

static lk_status use_material(reader *r, lk_error *err) {
    lk_obj *obj = r->obj;
    if (r->material_index < 0) r->material_index = find_material(obj, r->material);
    if (r->material_index >= 0) return LK_OK;
    if (obj->material_count == LK_OBJ_MAX_MATERIALS)
        return fail_at(&r->text, "more than the 256 materials allowed", err);
    r->material_index = obj->material_count++;
    memcpy(obj->materials[r->material_index].name, r->material, sizeof r->material);
    return LK_OK;
}

static lk_status read_face(reader *r, lk_error *err) {
    lk_face_corner corners[LK_MAX_POLYGON_CORNERS];
    lk_vec3 points[LK_MAX_POLYGON_CORNERS];
    lk_vec2 uvs[LK_MAX_POLYGON_CORNERS];
    lk_triangle parts[LK_MAX_POLYGON_CORNERS];
    const lk_obj *obj = r->obj;
    text *t = &r->text;
    int count = 0;
    for (; count < 3 || !at_line_end(t); skip_word(t), count++) { // count_items has seen three or more
        lk_face_corner *corner = &corners[count];
        *corner = (lk_face_corner){0};
        if (!take_index(&corner->vertex, t, r->so_far.vertices, r->total.vertices))
            return fail_at(t, "the face names a vertex that does not exist", err);
        points[count] = obj->mesh.positions_mm[corner->vertex], uvs[count] = (lk_vec2){0};
        // Some programs number UVs that they never list.
        if (!r->total.uvs || *t->at != '/' || !t->at[1] || t->at[1] == '/' || is_blank(t->at[1])) continue;
        t->at++;
        if (!take_index(&corner->uv, t, r->so_far.uvs, r->total.uvs))
            return fail_at(t, "the face names a UV that does not exist", err);
        uvs[count] = r->listed_uvs[corner->uv], r->any_uvs = true;
    }
    if (r->polygons) {
        r->polygons->face_starts[r->so_far.faces] = (uint32_t)r->so_far.corners;
        r->polygons->face_parts[r->so_far.faces++] = (uint8_t)r->material_index;
        for (int i = 0; i < count; i++) r->polygons->corners[r->so_far.corners++] = corners[i];
    }
    lk_polygon_split(parts, points, count);
    for (int i = 0; i < count - 2; i++) {
        const size_t triangle = r->so_far.triangles++;
        obj->material_of[triangle] = (uint8_t)r->material_index;
        for (size_t k = 0; k < 3; k++) {
            obj->mesh.triangles[triangle].corner[k] = corners[parts[i].corner[k]].vertex;
            if (obj->uvs) obj->uvs[3 * triangle + k] = uvs[parts[i].corner[k]];
        }
    }
    return LK_OK;
}

static lk_status read_faces(reader *r, lk_error *err) {
    lk_status status = LK_OK;
    for (text *t = &r->text; next_line(t);) {
        if (take_word(t, "v")) {
            r->so_far.vertices++;
        } else if (take_word(t, "vt")) {
            r->so_far.uvs++;
        } else if (take_word(t, "f")) {
            LK_TRY(use_material(r, err));
            LK_TRY(read_face(r, err));
        } else if (take_word(t, "usemtl")) {
            take_name(r->material, sizeof r->material, t);
            r->material_index = -1;
        } else if (!r->obj->library[0] && take_word(t, "mtllib")) {
            take_name(r->obj->library, sizeof r->obj->library, t);
        }
    }
done:
    return status;
}

static lk_status start_polygons(const reader *r, lk_error *err) {
    const counts *n = &r->total;
    const lk_status status =
        lk_polygons_create(r->polygons, n->vertices, n->uvs ? n->uvs : 1, n->faces, n->corners, err);
    if (status) return status;
    memcpy(r->polygons->mesh.positions_mm, r->obj->mesh.positions_mm, n->vertices * sizeof(lk_vec3));
    memcpy(r->polygons->uvs, r->listed_uvs, n->uvs * sizeof(lk_vec2));
    return LK_OK;
}

lk_status lk_obj_read_polygons(lk_obj *out, lk_polygons *polygons, const char *path, lk_error *err) {
    *out = (lk_obj){0};
    if (polygons) *polygons = (lk_polygons){0};
    reader r = {.obj = out, .polygons = polygons, .material_index = -1};
    lk_status status;
    LK_TRY(load(&r.text, path, err));
    LK_TRY(count_items(&r, err));
    LK_TRY(lk_mesh_create(&out->mesh, r.total.vertices, r.total.triangles, err));
    LK_TRY(LK_ALLOCATE(r.listed_uvs, r.total.uvs, err));
    LK_TRY(LK_ALLOCATE(out->material_of, r.total.triangles, err));
    LK_TRY(LK_ALLOCATE(out->materials, LK_OBJ_MAX_MATERIALS, err));
    if (r.total.uvs) LK_TRY(LK_ALLOCATE(out->uvs, 3 * r.total.triangles, err));
    rewind_text(&r.text);
    LK_TRY(read_points(&r, err));
    if (polygons) LK_TRY(start_polygons(&r, err));
    rewind_text(&r.text);
    LK_TRY(read_faces(&r, err));
    if (polygons) lk_polygons_split(polygons);
    if (!r.any_uvs) {
        free(out->uvs);
        out->uvs = NULL;
    }
done:
    free(r.text.bytes);
    free(r.listed_uvs);
    if (status) lk_obj_free(out);
    if (status && polygons) lk_polygons_free(polygons);
    return status;
}

lk_status lk_obj_read(lk_obj *out, const char *path, lk_error *err) {
    return lk_obj_read_polygons(out, NULL, path, err);
}

// Options such as "-s 1 1 1" and "-clamp on" come first. The file's name may hold spaces.
static lk_status read_map(lk_obj_material *material, text *t, lk_error *err) {
    float ignored;
    while (*t->at == '-') {
        skip_word(t);
        skip_word(t);
        while (take_number(&ignored, t)) {
        }
    }
    char name[PATH_MAX];
    take_name(name, sizeof name, t);
    return name[0] ? lk_path_resolve(material->map, t->path, name, err) : LK_OK;
}

static lk_status read_color(lk_obj_material *material, text *t, lk_error *err) {
    lk_vec3 *c = &material->color;
    if (!take_number(&c->x, t)) return fail_at(t, "Kd needs one or three numbers", err);
    c->y = c->z = c->x, material->has_color = true;
    return at_line_end(t) || (take_number(&c->y, t) && take_number(&c->z, t))
               ? LK_OK
               : fail_at(t, "Kd needs one or three numbers", err);
}

lk_status lk_obj_read_materials(const lk_obj *obj, const char *path, lk_error *err) {
    char found[PATH_MAX], name[LK_OBJ_NAME_BYTES];
    if (!obj->library[0] || lk_path_resolve(found, path, obj->library, err)) return LK_OK;
    text t;
    lk_status status = load(&t, found, err);
    for (int current = -1; !status && next_line(&t);) {
        if (take_word(&t, "newmtl")) {
            take_name(name, sizeof name, &t);
            current = find_material(obj, name);
        } else if (current >= 0 && take_word(&t, "Kd")) {
            status = read_color(&obj->materials[current], &t, err);
        } else if (current >= 0 && take_word(&t, "map_Kd")) {
            status = read_map(&obj->materials[current], &t, err);
        }
    }
    free(t.bytes);
    return status;
}

void lk_obj_free(lk_obj *obj) {
    lk_mesh_free(&obj->mesh);
    free(obj->uvs);
    free(obj->material_of);
    free(obj->materials);
    *obj = (lk_obj){0};
}
