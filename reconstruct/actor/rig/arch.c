#include "reconstruct/actor/rig/arch.h"

#include "core/geometry/nearest.h"
#include "core/geometry/placement.h"
#include "core/memory.h"
#include "core/solve/symmetric.h"
#include "reconstruct/actor/rig/anatomy.h"
#include "reconstruct/actor/rig/teeth.h"

enum { POINTS = 384, ROUGH_STRIDE = 8, TURNS = 12, STARTS = 6 * TURNS, FINALISTS = 8 };
#define MOST_MISS_MM 3.0f

// Points on the plain teeth's crowns.
typedef struct {
    lk_vec3 points_mm[POINTS], normals[POINTS];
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
                    : fabsf(outward) > 0.7f || height < 0.1f;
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
    }
done:
    lk_polygons_free(&teeth);
    free(normals), free(shown);
    return status;
}

// The normal equations of a small turn and shift of the crowns.
typedef struct {
    double matrix[6][6], right[6];
} step;

static void pull(step *s, lk_vec3 point_mm, lk_vec3 way, lk_vec3 miss_mm, float weight) {
    const lk_vec3 lever = lk_cross(point_mm, way);
    const double row[6] = {lever.x, lever.y, lever.z, way.x, way.y, way.z};
    for (int i = 0; i < 6; i++) {
        s->right[i] += weight * row[i] * lk_dot(miss_mm, way);
        for (int j = 0; j < 6; j++) s->matrix[i][j] += weight * row[i] * row[j];
    }
}

// Iterated closest points, of every `stride`th. They slide along the cast almost freely.
static void settle(lk_arch_fit *fit, const crowns *c, int stride, int rounds, float reach_mm) {
    for (int round = 0; round < rounds; round++) {
        const lk_pose cast_from_bite = lk_pose_inverse(fit->bite_from_cast);
        step s = {0};
        float squares = 0;
        for (int i = 0; i < POINTS; i += stride) {
            const lk_vec3 p = c->points_mm[i];
            lk_nearest near;
            const bool found = lk_nearest_facing(&near, c->cast, lk_pose_point(&cast_from_bite, p), reach_mm,
                                                 lk_pose_direction(&cast_from_bite, c->normals[i]), 0.5f);
            squares += lk_square(found ? lk_min(near.distance_mm, MOST_MISS_MM) : MOST_MISS_MM);
            if (!found) continue;
            // The front teeth are those that will be seen, and only the tips say how far up the teeth lie.
            const float weight = lk_mix(1, 2, lk_smoothstep(-20, -8, p.z)) *
                                 (1 + 4 * lk_square(c->normals[i].y)) /
                                 (1 + lk_square(2 * near.distance_mm / reach_mm));
            const lk_vec3 miss_mm = lk_sub(lk_pose_point(&fit->bite_from_cast, near.point_mm), p);
            pull(&s, p, lk_unit(miss_mm), miss_mm, weight);
            for (int axis = 0; axis < 3; axis++)
                pull(&s, p, (lk_vec3){axis == 0, axis == 1, axis == 2}, miss_mm, 0.03f * weight);
        }
        fit->miss_mm = sqrtf(squares * (float)stride / POINTS);
        if (!lk_symmetric_solve(s.right, s.matrix[0], 6)) return;
        lk_pose moved = lk_pose_from_turn(s.right);
        for (int i = 0; i < 3; i++) moved.translation_mm[i] = s.right[3 + i];
        fit->bite_from_cast = lk_pose_compose(lk_pose_inverse(moved), fit->bite_from_cast);
    }
}

// The sides of teeth are alike all the way up, so the fit can nod. This stands one jaw on its tips, as on a
// table: the front teeth, and the back teeth on either side.
static void stand_on_tips(lk_arch_fit *fit, const lk_mesh *cast, int jaw) {
    const float expected_mm[3] = {0, 0.6f, 0.6f};
    float least_mm[3] = {INFINITY, INFINITY, INFINITY};
    lk_vec3 tips[3] = {0}, stood[3];
    for (size_t t = 0; t < cast->triangle_count; t++) {
        const lk_vec3 p =
            lk_pose_point(&fit->bite_from_cast, cast->positions_mm[cast->triangles[t].corner[0]]);
        const int foot = p.z > -9 && fabsf(p.x) < 9                  ? 0
                         : p.z > -42 && p.z < -26 && fabsf(p.x) > 20 ? 1 + (p.x > 0)
                                                                     : -1;
        if (foot >= 0 && lk_teeth_height_mm(jaw, p) < least_mm[foot])
            least_mm[foot] = lk_teeth_height_mm(jaw, p), tips[foot] = p;
    }
    for (int foot = 0; foot < 3; foot++) {
        if (isinf(least_mm[foot])) return;
        stood[foot] = tips[foot];
        stood[foot].y += (jaw == LK_UPPER ? 1.0f : -1.0f) * (expected_mm[foot] - least_mm[foot]);
    }
    fit->bite_from_cast = lk_pose_compose(lk_pose_fit(NULL, stood, tips, NULL, 3), fit->bite_from_cast);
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

static lk_vec3 farthest(const lk_mesh *cast, lk_vec3 way, lk_vec3 up, float level_mm, float band_mm) {
    lk_vec3 best = lk_scale(way, -1000);
    for (size_t t = 0; t < cast->triangle_count; t++) {
        const lk_vec3 p = cast->positions_mm[cast->triangles[t].corner[0]];
        if (fabsf(lk_dot(p, up) - level_mm) < band_mm && lk_dot(p, way) > lk_dot(best, way)) best = p;
    }
    return best;
}

// Each start has the crowns at the tips of one jaw's cast or in the middle of two, and the front teeth at its
// front. The back of a cast says little, since it may end anywhere.
static void list_starts(lk_arch_fit starts[STARTS], const lk_mesh *cast, int jaw) {
    const float tipward = jaw == LK_UPPER ? -1 : 1, band_mm = 7;
    const lk_vec3 front_mm = {0, jaw == LK_BOTH_JAWS ? 0 : -tipward * 5, jaw == LK_LOWER ? -3 : 0},
                  whole = lk_arch_middle(cast);
    lk_vec3 axes[3];
    find_axes(axes, cast);
    for (int way = 0; way < 6; way++) {
        const lk_vec3 up = lk_scale(axes[way / 2], way % 2 ? -1 : 1), tips = lk_scale(up, tipward);
        const float tips_mm = lk_dot(farthest(cast, tips, up, 0, INFINITY), tips);
        const lk_vec3 middle = jaw == LK_BOTH_JAWS ? whole : middle_beyond(cast, tips, tips_mm - 2 * band_mm);
        for (int turn = 0; turn < TURNS; turn++) {
            const lk_vec3 ahead =
                lk_rotate(lk_rotation_about(up, 2 * LK_PI * (float)turn / TURNS), axes[(way / 2 + 1) % 3]);
            const lk_vec3 front = lk_add_scaled(
                middle, ahead,
                lk_dot(lk_sub(farthest(cast, ahead, up, lk_dot(middle, up), band_mm), middle), ahead));
            const lk_vec3 to[] = {front_mm, lk_add(front_mm, (lk_vec3){0, 0, 10}),
                                  lk_add(front_mm, (lk_vec3){0, 10, 0})};
            const lk_vec3 from[] = {front, lk_add_scaled(front, ahead, 10), lk_add_scaled(front, up, 10)};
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
    list_starts(fits, cast, jaw);
#pragma omp parallel for num_threads(lk_job_threads(job)) schedule(dynamic)
    for (int i = 0; i < STARTS; i++) settle(&fits[i], &c, ROUGH_STRIDE, 7, 8);
    qsort(fits, STARTS, sizeof *fits, by_miss);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int i = 0; i < FINALISTS; i++)
        for (int round = 0; round < 3; round++) {
            if (jaw != LK_BOTH_JAWS) stand_on_tips(&fits[i], cast, jaw);
            settle(&fits[i], &c, 2, 4, 5);
        }
    qsort(fits, FINALISTS, sizeof *fits, by_miss);
    *out = fits[0];
    settle(out, &c, 1, 12, 4);
    if (jaw == LK_BOTH_JAWS) { // the outer faces alone leave it free to nod
        const float miss_mm = out->miss_mm;
        LK_TRY(sample_crowns(&c, 0, POINTS, LK_UPPER, false, err));
        settle(out, &c, 1, 12, 3);
        out->miss_mm = miss_mm;
    } else
        stand_on_tips(out, cast, jaw);
done:
    lk_nearest_scene_free(scene);
    return status;
}
