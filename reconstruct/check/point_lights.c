// Given rough normals, a frame's shading tells where its light stood. The normals come from the gradients, or
// else from all the single lights together, which a few wrong ones do not spoil.
#include "core/memory.h"
#include "reconstruct/check/checks.h"

static const float most_error_deg = 35;
enum { FEWEST_LIGHTS = 12, STEP = 3, FEWEST_SITES = 60 };

// Normal equations for the vector v that best gives `along` . v = value.
typedef struct {
    lk_vec3 rows[3], right;
    int count;
} fit;

static void add_to_fit(fit *f, lk_vec3 along, float value) {
    f->rows[0] = lk_add_scaled(f->rows[0], along, along.x);
    f->rows[1] = lk_add_scaled(f->rows[1], along, along.y);
    f->rows[2] = lk_add_scaled(f->rows[2], along, along.z);
    f->right = lk_add_scaled(f->right, along, value);
    f->count++;
}

// By Cramer's rule. Zero if the directions lie too near a plane.
static lk_vec3 solve_fit(const fit *f) {
    const float trace = f->rows[0].x + f->rows[1].y + f->rows[2].z;
    if (!(lk_determinant(f->rows) > 1e-3f * trace * trace * trace)) return (lk_vec3){0};
    return lk_solve3(f->rows, f->right);
}

typedef struct {
    lk_shot *shot;
    lk_vec3 direction;
    float gain; // brings its picture to a light of the first one's power
} lamp;

// Shadows are left out, as the values far below the pixel's mean.
static lk_vec3 scaled_normal(const lamp *lamps, int count, size_t at) {
    float mean = 0;
    for (int k = 0; k < count; k++) mean += lamps[k].gain * lamps[k].shot->picture.pixels[at] / (float)count;
    fit f = {0};
    for (int k = 0; k < count; k++) {
        const float value = lamps[k].gain * lamps[k].shot->picture.pixels[at];
        if (value > 0.25f * mean) add_to_fit(&f, lamps[k].direction, lk_min(value, 5 * mean));
    }
    return f.count < FEWEST_LIGHTS / 2 ? (lk_vec3){0} : solve_fit(&f);
}

typedef struct {
    size_t at;
    lk_vec3 normal;
    float albedo;
} site;

static int choose_sites(site *sites, const lk_survey *survey, const lamp *lamps, int lamp_count) {
    int count = 0;
    for (int y = 0; y < survey->camera.height; y += STEP)
        for (int x = 0; x < survey->camera.width; x += STEP) {
            const size_t at = lk_image_index(&survey->even, x, y);
            if (!lk_survey_inside(survey, at)) continue;
            const lk_vec3 scaled = survey->normals.pixels ? lk_scale(lk_image_get3(&survey->normals, at),
                                                                     survey->even.pixels[at])
                                                          : scaled_normal(lamps, lamp_count, at);
            sites[count] = (site){at, lk_unit(scaled), lk_length(scaled)};
            count += sites[count].albedo > 0;
        }
    return count;
}

// Highlights are cut down and shadows left out. A light that should reach little of the subject is not
// judged.
static void check_lamp(lk_survey *survey, const lamp *l, const site *sites, int count, float *shading) {
    int facing = 0;
    for (int i = 0; i < count; i++) {
        shading[i] = l->shot->picture.pixels[sites[i].at] / sites[i].albedo;
        facing += lk_dot(sites[i].normal, l->direction) > 0.3f;
    }
    if (facing < count / 2) return;
    const float bright = lk_select(shading, count, 0.85f);
    fit f = {0};
    for (int i = 0; i < count; i++) {
        const float value = l->shot->picture.pixels[sites[i].at] / sites[i].albedo;
        if (value > 0.2f * bright) add_to_fit(&f, sites[i].normal, lk_min(value, 1.2f * bright));
    }
    const lk_vec3 found = lk_unit(solve_fit(&f));
    if (f.count < FEWEST_SITES || lk_dot(found, found) == 0) return;
    const float error_deg = acosf(lk_clamp(lk_dot(found, l->direction), -1, 1)) * 180 / LK_PI;
    // With gradients, the normals do not depend on the single lights.
    if (error_deg > most_error_deg)
        lk_survey_report(
            survey, l->shot,
            (lk_finding){LK_FINDING_LIGHTING, !survey->normals.pixels, .measured = error_deg, most_error_deg},
            "is lit from %.0f degrees away from light %d, which it claims (limit %g)", error_deg,
            l->shot->frame->led, most_error_deg);
}

// A parallel frame's highlights would mislead, so it is used only where the camera has no other.
static int list_lamps(lamp *lamps, const lk_survey *survey) {
    const lk_light *lights = survey->take->rig.lights;
    const bool has_cross = lk_survey_find(survey, LK_LIGHT_POINT, LK_CROSS);
    int count = 0;
    for (lk_shot *shot = survey->shots; shot < survey->shots + survey->count; shot++) {
        const lk_frame *frame = shot->frame;
        if (frame->light != LK_LIGHT_POINT || shot->blamed || (has_cross && frame->polarization != LK_CROSS))
            continue;
        const lk_light *light = &lights[frame->led];
        const float power = light->intensity[1] * frame->levels[frame->led];
        const float distance = lk_length(light->position_mm) / (lk_length(lights->position_mm) + FLT_MIN);
        if (power > 0)
            lamps[count++] = (lamp){shot, lk_unit(light->position_mm), lk_square(distance) / power};
    }
    return count;
}

lk_status lk_check_point_lights(lk_survey *survey, lk_error *err) {
    lamp *lamps = NULL;
    site *sites = NULL;
    float *shading = NULL;
    lk_status status = LK_OK;
    if (survey->faulty) return LK_OK;
    LK_TRY(LK_ALLOCATE(lamps, survey->count, err));
    const int lamp_count = list_lamps(lamps, survey);
    if (lamp_count < (survey->normals.pixels ? 1 : FEWEST_LIGHTS)) goto done;
    LK_TRY(LK_ALLOCATE(sites, lk_image_area(&survey->even), err));
    LK_TRY(LK_ALLOCATE(shading, lk_image_area(&survey->even), err));
    const int count = choose_sites(sites, survey, lamps, lamp_count);
    for (int k = 0; k < lamp_count; k++) check_lamp(survey, &lamps[k], sites, count, shading);
done:
    free(lamps);
    free(sites);
    free(shading);
    return status;
}
