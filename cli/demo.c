// cli/demo.c: likeness demo [--shot] [-o DIR]
#include "cli/studio/demo.h"

#include "acquire/virtual/stage.h"
#include "cli/command.h"
#include "cli/studio/demo_shot/shot.h"
#include "core/file.h"

enum { OPTION_HEIGHT = 0x100, OPTION_SHOT, OPTION_ACTOR, OPTION_FRAMES };

typedef struct {
    const char *folder;
    bool shot;
    lk_demo_shot_order order; // its height serves both demos
} request;

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    lk_demo_shot_order *order = &asked->order;
    switch (key) {
    case 'o':
        if (!*text) argp_error(state, "the folder after -o has no name");
        asked->folder = text;
        return 0;
    case OPTION_HEIGHT:
        order->height_px =
            (int)lk_command_number(state, "--height", text, LK_DEMO_MIN_HEIGHT_PX, LK_DEMO_MAX_HEIGHT_PX);
        return 0;
    case OPTION_SHOT:
        asked->shot = true;
        return 0;
    case OPTION_ACTOR:
        order->actor = text;
        return 0;
    case OPTION_FRAMES:
        order->frame_count = lk_command_count(state, "--frame-count", text, 1, LK_DEMO_SHOT_MAX_FRAMES);
        return 0;
    case ARGP_KEY_END:
        if (!asked->shot && (order->actor || order->frame_count))
            argp_error(state, "--actor and --frame-count need --shot");
        if (!asked->folder) asked->folder = asked->shot ? "likeness-demo-shot" : "likeness-demo";
        if (!order->height_px) order->height_px = asked->shot ? LK_DEMO_SHOT_HEIGHT_PX : LK_DEMO_HEIGHT_PX;
        if (!order->frame_count) order->frame_count = LK_DEMO_SHOT_FRAMES;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"output", 'o', "DIR", 0,
     "The folder to write (default: likeness-demo, or likeness-demo-shot); an earlier demo there is replaced",
     0},
    {"height", OPTION_HEIGHT, "PIXELS", 0,
     "The photographs' height, 150 to 3888 (default: 1620, or 1.7 MP); or the plate's (default: 400)", 0},
    {"shot", OPTION_SHOT, NULL, 0,
     "Make an actor of the bust, film it, replace its face, and measure the errors", 0},
    {"actor", OPTION_ACTOR, "ACTOR", 0, "Film this actor in place of the bust's", 0},
    {"frame-count", OPTION_FRAMES, "N", 0, "Of the plate (default: 24)", 0},
    {0}};

static const struct argp parser = {.options = options,
                                   .parser = parse,
                                   .doc = "Photograph a built-in bust on a simulated light stage, then "
                                          "reconstruct and render it. Needs no hardware."};

static lk_status run_shot(lk_command *command, const request *asked, lk_error *err) {
    lk_demo_shot_figures f;
    const lk_status status = lk_demo_shot(&f, asked->folder, &asked->order, &command->job, err);
    if (status) return status;
    const double elapsed_s = lk_command_end_progress(command);
    if (command->json)
        return lk_command_print_result(
            command, asked->folder,
            json_pack("{sf sf sf sf sf sf sf sf}", "pose_rms_deg", f.track.rms_deg, "pose_worst_deg",
                      f.track.worst_deg, "weights_rms", f.track.all_rms, "used_weights_rms", f.track.used_rms,
                      "psnr_db", f.layer.psnr_db, "worst_psnr_db", f.layer.worst_psnr_db, "focal_mm",
                      f.focal_mm, "probe_turn_deg", f.probe_turn_deg),
            err);
    printf("Filmed the actor and replaced its face, %.1f s in all. Against the truth:\n", elapsed_s);
    printf("  Head pose       %.2f degrees RMS, and %.2f in the worst frame\n", f.track.rms_deg,
           f.track.worst_deg);
    printf("  Weights         %.3f RMS over all %d controls, and %.3f over the %d that move\n",
           f.track.all_rms, f.track.control_count, f.track.used_rms, f.track.used_count);
    printf("  Rendered layer  %.1f dB, and %.1f in the worst frame\n", f.layer.psnr_db,
           f.layer.worst_psnr_db);
    printf("  Focal length    %.1f mm for %.0f\n", f.focal_mm, f.true_focal_mm);
    printf("  Probe's turn    %.1f degrees for %.0f\n", f.probe_turn_deg, f.true_probe_turn_deg);
    printf("Open %s/" LK_DEMO_COMPARISON "\n", asked->folder);
    return LK_OK;
}

static lk_status print_result(lk_command *command, const lk_scan *scan, const char *folder, lk_error *err) {
    double elapsed_s = lk_command_end_progress(command);
    char take[PATH_MAX], scan_folder[PATH_MAX], preview[PATH_MAX], portrait[PATH_MAX], page[PATH_MAX];
    lk_status status;
    LK_TRY(lk_path_join(take, folder, LK_DEMO_SESSION "/" LK_VIRTUAL_TAKE, err));
    LK_TRY(lk_path_join(scan_folder, folder, LK_DEMO_SCAN, err));
    LK_TRY(lk_path_join(preview, scan_folder, LK_SCAN_PREVIEW, err));
    LK_TRY(lk_path_join(portrait, folder, LK_DEMO_PORTRAIT, err));
    LK_TRY(lk_path_join(page, folder, LK_DEMO_PAGE, err));
    if (command->json)
        return lk_command_print_result(command, folder,
                                       json_pack("{ss ss ss ss ss}", "take", take, "scan", scan_folder,
                                                 "preview", preview, "portrait", portrait, "page", page),
                                       err);
    printf("Photographed the bust on the virtual stage: %s\n", take);
    printf("Reconstructed a mesh of %zu vertices: %s\n", scan->vertex_count, preview);
    printf("Rendered a stereo portrait and exported a page, %.1f s in all\n", elapsed_s);
    printf("Open %s and %s\n", portrait, page);
done:
    return status;
}

lk_status lk_command_demo(lk_command *command, int argc, char **argv, lk_error *err) {
    request asked = {.order.version = LK_VERSION};
    lk_command_parse(command, &parser, argc, argv, &asked);
    if (asked.shot) return run_shot(command, &asked, err);
    lk_scan scan;
    lk_status status = lk_demo(&scan, asked.folder, asked.order.height_px, &command->job, err);
    return status ? status : print_result(command, &scan, asked.folder, err);
}
