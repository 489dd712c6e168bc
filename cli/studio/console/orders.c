#include "cli/studio/console/orders.h"

#include "acquire/capture.h"
#include "acquire/illuminate.h"
#include "cli/studio/console/progress.h"
#include "cli/studio/console/review.h"
#include "core/clock.h"

#include <string.h>

#define HOLD_S 120.0 // a light test ends by itself, in case the page has gone
#define EACH_S 1.0
#define TEND_S 0.1

static bool is_set(const json_t *task, const char *key) { return json_is_true(json_object_get(task, key)); }

static lk_status place(lk_desk *desk, json_t *task, lk_error *err) {
    return lk_queue_add_alone(&desk->orders, task)
               ? LK_OK
               : lk_fail(err, LK_BAD_INPUT, "the stage is busy; wait for it, or stop it");
}

// The caller releases `sequence`, which `out` borrows.
static lk_status read_take_order(lk_capture_request *out, lk_sequence *sequence, const lk_desk *desk,
                                 const json_t *task, lk_error *err) {
    const lk_listed_shot *shot = lk_shot_list_find(desk->options->shots, lk_json_text_or_null(task, "shot"));
    *out = (lk_capture_request){.session = desk->options->session,
                                .shot = shot->name,
                                .listed = shot,
                                .sequence = sequence,
                                .slow = is_set(task, "slow"),
                                .flashing_allowed = is_set(task, "allow_flashing")};
    return lk_sequence_read(sequence, lk_shot_sequence(shot), err);
}

lk_status lk_order_take(json_t **out, void *context, lk_json request, lk_error *err) {
    lk_desk *desk = context;
    const lk_json field = lk_json_key(request, "shot");
    lk_sequence sequence = {0};
    lk_capture_request capture;
    json_t *task = NULL;
    const char *name;
    bool allowed = false;
    float hertz;
    lk_status status;
    LK_TRY(lk_json_text(&name, field, err));
    LK_TRY(lk_json_optional_bool(&allowed, request, "allow_flashing", err));
    const lk_listed_shot *shot = lk_shot_list_find(desk->options->shots, name);
    if (!shot) return lk_json_fail(field, err, "is \"%.200s\", which is not in the shot list", name);
    task = json_pack("{ss ss sb sb}", "kind", "take", "shot", shot->name, "slow", atomic_load(&desk->slow),
                     "allow_flashing", allowed);
    if (!task) return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", name);
    LK_TRY(read_take_order(&capture, &sequence, desk, task, err));
    LK_TRY(lk_capture_flashing(&hertz, desk->options->stage, &capture, err));
    if (hertz > 0)
        *out = json_pack("{sf}", "confirm_flashing_hz", hertz);
    else
        status = place(desk, json_incref(task), err);
done:
    json_decref(task);
    lk_sequence_free(&sequence);
    return status;
}

static lk_status read_light_order(lk_sequence_item *out, lk_json request, const lk_stage *stage,
                                  lk_error *err) {
    const char *lights[LK_LIGHT_POINT + 1];
    for (int i = 0; i <= LK_LIGHT_POINT; i++) lights[i] = lk_lighting_name((lk_lighting)i);
    const lk_json led = lk_json_key(request, "led");
    int light, parallel = 0, each;
    lk_status status;
    LK_TRY(lk_json_choice(&light, lk_json_key(request, "light"), lights, LK_LIGHT_POINT + 1, err));
    LK_TRY(lk_json_optional_choice(&parallel, request, "polarization", LK_NAMES("cross", "parallel"), err));
    *out = (lk_sequence_item){.light = (lk_lighting)light,
                              .polarization = parallel ? LK_PARALLEL : LK_CROSS,
                              .led = LK_LED_EACH,
                              .exposure = 1};
    if (light == LK_LIGHT_POINT)
        status = json_is_string(led.value) ? lk_json_choice(&each, led, LK_NAMES("each"), 1, err)
                                           : lk_json_int(&out->led, led, 0, stage->light_count - 1, err);
done:
    return status;
}

lk_status lk_order_light(json_t **out, void *context, lk_json request, lk_error *err) {
    (void)out;
    lk_desk *desk = context;
    lk_sequence_item item;
    const lk_status status = read_light_order(&item, request, desk->options->stage, err);
    if (status) return status;
    return place(desk,
                 json_pack("{ss sb ss ss so}", "kind", "light", "yields", true, "light",
                           lk_lighting_name(item.light), "polarization",
                           lk_polarization_name(item.polarization), "led",
                           item.led == LK_LED_EACH ? json_string("each") : json_integer(item.led)),
                 err);
}

lk_status lk_order_release(json_t **out, void *context, lk_json request, lk_error *err) {
    (void)out, (void)request;
    return place(context, json_pack("{ss}", "kind", "release"), err);
}

lk_status lk_order_stop(json_t **out, void *context, lk_json request, lk_error *err) {
    (void)out, (void)request, (void)err;
    lk_queue_stop(&((lk_desk *)context)->orders);
    return LK_OK;
}

static void tell_of_take(lk_desk *desk, const lk_capture_result *result) {
    lk_error line;
    if (!result->path[0])
        lk_error_set(&line, "Triggered %d frames in %.2f s. 'likeness import' makes a take of them.",
                     result->frames, result->lit_s);
    else
        lk_error_set(&line, "Shot %s: %d frames from each camera in %.2f s.%s", result->name, result->frames,
                     result->lit_s,
                     result->strays
                         ? " Older files that were waiting in the cameras are in the session's strays/."
                         : "");
    lk_desk_tell(desk, &desk->orders, false, line.message);
}

static lk_status shoot(lk_desk *desk, lk_station *station, const json_t *task, lk_error *err) {
    lk_sequence sequence;
    lk_capture_request request;
    lk_capture_result result;
    lk_status status;
    LK_TRY(read_take_order(&request, &sequence, desk, task, err));
    (void)pthread_mutex_lock(&desk->session_lock);
    status = lk_capture(&result, station, &request, &desk->orders.job, err);
    (void)pthread_mutex_unlock(&desk->session_lock);
    if (status) goto done;
    if (result.path[0] && lk_sequence_is_of_face(&sequence)) lk_review_queue(&desk->checks, result.name);
    tell_of_take(desk, &result);
done:
    lk_sequence_free(&sequence);
    return status;
}

static lk_status illuminate(lk_desk *desk, lk_station *station, const json_t *task, lk_error *err) {
    lk_sequence_item item;
    lk_status status = read_light_order(&item, (lk_json){(json_t *)task, "light", ""}, station->stage, err);
    if (status) return status;
    const bool each = item.light == LK_LIGHT_POINT && item.led == LK_LED_EACH;
    status =
        lk_illuminate(station, desk->options->session, &item, each ? EACH_S : HOLD_S, &desk->orders.job, err);
    return status == LK_CANCELLED ? LK_OK : status; // which is how most light tests end
}

// While the devices stand idle, a pulled cable is noticed and the projector's window answers its desktop.
static lk_status tend(lk_station *station, lk_error *err) {
    lk_projector *projector = station->devices.projector;
    if (!station->devices.lights || station->studio) return LK_OK;
    lk_status status = lk_station_wait(station, 0, &lk_one_thread, err);
    if (!status && projector) status = projector->show(projector, NULL, err);
    if (status) lk_station_close(station);
    return status;
}

void lk_orders_serve(lk_desk *desk) {
    lk_station station = {.stage = desk->options->stage};
    double dark_until_s = 0;
    while (!atomic_load(&desk->orders.closed)) {
        const json_t *task = lk_queue_begin(&desk->orders, TEND_S);
        lk_error err;
        lk_status status = LK_OK;
        if (!task) {
            status = tend(&station, &err);
        } else if (!strcmp(lk_json_text_or_null(task, "kind"), "release")) {
            lk_station_close(&station);
        } else {
            // However fast the orders come, they cannot make the lights flash.
            lk_clock_sleep(dark_until_s - lk_clock_s());
            status = (lk_json_text_or_null(task, "shot") ? shoot : illuminate)(desk, &station, task, &err);
            dark_until_s = lk_clock_s() + LK_FLASHING_BELOW_S;
        }
        if (status) lk_desk_tell(desk, &desk->orders, true, err.message);
        atomic_store(&desk->holds_stage, station.devices.lights != NULL);
        lk_queue_finish(&desk->orders);
    }
    lk_station_close(&station);
}
