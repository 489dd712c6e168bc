// What ffprobe says of a video.
#include "render/footage/video.h"

#include "core/file.h"
#include "core/json.h"
#include "core/words.h"

#include <stdlib.h>
#include <string.h>

bool lk_video_is_named(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && lk_is_among(dot + 1, LK_NAMES("mov", "mp4", "m4v", "mkv", "webm", "avi", "mxf", "mts",
                                                "m2ts", "y4m"));
}

// Of "30000/1001" or "4:3"; 0 if it is no ratio.
static double ratio_of(const json_t *stream, const char *key) {
    char *end;
    const double above = strtod(lk_json_text_of(stream, key), &end), below = *end ? strtod(end + 1, NULL) : 0;
    return above > 0 && below > 0 ? above / below : 0;
}

static void read_geometry(lk_video_facts *out, const json_t *stream) {
    bool turned = false;
    const json_t *extras = json_object_get(stream, "side_data_list");
    for (size_t i = 0; i < json_array_size(extras); i++)
        turned |= fabs(fmod(fabs(lk_json_number_of(json_array_get(extras, i), "rotation")), 180) - 90) < 1;
    out->width = (int)lk_json_number_of(stream, turned ? "height" : "width");
    out->height = (int)lk_json_number_of(stream, turned ? "width" : "height");
    const double aspect = ratio_of(stream, "sample_aspect_ratio");
    out->pixel_aspect = (float)(aspect <= 0 ? 1 : turned ? 1 / aspect : aspect);
    // The nominal rate is exact where the mean is rounded, but counts fields, and is far off if the rate
    // varies.
    const double nominal = ratio_of(stream, "r_frame_rate"), mean = ratio_of(stream, "avg_frame_rate");
    out->rate = mean > 0 && fabs(nominal / mean - 1) > 0.01 ? mean : nominal;
}

static void read_layout(lk_video_facts *out, const json_t *formats, const char *name) {
    for (size_t i = 0; i < json_array_size(formats); i++) {
        const json_t *format = json_array_get(formats, i), *flags = json_object_get(format, "flags");
        if (strcmp(lk_json_text_of(format, "name"), name) != 0) continue;
        const double bits =
            lk_json_number_of(json_array_get(json_object_get(format, "components"), 0), "bit_depth");
        out->bits = bits <= 8 ? 8 : bits <= 10 ? 10 : bits <= 12 ? 12 : 16;
        out->alpha = lk_json_number_of(flags, "alpha") > 0;
        out->rgb = lk_json_number_of(flags, "rgb") + lk_json_number_of(flags, "palette") > 0 ||
                   lk_json_number_of(format, "nb_components") < 3;
    }
}

// What the file leaves unsaid is taken as players take it.
static void read_color(lk_video_facts *out, const json_t *stream) {
    const char *matrix = lk_json_text_of(stream, "color_space"),
               *curve = lk_json_text_of(stream, "color_transfer");
    const char *sited = lk_json_text_of(stream, "chroma_location");
    out->full_range = out->rgb || !strcmp(lk_json_text_of(stream, "color_range"), "pc");
    const bool standard_definition =
        lk_json_number_of(stream, "width") < 1280 && lk_json_number_of(stream, "height") <= 576;
    out->red_share = 0.2126f, out->blue_share = 0.0722f;
    if (*matrix ? lk_is_among(matrix, LK_NAMES("bt470bg", "smpte170m", "fcc")) : standard_definition)
        out->red_share = 0.299f, out->blue_share = 0.114f;
    if (!strncmp(matrix, "bt2020", 6)) out->red_share = 0.2627f, out->blue_share = 0.0593f;
    out->rec2020 = !strcmp(lk_json_text_of(stream, "color_primaries"), "bt2020");
    out->chroma_left = strcmp(sited, "center") != 0, out->chroma_top = !strcmp(sited, "topleft");
    (void)snprintf(out->transfer_name, sizeof out->transfer_name, "%s", curve);
    if (lk_is_among(curve,
                    LK_NAMES("", "reserved", "bt709", "smpte170m", "bt2020-10", "bt2020-12", "iec61966-2-4")))
        out->transfer = LK_TRANSFER_REC709;
    if (!strcmp(curve, "iec61966-2-1") || (!*curve && out->rgb)) out->transfer = LK_TRANSFER_SRGB;
    if (!strcmp(curve, "linear")) out->transfer = LK_TRANSFER_LINEAR;
    if (!strcmp(curve, "bt470m")) out->transfer = LK_TRANSFER_GAMMA22;
}

// A header's count may be absent, or include the packets that an edit discards.
static lk_status count_frames(int *out, const char *address, const char *path, lk_error *err) {
    lk_child child;
    const lk_status status = lk_child_start(
        &child,
        LK_NAMES("ffprobe", "-v", "error", LK_VIDEO_INPUT, "-select_streams", "V:0", "-show_entries",
                 "packet=flags", "-of", "default=noprint_wrappers=1", "-i", address),
        false, path, err);
    if (status) return status;
    for (char line[256]; fgets(line, sizeof line, child.stream);)
        *out += !strncmp(line, "flags=", 6) && !strchr(line, 'D');
    return lk_child_finish(&child, false, err);
}

lk_status lk_video_probe(lk_video_facts *out, const char *path, lk_error *err) {
    *out = (lk_video_facts){0};
    char address[PATH_MAX];
    json_t *report = NULL;
    lk_child child;
    lk_status status;
    LK_TRY(lk_path_format(address, err, "file:%s", path));
    LK_TRY(lk_child_start(&child,
                          LK_NAMES("ffprobe", "-v", "error", LK_VIDEO_INPUT, "-select_streams", "V:0",
                                   "-show_streams", "-show_pixel_formats", "-of", "json", "-i", address),
                          false, path, err));
    report = json_loadf(child.stream, 0, NULL);
    LK_TRY(lk_child_finish(&child, !report, err));
    const json_t *stream = json_array_get(json_object_get(report, "streams"), 0);
    read_geometry(out, stream);
    read_layout(out, json_object_get(report, "pixel_formats"), lk_json_text_of(stream, "pix_fmt"));
    read_color(out, stream);
    if (out->bits) LK_TRY(count_frames(&out->frame_count, address, path, err));
    if (!out->frame_count)
        status = lk_fail(err, LK_BAD_INPUT, "%s: holds no pictures that ffmpeg can decode", path);
done:
    json_decref(report);
    return status;
}
