#include "render/footage/video.h"

#include "core/file.h"
#include "core/json.h"
#include "core/memory.h"

#include <endian.h>

// A plane's code is its value times `scale`, plus `zero`.
typedef struct {
    float zero, scale;
} coding;

static coding coding_of(const lk_video_facts *facts, int plane) {
    const float unit = (float)(1 << (facts->bits - 8)), highest = 256 * unit - 1;
    const bool chroma = !facts->rgb && (plane == 1 || plane == 2);
    if (facts->full_range || plane == 3) return (coding){chroma ? 128 * unit : 0, highest};
    return chroma ? (coding){128 * unit, 224 * unit} : (coding){16 * unit, 219 * unit};
}

static size_t row_bytes(const lk_video_facts *facts) {
    return (size_t)facts->width * (facts->bits > 8 ? 2 : 1);
}

static size_t frame_bytes(const lk_video_facts *facts) {
    return row_bytes(facts) * (size_t)facts->height * (facts->alpha ? 4 : 3);
}

static uint8_t *row_of(const lk_video *video, int plane, int y) {
    return video->bytes + row_bytes(&video->facts) * (size_t)(plane * video->facts.height + y);
}

static void name_planes(char out[32], const lk_video_facts *facts) {
    static const char *const stems[2][2] = {{"yuv444p", "yuva444p"}, {"gbrp", "gbrap"}};
    (void)snprintf(out, 32, "%s%.0d%s", stems[facts->rgb][facts->alpha], facts->bits > 8 ? facts->bits : 0,
                   facts->bits > 8 ? "le" : "");
}

static lk_status start_reading(lk_video *video, const char *path, int index, lk_error *err) {
    const lk_video_facts *facts = &video->facts;
    const char *range = facts->full_range ? "pc" : "tv";
    char address[PATH_MAX], planes[32], filters[256];
    name_planes(planes, facts);
    // Counting frames is exact where seeking by time is not. -513 leaves a position to the scaler.
    (void)snprintf(filters, sizeof filters,
                   "trim=start_frame=%d,scale=%d:%d:in_range=%s:out_range=%s:in_h_chr_pos=%d:in_v_chr_pos=%d:"
                   "flags=bicubic+accurate_rnd+full_chroma_int,format=%s",
                   index, facts->width, facts->height, range, range, facts->chroma_left ? 0 : -513,
                   facts->chroma_top ? 0 : -513, planes);
    lk_child_stop(&video->child);
    video->next = index;
    lk_status status = lk_path_format(address, err, "file:%s", path);
    if (!status && !video->bytes) status = LK_ALLOCATE(video->bytes, frame_bytes(facts), err);
    if (status) return status;
    return lk_child_start(&video->child,
                          LK_NAMES("ffmpeg", "-v", "error", "-nostdin", "-xerror", LK_VIDEO_INPUT, "-i",
                                   address, "-map", "0:V:0", "-fps_mode", "passthrough", "-vf", filters, "-f",
                                   "rawvideo", "pipe:1"),
                          false, path, err);
}

LK_KERNEL static void values_from_video(float *restrict out, const uint8_t *restrict codes, bool wide,
                                        coding code, int count) {
    const float step = 1 / code.scale;
    for (int i = 0; !wide && i < count; i++) out[i] = ((float)codes[i] - code.zero) * step;
    for (int i = 0; wide && i < count; i++)
        out[i] = ((float)le16toh(((const uint16_t *)codes)[i]) - code.zero) * step;
}

static void unpack_row(const lk_image *out, const lk_video *video, int y) {
    const lk_video_facts *facts = &video->facts;
    for (int plane = 0; plane < 3 + facts->alpha; plane++)
        values_from_video(lk_image_row(out, facts->rgb && plane < 3 ? (plane + 1) % 3 : plane, y),
                          row_of(video, plane, y), facts->bits > 8, coding_of(facts, plane), out->width);
    if (facts->rgb) return;
    const float kr = facts->red_share, kb = facts->blue_share, kg = 1 - kr - kb, red = 2 * (1 - kr),
                blue = 2 * (1 - kb);
    lk_colors_transform(out, y, (float[]){1, 0, red, 1, -blue * kb / kg, -red * kr / kg, 1, blue, 0});
}

lk_status lk_video_read(const lk_image *out, lk_video *video, const char *path, int index, const lk_job *job,
                        lk_error *err) {
    lk_status status = LK_OK;
    if (!video->child.id || index < video->next - 1) LK_TRY(start_reading(video, path, index, err));
    for (; video->next <= index; video->next++)
        if (!fread(video->bytes, frame_bytes(&video->facts), 1, video->child.stream))
            return lk_child_finish(&video->child, true, err);
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < out->height; y++) unpack_row(out, video, y);
done:
    return status;
}

// 23.976 and its kin stand for whole rates over 1.001.
static void spell_rate(char out[32], double rate) {
    const double whole = round(rate * 1.001);
    if (fabs(rate * 1.001 / whole - 1) < 2e-4)
        (void)snprintf(out, 32, "%.0f000/1001", whole);
    else
        (void)snprintf(out, 32, "%.9g", rate);
}

static const char *const *append(const char **words, int *count, const char *const *more) {
    while (*more) words[(*count)++] = *more++;
    return words;
}

lk_status lk_video_create(lk_video *video, const char *path, lk_video_codec codec, int quality,
                          const char *comment, lk_error *err) {
    static const char *const curves[LK_TRANSFER_COUNT] = {"bt709", "linear", "iec61966-2-1",
                                                          "bt709", "bt470m", "bt709"};
    lk_video_facts *facts = &video->facts;
    facts->rgb = facts->full_range = codec == LK_VIDEO_FFV1;
    facts->bits = codec == LK_VIDEO_H264 ? 8 : codec == LK_VIDEO_PRORES ? 10 : 16;
    const char *stored = codec == LK_VIDEO_H264                      ? "yuv420p"
                         : codec == LK_VIDEO_PRORES && !facts->alpha ? "yuv422p10le"
                                                                     : NULL;
    char address[PATH_MAX], planes[32], size[32], rate[32], filters[320], crf[16], label[128];
    // ProRes takes its tags from the frames, and the containers from the stream.
    const char *range = facts->rgb ? "pc" : "tv", *curve = curves[facts->transfer];
    name_planes(planes, facts), spell_rate(rate, facts->rate);
    (void)snprintf(size, sizeof size, "%dx%d", facts->width, facts->height);
    (void)snprintf(filters, sizeof filters,
                   "scale=out_h_chr_pos=0:flags=bicubic+accurate_rnd,format=%s,setsar=%.6f:max=1000,"
                   "setparams=range=%s:colorspace=%s:color_primaries=bt709:color_trc=%s",
                   stored ? stored : planes, facts->pixel_aspect, range, facts->rgb ? "gbr" : "bt709", curve);
    (void)snprintf(crf, sizeof crf, "%d", 12 + (100 - quality) * 39 / 99);
    // Of each container's fields, the one that lies near the start of the file.
    (void)snprintf(label, sizeof label, "%s=%s", codec == LK_VIDEO_FFV1 ? "comment" : "handler_name",
                   comment);
    lk_status status = lk_path_format(address, err, "file:%s", path);
    if (!status) status = LK_ALLOCATE(video->bytes, frame_bytes(facts), err);
    if (status) return status;
    const char *words[64] = {0};
    int count = 0;
    append(words, &count,
           LK_NAMES("ffmpeg", "-v", "error", "-f", "rawvideo", "-pixel_format", planes, "-video_size", size,
                    "-framerate", rate, "-i", "pipe:0", "-vf", filters, "-color_range", range, "-colorspace",
                    facts->rgb ? "rgb" : "bt709", "-color_primaries", "bt709", "-color_trc",
                    facts->transfer == LK_TRANSFER_GAMMA22 ? "gamma22" : curve, "-metadata:s:v", label));
    if (codec == LK_VIDEO_H264)
        append(words, &count,
               LK_NAMES("-c:v", "libx264", "-crf", crf, "-movflags", "+faststart+write_colr", "-f", "mp4"));
    if (codec == LK_VIDEO_PRORES)
        append(words, &count,
               LK_NAMES("-c:v", "prores_ks", "-profile:v", facts->alpha ? "4444" : "hq", "-movflags",
                        "+faststart+write_colr", "-f", "mov"));
    if (codec == LK_VIDEO_FFV1)
        append(words, &count, LK_NAMES("-c:v", "ffv1", "-level", "3", "-write_crc32", "0", "-f", "matroska"));
    return lk_child_start(&video->child, append(words, &count, LK_NAMES("-y", address)), true, path, err);
}

LK_KERNEL static void video_from_values(uint8_t *restrict codes, const float *restrict values, int bits,
                                        coding code, int count) {
    const float zero = code.zero + 0.5f, highest = (float)((1 << bits) - 1);
    for (int i = 0; bits == 8 && i < count; i++)
        codes[i] = (uint8_t)(int)lk_clamp(values[i] * code.scale + zero, 0, highest);
    for (int i = 0; bits > 8 && i < count; i++)
        ((uint16_t *)codes)[i] = htole16((uint16_t)(int)lk_clamp(values[i] * code.scale + zero, 0, highest));
}

lk_status lk_video_write(lk_video *video, const lk_image *encoded, const lk_job *job, lk_error *err) {
    static const float rec709[9] = {0.2126f, 0.7152f, 0.0722f,    -0.114572f, -0.385428f,
                                    0.5f,    0.5f,    -0.454153f, -0.045847f};
    const lk_video_facts *facts = &video->facts;
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < encoded->height; y++) {
        if (!facts->rgb) lk_colors_transform(encoded, y, rec709);
        for (int plane = 0; plane < encoded->channels; plane++)
            video_from_values(row_of(video, plane, y),
                              lk_image_row(encoded, facts->rgb && plane < 3 ? (plane + 1) % 3 : plane, y),
                              facts->bits, coding_of(facts, plane), encoded->width);
    }
    return lk_child_feed(&video->child, video->bytes, frame_bytes(facts))
               ? LK_OK
               : lk_child_finish(&video->child, true, err);
}

void lk_video_close(lk_video *video) {
    lk_child_stop(&video->child);
    free(video->bytes);
    *video = (lk_video){0};
}
