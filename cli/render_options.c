#include "cli/render_options.h"

#include "cli/values.h"
#include "core/image/probe.h"
#include "core/image/srgb.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPTION_SCENE = 0x100,
    OPTION_SUBJECT,
    OPTION_ANIMATION,
    OPTION_WEIGHT,
    OPTION_RATE,
    OPTION_CAMERA,
    OPTION_RIG,
    OPTION_LIGHT,
    OPTION_PROBE,
    OPTION_PROBE_LAYOUT,
    OPTION_PROBE_TURN,
    OPTION_SIZE,
    OPTION_WIDTH,
    OPTION_HEIGHT,
    OPTION_FRAMES,
    OPTION_SHUTTER,
    OPTION_INSTANT,
    OPTION_SHADING,
    OPTION_SAMPLES,
    OPTION_NOISE,
    OPTION_FILTER,
    OPTION_BOUNCES,
    OPTION_TIME_SAMPLES,
    OPTION_NO_SHADOWS,
    OPTION_NO_CAUSTICS,
    OPTION_SEED,
    OPTION_STEREO,
    OPTION_SEPARATION,
    OPTION_ZERO_PARALLAX,
    OPTION_TOE_IN,
    OPTION_ANAGLYPH_GAMMA,
    OPTION_DISPARITY,
    OPTION_DISPARITY_ALPHA,
    OPTION_PASSES,
    OPTION_DENSITY,
    OPTION_EXPOSURE,
    OPTION_DISPLAY,
    OPTION_BACKGROUND,
    OPTION_BITS,
    OPTION_QUALITY,
    OPTION_CHUNK,
};

enum { MAX_SAMPLES = 65536, MAX_TIME_SAMPLES = 256, MAX_BOUNCES = 64 };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "An .exr, .png or .jpg. #### is the frame's number, and %V the eye", 0},
    {0, 0, 0, 0, "What is shown:", 1},
    {"scene", OPTION_SCENE, "SCENE", 0, "A scene's file, or the name of one that comes with likeness", 0},
    {"subject", OPTION_SUBJECT, "SCAN", 0, "A scan, an actor or a mesh in place of the scene's subject", 0},
    {"animation", OPTION_ANIMATION, "FILE.csv", 0, "The actor's weights and pose over time", 0},
    {"weight", OPTION_WEIGHT, "NAME=VALUE", 0,
     "One of the actor's controls, such as jawOpen=0.5 or head.y_deg=20", 0},
    {"rate", OPTION_RATE, "FPS", 0, "Frames a second (default: the scene's, or 24)", 0},
    {"camera", OPTION_CAMERA, "NAME", 0, "One of the rig's or the scene's cameras, or of the scan's views",
     0},
    {"led", OPTION_LIGHT, "N", 0, "One of the rig's lights, in place of the scene's", 0},
    {"rig", OPTION_RIG, "FILE", 0, "A rig.json, for --camera and --led", 0},
    {"probe", OPTION_PROBE, "FILE", 0, "An HDR probe in place of the lights", 0},
    {"probe-layout", OPTION_PROBE_LAYOUT, "LAYOUT", 0, "latlong (the default), angular or mirror-ball", 0},
    {"probe-turn", OPTION_PROBE_TURN, "DEGREES", 0, "Turn the probe about the vertical", 0},
    {"size", OPTION_SIZE, "WxH", 0, "Each eye's picture, in pixels", 0},
    {"width", OPTION_WIDTH, "PIXELS", 0, "One side alone, keeping the picture's shape", 0},
    {"height", OPTION_HEIGHT, "PIXELS", 0, NULL, 0},
    {"frames", OPTION_FRAMES, "A[-B[xN]]", 0,
     "One frame, a range, or every Nth of it. Finished frames are kept", 0},
    {"shutter", OPTION_SHUTTER, "DEGREES|OPEN,CLOSE", 0,
     "An angle such as 180, or two times in frames such as 0,0.5; 0 has no blur", 0},
    {"instant", OPTION_INSTANT, 0, 0, "The middle of the shutter alone, for blur in post", 0},
    {0, 0, 0, 0, "How it is drawn:", 2},
    {"shading", OPTION_SHADING, "MODE", 0, "skin, hybrid, lambert, clay, or one map such as albedo", 0},
    {"samples", OPTION_SAMPLES, "[LEAST-]MOST", 0, "For each pixel", 0},
    {"noise", OPTION_NOISE, "SHARE", 0, "A pixel is done when its noise is below this; 0 takes every sample",
     0},
    {"filter", OPTION_FILTER, "NAME", 0, "box, tent, gaussian or mitchell", 0},
    {"bounces", OPTION_BOUNCES, "N", 0, "Of indirect light; 0 is direct light alone", 0},
    {"time-samples", OPTION_TIME_SAMPLES, "N", 0, "Times in the shutter for each sample; 1 is the fast mode",
     0},
    {"no-shadows", OPTION_NO_SHADOWS, 0, 0, "Let light through everything", 0},
    {"no-caustics", OPTION_NO_CAUSTICS, 0, 0, "Leave out light that mirrors and glass throw", 0},
    {"seed", OPTION_SEED, "N", 0, "Another pattern of noise", 0},
    {0, 0, 0, 0, "Stereo:", 3},
    {"stereo", OPTION_STEREO, "PACKING", 0,
     "files, views (of an EXR), side-by-side, over-under, anaglyph, anaglyph-plain or off", 0},
    {"separation", OPTION_SEPARATION, "MM", 0, "Between the eyes (default: from the parallax budget)", 0},
    {"zero-parallax", OPTION_ZERO_PARALLAX, "MM", 0, "The distance of zero parallax (default: likewise)", 0},
    {"toe-in", OPTION_TOE_IN, 0, 0, "Turn the eyes inward, in place of parallel axes", 0},
    {"anaglyph-gamma", OPTION_ANAGLYPH_GAMMA, "GAMMA", 0, "Of the anaglyph's red (default: 1.5)", 0},
    {"disparity", OPTION_DISPARITY, "AXIS", 0,
     "horizontal (the default) or vertical. Adds the pass, unless it is in alpha", 0},
    {"disparity-alpha", OPTION_DISPARITY_ALPHA, 0, 0, "Store disparity in place of alpha", 0},
    {0, 0, 0, 0, "What is written:", 4},
    {"passes", OPTION_PASSES, "LIST", 0,
     "For an EXR: all, or some of depth, normal, forward, backward, vector, diffuse, specular, shadow, "
     "samples and disparity, with commas between",
     0},
    {"density", OPTION_DENSITY, 0, 0, "Add NAME.density.png, which shows where the samples went", 0},
    {"background", OPTION_BACKGROUND, "WHAT", 0, "probe, none, or for PNG and JPEG black, white or RRGGBB",
     0},
    {"exposure", OPTION_EXPOSURE, "STOPS", 0, "Brighten or darken a PNG or JPEG", 0},
    {"display", OPTION_DISPLAY, "CURVE", 0, "soft (the default: highlights roll off) or srgb (they clip)", 0},
    {"bits", OPTION_BITS, "8|16", 0, "Of a PNG (default: 8)", 0},
    {"quality", OPTION_QUALITY, "1-100", 0, "Of a JPEG (default: 95)", 0},
    {0, 0, 0, 0, "On a farm:", 5},
    {"chunk", OPTION_CHUNK, "N", 0, "Frames in each job (default: 10)", 0},
    {0}};

typedef struct {
    lk_render_request *request;
    bool axis_given, stereo_off;
} reading;

static error_t parse_staging(lk_render_request *asked, int key, char *text, const struct argp_state *state) {
    lk_staging_options *staging = &asked->staging;
    if (key == OPTION_SCENE) staging->scene = text;
    if (key == OPTION_SUBJECT) staging->subject = text;
    if (key == OPTION_ANIMATION) staging->animation = text;
    if (key == OPTION_WEIGHT) lk_command_weight(staging->weights, &staging->weight_count, state, text);
    if (key == OPTION_RATE) staging->frames_per_s = lk_command_rate(state, text);
    if (key == OPTION_CAMERA) staging->camera = text;
    if (key == OPTION_RIG) staging->rig = text;
    if (key == OPTION_LIGHT)
        staging->light = lk_command_count(state, "--led", text, 0, INT_MAX), staging->has_light = true;
    if (key == OPTION_PROBE) staging->probe = text;
    if (key == OPTION_PROBE_LAYOUT)
        staging->probe_layout = lk_command_choice(state, "--probe-layout", text, lk_probe_layout_names, "");
    if (key == OPTION_PROBE_TURN) staging->probe_turn_deg = lk_command_probe_turn(state, text);
    if (key == OPTION_SIZE) lk_command_size(&asked->width, &asked->height, state, text, LK_MAX_PICTURE_SIDE);
    if (key == OPTION_WIDTH) asked->width = lk_command_count(state, "--width", text, 1, LK_MAX_PICTURE_SIDE);
    if (key == OPTION_HEIGHT)
        asked->height = lk_command_count(state, "--height", text, 1, LK_MAX_PICTURE_SIDE);
    if (key == OPTION_FRAMES)
        lk_command_frames(&asked->first_frame, &asked->last_frame, &asked->order.frame_step, state, text,
                          LK_MAX_FRAME);
    if (key == OPTION_SHUTTER)
        lk_command_shutter(&asked->shutter[0], &asked->shutter[1], state, text), asked->shutter_given = true;
    if (key == OPTION_INSTANT) asked->instant = true;
    return 0;
}

static void read_samples(lk_render_request *asked, char *text, const struct argp_state *state) {
    const char *most = lk_command_split(text, "-");
    asked->least_samples =
        most ? lk_command_count(state, "the least of --samples", text, 1, MAX_SAMPLES) : -1;
    asked->most_samples = lk_command_count(state, "--samples", most ? most : text,
                                           lk_max_int(asked->least_samples, 1), MAX_SAMPLES);
}

static error_t parse_drawing(lk_render_request *asked, int key, char *text, const struct argp_state *state) {
    if (key == OPTION_SHADING)
        asked->shading = lk_command_choice(state, "--shading", text, lk_shading_names, "");
    if (key == OPTION_SAMPLES) read_samples(asked, text, state);
    if (key == OPTION_NOISE) asked->noise = (float)lk_command_number(state, "--noise", text, 0, 1);
    if (key == OPTION_FILTER)
        asked->filter = lk_command_choice(state, "--filter", text, lk_pixel_filter_names, "");
    if (key == OPTION_BOUNCES) asked->bounces = lk_command_count(state, "--bounces", text, 0, MAX_BOUNCES);
    if (key == OPTION_TIME_SAMPLES)
        asked->time_samples = lk_command_count(state, "--time-samples", text, 1, MAX_TIME_SAMPLES);
    if (key == OPTION_NO_SHADOWS) asked->no_shadows = true;
    if (key == OPTION_NO_CAUSTICS) asked->no_caustics = true;
    if (key == OPTION_SEED) asked->seed = lk_command_count(state, "--seed", text, 0, INT_MAX);
    return 0;
}

static error_t parse_stereo(reading *read, int key, const char *text, const struct argp_state *state) {
    lk_render_request *asked = read->request;
    lk_frame_options *output = &asked->order.options;
    asked->stereo = 1;
    if (key == OPTION_STEREO && !strcasecmp(text, "off"))
        read->stereo_off = true;
    else if (key == OPTION_STEREO)
        asked->packing = lk_command_choice(state, "--stereo", text, lk_packing_names, ", off");
    if (key == OPTION_SEPARATION)
        asked->separation_mm = (float)lk_command_number(state, "--separation", text, 0.001, 1e6);
    if (key == OPTION_ZERO_PARALLAX)
        asked->zero_parallax_mm = (float)lk_command_number(state, "--zero-parallax", text, 1, 1e9);
    if (key == OPTION_TOE_IN) asked->toe_in = true;
    if (key == OPTION_ANAGLYPH_GAMMA)
        output->anaglyph_gamma = (float)lk_command_number(state, "--anaglyph-gamma", text, 0.2, 5);
    if (key == OPTION_DISPARITY_ALPHA) output->disparity_alpha = true;
    if (key == OPTION_DISPARITY)
        output->disparity_axis = lk_command_choice(state, "--disparity", text, lk_disparity_axis_names, ""),
        read->axis_given = true;
    return 0;
}

static void read_passes(lk_render_request *asked, char *text, const struct argp_state *state) {
    for (char *rest; text; text = rest) {
        rest = lk_command_split(text, ",");
        if (!strcasecmp(text, "all"))
            asked->all_passes = true;
        else
            asked->order.options.passes[lk_command_choice(state, "a pass", text, lk_pass_names, ", all")] =
                true;
    }
}

static void read_background(lk_render_request *asked, const char *text, const struct argp_state *state) {
    lk_frame_options *output = &asked->order.options;
    asked->show_probe = !strcasecmp(text, "probe");
    output->opaque = !asked->show_probe && strcasecmp(text, "none") != 0;
    if (!output->opaque) return;
    const char *digits = !strcasecmp(text, "black")   ? "000000"
                         : !strcasecmp(text, "white") ? "ffffff"
                                                      : text + (*text == '#');
    if (strlen(digits) != 6 || strspn(digits, "0123456789abcdefABCDEF") != 6)
        argp_error(state,
                   "--background is \"%s\", expected probe, none, black, white or a colour such as 20242c",
                   text);
    const unsigned long code = strtoul(digits, NULL, 16);
    output->background = (lk_vec3){lk_linear_from_srgb((float)(code >> 16) / 255),
                                   lk_linear_from_srgb((float)(code >> 8 & 255) / 255),
                                   lk_linear_from_srgb((float)(code & 255) / 255)};
}

static error_t parse_output(lk_render_request *asked, int key, char *text, const struct argp_state *state) {
    lk_frame_options *output = &asked->order.options;
    if (key == OPTION_PASSES) read_passes(asked, text, state);
    if (key == OPTION_DENSITY) output->density = true;
    if (key == OPTION_BACKGROUND) read_background(asked, text, state);
    if (key == OPTION_EXPOSURE)
        output->display.exposure_stops = (float)lk_command_number(state, "--exposure", text, -30, 30);
    if (key == OPTION_DISPLAY)
        output->display.curve = lk_command_choice(state, "--display", text, lk_display_curve_names, ""),
        asked->display_given = true;
    if (key == OPTION_BITS)
        output->bits = 8 << lk_command_choice(state, "--bits", text, (const char *[]){"8", "16", NULL}, "");
    if (key == OPTION_QUALITY) output->quality = lk_command_count(state, "--quality", text, 1, 100);
    return 0;
}

static void place_input(lk_staging_options *staging, const char *input, const struct argp_state *state) {
    const char *slash = strrchr(input, '/'), *name = slash ? slash + 1 : input, *dot = strrchr(name, '.');
    const bool scene = dot && !strcasecmp(dot, ".json") && strcasecmp(name, "scan.json") != 0 &&
                       strcasecmp(name, "actor.json") != 0;
    const char **place = scene ? &staging->scene : &staging->subject;
    if (*place) argp_error(state, "%s and %s: name one %s", *place, input, scene ? "scene" : "subject");
    *place = input;
}

static void finish_reading(const reading *read, const struct argp_state *state) {
    lk_render_request *asked = read->request;
    lk_frame_options *output = &asked->order.options;
    const char *path = asked->order.name;
    lk_name_facts name;
    lk_error err;
    if (!asked->staging.scene && !asked->staging.subject)
        argp_error(state, "name a scan, an actor, a mesh or a scene");
    if (asked->staging.has_light && !asked->staging.rig) argp_error(state, "--led needs --rig");
    if (!asked->staging.probe && (asked->staging.probe_layout || asked->staging.probe_turn_deg != 0))
        argp_error(state, "--probe-layout and --probe-turn need --probe");
    if (!path) argp_error(state, "name the picture with -o FILE");
    if (lk_name_read(&name, path, &err)) argp_error(state, "%s", err.message);
    asked->numbered = name.numbered;
    if (asked->chunk && !asked->farm.list && !asked->farm.slurm)
        argp_error(state, "--chunk needs --list or --slurm");
    if (!name.numbered && asked->last_frame > asked->first_frame)
        argp_error(state, "%s: a range of frames needs a name such as shot.####.exr", path);
    if (name.names_eye && (asked->packing > LK_PACK_FILES || read->stereo_off))
        argp_error(state, "%s: %%V is for --stereo files", path);
    if (name.names_eye || output->passes[LK_PASS_DISPARITY]) asked->stereo = 1;
    if (read->stereo_off) asked->stereo = 0;
    if (read->axis_given && !output->disparity_alpha) output->passes[LK_PASS_DISPARITY] = true;
    output->kind = name.kind, output->stereo = asked->stereo != 0;
    output->packing = asked->packing >= 0        ? (lk_packing)asked->packing
                      : name.names_eye           ? LK_PACK_FILES
                      : name.kind == LK_FILE_EXR ? LK_PACK_VIEWS
                                                 : LK_PACK_SIDE_BY_SIDE;
    output->passes[LK_PASS_DEPTH] |= asked->all_passes; // the rest wait for the scene, which may be stereo
    if (lk_frame_options_check(output, path, &err)) argp_error(state, "%s", err.message);
}

// Before the text is taken apart.
static void remember(lk_words *again, int key, const char *text) {
    if (key == ARGP_KEY_ARG) lk_words_add(again, "%s%s", *text == '-' ? "./" : "", text);
    if (key == OPTION_FRAMES || key == OPTION_CHUNK) return;
    for (const struct argp_option *option = options; option->name || option->doc; option++)
        if (option->name && option->key == key)
            lk_words_add(again, text ? "--%s=%s" : "--%s", option->name, text);
}

static error_t parse(int key, char *text, struct argp_state *state) {
    reading *read = state->input;
    lk_render_request *asked = read->request;
    remember(&asked->again, key, text);
    if (key >= OPTION_SCENE && key <= OPTION_INSTANT) return parse_staging(asked, key, text, state);
    if (key >= OPTION_SHADING && key <= OPTION_SEED) return parse_drawing(asked, key, text, state);
    if (key >= OPTION_STEREO && key <= OPTION_DISPARITY_ALPHA) return parse_stereo(read, key, text, state);
    if (key >= OPTION_PASSES && key <= OPTION_QUALITY) return parse_output(asked, key, text, state);
    if (key == 'o')
        asked->order.name = text;
    else if (key == OPTION_CHUNK)
        asked->chunk = lk_command_count(state, "--chunk", text, 1, LK_MAX_FRAME);
    else if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &asked->farm;
    else if (key == ARGP_KEY_ARG)
        place_input(&asked->staging, text, state);
    else if (key == ARGP_KEY_END)
        finish_reading(read, state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

void lk_render_request_parse(lk_render_request *out, lk_command *command, int argc, char **argv) {
    static const struct argp_child children[] = {{.argp = &lk_farm_parser, .group = 5}, {0}};
    static const struct argp parser = {
        .children = children,
        .options = options,
        .parser = parse,
        .args_doc = "SCAN_OR_ACTOR_OR_MESH_OR_SCENE -o FILE",
        .doc = "Render a picture, or a range of frames. A subject with no scene gets a portrait's "
               "camera and lights. Options take the place of what the scene says."};
    *out =
        (lk_render_request){.order = {.options = lk_frame_defaults(), .frame_step = 1, .version = LK_VERSION},
                            .again = lk_words_of_program("render")};
    out->width = out->height = out->first_frame = out->last_frame = out->shading = out->filter = -1;
    out->least_samples = out->most_samples = out->time_samples = out->bounces = out->seed = -1;
    out->show_probe = out->stereo = out->packing = -1;
    out->noise = -1;
    lk_command_parse(command, &parser, argc, argv, &(reading){.request = out});
}
