#include "reconstruct/actor/fit/template.h"

#include "core/memory.h"
#include "reconstruct/actor/fit/gaps.h"
#include "reconstruct/actor/fit/marks.h"
#include "reconstruct/actor/fit/parts.h"
#include "reconstruct/actor/fit/regions.h"
#include "reconstruct/actor/fit/surface.h"

enum { LEAST_VERTICES = 500, MOST_VERTICES = 250000, MOST_NEIGHBOURS = 500 };

// Where an ordinary adult has these landmarks, in the stage frame.
static const int usual_marks[] = {
    LK_MARK_RIGHT_EYE_OUTER, LK_MARK_LEFT_EYE_OUTER, LK_MARK_NOSE_BRIDGE, LK_MARK_NOSE_TIP,
    LK_MARK_MOUTH_RIGHT,     LK_MARK_MOUTH_LEFT,     LK_MARK_CHIN};
static const lk_vec3 usual_mm[] = {{-45, 34, 50},  {45, 34, 50},  {0, 37, 71}, {0, 4, 95},
                                   {-25, -35, 66}, {25, -35, 66}, {0, -76, 68}};
enum { USUAL_COUNT = sizeof usual_marks / sizeof *usual_marks };

static lk_status check_mesh(const lk_obj *obj, const char *path, lk_error *err) {
    const lk_mesh *mesh = &obj->mesh;
    if (mesh->vertex_count < LEAST_VERTICES || mesh->vertex_count > MOST_VERTICES ||
        mesh->triangle_count > 4 * (size_t)MOST_VERTICES)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: has %zu vertices and %zu triangles; a template has from %d to %d vertices", path,
                       mesh->vertex_count, mesh->triangle_count, LEAST_VERTICES, MOST_VERTICES);
    if (!obj->uvs) return lk_fail(err, LK_BAD_INPUT, "%s: has no UVs, which the maps are baked into", path);
    const float area = lk_mesh_area_mm2(mesh);
    return area > 1e-12f && area < 1e18f
               ? LK_OK
               : lk_fail(err, LK_BAD_INPUT, "%s: its faces have an area of %g", path, area);
}

static lk_status check_links(const lk_links *links, const char *path, lk_error *err) {
    for (size_t v = 0; v < links->vertex_count; v++)
        if (links->starts[v + 1] - links->starts[v] > MOST_NEIGHBOURS)
            return lk_fail(err, LK_BAD_INPUT, "%s: vertex %zu has more than %d edges", path, v,
                           MOST_NEIGHBOURS);
    return LK_OK;
}

// `source` is the file that the landmarks came from.
static lk_status stand_up(const lk_template *head, const lk_links *links, const char *source, lk_error *err) {
    const lk_mesh *mesh = &head->polygons.mesh;
    for (int i = 0; i < LK_LANDMARK_COUNT; i++)
        if (links->pieces[head->landmarks[i]] != links->pieces[head->landmarks[LK_MARK_NOSE_TIP]])
            return lk_fail(
                err, LK_BAD_INPUT,
                "%s: no edges join landmark %d (vertex %u) to the nose; the skin must be one piece", source,
                i, head->landmarks[i]);
    const lk_vec3 origin = lk_mark_mm(head, LK_MARK_NOSE_TIP);
    lk_vec3 marks[USUAL_COUNT];
    for (int i = 0; i < USUAL_COUNT; i++) marks[i] = lk_sub(lk_mark_mm(head, usual_marks[i]), origin);
    double scale = 1;
    const lk_pose pose = lk_pose_fit(&scale, usual_mm, marks, NULL, USUAL_COUNT);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->positions_mm[v] =
            lk_pose_point(&pose, lk_scale(lk_sub(mesh->positions_mm[v], origin), (float)scale));
        if (!(lk_length(mesh->positions_mm[v]) < 1e4f))
            return lk_fail(err, LK_BAD_INPUT, "%s: by its landmarks, vertex %zu lies over 10 m from the face",
                           source, v);
    }
    for (int i = 0; i < USUAL_COUNT; i++)
        if (lk_length(lk_sub(lk_mark_mm(head, usual_marks[i]), usual_mm[i])) > 16)
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: the landmarks do not form a face; expected Multi-PIE's order from the "
                           "sitter's right, with vertices counted from 0",
                           source);
    return LK_OK;
}

static lk_status check_facing(const lk_template *head, const char *path, lk_error *err) {
    const lk_mesh *mesh = &head->polygons.mesh;
    float forward_mm2 = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        if (lk_length(lk_sub(mesh->positions_mm[mesh->triangles[t].corner[0]],
                             lk_mark_mm(head, LK_MARK_NOSE_TIP))) < 15)
            forward_mm2 += lk_triangle_area(mesh->positions_mm, mesh->triangles[t]).z;
    return forward_mm2 > 0 ? LK_OK
                           : lk_fail(err, LK_BAD_INPUT, "%s: its faces look inward; reverse them", path);
}

static int by_place(const void *a, const void *b) {
    const lk_vec3 p = *(const lk_vec3 *)a, q = *(const lk_vec3 *)b;
    const float order = p.x != q.x ? p.x - q.x : p.y != q.y ? p.y - q.y : p.z - q.z;
    return (order > 0) - (order < 0);
}

// Skin that is cut along its UV seams would come apart. Shut lids and lips may touch.
static lk_status check_seams(const lk_template *head, const lk_links *links, const char *path,
                             lk_error *err) {
    lk_vec3 *rim_mm;
    if (LK_ALLOCATE(rim_mm, links->vertex_count, err)) return LK_NO_MEMORY;
    size_t count = 0, doubled = 0;
    for (size_t v = 0; v < links->vertex_count; v++) {
        const lk_vec3 at = head->polygons.mesh.positions_mm[v];
        bool counts = links->on_rim[v] && head->regions[v] == LK_REGION_SKIN;
        for (lk_gap gap = 0; gap < LK_GAP_COUNT && counts; gap++)
            counts = lk_length(lk_sub(at, lk_gap_centre_mm(head, gap))) > 32;
        if (counts) rim_mm[count++] = at;
    }
    qsort(rim_mm, count, sizeof *rim_mm, by_place);
    for (size_t i = 1; i < count; i++) doubled += !by_place(&rim_mm[i - 1], &rim_mm[i]);
    for (size_t v = 0; v < links->vertex_count; v++)
        if (links->on_rim[v] && head->regions[v] == LK_REGION_ATTACHED)
            doubled += bsearch(&head->polygons.mesh.positions_mm[v], rim_mm, count, sizeof *rim_mm,
                               by_place) != NULL;
    free(rim_mm);
    return doubled < 4 ? LK_OK
                       : lk_fail(err, LK_BAD_INPUT,
                                 "%s: its skin is cut along seams, with %zu vertices doubled; merge them",
                                 path, doubled);
}

lk_status lk_template_read(lk_template *out, const char *path, const char *landmarks_path,
                           const lk_template *guide, const lk_job *job, lk_error *err) {
    lk_obj obj;
    lk_polygons polygons;
    lk_links links = {0};
    lk_status status;
    *out = (lk_template){0};
    LK_TRY(lk_obj_read_polygons(&obj, &polygons, path, err));
    LK_TRY(lk_template_create(out, &polygons, err));
    LK_TRY(check_mesh(&obj, path, err));
    // Only colours are wanted, so a texture that was left behind is no fault.
    if (lk_obj_read_materials(&obj, path, err) == LK_NO_MEMORY) LK_TRY(LK_NO_MEMORY);
    LK_TRY(lk_links_create(&links, &out->polygons.mesh, err));
    LK_TRY(check_links(&links, path, err));
    LK_TRY(landmarks_path ? lk_marks_read(out, landmarks_path, err)
                          : lk_marks_find(out, &links, guide, path, job, err));
    LK_TRY(stand_up(out, &links, landmarks_path ? landmarks_path : path, err));
    LK_TRY(check_facing(out, path, err));
    LK_TRY(lk_regions_find(out, &links, err));
    LK_TRY(check_seams(out, &links, path, err));
    status = lk_parts_find(out, &obj, path, err);
done:
    lk_obj_free(&obj), lk_links_free(&links);
    if (status) lk_template_free(out);
    return status;
}
