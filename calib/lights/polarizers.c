#include "calib/lights/polarizers.h"

#include "core/image/statistics.h"
#include "core/memory.h"
#include "core/solve/fit.h"

enum { LEAST_PAIRS = 5 };

#define MOST_LEAK 0.4f
#define MOST_MISFIT 3.0f

// One camera's usable pairs.
typedef struct {
    lk_filters *filters;
    int view, count, lights[LK_DESIGN_MAX_LIGHTS];
} camera_pairs;

static camera_pairs list_pairs(lk_filters *filters, int view) {
    camera_pairs own = {.filters = filters, .view = view};
    const lk_rig *rig = filters->pairs->rig;
    for (int light = 0; light < rig->light_count; light++)
        if (lk_pair_is_usable(lk_pair_of(filters->pairs, light, view)) &&
            rig->lights[light].intensity[1] > 0 && (!rig->drives || rig->drives[light].parallel_gain > 0))
            own.lights[own.count++] = light;
    return own;
}

// The unknowns are the green leak and the turn of the camera's filter, which the last residual holds near
// level.
static void camera_misfits(double *residuals, const double *x, void *context) {
    const camera_pairs *own = context;
    lk_camera_filter *camera = &own->filters->cameras[own->view];
    camera->leak[1] = (float)x[0], camera->turn_rad = (float)x[1];
    for (int i = 0; i < own->count; i++)
        residuals[i] = lk_filters_misfit(own->filters, own->lights[i], own->view, (lk_filter_turns){0}).x;
    residuals[own->count] = x[1] / 0.2;
}

// Appends the size of each pair's misfit to `misfits`.
static lk_status fit_camera(float *misfits, int *count, camera_pairs *own, lk_error *err) {
    double x[2] = {0.02, 0}, residuals[LK_DESIGN_MAX_LIGHTS + 1] = {0};
    const lk_status status = lk_fit(
        x, NULL, &(lk_fit_problem){camera_misfits, own, 2, own->count + 1, (double[]){1e-3, 2e-3}, 2}, err);
    if (status) return status;
    x[0] = lk_clamp((float)x[0], 0, 0.5f);
    camera_misfits(residuals, x, own);
    float scales[LK_DESIGN_MAX_LIGHTS];
    for (int i = 0; i < own->count; i++) {
        const lk_pair *pair = lk_pair_of(own->filters->pairs, own->lights[i], own->view);
        const lk_pair_split due =
            lk_filters_split(own->filters, own->lights[i], own->view, (lk_filter_turns){0});
        scales[i] = (pair->cross.flux.y + pair->parallel.flux.y) /
                    lk_mix(due.cross.x + due.parallel.x, due.cross.y + due.parallel.y, (float)x[0]);
        misfits[(*count)++] = fabsf((float)residuals[i]);
    }
    own->filters->cameras[own->view].scale = lk_select(scales, own->count, 0.5f);
    return LK_OK;
}

// Keeps the finish that explains the pairs best.
static lk_status fit_cameras(lk_polarizer_calibration *out, lk_error *err) {
    float *misfits, least = FLT_MAX;
    lk_status status;
    LK_TRY(LK_ALLOCATE(misfits, out->pairs.rig->light_count * out->pairs.set.count, err));
    for (lk_finish finish = 0; finish < LK_FINISH_COUNT; finish++) {
        lk_filters tried = {&out->pairs, out->filters.design, finish, {{{0}, 0, 0}}};
        int count = 0;
        for (int v = 0; v < out->pairs.set.count; v++) {
            camera_pairs own = list_pairs(&tried, v);
            out->seen[v] = own.count >= LEAST_PAIRS;
            if (out->seen[v]) LK_TRY(fit_camera(misfits, &count, &own, err));
        }
        // Finishes differ most in the lights at the side, which the median would pass over.
        const float misfit = lk_select(misfits, count, 0.75f);
        if (misfit < least)
            least = misfit, out->filters = tried, out->misfit = lk_select(misfits, count, 0.5f);
    }
done:
    free(misfits);
    return status;
}

// cross x due parallel = parallel x due cross is linear in the leak. Pairs count most where the filters
// should cross best.
static void fit_leaks(lk_polarizer_calibration *out, int view) {
    const camera_pairs own = list_pairs(&out->filters, view);
    lk_camera_filter *camera = &out->filters.cameras[view];
    lk_vec3 excess = {0}, slope = {0};
    for (int i = 0; i < own.count; i++) {
        const int light = own.lights[i];
        const lk_pair *pair = lk_pair_of(&out->pairs, light, view);
        if (out->verdicts[light].wrong ||
            fabsf(lk_filters_misfit(&out->filters, light, view, (lk_filter_turns){0}).x) > 4)
            continue;
        const lk_pair_split due = lk_filters_split(&out->filters, light, view, (lk_filter_turns){0});
        const float cross = lk_mix(due.cross.x, due.cross.y, camera->leak[1]) * camera->scale;
        const float weight = 1 / (lk_square(pair->cross.noise) + lk_square(0.1f * cross)) * due.cross.y /
                             (due.parallel.x + due.parallel.y);
        const lk_vec3 c = lk_scale(pair->cross.flux, weight), p = lk_scale(pair->parallel.flux, weight);
        excess = lk_add_scaled(lk_add_scaled(excess, c, due.parallel.x), p, -due.cross.x);
        slope = lk_add_scaled(lk_add_scaled(slope, p, due.cross.y - due.cross.x), c,
                              due.parallel.x - due.parallel.y);
    }
    camera->leak[0] = lk_max(excess.x / slope.x, 0), camera->leak[1] = lk_max(excess.y / slope.y, 0);
    camera->leak[2] = lk_max(excess.z / slope.z, 0);
}

static lk_status check_pairs(const lk_pairs *pairs, lk_error *err) {
    int shot = 0, clipped = 0, usable = 0;
    for (int i = 0; i < pairs->rig->light_count * pairs->set.count; i++) {
        const lk_pair *pair = &pairs->pairs[i];
        shot += pair->strength > 0, clipped += lk_pair_clips(pair), usable += lk_pair_is_usable(pair);
    }
    const char *path = pairs->set.take->path;
    if (shot < LEAST_PAIRS * pairs->set.count)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: fewer than %d lights have a cross and a parallel frame at one exposure; shoot "
                       "the sequence 'polarizers'",
                       path, LEAST_PAIRS);
    if (2 * usable >= shot) return LK_OK;
    if (2 * clipped > shot - usable)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: %d of %d highlights clip; use a glossy black ball, and a quarter of the "
                       "sequence's exposure",
                       path, clipped, shot);
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: %d of %d highlights are too faint; shoot again at four times the sequence's "
                   "exposure, and run 'likeness calibrate lights' again if a camera has moved",
                   path, shot - usable - clipped, shot);
}

static lk_status check_fit(const lk_polarizer_calibration *out, lk_error *err) {
    const char *path = out->pairs.set.take->path;
    if (out->filters.finish == LK_FINISH_CHROME)
        return lk_fail(
            err, LK_BAD_INPUT,
            "%s: the darkest ball mirrors as a metal does, which skin does not; add a glossy black ball",
            path);
    if (out->misfit > MOST_MISFIT)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: most highlights do not follow the stage's polariser pattern; check its "
                       "`pattern`, and that the cameras' filters are level",
                       path);
    for (int v = 0; v < out->pairs.set.count; v++)
        for (int c = 0; out->seen[v] && c < 3; c++)
            if (out->filters.cameras[v].leak[c] > MOST_LEAK)
                return lk_fail(
                    err, LK_BAD_INPUT,
                    "%s: camera '%s' sees highlights nearly as bright in cross frames as in parallel ones, "
                    "or brighter; check that it has a filter, and that this is level",
                    path, out->pairs.set.views[v].calibration.name);
    return LK_OK;
}

lk_status lk_polarizers_calibrate(lk_polarizer_calibration *out, lk_rig *rig, const lk_take *take,
                                  const lk_light_design *design, lk_ball_diameters diameters,
                                  const lk_job *job, lk_error *err) {
    *out = (lk_polarizer_calibration){.filters.design = design};
    if (!design->light_count)
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: has no stage.json to give the filters' angles; name one with --stage",
                       take->path);
    if (!design->switches)
        return lk_fail(err, LK_BAD_INPUT, "%s: its stage " LK_CANNOT_SWITCH "; pass over this step",
                       take->path);
    if (rig->state == LK_RIG_TIED && !rig->lights_assumed && rig->light_count != design->light_count)
        return lk_fail(
            err, LK_BAD_INPUT,
            "%s: its stage has %d lights and the rig has %d; run 'likeness calibrate lights' again",
            take->path, design->light_count, rig->light_count);
    lk_status status;
    LK_TRY(lk_pairs_open(&out->pairs, take, rig, diameters, job, err));
    LK_TRY(lk_pairs_read(&out->pairs, job, err));
    LK_TRY(check_pairs(&out->pairs, err));
    LK_TRY(fit_cameras(out, err));
    LK_TRY(check_fit(out, err));
    LK_TRY(LK_ALLOCATE(out->verdicts, rig->light_count, err));
    for (int light = 0; light < rig->light_count; light++) {
        out->verdicts[light] = lk_filters_judge(&out->filters, light);
        out->measured += out->verdicts[light].measured, out->wrong += out->verdicts[light].wrong;
    }
    for (int v = 0; v < out->pairs.set.count; v++)
        if (out->seen[v]) fit_leaks(out, v);
    LK_TRY(check_fit(out, err));
    for (int v = 0; v < out->pairs.set.count; v++) {
        lk_rig_camera *camera = &rig->cameras[out->pairs.set.views[v].camera];
        for (int c = 0; out->seen[v] && c < 3; c++)
            camera->has_polarizer_leak = true, camera->polarizer_leak[c] = out->filters.cameras[v].leak[c];
    }
done:
    return status;
}

void lk_polarizer_calibration_free(lk_polarizer_calibration *calibration) {
    lk_pairs_free(&calibration->pairs);
    free(calibration->verdicts);
    *calibration = (lk_polarizer_calibration){0};
}
