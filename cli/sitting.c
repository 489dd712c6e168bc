#include "cli/sitting.h"

#include "reconstruct/check/drop.h"

enum { OPTION_RIG = 0x300, OPTION_DROP_FRAME };

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_sitting *sitting = state->input;
    switch (key) {
    case OPTION_RIG:
        sitting->rig = text;
        return 0;
    case OPTION_DROP_FRAME:
        if (sitting->drop_count == LK_MAX_DROPPED)
            argp_error(state, "--drop-frame may be given at most %d times", LK_MAX_DROPPED);
        else
            sitting->dropped[sitting->drop_count++] = text;
        return 0;
    case ARGP_KEY_ARG:
        if (sitting->take) argp_error(state, "one take at a time: \"%s\" is a second", text);
        sitting->take = text;
        return 0;
    case ARGP_KEY_END:
        if (!sitting->take || !*sitting->take)
            argp_error(state, "name a take: the folder that holds its take.json");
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

const struct argp lk_sitting_parser = {.options = options, .parser = parse};

lk_status lk_sitting_read(lk_take *take, lk_verdict *verdict, const lk_sitting *sitting, lk_error *err) {
    const lk_status status = lk_take_read_listing(take, sitting->take, sitting->rig, err);
    return status ? status : lk_take_drop(take, verdict, sitting->dropped, sitting->drop_count, err);
}

void lk_sitting_print(FILE *stream, const lk_verdict *verdict) {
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
