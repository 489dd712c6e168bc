#include "acquire/plan/sequence.h"

#include "acquire/plan/stage.h"
#include "core/data.h"
#include "core/file.h"
#include "core/memory.h"
#include "core/words.h"

#include <string.h>

enum { VERSION = 1, BOTH = LK_PARALLEL + 1 };

static lk_status read_led(lk_sequence_item *item, lk_json field, lk_error *err) {
    if (!json_is_string(field.value)) return lk_json_int(&item->led, field, 0, LK_STAGE_MAX_LIGHTS - 1, err);
    int each = 0;
    const lk_status status = lk_json_choice(&each, field, LK_NAMES("front", "each"), 2, err);
    item->led = each ? LK_LED_EACH : LK_LED_FRONT;
    return status;
}

static lk_status read_custom(lk_sequence_item *item, lk_json object, lk_error *err) {
    const lk_json levels = lk_json_key(object, "levels"), probe = lk_json_key(object, "probe");
    if (!levels.value == !probe.value)
        return lk_json_fail(object, err, "needs either \"levels\" or \"probe\"");
    const char *name;
    char path[PATH_MAX];
    lk_status status;
    if (probe.value) {
        LK_TRY(lk_json_text(&name, probe, err));
        if (lk_path_resolve(path, probe.file, name, err)) return lk_json_fail(probe, err, "%s", err->message);
        LK_TRY(lk_json_optional_float(&item->turn_deg, object, "turn_deg", -360, 360, err));
        return lk_text_copy(&item->probe, path, err);
    }
    LK_TRY(lk_json_list(&item->level_count, levels, 1, LK_STAGE_MAX_LIGHTS, err));
    LK_TRY(LK_ALLOCATE(item->levels, item->level_count, err));
    LK_TRY(lk_json_floats(item->levels, item->level_count, levels, 0, 1000, err));
done:
    return status;
}

// A key that does nothing on this frame shows that another frame was meant.
static lk_status check_keys(const lk_sequence_item *item, lk_json object, lk_error *err) {
    const lk_json led = lk_json_key(object, "led"), turn = lk_json_key(object, "turn_deg");
    const lk_json levels = lk_json_key(object, "levels"), probe = lk_json_key(object, "probe");
    if (led.value && item->light != LK_LIGHT_POINT)
        return lk_json_fail(led, err, "is only for a \"point\" frame");
    if ((levels.value || probe.value) && item->light != LK_LIGHT_CUSTOM)
        return lk_json_fail(levels.value ? levels : probe, err, "is only for a \"custom\" frame");
    return turn.value && !probe.value ? lk_json_fail(turn, err, "is only for a probe") : LK_OK;
}

static lk_status read_item(lk_sequence_item *item, lk_json object, lk_error *err) {
    const char *labels[LK_LIGHT_DARK + 1];
    for (int i = 0; i <= LK_LIGHT_DARK; i++) labels[i] = lk_lighting_name((lk_lighting)i);
    int light, polarization = LK_CROSS;
    item->exposure = 1;
    lk_status status;
    LK_TRY(lk_json_object(object, LK_NAMES("polarization", "exposure", "half", "turn_deg"), err));
    LK_TRY(lk_json_choice(&light, lk_json_key(object, "light"), labels, LK_LIGHT_DARK + 1, err));
    LK_TRY(lk_json_optional_choice(&polarization, object, "polarization",
                                   LK_NAMES("none", "cross", "parallel", "both"), err));
    item->light = (lk_lighting)light, item->both = polarization == BOTH;
    item->polarization = item->both ? LK_CROSS : (lk_polarization)polarization;
    LK_TRY(lk_json_optional_float(&item->exposure, object, "exposure", 1e-3, 1000, err));
    LK_TRY(lk_json_optional_bool(&item->half, object, "half", err));
    if (item->half && (light < LK_LIGHT_X || light > LK_LIGHT_MINUS_Z))
        return lk_json_fail(lk_json_key(object, "half"), err, "is only for gradients");
    if (item->exposure != 1 && (light == LK_LIGHT_PROJECTOR || light == LK_LIGHT_FRINGE))
        return lk_json_fail(lk_json_key(object, "exposure"), err,
                            "comes from the lights, so the projector's frames have none");
    LK_TRY(check_keys(item, object, err));
    if (light == LK_LIGHT_POINT) LK_TRY(read_led(item, lk_json_key(object, "led"), err));
    if (light == LK_LIGHT_CUSTOM) LK_TRY(read_custom(item, object, err));
done:
    return status;
}

static lk_status read_settings(lk_sequence *out, lk_json root, lk_error *err) {
    const lk_json subject = lk_json_key(root, "subject");
    const char *name = "face";
    int fringes = 0;
    out->corrected = true, out->repeat = 1;
    lk_status status;
    LK_TRY(lk_json_object(
        root, LK_NAMES("subject", "corrected", "fringes", "repeat", "interval_s", "frames_per_s"), err));
    if (subject.value) LK_TRY(lk_json_text(&name, subject, err));
    if (snprintf(out->subject, sizeof out->subject, "%s", name) >= (int)sizeof out->subject)
        return lk_json_fail(subject, err, "is longer than %zu bytes", sizeof out->subject - 1);
    LK_TRY(lk_json_optional_bool(&out->corrected, root, "corrected", err));
    LK_TRY(lk_json_optional_choice(&fringes, root, "fringes", LK_NAMES("color", "grey", "gray-code"), err));
    out->fringes = (lk_fringe_kind)(LK_FRINGES_COLOR + fringes);
    LK_TRY(lk_json_optional_int(&out->repeat, root, "repeat", 1, LK_MAX_FRAMES, err));
    LK_TRY(lk_json_optional_float(&out->interval_s, root, "interval_s", 0, 600, err));
    LK_TRY(lk_json_optional_float(&out->frames_per_s, root, "frames_per_s", 0.02, 240, err));
done:
    return status;
}

lk_status lk_sequence_read(lk_sequence *out, const char *name, lk_error *err) {
    *out = (lk_sequence){0};
    lk_json root = {0};
    int count;
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->path, PATH_MAX, err));
    LK_TRY(lk_data_find(out->path, "sequences", name, err));
    LK_TRY(lk_json_load(&root, out->path, LK_SEQUENCE_FORMAT, VERSION, err));
    LK_TRY(read_settings(out, root, err));
    const lk_json frames = lk_json_key(root, "frames");
    LK_TRY(lk_json_list(&count, frames, 1, LK_SEQUENCE_MAX_ITEMS, err));
    LK_TRY(LK_ALLOCATE(out->items, count, err));
    out->item_count = count;
    for (int i = 0; i < count; i++) LK_TRY(read_item(&out->items[i], lk_json_item(frames, i), err));
done:
    lk_json_free(&root);
    if (status) lk_sequence_free(out);
    return status;
}

void lk_sequence_free(lk_sequence *sequence) {
    for (int i = 0; i < sequence->item_count; i++) {
        free(sequence->items[i].levels);
        free(sequence->items[i].probe);
    }
    free(sequence->items);
    free(sequence->path);
    *sequence = (lk_sequence){0};
}

const char *lk_sequence_name(const lk_sequence *sequence) { return lk_file_name(sequence->path); }

bool lk_sequence_is_of_face(const lk_sequence *sequence) { return !strcasecmp(sequence->subject, "face"); }
