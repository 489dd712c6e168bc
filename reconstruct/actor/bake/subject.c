#include "reconstruct/actor/bake/subject.h"

#include "core/memory.h"
#include "reconstruct/actor/bake/probe.h"
#include "render/asset/displaced.h"

#include <string.h>

// How far the scan may lie from the template. Toward what the fit had to guess, and the linings of lips and
// lids, it must lie ever closer, so that they do not take the colour of an ear, teeth or eyes. No camera sees
// a lid's.
#define SKIN_REACH_MM 5.0f
#define INNER_REACH_MM 1.0f
#define SOCKET_REACH_MM 0.01f
#define REACH_GROWTH 0.4f
enum { REACH_SWEEPS = 8 };

// A texel is sampled at least this densely, in pixels, up to a limit along each side.
#define SAMPLE_SPACING_PX 1.3f
enum { MOST_SAMPLES_ACROSS = 16 };

static lk_status place(lk_bake_subject *s, const lk_followed *followed, lk_error *err) {
    const lk_mesh *mesh = &s->actor->head.polygons.mesh;
    const lk_pose scan_from_neutral =
        followed ? lk_pose_inverse(followed->neutral_from_scan) : lk_pose_identity;
    const lk_vec3 *skin_mm = followed ? followed->skin_mm : mesh->positions_mm;
    lk_status status;
    LK_TRY(LK_ALLOCATE(s->positions_mm, mesh->vertex_count + 1, err));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        s->positions_mm[v] = lk_pose_point(&scan_from_neutral, skin_mm[v]);
    if (!followed || !followed->slips_mm) goto done;
    LK_TRY(LK_ALLOCATE(s->slips_mm, 3 * mesh->triangle_count, err));
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        s->slips_mm[i] = lk_pose_direction(&scan_from_neutral, followed->slips_mm[i]);
done:
    return status;
}

static void find_reach(const lk_bake_subject *s) {
    const lk_template *head = &s->actor->head;
    const lk_mesh *mesh = &head->polygons.mesh;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        s->reach_mm[v] = head->regions[v] == LK_REGION_SKIN
                             ? lk_mix(INNER_REACH_MM, SKIN_REACH_MM, s->actor->seen[v])
                         : head->regions[v] == LK_REGION_SOCKET ? SOCKET_REACH_MM
                                                                : INNER_REACH_MM;
    for (int sweep = 0; sweep < REACH_SWEEPS; sweep++)
        for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
            const uint32_t *corner = mesh->triangles[i / 3].corner, from = corner[i % 3],
                           to = corner[(i + 1) % 3];
            const float length_mm = lk_length(lk_sub(s->positions_mm[to], s->positions_mm[from]));
            // Beyond the radius of a tight curve, as on an ear, the normals cross and the displaced skin
            // would fold.
            const float radius_mm =
                length_mm / (lk_length(lk_sub(s->space.normals[to], s->space.normals[from])) + 1e-6f);
            const float most_mm = lk_min(s->reach_mm[from] + REACH_GROWTH * length_mm,
                                         lk_max(0.7f * radius_mm, INNER_REACH_MM));
            s->reach_mm[to] = lk_min(most_mm, s->reach_mm[to]);
        }
}

static lk_vec2 texel_size_mm(const lk_bake_subject *s, size_t triangle) {
    const lk_polygons *polygons = &s->actor->head.polygons;
    const uint32_t *c = polygons->mesh.triangles[triangle].corner;
    const lk_vec3 b = lk_sub(s->positions_mm[c[1]], s->positions_mm[c[0]]),
                  d = lk_sub(s->positions_mm[c[2]], s->positions_mm[c[0]]);
    lk_vec2 across, down;
    lk_uv_steps(&across, &down, polygons, triangle, s->actor->map_size);
    return (lk_vec2){lk_length(lk_within((lk_vec3){0}, b, d, across.x, across.y)),
                     lk_length(lk_within((lk_vec3){0}, b, d, down.x, down.y))};
}

lk_status lk_bake_subject_open(lk_bake_subject *out, const lk_actor *actor, const lk_followed *followed,
                               lk_actor_source *source, const lk_job *job, lk_error *err) {
    const lk_mesh *mesh = &actor->head.polygons.mesh;
    lk_mesh cover = {.vertex_count = mesh->vertex_count};
    lk_status status;
    *out = (lk_bake_subject){.actor = actor};
    LK_TRY(place(out, followed, err));
    LK_TRY(lk_tangent_space_create(&out->space, &actor->head.polygons, out->positions_mm, err));
    LK_TRY(LK_ALLOCATE(out->texel_mm, mesh->triangle_count, err));
    LK_TRY(LK_ALLOCATE(cover.triangles, mesh->triangle_count, err));
    LK_TRY(LK_ALLOCATE(out->reach_mm, mesh->vertex_count, err));
    find_reach(out);
    cover.positions_mm = out->positions_mm;
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        out->texel_mm[t] = texel_size_mm(out, t);
        if (lk_triangle_is_baked(&actor->head, t))
            cover.triangles[cover.triangle_count++] = mesh->triangles[t];
    }
    status = lk_bake_views_open(&out->views, source, &cover, job, err);
done:
    free(cover.triangles);
    return status;
}

void lk_bake_subject_free(lk_bake_subject *subject) {
    free(subject->positions_mm);
    free(subject->slips_mm);
    free(subject->texel_mm);
    free(subject->reach_mm);
    lk_tangent_space_free(&subject->space);
    lk_bake_views_free(&subject->views);
    *subject = (lk_bake_subject){0};
}

lk_status lk_bake_subject_load(lk_bake_subject *subject, const lk_bake_pass *pass, const lk_job *job,
                               lk_error *err) {
    subject->pass = *pass;
    return lk_bake_views_load(&subject->views, pass, job, err);
}

// What the texels of one triangle share.
typedef struct {
    uint32_t triangle;
    int columns, rows; // of a texel's samples
    lk_vec2 across, down;
    float reach_mm[3];
} footing;

static footing footing_of(const lk_bake_subject *s, uint32_t triangle) {
    const lk_template *head = &s->actor->head;
    const float scale = 1 / (SAMPLE_SPACING_PX * s->views.pixel_mm);
    footing f = {triangle, .columns = (int)lk_min(s->texel_mm[triangle].x * scale + 1, MOST_SAMPLES_ACROSS),
                 .rows = (int)lk_min(s->texel_mm[triangle].y * scale + 1, MOST_SAMPLES_ACROSS)};
    if (f.columns * f.rows > 1)
        lk_uv_steps(&f.across, &f.down, &head->polygons, triangle, s->actor->map_size);
    for (int k = 0; k < 3; k++)
        f.reach_mm[k] = s->reach_mm[head->polygons.mesh.triangles[triangle].corner[k]];
    return f;
}

typedef struct {
    lk_probe_lines lines;
    int owners[LK_PROBE_LINES];
    float shares[LK_PROBE_LINES];
} queue;

// Adds to sums that are weighted by trust.
LK_INLINE void flush(lk_skin_sample *sums, queue *q, const lk_bake_subject *s) {
    lk_skin_sample samples[LK_PROBE_LINES];
    lk_probe(samples, &q->lines, &s->views);
    for (int i = 0; i < q->lines.count; i++) {
        lk_skin_sample *sum = &sums[q->owners[i]];
        lk_lanes trust;
        lk_sample_trust(&trust, &samples[i]);
        sum->values += samples[i].values * trust * q->shares[i];
        sum->found += samples[i].found * q->shares[i], sum->sure += samples[i].sure * q->shares[i];
        sum->weight += samples[i].weight * q->shares[i];
    }
    q->lines.count = 0;
}

LK_INLINE void add_line(lk_probe_lines *lines, const lk_bake_subject *s, const footing *f, lk_uv_texel spot,
                        float guess_mm) {
    const lk_mesh *mesh = &s->actor->head.polygons.mesh;
    const float w = 1 - spot.u - spot.v;
    lk_vec3 point_mm = lk_vectors_at(s->positions_mm, mesh, spot);
    if (s->slips_mm) {
        const lk_vec3 *slips = s->slips_mm + 3 * (size_t)spot.triangle;
        point_mm =
            lk_add_scaled(lk_add_scaled(point_mm, slips[0], 4 * w * spot.u), slips[1], 4 * spot.u * spot.v);
        point_mm = lk_add_scaled(point_mm, slips[2], 4 * spot.v * w);
    }
    const float reach_mm = w * f->reach_mm[0] + spot.u * f->reach_mm[1] + spot.v * f->reach_mm[2];
    lk_probe_add(lines, point_mm, lk_unit(lk_vectors_at(s->space.normals, mesh, spot)), guess_mm,
                 lk_max(reach_mm, SOCKET_REACH_MM));
}

LK_INLINE void finish(lk_skin_sample *sum, const lk_bake_subject *s, lk_uv_texel spot) {
    lk_lanes trust;
    lk_sample_trust(&trust, sum);
    sum->values /= trust + 1e-20f;
    if (!(sum->sure > 0)) return;
    const lk_tangent_frame frame =
        lk_tangent_frame_at(&s->space, &s->actor->head.polygons, spot.triangle, spot.u, spot.v);
    if (lk_baked_is_normal(s->pass.maps[0]))
        lk_lanes_set3(&sum->values, LK_LANE_FIRST,
                      lk_tangent_encode(frame, lk_lanes_get3(&sum->values, LK_LANE_FIRST)));
    lk_lanes_set3(&sum->values, LK_LANE_SECOND,
                  lk_tangent_encode(frame, lk_lanes_get3(&sum->values, LK_LANE_SECOND)));
    // A normal that lies almost along the skin was measured on something else, and would be drawn black.
    sum->sure *= lk_smoothstep(0.25f, 0.5f, sum->values[LK_LANE_SECOND + 2]);
}

LK_KERNEL static void bake_measure_spots(lk_skin_sample *out, const lk_uv_texel *spots,
                                         const lk_lanes *expected, int count, const lk_bake_subject *s) {
    footing f = {.triangle = LK_NO_TRIANGLE};
    queue q;
    q.lines.count = 0;
    memset(out, 0, (size_t)count * sizeof *out);
    for (int i = 0; i < count; i++) {
        if (spots[i].triangle != f.triangle) f = footing_of(s, spots[i].triangle);
        const float width = 1 / (float)f.columns, height = 1 / (float)f.rows;
        for (int row = 0; row < f.rows; row++)
            for (int column = 0; column < f.columns; column++) {
                const float x = ((float)column + 0.5f) * width - 0.5f,
                            y = ((float)row + 0.5f) * height - 0.5f;
                lk_uv_texel spot = spots[i];
                spot.u += x * f.across.x + y * f.down.x, spot.v += x * f.across.y + y * f.down.y;
                q.owners[q.lines.count] = i, q.shares[q.lines.count] = width * height;
                add_line(&q.lines, s, &f, spot, expected[i][LK_LANE_HEIGHT]);
                if (q.lines.count == LK_PROBE_LINES) flush(out, &q, s);
            }
    }
    flush(out, &q, s);
    for (int i = 0; i < count; i++) finish(out + i, s, spots[i]);
}

void lk_bake_measure(lk_skin_sample *out, const lk_uv_texel *spots, const lk_lanes *expected, int count,
                     const lk_bake_subject *subject) {
    bake_measure_spots(out, spots, expected, count, subject);
}
