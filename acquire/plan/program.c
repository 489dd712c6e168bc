#include "acquire/plan/program.h"

#include "acquire/plan/levels.h"
#include "core/formats/lighting.h"
#include "core/memory.h"

// What a frame and each of its levels take in take.json at the most, and how many dark frames may join them.
enum { FRAME_BYTES = 500, LEVEL_BYTES = 24, DARKS_ROOM = 1024 };

static int stripe_span(const lk_stage *stage) {
    return stage->projector.on_its_side ? stage->projector.height : stage->projector.width;
}

static bool switches(const lk_stage *stage) { return stage->polarizers.switching >= LK_SWITCH_BANKS; }

// The nearest that the stage can do. With fixed filters, each camera's own takes the place of "cross".
static lk_polarization possible(const lk_stage *stage, lk_polarization asked, bool lit_by_lights) {
    if (stage->polarizers.switching == LK_SWITCH_NONE) return LK_UNPOLARIZED;
    if (asked == LK_UNPOLARIZED && stage->polarizers.switching == LK_SWITCH_BANKS && lit_by_lights)
        return asked;
    return asked == LK_PARALLEL && switches(stage) ? LK_PARALLEL : LK_CROSS;
}

static lk_status drive_step(lk_step *step, const lk_lighting_plan *plan, const float *levels, lk_error *err) {
    const int count = plan->stage->light_count;
    const bool banked = lk_stage_bank_count(plan->stage) > 1;
    // Half of each bank passes a camera's filter as unpolarised light would.
    const bool mixed = banked && step->frame.polarization == LK_UNPOLARIZED;
    const int own = banked && step->frame.polarization == LK_PARALLEL ? LK_BANK_PARALLEL : LK_BANK_CROSS;
    lk_status status;
    LK_TRY(LK_ALLOCATE(step->frame.levels, count, err));
    memcpy(step->frame.levels, levels, (size_t)count * sizeof *levels);
    for (int bank = 0; bank < LK_BANK_COUNT; bank++) {
        if (bank != own && !mixed) continue;
        LK_TRY(LK_ALLOCATE(step->drives[bank], count, err));
        lk_lighting_drives(step->drives[bank], plan, levels, step->frame.exposure / (mixed ? 2 : 1),
                           (lk_bank)bank);
    }
done:
    return status;
}

static bool same_frame(const lk_frame *a, const lk_frame *b, const lk_rig *rig) {
    return a->light == b->light && a->light != LK_LIGHT_DARK && a->polarization == b->polarization &&
           a->exposure == b->exposure && lk_frames_lit_alike(a, b, rig);
}

// Leaves out a frame that the stage's limits or filters have made the same as an earlier one.
static lk_status add_step(lk_program *program, const lk_lighting_plan *plan, lk_frame frame, lk_error *err) {
    const float *levels = frame.levels;
    frame.polarization = possible(plan->stage, frame.polarization, levels != NULL);
    for (int i = 0; i < program->step_count; i++)
        if (same_frame(&program->steps[i].frame, &frame, plan->rig)) return LK_OK;
    if (program->step_count == LK_MAX_STEPS)
        return lk_fail(err, LK_BAD_INPUT, "makes more than %d frames", LK_MAX_STEPS);
    lk_step *step = &program->steps[program->step_count++];
    frame.levels = NULL;
    *step = (lk_step){.frame = frame,
                      .parallel = frame.polarization == LK_PARALLEL &&
                                  plan->stage->polarizers.switching != LK_SWITCH_BANKS,
                      .picture = lk_frame_is_projected(&frame) ? frame.pattern : LK_PICTURE_BLACK};
    return levels ? drive_step(step, plan, levels, err) : LK_OK;
}

// `index` is a light or a fringe pattern.
static lk_status add_lighting(lk_program *program, const lk_lighting_plan *plan, const lk_sequence_item *item,
                              int index, lk_error *err) {
    float levels[LK_STAGE_MAX_LIGHTS];
    lk_frame frame = {.light = item->light, .polarization = item->polarization, .exposure = item->exposure};
    if (item->light == LK_LIGHT_POINT) frame.led = index;
    if (item->light == LK_LIGHT_FRINGE) frame.pattern = index;
    lk_status status;
    if (item->light <= LK_LIGHT_CUSTOM) {
        LK_TRY(lk_lighting_of_item(levels, plan, item, index, err));
        frame.levels = levels, frame.exposure = lk_lighting_exposure(plan, levels, item->exposure);
        lk_lighting_round(levels, plan, frame.exposure);
        bool lit = false;
        for (int i = 0; i < plan->stage->light_count; i++) lit |= levels[i] > 0;
        if (!lit) return lk_fail(err, LK_BAD_INPUT, "is too dim for the stage's 8-bit levels");
    }
    LK_TRY(add_step(program, plan, frame, err));
    frame.polarization = LK_PARALLEL;
    if (item->both && switches(plan->stage)) LK_TRY(add_step(program, plan, frame, err));
done:
    return status;
}

static lk_status add_item(lk_program *program, const lk_lighting_plan *plan, const lk_sequence_item *item,
                          lk_error *err) {
    const lk_stage *stage = plan->stage;
    const bool projected = item->light == LK_LIGHT_PROJECTOR || item->light == LK_LIGHT_FRINGE;
    if (projected && stage->projector.kind == LK_PROJECTOR_NONE) return LK_OK;
    int first = 0, last = 0;
    const bool each = item->light == LK_LIGHT_POINT && item->led == LK_LED_EACH;
    if (each)
        last = stage->light_count - 1;
    else if (item->light == LK_LIGHT_POINT)
        first = last = item->led == LK_LED_FRONT ? lk_lighting_front(plan) : item->led;
    else if (item->light == LK_LIGHT_FRINGE)
        first = 1, last = lk_fringe_count(program->fringes, stripe_span(stage));
    lk_status status = LK_OK;
    for (int i = first; !status && i <= last; i++)
        if (!each || plan->evening[i] > 0) status = add_lighting(program, plan, item, i, err);
    return status;
}

// A rotator is slow, so it turns once.
static void put_parallel_last(lk_program *program) {
    for (int i = 0, crossed = 0; i < program->step_count; i++) {
        const lk_step step = program->steps[i];
        if (step.parallel) continue;
        memmove(&program->steps[crossed + 1], &program->steps[crossed], (size_t)(i - crossed) * sizeof step);
        program->steps[crossed++] = step;
    }
}

static void set_pace(lk_program *program, const lk_sequence *sequence, const lk_stage *stage, bool slow) {
    const lk_stage_shooting *shooting = &stage->shooting;
    program->period_s = 1 / shooting->frames_per_s;
    if (sequence->frames_per_s > 0) program->period_s = lk_max(program->period_s, 1 / sequence->frames_per_s);
    if (slow || shooting->fired_by_usb) program->period_s = lk_max(program->period_s, LK_SLOW_PERIOD_S);
    program->period_s = lk_max(program->period_s, shooting->shutter_s);
    program->interval_s = lk_max(program->period_s, sequence->interval_s);
}

static lk_status check_whole(const lk_program *program, const lk_stage *stage, const char *path,
                             lk_error *err) {
    if (!program->step_count)
        return lk_fail(err, LK_BAD_INPUT, "%s: needs a projector, and %s has none", path, stage->path);
    int listing = 0;
    for (int i = 0; i < program->step_count; i++)
        listing += lk_frame_is_broad(&program->steps[i].frame) || stage->dmx.port[0];

    const double bytes =
        FRAME_BYTES * program->step_count + (double)LEVEL_BYTES * stage->light_count * listing;
    const int most =
        (int)fmin((double)(LK_MAX_FRAMES - DARKS_ROOM) / program->step_count, LK_JSON_MAX_BYTES / bytes) /
        stage->camera_count;
    if (program->repeat > most)
        return lk_fail(err, LK_BAD_INPUT, "%s: is to be shot %d times over, but a take of it holds %d", path,
                       program->repeat, most);
    const float heat_s = lk_program_heat_s(program, stage->light_count);
    const float allowed_s = stage->limits.burst_s + stage->limits.duty * lk_program_duration_s(program);
    if (heat_s <= allowed_s) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT,
                   "%s: would heat an LED as %.3g s at full drive do, but limits.burst_s and limits.duty in "
                   "%s allow %.3g s; "
                   "shoot fewer repeats or a lower exposure",
                   path, heat_s, stage->path, allowed_s);
}

lk_status lk_program_make(lk_program *out, const lk_sequence *sequence, const lk_stage *stage,
                          const lk_rig *rig, bool slow, lk_error *err) {
    *out = (lk_program){.repeat = sequence->repeat, .fringes = sequence->fringes};
    lk_lighting_plan plan;
    lk_lighting_plan_make(&plan, stage, rig, sequence->corrected);
    set_pace(out, sequence, stage, slow);
    lk_status status;
    LK_TRY(LK_ALLOCATE(out->steps, LK_MAX_STEPS, err));
    for (int i = 0; i < sequence->item_count; i++) {
        lk_error cause;
        status = add_item(out, &plan, &sequence->items[i], &cause);
        if (status) LK_TRY(lk_fail(err, status, "%s: frames[%d]: %s", sequence->path, i, cause.message));
    }
    if (stage->polarizers.switching == LK_SWITCH_ROTATOR) put_parallel_last(out);
    LK_TRY(check_whole(out, stage, sequence->path, err));
done:
    if (status) lk_program_free(out);
    return status;
}

lk_status lk_program_darks(lk_program *out, const lk_program *program, lk_error *err) {
    *out = (lk_program){.repeat = 1, .period_s = program->period_s, .interval_s = program->period_s};
    for (int i = 0; i < program->step_count; i++)
        if (program->steps[i].frame.light == LK_LIGHT_DARK) return LK_OK;
    if (LK_ALLOCATE(out->steps, program->step_count, err)) return LK_NO_MEMORY;
    for (const lk_step *step = program->steps; step < program->steps + program->step_count; step++) {
        const lk_frame dark = {.light = LK_LIGHT_DARK,
                               .polarization = step->frame.polarization,
                               .exposure = step->frame.exposure};
        bool listed = false;
        for (int i = 0; i < out->step_count; i++)
            listed |= out->steps[i].frame.polarization == dark.polarization &&
                      out->steps[i].frame.exposure == dark.exposure;
        if (!listed)
            out->steps[out->step_count++] =
                (lk_step){.frame = dark, .parallel = step->parallel, .picture = LK_PICTURE_BLACK};
    }
    put_parallel_last(out);
    return LK_OK;
}

void lk_program_free(lk_program *program) {
    for (int i = 0; i < program->step_count; i++) {
        free(program->steps[i].frame.levels);
        for (int bank = 0; bank < LK_BANK_COUNT; bank++) free(program->steps[i].drives[bank]);
    }
    free(program->steps);
    *program = (lk_program){0};
}

bool lk_programs_label_alike(const lk_program *a, const lk_program *b, const lk_rig *rig) {
    bool alike = a->step_count == b->step_count;
    for (int i = 0; alike && i < a->step_count; i++) {
        const lk_frame *p = &a->steps[i].frame, *q = &b->steps[i].frame;
        alike = p->polarization == q->polarization && p->exposure == q->exposure &&
                lk_frames_lit_alike(p, q, rig);
    }
    return alike;
}

bool lk_program_flashes(const lk_program *program) {
    return program->step_count > 1 && program->period_s < LK_FLASHING_BELOW_S;
}

float lk_program_duration_s(const lk_program *program) {
    return (float)lk_program_frames(program) * program->period_s +
           (float)(program->repeat - 1) * (program->interval_s - program->period_s);
}

float lk_program_heat_s(const lk_program *program, int light_count) {
    float most_s = 0;
    for (int light = 0; light < light_count; light++)
        for (int bank = 0; bank < LK_BANK_COUNT; bank++) {
            float heat_s = 0;
            for (int i = 0; i < program->step_count; i++) {
                // A step is lit from the end of the one before.
                const float *drives = program->steps[i].drives[bank];
                const float later_s =
                    (float)(program->repeat - 1) * lk_program_wait_s(program, program->step_count + i);
                if (drives) heat_s += drives[light] * (program->period_s + later_s);
            }
            most_s = lk_max(most_s, heat_s);
        }
    return most_s;
}

lk_status lk_program_picture(lk_image *out, const lk_program *program, int picture, const lk_stage *stage,
                             lk_error *err) {
    const lk_status status = lk_image_create(out, stripe_span(stage), 1, 3, err);
    if (status) return status;
    lk_fringe_draw(out, program->fringes, picture, 1, 1);
    if (stage->projector.on_its_side) out->height = out->width, out->width = 1;
    return LK_OK;
}
