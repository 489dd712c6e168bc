#include "cli/studio/judge.h"

#include "acquire/keepers.h"
#include "core/memory.h"
#include "reconstruct/check/check.h"
#include "reconstruct/performance.h"
#include "reconstruct/plan.h"

static lk_status check_plan(lk_verdict *verdict, const lk_take *take, lk_error *err) {
    lk_plan *plan;
    if (LK_ALLOCATE(plan, 1, err)) return LK_NO_MEMORY;
    const lk_status status = lk_plan_take(plan, take, err);
    free(plan);
    if (status != LK_BAD_INPUT) return status;
    lk_verdict_add(verdict, (lk_finding){LK_FINDING_MISSING, .fault = true}, "%s", err->message);
    return LK_OK;
}

static lk_status check_cycle(lk_verdict *verdict, const lk_take *take, int cycle, const lk_job *job,
                             lk_error *err) {
    const int earlier_faults = verdict->faults;
    lk_take part;
    lk_status status;
    LK_TRY(lk_take_cycle(&part, take, cycle, err));
    if (!part.frame_count) goto done;
    LK_TRY(lk_check_take(verdict, &part, job, err));
    if (verdict->faults == earlier_faults) LK_TRY(check_plan(verdict, &part, err));
done:
    free(part.frames);
    return status;
}

lk_status lk_judge_take(lk_verdict *verdict, const lk_take *take, const lk_job *job, lk_error *err) {
    lk_status status = LK_OK;
    for (int cycle = 0, cycles = lk_take_cycle_count(take); !status && cycle < cycles; cycle++)
        status = check_cycle(verdict, take, cycle, job, err);
    return status;
}

lk_status lk_judge_new_take(lk_verdict *verdict, const char *folder, const lk_job *job, lk_error *err) {
    lk_take take;
    lk_status status = lk_take_read_listing(&take, folder, NULL, err);
    if (!status) status = lk_judge_take(verdict, &take, job, err);
    if (!status) status = lk_session_set_verdict(folder, lk_verdict_to_json(verdict), err);
    lk_take_free(&take);
    return status;
}
