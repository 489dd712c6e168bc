// A spot is described by the height and shade of the skin about it, in rings and sectors. One spot matched to
// another, at the best of its turns, gives a whole pose, and the poses that many matches share are the
// guesses.
#include "reconstruct/merge/guess.h"

#include "core/memory.h"

enum {
    MOST_NEAR = 1024,
    RINGS = 4,
    SECTORS = 16,
    BINS = RINGS * SECTORS,
    LANES = 16,
    FEWEST_BINS = 40,
    FEWEST_SUPPORTERS = 4
};

// In spacings of the samples: a spot's radius, how far apart the moving scan's spots are, and the height that
// counts as much as a change of shade by the factor e.
static const float spot_radius = 10.5f, key_gap = 3.5f, shade_height = 4;
static const float spot_share = 0.16f; // of the samples

typedef struct {
    lk_vec3 position_mm, axes[3];                 // the last is the normal
    float height[BINS], shade[BINS], known[BINS]; // by sector, and then ring
    float interest;                               // 0 if too little of it is known
} spot;

typedef struct {
    lk_vec3 from_mm[2], to_mm[2]; // the spots' centres, and a point above each
    lk_pose pose;
    bool used;
} match;

// `xyz` has a plane of `count` for each axis.
LK_KERNEL static int list_near(int *restrict near, const float *restrict xyz, int count, lk_vec3 centre_mm,
                               float radius_mm) {
    int found = 0;
    for (int from = 0; from < count; from += LANES) {
        const float *x = xyz + from, *y = x + count, *z = y + count;
        int inside[LANES], any = 0;
#pragma omp simd reduction(| : any)
        for (int i = 0; i < LANES; i++) {
            const lk_vec3 apart = lk_sub((lk_vec3){x[i], y[i], z[i]}, centre_mm);
            any |= inside[i] = lk_dot(apart, apart) < radius_mm * radius_mm;
        }
        for (int i = 0; any && i < LANES; i++)
            near[found] = from + i, found += inside[i] && found < MOST_NEAR - 1;
    }
    return found;
}

static void finish_spot(spot *s) {
    float count = 0, shade = 0, ring_heights[RINGS] = {0}, ring_counts[RINGS] = {0};
    for (int b = 0; b < BINS; b++) {
        if (s->known[b] == 0) continue;
        s->height[b] /= s->known[b], s->shade[b] /= s->known[b], s->known[b] = 1;
        count++, shade += s->shade[b], ring_heights[b % RINGS] += s->height[b], ring_counts[b % RINGS]++;
    }
    for (int b = 0; count >= FEWEST_BINS && b < BINS; b++) {
        if (s->known[b] == 0) continue;
        s->shade[b] -= shade / count;
        s->interest += lk_square(s->height[b] - ring_heights[b % RINGS] / ring_counts[b % RINGS]) +
                       lk_square(s->shade[b]);
    }
    s->interest *= lk_square(lk_square(count / BINS));
}

static void describe(spot *s, const lk_member *member, const float *xyz, int count, const lk_sample *centre) {
    const float radius_mm = spot_radius * member->spacing_mm;
    int near[MOST_NEAR];
    const int found = list_near(near, xyz, count, centre->position_mm, radius_mm);
    lk_vec3 normal = {0};
    for (int i = 0; i < found; i++) {
        const lk_sample *other = &member->samples[near[i]];
        const float share = lk_length(lk_sub(other->position_mm, centre->position_mm)) / radius_mm;
        normal = lk_add_scaled(normal, other->normal, lk_smoothstep(0.6f, 0.1f, share));
    }
    s->position_mm = centre->position_mm, s->axes[2] = lk_unit(normal);
    lk_tangents(&s->axes[0], &s->axes[1], s->axes[2]);
    for (int i = 0; i < found; i++) {
        const lk_sample *other = &member->samples[near[i]];
        const lk_vec3 apart = lk_sub(other->position_mm, centre->position_mm);
        const int ring = (int)(lk_length(apart) / radius_mm * (RINGS + 1)) - 1;
        if (ring < 0 || ring >= RINGS) continue;
        const float turns = atan2f(lk_dot(apart, s->axes[1]), lk_dot(apart, s->axes[0])) / (2 * LK_PI) + 1;
        const int bin = (int)(turns * SECTORS) % SECTORS * RINGS + ring;
        s->height[bin] += lk_dot(apart, s->axes[2]) / member->spacing_mm;
        s->shade[bin] += shade_height * other->shade, s->known[bin]++;
    }
    finish_spot(s);
}

static lk_status list_spots(spot **out, int *spot_count, const lk_member *member, const lk_job *job,
                            lk_error *err) {
    const int count = member->sample_count / LANES * LANES;
    float *xyz = NULL;
    int *centres = NULL, chosen = 0;
    lk_status status;
    LK_TRY(LK_ALLOCATE(xyz, 3 * count, err));
    LK_TRY(LK_ALLOCATE(centres, count, err));
    for (int i = 0; i < count; i++) {
        const lk_vec3 p = member->samples[i].position_mm;
        xyz[i] = p.x, xyz[count + i] = p.y, xyz[2 * count + i] = p.z;
        if (member->samples[i].rank < spot_share) centres[chosen++] = i;
    }
    LK_TRY(LK_ALLOCATE(*out, chosen + 1, err));
#pragma omp parallel for schedule(dynamic, 32) num_threads(lk_job_threads(job))
    for (int i = 0; i < chosen; i++) describe(*out + i, member, xyz, count, &member->samples[centres[i]]);
    *spot_count = chosen;
done:
    free(xyz), free(centres);
    return status;
}

static bool stands_out(const spot *s, const spot *spots, int count, float gap_mm) {
    for (const spot *other = spots; other < spots + count; other++)
        if (other->interest > s->interest && lk_length(lk_sub(other->position_mm, s->position_mm)) < gap_mm)
            return false;
    return s->interest > 0;
}

// The spot most like `key`, or NULL, and the sectors by which the key must be turned back.
LK_KERNEL static const spot *find_likest(int *best_turn, const spot *key, const spot *spots, int count) {
    float twice[3][2 * BINS], least = INFINITY;
    for (int b = 0; b < 2 * BINS; b++)
        twice[0][b] = key->height[b % BINS], twice[1][b] = key->shade[b % BINS],
        twice[2][b] = key->known[b % BINS];
    const spot *best = NULL;
    for (const spot *s = spots; s < spots + count; s++)
        for (int turn = 0; s->interest > 0 && turn < SECTORS; turn++) {
            float costs[LANES] = {0}, shared[LANES] = {0};
#pragma GCC unroll 4
            for (int from = 0; from < BINS; from += LANES)
#pragma omp simd
                for (int i = 0; i < LANES; i++) {
                    const int b = from + i, k = b + turn * RINGS;
                    const float both = s->known[b] * twice[2][k];
                    costs[i] +=
                        both * (lk_square(s->height[b] - twice[0][k]) + lk_square(s->shade[b] - twice[1][k]));
                    shared[i] += both;
                }
            const float cost = lk_sum16(costs), bins = lk_sum16(shared);
            if (bins >= FEWEST_BINS && cost < least * bins * bins)
                least = cost / (bins * bins), best = s, *best_turn = turn;
        }
    return best;
}

static match match_spot(const spot *key, const spot *spots, int count, float spacing_mm) {
    int turn = 0;
    const spot *likest = find_likest(&turn, key, spots, count);
    if (!likest) return (match){.used = true};
    const float angle_rad = 2 * LK_PI * (float)turn / SECTORS, arm_mm = spot_radius * spacing_mm;
    const lk_vec3 turned =
        lk_add_scaled(lk_scale(key->axes[0], cosf(angle_rad)), key->axes[1], sinf(angle_rad));
    const lk_vec3 from_mm[3] = {key->position_mm, lk_add_scaled(key->position_mm, key->axes[2], arm_mm),
                                lk_add_scaled(key->position_mm, turned, arm_mm)};
    const lk_vec3 to_mm[3] = {likest->position_mm,
                              lk_add_scaled(likest->position_mm, likest->axes[2], arm_mm),
                              lk_add_scaled(likest->position_mm, likest->axes[0], arm_mm)};
    return (match){
        {from_mm[0], from_mm[1]}, {to_mm[0], to_mm[1]}, lk_pose_fit(NULL, to_mm, from_mm, NULL, 3), false};
}

// A pose that rests on the one match `pivot` errs more with the distance from it.
static bool supports(const match *m, const lk_pose *pose, const match *pivot, float spacing_mm) {
    double trace = 0;
    for (int i = 0; i < 3; i++) trace += lk_dot3(pose->rotation[i], m->pose.rotation[i]);
    const float allowed_mm =
        3 * spacing_mm + (pivot ? 0.22f * lk_length(lk_sub(m->from_mm[0], pivot->from_mm[0])) : 0);
    return !m->used && trace > 2.7 && // within 32 degrees
           lk_length(lk_sub(lk_pose_point(pose, m->from_mm[0]), m->to_mm[0])) < allowed_mm;
}

// Uses up the matches that support the pose. False if none has enough. `pairs` has room for four points a
// match.
static bool next_guess(lk_pose *pose, match *matches, int count, lk_vec3 *pairs, float spacing_mm) {
    const match *pivot = NULL;
    int most = FEWEST_SUPPORTERS - 1;
    for (const match *m = matches; m < matches + count; m++) {
        int votes = 0;
        for (int i = 0; !m->used && i < count; i++) votes += supports(&matches[i], &m->pose, m, spacing_mm);
        if (votes > most) most = votes, pivot = m;
    }
    if (!pivot) return false;
    *pose = pivot->pose;
    lk_vec3 *from_mm = pairs, *to_mm = pairs + 2 * (size_t)count;
    for (int round = 0; round < 3; round++) {
        size_t listed = 0;
        for (const match *m = matches; m < matches + count; m++)
            for (int k = 0; k < 2 && supports(m, pose, round ? NULL : pivot, spacing_mm); k++)
                from_mm[listed] = m->from_mm[k], to_mm[listed++] = m->to_mm[k];
        if (listed >= 2 * (size_t)FEWEST_SUPPORTERS) *pose = lk_pose_fit(NULL, to_mm, from_mm, NULL, listed);
    }
    for (match *m = matches; m < matches + count; m++)
        m->used |= m == pivot || supports(m, pose, NULL, 2 * spacing_mm);
    return true;
}

lk_status lk_guess_poses(lk_pose guesses[LK_MOST_GUESSES], int *count, const lk_member *moving,
                         const lk_member *fixed, const lk_job *job, lk_error *err) {
    const float spacing_mm = moving->spacing_mm;
    spot *keys = NULL, *spots = NULL;
    match *matches = NULL;
    lk_vec3 *pairs = NULL;
    int key_count, spot_count, match_count = 0;
    lk_status status;
    *count = 0;
    LK_TRY(list_spots(&keys, &key_count, moving, job, err));
    LK_TRY(list_spots(&spots, &spot_count, fixed, job, err));
    LK_TRY(LK_ALLOCATE(matches, key_count + 1, err));
    LK_TRY(LK_ALLOCATE(pairs, 4 * key_count + 1, err));
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (int i = 0; i < key_count; i++)
        matches[i] = stands_out(&keys[i], keys, key_count, key_gap * spacing_mm)
                         ? match_spot(&keys[i], spots, spot_count, spacing_mm)
                         : (match){.used = true};
    for (int i = 0; i < key_count; i++)
        if (!matches[i].used) matches[match_count++] = matches[i];
    while (*count < LK_MOST_GUESSES && next_guess(&guesses[*count], matches, match_count, pairs, spacing_mm))
        ++*count;
done:
    free(keys), free(spots), free(matches), free(pairs);
    return status;
}
