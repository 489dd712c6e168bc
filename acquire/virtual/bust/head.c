#include "acquire/virtual/bust/head.h"

#include "acquire/virtual/bust/landmarks.h"
#include "acquire/virtual/bust/nose.h"
#include "acquire/virtual/bust/solid.h"
#include "acquire/virtual/bust/swells.h"
#include "core/memory.h"
#include "core/solve/least_squares.h"

// The spline works in decimetres, which keeps its equations well scaled.
#define DM_PER_MM 0.01

// Added to each landmark's own term, so that the skin may miss it slightly rather than ripple.
#define SLACK 1e-5

#define GRADIENT_STEP_MM 0.05f

enum { LANES = 8, TRENDS = 3, LONGEST_RAY_MM = 250 };

static float armature(lk_vec3 p) {
    static const lk_oval cranium = {{0, 62, -20}, {75, 84, 97}}, face = {{0, -8, 12}, {63, 76, 66}};
    static const lk_oval shoulders = {{0, -190, -54}, {180, 72, 80}};
    float neck = lk_solid_rod((lk_vec3){0, 20, -30}, (lk_vec3){0, -190, -50}, 55, p);
    float head = lk_solid_join(lk_solid_oval(&cranium, p), lk_solid_oval(&face, p), 40);
    return lk_solid_join(head, lk_solid_join(neck, lk_solid_oval(&shoulders, p), 75), 25);
}

// Distance cubed, the kernel that bends least, from a centre and from its mirror image.
LK_INLINE double influence(const lk_head *head, int centre, double x, double y, double z) {
    double dy = y - head->y[centre], dz = z - head->z[centre], across = dy * dy + dz * dz;
    double to_left = x - head->x[centre], to_right = x + head->x[centre];
    double left = to_left * to_left + across, right = to_right * to_right + across;
    return left * sqrt(left) + right * sqrt(right);
}

// A fixed number of partial sums makes every instruction set round alike.
LK_KERNEL static double head_correction(const lk_head *head, double x, double y, double z) {
    double lanes[LANES] = {0}, sum = head->trend[0] + head->trend[1] * y + head->trend[2] * z;
    for (int first = 0; first < head->count; first += LANES)
#pragma omp simd
        for (int k = 0; k < LANES; k++)
            lanes[k] += head->weight[first + k] * influence(head, first + k, x, y, z);
    for (int k = 0; k < LANES; k++) sum += lanes[k];
    return sum;
}

// Of a field that is `value` at `p`, by forward differences.
static lk_vec3 gradient(const lk_head *head, lk_head_field *field, lk_vec3 p, float value) {
    lk_vec3 rise = {field(head, (lk_vec3){p.x + GRADIENT_STEP_MM, p.y, p.z}) - value,
                    field(head, (lk_vec3){p.x, p.y + GRADIENT_STEP_MM, p.z}) - value,
                    field(head, (lk_vec3){p.x, p.y, p.z + GRADIENT_STEP_MM}) - value};
    return lk_scale(rise, 1 / GRADIENT_STEP_MM);
}

// Each landmark asks for a correction on the skin, and for the same one a little way under it. Otherwise
// the spline could steepen, flatten or even reverse the field across the skin.
static void place_centres(lk_head *out, double *corrections) {
    const float depth_mm = 10;
    lk_head bare = {0};
    for (int i = 0; i < lk_bust_landmark_count; i++) {
        lk_vec3 on_skin = lk_bust_landmarks_mm[i];
        lk_vec3 outward =
            lk_unit(gradient(&bare, lk_head_without_nose, on_skin, lk_head_without_nose(&bare, on_skin)));
        for (int layer = 0; layer < 2; layer++) {
            lk_vec3 p = lk_add_scaled(on_skin, outward, -depth_mm * (float)layer);
            int centre = out->count++;
            out->x[centre] = p.x * DM_PER_MM;
            out->y[centre] = p.y * DM_PER_MM;
            out->z[centre] = p.z * DM_PER_MM;
            corrections[centre] = -armature(on_skin);
        }
    }
}

lk_status lk_head_fit(lk_head *out, lk_error *err) {
    *out = (lk_head){0};
    double *matrix = NULL, solution[LK_HEAD_MOST_CENTRES + TRENDS] = {0};
    place_centres(out, solution);
    int count = out->count, size = count + TRENDS;
    lk_status status;
    LK_TRY(LK_ALLOCATE(matrix, size * size, err));
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < count; j++)
            matrix[i * size + j] = influence(out, j, out->x[i], out->y[i], out->z[i]) + (i == j ? SLACK : 0);
        const double trend[TRENDS] = {1, out->y[i], out->z[i]};
        for (int k = 0; k < TRENDS; k++)
            matrix[i * size + count + k] = matrix[(count + k) * size + i] = trend[k];
    }
    LK_TRY(lk_least_squares(solution, NULL, matrix, size, size, 1e-13, err));
    for (int i = 0; i < count; i++) out->weight[i] = solution[i];
    for (int k = 0; k < TRENDS; k++) out->trend[k] = solution[count + k];
done:
    free(matrix);
    return status;
}

float lk_head_without_nose(const lk_head *head, lk_vec3 p) {
    return armature(p) - lk_swells_height_mm(p) +
           (float)head_correction(head, p.x * DM_PER_MM, p.y * DM_PER_MM, p.z * DM_PER_MM);
}

float lk_head_with_nose(const lk_head *head, lk_vec3 p) {
    return lk_nose_join(lk_head_without_nose(head, p), lk_left_side(p));
}

lk_vec3 lk_head_cast(const lk_head *head, lk_head_field *field, lk_vec3 inside, lk_vec3 direction) {
    float near = 0, far = 0, depth = -field(head, inside);
    while (depth > 0 && far < LONGEST_RAY_MM) {
        near = far;
        far += lk_clamp(0.7f * depth, 1, 30);
        depth = -field(head, lk_add_scaled(inside, direction, far));
    }
    while (far - near > 0.01f) {
        float middle = (near + far) / 2;
        if (field(head, lk_add_scaled(inside, direction, middle)) < 0)
            near = middle;
        else
            far = middle;
    }
    return lk_add_scaled(inside, direction, far);
}

// Newton's method, along the gradient at the start.
lk_vec3 lk_head_settle(const lk_head *head, lk_vec3 p) {
    float distance = lk_head_with_nose(head, p);
    lk_vec3 slope = gradient(head, lk_head_with_nose, p, distance);
    if (p.x == 0) slope.x = 0;
    lk_vec3 inward = lk_scale(slope, -1 / lk_max(lk_dot(slope, slope), 0.25f));
    p = lk_add_scaled(p, inward, distance);
    return lk_add_scaled(p, inward, lk_head_with_nose(head, p));
}
