#include "cli/studio/demo_shot/score.h"

#include "core/formats/animation.h"
#include "core/image/srgb.h"
#include "core/image/text.h"
#include "core/image/write.h"
#include "render/footage/footage.h"

#include <stdio.h>

enum { ROWS = 3, COLUMNS = 4, DIFFERENCE_GAIN = 8 };

#define OPAQUE 0.999f

static lk_rotation head_turn(const lk_actor *actor, const lk_actor_pose *pose) {
    lk_placement joints[LK_JOINT_COUNT];
    lk_actor_joints(joints, actor, pose);
    return lk_rotation_compose(pose->placement.rotation, joints[LK_JOINT_HEAD].rotation);
}

lk_status lk_track_score(lk_track_errors *out, const lk_actor *actor, const char *truth, const char *tracked,
                         int frame_count, double frames_per_s, lk_error *err) {
    lk_animation animations[2] = {0};
    float squares[LK_MAX_BLENDSHAPES] = {0};
    bool used[LK_MAX_BLENDSHAPES] = {0};
    lk_status status;
    *out = (lk_track_errors){0};
    LK_TRY(lk_animation_read(&animations[0], truth, actor, frames_per_s, err));
    LK_TRY(lk_animation_read(&animations[1], tracked, actor, frames_per_s, err));
    for (int i = 0; i < frame_count; i++) {
        lk_actor_pose poses[2];
        for (int k = 0; k < 2; k++) lk_animation_at(&poses[k], &animations[k], i / frames_per_s);
        const lk_rotation apart = lk_rotation_compose(head_turn(actor, &poses[0]),
                                                      lk_rotation_inverse(head_turn(actor, &poses[1])));
        const float angle_deg = 2 * atan2f(lk_length(apart.axis), fabsf(apart.w)) * 180 / LK_PI;
        out->rms_deg += lk_square(angle_deg) / (float)frame_count,
            out->worst_deg = lk_max(out->worst_deg, angle_deg);
        for (int s = 0; s < actor->shape_count; s++) {
            squares[s] += lk_square(poses[0].weights[s] - poses[1].weights[s]) / (float)frame_count;
            used[s] |= poses[0].weights[s] > 0;
        }
    }
    for (int s = 0; s < actor->shape_count; s++) {
        if (!used[s] && (actor->shapes[s].drive != LK_DRIVE_CONTROL || actor->shapes[s].redundant)) continue;
        out->all_rms += squares[s], out->control_count++;
        if (used[s]) out->used_rms += squares[s], out->used_count++;
    }
    out->rms_deg = sqrtf(out->rms_deg);
    out->all_rms = sqrtf(out->all_rms / (float)lk_max_int(out->control_count, 1));
    out->used_rms = sqrtf(out->used_rms / (float)lk_max_int(out->used_count, 1));
done:
    lk_animation_free(&animations[0]), lk_animation_free(&animations[1]);
    return status;
}

static float code_of(const lk_image *image, int channel, size_t at) {
    return roundf(255 * lk_srgb_from_linear(lk_clamp(lk_image_plane(image, channel)[at], 0, 1)));
}

static float layer_error(const lk_image *frames, int channel, size_t at) {
    return code_of(&frames[LK_SHOWN_LAYER], channel, at) - code_of(&frames[LK_SHOWN_CLEAN], channel, at);
}

static bool counts(const lk_image *frames, size_t at) {
    return lk_image_plane(&frames[LK_SHOWN_LAYER], 3)[at] >= OPAQUE &&
           lk_image_plane(&frames[LK_SHOWN_FRONT], 3)[at] == 0;
}

static float psnr_db(double squares, double count) {
    return (float)(10 * log10(255.0 * 255 * count / fmax(squares, 1)));
}

// The middle square of each picture.
static void draw_row(const lk_image *sheet, int row, const lk_image *frames, int frame) {
    const int side = frames->height, left = (frames->width - side) / 2;
    for (int i = 0; i < side * side; i++) {
        const size_t at = lk_image_index(frames, left + i % side, i / side),
                     to = lk_image_index(sheet, i % side, row * side + i / side);
        for (int column = 0; column < COLUMNS - 1; column++)
            lk_image_set3(sheet, to + (size_t)(column * side), lk_image_get3(&frames[column], at));
        for (int c = 0; c < 3; c++)
            lk_image_plane(sheet, c)[to + (size_t)((COLUMNS - 1) * side)] =
                counts(frames, at)
                    ? lk_linear_from_srgb(0.5f + DIFFERENCE_GAIN * layer_error(frames, c, at) / 255)
                    : 0;
    }
    char labels[COLUMNS][48] = {"", "REPLACED", "THE RENDERED LAYER"};
    (void)snprintf(labels[0], sizeof *labels, "PLATE, FRAME %d", frame);
    (void)snprintf(labels[COLUMNS - 1], sizeof *labels, "ITS ERROR, TIMES %d", DIFFERENCE_GAIN);
    for (int column = 0; column < COLUMNS; column++)
        lk_text_draw(sheet, column * side + 6, row * side + 6, 1 + side / 600, (lk_vec3){1, 1, 1},
                     labels[column]);
}

lk_status lk_layer_score(lk_layer_errors *out, const char *picture, const lk_shot_pictures *pictures,
                         int frame_count, const lk_job *job, lk_error *err) {
    const int rows = lk_min_int(ROWS, frame_count);
    lk_footage *footage[LK_SHOWN_COUNT] = {0};
    lk_image frames[LK_SHOWN_COUNT] = {0}, sheet = {0};
    double all_squares = 0, all_count = DBL_MIN;
    lk_status status;
    for (int k = 0; k < LK_SHOWN_COUNT; k++) {
        lk_footage_facts facts;
        LK_TRY(lk_footage_open(&footage[k], &facts, pictures->names[k], NULL, err));
        LK_TRY(lk_image_create(&frames[k], facts.width, facts.height, 4, err));
    }
    LK_TRY(lk_image_create(&sheet, COLUMNS * frames->height, rows * frames->height, 3, err));
    out->worst_psnr_db = FLT_MAX;
    for (int i = 0, row = 0; i < frame_count; i++) {
        double squares = 0, count = DBL_MIN;
        for (int k = 0; k < LK_SHOWN_COUNT; k++)
            LK_TRY(lk_footage_read(&frames[k], footage[k], i + 1, 0, job, err));
        for (size_t at = 0; at < lk_image_area(frames); at++)
            for (int c = 0; c < 3 && counts(frames, at); c++)
                squares += lk_square(layer_error(frames, c, at)), count++;
        out->worst_psnr_db = lk_min(out->worst_psnr_db, psnr_db(squares, count));
        all_squares += squares, all_count += count;
        if (i == (3 * row + 2) * frame_count / (3 * rows)) draw_row(&sheet, row++, frames, i + 1);
    }
    out->psnr_db = psnr_db(all_squares, all_count);
    status = lk_image_write_png(picture, &sheet, err);
done:
    for (int k = 0; k < LK_SHOWN_COUNT; k++) lk_footage_close(footage[k]), lk_image_free(&frames[k]);
    lk_image_free(&sheet);
    return status;
}
