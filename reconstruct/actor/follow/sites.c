#include "reconstruct/actor/follow/sites.h"

#include "core/memory.h"

#include <string.h>

static const float greatest_lift_mm = 1.5f;
static const uint32_t none = LK_NO_SITE;

// In steps. Sites nearer than the first would share nearly all their samples.
static const float least_spacing = 2.5f, least_edge = 7;

// What is known of each vertex while the sites are chosen.
typedef struct {
    lk_mesh mesh;
    const lk_links *links;
    const lk_openings *openings;
    lk_vec3 *normals;
    uint32_t *owners, *stack; // the first is borrowed
} survey;

// Lays the site on the skin, and gives the view that shows it best, or NULL.
static const lk_skin_view *seat(lk_skin_site *site, const survey *s, const lk_skin_sight *sight) {
    const uint32_t a = site->vertices[0], b = site->vertices[1];
    const lk_vec3 normal = lk_unit(lk_add(s->normals[a], s->normals[b]));
    lk_skin_frame *frame = &site->frame;
    frame->centre_mm = lk_lerp(s->mesh.positions_mm[a], s->mesh.positions_mm[b], 0.5f);
    lk_tangents(&frame->u, &frame->v, normal);
    const lk_skin_view *view = lk_skin_sight_best(sight, frame, greatest_lift_mm);
    if (!view || !lk_skin_sight_meet(&site->lift_mm, view, frame->centre_mm, normal, greatest_lift_mm))
        return NULL;
    frame->centre_mm = lk_add_scaled(frame->centre_mm, normal, site->lift_mm);
    site->clarity = lk_skin_clarity(frame, view);
    return view;
}

static void cut(lk_skin_site *site, const survey *s, const lk_skin_sight *sight, const lk_skin_view *view,
                lk_skin_level level) {
    const lk_skin_frame *frame = &site->frame;
    const lk_vec3 normal = lk_skin_normal(frame);
    const float step_mm = sight->step_mm * (float)lk_skin_sight_bins[level];
    lk_decal *decal = &site->decals[level];
    bool present[LK_DECAL_AREA];
    float rises_mm[LK_DECAL_AREA];
    for (int i = 0; i < LK_DECAL_AREA; i++) {
        const float u = lk_decal_u(i) * step_mm, v = lk_decal_v(i) * step_mm;
        const lk_vec3 point_mm = lk_add_scaled(lk_add_scaled(frame->centre_mm, frame->u, u), frame->v, v);
        rises_mm[i] = i >= LK_DECAL_SIDE ? rises_mm[i - LK_DECAL_SIDE] : 0;
        present[i] =
            lk_skin_sight_meet(&rises_mm[i], view, point_mm, normal, step_mm + 0.7f * sqrtf(u * u + v * v));
        if (!present[i]) rises_mm[i] = 0;
        present[i] &= !lk_openings_part(s->openings, s->mesh.positions_mm, site->vertices[0],
                                        lk_add_scaled(point_mm, normal, rises_mm[i]));
        decal->rises[i] = (int8_t)(rises_mm[i] / step_mm * LK_DECAL_RISE_STEP + copysignf(0.5f, rises_mm[i]));
    }
    const lk_decal_warp warp = lk_skin_sight_warp(sight, view, frame, level);
    lk_decal_cut(decal, present, &view->textures[level], &warp);
}

static bool is_skin(const lk_actor *actor, uint32_t vertex) {
    return actor->head.regions[vertex] == LK_REGION_SKIN && actor->seen[vertex] > 0.25f;
}

static void claim_surroundings(const survey *s, const lk_actor *actor, uint32_t vertex, uint32_t site,
                               float reach_mm) {
    size_t height = 0;
    s->owners[s->stack[height++] = vertex] = site;
    while (height) {
        const uint32_t v = s->stack[--height];
        for (uint32_t at = s->links->starts[v]; at < s->links->starts[v + 1]; at++) {
            const uint32_t other = s->links->neighbours[at];
            if (s->owners[other] == none && is_skin(actor, other) &&
                lk_length(lk_sub(s->mesh.positions_mm[other], s->mesh.positions_mm[vertex])) < reach_mm)
                s->owners[s->stack[height++] = other] = site;
        }
    }
}

// Counts the sites, and lists them if there is room.
static void choose(lk_skin_sites *out, const survey *s, const lk_actor *actor, const lk_skin_sight *sight) {
    out->count = out->edge_count = 0;
    memset(s->owners, 0xff, s->mesh.vertex_count * sizeof *s->owners);
    for (uint32_t v = 0; v < s->mesh.vertex_count; v++) {
        lk_skin_site site;
        site.vertices[0] = site.vertices[1] = v, site.lift_mm = 0;
        if (s->owners[v] != none || !is_skin(actor, v) || !seat(&site, s, sight)) continue;
        if (out->sites) out->sites[out->count].vertices[0] = out->sites[out->count].vertices[1] = v;
        claim_surroundings(s, actor, v, (uint32_t)out->count++, least_spacing * sight->step_mm);
    }
    for (uint32_t v = 0; v < s->mesh.vertex_count; v++)
        for (uint32_t at = s->links->starts[v]; s->owners[v] != none && at < s->links->starts[v + 1]; at++) {
            const uint32_t other = s->links->neighbours[at];
            const float length_mm = lk_length(lk_sub(s->mesh.positions_mm[other], s->mesh.positions_mm[v]));
            if (other < v || s->owners[other] == none || length_mm < least_edge * sight->step_mm) continue;
            lk_skin_site *site = out->sites ? &out->sites[out->count + out->edge_count] : NULL;
            if (site) site->vertices[0] = v, site->vertices[1] = other;
            out->edge_count++;
        }
}

// Joins the sites as a mesh of their own, in which a corner that has no site is the same as the next.
static lk_status join(lk_skin_sites *out, const survey *s, lk_error *err) {
    lk_mesh net;
    lk_status status = lk_mesh_create(&net, out->count, s->mesh.triangle_count, err);
    if (status) return status;
    net.triangle_count = 0;
    for (size_t t = 0; t < s->mesh.triangle_count; t++) {
        const uint32_t *corner = s->mesh.triangles[t].corner;
        const lk_vec3 *p = s->mesh.positions_mm;
        const float area_mm2 =
            lk_length(lk_cross(lk_sub(p[corner[1]], p[corner[0]]), lk_sub(p[corner[2]], p[corner[0]]))) / 2;
        lk_triangle joined = {{s->owners[corner[0]], s->owners[corner[1]], s->owners[corner[2]]}};
        for (int k = 0; k < 3; k++)
            if (joined.corner[k] != none) out->sites[joined.corner[k]].area_mm2 += area_mm2 / 3;
        for (int k = 0; k < 6; k++)
            if (joined.corner[k % 3] == none) joined.corner[k % 3] = joined.corner[(k + 1) % 3];
        if (joined.corner[0] != none) net.triangles[net.triangle_count++] = joined;
    }
    status = lk_links_create(&out->links, &net, err);
    lk_mesh_free(&net);
    return status;
}

lk_status lk_skin_sites_create(lk_skin_sites *out, const lk_actor *actor, const lk_links *links,
                               const lk_openings *openings, const lk_skin_sight *neutral, const lk_job *job,
                               lk_error *err) {
    survey s = {.links = links,
                .openings = openings,
                .mesh = lk_actor_template_mesh(actor, actor->head.polygons.mesh.positions_mm)};
    lk_status status;
    *out = (lk_skin_sites){.step_mm = neutral->step_mm};

    LK_TRY(LK_ALLOCATE(s.normals, s.mesh.vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->owners, s.mesh.vertex_count, err));
    s.owners = out->owners;
    LK_TRY(LK_ALLOCATE(s.stack, s.mesh.vertex_count, err));
    lk_mesh_normals(s.normals, &s.mesh);
    choose(out, &s, actor, neutral);
    LK_TRY(LK_ALLOCATE(out->sites, out->count + out->edge_count, err));
    choose(out, &s, actor, neutral);
    LK_TRY(join(out, &s, err));
#pragma omp parallel for schedule(dynamic, 64) num_threads(lk_job_threads(job))
    for (size_t i = 0; i < out->count + out->edge_count; i++) {
        const lk_skin_view *view = seat(&out->sites[i], &s, neutral);
        if (view) cut(&out->sites[i], &s, neutral, view, LK_SIGHT_FINE);
        if (view && i < out->count) cut(&out->sites[i], &s, neutral, view, LK_SIGHT_COARSE);
    }
done:

    free(s.normals), free(s.stack);
    return status;
}

void lk_skin_sites_free(lk_skin_sites *sites) {
    free(sites->sites), free(sites->owners);
    lk_links_free(&sites->links);
    *sites = (lk_skin_sites){0};
}

const lk_skin_site *lk_skin_sites_at(const lk_skin_sites *sites, uint32_t from, uint32_t to) {
    const uint32_t low = from < to ? from : to, high = from < to ? to : from;
    size_t left = from == to ? sites->count : sites->edge_count;
    const lk_skin_site *site = sites->sites + (from == to ? 0 : sites->count), *end = site + left;
    while (left) {
        const size_t half = left / 2;
        if (site[half].vertices[0] < low)
            site += half + 1, left -= half + 1;
        else
            left = half;
    }
    for (; site < end && site->vertices[0] == low; site++)
        if (site->vertices[1] == high) return site;
    return NULL;
}

lk_vec3 lk_skin_site_carry(const lk_skin_site *site, const lk_skin_frame *frame, lk_vec3 point_mm) {
    const lk_vec3 offset = lk_sub(point_mm, site->frame.centre_mm);
    lk_vec3 moved = lk_add_scaled(frame->centre_mm, frame->u, lk_dot(offset, site->frame.u));
    moved = lk_add_scaled(moved, frame->v, lk_dot(offset, site->frame.v));
    return lk_add_scaled(moved, lk_skin_normal(frame),
                         lk_dot(offset, lk_cross(site->frame.u, site->frame.v)));
}

lk_skin_frame lk_skin_site_on_shape(const lk_skin_site *site, const lk_links *mesh_links,
                                    const lk_vec3 *rest_mm, const lk_vec3 *moved_mm) {
    // The movement's slopes along the tangents, by least squares over the edges round it.
    float uu = 1e-4f, uv = 0, vv = 1e-4f;
    lk_vec3 by_u = {0}, by_v = {0};
    for (int end = 0; end < 2; end++) {
        const uint32_t from = site->vertices[end];
        for (uint32_t at = mesh_links->starts[from]; at < mesh_links->starts[from + 1]; at++) {
            const uint32_t to = mesh_links->neighbours[at];
            const lk_vec3 edge = lk_sub(rest_mm[to], rest_mm[from]);
            const lk_vec3 change = lk_sub(lk_sub(moved_mm[to], moved_mm[from]), edge);
            const float u = lk_dot(edge, site->frame.u), v = lk_dot(edge, site->frame.v);
            uu += u * u, uv += u * v, vv += v * v;
            by_u = lk_add_scaled(by_u, change, u), by_v = lk_add_scaled(by_v, change, v);
        }
    }
    const float inverse = 1 / lk_max(uu * vv - uv * uv, 1e-8f);
    lk_skin_frame frame = {
        lk_lerp(moved_mm[site->vertices[0]], moved_mm[site->vertices[1]], 0.5f),
        lk_add_scaled(site->frame.u, lk_add_scaled(lk_scale(by_u, vv), by_v, -uv), inverse),
        lk_add_scaled(site->frame.v, lk_add_scaled(lk_scale(by_v, uu), by_u, -uv), inverse)};
    frame.centre_mm = lk_add_scaled(frame.centre_mm, lk_skin_normal(&frame), site->lift_mm);
    return frame;
}
