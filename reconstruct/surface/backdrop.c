#include "reconstruct/surface/backdrop.h"

#include "core/image/filter.h"
#include "core/image/statistics.h"
#include "core/memory.h"

#include <stdbool.h>
#include <stdint.h>

enum { WORKING_SIDE_PX = 700 };

static const float dark_share = 0.15f; // of the subject's bright parts
static const float hue_reach = 0.1f;   // between unit colours: about 6 degrees
// Below a half, since the flood stops short of a bright subject, where the two are mixed.
static const float outline_share = 0.35f;

typedef enum { UNDECIDED, CLOTH, SUBJECT } region;

typedef struct {
    lk_image colour; // small and a little blurred
    float dark;      // in green
    lk_vec3 hue;
    uint8_t *regions;
    size_t *pending, count;
} flood;

static int working_bin(const lk_image *picture) {
    return 1 + lk_max_int(picture->width, picture->height) / WORKING_SIDE_PX;
}

static bool on_edge(const lk_image *image, int x, int y) {
    return x == 0 || y == 0 || x == image->width - 1 || y == image->height - 1;
}

// False unless something dark was measured along most of the picture's edge.
static bool describe_cloth(flood *f) {
    lk_image green = lk_image_channels(&f->colour, 1, 1);
    f->dark = dark_share * lk_image_quantile(&green, NULL, 0.97f);
    lk_vec3 sum = {0};
    int edge = 0, dark = 0;
    for (int y = 0; y < f->colour.height; y++)
        for (int x = 0; x < f->colour.width; x++) {
            if (!on_edge(&f->colour, x, y)) continue;
            lk_vec3 colour = lk_image_get3(&f->colour, lk_image_index(&f->colour, x, y));
            edge++;
            if (colour.y > 0 && colour.y < f->dark) dark++, sum = lk_add(sum, lk_unit(colour));
        }
    f->hue = lk_unit(sum);
    return 2 * dark > edge;
}

static bool looks_like_cloth(const flood *f, size_t at) {
    lk_vec3 colour = lk_image_get3(&f->colour, at);
    return colour.y < f->dark && (colour.y <= 0 || lk_length(lk_sub(lk_unit(colour), f->hue)) < hue_reach);
}

// Where two paints meet, a thin line of their mixture may look like cloth too.
static bool amid_cloth(const flood *f, int x, int y) {
    if (on_edge(&f->colour, x, y)) return true;
    size_t at = lk_image_index(&f->colour, x, y), row = (size_t)f->colour.width;
    return looks_like_cloth(f, at - 1) && looks_like_cloth(f, at + 1) && looks_like_cloth(f, at - row) &&
           looks_like_cloth(f, at + row);
}

static void visit(flood *f, int x, int y, region as) {
    if (x < 0 || y < 0 || x >= f->colour.width || y >= f->colour.height) return;
    size_t at = lk_image_index(&f->colour, x, y);
    if (f->regions[at] != UNDECIDED || (as == CLOTH && !looks_like_cloth(f, at))) return;
    f->regions[at] = (uint8_t)as;
    if (as == SUBJECT || amid_cloth(f, x, y)) f->pending[f->count++] = at;
}

// Cloth spreads from the picture's edge, and then the subject from whatever is bright.
static void spread(flood *f, region as) {
    int width = f->colour.width;
    for (int y = 0; y < f->colour.height; y++)
        for (int x = 0; x < width; x++)
            if (as == CLOTH ? on_edge(&f->colour, x, y) : lk_image_row(&f->colour, 1, y)[x] > f->dark)
                visit(f, x, y, as);
    while (f->count) {
        size_t at = f->pending[--f->count];
        int x = (int)(at % (size_t)width), y = (int)(at / (size_t)width);
        visit(f, x - 1, y, as), visit(f, x + 1, y, as), visit(f, x, y - 1, as), visit(f, x, y + 1, as);
    }
}

// If not, what was taken for cloth is the subject itself: a dark face that fills the picture, say.
static bool subject_holds_middle(const flood *f) {
    int balance = 0;
    for (int y = f->colour.height / 3; y < 2 * f->colour.height / 3; y++)
        for (int x = f->colour.width / 3; x < 2 * f->colour.width / 3; x++)
            balance += f->regions[lk_image_index(&f->colour, x, y)] == SUBJECT ? 1 : -1;
    return balance > 0;
}

lk_status lk_backdrop_find(lk_image *out, const lk_image *albedo, const lk_job *job, lk_error *err) {
    flood f = {0};
    lk_status status;
    *out = (lk_image){0};
    LK_TRY(lk_image_bin(&f.colour, albedo, working_bin(albedo), job, err));
    LK_TRY(lk_image_blur(&f.colour, 1, job, err));
    if (!describe_cloth(&f)) goto done;
    size_t area = lk_image_area(&f.colour);
    LK_TRY(LK_ALLOCATE(f.regions, area, err));
    LK_TRY(LK_ALLOCATE(f.pending, area, err));
    spread(&f, CLOTH);
    spread(&f, SUBJECT);
    if (!subject_holds_middle(&f)) goto done;
    LK_TRY(lk_image_create(out, f.colour.width, f.colour.height, 1, err));
    for (size_t at = 0; at < area; at++) out->pixels[at] = f.regions[at] == SUBJECT ? 0 : 1;
    status = lk_image_blur(out, 1.5f, job, err);
done:
    if (status) lk_image_free(out);
    lk_image_free(&f.colour);
    free(f.regions);
    free(f.pending);
    return status;
}

lk_status lk_backdrop_clear(const lk_image *normals, const lk_image *backdrop, const lk_job *job,
                            lk_error *err) {
    if (!backdrop->pixels) return LK_OK;
    lk_image share;
    lk_status status = lk_image_create(&share, normals->width, normals->height, 1, err);
    if (status) return status;
    lk_image_expand(&share, backdrop, working_bin(normals), job);
    for (size_t at = 0; at < lk_image_area(normals); at++)
        if (share.pixels[at] > outline_share) lk_image_set3(normals, at, (lk_vec3){0});
    lk_image_free(&share);
    return LK_OK;
}
