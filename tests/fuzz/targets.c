#include "tests/fuzz/targets.h"

#include "tests/fuzz/readers.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const fuzz_target fuzz_targets[] = {
    {"rig", fuzz_rig, "input.json", "rig.json", "core/formats/{rig,camera_json}.c", 0, false},
    {"take", fuzz_take, "input.json", "seeds/take.json", "core/formats/take.c", 0, false},
    {"scan", fuzz_scan, "input.json", "seeds/scan.json", "core/formats/{scan,camera_json}.c", 0, false},
    {"actor", fuzz_actor, "actor/actor.json", "puppet/actor.json", "core/{,formats/}actor.[ch]", 0, false},
    {"actor-arrays", fuzz_actor, "arrays/actor.bin", "puppet/actor.bin", NULL, 0, false},
    {"scene", fuzz_scene, "input.json", "{seeds/scenes.jsonl,data/scenes/{c,f,p,st,t}*.json}",
     "render/scene/*.c", 150, true},
    {"graph", fuzz_graph, "input.json", "seeds/graphs.jsonl", "render/comp/{,ops/}*.c", 600, true},
    {"track", fuzz_track, "input.json", "seeds/track.json", "core/formats/track2d.c", 0, false},
    {"landmarks", fuzz_pins, "input.json", "seeds/pins.json", "{core/landmarks,reconstruct/actor/fit/pins}.c",
     150, false},
    {"landmark-list", fuzz_marks, "input.txt", "seeds/marks.txt", NULL, 0, false},
    {"rig-table", fuzz_rig_table, "input.json", "data/rigs/*.json", "reconstruct/actor/rig/table.c", 0,
     false},
    {"stage", fuzz_stage, "input.json", "data/stages/*.json", "acquire/plan/stage*.c", 0, false},
    {"sequence", fuzz_sequence, "input.json", "data/sequences/*.json", "acquire/plan/sequence.c", 0, false},
    {"shot-list", fuzz_shot_list, "input.json", "seeds/shots.json", "acquire/plan/shots.c", 0, false},
    {"console", fuzz_request, "input.json", "seeds/requests.jsonl", "cli/studio/console/*.c", 200, false},
    {"animation", fuzz_animation, "input.csv", "seeds/weights*.csv", NULL, 0, false},
    {"chart", fuzz_chart, "input.csv", "chart.csv", NULL, 0, false},
    {"ply", fuzz_ply, "input.ply", "{seeds/mesh,puppet/shapes/smile}.ply", NULL, 0, false},
    {"obj", fuzz_obj, "input.obj", "seeds/mesh.obj", NULL, 0, false},
    {"mtl", fuzz_mtl, "paints.mtl", "seeds/paints.mtl", NULL, 0, false},
    {"bvh", fuzz_bvh, "input.bvh", "data/scenes/walk.bvh", NULL, 0, false},
    {"colmap-cameras", fuzz_colmap, "lenses/cameras.txt", "seeds/cameras.txt", NULL, 0, false},
    {"colmap-images", fuzz_colmap, "poses/images.txt", "seeds/images.txt", NULL, 0, false},
    {"opencv", fuzz_opencv, "input.yml", "seeds/stereo.yml", NULL, 0, false},
    {"exif", fuzz_exif, "input", "exif.*", NULL, 0, false},
    {"photo", fuzz_photo, "input", "photo.*", NULL, 0, true},
    {"exr", fuzz_exr, "input.exr", "layers.*.exr", NULL, 300, true},
    {"protocol", fuzz_wire, "input", "script.bin", NULL, 0, false},
    {0}};

void fuzz_visit_seeds(const fuzz_target *target, fuzz_visitor *visit, void *context) {
    char pattern[2 * PATH_MAX];
    (void)snprintf(pattern, sizeof pattern, "%s%s", scratch_path("%s", "").text, target->seeds);
    glob_t found;
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        size_t size;
        char *bytes = read_bytes(found.gl_pathv[i], &size), *rest;
        if (strstr(found.gl_pathv[i], ".jsonl"))
            for (const char *line = strtok_r(bytes, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
                visit(context, line, strlen(line));
        else
            visit(context, bytes, size);
        free(bytes);
    }
    globfree(&found);
}

lk_status fuzz_try(const fuzz_target *target, const void *bytes, size_t size, lk_error *err) {
    const test_path path = scratch_path("%s", target->file);
    (void)remove(path.text); // ext4 writes a truncated file out on closing, which is slow
    write_bytes(path.text, bytes, size);
    err->message[0] = 0;
    const lk_status status = target->read(path.text, err);
    const bool fair = status == LK_BAD_INPUT || (status == LK_NO_MEMORY && target->may_be_large);
    if (status && (!fair || !err->message[0])) {
        (void)fprintf(stderr, "%s: status %d: %s\n", target->name, status, err->message);
        fail();
    }
    return status;
}
