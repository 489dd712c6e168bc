#include "cli/studio/batch/steps.h"

#include "cli/studio/batch/record.h"
#include "core/image/album.h"
#include "core/memory.h"
#include "core/words.h"
#include "reconstruct/performance.h"

#include <string.h>
#include <sys/stat.h>

// The costs are fitted to measured runs, and rounded up; docs/batch.md compares them.
#define MB 1e6
#define DRAFT_MEGAPIXELS 0.2
#define MOST_KEPT_MB 1074.0 // of decoded photographs
#define USUAL_FRAMES 15.0   // of a camera

// The size of what a chore makes.
typedef struct {
    double views, megapixels; // the latter of all the views
    double scans, shapes;
} extent;

static lk_cost cost_of_take(extent *size, const lk_take *take, bool draft) {
    const double cycles = lk_take_cycle_count(take);
    double frames[LK_MAX_CAMERAS] = {0}, held_mb = 0, all_mb = 0, cpu_s = 0, matched = 0;
    for (int i = 0; i < take->frame_count; i++) frames[take->frames[i].camera] += 1 / cycles;
    const bool raw = lk_album_kind_of(lk_file_name(take->frames[0].path)) == LK_ALBUM_RAW;
    for (int c = 0; c < take->rig.camera_count; c++) {
        if (frames[c] == 0) continue;
        const lk_camera *camera = &take->rig.cameras[c].camera;
        const double shot = (double)camera->width * camera->height / 1e6;
        const double used = draft ? fmin(shot, DRAFT_MEGAPIXELS) : shot,
                     mb = frames[c] * shot * (raw ? 2 : 8);
        size->views++, size->megapixels += used;
        held_mb = fmax(held_mb, mb), all_mb += mb;
        const double stereo = sqrt(fmin(used, 1)); // it works on copies of a limited size
        matched += stereo;
        cpu_s += 0.15 + 1.3 * stereo + 0.25 * used + 0.1 * shot * frames[c] / USUAL_FRAMES;
    }
    size->scans = 1;
    struct stat facts;
    const double decoded_bytes = all_mb * MB * cycles / take->frame_count;
    const bool compressed =
        !raw || stat(take->frames[0].path, &facts) || (double)facts.st_size < decoded_bytes;
    if (compressed) cpu_s += 0.02 * all_mb * (raw ? 1 : 0.25), held_mb += fmin(all_mb, MOST_KEPT_MB);
    return (lk_cost){cycles * cpu_s, MB * (70 + 55 * matched + 22 * size->megapixels + held_mb)};
}

// A take that cannot be read fails at once.
static lk_cost cost_of_scan(extent *size, const lk_agenda *agenda, const lk_chore *chore) {
    char folder[PATH_MAX];
    lk_take take = {0};
    lk_error ignored;
    lk_cost cost = {0.1, 70 * MB};
    if (!lk_chore_take_folder(folder, agenda, chore, &ignored) &&
        !lk_take_read_listing(&take, folder, agenda->order->rig, &ignored))
        cost = cost_of_take(size, &take, agenda->order->settings.draft);
    lk_take_free(&take);
    return cost;
}

static bool is_superseded(const lk_agenda *agenda, const lk_farm_step *step, int need) {
    for (int i = need + 1; i < step->need_count; i++)
        if (agenda->chores[step->needs[i]].shot == agenda->chores[step->needs[need]].shot) return true;
    return false;
}

static lk_cost cost_of_asset(extent *size, const extent *sizes, const lk_agenda *agenda,
                             const lk_chore *chore, const lk_farm_step *step) {
    const double side = agenda->order->actor.map_size, texels = side * side / 1e6;
    double largest = 0;
    for (int i = 0; i < step->need_count; i++) {
        const extent *part = &sizes[step->needs[i]];
        if (is_superseded(agenda, step, i)) continue;
        size->views += part->views, size->megapixels += part->megapixels, size->scans++;
        size->shapes += part->shapes, largest = fmax(largest, part->megapixels);
    }
    if (chore->kind == LK_CHORE_MERGE)
        return (lk_cost){1 + 0.45 * size->megapixels, MB * (90 + 24 * size->megapixels)};
    if (chore->kind == LK_CHORE_ACTOR) {
        size->shapes = size->scans;
        return (lk_cost){6 + 0.5 * texels + 0.5 * size->megapixels + (1 + 0.06 * texels) * size->scans,
                         MB * (200 + 8 * texels + 30 * largest + 2 * size->scans)};
    }
    const bool games = !strcmp(chore->subject, "glb") || !strcmp(chore->subject, "usdz");
    return (lk_cost){1 + texels * (games ? 0.3 + 0.05 * size->shapes : 0.7 + 0.14 * size->shapes) +
                         (games ? 0 : 0.15 * size->shapes),
                     MB * (120 + (games ? 18 : 38) * texels + 8 * size->shapes)};
}

static lk_status add_step(lk_farm_step **out, lk_farm_plan *plan, const char *kind, const char *name,
                          const lk_words *command, lk_error *err) {
    lk_words words = {0};
    lk_words_extend(&words, command);
    lk_words_add(&words, "--step=%s", name);
    return lk_farm_plan_add(out, plan, kind, name, &words, err);
}

lk_status lk_agenda_plan(lk_farm_plan *out, lk_agenda *agenda, const lk_words *command, bool retry,
                         lk_error *err) {
    extent *sizes;
    lk_status status;
    *out = (lk_farm_plan){0};
    LK_TRY(LK_ALLOCATE(sizes, agenda->count, err));
    for (int i = 0; i < agenda->count; i++) {
        lk_chore *chore = &agenda->chores[i];
        lk_farm_step *step;
        LK_TRY(add_step(&step, out, lk_chore_kind_name(chore->kind), chore->name, command, err));
        const lk_chore_state state = lk_chore_examine(agenda, chore);
        step->done = state == LK_CHORE_DONE || state == LK_CHORE_IDLE || (state == LK_CHORE_FAILED && !retry);
        for (int earlier = 0; earlier < i; earlier++)
            if (lk_chore_needs(chore, &agenda->chores[earlier]))
                step->needs[step->need_count++] = earlier, step->done &= out->steps[earlier].done;
        step->cost = chore->kind == LK_CHORE_SCAN ? cost_of_scan(&sizes[i], agenda, chore)
                                                  : cost_of_asset(&sizes[i], sizes, agenda, chore, step);
    }
done:
    free(sizes);
    return status;
}

lk_status lk_agenda_plan_summary(lk_farm_plan *plan, const lk_words *command, lk_error *err) {
    lk_farm_step *step;
    const lk_status status = add_step(&step, plan, LK_SUMMARY_STEP, LK_SUMMARY_STEP, command, err);
    if (status) return status;
    for (; step->need_count < plan->count - 1; step->need_count++)
        step->needs[step->need_count] = step->need_count;
    step->cost = (lk_cost){0.3 + 0.05 * plan->count, MB * (80 + 2 * plan->count)};
    return LK_OK;
}
