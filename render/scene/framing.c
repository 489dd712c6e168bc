#include "render/scene/framing.h"

#include "core/image/statistics.h"
#include "core/landmarks.h"
#include "core/look.h"
#include "core/memory.h"
#include "render/scene/outline.h"

enum { MOST_POINTS = 40000 };

#define STRAY_SHARE 0.001f // of a scan's points, ignored at each end of an axis
#define MARGIN 0.07f       // round the subject, as a share of its size
#define EDGE_SHARE 0.012f  // of a view: what lies this near its edge was cut by it
#define CUT_SHARE 0.001f   // of the points: fewer at an edge only touch it
// Distances in heights of the subject. Nearer, a face is distorted; farther, it is flat.
#define NEAREST 3.0f
#define USUAL 3.6f
#define FARTHEST 6.0f
#define NECK_MM 45.0f // that shows under an actor's chin
#define MOST_SWING_RAD 0.3f
#define UPRIGHT 1.25f // a portrait's height over its width
#define CLOSEST 0.6f  // a close-up shows at least this share of the subject's height

// An even choice of the subject's vertices.
typedef struct {
    int count;
    size_t stride;
    lk_vec3 *points; // in the front's frame
    bool *cut;
    float *scratch;
    float stray_share;
} cloud;

static lk_vec3 upright(const lk_scan_view *view) {
    const lk_lens lens = lk_camera_lens(&view->camera);
    const int exif = view->orientation;
    return lk_scale(exif >= 5 ? lens.right : lens.down, exif == 3 || exif == 4 || exif >= 7 ? 1 : -1);
}

lk_rotation lk_framing_front(const lk_scan *scan) {
    if (!scan || !scan->view_count) return lk_unmoved.rotation;
    lk_vec3 front = {0}, up = {0};
    bool turned = false;
    for (int i = 0; i < scan->view_count; i++) {
        front = lk_sub(front, lk_camera_lens(&scan->views[i].camera).forward);
        up = lk_add(up, upright(&scan->views[i]));
        turned |= scan->views[i].orientation > 1;
    }
    // Views from all round have no mean direction.
    if (lk_length(front) < 0.3f * (float)scan->view_count)
        front = lk_scale(lk_camera_lens(&scan->views[0].camera).forward, -1);
    // Cameras in front of the stage may lie on their sides, but then the stage's own up is the true one.
    if (!turned && lk_unit(front).z > 0.5f) up = (lk_vec3){0, 1, 0};
    return lk_rotation_facing(front, lk_cross(up, front));
}

// Whether the point is at a view's edge, and well inside none.
static bool is_cut(lk_vec3 point_mm, const lk_scan *scan, const lk_lens *lenses) {
    int inside = 0, at_edge = 0;
    for (int i = 0; i < scan->view_count; i++) {
        const lk_vec3 pixel = lk_lens_project(&lenses[i], point_mm);
        const float x = pixel.x / (float)scan->views[i].camera.width;
        const float y = pixel.y / (float)scan->views[i].camera.height;
        const float inset = lk_min(lk_min(x, 1 - x), lk_min(y, 1 - y));
        if (pixel.z > 0) inside += inset > EDGE_SHARE, at_edge += fabsf(inset) <= EDGE_SHARE;
    }
    return at_edge && inside < 2; // a surface takes two views
}

static lk_status gather(cloud *out, const lk_mesh *mesh, const lk_scan *scan, const lk_placement *placed,
                        lk_rotation front, lk_error *err) {
    out->stride = mesh->vertex_count / MOST_POINTS + 1;
    out->count = (int)((mesh->vertex_count + out->stride - 1) / out->stride);
    out->stray_share = scan ? STRAY_SHARE : 0;
    lk_status status = LK_ALLOCATE(out->points, out->count, err);
    if (!status) status = LK_ALLOCATE(out->cut, out->count, err);
    if (!status) status = LK_ALLOCATE(out->scratch, out->count, err);
    lk_lens lenses[LK_MAX_CAMERAS];
    for (int i = 0; scan && i < scan->view_count; i++) lenses[i] = lk_camera_lens(&scan->views[i].camera);
    for (int i = 0; !status && i < out->count; i++) {
        const lk_vec3 own = mesh->positions_mm[(size_t)i * out->stride];
        out->points[i] = lk_rotate(lk_rotation_inverse(front), lk_place_point(placed, own));
        out->cut[i] = scan && is_cut(own, scan, lenses);
    }
    return status;
}

// The least and the most of the first `count` values in the scratch.
static lk_vec2 range(const cloud *c, int count) {
    return (lk_vec2){lk_select(c->scratch, count, c->stray_share),
                     lk_select(c->scratch, count, 1 - c->stray_share)};
}

static lk_vec2 range_along(const cloud *c, lk_vec3 axis) {
    for (int i = 0; i < c->count; i++) c->scratch[i] = lk_dot(c->points[i], axis);
    return range(c, c->count);
}

// From where its views stood, a scan hides what they could not see.
static float choose_distance_mm(const lk_framing *f, const lk_scan *scan, const lk_placement *placed) {
    const float size_mm = lk_max(lk_max(f->extent_mm.x, f->extent_mm.y), lk_max(f->extent_mm.z / 2, 1e-3f));
    if (!scan || !scan->view_count) return USUAL * size_mm;
    float sum_mm = 0;
    for (int i = 0; i < scan->view_count; i++) {
        const lk_vec3 eye_mm = lk_place_point(placed, lk_camera_lens(&scan->views[i].camera).eye_mm);
        sum_mm += lk_length(lk_sub(eye_mm, f->centre_mm));
    }
    return lk_clamp(sum_mm / (float)scan->view_count, NEAREST * size_mm, FARTHEST * size_mm);
}

// Where the camera sees a point, on the plane through `middle` and measured from there.
static lk_vec2 seen_at(lk_vec3 point, lk_vec3 middle, float distance_mm) {
    const lk_vec3 p = lk_sub(point, middle);
    const float scale = distance_mm / lk_max(distance_mm - p.z, distance_mm / 2);
    return (lk_vec2){p.x * scale, p.y * scale};
}

// How far the cut reaches in from the row `end`, toward `inward` (1 or -1); below 0 if the subject is whole
// there, or only touches the edge.
static float cut_depth(const cloud *c, lk_vec3 middle, float distance_mm, float end, float inward,
                       float band) {
    int count = 0;
    float deepest = 0;
    for (int i = 0; i < c->count; i++) {
        const float depth = (seen_at(c->points[i], middle, distance_mm).y - end) * inward;
        if (c->cut[i] && depth < band) deepest = lk_max(deepest, depth), count++;
    }
    return (float)count > CUT_SHARE * (float)c->count ? deepest : -1;
}

// Room above and below the subject, except where it was cut: there the picture ends first.
static lk_vec2 choose_rows(lk_framing *f, const cloud *c, lk_vec3 middle) {
    for (int i = 0; i < c->count; i++) c->scratch[i] = seen_at(c->points[i], middle, f->distance_mm).y;
    const lk_vec2 all = range(c, c->count);
    const float height = all.y - all.x, inset = 0.01f * height;
    // Shoulders meet the views' sides well above their foot.
    const float below = cut_depth(c, middle, f->distance_mm, all.x, 1, 0.2f * height);
    const float above = cut_depth(c, middle, f->distance_mm, all.y, -1, 0.05f * height);
    f->cut_below = below >= 0, f->cut_above = above >= 0;
    return (lk_vec2){all.x + (f->cut_below ? below + inset : -MARGIN * height),
                     all.y - (f->cut_above ? above + inset : -MARGIN * height)};
}

static lk_vec3 choose_window(lk_framing *f, const cloud *c, lk_vec3 middle) {
    const lk_vec2 rows = choose_rows(f, c, middle);
    int count = 0;
    for (int i = 0; i < c->count; i++) {
        const lk_vec2 at = seen_at(c->points[i], middle, f->distance_mm);
        if (at.y >= rows.x && at.y <= rows.y) c->scratch[count++] = at.x;
    }
    const lk_vec2 columns = range(c, count);
    const float least_mm = f->distance_mm / 1000;
    f->window_mm = (lk_vec2){lk_max((1 + 2 * MARGIN) * (columns.y - columns.x), least_mm),
                             lk_max(rows.y - rows.x, least_mm)};
    return lk_add(middle, (lk_vec3){(columns.x + columns.y) / 2, (rows.x + rows.y) / 2, 0});
}

// The height of what stands out most from the middle of the picture: on a face, the tip of the nose.
static float nose_height_mm(const cloud *c, lk_vec3 middle, lk_vec2 window_mm) {
    lk_vec3 tip = {0, 0, -FLT_MAX};
    for (int i = 0; i < c->count; i++) {
        const lk_vec3 p = lk_sub(c->points[i], middle);
        if (fabsf(p.x) < window_mm.x / 4 && fabsf(p.y) < window_mm.y / 4 && p.z > tip.z) tip = p;
    }
    return tip.y;
}

// A scan that is in pieces gets a close-up of the main one.
static lk_vec3 close_in(lk_framing *f, const cloud *c, lk_vec3 middle, const lk_mesh *mesh,
                        const lk_placement *placed) {
    const lk_vec2 window = f->window_mm;
    if (mesh->vertex_count < MOST_POINTS) return middle; // too few to fill an outline
    lk_outline outline = {0};
    for (size_t i = 0; i < mesh->vertex_count; i += c->stride / 8 + 1) {
        const lk_vec3 point =
            lk_rotate(lk_rotation_inverse(f->front), lk_place_point(placed, mesh->positions_mm[i]));
        const lk_vec2 at = seen_at(point, middle, f->distance_mm);
        lk_outline_add(&outline, (lk_vec2){at.x / window.x + 0.5f, at.y / window.y + 0.5f});
    }
    lk_vec2 sides;
    if (!lk_outline_is_broken(&sides, &outline)) return middle;
    const float width_mm = (sides.y - sides.x) * window.x;
    const float height_mm = lk_clamp(UPRIGHT * width_mm, CLOSEST * window.y, window.y);
    const float play_mm = (window.y - height_mm) / 2;
    f->window_mm = (lk_vec2){width_mm, height_mm};
    f->broken = f->cut_above = f->cut_below = true;
    const float rise_mm = nose_height_mm(c, middle, window) + 0.02f * height_mm;
    return lk_add(middle,
                  (lk_vec3){(sides.x + sides.y - 1) / 2 * window.x, lk_clamp(rise_mm, -play_mm, play_mm), 0});
}

// The front of the middle of the picture, less a nose.
static float focus_depth_mm(const cloud *c, lk_vec3 middle, lk_vec2 window_mm) {
    int count = 0;
    for (int i = 0; i < c->count; i++) {
        const lk_vec3 p = lk_sub(c->points[i], middle);
        if (fabsf(p.x) < window_mm.x / 4 && fabsf(p.y) < window_mm.y / 4) c->scratch[count++] = p.z;
    }
    return middle.z + lk_select(c->scratch, count, 0.65f);
}

static float actor_albedo(const cloud *c, const lk_look *look) {
    const lk_actor *actor = &look->actor;
    const lk_polygons *polygons = &actor->head.polygons;
    int count = 0;
    for (size_t i = 0; i < (size_t)c->count; i++) {
        const lk_face_corner corner =
            polygons->corners[lk_polygons_corner_count(polygons) * i / (size_t)c->count];
        if (actor->seen[corner.vertex] > 0.5f && actor->head.regions[corner.vertex] == LK_REGION_SKIN)
            c->scratch[count++] =
                lk_luminance(lk_texture_sample(&look->neutral[LK_BAKED_ALBEDO], polygons->uvs[corner.uv]));
    }
    return count ? lk_select(c->scratch, count, 0.65f) : 0.5f;
}

static float typical_albedo(const cloud *c, const lk_asset *asset) {
    if (asset->look) return actor_albedo(c, asset->look);
    if (!asset->skin && !(asset->uvs && asset->albedo.channels >= 3)) return 0.5f;
    for (int i = 0; i < c->count; i++) {
        float color[3];
        for (int k = 0; k < 3; k++)
            if (asset->skin) {
                color[k] = (float)asset->skin[(size_t)i * c->stride].values[LK_SKIN_ALBEDO + k] / LK_SKIN_ONE;
            } else {
                const lk_vec2 uv = asset->uvs[3 * asset->mesh.triangle_count * (size_t)i / (size_t)c->count];
                const lk_vec2 texel = lk_asset_texel(&asset->albedo, uv);
                color[k] = lk_image_sample(&asset->albedo, k, texel.x, texel.y);
            }
        c->scratch[i] = lk_luminance((lk_vec3){color[0], color[1], color[2]});
    }
    return lk_select(c->scratch, c->count, 0.65f); // above the median, which hair would darken
}

// An actor's portrait ends on the neck, above the template's open base.
static void cut_below_chin(cloud *c, const lk_actor *actor) {
    const lk_vec3 *positions_mm = actor->head.polygons.mesh.positions_mm;
    const float foot_mm = lk_mark_mm(&actor->head, LK_MARK_CHIN).y - NECK_MM;
    int count = 0;
    for (int i = 0; i < c->count; i++) {
        const float rise_mm = positions_mm[(size_t)i * c->stride].y - foot_mm;
        if (rise_mm >= 0) c->points[count] = c->points[i], c->cut[count++] = rise_mm < NECK_MM / 8;
    }
    if (count) c->count = count;
}

static lk_status frame_from(lk_framing *out, const lk_asset *asset, const lk_scan *scan,
                            const lk_placement *placed, lk_rotation front, lk_error *err) {
    *out = (lk_framing){.front = front};
    cloud c = {0};
    lk_status status;
    LK_TRY(gather(&c, &asset->mesh, scan, placed, front, err));
    if (asset->look) cut_below_chin(&c, &asset->look->actor);
    const lk_vec2 x = range_along(&c, (lk_vec3){1, 0, 0}), y = range_along(&c, (lk_vec3){0, 1, 0});
    const lk_vec2 z = range_along(&c, (lk_vec3){0, 0, 1});
    lk_vec3 middle = {(x.x + x.y) / 2, (y.x + y.y) / 2, (z.x + z.y) / 2};
    out->centre_mm = lk_rotate(front, middle);
    out->extent_mm = (lk_vec3){x.y - x.x, y.y - y.x, z.y - z.x};
    out->distance_mm = choose_distance_mm(out, scan, placed);
    // Moving the camera to the middle changes a little what it sees.
    for (int pass = 0; pass < 2; pass++) middle = choose_window(out, &c, middle);
    if (scan) middle = close_in(out, &c, middle, &asset->mesh, placed);
    out->middle_mm = lk_rotate(front, middle);
    out->focus_mm =
        lk_rotate(front, (lk_vec3){middle.x, middle.y, focus_depth_mm(&c, middle, out->window_mm)});
    out->albedo = typical_albedo(&c, asset);
done:
    free(c.points);
    free(c.cut);
    free(c.scratch);
    return status;
}

// How far to the camera's right the view farthest that way stood.
static float rightmost_view_rad(const lk_framing *f, const lk_scan *scan, const lk_placement *placed) {
    float most_rad = 0;
    for (int i = 0; i < scan->view_count; i++) {
        const lk_vec3 eye_mm = lk_place_point(placed, lk_camera_lens(&scan->views[i].camera).eye_mm);
        const lk_vec3 toward = lk_rotate(lk_rotation_inverse(f->front), lk_sub(eye_mm, f->centre_mm));
        most_rad = lk_max(atan2f(toward.x, toward.z), most_rad);
    }
    return lk_min(most_rad, MOST_SWING_RAD);
}

lk_status lk_framing_find(lk_framing *out, const lk_asset *asset, const lk_scan *scan,
                          const lk_placement *placed, lk_rotation front, lk_error *err) {
    const lk_status status = frame_from(out, asset, scan, placed, front, err);
    if (status || !scan || !out->broken) return status;
    // From the view on the right, the scan's left side ends at a true silhouette. That is the side that the
    // key lights, and the gaps all lie on the other, in shadow.
    const lk_rotation swing = lk_rotation_about((lk_vec3){0, 1, 0}, rightmost_view_rad(out, scan, placed));
    return frame_from(out, asset, scan, placed, lk_rotation_compose(front, swing), err);
}

void lk_framing_size(int *width, int *height, const lk_framing *framing) {
    const bool wide = framing->window_mm.x > framing->window_mm.y;
    *width = wide ? 1440 : 1080;
    *height = wide ? 1080 : 1350;
}

static lk_rotation orbit(const lk_framing *framing, lk_vec2 orbit_deg) {
    const lk_rotation round = lk_rotation_about((lk_vec3){0, 1, 0}, orbit_deg.x * LK_PI / 180);
    const lk_rotation raised = lk_rotation_about((lk_vec3){1, 0, 0}, -orbit_deg.y * LK_PI / 180);
    return lk_rotation_compose(framing->front, lk_rotation_compose(round, raised));
}

lk_vec3 lk_framing_direction(const lk_framing *framing, lk_vec2 orbit_deg) {
    return lk_rotate(orbit(framing, orbit_deg), (lk_vec3){0, 0, 1});
}

lk_viewpoint lk_framing_viewpoint(const lk_framing *framing, int width, int height, lk_vec2 orbit_deg,
                                  float zoom) {
    const lk_vec2 window = framing->window_mm;
    float px_per_mm = (float)height / window.y;
    if (!framing->cut_above || !framing->cut_below) px_per_mm = lk_min(px_per_mm, (float)width / window.x);
    // Spare height goes to the side that was not cut.
    const float spare_px = (float)height - px_per_mm * window.y;
    const float drop_px = spare_px / 2 * (float)(framing->cut_below - framing->cut_above);
    const float focal_px = zoom * px_per_mm * framing->distance_mm;
    const lk_vec3 eye_mm =
        lk_add_scaled(framing->middle_mm, lk_framing_direction(framing, orbit_deg), framing->distance_mm);
    return (lk_viewpoint){
        {eye_mm, lk_rotation_compose(orbit(framing, orbit_deg), lk_looking_back), {1, 1, 1}},
        {{focal_px, focal_px}, {(float)(width - 1) / 2, (float)(height - 1) / 2 + drop_px}}};
}
