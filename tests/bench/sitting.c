#include "tests/bench/sitting.h"

#include <stdio.h>
#include <unistd.h>

// The seconds that it took, or 0 if it failed.
static double reconstruct_named(bench *b, const char *session, const char *scans, const char *take_name) {
    const path take = join(join(session, "takes").text, take_name), scan = join(scans, take_name);
    warm(b, take.text);
    sync(); // or this run would pay for writing out the last one's files
    const process_result result =
        run(b, (const char *[]){b->program, "reconstruct", take.text, "-o", scan.text, "--quiet", NULL});
    return result.exit_status ? 0 : result.wall_s;
}

// Adds what the referee prints, with `prefix` before each name.
static void add_scores(json_t *figures, bench *b, const char *prefix, const char *const *scoring) {
    if (run(b, scoring).exit_status) return;
    json_t *scores = json_load_file(join(b->work, "output.txt").text, 0, NULL), *value;
    const char *key;
    json_object_foreach(scores, key, value) {
        char name[128];
        (void)snprintf(name, sizeof name, "%s_%s", prefix, key);
        json_object_set(figures, name, value);
    }
    json_decref(scores);
}

static bool measure_merge(json_t *figures, bench *b, const char *session, const char *scans) {
    static const char *const turns[] = {"neutral", "turn-left", "turn-right"};
    double reconstructing_s = 0;
    for (int i = 0; i < 3; i++) {
        const double wall_s = reconstruct_named(b, session, scans, turns[i]);
        if (wall_s == 0) return false;
        reconstructing_s += wall_s;
    }
    const path merged = join(scans, "merged");
    sync();
    const process_result result =
        run(b, (const char *[]){b->program, "merge", join(scans, turns[0]).text, join(scans, turns[1]).text,
                                join(scans, turns[2]).text, "-o", merged.text, "--quiet", NULL});
    if (result.exit_status) return false;
    json_object_update_new(figures, json_pack("{sf sf sf}", "merge_wall_s", result.wall_s, "merge_peak_gb",
                                              result.peak_bytes / 1e9, "merge_vs_reconstruct",
                                              result.wall_s / reconstructing_s));
    add_scores(
        figures, b, "merged",
        (const char *[]){b->referee.text, "score-merged", session, join(merged.text, "mesh.ply").text, NULL});
    return true;
}

json_t *measure_sitting(bench *b, const char *name) {
    const path session = join(b->sets, name), scans = join(join(b->work, "likeness").text, name);
    json_t *figures = json_object();
    (void)measure_merge(figures, b, session.text, scans.text);
    return figures;
}
