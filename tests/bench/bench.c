// tests/bench/bench.c: runs likeness and the published method on the referee's faces and on real captures,
// OpenCV on chessboards and Cycles on a head, and prints their figures. Exits with 1 if a run fails or a
// limit is missed.
#include "tests/bench/commands.h"
#include "tests/bench/compositing.h"
#include "tests/bench/rendering.h"
#include "tests/bench/sitting.h"
#include "tests/bench/table.h"

#include <errno.h>
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *name;
    // A timed set is simulated, but not scored. The published method is not run on a scaled one.
    enum { SIMULATED, TIMED, SCALED, REAL, SIMULATED_BOARDS, REAL_BOARDS, RENDERED, SITTING } kind;
    const char *settings[3]; // for `referee shoot`
} data_set;

static const data_set sets[] = {{"still", SIMULATED, {NULL}},
                                {"live", SIMULATED, {"seed=2", "drift_mm=1", "calibration_px=1.5"}},
                                {"dark", SIMULATED, {"seed=3", "tone=0.3,0.22,0.18", "warp_mm=6"}},
                                {"full", TIMED, {"height=3888"}},
                                {"large", SCALED, {"height=6000"}},
                                {"olat-diligent-cat", REAL, {NULL}},
                                {"olat-diligent-reading", REAL, {NULL}},
                                {"stereo-graycode-bag", REAL, {NULL}},
                                {"calib-opencv", REAL_BOARDS, {NULL}},
                                {"calib-24mp", SIMULATED_BOARDS, {NULL}},
                                {"render-photograph", RENDERED, {NULL}},
                                {"render-noise", RENDERED, {NULL}},
                                {"render-pair", RENDERED, {NULL}},
                                {"comp", RENDERED, {NULL}},
                                {"commands", RENDERED, {NULL}},
                                {"set", SITTING, {"seed=4", SITTING_TAKES}},
                                {"set-drift", SITTING, {"seed=4", SITTING_TAKES, "drift_mm=1"}}};

enum { SET_COUNT = sizeof sets / sizeof *sets, STILL = 0, FULL = 3, LARGE = 4, PHOTOGRAPH = 10, NOISE, PAIR };

static const double large_over_full_pixels = 6000.0 * 6000 / (3888 * 3888);

// Runs a method that writes `scan`, and gives its figures; NULL if it failed.
static json_t *measure(bench *b, const char *const *method, const data_set *set, const char *session,
                       const char *scan) {
    sync(); // or this run would pay for writing out the last one's files
    process_result result = run(b, method);
    if (result.exit_status) return NULL;
    json_t *figures = json_pack("{sf sf}", "wall_s", result.wall_s, "peak_gb", result.peak_bytes / 1e9);
    const char *score[] = {b->referee.text, set->kind == REAL ? "score-real" : "score", session, scan, NULL};
    if ((set->kind == SIMULATED || set->kind == REAL) && !run(b, score).exit_status)
        json_object_update_new(figures, json_load_file(join(b->work, "output.txt").text, 0, NULL));
    return figures;
}

static void add_quick_looks(json_t *ours, const json_t *published, bench *b, const data_set *set,
                            const char *session, const char *take) {
    const path scan = join(join(b->work, "draft").text, set->name);
    json_t *draft = measure(
        b, (const char *[]){b->program, "reconstruct", take, "-o", scan.text, "--draft", "--quiet", NULL},
        set, session, scan.text);
    json_t *check =
        measure(b, (const char *[]){b->program, "check", take, "--quiet", NULL}, &sets[FULL], session, NULL);
    set_ratio(ours, "draft_times_faster", published, draft, "wall_s", 1);
    set_ratio(ours, "check_times_faster", published, check, "wall_s", 1);
    json_object_set(ours, "draft_surface_mm", json_object_get(draft, "surface_mm"));
    json_object_set(ours, "draft_coverage", json_object_get(draft, "coverage"));
    json_decref(draft);
    json_decref(check);
}

// Has the referee shoot a set that is absent. It writes take.json last, so an interrupted set is shot again.
static bool have_set(bench *b, const data_set *set) {
    const path session = join(b->sets, set->name);
    const char *shoot[] = {b->referee.text,  "shoot",          session.text, set->settings[0],
                           set->settings[1], set->settings[2], NULL};
    const char *last = set->kind == SITTING ? "takes/brows/take.json" : "takes/neutral/take.json";
    return !access(join(session.text, last).text, F_OK) || !run(b, shoot).exit_status;
}

static void run_set(json_t **ours, json_t **published, bench *b, const data_set *set) {
    path session = join(set->kind == REAL ? join(b->shared, "data").text : b->sets, set->name);
    path take = join(session.text, set->kind == REAL ? "takes/main" : "takes/neutral");
    if (set->kind != REAL && !have_set(b, set)) return;
    warm(b, take.text);

    path scan = join(join(b->work, "likeness").text, set->name);
    *ours =
        measure(b, (const char *[]){b->program, "reconstruct", take.text, "-o", scan.text, "--quiet", NULL},
                set, session.text, scan.text);
    if (set->kind == REAL || set->kind == SCALED) return;
    scan = join(join(b->work, "published").text, set->name);
    *published = measure(b, (const char *[]){b->referee.text, "baseline", take.text, scan.text, NULL}, set,
                         session.text, scan.text);
    if (!*ours || !*published) return;
    set_ratio(*ours, "times_faster", *published, *ours, "wall_s", 1);
    add_quick_looks(*ours, *published, b, set, session.text, take.text);
}

// The fastest of a few runs of a calibration, which prints its figures as JSON; NULL if it failed. A time
// that it gives itself stands, so that OpenCV does not pay for starting Python.
static json_t *time_calibration(bench *b, const char *const *method) {
    json_t *best = NULL;
    for (int i = 0; i < 3; i++) {
        (void)unlink(join(b->work, "rig.json").text);
        const process_result result = run(b, method);
        if (result.exit_status) break;
        json_t *figures = json_load_file(join(b->work, "output.txt").text, 0, NULL);
        json_object_update_missing_new(
            figures, json_pack("{sf sf}", "wall_s", result.wall_s, "peak_gb", result.peak_bytes / 1e9));
        const bool faster = !best || json_number_value(json_object_get(figures, "wall_s")) <
                                         json_number_value(json_object_get(best, "wall_s"));
        json_decref(faster ? best : figures);
        if (faster) best = figures;
    }
    return best;
}

static void run_boards(json_t **ours, json_t **opencv, bench *b, const data_set *set) {
    static const char python[] = "/usr/bin/python3", script[] = "tests/bench/opencv_stereo.py";
    const path folder = join(b->sets, set->name), source = join(join(b->shared, "data").text, set->name);
    const char *copy[] = {python, script, "copy", folder.text, source.text, NULL},
               *shoot[] = {python, script, "shoot", folder.text, NULL};
    if (access(join(folder.text, "complete").text, F_OK) &&
        run(b, set->kind == REAL_BOARDS ? copy : shoot).exit_status)
        return;
    const path left = join(folder.text, "left"), right = join(folder.text, "right"),
               rig = join(b->work, "rig.json");
    *ours = time_calibration(b, (const char *[]){b->program, "calibrate", "cameras", "--board", "9x6",
                                                 "--square", "25", "-o", rig.text, left.text, right.text,
                                                 "--json", "--quiet", NULL});
    json_object_set(*ours, "baseline_mm",
                    json_object_get(json_array_get(json_object_get(*ours, "cameras"), 1), "baseline_mm"));
    *opencv = time_calibration(b, (const char *[]){python, script, "plain", folder.text, NULL});
    json_t *tuned = time_calibration(b, (const char *[]){python, script, "tuned", folder.text, NULL});
    set_ratio(*ours, "times_faster", *opencv, *ours, "wall_s", 1);
    set_ratio(*ours, "times_faster_than_tuned", tuned, *ours, "wall_s", 1);
    set_ratio(*ours, "memory_vs_opencv", *ours, *opencv, "peak_gb", 1);
    json_decref(tuned);
}

static void run_rendering(json_t **ours, json_t **cycles, bench *b, const data_set *set) {
    if (set == &sets[PHOTOGRAPH] && have_set(b, &sets[STILL]))
        *ours = match_photograph(b, join(b->sets, sets[STILL].name).text);
    if (!strcmp(set->name, "comp")) *ours = race_oiiotool(b);
    if (!strcmp(set->name, "commands")) *ours = measure_commands(b);
    if (set == &sets[NOISE]) race_to_noise(ours, cycles, b);
    if (set == &sets[PAIR] && have_set(b, &sets[FULL]))
        race_pair(ours, cycles, b, join(b->sets, sets[FULL].name).text);
}

static void run_sitting(json_t **ours, json_t **published, bench *b, const data_set *set) {
    (void)published;
    if (have_set(b, set)) *ours = measure_sitting(b, set->name);
}

static void print_machine(void) {
    char line[256], model[256] = "Unknown processor";
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) && sscanf(line, "model name : %255[^\n]", model) != 1) {
    }
    if (file) (void)fclose(file);
    printf("\n%s, %d threads\n\n", model, omp_get_max_threads());
}

static bool choose_sets(bool chosen[SET_COUNT], char **names, int count) {
    for (int i = 0; i < SET_COUNT; i++) chosen[i] = count == 0;
    for (int n = 0; n < count; n++) {
        int i = 0;
        while (i < SET_COUNT && strcmp(names[n], sets[i].name) != 0) i++;
        if (i == SET_COUNT) return false;
        chosen[i] = true;
    }
    return true;
}

int main(int argc, char **argv) {
    bool chosen[SET_COUNT];
    if (argc < 5 || !choose_sets(chosen, argv + 5, argc - 5)) {
        (void)fputs("usage: bench LIKENESS SHARED SETS_FOLDER WORK_FOLDER [SET...]\nsets:", stderr);
        for (int i = 0; i < SET_COUNT; i++)
            (void)fprintf(stderr, " %s%s", sets[i].name, i + 1 < SET_COUNT ? "" : "\n");
        return 2;
    }
    bench b = {argv[1], argv[2], argv[3], argv[4], join(argv[2], "referee/referee"), false};
    if (access(b.referee.text, X_OK)) {
        printf("bench: skipped, since %s is absent\n", b.referee.text);
        return EXIT_SUCCESS;
    }
    if (mkdir(b.work, 0777) && errno != EEXIST) {
        perror(b.work);
        return EXIT_FAILURE;
    }
    json_t *ours[SET_COUNT] = {0}, *published[SET_COUNT] = {0};
    for (int i = 0; i < SET_COUNT; i++)
        if (chosen[i])
            (sets[i].kind == SITTING            ? run_sitting
             : sets[i].kind == RENDERED         ? run_rendering
             : sets[i].kind >= SIMULATED_BOARDS ? run_boards
                                                : run_set)(&ours[i], &published[i], &b, &sets[i]);

    set_ratio(ours[LARGE], "time_per_pixel_vs_full", ours[LARGE], ours[FULL], "wall_s",
              1 / large_over_full_pixels);
    set_ratio(ours[LARGE], "memory_per_pixel_vs_full", ours[LARGE], ours[FULL], "peak_gb",
              1 / large_over_full_pixels);

    print_machine();
    print_heading();
    tally count = {0};
    for (int i = 0; i < SET_COUNT; i++) {
        if (chosen[i]) print_rows(&count, sets[i].name, ours[i], published[i]);
        json_decref(ours[i]);
        json_decref(published[i]);
    }
    printf("\n%d limits met, %d missed\n", count.met, count.missed);
    return b.failed || count.missed ? EXIT_FAILURE : EXIT_SUCCESS;
}
