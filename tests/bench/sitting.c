#include "tests/bench/sitting.h"

#include <stdio.h>
#include <unistd.h>

static process_result reconstruct_named(bench *b, const char *session, const char *scans,
                                        const char *take_name) {
    const path take = join(join(session, "takes").text, take_name), scan = join(scans, take_name);
    warm(b, take.text);
    sync(); // or this run would pay for writing out the last one's files
    return run(b, (const char *[]){b->program, "reconstruct", take.text, "-o", scan.text, "--quiet", NULL});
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
    double reconstructing_s = 0, processor_s = 0;
    for (int i = 0; i < 3; i++) {
        const process_result made = reconstruct_named(b, session, scans, turns[i]);
        if (made.exit_status) return false;
        reconstructing_s += made.wall_s, processor_s += made.processor_s;
    }
    const path merged = join(scans, "merged");
    sync();
    const process_result result =
        run(b, (const char *[]){b->program, "merge", join(scans, turns[0]).text, join(scans, turns[1]).text,
                                join(scans, turns[2]).text, "-o", merged.text, "--quiet", NULL});
    if (result.exit_status) return false;
    json_object_update_new(figures,
                           json_pack("{sf sf sf sf sf}", "merge_processor_s", result.processor_s,
                                     "merge_processor_ratio", result.processor_s / processor_s,
                                     "merge_wall_s", result.wall_s, "merge_peak_gb", result.peak_bytes / 1e9,
                                     "merge_vs_reconstruct", result.wall_s / reconstructing_s));
    add_scores(
        figures, b, "merged",
        (const char *[]){b->referee.text, "score-merged", session, join(merged.text, "mesh.ply").text, NULL});
    return true;
}

// The first `count` expressions, of which the later ones are the first two under other names.
static process_result build_actor(bench *b, const char *scans, const path *actor, int count) {
    static const char *const names[] = {"smirk", "brows", "smirk-2", "brows-2", "smirk-3"};
    path paths[6] = {join(scans, "merged")};
    const char *arguments[12] = {b->program, "actor", "--quiet", "-o", actor->text, paths[0].text};
    for (int i = 0; i < count; i++) {
        paths[i + 1] = join(scans, names[i]), arguments[6 + i] = paths[i + 1].text;
        if (i >= 2 && access(paths[i + 1].text, F_OK) && symlink(names[i % 2], paths[i + 1].text))
            b->failed = true;
    }
    sync();
    return run(b, arguments);
}

static void measure_actor(json_t *figures, bench *b, const char *session, const char *scans) {
    const double reconstructing_s = (reconstruct_named(b, session, scans, "smirk").wall_s +
                                     reconstruct_named(b, session, scans, "brows").wall_s) /
                                    2;
    const path small = join(scans, "actor-of-one"), actor = join(scans, "actor"),
               neutral = join(actor.text, "neutral.ply");
    const process_result one = build_actor(b, scans, &small, 1), five = build_actor(b, scans, &actor, 5);
    if (one.exit_status || five.exit_status) return;
    json_object_update_new(figures, json_pack("{sf sf sf sf}", "actor_wall_s", one.wall_s, "actor_peak_gb",
                                              one.peak_bytes / 1e9, "expression_vs_reconstruct",
                                              (five.wall_s - one.wall_s) / 4 / reconstructing_s,
                                              "memory_five_vs_one", five.peak_bytes / one.peak_bytes));
    add_scores(figures, b, "neutral",
               (const char *[]){b->referee.text, "score-merged", session, neutral.text, NULL});
    add_scores(figures, b, "smirk",
               (const char *[]){b->referee.text, "score-shape", neutral.text,
                                join(actor.text, "shapes/smirk.ply").text, "smirk", NULL});
    add_scores(figures, b, "brows",
               (const char *[]){b->referee.text, "score-shape", neutral.text,
                                join(actor.text, "shapes/brows.ply").text, "brows", NULL});
}

json_t *measure_sitting(bench *b, const char *name) {
    const path session = join(b->sets, name), scans = join(join(b->work, "likeness").text, name);
    json_t *figures = json_object();
    if (measure_merge(figures, b, session.text, scans.text))
        measure_actor(figures, b, session.text, scans.text);
    return figures;
}
