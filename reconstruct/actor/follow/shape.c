#include "reconstruct/actor/follow/shape.h"

#include "core/memory.h"
#include "reconstruct/actor/follow/anatomy.h"

#include <string.h>

enum {
    UPPER_LIP = 62,
    LOWER_LIP = 66,
    MOUTH_RIGHT = 60,
    MOUTH_LEFT = 64,
    LAYING_ROUNDS = 3,
    UNFOLDING_ROUNDS = 40
};
// Matches are smoothed over less than their spacing. Across a gap the movement keeps its slope for some
// millimetres, and far from any match it dies away over `fading_mm`.
static const lk_deform_options smoothness = {.stretch_mm = 0.12f, .bend_mm = 0.6f, .steps = 1};
static const float fading_mm = 60;

lk_status lk_shaper_create(lk_shaper *out, lk_vec3 *positions_mm, const lk_actor *actor, size_t most_given,
                           lk_error *err) {
    const size_t count = actor->template_vertex_count;
    lk_status status;
    *out = (lk_shaper){.head = &actor->head,
                       .rest = lk_actor_template_mesh(actor, actor->head.polygons.mesh.positions_mm),
                       .moved = lk_actor_template_mesh(actor, positions_mm)};
    memcpy(positions_mm, out->rest.positions_mm, count * sizeof *positions_mm);
    LK_TRY(lk_deformer_create(&out->deformer, &out->rest, NULL, err));
    LK_TRY(LK_ALLOCATE(out->pulls, most_given + 3 * count, err));
    LK_TRY(LK_ALLOCATE(out->trust, count, err));
    LK_TRY(LK_ALLOCATE(out->normals, 2 * count, err));
done:
    return status;
}

void lk_shaper_free(lk_shaper *shaper) {
    lk_deformer_free(shaper->deformer);
    free(shaper->pulls), free(shaper->trust), free(shaper->normals);
    *shaper = (lk_shaper){0};
}

static lk_vec3 between(const lk_shaper *s, int first, int second) {
    const lk_vec3 *rest_mm = s->rest.positions_mm;
    return lk_lerp(rest_mm[s->head->landmarks[first]], rest_mm[s->head->landmarks[second]], 0.5f);
}

// The mouth's lining follows the lips at first, and further back the jaw or the skull.
static lk_pull hold_lining(const lk_shaper *s, uint32_t v, const lk_pose *jaw, float weight) {
    const lk_vec3 p = s->rest.positions_mm[v], lips = between(s, UPPER_LIP, LOWER_LIP);
    const float behind = lk_smoothstep(5, 25, between(s, MOUTH_RIGHT, MOUTH_LEFT).z - p.z);
    const float beside = lk_smoothstep(8, 20, fabsf(p.y - lips.y));
    return lk_pull_vertex(v, lk_lerp(p, lk_pose_point(jaw, p), lk_smoothstep(10, -10, p.y - lips.y)),
                          weight * (1 + 50 * lk_max(behind, beside)));
}

static size_t list_pulls(lk_shaper *s, const lk_matches *matches, const lk_pose *neutral_from_scan) {
    const float *areas_mm2 = lk_deformer_areas(s->deformer),
                hold = lk_square(smoothness.stretch_mm / fading_mm);
    const lk_pose jaw = lk_jaw_motion(s->head, s->moved.positions_mm);
    size_t count = s->given_count;
    memset(s->trust, 0, s->rest.vertex_count * sizeof *s->trust);
    for (size_t i = 0; i < matches->sites->count; i++) {
        const lk_skin_site *site = &matches->sites->sites[i];
        const float trust = s->trust[site->vertices[0]] = lk_skin_match_trust(&matches->found[i]);
        if (trust == 0) continue;
        const lk_vec3 target_mm =
            lk_pose_point(neutral_from_scan, lk_skin_site_on_mesh(site, &matches->found[i].frame));
        s->pulls[count++] = lk_pull_vertex(site->vertices[0], target_mm, trust * site->area_mm2);
    }
    for (uint32_t v = 0; v < s->rest.vertex_count; v++) {
        const float weight = hold * areas_mm2[v];
        if (s->head->regions[v] == LK_REGION_MOUTH) s->pulls[count++] = hold_lining(s, v, &jaw, weight);
        if (s->head->regions[v] == LK_REGION_SKIN && s->trust[v] == 0)
            s->pulls[count++] = lk_pull_vertex(v, s->rest.positions_mm[v], weight);
    }
    return count;
}

lk_status lk_shaper_solve(lk_shaper *shaper, const lk_matches *matches, const lk_pose *neutral_from_scan,
                          lk_error *err) {
    const size_t count = list_pulls(shaper, matches, neutral_from_scan);
    return lk_deform(shaper->moved.positions_mm, shaper->deformer, shaper->rest.positions_mm, shaper->pulls,
                     count, &smoothness, err);
}

// Adds a pull toward the scan's surface for each vertex of the skin that has no match.
static size_t lay_on_scan(lk_shaper *s, size_t count, const lk_matches *matches,
                          const lk_pose *neutral_from_scan) {
    const lk_pose scan_from_neutral = lk_pose_inverse(*neutral_from_scan);
    const lk_skin_site *site = matches->sites->sites, *end = site + matches->sites->count;
    const float *areas_mm2 = lk_deformer_areas(s->deformer);
    lk_mesh_normals(s->normals, &s->moved);
    for (uint32_t v = 0; v < s->rest.vertex_count; v++) {
        while (site < end && site->vertices[0] < v) site++;
        if (s->trust[v] > 0 || s->head->regions[v] != LK_REGION_SKIN || (s->ignored && s->ignored[v]))
            continue;
        // Without a site, the neutral was not seen to lie on its own scan, and a gap need not be a movement.
        const bool known = site < end && site->vertices[0] == v;
        const lk_vec3 p = s->moved.positions_mm[v],
                      normal = lk_pose_direction(&scan_from_neutral, s->normals[v]);
        const float moved_mm = lk_length(lk_sub(p, s->rest.positions_mm[v]));
        const float weight = known ? 1 : lk_smoothstep(1, 3, moved_mm),
                    reach_mm = lk_min(1 + moved_mm / 2, 4);
        lk_skin_frame frame = {.centre_mm = lk_pose_point(&scan_from_neutral, p)};
        lk_tangents(&frame.u, &frame.v, normal);
        const lk_skin_view *view = weight > 0 ? lk_skin_sight_best(matches->sight, &frame, reach_mm) : NULL;
        float gap_mm = 0;
        if (!view || !lk_skin_sight_meet(&gap_mm, view, frame.centre_mm, normal, reach_mm)) continue;
        lk_pull *pull = &s->pulls[count++];
        *pull = lk_pull_vertex(v, lk_add_scaled(p, s->normals[v], gap_mm - (known ? site->lift_mm : 0)), 0);
        pull->normal = s->normals[v];
        pull->plane_weight =
            0.05f * weight * areas_mm2[v] * lk_smoothstep(reach_mm, reach_mm / 2, fabsf(gap_mm));
    }
    return count;
}

static float facing(const lk_mesh *mesh, const lk_vec3 *normals, size_t triangle) {
    const uint32_t *corner = mesh->triangles[triangle].corner;
    const lk_vec3 *p = mesh->positions_mm;
    const lk_vec3 own = lk_cross(lk_sub(p[corner[1]], p[corner[0]]), lk_sub(p[corner[2]], p[corner[0]]));
    return lk_dot(lk_unit(own),
                  lk_unit(lk_add(lk_add(normals[corner[0]], normals[corner[1]]), normals[corner[2]])));
}

// Evens out the movement round each triangle that has turned over against its neighbours.
static void unfold(lk_shaper *s) {
    const lk_links *links = lk_deformer_links(s->deformer);
    lk_vec3 *rest_normals = s->normals + s->rest.vertex_count, *moved_mm = s->moved.positions_mm;
    const lk_vec3 *rest_mm = s->rest.positions_mm;
    lk_mesh_normals(rest_normals, &s->rest);
    bool folded = true;
    for (int round = 0; round < UNFOLDING_ROUNDS && folded; round++) {
        folded = false;
        lk_mesh_normals(s->normals, &s->moved);
        for (size_t t = 0; t < s->rest.triangle_count; t++) {
            const uint32_t *corner = s->rest.triangles[t].corner;
            if (s->head->regions[corner[0]] != LK_REGION_SKIN || facing(&s->moved, s->normals, t) > 0 ||
                facing(&s->rest, rest_normals, t) < 0.6f)
                continue;
            folded = true;
            for (int k = 0; k < 3; k++) {
                const uint32_t v = corner[k];
                const lk_vec3 move =
                    lk_sub(lk_links_mean(links, moved_mm, v), lk_links_mean(links, rest_mm, v));
                moved_mm[v] = lk_lerp(moved_mm[v], lk_add(rest_mm[v], move), 0.5f);
            }
        }
    }
}

static void place_bones(const lk_shaper *s) {
    const lk_pose jaw = lk_jaw_motion(s->head, s->moved.positions_mm);
    for (size_t v = 0; v < s->rest.vertex_count; v++) {
        const lk_region region = s->head->regions[v];
        if (region == LK_REGION_LOWER_JAW)
            s->moved.positions_mm[v] = lk_pose_point(&jaw, s->rest.positions_mm[v]);
        if (region == LK_REGION_UPPER_JAW || region == LK_REGION_LEFT_EYE || region == LK_REGION_RIGHT_EYE)
            s->moved.positions_mm[v] = s->rest.positions_mm[v];
    }
}

lk_status lk_shaper_finish(lk_shaper *shaper, const lk_matches *matches, const lk_pose *neutral_from_scan,
                           lk_error *err) {
    const size_t fixed = list_pulls(shaper, matches, neutral_from_scan);
    lk_deform_options options = smoothness;
    options.steps = 15;
    for (int round = 0; round < LAYING_ROUNDS; round++) {
        const size_t count = lay_on_scan(shaper, fixed, matches, neutral_from_scan);
        const lk_status status = lk_deform(shaper->moved.positions_mm, shaper->deformer,
                                           shaper->rest.positions_mm, shaper->pulls, count, &options, err);
        if (status) return status;
        options.as_before = true;
    }
    unfold(shaper);
    place_bones(shaper);
    return LK_OK;
}
