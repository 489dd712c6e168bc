#include "render/export/formats/glb_file.h"

#include "core/file.h"
#include "core/json.h"

#include <stdint.h>
#include <string.h>

lk_status lk_glb_begin(lk_glb *out, const char *comment, lk_error *err) {
    *out = (lk_glb){0};
    out->buffer = open_memstream(&out->bytes, &out->size);
    if (!out->buffer) return lk_fail(err, LK_NO_MEMORY, "out of memory");
    out->root = json_pack("{s{ss ss s{ss}}}", "asset", "version", "2.0", "generator", "likeness", "extras",
                          "comment", comment);
    return LK_OK;
}

static lk_status write_chunks(const lk_glb *glb, const char *text, const char *path, lk_error *err) {
    const size_t length = strlen(text), padded = (length + 3) / 4 * 4, whole = 28 + padded + glb->size;
    if (whole > UINT32_MAX)
        return lk_fail(err, LK_BAD_INPUT,
                       "the export comes to %.1f GB, and a GLB file holds 4; lower --triangles or --map-size",
                       (double)whole / 1e9);
    FILE *file;
    const lk_status status = lk_file_create(&file, path, err);
    if (status) return status;
    (void)fputs("glTF", file);
    (void)fwrite((uint32_t[]){2, (uint32_t)whole, (uint32_t)padded}, sizeof(uint32_t), 3, file);
    (void)fprintf(file, "JSON%s%*s", text, (int)(padded - length), "");
    (void)fwrite(&(uint32_t){(uint32_t)glb->size}, sizeof(uint32_t), 1, file);
    (void)fwrite("BIN", 4, 1, file);
    (void)fwrite(glb->bytes, 1, glb->size, file);
    return lk_file_finish(file, path, err);
}

lk_status lk_glb_finish(lk_glb *glb, const char *path, lk_status status, lk_error *err) {
    glb->failed |= ferror(glb->buffer) != 0;
    glb->failed |= fclose(glb->buffer) != 0;
    (void)lk_glb_add(glb, "buffers", json_pack("{sI}", "byteLength", (json_int_t)glb->size));
    char *text = status || glb->failed ? NULL : json_dumps(glb->root, JSON_COMPACT | JSON_REAL_PRECISION(9));
    if (!status)
        status = text ? write_chunks(glb, text, path, err)
                      : lk_fail(err, LK_NO_MEMORY, "out of memory for the GLB file");
    json_decref(glb->root);
    free(text), free(glb->bytes);
    return status;
}

int lk_glb_add(lk_glb *glb, const char *list, json_t *item) {
    if (!json_object_get(glb->root, list)) (void)json_object_set_new(glb->root, list, json_array());
    json_t *items = json_object_get(glb->root, list);
    glb->failed |= json_array_append_new(items, item) != 0;
    return (int)json_array_size(items) - 1;
}

int lk_glb_view(lk_glb *glb, long start, int target) {
    const long length = ftell(glb->buffer) - start;
    (void)fwrite("\0\0\0", 1, (size_t)(-length & 3), glb->buffer);
    return lk_glb_add(glb, "bufferViews",
                      json_pack("{si sI sI so*}", "buffer", 0, "byteOffset", (json_int_t)start, "byteLength",
                                (json_int_t)length, "target", target ? json_integer(target) : NULL));
}

static json_t *describe(const void *items, size_t count, int width, int type) {
    static const char *const shapes[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    json_t *accessor =
        json_pack("{si sI ss}", "componentType", type, "count", (json_int_t)count, "type", shapes[width]);
    if (type != LK_GL_FLOAT || (width != 1 && width != 3)) return accessor;
    float least[3] = {FLT_MAX, FLT_MAX, FLT_MAX}, most[3] = {-FLT_MAX, -FLT_MAX, -FLT_MAX};
    for (const float *item = items, *end = item + count * (size_t)width; item < end; item += width)
        for (int k = 0; k < width; k++)
            least[k] = lk_min(least[k], item[k]), most[k] = lk_max(most[k], item[k]);
    return lk_json_set(lk_json_set(accessor, "min", lk_json_from_floats(least, width)), "max",
                       lk_json_from_floats(most, width));
}

int lk_glb_array(lk_glb *glb, const void *items, size_t count, int width, int type, int target) {
    const long start = ftell(glb->buffer);
    (void)fwrite(items, (size_t)width * (type == LK_GL_UNSIGNED_BYTE ? 1 : 4), count, glb->buffer);
    return lk_glb_add(glb, "accessors",
                      lk_json_set(describe(items, count, width, type), "bufferView",
                                  json_integer(lk_glb_view(glb, start, target))));
}

// The first always is, since a sparse accessor may not be empty.
static bool is_listed(const lk_vec3 *offsets, size_t i) {
    return !i || offsets[i].x != 0 || offsets[i].y != 0 || offsets[i].z != 0;
}

int lk_glb_offsets(lk_glb *glb, const lk_vec3 *offsets, size_t count) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) listed += is_listed(offsets, i);
    if (4 * listed >= 3 * count) return lk_glb_array(glb, offsets, count, 3, LK_GL_FLOAT, LK_GL_VERTICES);
    int views[2];
    for (int values = 0; values < 2; values++) {
        const long start = ftell(glb->buffer);
        for (uint32_t i = 0; i < count; i++)
            if (is_listed(offsets, i))
                (void)fwrite_unlocked(values ? (const void *)&offsets[i] : &i,
                                      values ? sizeof *offsets : sizeof i, 1, glb->buffer);
        views[values] = lk_glb_view(glb, start, 0);
    }
    json_t *sparse =
        json_pack("{sI s{si si} s{si}}", "count", (json_int_t)listed, "indices", "bufferView", views[0],
                  "componentType", LK_GL_UNSIGNED_INT, "values", "bufferView", views[1]);
    return lk_glb_add(glb, "accessors",
                      lk_json_set(describe(offsets, count, 3, LK_GL_FLOAT), "sparse", sparse));
}
