#include "calib/lights/summary.h"

#include "core/formats/json_text.h"

#include <stdarg.h>
#include <stdio.h>

#define DEGREES (180 / LK_PI)

static const char *const fault_names[LK_FAULT_COUNT] = {
    "dead",    "cross_dead", "parallel_dead", "weak",          "parallel_weak",
    "swapped", "miswired",   "displaced",     "banks_swapped", "banks_apart"};

__attribute__((format(printf, 1, 2))) static lk_sentence say(const char *format, ...) {
    lk_sentence sentence;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sentence.text, sizeof sentence.text, format, arguments);
    va_end(arguments);
    return sentence;
}

lk_sentence lk_summary_fault(const lk_light_verdict *verdict, int light, lk_light_fault fault) {
    switch (fault) {
    case LK_FAULT_DEAD:
        return say("light %d is dead", light);
    case LK_FAULT_CROSS_DEAD:
        return say("light %d is dead in the cross bank, so is left out of both", light);
    case LK_FAULT_PARALLEL_DEAD:
        return say("light %d is dead in the parallel bank", light);
    case LK_FAULT_WEAK:
        return say("light %d is weak: %.0f%% of the mean", light, 100 * verdict->gain);
    case LK_FAULT_PARALLEL_WEAK:
        return say("light %d is weak in the parallel bank: %.0f%% of its cross LED", light,
                   100 * verdict->parallel_gain);
    case LK_FAULT_SWAPPED:
        return say("light %d is swapped with light %d", light, verdict->place);
    case LK_FAULT_MISWIRED:
        return say("light %d shines from the place of light %d", light, verdict->place);
    case LK_FAULT_DISPLACED:
        return say("light %d is %.0f mm (%.1f degrees) from its place", light, verdict->shift_mm,
                   verdict->shift_deg);
    case LK_FAULT_BANKS_SWAPPED:
        return say("light %d has its banks swapped, or both filters a quarter turn out", light);
    default:
        return say("light %d has its two LEDs %.0f degrees apart; the rig has the cross one's place", light,
                   verdict->banks_apart_deg);
    }
}

lk_sentence lk_summary_turn(const lk_filter_verdict *verdict, bool banks) {
    const lk_filter_turns turns = verdict->turns;
    const float turn_deg = (turns.cross_rad != 0 ? turns.cross_rad : turns.parallel_rad) * DEGREES;
    const char *which = !banks                    ? "its filter is"
                        : turns.parallel_rad == 0 ? "its cross filter is"
                        : turns.cross_rad == 0    ? "its parallel filter is"
                                                  : "both its filters are";
    const char *way = !verdict->sign_known ? "one way or the other"
                      : turn_deg > 0       ? "anticlockwise"
                                           : "clockwise";
    return say("%s turned about %.0f degrees %s", which, fabsf(turn_deg), way);
}

static json_t *vector_json(lk_vec3 value) {
    return lk_json_from_floats((float[]){value.x, value.y, value.z}, 3);
}

static json_t *light_json(const lk_light_verdict *verdict, const lk_light *light) {
    return json_pack("{so so sb sb so so so so so}", "position", vector_json(light->position_mm), "intensity",
                     lk_json_from_floats(light->intensity, 3), "placed", verdict->placed, "gain_measured",
                     verdict->gain_measured, "shift_mm", lk_json_from_float(verdict->shift_mm),
                     "uncertainty_deg", lk_json_from_float(verdict->uncertainty_deg), "gain",
                     lk_json_from_float(verdict->gain), "gain_uncertainty",
                     lk_json_from_float(verdict->gain_uncertainty), "parallel_gain",
                     lk_json_from_float(verdict->parallel_gain));
}

json_t *lk_summary_lights_json(const lk_light_calibration *calibration, const lk_rig *rig) {
    json_t *balls = json_array(), *lights = json_array(), *faults = json_array();
    for (int b = 0; b < calibration->survey.balls.count; b++) {
        const lk_ball *ball = &calibration->survey.balls.items[b];
        balls = lk_json_append(balls, json_pack("{ss so so}", "kind", ball->glossy ? "mirror" : "matte",
                                                "centre_mm", vector_json(ball->centre_mm), "diameter_mm",
                                                lk_json_from_float(2 * ball->radius_mm)));
    }
    for (int i = 0; i < rig->light_count; i++) {
        const lk_light_verdict *verdict = &calibration->verdicts[i];
        lights = lk_json_append(lights, light_json(verdict, &rig->lights[i]));
        for (lk_light_fault fault = 0; fault < LK_FAULT_COUNT; fault++)
            if (verdict->faults[fault])
                faults = lk_json_append(
                    faults, json_pack("{si ss si ss}", "light", i, "fault", fault_names[fault], "place",
                                      verdict->place, "message", lk_summary_fault(verdict, i, fault).text));
    }
    return json_pack("{so si si si so so so so so so so}", "rms_px", lk_json_from_float(calibration->rms_px),
                     "highlights", calibration->sightings, "placed", calibration->placed, "gains_measured",
                     calibration->gains_measured, "radius_mm", lk_json_from_float(calibration->radius_mm),
                     "uncertainty_deg", lk_json_from_float(calibration->uncertainty_deg), "rms_shift_mm",
                     lk_json_from_float(calibration->rms_shift_mm), "gain_spread",
                     lk_json_from_float(calibration->gain_spread), "balls", balls, "faults", faults, "lights",
                     lights);
}

json_t *lk_summary_filter_json(const lk_filter_verdict *verdict, const lk_ball_views *set) {
    if (!verdict->measured) return json_pack("{sb}", "measured", false);
    return json_pack("{sb sb ss so so so so sb}", "measured", true, "wrong", verdict->wrong, "camera",
                     set->views[verdict->view].calibration.name, "leak", lk_json_from_float(verdict->leak),
                     "due_leak", lk_json_from_float(verdict->due_leak), "turn_deg",
                     lk_json_from_float(verdict->turns.cross_rad * DEGREES), "parallel_turn_deg",
                     lk_json_from_float(verdict->turns.parallel_rad * DEGREES), "sign_known",
                     verdict->sign_known);
}

json_t *lk_summary_polarizers_json(const lk_polarizer_calibration *calibration) {
    const lk_ball_views *set = &calibration->pairs.set;
    json_t *cameras = json_array(), *lights = json_array(), *wrong = json_array();
    for (int v = 0; v < set->count; v++) {
        const lk_camera_filter *filter = &calibration->filters.cameras[v];
        if (calibration->seen[v])
            cameras = lk_json_append(cameras,
                                     json_pack("{ss so so}", "name", set->views[v].calibration.name,
                                               "polarizer_leak", lk_json_from_floats(filter->leak, 3),
                                               "turn_deg", lk_json_from_float(filter->turn_rad * DEGREES)));
    }
    for (int i = 0; i < calibration->pairs.rig->light_count; i++) {
        lights = lk_json_append(lights, lk_summary_filter_json(&calibration->verdicts[i], set));
        if (calibration->verdicts[i].wrong) wrong = lk_json_append(wrong, json_integer(i));
    }
    return json_pack("{so sb si so so}", "cameras", cameras, "linear",
                     calibration->filters.finish != LK_FINISH_NEUTRAL, "measured", calibration->measured,
                     "wrong", wrong, "lights", lights);
}

json_t *lk_summary_directions_json(const lk_directions *directions) {
    json_t *balls = json_array(), *lights = json_array();
    for (int p = 0; p < directions->probe_count; p++)
        for (int b = 0; b < directions->probes[p].ball_count; b++) {
            const lk_outline *ball = &directions->probes[p].balls[b];
            balls = lk_json_append(
                balls, json_pack("{si so so}", "folder", p, "centre_px",
                                 lk_json_from_floats((float[]){ball->centre_px.x, ball->centre_px.y}, 2),
                                 "radius_px", lk_json_from_float(ball->radius_px)));
        }
    for (int i = 0; i < directions->light_count; i++) {
        const lk_light_direction *light = &directions->lights[i];
        lights = lk_json_append(
            lights,
            json_pack("{so so si so}", "file", lk_json_from_text(directions->probes[0].album.paths[i]),
                      "direction", light->balls ? vector_json(light->direction) : json_null(), "balls",
                      light->balls, "spread_deg", lk_json_from_float(light->spread_deg)));
    }
    return json_pack("{so so}", "balls", balls, "lights", lights);
}
