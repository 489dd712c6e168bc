#include "render/footage/delivery.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/words.h"
#include "render/footage/footage.h"
#include "render/footage/video.h"
#include "render/output/frame.h"
#include "render/output/screen.h"
#include "render/output/seal.h"

#include <string.h>

typedef enum { EXR, PNG, JPEG, MP4, MOV, MKV } file_kind;

struct lk_delivery {
    char name[PATH_MAX], comment[LK_SEAL_BYTES];
    lk_delivery_options options;
    file_kind kind;
    int file_count;       // of each frame
    lk_frame_files files; // that are being written
    int begun;            // how many of `partials` exist
    char partials[2][PATH_MAX];
    lk_video videos[2];
    lk_image encoded[2];
    lk_transfer_tables tables;
};

lk_delivery_options lk_delivery_defaults(int width, int height) {
    return (lk_delivery_options){.width = width,
                                 .height = height,
                                 .pixel_aspect = 1,
                                 .rate = 24,
                                 .packing = -1,
                                 .alpha = -1,
                                 .quality = 95};
}

bool lk_delivery_is_numbered(const lk_delivery *delivery) { return lk_name_is_numbered(delivery->name); }
bool lk_delivery_is_video(const lk_delivery *delivery) { return delivery->kind >= MP4; }

static lk_status find_kind(lk_delivery *delivery, lk_error *err) {
    static const char *const extensions[] = {".exr", ".png", ".jpg", ".mp4", ".mov", ".mkv", ".jpeg"};

    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++)
        if (lk_has_extension(delivery->name, extensions[i]))
            return delivery->kind = i > MKV ? JPEG : (file_kind)i, LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: the name must end in .exr, .png, .jpg, .mp4, .mov or .mkv",
                   delivery->name);
}

// Of a file's picture, in which two eyes may lie.
static lk_rect packed_size(const lk_delivery_options *options) {
    return (lk_rect){0, 0, options->width << (options->packing == LK_PACK_SIDE_BY_SIDE),
                     options->height << (options->packing == LK_PACK_OVER_UNDER)};
}

// Why the file cannot be as asked, or NULL.
static const char *find_conflict(const lk_delivery *delivery) {
    const lk_delivery_options *options = &delivery->options;
    const file_kind kind = delivery->kind;
    const bool anaglyph = lk_packing_is_anaglyph(options->packing);
    if (lk_name_has_eye(delivery->name) && !options->stereo)
        return "%V stands for the eyes of a pair, and this picture has one";
    if (lk_name_has_eye(delivery->name) && options->packing != LK_PACK_FILES)
        return "%V goes with the packing `files`";
    if (options->packing == LK_PACK_VIEWS && kind != EXR) return "only an EXR holds two views";
    if (anaglyph && kind == EXR) return "an anaglyph cannot be an EXR";
    if (options->alpha && (kind == JPEG || kind == MP4 || anaglyph))
        return "JPEG, H.264 and anaglyphs have no alpha";
    if (options->bits && !(kind == EXR && options->bits == 32) && !(kind == PNG && options->bits == 8) &&
        !(kind <= PNG && options->bits == 16))
        return "bits is 16 or 32 for an EXR, and 8 or 16 for a PNG";
    if (kind < MP4)
        return options->transfer
                   ? "only a video takes a transfer; an EXR is linear, and PNG and JPEG are sRGB"
                   : NULL;
    if (lk_delivery_is_numbered(delivery)) return "a video's name has no #";
    if (kind == MP4 && (packed_size(options).width % 2 || packed_size(options).height % 2))
        return "H.264 needs an even width and height; reformat it, or write .mov or .mkv";
    return NULL;
}

lk_status lk_delivery_open(lk_delivery **out, const char *name, const lk_delivery_options *options,
                           lk_error *err) {
    lk_delivery *delivery;
    lk_status status;
    LK_TRY(LK_ALLOCATE(delivery, 1, err));
    LK_TRY(lk_footage_name(delivery->name, name, err));
    LK_TRY(find_kind(delivery, err));
    lk_delivery_options *own = &delivery->options;
    *own = *options;
    if (!own->stereo) own->packing = LK_PACK_FILES;
    if (own->packing < 0)
        own->packing = lk_name_has_eye(name)   ? LK_PACK_FILES
                       : delivery->kind == EXR ? LK_PACK_VIEWS
                                               : LK_PACK_SIDE_BY_SIDE;
    if (own->alpha < 0) own->alpha = delivery->kind <= PNG && !lk_packing_is_anaglyph(own->packing);
    const char *conflict = find_conflict(delivery);
    if (conflict) LK_TRY(lk_fail(err, LK_BAD_INPUT, "%s: %s", name, conflict));
    delivery->file_count = own->stereo && own->packing == LK_PACK_FILES ? 2 : 1;
    if (!own->transfer) own->transfer = delivery->kind < MP4 ? LK_TRANSFER_SRGB : LK_TRANSFER_REC709;
    lk_transfer_tabulate(&delivery->tables, own->transfer);
    lk_seal_comment(delivery->comment, 0);
done:
    if (status) free(delivery);
    *out = status ? NULL : delivery;
    return status;
}

lk_status lk_delivery_name(lk_frame_files *out, const lk_delivery *delivery, int frame, lk_error *err) {
    out->count = delivery->file_count;
    const lk_status status =
        lk_name_spell(out->paths[0], delivery->name, frame, out->count == 2 ? "left" : NULL, err);
    return status || out->count == 1 ? status
                                     : lk_name_spell(out->paths[1], delivery->name, frame, "right", err);
}

lk_status lk_delivery_check(const lk_delivery *delivery, int frame, lk_error *err) {
    lk_frame_files files;
    uint64_t fingerprint;
    const lk_status status = lk_delivery_name(&files, delivery, frame, err);
    return status ? status : lk_frame_survey(&fingerprint, &files, err);
}

static lk_status begin_files(lk_delivery *delivery, int frame, lk_error *err) {
    const lk_delivery_options *options = &delivery->options;
    lk_status status;
    LK_TRY(lk_delivery_name(&delivery->files, delivery, frame, err));
    LK_TRY(lk_frame_prepare(&delivery->files, err));
    for (int i = 0; i < delivery->file_count; i++) {
        LK_TRY(lk_file_partial(delivery->partials[i], delivery->files.paths[i], err));
        delivery->begun++;
        if (!lk_delivery_is_video(delivery)) continue;
        lk_video *video = &delivery->videos[i];
        video->facts = (lk_video_facts){.width = packed_size(options).width,
                                        .height = packed_size(options).height,
                                        .rate = options->rate,
                                        .pixel_aspect = options->pixel_aspect,
                                        .alpha = options->alpha,
                                        .transfer = options->transfer};
        status = lk_video_create(video, delivery->partials[i], (lk_video_codec)(delivery->kind - MP4),
                                 options->quality, delivery->comment, err);
        if (status) return lk_seal_finish(delivery->partials[i], delivery->files.paths[i], status, err);
    }
done:
    return status;
}

// Puts the files in place if they were `written`, and otherwise removes them.
static lk_status end_files(lk_delivery *delivery, lk_status written, lk_error *err) {
    uint64_t fingerprint;
    lk_status status = written;
    for (int i = 0; i < delivery->begun; i++) {
        lk_video *video = &delivery->videos[i];
        if (!status && video->child.id) status = lk_child_finish(&video->child, false, err);
        lk_video_close(video);
        status = lk_seal_finish(delivery->partials[i], delivery->files.paths[i], status, err);
    }
    if (!status && delivery->begun) status = lk_frame_survey(&fingerprint, &delivery->files, err);
    for (int i = 0; i < delivery->begun; i++)
        status = lk_file_put_in_place(delivery->partials[i], delivery->files.paths[i], status, err);
    delivery->begun = 0;
    return status;
}

static lk_status write_exr(const lk_delivery *delivery, const char *path, const lk_image *views,
                           const lk_job *job, lk_error *err) {
    const lk_delivery_options *options = &delivery->options;
    lk_exr_channel channels[8];
    lk_exr_layers layers = {.width = views->width,
                            .height = views->height,
                            .channels = channels,
                            .stereo = options->packing == LK_PACK_VIEWS,
                            .comment = delivery->comment,
                            .compression = options->compression,
                            .pixel_aspect = options->pixel_aspect};
    for (int side = 0; side <= layers.stereo; side++)
        for (int c = 0; c < 3 + options->alpha; c++) {
            lk_exr_channel *channel = &channels[layers.channel_count++];
            *channel =
                (lk_exr_channel){.plane = lk_image_plane(&views[side], c), .wide = options->bits == 32};
            (void)snprintf(channel->name, sizeof channel->name, "%s%c", side ? "right." : "", "RGBA"[c]);
        }
    return lk_exr_write_layers(path, &layers, job, err);
}

static lk_status encode(lk_image *out, const lk_delivery *delivery, const lk_image *light, const lk_job *job,
                        lk_error *err) {
    if (delivery->kind == PNG && delivery->options.alpha) {
        lk_image_free(out);
        return lk_screen_image(out, light, &(lk_display){.curve = LK_DISPLAY_SRGB}, NULL, job, err);
    }
    const lk_status status =
        out->pixels ? LK_OK
                    : lk_image_create(out, light->width, light->height, 3 + delivery->options.alpha, err);
    if (status) return status;
#pragma omp parallel for num_threads(lk_job_threads(job))
    for (int y = 0; y < out->height; y++) lk_transfer_encode(out, light, y, &delivery->tables);
    return LK_OK;
}

// `views` is the file's picture, followed by the right eye's where the file takes both.
static lk_status write_file(lk_delivery *delivery, int index, const lk_image *views, const lk_job *job,
                            lk_error *err) {
    const lk_delivery_options *options = &delivery->options;
    const char *path = delivery->partials[index];
    if (delivery->kind == EXR) return write_exr(delivery, path, views, job, err);
    lk_image *encoded = delivery->encoded;
    lk_codes codes = {0};
    lk_status status;
    LK_TRY(encode(encoded, delivery, views, job, err));
    if (lk_packing_is_anaglyph(options->packing)) {
        LK_TRY(encode(&encoded[1], delivery, &views[1], job, err));
        lk_pack_anaglyph(&encoded[0], &encoded[1], options->packing, lk_frame_defaults().anaglyph_gamma);
    }
    if (lk_delivery_is_video(delivery)) return lk_video_write(&delivery->videos[index], encoded, job, err);
    LK_TRY(lk_screen_codes(&codes, encoded, options->bits ? options->bits : 8, false, job, err));
    codes.comment = delivery->comment;
    status = delivery->kind == PNG ? lk_codes_write_png(path, &codes, err)
                                   : lk_codes_write_jpeg(path, &codes, options->quality, err);
done:
    free(codes.bytes);
    return status;
}

lk_status lk_delivery_write(lk_delivery *delivery, const lk_image *eyes, int frame, const lk_job *job,
                            lk_error *err) {
    const lk_packing packing = delivery->options.packing;
    lk_image pair = {0};
    lk_status status = delivery->begun ? LK_OK : begin_files(delivery, frame, err);
    if (!status && (packing == LK_PACK_SIDE_BY_SIDE || packing == LK_PACK_OVER_UNDER))
        status = lk_pack_beside(&pair, &eyes[0], &eyes[1], packing, err);
    for (int i = 0; !status && i < delivery->file_count; i++)
        status = write_file(delivery, i, pair.pixels ? &pair : &eyes[i], job, err);
    lk_image_free(&pair);
    return status || !lk_delivery_is_video(delivery) ? end_files(delivery, status, err) : LK_OK;
}

lk_status lk_delivery_finish(lk_delivery *delivery, lk_error *err) { return end_files(delivery, LK_OK, err); }

void lk_delivery_close(lk_delivery *delivery) {
    if (!delivery) return;
    lk_error ignored = {""};
    (void)end_files(delivery, LK_CANCELLED, &ignored);
    lk_image_free(&delivery->encoded[0]), lk_image_free(&delivery->encoded[1]);
    free(delivery);
}
