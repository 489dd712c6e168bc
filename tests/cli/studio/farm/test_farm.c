#include "cli/studio/farm/local.h"
#include "cli/studio/farm/slurm.h"
#include "core/json.h"
#include "tests/support/program.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_STEPS = 8 };

static lk_error err;

// `script` is run by sh in the scratch folder.
static lk_farm_step *add(lk_farm_plan *plan, const char *kind, const char *script, double memory_bytes) {
    char name[16];
    lk_words words = {0};
    lk_farm_step *step;
    (void)snprintf(name, sizeof name, "%d", plan->count);
    lk_words_add(&words, "sh"), lk_words_add(&words, "-c");
    lk_words_add(&words, "cd \"$0\" && %s", script), lk_words_add(&words, "%s", scratch_path(".").text);
    assert_ok(lk_farm_plan_add(&step, plan, kind, name, &words, &err), &err);
    step->cost = (lk_cost){1, memory_bytes};
    return step;
}

typedef struct {
    char mishaps[MOST_STEPS][128];
} outcomes;

static void note(void *context, int step, const char *mishap) {
    outcomes *seen = context;
    (void)snprintf(seen->mishaps[step], sizeof *seen->mishaps, "%s", mishap ? mishap : "well");
}

static outcomes run(lk_farm_plan *plan, lk_room room) {
    outcomes seen = {0};
    double seconds_left;
    const test_path logs = scratch_path(".");
    assert_ok(lk_farm_plan_run(plan, &(lk_local_options){room, false, logs.text, &seconds_left, note, &seen},
                               &lk_one_thread, &err),
              &err);
    lk_farm_plan_free(plan);
    return seen;
}

static void assert_holds(const char *name, const char *part) {
    char *text = read_bytes(scratch_path("%s", name).text, NULL);
    assert_contains(text, part);
    free(text);
}

#define ALONE "mkdir busy && sleep 0.05 && rmdir busy"

static void steps_share_the_cores_and_the_memory(void **state) {
    (void)state;
    const lk_room narrow[] = {{1, 100}, {4, 15}, {4, 5}};
    for (int r = 0; r < 3; r++) {
        lk_farm_plan plan = {0};
        for (int i = 0; i < 3; i++) (void)add(&plan, "a", ALONE " && echo $OMP_NUM_THREADS threads", 10);
        const outcomes seen = run(&plan, narrow[r]);
        for (int i = 0; i < 3; i++) assert_string_equal(seen.mishaps[i], "well");
        assert_holds("2.log", r ? "4 threads" : "1 threads");
    }
    lk_farm_plan plan = {0};
    for (int i = 0; i < 2; i++) // neither can end without the other
        (void)add(&plan, "a", i ? "echo $OMP_NUM_THREADS threads >pipe" : "cat pipe", 10);
    assert_int_equal(mkfifo(scratch_path("pipe").text, 0600), 0);
    (void)run(&plan, (lk_room){4, 25});
    assert_holds("0.log", "2 threads");
}

static void a_step_that_fails_or_is_killed_stops_no_other(void **state) {
    (void)state;
    lk_farm_plan plan = {0};
    (void)add(&plan, "a", "sleep 0.05; touch first; echo the cause; exit 3", 1);
    (void)add(&plan, "a", "if mkdir tried; then kill -KILL $$; fi; test -e first", 1);
    (void)add(&plan, "a", "kill -KILL $$", 1);
    (void)add(&plan, "a", "kill -USR1 $$", 1);
    add(&plan, "a", "false", 1)->done = true;
    add(&plan, "b", "test -e first", 1)->need_count = 1;
    const outcomes seen = run(&plan, (lk_room){8, 100});
    const char *const expected[] = {"status 3: the cause", "well", "want of memory", "signal", "", "well"};
    for (int i = 0; i < 6; i++) assert_contains(seen.mishaps[i], expected[i]);
    assert_string_equal(seen.mishaps[4], "");
}

static void any_word_survives_the_shell(void **state) {
    (void)state;
    static const char *const pieces[] = {"'", "\"", "$(echo x)", "`echo x`", "\n", "\r", "\t", "\\",   "%s",
                                         "*", "~",  " ",         "#",        ";",  "a",  "=",  "\xff", "\1"};
    char expected[1 << 13] = "";
    test_random random = {7};
    lk_words words = {0};
    lk_words_add(&words, "printf"), lk_words_add(&words, "<%%s>");
    for (int i = 0; i < 150; i++) {
        char word[64] = "", *end = word;
        for (int k = random_below(&random, 5); k--;)
            end = stpcpy(end, pieces[random_below(&random, sizeof pieces / sizeof *pieces)]);
        lk_words_add(&words, "%s", word);
        (void)sprintf(expected + strlen(expected), "<%s>", word);
    }
    char *script;
    size_t size;
    FILE *stream = open_memstream(&script, &size);
    lk_shell_command(stream, &words);
    assert_int_equal(fclose(stream), 0);
    assert_null(strpbrk(script, "\r\n"));
    for (const char *const *shell = LK_NAMES("/bin/sh", "/bin/bash"); *shell; shell++)
        assert_string_equal(program_run((const char *[]){*shell, "-c", script, NULL}).output, expected);
    free(script);
    lk_words_free(&words);
}

static void the_room_is_the_least_of_all_limits(void **state) {
    (void)state;
    const test_path root = scratch_path("root");
    const char *const files[][2] = {
        {"proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n"},
        {"sys/fs/cgroup/a/b/memory.max", "max\n"},
        {"sys/fs/cgroup/a/b/cpu.max", "max 100000\n"},
        {"sys/fs/cgroup/a/memory.max", "5000\n"},
        {"sys/fs/cgroup/a/memory.current", "3000\n"},
        {"sys/fs/cgroup/a/memory.stat", "anon 1000\ninactive_file 1500\nactive_file 500\n"},
        {"sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "700\n"}, // a container sees its own group as the root
        {"sys/fs/cgroup/memory/memory.usage_in_bytes", "300\n"},
        {"sys/fs/cgroup/memory/memory.stat", "total_inactive_file 100\ntotal_active_file 0\n"},
        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n"},
        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        write_text(scratch_path("root/%s", files[i][0]).text, files[i][1]);
    const struct {
        const char *groups;
        lk_room room;
    } cases[] = {
        {"", {16, 8000 * 1024}}, {"0::/a/b\n", {3, 4000}}, {"4:memory:/x/y\n1:cpu,cpuacct:/\n", {16, 500}}};
    for (int i = 0; i < 3; i++) {
        write_text(scratch_path("root/proc/self/cgroup").text, cases[i].groups);
        const lk_room room = lk_room_find(16, root.text);
        assert_int_equal(room.cores, cases[i].room.cores);
        assert_near(room.memory_bytes, cases[i].room.memory_bytes, 0);
    }
}

// `make test-cluster` has the real one. This one numbers its jobs from 1, and refuses the fourth.
static void stand_in_for_slurm(void) {
    const char *const scripts[][2] = {
        {"bin/sbatch",
         "#!/bin/sh\nPATH=/usr/bin:/bin; cd \"${0%/*}\"; echo \"$*\" >>calls; job=$(wc -l <calls)\n"
         "cat >script$job; [ $job != 4 ] || { echo no room >&2; exit 1; }; echo \"$job;cluster\"\n"},
        {"bin/scancel", "#!/bin/sh\necho \"$*\" >\"${0%/*}/cancelled\"\n"}};
    for (int i = 0; i < 2; i++) {
        write_text(scratch_path("%s", scripts[i][0]).text, scripts[i][1]);
        assert_int_equal(chmod(scratch_path("%s", scripts[i][0]).text, 0700), 0);
    }
}

static void arrays_are_split_and_a_refusal_cancels_them(void **state) {
    (void)state;
    lk_farm_plan plan = {0};
    for (int i = 0; i < LK_SLURM_ARRAY_STEPS + 3; i++) add(&plan, "a", "true", 80 << 20)->done = i == 0;
    lk_farm_step *step = add(&plan, "b", "true", 1);
    step->needs[step->need_count++] = 0, step->needs[step->need_count++] = LK_SLURM_ARRAY_STEPS + 1;
    (void)add(&plan, "c", "true", 1);
    const test_path logs = scratch_path("100%%j");
    const lk_slurm_options options = {.logs = logs.text};
    lk_submission submission;
    assert_int_equal(setenv("PATH", scratch_path("bin").text, 1), 0);
    assert_fails(lk_slurm_submit(&submission, &plan, &options, &err), LK_IO_FAILED, &err,
                 "sbatch: cannot be run");
    lk_submission_free(&submission);
    stand_in_for_slurm();
    assert_fails(lk_slurm_submit(&submission, &plan, &options, &err), LK_IO_FAILED, &err, "no room");
    assert_holds("bin/calls", "likeness-a --array=0-999 --cpus-per-task=1 --mem=100M --time=6");
    assert_holds("bin/calls", "likeness-a --array=0-1 ");
    assert_holds("bin/calls", "/100%%j/b-%A_%a.log --dependency=afterany:2\n");
    assert_holds("bin/script2", "\n1) exec sh -c");
    assert_holds("bin/cancelled", "3 2 1");
    lk_submission_free(&submission);
    lk_farm_plan_free(&plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(steps_share_the_cores_and_the_memory),
                                       cmocka_unit_test(a_step_that_fails_or_is_killed_stops_no_other),
                                       cmocka_unit_test(any_word_survives_the_shell),
                                       cmocka_unit_test(the_room_is_the_least_of_all_limits),
                                       cmocka_unit_test(arrays_are_split_and_a_refusal_cancels_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
