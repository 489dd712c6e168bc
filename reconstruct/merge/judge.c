#include "reconstruct/merge/judge.h"

#include "core/image/statistics.h"
#include "core/memory.h"
#include "reconstruct/merge/keep.h"

// Textures are taken to match if the best seventh of the overlap correlates this well. Chance gives 0.12.
static const float least_likeness = 0.3f;

// The share of a scan that must agree; and, where textures say nothing, the share of the overlap that must do
// so closely, since any two heads lie near each other somewhere.
static const float least_overlap = 0.05f, least_close_share = 0.5f;

// The face is what lies this near the tip of the nose. Its expression has changed if much of it moved this
// far.
static const float face_mm = 80, slight_mm = 2, most_changed = 0.08f;

// No expression moves this much of a face: an open jaw comes to under a half.
static const float stranger_changed = 0.8f;

// A surface hidden by less than this is one that has moved. Deeper, it may lie behind a nose or an ear.
static const float shallow_spacings = 5, sure_facing = 0.45f;

// Skin that lies this near the others unbent has not slid, though it be too smooth to show that by its
// texture.
static const float exact_cells = 0.15f;

typedef enum { UNSEEN, AGREES, SLID, ELSEWHERE } finding;

typedef struct {
    lk_vec3 point_mm; // as placed
    float bend_mm, gap_mm;
    lk_meeting_place met;
    finding finding;
} verdict;

typedef struct {
    lk_member *member;
    const lk_placed *placed;
    lk_alignment *alignment;
    verdict *verdicts;
    float *values;   // scratch, with room for one a sample
    float middle_mm; // the median height of what agrees
} trial;

// Whether a placed camera saw through the point, or a surface just before it.
static bool contradicted(const lk_placed *placed, lk_vec3 point_mm, lk_vec3 normal, float spacing_mm) {
    const lk_meeting_place met = lk_placed_meet(placed, point_mm, INFINITY);
    if (!met.sheet || met.facing < sure_facing) return false;
    const float facing = -lk_dot(normal, lk_unit(lk_sub(point_mm, met.sheet->lens.eye_mm)));
    return met.behind_mm > 0 || (facing > sure_facing && met.behind_mm > -shallow_spacings * spacing_mm);
}

static verdict try_shape(const trial *t, const lk_sample *s) {
    const lk_bend *bend = &t->alignment->bend;
    const lk_vec3 bend_mm = lk_bend_at(bend, s->position_mm).vector,
                  normal = lk_pose_direction(&bend->placed_from_own, s->normal);
    verdict v = {lk_pose_point(&bend->placed_from_own, lk_add(s->position_mm, bend_mm)),
                 .bend_mm = lk_length(bend_mm)};
    v.met = lk_placed_meet(t->placed, v.point_mm, lk_max(0.25f * t->member->spacing_mm, t->member->cell_mm));
    v.gap_mm = lk_meeting_gap_mm(&v.met, v.point_mm, normal);
    if (!isnan(v.gap_mm)) v.finding = AGREES;
    if (!v.met.sheet && contradicted(t->placed, v.point_mm, normal, t->member->spacing_mm))
        v.finding = ELSEWHERE;
    return v;
}

// Marks skin that lies on the others but with another texture. False if no textures match.
static bool try_texture(const trial *t) {
    const float *likeness = t->alignment->comparison.likeness;
    int count = 0;
    for (int i = 0; i < t->member->sample_count; i++)
        if (t->verdicts[i].finding == AGREES && !isnan(likeness[i])) t->values[count++] = likeness[i];
    const float good = lk_select(t->values, count, 0.86f);
    if (good < least_likeness) return false;
    for (int i = 0; i < t->member->sample_count; i++) {
        verdict *v = &t->verdicts[i];
        const bool exact = fabsf(v->gap_mm) + v->bend_mm < exact_cells * t->member->cell_mm;
        if (v->finding != AGREES || exact || likeness[i] > 0.3f * good) continue;
        v->finding = isnan(likeness[i]) || lk_min(v->met.facing, t->member->samples[i].facing) < sure_facing
                         ? UNSEEN
                         : SLID;
    }
    return true;
}

static bool agrees_closely(const trial *t) {
    float close = 0, compared = 0;
    for (const verdict *v = t->verdicts; v < t->verdicts + t->member->sample_count; v++) {
        compared += v->finding != UNSEEN;
        close += v->finding == AGREES && fabsf(v->gap_mm) + v->bend_mm < 0.5f * t->member->cell_mm;
    }
    return close > least_close_share * compared;
}

typedef float measure(const trial *t, const verdict *v);

static float height_of(const trial *t, const verdict *v) { return (void)t, v->point_mm.y; }
static float gap_of(const trial *t, const verdict *v) { return (void)t, fabsf(v->gap_mm); }
static float bend_of(const trial *t, const verdict *v) { return (void)t, v->bend_mm; }

static float agreeing_quantile(const trial *t, measure *of, float share) {
    int count = 0;
    for (const verdict *v = t->verdicts; v < t->verdicts + t->member->sample_count; v++)
        if (v->finding == AGREES) t->values[count++] = of(t, v);
    return lk_select(t->values, count, share);
}

// How far a sample stands out from the skin within a nose's length of it.
static float prominence_mm(const lk_member *member, const lk_sample *centre) {
    lk_vec3 offset_mm = {0}, normal = {0};
    float count = 0;
    for (const lk_sample *s = member->samples; s < member->samples + member->sample_count; s += 7) {
        const lk_vec3 apart_mm = lk_sub(centre->position_mm, s->position_mm);
        if (lk_dot(apart_mm, apart_mm) < lk_square(0.5f * face_mm))
            offset_mm = lk_add(offset_mm, apart_mm), normal = lk_add(normal, s->normal), count++;
    }
    return lk_dot(offset_mm, lk_unit(normal)) / lk_max(count, 1);
}

// The tip of the nose. An ear stands out nearly as far, but lies further from the first camera.
static lk_vec3 find_face(const trial *t) {
    const lk_vec3 forward = t->placed->members[0]->sheets[0].lens.forward;
    lk_vec3 best_mm = {0};
    float most = -INFINITY;
    for (int i = 0; i < t->member->sample_count; i += 5) {
        const verdict *v = &t->verdicts[i];
        if (v->finding == UNSEEN || v->point_mm.y < t->middle_mm - face_mm) continue;
        const float score =
            prominence_mm(t->member, &t->member->samples[i]) - 0.15f * lk_dot(v->point_mm, forward);
        if (score > most) most = score, best_mm = v->point_mm;
    }
    return best_mm;
}

static lk_match weigh_findings(const trial *t) {
    const lk_vec3 face_centre_mm = find_face(t);
    float face = FLT_MIN, changed = 0, upper = FLT_MIN, upper_differs = 0;
    for (const verdict *v = t->verdicts; v < t->verdicts + t->member->sample_count; v++) {
        if (v->finding == UNSEEN) continue;
        if (v->point_mm.y > t->middle_mm) upper++, upper_differs += v->finding != AGREES;
        if (lk_length(lk_sub(v->point_mm, face_centre_mm)) < face_mm)
            face++, changed += v->finding != AGREES || v->bend_mm > slight_mm;
    }
    if (changed > stranger_changed * face) return (lk_match){LK_MATCH_NONE, changed / face};
    return (lk_match){upper_differs > 0.5f * upper    ? LK_MATCH_BODY_ALONE
                      : changed > most_changed * face ? LK_MATCH_OTHER_EXPRESSION
                                                      : LK_MATCH_SOUND,
                      changed / face};
}

// The upper part of a head loses only what is plainly in the wrong place, since hair never matches strand for
// strand.
static void list_agreement(const trial *t) {
    for (int i = 0; i < t->member->sample_count; i++) {
        const verdict *v = &t->verdicts[i];
        const bool differs = v->finding == ELSEWHERE || (v->finding == SLID && v->point_mm.y < t->middle_mm);
        t->values[i] = v->finding == UNSEEN ? NAN : differs ? 0 : 1;
    }
}

static float look_channel(const lk_skin_sheet *sheet, int channel, lk_vec3 point_mm) {
    const lk_vec3 value =
        lk_skin_sheet_look(sheet, channel < 3 ? &sheet->colour : &sheet->specular, point_mm);
    return channel == 1 ? value.y : channel == 2 ? value.z : value.x;
}

// The median ratio, over what agrees, of red, green, blue or the specular. 1 if either side lacks it.
static float find_gain(const trial *t, int channel) {
    int count = 0;
    for (int i = 0; i < t->member->sample_count; i++) {
        const verdict *v = &t->verdicts[i];
        const lk_sample *s = &t->member->samples[i];
        if (v->finding != AGREES || lk_min(v->met.facing, s->facing) < sure_facing) continue;
        const lk_scan_source *other = &v->met.member->report;
        const float own = look_channel(&t->member->sheets[s->sheet], channel, s->position_mm);
        const float theirs = look_channel(v->met.sheet, channel, v->point_mm) *
                             (channel < 3 ? other->color_gain[channel] : other->specular_gain);
        if (own > 0 && theirs > 0) t->values[count++] = theirs / own;
    }
    return count ? lk_select(t->values, count, 0.5f) : 1;
}

static void fill_report(const trial *t) {
    lk_scan_source *report = &t->member->report;
    const lk_bend *bend = &t->alignment->bend;
    report->turn_deg = (float)lk_pose_angle_rad(&bend->placed_from_own) * 180 / LK_PI;
    report->residual_mm = agreeing_quantile(t, gap_of, 0.5f);
    report->bend_mm = agreeing_quantile(t, bend_of, 0.99f);
    int dropped = 0;
    for (int k = 0; k < bend->count; k++) dropped += bend->knots[k].kept < 0.5f;
    report->left_out = (float)dropped / (float)lk_max_int(bend->count, 1);
    for (int c = 0; c < 3; c++) report->color_gain[c] = find_gain(t, c);
    report->specular_gain = find_gain(t, 3);
}

lk_status lk_judge_match(lk_match *out, lk_alignment *alignment, lk_member *member, const lk_placed *placed,
                         const lk_job *job, lk_error *err) {
    trial t = {member, placed, .alignment = alignment};
    lk_status status;
    *out = (lk_match){0};
    LK_TRY(LK_ALLOCATE(t.verdicts, member->sample_count, err));
    LK_TRY(LK_ALLOCATE(t.values, member->sample_count, err));
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int i = 0; i < member->sample_count; i++) t.verdicts[i] = try_shape(&t, &member->samples[i]);
    if (!try_texture(&t) && !agrees_closely(&t)) goto done;
    int agreeing = 0;
    for (int i = 0; i < member->sample_count; i++) agreeing += t.verdicts[i].finding == AGREES;
    member->report.overlap = (float)agreeing / (float)member->sample_count;
    if (member->report.overlap < least_overlap) goto done;
    t.middle_mm = agreeing_quantile(&t, height_of, 0.5f);
    *out = weigh_findings(&t);
    if (out->kind != LK_MATCH_SOUND) goto done;
    list_agreement(&t);
    LK_TRY(lk_choose_kept(&alignment->bend, member, t.values, job, err));
    fill_report(&t);
done:
    free(t.verdicts);
    free(t.values);
    return status;
}
