#include "core/formats/ply.h"

#include "core/file.h"
#include "core/memory.h"

#include <stdbool.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "plain meshes are read as they lie in memory");

enum { FACE_BYTES = 1 + sizeof(lk_triangle), FACES_PER_READ = 1 << 13 };
enum { MAX_HEADER_BYTES = 1 << 20, MAX_ELEMENTS = 32, MAX_PROPERTIES = 128, MAX_CORNERS = 1 << 16 };

typedef struct {
    const char *name, *other_name;
    int bytes;
    enum { SIGNED, UNSIGNED, REAL } kind;
} number_type;

static const number_type number_types[] = {{"char", "int8", 1, SIGNED},   {"uchar", "uint8", 1, UNSIGNED},
                                           {"short", "int16", 2, SIGNED}, {"ushort", "uint16", 2, UNSIGNED},
                                           {"int", "int32", 4, SIGNED},   {"uint", "uint32", 4, UNSIGNED},
                                           {"float", "float32", 4, REAL}, {"double", "float64", 8, REAL}};

typedef enum { ROLE_X, ROLE_Y, ROLE_Z, ROLE_CORNERS, ROLE_NONE } role;

typedef struct {
    const number_type *type, *length_type; // the second is NULL unless it is a list
    role role;
} property;

typedef struct {
    char name[64];
    size_t count;
    int property_count;
    unsigned roles; // a bit for each that a property has
    property properties[MAX_PROPERTIES];
} element;

typedef struct {
    FILE *file;
    const char *path;
    enum { UNSTATED, ASCII, LITTLE, BIG } encoding;
    int element_count;
    element elements[MAX_ELEMENTS];
    const element *vertices, *faces;
    size_t triangle_capacity;
} reader;

static const number_type *find_type(const char *name) {
    for (size_t i = 0; i < sizeof number_types / sizeof *number_types; i++)
        if (!strcmp(name, number_types[i].name) || !strcmp(name, number_types[i].other_name))
            return &number_types[i];
    return NULL;
}

static bool parse_format(reader *ply, const char *name) {
    if (!strcmp(name, "ascii")) ply->encoding = ASCII;
    if (!strcmp(name, "binary_little_endian")) ply->encoding = LITTLE;
    if (!strcmp(name, "binary_big_endian")) ply->encoding = BIG;
    return ply->encoding != UNSTATED;
}

static bool parse_element(reader *ply, const char *name, const char *count) {
    if (ply->element_count == MAX_ELEMENTS || count[strspn(count, "0123456789")]) return false;
    element *added = &ply->elements[ply->element_count++];
    (void)snprintf(added->name, sizeof added->name, "%s", name);
    added->count = strtoull(count, NULL, 10);
    if (!ply->vertices && !strcmp(name, "vertex")) ply->vertices = added;
    if (!ply->faces && !strcmp(name, "face")) ply->faces = added;
    return true;
}

static bool parse_property(reader *ply, const char *length_type, const char *type, const char *name) {
    if (!ply->element_count) return false;
    element *owner = &ply->elements[ply->element_count - 1];
    property added = {find_type(type), length_type ? find_type(length_type) : NULL, ROLE_NONE};
    if (owner->property_count == MAX_PROPERTIES || !added.type || (length_type && !added.length_type))
        return false;
    if (owner == ply->vertices && !length_type && !name[1] && name[0] >= 'x' && name[0] <= 'z')
        added.role = (role)(name[0] - 'x');
    if (owner == ply->faces && length_type &&
        (!strcmp(name, "vertex_indices") || !strcmp(name, "vertex_index")))
        added.role = ROLE_CORNERS;
    owner->roles |= 1U << added.role;
    owner->properties[owner->property_count++] = added;
    return true;
}

static bool parse_header_line(reader *ply, char word[5][64], int count) {
    if (count < 1 || !strcmp(word[0], "comment") || !strcmp(word[0], "obj_info")) return true;
    if (!strcmp(word[0], "format")) return count == 3 && parse_format(ply, word[1]);
    if (!strcmp(word[0], "element")) return count == 3 && parse_element(ply, word[1], word[2]);
    if (strcmp(word[0], "property") != 0) return false;
    if (count == 3) return parse_property(ply, NULL, word[1], word[2]);
    return count == 5 && !strcmp(word[1], "list") && parse_property(ply, word[2], word[3], word[4]);
}

// Keeps as much of the line as fits; only a comment is longer. False at the end of the file or the budget.
static bool read_header_line(char *line, size_t size, FILE *file, int *budget) {
    size_t used = 0;
    int c;
    while ((c = getc_unlocked(file)) != '\n' && c != EOF && --*budget > 0)
        if (used + 1 < size && c != '\r') line[used++] = (char)c;
    line[used] = 0;
    return --*budget > 0 && (c == '\n' || used > 0);
}

static lk_status read_header(reader *ply, lk_error *err) {
    char line[256], word[5][64];
    int budget = MAX_HEADER_BYTES;
    (void)read_header_line(line, sizeof line, ply->file, &budget);
    if (strncasecmp(line + strspn(line, "\xef\xbb\xbf"), "ply", 3) != 0) // after any byte order mark
        return lk_fail(err, LK_BAD_INPUT, "%s: not a PLY file", ply->path);
    for (int number = 2; read_header_line(line, sizeof line, ply->file, &budget); number++) {
        int count = sscanf(line, "%63s %63s %63s %63s %63s", word[0], word[1], word[2], word[3], word[4]);
        if (count == 1 && !strcmp(word[0], "end_header")) return LK_OK;
        if (!parse_header_line(ply, word, count))
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: line %d: \"%.80s\" is not a valid PLY header line, or passes "
                           "the limit of %d elements of %d properties",
                           ply->path, number, line, MAX_ELEMENTS, MAX_PROPERTIES);
    }
    return lk_fail(err, LK_BAD_INPUT, "%s: cut off, or no end_header in the first %d MiB", ply->path,
                   MAX_HEADER_BYTES >> 20);
}

static size_t least_item_bytes(const reader *ply, const element *items) {
    size_t bytes = 0;
    for (int i = 0; i < items->property_count; i++) {
        const property *p = &items->properties[i];
        bytes += ply->encoding == ASCII ? 2 : (size_t)(p->length_type ? p->length_type : p->type)->bytes;
    }
    return bytes;
}

// Refuses counts that the file is too short to hold, before anything is allocated for them.
static lk_status check_header(const reader *ply, size_t file_bytes, lk_error *err) {
    const unsigned xyz = 1U << ROLE_X | 1U << ROLE_Y | 1U << ROLE_Z;
    if (ply->encoding == UNSTATED)
        return lk_fail(err, LK_BAD_INPUT, "%s: the header has no format line", ply->path);
    if (!ply->vertices || (ply->vertices->roles & xyz) != xyz)
        return lk_fail(err, LK_BAD_INPUT, "%s: no vertex element with x, y and z", ply->path);
    if (ply->faces && ply->faces->count && !(ply->faces->roles & 1U << ROLE_CORNERS))
        return lk_fail(err, LK_BAD_INPUT, "%s: the faces have no vertex_indices list", ply->path);
    size_t left =
        file_bytes - (size_t)ftell(ply->file) + (ply->encoding == ASCII); // the last space may be absent
    for (int i = 0; i < ply->element_count; i++) {
        const element *items = &ply->elements[i];
        size_t bytes = least_item_bytes(ply, items);
        if (items->count > INT32_MAX || (bytes && items->count > left / bytes))
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: cut off: too short for the %zu of \"%s\" that its header lists", ply->path,
                           items->count, items->name);
        left -= items->count * bytes;
    }
    return LK_OK;
}

static bool read_ascii_number(double *out, FILE *file) {
    char word[400], *end; // the largest double, written without an exponent, fits
    if (fscanf(file, "%399s", word) != 1) return false;
    *out = strtod(word, &end);
    return end > word && !*end;
}

static inline bool read_number(double *out, const reader *ply, const number_type *type) {
    if (ply->encoding == ASCII) return read_ascii_number(out, ply->file);
    union {
        uint64_t bits;
        float single;
        double twice;
    } value = {0};
    for (int i = 0; i < type->bytes; i++) {
        int byte = getc_unlocked(ply->file);
        if (byte == EOF) return false;
        value.bits =
            ply->encoding == BIG ? value.bits << 8 | (uint64_t)byte : value.bits | (uint64_t)byte << 8 * i;
    }
    int64_t sign = type->kind == SIGNED ? INT64_C(1) << 8 * type->bytes >> 1 : 0;
    if (type->kind == REAL)
        *out = type->bytes == 4 ? value.single : value.twice;
    else
        *out = (double)(((int64_t)value.bits ^ sign) - sign);
    return true;
}

static bool is_index(double value, size_t limit) {
    return value >= 0 && value < (double)limit && value == (uint32_t)value;
}

static lk_status fail_at(const reader *ply, const element *items, size_t index, const char *cause,
                         lk_error *err) {
    if (!cause) cause = feof(ply->file) ? "the file is cut off here" : "holds something that is not a number";
    return lk_fail(err, LK_BAD_INPUT, "%s: %s %zu of %zu: %s", ply->path, items->name, index, items->count,
                   cause);
}

static lk_status add_triangle(lk_mesh *mesh, reader *ply, lk_triangle triangle, lk_error *err) {
    if (mesh->triangle_count == ply->triangle_capacity) {
        ply->triangle_capacity = 2 * ply->triangle_capacity + 1;
        lk_triangle *grown = reallocarray(mesh->triangles, ply->triangle_capacity, sizeof *grown);
        if (!grown) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory for its triangles", ply->path);
        mesh->triangles = grown;
    }
    mesh->triangles[mesh->triangle_count++] = triangle;
    return LK_OK;
}

static lk_status read_list(lk_mesh *mesh, reader *ply, const element *items, size_t index,
                           const property *list, lk_error *err) {
    double length, value;
    if (!read_number(&length, ply, list->length_type)) return fail_at(ply, items, index, NULL, err);
    if (!is_index(length, MAX_CORNERS))
        return fail_at(ply, items, index, "a list's length is not from 0 to 65535", err);
    lk_triangle fan = {{0}};
    lk_status status = LK_OK;
    for (int i = 0; !status && i < (int)length; i++) {
        if (!read_number(&value, ply, list->type)) return fail_at(ply, items, index, NULL, err);
        if (list->role != ROLE_CORNERS) continue;
        if (!is_index(value, mesh->vertex_count))
            return fail_at(ply, items, index, "names a vertex that does not exist", err);
        fan = (lk_triangle){{i ? fan.corner[0] : (uint32_t)value, fan.corner[2], (uint32_t)value}};
        if (i >= 2) status = add_triangle(mesh, ply, fan, err);
    }
    return status;
}

static lk_status read_item(lk_mesh *mesh, reader *ply, const element *items, size_t index, lk_error *err) {
    double values[ROLE_NONE + 1] = {0};
    for (int i = 0; i < items->property_count; i++) {
        const property *p = &items->properties[i];
        if (p->length_type) {
            lk_status status = read_list(mesh, ply, items, index, p, err);
            if (status) return status;
        } else if (!read_number(&values[p->role], ply, p->type)) {
            return fail_at(ply, items, index, NULL, err);
        }
    }
    if (items != ply->vertices) return LK_OK;
    if (!(fabs(values[ROLE_X]) + fabs(values[ROLE_Y]) + fabs(values[ROLE_Z]) <= FLT_MAX))
        return fail_at(ply, items, index, "its position is not finite", err);
    mesh->positions_mm[index] =
        (lk_vec3){(float)values[ROLE_X], (float)values[ROLE_Y], (float)values[ROLE_Z]};
    return LK_OK;
}

// Whether the element lies in the file as lk_ply_write leaves it, so that it can be read in blocks.
static bool is_plain(const reader *ply, const element *items) {
    const property *p = items->properties;
    if (ply->encoding != LITTLE) return false;
    if (items->property_count == 1)
        return p->role == ROLE_CORNERS && p->length_type->bytes == 1 && p->type->bytes == 4 &&
               p->type->kind != REAL;
    bool plain = items->property_count == 3;
    for (int i = 0; plain && i < 3; i++) plain = p[i].role == (role)i && p[i].type == find_type("float");
    return plain;
}

// These two give how many items they took. They stop short of anything unusual, which read_item then judges.
static size_t read_plain_vertices(const lk_mesh *mesh, FILE *file) {
    const size_t got = fread(mesh->positions_mm, sizeof(lk_vec3), mesh->vertex_count, file);
    size_t count = 0;
    for (const lk_vec3 *p = mesh->positions_mm;
         count < got && fabsf(p->x) + fabsf(p->y) + fabsf(p->z) <= FLT_MAX; p++)
        count++;
    return count;
}

static size_t read_plain_faces(lk_mesh *mesh, FILE *file, size_t total) {
    unsigned char block[FACES_PER_READ * FACE_BYTES];
    size_t count = 0, got;
    while ((got = fread(block, FACE_BYTES, total - count < FACES_PER_READ ? total - count : FACES_PER_READ,
                        file)))
        for (const unsigned char *face = block; face < block + got * FACE_BYTES; face += FACE_BYTES) {
            lk_triangle t;
            memcpy(&t, face + 1, sizeof t);
            const size_t limit = mesh->vertex_count;
            if (face[0] != 3 || t.corner[0] >= limit || t.corner[1] >= limit || t.corner[2] >= limit)
                return mesh->triangle_count = count;
            mesh->triangles[count++] = t;
        }
    return mesh->triangle_count = count;
}

static lk_status read_element(lk_mesh *mesh, reader *ply, const element *items, lk_error *err) {
    size_t index = 0;
    if (is_plain(ply, items)) {
        const off_t start = ftello(ply->file);
        const bool vertices = items == ply->vertices;
        index =
            vertices ? read_plain_vertices(mesh, ply->file) : read_plain_faces(mesh, ply->file, items->count);
        (void)fseeko(ply->file, start + (off_t)(index * (vertices ? sizeof(lk_vec3) : FACE_BYTES)), SEEK_SET);
    }
    lk_status status = LK_OK;
    for (; !status && items->property_count && index < items->count; index++)
        status = read_item(mesh, ply, items, index, err);
    return status;
}

lk_status lk_ply_read(lk_mesh *out, const char *path, lk_error *err) {
    *out = (lk_mesh){0};
    reader ply = {.path = path};
    size_t file_bytes;
    lk_status status = lk_file_open(&ply.file, &file_bytes, path, err);
    if (status) return status;
    LK_TRY(read_header(&ply, err));
    LK_TRY(check_header(&ply, file_bytes, err));
    ply.triangle_capacity = ply.faces ? ply.faces->count : 0;
    LK_TRY(lk_mesh_create(out, ply.vertices->count, ply.triangle_capacity, err));
    out->triangle_count = 0;
    for (const element *items = ply.elements; items < ply.elements + ply.element_count; items++)
        LK_TRY(read_element(out, &ply, items, err));
done:
    (void)fclose(ply.file);
    if (status) lk_mesh_free(out);
    return status;
}
