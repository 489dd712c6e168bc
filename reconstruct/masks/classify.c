#include "reconstruct/masks/classify.h"

#include "core/image/filter.h"
#include "core/image/marks.h"
#include "core/image/statistics.h"
#include "core/memory.h"

#include <string.h>

// Planes of marks, by how a cell compares with this subject's skin.
enum {
    WHITE,   // paler, and no darker: sclera and teeth
    BLACK,   // next to no light comes back: a cavity
    DARK,    // under half as bright
    FOREIGN, // any of those, or of another hue
    HIDDEN,  // with no depth
    SEEDS,   // the white and black patches that could belong to an opening
    WORK,
    RESTLESS, // the local share of unmatched stereo
    PLANES
};

// Sizes on an adult or a child.
static const float longest_eye_mm = 36, longest_mouth_mm = 80, iris_mm = 13;
static const float longest_nostril_mm = 18; // or mole
static const float least_white_mm2 = 8;     // more than a makeup dot or a glint
static const float thinnest_tuft_mm = 3.5f, least_cloth_mm2 = 900;

// Skin, painted or not, matches nearly everywhere. Strands hide each other differently from each camera.
static const float hair_unmatched = 0.035f, mass_of_hair_unmatched = 0.1f;

typedef struct {
    const lk_evidence *evidence;
    const lk_job *job;
    uint8_t *classes;
    lk_image marks[PLANES]; // borrowed
    int *queue;
    float per_mm;
    lk_vec3 skin;
    float skin_unmatched;
} classifier;

static const float *measured(const classifier *c, int channel) {
    return lk_image_plane(&c->evidence->cells, channel);
}

static size_t cell_count(const classifier *c) { return lk_image_area(&c->evidence->cells); }

static float area_mm2(const classifier *c, lk_patch patch) {
    return (float)patch.count / lk_square(c->per_mm);
}

// Goes through a copy of the plane.
static lk_patch_walk walk_patches(const classifier *c, int plane) {
    memcpy(c->marks[WORK].pixels, c->marks[plane].pixels, cell_count(c) * sizeof(float));
    return (lk_patch_walk){&c->marks[WORK], c->queue, 0};
}

// Blood and melanin make skin of every tone redder than green, and greener than blue. False if too little of
// the surface is so.
static bool find_skin(classifier *c) {
    const lk_image *cells = &c->evidence->cells;
    size_t placed = 0, warm = 0;
    for (size_t i = 0; i < cell_count(c); i++) {
        const lk_vec3 rgb = lk_image_get3(cells, i);
        const bool has_depth = measured(c, LK_EVIDENCE_DEPTH_MM)[i] > 0;
        const bool is_warm = has_depth && rgb.x > 1.15f * rgb.y && rgb.y > 0.9f * rgb.z;
        c->marks[WORK].pixels[i] = is_warm;
        placed += has_depth, warm += is_warm;
    }
    float median[3];
    for (int k = 0; k < 3; k++) {
        const lk_image plane = lk_image_channels(cells, k, 1);
        median[k] = lk_image_quantile(&plane, &c->marks[WORK], 0.5f);
    }
    c->skin = (lk_vec3){median[0], median[1], median[2]};
    return 4 * warm > placed && c->skin.z > 0;
}

// Hues are compared as powers of the skin's own, since more melanin deepens every ratio alike. Lips reach
// about twice the skin's redness, and a shaven jaw about half.
static void mark_colours(classifier *c) {
    const float redness = c->skin.x / c->skin.y, yellowness = c->skin.y / c->skin.z;
    const float palest = powf(redness, 0.4f), reddest = 2.5f * redness * redness;
    double unmatched = 0, skin_cells = 0;
    for (size_t i = 0; i < cell_count(c); i++) {
        const lk_vec3 rgb = lk_image_get3(&c->evidence->cells, i);
        const bool pale = rgb.x < palest * rgb.y, dark = rgb.x < 0.5f * c->skin.x;
        const bool foreign = pale || dark || rgb.x > reddest * rgb.y || rgb.y > 2.5f * yellowness * rgb.z ||
                             rgb.y < 0.6f * rgb.z;
        c->marks[WHITE].pixels[i] = pale && rgb.y > 0.9f * c->skin.y && rgb.x > 0.8f * rgb.z;
        c->marks[BLACK].pixels[i] = rgb.x < 0.02f * c->skin.x;
        c->marks[DARK].pixels[i] = dark, c->marks[FOREIGN].pixels[i] = foreign;
        c->marks[HIDDEN].pixels[i] = measured(c, LK_EVIDENCE_DEPTH_MM)[i] == 0;
        if (!foreign && c->marks[HIDDEN].pixels[i] == 0)
            unmatched += measured(c, LK_EVIDENCE_UNMATCHED)[i], skin_cells++;
    }
    c->skin_unmatched = (float)(unmatched / (skin_cells + 1));
}

static bool touches_edge(lk_patch patch, const lk_image *grid) {
    for (int i = 0; i < patch.count; i++) {
        const int x = patch.cells[i] % grid->width, y = patch.cells[i] / grid->width;
        if (x == 0 || y == 0 || x == grid->width - 1 || y == grid->height - 1) return true;
    }
    return false;
}

// The share of marks among the cells that lie between two distances outside the hull.
static float share_marked(const classifier *c, int plane, const lk_hull *hull, float from_mm, float to_mm) {
    const lk_rect box = lk_hull_bounds(hull, to_mm * c->per_mm, &c->marks[plane]);
    float sum = 0, count = 0;
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++) {
            const float out_mm = lk_hull_distance(hull, x, y) / c->per_mm;
            if (out_mm > from_mm && out_mm <= to_mm) sum += lk_image_row(&c->marks[plane], 0, y)[x], count++;
        }
    return sum / lk_max(count, 1);
}

// A cavity has teeth beside it, or else a clean edge. The blackest part of a brow has neither.
static bool is_cavity(const classifier *c, const lk_hull *hull) {
    if (hull->length < longest_nostril_mm * c->per_mm) return false;
    return share_marked(c, WHITE, hull, -INFINITY, 3) > 0.05f ||
           (share_marked(c, BLACK, hull, -INFINITY, 0) > 0.6f && share_marked(c, FOREIGN, hull, 1, 3) < 0.2f);
}

static void mark_seeds(const classifier *c, int plane) {
    lk_patch patch;
    for (lk_patch_walk walk = walk_patches(c, plane); lk_patch_next(&patch, &walk);) {
        if (area_mm2(c, patch) < least_white_mm2 || touches_edge(patch, walk.marks)) continue;
        const lk_hull hull = lk_patch_hull(patch, walk.marks, NULL);
        if (hull.length > longest_mouth_mm * c->per_mm || (plane == BLACK && !is_cavity(c, &hull))) continue;
        for (int i = 0; i < patch.count; i++) c->marks[SEEDS].pixels[patch.cells[i]] = 1;
    }
}

// Both lie amid skin. An eye has a white and a pupil; a mouth is longer, or much of it is cavity.
static lk_class name_opening(const classifier *c, const lk_hull *hull) {
    const float length_mm = hull->length / c->per_mm;
    if (length_mm < 8 || length_mm > longest_mouth_mm || hull->breadth < 2.5f * c->per_mm ||
        share_marked(c, FOREIGN, hull, 2, 6) > 0.5f)
        return LK_CLASS_SKIN;
    if (length_mm > longest_eye_mm || share_marked(c, BLACK, hull, -INFINITY, 0) > 0.25f)
        return LK_CLASS_MOUTH;
    return share_marked(c, DARK, hull, -INFINITY, 2) > 0.02f ? LK_CLASS_EYE : LK_CLASS_SKIN;
}

// The hull of the whites misses the wet rim, and the top of the iris. What is dark just beyond an eye is its
// lashes.
static void paint_opening(const classifier *c, const lk_hull *hull, lk_class name) {
    const float rim_mm = name == LK_CLASS_EYE ? 1 : 0.3f, lashes_mm = name == LK_CLASS_EYE ? 4 : rim_mm;
    const lk_image *dark = &c->marks[DARK];
    const lk_rect box = lk_hull_bounds(hull, lashes_mm * c->per_mm, dark);
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++) {
            const size_t at = lk_image_index(dark, x, y);
            const float out_mm = lk_hull_distance(hull, x, y) / c->per_mm;
            const bool odd = dark->pixels[at] > 0 || measured(c, LK_EVIDENCE_UNMATCHED)[at] > 0.4f;
            if (out_mm <= rim_mm)
                c->classes[at] = (uint8_t)name;
            else if (out_mm <= lashes_mm && odd && c->classes[at] == LK_CLASS_SKIN)
                c->classes[at] = LK_CLASS_HAIR;
        }
}

// Once an opening is known, more joins it: whites too small to be seeds, such as the tips of the lower teeth,
// and the corners of a mouth, where only one camera sees in, provided that stereo has the lips.
static void seed_corners(const classifier *c, lk_patch group, const lk_hull *hull, lk_class name) {
    const int width = c->marks[SEEDS].width;
    const bool has_corners = name == LK_CLASS_MOUTH && share_marked(c, HIDDEN, hull, 2, 6) < 0.2f;
    for (int i = 0; i < group.count; i++) {
        const int cell = group.cells[i];
        const float out_mm = lk_hull_distance(hull, cell % width, cell / width) / c->per_mm;
        const bool hidden = has_corners && c->marks[HIDDEN].pixels[cell] > 0;
        if ((out_mm < 3 && c->marks[WHITE].pixels[cell] > 0) || (out_mm < 5 && hidden))
            c->marks[SEEDS].pixels[cell] = 1;
    }
}

// Seeds less than an iris apart belong to one opening, which is convex.
static void find_openings(const classifier *c) {
    mark_seeds(c, WHITE);
    mark_seeds(c, BLACK);
    lk_patch_walk walk = walk_patches(c, SEEDS);
    lk_marks_grow(walk.marks, 0.55f * iris_mm * c->per_mm);
    for (lk_patch group; lk_patch_next(&group, &walk);) {
        lk_hull hull = lk_patch_hull(group, walk.marks, c->marks[SEEDS].pixels);
        const lk_class name = name_opening(c, &hull);
        if (name == LK_CLASS_SKIN) continue;
        seed_corners(c, group, &hull, name);
        hull = lk_patch_hull(group, walk.marks, c->marks[SEEDS].pixels);
        paint_opening(c, &hull, name);
    }
}

static float mean_unmatched(const classifier *c, lk_patch patch) {
    float sum = 0, count = 0;
    for (int i = 0; i < patch.count; i++) {
        sum += measured(c, LK_EVIDENCE_UNMATCHED)[patch.cells[i]];
        count += measured(c, LK_EVIDENCE_DEPTH_MM)[patch.cells[i]] > 0;
    }
    return sum / lk_max(count, 1);
}

// A brow or a moustache. Pigment is not restless, a nostril is short, and the line between closed lips is
// thin.
static bool is_tuft(const classifier *c, lk_patch patch) {
    if (mean_unmatched(c, patch) < hair_unmatched + 1.5f * c->skin_unmatched) return false;
    const float length_mm = lk_patch_hull(patch, &c->marks[WORK], NULL).length / c->per_mm;
    return length_mm > longest_nostril_mm && area_mm2(c, patch) > thinnest_tuft_mm * length_mm;
}

// A large patch may be hair that lies on cloth, so each of its cells is judged by its surroundings.
static void paint_covering(const classifier *c, lk_patch patch) {
    const bool large = area_mm2(c, patch) >= least_cloth_mm2;
    if (!large && !is_tuft(c, patch)) return;
    for (int i = 0; i < patch.count; i++) {
        const int cell = patch.cells[i];
        const bool bluish = measured(c, LK_EVIDENCE_BLUE)[cell] > 1.2f * measured(c, LK_EVIDENCE_RED)[cell];
        const bool restless = c->marks[RESTLESS].pixels[cell] > mass_of_hair_unmatched + c->skin_unmatched;
        c->classes[cell] = !large || (restless && !bluish) ? LK_CLASS_HAIR : LK_CLASS_CLOTH;
    }
}

// Smoothing the foreign marks closes the gaps between hairs, and loses creases, outlines and stubble.
static lk_status find_coverings(const classifier *c, lk_error *err) {
    const lk_image *work = &c->marks[WORK], *restless = &c->marks[RESTLESS];
    lk_status status;
    for (size_t i = 0; i < cell_count(c); i++) {
        work->pixels[i] = c->marks[FOREIGN].pixels[i] > 0 && measured(c, LK_EVIDENCE_DEPTH_MM)[i] > 0;
        restless->pixels[i] = measured(c, LK_EVIDENCE_UNMATCHED)[i];
    }
    LK_TRY(lk_image_blur_weighted(restless, work, 5 * c->per_mm, c->job, err));
    const lk_image *undecided = &c->marks[SEEDS];
    for (size_t i = 0; i < cell_count(c); i++) {
        work->pixels[i] = c->marks[FOREIGN].pixels[i];
        // Cells on the outline are dark only for being partly empty.
        undecided->pixels[i] = c->classes[i] == LK_CLASS_SKIN && c->marks[BLACK].pixels[i] == 0;
    }
    LK_TRY(lk_image_blur_weighted(work, undecided, 1.2f * c->per_mm, c->job, err));
    for (size_t i = 0; i < cell_count(c); i++)
        work->pixels[i] = c->classes[i] == LK_CLASS_SKIN && (work->pixels[i] > 0.5f);
    lk_patch patch;
    for (lk_patch_walk walk = {work, c->queue, 0}; lk_patch_next(&patch, &walk);) paint_covering(c, patch);
done:
    return status;
}

// Hair thins out at its edge, where it is no longer dark but still spoils the normals. Where it is
// thickest it may be too dark to be seen at all.
static void widen_hair(const classifier *c) {
    const lk_image *hair = &c->marks[WORK];
    for (size_t i = 0; i < cell_count(c); i++) hair->pixels[i] = c->classes[i] == LK_CLASS_HAIR;
    lk_marks_grow(hair, 1.2f * c->per_mm);
    for (size_t i = 0; i < cell_count(c); i++)
        if (hair->pixels[i] > 0 && c->classes[i] < LK_CLASS_HAIR) c->classes[i] = LK_CLASS_HAIR;
}

lk_status lk_mask_classify(const lk_mask *mask, const lk_evidence *evidence, const lk_job *job,
                           lk_error *err) {
    classifier c = {evidence, job, mask->classes, .per_mm = 1 / evidence->cell_mm};
    for (size_t i = 0; i < cell_count(&c); i++)
        mask->classes[i] = measured(&c, LK_EVIDENCE_SEEN)[i] > 0 ? LK_CLASS_SKIN : LK_CLASS_BACKGROUND;
    lk_image planes;
    lk_status status;
    LK_TRY(lk_image_create(&planes, mask->width, mask->height, PLANES, err));
    LK_TRY(LK_ALLOCATE(c.queue, cell_count(&c), err));
    for (int plane = 0; plane < PLANES; plane++) c.marks[plane] = lk_image_channels(&planes, plane, 1);
    if (!find_skin(&c)) goto done;
    mark_colours(&c);
    find_openings(&c);
    LK_TRY(find_coverings(&c, err));
    widen_hair(&c);
done:
    free(c.queue);
    lk_image_free(&planes);
    return status;
}
