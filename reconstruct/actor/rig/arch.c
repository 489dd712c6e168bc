#include "reconstruct/actor/rig/arch.h"

#include "core/geometry/nearest.h"
#include "core/geometry/placement.h"
#include "core/memory.h"
#include "reconstruct/actor/rig/anatomy.h"
#include "reconstruct/actor/rig/teeth.h"

enum { POINTS = 384, ROUGH_STRIDE = 6, TURNS = 8, STARTS = 6 * TURNS, FINALISTS = 4 };
#define MOST_MISS_MM 3.0f

// Points on the plain teeth's crowns.
typedef struct {
    lk_vec3 points_mm[POINTS], normals[POINTS], middle_mm;
    const lk_nearest_scene *cast;
} crowns;

static lk_vec3 triangle_middle(float *area, const lk_mesh *mesh, size_t t) {
    const uint32_t *corner = mesh->triangles[t].corner;
    const lk_vec3 a = mesh->positions_mm[corner[0]], b = mesh->positions_mm[corner[1]],
                  c = mesh->positions_mm[corner[2]];
    *area = lk_length(lk_cross(lk_sub(b, a), lk_sub(c, a))) / 2;
    return lk_within(a, b, c, 1 / 3.0f, 1 / 3.0f);
}

// Of the triangles that lie at least `least_mm` along `way`.
static lk_vec3 middle_beyond(const lk_mesh *mesh, lk_vec3 way, float least_mm) {
    double sum[3] = {0}, total = DBL_MIN;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        float area;
        const lk_vec3 p = triangle_middle(&area, mesh, t);
        if (lk_dot(p, way) >= least_mm)
            sum[0] += area * p.x, sum[1] += area * p.y, sum[2] += area * p.z, total += area;
    }
    return (lk_vec3){(float)(sum[0] / total), (float)(sum[1] / total), (float)(sum[2] / total)};
}

lk_vec3 lk_arch_middle(const lk_mesh *mesh) { return middle_beyond(mesh, (lk_vec3){0}, 0); }

// With the jaws together only the outer faces show, and no cast shows the faces between two teeth.
static bool shows(int jaw, bool together, lk_vec3 p, lk_vec3 normal) {
    const float height = lk_teeth_height_mm(jaw, p) / lk_teeth_crown_mm(jaw, p);
    const float outward = lk_dot(normal, lk_unit((lk_vec3){p.x, 0, lk_max(p.z + 30, 0) / 1.4f}));
    if (height > 0.7f) return false;
    return together ? outward > 0.7f && (jaw == LK_UPPER || height > 0.2f)
                    : fabsf(outward) > 0.7f || fabsf(normal.y) > 0.7f;
}

// Fills `count` points from `first` on.
static lk_status sample_crowns(crowns *c, int first, int count, int jaw, bool together, lk_error *err) {
    lk_polygons teeth = {0};
    lk_vec3 *normals = NULL;
    uint32_t *shown = NULL, total = 0;
    lk_status status;
    LK_TRY(lk_teeth_append(&teeth, jaw, err));
    LK_TRY(LK_ALLOCATE(normals, teeth.mesh.vertex_count, err));
    LK_TRY(LK_ALLOCATE(shown, teeth.face_count, err));
    lk_mesh_normals(normals, &teeth.mesh);
    for (size_t f = 0; f < teeth.face_count; f++) {
        const uint32_t v = teeth.corners[teeth.face_starts[f] + 1].vertex;
        if (teeth.face_parts[f] == LK_DENTAL_TEETH &&
            shows(jaw, together, teeth.mesh.positions_mm[v], normals[v]))
            shown[total++] = v;
    }
    for (int i = 0; i < count; i++) {
        const uint32_t v = shown[(uint32_t)i * total / (uint32_t)count];
        c->points_mm[first + i] = teeth.mesh.positions_mm[v], c->normals[first + i] = normals[v];
        c->middle_mm = lk_add_scaled(c->middle_mm, teeth.mesh.positions_mm[v], 1.0f / POINTS);
    }
done:
    lk_polygons_free(&teeth);
    free(normals), free(shown);
    return status;
}

// Iterated closest points, of every `stride`th.
static void settle(lk_arch_fit *fit, const crowns *c, int stride, int rounds, float reach_mm) {
    lk_pose cast_from_bite = lk_pose_inverse(fit->bite_from_cast);
    for (int round = 0; round < rounds; round++) {
        lk_vec3 from[POINTS], to[POINTS];
        float weights[POINTS], squares = 0, tried = 0;
        size_t count = 0;
        for (int i = 0; i < POINTS; i += stride, tried++) {
            lk_nearest near;
            const bool found =
                lk_nearest_facing(&near, c->cast, lk_pose_point(&cast_from_bite, c->points_mm[i]), reach_mm,
                                  lk_pose_direction(&cast_from_bite, c->normals[i]), 0.5f);
            squares += lk_square(found ? lk_min(near.distance_mm, MOST_MISS_MM) : MOST_MISS_MM);
            // The front teeth are those that will be seen.
            if (found)
                from[count] = c->points_mm[i], to[count] = near.point_mm,
                weights[count++] = lk_mix(1, 2, lk_smoothstep(-20, -8, c->points_mm[i].z)) /
                                   (1 + lk_square(3 * near.distance_mm / reach_mm));
        }
        fit->miss_mm = sqrtf(squares / tried);
        if (count < 6) break;
        cast_from_bite = lk_pose_fit(NULL, to, from, weights, count);
    }
    fit->bite_from_cast = lk_pose_inverse(cast_from_bite);
}

// The directions in which the cast spreads most, least and in between, by power iteration.
static void find_axes(lk_vec3 axes[3], const lk_mesh *cast) {
    const lk_vec3 middle = lk_arch_middle(cast);
    lk_vec3 rows[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t t = 0; t < cast->triangle_count; t++) {
        float area;
        const lk_vec3 p = lk_sub(triangle_middle(&area, cast, t), middle);
        for (int i = 0; i < 3; i++) rows[i] = lk_add_scaled(rows[i], p, 1e-4f * area * (&p.x)[i]);
    }
    axes[0] = axes[1] = (lk_vec3){0.3f, 0.5f, 0.8f};
    for (int i = 0; i < 64; i++) {
        axes[0] =
            lk_unit((lk_vec3){lk_dot(rows[0], axes[0]), lk_dot(rows[1], axes[0]), lk_dot(rows[2], axes[0])});
        axes[1] = lk_unit(lk_solve3(rows, axes[1]));
    }
    axes[2] = lk_unit(lk_cross(axes[0], axes[1]));
}

// The crowns stand out farthest on one jaw's cast, and lie in the middle of two.
static lk_vec3 crowns_middle(const lk_mesh *cast, int jaw, lk_vec3 up) {
    if (jaw == LK_BOTH_JAWS) return lk_arch_middle(cast);
    const lk_vec3 tipward = lk_scale(up, jaw == LK_UPPER ? -1 : 1);
    float farthest_mm = -INFINITY, area;
    for (size_t t = 0; t < cast->triangle_count; t++)
        farthest_mm = lk_max(farthest_mm, lk_dot(triangle_middle(&area, cast, t), tipward));
    return middle_beyond(cast, tipward, farthest_mm - 10);
}

static void list_starts(lk_arch_fit starts[STARTS], const lk_mesh *cast, int jaw, const crowns *c) {
    lk_vec3 axes[3];
    find_axes(axes, cast);
    for (int way = 0; way < 6; way++) {
        const lk_vec3 up = lk_scale(axes[way / 2], way % 2 ? -1 : 1), middle = crowns_middle(cast, jaw, up);
        for (int turn = 0; turn < TURNS; turn++) {
            const lk_vec3 left =
                lk_rotate(lk_rotation_about(up, 2 * LK_PI * (float)turn / TURNS), axes[(way / 2 + 1) % 3]);
            const lk_vec3 to[] = {c->middle_mm, lk_add(c->middle_mm, (lk_vec3){10, 0, 0}),
                                  lk_add(c->middle_mm, (lk_vec3){0, 10, 0})};
            const lk_vec3 from[] = {middle, lk_add_scaled(middle, left, 10), lk_add_scaled(middle, up, 10)};
            starts[way * TURNS + turn].bite_from_cast = lk_pose_fit(NULL, to, from, NULL, 3);
        }
    }
}

static int by_miss(const void *a, const void *b) {
    const float one = ((const lk_arch_fit *)a)->miss_mm, other = ((const lk_arch_fit *)b)->miss_mm;
    return (one > other) - (one < other);
}

lk_status lk_arch_align(lk_arch_fit *out, const lk_mesh *cast, int jaw, const lk_job *job, lk_error *err) {
    crowns c = {0};
    lk_nearest_scene *scene = NULL;
    lk_arch_fit fits[STARTS] = {0};
    lk_status status;
    if (jaw == LK_BOTH_JAWS) {
        LK_TRY(sample_crowns(&c, 0, POINTS / 2, LK_UPPER, true, err));
        LK_TRY(sample_crowns(&c, POINTS / 2, POINTS / 2, LK_LOWER, true, err));
    } else
        LK_TRY(sample_crowns(&c, 0, POINTS, jaw, false, err));
    LK_TRY(lk_nearest_scene_create(&scene, cast, job, err));
    c.cast = scene;
    list_starts(fits, cast, jaw, &c);
#pragma omp parallel for num_threads(lk_job_threads(job)) schedule(dynamic)
    for (int i = 0; i < STARTS; i++) settle(&fits[i], &c, ROUGH_STRIDE, 6, 8);
    qsort(fits, STARTS, sizeof *fits, by_miss);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int i = 0; i < FINALISTS; i++) settle(&fits[i], &c, 2, 16, 5);
    qsort(fits, FINALISTS, sizeof *fits, by_miss);
    *out = fits[0];
    settle(out, &c, 1, 20, 4);
done:
    lk_nearest_scene_free(scene);
    return status;
}
