#include "reconstruct/actor/rig/solving.h"

#include "core/file.h"
#include "core/formats/actor.h"
#include "core/formats/animation.h"
#include "core/formats/json_text.h"
#include "core/memory.h"
#include "reconstruct/actor/follow/follow.h"
#include "reconstruct/actor/rig/weights.h"
#include "reconstruct/performance.h"

#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 100000 };

// Lids and lips stretch too far for their pores to be found, and are placed by their shape alone.
#define UNMATCHED_TRUST 0.3f

typedef struct {
    char *path;
    int number; // a cycle that was left out of a performance leaves a gap
} frame;

typedef struct {
    int count, next_number;
    frame *frames;
} frame_list;

static lk_status add_frame(frame_list *list, const char *path, int number, lk_error *err) {
    if (list->count == MOST_FRAMES)
        return lk_fail(err, LK_BAD_INPUT, "%s: a sequence may have %d scans", path, MOST_FRAMES);
    lk_scan *scan; // read now, so that a wrong name does not wait its turn
    lk_status status = LK_ALLOCATE(scan, 1, err);
    if (!status) status = lk_scan_read(scan, path, err);
    if (!status) status = lk_text_copy(&list->frames[list->count].path, path, err);
    if (!status) list->frames[list->count++].number = number, list->next_number = number + 1;
    free(scan);
    return status;
}

static lk_status add_performance(frame_list *list, const char *manifest, lk_error *err) {
    const int first = list->next_number;
    lk_json root = {0};
    int count;
    lk_status status;
    LK_TRY(lk_json_load(&root, manifest, LK_PERFORMANCE_FORMAT, LK_PERFORMANCE_VERSION, err));
    LK_TRY(lk_json_list(&count, lk_json_key(root, "cycles"), 1, MOST_FRAMES, err));
    for (int i = 0, cycle; i < count; i++) {
        const lk_json entry = lk_json_item(lk_json_key(root, "cycles"), i);
        const char *name;
        char path[PATH_MAX];
        if (lk_json_key(entry, "error").value) continue;
        LK_TRY(lk_json_int(&cycle, lk_json_key(entry, "cycle"), list->next_number - first, MOST_FRAMES, err));
        LK_TRY(lk_json_text(&name, lk_json_key(entry, "scan"), err));
        LK_TRY(lk_path_resolve(path, manifest, name, err));
        LK_TRY(add_frame(list, path, first + cycle, err));
    }
done:
    lk_json_free(&root);
    return status;
}

static lk_status list_frames(frame_list *list, const lk_solving_request *request, lk_error *err) {
    lk_status status;
    LK_TRY(LK_ALLOCATE(list->frames, MOST_FRAMES, err));
    for (int i = 0; i < request->input_count; i++) {
        char manifest[PATH_MAX];
        const char *input = request->inputs[i], *slash = strrchr(input, '/');
        const bool named = !strcasecmp(slash ? slash + 1 : input, LK_PERFORMANCE_MANIFEST);
        LK_TRY(lk_path_format(manifest, err, named ? "%s" : "%s/" LK_PERFORMANCE_MANIFEST, input));
        const bool performance = named || !access(manifest, F_OK);
        LK_TRY(performance ? add_performance(list, manifest, err)
                           : add_frame(list, request->inputs[i], list->next_number, err));
    }
    if (!list->count) status = lk_fail(err, LK_BAD_INPUT, "%s: has no scans", request->inputs[0]);
done:
    return status;
}

static lk_status check_output(const char *path, lk_error *err) {
    const char *dot = strrchr(path, '.');
    if (!dot || strcasecmp(dot, ".csv") != 0)
        return lk_fail(err, LK_BAD_INPUT, "%s: expected a name that ends in .csv", path);
    if (access(path, F_OK)) return LK_OK;
    char start[sizeof LK_ANIMATION_START] = {0};
    FILE *file;
    size_t bytes;
    const lk_status status = lk_file_open(&file, &bytes, path, err);
    if (status) return status;
    const bool ours =
        !bytes || (fread(start, 1, sizeof start - 1, file) && !strcmp(start, LK_ANIMATION_START));
    (void)fclose(file);
    return ours ? LK_OK
                : lk_fail(err, LK_BAD_INPUT,
                          "%s: is not an animation that likeness wrote, so it is left as it is", path);
}

typedef struct {
    lk_actor actor;
    lk_follower *follower;
    lk_followed before;
    lk_actor_pose pose;
    lk_animation animation;
    int solved;
    json_t *report;
} solving;

static lk_status solve_frame(solving *s, const char *path, double time_s, const lk_job *job, lk_error *err) {
    const lk_actor_pose before = s->pose;
    lk_actor_source source = {0};
    lk_followed followed = {0};
    lk_vec3 *positions_mm = NULL;
    float *trusts = NULL;
    float residual_mm;
    lk_status status;
    LK_TRY(lk_actor_source_open(&source, path, job, err));
    LK_TRY(lk_follow(&followed, s->follower, &source,
                     &(lk_follow_options){.start = s->solved ? &s->before : NULL}, job, err));
    LK_TRY(LK_ALLOCATE(positions_mm, s->actor.template_vertex_count, err));
    LK_TRY(LK_ALLOCATE(trusts, s->actor.template_vertex_count, err));
    const lk_pose scan_from_neutral = lk_pose_inverse(followed.neutral_from_scan);
    for (size_t v = 0; v < s->actor.template_vertex_count; v++) {
        positions_mm[v] = lk_pose_point(&scan_from_neutral, followed.positions_mm[v]);
        trusts[v] = lk_max(followed.matched[v], UNMATCHED_TRUST * s->actor.seen[v]);
    }
    const lk_weights_target target = {positions_mm, trusts, s->solved ? &before : NULL};
    LK_TRY(lk_weights_solve(&s->pose, &residual_mm, &s->actor, &target, job, err));
    lk_animation_set(&s->animation, s->solved++, time_s, &s->pose);
    (void)json_array_append_new(json_object_get(s->report, "frames"),
                                json_pack("{so sf so so}", "scan", lk_json_from_text(path), "time_s", time_s,
                                          "residual_mm", lk_json_from_float(residual_mm), "matched",
                                          lk_json_from_float(followed.matched_share)));
    lk_followed_free(&s->before);
    s->before = followed, followed = (lk_followed){0};
done:
    if (status) s->pose = before;
    free(positions_mm), free(trusts);
    lk_followed_free(&followed);
    lk_actor_source_free(&source);
    return status;
}

static lk_status solve_frames(solving *s, const frame_list *list, double frames_per_s, const lk_job *job,
                              lk_error *err) {
    lk_job quiet = *job;
    quiet.progress = NULL;
    lk_status status = LK_OK;
    for (int f = 0, first = 0; f < list->count; f++) {
        char step[64];
        (void)snprintf(step, sizeof step, "Scan %d of %d", f + 1, list->count);
        LK_TRY(lk_job_step(job, step, (double)f / list->count, err));
        if (!s->solved) first = list->frames[f].number;
        status = solve_frame(s, list->frames[f].path, (list->frames[f].number - first) / frames_per_s, &quiet,
                             err);
        if (status && status != LK_BAD_INPUT) goto done;
        if (status)
            (void)json_array_append_new(json_object_get(s->report, "left_out"),
                                        lk_json_from_text(err->message));
    }
    if (s->solved) status = LK_OK;
    s->animation.keys.count = s->solved;
done:
    return status;
}

lk_status lk_solve_scans(json_t **report, const lk_solving_request *request, const lk_job *job,
                         lk_error *err) {
    char partial[PATH_MAX] = "";
    frame_list list = {0};
    solving s = {.report = json_pack("{s[] s[]}", "frames", "left_out")};
    lk_status status;
    if (!s.report) LK_TRY(lk_fail(err, LK_NO_MEMORY, "out of memory"));
    LK_TRY(check_output(request->output, err));
    LK_TRY(lk_actor_read(&s.actor, request->actor, err));
    LK_TRY(list_frames(&list, request, err));
    if ((status = lk_file_partial(partial, request->output, err))) partial[0] = 0;
    LK_TRY(status);
    LK_TRY(lk_follower_create(&s.follower, &s.actor, NULL, job, err));
    LK_TRY(lk_animation_create(&s.animation, &s.actor, list.count, err));
    LK_TRY(solve_frames(&s, &list, request->frames_per_s, job, err));
    LK_TRY(lk_animation_write(partial, &s.animation, &s.actor, err));
done:
    if (partial[0]) status = lk_file_put_in_place(partial, request->output, status, err);
    *report = status ? NULL : json_incref(s.report);
    json_decref(s.report);
    for (int f = 0; f < list.count; f++) free(list.frames[f].path);
    free(list.frames);
    lk_animation_free(&s.animation);
    lk_followed_free(&s.before);
    lk_follower_free(s.follower);
    lk_actor_free(&s.actor);
    return status;
}
