#include "reconstruct/actor/rig/linings.h"

#include "core/memory.h"
#include "reconstruct/actor/rig/masks.h"
#include "reconstruct/actor/rig/prop.h"

#define SOCKET_DEPTH_MM 1.5f // within the eyeball, which a gaze shape shrinks a little on its way

// A hole's vertices in order, against the way that the template's own edges run, and room for a lining.
typedef struct {
    int count;
    uint32_t *vertices;
    lk_vec3 *points_mm;
    lk_rider *riders;
} rim;

static void rim_free(rim *r) { free(r->vertices), free(r->points_mm), free(r->riders); }

// The nearest vertex of a hole that lies behind the opening, or -1.
static long find_start(const lk_anatomy *a, int opening) {
    float *const *from_mm = opening == LK_MOUTH ? a->from_lip_mm : a->from_lid_mm;
    float least_mm = INFINITY;
    long start = -1;
    for (size_t v = 0; v < a->links.vertex_count; v++) {
        const float away_mm = lk_min(from_mm[LK_UPPER][v], from_mm[LK_LOWER][v]);
        if (!a->links.on_rim[v] || away_mm >= least_mm) continue;
        const bool lining =
            a->actor->head.regions[v] == (opening == LK_MOUTH ? LK_REGION_MOUTH : LK_REGION_SOCKET);
        const bool this_side = opening == LK_MOUTH || (lk_anatomy_point(a, NULL, v).x < 0) == opening;
        if (this_side && (lining || away_mm < 10 * a->size)) least_mm = away_mm, start = (long)v;
    }
    return start;
}

static lk_status find_rim(rim *out, const lk_anatomy *a, int opening, int rings, lk_error *err) {
    const lk_links *links = &a->links;
    const lk_mesh own = lk_actor_template_mesh(a->actor, NULL);
    const long start = find_start(a, opening);
    bool *used = NULL; // each edge, in each direction
    lk_status status = LK_OK;
    if (start < 0) return LK_OK;
    LK_TRY(LK_ALLOCATE(used, links->starts[own.vertex_count], err));
    LK_TRY(LK_ALLOCATE(out->vertices, own.vertex_count, err));
    for (size_t t = 0; t < own.triangle_count; t++)
        for (int k = 0; k < 3; k++) {
            const uint32_t from = own.triangles[t].corner[k], to = own.triangles[t].corner[(k + 1) % 3];
            if (links->on_rim[from] && from != to) used[lk_links_find(links, from, to)] = true;
        }
    uint32_t at = (uint32_t)start;
    do {
        uint32_t edge = links->starts[at];
        while (edge < links->starts[at + 1] && used[edge]) edge++;
        if (edge == links->starts[at + 1] || (size_t)out->count == own.vertex_count) { // it is not a loop
            out->count = 0;
            goto done;
        }
        out->vertices[out->count++] = at, used[edge] = true, at = links->neighbours[edge];
    } while (at != start);
    LK_TRY(LK_ALLOCATE(out->points_mm, rings * out->count + 1, err));
    LK_TRY(LK_ALLOCATE(out->riders, rings * out->count + 1, err));
done:
    free(used);
    return status;
}

static lk_status attach(lk_anatomy *a, const lk_mandible *jaw, const rim *r, int rings, lk_region region,
                        const lk_head_part *part, lk_error *err) {
    lk_polygons polygons = {0};
    const lk_tube tube = {r->count, rings, r->points_mm, NULL, {false, region == LK_REGION_MOUTH}};
    lk_status status = lk_tube_append(&polygons, &tube, 0, err);
    if (!status)
        status = lk_prop_attach(a, jaw, &(lk_prop){&polygons, part, 1, region, .riders = r->riders}, err);
    lk_polygons_free(&polygons);
    return status;
}

static lk_vec3 sunk(const lk_eyeball *ball, lk_vec3 p) {
    const lk_vec3 out = lk_sub(p, ball->centre_mm);
    return lk_add_scaled(ball->centre_mm, lk_unit(out),
                         lk_min(ball->radius_mm - SOCKET_DEPTH_MM, lk_length(out) - 0.5f));
}

lk_status lk_lining_add_socket(lk_anatomy *anatomy, const lk_mandible *jaw, int eye, const lk_eyeball *ball,
                               lk_error *err) {
    static const lk_head_part parts[2] = {
        {"socket_left", .color = {0.5f, 0.17f, 0.15f}, .roughness = 0.15f},
        {"socket_right", .color = {0.5f, 0.17f, 0.15f}, .roughness = 0.15f}};
    rim r = {0};
    lk_status status;
    LK_TRY(find_rim(&r, anatomy, eye, 2, err));
    if (r.count < 3) goto done;
    for (int c = 0; c < r.count; c++) {
        r.points_mm[c] = lk_anatomy_point(anatomy, NULL, r.vertices[c]);
        r.points_mm[r.count + c] = sunk(ball, r.points_mm[c]);
        r.riders[c] = r.riders[r.count + c] = (lk_rider){r.vertices[c], 1, 0};
    }
    LK_TRY(attach(anatomy, jaw, &r, 2, LK_REGION_SOCKET, &parts[eye], err));
    for (int e = 0; e < anatomy->actor->expression_count; e++) {
        lk_vec3 *offsets_mm = anatomy->actor->shapes[e].offsets_mm,
                *inner = offsets_mm + lk_anatomy_count(anatomy) - r.count;
        for (int c = 0; c < r.count; c++)
            inner[c] = lk_anatomy_offset(anatomy, r.points_mm[r.count + c],
                                         sunk(ball, lk_anatomy_point(anatomy, offsets_mm, r.vertices[c])));
    }
done:
    rim_free(&r);
    return status;
}

// The bag's rings behind the two that lie on the lips. It meets the gums and passes outside the back teeth.
static const struct {
    float half_width_mm, half_height_mm;
    float back_mm, sweep_mm; // behind the front teeth: at the top and bottom, and how much more at the sides
    float grip;
} bag_rings[] = {{30, 15, 1.5f, 20, 0.3f},
                 {33, 19, 14, 20, 0},
                 {33, 20, 34, 12, 0},
                 {28, 18, 56, 2, 0},
                 {15, 11, 70, 0, 0}};

enum { BAG_RINGS = 2 + sizeof bag_rings / sizeof *bag_rings };

// Fills a column of the bag. Its `turn_rad` runs from the left corner over the top.
static void shape_column(const rim *r, const lk_anatomy *a, lk_vec3 bite_mm, int c, float turn_rad) {
    const float across = cosf(turn_rad), up = sinf(turn_rad);
    const lk_vec3 lip = lk_anatomy_point(a, NULL, r->vertices[c]);
    const float jaw = lk_smoothstep(0.5f, -0.5f, up);
    r->points_mm[c] = lip,
    r->points_mm[r->count + c] = lk_add_scaled(lip, (lk_vec3){1.5f * across, 4 * up, -1}, a->size);
    r->riders[c] = (lk_rider){r->vertices[c], 1, jaw},
    r->riders[r->count + c] = (lk_rider){r->vertices[c], 0.9f, jaw};
    for (int ring = 2; ring < BAG_RINGS; ring++) {
        const float back_mm = bag_rings[ring - 2].back_mm + bag_rings[ring - 2].sweep_mm * across * across;
        const lk_vec3 out = {bag_rings[ring - 2].half_width_mm * across,
                             bag_rings[ring - 2].half_height_mm * copysignf(sqrtf(fabsf(up)), up), -back_mm};
        lk_vec3 *p = &r->points_mm[ring * r->count + c];
        *p = lk_add_scaled(bite_mm, out, a->size);
        p->z = lk_min(p->z, p[-r->count].z - 0.5f); // the template's own lining may reach farther back
        r->riders[ring * r->count + c] = (lk_rider){r->vertices[c], bag_rings[ring - 2].grip, jaw};
    }
}

lk_status lk_lining_add_mouth(lk_anatomy *anatomy, const lk_mandible *jaw, lk_vec3 bite_mm, lk_error *err) {
    static const lk_head_part part = {"mouth", .color = {0.24f, 0.055f, 0.05f}, .roughness = 0.25f};
    rim r = {0};
    lk_status status;
    LK_TRY(find_rim(&r, anatomy, LK_MOUTH, BAG_RINGS, err));
    if (r.count < 3) goto done;
    int corners[2] = {0, 0}; // left and right
    float x_mm[2] = {-INFINITY, INFINITY}, back_mm = 0;
    for (int c = 0; c < r.count; c++) {
        const float x = lk_anatomy_point(anatomy, NULL, r.vertices[c]).x;
        if (x > x_mm[0]) x_mm[0] = x, corners[0] = c;
        if (x < x_mm[1]) x_mm[1] = x, corners[1] = c;
    }
    const int first_half = (corners[1] - corners[0] + r.count) % r.count;
    const bool first_is_upper =
        lk_zone_at(anatomy, LK_ZONE_UPPER, r.vertices[(corners[0] + first_half / 2) % r.count]) > 0.5f;
    for (int c = 0; c < r.count; c++) {
        const float across =
            2 * (lk_anatomy_point(anatomy, NULL, r.vertices[c]).x - x_mm[1]) / lk_max(x_mm[0] - x_mm[1], 1) -
            1;
        const bool upper = ((c - corners[0] + r.count) % r.count < first_half) == first_is_upper;
        shape_column(&r, anatomy, bite_mm, c, (upper ? 1.0f : -1.0f) * acosf(lk_clamp(across, -1, 1)));
        back_mm = lk_min(back_mm, r.points_mm[(BAG_RINGS - 1) * r.count + c].z);
    }
    const int end = BAG_RINGS * r.count;
    r.points_mm[end] = (lk_vec3){bite_mm.x, bite_mm.y, back_mm - 4},
    r.riders[end] = (lk_rider){r.vertices[0], 0, 0.5f};
    LK_TRY(attach(anatomy, jaw, &r, BAG_RINGS, LK_REGION_MOUTH, &part, err));
done:
    rim_free(&r);
    return status;
}
