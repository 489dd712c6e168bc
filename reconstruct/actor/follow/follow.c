#include "reconstruct/actor/follow/follow.h"

#include "core/memory.h"
#include "reconstruct/actor/follow/bones.h"
#include "reconstruct/actor/follow/corrections.h"
#include "reconstruct/actor/follow/lids.h"
#include "reconstruct/actor/follow/shape.h"

#include <string.h>

// Another face matches nowhere, and the strongest expression over more than half.
static const float least_share = 0.1f;
static const float head_reach_mm = 55, jaw_reach_mm = 45, frame_reach_mm = 10, pin_reach_mm = 6,
                   pin_weight = 50;

struct lk_follower {
    const lk_actor *actor;
    lk_skin_sites sites;
    lk_links links; // of the mesh
    lk_openings openings;
    lk_lids lids[2];
};

// One expression's work.
typedef struct {
    const lk_follower *follower;
    const lk_job *job;
    lk_followed *out;
    lk_corrections corrections;
    lk_skin_sight sight;
    lk_matches matches;
    lk_shaper shaper;
    lk_skin_frame *guesses; // for each site on a vertex, in the scan's frame
} following;

lk_status lk_follower_create(lk_follower **out, const lk_actor *actor, lk_actor_source *neutral,
                             const lk_job *job, lk_error *err) {
    const lk_mesh mesh = lk_actor_template_mesh(actor, actor->head.polygons.mesh.positions_mm);
    lk_skin_sight sight = {0};
    lk_follower *follower = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(follower, 1, err));
    follower->actor = actor;
    LK_TRY(neutral ? lk_skin_sight_of_scan(&sight, neutral, 0, job, err)
                   : lk_skin_sight_of_actor(&sight, actor, job, err));
    LK_TRY(lk_openings_find(&follower->openings, &actor->head, err));
    LK_TRY(lk_links_create(&follower->links, &mesh, err));
    LK_TRY(lk_skin_sites_create(&follower->sites, actor, &follower->links, &follower->openings, &sight, job,
                                err));
    if (!follower->sites.count)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: it shows none of the actor's skin, so nothing can be followed",
                       neutral ? neutral->folder : actor->folder));

    for (lk_gap eye = 0; eye < LK_MOUTH; eye++)
        follower->lids[eye] = lk_lids_measure(&follower->openings, eye, mesh.positions_mm, &sight);
done:
    lk_skin_sight_free(&sight);
    if (status) lk_follower_free(follower), follower = NULL;
    *out = follower;
    return status;
}

void lk_follower_free(lk_follower *follower) {
    if (!follower) return;
    lk_skin_sites_free(&follower->sites), lk_links_free(&follower->links),
        lk_openings_free(&follower->openings), free(follower);
}

static lk_skin_frame guess_site(const following *f, const lk_skin_site *site, const lk_vec3 *shape_mm,
                                const lk_pose *scan_from_neutral) {
    const lk_skin_frame own =
        lk_skin_site_on_shape(site, &f->follower->links, f->shaper.rest.positions_mm, shape_mm);
    return (lk_skin_frame){lk_pose_point(scan_from_neutral, own.centre_mm),
                           lk_pose_direction(scan_from_neutral, own.u),
                           lk_pose_direction(scan_from_neutral, own.v)};
}

static void guess_all(const following *f, const lk_vec3 *shape_mm, lk_pose neutral_from_scan) {
    const lk_pose pose = lk_pose_inverse(neutral_from_scan);
    for (size_t i = 0; i < f->matches.sites->count; i++)
        f->guesses[i] = guess_site(f, &f->matches.sites->sites[i], shape_mm, &pose);
}

static bool seed_from(following *f, const lk_vec3 *shape_mm, lk_pose neutral_from_scan, float reach_mm) {
    guess_all(f, shape_mm, neutral_from_scan);
    return lk_matches_seed(&f->matches, f->guesses, reach_mm, 25, 40, f->job) > 0;
}

// The head turned about Z or Y, with the middle of its front on that of the scan.
static lk_pose centred(const following *f, const lk_mesh *scan, double yaw_rad, double roll_rad) {
    enum { SAMPLES = 1000 };
    const lk_skin_sites *sites = f->matches.sites;
    lk_pose pose = lk_pose_from_turn((double[]){0, yaw_rad, roll_rad});
    lk_vec3 gap = {0};
    for (size_t i = 0; i < SAMPLES; i++) {
        const lk_vec3 seen = lk_pose_point(&pose, scan->positions_mm[i * scan->vertex_count / SAMPLES]);
        gap = lk_add_scaled(gap, lk_sub(sites->sites[i * sites->count / SAMPLES].frame.centre_mm, seen),
                            1.0f / SAMPLES);
    }
    pose.translation_mm[0] = gap.x, pose.translation_mm[1] = gap.y, pose.translation_mm[2] = gap.z;
    return pose;
}

static lk_pose pinned(const following *f) {
    const lk_pins *pins = &f->corrections.pins;
    lk_vec3 rest_mm[LK_MAX_PINS], seen_mm[LK_MAX_PINS];
    for (int i = 0; i < pins->count; i++)
        rest_mm[i] = f->shaper.rest.positions_mm[pins->pins[i].vertex], seen_mm[i] = pins->pins[i].target_mm;
    return lk_pose_fit(NULL, rest_mm, seen_mm, NULL, (size_t)pins->count);
}

// Tries the likeliest places first, until some skin is found.
static bool find_head(following *f, const lk_followed *start, const lk_mesh *scan) {
    static const double turns_rad[][2] = {{0, 0}, {0, 0.3}, {0, -0.3}, {0.5, 0}, {-0.5, 0}};
    const lk_vec3 *rest_mm = f->shaper.rest.positions_mm;
    if (start && seed_from(f, start->skin_mm, start->neutral_from_scan, frame_reach_mm)) return true;
    if (seed_from(f, rest_mm, lk_pose_identity, head_reach_mm)) return true;
    if (f->corrections.pins.count >= 3 && seed_from(f, rest_mm, pinned(f), head_reach_mm)) return true;
    for (size_t i = 0; i < sizeof turns_rad / sizeof *turns_rad; i++)
        if (seed_from(f, rest_mm, centred(f, scan, turns_rad[i][0], turns_rad[i][1]), head_reach_mm))
            return true;
    return false;
}

// A pin overrules the matches round it, unless they bear it out.
static void apply_pins(following *f) {
    const lk_skin_sites *sites = f->matches.sites;
    for (int k = 0; k < f->corrections.pins.count; k++) {
        const lk_pin *pin = &f->corrections.pins.pins[k];
        const lk_vec3 rest_mm = f->shaper.rest.positions_mm[pin->vertex];
        f->shaper.pulls[k] = lk_pull_vertex(
            pin->vertex, lk_pose_point(&f->out->neutral_from_scan, pin->target_mm), pin_weight);
        for (size_t i = 0; i < sites->count; i++) {
            lk_skin_match *match = &f->matches.found[i];
            const float apart_mm = lk_length(lk_sub(sites->sites[i].frame.centre_mm, rest_mm));
            if (match->score > 0 && apart_mm < pin_reach_mm &&
                lk_length(lk_sub(lk_skin_site_carry(&sites->sites[i], &match->frame, rest_mm),
                                 pin->target_mm)) > 0.5f + 0.15f * apart_mm)
                match->score = 0;
        }
    }
}

static lk_status take_stock(following *f, lk_error *err) {
    lk_matches_prune(&f->matches);
    lk_status status;
    LK_TRY(lk_job_check(f->job, err));
    LK_TRY(lk_skull_motion(&f->out->neutral_from_scan, &f->matches, &f->follower->actor->head, err));
    apply_pins(f);
done:
    return status;
}

static lk_status reshape(following *f, bool rough, lk_error *err) {
    const lk_status status = lk_shaper_solve(&f->shaper, &f->matches, &f->out->neutral_from_scan, rough, err);
    if (!status) guess_all(f, f->out->skin_mm, f->out->neutral_from_scan);
    return status;
}

// The artist has the last word on a lid that has a pin or a mask on its rim.
static bool is_corrected(const following *f, lk_gap eye) {
    const lk_corrections *c = &f->corrections;
    const lk_margin *rim = &f->follower->openings.margins.of[eye][LK_UPPER];
    bool corrected = false;
    for (int i = 1; i + 1 < rim->count; i++) {
        corrected |= c->ignored && c->ignored[rim->vertices[i]];
        for (int k = 0; k < c->pins.count; k++) corrected |= c->pins.pins[k].vertex == rim->vertices[i];
    }
    return corrected;
}

static void pull_lids(following *f) {
    const lk_pose pose = lk_pose_inverse(f->out->neutral_from_scan);

    for (lk_gap eye = 0; eye < LK_MOUTH; eye++)
        if (!is_corrected(f, eye)) lk_lids_pull(&f->shaper, &f->matches, &f->follower->lids[eye], &pose);
}

static lk_status match_skin(following *f, lk_error *err) {
    lk_status status;
    LK_TRY(take_stock(f, err));
    LK_TRY(reshape(f, true, err));
    if (lk_matches_seed(&f->matches, f->guesses, jaw_reach_mm, 10, 60, f->job)) {
        LK_TRY(take_stock(f, err));
        LK_TRY(reshape(f, true, err));
    }
    pull_lids(f);
    LK_TRY(reshape(f, false, err));
    lk_matches_retry(&f->matches, f->guesses, f->job);

    LK_TRY(take_stock(f, err));
    LK_TRY(lk_shaper_finish(&f->shaper, &f->matches, &f->out->neutral_from_scan, err));
done:
    return status;
}

// Of the sites that the scan shows squarely.
static float matched_share(const following *f) {
    float found_mm2 = 0, shown_mm2 = 1e-6f;
    guess_all(f, f->out->skin_mm, f->out->neutral_from_scan);
    for (size_t i = 0; i < f->matches.sites->count; i++) {
        const float area_mm2 = f->matches.ignored[i] ? 0 : f->matches.sites->sites[i].area_mm2;
        if (f->matches.found[i].score > 0) found_mm2 += area_mm2;
        if (f->matches.found[i].score > 0 || lk_skin_sight_best(&f->sight, &f->guesses[i], 10))
            shown_mm2 += area_mm2;
    }
    return found_mm2 / shown_mm2;
}

static lk_vec3 along_surface(lk_vec3 offset, lk_vec3 normal) {
    return lk_add_scaled(offset, normal, -lk_dot(offset, normal));
}

static void correct_shape(const following *f) {
    const lk_corrections *c = &f->corrections;
    lk_followed *out = f->out;
    lk_mesh_normals(f->shaper.normals, &f->shaper.moved);
    for (size_t v = 0; v < f->shaper.rest.vertex_count; v++) {
        const lk_vec3 rest_mm = f->shaper.rest.positions_mm[v];
        const float share = lk_head_share(f->shaper.head, rest_mm) * (c->held ? 1 - c->held[v] : 1);
        const uint32_t site = f->matches.sites->owners[v];
        out->matched[v] = site == LK_NO_SITE ? 0 : lk_skin_match_trust(&f->matches.found[site]);
        out->positions_mm[v] = lk_lerp(rest_mm, out->skin_mm[v], share);
        if (!c->replacement_mm) continue;
        // Pores that were found close by keep their place in the maps.
        const lk_vec3 slip =
            along_surface(lk_sub(out->positions_mm[v], c->replacement_mm[v]), f->shaper.normals[v]);
        const lk_vec3 held_back = lk_sub(out->skin_mm[v], out->positions_mm[v]);
        out->skin_mm[v] = lk_add_scaled(lk_add(c->replacement_mm[v], held_back), slip,
                                        out->matched[v] > 0 ? lk_smoothstep(3, 1.5f, lk_length(slip)) : 0);
        out->positions_mm[v] = c->replacement_mm[v];
    }
}

static lk_vec3 measure_slip(const following *f, const lk_skin_site *site, const lk_pose *scan_from_neutral) {
    const float *matched = f->out->matched;
    if (matched[site->vertices[0]] == 0 || matched[site->vertices[1]] == 0) return (lk_vec3){0};
    const lk_skin_frame guess = guess_site(f, site, f->out->skin_mm, scan_from_neutral);
    const lk_skin_match match = lk_skin_match_near(site, &f->sight, &guess);
    if (match.score == 0) return (lk_vec3){0};
    const lk_vec3 slip =
        along_surface(lk_sub(match.frame.centre_mm, guess.centre_mm), lk_skin_normal(&guess));
    const lk_vec3 *skin_mm = f->out->skin_mm;
    // More than a quarter of the edge would fold the maps over.
    const float most_mm = lk_length(lk_sub(skin_mm[site->vertices[0]], skin_mm[site->vertices[1]])) / 4;
    return lk_scale(lk_pose_direction(&f->out->neutral_from_scan, slip),
                    lk_skin_match_trust(&match) * lk_smoothstep(most_mm, most_mm / 2, lk_length(slip)));
}

static lk_status measure_slips(const following *f, lk_error *err) {
    const lk_skin_sites *sites = f->matches.sites;
    const lk_skin_site *first = sites->sites + sites->count;
    const lk_pose pose = lk_pose_inverse(f->out->neutral_from_scan);
    lk_vec3 *slips_mm;
    const lk_status status = LK_ALLOCATE(slips_mm, sites->edge_count, err);
    if (status) return status;
#pragma omp parallel for schedule(dynamic, 64) num_threads(lk_job_threads(f->job))
    for (size_t i = 0; i < sites->edge_count; i++) slips_mm[i] = measure_slip(f, first + i, &pose);
    for (size_t i = 0; i < 3 * f->shaper.rest.triangle_count; i++) {
        const uint32_t *corner = f->shaper.rest.triangles[i / 3].corner;
        const lk_skin_site *site = lk_skin_sites_at(sites, corner[i % 3], corner[(i + 1) % 3]);
        if (site) f->out->slips_mm[i] = slips_mm[site - first];
    }
    free(slips_mm);
    return LK_OK;
}

static lk_status prepare(following *f, lk_actor_source *expression, const lk_follow_options *options,
                         lk_error *err) {
    const lk_actor *actor = f->follower->actor;
    const lk_skin_sites *sites = &f->follower->sites;
    const lk_mesh mesh = lk_actor_template_mesh(actor, NULL);
    lk_followed *out = f->out;
    lk_status status;
    LK_TRY(lk_corrections_read(&f->corrections, options->corrections, options->name, actor, expression,
                               f->job, err));
    LK_TRY(LK_ALLOCATE(out->positions_mm, mesh.vertex_count + 1, err));
    LK_TRY(LK_ALLOCATE(out->skin_mm, mesh.vertex_count + 1, err));
    LK_TRY(LK_ALLOCATE(out->matched, mesh.vertex_count, err));
    LK_TRY(LK_ALLOCATE(out->slips_mm, 3 * mesh.triangle_count, err));
    LK_TRY(LK_ALLOCATE(f->guesses, sites->count, err));
    LK_TRY(lk_skin_sight_of_scan(&f->sight, expression, sites->step_mm, f->job, err));
    LK_TRY(lk_matches_create(&f->matches, sites, &f->sight, err));
    LK_TRY(lk_shaper_create(&f->shaper, out->skin_mm, actor, &f->follower->openings,
                            LK_MAX_PINS + mesh.vertex_count, err));
    f->shaper.given_count = (size_t)f->corrections.pins.count, f->shaper.ignored = f->corrections.ignored;
    for (size_t i = 0; f->corrections.ignored && i < sites->count; i++)
        f->matches.ignored[i] = f->corrections.ignored[sites->sites[i].vertices[0]];
    out->has_landmarks = f->corrections.pins.count > 0, out->has_mask = f->corrections.held != NULL;
    out->is_replaced = f->corrections.replacement_mm != NULL;
done:
    return status;
}

lk_status lk_follow(lk_followed *out, const lk_follower *follower, lk_actor_source *expression,
                    const lk_follow_options *options, const lk_job *job, lk_error *err) {
    following f = {.follower = follower, .job = job, .out = out};
    lk_status status;
    *out = (lk_followed){0};
    LK_TRY(prepare(&f, expression, options, err));
    if (find_head(&f, options->start, &expression->mesh)) {
        LK_TRY(match_skin(&f, err));
        out->matched_share = matched_share(&f);
    }
    if (out->matched_share < least_share)
        LK_TRY(
            lk_fail(err, LK_BAD_INPUT,
                    "%s: only %.0f%% of its skin matches the neutral's; it seems to be another person, or is "
                    "blurred, made up differently or turned far away",
                    expression->folder, 100.0 * out->matched_share));
    correct_shape(&f);
    LK_TRY(measure_slips(&f, err));
done:
    lk_corrections_free(&f.corrections), lk_skin_sight_free(&f.sight), lk_matches_free(&f.matches);
    lk_shaper_free(&f.shaper), free(f.guesses);
    if (status) lk_followed_free(out);
    return status;
}

void lk_followed_free(lk_followed *followed) {
    free(followed->positions_mm), free(followed->skin_mm), free(followed->matched), free(followed->slips_mm);
    *followed = (lk_followed){0};
}
