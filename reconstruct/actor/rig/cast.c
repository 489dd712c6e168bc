#include "reconstruct/actor/rig/cast.h"

#include "core/formats/obj.h"
#include "core/formats/ply.h"
#include "core/geometry/links.h"
#include "core/memory.h"

#include "reconstruct/actor/rig/arch.h"
#include "reconstruct/actor/rig/prop.h"
#include "reconstruct/actor/rig/teeth.h"
#include "reconstruct/actor/source/source.h"
#include "render/live/decimate.h"

#include <string.h>

enum { MOST_TRIANGLES = 24000 };
#define KEPT_MM 17.0f // from the bite; beyond it is the cast's base
#define GOOD_FIT_MM 1.0f
#define WORST_FIT_MM 1.8f // of a real arch to the plain one

static bool ends_with(const char *path, const char *ending) {
    return strlen(path) >= strlen(ending) && !strcasecmp(path + strlen(path) - strlen(ending), ending);
}

static lk_status read_mesh(lk_mesh *out, const char *path, const lk_job *job, lk_error *err) {
    if (ends_with(path, ".ply")) return lk_ply_read(out, path, err);
    lk_obj obj = {0};
    lk_actor_source source = {0};
    const bool is_obj = ends_with(path, ".obj");
    const lk_status status =
        is_obj ? lk_obj_read(&obj, path, err) : lk_actor_source_open(&source, path, job, err);
    lk_mesh *mesh = is_obj ? &obj.mesh : &source.mesh;
    *out = *mesh, *mesh = (lk_mesh){0};
    lk_obj_free(&obj);
    lk_actor_source_free(&source);
    return status;
}

// Files state no unit, but a jaw has only one likely size.
static lk_status scale_to_millimetres(const lk_mesh *mesh, const char *path, lk_error *err) {
    if (!mesh->triangle_count) return lk_fail(err, LK_BAD_INPUT, "%s: has no faces", path);
    const lk_vec3 middle = lk_arch_middle(mesh);
    float radius = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        radius = lk_max(radius, lk_length(lk_sub(mesh->positions_mm[mesh->triangles[t].corner[0]], middle)));
    for (const float *unit_mm = (float[]){1, 10, 1000, 25.4f, 0}; *unit_mm > 0; unit_mm++) {
        if (!(radius * *unit_mm > 24 && radius * *unit_mm < 80)) continue;
        for (size_t v = 0; v < mesh->vertex_count; v++)
            mesh->positions_mm[v] = lk_scale(lk_sub(mesh->positions_mm[v], middle), *unit_mm);
        return LK_OK;
    }
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: is %.3g units across, which is not the size of a jaw in mm, cm, m or inches", path,
                   2 * radius);
}

// Which jaw each vertex of a cast of both belongs to. A piece that only laps over the bite is kept whole.
static lk_status split_jaws(uint8_t *jaws, const lk_mesh *mesh, lk_error *err) {
    const float lap_mm = 5;
    lk_links links;
    lk_vec2 *reaches_mm = NULL; // of each piece, above the bite and below it
    lk_status status;
    LK_TRY(lk_links_create(&links, mesh, err));
    LK_TRY(LK_ALLOCATE(reaches_mm, links.piece_count, err));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const float height_mm = lk_teeth_height_mm(LK_UPPER, mesh->positions_mm[v]);
        lk_vec2 *reach = &reaches_mm[links.pieces[v]];
        *reach = (lk_vec2){lk_max(reach->x, height_mm), lk_max(reach->y, -height_mm)};
        jaws[v] = height_mm < 0 ? LK_LOWER : LK_UPPER;
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const lk_vec2 reach = reaches_mm[links.pieces[v]];
        if (lk_min(reach.x, reach.y) < lap_mm) jaws[v] = reach.y > reach.x ? LK_LOWER : LK_UPPER;
    }
done:
    lk_links_free(&links);
    free(reaches_mm);
    return status;
}

// `jaws` may be NULL, where the whole mesh is that jaw. Plaster has no colour, so gums begin at a usual
// height.
static lk_status take_jaw(lk_polygons *out, const lk_mesh *mesh, const uint8_t *jaws, int jaw,
                          lk_error *err) {
    uint32_t *numbers; // of the vertices that are kept, from 1
    lk_status status;
    LK_TRY(LK_ALLOCATE(numbers, mesh->vertex_count, err));
    LK_TRY(lk_polygons_create(out, mesh->vertex_count, mesh->vertex_count, mesh->triangle_count,
                              3 * mesh->triangle_count, err));
    uint32_t vertices = 0, faces = 0;
    for (const lk_triangle *t = mesh->triangles; t < mesh->triangles + mesh->triangle_count; t++) {
        const lk_vec3 *points = mesh->positions_mm,
                      middle = lk_within(points[t->corner[0]], points[t->corner[1]], points[t->corner[2]],
                                         1 / 3.0f, 1 / 3.0f);
        const float height_mm = lk_teeth_height_mm(jaw, middle);
        if ((jaws && jaws[t->corner[0]] != jaw) || height_mm > KEPT_MM || middle.z > 4 || middle.z < -62 ||
            fabsf(middle.x) > 36)
            continue;
        const bool within = lk_teeth_enclose(jaw, middle);
        if (within && jaw == LK_LOWER) continue; // the tongue goes there
        for (uint32_t k = 0; k < 3; k++) {
            const uint32_t v = t->corner[k];
            if (!numbers[v])
                out->mesh.positions_mm[vertices] = points[v],
                out->uvs[vertices] = lk_prop_plain_uv(points[v]), numbers[v] = ++vertices;
            out->corners[3 * faces + k] = (lk_face_corner){numbers[v] - 1, numbers[v] - 1};
        }
        out->face_parts[faces] =
            !within && height_mm < 0.9f * lk_teeth_crown_mm(jaw, middle) ? LK_DENTAL_TEETH : LK_DENTAL_GUMS;
        faces++, out->face_starts[faces] = 3 * faces;
    }
    out->mesh.vertex_count = out->uv_count = vertices, out->mesh.triangle_count = out->face_count = faces;
    lk_polygons_split(out);
done:
    free(numbers);
    return status;
}

// Nothing of an upper jaw's cast lies below its teeth.
static float share_below_bite(const lk_mesh *mesh, const lk_pose *bite_from_cast) {
    size_t below = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        below += lk_teeth_height_mm(
                     LK_UPPER,
                     lk_pose_point(bite_from_cast, mesh->positions_mm[mesh->triangles[t].corner[0]])) < -3;
    return (float)below / (float)mesh->triangle_count;
}

// With `alone`, the cast may hold both jaws.
static lk_status read_cast(lk_polygons jaws[2], const char *path, int jaw, bool alone, const lk_job *job,
                           lk_error *err) {
    lk_mesh full = {0};
    lk_decimated light = {0};
    uint8_t *sides = NULL;
    lk_arch_fit fit, both = {0};
    lk_status status;
    LK_TRY(read_mesh(&full, path, job, err));
    LK_TRY(scale_to_millimetres(&full, path, err));
    if (full.triangle_count > MOST_TRIANGLES) LK_TRY(lk_decimate(&light, &full, MOST_TRIANGLES, job, err));
    const lk_mesh *mesh = light.mesh.triangle_count ? &light.mesh : &full;
    LK_TRY(lk_arch_align(&fit, mesh, jaw, job, err));
    if (alone) LK_TRY(lk_arch_align(&both, mesh, LK_BOTH_JAWS, job, err));
    // Two jaws fit the long side of one about as well, so they count only where one fits loosely.
    const bool has_both = alone && (share_below_bite(mesh, &fit.bite_from_cast) > 0.15f ||
                                    (fit.miss_mm > GOOD_FIT_MM && both.miss_mm < 1.2f * fit.miss_mm));
    if (has_both) fit = both;
    if (!(fit.miss_mm < WORST_FIT_MM))
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: does not look like %s teeth: it misses an average arch by %.1f mm", path,
                       jaw == LK_UPPER ? "upper" : "lower", fit.miss_mm));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->positions_mm[v] = lk_pose_point(&fit.bite_from_cast, mesh->positions_mm[v]);
    if (has_both) {
        LK_TRY(LK_ALLOCATE(sides, mesh->vertex_count, err));
        LK_TRY(split_jaws(sides, mesh, err));
        LK_TRY(take_jaw(&jaws[LK_LOWER], mesh, sides, LK_LOWER, err));
    }
    LK_TRY(take_jaw(&jaws[jaw], mesh, sides, jaw, err));
done:
    lk_mesh_free(&full);
    lk_decimated_free(&light);
    free(sides);
    return status;
}

lk_status lk_casts_read(lk_polygons jaws[2], const char *const paths[2], const lk_job *job, lk_error *err) {
    jaws[LK_UPPER] = jaws[LK_LOWER] = (lk_polygons){0};
    lk_status status = LK_OK;
    for (int jaw = 0; jaw < 2 && !status; jaw++)
        if (paths[jaw])
            status = read_cast(jaws, paths[jaw], jaw, jaw == LK_UPPER && !paths[LK_LOWER], job, err);
    return status;
}
