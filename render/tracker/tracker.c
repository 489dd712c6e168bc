#include "render/tracker/tracker.h"

#include "core/geometry/vector2.h"
#include "core/memory.h"
#include "render/output/prepare.h"
#include "render/tracker/quad.h"

#include <string.h>
#include <unistd.h>

#define MOMENTUM 0.8f
#define MOST_DRIFT_PX 8.0f // a key that is farther from the track replaces a wrong one, and is not eased into

typedef struct {
    const lk_tracker_order *order;
    const lk_job *job;
    lk_reel reel;
    lk_track2d *track;
    int first, point_count, follower_count;     // a plane is one follower, and each point another
    float (*confidence)[LK_TRACK2D_MAX_POINTS]; // of each point in each frame
    int frames_done;
} tracking;

static lk_vec2 *points_at(const tracking *t, int index) {
    return (lk_vec2 *)lk_keys_value(&t->track->points, index);
}

// The frames run over those asked for, and those of an earlier track whose keys are kept.
static lk_status gather_keys(tracking *t, const lk_track2d *earlier, const char *path, lk_error *err) {
    const lk_tracker_order *order = t->order;
    const lk_footage_facts *facts = &t->reel.facts;
    int first, last, kept = 0;
    lk_clip_frames(&first, &last, &order->clip, facts);
    const int key_frame = order->clip.point_frame < 0 ? first : order->clip.point_frame;
    if (order->point_count) first = lk_min_int(first, key_frame), last = lk_max_int(last, key_frame);
    for (int i = 0; i < earlier->points.count; i++) kept += earlier->corrected[i];
    if (kept) {
        first = lk_min_int(first, (int)earlier->points.times[0]);
        last = lk_max_int(last, (int)earlier->points.times[earlier->points.count - 1]);
    }
    t->first = first,
    t->point_count = order->point_count ? order->point_count : lk_track2d_point_count(earlier);
    if (!kept && !order->point_count)
        return lk_fail(err, LK_BAD_INPUT, "%s: has no corrected keys to start from, so give --point", path);
    if (kept && (earlier->planar != order->planar || lk_track2d_point_count(earlier) != t->point_count ||
                 (earlier->width && (earlier->width != facts->width || earlier->height != facts->height))))
        return lk_fail(err, LK_BAD_INPUT,
                       "%s: is a track of other points or other footage; --afresh replaces it", path);
    lk_status status = LK_OK;
    for (int frame = first; frame <= last; frame++) LK_TRY(lk_footage_check(t->reel.footage, frame, err));
    LK_TRY(lk_track2d_create(t->track, last - first + 1, t->point_count, err));
    LK_TRY(LK_ALLOCATE(t->confidence, last - first + 1, err));
    lk_track2d *track = t->track;
    track->width = facts->width, track->height = facts->height, track->planar = order->planar;
    track->reference = kept ? earlier->reference : key_frame;
    for (int i = 0; i <= last - first; i++) track->points.times[i] = first + i;
    for (int i = 0; i <= earlier->points.count; i++) {
        const bool given = i == earlier->points.count;
        if (given ? !order->point_count : !earlier->corrected[i]) continue;
        const int index = (given ? key_frame : (int)earlier->points.times[i]) - first;
        memcpy(points_at(t, index), given ? (const void *)order->points : lk_keys_value(&earlier->points, i),
               (size_t)t->point_count * sizeof(lk_vec2));
        track->corrected[index] = true;
    }
done:
    return status;
}

static lk_status place_key(lk_quad_place *out, const tracking *t, int index, int follower, lk_error *err) {
    const lk_vec2 *points = points_at(t, index), at = points[follower];
    const float half = (float)t->order->patch_px / 2;
    if (t->order->planar) {
        memcpy(out->corners, points, sizeof out->corners);
        if (lk_quad_is_convex(*out)) return LK_OK;
        return lk_fail(err, LK_BAD_INPUT, "frame %d: the plane's corners must go round it in order",
                       t->first + index);
    }
    *out = (lk_quad_place){{{at.x - half, at.y - half},
                            {at.x + half, at.y - half},
                            {at.x + half, at.y + half},
                            {at.x - half, at.y + half}}};
    if (at.x >= 0 && at.y >= 0 && at.x < (float)t->track->width && at.y < (float)t->track->height)
        return LK_OK;
    return lk_fail(err, LK_BAD_INPUT, "%s: the point %g,%g lies outside its %dx%d pixels",
                   t->order->clip.name, at.x, at.y, t->track->width, t->track->height);
}

static lk_vec2 middle_of(lk_quad_place place) {
    lk_vec2 sum = {0};
    for (int k = 0; k < 4; k++) sum = lk_add_scaled2(sum, place.corners[k], 0.25f);
    return sum;
}

typedef struct {
    lk_quad_follower followers[LK_TRACK2D_MAX_POINTS];
    lk_quad_place places[LK_TRACK2D_MAX_POINTS];
    lk_vec2 speeds[LK_TRACK2D_MAX_POINTS];
    float confidence[LK_TRACK2D_MAX_POINTS];
} run;

// A point that is hidden moves as the others do.
static lk_status advance(run *r, const tracking *t, lk_error *err) {
    lk_vec2 common = {0};
    int found = 0;
    for (int f = 0; f < t->follower_count; f++) {
        lk_quad_place place = r->places[f];
        for (int k = 0; k < 4; k++)
            place.corners[k] = lk_add_scaled2(place.corners[k], r->speeds[f], MOMENTUM);
        const bool was_found = r->confidence[f] >= LK_LEAST_CONFIDENCE;
        const lk_status status = lk_quad_follow(&place, &r->confidence[f], &r->followers[f], &t->reel,
                                                (float)t->order->reach_px, t->job, err);
        if (status) return status;
        if (r->confidence[f] < LK_LEAST_CONFIDENCE) continue;
        if (was_found)
            r->speeds[f] = lk_add_scaled2(middle_of(place), middle_of(r->places[f]), -1),
            common = lk_add_scaled2(common, r->speeds[f], 1), found++;
        r->places[f] = place;
    }
    for (int f = 0; f < t->follower_count; f++) {
        if (r->confidence[f] >= LK_LEAST_CONFIDENCE) continue;
        r->speeds[f] = found ? lk_add_scaled2((lk_vec2){0}, common, 1 / (float)found)
                             : lk_add_scaled2((lk_vec2){0}, r->speeds[f], MOMENTUM);
        for (int k = 0; k < 4; k++)
            r->places[f].corners[k] = lk_add_scaled2(r->places[f].corners[k], r->speeds[f], 1);
    }
    return LK_OK;
}

// What the track has drifted by when it meets the next key is shared out over the frames before.
static void meet_key(const tracking *t, int point, int key, int next_key, lk_vec2 arrived) {
    const lk_vec2 drift = lk_add_scaled2(points_at(t, next_key)[point], arrived, -1);
    if (hypotf(drift.x, drift.y) > MOST_DRIFT_PX) {
        for (int i = (key + next_key) / 2 + 1; i < next_key; i++) t->confidence[i][point] = 0;
        return;
    }
    for (int i = key + 1; i < next_key; i++)
        points_at(t, i)[point] =
            lk_add_scaled2(points_at(t, i)[point], drift, (float)(i - key) / (float)(next_key - key));
}

static bool is_whole(const tracking *t, int from, int to) {
    bool whole = true;
    for (int i = from; i <= to; i++)
        for (int p = 0; p < t->point_count; p++)
            whole &= t->track->corrected[i] || t->confidence[i][p] >= LK_LEAST_CONFIDENCE;
    return whole;
}

// From a key up to `end`, which may lie on either side of it. Going back, it mends only what is not yet
// found.
static lk_status follow_from(tracking *t, int key, int end, lk_error *err) {
    const int direction = end < key ? -1 : 1;
    run r = {.confidence = {1, 1, 1, 1}};
    lk_status status;
    LK_TRY(lk_reel_show(&t->reel, t->first + key, t->first + end, t->job, err));
    for (int f = 0; f < t->follower_count; f++) {
        LK_TRY(place_key(&r.places[f], t, key, f, err));
        LK_TRY(
            lk_quad_follower_create(&r.followers[f], &t->reel, r.places[f], t->order->planar, t->job, err));
    }
    for (int i = key + direction; i != end + direction; i += direction) {
        LK_TRY(
            lk_job_step(t->job, "Tracking", fmin((double)t->frames_done++ / t->track->points.count, 1), err));
        LK_TRY(lk_reel_show(&t->reel, t->first + i, t->first + end, t->job, err));
        LK_TRY(advance(&r, t, err));
        for (int p = 0; p < t->point_count; p++) {
            const lk_vec2 at = t->order->planar ? r.places[0].corners[p] : middle_of(r.places[p]);
            const float confidence = r.confidence[t->order->planar ? 0 : p];
            if (t->track->corrected[i] && confidence >= LK_LEAST_CONFIDENCE) meet_key(t, p, key, i, at);
            if (!t->track->corrected[i] && t->confidence[i][p] < LK_LEAST_CONFIDENCE)
                points_at(t, i)[p] = at, t->confidence[i][p] = confidence;
        }
    }
done:
    for (int f = 0; f < t->follower_count; f++) lk_quad_follower_free(&r.followers[f]);
    return status;
}

static bool is_found(const tracking *t, int index, int point) {
    return t->track->corrected[index] || t->confidence[index][point] >= LK_LEAST_CONFIDENCE;
}

// A hidden point goes straight from where it vanished to where it came back, relative to any that stayed in
// view.
static void bridge_gap(const tracking *t, int point, int before, int after) {
    int guide = -1;
    for (int p = 0; p < t->point_count; p++) {
        bool seen = true;
        for (int i = before; i <= after; i++) seen &= is_found(t, i, p);
        if (seen) guide = p;
    }
    for (int i = before + 1; i < after; i++) {
        const float share = (float)(i - before) / (float)(after - before);
        lk_vec2 at = lk_add_scaled2(lk_add_scaled2((lk_vec2){0}, points_at(t, before)[point], 1 - share),
                                    points_at(t, after)[point], share);
        if (guide >= 0)
            at = lk_add_scaled2(lk_add_scaled2(lk_add_scaled2(at, points_at(t, i)[guide], 1),
                                               points_at(t, before)[guide], share - 1),
                                points_at(t, after)[guide], -share);
        points_at(t, i)[point] = at;
    }
}

static lk_status follow_all(tracking *t, lk_error *err) {
    const int count = t->track->points.count;
    lk_status status = LK_OK;
    for (int key = 0, before = -1; key < count; key++) {
        if (!t->track->corrected[key]) continue;
        int end = key + (key < count - 1);
        while (end < count - 1 && !t->track->corrected[end]) end++;
        if (!is_whole(t, before + 1, key)) LK_TRY(follow_from(t, key, before + 1, err));
        LK_TRY(follow_from(t, key, end, err));
        before = key;
    }
    for (int p = 0; p < t->point_count; p++)
        for (int i = 0, before = -1; i < count; i++) {
            t->track->confidence[i] =
                lk_min(t->track->confidence[i],
                       t->track->corrected[i] ? 1 : roundf(100 * t->confidence[i][p]) / 100);
            if (!is_found(t, i, p)) continue;
            if (before >= 0) bridge_gap(t, p, before, i);
            before = i;
        }
done:
    return status;
}

lk_status lk_tracker_run(lk_track2d *out, const char *path, const lk_tracker_order *order, const lk_job *job,
                         lk_error *err) {
    *out = (lk_track2d){0};
    tracking t = {.order = order, .job = job, .track = out};
    lk_track2d earlier = {0};
    lk_status status;
    if (!access(path, F_OK)) LK_TRY(lk_track2d_read(&earlier, path, err));
    if (order->afresh) lk_track2d_free(&earlier);
    LK_TRY(lk_reel_open(&t.reel, order->clip.name, &order->clip.options, err));
    LK_TRY(gather_keys(&t, &earlier, path, err));
    t.follower_count = order->planar ? 1 : t.point_count;
    LK_TRY(lk_file_prepare(path, err));
    LK_TRY(follow_all(&t, err));
    status = lk_track2d_write(path, out, err);
done:
    lk_track2d_free(&earlier);
    lk_reel_free(&t.reel);
    free((void *)t.confidence);
    return status;
}
