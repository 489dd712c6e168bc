#include "core/file.h"
#include "core/formats/obj.h"

// A name stays one word, so that it cannot start a statement of its own.
static void write_name(FILE *file, const char *statement, const char *name) {
    (void)fprintf(file, "%s ", statement);
    for (; *name; name++) (void)fputc((unsigned char)*name <= ' ' || *name == '\\' ? '_' : *name, file);
    (void)fputc('\n', file);
}

static void write_faces(FILE *file, const lk_polygons *polygons, const lk_obj_extras *extras) {
    for (size_t f = 0; f < polygons->face_count; f++) {
        if (extras->part_names && (!f || polygons->face_parts[f] != polygons->face_parts[f - 1]))
            write_name(file, "usemtl", extras->part_names[polygons->face_parts[f]]);
        (void)fputc('f', file);
        for (uint32_t c = polygons->face_starts[f]; c < polygons->face_starts[f + 1]; c++) {
            (void)fprintf(file, " %u/%u", polygons->corners[c].vertex + 1, polygons->corners[c].uv + 1);
            if (extras->normals) (void)fprintf(file, "/%u", polygons->corners[c].vertex + 1);
        }
        (void)fputc('\n', file);
    }
}

lk_status lk_obj_write(const char *path, const lk_polygons *polygons, float unit_mm,
                       const lk_obj_extras *extras, lk_error *err) {
    FILE *file;
    const lk_status status = lk_file_create(&file, path, err);
    if (status) return status;
    if (extras->comment) (void)fprintf(file, "# %s\n", extras->comment);
    if (extras->library) write_name(file, "mtllib", extras->library);
    for (size_t v = 0; v < polygons->mesh.vertex_count; v++) {
        const lk_vec3 p = polygons->mesh.positions_mm[v];
        (void)fprintf(file, "v %.9g %.9g %.9g\n", p.x / unit_mm, p.y / unit_mm, p.z / unit_mm);
    }
    for (size_t i = 0; i < polygons->uv_count; i++)
        (void)fprintf(file, "vt %.9g %.9g\n", polygons->uvs[i].x, polygons->uvs[i].y);
    for (size_t v = 0; extras->normals && v < polygons->mesh.vertex_count; v++)
        (void)fprintf(file, "vn %.6f %.6f %.6f\n", extras->normals[v].x, extras->normals[v].y,
                      extras->normals[v].z);
    write_faces(file, polygons, extras);
    return lk_file_finish(file, path, err);
}
