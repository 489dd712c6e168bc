#include "reconstruct/actor/fit/marks.h"

#include "core/memory.h"
#include "core/whole_file.h"
#include "reconstruct/actor/fit/fitting.h"

#include <string.h>

enum { MOST_BYTES = 1 << 16 };

static lk_status parse(lk_template *head, const char *text, const char *path, lk_error *err) {
    const char *const blanks = " \t\r\n,[]";
    int count = 0;

    while (*(text += strspn(text, blanks))) {
        if (*text == '#') {
            text += strcspn(text, "\r\n");
            continue;
        }
        const int length = (int)strcspn(text, " \t\r\n,[]#");
        const unsigned long vertex = strtoul(text, NULL, 10);
        if ((int)strspn(text, "0123456789") != length || vertex >= head->polygons.mesh.vertex_count)
            return lk_fail(err, LK_BAD_INPUT, "%s: landmark %d is \"%.*s\", expected a vertex from 0 to %zu",
                           path, count, lk_min_int(length, 20), text, head->polygons.mesh.vertex_count - 1);
        if (count < LK_LANDMARK_COUNT) head->landmarks[count] = (uint32_t)vertex;
        count++, text += length;
    }
    return count == LK_LANDMARK_COUNT ? LK_OK
                                      : lk_fail(err, LK_BAD_INPUT, "%s: lists %d vertices, expected %d", path,
                                                count, LK_LANDMARK_COUNT);
}

lk_status lk_marks_read(lk_template *head, const char *path, lk_error *err) {
    char *text;
    lk_status status = lk_file_read_text(&text, path, MOST_BYTES, err);
    if (!status) status = parse(head, text, path, err);
    free(text);
    return status;
}

// The piece with the most area, about the origin and scaled to an area of 1.
static lk_status take_skin(lk_mesh *out, const lk_mesh *mesh, const lk_links *links, lk_error *err) {
    double *areas;
    uint8_t *others = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(areas, links->piece_count, err));
    LK_TRY(LK_ALLOCATE(others, mesh->vertex_count, err));
    uint32_t largest = 0;
    lk_vec3 origin = {0};
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t corner = mesh->triangles[t].corner[0], piece = links->pieces[corner];
        areas[piece] += lk_length(lk_triangle_area(mesh->positions_mm, mesh->triangles[t]));
        if (areas[piece] >= areas[largest]) largest = piece, origin = mesh->positions_mm[corner];
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) others[v] = links->pieces[v] != largest;
    LK_TRY(lk_mesh_of_region(out, mesh, others, 0, err));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        out->positions_mm[v] =
            others[v] ? (lk_vec3){0}
                      : lk_scale(lk_sub(out->positions_mm[v], origin), (float)(1 / sqrt(areas[largest])));
done:
    free(areas), free(others);
    return status;
}

static void enlarge(const lk_mesh *mesh, double factor) {
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->positions_mm[v] = lk_scale(mesh->positions_mm[v], (float)factor);
}

// Tries it as a bust, a head, a mask and a torso, and leaves it at the size at which the guide's face suits
// it best.
static lk_status find_size(const lk_mesh *skin, const lk_template *guide, const lk_job *job, lk_error *err) {
    static const double sides_mm[] = {470, 330, 230, 670}; // of a square with the skin's area
    double side_mm = 1, best_mm = sides_mm[0], least = INFINITY;
    lk_status status = LK_OK;
    for (size_t i = 0; i < sizeof sides_mm / sizeof *sides_mm && least > 0.65 * LK_MOST_MISFIT && !status;
         i++) {
        lk_fit_surface surface;
        lk_whereabouts where;
        enlarge(skin, sides_mm[i] / side_mm), side_mm = sides_mm[i];
        status = lk_fit_surface_create(&surface, skin, 2.5f, job, err);
        if (!status) status = lk_face_locate(&where, guide, &surface, NULL, job, err);
        if (!status && where.misfit < least) least = where.misfit, best_mm = side_mm / where.scale;
        lk_fit_surface_free(&surface);
    }
    enlarge(skin, best_mm / side_mm);
    return status;
}

// The vertex nearest to a point, among those that show from the front. With `side` 1 or -1 it must face that
// way up or down, which tells a lower lip from the upper one that it touches.
static uint32_t nearest_vertex(const lk_fitting *f, lk_vec3 point_mm, float side) {
    const lk_fit_surface *target = &f->fine;
    uint32_t best = 0;
    float least = INFINITY;
    for (uint32_t v = 0; v < target->mesh.vertex_count; v++) {
        if (target->links.starts[v] == target->links.starts[v + 1]) continue;
        const lk_vec3 at = target->mesh.positions_mm[v], gap = lk_sub(at, point_mm);
        float cost = hypotf(gap.x, gap.y) + 0.3f * fabsf(gap.z);
        if (cost > least) continue;
        const lk_vec2 pixel = lk_portrait_pixel(&f->portrait, at);
        cost += lk_clamp(lk_portrait_at(&f->portrait, LK_PORTRAIT_Z, pixel.x, pixel.y) - at.z - 0.5f, 0, 2);
        if (side * target->normals[v].y < 0) cost += 2;
        if (cost < least) least = cost, best = v;
    }
    return best;
}

static void transfer(lk_template *head, const lk_fitting *f) {
    lk_vec3 points_mm[LK_LANDMARK_COUNT];
    float sides[LK_LANDMARK_COUNT] = {0};
    for (int i = 0; i < LK_LANDMARK_COUNT; i++) {
        points_mm[i] = lk_mark_mm(&f->head, i);
        for (int t = 0; t < f->tie_count; t++)
            if (f->ties[t].pin.vertex == f->head.landmarks[i]) points_mm[i] = f->ties[t].pin.target_mm;
    }
    for (int gap = 0; gap < LK_GAP_COUNT; gap++)
        for (int i = 1, half = lk_gap_mark_count[gap] / 2; i < half; i++)
            sides[lk_gap_first_mark[gap] + i] = -1, sides[lk_gap_first_mark[gap] + half + i] = 1;
    for (int i = 0; i < LK_LANDMARK_COUNT; i++)
        head->landmarks[i] = nearest_vertex(f, points_mm[i], sides[i]);
}

lk_status lk_marks_find(lk_template *head, const lk_links *links, const lk_template *guide, const char *path,
                        const lk_job *job, lk_error *err) {
    lk_mesh skin = {0};
    lk_fitting *f = NULL;
    lk_status status;
    LK_TRY(take_skin(&skin, &head->polygons.mesh, links, err));
    LK_TRY(find_size(&skin, guide, job, err));
    LK_TRY(lk_fitting_begin(&f, guide, &(lk_fit_target){.mesh = &skin}, job, err));
    if (!f)
        LK_TRY(lk_fail(err, LK_BAD_INPUT,
                       "%s: no face was found on its largest piece; check that its faces look outward, or "
                       "list its %d landmarks",
                       path, LK_LANDMARK_COUNT));
    transfer(head, f);
done:
    lk_fitting_free(f), lk_mesh_free(&skin);
    return status;
}
