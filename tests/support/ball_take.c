#include "tests/support/ball_take.h"

#include "acquire/capture.h"
#include "core/geometry/pose.h"
#include "tests/support/documents.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_stage(const char *path, ball_stage stage) {
    const int height = stage.height ? stage.height : 210;
    char text[2048];
    (void)snprintf(text, sizeof text,
                   "{'format': 'likeness-stage', 'version': 1, 'lights': {'geodesic': 2, 'radius_mm': 1000},"
                   "'polarizers': %s, 'limits': {'brightness': 0.05, 'total': 16}, 'cameras': %s,"
                   "'shooting': {'iso': 400, 'shutter': '1/30', 'f_number': 11, 'fire': 'usb'},"
                   "'virtual': {'width': %d, 'height': %d %s}}",
                   stage.polarizers ? stage.polarizers : "{'switch': 'banks'}",
                   stage.cameras ? stage.cameras : "[{'name': 'left'}, {'name': 'right'}]", height * 2 / 3,
                   height, stage.keys ? stage.keys : "");
    write_edited(path, text, "", "");
}

static test_path write_sequence(const char *name, const char *sequence, ball_stage stage) {
    if (!stage.subject) stage.subject = strcmp(sequence, "lights") ? "black-ball" : "balls";
    test_path path = scratch_path("%s-sequence.json", name);
    char text[2048];
    (void)snprintf(
        text, sizeof text,
        "{'format': 'likeness-sequence', 'version': 1, 'subject': '%s', 'corrected': false, 'frames': [%s]}",
        stage.subject, stage.frames);
    write_edited(path.text, text, "", "");
    return path;
}

static void write_rig(const ball_take *shot, const char *name, bool tied) {
    lk_error err;
    lk_rig rig;
    assert_ok(lk_rig_read(&rig, scratch_path("%s-truth.json", name).text, &err), &err);
    lk_pose elsewhere = lk_pose_from_turn((double[]){1, 2, -0.5});
    elsewhere.translation_mm[0] = 300;
    for (int c = 0; c < rig.camera_count; c++) {
        lk_camera *camera = &rig.cameras[c].camera;
        if (!tied) lk_pose_set_camera(camera, lk_pose_compose(lk_pose_of_camera(camera), elsewhere));
        rig.cameras[c].has_polarizer_leak = false;
    }
    if (!tied) rig.state = LK_RIG_UNTIED, rig.lights_assumed = true;
    assert_int_equal(rig.camera_count, shot->truth.camera_count);
    assert_ok(lk_rig_write(scratch_path("%s/rig.json", name).text, &rig, &err), &err);
    lk_rig_free(&rig);
}

ball_take *ball_take_shoot(const char *name, const char *sequence, ball_stage stage) {
    ball_take *shot = calloc(1, sizeof *shot);
    assert_non_null(shot);
    shot->session = scratch_path("%s", name), shot->stage = scratch_path("%s-stage.json", name);
    write_stage(shot->stage.text, stage);
    lk_error err;
    lk_stage built;
    lk_sequence frames;
    lk_station station = {.stage = &built};
    lk_capture_result result;
    assert_ok(lk_stage_read(&built, shot->stage.text, &err), &err);
    assert_ok(
        lk_sequence_read(&frames, stage.frames ? write_sequence(name, sequence, stage).text : sequence, &err),
        &err);
    const lk_capture_request request = {
        .session = shot->session.text, .shot = sequence, .sequence = &frames, .flashing_allowed = true};
    assert_ok(lk_capture(&result, &station, &request, &lk_one_thread, &err), &err);
    const test_path truth = scratch_path("%s-truth.json", name);
    assert_ok(lk_rig_write(truth.text, lk_studio_true_rig(station.studio), &err), &err);
    assert_ok(lk_rig_read(&shot->truth, truth.text, &err), &err);
    lk_station_close(&station);
    lk_sequence_free(&frames);
    lk_stage_free(&built);
    write_rig(shot, name, strcmp(sequence, "lights") != 0);
    shot->take = scratch_path("%s/takes/%s", name, sequence);
    ball_take_reread(shot);
    return shot;
}

void ball_take_reread(ball_take *shot) {
    lk_error err;
    lk_ball_sitting_free(&shot->sitting);
    assert_ok(lk_ball_sitting_read(&shot->sitting, &(lk_ball_request){.take = shot->take.text}, "test", &err),
              &err);
}

void ball_take_free(ball_take *shot) {
    lk_ball_sitting_free(&shot->sitting);
    lk_rig_free(&shot->truth);
    free(shot);
}

void ball_take_rewire(ball_take *shot, int light, lk_polarization bank, int other, lk_polarization other_bank,
                      bool swap) {
    const lk_take *take = &shot->sitting.take;
    int changed = 0;
    for (lk_frame *a = take->frames; a < take->frames + take->frame_count; a++)
        for (lk_frame *b = take->frames; b < take->frames + take->frame_count; b++) {
            if (a->light != LK_LIGHT_POINT || a->led != light || a->polarization != bank ||
                b->light != LK_LIGHT_POINT || b->led != other || b->polarization != other_bank ||
                a->camera != b->camera || a->exposure != b->exposure)
                continue;
            char *own = a->path;
            a->path = swap ? b->path : strdup(b->path);
            if (swap)
                b->path = own;
            else
                free(own);
            changed++;
        }
    assert_true(changed > 0);
}
