#include "reconstruct/check/drop.h"

#include "core/formats/lighting.h"
#include "core/memory.h"
#include "reconstruct/maps/gradient/conditions.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool ends_with_name(const char *path, const char *name) {
    while (!strncmp(name, "./", 2)) name += 2;
    const size_t length = strlen(path), tail = strlen(name);
    if (!tail || tail > length || (tail < length && !strchr("/\\", path[length - tail - 1]))) return false;
    for (size_t i = 0; i < tail; i++) {
        const char *own = &path[length - tail + i];
        if (strncasecmp(own, &name[i], 1) != 0 && !(strchr("/\\", *own) && strchr("/\\", name[i])))
            return false;
    }
    return true;
}

static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static lk_status find_frame(int *out, const lk_take *take, const char *name, lk_error *err) {
    for (*out = 0; *out < take->frame_count; ++*out)
        if (same_file(take->frames[*out].path, name)) return LK_OK;
    *out = -1;
    for (int f = 0; f < take->frame_count; f++) {
        if (!ends_with_name(take->frames[f].path, name)) continue;
        if (*out >= 0)
            return lk_fail(err, LK_BAD_INPUT, "%s: --drop-frame %s could be %s or %s; give more of its path",
                           take->path, name, take->frames[*out].path, take->frames[f].path);
        *out = f;
    }
    return *out >= 0
               ? LK_OK
               : lk_fail(err, LK_BAD_INPUT, "%s: --drop-frame %s names none of its frames", take->path, name);
}

typedef struct {
    lk_take *take;
    lk_verdict *verdict;
    bool *dropped;
    lk_frame *scratch; // room for the take's frames
    int cycle;
    bool has_cycles;
} rescue;

static void drop(rescue *r, int index, const char *why) {
    const lk_frame *frame = &r->take->frames[index];
    if (r->dropped[index]) return;
    r->dropped[index] = true;
    lk_verdict_add_loss(r->verdict, frame->path, "%s (\"%s\"): %s", frame->path,
                        lk_lighting_name(frame->light), why);
}

// The frames of the cycle in hand, with or without those that are dropped. Valid until the next call.
static lk_take cycle_of(const rescue *r, bool with_dropped) {
    lk_take part = {.path = r->take->path, .rig = r->take->rig, .frames = r->scratch};
    for (int f = 0; f < r->take->frame_count; f++)
        if (r->take->frames[f].cycle == r->cycle && (with_dropped || !r->dropped[f]))
            part.frames[part.frame_count++] = r->take->frames[f];
    return part;
}

// Whether what is left of a camera's broad frames of one polarisation is a set that can be solved.
static bool set_is_whole(const rescue *r, int camera, lk_polarization polarization) {
    lk_take set = cycle_of(r, false);
    const int count = set.frame_count;
    set.frame_count = 0;
    for (int f = 0; f < count; f++)
        if (set.frames[f].polarization == polarization) set.frames[set.frame_count++] = set.frames[f];
    lk_conditions conditions;
    lk_error unused;
    return !lk_conditions_choose(&conditions, &set, camera, &unused);
}

static bool has_twin(const rescue *r, const lk_frame *frame) {
    const lk_take left = cycle_of(r, false);
    for (int f = 0; f < left.frame_count; f++)
        if (left.frames[f].camera == frame->camera && lk_frames_lit_alike(&left.frames[f], frame, &left.rig))
            return true;
    return false;
}

static void drop_dependants(rescue *r, const lk_frame *gone) {
    const bool pattern_lost = lk_frame_is_projected(gone) && !has_twin(r, gone);
    const bool set_lost = lk_frame_is_broad(gone) && !set_is_whole(r, gone->camera, gone->polarization);
    for (int f = 0; f < r->take->frame_count; f++) {
        const lk_frame *frame = &r->take->frames[f];
        if (frame->cycle != r->cycle) continue;
        if (pattern_lost && lk_frames_lit_alike(frame, gone, &r->take->rig))
            drop(r, f, "stereo needs the same patterns from every camera");
        if (set_lost && frame->camera == gone->camera && frame->polarization == gone->polarization &&
            lk_frame_is_broad(frame) && frame->light != LK_LIGHT_FULL)
            drop(r, f, "too few of its set of gradients are left");
    }
}

// What a camera's frames give.
typedef struct {
    bool albedo, normals, specular, specular_normals, cross;
    int broad, points, patterns, darks;
} yield;

static yield yield_of(const lk_take *take, int camera) {
    lk_conditions c;
    lk_error unused;
    yield y = {0};
    if (!lk_conditions_choose(&c, take, camera, &unused))
        y = (yield){c.count > 0, c.gives_normals, c.gives_specular, c.gives_specular_normals,
                    .cross = c.count && c.frames[0]->polarization == LK_CROSS};
    for (const lk_frame *frame = take->frames; frame < take->frames + take->frame_count; frame++) {
        if (frame->camera != camera) continue;
        y.broad += lk_frame_is_broad(frame), y.points += frame->light == LK_LIGHT_POINT;
        y.patterns += lk_frame_is_projected(frame), y.darks += frame->light == LK_LIGHT_DARK;
    }
    return y;
}

static void say_what_is_lost(const rescue *r, const char *camera, yield before, yield after) {
    const struct {
        bool lost;
        const char *what;
    } losses[] = {
        {before.albedo && !after.albedo, "its albedo from the gradients"},
        {before.normals && !after.normals, "its normals from the gradients"},
        {before.cross && after.albedo && !after.cross,
         "the separation of shine from colour: its albedo is less exact"},
        {before.specular && !after.specular, "its specular map"},
        {before.specular_normals && !after.specular_normals,
         "its specular normals, and with them the finest detail"},
        {after.broad < before.broad && after.normals && after.specular_normals == before.specular_normals,
         "some of its gradients: its maps are noisier"},
        {after.points < before.points, "some of its single lights"},
        {after.patterns < before.patterns,
         "some of its projector patterns: stereo is noisier, and may have holes"},
        {after.darks < before.darks, "a dark frame: room light may stay in its maps"}};
    char cycle[32] = "";
    if (r->has_cycles) (void)snprintf(cycle, sizeof cycle, "in cycle %d, ", r->cycle);
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++)
        if (losses[i].lost)
            lk_verdict_add_loss(r->verdict, NULL, "%scamera \"%s\" loses %s", cycle, camera, losses[i].what);
}

static void rescue_cycle(rescue *r, const int *named, int count) {
    for (int i = 0; i < count; i++)
        if (r->take->frames[named[i]].cycle == r->cycle) drop_dependants(r, &r->take->frames[named[i]]);
    for (int c = 0; c < r->take->rig.camera_count; c++) {
        const lk_take whole = cycle_of(r, true);
        const yield before = yield_of(&whole, c);
        const lk_take left = cycle_of(r, false);
        say_what_is_lost(r, r->take->rig.cameras[c].name, before, yield_of(&left, c));
    }
}

static void remove_dropped(lk_take *take, const bool *dropped) {
    int kept = 0;
    for (int f = 0; f < take->frame_count; f++)
        if (dropped[f])
            free(take->frames[f].path), free(take->frames[f].levels);
        else
            take->frames[kept++] = take->frames[f];
    take->frame_count = kept;
}

lk_status lk_take_drop(lk_take *take, lk_verdict *verdict, const char *const *names, int count,
                       lk_error *err) {
    if (!count) return LK_OK;
    rescue r = {take, .verdict = verdict};
    for (int f = 0; f < take->frame_count; f++) r.has_cycles |= take->frames[f].cycle > 0;
    int *named = NULL;
    lk_status status;
    LK_TRY(LK_ALLOCATE(r.dropped, take->frame_count, err));
    LK_TRY(LK_ALLOCATE(r.scratch, take->frame_count, err));
    LK_TRY(LK_ALLOCATE(named, count, err));
    for (int i = 0; i < count; i++) LK_TRY(find_frame(&named[i], take, names[i], err));
    for (int i = 0; i < count; i++) drop(&r, named[i], "as asked");
    for (int i = 0; i < count; i++) {
        r.cycle = take->frames[named[i]].cycle;
        int first = 0;
        while (take->frames[named[first]].cycle != r.cycle) first++;
        if (first == i) rescue_cycle(&r, named, count);
    }
    remove_dropped(take, r.dropped);
    if (!take->frame_count)
        status = lk_fail(err, LK_BAD_INPUT, "%s: --drop-frame leaves no frame", take->path);
done:
    free(r.dropped);
    free(r.scratch);
    free(named);
    return status;
}
