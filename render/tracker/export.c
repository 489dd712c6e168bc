#include "render/tracker/export.h"

#include "core/file.h"
#include "core/formats/track2d.h"
#include "core/words.h"
#include "render/output/prepare.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    const char *extension, *opening; // by which an earlier export is known
    lk_status (*write)(FILE *file, const lk_track2d *track, const char *track_path, lk_error *err);
} file_kind;

static lk_status write_table(FILE *file, const lk_track2d *track, const char *track_path, lk_error *err) {
    (void)track_path, (void)err;
    for (int point = 2; point <= lk_track2d_point_count(track); point++)
        (void)fprintf(file, ",x%d_px,y%d_px", point, point);
    for (int i = 0; i < track->points.count; i++) {
        (void)fprintf(file, "\n%d,%.2f", (int)track->points.times[i], track->confidence[i]);
        for (int k = 0; k < track->points.width; k++)
            (void)fprintf(file, ",%.3f", lk_keys_value(&track->points, i)[k]);
    }
    (void)fputc('\n', file);
    return LK_OK;
}

// Nuke counts from the frame's bottom left corner, with y up.
static float for_nuke(lk_vec2 at, int axis, const lk_track2d *track) {
    return axis ? (float)track->height - 0.5f - at.y : at.x + 0.5f;
}

// Every frame gets a key, since Nuke would fill a gap with a curve of its own.
static lk_status write_curve(FILE *file, const lk_track2d *track, lk_vec2 corner, int axis,
                             const char *track_path, lk_error *err) {
    (void)fputs("{curve", file);
    for (int frame = (int)track->points.times[0]; frame <= track->points.times[track->points.count - 1];
         frame++) {
        lk_homography motion;
        if (!lk_track2d_motion(&motion, track, frame))
            return lk_fail(err, LK_BAD_INPUT,
                           "%s: the points coincide, lie in a line or cross over at frame %d", track_path,
                           frame);
        (void)fprintf(file, " x%d %.3f", frame, for_nuke(lk_homography_apply(&motion, corner), axis, track));
    }
    (void)fputc('}', file);
    return LK_OK;
}

static lk_status write_corner_pin(FILE *file, const lk_track2d *track, const char *track_path,
                                  lk_error *err) {
    const float right = (float)track->width - 0.5f, bottom = (float)track->height - 0.5f;
    lk_vec2 corners[4] = {{-0.5f, -0.5f}, {right, -0.5f}, {right, bottom}, {-0.5f, bottom}};
    lk_status status;
    if (!track->width || !track->height)
        return lk_fail(err, LK_BAD_INPUT, "%s: needs its footage's \"width\" and \"height\" for Nuke",
                       track_path);
    if (lk_track2d_point_count(track) == 4) lk_track2d_points(corners, track, track->reference);
    (void)fputs("CornerPin2D {\n", file);
    for (int knob = 1; knob <= 4; knob++) {
        const lk_vec2 corner = corners[4 - knob]; // anticlockwise from the bottom left
        (void)fprintf(file, " to%d {", knob);
        LK_TRY(write_curve(file, track, corner, 0, track_path, err));
        (void)fputc(' ', file);
        LK_TRY(write_curve(file, track, corner, 1, track_path, err));
        (void)fprintf(file, "}\n from%d {%.3f %.3f}\n", knob, for_nuke(corner, 0, track),
                      for_nuke(corner, 1, track));
    }
    (void)fputs("}\n", file);
done:
    return status;
}

static lk_status check_earlier(const char *path, const char *opening, lk_error *err) {
    if (access(path, F_OK)) return LK_OK;
    char found[64] = "";
    FILE *file;
    size_t size;
    const lk_status status = lk_file_open(&file, &size, path, err);
    if (status) return status;
    const bool ours = fread(found, strlen(opening), 1, file) && !strcmp(found, opening);
    (void)fclose(file);
    return ours
               ? LK_OK
               : lk_fail(err, LK_BAD_INPUT,
                         "%s: is there already, and is not an exported track; move it or choose another name",
                         path);
}

static lk_status write_file(const char *path, const file_kind *kind, const lk_track2d *track,
                            const char *track_path, lk_error *err) {
    FILE *file;
    lk_status status = lk_file_create(&file, path, err);
    if (status) return status;
    (void)fputs(kind->opening, file);
    status = kind->write(file, track, track_path, err);
    if (!status) return lk_file_finish(file, path, err);
    (void)fclose(file);
    return status;
}

lk_status lk_track2d_export(const char *path, const char *track_path, lk_error *err) {
    static const file_kind kinds[] = {{".nk", "# A track from likeness\n", write_corner_pin},
                                      {".csv", "frame,confidence,x1_px,y1_px", write_table}};
    const file_kind *kind = &kinds[lk_has_extension(path, kinds[1].extension)];
    if (!lk_has_extension(path, kind->extension))
        return lk_fail(err, LK_BAD_INPUT, "%s: the name must end in .nk or .csv", path);
    char partial[PATH_MAX];
    lk_track2d track;
    lk_status status;
    LK_TRY(lk_track2d_read(&track, track_path, err));
    LK_TRY(check_earlier(path, kind->opening, err));
    LK_TRY(lk_file_prepare(path, err));
    LK_TRY(lk_file_partial(partial, path, err));
    status = lk_file_put_in_place(partial, path, write_file(partial, kind, &track, track_path, err), err);
done:
    lk_track2d_free(&track);
    return status;
}
