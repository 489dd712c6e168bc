#include "tests/bench/rendering.h"

#include "core/file.h"
#include "core/formats/take.h"
#include "core/image/photo.h"
#include "render/asset/open.h"

enum { NOISE_SAMPLES = 128, PAIR_SAMPLES = 64, OUR_PAIR_SAMPLES = 8, MOST_DROPPED = 8 };

// Added to a pixel's square in relative error, as is usual, so that black does not divide by zero.
#define DARK 0.01

typedef struct {
    char text[16];
} number;

static number spell(int value) {
    number spelt;
    (void)snprintf(spelt.text, sizeof spelt.text, "%d", value);
    return spelt;
}

static bool succeeded(bench *b, lk_status status, const lk_error *err) {
    if (status) (void)fprintf(stderr, "bench: %s\n", err->message);
    b->failed |= status != LK_OK;
    return !status;
}

static double figure(const json_t *figures, const char *name) {
    return json_number_value(json_object_get(figures, name));
}

// Gives the light of the `point` frames, or -1 after a failure.
static int reconstruct_without_points(bench *b, const char *folder, const char *scan) {
    const char *words[2 * MOST_DROPPED + 7] = {b->program, "reconstruct", folder, "-o", scan, "--quiet"};
    int count = 6, light = -1;
    lk_take take;
    lk_error err;
    if (!succeeded(b, lk_take_read(&take, folder, NULL, &err), &err)) return -1;
    for (const lk_frame *frame = take.frames;
         frame < take.frames + take.frame_count && count < 6 + 2 * MOST_DROPPED; frame++)
        if (frame->light == LK_LIGHT_POINT)
            words[count++] = "--drop-frame", words[count++] = frame->path, light = frame->led;
    if (run(b, words).exit_status) light = -1;
    lk_take_free(&take);
    return light;
}

json_t *match_photograph(bench *b, const char *session) {
    static const char *const modes[][2] = {
        {"skin", "render_error"}, {"hybrid", "render_error_hybrid"}, {"lambert", "render_error_lambert"}};
    const path scan = join(b->work, "without-points"), picture = join(b->work, "photograph.exr"),
               rig = join(session, "rig.json");
    const int light = reconstruct_without_points(b, join(session, "takes/neutral").text, scan.text);
    json_t *figures = light < 0 ? NULL : json_object();
    for (int i = 0; figures && i < 3; i++) {
        if (run(b, (const char *[]){b->program, "render", scan.text, "--scene", "tests/bench/photograph.json",
                                    "--rig", rig.text, "--camera", "left", "--led", spell(light).text,
                                    "--shading", modes[i][0], "-o", picture.text, "--quiet", NULL})
                .exit_status ||
            run(b, (const char *[]){b->referee.text, "score-render", session, picture.text, NULL})
                .exit_status)
            break;
        json_t *score = json_load_file(join(b->work, "output.txt").text, 0, NULL);
        json_object_set(figures, modes[i][1], json_object_get(score, "render_error"));
        json_decref(score);
    }
    return figures;
}

static lk_status read_picture(lk_image *out, const bench *b, const char *name, lk_error *err) {
    lk_photo photo;
    lk_status status = lk_photo_read(&photo, join(b->work, name).text, NULL, err);
    if (!status) status = lk_photo_to_image(out, &photo, err);
    lk_photo_free(&photo);
    return status;
}

// Two seeds err independently, so half their squared difference is what each errs by against the converged
// picture. Both renderers are measured over the pixels in which Cycles' second picture shows the head.
static bool add_noise(json_t *figures, bench *b, const char *first, const char *second) {
    const char *const names[3] = {first, second, "cycles-2.exr"};
    lk_image pictures[3] = {{0}};
    lk_error err;
    bool read = true;
    for (int i = 0; read && i < 3; i++)
        read = succeeded(b, read_picture(&pictures[i], b, names[i], &err), &err) &&
               lk_image_area(&pictures[i]) == lk_image_area(pictures);
    double error = 0, light = 0, count = 0;
    for (size_t i = 0; read && i < 3 * lk_image_area(pictures); i++) {
        if (!(pictures[2].pixels[i] > 0)) continue;
        const double mean = (pictures[0].pixels[i] + pictures[1].pixels[i]) / 2,
                     gap = pictures[0].pixels[i] - pictures[1].pixels[i];
        error += gap * gap / 2 / (mean * mean + DARK), light += mean, count++;
    }
    for (int i = 0; i < 3; i++) lk_image_free(&pictures[i]);
    if (count > 0)
        json_object_update_new(figures,
                               json_pack("{sf sf}", "noise", error / count, "brightness", light / count));
    return count > 0;
}

static json_t *timing(process_result result, int samples, double untimed_share) {
    if (result.exit_status) return NULL;
    return json_pack("{si sf sf sf}", "samples", samples, "wall_s", result.wall_s * (1 - untimed_share),
                     "processor_s", result.processor_s * (1 - untimed_share), "peak_gb",
                     result.peak_bytes / 1e9);
}

static process_result run_cycles(bench *b, const char *scene, int samples, int seed) {
    return run(b, (const char *[]){"/usr/bin/env", "blender", "-b", "--factory-startup", "--python-exit-code",
                                   "1", "-P", "tests/bench/cycles_head.py", "--", scene, b->work,
                                   spell(samples).text, spell(seed).text, NULL});
}

// `scan` is NULL unless the scene is the pair's.
static process_result run_ours(bench *b, const char *scene, const char *scan, int samples, int seed) {
    const path picture = join(b->work, scan ? (seed == 1 ? "ours-1-%V.exr" : "ours-2-%V.exr")
                                            : (seed == 1 ? "ours-1.exr" : "ours-2.exr"));
    return run(b, (const char *[]){b->program, "render", scene, "--samples", spell(samples).text, "--seed",
                                   spell(seed).text, "-o", picture.text, "--quiet", scan ? "--subject" : NULL,
                                   scan, NULL});
}

static json_t *measure_ours(bench *b, const json_t *cycles, const char *scene, const char *scan,
                            int samples) {
    if (run_ours(b, scene, scan, samples, 2).exit_status) return NULL;
    json_t *ours = timing(run_ours(b, scene, scan, samples, 1), samples, 0);
    if (ours && add_noise(ours, b, scan ? "ours-1-left.exr" : "ours-1.exr",
                          scan ? "ours-2-left.exr" : "ours-2.exr")) {
        set_ratio(ours, "times_faster", cycles, ours, "wall_s", 1);
        set_ratio(ours, "brightness_vs_cycles", ours, cycles, "brightness", 1);
        return ours;
    }
    json_decref(ours);
    return NULL;
}

// Raises our samples from those of the run `ours` until the picture is no noisier than Cycles', and gives the
// figures of that run. It takes over `ours`.
static json_t *catch_up(bench *b, json_t *ours, const json_t *cycles, const char *scene, const char *scan) {
    while (ours && figure(ours, "noise") > figure(cycles, "noise")) {
        // Even sampling lowers the noise by at most the power 1.5 of the samples, so this does not overshoot.
        const double samples =
            ceil(figure(ours, "samples") * pow(figure(ours, "noise") / figure(cycles, "noise"), 2.0 / 3));
        json_decref(ours);
        ours = samples <= 16 * NOISE_SAMPLES ? measure_ours(b, cycles, scene, scan, (int)samples) : NULL;
    }
    return ours;
}

void race_to_noise(json_t **ours, json_t **cycles, bench *b) {
    static const char scene[] = "tests/bench/head.json";
    if (run_cycles(b, scene, NOISE_SAMPLES, 2).exit_status) return;
    *cycles = timing(run_cycles(b, scene, NOISE_SAMPLES, 1), NOISE_SAMPLES, 0);
    if (*cycles && add_noise(*cycles, b, "cycles-1.exr", "cycles-2.exr"))
        *ours = catch_up(b, measure_ours(b, *cycles, scene, NULL, 1), *cycles, scene, NULL);
}

// The arrays that cycles_head.py reads. Cycles is not charged for making them.
static lk_status unpack_scan(const bench *b, const char *scan, lk_error *err) {
    static const char *const names[] = {"positions", "corners", "colors"};
    lk_asset asset;
    lk_status status = lk_asset_open(&asset, scan, NULL, &(lk_job){0}, err);
    for (int i = 0; !status && i < 3; i++) {
        const path name = join(b->work, names[i]);
        FILE *file;
        LK_TRY(lk_file_create(&file, name.text, err));
        if (i == 0) (void)fwrite(asset.mesh.positions_mm, sizeof(lk_vec3), asset.mesh.vertex_count, file);
        if (i == 1) (void)fwrite(asset.mesh.triangles, sizeof(lk_triangle), asset.mesh.triangle_count, file);
        for (size_t v = 0; i == 2 && v < asset.mesh.vertex_count; v++) {
            float color[4] = {[3] = 1};
            for (int c = 0; c < 3; c++)
                color[c] = (float)asset.skin[v].values[LK_SKIN_ALBEDO + c] / LK_SKIN_ONE;
            (void)fwrite(color, sizeof color, 1, file);
        }
        status = lk_file_finish(file, name.text, err);
    }
done:
    lk_asset_free(&asset);
    return status;
}

void race_pair(json_t **ours, json_t **cycles, bench *b, const char *session) {
    static const char scene[] = "tests/bench/pair.json";
    const path scan = join(join(b->work, "likeness").text, "full"), take = join(session, "takes/neutral");
    lk_error err;
    if (run(b, (const char *[]){b->program, "reconstruct", take.text, "-o", scan.text, "--quiet", NULL})
            .exit_status ||
        !succeeded(b, unpack_scan(b, scan.text, &err), &err))
        return;
    const process_result result = run_cycles(b, scene, PAIR_SAMPLES, 1);
    json_t *untimed = json_load_file(join(b->work, "untimed.json").text, 0, NULL);
    *cycles = timing(result, PAIR_SAMPLES, figure(untimed, "seconds") / result.wall_s);
    json_decref(untimed);
    if (!*cycles || !add_noise(*cycles, b, "cycles-1.exr", "cycles-2.exr")) return;
    *ours = measure_ours(b, *cycles, scene, scan.text, OUR_PAIR_SAMPLES);
    json_t *equal = catch_up(b, json_incref(*ours), *cycles, scene, scan.text);
    json_object_set(*ours, "samples_at_same_noise", json_object_get(equal, "samples"));
    json_object_set(*ours, "faster_at_same_noise", json_object_get(equal, "times_faster"));
    json_decref(equal);
}
