#include "reconstruct/actor/rig/paths.h"

#include "core/memory.h"

// A binary heap of vertices, nearest first. `places` counts from 1, and is 0 for a vertex that is not in it.
typedef struct {
    float *distances_mm;
    uint32_t *vertices, *places, count;
} front;

static void put(const front *f, uint32_t place, uint32_t vertex) {
    f->vertices[place] = vertex, f->places[vertex] = place;
}

static void lower(front *f, uint32_t vertex, float distance_mm) {
    uint32_t place = f->places[vertex] ? f->places[vertex] : ++f->count;
    for (; place > 1 && f->distances_mm[f->vertices[place / 2]] > distance_mm; place /= 2)
        put(f, place, f->vertices[place / 2]);
    f->distances_mm[vertex] = distance_mm;
    put(f, place, vertex);
}

static uint32_t take_nearest(front *f) {
    const uint32_t nearest = f->vertices[1], last = f->vertices[f->count--];
    uint32_t place = 1;
    for (uint32_t child = 2; child <= f->count; place = child, child *= 2) {
        child +=
            child < f->count && f->distances_mm[f->vertices[child + 1]] < f->distances_mm[f->vertices[child]];
        if (f->distances_mm[f->vertices[child]] >= f->distances_mm[last]) break;
        put(f, place, f->vertices[child]);
    }
    put(f, place, last);
    f->places[nearest] = 0;
    return nearest;
}

static void reach(front *f, const lk_vec3 *positions_mm, uint32_t from, uint32_t to) {
    if (f->distances_mm[to] <= f->distances_mm[from]) return;
    const float distance_mm = f->distances_mm[from] + lk_length(lk_sub(positions_mm[to], positions_mm[from]));
    if (distance_mm < f->distances_mm[to]) lower(f, to, distance_mm);
}

lk_status lk_paths_spread(float *distances_mm, const lk_links *links, const lk_vec3 *positions_mm,
                          float reach_mm, lk_error *err) {
    front f = {.distances_mm = distances_mm};
    lk_status status;
    LK_TRY(LK_ALLOCATE(f.vertices, links->vertex_count + 1, err));
    LK_TRY(LK_ALLOCATE(f.places, links->vertex_count, err));
    for (uint32_t v = 0; v < links->vertex_count; v++)
        if (distances_mm[v] == 0) lower(&f, v, 0);
    while (f.count) {
        const uint32_t v = take_nearest(&f);
        if (distances_mm[v] > reach_mm) break;
        // Straight hops over two edges keep the distance from depending on how the quads were split.
        for (uint32_t i = links->starts[v]; i < links->starts[v + 1]; i++) {
            const uint32_t near = links->neighbours[i];
            reach(&f, positions_mm, v, near);
            for (uint32_t j = links->starts[near]; j < links->starts[near + 1]; j++)
                reach(&f, positions_mm, v, links->neighbours[j]);
        }
    }
done:
    free(f.vertices), free(f.places);
    return status;
}

uint32_t lk_paths_step(const float *distances_mm, const lk_links *links, const lk_vec3 *positions_mm,
                       uint32_t vertex) {
    uint32_t best = vertex;
    float least_mm = INFINITY;
    for (uint32_t i = links->starts[vertex]; i < links->starts[vertex + 1]; i++) {
        const uint32_t near = links->neighbours[i];
        const float through_mm =
            distances_mm[near] + lk_length(lk_sub(positions_mm[near], positions_mm[vertex]));
        if (distances_mm[near] < distances_mm[vertex] && through_mm < least_mm)
            best = near, least_mm = through_mm;
    }
    return best;
}
