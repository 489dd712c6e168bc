// cli/devices.c: likeness devices [SESSION]
#include "acquire/diagnose.h"
#include "cli/command.h"
#include "cli/stage_options.h"
#include "cli/values.h"

enum { OPTION_BURST = 0x100, OPTION_FRAMES, FACE_FRAMES = 15 };

typedef struct {
    const char *stage, *session;
    int frames; // of the burst; 0 for none
} arguments;

static error_t parse(int key, char *text, struct argp_state *state) {
    arguments *a = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = (void *)&a->stage;
        return 0;
    case OPTION_BURST:
        if (!a->frames) a->frames = FACE_FRAMES;
        return 0;
    case OPTION_FRAMES:
        a->frames = lk_command_count(state, "--burst-frames", text, 2, 1000);
        return 0;
    case ARGP_KEY_ARG:
        lk_command_argument(&a->session, state, "session", text);
        return 0;
    case ARGP_KEY_END:
        if (a->frames && !a->session)
            argp_error(state, "name a session's folder, to keep the burst's photographs in");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"burst", OPTION_BURST, NULL, 0,
             "Shoot a test burst, in steady light, of something pale and still", 0},
            {"burst-frames", OPTION_FRAMES, "N", 0,
             "The same, of N frames in place of 15; many find the depth of the cameras' buffers", 0},
            {0}},
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_stage_parser}, {0}},
    .args_doc = "[SESSION]",
    .doc = "List the serial ports, cameras and monitors that are attached. Given a session or a stage, also "
           "set up its devices and say what is wrong with them (exit status 1)."};

static bool flag_of(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

static void print_port(const json_t *port) {
    printf("  %s%s\n", lk_json_text_of(port, "port"), flag_of(port, "permitted") ? "" : " (no permission)");
}

static void print_camera(const json_t *camera) {
    printf("  %s, serial number %s, on %s", lk_json_text_of(camera, "model"),
           *lk_json_text_of(camera, "serial") ? lk_json_text_of(camera, "serial") : "unknown",
           lk_json_text_of(camera, "port"));
    printf(*lk_json_text_of(camera, "name") ? ": \"%s\"\n" : "%s\n", lk_json_text_of(camera, "name"));
}

static void print_monitor(const json_t *monitor) {
    printf("  %.0f: %s, %.0fx%.0f\n", lk_json_number_of(monitor, "number"), lk_json_text_of(monitor, "name"),
           lk_json_number_of(monitor, "width"), lk_json_number_of(monitor, "height"));
}

static void print_steadiness(const json_t *camera) {
    printf("  \"%s\": at %.2f of clipping, banding %.2f%%, flicker %.2f%%, movement %.2f px\n",
           lk_json_text_of(camera, "name"), lk_json_number_of(camera, "level"),
           100 * lk_json_number_of(camera, "banding"), 100 * lk_json_number_of(camera, "flicker"),
           lk_json_number_of(camera, "wander_px"));
}

static void print_problem(const json_t *problem) {
    printf("%s: %s\n", flag_of(problem, "fault") ? "fault" : "warning", lk_json_text_of(problem, "message"));
}

static void print_list(const char *title, const json_t *list, void (*print)(const json_t *item)) {
    if (title && list) printf("%s:%s\n", title, json_array_size(list) ? "" : " none");
    for (size_t i = 0; i < json_array_size(list); i++) print(json_array_get(list, i));
}

static void print_link(const char *title, const json_t *link) {
    if (link)
        printf("%s on %s: %s\n", title, lk_json_text_of(link, "port"),
               flag_of(link, "answers") ? "answers" : "does not answer");
}

static void print_report(const json_t *report, bool of_stage) {
    const json_t *burst = json_object_get(report, "burst");
    print_list("Serial ports", json_object_get(report, "ports"), print_port);
    print_list("Cameras", json_object_get(report, "cameras"), print_camera);
    print_list("Monitors", json_object_get(report, "monitors"), print_monitor);
    print_link("Controller", json_object_get(report, "controller"));
    print_link("DMX interface", json_object_get(report, "dmx"));
    if (burst)
        printf("Burst: %.0f of %.0f frames, the first %.0f at full pace\n",
               lk_json_number_of(burst, "frames"), lk_json_number_of(burst, "asked"),
               lk_json_number_of(burst, "frames_in_pace"));
    print_list(NULL, json_object_get(burst, "cameras"), print_steadiness);
    print_list(NULL, json_object_get(report, "problems"), print_problem);
    if (of_stage && !lk_diagnosis_faults(report)) puts("The stage is ready.");
}

lk_status lk_command_devices(lk_command *command, int argc, char **argv, lk_error *err) {
    arguments a = {0};
    lk_command_parse(command, &parser, argc, argv, &a);
    const bool of_stage = a.stage || a.session;
    lk_stage stage = {0};
    json_t *report = NULL;
    lk_status status;
    if (of_stage) LK_TRY(lk_stage_choose(&stage, a.stage, a.session, err));
    LK_TRY(lk_diagnose(&report, of_stage ? &stage : NULL, err));
    if (a.frames && !lk_diagnosis_faults(report))
        LK_TRY(lk_diagnose_burst(report, &stage, a.session, a.frames, &command->job, err));
    (void)lk_command_end_progress(command);
    if (command->json)
        LK_TRY(lk_command_print_result(command, NULL, json_incref(report), err));
    else
        print_report(report, of_stage);
    (void)fflush(stdout); // so that the report comes before the last word; main() sees any error
    const int faults = lk_diagnosis_faults(report);
    if (faults && of_stage)
        status =
            lk_fail(err, LK_IO_FAILED, "%s: not ready: %d fault%s", stage.path, faults, lk_plural(faults));
done:
    json_decref(report);
    lk_stage_free(&stage);
    return status;
}
