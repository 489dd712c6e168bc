#include "cli/studio/farm/plan.h"

#include "core/json.h"
#include "core/memory.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/"

void lk_words_add(lk_words *words, const char *format, ...) {
    char **grown = (char **)reallocarray((void *)words->words, (size_t)words->count + 2, sizeof *grown);
    if (!grown) {
        words->lost = true;
        return;
    }
    words->words = grown;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&grown[words->count], format, arguments) < 0)
        words->lost = true;
    else
        words->count++;
    va_end(arguments);
    grown[words->count] = NULL;
}

void lk_words_extend(lk_words *words, const lk_words *more) {
    for (int i = 0; i < more->count; i++) lk_words_add(words, "%s", more->words[i]);
    words->lost |= more->lost;
}

void lk_words_free(lk_words *words) {
    for (int i = 0; i < words->count; i++) free(words->words[i]);
    free((void *)words->words);
    *words = (lk_words){0};
}

lk_words lk_words_of_program(const char *command) {
    char program[PATH_MAX];
    lk_words words = {0};
    lk_words_add(&words, "%s", realpath("/proc/self/exe", program) ? program : "likeness");
    lk_words_add(&words, "%s", command);
    return words;
}

// Control characters are spelt out, since sbatch reads a script's lines for options of its own, and a farm
// may take a line for a command. $(...) would drop a newline, which is the third character of IFS.
void lk_shell_quote(FILE *stream, const char *word) {
    if (*word && !word[strspn(word, PLAIN)]) {
        (void)fputs(word, stream);
        return;
    }
    (void)fputc('\'', stream);
    for (const unsigned char *at = (const unsigned char *)word; *at; at++)
        if (*at == '\'')
            (void)fputs("'\\''", stream);
        else if (*at == '\n')
            (void)fputs("'\"${IFS#??}\"'", stream);
        else if (iscntrl(*at))
            (void)fprintf(stream, "'\"$(printf '\\%03o')\"'", *at);
        else
            (void)fputc(*at, stream);
    (void)fputc('\'', stream);
}

void lk_shell_command(FILE *stream, const lk_words *command) {
    for (int i = 0; i < command->count; i++) {
        if (i) (void)fputc(' ', stream);
        lk_shell_quote(stream, command->words[i]);
    }
}

lk_status lk_shell_enter_folder(FILE *stream, lk_error *err) {
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder))
        return lk_fail(err, LK_IO_FAILED, "the current folder: %s", strerror(errno));
    (void)fputs("cd ", stream), lk_shell_quote(stream, folder), (void)fputs(" || exit\n", stream);
    return LK_OK;
}

lk_status lk_farm_plan_add(lk_farm_step **out, lk_farm_plan *plan, const char *kind, const char *name,
                           lk_words *command, lk_error *err) {
    lk_farm_step *grown =
        command->lost ? NULL : reallocarray(plan->steps, (size_t)plan->count + 1, sizeof *grown);
    if (!grown) {
        lk_words_free(command);
        return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", name);
    }
    plan->steps = grown;
    lk_farm_step *step = *out = &grown[plan->count++];
    *step = (lk_farm_step){.kind = kind, .command = *command};
    *command = (lk_words){0};
    const lk_status status = LK_ALLOCATE(step->needs, plan->count, err);
    return status ? status : lk_text_copy(&step->name, name, err);
}

void lk_farm_plan_free(lk_farm_plan *plan) {
    for (lk_farm_step *step = plan->steps; step < plan->steps + plan->count; step++)
        free(step->name), free(step->needs), lk_words_free(&step->command);
    free(plan->steps);
    *plan = (lk_farm_plan){0};
}

static void print_needs(FILE *stream, const lk_farm_step *step) {
    for (int i = 0, last; i < step->need_count; i = last + 1) {
        for (last = i; last + 1 < step->need_count && step->needs[last + 1] == step->needs[last] + 1;) last++;
        (void)fprintf(stream, "%s%d", i ? "," : "; after ", step->needs[i] + 1);
        if (last > i) (void)fprintf(stream, "-%d", step->needs[last] + 1);
    }
}

lk_status lk_farm_plan_print(FILE *stream, const lk_farm_plan *plan, int threads, lk_error *err) {
    (void)fputs("#!/bin/sh\n", stream);
    const lk_status status = lk_shell_enter_folder(stream, err);
    if (status) return status;
    if (threads) (void)fprintf(stream, "export OMP_NUM_THREADS=%d\n", threads);
    (void)fputs("failed=0\n", stream);
    for (int i = 0; i < plan->count; i++) {
        const lk_farm_step *step = &plan->steps[i];
        (void)fprintf(stream, "# %d: %s, %.0f s of CPU, %.0f MB", i + 1, step->kind, ceil(step->cost.cpu_s),
                      step->cost.memory_bytes / 1e6);
        print_needs(stream, step);
        (void)fputs(step->done ? "; up to date\n" : "\n", stream);
        lk_shell_command(stream, &step->command);
        (void)fputs(" || failed=1\n", stream);
    }
    (void)fputs("exit $failed\n", stream);
    return LK_OK;
}

static json_t *step_to_json(const lk_farm_plan *plan, const lk_farm_step *step) {
    json_t *command = json_array(), *after = json_array();
    for (int i = 0; i < step->command.count; i++)
        command = lk_json_append(command, json_string(step->command.words[i]));
    for (int i = 0; i < step->need_count; i++)
        after = lk_json_append(after, json_string(plan->steps[step->needs[i]].name));
    return json_pack("{ss ss so so sI sI sb}", "name", step->name, "kind", step->kind, "command", command,
                     "after", after, "cpu_s", (json_int_t)ceil(step->cost.cpu_s), "memory_mb",
                     (json_int_t)ceil(step->cost.memory_bytes / 1e6), "done", step->done);
}

json_t *lk_farm_plan_to_json(const lk_farm_plan *plan) {
    char folder[PATH_MAX];
    json_t *steps = json_array();
    for (int i = 0; i < plan->count; i++) steps = lk_json_append(steps, step_to_json(plan, &plan->steps[i]));
    return json_pack("{ss so}", "folder", getcwd(folder, sizeof folder), "steps", steps);
}

lk_cost lk_cost_so_far(void) {
    struct rusage used = {0};
    (void)getrusage(RUSAGE_SELF, &used);
    return (lk_cost){(double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                         1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec),
                     1024.0 * (double)used.ru_maxrss};
}
