#include "acquire/virtual/bust/acting.h"

#include "acquire/virtual/bust/asymmetry.h"
#include "acquire/virtual/bust/muscles.h"
#include "acquire/virtual/bust/organs.h"
#include "acquire/virtual/bust/teeth.h"
#include "core/memory.h"

// Shut lids and lips press into each other, or eyes and teeth would glint between them.
#define OVERLAP_MM 0.2f

typedef struct {
    lk_kit kit;
    const lk_sculpt *sculpt;
    const lk_action_units *units;
    lk_face_joints joints;
} act;

// Where the sculpt's vertex goes, or a point that is held `offset_mm` from it.
static lk_vec3 pose_skin(const act *a, size_t vertex, lk_vec3 offset_mm) {
    const lk_vec3 shut = a->sculpt->cage.positions_mm[vertex];
    const lk_rim_place rim = a->sculpt->rims[vertex];
    lk_vec3 p = lk_lids_move(&a->joints.lids[shut.x < 0 ? LK_FACE_RIGHT : LK_FACE_LEFT], shut, rim);
    p.y -= OVERLAP_MM * rim.side * 4 * rim.inward * (1 - rim.inward);
    p = lk_add(lk_bust_lopside(lk_add(p, offset_mm)), lk_muscles_pull(a->units, shut, rim));
    return lk_jaw_move(&a->joints.jaw, p, lk_jaw_share(&a->joints.jaw, shut, rim));
}

static void line_lids(const act *a) {
    const lk_asset *bust = a->kit.bust;
    for (size_t t = 0; t < a->kit.bare.triangle_count; t++) {
        const uint32_t *corner = bust->mesh.triangles[t].corner;
        float inward = 0;
        for (int k = 0; k < 3; k++) inward += a->sculpt->rims[corner[k]].inward / 3;
        if (inward < 0.3f || a->sculpt->cage.positions_mm[corner[0]].y < 0) continue;
        for (size_t k = 0; k < 3; k++)
            bust->uvs[3 * t + k] = lk_swatch_uv(bust, LK_SWATCH_LID_LINING, 0.5f, 0.5f);
    }
}

static void add_eyes(const act *a) {
    const lk_mesh *mesh = &a->kit.bust->mesh;
    const size_t first = mesh->vertex_count;
    const lk_vec2 gaze_deg = a->joints.gaze_deg;
    const lk_rotation gaze =
        lk_rotation_compose(lk_rotation_about((lk_vec3){0, 1, 0}, gaze_deg.x * LK_PI / 180),
                            lk_rotation_about((lk_vec3){-1, 0, 0}, gaze_deg.y * LK_PI / 180));
    lk_organs_add_eyeball(&a->kit, lk_eye_centre_mm, gaze);
    lk_organs_add_eyeball(&a->kit, lk_times(lk_eye_centre_mm, (lk_vec3){-1, 1, 1}), gaze);
    for (size_t v = first; v < mesh->vertex_count; v++)
        mesh->positions_mm[v] = lk_bust_lopside(mesh->positions_mm[v]);
}

static void add_teeth(const act *a) {
    const lk_mesh *mesh = &a->kit.bust->mesh;
    lk_teeth_add(&a->kit, true);
    const size_t first = mesh->vertex_count;
    lk_teeth_add(&a->kit, false);
    for (size_t v = first; v < mesh->vertex_count; v++)
        mesh->positions_mm[v] = lk_jaw_move(&a->joints.jaw, mesh->positions_mm[v], 1);
}

// A vertex at the end of the lips' rim.
typedef struct {
    uint32_t vertex;
    float round_rad;
} hem;

static int compare_hems(const void *a, const void *b) {
    const float first = ((const hem *)a)->round_rad, second = ((const hem *)b)->round_rad;
    return (first > second) - (first < second);
}

static int find_hems(hem *out, const lk_sculpt *sculpt) {
    int count = 0;
    for (uint32_t v = 0; v < sculpt->cage.vertex_count; v++) {
        const lk_vec3 p = sculpt->cage.positions_mm[v];
        if (sculpt->rims[v].inward < 0.999f || p.y > 0) continue;
        out[count++] = (hem){v, copysignf(acosf(p.x / (LK_MOUTH_CORNER_MM + 0.5f)), sculpt->rims[v].side)};
    }
    qsort(out, (size_t)count, sizeof *out, compare_hems);
    out[count] = out[0];
    return count + 1;
}

// The inside of the lips and cheeks, which hangs from the rim and closes at the throat.
static lk_status add_mouth_lining(const act *a, lk_error *err) {
    enum { ROWS = 6, ON_LIPS = 2 };
    // Half the width and height of each row, and its z in front and at the sides
    static const float rows_mm[ROWS][4] = {
        {0}, {3, 10, -1, -2}, {34, 19, 62, 46}, {34, 18, 35, 30}, {22, 12, 14, 14}, {0, 0, 10, 10}};
    hem *hems;
    lk_vec3 *points = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(hems, a->sculpt->cage.vertex_count, err));
    const int count = find_hems(hems, a->sculpt);
    LK_TRY(LK_ALLOCATE(points, ROWS * count, err));
    for (int i = 0; i < ROWS * count; i++) {
        const float *row = rows_mm[i / count], round_rad = hems[i % count].round_rad;
        const float across = cosf(round_rad), up = sinf(round_rad);
        const lk_vec3 p = {row[0] * across, row[1] * up, lk_mix(row[2], row[3], across * across)};
        points[i] = i / count < ON_LIPS ? pose_skin(a, hems[i % count].vertex, p)
                                        : lk_jaw_move(&a->joints.jaw, lk_add(p, (lk_vec3){0, -34, 0}),
                                                      lk_smoothstep(0.7f, -0.7f, up));
    }
    lk_kit_add_sheet(&a->kit, points, count, ROWS, LK_SWATCH_MOUTH_LINING);
done:
    free(points);
    free(hems);
    return status;
}

lk_status lk_bust_act(lk_asset *bust, const lk_sculpt *sculpt, const lk_action_units *units,
                      const lk_job *job, lk_error *err) {
    act a = {.sculpt = sculpt, .units = units, .joints = lk_muscles_joints(units)};
    lk_status status;
    LK_TRY(lk_kit_create(&a.kit, bust, err));
#pragma omp parallel for schedule(dynamic, 1024) num_threads(lk_job_threads(job))
    for (size_t v = 0; v < sculpt->cage.vertex_count; v++)
        bust->mesh.positions_mm[v] = pose_skin(&a, v, (lk_vec3){0});
    line_lids(&a);
    add_eyes(&a);
    add_teeth(&a);
    LK_TRY(add_mouth_lining(&a, err));
done:
    lk_kit_free(&a.kit);
    return status;
}
