#include "cli/studio/console/review.h"

#include "acquire/keepers.h"
#include "cli/studio/console/progress.h"
#include "cli/studio/console/thumbnail.h"
#include "core/file.h"
#include "core/formats/json_text.h"
#include "core/page/page.h"
#include "core/words.h"
#include "reconstruct/performance.h"

#include <omp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_THUMBNAILS = 64, MIN_SIDE_PX = 32, MAX_SIDE_PX = 2048, NICENESS = 5 };

static lk_status draft_path(char out[PATH_MAX], const char *session, const char *name, const char *within,
                            lk_error *err) {
    return lk_path_format(out, err, "%s/drafts/%s%s", session, name, within);
}

// `out` borrows from the request.
static lk_status name_take(const char **out, const lk_desk *desk, lk_json request, lk_error *err) {
    const lk_json field = lk_json_key(request, "take");
    json_t *takes;
    lk_status status = lk_json_text(out, field, err);
    if (!status) status = lk_session_list(&takes, desk->options->session, err);
    if (status) return status;
    bool listed = false;
    for (size_t i = 0; i < json_array_size(takes); i++)
        listed |= !strcmp(lk_json_text_or_null(json_array_get(takes, i), "name"), *out);
    json_decref(takes);
    return listed ? LK_OK
                  : lk_json_fail(field, err, "is \"%.200s\", which is not one of the session's takes", *out);
}

static lk_status read_take(lk_take *out, const lk_desk *desk, lk_json request, lk_error *err) {
    *out = (lk_take){0};
    const char *name;
    char folder[PATH_MAX];
    lk_status status = name_take(&name, desk, request, err);
    if (!status) status = lk_progress_take_folder(folder, desk->options->session, name, err);
    return status ? status : lk_take_read_listing(out, folder, NULL, err);
}

static json_t *frame_label(const lk_take *take, int index) {
    const lk_frame *frame = &take->frames[index];

    return json_pack("{si ss so ss ss si si si}", "index", index, "camera",
                     take->rig.cameras[frame->camera].name, "file",
                     lk_json_from_text(lk_file_name(frame->path)), "light", lk_lighting_name(frame->light),
                     "polarization", lk_polarization_name(frame->polarization), "led", frame->led, "pattern",
                     frame->pattern, "cycle", frame->cycle);
}

lk_status lk_review_frames(json_t **out, void *context, lk_json request, lk_error *err) {
    lk_take take;
    const lk_status status = read_take(&take, context, request, err);
    if (status) return status;
    *out = json_array();
    for (int i = 0; i < take.frame_count; i++) *out = lk_json_append(*out, frame_label(&take, i));
    lk_take_free(&take);
    return *out ? LK_OK : lk_fail(err, LK_NO_MEMORY, "out of memory while listing frames");
}

lk_status lk_review_thumbnails(json_t **out, void *context, lk_json request, lk_error *err) {
    lk_desk *desk = context;
    const lk_json frames = lk_json_key(request, "frames");
    lk_take take;
    int indices[MAX_THUMBNAILS], count;
    lk_thumbnail_options options = {0};
    lk_status status;
    LK_TRY(read_take(&take, desk, request, err));
    LK_TRY(lk_json_list(&count, frames, 1, MAX_THUMBNAILS, err));
    for (int i = 0; i < count; i++)
        LK_TRY(lk_json_int(&indices[i], lk_json_item(frames, i), 0, take.frame_count - 1, err));
    LK_TRY(lk_json_optional_bool(&options.quick, request, "quick", err));
    LK_TRY(lk_json_int(&options.side_px, lk_json_key(request, "side_px"), MIN_SIDE_PX, MAX_SIDE_PX, err));
    (void)pthread_mutex_lock(&desk->pictures_lock);
    *out = lk_thumbnails(&take, indices, count, options, &(lk_job){.threads = desk->checks.job.threads});
    (void)pthread_mutex_unlock(&desk->pictures_lock);
    if (!*out) status = lk_fail(err, LK_NO_MEMORY, "%s: out of memory", take.path);
done:
    lk_take_free(&take);
    return status;
}

void lk_review_queue(lk_queue *queue, const char *take) {
    (void)lk_queue_add(queue, json_pack("{ss}", "take", take));
}

static lk_status ask(lk_queue *queue, const lk_desk *desk, lk_json request, lk_error *err) {
    const char *name;
    const lk_status status = name_take(&name, desk, request, err);
    if (!status) lk_review_queue(queue, name);
    return status;
}

lk_status lk_review_check(json_t **out, void *context, lk_json request, lk_error *err) {
    (void)out;
    return ask(&((lk_desk *)context)->checks, context, request, err);
}

lk_status lk_review_draft(json_t **out, void *context, lk_json request, lk_error *err) {
    (void)out;
    return ask(&((lk_desk *)context)->drafts, context, request, err);
}

lk_status lk_review_draft_picture(json_t **out, void *context, lk_json request, lk_error *err) {
    const lk_desk *desk = context;
    const char *name;
    char path[PATH_MAX];
    json_t *picture;
    lk_status status = name_take(&name, desk, request, err);
    if (!status) status = draft_path(path, desk->options->session, name, "/" LK_SCAN_PREVIEW, err);
    if (!status) status = lk_page_file(&picture, path, err);
    if (status) return status;
    *out = json_pack("{so}", "png", picture);
    return *out ? LK_OK : lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
}

void lk_review_mark_drafts(json_t *takes, const char *session) {
    json_t *take;
    size_t index;
    json_array_foreach(takes, index, take) {
        char path[PATH_MAX];
        struct stat facts;
        lk_error ignored;
        const bool drafted =
            !draft_path(path, session, lk_json_text_or_null(take, "name"), "/" LK_SCAN_PREVIEW, &ignored) &&
            !stat(path, &facts);
        (void)json_object_set_new(take, "drafted", drafted ? json_integer(facts.st_mtime) : json_null());
    }
}

typedef lk_status reviewer(const char *session, const char *name, const lk_job *job, lk_error *err);

// Of a performance, the first cycle.
static lk_status draft(const char *session, const char *name, const lk_job *job, lk_error *err) {
    char path[PATH_MAX];
    lk_take take = {0}, first = {0};
    lk_scan scan;
    lk_scan_settings settings = lk_reconstruct_defaults();
    settings.draft = true;
    lk_status status;
    LK_TRY(lk_progress_take_folder(path, session, name, err));
    LK_TRY(lk_take_read(&take, path, NULL, err));
    LK_TRY(lk_take_cycle(&first, &take, 0, err));
    LK_TRY(draft_path(path, session, name, "", err));
    LK_TRY(lk_reconstruct(&scan, path, first.frame_count ? &first : &take, &settings, job, err));
done:
    free(first.frames);
    lk_take_free(&take);
    return status;
}

static void *serve(lk_desk *desk, lk_queue *queue, reviewer *work) {
    // On Linux this lowers only the calling thread and those that it starts, so that shooting comes first.
    (void)!nice(NICENESS);
    if (queue->job.threads) omp_set_num_threads(queue->job.threads); // for LibRaw
    while (!atomic_load(&queue->closed)) {
        const json_t *task = lk_queue_begin(queue, 3600);
        lk_error err;
        const lk_status status =
            task ? work(desk->options->session, lk_json_text_or_null(task, "take"), &queue->job, &err)
                 : LK_OK;
        if (status && status != LK_CANCELLED) lk_desk_tell(desk, queue, true, err.message);
        lk_queue_finish(queue);
    }
    return NULL;
}

void *lk_review_serve_checks(void *desk) {
    return serve(desk, &((lk_desk *)desk)->checks, lk_progress_check_take);
}
void *lk_review_serve_drafts(void *desk) { return serve(desk, &((lk_desk *)desk)->drafts, draft); }
