#include "reconstruct/actor/bake/survey.h"

#include "core/memory.h"
#include "render/asset/displaced.h"

// Close enough that no wrinkle passes between the spots.
#define SPACING_MM 0.7f

enum { MOST_SPOTS_IN_TRIANGLE = 4096, BATCH = 256 };

// Counts the spots, or once there is room, places them.
static void visit_triangles(lk_survey *survey, const lk_bake_subject *neutral) {
    const lk_template *head = &neutral->actor->head;
    const lk_vec3 *p = neutral->positions_mm;
    survey->count = 0;
    for (uint32_t t = 0; t < head->polygons.mesh.triangle_count; t++) {
        if (!lk_triangle_is_baked(head, t)) continue;
        const uint32_t *c = head->polygons.mesh.triangles[t].corner;
        const float area_mm2 = lk_length(lk_cross(lk_sub(p[c[1]], p[c[0]]), lk_sub(p[c[2]], p[c[0]]))) / 2;
        const float each_mm2 = lk_max(neutral->texel_mm[t].x * neutral->texel_mm[t].y, lk_square(SPACING_MM));
        const int count = (int)lk_min(area_mm2 / each_mm2 + 1, MOST_SPOTS_IN_TRIANGLE);
        for (int i = 0; survey->spots && i < count; i++) {
            // Rings of equal area from the first corner, and the golden ratio's steps along them.
            const float out = sqrtf(((float)i + 0.5f) / (float)count),
                        along = fmodf(0.5f + 0.618034f * (float)i, 1);
            survey->spots[survey->count + (size_t)i] = (lk_uv_texel){t, out * (1 - along), out * along, 0};
            survey->areas_mm2[survey->count + (size_t)i] = area_mm2 / (float)count;
        }
        survey->count += (size_t)count;
    }
}

lk_status lk_survey_create(lk_survey *out, const lk_bake_subject *neutral, lk_error *err) {
    lk_status status;
    *out = (lk_survey){0};
    visit_triangles(out, neutral);
    LK_TRY(LK_ALLOCATE(out->areas_mm2, out->count, err));
    LK_TRY(LK_ALLOCATE(out->spots, out->count, err));
    visit_triangles(out, neutral);
done:
    return status;
}

void lk_survey_free(lk_survey *survey) {
    free(survey->spots);
    free(survey->areas_mm2);
    *survey = (lk_survey){0};
}

lk_status lk_survey_measure(lk_skin_sample **out, const lk_survey *survey, const lk_lanes *expected,
                            const lk_bake_subject *subject, const lk_job *job, lk_error *err) {
    const lk_status status = LK_ALLOCATE(*out, survey->count, err);
    if (status) return status;
#pragma omp parallel for schedule(dynamic, 16) num_threads(lk_job_threads(job))
    for (size_t i = 0; i < survey->count; i += BATCH)
        lk_bake_measure(*out + i, survey->spots + i, expected + i,
                        survey->count - i < BATCH ? (int)(survey->count - i) : BATCH, subject);
    return LK_OK;
}

lk_status lk_survey_sum(lk_vertex_sums **out, const lk_survey *survey, const lk_skin_sample *samples,
                        const lk_mesh *mesh, lk_error *err) {
    const lk_status status = LK_ALLOCATE(*out, mesh->vertex_count, err);
    for (size_t i = 0; !status && i < survey->count; i++) {
        const lk_uv_texel spot = survey->spots[i];
        const float shares[3] = {1 - spot.u - spot.v, spot.u, spot.v};
        lk_lanes trust;
        lk_sample_trust(&trust, &samples[i]);
        for (int k = 0; k < 3; k++) {
            lk_vertex_sums *sums = *out + mesh->triangles[spot.triangle].corner[k];
            const float area_mm2 = shares[k] * survey->areas_mm2[i];
            const lk_lanes weighted = trust * area_mm2 * samples[i].values;
            sums->trust += trust * area_mm2, sums->values += weighted,
                sums->squares += weighted * samples[i].values;
            sums->area_mm2 += area_mm2, sums->weight += samples[i].sure * area_mm2 * samples[i].weight;
        }
    }
    return status;
}
