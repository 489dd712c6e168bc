#include "cli/take_options.h"

#include "cli/values.h"
#include "core/words.h"
#include "reconstruct/check/drop.h"

enum { OPTION_RIG = 0x300, OPTION_DROP_FRAME };

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_take_options *chosen = state->input;
    switch (key) {
    case OPTION_RIG:
        chosen->rig = text;
        return 0;
    case OPTION_DROP_FRAME:
        if (chosen->drop_count == LK_MAX_DROPPED)
            argp_error(state, "--drop-frame may be given at most %d times", LK_MAX_DROPPED);
        else
            chosen->dropped[chosen->drop_count++] = text;
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(&chosen->take, state, "take", text);
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, chosen->take, "a take: the folder that holds its take.json");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"rig", OPTION_RIG, "FILE", 0, "Use this rig.json in place of the take's", 0},
    {"drop-frame", OPTION_DROP_FRAME, "FILE", 0,
     "Leave out this photograph and whatever depends on it; may be repeated", 0},
    {0}};

const struct argp lk_take_parser = {.options = options, .parser = parse};

lk_status lk_take_options_read(lk_take *take, lk_verdict *verdict, const lk_take_options *chosen,
                               lk_error *err) {
    const lk_status status = lk_take_read_listing(take, chosen->take, chosen->rig, err);
    return status ? status : lk_take_drop(take, verdict, chosen->dropped, chosen->drop_count, err);
}

void lk_verdict_print(FILE *stream, const lk_verdict *verdict) {
    for (int i = 0; i < verdict->loss_count; i++)
        (void)fprintf(stream, "%s: %s\n", verdict->losses[i].file ? "dropped" : "lost",
                      verdict->losses[i].message);
    for (int kind = 0; kind < LK_FINDING_KIND_COUNT; kind++) {
        bool any = false;
        for (const lk_finding *f = verdict->findings; f < verdict->findings + verdict->finding_count; f++) {
            if ((int)f->kind != kind) continue;
            (void)fprintf(stream, "%s (%s): %s\n", f->fault ? "fault" : "warning", lk_finding_name(f->kind),
                          f->message);
            any = true;
        }
        if (any) (void)fprintf(stream, "  %s\n", lk_finding_advice((lk_finding_kind)kind));
    }
}

lk_status lk_verdict_conclude(const lk_verdict *verdict, const char *path, lk_error *err) {
    (void)fflush(stdout); // so that the findings come before the last word; main() sees any error
    if (!verdict->faults) return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: shoot again: %d fault%s", path, verdict->faults,
                   lk_plural(verdict->faults));
}
