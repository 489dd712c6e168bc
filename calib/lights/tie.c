#include "calib/lights/tie.h"

#include "core/geometry/pose.h"
#include "core/image/statistics.h"
#include "core/solve/least_squares.h"

#include <string.h>

enum { LEAST_LEDS = 4, ROUNDS = 6 };

// As shares of the stage's radius: how well a dome is built, toward its centre and sideways.
#define BUILT_ALONG 0.012f
#define BUILT_ACROSS 0.025f

// A stage whose size differs from its design's by more than this was built to another.
#define SIZE_DOUBT 0.03f

typedef struct {
    int count, leds[LK_MAX_LEDS];
    lk_vec3 at_mm[LK_MAX_LEDS];
    float misfits_mm[LK_MAX_LEDS], doubts_mm[LK_MAX_LEDS];
} found_leds;

static lk_vec3 turned(const lk_pose *pose, lk_vec3 direction) {
    double out[3];
    lk_pose_rotate(out, pose, (double[]){direction.x, direction.y, direction.z});
    return (lk_vec3){(float)out[0], (float)out[1], (float)out[2]};
}

static lk_vec3 moved(const lk_pose *pose, lk_vec3 point_mm) {
    const double *shift = pose->translation_mm;
    return lk_add(turned(pose, point_mm), (lk_vec3){(float)shift[0], (float)shift[1], (float)shift[2]});
}

static void store(double out[3], lk_vec3 value) { out[0] = value.x, out[1] = value.y, out[2] = value.z; }

static float median_of(const float *values, int count) {
    float copy[LK_MAX_LEDS];
    memcpy(copy, values, (size_t)count * sizeof *values);
    return lk_select(copy, count, 0.5f);
}

// The first rounds keep the better half, to shake off lights that are far astray.
static float misfit_limit(const found_leds *found, int round) {
    return round ? median_of(found->misfits_mm, found->count) * (round < 3 ? 1.5f : 3) + 1e-3f : FLT_MAX;
}

static lk_pose fit_design(found_leds *found, const lk_light_design *design) {
    lk_pose stage_from_rig = lk_pose_identity;
    for (int round = 0; round < ROUNDS; round++) {
        double to_mm[LK_MAX_LEDS][3], from_mm[LK_MAX_LEDS][3];
        const float limit_mm = misfit_limit(found, round);
        int kept = 0;
        for (int i = 0; i < found->count; i++) {
            if (found->misfits_mm[i] > limit_mm) continue;
            store(to_mm[kept], design->positions_mm[found->leds[i] / LK_BANKS]);
            store(from_mm[kept++], found->at_mm[i]);
        }
        stage_from_rig = lk_pose_align(to_mm[0], from_mm[0], kept);
        for (int i = 0; i < found->count; i++)
            found->misfits_mm[i] = lk_length(lk_sub(moved(&stage_from_rig, found->at_mm[i]),
                                                    design->positions_mm[found->leds[i] / LK_BANKS]));
    }
    return stage_from_rig;
}

// Takes the prior's pull out of each distance, or a sphere once guessed would confirm itself.
static void release_distances(found_leds *found, const lk_led_place *places) {
    for (int i = 0; i < found->count; i++) {
        const lk_led_place *place = &places[found->leds[i]];
        const lk_led_prior *prior = &place->prior;
        const float doubt_mm = lk_place_depth_doubt_mm(place),
                    pull = lk_min(lk_square(doubt_mm / prior->along_mm), 30);
        found->at_mm[i] =
            lk_add_scaled(place->position_mm, prior->outward,
                          pull * lk_dot(lk_sub(place->position_mm, prior->position_mm), prior->outward));
        found->doubts_mm[i] = doubt_mm;
    }
}

// |p|^2 = 2 p.centre + k is linear. Lights in one plane leave the centre level with `centre_mm` as given.
static lk_status fit_sphere(lk_vec3 *centre_mm, found_leds *found, lk_error *err) {
    for (int round = 0; round < ROUNDS; round++) {
        double rows[LK_MAX_LEDS][4], right[LK_MAX_LEDS] = {0};
        // A sphere has no lights in the wrong places to shake off, only the odd wild distance.
        const float limit_mm = misfit_limit(found, round ? ROUNDS : 0),
                    unit_mm = lk_length(lk_sub(found->at_mm[0], *centre_mm));
        int kept = 0;
        for (int i = 0; i < found->count; i++) {
            if (found->misfits_mm[i] > limit_mm) continue;
            const lk_vec3 at = lk_scale(lk_sub(found->at_mm[i], *centre_mm), 1 / unit_mm);
            const float weight = 1 / hypotf(found->doubts_mm[i] / unit_mm, BUILT_ALONG);
            store(rows[kept], lk_scale(at, 2 * weight));
            rows[kept][3] = weight, right[kept++] = weight * (lk_dot(at, at) - 1);
        }
        const lk_status status = lk_least_squares(right, NULL, rows[0], kept, 4, 0.02, err);
        if (status) return status;
        *centre_mm =
            lk_add_scaled(*centre_mm, (lk_vec3){(float)right[0], (float)right[1], (float)right[2]}, unit_mm);
        for (int i = 0; i < found->count; i++)
            found->misfits_mm[i] = lk_length(lk_sub(found->at_mm[i], *centre_mm));
        const float radius_mm = median_of(found->misfits_mm, found->count);
        for (int i = 0; i < found->count; i++) found->misfits_mm[i] = fabsf(found->misfits_mm[i] - radius_mm);
    }
    return LK_OK;
}

// A camera on its side says so in its photographs' EXIF orientation.
static lk_vec3 camera_up(const lk_ball_view *view) {
    switch (view->reference.orientation) {
    case 3:
        return view->lens.down;
    case 6:
        return lk_scale(view->lens.right, -1);
    case 8:
        return view->lens.right;
    default:
        return lk_scale(view->lens.down, -1);
    }
}

static lk_pose frame_of_cameras(const lk_ball_views *set, lk_vec3 centre_mm) {
    // The first camera settles it where the rest stand all round.
    lk_vec3 up = {0}, front = lk_scale(set->views[0].lens.forward, -1e-3f);
    for (int v = 0; v < set->count; v++)
        up = lk_add(up, camera_up(&set->views[v])), front = lk_sub(front, set->views[v].lens.forward);
    up = lk_unit(up);
    const lk_vec3 right = lk_unit(lk_cross(up, front)), axes[3] = {right, up, lk_cross(right, up)};
    lk_pose stage_from_rig;
    for (int i = 0; i < 3; i++)
        store(stage_from_rig.rotation[i], axes[i]),
            stage_from_rig.translation_mm[i] = -lk_dot(axes[i], centre_mm);
    double quaternion[4];
    lk_pose_quaternion(quaternion, &stage_from_rig);
    memcpy(stage_from_rig.rotation, lk_pose_from_quaternion(quaternion).rotation,
           sizeof stage_from_rig.rotation);
    return stage_from_rig;
}

static void move_all(lk_rig *rig, lk_ball_survey *survey, lk_led_place *places,
                     const lk_pose *stage_from_rig) {
    for (int c = 0; c < rig->camera_count; c++) {
        lk_camera *camera = &rig->cameras[c].camera;
        lk_pose_set_camera(camera,
                           lk_pose_compose(lk_pose_of_camera(camera), lk_pose_inverse(*stage_from_rig)));
    }
    for (int v = 0; v < survey->set.count; v++) {
        lk_ball_view *view = &survey->set.views[v];
        view->calibration = rig->cameras[view->camera];
        view->lens = lk_camera_lens(&view->calibration.camera);
        for (int i = 0; i < view->outline_count; i++)
            view->outlines[i].axis = turned(stage_from_rig, view->outlines[i].axis);
    }
    for (int b = 0; b < survey->balls.count; b++)
        survey->balls.items[b].centre_mm = moved(stage_from_rig, survey->balls.items[b].centre_mm);
    for (int led = 0; led < LK_BANKS * survey->light_count; led++)
        places[led].position_mm = moved(stage_from_rig, places[led].position_mm);
}

static void expect_design(lk_led_place *places, const found_leds *found, const lk_light_design *design) {
    float sizes[LK_MAX_LEDS];
    for (int i = 0; i < found->count; i++) {
        lk_led_place *place = &places[found->leds[i]];
        place->prior.position_mm = design->positions_mm[lk_design_nearest(design, place->position_mm)];
        sizes[i] = lk_length(place->position_mm) / lk_length(place->prior.position_mm);
    }
    const float size = lk_select(sizes, found->count, 0.5f);
    // A light's two LEDs are one piece of evidence.
    const float shared = design->banks ? sqrtf(LK_BANKS) : 1;
    for (int i = 0; i < found->count; i++) {
        lk_led_prior *prior = &places[found->leds[i]].prior;
        const lk_vec3 due_mm = lk_scale(prior->position_mm, fabsf(size - 1) > SIZE_DOUBT ? size : 1);
        const float spread_mm = shared * lk_length(due_mm);
        *prior = (lk_led_prior){due_mm, lk_unit(due_mm), BUILT_ALONG * spread_mm, BUILT_ACROSS * spread_mm};
    }
}

// A stage of which nothing is known is taken to be as round as its lights' distances suggest.
static void expect_sphere(lk_led_place *places, const found_leds *found, float radius_mm) {
    float misfits_mm[LK_MAX_LEDS];
    for (int i = 0; i < found->count; i++)
        misfits_mm[i] = fabsf(lk_length(places[found->leds[i]].position_mm) - radius_mm);
    const float spread_mm = lk_max(1.5f * lk_select(misfits_mm, found->count, 0.5f), BUILT_ALONG * radius_mm);
    for (int i = 0; i < found->count; i++) {
        lk_led_place *place = &places[found->leds[i]];
        const lk_vec3 outward = lk_unit(place->position_mm);
        place->prior = (lk_led_prior){lk_scale(outward, radius_mm), outward, spread_mm, radius_mm};
    }
}

lk_status lk_tie_to_stage(float *radius_mm, lk_rig *rig, lk_ball_survey *survey, lk_led_place *places,
                          const lk_light_design *design, lk_error *err) {
    found_leds found = {0};
    for (int led = 0; led < LK_BANKS * survey->light_count; led++)
        if (places[led].found)
            found.leds[found.count] = led, found.at_mm[found.count++] = places[led].position_mm;
    if (found.count < LEAST_LEDS * (design->banks ? LK_BANKS : 1))
        return lk_fail(
            err, LK_BAD_INPUT,
            "%s: the balls show highlights from fewer than %d lights; check that they light, and that "
            "nothing moved during the take",
            survey->set.take->path, LEAST_LEDS);
    lk_pose stage_from_rig = lk_pose_identity;
    if (design->light_count) {
        stage_from_rig = fit_design(&found, design);
    } else if (rig->state != LK_RIG_TIED) {
        lk_vec3 centre_mm = lk_balls_middle(&survey->balls);
        release_distances(&found, places);
        const lk_status status = fit_sphere(&centre_mm, &found, err);
        if (status) return status;
        stage_from_rig = frame_of_cameras(&survey->set, centre_mm);
    }
    move_all(rig, survey, places, &stage_from_rig);
    for (int i = 0; i < found.count; i++) found.misfits_mm[i] = lk_length(places[found.leds[i]].position_mm);
    *radius_mm = median_of(found.misfits_mm, found.count);
    if (design->light_count)
        expect_design(places, &found, design);
    else
        expect_sphere(places, &found, *radius_mm);
    return LK_OK;
}
