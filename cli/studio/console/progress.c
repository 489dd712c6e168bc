#include "cli/studio/console/progress.h"

#include "acquire/keepers.h"
#include "cli/studio/judge.h"
#include "core/file.h"
#include "core/formats/json_text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static json_t *shot_to_json(const lk_listed_shot *shot) {
    json_t *units = json_array();
    for (int i = 0; i < shot->unit_count; i++)
        units = lk_json_append(units, json_pack("{si ss}", "number", shot->units[i], "name",
                                                lk_action_unit_name(shot->units[i])));
    return json_pack("{ss ss? ss so ss? ss so ss? so s[] sn}", "name", shot->name, "group", shot->group,
                     "prompt", shot->prompt, "action_units", units, "side", shot->side, "eyes",
                     shot->eyes_closed ? "closed" : "open", "turn_deg", lk_json_from_float(shot->turn_deg),
                     "merges_into", shot->merges_into ? shot->merges_into->name : NULL, "sequence",
                     lk_json_from_text(lk_shot_sequence(shot)), "takes", "keeper");
}

// Hands each take to its shot, and gives those that have none.
static json_t *share_out(json_t *shots, const lk_shot_list *list, const json_t *takes) {
    json_t *others = json_array(), *take;
    size_t index;
    json_array_foreach(takes, index, take) {
        const lk_listed_shot *listed = lk_shot_list_find(list, lk_json_text_or_null(take, "shot"));
        json_t *shot = listed ? json_array_get(shots, (size_t)(listed - list->shots)) : NULL;
        (void)json_array_append(shot ? json_object_get(shot, "takes") : others, take);
        if (shot && json_is_true(json_object_get(take, "keeper")))
            (void)json_object_set(shot, "keeper", json_object_get(take, "name"));
    }
    return others;
}

lk_status lk_progress_read(json_t **out, const lk_shot_list *list, const char *session, lk_error *err) {
    json_t *takes = *out = NULL;
    const lk_status status = lk_session_list(&takes, session, err);
    if (status) return status;
    json_t *shots = json_array();
    for (int i = 0; i < list->count; i++) shots = lk_json_append(shots, shot_to_json(&list->shots[i]));
    json_t *others = share_out(shots, list, takes);
    json_decref(takes);
    int done = 0;
    const char *next = NULL;
    for (int i = 0; i < list->count; i++)
        if (lk_json_text_or_null(json_array_get(shots, (size_t)i), "keeper"))
            done++;
        else if (!next)
            next = list->shots[i].name;
    *out = json_pack("{so si si ss? so so}", "list", lk_json_from_text(list->path), "done", done, "total",
                     list->count, "next", next, "shots", shots, "other_takes", others);
    return *out ? LK_OK : lk_fail(err, LK_NO_MEMORY, "%s: out of memory", session);
}

lk_status lk_progress_keep(const char *session, const char *name, lk_error *err) {
    if (access(session, F_OK)) // opening it would make it
        return lk_fail(err, LK_BAD_INPUT, "%s: %s", session, strerror(errno));
    lk_session open;
    lk_status status = lk_session_open(&open, session, err);
    if (!status) status = lk_session_keep(&open, name, err);
    lk_session_close(&open);
    return status;
}

lk_status lk_progress_take_folder(char out[PATH_MAX], const char *session, const char *name, lk_error *err) {
    return lk_path_format(out, err, "%s/takes/%s", session, name);
}

lk_status lk_progress_check_take(const char *session, const char *name, const lk_job *job, lk_error *err) {
    char folder[PATH_MAX];
    lk_verdict verdict = {0};
    lk_status status = lk_progress_take_folder(folder, session, name, err);
    if (!status) status = lk_judge_new_take(&verdict, folder, job, err);
    lk_verdict_free(&verdict);
    return status;
}

lk_status lk_progress_check(const lk_shot_list *list, const char *session, const lk_job *job, lk_error *err) {
    json_t *takes;
    lk_status status = lk_session_list(&takes, session, err);
    for (size_t i = 0; !status && i < json_array_size(takes); i++) {
        const json_t *take = json_array_get(takes, i);
        if (json_is_null(json_object_get(take, "verdict")) &&
            lk_shot_list_find(list, lk_json_text_or_null(take, "shot")))
            status = lk_progress_check_take(session, lk_json_text_or_null(take, "name"), job, err);
    }
    json_decref(takes);
    return status;
}
