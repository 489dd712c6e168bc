#include "render/output/frame.h"

#include "core/file.h"
#include "render/output/layers.h"
#include "render/output/prepare.h"
#include "render/output/screen.h"
#include "render/output/seal.h"

#include <stdlib.h>
#include <string.h>

// One file in the making.
typedef struct {
    const char *path, *comment;
    const lk_eye_view *views;
    int view_count;
    const lk_frame_options *options;
    const lk_job *job;
} sheet;

lk_status lk_frame_survey(uint64_t *fingerprint, const lk_frame_files *files, lk_error *err) {
    lk_status status = lk_seal_read(fingerprint, files->paths[0], err);
    for (int i = 1; !status && i < files->count; i++) {
        uint64_t other;
        status = lk_seal_read(&other, files->paths[i], err);
        if (other != *fingerprint) *fingerprint = 0;
    }
    return status;
}

lk_status lk_frame_prepare(const lk_frame_files *files, lk_error *err) {
    lk_status status = LK_OK;
    for (int i = 0; !status && i < files->count; i++) status = lk_file_prepare(files->paths[i], err);
    return status;
}

static lk_status put_disparity_in_alpha(lk_image *screen, const lk_image *disparity, lk_error *err) {
    lk_image both;
    const lk_status status = lk_image_create(&both, screen->width, screen->height, 4, err);
    if (status) return status;
    memcpy(both.pixels, screen->pixels, 3 * lk_image_area(screen) * sizeof(float));
    memcpy(lk_image_plane(&both, 3), disparity->pixels, lk_image_area(screen) * sizeof(float));
    lk_image_free(screen);
    *screen = both;
    return LK_OK;
}

// One screen image, or two that are packed on the way.
static lk_status write_screens(const sheet *file, const lk_image screens[2], lk_error *err) {
    const lk_frame_options *options = file->options;
    lk_image pair = {0};
    lk_codes codes = {0};
    lk_status status;
    if (file->view_count == 2 && lk_packing_is_anaglyph(options->packing))
        lk_pack_anaglyph(&screens[0], &screens[1], options->packing, options->anaglyph_gamma);
    else if (file->view_count == 2)
        LK_TRY(lk_pack_beside(&pair, &screens[0], &screens[1], options->packing, err));
    LK_TRY(lk_screen_codes(&codes, pair.pixels ? &pair : screens, options->bits, options->disparity_alpha,
                           file->job, err));
    codes.comment = file->comment;
    status = options->kind == LK_FILE_PNG ? lk_codes_write_png(file->path, &codes, err)
                                          : lk_codes_write_jpeg(file->path, &codes, options->quality, err);
done:
    free(codes.bytes);
    lk_image_free(&pair);
    return status;
}

static lk_status write_picture(const sheet *file, lk_error *err) {
    const lk_frame_options *options = file->options;
    if (options->kind == LK_FILE_EXR)
        return lk_layers_write(file->path, file->views, file->view_count, options, file->comment, file->job,
                               err);
    const bool opaque = options->opaque || options->kind == LK_FILE_JPEG || options->disparity_alpha ||
                        (options->stereo && lk_packing_is_anaglyph(options->packing));
    lk_image screens[2] = {0};
    lk_status status;
    for (int side = 0; side < file->view_count; side++) {
        const lk_eye_view *view = &file->views[side];
        LK_TRY(lk_screen_image(&screens[side], &view->passes.color, &options->display,
                               opaque ? &options->background : NULL, file->job, err));
        if (options->disparity_alpha) LK_TRY(put_disparity_in_alpha(&screens[side], &view->disparity, err));
    }
    status = write_screens(file, screens, err);
done:
    lk_image_free(&screens[0]), lk_image_free(&screens[1]);
    return status;
}

static lk_status write_density(sheet file, const lk_rendered_frame *frame, lk_error *err) {
    const lk_frame_options options = {.kind = LK_FILE_PNG, .packing = LK_PACK_SIDE_BY_SIDE, .bits = 8};
    lk_image screens[2] = {0};
    lk_status status;
    file.options = &options;
    for (int side = 0; side < file.view_count; side++)
        LK_TRY(lk_screen_density(&screens[side], &file.views[side].passes.samples, frame->least_samples,
                                 frame->most_samples, err));
    status = write_screens(&file, screens, err);
done:
    lk_image_free(&screens[0]), lk_image_free(&screens[1]);
    return status;
}

static lk_status write_file(sheet file, int index, int count, const lk_rendered_frame *frame, lk_error *err) {
    if (file.options->density && index == count - 1) return write_density(file, frame, err);
    if (file.options->stereo && file.options->packing == LK_PACK_FILES)
        file.views += index, file.view_count = 1;
    return write_picture(&file, err);
}

lk_status lk_frame_write(const lk_frame_files *files, const lk_rendered_frame *frame,
                         const lk_frame_options *options, const lk_job *job, lk_error *err) {
    char comment[LK_SEAL_BYTES], partials[LK_MAX_FRAME_FILES][PATH_MAX];
    lk_seal_comment(comment, frame->fingerprint);
    int begun = 0;
    lk_status status;
    for (int i = 0; i < files->count; i++) {
        LK_TRY(lk_file_partial(partials[i], files->paths[i], err));
        begun++;
        const sheet file = {partials[i], comment, frame->views, options->stereo ? 2 : 1, options, job};
        LK_TRY(
            lk_seal_finish(partials[i], files->paths[i], write_file(file, i, files->count, frame, err), err));
    }
    uint64_t earlier; // a file may have come while the frame was being rendered
    status = lk_frame_survey(&earlier, files, err);
done:
    for (int i = 0; i < begun; i++) status = lk_file_put_in_place(partials[i], files->paths[i], status, err);
    return status;
}
