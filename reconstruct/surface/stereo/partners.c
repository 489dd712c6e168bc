#include "reconstruct/surface/stereo/partners.h"

#include "core/formats/rig.h"

// A pair's axes may differ by up to 75 degrees.
static const float least_axis_cosine = 0.26f;

// A partner is left out if the pattern changes toward it by under this share of what it does toward another.
// Along a stripe everything matches, wrongly.
static const float least_change = 0.15f;

enum { SPOTS = 64 }; // along the picture

// How the signatures change across the picture, as the sums of xx, xy and yy. Each spot counts alike, so that
// outlines do not outweigh the pattern.
static lk_vec3 measure_pattern(const lk_signatures *s) {
    const int width = s->camera.width, step = 1 + lk_max_int(width, s->camera.height) / SPOTS;
    const ptrdiff_t right = s->stride, down = (ptrdiff_t)width * s->stride;
    lk_vec3 total = {0};
    for (int y = 1; y < s->camera.height - 1; y += step)
        for (int x = 1; x < width - 1; x += step) {
            const size_t index = lk_image_index(&s->light, x, y);
            const float *value = s->values + index * (size_t)s->stride;
            lk_vec3 sum = {0};
            for (int k = 0; lk_signature_lit(s, index) && k < s->length; k++) {
                const float dx = value[k + right] - value[k - right], dy = value[k + down] - value[k - down];
                sum = lk_add(sum, (lk_vec3){dx * dx, dx * dy, dy * dy});
            }
            total = lk_add_scaled(total, sum, s->light.pixels[index] / (sum.x + sum.z + 1e-12f));
        }
    return total;
}

// Partners are ranked by how near their distance is to a quarter of the way to the subject (about 15
// degrees): a nearer one measures depth poorly, and a further one sees too little of the same surface.
// One on the same side as a partner already chosen would be blind in the same places.
int lk_stereo_choose_partners(int *chosen, int most, const lk_signatures *signatures, int count, int camera) {
    const lk_lens own = lk_camera_lens(&signatures[camera].camera);
    const lk_vec3 pattern = measure_pattern(&signatures[camera]);
    float ranks[LK_MAX_CAMERAS], changes[LK_MAX_CAMERAS] = {0}, most_change = FLT_MIN;
    lk_vec3 sides[LK_MAX_CAMERAS] = {0};
    for (int c = 0; c < count; c++) {
        ranks[c] = INFINITY;
        if (c == camera || !signatures[c].values) continue;
        const lk_lens other = lk_camera_lens(&signatures[c].camera);
        if (lk_dot(own.forward, other.forward) <= least_axis_cosine) continue;
        const lk_vec3 baseline = lk_sub(other.eye_mm, own.eye_mm);
        const lk_vec3 d = sides[c] =
            lk_unit((lk_vec3){lk_dot(baseline, own.right), lk_dot(baseline, own.down), 0});
        changes[c] = lk_dot(pattern, (lk_vec3){d.x * d.x, 2 * d.x * d.y, d.y * d.y}) + FLT_MIN;
        most_change = lk_max(most_change, changes[c]);
        ranks[c] = fabsf(
            logf(lk_length(baseline) / (0.25f * lk_max(lk_length(own.eye_mm), lk_length(other.eye_mm)))));
    }
    for (int c = 0; c < count; c++)
        ranks[c] =
            changes[c] < least_change * most_change ? INFINITY : ranks[c] + 1 - changes[c] / most_change;
    for (int found = 0; found < most; found++) {
        int best = camera;
        for (int c = 0; c < count; c++)
            if (ranks[c] < ranks[best]) best = c;
        if (best == camera) return found;
        chosen[found] = best, ranks[best] = INFINITY;
        for (int c = 0; c < count; c++) ranks[c] += 0.6f * lk_dot(sides[c], sides[best]);
    }
    return most;
}
