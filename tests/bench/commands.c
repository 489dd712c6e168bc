#include "tests/bench/commands.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { SMALL, LARGE, SIZES, MOST_WORDS = 32, PROGRAM = 3 }; // the words before the program give it a screen

// In `words`, "@" stands for the size's folder, and "a|b" for a when small and b when large.
typedef struct {
    const char *name; // NULL if it only makes the input of others
    const char *input;
    double growth;
    const char *words;
} step;

#define PIXELS "0.1 and 1 MP", 10
#define MAPS "1K and 4K maps", 16
#define FRAMES "3 and 30 frames", 10
#define SHOOT " --stage @/stage.json --no-check"

static const step steps[] = {
    {"capture", PIXELS, "capture @/session neutral" SHOOT},
    {.words = "capture @/session neutral_turn_left" SHOOT},
    {.words = "capture @/session smile" SHOOT},
    {.words = "capture @/session board --sequence board" SHOOT},
    {.words = "capture @/session chart --sequence chart" SHOOT},
    {"import", PIXELS, "import @/imported copy --cards @/session/takes/neutral --lit-by likeness" SHOOT},
    {"info", PIXELS, "info @/session/takes/neutral"},
    {"check", PIXELS, "check @/session/takes/neutral"},
    {"reconstruct", PIXELS, "reconstruct @/session/takes/neutral -o @/neutral"},
    {"reconstruct --draft", PIXELS, "reconstruct @/session/takes/neutral --draft -o @/draft"},
    {.words = "reconstruct @/session/takes/neutral_turn_left -o @/left"},
    {.words = "reconstruct @/session/takes/smile -o @/smile"},
    {"calibrate cameras", PIXELS,
     "calibrate cameras --board 9x6 --square 18 @/session/takes/board -o @/rig.json"},
    {"calibrate color", PIXELS, "calibrate color @/session/takes/chart"},
    {"merge", PIXELS, "merge @/neutral @/left -o @/head"},
    {"actor", MAPS, "actor @/head @/smile --map-size 1K|4K -o @/actor"},
    {"solve", PIXELS, "solve @/actor @/smile -o @/solved.csv"},
    {"export, scan to .ply", PIXELS, "export @/neutral -o @/scan.ply"},
    {"export, scan to .stl", PIXELS, "export @/neutral -o @/scan.stl"},
    {"export, scan to .glb", PIXELS, "export @/neutral -o @/scan.glb"},
    {"export, scan to .html", PIXELS, "export @/neutral -o @/scan.html"},
    {"export, actor to .glb", MAPS, "export @/actor -o @/games.glb"},
    {"export, actor to .usda", MAPS, "export @/actor -o @/film.usda"},
    {"export, actor to .usdz", MAPS, "export @/actor -o @/phone.usdz"},
    {"export, actor to .obj", MAPS, "export @/actor -o @/plain.obj"},
    {"render, scan", "0.02 and 0.2 MP", 10, "render @/neutral --size 126x160|400x504 -o @/scan.jpg"},
    {"render, actor", "0.02 and 0.2 MP", 10, "render @/actor --size 126x160|400x504 -o @/actor.jpg"},
    {"view -o", PIXELS, "view @/neutral --size 640x450 -o @/view.png"},
    {.words = "render @/actor --animation @/acting.csv --frames 1-3|1-30 --size 256x320 --samples 1 "
              "--bounces 0 --shutter 0,0 --shading hybrid -o @/plate.####.exr"},
    {"track face", FRAMES, "track face @/actor @/plate.####.exr -o @/track"},
    {"track points", FRAMES, "track points @/plate.####.exr --point 128,170 -o @/point.json"},
    {"comp", FRAMES, "comp @/graph.json -o @/shot.####.exr"},
};

enum { STEP_COUNT = sizeof steps / sizeof *steps };

static bool write_text(const path *folder, const char *name, const char *text) {
    FILE *file = fopen(join(folder->text, name).text, "we");
    if (!file) return false;
    const bool put = fputs(text, file) >= 0;
    return !fclose(file) && put;
}

static bool write_inputs(const path *folder, int size) {
    json_t *stage = json_load_file("data/stages/virtual.json", 0, NULL);
    json_object_update_new(stage, json_pack("{s[{ss}{ss}] s{si si}}", "cameras", "name", "left", "name",
                                            "right", "virtual", "width", size == LARGE ? 810 : 256, "height",
                                            size == LARGE ? 1214 : 384));
    const bool written = !mkdir(folder->text, 0777) && stage &&
                         !json_dump_file(stage, join(folder->text, "stage.json").text, 0);
    json_decref(stage);
    return written &&
           write_text(folder, "acting.csv", "time_s,mouthSmileLeft,pose.y_deg\n0,0,0\n1.25,1,15\n") &&
           write_text(folder, "graph.json",
                      "{\"format\": \"likeness-graph\", \"version\": 1, \"nodes\": {"
                      "\"plate\": {\"op\": \"read\", \"file\": \"plate.####.exr\"},"
                      "\"soft\": {\"op\": \"blur\", \"input\": \"plate\", \"size\": 8},"
                      "\"shot\": {\"op\": \"over\", \"a\": \"plate\", \"b\": \"soft\"}}}");
}

static process_result run_step(bench *b, const step *wanted, const path *folder, int size) {
    static path paths[MOST_WORDS];
    const char *arguments[MOST_WORDS + 2] = {"/usr/bin/env", "xvfb-run", "--auto-servernum", b->program};
    char text[256], *rest = text;
    int count = PROGRAM + 1;
    (void)snprintf(text, sizeof text, "%s", wanted->words);
    for (char *word; count < MOST_WORDS && (word = strsep(&rest, " ")); count++) {
        char *bar = strchr(word, '|');
        if (bar) *bar = 0, word = size == LARGE ? bar + 1 : word;
        if (*word == '@') paths[count] = join(folder->text, word + 2), word = paths[count].text;
        arguments[count] = word;
    }
    arguments[count] = "--quiet";
    return run(b, strcmp(arguments[PROGRAM + 1], "view") ? arguments + PROGRAM : arguments);
}

static void print_step(const step *done, const process_result results[SIZES]) {
    const process_result *small = &results[SMALL], *large = &results[LARGE];
    printf("| `%s` | %s | %.2f | %.2f | %.1f | %.0f | %.0f | %.1f | %.0f |\n", done->name, done->input,
           small->processor_s, large->processor_s, large->processor_s / small->processor_s,
           small->peak_bytes / 1e6, large->peak_bytes / 1e6, large->peak_bytes / small->peak_bytes,
           large->written_bytes / 1e6);
}

json_t *measure_commands(bench *b) {
    const path root = join(b->work, "commands");
    process_result results[STEP_COUNT][SIZES];
    (void)run(b, (const char *[]){"/usr/bin/env", "rm", "-rf", root.text, NULL});
    if (mkdir(root.text, 0777)) return NULL;
    for (int size = SMALL; size < SIZES; size++) {
        const path folder = join(root.text, size == LARGE ? "large" : "small");
        if (!write_inputs(&folder, size)) return NULL;
        for (int i = 0; i < STEP_COUNT; i++) results[i][size] = run_step(b, &steps[i], &folder, size);
    }
    printf(
        "\n| Command | Input | Small, s | Large, s | Times | Small, MB | Large, MB | Times | Writes, MB |\n"
        "| --- | --- | --- | --- | --- | --- | --- | --- | --- |\n");
    double time = 0, memory = 0;
    for (int i = 0; i < STEP_COUNT; i++) {
        const process_result *small = &results[i][SMALL], *large = &results[i][LARGE];
        if (!steps[i].name || small->exit_status || large->exit_status) continue;
        print_step(&steps[i], results[i]);
        time = fmax(time, large->processor_s / small->processor_s / steps[i].growth);
        memory = fmax(memory, large->peak_bytes / small->peak_bytes / steps[i].growth);
    }
    return json_pack("{sf sf}", "steepest_time", time, "steepest_memory", memory);
}
