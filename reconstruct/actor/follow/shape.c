#include "reconstruct/actor/follow/shape.h"

#include "core/geometry/rays.h"
#include "core/memory.h"
#include "reconstruct/actor/follow/bones.h"

#include <string.h>

enum { STEPS = 8, LAYING_ROUNDS = 3, UNFOLDING_ROUNDS = 40 };

// Good matches are smoothed over about their spacing. Across a gap the movement keeps its slope, and far from
// any match it dies away over `fading_mm`.
static const lk_deform_options smoothness = {.stretch_mm = 0.04f, .bend_mm = 1.3f, .steps = STEPS};
static const lk_deform_options roughness = {.stretch_mm = 0.3f, .steps = STEPS};
static const float fading_mm = 60, thickest_mm = 20, sure_trust = 0.3f;

static lk_status find_opposites(const lk_shaper *s, lk_error *err) {
    lk_ray_scene *scene = NULL;
    const lk_status status = lk_ray_scene_create(&scene, &s->rest, &lk_one_thread, err);
    const uint8_t *regions = s->head->regions;
    const uint32_t *pieces = lk_deformer_links(s->deformer)->pieces;
    for (uint32_t v = 0; !status && v < s->rest.vertex_count; v++) {
        const lk_vec3 inward = lk_scale(s->rest_normals[v], -1);
        lk_hit hit;
        s->opposites[v] = v;
        if (regions[v] > LK_REGION_SOCKET || lk_dot(inward, inward) == 0 ||
            !lk_ray_cast(&hit, scene, lk_add_scaled(s->rest.positions_mm[v], inward, 0.2f), inward) ||
            hit.distance > thickest_mm)
            continue;
        const int nearest = 1 - hit.u - hit.v > lk_max(hit.u, hit.v) ? 0 : hit.u > hit.v ? 1 : 2;
        const uint32_t other = s->rest.triangles[hit.triangle].corner[nearest];
        if (pieces[other] == pieces[v] && lk_dot(s->rest_normals[other], inward) > 0) s->opposites[v] = other;
    }
    lk_ray_scene_free(scene);
    return status;
}

// An upper lid's skin, above its rim, is the thinnest on the face, and takes up most of a blink.
static lk_status create_deformer(lk_shaper *s, const lk_openings *openings, lk_error *err) {
    float *stiffness;
    lk_status status = LK_ALLOCATE(stiffness, s->rest.vertex_count, err);
    if (status) return status;
    for (size_t v = 0; v < s->rest.vertex_count; v++) {
        const lk_rim_way way = openings->ways[v];
        const bool lid = way.gap != LK_MOUTH && way.rim == LK_UPPER;
        stiffness[v] = lk_mix(1, 0.05f, lid ? lk_smoothstep(11, 8, way.distance_mm) : 0);
    }
    status = lk_deformer_create(&s->deformer, &s->rest, stiffness, err);
    free(stiffness);
    return status;
}

lk_status lk_shaper_create(lk_shaper *out, lk_vec3 *positions_mm, const lk_actor *actor,
                           const lk_openings *openings, size_t most_given, lk_error *err) {
    const size_t count = actor->template_vertex_count;
    lk_status status;
    *out = (lk_shaper){.head = &actor->head,
                       .openings = openings,
                       .rest = lk_actor_template_mesh(actor, actor->head.polygons.mesh.positions_mm),
                       .moved = lk_actor_template_mesh(actor, positions_mm)};
    memcpy(positions_mm, out->rest.positions_mm, count * sizeof *positions_mm);
    LK_TRY(create_deformer(out, openings, err));
    LK_TRY(LK_ALLOCATE(out->pulls, most_given + 4 * count + lk_deformer_links(out->deformer)->starts[count],
                       err));
    LK_TRY(LK_ALLOCATE(out->trust, count, err));
    LK_TRY(LK_ALLOCATE(out->normals, 2 * count, err));
    lk_mesh_normals(out->rest_normals = out->normals + count, &out->rest);
    LK_TRY(LK_ALLOCATE(out->opposites, count, err));
    LK_TRY(find_opposites(out, err));
done:
    return status;
}

void lk_shaper_free(lk_shaper *shaper) {
    lk_deformer_free(shaper->deformer);
    free(shaper->pulls), free(shaper->trust), free(shaper->normals), free(shaper->opposites);
    *shaper = (lk_shaper){0};
}

static void add_pull(lk_shaper *s, lk_pull pull) { s->pulls[s->pull_count++] = pull; }

static void add_tie(lk_shaper *s, uint32_t from, uint32_t to, lk_vec3 gap_mm, float weight) {
    add_pull(s, (lk_pull){.vertices = {{to, from, from}},
                          .shares = {1, -1, 0},
                          .target_mm = gap_mm,
                          .point_weight = weight});
}

// The mouth's lining follows the lips at first, and further back the jaw or the skull.
static void hold_mouth(lk_shaper *s, uint32_t v, const lk_pose *jaw, float weight) {
    const lk_vec3 p = s->rest.positions_mm[v];
    const float above_mm = p.y - lk_mark_mm(s->head, LK_MARK_UPPER_LIP_BOTTOM).y;
    const float behind = lk_smoothstep(5, 25, lk_mark_mm(s->head, LK_MARK_MOUTH_LEFT).z - p.z);
    const float depth = lk_max(behind, lk_smoothstep(8, 20, fabsf(above_mm)));
    add_pull(s, lk_pull_vertex(v, lk_lerp(p, lk_pose_point(jaw, p), lk_smoothstep(10, -10, above_mm)),
                               weight * (1 + 50 * depth)));
}

// Most skin is still, so a small movement that nothing measured is doubted more than a large one.
static void hold_skin(lk_shaper *s, uint32_t v, float weight) {
    const lk_vec3 p = s->rest.positions_mm[v], move_mm = lk_sub(s->moved.positions_mm[v], p);
    const float doubt = s->solved ? 150 / (0.05f + lk_square(lk_dot(move_mm, move_mm))) : 0;
    add_pull(s, lk_pull_vertex(v, p, weight * (1 + doubt + 300 * lk_cranium_share(s->head, p))));
}

// A lining that only resisted bending would flap with the least error along its rim.
static void tie_rim(lk_shaper *s, uint32_t v) {
    const lk_links *links = lk_deformer_links(s->deformer);
    const lk_vec3 *rest_mm = s->rest.positions_mm;
    if (s->openings->ways[v].distance_mm >= (s->head->regions[v] == LK_REGION_SKIN ? 1 : 5)) return;
    for (uint32_t at = links->starts[v]; at < links->starts[v + 1]; at++)
        add_tie(s, links->neighbours[at], v, lk_sub(rest_mm[v], rest_mm[links->neighbours[at]]), 0.1f);
}

static bool is_near_opening(const lk_shaper *s, uint32_t v) {
    return !isinf(s->openings->ways[v].distance_mm);
}

// Round the lids and lips an unclear match is all there is, and still says much about a large movement.
// Elsewhere it lies on the scan's edge, whose depth is out by millimetres, and all of its neighbours err
// alike. So there it counts only where the sure matches already show a movement.
static float match_weight(const lk_shaper *s, uint32_t v, lk_vec3 target_mm, float clarity) {
    const lk_vec3 rest_mm = s->rest.positions_mm[v];
    const float trust = s->trust[v], claimed_mm = lk_min(lk_length(lk_sub(target_mm, rest_mm)), 3);
    const float generous = lk_min(trust * (1 + 3 * lk_square(claimed_mm)), 1);
    if (is_near_opening(s, v)) return generous;
    const float shown_mm = lk_length(lk_sub(s->moved.positions_mm[v], rest_mm));
    return lk_mix(trust * powf(lk_smoothstep(0.3f, 0.8f, clarity), 6), generous,
                  0.05f * lk_smoothstep(1.5f, 4, shown_mm));
}

static void pull_to_matches(lk_shaper *s, const lk_matches *matches, const lk_pose *neutral_from_scan) {
    memset(s->trust, 0, s->rest.vertex_count * sizeof *s->trust);
    for (size_t i = 0; i < matches->sites->count; i++) {
        const lk_skin_site *site = &matches->sites->sites[i];
        const uint32_t v = site->vertices[0];
        if ((s->trust[v] = lk_skin_match_trust(&matches->found[i])) == 0) continue;
        const lk_vec3 target_mm =
            lk_pose_point(neutral_from_scan, lk_skin_site_on_mesh(site, &matches->found[i].frame));
        add_pull(s,
                 lk_pull_vertex(v, target_mm,
                                match_weight(s, v, target_mm, matches->found[i].clarity) * site->area_mm2));
    }
}

static void list_pulls(lk_shaper *s, const lk_matches *matches, const lk_pose *neutral_from_scan) {
    const float *areas_mm2 = lk_deformer_areas(s->deformer),
                hold = lk_square(smoothness.stretch_mm / fading_mm);
    const lk_pose jaw = lk_jaw_motion(s->head, s->moved.positions_mm);
    s->pull_count = s->given_count;
    pull_to_matches(s, matches, neutral_from_scan);
    for (uint32_t v = 0; v < s->rest.vertex_count; v++) {
        const lk_region region = s->head->regions[v];
        if (region == LK_REGION_MOUTH) hold_mouth(s, v, &jaw, hold * areas_mm2[v]);
        if (region == LK_REGION_SKIN && s->trust[v] < sure_trust) hold_skin(s, v, hold * areas_mm2[v]);
        if (region <= LK_REGION_SOCKET) tie_rim(s, v);
    }
}

static lk_status deform(lk_shaper *s, const lk_deform_options *options, lk_error *err) {
    s->solved = true;
    return lk_deform(s->moved.positions_mm, s->deformer, s->rest.positions_mm, s->pulls, s->pull_count,
                     options, err);
}

lk_status lk_shaper_solve(lk_shaper *shaper, const lk_matches *matches, const lk_pose *neutral_from_scan,
                          bool rough, lk_error *err) {
    list_pulls(shaper, matches, neutral_from_scan);
    return deform(shaper, rough ? &roughness : &smoothness, err);
}

// Flesh keeps its thickness: the hidden side of a lip or a cheek is tied to the side that is seen, and turns
// with it.
static void tie_opposites(lk_shaper *s) {
    const float *areas_mm2 = lk_deformer_areas(s->deformer);
    for (uint32_t v = 0; v < s->rest.vertex_count; v++) {
        const uint32_t other = s->opposites[v];
        if (other == v || s->trust[v] > 0) continue;
        const lk_vec3 rest = lk_sub(s->rest.positions_mm[v], s->rest.positions_mm[other]);
        const lk_vec3 from = s->rest_normals[other], to = s->normals[other], axis = lk_cross(from, to);
        const float cosine = lk_dot(from, to);
        lk_vec3 turned = lk_add(lk_scale(rest, cosine), lk_cross(axis, rest));
        turned = lk_add_scaled(turned, axis, lk_dot(axis, rest) / lk_max(1 + cosine, 0.1f));
        add_tie(s, other, v, turned, 0.03f * areas_mm2[v] / (4 + lk_dot(rest, rest)));
    }
}

// Adds a pull toward the scan's surface for each vertex of the skin that has no match.
static void lay_on_scan(lk_shaper *s, const lk_matches *matches, const lk_pose *neutral_from_scan) {
    const lk_pose scan_from_neutral = lk_pose_inverse(*neutral_from_scan);
    const lk_skin_site *site = matches->sites->sites, *end = site + matches->sites->count;
    const float *areas_mm2 = lk_deformer_areas(s->deformer);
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
        lk_pull *pull = &s->pulls[s->pull_count++];
        *pull = lk_pull_vertex(v, lk_add_scaled(p, s->normals[v], gap_mm - (known ? site->lift_mm : 0)), 0);
        pull->normal = s->normals[v];
        const float clarity =
            is_near_opening(s, v) ? lk_skin_facing(&frame, view) : lk_skin_clarity(&frame, view);
        pull->plane_weight = 0.05f * lk_smoothstep(0.5f, 0.8f, clarity) * weight * areas_mm2[v] *
                             lk_smoothstep(reach_mm, reach_mm / 2, fabsf(gap_mm));
    }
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
    lk_vec3 *moved_mm = s->moved.positions_mm;
    const lk_vec3 *rest_mm = s->rest.positions_mm;

    bool folded = true;
    for (int round = 0; round < UNFOLDING_ROUNDS && folded; round++) {
        folded = false;
        lk_mesh_normals(s->normals, &s->moved);
        for (size_t t = 0; t < s->rest.triangle_count; t++) {
            const uint32_t *corner = s->rest.triangles[t].corner;
            if (s->head->regions[corner[0]] != LK_REGION_SKIN || facing(&s->moved, s->normals, t) > 0 ||
                facing(&s->rest, s->rest_normals, t) < 0.6f)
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
    list_pulls(shaper, matches, neutral_from_scan);
    const size_t fixed = shaper->pull_count;
    lk_deform_options options = smoothness;

    for (int round = 0; round < LAYING_ROUNDS; round++) {
        lk_mesh_normals(shaper->normals, &shaper->moved);
        shaper->pull_count = fixed;
        tie_opposites(shaper);
        lay_on_scan(shaper, matches, neutral_from_scan);
        const lk_status status = deform(shaper, &options, err);
        if (status) return status;
        options.as_before = true;
    }
    unfold(shaper);
    place_bones(shaper);
    return LK_OK;
}
