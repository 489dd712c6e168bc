#include "render/trace/paths.h"

#include <stdlib.h>

// Every point lies within this distance of one whose shadow rays are all traced. A shadow that is
// narrower can be missed; the edge of any other is found point by point.
#define SCOUT_REACH_MM 1.0f

// Narrow shadows lie in creases, so a turn of the surface counts as distance too.
#define MM_PER_RADIAN 5.0f

// A light further than this (as a cosine) below the smooth surface's horizon needs no ray.
#define BELOW_HORIZON (-0.15f)

// Picks scouts one by one, each the point furthest from those before it.
static uint64_t choose_scouts(const lk_path_end *ends, int count, const lk_tracer *tracer) {
    const float scale =
        lk_max(tracer->surface.scale, tracer->scene->shadow_px * tracer->pixel_mm / SCOUT_REACH_MM);
    float nearest_mm2[LK_BATCH_POINTS];
    for (int i = 0; i < LK_BATCH_POINTS; i++) nearest_mm2[i] = INFINITY;
    uint64_t scouts = 0;
    for (int scout = 0; scout >= 0;) {
        scouts |= UINT64_C(1) << scout;
        int furthest = -1;
        float furthest_mm2 = lk_square(scale * SCOUT_REACH_MM);
        for (int i = 0; i < count; i++) {
            lk_vec3 apart_mm = lk_sub(ends[i].point.position_mm, ends[scout].point.position_mm);
            lk_vec3 turn_rad = lk_sub(ends[i].point.smooth_normal, ends[scout].point.smooth_normal);
            float mm2 =
                lk_dot(apart_mm, apart_mm) + lk_square(scale * MM_PER_RADIAN) * lk_dot(turn_rad, turn_rad);
            nearest_mm2[i] = lk_min(nearest_mm2[i], mm2);
            if (nearest_mm2[i] > furthest_mm2 && !(scouts >> i & 1))
                furthest_mm2 = nearest_mm2[i], furthest = i;
        }
        scout = furthest;
    }
    return scouts | UINT64_C(1) << (count - 1);
}

// Some of the light sources, by index.
typedef struct {
    int count;
    int index[LK_MAX_LIGHTS + 1];
    lk_vec3 position_mm[LK_MAX_LIGHTS + 1];
} source_list;

// Sets the bit of each of `points` for each listed source that reaches it.
static void trace_shadows(uint64_t *reached, const lk_tracer *tracer, const lk_path_end *ends,
                          uint64_t points, const source_list *sources) {
    for (; points && sources->count; points &= points - 1) {
        int i = __builtin_ctzll(points);
        const lk_surface_point *point = &ends[i].point;
        float visible[LK_MAX_LIGHTS + 1];
        for (int s = 0; s < sources->count; s++) {
            lk_vec3 to_light = lk_unit(lk_sub(sources->position_mm[s], point->clear_mm));
            visible[s] = lk_dot(to_light, point->smooth_normal) > BELOW_HORIZON ? 1 : 0;
        }
        lk_ray_visibility(visible, tracer->surface.rays, point->clear_mm, sources->position_mm,
                          sources->count);
        for (int s = 0; s < sources->count; s++)
            reached[sources->index[s]] |= (uint64_t)(visible[s] > 0) << i;
    }
}

static void list_source(source_list *sources, const lk_tracer *tracer, int index) {
    sources->index[sources->count] = index;
    sources->position_mm[sources->count++] = tracer->sources_mm[index];
}

static void find_reach(uint64_t *reached, const lk_tracer *tracer, const lk_path_end *ends, int count) {
    int source_count = tracer->scene->light_count + (tracer->scene->projector != NULL);
    uint64_t all = UINT64_MAX >> (LK_BATCH_POINTS - count);
    if (!tracer->scene->shadows || !source_count) {
        for (int s = 0; s < source_count; s++) reached[s] = all;
        return;
    }
    uint64_t scouts = choose_scouts(ends, count, tracer);
    source_list sources;
    sources.count = 0;
    const float *used = tracer->scene->used;
    for (int s = 0; s < source_count; s++)
        if (!used || s == tracer->scene->light_count || used[s] != 0) list_source(&sources, tracer, s);
    trace_shadows(reached, tracer, ends, scouts, &sources);

    // The other points need rays only toward the lights about which the scouts disagree.
    sources.count = 0;
    for (int s = 0; s < source_count; s++) {
        if (reached[s] == scouts)
            reached[s] = all;
        else if (reached[s])
            list_source(&sources, tracer, s);
    }
    trace_shadows(reached, tracer, ends, all & ~scouts, &sources);
}

static void set_lane(float planes[3][LK_BATCH_POINTS], int lane, lk_vec3 value) {
    planes[0][lane] = value.x, planes[1][lane] = value.y, planes[2][lane] = value.z;
}

bool lk_point_group_fill(lk_point_group *out, const lk_tracer *tracer, const lk_path_end *ends, int count) {
    if (!count) return true;
    int batch_count = (count + LK_BATCH_POINTS - 1) / LK_BATCH_POINTS;
    size_t words = (size_t)tracer->scene->light_count + 1;
    out->batches = calloc((size_t)batch_count, sizeof *out->batches);
    out->reached = calloc((size_t)batch_count * words, sizeof *out->reached);
    if (!out->batches || !out->reached) return false;
    out->batch_count = batch_count;
    for (int b = 0; b < batch_count; b++, ends += LK_BATCH_POINTS, count -= LK_BATCH_POINTS) {
        lk_point_batch *batch = &out->batches[b];
        batch->count = lk_min_int(count, LK_BATCH_POINTS);
        for (int i = 0; i < batch->count; i++) {
            batch->pixel[i] = ends[i].pixel;
            set_lane(batch->position_mm, i, ends[i].point.position_mm);
            set_lane(batch->normal, i, ends[i].point.normal);
            batch->roughness[i] = lk_max(ends[i].point.roughness, 0.01f); // a mirror's lobe is infinite
            set_lane(batch->irradiance_weight, i, ends[i].irradiance_weight);
            batch->specular_weight[i] = ends[i].specular_weight;
        }
        find_reach(out->reached + (size_t)b * words, tracer, ends, batch->count);
    }
    return true;
}

void lk_point_set_free(lk_point_set *set) {
    for (int g = 0; set->groups && g < set->count; g++) {
        free(set->groups[g].batches);
        free(set->groups[g].reached);
    }
    free(set->groups);
    *set = (lk_point_set){0};
}
