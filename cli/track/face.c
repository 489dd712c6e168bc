// cli/track/face.c: likeness track face ACTOR FOOTAGE -o DIR
#include "cli/face_options.h"
#include "cli/track/kinds.h"
#include "cli/values.h"

typedef struct {
    lk_face_order order;
    const char *folder;
} request;

static error_t parse(int key, char *text, struct argp_state *state) {
    request *asked = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &asked->order;
    else if (key == 'o')
        asked->folder = text;
    else if (key == ARGP_KEY_END)
        lk_command_require(state, asked->folder, "the track's folder with -o DIR");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "DIR", 0, "The folder to write; an earlier track there is replaced", 0}, {0}},
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &lk_face_parser}, {0}},
    .args_doc = "ACTOR FOOTAGE -o DIR",
    .doc = "Solve the head's pose and the shapes' weights in every frame, by making the actor's picture "
           "match the footage. FOOTAGE is a "
           "video, a still, or a sequence such as plate.####.exr. DIR gets animation.csv, and a scene.json "
           "with the camera."};

static void print_result(lk_command *command, const json_t *report, const char *folder) {
    const json_t *matches = json_object_get(report, "match"), *lost = json_object_get(report, "lost"), *item;
    const size_t count = json_array_size(matches), lost_count = json_array_size(lost),
                 hidden_count = json_array_size(json_object_get(report, "hidden"));
    double sum = 0;
    size_t index;
    json_array_foreach(matches, index, item) sum += json_number_value(item);
    lk_command_print_wrote(command, folder);
    printf(": %zu frame%s, with a mean match of %.2f\n", count, lk_plural(count),
           sum / (double)(count - lost_count - hidden_count));
    if (json_is_true(json_object_get(report, "focal_solved")))
        printf("The focal length is about %.0f mm\n",
               lk_json_number_of(json_object_get(report, "camera"), "focal_mm"));
    if (lost_count)
        printf("The face was lost in %zu frame%s, from frame %d; the curves there are interpolated\n",
               lost_count, lk_plural(lost_count), (int)json_integer_value(json_array_get(lost, 0)));
    printf("Open %s/" LK_FACE_TRACK_PREVIEW "\n", folder);
}

lk_status lk_track_face(lk_command *command, int argc, char **argv, lk_error *err) {
    request asked = {0};
    json_t *report = NULL;
    lk_output output;
    lk_command_parse(command, &parser, argc, argv, &asked);
    lk_status status =
        lk_output_begin(&output, asked.folder, LK_FACE_TRACK_MANIFEST, LK_FACE_TRACK_FORMAT, err);
    if (!status) status = lk_face_track(&report, &output, &asked.order, &command->job, err);
    if (!status) status = lk_output_commit(&output, err);
    lk_output_discard(&output);
    if (status) {
        json_decref(report);
        return status;
    }
    if (command->json) return lk_command_print_result(command, asked.folder, report, err);
    print_result(command, report, asked.folder);
    json_decref(report);
    return LK_OK;
}
