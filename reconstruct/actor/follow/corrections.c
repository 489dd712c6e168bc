#include "reconstruct/actor/follow/corrections.h"

#include "core/file.h"
#include "core/formats/obj.h"
#include "core/geometry/uv.h"
#include "core/image/photo.h"
#include "core/memory.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

// FOLDER/NAME and its ending, in any letter case. `out` is empty if there is none.
static lk_status find(char out[PATH_MAX], const char *folder, const char *name, const char *ending,
                      lk_error *err) {
    char wanted[PATH_MAX];
    DIR *listing = NULL;
    lk_status status;
    out[0] = 0;
    LK_TRY(lk_path_format(wanted, err, "%s%s", name, ending));
    if (!(listing = opendir(folder)))
        return errno == ENOENT ? LK_OK : lk_fail(err, LK_IO_FAILED, "%s: %s", folder, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (strcasecmp(entry->d_name, wanted) != 0) continue;
        if (out[0])
            LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: %s beside it differs only in letter case; keep one", out,
                           entry->d_name));
        LK_TRY(lk_path_join(out, folder, entry->d_name, err));
    }
done:
    if (listing) closedir(listing);
    return status;
}

static lk_status read_mask(lk_corrections *out, const char *path, int tile, const lk_actor *actor,
                           lk_error *err) {
    const lk_polygons *polygons = &actor->head.polygons;
    lk_photo photo = {0};
    lk_image mask = {0};
    lk_status status;
    LK_TRY(lk_photo_read(&photo, path, &(lk_photo_options){.linear = true}, err));
    if (photo.width != photo.height)
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: %dx%d pixels, expected a square, laid out as the actor's maps are", path,
                       photo.width, photo.height));
    LK_TRY(lk_photo_to_image(&mask, &photo, err));
    if (!out->ignored) LK_TRY(LK_ALLOCATE(out->ignored, actor->template_vertex_count, err));
    if (!out->held) LK_TRY(LK_ALLOCATE(out->held, actor->template_vertex_count, err));
    for (size_t t = 0; t < lk_polygons_triangles_before(polygons, actor->template_face_count); t++) {
        if (lk_uv_triangle_tile(polygons, t) != tile ||
            !actor->head.parts[polygons->face_parts[polygons->triangle_faces[t]]].baked)
            continue;
        for (int k = 0; k < 3; k++) {
            const uint32_t v = polygons->mesh.triangles[t].corner[k];
            const lk_vec2 at = lk_uv_texel_position(lk_polygons_uv(polygons, t, k), tile, mask.width);
            const float red = lk_image_sample(&mask, 0, at.x, at.y);
            const float green = lk_image_sample(&mask, mask.channels > 1, at.x, at.y);
            out->ignored[v] |= red - green > 0.5f;
            out->held[v] = lk_clamp(green, out->held[v], 1);
        }
    }
done:
    lk_photo_free(&photo), lk_image_free(&mask);
    return status;
}

static lk_status read_masks(lk_corrections *out, const char *folder, const char *name, const lk_actor *actor,
                            lk_error *err) {
    char path[PATH_MAX], ending[PATH_MAX];
    lk_status status;
    LK_TRY(find(path, folder, name, ".png", err));
    if (path[0]) LK_TRY(read_mask(out, path, LK_FIRST_UV_TILE, actor, err));
    for (int tile = LK_FIRST_UV_TILE; tile < LK_FIRST_UV_TILE + LK_MAX_UV_TILES; tile++) {
        LK_TRY(lk_path_format(ending, err, ".%d.png", tile));
        LK_TRY(find(path, folder, name, ending, err));
        if (path[0]) LK_TRY(read_mask(out, path, tile, actor, err));
    }
done:
    return status;
}

static double edge_lengths(const lk_mesh *mesh) {
    double sum = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t *corner = mesh->triangles[t].corner;
        sum += lk_length(lk_sub(mesh->positions_mm[corner[0]], mesh->positions_mm[corner[1]]));
    }
    return sum;
}

// Scales the shape to millimetres.
static lk_status check_replacement(lk_vec3 *shape, const char *path, const lk_actor *actor, lk_error *err) {
    const lk_mesh rest = lk_actor_template_mesh(actor, actor->head.polygons.mesh.positions_mm);
    const lk_mesh moved = lk_actor_template_mesh(actor, shape);
    const double ratio = edge_lengths(&rest) / edge_lengths(&moved);
    const float unit_mm = ratio > 100 ? 1000 : ratio > 3 ? 10 : 1;
    size_t near_count = 0;
    for (size_t v = 0; v < rest.vertex_count; v++) {
        shape[v] = lk_scale(shape[v], unit_mm);
        near_count += lk_length(lk_sub(shape[v], rest.positions_mm[v])) < 5;
    }
    if (fabs(ratio / unit_mm - 1) < 0.25 && near_count > rest.vertex_count / 3) return LK_OK;
    return lk_fail(
        err, LK_BAD_INPUT,
        "%s: only %.0f%% of its vertices lie near the neutral's; keep the vertices' order, the head's "
        "place and its axes, in millimetres, centimetres or metres",
        path, 100.0 * (double)near_count / (double)rest.vertex_count);
}

static lk_status read_replacement(lk_corrections *out, const char *path, const lk_actor *actor,
                                  lk_error *err) {
    lk_obj obj;
    lk_status status;
    LK_TRY(lk_obj_read(&obj, path, err));
    // An exported head has the rig's props after the template's vertices.
    if (obj.mesh.vertex_count < actor->template_vertex_count)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: %zu vertices, expected the template's %zu", path,
                       obj.mesh.vertex_count, actor->template_vertex_count));
    LK_TRY(check_replacement(obj.mesh.positions_mm, path, actor, err));
    out->replacement_mm = obj.mesh.positions_mm, obj.mesh.positions_mm = NULL;
done:
    lk_obj_free(&obj);
    return status;
}

lk_status lk_corrections_read(lk_corrections *out, const char *folder, const char *name,
                              const lk_actor *actor, lk_actor_source *expression, const lk_job *job,
                              lk_error *err) {
    char path[PATH_MAX];
    lk_status status;
    *out = (lk_corrections){0};
    if (!folder) return LK_OK;
    LK_TRY(find(path, folder, name, ".json", err));
    if (path[0])
        LK_TRY(
            lk_pins_read(&out->pins, path, &actor->head, actor->template_vertex_count, expression, job, err));
    LK_TRY(read_masks(out, folder, name, actor, err));
    LK_TRY(find(path, folder, name, ".obj", err));
    if (path[0]) LK_TRY(read_replacement(out, path, actor, err));
done:
    return status;
}

void lk_corrections_free(lk_corrections *corrections) {
    free(corrections->ignored), free(corrections->held), free(corrections->replacement_mm);
    *corrections = (lk_corrections){0};
}
