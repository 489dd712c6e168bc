// Each program reads, works on and writes a sequence of half RGBA frames in one run, so that starting counts
// little. Both have one thread and are timed by the processor. The frames are a real photograph, with its
// green for alpha.
#include "tests/bench/compositing.h"

#include <stdio.h>
#include <sys/stat.h>

#define OIIOTOOL "/usr/bin/env", "oiiotool", "--threads", "1"
#define FRAMES "1-8"

static const struct {
    const char *node, *words[2]; // what follows the first file, for oiiotool; NULL stands for the second file
} operations[] = {{"over", {NULL, "--over"}},
                  {"premultiply", {"--premult", "--nosoftwareattrib"}},
                  {"resize", {"--resize", "960x506"}}};

static bool write_graph(const char *name) {
    json_t *graph = json_pack(
        "{ss si s{s{ss ss ss} s{ss ss ss} s{ss ss ss} s{ss ss} s{ss ss s[ii]}}}", "format", "likeness-graph",
        "version", 1, "nodes", "a", "op", "read", "file", "a.####.exr", "outside", "loop", "b", "op", "read",
        "file", "b.####.exr", "outside", "loop", "over", "op", "over", "a", "a", "b", "b", "premultiply",
        "op", "premultiply", "input", "a", "resize", "op", "reformat", "input", "a", "size", 960, 506);
    const bool written = !json_dump_file(graph, name, 0);
    json_decref(graph);
    return written;
}

static process_result run_ours(bench *b, const char *folder, const char *node, const char *compression,
                               const char *frames) {
    char setting[64];
    (void)snprintf(setting, sizeof setting, "--set=output.compression=%s", compression);
    return run(b, (const char *[]){b->program, "comp", join(folder, "graph.json").text, "--node", node, "-o",
                                   join(folder, "ours.####.exr").text, setting, "--frames", frames,
                                   "--threads", "1", "--quiet", NULL});
}

static void race(json_t *figures, bench *b, const char *folder, const char *compression) {
    const path photograph = join(b->shared, "data/greenscreen/scientists.png"),
               first = join(folder, "a.#.exr"), second = join(folder, "b.#.exr");
    if (run(b, (const char *[]){OIIOTOOL, "--frames", FRAMES, photograph.text, "--tocolorspace", "linear",
                                "--ch", "R,G,B,A=G", "-d", "half", "--compression", compression, "-o",
                                first.text, "--flop", "-o", second.text, NULL})
            .exit_status)
        return;
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        const char *const *words = operations[i].words;
        const process_result ours = run_ours(b, folder, operations[i].node, compression, FRAMES);
        const process_result theirs = run(b, (const char *[]){OIIOTOOL, "--frames", FRAMES, first.text,
                                                              words[0] ? words[0] : second.text, words[1],
                                                              "-o", join(folder, "theirs.#.exr").text, NULL});
        char name[64];
        (void)snprintf(name, sizeof name, "%s_%s_faster", operations[i].node, compression);
        if (!ours.exit_status && !theirs.exit_status)
            json_object_set_new(figures, name, json_real(theirs.processor_s / ours.processor_s));
    }
}

json_t *race_oiiotool(bench *b) {
    const path folder = join(b->work, "comp");
    (void)mkdir(folder.text, 0777);
    if (!write_graph(join(folder.text, "graph.json").text)) return NULL;
    json_t *figures = json_object();
    for (int i = 0; i < 3; i++) race(figures, b, folder.text, (const char *[]){"zip", "piz", "none"}[i]);
    const process_result few = run_ours(b, folder.text, "over", "none", "1-2"),
                         many = run_ours(b, folder.text, "over", "none", "1-40");
    if (!few.exit_status && !many.exit_status)
        json_object_update_new(figures, json_pack("{sf sf}", "peak_gb", many.peak_bytes / 1e9,
                                                  "peak_40_frames_vs_2", many.peak_bytes / few.peak_bytes));
    (void)run(b, (const char *[]){"/usr/bin/env", "rm", "-r", folder.text, NULL});
    return figures;
}
