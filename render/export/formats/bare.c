#include "render/export/formats/bare.h"

#include "core/file.h"
#include "core/image/srgb.h"
#include "core/memory.h"

#include <string.h>

enum { STL_HEADER_BYTES = 80 };

typedef struct __attribute__((packed)) {
    lk_vec3 position, normal;
    uint8_t color[3];
} ply_vertex;

typedef struct {
    lk_mesh mesh;
    const lk_polygons *polygons; // in place of its triangles, or NULL
    const lk_vec3 *normals;      // with `colors`; or both NULL
    uint8_t (*colors)[3];
} contents;

static void write_ply(FILE *file, const lk_level *level, const char *comment, const contents *c) {
    const size_t faces = c->polygons ? c->polygons->face_count : c->mesh.triangle_count;
    (void)fprintf(file,
                  "ply\nformat binary_little_endian 1.0\ncomment %s\nelement vertex %zu\nproperty float "
                  "x\nproperty float y\nproperty float z\n%s"
                  "element face %zu\nproperty list uchar int vertex_indices\nend_header\n",
                  comment, c->mesh.vertex_count,
                  c->colors ? "property float nx\nproperty float ny\nproperty float nz\nproperty uchar "
                              "red\nproperty uchar green\nproperty uchar blue\n"
                            : "",
                  faces);
    for (size_t v = 0; v < c->mesh.vertex_count; v++) {
        ply_vertex vertex = {.position = lk_scale(c->mesh.positions_mm[v], 1 / level->unit_mm)};
        if (c->colors) vertex.normal = c->normals[v], memcpy(vertex.color, c->colors[v], sizeof vertex.color);
        (void)fwrite_unlocked(&vertex, c->colors ? sizeof vertex : sizeof(lk_vec3), 1, file);
    }
    for (size_t f = 0; f < faces; f++) {
        if (!c->polygons) {
            (void)fputc_unlocked(3, file),
                (void)fwrite_unlocked(&c->mesh.triangles[f], sizeof(lk_triangle), 1, file);
            continue;
        }
        const uint32_t *starts = c->polygons->face_starts + f;
        (void)fputc_unlocked((int)(starts[1] - starts[0]), file);
        for (uint32_t i = starts[0]; i < starts[1]; i++)
            (void)fwrite_unlocked(&c->polygons->corners[i].vertex, sizeof(uint32_t), 1, file);
    }
}

static void write_stl(FILE *file, const lk_level *level, const char *comment, const lk_mesh *mesh) {
    (void)fprintf(file, "%-*.*s", STL_HEADER_BYTES, STL_HEADER_BYTES, comment);
    (void)fwrite(&(uint32_t){(uint32_t)mesh->triangle_count}, sizeof(uint32_t), 1, file);
    for (const lk_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        lk_vec3 facet[5] = {0}; // the normal, the corners, and two zero bytes
        for (int k = 0; k < 3; k++)
            facet[1 + k] = lk_scale(mesh->positions_mm[t->corner[k]], 1 / level->unit_mm);
        facet[0] = lk_unit(lk_cross(lk_sub(facet[2], facet[1]), lk_sub(facet[3], facet[1])));
        (void)fwrite_unlocked(facet, 4 * sizeof *facet + 2, 1, file);
    }
}

static lk_status write_file(const char *path, const lk_level *level, const char *opening, const contents *c,
                            lk_error *err) {
    const lk_export_name comment =
        lk_export_name_format("%s; in %s, Y up", opening, lk_export_unit_names[level->options->unit]);
    FILE *file;
    const lk_status status = lk_file_create(&file, path, err);
    if (status) return status;
    if (level->format == LK_FORMAT_PLY)
        write_ply(file, level, comment.text, c);
    else
        write_stl(file, level, comment.text, &c->mesh);
    return lk_file_finish(file, path, err);
}

static void code_color(uint8_t out[3], lk_vec3 linear) {
    const float values[] = {linear.x, linear.y, linear.z};
    for (int c = 0; c < 3; c++)
        out[c] = (uint8_t)lrintf(255 * lk_srgb_from_linear(lk_clamp(values[c], 0, 1)));
}

static lk_status color_actor(contents *c, const lk_level *level, lk_error *err) {
    const lk_template *head = &level->head->actor->head;
    const lk_polygons *polygons = &head->polygons;
    lk_texture albedo;
    lk_status status;
    LK_TRY(lk_export_head_map(&albedo, level->head, -1, LK_BAKED_ALBEDO, level->job, err));
    LK_TRY(LK_ALLOCATE(c->colors, c->mesh.vertex_count, err));
    for (size_t i = 0; i < 3 * polygons->mesh.triangle_count; i++) {
        const lk_head_part *part = &head->parts[polygons->face_parts[polygons->triangle_faces[i / 3]]];
        // Just inside the triangle, since a corner may lie on its tile's very edge.
        const lk_vec2 a = lk_polygons_uv(polygons, i / 3, (int)(i % 3)),
                      b = lk_polygons_uv(polygons, i / 3, (int)((i + 1) % 3)),
                      d = lk_polygons_uv(polygons, i / 3, (int)((i + 2) % 3));
        const lk_vec2 uv = {lk_mix(a.x, (b.x + d.x) / 2, 0.01f), lk_mix(a.y, (b.y + d.y) / 2, 0.01f)};
        code_color(c->colors[polygons->mesh.triangles[i / 3].corner[i % 3]],
                   part->baked ? lk_texture_sample(&albedo, uv) : part->color);
    }
done:
    lk_texture_free(&albedo);
    return status;
}

lk_status lk_bare_write_actor(const lk_level *level, lk_error *err) {
    const lk_actor *actor = level->head->actor;
    const lk_polygons *polygons = &actor->head.polygons;
    contents c = {polygons->mesh, polygons, level->head->space.normals, NULL};
    lk_vec3 *shaped_mm = NULL;
    char path[PATH_MAX];
    lk_status status;
    for (size_t f = 0; f < polygons->face_count; f++)
        if (polygons->face_starts[f + 1] - polygons->face_starts[f] > UINT8_MAX)
            c.polygons = NULL; // too many to count in a byte
    if (level->format == LK_FORMAT_STL) return write_file(level->model, level, level->comment, &c, err);
    LK_TRY(color_actor(&c, level, err));
    LK_TRY(write_file(level->model, level, level->comment, &c, err));
    LK_TRY(LK_ALLOCATE(shaped_mm, c.mesh.vertex_count, err));
    for (int s = 0; s < actor->shape_count; s++) {
        contents shaped = {.mesh = c.mesh, .polygons = c.polygons};
        shaped.mesh.positions_mm = shaped_mm;
        for (size_t v = 0; v < c.mesh.vertex_count; v++)
            shaped_mm[v] = lk_add(c.mesh.positions_mm[v], actor->shapes[s].offsets_mm[v]);
        LK_TRY(lk_level_add_shape(path, level, s, err));
        LK_TRY(write_file(path, level, "likeness", &shaped, err));
    }
done:
    free(c.colors), free(shaped_mm);
    return status;
}

// `sources` gives the asset's vertex for each of the mesh's, or is NULL if they are the same.
static void color_scan(const contents *c, const lk_asset *asset, const uint32_t *sources, const lk_job *job) {
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (size_t v = 0; v < c->mesh.vertex_count; v++) {
        const int16_t *albedo = asset->skin[sources ? sources[v] : v].values + LK_SKIN_ALBEDO;
        code_color(c->colors[v], lk_scale((lk_vec3){albedo[0], albedo[1], albedo[2]}, 1.0f / LK_SKIN_ONE));
    }
}

lk_status lk_bare_write_scan(lk_mesh *counts, const lk_level *level, const lk_asset *asset, size_t budget,
                             lk_error *err) {
    contents c = {.mesh = asset->mesh};
    lk_decimated fewer = {0};
    lk_vec3 *normals = NULL;
    lk_status status;
    if (budget && budget < c.mesh.triangle_count) {
        LK_TRY(lk_decimate(&fewer, &asset->mesh, budget, level->job, err));
        c.mesh = fewer.mesh;
    }
    if (level->format == LK_FORMAT_PLY) {
        LK_TRY(LK_ALLOCATE(normals, c.mesh.vertex_count, err));
        LK_TRY(LK_ALLOCATE(c.colors, c.mesh.vertex_count, err));
        lk_mesh_normals(normals, &c.mesh);
        c.normals = normals;
        color_scan(&c, asset, fewer.sources, level->job);
    }
    *counts = (lk_mesh){.vertex_count = c.mesh.vertex_count, .triangle_count = c.mesh.triangle_count};
    status = write_file(level->model, level, level->comment, &c, err);
done:
    lk_decimated_free(&fewer);
    free(normals), free(c.colors);
    return status;
}
