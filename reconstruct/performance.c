#include "reconstruct/performance.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/output.h"

#include <stdio.h>
#include <unistd.h>

int lk_take_cycle_count(const lk_take *take) {
    int count = 1;
    for (int f = 0; f < take->frame_count; f++) count = lk_max_int(count, take->frames[f].cycle + 1);
    return count;
}

lk_status lk_take_cycle(lk_take *out, const lk_take *take, int cycle, lk_error *err) {
    *out = *take, out->frame_count = 0;
    int lit = 0, darks = 0, own_darks = 0;
    for (const lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++) {
        const bool dark = frame->light == LK_LIGHT_DARK;
        lit += !dark && frame->cycle == cycle, darks += dark, own_darks += dark && frame->cycle == cycle;
    }
    if (LK_ALLOCATE(out->frames, lit + darks, err)) return LK_NO_MEMORY;
    for (const lk_frame *frame = take->frames; lit && frame < take->frames + take->frame_count; frame++)
        if (frame->cycle == cycle || (frame->light == LK_LIGHT_DARK && !own_darks))
            out->frames[out->frame_count++] = *frame;
    return LK_OK;
}

// Adds the cycle's entry to `cycles`. A fault in its photographs is a failure only when `replacing` an
// earlier performance, whose scan of that cycle would be lost.
static lk_status reconstruct_cycle(json_t *cycles, lk_history *history, const lk_output *output,
                                   bool replacing, const lk_take *take, int cycle,
                                   const lk_scan_settings *settings, const lk_job *job, lk_error *err) {
    char name[16], path[PATH_MAX];
    (void)snprintf(name, sizeof name, "%05d", cycle);
    lk_take part = {0};
    lk_scan scan;
    lk_verdict verdict = {0};
    lk_status status;
    LK_TRY(lk_output_path(path, output, err, "%s", name));
    LK_TRY(lk_take_cycle(&part, take, cycle, err));
    if (!part.frame_count) goto done;
    status = lk_reconstruct_next(&scan, &verdict, history, path, &part, settings, job, err);
    if (status && (status != LK_BAD_INPUT || replacing)) goto done;
    json_t *entry =
        json_pack("{si ss}", "cycle", cycle, status ? "error" : "scan", status ? err->message : name);
    status = json_array_append_new(cycles, entry ? entry
                                                 : json_pack("{si ss}", "cycle", cycle, "error",
                                                             "its photographs are at fault"))
                 ? lk_fail(err, LK_NO_MEMORY, "out of memory")
                 : LK_OK;
done:
    lk_verdict_free(&verdict);
    free(part.frames);
    return status;
}

lk_status lk_reconstruct_performance(json_t **manifest, const char *path, const lk_take *take,
                                     const lk_scan_settings *settings, const lk_job *job, lk_error *err) {
    const int count = lk_take_cycle_count(take);
    lk_job quiet = *job;
    quiet.progress = NULL;
    json_t *cycles = json_array();
    lk_history history = {0};
    lk_output output;
    char file[PATH_MAX];
    lk_status status;
    *manifest = json_pack("{ss si so}", "format", LK_PERFORMANCE_FORMAT, "version", LK_PERFORMANCE_VERSION,
                          "cycles", cycles);
    LK_TRY(lk_output_begin(&output, path, LK_PERFORMANCE_MANIFEST, LK_PERFORMANCE_FORMAT, err));
    if (!*manifest) LK_TRY(lk_fail(err, LK_NO_MEMORY, "out of memory"));
    LK_TRY(lk_path_join(file, path, LK_PERFORMANCE_MANIFEST, err));
    const bool replacing = access(file, F_OK) == 0;
    for (int cycle = 0; cycle < count; cycle++) {
        char step[64];
        (void)snprintf(step, sizeof step, "Cycle %d of %d", cycle + 1, count);
        LK_TRY(lk_job_step(job, step, (double)cycle / count, err));
        LK_TRY(reconstruct_cycle(cycles, &history, &output, replacing, take, cycle, settings, &quiet, err));
    }
    if (!history.scans)
        LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s",
                       json_string_value(json_object_get(json_array_get(cycles, 0), "error"))));
    LK_TRY(lk_output_path(file, &output, err, LK_PERFORMANCE_MANIFEST));
    LK_TRY(lk_json_save(file, json_incref(*manifest), err));
    LK_TRY(lk_output_commit(&output, err));
done:
    lk_output_discard(&output);
    lk_history_free(&history);
    if (status) json_decref(*manifest), *manifest = NULL;
    return status;
}
