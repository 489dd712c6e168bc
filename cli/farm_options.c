#include "cli/farm_options.h"

#include "core/formats/json_text.h"
#include "core/json.h"
#include "core/words.h"

enum { OPTION_LIST = 0x700, OPTION_SLURM, OPTION_SBATCH, OPTION_WAIT };

static error_t parse(int key, char *text, struct argp_state *state) {
    lk_farm_options *chosen = state->input;
    switch (key) {
    case OPTION_LIST:
        chosen->list = true;
        return 0;
    case OPTION_SLURM:
        chosen->slurm = true;
        return 0;
    case OPTION_SBATCH:
        if (*text != '-')
            argp_error(state, "--sbatch is \"%s\", expected an option, such as --sbatch=--partition=night",
                       text);
        lk_words_add(&chosen->sbatch, "%s", text);
        return 0;
    case OPTION_WAIT:
        chosen->wait = true;
        return 0;
    case ARGP_KEY_END:
        if (chosen->list && chosen->slurm) argp_error(state, "give --list or --slurm, not both");
        if (!chosen->slurm && (chosen->wait || chosen->sbatch.count))
            argp_error(state, "--sbatch and --wait need --slurm");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"list", OPTION_LIST, 0, 0, "Print the commands, their order and their costs, and run none", 0},
    {"slurm", OPTION_SLURM, 0, 0, "Submit them as job arrays, each job with --threads CPUs (default: 1)", 0},
    {"sbatch", OPTION_SBATCH, "OPTION", 0, "One more option for sbatch; may be repeated", 0},
    {"wait", OPTION_WAIT, 0, 0, "Wait for the jobs, and fail if any did", 0},
    {0}};

const struct argp lk_farm_parser = {.options = options, .parser = parse};

static void print_arrays(FILE *stream, const json_t *arrays, const char *logs) {
    for (size_t i = 0; i < json_array_size(arrays); i++) {
        const json_t *array = json_array_get(arrays, i);
        const double steps = lk_json_number_of(array, "steps"), cpus = lk_json_number_of(array, "cpus");
        (void)fprintf(stream,
                      "Submitted job %.0f: %.0f %s step%s, asking for %.0f CPU%s, %.0f MB and %.0f min\n",
                      lk_json_number_of(array, "job"), steps, lk_json_text_of(array, "kind"),
                      lk_plural((size_t)steps), cpus, lk_plural((size_t)cpus),
                      lk_json_number_of(array, "memory_mb"), lk_json_number_of(array, "minutes"));
    }
    (void)fprintf(stream, "The logs go to %s\n", logs);
}

lk_status lk_farm_hand_over(bool *succeeded, lk_command *command, const lk_farm_options *chosen,
                            const lk_farm_plan *plan, const char *logs, lk_error *err) {
    (void)lk_command_end_progress(command);
    if (chosen->list)
        return command->json ? lk_command_print_result(command, NULL, lk_farm_plan_to_json(plan), err)
                             : lk_farm_plan_print(stdout, plan, command->job.threads, err);
    lk_submission submission;
    lk_status status;
    LK_TRY(lk_slurm_submit(&submission, plan,
                           &(lk_slurm_options){logs, command->job.threads, chosen->sbatch, chosen->wait},
                           err));
    if (chosen->wait) {
        if (!command->quiet) print_arrays(stderr, submission.arrays, logs);
        status = lk_slurm_wait(succeeded, &submission, &command->job, err);
    } else if (command->json) {
        status = lk_command_print_result(
            command, NULL, json_pack("{sO so}", "arrays", submission.arrays, "logs", lk_json_from_text(logs)),
            err);
    } else {
        print_arrays(stdout, submission.arrays, logs);
    }
done:
    lk_submission_free(&submission);
    return status;
}
