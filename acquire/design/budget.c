#include "acquire/design/budget.h"

#include "acquire/devices/compile.h"
#include "acquire/label.h"
#include "core/formats/lighting.h"
#include "core/memory.h"

static float total_drive(const lk_step *step, int light_count) {
    double total = 0;
    for (int bank = 0; bank < LK_BANK_COUNT; bank++)
        for (int i = 0; step->drives[bank] && i < light_count; i++) total += step->drives[bank][i];
    return (float)total;
}

static bool is_same_shot(const lk_frame *a, const lk_frame *b, const lk_rig *rig) {
    return a->polarization == b->polarization && a->exposure == b->exposure && a->light == b->light &&
           lk_frames_lit_alike(a, b, rig);
}

// A program does not say which item a step came from, so each item is planned alone and its steps looked for.
static lk_status find_asked(lk_budget *budget, const lk_sequence *sequence, const lk_rig *rig,
                            lk_error *err) {
    const lk_program *program = &budget->program;
    if (LK_ALLOCATE(budget->asked, program->step_count, err)) return LK_NO_MEMORY;
    for (int i = sequence->item_count - 1; i >= 0; i--) {
        lk_sequence single = *sequence;
        single.items += i, single.item_count = single.repeat = 1;
        lk_program own;
        const lk_status status = lk_program_make(&own, &single, budget->stage, rig, false, err);
        if (status == LK_NO_MEMORY) return status;
        for (int k = 0; k < own.step_count; k++)
            for (int step = 0; step < program->step_count; step++)
                if (is_same_shot(&own.steps[k].frame, &program->steps[step].frame, rig))
                    budget->asked[step] = single.items->exposure;
        lk_program_free(&own);
    }
    for (int step = 0; step < program->step_count; step++)
        budget->asked[step] = lk_max(budget->asked[step], program->steps[step].frame.exposure);
    return LK_OK;
}

lk_status lk_budget_make(lk_budget *out, const lk_stage *stage, const lk_sequence *sequence,
                         const char *session, bool slow, lk_error *err) {
    *out = (lk_budget){.stage = stage};
    const lk_program *program = &out->program;
    lk_program darks = {0};
    lk_rig rig;
    lk_script script;
    lk_status status;
    LK_TRY(lk_label_rig(&rig, session, stage, sequence, err));
    LK_TRY(lk_program_make(&out->program, sequence, stage, &rig, slow, err));
    if (stage->projector.kind != LK_PROJECTOR_NONE) LK_TRY(lk_program_darks(&darks, program, err));
    if (stage->controller.port[0] && !stage->shooting.fired_by_usb) {
        LK_TRY(lk_compile_program(&script, program, stage, err));
        out->script_bytes = (int)lk_script_size(&script.head);
    }
    out->dark_frames = darks.step_count;
    out->heat_s = lk_program_heat_s(program, stage->light_count);
    out->rest_s = lk_max(out->heat_s / stage->limits.duty - lk_program_duration_s(program), 0);
    for (int i = 0; i < program->step_count; i++)
        out->peak_total = lk_max(out->peak_total, total_drive(&program->steps[i], stage->light_count));
    LK_TRY(find_asked(out, sequence, &rig, err));
done:
    lk_program_free(&darks);
    lk_rig_free(&rig);
    if (status) lk_budget_free(out);
    return status;
}

void lk_budget_free(lk_budget *budget) {
    lk_program_free(&budget->program);
    free(budget->asked);
    *budget = (lk_budget){0};
}

static void print_step(FILE *stream, const lk_budget *budget, int index) {
    const lk_frame *frame = &budget->program.steps[index].frame;
    char light[32];
    (void)snprintf(light, sizeof light,
                   frame->light == LK_LIGHT_POINT || frame->light == LK_LIGHT_FRINGE ? "%s %d" : "%s",
                   lk_lighting_name(frame->light),
                   frame->light == LK_LIGHT_POINT ? frame->led : frame->pattern);
    (void)fprintf(stream, "%5d  %-10s %-12s %8.3g %7.2f", index, light,
                  lk_polarization_name(frame->polarization), frame->exposure,
                  total_drive(&budget->program.steps[index], budget->stage->light_count));
    if (frame->exposure < budget->asked[index])
        (void)fprintf(stream, "  lowered from %g by the limits", budget->asked[index]);
    (void)fputc('\n', stream);
}

void lk_budget_print(FILE *stream, const lk_budget *budget) {
    const lk_program *program = &budget->program;
    const lk_stage *stage = budget->stage;
    (void)fprintf(stream, "frame  light      polarisation exposure   drive\n");
    for (int i = 0; i < program->step_count; i++) print_step(stream, budget, i);
    (void)fprintf(stream, "\nFrames:     %d from each of %d cameras", lk_program_frames(program),
                  stage->camera_count);
    if (program->repeat > 1) (void)fprintf(stream, ", in %d repeats", program->repeat);
    if (budget->dark_frames) (void)fprintf(stream, ", and %d dark ones once a sitting", budget->dark_frames);
    (void)fprintf(
        stream, "\nTime:       %.4g s at %.3g frames a second, if nothing is waited for\nFlashing:   %s\n",
        lk_program_duration_s(program), 1 / program->period_s,
        lk_program_flashes(program) ? "yes; capture asks for a confirmation, or takes --slow" : "no");
    if (budget->script_bytes)
        (void)fprintf(stream, "Controller: %d of %d bytes\n", budget->script_bytes, LK_SCRIPT_BYTES);
    (void)fprintf(stream,
                  "Power:      as %.3g LEDs at full drive, of the %g allowed\n"
                  "Heat:       as %.3g s at full drive, of the %g s allowed at once; take after take, %.0f s "
                  "of rest between\n",
                  budget->peak_total, stage->limits.total, budget->heat_s, stage->limits.burst_s,
                  ceilf(budget->rest_s));
}

static json_t *step_to_json(const lk_budget *budget, int index) {
    const lk_step *step = &budget->program.steps[index];
    json_t *item = json_pack("{ss ss so so so}", "light", lk_lighting_name(step->frame.light), "polarization",
                             lk_polarization_name(step->frame.polarization), "exposure",
                             lk_json_from_float(step->frame.exposure), "asked_exposure",
                             lk_json_from_float(budget->asked[index]), "total_drive",
                             lk_json_from_float(total_drive(step, budget->stage->light_count)));
    if (step->frame.light == LK_LIGHT_POINT) return lk_json_set(item, "led", json_integer(step->frame.led));
    return step->frame.light == LK_LIGHT_FRINGE
               ? lk_json_set(item, "pattern", json_integer(step->frame.pattern))
               : item;
}

json_t *lk_budget_to_json(const lk_budget *budget) {
    const lk_program *program = &budget->program;
    json_t *steps = json_array();
    for (int i = 0; i < program->step_count; i++) steps = lk_json_append(steps, step_to_json(budget, i));
    return json_pack("{si si si so so sb si so so so so}", "frames", lk_program_frames(program), "repeat",
                     program->repeat, "dark_frames", budget->dark_frames, "duration_s",
                     lk_json_from_float(lk_program_duration_s(program)), "frames_per_s",
                     lk_json_from_float(1 / program->period_s), "flashes", lk_program_flashes(program),
                     "controller_bytes", budget->script_bytes, "peak_total_drive",
                     lk_json_from_float(budget->peak_total), "heat_s", lk_json_from_float(budget->heat_s),
                     "rest_s", lk_json_from_float(budget->rest_s), "steps", steps);
}
