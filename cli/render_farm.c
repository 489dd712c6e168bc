#include "cli/render_farm.h"

#include "core/json.h"
#include "core/words.h"

#define LOGS "likeness-logs"

enum { USUAL_CHUNK = 10 };

static lk_status plan_chunks(lk_farm_plan *plan, const lk_render_request *asked, int first_frame,
                             const lk_render_trial *trial, lk_error *err) {
    const int step = asked->order.frame_step, count = trial->frame_count;
    // They are one array, so that sbatch can wait for them all.
    const int least = asked->farm.slurm ? (count - 1) / LK_SLURM_ARRAY_STEPS + 1 : 1;
    const int chunk = lk_max_int(asked->chunk ? asked->chunk : USUAL_CHUNK, least);
    lk_status status;
    for (int i = 0; i < count; i += chunk) {
        const int length = lk_min_int(chunk, count - i), first = first_frame + i * step;
        char range[32], name[48];
        (void)snprintf(range, sizeof range, step > 1 ? "%d-%dx%d" : "%d-%d", first,
                       first + (length - 1) * step, step);
        (void)snprintf(name, sizeof name, "render:%s", range);
        lk_words words = {0};
        lk_farm_step *added;
        lk_words_extend(&words, &asked->again);
        lk_words_add(&words, "--frames=%s", range);
        LK_TRY(lk_farm_plan_add(&added, plan, "render", name, &words, err));
        added->cost = (lk_cost){trial->loading_s + length * trial->frame_s, trial->memory_bytes};
    }
    return LK_OK;
done:
    return status;
}

// A job that was cancelled before it began leaves no status.
static lk_status report_frames(lk_command *command, const lk_render_request *asked, lk_staging *staging,
                               int frame_count, bool succeeded, lk_error *err) {
    int missing;
    const lk_status status = lk_render_count_missing(&missing, staging, &asked->order, &command->job, err);
    if (status) return status;
    if (missing || !succeeded)
        return lk_fail(err, LK_IO_FAILED, "%s: a job failed, and %d of %d frames are missing; see " LOGS,
                       asked->order.name, missing, frame_count);
    if (command->json)
        return lk_command_print_result(command, asked->order.name, json_pack("{si}", "frames", frame_count),
                                       err);
    printf("Finished %d frame%s of %s in %.1f s\n", frame_count, lk_plural(frame_count), asked->order.name,
           lk_command_end_progress(command));
    return LK_OK;
}

lk_status lk_render_on_farm(lk_command *command, const lk_render_request *asked, lk_staging *staging,
                            lk_error *err) {
    lk_render_trial trial;
    lk_farm_plan plan = {0};
    bool succeeded = false;
    lk_status status;
    LK_TRY(lk_render_try(&trial, staging, &asked->order, &command->job, err));
    LK_TRY(plan_chunks(&plan, asked, staging->settings.first_frame, &trial, err));
    LK_TRY(lk_farm_hand_over(&succeeded, command, &asked->farm, &plan, LOGS, err));
    if (asked->farm.wait) status = report_frames(command, asked, staging, trial.frame_count, succeeded, err);
done:
    lk_farm_plan_free(&plan);
    return status;
}
